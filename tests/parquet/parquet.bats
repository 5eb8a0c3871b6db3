#!/usr/bin/env bats
# Parquet, in and out. The checks that need pyarrow, Polars or DuckDB are in the Python files of this folder.
load ../helpers/common
load ../helpers/tables

# check FILE CHECK...
check() {
    with_tables "$BATS_TEST_DIRNAME/$1.py" "${@:2}"
}

@test "what pyarrow writes reads right, in every encoding, codec and version of page" {
    check reading from_pyarrow old_and_plain_forms
}

@test "what Polars and DuckDB write reads right" {
    check reading from_polars from_duckdb
}

@test "the Parquet project's own files read as pyarrow reads them, and are written again" {
    [[ -n ${SEAM_DATA:-} ]] || skip "SEAM_DATA does not name the folder of real files"
    # A relative SEAM_DATA starts from the folder that setup has just left.
    PARQUET_FILES=$(cd "$OLDPWD" && cd "$SEAM_DATA/parquet" && pwd) check reading public_files
}
