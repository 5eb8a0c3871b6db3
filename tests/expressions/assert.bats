#!/usr/bin/env bats
# --assert.
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    lines_of in.csv k,x a,1 b,9 a, a,4 b,7 b,2
}

@test "--assert stops at the first record for which it is false, after the rows before it" {
    for rows in 1 2 1000; do
        refuses 4 'in.csv:7: --assert "x >= prev(x)" is false' seam convert --assert 'x >= prev(x)' --batch-rows $rows in.csv
        head -n 6 in.csv | diff - .stdout
    done
    prints 6 seam convert --assert 'x > 0' --count in.csv
    refuses 4 'in.csv:3: --assert "x < 9"' seam convert --assert 'x != 4' --assert 'x < 9' --count in.csv
    [ ! -s .stdout ]
    refuses 4 'in.csv:2' seam convert --assert false in.csv
}

@test "--assert tests records that are not written, in every command" {
    for command in convert diff scan 'flags -k k --filter' 'compare x<3 --filter' 'eval -e y=x' 'runs -k k' 'runs --while x<3'; do
        # shellcheck disable=SC2086
        refuses 4 'in.csv:6:' seam $command --where 'row() == 0' --assert 'x != 7' in.csv
    done
}

@test "--assert may use results, but in runs it is about records" {
    refuses 4 'in.csv:5:' seam scan -f x --assert 'x_scan <= 10' in.csv
    refuses 4 'in.csv:6:' seam scan -f x --before x=-10 --assert 'x > 0 and x_scan <= 10' in.csv
    refuses 4 'in.csv:7:' seam diff -f x -e 'fall=-x_diff' --assert 'fall < 5' in.csv
    refuses 4 'in.csv:7:' seam runs -k k --agg sum:x --assert 'x != 2' --select k,x_sum in.csv
    [ "$(<.stdout)" = $'k,x_sum\na,1\nb,9\na,4' ]
    refuses 2 '--assert: *no column is named "length"' seam runs -k k --assert 'length > 1' in.csv
}

@test "--assert keeps within groups, and within the runs of eval" {
    for command in diff scan runs; do
        refuses 4 'in.csv:6:' seam $command --by k --assert 'x >= prev(x)' --batch-rows 2 in.csv
    done
    prints 6 seam eval -k k -e y=x --assert 'not x - prev(x) > 0' --count in.csv
    refuses 4 'in.csv:3:' seam eval -e y=x --assert 'not x - prev(x) > 0' --count in.csv
}

@test "only the part that has the record fails" {
    { echo k,x && seq -f a,%g 300; } >long.csv
    for command in diff scan runs; do
        codes=
        for part in 0 1 2; do
            seam $command -k k --assert 'prev(x) != 150' --part $part/3 long.csv >/dev/null 2>>errors || codes+="$part:$? "
        done
        [ "$codes" = '1:4 ' ]
    done
    [ "$(sort -u errors)" = 'seam: long.csv:152: --assert "prev(x) != 150" is false' ]
}

@test "--assert must hold for every element, of zipped and binary records too" {
    printf '\1\2\3\4' >a.bin
    printf '\1\2\3\5' >b.bin
    refuses 4 'zipped record 1: --assert "a == b" is false' seam convert -t 'v:u8[2]' --zip a=a.bin --zip b=b.bin --assert 'a == b'
    head -c 32 /dev/zero >wide.bin && printf '\1' >>wide.bin && head -c 31 /dev/zero >>wide.bin
    refuses 4 'wide.bin: record 1 (byte 32)' seam convert -t 'v:u8[32]' --assert 'v == 0' --to bin wide.bin
    cmp .stdout <(head -c 32 /dev/zero)
}

@test "a false assertion leaves the output file as it was" {
    echo old >out.csv
    refuses 4 'in.csv:3' seam convert --assert 'x < 9' -o out.csv in.csv
    [ "$(<out.csv)" = old ]
    cp in.csv copy.csv
    refuses 4 'record 17' seam scan -t x:u8 --from bin --replace --assert 'x != 10' --in-place in.csv
    cmp in.csv copy.csv
}

@test "an assertion that cannot be computed is bad data" {
    refuses 1 'in.csv:2: --assert: *divisor of % is 0' seam convert --assert '5 % (x - 1) > 0' in.csv
    refuses 2 '--assert: *needs a condition' seam convert -t k:string --assert k in.csv
}
