#!/usr/bin/env bats
# --part. The differential test also runs a share of its cases in parts.
load ../helpers/common

# in_parts N ARGUMENT...: the outputs of all N parts, each followed by a line "-".
in_parts() {
    for ((k = 0; k < $1; k++)); do
        seam "${@:2}" --part "$k/$1" || return
        echo -
    done
}

joined() {
    for ((k = 0; k < $1; k++)); do
        seam "${@:2}" --part "$k/$1" || return
    done
}

@test "a part writes the rows that start in its share, and only the first has a header" {
    lines_of in.csv x 1 3 6 7 9 9
    prints 'x,x_diff / 1, / 3,2 / - / 6,3 / 7,1 / - / 9,2 / 9,0 / -' in_parts 3 diff in.csv
    prints 'row,x,head,tail / 0,1,1,1 / 1,3,1,1 / 2,6,1,1 / - / 3,7,1,1 / 4,9,1,0 / 5,9,0,1 / -' \
        in_parts 2 flags --row-number in.csv
    prints '2 / - / 2 / - / 1 / -' in_parts 3 flags --heads --count in.csv
}

@test "a run belongs to the part that holds its head" {
    lines_of in.csv k a b b b b c
    prints 'k,row,length / a,0,1 / b,1,4 / - / - / c,5,1 / -' in_parts 3 runs in.csv
    printf '\1\1\1\1\1\1' >in.bin
    prints 'row,length,v_sum / 0,6,6 / - / - / -' in_parts 3 runs -t v:u8 --agg sum:v in.bin
}

@test "a scan starts from the rows of earlier parts, and --before and --after stay at the ends" {
    lines_of in.csv k,x a,1 a,2 a,3 b,4
    prints 'x_scan / 1 / - / 3 / - / 6 / - / 4 / -' in_parts 4 scan -k k -f x --only in.csv
    prints 'x_scan / 101 / 103 / - / 106 / 110 / -' in_parts 2 scan -f x --only --before x=100 in.csv
    prints 'x_diff / -1 / -1 / - / -1 / -5 / -' in_parts 2 diff -f x --right --only --after x=9 in.csv
}

@test "the piece of a run that a part sees cannot fail it" {
    lines_of in.csv k,x a,-9223372036854775807 a,9223372036854775807 a,9223372036854775807 b,0000000000000000001
    prints 'x_sum / 9223372036854775807 / 1' joined 4 runs -k k -t x:i64 --agg sum:x --select x_sum in.csv
}

@test "parts join to the whole, through quoted line ends, comments, blank rows and several files" {
    "$PYTHON" "$HELPERS/part_check.py" "$SEAM_BUILD/tests/batch_driver" 1 12
}

@test "parts join to the whole where a device parses and prints" {
    needs_pretend_gpu
    SEAM_BACKEND=cuda "$PYTHON" "$HELPERS/part_check.py" "$SEAM_BUILD/pretend/tests/batch_driver" 2 4
}

@test "a file whose every line can open or close a quote is read from its start" {
    { echo t && repeated $'"\n' 20000; } >in.csv
    prints '3334 / - / 3333 / - / 3333 / -' in_parts 3 convert --count in.csv
}

@test "binary parts keep each file's header, and all past --limit, once" {
    printf 'HH\1\3\6' >a.bin
    printf 'JJ' >b.bin
    printf 'KK\7\11rest' >c.bin
    for count in 1 2 5 9; do
        joined $count diff -t v:u8 --header-bytes 2 --limit 5 --replace --to bin [abc].bin |
            cmp - <(printf 'HH\1\2\3JJKK\1\2rest')
        joined $count scan -t v:u8 --header-bytes 2 --limit 5 --replace --to bin [abc].bin |
            cmp - <(printf 'HH\1\4\12JJKK\21\32rest')
    done
}

@test "NPY files are cut by their shapes" {
    "$PYTHON" -c 'import numpy; numpy.save("a", numpy.arange(3) ** 2); numpy.save("b", numpy.arange(3, 6) ** 2)'
    for count in 1 2 4 9; do
        prints 'value_diff / 1 / 3 / 5 / 7 / 9' joined $count diff --edge drop --only a.npy b.npy
    done
    truncate -s -8 a.npy
    refuses 1 'a.npy: record 2 (byte 144): the file ends here' joined 5 diff a.npy b.npy
}

@test "zipped files are cut at the same rows, and must still be of one length" {
    lines_of a.csv x 1 20000000 3 4
    lines_of b.csv y 1 2 3 400000000
    printf '\1\2\3\4\5' >c.bin
    prints 'match / 1 / 0 / 1 / 0' joined 3 compare 'a == b' --only --zip a=a.csv --zip b=b.csv
    refuses 1 'a.csv: the file ends after 4 records' joined 3 convert --zip a=a.csv --zip c=c.bin -t c=v:u8
}

@test "an error in a part names its place in the whole file" {
    { printf 'x,t\n1,"a\nb"\n' && seq -f %g,c 4 900 && echo oops,c; } >in.csv
    refuses 1 'in.csv:901: column "x": "oops" is not a number' seam diff -f x --part 3/4 in.csv
    refuses 1 'in.csv:890: *' seam eval -e 'y=1 % (x - 890)' --part 3/4 in.csv
    lines_of quote.csv x 1 '"2"x' 3 4 5 6 7 8
    refuses 1 'quote.csv:3: *after its closing quote' seam convert --row-number --part 1/2 quote.csv
    printf '12345678x' >in.bin
    refuses 1 'in.bin: record 4 (byte 8): the file ends inside a record' seam diff -t v:u16 --part 1/2 in.bin
}

@test "a part reads its share and its neighbours, not the file" {
    head -c 4000 /dev/zero >in.bin
    seam diff -t v:u32 --lag 3 --part 2/4 --stats in.bin 2>&1 >/dev/null | grep '"rows_out":250,"bytes_in":1012,'
    { echo x && seq 1000 1999; } >in.csv
    seam flags --part 2/4 --stats in.csv 2>&1 >/dev/null | grep '"rows_out":250,"bytes_in":1260,'
}

@test "compressed parts join to one archive" {
    lines_of in.csv x 1 3 6
    for k in 0 1 2 3; do
        seam diff --only --part $k/4 -o $k.csv.gz in.csv
    done
    cat ./?.csv.gz >all.gz
    prints 'x_diff / "" / 2 / 3' gzip -dc all.gz
}

@test "what cannot be split is refused by name" {
    lines_of in.csv k,x a,1
    gzip -k in.csv
    mkfifo pipe
    refuses 2 'standard input or a pipe' seam diff --part 0/2 <in.csv
    refuses 2 'pipe, which is a pipe' seam diff --part 0/2 pipe
    refuses 2 'pipe, which is a pipe' seam convert --part 0/2 --zip a=in.csv --zip b=pipe
    refuses 2 'in.csv.gz, which is compressed' seam diff --part 0/2 in.csv.gz
    refuses 2 'cannot go with --by' seam diff --by k --part 0/2 in.csv
    refuses 2 'cannot go with --encoding' seam diff --encoding latin1 --part 0/2 in.csv
    refuses 2 'cannot go with NPY output' seam diff -f x --only -o out.npy --part 0/2 in.csv
    refuses 2 'cannot go with --to table' seam diff --to table --part 0/2 in.csv
    refuses 2 'would replace the input' seam diff --part 0/2 -o ./in.csv in.csv
    refuses 2 'would replace the input' seam diff --from bin -t v:u8 --in-place --part 0/2 in.csv
    for part in 2/2 0/0 1 /2 1/ -1/2 1/2x ' 1/2' 1/99999999999999999999; do
        refuses 2 'is not K/N' seam diff --part "$part" in.csv
    done
}
