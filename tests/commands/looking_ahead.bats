#!/usr/bin/env bats
# Rows that wait for later ones: bfill, interp, a whole run's aggregate for each record, and looking ahead under --by.
# With --batch-rows 1, all but the first few of them wait in the temporary file. Slow pipes are in streaming.bats.
load ../helpers/common
load ../helpers/batches

# a is in rows 0, 2, 4 and 6, and b in 1, 3 and 5.
make_series() {
    lines_of in.csv g,t,x,s a,1,1,p b,2,10, a,3,, b,4,,a-longer-text a,5,5,q b,8,40, a,9,,
}

# writes_then_stops PATTERN 'a / b' ARGUMENT...: seam writes those lines, then fails on bad data, at any batch size.
writes_then_stops() {
    local rows
    for rows in 1 2 1000; do
        refuses 1 "$1" seam "${@:3}" --batch-rows "$rows" --threads 3
        diff <(printf '%s\n' "${2// \/ /$'\n'}") .stdout
    done
}

# Group 0 has the first row alone, so all the others wait. Theirs are the rows of one parity.
make_stray_group() {
    seq 3000 | awk 'BEGIN { print "g,x" } { print (NR == 1 ? 0 : 1 + NR % 2) "," NR }' >in.csv
}

@test "next, --right and --tails keep within a group, and the rows keep their order" {
    make_series
    in_any_batches 't,n,m / 1,3,q / 2,4, / 3,5, / 4,8, / 5,9, / 8,, / 9,,' \
        eval --by g -e 'n=next(t)' -e 'm=next(s, 2)' --select t,n,m in.csv
    in_any_batches 't,t_diff / 1,-4 / 2,-6 / 3,-6 / 4, / 5, / 8, / 9,' \
        diff --by g -f t --right --lag 2 --select t,t_diff in.csv
    lines_of in.csv g,k a,p b,p a,p b,q a,q b,q
    in_any_batches 'tail / 0 / 1 / 1 / 0 / 1 / 1' flags --by g -k k --tails --only in.csv
    in_any_batches 'head / 1 / 1 / 0 / 1 / 1 / 0' flags --by g -k k --only in.csv
    in_any_batches 'g,k / a,p / b,q' compare --by g 'k == next(k)' --filter in.csv
}

@test "bfill takes the nearest later value of the run, and leaves a gap that has none" {
    make_series
    in_any_batches 't,y,z / 1,1,p / 2,10,a-longer-text / 3,5,q / 4,40,a-longer-text / 5,5,q / 8,40, / 9,,' \
        eval --by g -e 'y=bfill(x)' -e 'z=bfill(s)' --select t,y,z in.csv
    lines_of in.csv k,x a, a,NaN a,2 a,NaN b, b,3
    in_any_batches 'k,y / a,2 / a,2 / a,2 / a,NaN / b,3 / b,3' eval -k k -e 'y=bfill(x)' --select k,y in.csv
}

@test "interp draws a straight line in t between the nearest values, and is missing at the ends" {
    make_series
    in_any_batches 'g,y / a,1 / b,10 / a,3 / b,20 / a,5 / b,40 / a,' eval --by g -e 'y=interp(x, t)' --select g,y in.csv
    lines_of in.csv t,x 2024-03-01, 2024-03-02,0.10 2024-03-02,NaN 2024-03-03T12:00, 2024-03-04,8.1
    in_any_batches 'row,y / 0, / 1,0.1 / 2,0.1 / 3,6.1 / 4,8.1' eval -e 'y=interp(x, t)' --only --row-number in.csv
    lines_of in.csv t,x 1,1 3, 2,2
    writes_then_stops 'in.csv:4:*the time falls' 'y / 1' eval -e 'y=interp(x, t)' --only in.csv
    lines_of in.csv t,x 1,1 , 2,2 ,3
    writes_then_stops 'in.csv:5:*the time is missing' 'y / 1 / 2' eval -e 'y=interp(x, t)' --only in.csv
}

@test "the whole-run form gives each record its run's value, in every command" {
    lines_of in.csv k,x a,1 a,2 a,6 b,4 b,8
    in_any_batches 'd,m,l / -2,2,6 / -1,2,6 / 3,2,6 / -2,6,8 / 2,6,8' \
        eval -k k -e 'd=x - mean(x)' -e 'm=median(x)' -e 'l=last(x)' --only in.csv
    in_any_batches 'k,x / a,6 / b,8' compare -k k 'x == max(x)' --filter in.csv
    in_any_batches 'k,x / a,6 / b,8' convert --where 'x > median(x)' in.csv
    in_any_batches 'd_scan / -2 / -3 / 0 / -2 / 0' scan -k k -e 'd=x - mean(x)' -f d --only in.csv
    in_any_batches 'x_diff / 4 / 4' diff -k k -f x --where 'x_diff == max(x_diff)' --only in.csv
    in_any_batches 'k,x,head / a,1,1 / a,2,0 / a,6,0' flags -k k --heads -e 'n=count(x)' --where 'n > 2' in.csv
    in_any_batches 'mad / 1 / 1 / 1 / 2 / 2' eval -k k -e 'mad=median(abs(x - median(x)))' --only in.csv
}

@test "a whole-run form in --when or --while covers the run of -k, and one in -k the whole input" {
    lines_of in.csv k,x a,1 a,2 a,6 b,4 b,8
    in_any_batches 'k,row,length / a,0,2 / a,2,1 / b,3,1 / b,4,1' runs -k k --when 'x > mean(x)' in.csv
    in_any_batches 'k,row,length / a,0,2 / b,3,1' runs -k k --while 'x < mean(x)' in.csv
    in_any_batches 'high,row,length / 0,0,2 / 1,2,1 / 0,3,1 / 1,4,1' runs -e 'high=x > mean(x)' -k high in.csv
}

@test "in runs, an aggregate may cover another, and a result may be used for each record" {
    lines_of in.csv k,x a,1 a,2 a,6 b,4 b,8
    in_any_batches 'k,v / a,14 / b,8' runs -k k -e 'v=sum((x - mean(x)) ** 2)' --select k,v in.csv
    in_any_batches 'k,row,length,m,n / a,0,3,3,1 / b,3,2,6,1' runs -k k -e 'm=mean(x)' -e 'n=sum(x > m)' in.csv
    in_any_batches 'k,row,length,d_max / a,0,3,3 / b,3,2,2' runs -k k -e 'd=x - mean(x)' --agg max:d in.csv
    in_any_batches 'x,y / 9,6 / 12,8' runs -k k -e 'x=sum(x)' -e 'y=max(x)' --select x,y in.csv
}

@test "an error names the first bad row, even one that waits, and the rows before the first that waits are written" {
    lines_of first.csv g,x,y a,1,1 a,2,1 '' b,3,1
    lines_of second.csv g,x,y a,4,0 a,bad,1
    writes_then_stops 'second.csv:3:*bad' 'n / 1 / 2' eval --by g -e 'n=next(x) - x' --only first.csv second.csv
    writes_then_stops 'second.csv:2:*divisor' 'n,r / 2,0' eval --by g -e 'n=next(x) + 0' -e 'r=1 % y' -t y:i32 --only \
        first.csv second.csv
    lines_of second.csv g,x,y b,4,0 a,5,1
    writes_then_stops 'first.csv:5:*divisor' 'r / 0 / 0' eval --by g -e 'r=1 % next(y)' -t y:i32 --only first.csv second.csv
    lines_of in.csv k,x a,1 b,9223372036854775807 b,1
    writes_then_stops 'in.csv:3:*does not fit i64' 's / 1' eval -k k -t x:i64 -e 's=sum(x)' --only in.csv
}

@test "aggregates in the --assert of runs restart with each run" {
    lines_of in.csv k,x a,1 a,2 b,4 b,8 b,9
    in_any_batches 2 runs -k k --assert 'count(x) <= 3 and cumcount(x) <= 3' --count in.csv
    refuses 4 'in.csv:4: --assert' seam runs -k k --assert 'count(x) < 3' in.csv
}

@test "constants and null may be filled and summed up" {
    lines_of in.csv t 1 2
    prints 't,a,b,c,d,e,f / 1,,,1,2,4,w / 2,,,1,2,4,w' seam eval -e 'a=interp(null, t)' -e 'b=bfill(null)' -e 'c=bfill(1)' \
        -e 'd=interp(2, t)' -e 'e=sum(2)' -e 'f=last("w")' in.csv
}

@test "--limit ends the runs that rows wait for" {
    lines_of in.csv x 1 3 bad
    in_any_batches 'm / 2 / 2' eval -e 'm=mean(x)' --limit 2 --only in.csv
}

@test "rows wait in a nameless file under TMPDIR only beyond the budget, and a folder that cannot take them is an error" {
    make_stray_group
    mkdir spare
    TMPDIR=$PWD/spare seam eval --by g -e 'n=next(x)' --only --row-number --batch-rows 4 in.csv >out
    diff out <(seq 0 2999 | awk 'BEGIN { print "row,n" } { print $1 "," ($1 && $1 < 2998 ? $1 + 3 : "") }')
    TMPDIR=$PWD/absent seam eval --by g -e 'n=next(x)' --only --row-number in.csv | cmp - out
    TMPDIR=$PWD/absent refuses 3 "$PWD/absent: cannot hold the rows that wait*No such file*set TMPDIR" \
        seam eval --by g -e 'n=next(x)' --batch-rows 4 in.csv -o kept.csv
    [ "${SEAM_BACKEND:-}" = cuda ] || TMPDIR=$PWD/spare refuses 3 "$PWD/spare: cannot hold the rows that wait*too large" \
        prlimit --fsize=20000 seam eval --by g -e 'n=next(x)' --batch-rows 4 in.csv -o kept.csv
    [ ! -e kept.csv ]
    rmdir spare
}

@test "binary files keep their own headers when their rows wait" {
    printf 'AA\001\002' >first.bin
    printf 'BB\006' >second.bin
    local rows
    for rows in 1 1000; do
        seam diff -t x:u8 --header-bytes 2 -f x --where 'x < max(x)' --replace --to bin --batch-rows "$rows" \
            first.bin second.bin | cmp - <(printf 'AA\001\001BB')
    done
}

@test "what cannot wait is refused by name" {
    make_series
    refuses 2 '--part cannot go with bfill, interp or a whole run' seam eval -e 'd=x - mean(x)' --part 0/2 in.csv
    refuses 2 '--by cannot use next' seam eval -e 'h=next(g)' --by h in.csv
    refuses 2 '--by cannot use an aggregate' seam eval -e 'h=bfill(s)' --by h in.csv
    refuses 2 'more than 32 functions that look ahead' seam eval -e "m=$(repeated 'max(' 33)x$(repeated ')' 33)" in.csv
    prints 'm / 40' seam eval -e "m=$(repeated 'max(' 32)x$(repeated ')' 32)" --only --where 'row() == 0' in.csv
}

@test "a group's first record is its next record's previous one" {
    lines_of in.csv g,x a,1 b,2 a,3 b,4 a,5
    in_any_batches 'y / 1 / 2 / 3 / 0 / 0' eval --by g -e 'y=coalesce(bfill(next(prev(x))), 0)' --select y in.csv
    in_any_batches 'y / 1 / 2 / 4 / 2 / 3' \
        eval --by g -e 'y=coalesce(next(prev(x)), 0) + coalesce(prev(x), 0)' --select y in.csv
}
