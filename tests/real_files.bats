#!/usr/bin/env bats
# Public data files, in the folder $SEAM_DATA, and small inputs of kinds that other tools have got wrong.
# The answers for the files come from pandas, NumPy and exact decimal arithmetic.

load common

needs_data() {
    [[ -n ${SEAM_DATA:-} ]] || skip "SEAM_DATA does not name the folder of real files"
    # setup has left the folder that a relative path starts from.
    data=$(cd "$OLDPWD" && cd "$SEAM_DATA" && pwd)
}

@test "daily temperatures: differences are exact decimals" {
    needs_data
    seam diff -k location -f temp_max --only "$data/weather.csv" >out
    prints 'temp_max_diff / "" / -2.2 / 1.1 / 0.5 / -3.3' head -n 6 out
    # Each of the two cities has 1,461 days, after the header.
    prints '2:"" / 1463:""' grep -n '""' out
}

@test "penguins: three species in three studies make nine runs" {
    needs_data
    prints 9 seam flags -k Species,studyName --heads --count "$data/penguins_raw.csv"
}

@test "an STL mesh: runs of equal normals, and facets that overhang" {
    needs_data
    prints 1643 seam flags -s stl -k normal --heads --count "$data/featuretype.stl"
    prints 356 seam compare -s stl 'normal[2] < -0.7071' --count "$data/featuretype.stl"
}

@test "a lidar scan: points whose GPS time goes backwards" {
    needs_data
    seam diff -s las-format1 -f t --edge drop --only "$data/vegetation.las" >steps
    prints 9941 seam compare 't_diff < 0' --count <steps
}

@test "a WAV file: samples are delta-coded between a header and a trailer that stay" {
    needs_data
    seam diff --from bin -t s:i16 --header-bytes 44 --limit 144000 --replace --to bin "$data/synth.wav" >out
    [[ $(sha256sum <out) == 723db616569c74e2* ]]
}

@test "csv-spectrum: each file is read as its JSON says" {
    needs_data
    # Going to tabs makes seam find every cell's edges, where going to CSV could copy whole lines.
    for file in "$data"/csv-spectrum/*.csv; do
        seam convert --to tsv "$file" >"${file##*/}.tsv"
    done
    "$PYTHON" - "$data/csv-spectrum" <<'END'
import csv, json, pathlib, sys

answers = sorted(pathlib.Path(sys.argv[1]).glob("*.json"))
assert answers
for answer in answers:
    with open(answer.stem + ".csv.tsv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows == json.loads(answer.read_bytes()), (answer.name, rows)
END
}

@test "an inch mark opens no quote" {
    lines_of in.csv item,n '3" nail,4' bolt,6 '5" nail,9'
    prints 'n_diff / "" / 2 / 3' seam diff -f n --only in.csv
}

@test "an unsigned difference may be negative" {
    lines_of in.csv x 9 4
    prints 'x_diff / "" / -5' seam diff -t x:u8 --only in.csv
}

@test "nanosecond counts are not rounded" {
    lines_of in.csv t 1700000000000000001 1700000000000000004
    prints 't_diff / "" / 3' seam diff --only in.csv
}

@test "leading zeros are not octal, and are kept" {
    lines_of in.csv n 008 010
    prints 'n,n_diff / 008, / 010,2' seam diff in.csv
}

@test "a row of missing results survives a pipe" {
    lines_of in.csv a,b 1,2 4,6
    prints 2 bash -o pipefail -c 'seam diff --only in.csv | seam convert --count'
}

@test "untyped columns are ordered as numbers" {
    lines_of in.csv a,b 9,10
    prints 'match / 1' seam compare 'a < b' --only in.csv
}

@test "German numbers are read and written" {
    lines_of in.csv 'd;v' 'a;1.250,5' 'b;990,25'
    prints 'd;v;v_diff / a;1.250,5; / b;990,25;-260,25' seam diff -f v --decimal-comma --thousands . in.csv
}
