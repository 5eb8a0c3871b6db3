#!/usr/bin/env bats
# Public data files, in the folder $SEAM_DATA, and small inputs of kinds that other tools have got wrong.
# The answers for the files come from pandas, NumPy and exact decimal arithmetic.

load ../helpers/common

needs_data() {
    [[ -n ${SEAM_DATA:-} ]] || skip "SEAM_DATA does not name the folder of real files"
    # A relative SEAM_DATA starts from the folder that setup has just left.
    data=$(cd "$OLDPWD" && cd "$SEAM_DATA" && pwd)
    # shellcheck disable=SC2317 # the tests call it
    seam() { # also fails on a note, which no job on these files should get
        local code=0
        command seam "$@" 2>.messages || code=$?
        cat .messages >&2
        ! grep -q '^seam: note: ' .messages && return "$code"
    }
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

@test "a WAV file under a raw layout is told the options that read its samples" {
    needs_data
    refuses 1 ': --from bin -t sample:i16 --header-bytes 44 --limit 144000' seam diff -s pcm-s16le-stereo "$data/synth.wav"
    prints 144000 seam convert --from bin -t sample:i16 --header-bytes 44 --limit 144000 --count "$data/synth.wav"
}

@test "hourly office temperatures: gaps, the stretches between them, and days" {
    needs_data
    file=$data/ambient_temperature.csv gap='timestamp - prev(timestamp) > 1h'
    prints 10 seam compare "$gap" --count "$file"
    prints 'length / 578 / 2 / 696 / 274 / 265 / 249 / 3321 / 354 / 144 / 231 / 1153' \
        seam runs --when "$gap" --select length "$file"
    prints 311 seam runs -e 'day=floor(timestamp, 1d)' -k day --count "$file"
}

@test "daily rain: dry spells of two weeks or more" {
    needs_data
    prints 19 seam runs -k location --while 'precipitation == 0' --where 'length >= 14' --count "$data/weather.csv"
}

@test "a bedGraph: stretches of depth 10 or more" {
    needs_data
    prints 128 seam runs --from tsv --no-header -t chrom:string,start:u32,end:u32,v:f64 \
        -k chrom --while 'v >= 10' --count "$data/ctcf_pileup.bedgraph"
}

@test "two cities' temperatures in date order: jumps of ten degrees or more" {
    needs_data
    { head -n 1 "$data/weather.csv" && tail -n +2 "$data/weather.csv" | sort -s -t, -k2,2; } >by_date.csv
    # In f64, one difference of exactly 10 would fall short.
    prints 31 seam diff --by location -f temp_max --where 'abs(temp_max_diff) >= 10' --count <by_date.csv
}

@test "two bedGraphs side by side: the intervals whose depth was capped" {
    needs_data
    prints 5570 seam compare --from tsv --no-header -t chrom:string,start:u32,end:u32,v:f64 \
        --zip "a=$data/ctcf_pileup.bedgraph" --zip "b=$data/ctcf_pileup_capped.bedgraph" --skip b=1 'a.v != b.v' --count
}

@test "a WAV file: the lowest and highest sample" {
    needs_data
    prints 'row,length,s_min,s_max / 0,144000,-22527,22650' \
        seam runs --from bin -t s:i16 --header-bytes 44 --limit 144000 --agg min:s,max:s "$data/synth.wav"
}

@test "German power figures: the steepest rise of wind in a quarter hour" {
    needs_data
    # shellcheck disable=SC2016
    prints 'ramp_max / 453' seam runs --decimal-comma --thousands . --null - \
        -e 'w=`Wind Onshore [MWh] Originalauflösungen`' -e 'ramp=w - prev(w)' --agg max:ramp --select ramp_max \
        "$data/smard_generation_2024-10.csv"
}

@test "an elevation model in NPY: rows with a cliff between them and the one before" {
    needs_data
    prints 121 seam compare 'abs(value - prev(value)) > 50' --count "$data/jacksboro_elevation.npy"
}

@test "the inferred schemas read the files as they were meant" {
    needs_data
    for name in penguins_raw ambient_temperature weather; do
        seam schema --to json "$data/$name.csv" >$name.json
    done
    prints 9 seam flags -s penguins_raw.json -k Species,studyName --heads --count "$data/penguins_raw.csv"
    prints 10 seam compare -s ambient_temperature.json 'timestamp - prev(timestamp) > 1h' --count "$data/ambient_temperature.csv"
    prints 19 seam runs -s weather.json -k location --while 'precipitation == 0' --where 'length >= 14' --count "$data/weather.csv"
}

@test "csv-spectrum: each file is read as its JSON says" {
    needs_data
    # Going to tabs makes seam find every cell's edges, where going to CSV could copy whole lines.
    for file in "$data"/csv-spectrum/*.csv; do
        seam convert --to tsv "$file" >"${file##*/}.tsv"
        seam convert --to jsonl "$file" >"${file##*/}.jsonl"
    done
    "$PYTHON" - "$data/csv-spectrum" <<'END'
import csv, json, pathlib, sys

answers = sorted(pathlib.Path(sys.argv[1]).glob("*.json"))
assert answers
for answer in answers:
    with open(answer.stem + ".csv.tsv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows == json.loads(answer.read_bytes()), (answer.name, rows)
    with open(answer.stem + ".csv.jsonl", "rb") as file:
        assert [json.loads(line) for line in file] == rows, answer.name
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

@test "a step of 0.1 is not more than 0.1" {
    lines_of in.csv p 1.1 1.2 1.3
    prints 0 seam compare 'p - prev(p) > 0.1' --count in.csv
}

@test "NaNs make one run" {
    lines_of in.csv x nan nan 1
    prints 'x,row,length / nan,0,2 / 1,2,1' seam runs -k x -t x:f32 in.csv
}

@test "the first values of a run all come from its first record" {
    lines_of in.csv k,t,v a,1, a,2,7
    prints 'k,row,length,t_first,v_first / a,0,2,1,' seam runs -k k --agg first:t,first:v in.csv
}

@test "times in different zones subtract as instants" {
    lines_of in.csv ts 2025-03-30T00:30Z 2025-03-30T03:00:00.5+02:00
    prints 'ts_diff / "" / 1800.5' seam diff -f ts --only in.csv
}

@test "German numbers are read and written" {
    lines_of in.csv 'd;v' 'a;1.250,5' 'b;990,25'
    prints 'd;v;v_diff / a;1.250,5; / b;990,25;-260,25' seam diff -f v --decimal-comma --thousands . in.csv
}

@test "hourly temperatures: windows of records and of time" {
    needs_data
    local in=$data/ambient_temperature.csv ends='row() == 23 or isnull(next(value))'
    prints 'm,s / 70.47084628750,1.01277568683 / 69.51417388625,2.66365136114' seam eval -e 'm=rolling_mean(value, 24)' \
        -e 's=rolling_std(value, 24)' --where "$ends" --precision 11 --only "$in"
    prints 19 seam compare 'abs(value - rolling_mean(value, 24)) > 3 * rolling_std(value, 24)' --count "$in"
    prints 232 seam compare 'rolling_count(value, 24h, timestamp) < 24' --count "$in"
    prints 6 seam compare 'abs(value - next(rolling_median(value, 5), 2)) > 2' --count "$in"
}

@test "hourly temperatures: a moving average, and hysteresis" {
    needs_data
    local in=$data/ambient_temperature.csv ends='row() == 1 or isnull(next(value))'
    prints 'e / 70.0147743320 / 69.8167911419' seam eval -e 'e=ewma(value, 0.1)' --where "$ends" --precision 10 --only "$in"
    prints 8 seam runs --while 'ffill(if(value > 78, 1, if(value < 75, 0, null)))' --count "$in"
}

@test "hourly temperatures: the missing hours are interpolated" {
    needs_data
    seam eval --every timestamp=1h -e 'v=interp(value, timestamp)' "$data/ambient_temperature.csv" -o grid.csv
    prints 'length,v_count / 7888,7888' seam runs --agg count:v --select length,v_count grid.csv
    prints 'v / 72.73329848' seam eval -e 'v=v + 0' --where 'timestamp == "2013-09-13 00:00"' --precision 8 --only grid.csv
}

@test "hourly temperatures: each gets the weather of its day from another file" {
    needs_data
    head -n 1462 "$data/weather.csv" >seattle.csv
    prints 'row,length,w.temp_max_sum / 0,7267,111734.4' \
        seam runs --asof w=seattle.csv --on timestamp=date --agg sum:w.temp_max "$data/ambient_temperature.csv"
}

@test "daily weather: the days until each city next has the same weather" {
    needs_data
    seam eval --by location,weather -e 'days=(next(date) - date) / 1d' "$data/weather.csv" -o days.csv
    prints 'missing,most / 10,588' seam runs -e 'missing=sum(isnull(days))' -e 'most=max(days)' --select missing,most days.csv
}

@test "daily temperatures: each city's spread, hottest day and net change" {
    needs_data
    prints 'temp_max_std,temp_max_median,hottest / 7.34975809736,15.60000000000,2014-08-11' \
        seam runs -k location --agg std:temp_max,median:temp_max -e 'hottest=argmax(temp_max, date)' \
        --where 'location == "Seattle"' --select temp_max_std,temp_max_median,hottest --precision 11 "$data/weather.csv"
    prints 'd / 1.1' seam runs -k location -e 'd=sum(delta(temp_max))' --where 'location == "New York"' --select d "$data/weather.csv"
}

@test "daily rain by month: Seattle's wettest is December 2015" {
    needs_data
    seam runs -e 'm=floor(date, 1mo)' -k location,m --agg sum:precipitation "$data/weather.csv" >out
    prints 96 seam convert --count out
    [ "$(grep ^Seattle out | sort -t, -k5,5g | tail -n 1 | cut -d, -f2,5)" = 2015-12-01T00:00:00Z,284.5 ]
}

@test "German power in local time: every step is 15 minutes, through the repeated hour" {
    needs_data
    command seam diff --tz Europe/Berlin --time-format '%d.%m.%Y %H:%M' -f 'Datum von' --only --edge drop \
        --no-header-out "$data/smard_generation_2024-10.csv" >out 2>notes
    diff <(repeated $'900\n' 2979) out
    grep -F 'has 8 times that occur twice' notes
}
