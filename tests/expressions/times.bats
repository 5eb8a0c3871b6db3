#!/usr/bin/env bats
# ISO 8601 times, durations and the timestamp type.

load ../helpers/common

@test "a duration is an exact number of seconds" {
    lines_of in.csv x 0
    prints 'a,b,c,d,e,f,g,h / 0.000000001,0.000002,0.5,30,300,5400,86400,0.3' \
        seam eval -e a=1ns -e b=2us -e c=500ms -e d=30s -e e=5m -e f=1.5h -e g=1d -e 'h=100ms + 200ms' --only in.csv
}

@test "times subtract to exact seconds, whatever their spelling and TZ" {
    lines_of in.csv id,ts a,2024-02-28 'b,2024-03-01 00:00' c,2024-03-01T02:00:00.25+02:00 \
        d,2024-02-29T23:00:00.250000001-0100 e,NA f,1969-12-31T23:59:59.5Z g,1970-01-01
    TZ=Asia/Tokyo prints 'ts_diff,d / "", / 172800,172800 / 0.25,0.25 / 0.000000001,0.000000001 / "", / "", / 0.5,0.5' \
        seam diff -f ts -e 'd=ts - prev(ts)' --select ts_diff,d in.csv
}

@test "a time moves by seconds, and prints in UTC without trailing zeros" {
    lines_of in.csv ts,n 2023-12-31T23:30-00:30,-0.5 2024-02-28T12:00:00.120Z,86400
    prints "a,b,c / 2023-12-31T23:59:59.5Z,2023-12-31T23:00:00Z,0 / \
2024-02-29T12:00:00.12Z,2024-02-28T11:00:00.12Z,5054400.12" \
        seam eval -e 'a=ts + n' -e 'b=ts - 1h' -e 'c=ts - "2024-01-01"' --only in.csv
}

@test "floor and ceil go to multiples of the step, before 1970 too" {
    lines_of in.csv ts 2024-03-01T01:10+02:00 1969-12-31T23:59:59.75Z 2024-03-01
    for types in '' 'ts:timestamp(ms)'; do
        prints "d,q,h / 2024-02-29T00:00:00Z,2024-02-29T23:15:00Z,2024-02-29T23:10:00Z / \
1969-12-31T00:00:00Z,1970-01-01T00:00:00Z,1969-12-31T23:59:59.5Z / \
2024-03-01T00:00:00Z,2024-03-01T00:00:00Z,2024-03-01T00:00:00Z" \
            seam eval ${types:+-t "$types"} --only in.csv \
            -e 'd=floor(ts, 1d)' -e 'q=ceil(ts, 15m)' -e 'h=floor(ts, 500ms)'
    done
}

@test "two untyped times are ordered as instants, but equal only as text" {
    lines_of in.csv a,b 2024-03-01T06:00+05:00,2024-03-01T02:00Z 2024-03-01T01:00+01:00,2024-03-01
    prints 'lt,eq,same,first / 1,0,0,2024-03-01T01:00:00Z / 0,0,1,2024-03-01T00:00:00Z' \
        seam eval -e 'lt=a < b' -e 'eq=a == b' -e 'same=a - b == 0' -e 'first=min(a, b)' --only in.csv
}

@test "as a key an untyped time is text, and a timestamp is an instant" {
    lines_of in.csv ts 2024-03-01T01:00+01:00 2024-03-01
    prints 2 seam runs -k ts --count in.csv
    prints 'ts,row,length / 2024-03-01T01:00+01:00,0,2' seam runs -k ts -t 'ts:timestamp(s)' in.csv
}

@test "times have a least, a greatest and a mean, and first keeps its spelling" {
    lines_of in.csv id,ts 'a,2024-03-01 12:00' b, c,2024-03-01T12:00:01+01:00
    for types in id:string 'ts:timestamp(s)'; do
        prints "row,length,ts_min,ts_max,ts_mean,ts_count,ts_first / \
0,3,2024-03-01T11:00:01Z,2024-03-01T12:00:00Z,2024-03-01T11:30:00.5Z,2,2024-03-01 12:00" \
            seam runs -t "$types" --agg min:ts,max:ts,mean:ts,count:ts,first:ts --batch-rows 1 in.csv
    done
    prints 'ts_scan / 2024-03-01T12:00:00Z / "" / 2024-03-01T12:00:00Z' seam scan -f ts --op max --only in.csv
}

@test "the duration of a run is its last time minus its first" {
    lines_of in.csv ts 2024-03-01T09:00Z 2024-03-01T09:30Z 2024-03-01T10:00:00.001Z
    prints 'length,span / 2,1800 / 1,0' seam runs --when 'ts - prev(ts) > 30m' --agg first:ts,last:ts \
        -e 'span=ts_last - ts_first' --select length,span --batch-rows 1 in.csv
}

@test "a timestamp reads ISO times and counts of its unit, and is that count in binary" {
    lines_of in.csv d,s,ms,us,ns 1970-01-03,1970-01-01T00:01Z,1969-12-31T23:59:59.5Z,7,1970-01-01T00:00:01.000000001Z
    types='d:timestamp(d),s:timestamp(s),ms:timestamp(ms),us:timestamp(us),ns:timestamp(ns)'
    seam convert -t "$types" -o out.bin in.csv
    prints 'v[0],v[1],v[2],v[3],v[4] / 2,60,-500,7,1000000001' seam convert -t 'v:i64[5]' out.bin
    prints "1970-01-03,1970-01-01T00:01:00Z,1969-12-31T23:59:59.5Z,1970-01-01T00:00:00.000007Z,\
1970-01-01T00:00:01.000000001Z" seam convert -t "$types" --no-header-out out.bin
}

@test "a timestamp beyond the year 9999 prints as its count" {
    lines_of in.csv n 253402300799 253402300800
    seam convert -o in.bin in.csv
    prints 'ts / 9999-12-31T23:59:59Z / 253402300800' seam convert -t 'ts:timestamp(s)' in.bin
}

@test "timestamps of different units compare and subtract exactly" {
    lines_of in.csv d,ns 2024-03-01,2024-03-01T00:00:00.000000001Z 9999-01-01,9999
    prints 'lt,gap,late,half / 1,0.000000001,0,2024-03-01T12:00:00Z' seam eval -t 'd:timestamp(d),ns:timestamp(ns)' \
        -e 'lt=d < ns' -e 'gap=ns - d' -e 'late=d >= "2024-03-01T00:00:00.5Z"' -e 'half=d + 12h' --only --limit 1 in.csv
    prints 'match / 0 / 1' seam compare -t 'd:timestamp(d),ns:timestamp(ns)' 'd > ns' --only in.csv
}

@test "diff gives timestamps' seconds in text, and their counts with --wrap or in binary" {
    lines_of in.csv ts,x 1000,1 2500,3
    prints 'x_diff / "" / 2' seam diff -t 'ts:timestamp(ms)' --only in.csv
    prints 'ts_diff / "" / 1.5' seam diff -t 'ts:timestamp(ms)' -f ts --only in.csv
    prints 'ts_diff / 1000 / 1500' seam diff -t 'ts:timestamp(ms)' -f ts --wrap --only in.csv
    seam diff -t 'ts:timestamp(ms)' -f ts --only -o out.bin in.csv
    prints 'n / 1000 / 1500' seam convert -t n:i64 out.bin
}

@test "a computed timestamp keeps its unit in binary, where a difference is seconds" {
    lines_of in.csv ts 86400250 86401750
    seam eval -t 'ts:timestamp(ms)' -e 'day=floor(ts, 1d)' -e 'gap=ts - prev(ts)' --only \
        -o out.bin --schema-out out.json in.csv
    prints 'day,gap / 86400000,nan / 86400000,1.5' seam convert -t day:i64,gap:f64 out.bin
    prints 'day / 1970-01-02T00:00:00Z' seam convert -s out.json --select day --limit 1 out.bin
}

@test "--before takes a time" {
    lines_of in.csv ts 2024-03-01T00:00:10Z
    prints 'ts_diff / 10' seam diff -f ts --before ts=2024-03-01 --only in.csv
}

@test "a time that its timestamp cannot hold is exit 1" {
    lines_of in.csv fine,far 2024-03-01T00:00:00.5Z,2300-01-01
    refuses 1 'in.csv:2: column "fine": ' seam diff -f fine -t 'fine:timestamp(s)' in.csv
    refuses 1 'in.csv:2: column "far": ' seam diff -f far -t 'far:timestamp(ns)' in.csv
}

@test "day and month order is never guessed, and a time and a number do not mix" {
    lines_of in.csv ts 2024-03-01 01/03/2024
    refuses 1 'in.csv:3: column "ts": "01/03/2024"*time' seam diff -f ts in.csv
    lines_of in.csv ts 5 2024-03-01
    refuses 1 'in.csv:3: *time' seam compare 'ts > prev(ts)' in.csv
    refuses 1 'in.csv:3: ' seam eval -e 'y=ts * 2' in.csv
    refuses 1 'in.csv:3: ' seam runs --agg sum:ts in.csv
}

@test "a date without quotes is refused, and a count beside a time is told to be a timestamp" {
    lines_of in.csv ts 1709251200
    refuses 2 'position 6: *quotes' seam compare 'ts > 2024-03-01' in.csv
    refuses 1 'in.csv:2: column "ts": *timestamp' seam compare 'ts > "2024-03-01"' in.csv
}

@test "arithmetic that means nothing for a timestamp is exit 2" {
    lines_of in.csv ts 2024-03-01
    for expression in 'ts + ts' '1 - ts' 'ts * 2' 'ts > 5' 'not ts' 'ts > "March"'; do
        refuses 2 'position*time' seam eval -t 'ts:timestamp(s)' -e "y=$expression" in.csv
    done
    refuses 2 'time' seam runs -t 'ts:timestamp(s)' --agg sum:ts in.csv
    refuses 2 'time' seam scan -t 'ts:timestamp(s)' -f ts in.csv
}

@test "an untyped time in binary output is an error that names -t" {
    lines_of in.csv ts 2024-03-01
    refuses 2 '"ts"*-t' seam convert --to bin in.csv
    refuses 2 '"day"*input*-t' seam eval -e 'day=floor(ts, 1d)' --only --to bin in.csv
}

@test "--where sees a difference of timestamps in seconds, even where it is written as a count" {
    lines_of in.csv ts 2024-03-01T12:00:00Z 2024-03-01T12:00:02Z 2024-03-01T12:02:00Z
    prints 'ts_diff / 118000' seam diff -t 'ts:timestamp(ms)' -f ts --wrap --edge drop --where 'ts_diff > 1m' --only in.csv
}

@test "a constant multiple of a duration is exact" {
    lines_of in.csv ts 2024-01-01T00:00:00Z 2024-01-01T00:00:00.3Z
    prints 1 seam compare 'ts - prev(ts) == 3 * 100ms' --count in.csv
}

@test "quoted times stay times when if() chooses between them" {
    lines_of in.csv ts,k 2024-01-02T00:30+01:00,1
    prints 'match / 0' seam compare 'ts >= if(k > 0, "2024-01-02", "2024-01-03")' --only in.csv
}

@test "--schema-out tells computed times from their differences" {
    lines_of in.csv ts 2024-03-01 2024-03-02
    seam eval -e 'gap=ts - prev(ts)' -e 'noon=ts + 12h' --only --schema-out out.json -o out.csv in.csv
    prints 'gap,noon / 86400,2024-03-02T12:00:00Z' seam compare -s out.json 'gap > 1h' --filter out.csv
    seam runs --agg mean:ts --select ts_mean --schema-out out.json -o out.csv in.csv
    prints 1 seam compare -s out.json 'ts_mean == "2024-03-01T12:00:00Z"' --count out.csv
}

@test "--time-format reads each conversion, whatever TZ and the locale say" {
    while IFS='|' read -r format cell time; do
        lines_of in.csv 'n;t' "1;$cell"
        prints "y / $time" env TZ=America/New_York LC_ALL=de_DE.UTF-8 \
            seam eval -e 'y=min(t, "9999-01-01")' --only -t 'n:timestamp(s)' --time-format "$format" in.csv
    done <<'END'
%m/%d/%Y %H:%M|03/10/2024 02:30|2024-03-10T02:30:00Z
%-d.%-m.%y|1.3.69|1969-03-01T00:00:00Z
%a, %d %b %Y %T %z|Fri, 01 MAR 2024 00:10:00 +0530|2024-02-29T18:40:00Z
%d/%B/%Y:%T%z|01/March/2024:23:00:00-01:00|2024-03-02T00:00:00Z
%D %I:%M:%S.%f %p|03/01/24 12:00:01.250 AM|2024-03-01T00:00:01.25Z
%D %I:%M:%S.%f %p|03/01/24 01:00:01 pm|2024-03-01T13:00:01Z
%d.%m.%Y %T,%f|31.12.1969 23:59:59,000000001|1969-12-31T23:59:59.000000001Z
%Y%m%d%H%M%S%f|20240301120000123|2024-03-01T12:00:00.123Z
%Y%m%d %H:%M|20240301 9:30|2024-03-01T09:30:00Z
%Y-%j|2024-366|2024-12-31T00:00:00Z
%Y-%m|2024-03|2024-03-01T00:00:00Z
%b %e %T|Feb  3 04:05:06|1970-02-03T04:05:06Z
%M:%S.%f|59:01.5|1970-01-01T00:59:01.5Z
%F %T UTC|2024-03-01 23:59:60 UTC|2024-03-02T00:00:00Z
END
}

@test "under --time-format the whole cell must match, and be a time that there is" {
    while IFS='|' read -r format cell; do
        lines_of in.csv 'n;t' "1;$cell"
        refuses 1 "in.csv:2: column \"t\": \"$cell\" is not a valid time in --time-format" \
            seam compare 't > "2024-03-01"' --time-format "$format" in.csv
    done <<'END'
%d/%m/%Y|31/02/2024
%d/%m/%Y|29/02/2100
%d/%m/%Y|01/13/2024
%d/%m/%Y|01/03/24
%d/%m/%Y|01/03/2024 12:00
%d/%m/%Y %H:%M|01/03/2024
%Y-%d-%m|2024-01-13
%Y-%j|2023-366
%b %d|Feb 29
%T|12:00:61
%T|12:00:00.5
%T.%f|12:00:00.
%R%z|12:00+2400
%Y%m%d %H%M|20240301 130
END
}

@test "a --time-format that would give wrong times is exit 2" {
    lines_of in.csv t 1
    while IFS='|' read -r format cause; do
        refuses 2 "--time-format *: *$cause" seam diff -f t --time-format "$format" in.csv
    done <<'END'
dd/mm/yyyy|no field
%Y-%M-%d|leaves out
%F %H:%m|twice
%F.%f|leaves out
%F %I:%M|%p
%F %H:%M %p|%p
%F %T %Z|%z
%s|timestamp(s)
%G-%V|"%G" is not
%F %|"%" is not
END
}

@test "--before, --after and quoted times may be in the --time-format or in ISO 8601" {
    lines_of in.csv t,x 29/02/2024,1 01/03/2024,3
    format=(--time-format %d/%m/%Y --only)
    for types in x:u8 't:timestamp(d)'; do
        prints 't_diff / 172800 / 86400' seam diff -f t --before t=27/02/2024 -t "$types" "${format[@]}" in.csv
        prints 'match / 0 / 1' seam compare 't >= "01/03/2024"' -t "$types" "${format[@]}" in.csv
        prints 'match / 1 / 0' seam compare 't < "2024-03-01"' -t "$types" "${format[@]}" in.csv
        prints 'age / 172800 / 259200' seam eval -e 'age=t - "27/02/2024"' -t "$types" "${format[@]}" in.csv
        prints 't_diff / -86400 / -43200' seam diff -f t --right --after t=2024-03-01T12:00 "${format[@]}" in.csv
    done
    refuses 2 '--before: *"30/02/2024"' seam diff -f t --before t=30/02/2024 "${format[@]}" in.csv
    prints 'x_diff / "" / 2' seam diff "${format[@]}" in.csv
    refuses 2 '"t"*-t' seam convert --to bin --time-format %d/%m/%Y in.csv
}
