#!/usr/bin/env bats
# seam compare: fields against constants and against each other.
# shellcheck disable=SC2016 # backticks are seam's syntax, not the shell's

load ../helpers/common

# matches 'FLAG FLAG...' EXPR OPTION...: `seam compare EXPR` gives the rows of in.csv these flags.
matches() {
    prints "match / ${1// / \/ }" seam compare "$2" --only "${@:3}" in.csv
}

@test "each of the six comparisons holds below, at or above a constant, and only != holds for NaN" {
    lines_of in.csv x 9 10 11 nan
    matches '0 1 0 0' 'x == 10'
    matches '1 0 1 1' 'x != 10'
    matches '1 0 0 0' 'x < 10'
    matches '1 1 0 0' 'x <= 10'
    matches '0 0 1 0' 'x > 10'
    matches '0 1 1 0' 'x >= 10'
}

@test "the constant may come first, signed and without blanks" {
    lines_of in.csv x -3 -1
    prints 'match / 0 / 1' seam compare --only -- '-2<x' in.csv
}

@test "--filter and --count take the records that match, and not the missing ones" {
    lines_of in.csv id,x a,1 b, c,3 d,NA
    prints 'id,x,match / a,1,0 / b,, / c,3,1 / d,NA,' seam compare 'x != 1' in.csv
    prints 'id,x / c,3' seam compare 'x != 1' --filter in.csv
    prints 1 seam compare 'x != 1' --count in.csv
}

@test "two untyped columns are equal as numbers when both are numbers, else as text" {
    lines_of in.csv a,b 007,7.0 x,x 1,one NA,NA 1,
    matches '1 1 0 1 ""' 'a == b'
}

@test "beside quoted text a column is text, ordered by unsigned bytes" {
    lines_of in.csv s 10 9 NA z é
    matches '0 0 1 1 1' 's > "9"'
}

@test "a quote in a text constant is doubled" {
    lines_of in.csv item '3" nail' '"3"" nail"' '3 nail'
    matches '1 1 0' 'item == "3"" nail"'
}

@test "a name with blanks or operators goes in backticks" {
    lines_of in.csv 'mass (g),a<b' 5,4 5,6
    matches '1 0' '`mass (g)` > `a<b`'
}

@test "numbers of different types compare by exact value" {
    lines_of in.csv a,b 18446744073709551615,-1 9007199254740993,9007199254740992 3,3
    matches '1 1 0' 'a > b' -t a:u64,b:i64
    matches '1 1 0' 'a > b' -t a:u64,b:f64
}

@test "a constant is rounded to a float field's type, but never to an integer field's" {
    lines_of in.csv f,n 0.1,2 0.2,255
    matches '1 0' 'f == 0.1' -t f:f32
    matches '1 0' 'n < 2.5' -t n:u8
    matches '1 1' 'n < 256' -t n:u8
}

@test "bool reads as 0 and 1, however it is spelled" {
    lines_of in.csv ok TRUE false 1
    matches '1 0 1' 'ok == true' -t ok:bool
}

@test "an array gives a flag for each element, and --filter takes a record when any is set" {
    printf '\1\5\1\1\7\7' >in.bin
    prints 'match[0],match[1] / 0,1 / 0,0 / 1,1' seam compare 'v > 4' -t 'v:u8[2]' --only in.bin
    prints 'v[0],v[1] / 1,5 / 7,7' seam compare 'v > 4' -t 'v:u8[2]' --filter in.bin
}

@test "arrays compare element by element, and must be of one length" {
    printf '\1\5\1\6' >in.bin
    prints 'match[0],match[1] / 1,0' seam compare 'a == b' -t 'a:u8[2],b:u8[2]' --only in.bin
    refuses 2 '' seam compare 'a == b' -t 'a:u8[2],b:u8[3]' in.bin
}

@test "a comparison that makes no sense is refused" {
    lines_of in.csv x 1
    refuses 2 '==' seam compare 'x = 1' in.csv
    refuses 2 'text' seam compare 'x == "1"' -t x:i32 in.csv
}

@test "beside a quoted ISO time an untyped column is a time, whatever its zone or spelling" {
    lines_of in.csv t 2024-03-01T06:00+05:00 '2024-03-01 07:00' 2024-03-01T00:00:00.000000001-0500 2024-03-01T05:00:00Z \
        2024-02-29 1969-12-31T23:59:59.5Z NA
    prints 'match / 0 / 1 / 1 / 0 / 0 / 0 / ""' seam compare 't > "2024-03-01T05:00Z"' --only in.csv
    prints 1 seam compare 't == "1970-01-01T00:59:59.50+01"' --count in.csv
    # Declared text stays text: " " sorts before "T".
    prints 1 seam compare -t t:string 't < "2024-03-01T00:00"' --limit 4 --count in.csv
    refuses 2 'too fine a time' seam compare 't > "2024-01-01T05:00:00.1234567891Z"' in.csv
    for bad in 2023-02-29 2024-13-01 2024-03-01T24:01 01/03/2024; do
        lines_of bad.csv t "$bad"
        refuses 1 'bad.csv:2: column "t": *not an ISO 8601 time' seam compare 't > "2024-03-01"' bad.csv
    done
}

@test "times cross month, year and leap-day edges as the calendar does" {
    # 23:00 in UTC-1 is the next midnight, so only the day before the constant's can equal it.
    "$PYTHON" -c 'import datetime as d
print("t", *(f"{d.date(1800, 1, 1) + d.timedelta(n)}T23:00-01:00" for n in range(146097)), sep="\n")' >in.csv
    prints '2000-02-29T23:00-01:00' seam compare 't == "2000-03-01"' --filter --no-header-out in.csv
    prints '1900-02-28T23:00-01:00' seam compare 't == "1900-03-01"' --filter --no-header-out in.csv
    prints '2100-12-31T23:00-01:00' seam compare 't == "2101-01-01"' --filter --no-header-out in.csv
}

@test "ids too long for 64 bits are equal only if their digits are" {
    lines_of in.csv a,b 89014103211118510720,89014103211118510721 89014103211118510720,89014103211118510720 \
        100000000000000000000,1e20
    prints 'match / 0 / 1 / 1' seam compare 'a == b' --only in.csv
}

@test "a comparison may start with a minus sign" {
    lines_of in.csv x -3 2
    prints 'match / 0 / 1' seam compare --only '-1 < x' in.csv
    prints 2 seam compare '-Inf < x' --count in.csv
}
