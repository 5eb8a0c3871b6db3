#!/usr/bin/env bats
# --tz. In 2024, Berlin's clocks went from 02:00 to 03:00 on 31 March, and from 03:00 back to 02:00 on 27 October.
# tests/differential/groups/zones.py compares other zones with Python's zoneinfo.

load ../helpers/common
load ../helpers/tables

BERLIN=(--tz Europe/Berlin)

# autumn FILE HEADER ROW...: each row starts with a time of day on 27 October.
autumn() {
    lines_of "$1" "$2" "${@:3}"
    sed -i '2,$s/^/2024-10-27 /' "$1"
}

# notes 'a / b' PATTERN ARGUMENT...: in Berlin, seam prints those lines and a note, wherever its batches are cut.
notes() {
    local rows
    for rows in 1 2 1000; do
        seam "${@:3}" "${BERLIN[@]}" --batch-rows "$rows" >.stdout 2>.stderr
        diff <(printf '%s\n' "${1// \/ /$'\n'}") .stdout
        cat .stderr
        [[ $(<.stderr) == 'seam: note: '*$2* ]]
    done
}

@test "an unknown zone is an error, and so is a missing database" {
    lines_of in.csv x 1
    for zone in Europe/Berlim Europe '' zone.tab ../zoneinfo/UTC /etc/localtime CET-1CEST +25:00; do
        refuses 2 '--tz: no time zone is named' seam convert --tz "$zone" in.csv
    done
    refuses 2 'counts leap seconds' seam convert --tz right/UTC in.csv
    TZDIR=$PWD refuses 3 'install the package tzdata' seam convert "${BERLIN[@]}" in.csv
}

@test "times without an offset are local in cells, literals and options, whatever TZ says" {
    lines_of in.csv ts '2024-07-01 12:00' 2024-07-01T12:00Z 2024-01-01 '2024-03-30 24:00' 1850-01-01T12:00:00.25
    TZ=Asia/Tokyo prints "x / 2024-07-01T12:00:00+02:00 / 2024-07-01T14:00:00+02:00 / 2024-01-01T00:00:00+01:00 / \
2024-03-31T00:00:00+01:00 / 1850-01-01T12:00:00.25+00:53:28" seam eval "${BERLIN[@]}" -e 'x=ts + 0' --only in.csv
    lines_of in.csv ts 2024-07-01T10:00Z
    prints 1 seam convert "${BERLIN[@]}" --where 'ts == "2024-07-01 12:00"' --count in.csv
    prints 'ts_diff / 60' seam diff "${BERLIN[@]}" -f ts --before 'ts=2024-07-01 11:59' --only in.csv
    prints 'x / 2024-07-01T15:30:00+05:30' seam eval --tz +05:30 -e 'x=ts + 0' --only in.csv
    lines_of in.csv ts '01.07.2024 12:00'
    prints 'a,b / 1,1' seam eval "${BERLIN[@]}" --time-format '%d.%m.%Y %H:%M' -e 'a=ts == "2024-07-01T10:00Z"' \
        -e 'b=ts == "01.07.2024 12:00"' --only in.csv
    lines_of in.csv ts '01.07.2024 12:00 +0000'
    prints 'h / 14' seam eval "${BERLIN[@]}" --time-format '%d.%m.%Y %H:%M %z' -e 'h=hour(ts)' --only in.csv
}

@test "an offset with seconds reads back" {
    lines_of in.csv ts 1850-01-01T00:53:28+00:53:28
    prints 'x / 1850-01-01T00:00:00Z' seam eval -e 'x=ts + 0' --only in.csv
}

@test "a time that the clocks skip is an error, or a bad row" {
    lines_of in.csv ts,d,c '2024-03-31 01:59:59,2024-03-31,01:59' '2024-03-31 02:00,2024-03-31,02:30' \
        '2024-03-31 03:00,2024-03-31,03:00'
    skipped='does not exist in Europe/Berlin*--tz +01:00'
    refuses 1 "in.csv:3: column \"ts\": \"2024-03-31 02:00\" $skipped" seam diff "${BERLIN[@]}" -f ts in.csv
    refuses 1 "in.csv:3: *$skipped" seam diff "${BERLIN[@]}" -t 'ts:timestamp(s)' -f ts in.csv
    refuses 1 "in.csv:3: *$skipped" seam eval "${BERLIN[@]}" -e 'x=time(d, c)' in.csv
    refuses 2 'does not exist in Europe/Berlin' seam convert "${BERLIN[@]}" --where 'ts > "2024-03-31 02:30"' in.csv
    prints 'ts_diff / "" / 1 / 3600' seam diff --tz +01:00 -f ts --only in.csv
    notes 'ts_diff / "" / 1' 'in.csv:3: *the clocks skipped it' diff -f ts --only --bad-rows skip in.csv
}

@test "a date is the start of its day, even a day that has no midnight" {
    lines_of in.csv d 2018-11-03 2018-11-04 2018-11-05
    for types in '' 'd:timestamp(d)'; do
        prints "x,n,s / 2018-11-03T00:00:00-03:00,3, / 2018-11-04T01:00:00-02:00,4,86400 / 2018-11-05T00:00:00-02:00,5,82800" \
            seam eval --tz America/Sao_Paulo ${types:+-t "$types"} -e 'x=floor(d, 1d)' -e 'n=day(d)' -e 's=d - prev(d)' \
            --only in.csv
        prints 2 seam convert --tz America/Sao_Paulo ${types:+-t "$types"} --where 'd >= "2018-11-04"' --count in.csv
    done
    lines_of in.csv d 2018-11-05T00:00-02:00
    prints '{"d":"2018-11-05"}' seam convert --tz America/Sao_Paulo -t 'd:timestamp(d)' --to jsonl in.csv
}

@test "the repeated hour is the later one after a step back, or a repeat after an hour's step" {
    autumn in.csv ts 01:30 02:00 02:30 02:00 02:30 03:00
    notes 'ts_diff / "" / 1800 / 1800 / 1800 / 1800 / 1800' \
        'column "ts" has 4 times that occur twice in Europe/Berlin*2 became the earlier instant and 2 the later' \
        diff -f ts --only in.csv
    notes 'ts_diff / "" / 1800' 'has 1 time that occurs twice*1 became the earlier instant and 0' \
        diff -f ts --only --limit 2 in.csv
    autumn in.csv ts 01:00 02:00 02:00 03:00
    notes 'ts_diff / "" / 3600 / 3600 / 3600' 'has 2 times' diff -f ts --only in.csv
    autumn in.csv ts 01:45 02:00 02:00 02:15:00.5 02:15:00.25
    notes 'ts_diff / "" / 900 / 0 / 900.5 / 3599.75' 'has 4 times' diff -f ts --only in.csv
}

@test "a time with an offset, a missing time and a bad row do not move the repeated hour" {
    autumn in.csv ts,x 02:30,1 02:10+02:00,1 02:20,oops 02:40,1 02:00,1 02:50+02:00,1
    sed -i '4a NA,1' in.csv
    notes 'm / 30 / 10 / "" / 40 / 60 / 50' 'has 3 times' \
        eval -e 'm=(ts - "2024-10-27T00:00Z") / 1m * x' --only --bad-rows skip in.csv
}

@test "each column and each group has its own repeated hour" {
    lines_of in.csv id,a,b 'p,2024-10-27 02:40,2024-10-27 02:10' 'q,2024-10-27 02:30,2024-10-27 02:30' \
        'p,2024-10-27 02:20,2024-10-27 02:20' 'q,2024-10-27 02:35,2024-10-27 02:05'
    notes 'a_diff,b_diff / "", / "", / 2400,600 / 300,2100' 'column "a" has 4 times*column "b" has 4 times' \
        diff --by id -f a,b --only in.csv
    # A group that is computed from the time cannot say which time is meant.
    autumn in.csv ts,x 01:00,1 02:00,2 02:00,4
    notes 'h,x_sum / 2024-10-27T01:00:00+02:00,1 / 2024-10-27T02:00:00+02:00,2 / 2024-10-27T02:00:00+01:00,4' 'has 2' \
        runs -e 'h=floor(ts, 1h)' --by h --agg sum:x --select h,x_sum in.csv
}

@test "the repeated hour goes on from file to file, and through commands that look ahead" {
    autumn a.csv ts,id 02:30,p
    autumn b.csv ts,id 02:15,p 02:45,p
    notes 'gap / 2700 / 1800 / ""' 'has 3 times' eval --by id -e 'gap=next(ts) - ts' --only a.csv b.csv
}

@test "--zip, --asof and --every see the repeated hour as two" {
    autumn a.csv ts,id 02:30,p 02:40,q 02:10,p 02:20,q
    autumn b.csv ts,id,x 02:10,p,1 02:35,q,2 02:05,p,3 02:30,q,4
    notes 'w.x / 1 / 2 / 3 / 2' 'a.csv: column "ts" has 4*b.csv: column "ts" has 4' \
        eval --asof w=b.csv --on ts --by id -e y=1 --select w.x a.csv
    notes 'd / 1200 / 300 / 300 / -600' 'column "a.ts" has 4*column "b.ts" has 4' \
        eval --zip a=a.csv --zip b=b.csv --by b.id -e 'd=a.ts - b.ts' --only
    autumn in.csv ts 02:30 02:15
    notes 'ts_diff / "" / 900 / 900 / 900' 'has 2 times' diff --every ts=15m -f ts --only in.csv
}

@test "JSON Lines has local times too, in groups and with bad rows" {
    printf '{"id":%s,"ts":"2024-%s"}\n' 1 '10-27 02:30' 2 '10-27 02:20' 1 '03-31 02:30' 1 '10-27 02:10' 2 '10-27 02:25' >in.jsonl
    notes 'ts_diff / "" / "" / 2400 / 300' 'has 4 times*in.jsonl:3: *the clocks skipped it' \
        diff --by id -f ts --only --to csv --bad-rows skip in.jsonl
}

@test "--asof takes a date for the start of its local day" {
    lines_of days.csv d,x 2024-07-01,1 2024-07-02,2
    lines_of in.csv ts '2024-07-01 23:59' '2024-07-02 00:00'
    prints 'w.x / 1 / 2' seam convert "${BERLIN[@]}" --asof w=days.csv -t 'w=d:timestamp(d)' --on ts=d --select w.x in.csv
}

@test "parts that start within the repeated hour read back to before it" {
    awk 'BEGIN { print "ts"; split("1 2 2 3", hours)
        for (h = 1; h <= 4; h++) for (s = 0; s < 3600; s++) printf "2024-10-27 %02d:%02d:%02d\n", hours[h], s / 60, s % 60 }' >in.csv
    for part in 0 1 2 3 4; do
        seam eval "${BERLIN[@]}" -e 's=ts - "2024-10-27 01:00"' --only --part "$part/5" in.csv
    done >out.csv
    diff <(echo s && seq 0 14399) out.csv
}

@test "a part that cannot tell which hour is meant says so" {
    { echo ts && echo '2024-10-27 02:30' && repeated $'2024-12-01 00:00\n' 20000 && echo '2024-10-27 02:10'; } >in.csv
    refuses 1 'in.csv:20003: column "ts": this time occurs twice*run without --part' \
        seam diff "${BERLIN[@]}" -f ts --part 1/2 in.csv
}

@test "steps follow the clock: days of 23 and 25 hours, and both of the repeated hours" {
    lines_of in.csv ts 2024-03-31T12:00Z 2024-10-27T00:30Z 2024-10-27T01:30Z
    prints "hours,h,two / 23,2024-03-31T14:00:00+02:00,2024-03-31T14:00:00+02:00 / \
25,2024-10-27T02:00:00+02:00,2024-10-27T02:00:00+01:00 / 25,2024-10-27T02:00:00+01:00,2024-10-27T04:00:00+01:00" \
        seam eval "${BERLIN[@]}" -e 'hours=(ceil(ts, 1d) - floor(ts, 1d)) / 1h' -e 'h=floor(ts, 1h)' -e 'two=ceil(ts, 2h)' \
        --only in.csv
    # 02:00 is skipped, so its step starts at the skip.
    lines_of in.csv ts,step '2024-03-31 03:30:00.7,7200' '2024-03-31 03:30:00.7,0.5' 7300,7200
    prints 'x / 2024-03-31T03:00:00+02:00 / 2024-03-31T03:30:00.5+02:00 / 7200' \
        seam eval "${BERLIN[@]}" -e 'x=floor(ts, step)' --only in.csv
}

@test "text formats print the offset, and binary records hold the instant" {
    lines_of in.csv ts '2024-07-01 12:00'
    day=(eval "${BERLIN[@]}" -e 'day=floor(ts, 1d)')
    prints '{"ts":"2024-07-01 12:00","day":"2024-07-01T00:00:00+02:00"}' seam "${day[@]}" --to jsonl in.csv
    run -0 seam "${day[@]}" --to table in.csv
    [[ $output == *'2024-07-01 12:00 '*' 2024-07-01T00:00:00+02:00'* ]]
    seam "${day[@]}" -t 'ts:timestamp(s)' --schema-out out.json -o out.bin in.csv
    prints 'ts,day / 2024-07-01T10:00:00Z,2024-06-30T22:00:00Z' seam convert -s out.json out.bin
    prints 'ts,day / 2024-07-01T12:00:00+02:00,2024-07-01T00:00:00+02:00' seam convert "${BERLIN[@]}" -s out.json out.bin
    prints 'ts_diff / 60' seam diff "${BERLIN[@]}" -s out.json -f ts --before 'ts=2024-07-01 11:59' --only out.bin
    seam "${day[@]}" -t 'ts:timestamp(ms)' -o out.npy in.csv
    prints 'ts,day / 2024-07-01T10:00:00Z,2024-06-30T22:00:00Z' seam convert out.npy
}

@test "local times that are compared as text get a note, whose advice tells the two hours apart" {
    autumn in.csv ts 01:00 02:00 02:00
    local note='column "ts" is compared as text*twice in Europe/Berlin*use -t ?ts:timestamp(us)?'
    notes 2 "$note" runs -k ts --count in.csv
    notes 2 "$note" runs --by ts --count in.csv
    notes 1 "$note" compare 'changed(ts)' --count in.csv
    notes 1 "$note" compare 'ts == prev(ts)' --count in.csv
    notes 3 'has 2 times that occur twice' runs -k ts -t 'ts:timestamp(us)' --count in.csv
    prints 2 seam runs -k ts --count --tz +01:00 in.csv
    lines_of in.csv day,instant,name 2024-10-27,2024-10-27T02:00+01:00,a
    prints 1 seam runs -k day,instant,name --count "${BERLIN[@]}" in.csv
}

@test "UTC's calendar on a column that is stored with another zone gets a note" {
    autumn in.csv ts,x 01:00,1
    seam convert "${BERLIN[@]}" in.csv -o berlin.parquet
    seam convert in.csv -o utc.parquet
    for option in '-e y=hour(ts)' '-e y=floor(ts,1d)' '-e y=ceil(ts,1mo)' '-e y=x --every ts=1d'; do
        # shellcheck disable=SC2206
        local job=(seam eval $option --select 'x,y' --precision 0)
        "${job[@]}" berlin.parquet 2>&1 >out | grep 'column "ts" is stored with a zone.*add --tz Europe/Berlin$'
        "${job[@]}" berlin.parquet "${BERLIN[@]}" 2>&1 >out | cmp - /dev/null
        "${job[@]}" utc.parquet 2>&1 >out | cmp - /dev/null
    done
    prints 'y / 2024-10-26T23:00:00Z' seam eval -e 'y=floor(ts, 5m)' --only berlin.parquet
}

@test "a timestamp of Parquet or Arrow that has no zone is a local time" {
    with_tables - <<'END'
from datetime import datetime
import pyarrow as pa, pyarrow.parquet as pq
clocks = [datetime(2024, 10, 27, hour) for hour in (1, 2, 2, 3)]
columns = {"local": pa.array(clocks, pa.timestamp("us")), "utc": pa.array(clocks, pa.timestamp("ms", "UTC"))}
pq.write_table(pa.table(columns | {"text": list(map(str, clocks))}), "in.parquet")
pq.write_table(pa.table({"local": [datetime(2024, 3, 31, 2, 30)]}), "skipped.parquet")
END
    notes 'a,b,c / -7200,0,1 / -7200,0,2 / -3600,0,2 / -3600,0,3' 'column "local" has 2 times*column "text" has 2' \
        eval -e 'a=local - utc' -e 'b=local - time(text)' -e 'c=hour(local)' --only in.parquet
    notes 'local_diff,text_diff / "", / 3600,3600 / 3600,3600 / 3600,3600' 'has 2 times' \
        diff -t 'local:timestamp(s),text:timestamp(s)' -f local,text --only in.parquet
    refuses 1 'column "local": "2024-03-31T02:30:00" does not exist' seam diff "${BERLIN[@]}" -f local skipped.parquet
    seam eval "${BERLIN[@]}" -e 'h=floor(local, 1h)' -e 'p=prev(local)' -o out.parquet in.parquet
    seam eval "${BERLIN[@]}" --every local=1h -e one=1 -o grid.parquet in.parquet
    with_tables - <<'END'
import pyarrow.parquet as pq
out, grid = pq.read_table("out.parquet"), pq.read_table("grid.parquet")
hours = [f"2024-10-27T0{hour}:00:00+0{offset}:00" for hour, offset in ((1, 2), (2, 2), (2, 1), (3, 1))]
assert out["local"] == pq.read_table("in.parquet")["local"]
assert [time.isoformat() for time in out["h"].to_pylist()] == hours
assert [time.isoformat() for time in out["p"].to_pylist()[1:]] == hours[:3]
assert [time.isoformat() for time in grid["local"].to_pylist()] == hours
END
}
