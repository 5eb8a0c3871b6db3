#!/usr/bin/env bats
# --op with an expression of a and b, in diff, scan and runs.
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    lines_of keyed.csv k,x a,2 a, a,3 b,4 a,5 b,7
}

@test "a state of two fields composes affine maps" {
    lines_of in.csv m,c 1,100 2,10 0.5,-5 3,0
    local op=(--op 'm=a.m * b.m' --op 'c=a.c * b.m + b.c')
    for rows in 1 3 100; do
        prints 'c_scan / 100 / 210 / 100 / 300' seam scan "${op[@]}" -t m:f64,c:f64 --select c_scan --batch-rows $rows in.csv
    done
    prints 'c_scan / 100 / 210 / 100 / 300' seam scan "${op[@]}" -f c --only in.csv
    prints 'row,length,m_op,c_op / 0,4,3,300' seam runs "${op[@]}" in.csv
}

@test "a state of four fields, three of them lets, finds the best sum of neighbours" {
    lines_of in.csv x 3 -4 5 -1 2 -6 4
    prints 'best_scan / 3 / 3 / 5 / 5 / 6 / 6 / 6' seam scan -e 'best=max(x, 0)' -e pre=best -e suf=best \
        --op 'x=a.x + b.x' --op 'best=max(a.best, b.best, a.suf + b.pre)' --op 'pre=max(a.pre, a.x + b.pre)' \
        --op 'suf=max(b.suf, a.suf + b.x)' --select best_scan in.csv
}

@test "scan passes over missing operands, and restarts with each run and group" {
    prints 'x_scan / 2 / "" / 6 / 4 / 5 / 7' seam scan -k k --op 'a * b' --only keyed.csv
    prints 'x_scan / 2 / "" / 6 / 4 / 30 / 28' seam scan --by k --op 'a * b' --only keyed.csv
    prints 'x_scan / "" / "" / 2 / "" / 6 / 4' seam scan --by k --op 'a * b' --exclusive --only keyed.csv
}

@test "runs names its results x_op, puts them after those of --agg, and needs no key" {
    prints 'k,row,length,x_sum,x_op / a,0,4,10,30 / b,3,2,11,28' seam runs --by k --op 'a * b' --agg sum:x keyed.csv
    prints 'row,length,x_op / 0,6,840' seam runs -f x --op 'a * b' keyed.csv
    prints 'row,length,x_op / 3,3,140' seam runs --while 'x > 3' --op 'a * b' keyed.csv
    lines_of gaps.csv k,x a, b,2
    prints 'k,x_op / a, / b,2' seam runs -k k -f x --op 'a * b' --select k,x_op gaps.csv
    refuses 2 '-f goes with --op' seam runs -f x keyed.csv
}

@test "in diff, a is the earlier record, and other columns are those of the row itself" {
    lines_of in.csv a,dt 10,1 14,2 5,3
    prints 'a_diff / "" / 4 / -9' seam diff -f a --op 'b - a' --only in.csv
    prints 'a_diff / 4 / -9 / ""' seam diff -f a --op 'b - a' --right --only in.csv
    prints 'a_diff / 10 / 2 / -3' seam diff -f a --op '(b - a) / dt' --edge keep --only in.csv
    prints 'a_diff / 0 / 0 / 50' seam diff -f a --op 'a * b' --lag 2 --edge zero --only in.csv
    prints 'a_diff / up / down' seam diff -f a --op 'if(b > a, "up", "down")' --edge drop --only in.csv
    lines_of times.csv t 2024-03-01T00:00:00Z 2024-03-01T00:01:30Z
    prints 't_diff / "" / 90' seam diff -f t --op 'b - a' --only times.csv
    seam diff -t 't:timestamp(s)' -f t --op 'b - a' --only --fill -1 times.csv -o out.npy
    prints 't_diff / -1 / 90' seam convert out.npy --to csv
}

@test "an untyped column's state is i64 or f64 by its first rows, and f64 if the operator can give a float" {
    lines_of in.csv n,y 9007199254740993,0.5 2,0.25
    prints 'n_scan,y_scan / 9007199254740993,0.5 / 9007199254740995,0.75' seam scan --op 'a + b' --only in.csv
    lines_of sides.csv x 3 4 12
    prints 'x_scan / 3 / 5 / 13' seam scan --op 'hypot(a, b)' --only sides.csv
}

@test "a late fraction in a state of i64 names -t, which then works" {
    { echo x && repeated $'1\n' 1000 && echo 0.5; } >in.csv
    refuses 1 'in.csv:1002: *use -t x:f64' seam runs --op 'a + b' in.csv
    prints 'x_op / 1000.5' seam runs --op 'a + b' -t x:f64 --select x_op in.csv
}

@test "an overflow names its line and --wrap, which then wraps" {
    lines_of in.csv x 4294967296 3 4294967297
    refuses 1 'in.csv:4: column "x": *position 3*use --wrap' seam scan --op 'a * b' in.csv
    refuses 1 'in.csv:4: *use --wrap' seam runs --op 'a * b' in.csv
    prints 'x_op / 12884901888' seam runs --op 'a * b' --wrap --select x_op in.csv
    lines_of large.csv x 9223372036854775808 1
    prints 'x_op / 9223372036854775809' seam runs --op 'a + b' -t x:u64 --select x_op large.csv
}

@test "--before starts the scan, even from a total that its field cannot hold" {
    lines_of in.csv x 2 3
    prints 'x / 20 / 60' seam scan --op 'a * b' --before x=10 --replace in.csv
    prints 'x_scan / 1 / 3' seam scan --op 'a * b' --before x=0.5 --only in.csv
    prints 'x_scan / 1000 / 2000' seam scan -t x:u8 --op 'a * b' --before x=1000 --exclusive --only in.csv
}

@test "--replace keeps the types of binary records, or refuses" {
    lines_of in.csv x,y 200,1.5 3,2 2,4
    seam convert -t x:u8,y:f32 in.csv -o in.bin
    seam scan -t x:u8,y:f32 --op 'a * b' --replace in.bin -o out.bin
    prints 'x,y / 200,1.5 / 88,3 / 176,12' seam convert -t x:u8,y:f32 out.bin --to csv
    seam diff -t x:u8,y:f32 --op 'b - a' --replace in.bin -o out.bin
    prints 'x,y / 200,1.5 / 59,0.5 / 255,2' seam convert -t x:u8,y:f32 out.bin --to csv
    refuses 2 '--replace: the result is f64' seam scan -t x:u8,y:f32 -f x --op 'hypot(a, b)' --replace in.bin -o out.bin
}

@test "an operator that is not associative is refused, and the recurrence that the message names works" {
    lines_of in.csv x 1 2 4
    for op in 'a - b' '(a + b) / 2' 'max(a + b, 0)' 'a * 31 + b' 'a < b' 'a ** b'; do
        refuses 2 'not associative*eval -e*prev(s)' seam scan -f x --op "$op" in.csv
    done
    refuses 2 'not associative' seam runs -f x --op 'a - b' in.csv
    prints 's / 1 / -1 / -5' seam eval -e 's=coalesce(prev(s) - x, x)' --only in.csv
}

@test "the first records show what generated values miss, at any batch size" {
    lines_of in.csv x,y 5000,1 , 5000,2 5001,3
    for rows in 1 2 100; do
        refuses 2 'For (5000, 1), (5000, 2) and (5001, 3), * (10000, -4), * (10000, 2)' \
            seam scan --op 'x=min(a.x + b.x, 10000)' --op 'y=a.y - b.y' --batch-rows $rows in.csv
        refuses 2 'not associative' seam scan -f x --op 'if(a == 5000, b + 1, b)' --batch-rows $rows in.csv
    done
}

@test "sound operators pass, whatever their rounding" {
    lines_of floats.csv x 0.1 359.7 0.2 1e15 -1e15 1e-200 1e-200 1e300 0 0.3
    lines_of whole.csv x 1 0 1 1
    for op in 'a * b' 'a + b' '(a + b) % 360' 'hypot(a, b)' 'log(exp(a) + exp(b))' 'a + b - a * b' 'a * b / (a + b)' a b; do
        prints 10 seam scan --op "$op" --count floats.csv
    done
    for op in 'a * b % 1000003' 'a | b' 'a != b' 'a and b' 'if(abs(b) > abs(a), b, a)'; do
        prints 4 seam scan --op "$op" --count whole.csv
    done
}

@test "a slow pipe gets its first results before its thousandth row" {
    mkfifo in out
    seam scan --op 'a * b' --only --no-header-out --backend cpu <in >out 3>&- &
    exec 7>in 8<out
    printf '%s\n' x 2 3 >&7
    read -r -t 30 first <&8
    read -r -t 30 second <&8
    exec 7>&-
    wait $!
    [ "$first $second" = '2 6' ]
}

@test "an operator on a column of times is refused, however the column came to be one" {
    lines_of in.csv t,x 2024-03-01,1 2024-03-02,2
    for command in scan runs; do
        for type in 'timestamp(s)' 'timestamp(ns)' 'timestamp(d)'; do
            refuses 2 'needs a number, not a time' seam $command -f t -t "t:$type" --op 'a + b' in.csv
        done
        refuses 2 'needs a number, not a time' seam $command -t 't:timestamp(d)' -e u=t -f u --op 'max(a, b)' in.csv
        refuses 2 'needs a number, not a time' seam $command -t 't:timestamp(d),x:i32' --op 'x=a.x + b.x' --op t=b.t in.csv
    done
}

@test "a wrong operator is refused with its cause" {
    refuses 2 '"product" is not one of add|*nor an expression of a and b' seam scan --op product keyed.csv
    refuses 2 'no "a", only a.x, b.x' seam scan --op 'x=a * b' keyed.csv
    refuses 2 'no "a.x", only a, b' seam scan --op 'a.x * b.x' keyed.csv
    refuses 2 'write each as NAME=EXPR' seam scan --op 'a + b' --op 'a * b' keyed.csv
    refuses 2 '"x" is given twice' seam scan --op 'x=a.x' --op 'x=b.x' keyed.csv
    refuses 2 'can use only them and numbers' seam scan --op 'a + b + x' keyed.csv
    refuses 2 'b cannot go within prev' seam diff --op 'a + prev(b)' keyed.csv
    refuses 2 'may not give a missing value' seam scan --op 'a + b + null' keyed.csv
    refuses 2 'needs a number, not text' seam scan --op 'if(a > b, "x", "y")' keyed.csv
}

@test "--dump-kernel shows the operator within the one kernel" {
    run -0 seam scan -t x:i64 --op 'a * b % 1000003' --dump-kernel keyed.csv
    [[ $output == *'State combine('*MUL_I64_I64*'modulo_by<1000003u>'*'Scan<'* && $output != *'The next kernel'* ]]
}

@test "bench times an operator in scan and runs" {
    for command in scan runs; do
        run -0 seam bench $command -t k:i32,v:i32 -k k -f v --op 'a * b % 1000003' --size 80000 --repeat 1 --json
        [[ $output == *'"primitive":"'$command'"'*'"rows":10000'* ]]
    done
}

@test "only an operator that cannot overflow on its fields' types goes without the test for that" {
    lines_of in.csv x 4294967295 4294967295
    run -0 seam scan -t x:i32 --op 'a * b % 1000003' --dump-kernel in.csv
    [[ $output != *OVERFLOWS* ]]
    refuses 1 'in.csv:3: *does not fit i64' seam scan -t x:u32 --op 'a * b % 1000003' in.csv
    lines_of small.csv x 100 100 100 100 100 100 100 100 100 100
    refuses 1 'small.csv:11: *does not fit i64' seam scan -t x:i8 --op 'a * b' small.csv
    refuses 1 'small.csv:2: *does not fit i64' seam scan -t x:i8 --op 'a * b % 7' --before x=9000000000000000000 small.csv
}

@test "an operator is tried even if its fields come from an aggregate, or from prev under --by" {
    lines_of in.csv k,x a,1 a,2 a,4
    refuses 2 'not associative' seam scan -e 'y=cumsum(x)' --op 'x=a.x + b.x' --op 'y=a.y - b.y' in.csv
    refuses 2 'not associative' seam scan --by k -e 'y=prev(x)' --op 'x=a.x + b.x' --op 'y=a.y - b.y' in.csv
    prints 'y_scan / 1 / 5 / 27' seam scan -e 'y=cumsum(x)' --op 'x=a.x * b.x' --op 'y=a.y * b.x + b.y' --select y_scan in.csv

    # This one is associative only for flags of 0 and 1, which an earlier command shows that they are.
    local restarting=(--op 'f=max(a.f, b.f)' --op 'x=if(b.f == 1, b.x, a.x + b.x)' --select x_scan)
    refuses 2 'in an earlier command' seam scan -e 'f=cumsum(x) % 3 % 2' "${restarting[@]}" in.csv
    seam eval -e 'f=cumsum(x) % 3 % 2' in.csv >flagged.csv
    prints 'x_scan / 1 / 3 / 4' seam scan "${restarting[@]}" flagged.csv
}
