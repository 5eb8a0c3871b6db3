#!/usr/bin/env bats
# More than 2^32 rows, and more than 4 GiB. The files are sparse or compressed, so they take little of the disk.
load ../helpers/common

WRAP=$((1 << 32))

setup() {
    ! is_sanitized || skip "too slow under sanitizers"
    cd "$BATS_TEST_TMPDIR" || return
    # 5, then zeros up to record WRAP + 10, then 3 3 9.
    BYTES=bytes.bin
    printf '\x05' >"$BYTES"
    truncate -s $((WRAP + 10)) "$BYTES"
    printf '\x03\x03\x09' >>"$BYTES"
}

needs_time() {
    [ -n "${SEAM_SLOW_TESTS:-}" ] || skip "slow; set SEAM_SLOW_TESTS=1"
}

@test "the rows, lengths, counts and sums of runs pass 2^32, and so does the place of an error" {
    refuses 1 "bytes.bin: record $((WRAP + 12)) (byte $((WRAP + 12))): --where" \
        seam runs -t x:u8 -k x -e 'zero=x == 0' --agg count:x,sum:zero --where '1 % (x - 9) <= 0' "$BYTES"
    diff .stdout <(printf '%s\n' x,row,length,x_count,zero_sum 5,0,1,1,0 \
        "0,1,$((WRAP + 9)),$((WRAP + 9)),$((WRAP + 9))" "3,$((WRAP + 10)),2,2,0")
}

@test "--limit and --count pass 2^32" {
    needs_time
    prints $((WRAP + 9)) seam compare 'x == 0' -t x:u8 --count --limit $((WRAP + 11)) "$BYTES"
}

@test "row numbers and running totals pass 2^32" {
    needs_time
    prints "row,x,one_scan / 0,5,1 / $((WRAP + 12)),9,$((WRAP + 13))" \
        seam scan -t x:u8 -e 'one=x < 10' -f one --row-number --where 'x > 3' "$BYTES"
}

@test "run ids pass 2^32" {
    needs_time
    prints "run / 0 / $((WRAP + 12))" seam flags -t x:u8 --when 'x < 10' --run-id --select run --where 'x > 3' "$BYTES"
}

@test "more than 4 GiB are written, and gzip's trailer wraps" {
    needs_time
    seam convert -t x:u8 "$BYTES" -o out.bin.gz
    gzip -dc out.bin.gz | cmp - "$BYTES"
    prints $((WRAP + 13)) seam convert -t x:u8 --count out.bin.gz
}

@test "a CSV file of more than 4 GiB is read to its end" {
    needs_time
    "$PYTHON" -c '
with open("in.csv", "wb") as file:
    file.write(b"x,hole\n")
    for x in range(1, 4101):
        file.write(b"%d," % x)
        file.seek(1 << 20, 1)
        file.write(b"\n")'
    prints "row,length,x_sum / 0,4100,$((4100 * 4101 / 2))" seam runs --agg sum:x in.csv
}

@test "line numbers pass 2^32" {
    needs_time
    head -n $((WRAP >> 8)) <(yes) | zstd >lines
    { for _ in {1..256}; do cat lines; done && printf 'y\ny,y\n' | zstd; } >in.csv.zst
    refuses 1 "in.csv.zst:$((WRAP + 2)): *2 cells" seam convert --count in.csv.zst
}

@test "a window of time that passes the limit is an error at that record" {
    needs_time
    head -c 100000001 /dev/zero >same.bin
    refuses 1 'record 100000000 *the window has more than 100000000 records' \
        seam compare -t x:u8 'rolling_max(x, 1, x) > 0' --count same.bin
}
