#!/usr/bin/env bats
# Bad input: one line that gives the place, the exit code of its kind, and no harm done.
# shellcheck disable=SC2016 # some commands are for another shell

load ../helpers/common

# fails CODE PATTERN ARGUMENT...: seam refuses, and leaves the existing -o file as it was and alone in its folder.
fails() {
    mkdir -p out
    echo old >out/kept
    refuses "$1" "$2" seam "${@:3}" -o out/kept
    [ "$(cat out/kept)" = old ]
    [ "$(ls -A out)" = kept ]
}

@test "a broken schema is exit 2, with the place in it" {
    : >in.bin
    lines_of s.json '{"fields": [{"name": "x", "type": "u33"}]}'
    fails 2 's.json: fields\[0\].type*u33' diff -s s.json in.bin
    lines_of s.json '{"fields": ['
    fails 2 's.json' diff -s s.json in.bin
}

@test "a cell that is not a number is exit 1, with file, line, column and value" {
    lines_of in.csv id,price a,1 b,12x
    fails 1 'in.csv:3: column "price": "12x" is not a number' diff -f price in.csv
}

@test "a cell that does not fit its declared type is exit 1" {
    lines_of in.csv a,b,c,d,e 1,1,1,1,x 256,2.5,70000,maybe,toolong
    fails 1 'in.csv:3: column "a": *256*u8' flags -k a -t a:u8 in.csv
    fails 1 'in.csv:3: column "b": *2.5' flags -k b -t b:i32 in.csv
    fails 1 'in.csv:3: column "c": *70000*f16' flags -k c -t c:f16 in.csv
    fails 1 'in.csv:3: column "d": *maybe' flags -k d -t d:bool in.csv
    fails 1 'in.csv:3: column "e": *toolong' flags -k e -t 'e:char[4]' in.csv
}

@test "line numbers count skipped lines, titles, comments, blank rows and breaks inside quotes" {
    lines_of in.csv skipped title note,x '# comment' '' $'"two\nlines",1' b,bad
    fails 1 'in.csv:8: ' diff -f x --skip 1 --comment '#' in.csv
}

@test "a long value with line breaks still makes one short line" {
    lines_of in.csv x "\"a$(seq 1000)\""
    fails 1 'in.csv:2: ' diff -f x in.csv
    [ "$(wc -c <.stderr)" -lt 300 ]
}

@test "a row with too few or too many cells is exit 1, even when no cell is parsed" {
    lines_of in.csv x,y 1,2 3
    fails 1 'in.csv:3: *1 cell*2' diff -f x in.csv
    lines_of in.csv x,y 1,2 3,4,5
    fails 1 'in.csv:3: *3 cells*2' convert --count in.csv
}

@test "a quote left open is reported on the line where it opens" {
    lines_of in.csv x,y 1,a '2,"b' 3,c 4,d
    fails 1 'in.csv:3: *quote' diff -f x in.csv
}

@test "text after a closing quote is exit 1" {
    lines_of in.csv x,y '1,"a"b'
    fails 1 'in.csv:2: *quote' diff -f x in.csv
}

@test "a row over 64 MiB is exit 1" {
    { printf 'x,y\n1,a\n2,"' && head -c 70M /dev/zero | tr '\0' a && printf '"\n'; } >in.csv
    fails 1 'in.csv:3: *64 MiB' diff -f x in.csv
}

# fed_by SOURCE ARGUMENT...: runs seam, with little memory and time, on the output of the shell command SOURCE.
fed_by() {
    (
        is_sanitized || ulimit -v 400000
        exec timeout 120 seam "${@:2}" --backend cpu --threads 1 < <(bash -c "$1" 2>/dev/null)
    )
}

@test "a row, a comment or a title without end is refused in bounded memory" {
    endless="tr '\\0' a </dev/zero"
    refuses 1 '<stdin>:2: *64 MiB*quote' fed_by "printf 'x,y\\n\"'; yes 1,2" convert
    refuses 1 '<stdin>:1: *64 MiB' fed_by "$endless" convert
    refuses 1 '<stdin>:1: *64 MiB' fed_by "$endless" convert --skip 1
    refuses 1 '<stdin>:3: *64 MiB' fed_by "printf 'x\\n1\\n#'; $endless" convert --comment '#'
    refuses 2 'no column is named "x"*--skip' fed_by 'yes title' diff -f x
    refuses 2 'no column is named "x"*--skip' fed_by 'echo title; yes "#$(seq -s " " 300)"' diff -f x --comment '#'
}

@test "a row may have 262,144 cells, and no more" {
    prints 0 fed_by 'seq -s, -f c%g 262144' convert --count
    refuses 1 '<stdin>:1: *262145 cells; the limit is 262144' fed_by 'seq -s, 262145' convert
}

@test "text in a wider encoding is told the --encoding that reads it" {
    for encoding in UTF-16 UTF-16LE UTF-16BE UTF-32; do
        printf 'größe,x\n1,2\n3,5\n' | iconv -f UTF-8 -t "$encoding" >in.csv
        fails 1 "in.csv*--encoding $encoding" flags --count --skip 1 in.csv
        prints 'x_diff / "" / 3' seam diff -f x --only --encoding "$encoding" in.csv
    done
    printf 'gr\xf6\xdfe,x\n1,2\n' >in.csv
    fails 2 '"größe"*not UTF-8*--encoding' diff -f größe in.csv
}

@test "compressed bytes under another name, or on a pipe, are named" {
    seq 3 | gzip -n >in.csv
    fails 1 'in.csv: *gzip*.gz' flags --count in.csv
    fails 1 '<stdin>: *zstd -dc' flags --count < <(seq 3 | zstd)
    fails 1 '<stdin>: *gzip -dc' flags --count < <(head -c 1 in.csv && sleep 0.05 && tail -c +2 in.csv)
}

@test "NPY, Parquet and spreadsheet files are named, first or later" {
    lines_of good.csv PAR1,PK 1,2
    prints 'PAR1,PK / 1,2' seam convert good.csv
    while read -r start advice; do
        printf '%b\n' "$start" >in.csv
        fails 1 "in.csv: *$advice" convert in.csv
        fails 1 "in.csv: *$advice" convert good.csv in.csv
    done <<'END'
\x93NUMPY\x01\0 --from npy
PAR1\x15\x04 Parquet*--from parquet
PK\x03\x04\x14\0 xlsx
\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 xls*CSV
END
}

@test "binary records read as CSV are told so, whatever their first line holds" {
    for start in '' 'A\n' '\x81\x02\n' 'a,b\n' '"\n'; do
        { printf %b "$start" && cat "$ROOT/samples/probe.bin"; } >in.dat
        fails 1 'in.dat:*binary*--from bin' flags --count in.dat
        fails 1 'in.dat:*binary*--from bin' diff -t ticks:u64 in.dat
    done
    printf 'tag,x\nab\0\0\0\0,1\nc\0\0\0\0\0,3\n' >padded.csv
    prints 'x_diff / "" / 2' seam diff --only padded.csv
    printf 'a\0,1\nb,3\n' >stray.csv
    prints '"" / 2' seam diff --no-header --only stray.csv
}

@test "a binary file that ends inside a record gives the record size and the bytes left over" {
    head -c 29 /dev/zero >in.bin
    head -c 7 /dev/zero >rest.bin
    fails 1 'in.bin: *12 bytes*5 bytes' diff -t 'v:u32[3]' in.bin rest.bin
}

@test "a binary file shorter than its header is exit 1" {
    printf abc >in.bin
    fails 1 'in.bin*header' diff -t x:u8 --header-bytes 4 in.bin
}

@test "an error in binary input gives the record and its byte offset" {
    printf 'HEAD\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff' >in.bin
    fails 1 'in.bin*record 2*20*"x"' diff -t x:u64 --header-bytes 4 in.bin
}

@test "an unknown field is exit 2, with the fields there are" {
    lines_of in.csv id,price a,1
    fails 2 '"cost"*"id", "price"' diff -f cost in.csv
    fails 2 '"cost"*"id", "price"' convert -t cost:f32 in.csv
    : >in.bin
    fails 2 '"cost"*"id", "price"' compare 'cost > 1' -t id:u8,price:f32 in.bin
}

@test "a later file with other columns is exit 1" {
    lines_of a.csv x,y 1,2
    lines_of b.csv x,z 3,4
    fails 1 'b.csv:1: ' diff -f x a.csv b.csv
}

@test "a file that cannot be opened is exit 2" {
    lines_of in.csv x 1
    fails 2 'absent.csv*No such file' diff in.csv absent.csv
}

@test "binary input with no layout is exit 2, and names the options that give one" {
    printf abcd >in.bin
    fails 2 '-s*-t' diff in.bin
}

@test "--backend cuda without a GPU is exit 3, and never falls back" {
    lines_of in.csv x 1
    CUDA_VISIBLE_DEVICES='' fails 3 '' diff --backend cuda in.csv
}

@test "a failed run creates neither its -o file nor its schema" {
    mkdir out
    lines_of in.csv x 1 bad
    refuses 1 'in.csv:3: ' seam diff -t x:i32 -o out/o.bin --schema-out out/o.json in.csv
    [ -z "$(ls -A out)" ]
}

@test "the error is the first in the input, and the rows before it are written, whatever the threads and batches" {
    # An overflow is found by the back end, later than the bad cells, ragged row and open quote that follow it.
    { echo x && seq 5000 && printf '%s\n' -9223372036854775808 bad 1,2 && seq -f %gx 5000 && echo '"'; } >in.csv
    for options in '--threads 1' '--threads 4 --batch-rows 3' '--threads 8 --batch-rows 1000'; do
        # shellcheck disable=SC2086
        refuses 1 'in.csv:5002: ' seam diff -t x:i64 --edge keep --only $options in.csv
        cmp .stdout <(echo x_diff && repeated $'1\n' 5000)
    done
}

@test "an earlier row's error comes first, whichever column it is in" {
    lines_of in.csv a,b 1,1 2,early late,3
    fails 1 'in.csv:3: column "b"' diff -f a,b in.csv
}

@test "empty input is no error" {
    : >in.csv
    seam diff -f x in.csv >out
    [ ! -s out ]
    prints 0 seam flags -k x --count in.csv
    prints 'x,match' seam compare 'x > 1' --from bin -t x:u8 </dev/null
}

@test "a header alone gives the output's header" {
    printf 'id,x' >in.csv
    prints 'id,x,x_diff' seam diff -f x in.csv
    prints 'id,x,head,tail' seam flags in.csv
    prints 'id,x' seam diff in.csv
}

@test "the list of columns names a result once" {
    lines_of in.csv a 1
    refuses 2 'the columns are "a", "w";' seam eval -e w=a --where 'zz > 1' in.csv
}
