#!/usr/bin/env bats
# --by: interleaved groups. Slow pipes are in streaming.bats.
load ../helpers/common

BATCH_SIZES=(1 3 1000)
! is_sanitized || BATCH_SIZES=(3) # each start is slow there

# A is in rows 0, 2, 5 and 7, B in 1, 4 and 6, and C in 3.
make_trades() {
    lines_of in.csv sym,side,p A,buy,10 B,buy,50 A,buy,10.5 C,sell,7 B,sell,48 A,sell,12 B,sell,49 A,sell,11
}

# always_prints 'a / b' COMMAND...: as `prints`, wherever the batches are cut.
always_prints() {
    local rows
    for rows in "${BATCH_SIZES[@]}"; do
        prints "$@" --batch-rows "$rows" --threads 3
    done
}

# always_stops PATTERN 'a / b' COMMAND...: COMMAND writes those lines, then fails on bad data, at any batch size.
always_stops() {
    local rows
    for rows in 2 "${BATCH_SIZES[@]}"; do
        refuses 1 "$1" "${@:3}" --batch-rows "$rows" --threads 3
        diff <(printf '%s\n' "${2// \/ /$'\n'}") .stdout
    done
}

# groups_are '0 1 0' ARGUMENT...: checks the grouping. For each row, the list has the number of its group's first row.
groups_are() {
    always_prints "first / ${1// / / }" seam scan -e 'r=row()' -f r --op min --only --as first "${@:2}"
}

@test "diff takes the latest record of the same group, and keeps the order of the rows" {
    make_trades
    always_prints 'sym,side,p,p_diff / A,buy,10, / B,buy,50, / A,buy,10.5,0.5 / C,sell,7, / B,sell,48,-2 / A,sell,12,1.5 / B,sell,49,1 / A,sell,11,-1' \
        seam diff --by sym -f p in.csv
}

@test "--lag counts within the group, and each group has its own edge" {
    make_trades
    always_prints 'row,p_diff / 5,2 / 6,-1 / 7,0.5' seam diff --by sym -f p --lag 2 --edge drop --only --row-number in.csv
    always_prints 'p_diff / 10 / 50 / 10.5 / 7 / 48 / 12 / 49 / 1' seam diff --by sym -f p --lag 3 --edge keep --only in.csv
    prints 0 seam diff --by sym -f p --lag 100000 --edge drop --count in.csv
}

@test "-k and --when cut each group into runs, whatever lies between its records" {
    make_trades
    always_prints 'row,p_diff / 2,0.5 / 6,1 / 7,-1' seam diff --by sym -k side -f p --edge drop --only --row-number in.csv
    always_prints 'p_scan / 10 / 50 / 20.5 / 7 / 48 / 32.5 / 97 / 11' seam scan --by sym --when 'p < prev(p)' -f p --only in.csv
}

@test "rows that --where drops are still neighbours, and prev there looks into the group" {
    make_trades
    always_prints 'row,p_diff / 2,0.5 / 5,1.5 / 6,1' seam diff --by sym -f p --where 'p_diff > 0' --only --row-number in.csv
    always_prints 'row,p_scan / 4,98 / 7,43.5' seam scan --by sym -f p --where 'p < prev(p)' --only --row-number in.csv
}

@test "with no -f, the group's fields are left out as keys are" {
    lines_of in.csv g,k,x 1,5,10 2,5,20 1,5,13
    prints 'x_diff / "" / "" / 3' seam diff --by g -k k --only in.csv
    prints 'k_scan,x_scan / 5,10 / 5,20 / 10,23' seam scan --by g --only in.csv
}

@test "flags gives heads alone, and run ids count within each group" {
    make_trades
    always_prints 'head,run / 1,0 / 1,0 / 0,0 / 1,0 / 1,1 / 1,1 / 0,1 / 0,1' seam flags --by sym -k side --run-id --only in.csv
    always_prints 'sym,side,p / A,buy,10 / B,buy,50 / C,sell,7' seam flags --by sym -k sym --heads --filter in.csv
    prints 5 seam flags --by sym -k side --count in.csv
}

@test "with no boundary named, flags and runs compare whole records within the group" {
    lines_of in.csv x,g 1,a 1,b 1,a 2,b 2,a 2,b
    always_prints 'head / 1 / 1 / 0 / 1 / 1 / 0' seam flags --by g --only in.csv
    always_prints 'g,x,row,length / b,1,1,1 / a,1,0,2 / b,2,3,2 / a,2,4,1' seam runs --by g in.csv
}

@test "compare sees the group's earlier records" {
    make_trades
    always_prints 'match / "" / "" / 1 / "" / 0 / 1 / 1 / 0' seam compare 'p > prev(p)' --by sym --only in.csv
    always_prints 'row,sym,side,p / 4,B,sell,48 / 5,A,sell,12' seam compare 'side != prev(side)' --by sym --filter --row-number in.csv
}

@test "prev nests within the group, and row() stays the place in the whole input" {
    make_trades
    always_prints 'r,a,b,c / 0,,, / 1,,, / 2,0,, / 3,,, / 4,1,, / 5,2,0.5, / 6,4,-2, / 7,5,1.5,buy' \
        seam eval --by sym -e 'r=row()' -e 'a=prev(r)' -e 'b=prev(p - prev(p))' -e 'c=prev(prev(side), 2)' --only in.csv
}

@test "prev in eval stops at a boundary of its group, but not in --when" {
    make_trades
    always_prints 'q / "" / "" / 10 / "" / "" / "" / 48 / 12' seam eval --by sym --when 'side != prev(side)' -e 'q=prev(p)' --only in.csv
}

@test "a run is written when the next of its group begins, and the rest by their first rows" {
    make_trades
    always_prints 'sym,side,row,length,p_sum,p_last / B,buy,1,1,50,50 / A,buy,0,2,20.5,10.5 / C,sell,3,1,7,7 / B,sell,4,2,97,49 / A,sell,5,2,23,11' \
        seam runs --by sym -k side --agg sum:p,last:p in.csv
    always_prints 'sym,row / A,0 / B,4 / A,5' seam runs --by sym -k side --where 'length > 1' --select sym,row in.csv
}

@test "runs writes the group's fields first, and once" {
    make_trades
    prints 'side,sym,row,length / buy,A,0,2 / buy,B,1,1 / sell,C,3,1 / sell,B,4,2 / sell,A,5,2' seam runs --by side,sym -k sym in.csv
    prints 'side,sym,row,length / buy,A,0,1 / buy,B,1,1 / sell,C,3,1 / sell,B,4,1 / sell,A,5,1 / sell,B,6,1 / buy,A,2,1 / sell,A,7,1' \
        seam runs --by side -k sym,side in.csv
}

@test "with --agg and no boundary, each group is one run" {
    make_trades
    always_prints 'sym,row,length,p_min,p_mean,side_first / A,0,4,10,10.875,buy / B,1,3,48,49,buy / C,3,1,7,7,sell' \
        seam runs --by sym --agg min:p,mean:p,first:side in.csv
    prints 3 seam runs --by sym --agg min:p --count in.csv
}

@test "a run of --while ends at its own group's first record that fails the condition" {
    lines_of in.csv g,x a,1 b,2 c,0 a,3 b,0 c,4 a,0 b,5 c,6 d,0
    always_prints 'g,row,length,x_sum / b,1,1,2 / a,0,2,4 / c,5,2,10 / b,7,1,5' seam runs --by g --while 'x > 0' --agg sum:x in.csv
}

@test "scan keeps a total for each group, past missing values" {
    lines_of in.csv g,x a,3 b,10 a, b,nan a,1 b,20 a,2
    always_prints 'x_scan / 3 / 10 / "" / nan / 4 / 30 / 6' seam scan --by g -f x --only in.csv
    always_prints 'x_scan / 0 / 0 / "" / nan / 3 / 10 / 4' seam scan --by g -f x --exclusive --only in.csv
    always_prints 'x_scan / "" / "" / "" / nan / 3 / 10 / 1' seam scan --by g -f x --op min --exclusive --only in.csv
}

@test "scan fills text from the group's last value, as it was written" {
    lines_of in.csv g,w 'a,"x,y"' b, c,007 a, b,z c, a, b,
    always_prints 'g,w / a,"x,y" / b, / c,007 / a,"x,y" / b,z / c,007 / a,"x,y" / b,z' seam scan --by g -f w --op last --replace in.csv
}

@test "a group is remembered through thousands of others" {
    { echo g,x,w && echo rare,1,kept && seq 5000 | sed 's/.*/&,&,w&/' && seq 5000 | sed 's/.*/&,0,/' && echo rare,8,; } >in.csv
    for rows in 97 100000; do
        tuning=(--batch-rows "$rows" --threads 3 in.csv)
        prints 5000 seam diff --by g -f x --where 'x_diff == -(row() - 5000)' --count "${tuning[@]}"
        prints 'x_diff / 7' seam diff --by g -f x --where 'g == "rare"' --edge drop --only "${tuning[@]}"
        prints 'w_scan / w5000 / kept' seam scan --by g -f w --op last --where 'row() >= 10000' --only "${tuning[@]}"
        seam runs --by g --agg first:w,sum:x "${tuning[@]}" >out
        diff <(echo g,row,length,w_first,x_sum && echo rare,0,2,kept,9 && seq 5000 | sed 's/.*/&,&,2,w&,&/') out
    done
}

@test "untyped keys are text, with or without quotes, and declared ones are values" {
    lines_of in.csv g,x 7,1 007,1 '"7"',1 7.0,1 '"007"',1 ' 7,1'
    groups_are '0 1 0 3 1' --by g --limit 5 in.csv
    refuses 0 'note: *--trim' seam flags --by g -k x --heads --filter --count in.csv
    [ "$(<.stdout)" = 4 ]
    groups_are '0 0 0 0 0 0' --by g -t g:u8 in.csv
    lines_of in.csv g '3" nail' '"3"" nail"' '"3 nail"'
    groups_are '0 0 2' --by g in.csv
}

@test "missing keys are one group, apart from zero and from the text NA" {
    lines_of in.csv g,x ,1 0,1 '"",1' NA,1 -,1 NA,1
    groups_are '0 1 0 3 0 3' --by g --null - in.csv
    lines_of in.csv g,x ,1 0,1 nan,1 ,1
    groups_are '0 1 2 0' --by g -t g:f64 in.csv
}

@test "all NaNs are one group, as are both zeros, and runs writes the first of them" {
    # As f16: NaN, -0, 1, another NaN with its sign set, 0.
    printf '\x00\x7e\x00\x80\x00\x3c\x01\xfc\x00\x00' >in.bin
    groups_are '0 1 2 0 1' --by g -t g:f16 in.bin
    always_prints 'g,row,length / nan,0,2 / -0,1,2 / 1,2,1' seam runs --by g -t g:f16 in.bin
}

@test "bytes that are not part of a key's value do not count" {
    printf 'ab\0xabc\0ab\0yabcd' >text.bin
    groups_are '0 1 0 3' --by g -t 'g:char[4]' text.bin
    printf '\x01\x00\xff\x02' >bool.bin
    groups_are '0 1 0 0' --by g -t g:bool bool.bin
    printf '\x01p\x02\x00\x01p\x03\x00\x01q\x02\x00' >padded.bin
    groups_are '0 1 0' --by a,b -t a:u8,b:u16 padded.bin
}

@test "big-endian keys and fields are read as such" {
    echo '{"endian": "big", "fields": [{"name": "g", "type": "f16"}, {"name": "x", "type": "u16"}]}' >big.json
    # g is 0, a tiny number whose bytes reversed are -0, -0, and the tiny number again.
    printf '\x00\x00\x01\x00\x00\x80\x00\x05\x80\x00\x01\x02\x00\x80\x00\x04' >in.bin
    always_prints 'x_diff / "" / "" / 2 / -1' seam diff --by g -s big.json --only in.bin
}

@test "every element of an array is part of the key" {
    printf '%s' aaaaaaaaaaaaaaaaa aaaaaaaaaaaaaaaab baaaaaaaaaaaaaaaa aaaaaaaaaaaaaaaab aaaaaaaaaaaaaaaaa >in.bin
    groups_are '0 1 2 1 0' --by g -t 'g:u8[17]' in.bin
    groups_are '0 1 0 1 0' --by 'g[16]' -t 'g:u8[17]' in.bin
}

@test "long keys differ by their last byte, and are written whole" {
    long=$(printf '%070000d' 0)
    lines_of in.csv g,x "${long}a,1" "${long}b,2" "$long,4" "${long}a,8"
    always_prints "g,row,length,x_sum / ${long}a,0,2,9 / ${long}b,1,1,2 / $long,2,1,4" seam runs --by g --agg sum:x in.csv
}

@test "several fields make one key without running together" {
    lines_of in.csv a,b,x ab,c,1 a,bc,1 ,abc,1 abc,,1 a,bc,1 c,ab,1
    groups_are '0 1 2 3 1 5' --by a,b in.csv
    groups_are '0 1 2 3 1 5' --by b --by a in.csv
}

@test "a timestamp groups by instant, and a computed day by its date in UTC" {
    lines_of in.csv ts,x 2024-03-01T23:00Z,1 2024-03-02T01:00Z,2 2024-03-02T01:00+02:00,4 2024-03-02,8
    groups_are '0 1 0 3' --by ts -t 'ts:timestamp(s)' in.csv
    always_prints 'day,row,length,x_sum / 2024-03-01T00:00:00Z,0,2,5 / 2024-03-02T00:00:00Z,1,2,10' \
        seam runs -e 'day=floor(ts, 1d)' --by day --agg sum:x in.csv
}

@test "a computed key groups by its value, however that was written" {
    lines_of in.csv x 1.50 -1.5 2 1.5 2.0 -2e0 15e-1
    groups_are '0 0 2 0 2 2 0' -e 'size=abs(x)' --by size in.csv
    groups_are '0 1 0 0 0 1 0' -e 'sign=if(x < 0, "minus", "plus")' --by sign in.csv
}

@test "row() splits interleaved channels, across files too" {
    printf '\x0a\x64\x0b' >a.bin
    printf '\x62\x0e\x5f' >b.bin
    always_prints 's,s_diff / 10, / 100, / 11,1 / 98,-2 / 14,3 / 95,-3' seam diff -e 'ch=row() % 2' --by ch -t s:u8 a.bin b.bin
}

@test "groups carry on through files that order their columns differently, up to --limit" {
    lines_of a.csv g,x a,1 b,10
    lines_of none.csv x,g
    lines_of b.csv x,g 30,b 4,a bad,b
    always_prints 'g,x,x_diff / a,1, / b,10, / b,30,20 / a,4,3' seam diff --by g -f x --limit 4 a.csv none.csv b.csv
    always_prints 'g,row,length,x_last / a,0,1,1 / b,1,2,30' seam runs --by g --agg last:x --limit 3 a.csv none.csv b.csv
    prints 'g,row,length' seam runs --by g -k g none.csv
}

@test "the groups may come from one zipped file and the values from another" {
    lines_of g.csv name a b a b
    printf '\x01\x0a\x04\x1e' >x.bin
    always_prints 'g,x,x_scan / a,1,1 / b,10,10 / a,4,5 / b,30,40' seam scan --by g --zip g=g.csv --zip x=x.bin -t x=v:u8
}

@test "diff --in-place codes each group's steps, and scan --in-place brings back the same bytes" {
    printf 'Ha.\x0a\x00b,\x64\x00a;\x0d\x00b:\x63\x00a!\x0e\x00' >log.bin
    cp log.bin original
    for rows in "${BATCH_SIZES[@]}"; do
        options=(--by tag --in-place -t 'tag:u8,t:u16' --header-bytes 1 --batch-rows "$rows" log.bin)
        seam diff "${options[@]}"
        cmp <(printf 'Ha.\x0a\x00b,\x64\x00a;\x03\x00b:\xff\xffa!\x01\x00') log.bin # 10, 100, 13 - 10, 99 - 100, 14 - 13
        seam scan "${options[@]}"
        cmp original log.bin
    done
}

@test "the error is the first in the input, not the first of the first group" {
    max=9223372036854775807
    lines_of in.csv g,x "a,$max" '' "b,$max" a,0 b,-2 "a,$max" a,-2 b,bad
    always_stops 'in.csv:6: column "x": *does not fit i64' 'x_diff / "" / "" / -9223372036854775807' \
        seam diff --by g -t x:i64 --only in.csv
    always_stops 'in.csv:7: *does not fit i64' "x_scan / $max / $max / $max / 9223372036854775805" \
        seam scan --by g -t x:i64 --only in.csv
    always_stops 'in.csv:9: column "x": "bad" is not a number' 'match / "" / "" / 0 / 0 / 1 / 0' \
        seam compare 'x > prev(x)' --by g --only in.csv
}

@test "a failure in binary input names the record's place in its own file" {
    printf '\x01\x05\x02\x00' >a.bin
    printf '\x01\x00\x02\x07\x01\x03' >b.bin
    always_stops 'b.bin: record 1 (byte 2): *divisor' 'r / "" / "" / 0' seam eval --by g -e 'r=x % prev(x)' --only -t g:u8,x:u8 a.bin b.bin
}

@test "a key that cannot be read or computed is an error at its row" {
    lines_of in.csv g,x 1,5 2,6 1,7 0,8 x,9
    always_stops 'in.csv:6: column "g": "x" is not a number' 'x_diff / "" / "" / 2 / ""' seam diff --by g -t g:u8 --only in.csv
    always_stops 'in.csv:5: *divisor' 'x_diff / "" / 1 / 1' seam diff -e 'h=2 % g' --by h -f x --only in.csv
}

@test "after an error, the runs that had ended are written and the open ones are not" {
    lines_of in.csv g,k,x a,1,1 b,1,2 b,2,4 c,1,8 c,1,bad a,2,16
    always_stops 'in.csv:6: column "x": "bad"' 'g,k,row,length,x_sum / b,1,1,1,2' seam runs --by g -k k --agg sum:x in.csv
}

@test "a sum that overflows names its run's last row, after the runs that are due before it" {
    max=9223372036854775807
    lines_of first.csv g,k,x b,1,1 "a,1,$max" a,1,1
    lines_of second.csv g,k,x b,1,2 b,2,4 c,1,8 a,2,0 c,2,0
    summary=(seam runs --by g -k k --agg sum:x -t x:i64 --select 'g,x_sum')
    always_stops 'first.csv:4: *does not fit i64' 'g,x_sum / b,3' "${summary[@]}" first.csv second.csv
    always_stops 'first.csv:4: *does not fit i64' 'g,x_sum / b,1' "${summary[@]}" first.csv
    always_prints 'g,x_sum / b,3 / c,8 / b,4 / a,0 / c,0' "${summary[@]}" --where 'row != 1' first.csv second.csv
}

@test "records beyond the input are refused" {
    make_trades
    refuses 2 --by seam diff --by sym -f p --before sym=A,p=1 in.csv
    refuses 2 --by seam scan --by sym -f p --before sym=A,p=1 in.csv
    refuses 2 --by seam flags --by sym -k side --after sym=A,side=buy in.csv
}

@test "--by takes a field of one record, and a command that has neighbours" {
    make_trades
    refuses 2 --by seam diff -e 'g=prev(sym)' --by g -f p in.csv
    refuses 2 --by seam diff -e 'up=p > prev(p)' -e 'g=not up' --by g -f p in.csv
    refuses 2 --by seam diff -e 'g=next(sym)' --by g -f p in.csv
    refuses 2 'p_diff' seam diff --by p_diff -f p in.csv
    refuses 2 'symbol*sym*side' seam diff --by symbol -f p in.csv
    refuses 2 --by seam convert --by sym in.csv
}

@test "diff -k suggests --by when at most a tenth of the rows have a neighbour in their run" {
    lines_of in.csv k,x a,1 b,2 a,3 b,4 b,6 a,6 b,7 a,8 b,9 a,10
    for rows in "${BATCH_SIZES[@]}"; do
        seam diff -k k --edge drop --batch-rows "$rows" in.csv >out 2>note
        [ "$(<out)" = $'k,x,x_diff\nb,6,2' ]
        [[ $(<note) == 'seam: note: '*--by* && $(wc -l <note) == 1 ]]
    done
    seam diff -k k --right --limit 4 --count in.csv 2>note >out
    grep -q '^seam: note: ' note
}

@test "the note counts the first 100,000 rows, wherever the batches are cut" {
    # Keys alternate, but for rows 100000 and 100001, and for a long run after them.
    awk 'BEGIN { print "k,x"; for (i = 1; i <= 110000; i++) print (i < 100000 ? i % 2 : 2) "," i }' >in.csv
    for rows in 997 100000 500000; do
        seam diff -k k --batch-rows "$rows" in.csv >out 2>note
        grep -q 'only 0 of the first 100000 rows have' note
        seam diff -k k --right --count --batch-rows "$rows" in.csv >out 2>note
        grep -q 'only 1 of the first 100000 rows have' note
        seam diff -k k --limit 100000 --batch-rows "$rows" in.csv >out 2>note
        grep -q 'only 0 of 100000 rows have' note
    done
}

@test "an unusual start does not decide the note" {
    awk 'BEGIN { print "k,x"; for (i = 0; i < 50000; i++) print (i < 1000 ? i : 1000 + int(i / 500)) "," i }' >sorted.csv
    prints 50000 seam diff -k k --count sorted.csv
    awk 'BEGIN { print "k,x"; for (i = 0; i < 50000; i++) print (i < 200 ? 7 : i % 7) "," i }' >mixed.csv
    seam diff -k k mixed.csv >out 2>note
    grep -q 'only 199 of 50000 rows have' note
}

@test "there is no such note for fewer rows, longer runs, other boundaries or a failure" {
    lines_of in.csv k,x a,1 b,2 a,3 b,4 b,6 a,6 b,7 a,8 b,9 a,10
    prints 3 seam diff -k k --limit 3 --count in.csv
    prints 9 seam diff -k k --limit 9 --count in.csv
    prints 10 seam diff -k k --when 'x > 99' --count in.csv
    prints 10 seam diff -k x --by k -f x --count in.csv
    prints 10 seam scan -k k --count in.csv
    echo b,bad >>in.csv
    refuses 1 '"bad" is not a number' seam diff -k k in.csv
}

@test "runs refuses a group field that has the name of a key" {
    lines_of in.csv g,x a,1
    refuses 2 'two output columns are named "g"' seam runs -e 'g=x % 2' --by g in.csv
}
