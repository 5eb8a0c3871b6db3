#!/usr/bin/env bats
# Arrow files and streams, in and out. The checks that need pyarrow, Polars or DuckDB are in arrow_check.py.
load ../helpers/common
load ../helpers/tables

check() {
    with_tables "$BATS_TEST_DIRNAME/arrow_check.py" "$@"
}

@test "every type that pyarrow writes prints right, from files and pipes, compressed or not" {
    check every_type_prints
}

@test "columns pass through with their types and nulls, whichever rows are kept" {
    check every_type_passes_through
}
