#!/usr/bin/env bats
# `seam schema` on data: the types that it infers, and that they read the file as it was meant.

load ../helpers/common

# types OPTION...: the inferred fields as -t would give them.
types() {
    seam schema --to json "$@" >inferred.json &&
        sed -nE 's/^ *\{ "name": "(.*)", "type": "(\w+)"(, "unit": "(\w+)")? \},?$/\1:\2(\4)/p' inferred.json |
        sed 's/()$//' | paste -sd,
}

# infers TYPE CELL...: a column of those cells has that type, and `flags`, which parses a key, can read it so.
infers() {
    lines_of in.csv x "${@:2}"
    prints "x:$1" types in.csv
    seam flags -s inferred.json -k x in.csv >/dev/null
}

@test "numbers get the first type that keeps them all" {
    infers i64 0 -5 ' +12 ' '"7"' NA 9223372036854775807
    infers u64 1 18446744073709551615
    infers f64 1 0.5 -.25 1e3 nan inf 1.0
    infers f64 0.10000000000000001 0.30000000000000004 123456789012345.6
    infers bool true FALSE N/A
    infers i64 0 1
}

@test "codes, and numbers that a type would round, stay text" {
    infers string 1 007
    infers string 1 -01.5
    infers string 1 18446744073709551616
    infers string -1 18446744073709551615
    infers string 0.5 9007199254740993
    infers string 1700000000.123456789
    infers string 1e999
    infers string true 1
    infers string 1 north
    infers string NA '""'
}

@test "times get the coarsest unit that holds them all" {
    infers 'timestamp(d)' 2024-02-29 null 1900-01-01
    infers 'timestamp(s)' 2024-02-29 2024-03-01T00:00
    infers 'timestamp(ms)' '2024-03-01 12:00:00' 2024-03-01T12:00:00.500000+02:00
    infers 'timestamp(us)' 2024-03-01T12:00:00.0001Z
    infers 'timestamp(ns)' 2024-03-01T12:00:00.000000001Z
    infers string 2024-03-01T12:00:00.000000001Z 1500-01-01
    infers string 2024-03-01 5
    infers string 03/01/2024
}

@test "every row counts, in every file, unless --limit says otherwise" {
    { echo a,b && seq -f %g,1 30000; } >first.csv
    lines_of second.csv b,a 1,0.5
    prints a:f64,b:i64 types first.csv second.csv
    echo 1,late >>first.csv
    prints a:i64,b:string types first.csv
    prints a:i64,b:i64 types --limit 30000 first.csv
    echo 1,2,3 >>first.csv
    refuses 1 'first.csv:30003: the row has 3 cells' seam schema first.csv
}

@test "it takes the dialect's options, standard input and compressed files" {
    lines_of data.txt title '1.250,5;-;01.03.2024' '2;3;20.03.2024'
    local dialect=(--skip 1 --no-header --decimal-comma --thousands . --null - --time-format %d.%m.%Y)
    prints 'c1:f64,c2:i64,c3:timestamp(d)' types "${dialect[@]}" data.txt
    prints '1252,5;2024-03-20' seam runs -s inferred.json "${dialect[@]}" --agg sum:c1,max:c3 --select c1_sum,c3_max data.txt
    printf 'a,b\tc\n1,2\t3\n' | gzip >in.tsv.gz
    prints a,b:string,c:i64 types in.tsv.gz
    grep -q '"format": "tsv"' inferred.json
    prints 'day:timestamp(d)' types --time-format %Y%m%d <<<$'day\n20240301'
    prints é:i64 types --from csv --encoding latin1 <(printf '\xE9\n1\n')
    refuses 2 '<stdin> is empty' seam schema </dev/null
}

@test "odd names are kept, and repeated and empty ones are left untyped" {
    printf '%s\n' ',x,x,"a ""b""'$'\n''c",X, y,v[0],p.q' 0,a,b,1,2,3,4,5 >in.csv
    seam schema in.csv --to json >s.json 2>note
    prints 'seam: note: columns with empty or repeated names are left out: 3, from column 1 on' cat note
    "$PYTHON" -c 'import json
assert [field["name"] for field in json.load(open("s.json"))["fields"]] == ["a \"b\"\nc", "X", " y", "v[0]", "p.q"]'
    seam convert -s s.json in.csv | cmp - in.csv
    refuses 1 'no column has a name of its own' seam schema --to json <<<$'a,a\n1,2'
}

@test "in a struct or a dtype, text has the size of its longest cell" {
    lines_of in.csv 'id,city,v[0],v[1]' '1,"Köln, DE",0.5,1.5' 2,Rome,1,2
    seam schema in.csv --to c >out.h
    diff - out.h <<'END'
#include <stdint.h>

struct record {
    int64_t id;
    char city[9];
    double v[2];
};

_Static_assert(sizeof(struct record) == 40, "the size of a record");
END
}

@test "a file with any other name is a schema if it starts as one" {
    lines_of layout ' {"fields": [{"name": "a", "type": "u8"}]}'
    lines_of table a 1
    prints a:u8 types layout
    prints a:i64 types table
    refuses 2 'schema takes one layout' seam schema layout table
    refuses 2 'not valid JSON*from this pipe, add --from' seam schema <(cat table)
    printf '\1\2' >in.bin
    refuses 2 'binary input needs a layout' seam schema in.bin
}
