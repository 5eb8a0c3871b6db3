# For tests that need pyarrow, Polars or DuckDB. TABLE_PYTHON may name another Python that has them.
export TABLE_PYTHON=${TABLE_PYTHON:-$ROOT/build/table-libraries/bin/python}

# with_tables ARGUMENT...: runs that Python, or skips the test. It can import helpers.random_tables.
with_tables() {
    [ -x "$TABLE_PYTHON" ] || skip "no pyarrow; run make table-libraries"
    POLARS_MAX_THREADS=1 OMP_NUM_THREADS=1 "$TABLE_PYTHON" "$@"
}
