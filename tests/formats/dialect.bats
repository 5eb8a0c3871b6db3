#!/usr/bin/env bats
# Files as people save them read the same through every tokeniser: the scalar one, the vector one and the device's.
# shellcheck disable=SC2016 # backticks are seam's syntax, not the shell's

load ../helpers/common



# table TOP ROWS: both are printf formats. in.csv gets the rows once, and large.csv often enough for several threads.
table() {
    local top rows
    printf -v top %b "$1"
    printf -v rows %b "$2"
    printf %s "$top$rows" >in.csv
    COPIES=$((2300000 / ${#rows}))
    { printf %s "$top" && repeated "$rows" "$COPIES"; } >large.csv
}

# reads device|host 'a / b' ARGUMENT...: what each tokeniser makes of the table's rows. The first word says who parses
# them under --backend cuda.
reads() {
    local command=("${@:3}" --no-header-out) device=$SEAM_BUILD/pretend/seam
    prints "$2" seam "${command[@]}" --backend cpu --isa scalar in.csv
    seam "${command[@]}" --backend cpu large.csv | cmp - <(repeated "$(<.stdout)"$'\n' "$COPIES")
    [ -x "$device" ] || return 0
    ! has_gpu || device=seam
    "$device" "${command[@]}" --backend cuda --stats in.csv 2>stats | cmp - .stdout
    [ "$(grep -q '"host_parsed_bytes":0,' stats && echo device || echo host)" = "$1" ]
}

# rejects PATTERN ARGUMENT...: each tokeniser gives that error for in.csv.
rejects() {
    refuses 1 "$1" seam "${@:2}" --backend cpu --isa scalar in.csv
    refuses 1 "$1" seam "${@:2}" --backend cpu in.csv
    [ ! -x "$SEAM_BUILD/pretend/seam" ] || refuses 1 "$1" "$SEAM_BUILD/pretend/seam" "${@:2}" --backend cuda in.csv
}

DOUBLE=(eval -e 'y=2*x' --only)
SECONDS_ON=(eval -e 'y=t - "2024-03-01"' --only)

@test "each separator is recognised, and any other can be named" {
    for mark in '\t' ';' '|'; do
        table "note${mark}x\n" "one, and a long note${mark}1.5\n\"two${mark}three\"${mark}-4\n"
        reads device '3 / -8' "${DOUBLE[@]}"
    done
    table 'a;b:x\n' 'p;q,r|s, at some length:7\n'
    reads device 14 "${DOUBLE[@]}" -d :
}

@test "blank rows are skipped, or kept as missing values" {
    table '\nnote,x\n' 'the first of two notes,1\n\n,\n  \nthe second of two notes,2\n'
    reads device '2 / 4' "${DOUBLE[@]}"
    reads device '2 / "" / "" / "" / 4' "${DOUBLE[@]}" --keep-blank
}

@test "comments are skipped, but not within quotes" {
    table '# made by "hand\nnote,x\n' 'a,1\n#b,5\n"c\n#d",2\n# an open " quote\n'
    reads host '2 / 4' "${DOUBLE[@]}" --comment '#'
}

@test "the quote may be another, or none" {
    table 'note,x\n' "'it''s, \"so\"\nlong',1\n'plain','2'\n"
    reads device '2 / 4' "${DOUBLE[@]}" --quote "'"
    table 'note,x\n' '"this never closes,1\nand this never opened",2\n'
    reads device '2 / 4' "${DOUBLE[@]}" --quote none
}

@test "a BOM, a line that names the separator, and CRLF are no part of the table" {
    table '\xef\xbb\xbfsep=;\r\nnote;x\r\n' 'the first note;1\r\n"the\r\nsecond";" 2 "\r\n'
    reads device $'the first note;1\r / "the\r / second";" 2 "\r' convert
}

@test "a file without a header has columns by place or by schema" {
    table '' 'the first note;1\nthe second note;2\n'
    reads device '2 / 4' eval -e 'y=2*c2' --only --no-header
    reads device '2 / 4' "${DOUBLE[@]}" --no-header -t note:string,x:u8
    lines_of in.csv Title 1,2
    refuses 2 '"c2"*--skip' seam diff --no-header -f c2 in.csv
}

@test "columns may be set apart by blanks" {
    table '  note     x\n' '  first \t   1  \n"the second"   2\n'
    reads host '2 / 4' "${DOUBLE[@]}" -d space
}

@test "names, true and false may be in any letter case" {
    table 'GRÖSSE, Σος ,Ok,POS.X,POS.Y\n' '1000,2000,TRUE,1,2\n3000,4000,False,3,4\n5000,6000,tRuE,5,6\n'
    reads device '3001,2,4 / 7000,6,8 / 11001,10,12' eval -t ok:bool -e 'y=`grösse` + `ΣΟΣ` + ok' -e 'z=2*pos' --only
}

@test "decimal commas and thousands marks are read when they are named" {
    table 'note;x\n' 'the first note;1,25\nthe second note;"-0,5"\n'
    reads device '2,5 / -1' "${DOUBLE[@]}" --decimal-comma
    table 'note;x\n' 'the first note;1.234,25\nthe second note;-1.000.000\nthe third;12\n'
    reads host '2468,5 / -2000000 / 24' "${DOUBLE[@]}" --decimal-comma --thousands .
    table 'note,x\n' 'a blank,1 000\nwith no break,2\xc2\xa0000\nand narrow,3\xe2\x80\xaf000.5\n'
    reads host '2000 / 4000 / 6001' "${DOUBLE[@]}" --thousands ' '
}

@test "a number in a form that is not read is told what is wrong with it" {
    while read -r cell advice; do
        printf 'note;x\na;1\nb;%b\n' "$cell" >in.csv
        rejects "in.csv:3: column \"x\": *is not a number; *$advice" "${DOUBLE[@]}"
    done <<'END'
1,5 --decimal-comma
1,234.5 --thousands ,
1\xc2\xa0600 --thousands ' '
1\xe2\x80\x99600 --thousands "'"
\xe2\x88\x921.5 minus sign
(1.5) negative
1.5- negative
$1.5 currency
1.5kg unit
#DIV/0! missing value, use --null
END
    lines_of in.csv x 1,5
    rejects 'in.csv:2: *--decimal-comma' "${DOUBLE[@]}"
}

@test "titles are skipped when a named column shows the header; else the message names --skip" {
    table 'Report, March;;\n\nUnits: mm\nnote;x;z\n' 'the first note;1;0\nthe second note;2;0\n'
    reads device '2 / 4' "${DOUBLE[@]}"
    lines_of in.csv Report note,x a,1
    rejects 'in.csv:2: *--skip' convert
    lines_of in.csv 'Report, March, 2024' note,x a,1
    rejects 'in.csv:2: *--skip' convert
    lines_of in.csv Details,Values note,x a,1
    refuses 2 '--skip' seam "${DOUBLE[@]}" in.csv
    refuses 2 '--skip' seam diff in.csv
}

@test "repeated and empty names pass through, and are an error only when used" {
    table ',a,x,a,\n' 'the first note,p,1,q,\nthe second note,r,2,s,t\n'
    reads device 'the first note,p,1,q,,2 / the second note,r,2,s,t,4' eval -e 'y=2*x'
    prints ',a,x,a,,x_diff / the first note,p,1,q,,' seam diff -f x --limit 1 in.csv
    refuses 2 '"a" could mean more than one column' seam flags -k a in.csv
    refuses 2 '"" could mean more than one column' seam flags -k '``' in.csv
    cp in.csv same.csv
    prints 4 seam convert --count in.csv same.csv
}

@test "a date with the year first may have slashes" {
    table 't\n' '2024/03/01\n2024/02/29 23:59:59.5\n2024/3/2 9:05\n2024/03/01T01:00+01:00\n'
    reads device '0 / -0.5 / 119100 / 0' "${SECONDS_ON[@]}"
    reads device '0 / -0.5 / 119100 / 0' "${SECONDS_ON[@]}" -t 't:timestamp(ms)'
    prints 1 seam compare 't > "2024-03-01"' --count in.csv
    prints 1 seam compare 't > "2024/03/01"' -t 't:timestamp(ms)' --count in.csv
    prints 't_diff / 86400' seam diff -f t --before t=2024/02/29 --limit 1 --only in.csv
    for cell in 2024/02/30 2024/13/01 2024/03-01 2024-03/01 2024/003/01; do
        lines_of in.csv t "$cell"
        rejects "\"$cell\" is not*time" diff -f t
    done
}

@test "any other date gets a message that names --time-format" {
    for cell in 03/01/2024 '01.10.2024 00:00' 1-3-24 '1 Mar 2024' 'March 1, 2024' 09:30:00; do
        lines_of in.csv 'n;t' "1;$cell"
        rejects 'in.csv:2: column "t": *--time-format' diff -f t
        rejects 'in.csv:2: column "t": *--time-format' compare 't > "2024-03-01"'
        rejects 'in.csv:2: column "t": *--time-format' diff -f t -t 't:timestamp(s)'
    done
}

@test "--time-format serves untyped and declared columns, beside numbers" {
    table 't,x\n' '01/03/2024 00:00,1.5\n"2/3/2024 9:05",2\n 29/02/2024 23:59 ,3\nNA,4\n'
    for types in x:f64 't:timestamp(s)'; do
        reads host '0,3 / 119100,4 / -60,6 / ,8' eval -e 'y=t - "2024-03-01"' -e 'z=2*x' --only -t "$types" \
            --time-format '%d/%m/%Y %H:%M'
    done
}

@test "a --time-format of digits alone is for declared columns, and other numbers stay numbers" {
    table 't,note,x\n' '20240301,the first note,20240101\n20240229,the second note,20240201\n'
    refuses 2 "look like numbers*-t 'NAME:timestamp(s)'" seam diff -f t --time-format %Y%m%d in.csv
    format=(--time-format %Y%m%d -t 't:timestamp(d)' --only)
    reads host '0,20240101 / -86400,20240201' eval -e 'y=t - "20240301"' -e 'z=x + 0' "${format[@]}"
    prints 't_diff,x_diff / "", / -86400,100' seam diff -f t,x "${format[@]}" in.csv
    prints 'x_diff / "" / 100' seam diff "${format[@]}" in.csv
    for cell in 20240231 2024111; do
        lines_of in.csv t "$cell"
        rejects 'not a valid time' diff -f t -t 't:timestamp(d)' --time-format %Y%m%d
    done
}

@test "a padded title that no column shows up gets a note, and a header with an unnamed index is no title" {
    lines_of in.csv 'My report,,' ,, a,b,c 1,2,3
    refuses 0 'note: in.csv:1: this is read as the header; if it is a title, use --skip 2' seam convert --count in.csv
    refuses 0 'note: in.csv:1: *--skip 2' seam schema --to table in.csv
    prints 1 seam convert --count --skip 2 in.csv
    lines_of in.csv a,b, 1,2,3
    prints 1 seam convert --count in.csv
    lines_of in.csv ,temp,rain 0,10,1.5 1,12,2.5
    refuses 2 'no column is named "0"' seam diff -f 0 in.csv
    lines_of in.csv ,People, land,2019,2020 a,5,7
    prints 'y / 2' seam eval -e 'y=`2020` - `2019`' --only in.csv
}

@test "a line that names the separator is obeyed" {
    lines_of in.csv sep=, 'a;b,c' '1;5,2'
    prints '{"a;b":"1;5","c":"2"}' seam convert --to jsonl in.csv
}

@test "text that is padded with NULs is not taken for binary" {
    printf 'name\nab\0\0\0\0\0\0\ncd\0\0\0\0\0\0\n' >in.csv
    prints 2 seam runs --count in.csv
}

@test "a quoted date that is only text is not silently put in order" {
    lines_of in.csv t '15/01/2024 10:00' '01/03/2024 10:00'
    refuses 0 'note: "01/02/2024" is compared as text*--time-format' seam compare 't > "01/02/2024"' in.csv
    for date in 01/02/2024 '31/02/2024 10:00' '01/02/24 10:00'; do
        refuses 2 "\"$date\" is not a time in --time-format" \
            seam compare "\"$date\" < t" --time-format '%d/%m/%Y %H:%M' in.csv
    done
    prints 2 seam compare 't > "0.0.0.10"' --count in.csv
}

@test "beside an untyped cell, a quoted date with slashes is text" {
    lines_of in.csv d,x 2024/03/01,1 NA,2 ,3
    prints 'match / 1 / 0 / ""' seam compare 'd == "2024/03/01"' --only in.csv
    prints 'y / 2024/03/01 / 2024/01/01 / 2024/01/01' seam eval -e 'y=coalesce(d, "2024/01/01")' --only in.csv
    refuses 0 'note: "2024/03/02" is compared as text*ISO 8601' seam compare 'd < "2024/03/02"' in.csv
}

@test "names that are not UTF-8, or hold controls, are shown as escapes, and kept out of JSON" {
    printf 'a\xC2\x9Bb\n1\n' >in.csv
    seam schema in.csv | grep -F 'a\u{9B}b'
    refuses 2 'the columns are "a\\u{9B}b"; if' seam diff -f nope in.csv
    { repeated n 100 && printf '\xE9\n1\n'; } >in.csv
    refuses 2 'not UTF-8, so see --encoding' seam diff -f nope in.csv
    refuses 1 'is not UTF-8*--encoding' seam schema --to json in.csv
}
