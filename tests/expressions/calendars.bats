#!/usr/bin/env bats
# Steps of weeks, months and years, and the parts of a time. zones.bats has them under --tz.

load ../helpers/common

@test "floor and ceil go to Mondays, months, quarters and years, before 1970 too" {
    lines_of in.csv ts 2024-02-29T23:59:59.5Z 1969-12-28 2024-01-01 NA
    for types in '' 'ts:timestamp(ms)'; do
        prints "w,m,q,y / 2024-02-26T00:00:00Z,2024-02-01T00:00:00Z,2024-01-01T00:00:00Z,2024-01-01T00:00:00Z / \
1969-12-22T00:00:00Z,1969-12-01T00:00:00Z,1969-10-01T00:00:00Z,1969-01-01T00:00:00Z / \
2024-01-01T00:00:00Z,2024-01-01T00:00:00Z,2024-01-01T00:00:00Z,2024-01-01T00:00:00Z / \"\",,," seam eval ${types:+-t "$types"} \
            -e 'w=floor(ts, 1w)' -e 'm=floor(ts, 1mo)' -e 'q=floor(ts, 3mo)' -e 'y=floor(ts, 1y)' --only in.csv
        prints "w,m,y / 2024-03-04T00:00:00Z,2024-03-01T00:00:00Z,2030-01-01T00:00:00Z / \
1969-12-29T00:00:00Z,1970-01-01T00:00:00Z,1970-01-01T00:00:00Z / \
2024-01-01T00:00:00Z,2024-01-01T00:00:00Z,2030-01-01T00:00:00Z / \"\",," seam eval ${types:+-t "$types"} \
            -e 'w=ceil(ts, 1w)' -e 'm=ceil(ts, 1mo)' -e 'y=ceil(ts, 10y)' --only in.csv
    done
}

@test "a week is a duration, and whole weeks start on Monday however they are written" {
    lines_of in.csv ts,n 1970-01-18,700000
    prints 'a,b,c,d,e,f / 604800,1970-01-05T00:00:00Z,1970-01-05T00:00:00Z,1970-01-15T00:00:00Z,1970-01-15T00:00:00Z,604800' \
        seam eval -e a=1w -e 'b=floor(ts, 2w)' -e 'c=floor(ts, 2 * a)' -e 'd=floor(ts, 7d)' -e 'e=floor(ts, 0.5w)' \
        -e 'f=floor(n, 1w)' --only in.csv
}

@test "months and years are refused anywhere but as the step of a time" {
    lines_of in.csv ts,n 2024-01-31,5
    for expression in 'ts + 1mo' '1y' 'floor(ts, 2 * 1mo)' 'floor(ts, 1mo + 1)' 'floor(1y, ts)' 'rolling_sum(n, 1mo, ts)'; do
        refuses 2 'months and years vary in length' seam eval -e "x=$expression" in.csv
    done
    refuses 2 'not a number, or a duration' seam eval -e 'x=floor(ts, 1.5mo)' in.csv
    refuses 1 'the step is not above 0' seam eval -e 'x=floor(ts, 0mo)' in.csv
    refuses 2 'needs a time, not a number*timestamp(s)' seam eval -t n:i64 -e 'x=floor(n, 1mo)' in.csv
    refuses 1 'in.csv:2: column "n": "5" is not an ISO 8601 time*timestamp(s)' seam eval -e 'x=floor(n, 1mo)' in.csv
}

@test "the parts of a time, with Monday as 1" {
    lines_of in.csv ts 2024-02-29T23:59:59.9Z 1969-12-28T00:07+01:00 0000-01-01 NA
    prints 'y,m,d,h,i,w / 2024,2,29,23,59,4 / 1969,12,27,23,7,6 / 0,1,1,0,0,6 / "",,,,,' seam eval -e 'y=year(ts)' \
        -e 'm=month(ts)' -e 'd=day(ts)' -e 'h=hour(ts)' -e 'i=minute(ts)' -e 'w=weekday(ts)' --only in.csv
    prints 'w / 7' seam eval -e 'w=weekday("2024-03-03")' --only --limit 1 in.csv
    refuses 2 'needs a time, not a number' seam eval -e 'y=year(5)' in.csv
    refuses 2 'needs a time, not text' seam eval -t ts:string -e 'y=year(ts)' in.csv
    lines_of far.csv ts 253402300800
    run -1 seam eval -t 'ts:timestamp(s)' -e 'y=year(ts)' far.csv
    [[ $output == *'far.csv:2: '*'outside the years 0 to 9999'* ]]
}

@test "columns may have the names of parts and steps" {
    lines_of in.csv year,day,1y,3mo,1w,ts 1999,4,10,20,30,2024-03-01
    # shellcheck disable=SC2016
    prints 'a,b / 25,64' seam eval -e 'a=year(ts) - year' -e 'b=`1y` + `3mo` + `1w` + day' --only in.csv
    prints 'year,1y_sum,1w_sum / 1999,10,30' seam runs -k year --agg sum:1y,sum:1w --select year,1y_sum,1w_sum in.csv
}

@test "a recurrence may take the parts and multiples of its earlier value" {
    lines_of in.csv ts 2024-01-31T23:30Z 2024-01-01 2024-01-01
    step='s=if(row() == 0, ts, ceil(prev(s) + 1, 1mo))'
    prints 's / 2024-01-31T23:30:00Z / 2024-02-01T00:00:00Z / 2024-03-01T00:00:00Z' seam eval -e "$step" --only in.csv
    prints 's / 2024-02-01T00:30:00+01:00 / 2024-03-01T00:00:00+01:00 / 2024-04-01T00:00:00+02:00' \
        seam eval --tz Europe/Berlin -e "$step" --only in.csv
}

@test "arrays of times have parts too" {
    lines_of in.csv 't[0],t[1]' 2024-03-31T23:00Z,2024-12-31T12:00Z
    prints 'm[0],m[1] / 4,12' seam eval --tz Europe/Berlin -t 't:timestamp(s)[2]' -e 'm=month(t)' --only in.csv
}
