#!/usr/bin/env bats
# Schemas that say what a file's header holds, and the built-in layouts that check their files.

load ../helpers/common

# files CODE: runs Python with the writers of format_files.py.
files() {
    PYTHONPATH=$HELPERS "$PYTHON" -B -c "from format_files import *
$1"
}

# schema KEYS: s.json has those keys, and a field v of one byte.
schema() {
    lines_of s.json "{\"format\": \"bin\", $1, \"fields\": [{\"name\": \"v\", \"type\": \"u8\"}]}"
}

# reads 'a / b' FILE OPTION...: FILE gives those lines by name, through a pipe, compressed, in parts and in small batches.
reads() {
    local command=(seam convert --no-header-out "${@:3}")
    gzip -c "$2" >"$2.gz"
    for rows in 1 2 1000; do
        prints "$1" "${command[@]}" --batch-rows $rows "$2"
        prints "$1" "${command[@]}" --batch-rows $rows "$2.gz"
        prints "$1" "${command[@]}" --batch-rows $rows < <(dd if="$2" bs=3 status=none)
    done
    prints "$1" in_parts 3 "${command[@]}" "$2"
}

# in_parts COUNT COMMAND...
in_parts() {
    for ((part = 0; part < $1; part++)); do
        "${@:2}" --part "$part/$1" || return
    done
}

# follows_wav_hint FILE 'a / b': however FILE is first tried, the options that end the message read those lines.
follows_wav_hint() {
    local hints=() options
    refuses 1 "$1: this is a WAV file" seam convert -s pcm-s16le-stereo --batch-rows 1 "$1"
    hints+=("$(<.stderr)")
    refuses 1 "$1: this is a WAV file" seam convert -t s:i16 "$1"
    hints+=("$(<.stderr)")
    refuses 1 '<stdin>: this is a WAV file' seam convert -s pcm-s16le-stereo < <(dd if="$1" bs=5 status=none)
    hints+=("$(<.stderr)")
    refuses 1 '<stdin>: this is a WAV file' seam convert -t s:i16 < <(dd if="$1" bs=5 status=none)
    hints+=("$(<.stderr)")
    for hint in "${hints[@]}"; do
        eval "options=(${hint##*: })"
        prints "$2" seam convert "${options[@]}" "$1"
    done
}

@test "the header's size, a record's size and the count are read from each file" {
    schema '"magic": "HD", "endian": "big", "header_bytes": {"offset": 2, "type": "u8"},
        "size": {"offset": 3, "type": "u16"}, "records": {"offset": 5, "type": "i16", "endian": "little"}'
    printf 'HD\10\0\2\3\0-\1.\2.\3.trailer' >a
    printf 'HD\7\0\2\1\0\4.' >b
    : >empty
    reads '1 / 2 / 3' a -s s.json
    prints 'v / 1 / 2 / 3 / 4 / 1 / 2 / 3' seam convert -s s.json empty a b empty a.gz
    prints 'v / 1 / 2 / 3 / 4 / 1 / 2 / 3' in_parts 5 seam convert -s s.json empty a b empty a
    prints 'v / 1 / 2 / 3 / 4' seam convert -s s.json --limit 4 a b a
    prints 'p,q / 1,1 / 2,2 / 3,3' seam convert -s s.json --zip p=a --zip q=a.gz
    prints 'p,q / 1,1 / 2,2 / 3,3' in_parts 2 seam convert -s s.json --zip p=a --zip q=a
    prints 'v / 4 / 46' seam convert -s s.json --header-bytes 7 b
    printf 'HD\7\0\1\1\0\4' >narrow
    refuses 1 'narrow: its records have 1 bytes, but those before have 2' seam convert -s s.json a narrow
    prints 'v / 4' seam convert -s s.json narrow
}

@test "the first count above 0 serves, and with none the records end with the file" {
    schema '"header_bytes": 2, "records": [{"offset": 0, "type": "u8"}, {"offset": 1, "type": "u8"}]'
    printf '\1\2\5\6\7' >first
    printf '\0\2\5\6\7' >second
    printf '\0\0\5\6\7' >none
    reads 5 first -s s.json
    reads '5 / 6' second -s s.json
    reads '5 / 6 / 7' none -s s.json
    schema '"records": 2'
    reads '1 / 2' first -s s.json
    refuses 2 'layout fixes their count*--select' seam diff -s s.json --replace --edge drop -o out.bin first
    seam diff -s s.json --replace --edge drop --select v -o out.bin first
    cmp out.bin <(printf '\1')
}

@test "magic text that reaches past the header is still part of the records" {
    schema '"magic": "ABC", "header_bytes": 1'
    printf ABCD >in
    reads '66 / 67 / 68' in -s s.json
    seam diff -s s.json --limit 1 --replace --to bin < <(cat in) | cmp - in
    refuses 1 'starts with "AB", but the layout is for files that start with "ABC"' seam convert -s s.json < <(printf AB)
}

@test "a header that cannot be true is refused with its place" {
    schema '"expect": [{"offset": 0, "type": "i8", "value": -2}], "header_bytes": {"offset": 1, "type": "u64"},
        "size": {"offset": 9, "type": "i32"}, "records": {"offset": 13, "type": "u64"}'
    while IFS='|' read -r numbers message; do
        files "Path('in').write_bytes(struct.pack('<bQiQ', $numbers) + b'abc')"
        refuses 1 "in: $message" seam convert -s s.json in
        refuses 1 "<stdin>: $message" seam convert -s s.json < <(cat in)
    done <<'END'
-3, 21, 1, 3|the i8 at byte 0 is -3, but the layout expects -2
-2, 20, 1, 3|the u64 at byte 1 gives 20 as the header's size, which must be from 21 to
-2, 2**64 - 1, 1, 3|the u64 at byte 1 gives 18446744073709551615 as the header's size
-2, 2**50, 1, 3|the file ends at byte 24, inside its header of 1125899906842624 bytes, as the u64 at byte 1
-2, 21, 0, 3|the i32 at byte 9 gives 0 as a record's size, which must be from 1 to 67108864
-2, 21, -1, 3|the i32 at byte 9 gives -1 as a record's size
-2, 21, 2**31 - 1, 3|the i32 at byte 9 gives 2147483647 as a record's size
-2, 21, 1, 2**64 - 1|the u64 at byte 13 gives 18446744073709551615 as the count of records
-2, 21, 1, 2**52|record 3 (byte 24): the file ends here, but its header counts 4503599627370496 records
-2, 21, 2, 2|record 1 (byte 23): the file ends here, but its header counts 2 records
END
    refuses 1 'ends at byte 5, inside its header, which has a u64 at byte 1' seam convert -s s.json < <(head -c 5 in)
    schema '"header_bytes": 4, "records": {"offset": 1, "type": "u32"}'
    refuses 2 'records: the u32 at byte 1 lies outside the header' seam schema -s s.json
    schema '"expect": [{"offset": 0, "type": "i8", "value": 128}]'
    refuses 2 'value: 128 is not a whole number from -128 to 127' seam schema -s s.json
}

@test "LAS 1.0 to 1.4 is read past its other records and each point's extra bytes" {
    for minor in 0 1 2 3 4; do
        files "las('in.las', [5, 7, 12], $minor, vlr=b'v' * 9, extra=$minor, evlr=b'e' * 99 * ($minor == 4))
las('none.las', [], $minor, vlr=b'v' * 9, evlr=b'e' * 99 * ($minor == 4))"
        reads '5,2.5 / 7,3.5 / 12,6' in.las -s las-format1 --select x,t
        prints 0 seam convert -s las-format1 --count none.las
    done
    files "las('old.las', [1], 2); las('new.las', [2, 4], 4, vlr=b'v', evlr=b'e', legacy=True)"
    prints 'x / 1 / 2 / 4 / 1' seam convert -s las-format1 --select x old.las new.las old.las
    seam schema las-format1 --to json >printed.json
    seam schema printed.json --to json | diff - printed.json
    prints 'x / 5 / 7 / 12' seam convert -s printed.json --select x in.las
    [[ $(seam schema las-format1 --to c) == *'// The u32 at byte 96 '* ]]
    [[ $(seam schema las-format1 --to numpy) == *'# The u16 at byte 105 '* ]]
    seam bench diff -s las-format1 --size 4096 --backend cpu --json | grep -F '"rows":147,'
}

@test "another point format, LAZ and a file that is no LAS are refused" {
    files "las('rgb.las', [1], point_format=3, extra=6); las('in.laz', [1], point_format=129); stl('in.stl', [1])"
    refuses 1 'rgb.las: the u8 at byte 104 is 3, but the layout expects 1: *point format' seam convert -s las-format1 rgb.las
    refuses 1 'in.laz: the u8 at byte 104 is 129*LAZ' seam convert -s las-format1 in.laz
    refuses 1 'in.stl: the file starts with "soli"*"LASF"' seam convert -s las-format1 in.stl
}

@test "an STL file has as many triangles as it counts" {
    files "stl('long.stl', [1, 2], trailer=bytes(70)); stl('short.stl', [1, 2], count=3); stl('unknown.stl', [1, 2], count=0)"
    reads '1 / 2' long.stl -s stl --select attribute
    reads '1 / 2' unknown.stl -s stl --select attribute
    refuses 1 'short.stl: record 2 (byte 184): *counts 3 records; to stop here, use --limit' seam convert -s stl short.stl
    reads '1 / 2' short.stl -s stl --select attribute --limit 2
    prints 2 seam convert -s stl --header-bytes 84 --count short.stl
    lines_of empty.stl 'solid a' 'endsolid a'
    lines_of text.stl 'solid a' "$(repeated $'facet normal 0 0 1\n' 20)" 'endsolid a'
    refuses 1 'empty.stl: this is an ASCII STL file' seam convert -s stl empty.stl
    refuses 1 'text.stl: this is an ASCII STL file' seam convert -s stl --limit 1 text.stl
}

@test "a damaged archive is noticed after the counted records" {
    files "stl('in.stl', [1, 2], trailer=bytes(300000))"
    gzip -c in.stl | head -c -4 >cut.stl.gz
    refuses 1 cut.stl.gz seam convert -s stl --count cut.stl.gz
}

@test "a header that --replace copies gets the new count, wherever the output goes" {
    files "for name, xs in ('in', [5, 7, 12, 20]), ('want', [2, 5, 8]):
    las(name + '.las', xs, vlr=b'v', extra=3, evlr=b'e' * 40, legacy=True)"
    command=(seam diff -s las-format1 -f 'x,t' --edge drop --replace --to bin)
    for rows in 1 3 1000; do
        "${command[@]}" --batch-rows $rows -o out.las --schema-out out.json in.las
        cmp out.las want.las
        "${command[@]}" --batch-rows $rows < <(cat in.las) | cmp - want.las
    done
    prints 'x / 2 / 5 / 8' seam convert -s out.json --select x out.las
    "${command[@]}" -o out.las.gz in.las
    gzip -dc out.las.gz | cmp - want.las
    printf old >appended
    "${command[@]}" in.las >>appended
    cmp appended <(printf old && cat want.las)
    TMPDIR=missing refuses 3 'missing: cannot hold the output*-o' "${command[@]}" -o out.las.gz in.las
    TMPDIR=missing "${command[@]}" -o out.las in.las
    refuses 2 '--part cannot go with --replace*--select' "${command[@]}" --part 0/2 in.las
    in_parts 2 "${command[@]}" --select x in.las | cmp - <(printf '\2\0\0\0\5\0\0\0\10\0\0\0')
}

@test "--replace changes only the counts that a file has" {
    files "las('in.las', [5, 7, 12], 2, vlr=b'vvv'); las('want.las', [2, 5], 2, vlr=b'vvv')
las('in4.las', [5], evlr=b'e' * 40); las('want4.las', [], evlr=b'e' * 40)"
    seam diff -s las-format1 -f x,t --edge drop --replace --to bin in.las | cmp - want.las
    seam diff -s las-format1 -f x,t --edge drop --replace --to bin in4.las | cmp - want4.las
}

@test "--replace keeps each file's header and trailer, and the records past --limit" {
    schema '"header_bytes": 1, "records": {"offset": 0, "type": "u8"}'
    printf '\3\1\3\6AA' >a
    printf '\2\12\17B' >b
    command=(seam diff -s s.json --replace --to bin)
    for rows in 1 2 1000; do
        "${command[@]}" --batch-rows $rows a b | cmp - <(printf '\3\1\2\3AA\2\4\5B')
        "${command[@]}" --batch-rows $rows --right --edge drop a b | cmp - <(printf '\3\376\375\374AA\1\373B')
        "${command[@]}" --batch-rows $rows --where 'row() != 1 and row() != 3' a b | cmp - <(printf '\2\1\3AA\1\5B')
        "${command[@]}" --batch-rows $rows --edge drop --limit 2 a b | cmp - <(printf '\2\2\6AA\2\12\17B')
    done
    for count in 2 3 5 7; do
        in_parts $count "${command[@]}" a b | cmp - <(printf '\3\1\2\3AA\2\4\5B')
    done
    refuses 1 'a: no record is left*--select' "${command[@]}" --where 'row() > 9' -o out a
    "${command[@]}" --where 'row() > 9' --select v a | cmp - /dev/null
    refuses 2 '--schema-out cannot describe*--select' "${command[@]}" -o out --schema-out out.json a b
    "${command[@]}" --select v -o out --schema-out out.json a b
    prints 'v / 1 / 2 / 3 / 4 / 5' seam convert -s out.json out
    seam diff -s s.json --in-place a
    cmp a <(printf '\3\1\2\3AA')
}

@test "output with no header is described with none" {
    files "las('in.las', [5, 7], extra=3)"
    seam convert -s las-format1 -o out.bin --schema-out out.json in.las
    prints 'x / 5 / 7' seam convert -s out.json --select x out.bin
    seam diff -s las-format1 -f x --replace -o out.npy --schema-out out.json in.las
    prints 'x / 5 / 2' seam convert -s out.json --select x out.npy
    "$PYTHON" -c 'import numpy; assert numpy.load("out.npy")["x"].tolist() == [5, 2]'
}

@test "a WAV file is told the options that read its samples" {
    files "wav('mono.wav', struct.pack('<3h', 1, -2, 3), before=chunk(b'JUNK', bytes(5)))
wav('stereo.wav', struct.pack('<4f', 0.5, 1, -1, 0), channels=2, bits=32, encoding=3, form='extensible')
wav('three.wav', bytes([1, 2, 3]), channels=3, bits=8)
wav('deep.wav', bytes([1, 2, 3]), bits=24)
wav('live.wav', struct.pack('<2i', 7, 8), bits=32, form='streamed')
wav('large.wav', struct.pack('<2h', 7, 8), form='rf64')
wav('law.wav', bytes(4), bits=8, encoding=7)"
    follows_wav_hint mono.wav 'sample / 1 / -2 / 3'
    follows_wav_hint stereo.wav 'left,right / 0.5,1 / -1,0'
    follows_wav_hint three.wav 'sample[0],sample[1],sample[2] / 1,2,3'
    follows_wav_hint deep.wav 'bytes[0],bytes[1],bytes[2] / 1,2,3'
    follows_wav_hint live.wav 'sample / 7 / 8'
    follows_wav_hint large.wav 'sample / 7 / 8'
    refuses 1 'law.wav: this is a WAV file of compressed samples' seam convert -s pcm-s16le-stereo law.wav
    head -c 24 mono.wav >cut.wav
    refuses 1 'cut.wav: this is a WAV file, but*--from bin' seam convert -s pcm-s16le-stereo cut.wav
    prints 6 seam convert -s pcm-s16le-stereo --from bin --count cut.wav
    prints 6 seam convert -s pcm-s16le-stereo --header-bytes 0 --count cut.wav
}

@test "records and text that only start like a WAV file are read whole" {
    schema '"name": "bytes"'
    printf 'RIFF1234WAVX' >in
    reads '82 / 73 / 70 / 70 / 49 / 50 / 51 / 52 / 87 / 65 / 86 / 88' in -s s.json
    printf RI >in
    reads '82 / 73' in -s s.json
    lines_of in.csv RIFF,abcWAVE,long_name 1,2,3
    prints 1 seam convert --count in.csv
}

@test "a login in 2040 has a positive time" {
    files "Path('wtmp').write_bytes(struct.pack('<340xI40x', 2208988800))"
    prints 'ut_tv.tv_sec / 2208988800' seam convert -s utmp --select ut_tv.tv_sec wtmp
}
