#!/usr/bin/env bats
# Binary records in and out. Expected bytes are written in hexadecimal, with blanks between fields.

load ../helpers/common

# bytes_of FILE HEX...
bytes_of() {
    printf '%b' "$(printf %s "${@:2}" | sed -E 's/ //g; s/../\\x&/g')" >"$1"
}

# writes 'HEX' COMMAND...: COMMAND succeeds and writes those bytes.
writes() {
    "${@:2}" >got.bin
    bytes_of want.bin "$1"
    diff <(od -Ad -v -tx1 want.bin) <(od -Ad -v -tx1 got.bin)
}

@test "the sample converts to binary and back" {
    cd "$ROOT/samples"
    seam convert -s probe.json probe.csv -o "$BATS_TEST_TMPDIR/out.bin"
    seam convert -s probe.json probe.bin -o "$BATS_TEST_TMPDIR/out.csv"
    cmp probe.bin "$BATS_TEST_TMPDIR/out.bin"
    cmp probe.csv "$BATS_TEST_TMPDIR/out.csv"
}

@test "binary output has the order and layout of -t, with zeros for padding" {
    lines_of in.csv c,b,a hi,-2,1
    writes '01 000000 feffffff 686900 00' seam convert -t 'a:u8,b:i32,c:char[3]' --to bin in.csv
    writes '01 feffffff 686900' seam convert -t 'a:u8,b:i32,c:char[3]' --packed --to bin in.csv
}

@test "offsets, stride and byte order serve both reading and writing" {
    lines_of s.json '{"size": 8, "format": "bin", "fields": [{"name": "a", "type": "u16", "offset": 1, "endian": "big"},
        {"name": "b", "type": "i16", "offset": 4}]}'
    bytes_of in.dat 'ee 0102 ee feff eeee'
    prints 'a,b / 258,-2' seam convert -s s.json in.dat
    lines_of in.csv a,b 258,-2
    writes '00 0102 00 feff 0000' seam convert -s s.json --to bin in.csv
}

@test "header bytes are skipped in each file, and a file may be empty or all header" {
    bytes_of a.raw 'eeeeee 0100 0400'
    bytes_of b.raw 'eeeeee'
    bytes_of c.raw ''
    bytes_of d.raw 'eeeeee 0900'
    prints 'x,x_diff / 1, / 4,3 / 9,5' seam diff -t x:u16 --header-bytes 3 a.raw b.raw c.raw d.raw
}

@test "results follow the input's fields as in a C struct, without the header, and keep the first value" {
    bytes_of in.bin 'ee 09 04'
    writes '09 00 0900  04 00 fbff' seam diff -t x:u8 --header-bytes 1 --to bin in.bin
}

@test "a ratio in binary is f64, and NaN where there is no neighbour" {
    bytes_of in.bin '02 03'
    seam diff -t x:u8 --op ratio --only -o out.bin in.bin
    prints 'r / nan / 1.5' seam convert -t r:f64 out.bin
}

@test "a flag is one byte, 0 when missing, and the row number is i64" {
    lines_of in.csv id,x a,5 b,
    writes '0000000000000000 01 00000000000000  0100000000000000 00 00000000000000' \
        seam compare 'x > 1' --only --row-number --to bin in.csv
}

@test "--filter copies whole binary records" {
    bytes_of in.bin '0100 0a00  0200 0b00  0300 0c00'
    writes '0100 0a00  0300 0c00' seam compare 'k != 2' -t k:u16,v:u16 --filter --to bin in.bin
}

@test "--replace wraps, and keeps the header and padding of every file" {
    bytes_of a.bin 'a1a2  07 ee 0500  08 dd 0300'
    bytes_of b.bin 'b1b2  09 cc 0400'
    for rows in 1 1000; do
        writes 'a1a2  07 ee 0500  08 dd feff  b1b2  09 cc 0100' \
            seam diff -t k:u8,x:u16 --header-bytes 2 -f x --replace --to bin --batch-rows "$rows" a.bin b.bin
    done
}

@test "--replace keeps the headers between files when it looks ahead" {
    bytes_of a.bin 'a1 09 05'
    bytes_of b.bin 'b1'
    bytes_of c.bin 'c1 02'
    writes 'a1 04 03  b1  c1 02' seam diff -t x:u8 --header-bytes 1 --right --replace --to bin a.bin b.bin c.bin
}

@test "--replace keeps all that lies past --limit: records, a trailer and later files" {
    bytes_of a.bin 'a1 0500 0700 0a00 ff'
    bytes_of b.bin 'b1 0b00'
    writes 'a1 0500 0200 0a00 ff  b1 0b00' \
        seam diff -t x:u16 --header-bytes 1 --limit 2 --replace --to bin a.bin b.bin
    writes 'a1 0500 0700 0a00 ff' seam diff -t x:u16 --header-bytes 1 --limit 0 --replace --from bin --to bin <a.bin
}

@test "--replace keeps a field's byte order" {
    lines_of s.json '{"endian": "big", "fields": [{"name": "x", "type": "u16"}]}'
    bytes_of in.bin '00ff 0101'
    writes '00ff 0002' seam diff -s s.json --replace --to bin in.bin
}

@test "xor works on the bits of floats and text" {
    bytes_of in.bin '0000803f 61620000  0000c0ff 61630000'
    writes '0000803f 61620000  000040c0 00010000' \
        seam diff -t 'f:f32,s:char[4]' -f f,s --op xor --replace --to bin in.bin
}

@test "a ratio cannot replace a field that is not f64" {
    bytes_of in.bin '01 02'
    refuses 2 'f64' seam diff -t x:u8 --op ratio --replace --to bin in.bin
}

@test "a missing integer in binary output needs --fill, which must fit" {
    lines_of in.csv n,s 1, ,b
    refuses 1 'in.csv:3: *--fill' seam convert -t 'n:i8,s:char[1]' --to bin in.csv
    writes '01 00  ff 62' seam convert -t 'n:i8,s:char[1]' --fill -1 --to bin in.csv
    refuses 2 '--fill' seam convert -t 'n:i8,s:char[1]' --fill 128 --to bin in.csv
}

@test "an untyped column is written as i64 if it starts with integers, else as f64" {
    lines_of in.csv n,f 1,1 -1,2.5
    writes '0100000000000000 000000000000f03f  ffffffffffffffff 0000000000000440' seam convert --to bin in.csv
}

@test "untyped text, or a fraction after 1,000 integers, is an error in binary output that names -t" {
    lines_of in.csv s north
    refuses 2 '"s"*-t' seam convert --to bin in.csv
    { echo n && seq 1000 && echo 0.5; } >in.csv
    refuses 1 'in.csv:1002: *-t' seam convert --to bin in.csv
}

@test "binary text ends at its NUL, and is quoted where CSV needs it" {
    printf 'a,b\0a"b\0a\nb\0fullx\0yz\0\0\0\0' >in.bin
    prints $'s / "a,b" / "a""b" / "a\nb" / full / x / ""' seam convert -t 's:char[4]' in.bin
}

@test "--schema-out writes the schema that reads the output back" {
    bytes_of in.bin '01 0509  02 0701'
    seam diff -t 'k:u8,v:u8[2]' -f v --row-number -o out.bin --schema-out out.json in.bin
    prints 'row,k,v[0],v[1],v_diff[0],v_diff[1] / 0,1,5,9,5,9 / 1,2,7,1,2,-8' seam convert -s out.json out.bin
}

@test "the schema of a --replace output has the header bytes that were kept" {
    bytes_of in.bin 'eeeeee 0500 0700'
    seam diff -t x:u16 --header-bytes 3 --replace -o out.bin --schema-out out.json in.bin
    prints 'x / 5 / 2' seam convert -s out.json out.bin
}

@test "CSV that is taken for binary records is named, but --from bin is obeyed" {
    lines_of s.json '{"format": "bin", "fields": [{"name": "id", "type": "u16"}, {"name": "v", "type": "u16"}]}'
    lines_of whole.txt v,id 10,200
    lines_of ragged.txt v,id 10,2000
    lines_of bare.txt 10,200 20,300
    for file in whole.txt ragged.txt; do
        refuses 1 "$file: this is CSV text*--from csv" seam convert -s s.json $file
    done
    refuses 1 '<stdin>: this is CSV text' seam convert -s s.json < <(cat whole.txt)
    refuses 1 'ends inside a record*looks like text*--from csv' seam convert -s s.json bare.txt
    prints 3 seam convert -s s.json --from bin --count whole.txt
    cp whole.txt in.csv
    prints 'v,id / 10,200' seam convert -s s.json in.csv
    refuses 2 'no column is named "normal*--from bin' seam convert -s stl in.csv
    cp whole.txt lines.bin
    prints 3 seam convert -t 'v:char[4]' --count lines.bin
}

@test "formats that seam does not have are refused by name, unless the name misleads" {
    local name magic message
    while IFS='|' read -r name magic message; do
        printf %b "$magic" >"$name"
        refuses 2 "$name: seam does not read $message" seam convert "$name"
        refuses 0 "note: seam does not write *$name is text" seam convert -o "$name" <<<a
        prints a seam convert "$name"
    done <<'END'
in.XLSX|PK\x03\x04|Excel workbooks; save the sheet as CSV
in.xls|\xD0\xCF\x11\xE0|Excel
in.npz|PK\x03\x04|.npz archives
in.zip|PK\x03\x04|zip archives*unzip -p
in.csv.bz2|BZh9|bzip2*bzcat
in.csv.xz|\xFD7zXZ|xz*xzcat
END
    printf 'PK\3\4' >in.zip
    prints 4 seam convert --from bin -t x:u8 --count in.zip
    printf 'a\tb\n1\t2\n' >peaks.xls
    prints 1 seam convert --count peaks.xls
}

@test "options for text are refused where there is none" {
    bytes_of in.bin 01
    lines_of in.csv t 01.03.2024
    refuses 2 '--encoding is for CSV input' seam convert -t x:u8 --encoding latin1 in.bin
    refuses 2 '--time-format is for CSV input' seam convert -t x:u8 --time-format %Y --zip a=in.bin
    prints 'a,b / 1,01.03.2024' seam convert -t a=x:u8 --time-format %d.%m.%Y --encoding latin1 --zip a=in.bin --zip b=in.csv
    for name in out.bin out.npy out.jsonl out.jsonl.gz; do
        refuses 2 '--spreadsheet is for CSV and TSV output' seam convert --spreadsheet in.csv -o $name
    done
}

@test "the extension of -o chooses the format, under .gz too" {
    printf 'a\tb\n1\t2\n' >in.tsv
    for name in out.csv.gz out.jsonl.gz out.bin.gz; do
        seam convert -t a:u8,b:u8 in.tsv -o $name
    done
    prints 'a,b / 1,2' zcat out.csv.gz
    prints '{"a":1,"b":2}' zcat out.jsonl.gz
    writes '01 02' zcat out.bin.gz
    refuses 2 'would replace the binary input' seam convert -t a:u8 --count out.bin.gz -o out.bin.gz
}
