#!/usr/bin/env bats
# number(), seconds() and time(): cells that are not plain numbers or times.
# shellcheck disable=SC2016
load ../helpers/common

# reads FUNCTION 'CELL=VALUE'... [-- OPTION...]: FUNCTION gives those values, however the rows are decoded.
reads() {
    local function=$1 expected=y tuning
    echo 'id|x' >in.txt
    for (( ; $# > 1; )); do
        shift
        [ "$1" != -- ] || break
        echo "1|${1%=*}" >>in.txt
        expected+=" / $([ "${1##*=}" ] && echo "${1##*=}" || echo '""')"
    done
    for tuning in '--isa=scalar' '--batch-rows=1' '--threads=2'; do
        prints "$expected" seam eval -d '|' -e "y=$function" --only "$tuning" "${@:2}" in.txt
    done
}

@test "number() reads the one number in a cell" {
    reads 'number(x)' '-$12.50=-12.5' '70.25 W=70.25' '10%=10' '(2.50)=-2.5' '($2.50)=-2.5' '$(2.50)=-2.5' '−3=-3' \
        '– 3 €=-3' '$-4=-4' 'USD-4=-4' '12.50-=-12.5' '12.-=12' '5-day=5' 'T-shirt 5=5' '5 (est.)=5' '(net) 5=5' \
        '$.50=0.5' 'Rs. 500=500' '1.5e3 Hz=1500' '3 km²=3' '+7 pts=7' '" 8 kg "=8' 'nan=nan' '=' 'NA=' \
        '$9007199254740993=9007199254740993' '-$9223372036854775808=-9223372036854775808'
}

@test "number() refuses a cell with no number, or with more than one way to read it" {
    for cell in free '5 m2' 12-15 1/2 '#DIV/0!' Rs.500 --5 '$1 2' -; do
        lines_of in.csv id,x 1,2 "1,$cell"
        refuses 1 "in.csv:3: column \"x\": \"$cell\" does not hold exactly one number" seam eval -e 'y=number(x)' in.csv
        prints 'y / 2 / ""' seam eval -e 'y=number(x)' --only --null="$cell" in.csv
    done
}

@test "the readers follow --decimal-comma, --thousands and --null" {
    reads 'number(x)' '1.234,50 €=1234,5' '(0,5)=-0,5' '12,-=12' 'n.v.=' -- --decimal-comma --thousands . --null n.v.
    reads 'seconds(x)' '0:00:01,5=1,5' '1.000:00=3600000' '-=' -- --decimal-comma --thousands . --null -
    lines_of in.csv x '"$1,234.50"'
    refuses 1 'it does with --thousands ,' seam eval -e 'y=number(x)' in.csv
    refuses 1 'holds one with --thousands ,; number()' seam scan -f x in.csv
    prints 'y / 1234.5' seam eval -e 'y=number(x)' --thousands , --only in.csv
}

@test "seconds() reads any number of hours" {
    reads 'seconds(x)' 0:00=0 1:30=5400 24:05:00=86700 100:00:00.25=360000.25 -0:00:01.5=-1.5 +1:00=3600 = NA=
    for cell in 90 1:5 1:60 1:00:60 1:00.5 :30 1.0:30 1e1:30 1:00:00Z; do
        lines_of in.csv x "$cell"
        refuses 1 "in.csv:2: column \"x\": \"$cell\" is not h:mm" seam eval -e 'y=seconds(x)' in.csv
    done
    lines_of in.csv x 9000000000000000:00
    refuses 1 'too many digits' seam eval -e 'y=seconds(x)' in.csv
}

@test "amounts and clocks name the function that reads them" {
    lines_of in.csv amt '$12.50' '($2.50)'
    refuses 1 "-e 'x=number(COLUMN)'" seam scan -f amt in.csv
    prints 'x_scan / 12.5 / 10' seam scan -e 'x=number(amt)' -f x --only in.csv
    lines_of in.csv p '70.25 W' '71 W'
    refuses 1 'number()' seam diff -f p in.csv
    prints 'p_diff / 0.75' seam diff -e 'p=number(p)' -f p --edge drop --only in.csv
    lines_of in.csv arr 23:55:00 24:05:00
    refuses 1 ":2: *-e 'x=seconds(COLUMN)'" seam diff -f arr in.csv
    refuses 1 ':3: *seconds()' seam diff -f arr --time-format %T in.csv
    prints 'x_diff / 600' seam diff -e 'x=seconds(arr)' -f x --edge drop --only in.csv
}

@test "time() joins cells, in a format or as ISO 8601" {
    lines_of log 'h - - [27/Oct/2024:02:55:00 +0200]' 'h - - [27/Oct/2024:02:05:00 +0100]'
    refuses 1 'time() if the time has several cells' seam diff -d space --no-header -f c4 log
    prints 600 seam diff -d space --no-header -e 't=time(c4, c5, "[%d/%b/%Y:%T %z]")' -f t --edge drop --only log
    lines_of in.csv d,c,y,m 2024-03-01,12:00:00.5,2024,3 2024-03-01,,2024,NA
    prints 'a,b / 2024-03-01T12:00:00.5Z,2024-03-01T00:00:00Z / "",' \
        seam eval -t y:i32 --time-format %d.%m.%Y -e 'a=time(d, c)' -e 'b=time(y, m, "%Y %m")' --only in.csv
    reads 'time(x, "%Y%m%d") > "2024-01-31"' 20240131=0 20240201=1
    refuses 1 'in.csv:2: column "c": "12:00:00.5 2024-03-01" is not an ISO 8601 time' seam eval -e 'a=time(c, d)' in.csv
    refuses 1 'not a valid time in the format "%d/%m/%Y"' seam eval -e 'a=time(d, "%d/%m/%Y")' in.csv
    refuses 2 'position 3: the format "%Y-%M-%d": it leaves out' seam eval -e 'a=time(d, "%Y-%M-%d")' in.csv
}

@test "the readers work in groups, runs, parts, arrays, zipped files and binary output" {
    lines_of in.csv 'k,d,c,v[0],v[1]' a,2024-03-01,01:00,'$1.5,$2' b,2024-03-01,02:00,'$3,$4' a,2024-03-02,01:00,'$5,$7'
    prints 'y[0],y[1] / "", / "", / 3.5,5' seam eval --by k -e 'y=number(v) - prev(number(v))' --only in.csv
    prints 'c,s_sum / 01:00,3600 / 02:00,7200 / 01:00,3600' \
        seam runs -k c -e 's=seconds(c)' --agg sum:s --select c,s_sum in.csv
    prints 'y / 1.5 / 4.5 / 9.5' bash -c \
        'for part in 0 1 2; do seam scan -e "x=number(v[0])" -f x --as y --only --part $part/3 in.csv; done'
    prints 't_diff / 3600 / 3600 / 82800' seam diff --zip a=in.csv --zip b=in.csv -e 't=time(b.d, b.c)' -f t --only \
        --before b.d=2024-03-01,b.c=00:00
    refuses 2 'one file' seam eval --zip a=in.csv --zip b=in.csv -e 't=time(a.d, b.c)'
    seam eval -e 'x=number(v[0])' -e 't=time(d, c)' --only --limit 1 -o out.bin in.csv
    prints 'x,t / 1.5,2024-03-01T01:00:00Z' seam convert -t 'x:f64,t:timestamp(ns)' out.bin
    seam diff -e 't=time(d, c)' -f t --only --edge drop -o out.bin in.csv
    prints 'step / 3600 / 82800' seam convert -t step:f64 out.bin
}

@test "the readers take columns of text input, and leave a declared number as it is" {
    lines_of in.csv number,time '$5',7
    prints 'y / 12' seam eval -t number:string,time:u8 -e 'y=number(number) + number(time)' --only in.csv
    refuses 2 'as in prev(number(x))' seam eval -e 'y=number(prev(number))' in.csv
    printf '$12' >in.bin
    refuses 2 'seam convert --to csv' seam eval -t 'x:char[3]' -e 'y=number(x)' in.bin
    seam convert -t 'x:char[3]' --to csv in.bin | prints 'y / 12' seam eval -e 'y=number(x)' --only
}

@test "24:00 is the end of the day" {
    reads 'x + 0' 2024-05-01T24:00:00=2024-05-02T00:00:00Z '2024/12/31 24:00=2025-01-01T00:00:00Z' \
        2024-05-01T24:00:00.0+01:00=2024-05-01T23:00:00Z
    reads 'x' 2024-02-28T24:00=2024-02-29T00:00:00Z -- -t 'x:timestamp(s)'
    reads 'x + 0' '31.12.2024 24:00:00.000=2025-01-01T00:00:00Z' -- --time-format '%d.%m.%Y %T.%f'
    reads 'time(x, "%Y%m%d%H%M")' 202405012400=2024-05-02T00:00:00Z
    for cell in '2024-05-01 24:01:00' '2024-05-01 24:00:01' '2024-05-01 24:00:00.5' '2024-05-01 25:00:00'; do
        lines_of in.csv t "$cell"
        refuses 1 'in.csv:2' seam diff -f t in.csv
        refuses 1 'in.csv:2' seam diff -f t --time-format '%F %T.%f' in.csv
    done
}

@test "one run of digits never serves two fields that the format parts" {
    for pair in '%d/%m/%y %H=01/03/2021' '%d/%m/%Y %R=01/03/202112:00' '%F%t%T=2021-03-0112:00:00' '%b %d %Y=Mar 12021' \
        '%c=Mon Mar  1 12:00:002021' '%H %d/%m/%Y=2401/03/2021'; do
        lines_of in.csv t "${pair#*=}"
        refuses 1 'in.csv:2*not*a valid time' seam diff -f t --time-format "${pair%=*}" in.csv
    done
    reads 'time(x, "%d/%m/%y %H")' '01/03/20  21=2020-03-01T21:00:00Z'
    reads 'time(x, "%d %b %Y %I %p")' '1Mar2021 9PM=2021-03-01T21:00:00Z'
    reads 'time(x, "%c")' 'Mon Mar  1 12:00:00 2021=2021-03-01T12:00:00Z'
}
