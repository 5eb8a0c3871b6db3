#!/usr/bin/env bats
# Lets that use their own value at the record before.
load ../helpers/common

@test "a recurrence works through the records in order, at any batch size" {
    lines_of in.csv v 4 -9 3
    for rows in 1 2 100; do
        prints 'v,s / 4,4 / -9,0 / 3,3' seam eval -e 's=max(coalesce(prev(s), 0) + v, 0)' --batch-rows $rows in.csv
    done
}

@test "a recurrence restarts with each run and keeps within its group, in every command" {
    lines_of in.csv k,x a,0.1 a,0.2 b,5 a,0.4
    local total='s=coalesce(prev(s), 0) + x'
    prints 's / 0.1 / 0.3 / 5 / 0.4' seam eval -k k -e "$total" --only in.csv
    prints 's / 0.1 / 0.3 / 5 / 0.7' seam eval --by k -e "$total" --only in.csv
    prints 'm / 0.3 / 5 / 0.4' seam runs -k k -e "$total" -e 'm=max(s)' --select m in.csv
    prints 's_diff / "" / 0.2 / "" / ""' seam diff -k k -e "$total" -f s --only in.csv
    prints 'head / 1 / 0 / 1 / 0' seam flags -e 'n=(coalesce(prev(n), 0) + 1) % 3' --when 'n == 0' --select head in.csv
}

@test "a name that finds a column or an earlier let is no recurrence" {
    lines_of in.csv S,x 10,1 20,2
    prints 's / "" / 12' seam eval -e 's=prev(s) + x' --only in.csv
}

@test "recurrences nest with aggregates, neighbours, a scan's results and each other" {
    lines_of in.csv x 1 2 3
    prints 's,t,u / 1,1,4 / 5,6,14 / 16,21,' seam eval -e 's=2 * coalesce(prev(s), 0) + cumsum(x)' \
        -e 't=rolling_sum(s, 1) + coalesce(prev(s), 0)' -e 'u=coalesce(prev(u), 0) + next(s) - t' --only in.csv
    prints 's / 1 / 4 / 10' seam scan -f x -e 's=coalesce(prev(s), 0) + x_scan' --select s in.csv
}

@test "a recurrence may be a time" {
    lines_of in.csv t 2024-03-01T00:00:{00,10,20,30,50}Z
    local let='kept=if(isnull(prev(kept)) or t - prev(kept) > 15, t, prev(kept))'
    prints 3 seam compare -e "$let" 't == kept' --count in.csv
    prints 'kept / 2024-03-01T00:00:00Z / 2024-03-01T00:00:20Z' \
        seam eval -t 't:timestamp(s)' -e "$let" --only --where 't != kept' in.csv
    prints 'day / 2024-01-02T00:00:00Z / 2024-01-03T00:00:00Z' \
        seam eval -e 'day=coalesce(prev(day), "2024-01-01") + 1d' --only --limit 2 in.csv
}

@test "binary output is f64 if the step brings a fraction, and else i64" {
    lines_of in.csv x 4 2
    seam eval -e 's=coalesce(prev(s), 0) * 0.25 + x' -e 'n=coalesce(prev(n), 0) + x' --only in.csv -o out.bin
    prints 's,n / 4,4 / 3,6' seam convert -t s:f64,n:i64 out.bin --to csv
}

@test "a failure names its line and its place in the expression, even in a row that is not written" {
    lines_of in.csv x 5 3 0 4
    refuses 1 'in.csv:4: *position 26: the divisor of % is 0' seam eval -e 's=coalesce(prev(s), 100) % x' --where 'x == 4' in.csv
    prints 's / 2 / 2 / 2 / 2' seam eval -e 's=if(x == 0, prev(s), coalesce(prev(s), 102) % x)' --only in.csv
}

@test "what a recurrence cannot do is refused" {
    lines_of in.csv 'x,v[0],v[1]' 1,0,1
    refuses 2 'prev(s) cannot go within cumsum' seam eval -e 's=cumsum(prev(s))' in.csv
    refuses 2 'only one record' seam eval -e 's=prev(s, 2)' in.csv
    refuses 2 'cannot be text' seam eval -e 's=coalesce(prev(s), "a")' in.csv
    refuses 2 "an array's index" seam eval -e 's=v[coalesce(prev(s), 0)]' in.csv
    refuses 2 'cannot see other runs' seam runs -k x -e 's=coalesce(prev(s), 0) + length' in.csv
    refuses 2 'no column is named "s"' seam eval -e 's=next(s)' in.csv
}

@test "a remainder by a constant is right up to the ends of i64" {
    "$PYTHON" - <<'END'
divisors = (2, 7, 1000003, 2**31, 2**32 - 1)
ends = [sign * (2**63 - 1) // d * d + step for d in divisors for sign in (1, -1) for step in (-1, 0, 1, d - 1, d)]
values = [x for x in (-(2**63), 2**63 - 1, -1, 0, 1, *ends) if -(2**63) <= x < 2**63]
print("x", *values, sep="\n", file=open("in.csv", "w"))
for d in divisors:
    print("s", *(x % d for x in values), sep="\n", file=open(f"{d}.expected", "w"))
END
    for expected in *.expected; do
        seam eval -t x:i64 -e "s=(coalesce(prev(s), 0) * 0 + x) % ${expected%.*}" --only in.csv | cmp - "$expected"
    done
}
