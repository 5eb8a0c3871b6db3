#!/usr/bin/env bats
# The command line itself: help, version, info, statistics, bench and bad options.

load ../helpers/common

# json_holds FILE EXPRESSION: FILE is one line of JSON, `j`, of which the Python expression is true.
json_holds() {
    cat "$1"
    [ "$(wc -l <"$1")" = 1 ]
    "$PYTHON" -c "import json, sys; j = json.load(sys.stdin); assert $2" <"$1"
}

@test "--help lists every command, and each has help of its own" {
    seam --help >overview
    for command in diff flags compare runs scan eval convert schema info bench; do
        grep -q "^  $command " overview
        seam "$command" --help | grep "^Usage: seam $command"
    done
}

@test "--version prints the name and a version" {
    run -0 seam --version
    [[ $output =~ ^seam\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "info lists the CPU's instruction sets, and the GPUs or why there are none" {
    seam info >out
    grep -Eq '^cpu: threads [1-9][0-9]*, isa scalar' out
    grep -Eq '^cuda: (device 0: .+|unavailable \(.+\))$' out
}

@test "--stats adds one line of JSON on standard error, and changes no output" {
    lines_of in.csv x 1 5 9
    seam compare 'x > 1' --filter --stats in.csv >out 2>stats
    prints 'x / 5 / 9' cat out
    backend=${SEAM_BACKEND:-auto}
    json_holds stats "(j['backend'], j['rows'], j['bytes_in'], j['bytes_out']) == ('${backend/auto/cpu}', 3, 8, 6) \
        and min(j['seconds'].values()) >= 0"
}

@test "--backend overrules SEAM_BACKEND, and --isa is obeyed" {
    lines_of in.csv x 1
    SEAM_BACKEND=cuda seam diff --backend cpu --isa scalar --stats in.csv 2>stats
    json_holds stats "(j['backend'], j['target']) == ('cpu', 'scalar')"
}

@test "bench prints a row for each primitive" {
    seam bench --size 64K --repeat 1 >out
    prints 'primitive / diff / flags / compare' cut -d ' ' -f 1 out
}

@test "bench --json counts the records read once and the results written once" {
    seam bench diff -t v:i32 --size 64K --repeat 1 --json >out
    json_holds out "(j['primitive'], j['rows'], j['bytes_read'], j['bytes_written']) == ('diff', 16384, 65536, 131072) \
        and j['seconds'] > 0"
}

@test "bench gives the spread of its times, and splits the total into kernels and transfers" {
    seam bench runs -t k:u8,v:f32 -k k --agg sum:v --size 64K --repeat 5 --json >out
    json_holds out "0 < j['seconds_min'] <= j['seconds'] <= j['seconds_max'] \
        and abs(max(j['total_seconds'] - j['seconds'], 0) - j['transfer_seconds']) <= 1e-4 * j['total_seconds'] \
        and (j['backend'] == 'cuda' or j['transfer_seconds'] == 0)"
    seam bench diff --size 1K --repeat 1 | grep 'share  *min ms  *max ms  *transfer ms  *total ms$'
}

@test "bench --pause marks the moments before and after a timing" {
    printf '\n\n' | seam bench diff --size 1K --repeat 1 --json --pause >out
    prints '> / >{ / >' sed -E 's/(.?).*/>\1/' out
    seam bench eval -e 'm=rolling_max(v, 3)' --size 1K --repeat 1 --json --pause >out </dev/null
    prints '> / >{ / > / > / >{ / > / > / >{ / >' sed -E 's/(.?).*/>\1/' out
}

@test "bench keeps the mean run length where its records start to repeat, and refuses --by" {
    seam bench runs -t k:u32 --run-length 2 --size 12M --repeat 1 --json >out
    json_holds out "abs(j['rows'] / j['rows_out'] - 2) < 0.01"
    refuses 2 '--by' seam bench diff -t k:u8,v:u8 --by k
}

@test "options may follow files and take = values, and -- ends them" {
    lines_of in.csv x 1 4
    lines_of ./-more.csv x 9
    prints 'x_diff / 8' seam diff in.csv -fx --lag=2 --edge=drop --only -- -more.csv
}

@test "an unknown command or option is exit 2, and is named" {
    refuses 2 'dif' seam dif
    refuses 2 '--frobnicate' seam diff --frobnicate
    refuses 2 '--lag*flags' seam flags --lag 2
}

@test "a missing or bad value is exit 2, and names its option" {
    lines_of in.csv x 1
    refuses 2 '--lag' seam diff in.csv --lag
    for option in --lag=0 --limit=-1 --batch-rows=0 --threads=2x --delimiter=ab --to=xml --isa=mmx; do
        refuses 2 "${option%=*}" seam diff --backend cpu "$option" in.csv
    done
}

@test "a bad choice is exit 2, and lists the good ones" {
    refuses 2 '--op*sub*pct' seam diff --op mul </dev/null
    SEAM_BACKEND=gpu refuses 2 'SEAM_BACKEND*cuda' seam diff </dev/null
}

@test "compare without a comparison is exit 2" {
    refuses 2 'compar' seam compare </dev/null
}
