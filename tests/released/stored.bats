#!/usr/bin/env bats
# What the release wrote or shipped opens whole in today's seam. tests/released/run runs this file beside the released ones.
load common
set -o pipefail

released() {
    "$SEAM_RELEASE/build/seam" "$@"
}

# in.csv has every type at its extremes, written as seam prints it. So a file that was made from it must convert back to it.
TYPES='i8:i8,i16:i16,i32:i32,i64:i64,u8:u8,u16:u16,u32:u32,u64:u64,f16:f16,f32:f32,f64:f64,on:bool,tag:char[5],v:i16[2]'
TYPES+=',at:timestamp(ms)'
every_type() {
    lines_of in.csv 'i8,i16,i32,i64,u8,u16,u32,u64,f16,f32,f64,on,tag,v[0],v[1],at' \
        -128,-32768,-2147483648,-9223372036854775808,0,0,0,0,-0.5,-1.25,-0.1,0,a,1,2,1970-01-01T00:00:00.001Z \
        '127,32767,2147483647,9223372036854775807,255,65535,4294967295,18446744073709551615,2,0.1,123456.789,1,"b,cde",-3,4,2024-02-29T23:59:59.999Z'
}

# in.csv has enough rows to span several batches and compressed frames.
many_rows() {
    awk 'BEGIN { print "n,square"; for (n = 0; n < 200000; n++) printf "%d,%.0f\n", n, n * n }' >in.csv
}

# converts_back ARGUMENT...
converts_back() {
    seam convert --to csv "$@" | cmp - in.csv
}

@test "binary files open with their types, padded or packed" {
    every_type
    released convert -t "$TYPES" in.csv -o padded.bin
    released convert -t "$TYPES" --packed in.csv -o packed.bin
    converts_back -t "$TYPES" padded.bin
    converts_back -t "$TYPES" --packed packed.bin
}

@test "binary files open with the schema of --schema-out, or of seam schema --to json" {
    every_type
    for packing in '' --packed; do
        released convert -t "$TYPES" $packing in.csv -o out.bin --schema-out out.json
        released schema -t "$TYPES" $packing --to json >printed.json
        converts_back -s out.json out.bin
        converts_back -s printed.json out.bin
    done
}

@test "a schema that was inferred from CSV reads that CSV, and the binary file that was made with it" {
    lines_of in.csv count,ratio 1,0.5 -3,2.25
    released schema in.csv --to json >inferred.json
    released convert -s inferred.json in.csv -o out.bin
    converts_back -s inferred.json in.csv
    converts_back -s inferred.json out.bin
}

@test "a printed schema keeps its nesting, offsets, byte order and header" {
    echo '{"endian": "big", "header_bytes": 2, "size": 8, "fields": [{"name": "a", "type": "u16", "offset": 1},
           {"name": "p", "offset": 4, "fields": [{"name": "x", "type": "i16", "endian": "little"}]}]}' >written.json
    released schema written.json --to json >printed.json
    printf 'HH.\x01\x02.\xfe\xff..' >in.bin
    prints 'a,p.x / 258,-2' seam convert -s printed.json in.bin
}

@test "NPY files open, with every type or with one column" {
    every_type
    released convert -t "$TYPES" in.csv -o out.npy
    converts_back out.npy
    released convert -t "$TYPES" --select i16 in.csv -o column.npy
    prints '-32768 / 32767' seam convert --no-header-out column.npy
}

@test "gzip and zstd files open, of text and of binary records" {
    many_rows
    for file in out.{csv,tsv,bin}.{gz,zst}; do
        echo "$file"
        released convert -t n:u32,square:u64 in.csv -o "$file" --batch-rows 30000
        if [[ $file == *.bin.* ]]; then
            converts_back -t n:u32,square:u64 "$file"
        else
            converts_back "$file"
        fi
    done
}

@test "delta-coded files decode, by sum or by XOR" {
    many_rows
    released diff -t n:u32,square:u64 --wrap --edge keep --replace in.csv -o delta.bin.zst --schema-out delta.json
    prints 'n,square / 0,0 / 1,1 / 1,3 / 1,5' seam convert -s delta.json --limit 4 delta.bin.zst
    seam scan -s delta.json --wrap --replace --to csv delta.bin.zst | cmp - in.csv

    released diff -t n:u32,square:u64 --op xor --edge keep --replace in.csv -o xor.npy
    seam scan --op xor --replace --to csv xor.npy | cmp - in.csv
}

@test "a file that was delta-coded in place decodes in place, where the differences wrap" {
    printf '\xfa\x03\x03\xff\x00' >bytes.bin
    released diff -t x:u8 --wrap --edge keep --in-place bytes.bin
    prints 'x / 250 / 9 / 0 / 252 / 1' seam convert -t x:u8 bytes.bin
    seam scan -t x:u8 --wrap --in-place bytes.bin
    cmp bytes.bin <(printf '\xfa\x03\x03\xff\x00')
}

# reads_layout NAME HEADER_BYTES RECORD_BYTES COLUMN OFFSET VALUE [AT=BYTES...]: the byte at OFFSET of the second
# record is 1, the header has BYTES at each AT, and all else is 0. So COLUMN is 0 and then VALUE, by the layout's name, by
# its shipped file, and by its printed schema.
reads_layout() {
    head -c $(($2 + 2 * $3)) /dev/zero >in.bin
    printf '\x01' | dd of=in.bin bs=1 seek=$(($2 + $3 + $5)) conv=notrunc status=none
    for patch in "${@:7}"; do
        printf %b "${patch#*=}" | dd of=in.bin bs=1 seek="${patch%%=*}" conv=notrunc status=none
    done
    released schema "$1" --to json >printed.json
    for schema in "$1" "$ROOT/schemas/$1.json" printed.json; do
        prints "0 / $6" seam convert -s "$schema" --select "$4" --no-header-out in.bin
    done
}

@test "every shipped schema reads its records" {
    reads_layout kitti 0 16 reflectance 12 1e-45
    # LAS 1.3: the signature, the version, the header's size, the point format, a point's size and the count.
    reads_layout las-format1 235 28 point_source 19 256 0=LASF 24='\1\3' 96='\353' 104='\1\34\0\2'
    reads_layout pcm-s16le-stereo 0 4 right 3 256
    reads_layout stl 84 50 attribute 48 1
    reads_layout utmp 0 384 ut_tv.tv_sec 342 65536
}

@test "every shipped sample opens" {
    cd "$ROOT/samples"
    for file in *.csv; do
        seam convert "$file" | cmp - "$file"
    done
    seam convert -s probe.json probe.bin | cmp - probe.csv
    seam convert --from tsv --no-header --no-header-out depth.bedgraph | cmp - depth.bedgraph
    cd "$BATS_TEST_TMPDIR"
    prints 'v / 1 / 2 / 3 / 4 / 5' seam convert -t v:f32 "$ROOT/samples/expected.bin"
    prints 'v / 1 / 2.0005 / 3.25 / 4 / 4.5' seam convert -t v:f32 "$ROOT/samples/actual.bin"
}

@test "the examples of the released manual pages print what they showed" {
    "$PYTHON" "$ROOT/tests/examples.py" "$SEAM_RELEASE"/man/*
}

@test "the examples of the released README and recipes print what they showed" {
    "$PYTHON" "$ROOT/tests/examples.py" "$SEAM_RELEASE/README.md" "$SEAM_RELEASE"/docs/{recipes,clusters}.md
}
