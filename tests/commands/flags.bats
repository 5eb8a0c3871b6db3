#!/usr/bin/env bats
# seam flags: where runs start and end.

load ../helpers/common

# Runs of 2, 1 and 3 records. The third run has the same key as the first run.
three_runs() {
    lines_of in.csv k,n a,0 a,1 b,2 a,3 a,4 a,5
}

@test "flags marks the first and last record of each run, wherever the batches are cut" {
    three_runs
    for rows in 1 2 1000; do
        prints 'k,n,head,tail / a,0,1,0 / a,1,0,1 / b,2,1,1 / a,3,1,0 / a,4,0,0 / a,5,0,1' \
            seam flags -k k --batch-rows "$rows" in.csv
    done
}

@test "--heads and --tails each pick one flag" {
    three_runs
    prints 'head / 1 / 0 / 1 / 1 / 0 / 0' seam flags -k k --heads --only in.csv
    prints 'tail / 0 / 1 / 1 / 0 / 0 / 1' seam flags -k k --tails --only in.csv
}

@test "--filter writes the flagged records without flags, and --count implies it" {
    three_runs
    prints 'k,n / a,1 / b,2 / a,5' seam flags -k k --tails --filter in.csv
    prints 5 seam flags -k k --count in.csv
}

@test "a lone record is both a head and a tail" {
    lines_of in.csv k a
    prints 'k,head,tail / a,1,1' seam flags in.csv
}

@test "with no key the whole record is the key" {
    lines_of in.csv a,b 1,x 1,x 1,y 2,y 2,y
    prints 'a,b / 1,x / 1,y / 2,y' seam flags --heads --filter in.csv
}

@test "a change in any key is a boundary, and keys do not run into each other" {
    lines_of in.csv a,b,n ab,c,1 ab,c,2 a,bc,3 a,b,4
    prints 'head / 1 / 0 / 1 / 1' seam flags -k a,b --heads --only in.csv
}

@test "an untyped key is text, and a declared one is a value" {
    lines_of in.csv k 007 7 '"7"' 7.0
    prints 'head / 1 / 1 / 0 / 1' seam flags -k k --heads --only in.csv
    prints 'head / 1 / 0 / 0 / 0' seam flags -k k -t k:i32 --heads --only in.csv
}

@test "as keys NaN equals NaN, -0 equals 0, and missing equals only missing" {
    lines_of in.csv k,n nan,1 -nan,2 0,3 -0,4 ,5 ,6 0,7
    prints 'head / 1 / 0 / 1 / 0 / 1 / 0 / 1' seam flags -k k -t k:f64 --heads --only in.csv
}

@test "NA is a key like any other, but a --null cell is missing" {
    lines_of in.csv k,n NA,1 null,2 ,3 -,4
    prints 'head / 1 / 1 / 1 / 0' seam flags -k k --null - --heads --only in.csv
}

@test "long text keys differ by their last byte, or by their length" {
    long=$(printf '%0300d' 0)
    lines_of in.csv k "${long}a" "${long}a" "${long}b" "$long"
    prints 'head / 1 / 0 / 1 / 1' seam flags --heads --only in.csv
}

@test "padding, bytes after a NUL and the spelling of true are no part of a binary key" {
    #       b   pad n       tag
    printf '\x01\xaa\x05\x00a\0XX' >in.bin
    printf '\x02\xbb\x05\x00a\0YY' >>in.bin
    printf '\x01\xbb\x05\x00ab\0Y' >>in.bin
    prints 'head / 1 / 0 / 1' seam flags -t 'b:bool,n:u16,tag:char[4]' --heads --only in.bin
}

@test "a nested record is a key of all its leaves" {
    lines_of in.csv pos.x,pos.y,post 1,1,a 1,1,b 1,2,b 2,2,b
    prints 'head / 1 / 0 / 1 / 1' seam flags -k pos --heads --only in.csv
}

@test "--before and --after continue a run when their key is the same, and only then" {
    lines_of in.csv k '"x,y"' b
    prints 'head,tail / 0,1 / 1,0' seam flags --before 'k="x,y"' --after k=b --only in.csv
    prints 'head,tail / 1,1 / 1,1' seam flags --before k=b --after k=c --only in.csv
}

@test "the last record within --limit is a tail" {
    three_runs
    prints 'tail / 0 / 1 / 1 / 1' seam flags -k k --tails --limit 4 --only in.csv
}

@test "--run-id numbers the runs from 0, wherever the batches are cut" {
    three_runs
    for rows in 1 2 1000; do
        prints 'head,tail,run / 1,0,0 / 0,1,0 / 1,1,1 / 1,0,2 / 0,0,2 / 0,1,2' \
            seam flags -k k --run-id --only --batch-rows "$rows" in.csv
    done
}

@test "--filter keeps the run id, which starts at 0 even if --before continues the run" {
    three_runs
    prints 'k,n,run / b,2,1 / a,3,2' seam flags -k k --heads --run-id --filter --before k=a in.csv
}

@test "with --when and no -k there is no key, and --where may pick a run" {
    three_runs
    prints 'n / 4 / 5' seam flags --when 'n % 4 == 0' --run-id --where 'run == 1' --select n in.csv
}
