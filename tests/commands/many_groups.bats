#!/usr/bin/env bats
# --by with more groups than fit the cache, where keys are found and text is kept in other ways.
load ../helpers/common

# Writes in.csv, and the answers of four commands by a plain loop. Its first rows seldom share a group, and its last
# ones often do. Keys and notes have all lengths from 1 to 40. MANY_GROUPS_SCALE makes it longer.
make_groups() {
    "$PYTHON" - <<'END'
import os, random, statistics
random.seed(7)
scale = int(os.environ.get("MANY_GROUPS_SCALE", 1))
keys = [str(n).rjust(n % 41, "k") for n in range(30000 * scale)]
rows = [(random.choice(keys if row < 40000 * scale else keys[:50]), random.choice(["a", "b", "long state"]),
         random.randrange(100), random.choice(["", str(row).ljust(row % 41, "n")])) for row in range(50000 * scale)]
open_runs, runs, filled, notes, steps, last = {}, [], [], {}, [], {}
changes = {}
for row, (key, state, value, note) in enumerate(rows):
    if key in open_runs and open_runs[key][1] != state:
        runs.append(open_runs.pop(key))
    run = open_runs.setdefault(key, [key, state, row, 0, 0])
    run[3:] = run[3] + 1, run[4] + value
    notes[key] = note or notes.get(key, "")
    filled.append((key, notes[key]))
    steps.append((key, value - last[key] if key in last else ""))
    changes.setdefault(key, []).append(value - last.get(key, 0))
    last[key] = value
medians = [(key, str(statistics.median(values)).removesuffix(".0")) for key, values in changes.items()]
for name, header, lines in [("in.csv", "key,state,v,note", rows), ("filled", "key,f", filled), ("steps", "key,v_diff", steps),
                            ("medians", "key,m", medians),
                            ("runs", "key,state,row,length,v_sum", runs + list(open_runs.values()))]:
    with open(name, "w", encoding="ascii") as file:
        print(header, *(",".join(map(str, line)) for line in lines), sep="\n", file=file)
END
}

@test "runs, fills, steps and medians in 20,000 groups agree with a plain loop, at any batch size" {
    make_groups
    for options in '--threads 3' '--threads 3 --batch-rows 300'; do
        # shellcheck disable=SC2086
        set -- --by key $options in.csv
        seam runs -k state --agg sum:v "$@" | cmp - runs
        seam eval -e 'f=ffill(note)' --select key,f "$@" | cmp - filled
        seam diff -f v --select key,v_diff "$@" | cmp - steps
        seam runs -e 'm=median(v - coalesce(prev(v), 0))' --select key,m "$@" | cmp - medians
    done
}

@test "among many groups, a sum that overflows names the last row of its run" {
    awk 'BEGIN { print "key,state,v"; for (i = 0; i < 9000; i++) print i ",a,1" }' >in.csv
    printf '%s\n' 5000,a,9223372036854775807 1,a,1 >>in.csv
    refuses 1 'in.csv:9002' seam runs -t v:i64 --by key -k state --agg sum:v --batch-rows 300 -o out.csv in.csv
    echo 5000,b,1 >>in.csv
    refuses 1 'in.csv:9002' seam runs -t v:i64 --by key -k state --agg sum:v --batch-rows 300 -o out.csv in.csv
}
