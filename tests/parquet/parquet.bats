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

@test "pyarrow, Polars and DuckDB read what seam writes, whose encodings, statistics and copied chunks are right" {
    check writing every_type encodings_suit_the_values statistics_are_right categories_keep_their_order chunks_are_copied \
        close_numbers_keep_their_bits dictionaries_are_renumbered
}

@test "damage is reported with its row group and column, and what seam does not read with a way out" {
    check damage cuts_and_flips what_is_not_read
}

@test "no number in a file is trusted, so a false one is refused under a cap on memory" {
    needs_memory_cap
    MEMORY_KIB=150000 check damage false_numbers huge_counts_that_agree
}

@test "Parquet can go to a pipe, and come from standard input only if that is a file" {
    lines_of in.csv id,x a,1 b,4 a, a,9
    seam convert in.csv --to parquet | cat >in.parquet
    prints 'id,x,x_diff / a,1, / b,4,3 / a,, / a,9,' seam diff --from parquet <in.parquet
    refuses 2 '<stdin>: *cannot come from a pipe; save it to a file*' seam diff --from parquet < <(cat in.parquet)
    refuses 1 '<stdin>: *add --from parquet' seam diff <in.parquet
}

@test "a run that fails leaves no footer, so its output cannot pass for a whole file" {
    run -4 bash -c 'seq 3000 | seam convert --no-header -t x:i32 --assert "x < 2999" --batch-rows 100 --to parquet >cut'
    refuses 1 'cut: the file is cut off*' seam convert --from parquet cut
}

@test "--part splits by row group, and cannot write Parquet" {
    with_tables -c 'import pyarrow as pa, pyarrow.parquet as pq
pq.write_table(pa.table({"x": [i * i for i in range(9)]}), "in.parquet", row_group_size=3)'
    prints 'x,x_diff / 0, / 1,1 / 4,3' seam diff in.parquet --part 0/3
    prints '9,5 / 16,7 / 25,9' seam diff in.parquet --part 1/3
    prints '36,11 / 49,13 / 64,15' seam diff in.parquet --part 2/3
    refuses 2 '--part cannot go with Parquet output*' seam diff in.parquet --part 1/3 -o out.parquet
}
