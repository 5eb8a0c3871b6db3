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

@test "columns keep their types where rows wait, and in joined inputs" {
    check every_type_passes_through_records records_keep_categories_and_null_structs
}

@test "the fields of structs and lists can be written apart, and long columns are read in pieces" {
    check fields_can_be_written_apart long_columns_are_cut_into_pages
}

@test "seam reads what Polars and DuckDB give, and they read what it writes; dictionaries may grow or be replaced" {
    check polars_and_duckdb_agree dictionaries_change
}

@test "lists, maps and unions are refused only if they are used or written" {
    check other_types_are_refused_only_if_used wide_integers_are_refused_only_if_used
}

@test "decimals are exact, UUIDs are text, results keep their sources' types, and text gets the types that schema infers" {
    check decimals_are_exact uuids_are_text results_keep_types text_gets_inferred_types
}

@test "several files are matched by name, and --part shares out their batches" {
    check files_are_matched_by_name parts_are_whole_batches
}

@test "-t joins files whose types differ, and the categories of a later file are not lost" {
    check declared_types_join_files nan_stays_in_another_float other_categories_are_not_lost
}

@test "a dictionary that grows by deltas, or whose long values are copied out, takes little memory" {
    needs_memory_cap
    check deltas_cost_only_their_own_size long_shared_values_make_short_batches
}

@test "a cut or corrupt file is an error that names the batch and the column" {
    check damage_is_reported
}

@test "a huge claim is refused under a cap on memory" {
    needs_memory_cap
    check huge_claims_are_refused
}

@test "names choose between a file and a stream, and either is read whatever its name" {
    lines_of in.csv k,x a,1 b,
    for name in out.{arrow,feather,ipc,ARROW}; do
        seam convert in.csv -o "$name"
        [ "$(head -c 6 "$name")$(tail -c 6 "$name")" = ARROW1ARROW1 ]
    done
    seam convert in.csv -o out.arrows
    [ "$(od -An -N4 -tx1 out.arrows)" = ' ff ff ff ff' ]
    seam convert in.csv --to arrow | cmp - out.arrows
    seam convert in.csv --to arrow -o /dev/stdout | cmp - out.arrows
    seam convert in.csv -o out.arrows.zst
    cp out.arrow file.arrows
    cp out.arrows stream.arrow
    for name in out.arrow out.arrows out.arrows.zst file.arrows stream.arrow; do
        prints 'k,x / a,1 / b,' seam convert "$name"
    done
}

@test "a stream's rows come out while the pipe is still open" {
    lines_of first.csv x 1 4
    seam convert first.csv -o first.arrows
    mkfifo in out
    seam diff --from arrow --to arrow <in | seam convert --from arrow >out &
    exec {input}>in {output}<out
    head -c -8 first.arrows >&"$input"
    for wanted in x,x_diff '1,' 4,3; do
        read -r -t 20 -u "$output" line
        [ "$line" = "$wanted" ]
    done
    tail -c 8 first.arrows >&"$input"
    exec {input}>&-
    wait $!
}

@test "a later cell that does not fit its column's type is an error that names -t, which then works" {
    while read -r first later type words; do
        { echo k,x && repeated "1,$first"$'\n' 1000 && echo "2,$later"; } >in.csv
        refuses 1 "in.csv:1002: column \"x\": $words*-t*" seam convert in.csv -o out.arrow
        [ ! -e out.arrow ]
        seam convert in.csv -t "x:$type" --to arrow | seam convert --from arrow --where 'k == 2' --select x >out
        diff out <(printf 'x\n%s\n' "$later")
    done <<'END'
1 2.5 f64 2.5 does not fit i64
1 many string "many" is not a number
1 2024-03-01T00:00:00Z string 2024-03-01T00:00:00Z does not fit i64
1 007 string "007" would lose its leading zeros
1 +007 string "+007" would lose its leading zeros
0.5 -01.5 string "-01.5" would lose its leading zeros
0.5 123456789012345678901234 string "123456789012345678901234" would lose digits
0.5 9007199254740993 string 9007199254740993 does not fit f64
true perhaps string "perhaps" does not fit bool
2024-03-01 2024-03-01T12:00:00Z timestamp(s) 2024-03-01T12:00:00Z does not fit date
2024-03-01T12:00:00Z 2024-03-01T12:00:00.5Z timestamp(ms) 2024-03-01T12:00:00.5Z does not fit timestamp(s, UTC)
END
}

@test "a later code is refused as a key, in JSON Lines and without vectors too, but not where it is only computed with" {
    { echo x && repeated $'0\n10\n0.05\n-0.5\n' 250 && echo 07; } >in.csv
    local lost='column "x": "07" would lose its leading zeros*-t*'
    refuses 1 "in.csv:1002: $lost" seam runs -k x in.csv -o out.arrow
    refuses 1 "in.csv:1002: $lost" seam convert --isa scalar --backend cpu in.csv -o out.arrow
    sed '1d; s/.*/{"x":"&"}/' in.csv >in.jsonl
    refuses 1 "in.jsonl:1001: $lost" seam convert in.jsonl -o out.arrow
    seam diff --only in.csv --to arrow | prints 'x_diff / 7.5' seam convert --from arrow --where 'row() == 1000'
    run -0 seam convert --bad-rows skip in.csv -o out.arrow
    [[ $output == *'cannot be read as a number without a change'* ]]
}

@test "a result that does not fit names its source for -t, and the failure reaches the stream's reader" {
    { echo x && repeated $'1\n' 1000 && echo 2.5; } >in.csv
    refuses 1 'column "x_diff": 1.5 does not fit i64*the column that it comes from with -t' \
        seam diff --only in.csv -o out.arrow
    seam diff --only -t x:f64 in.csv -o out.arrow
    prints 'x_diff / 1.5' seam convert --where 'x_diff > 0' out.arrow
    seam diff --only in.csv --to arrow >cut.arrows || true
    refuses 1 'cut.arrows: batch *cut short' seam convert --count cut.arrows
}

@test "Parquet is not compressed as a whole" {
    lines_of in.csv x 1
    refuses 2 'out.parquet.gz: *drop .gz from the name' seam convert in.csv -o out.parquet.gz
    seam convert in.csv -o out.parquet
    cp out.parquet misnamed.parquet.gz
    refuses 2 'rename it if only its pages are compressed' seam convert misnamed.parquet.gz
}

@test "text that is not UTF-8, and repeated names, are refused" {
    printf 'name\nok\ncaf\xe9\n' >in.csv
    refuses 1 'in.csv:3: column "name": *is not UTF-8*--encoding' seam convert in.csv -o out.arrow
    seam convert in.csv --encoding latin1 -o out.arrow
    prints 'name / ok / café' seam convert out.arrow
    lines_of in.csv a,a 1,2
    refuses 2 'two output columns are named "a"' seam convert in.csv -o out.arrow
}

@test "-t changes a column's type, and number(), time() and --before read its text" {
    lines_of in.csv ms,cost,day,name 1500,EUR5,01/03/2024,abc 4000,EUR7.5,02/03/2024,de
    seam convert in.csv -o in.arrow
    prints 'ms,ms_diff / 1970-01-01T00:00:01.5Z, / 1970-01-01T00:00:04Z,2.5' \
        seam diff -t 'ms:timestamp(ms)' -f ms --select ms,ms_diff in.arrow
    prints 'c,d / 5,2024-03-01T00:00:00Z / 7.5,2024-03-02T00:00:00Z' \
        seam eval -e 'c=number(cost)' -e 'd=time(day, "%d/%m/%Y")' --only in.arrow
    prints 'c_diff / 4 / 2.5' seam diff -e 'c=number(cost)' -f c --before cost=EUR1 --only in.arrow
    prints 'ms_diff / 500 / 2500' seam diff -k name --before ms=1000,name=abc --after ms=0,name=x -f ms --only \
        <(sed 's/,de$/,abc/' in.csv | seam convert --to arrow) --from arrow
    refuses 2 'char\[N\]*-t' seam convert --select name --to bin in.arrow
    seam convert --select name -t 'name:char[3]' --to bin in.arrow | cmp - <(printf 'abcde\0')
    refuses 1 'in.arrow: record 0: column "name": "abc" has 3 bytes' seam convert -t 'name:char[2]' in.arrow
    refuses 1 'in.arrow: record 0: column "cost": "EUR5" is not a number' seam convert -t cost:f64 in.arrow
}

@test "schema shows the file's types, and its JSON reads the file unchanged" {
    seam convert "$ROOT/samples/readings.csv" -o in.arrow
    prints 'type               name / string             station / timestamp(s, UTC)  time / string             state / f64                temp / format arrow' \
        seam schema in.arrow
    seam schema --to json in.arrow >in.json
    cp in.arrow plain
    seam convert -s in.json plain -o again.arrow
    cmp in.arrow again.arrow
}

@test "options that do not go with Arrow are refused, and a file of it is not taken for CSV" {
    lines_of in.csv x 1
    seam convert in.csv -o in.arrow
    seam convert in.csv -o in.arrows
    refuses 1 'Arrow file*--from arrow' seam convert <in.arrow
    refuses 1 'Arrow stream*--from arrow' seam convert <in.arrows
    refuses 2 '--null is for CSV input' seam convert --null 1 in.arrow
    refuses 2 '--skip is for CSV input' seam convert --skip 1 in.arrow
    refuses 2 '--in-place*--replace' seam diff --in-place in.arrow
    refuses 2 '--part cannot go with Arrow output' seam convert --part 0/2 in.arrow --to arrow
    refuses 2 '--part cannot split in.arrows, which is a stream' seam convert --part 0/2 in.arrows
    cp in.arrow plain
    refuses 2 'would replace*--to arrow' seam diff --from arrow plain -o plain
    seam scan --replace in.arrow -o in.arrow
    prints 'x / 1' seam convert in.arrow
}
