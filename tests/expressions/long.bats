#!/usr/bin/env bats
# Expressions of thousands of steps, for which a GPU's kernel is written in another way.
load ../helpers/common

# Computed items are compared one by one.
ODD=$(seq -s, -f 'abs(%g)' 1 2 399)

@test "a long expression is computed beside neighbours, under --where and at the boundaries of runs" {
    { echo x && seq 1000; } >in.csv
    seam eval -e "y=prev(x) in ($ODD)" --only in.csv |
        diff - <(printf 'y\n""\n' && seq 999 | awk '{ print $1 % 2 && $1 < 400 }')
    prints 200 seam convert --where "x in ($ODD)" --count in.csv
    prints 200 seam runs --when "x in ($ODD)" --count in.csv
}

@test "a long expression is computed before and after running totals and the totals of runs" {
    { echo k,x && seq 1000 | awk '{ print int(($1 - 1) / 300) "," $1 }'; } >in.csv
    seam eval -e "y=cumsum(x in ($ODD)) in ($ODD)" --only in.csv |
        diff - <(echo y && seq 1000 | awk '{ odd += $1 % 2 && $1 < 400; print odd % 2 }')
    prints 'n,y / 150,1 / 50,1 / 0,0 / 0,0' seam runs -k k -e "n=sum(x in ($ODD))" -e "y=min(x) in ($ODD)" --select n,y in.csv
}

@test "of the many checks in a long sum, the first that fails in the earliest row is reported" {
    { seq -s, -f c%g 40 && seq -s, 40 && seq -s, 40 | sed 's/,25,/,0,/; s/,38,/,0,/' && seq -s, 0 39; } >in.csv
    terms=$(seq -s+ -f '41%%c%g' 40)
    before=${terms%%\%c25*}
    prints "y / $(seq 40 | awk '{ sum += 41 % $1 } END { print sum }')" seam eval -e "y=$terms" --only --limit 1 in.csv
    refuses 1 "in.csv:3: *position $((${#before} + 3)):*divisor" seam eval -e "y=$terms" in.csv
}

@test "a long command checks the totals of a run only when the run has ended" {
    lines_of in.csv k,x 1,9223372036854775807 1,1 1,-5 2,3
    command=(seam runs -k k -e 'total=sum(i64(x))' -e "odd=min(x) in ($ODD)" --select 'total,odd')
    for rows in 1 2 4; do
        prints 'total,odd / 9223372036854775803,0 / 3,1' "${command[@]}" --batch-rows $rows in.csv
    done
    refuses 1 'does not fit i64' "${command[@]}" --limit 2 in.csv
}
