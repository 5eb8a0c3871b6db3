#!/usr/bin/env bats
# --encoding. Input is spelt byte by byte, or made by Python's codecs.
load ../helpers/common

# encode CODEC: from UTF-8.
encode() {
    "$PYTHON" -c 'import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().decode().encode(sys.argv[1]))' "$1"
}

@test "names and cells are read in the encoding, and written as UTF-8" {
    printf 'caf\xe9,\x80\nth\xe9,1\nth\xe9,4\n' >in.csv
    prints 'café,€,€_diff / thé,1, / thé,4,3' seam diff --encoding windows-1252 -k café -f € in.csv
    # The second byte of this character is also the ASCII code of "|".
    prints 'a|b / ポ|1' seam convert --encoding shift_jis < <(printf 'a|b\n\x83\x7c|1\n')
}

@test "each UTF-16 file has its own byte order mark, which is not part of a name" {
    printf '\xff\xfex\0\n\0\x31\0\n\0' >little.csv
    printf '\xfe\xff\0x\0\n\0\x34\0\n' | gzip >big.csv.gz
    prints 'x,x_diff / 1, / 4,3 / 1,-3' seam diff -f x --encoding utf-16 little.csv big.csv.gz little.csv
    prints 'x / 1' seam convert --select x --encoding UTF-16LE little.csv
}

@test "a large file is converted whole, wherever its reads end" {
    { echo name,n && seq -f '日本語😀,%g' 100000; } >expected
    encode gb18030 <expected >in.csv
    seam convert --encoding gb18030 --threads 3 in.csv | cmp - expected
}

@test "a last letter that might have taken an accent is not lost" {
    prints 'x / ba' seam convert --encoding cp1258 < <(printf 'x\nba')
}

@test "invalid or unfinished text is an error with its line and byte, after the rows before it" {
    for line_end in '\n' '\r'; do
        printf "%b$line_end" x '\xe9' 'a\x81' b >in.csv
        refuses 1 'in.csv:3: the text at byte 5 is not valid cp1252' seam convert --encoding cp1252 in.csv
        [ "$(tr '\r' '\n' <.stdout)" = $'x\né' ]
    done
    { seq 100000 && printf '\xff\n'; } >in.csv
    refuses 1 'in.csv:100001: the text at byte 588895 is not valid utf-8' seam convert --encoding utf-8 in.csv
    cmp .stdout <(seq 100000)
    printf '\xff\xfex\0\n\0\x31\0\n\0\x3d\xd8' >in.csv
    refuses 1 'in.csv:3: the file ends inside the utf-16 character at byte 10' seam convert --encoding utf-16 in.csv
    [ "$(<.stdout)" = $'x\n1' ]
}

@test "an unknown encoding is exit 2" {
    refuses 2 '--encoding: "klingon" is not known; iconv -l' seam convert --encoding klingon /dev/null
}

@test "binary input is left as it is" {
    printf 'x\n\xe9\n' >in.csv
    printf '\xe9' >in.bin
    prints 'a,b / é,233' seam convert --encoding latin1 --zip a=in.csv --zip b=in.bin -t b=x:u8
}

@test "a message shows controls, and bytes that are not UTF-8, as escapes" {
    printf 'x\n\xc3\xa9\xed\xa0\x80\xe0\x80\x80\xc2\x9b\n' >in.csv
    refuses 1 'in.csv:2: ' seam diff -t x:u8 in.csv
    grep -qF '"é\xED\xA0\x80\xE0\x80\x80\u{9B}"' .stderr
}
