#!/usr/bin/env bats
# seam scan: running totals, forward fill, and the way back from diff.

load ../helpers/common

# scans 'VALUE VALUE...' OPTION...: `seam scan` gives these values for column x of in.csv.
scans() {
    prints "x_scan / ${1// / \/ }" seam scan -f x --only "${@:2}" in.csv
}

@test "scan adds a running total that restarts at each boundary, wherever the batches are cut" {
    lines_of in.csv k,x a,1 a,2 a,3 b,10 b,0 b,20
    for rows in 1 2 1000; do
        prints 'k,x,x_scan / a,1,1 / a,2,3 / a,3,6 / b,10,10 / b,0,0 / b,20,20' \
            seam scan -k k -f x --when 'x == 0' --batch-rows "$rows" in.csv
    done
}

@test "with no -f, scan takes the numbers that are not keys, and decimals add exactly" {
    lines_of in.csv k,name,ts,a,b 1,p,2024-03-01,0.1,1 1,q,2024-03-02,0.2,2
    prints 'a_scan,b_scan / 0.1,1 / 0.3,3' seam scan -k k --only in.csv
}

@test "--op picks the operation, and --exclusive leaves the record out" {
    lines_of in.csv k,x a,6 a,3 a,9 b,4 b,5
    scans '0 6 9 0 4' -k k --exclusive --batch-rows 2
    scans '6 5 12 4 1' -k k --op xor
    scans '0 6 5 0 4' -k k --op xor --exclusive
    scans '6 3 3 4 4' -k k --op min
    scans '6 6 9 4 5' -k k --op max
    scans '"" 6 6 "" 4' -k k --op max --exclusive
    scans '"" 6 3 "" 4' -k k --op last --exclusive
}

@test "a missing value or NaN stays as it is, and the total goes on" {
    lines_of in.csv id,x a, b,2 c,nan d, e,3
    scans '"" 2 nan "" 5' --batch-rows 1
    scans '"" 0 nan "" 2' -t x:f32 --exclusive
    scans '"" 2 nan "" 2' -t x:f32 --op min
}

@test "last fills gaps from above, with the cell's bytes, but not from another run" {
    lines_of in.csv k,x,f a,,nan 'a,"p,q",1.5' a,, a,NA,nan a,007,2 a,nan, b,,
    for rows in 1 1000; do
        prints 'k,x,f / a,,nan / a,"p,q",1.5 / a,"p,q",1.5 / a,"p,q",1.5 / a,007,2 / a,007,2 / b,,' \
            seam scan -k k -t f:f32 -f x,f --op last --replace --batch-rows "$rows" in.csv
    done
}

@test "text is filled across many batches and into the next file" {
    long=$(printf '%0500d' 7)
    { echo s,n && echo "$long,0" && seq -f ,%g 300; } >a.csv
    { echo n,s && seq -f %g, 301 400; } >b.csv
    seam scan -f s --op last --replace --no-header-out --batch-rows 7 --threads 4 a.csv b.csv >out
    seq -f "$long,%g" 0 400 | cmp - out
}

@test "totals are i64 and f64, unless --wrap keeps the type" {
    lines_of in.csv u,b,f 200,1,0.1 100,1,0.5
    prints 'u_scan,b_scan,f_scan / 200,1,0.10000000149011612 / 300,2,0.6000000014901161' \
        seam scan -t u:u8,b:bool,f:f32 --only in.csv
    prints 'u_scan,b_scan,f_scan / 200,1,0.1 / 44,0,0.6' seam scan -t u:u8,b:bool,f:f32 --wrap --only in.csv
}

@test "a total must fit only where it is written" {
    max=9223372036854775807
    lines_of in.csv x $max 1 -2
    refuses 1 'in.csv:3: *"x*i64' seam scan -t x:i64 --only in.csv
    [ "$(<.stdout)" = $'x_scan\n'$max ]
    scans "$max 9223372036854775806" -t x:i64 --where 'x != 1' --batch-rows 1
    scans "0 $max" -t x:i64 --exclusive --limit 2
}

@test "--before gives the total so far, unless the first record starts a new run" {
    lines_of in.csv k,x a,1 a,2 b,4
    scans '1001 1003 4' -t x:u8 -k k --before k=a,x=1000
    scans '1 3 4' -t x:u8 -k k --before k=z,x=1000
    scans '0.5 1.5 3.5' --exclusive --before x=0.5
    scans '1 1 1' --op min --before x=
    refuses 2 '--before*"x"' seam scan -k k -f x --before k=a in.csv
}

@test "--where may use the total, and its neighbours unless --before starts it" {
    lines_of in.csv x 5 5 5 5
    prints 'row,x,total / 2,5,15' seam scan --as total --where 'total - x < 12 <= total' --row-number in.csv
    prints 'x,x_scan / 5,15 / 5,20' seam scan --where 'prev(x_scan) > 5' in.csv
    refuses 2 '--before*accumulated' seam scan --before x=1 --where 'prev(x_scan) > 5' in.csv
}

@test "a long scan is carried through many batches and threads" {
    seam scan --no-header --threads 4 --batch-rows 5000 < <(seq 200000) >out
    awk 'BEGIN { for (n = 1; n <= 200000; n++) printf "%d,%.0f\n", n, n * (n + 1) / 2 }' | cmp - out
}

@test "an array of 256 floats is scanned element by element" {
    # Element j of every record is j / 4, and a run is 250 records.
    "$PYTHON" - <<'END'
import struct
with open("in.bin", "wb") as records, open("want.bin", "wb") as totals:
    for i in range(600):
        records.write(struct.pack("<I256f", i // 250, *(j / 4 for j in range(256))))
        totals.write(struct.pack("<256d", *((i % 250 + 1) * j / 4 for j in range(256))))
END
    for rows in 77 100000; do
        seam scan -t 'k:u32,v:f32[256]' -k k -f v --only --to bin --batch-rows "$rows" in.bin | cmp - want.bin
    done
    prints 'v_scan[1],v_scan[255] / 0.25,63.75 / 0.5,127.5' \
        seam scan -t 'k:u32,v:f32[256]' -f v --select 'v_scan[1],v_scan[255]' --limit 2 in.bin
}

# round_trip OPTION...: diff --replace changes in.bin, and scan --replace brings every byte back.
round_trip() {
    seam diff "$@" --replace -o coded.bin in.bin
    run -1 cmp -s in.bin coded.bin
    seam scan "$@" --replace --to bin --batch-rows 999 coded.bin | cmp - in.bin
}

# noise BYTES
noise() {
    "$PYTHON" -c "import random, sys; sys.stdout.buffer.write(random.Random(1).randbytes($1))" >in.bin
}

@test "scan --replace undoes diff --replace on integers, and keeps header, padding and trailer" {
    noise $((5 + 32 * 5000 + 3))
    round_trip -t 'a:u8,b:i16,c:u32,d:i8,e:u64,ts:timestamp(ns)' -f a,b,c,d,e,ts --header-bytes 5 --limit 5000
}

@test "scan --replace undoes diff --replace within runs, and in either byte order" {
    noise $((8 * 5000))
    lines_of s.json '{"fields": [{"name": "k", "type": "u8"},
        {"name": "v", "type": "i16", "count": 3, "endian": "big"}]}'
    round_trip -s s.json -f v --when 'k < 16'
}

@test "scan --op xor undoes diff --op xor on any bits, NaNs included" {
    # One f16 in 32 is a NaN.
    noise $((24 * 5000))
    round_trip -t 'h:f16,g:bf16,f:f32,d:f64,b:bool,s:char[7]' -f h,g,f,d,b,s --op xor
}

@test "scan undoes diff --replace in text, exactly" {
    lines_of in.csv id,x a,12.8 b,10.6 c,-3
    seam diff -f x --replace in.csv | seam scan -f x --replace | cmp - in.csv
}

@test "a scan that makes no sense is refused" {
    lines_of in.csv s a
    refuses 2 '--op*add*last' seam scan --op sub in.csv
    refuses 2 '"s"*text' seam scan -t s:string -f s in.csv
    refuses 2 '--lag' seam scan --lag 2 in.csv
}

@test "a long cell is filled into more rows than memory could hold at once" {
    needs_memory_cap
    { echo k,s; printf '1,%01000000d\n' 0; repeated $'1,\n' 400; } >in.csv
    # The header, then 401 rows of a million digits and a line end.
    prints $((7 + 401 * 1000001)) bash -o pipefail -c 'ulimit -v 200000; seam scan -f s --op last --only --threads 1 in.csv | wc -c'
}

@test "windows and neighbours may use an exclusive scan's result" {
    lines_of in.csv k,x a,1 a,2 a,3 b,4 b,5
    prints 'x_scan,p,r / 0,, / 1,0,1 / 3,1,4 / 0,3, / 4,0,4' seam scan -k k -f x --exclusive -e 'p=prev(x_scan)' \
        -e 'r=rolling_sum(x_scan, 2)' --select x_scan,p,r --batch-rows 2 in.csv
}
