#!/usr/bin/env bats
# --in-place, for diff and scan.
load ../helpers/common

# A header of 2 bytes, three records of a u8, a byte of padding and a u16, and one byte more.
LAYOUT=(-t 'tag:u8,t:u16' --header-bytes 2 --limit 3)

make_log() {
    printf 'HDa.\x0a\x00b,\x0d\x00c;\x0c\x00!' >log.bin
}

@test "diff --in-place changes only its field, and scan --in-place brings back the same bytes" {
    make_log
    cp log.bin original
    for rows in 1 2 1000; do
        seam diff -f t --in-place "${LAYOUT[@]}" --batch-rows "$rows" log.bin >printed
        cmp <(printf 'HDa.\x0a\x00b,\x03\x00c;\xff\xff!') log.bin # 10, 13 - 10, and 12 - 13 wrapped
        seam scan -f t --in-place "${LAYOUT[@]}" --batch-rows "$rows" log.bin >>printed
        cmp original log.bin
        [ ! -s printed ]
    done
}

@test "--in-place keeps the file's mode, and edits what a symbolic link points to" {
    make_log
    chmod 640 log.bin
    ln -s log.bin link.bin
    seam diff -f t --in-place "${LAYOUT[@]}" link.bin
    [ -L link.bin ]
    [ "$(stat -c %a log.bin)" = 640 ]
    prints 't / 10 / 3 / 65535' seam convert --select t "${LAYOUT[@]}" log.bin
}

@test "a failure under --in-place leaves the file as it was, and no other" {
    mkdir logs
    printf '\x01\x00\x02\x00\x03' >logs/cut.bin
    refuses 1 'ends inside a record' seam diff --in-place -t x:u16 --batch-rows 1 logs/cut.bin
    cmp <(printf '\x01\x00\x02\x00\x03') logs/cut.bin
    [ "$(ls -A logs)" = cut.bin ]
}

@test "--in-place refuses whatever would change the rows, the columns or the format" {
    make_log
    cp log.bin original
    for clash in --only '--select t' '--where t>0' '--edge drop' --count --row-number '-o out.bin' '--to csv'; do
        read -ra words <<<"$clash"
        refuses 2 "--in-place*cannot go with ${words[0]}" seam diff -f t --in-place "${LAYOUT[@]}" "${words[@]}" log.bin
    done
    cmp original log.bin
}

@test "--in-place needs one regular binary file" {
    make_log
    lines_of in.csv x 1
    mkfifo pipe.bin
    refuses 2 'one regular file' seam diff --in-place --from bin -t x:u8 <log.bin
    refuses 2 'one regular file' seam diff --in-place --from bin -t x:u8 /dev/stdin <log.bin
    refuses 2 'one regular file' seam diff --in-place -t x:u8 log.bin log.bin
    refuses 2 'one regular file' seam scan --in-place -t x:u8 pipe.bin
    refuses 2 'in.csv is read as text' seam diff --in-place in.csv
    refuses 2 'absent.bin' seam diff --in-place -t x:u8 absent.bin
    [ ! -e absent.bin ]
}
