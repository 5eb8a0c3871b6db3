#!/usr/bin/env bats
# The benchmark beside the peers: that it runs, and that it notices wrong answers. Nothing here depends on a time.
load ../helpers/common

# measure SEAM ARGUMENT...: a tiny run, without the peers that have to be installed.
measure() {
    "$PYTHON" "$ROOT/tests/bench/measure.py" "$@" --scale 0.0002 --repeat 1 --folder . \
        --without polars,duckdb,clickhouse,miller,cupy,bottleneck
}

@test "a tiny benchmark prints its tables, names what it skips, and writes results and a chart" {
    measure "$SEAM_BUILD/seam" csv binary gpu-kernels parts waiting --gpu-backend cpu \
        --jobs 'run-lengths/narrow/file/1x|^runs/record24/pipe|^u8$|^integer-diff/i32$|^next$' >out
    cat out
    grep -q '^SKIPPED: Polars' out
    grep -q '^| runs/record24/pipe/1x |.*(≤ 1.25: ' out
    grep -q '^| next |.*(≤ 256: ' out
    grep -q ' uniq</text>' results.svg
    "$PYTHON" - <<'END'
import json
tables = json.load(open("results.json", encoding="utf-8"))["tables"]
assert [len(tables[name]["rows"]) for name in ("csv", "binary", "gpu-kernels", "parts")] == [1, 1, 1, 1]
assert {"diff", "flags", "compare"} <= set(tables["gpu-kernels"]["rows"][0])
END
}

@test "the benchmark fails when seam and a peer disagree" {
    cat >wrong-seam <<'END'
#!/usr/bin/env bash
set -- "${@/price > 900/price > 800}"
exec seam "${@/length,state/row,state}"
END
    chmod +x wrong-seam
    run -1 measure wrong-seam binary --jobs 'filter/f64/file/1x'
    [[ $output == *'NumPy disagrees with seam'* ]]
    run -1 measure wrong-seam csv --jobs 'run-lengths/narrow/file/1x'
    [[ $output == *'disagrees with seam'*'row 1, column 1: "row" is not "length"'* ]]
}

@test "the sections on archives and on writing make their files, and have targets" {
    measure "$SEAM_BUILD/seam" archives members writing --jobs 'zstd/|bgzip/|own-gz/|decimal-diff/narrow' >out
    cat out
    grep -q '^| filter/zstd/file/1x |.*(≤ 1.2: ' out
    grep -q '^| filter/bgzip/file/1x |.*(≥ 8: ' out
    grep -q '^| filter/own-gz/file/1x |.*(≥ 8: ' out
    grep -q '^| decimal-diff/narrow/file/1x |.*(≥ 1.8: ' out
}

@test "the section on zones makes local times that exist, and that rise" {
    measure "$SEAM_BUILD/seam" zones --jobs 'print-day/interleaved' --keep >out
    grep -q '^| print-day/interleaved/file/1x |.*(≤ 1.2: ' out
    seam diff --tz Europe/Berlin -f ts --assert 'row() == 0 or ts_diff > 0' --count interleaved*.csv
}

@test "the sections on windows make times that rise, and compare widths" {
    measure "$SEAM_BUILD/seam" csv-windows binary-windows gpu-windows --gpu-backend cpu \
        --jobs '^max-time-grouped|^(ewma|sum)-100$' >out
    cat out
    grep -q '^| max-time-grouped-100/series/file/1x |' out
    grep -q '^| max-time-grouped |.*(≤ 1.5: ' out
    grep -q '^| sum-100 |.*(≥ 50%: ' out
    grep -q '^| ewma-100 |.*(≥ 75%: ' out
}

@test "the sections on joins make sorted files, and measure memory" {
    measure "$SEAM_BUILD/seam" joins join-memory --jobs 'asof-grouped|every-time|one-gap' >out
    cat out
    grep -q '^| asof-grouped/trades/file/1x |' out
    grep -q '^| every-time/times/file/1x |' out
    grep -q '^| one-gap |.*(≤ 64: ' out
}

@test "answers agree whatever their quoting and float error, but not with a wrong digit or a missing row" {
    cc -D_GNU_SOURCE -o same_cells "$ROOT/tests/bench/programs/same_cells.c" -lm
    lines_of right.csv '"a ""b"",c",-2.2,3' ',1700000000001,x'
    lines_of alike.csv '"a ""b"",c",-2.1999999999999993,3.0' '"",1700000000001,"x"'
    ./same_cells right.csv alike.csv
    for change in 's/-2.2/-2.21/' 's/001,/002,/' 's/001,/002.0,/' 's/""b""/b/' 's/^,/0,/' 's/,x//' 2d 2p; do
        sed "$change" right.csv >wrong.csv
        run -1 ./same_cells right.csv wrong.csv
    done
}
