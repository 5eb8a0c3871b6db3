#!/usr/bin/env bats
# Parts on many tasks: seam-slurm on a real Slurm on one machine, and the manual's recipe for GNU parallel.
# shellcheck disable=SC2016,SC2030,SC2031 # text for other shells; each test has its own environment
load ../helpers/common
PATH=$ROOT/packaging/slurm:$PATH:/usr/sbin

why_not_slurm() {
    if is_sanitized; then
        echo 'a script gains nothing from sanitizers'
    elif ! type munged slurmctld slurmd salloc ip &>/dev/null; then
        echo 'Slurm is not installed'
    elif ! unshare --net --pid --fork true 2>/dev/null || [ "$(nproc)" -lt 2 ]; then
        echo 'it takes two cores, and root to keep Slurm on a network of its own'
    fi
}

in_cluster() {
    nsenter --net="/proc/$CLUSTER/ns/net" --pid="/proc/$CLUSTER/ns/pid_for_children" "$@"
}

setup_file() {
    export NO_SLURM CLUSTER SLURM_CONF=$BATS_FILE_TMPDIR/slurm.conf
    NO_SLURM=$(why_not_slurm)
    [ -z "$NO_SLURM" ] || return 0
    unset "${!SLURM_JOB@}"
    unshare --net --pid --fork --kill-child "$ROOT/tests/tools/local-slurm" "$BATS_FILE_TMPDIR" \
        &>"$BATS_FILE_TMPDIR/log" 3>&- &
    CLUSTER=$!
    for _ in {1..300}; do
        [ ! -s "$BATS_FILE_TMPDIR/node.pid" ] || [ "$(in_cluster sinfo -ho %t)" != idle ] || return 0
        sleep 0.1
    done
    cat "$BATS_FILE_TMPDIR/log"
    false
}

teardown_file() {
    [ -z "$CLUSTER" ] || { kill -KILL "$CLUSTER" && ! wait "$CLUSTER" 2>/dev/null; }
}

# in.csv has the squares of 0 to 999, so `expected` has the odd numbers.
# bin/seam wraps the real seam, and appends the number of each part that it runs to the file `ran`.
# Before each try of part K, it removes the first line of the file fail-K and runs that line, to make the try fail.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    awk 'BEGIN { print "x"; for (i = 0; i < 1000; i++) print i * i }' >in.csv
    awk 'BEGIN { print "x,x_diff\n0,"; for (i = 1; i < 1000; i++) print i * i "," 2 * i - 1 }' >expected
    mkdir bin
    cat >bin/seam <<'END'
#!/bin/bash
if [ "$2" = --part ]; then
    part=${3%/*}
    echo "$part" >>ran
    echo "task $SLURM_PROCID gpu $CUDA_VISIBLE_DEVICES cores $(taskset -pc $$ | sed 's/.* //')" >>"place-$part"
    [ ! -s "fail-$part" ] || source <(head -n 1 "fail-$part" && sed -i 1d "fail-$part")
fi
exec "$SEAM_BUILD/seam" "$@"
END
    chmod +x bin/seam
}

needs_slurm() {
    [ -z "$NO_SLURM" ] || skip "$NO_SLURM"
}

# spread ARGS...: seam-slurm in an allocation of two tasks.
spread() {
    rm -f ran
    PATH=$PWD/bin:$PATH in_cluster salloc --quiet -n 2 -c 1 seam-slurm "$@"
}

parts_run() {
    sort ran | xargs
}

@test "each task takes a part, on a core of its own, and the parts join to the whole" {
    needs_slurm
    run -0 spread -o out.csv diff -f x in.csv
    [ -z "$output" ]
    cmp expected out.csv
    [ "$(parts_run)" = '0 1' ]
    [ ! -e out.csv.seam-parts ]
    [[ $(<place-0) =~ cores\ ([0-9]+)$ && $(<place-1) != *" ${BASH_REMATCH[1]}" ]]
}

@test "tasks that see several GPUs take one each" {
    needs_slurm
    CUDA_VISIBLE_DEVICES=5,7 spread -o out.csv diff -f x --backend cpu in.csv
    [[ $(<place-0) == 'task 0 gpu 5 '* && $(<place-1) == 'task 1 gpu 7 '* ]]
}

@test "OUT's extension decides the format, and counts are added up" {
    needs_slurm
    spread -n 3 -o out.csv.gz diff -f x in.csv
    gzip -dc out.csv.gz | cmp expected -
    spread -n 3 -o out.jsonl.zst diff -f x --only --edge drop in.csv
    seq 1 2 1997 | sed 's/.*/{"x_diff":&}/' | cmp - <(zstd -dc out.jsonl.zst)
    spread -n 3 -o count.gz compare 'x >= 100' --count in.csv
    [ "$(gzip -dc count.gz)" = 990 ]
}

@test "arguments and file names stay text, and OUT keeps its mode and its link" {
    needs_slurm
    name='$(touch evil); `touch evil` *'
    lines_of "$name" a:b '1:$(touch evil)' "2:it's" 3:other
    install -m 640 /dev/null "real $name"
    ln -s "real $name" out
    spread --output=out --parts 2 compare -d : "b == \"it's\" or b == \"\$(touch evil)\"" --only -- "$name"
    prints 'match / 1 / 1 / 0' cat "real $name"
    [[ -L out && $(stat -Lc %a out) == 640 && ! -e evil ]]
}

@test "a part that fails once, or is killed, is run again on another task, and no other part is" {
    needs_slurm
    lines_of fail-1 'echo "seam: the GPU is busy" >&2; exit 3'
    lines_of fail-2 'kill -KILL $$'
    run -0 spread -n 4 -o out.csv diff -f x in.csv
    [[ $output == *'part 1/4 failed on node with status 3: seam: the GPU is busy'* ]]
    [[ $output == *'part 2/4 failed on node with status 137'* ]]
    cmp expected out.csv
    [ "$(parts_run)" = '0 1 1 2 2 3' ]
    [ "$(cut -d ' ' -f 2 place-1 | sort | xargs)" = '0 1' ]
}

@test "after the last try OUT is as it was, and the same command runs only what is missing" {
    needs_slurm
    echo old >out.csv
    lines_of fail-3 'exit 3' 'exit 3'
    run -3 spread -n 5 --tries 2 -o out.csv diff -f x in.csv
    [[ $output == *'1 of 5 parts did not finish'* ]]
    [[ $(<out.csv) == old && $(parts_run) == '0 1 2 3 3 4' ]]
    spread -o out.csv diff -f x in.csv
    [ "$(parts_run)" = 3 ]
    cmp expected out.csv
}

@test "parts of another command, input, schema or number are never reused" {
    needs_slurm
    echo '{"fields": [{"name": "x", "type": "i64"}]}' >schema.json
    # unfinished ARGS...: runs part 0 anew, and fails on part 1.
    unfinished() {
        lines_of fail-1 'exit 3'
        run -3 spread --tries 1 -o out.csv "$@" --schema=schema.json in.csv
        grep -x 0 ran
    }
    unfinished diff
    unfinished diff --lag 2
    touch -r in.csv time
    printf 7 | dd of=in.csv bs=1 seek=2 conv=notrunc status=none
    touch -r time in.csv
    unfinished diff --lag 2
    echo >>schema.json
    unfinished diff --lag 2
    unfinished -n 3 diff --lag 2
    run -0 spread -o out.csv -n 3 diff --lag 2 --schema=schema.json in.csv
    prints 'x,x_diff / 7, / 1, / 4,-3 / 9,8' head -n 5 out.csv
}

@test "an input that changes while the parts run is not joined" {
    needs_slurm
    lines_of fail-1 'echo 5 >>in.csv'
    run -1 spread -o out.csv diff -f x in.csv
    [[ $output == *'in.csv changed while the parts ran'* && ! -e out.csv ]]
}

@test "bad data and bad usage are not tried again, and get seam's first message once" {
    needs_slurm
    run -2 spread -o out.csv diff -f nothing in.csv
    [[ $output == 'seam: '*nothing* && ${#lines[@]} == 1 && $(parts_run) == '0 1' ]]
    [ ! -e out.csv.seam-parts ]
    sed -i -e '10s/.*/early/' -e '990s/.*/late/' in.csv
    run -1 spread -o out.csv diff -f x in.csv
    [[ $output == 'seam: in.csv:10: '*early* && ${#lines[@]} == 1 && $(parts_run) == '0 1' ]]
    [ ! -e out.csv ]
}

@test "a false --assert is not tried again, and gives status 4 and the first place" {
    needs_slurm
    run -4 spread -n 4 -o out.csv diff -f x --assert 'x != 25 and x < 900000' in.csv
    [[ $output == 'seam: in.csv:7: --assert '*' is false' && ${#lines[@]} == 1 ]]
    [[ $(parts_run) == '0 1 3' && ! -e out.csv && ! -e out.csv.seam-parts ]]
}

@test "a second run on the same OUT is refused, and leaves the first alone" {
    needs_slurm
    lines_of fail-0 'touch begun; until [ -e go ]; do sleep 0.1; done'
    spread -o out.csv diff -f x in.csv 3>&- &
    timeout 60 sh -c 'until [ -e begun ]; do sleep 0.1; done'
    SLURM_JOB_ID=1 PATH=$PWD/bin:$PATH run seam-slurm -o out.csv diff -f x in.csv
    touch go
    wait $!
    [[ $status == 3 && $output == *'another seam-slurm is writing out.csv' ]]
    cmp expected out.csv
}

@test "--schema-out is put in place with OUT, or not at all" {
    needs_slurm
    echo old >out.json
    spread -o out.bin diff -f x --only --schema-out out.json in.csv
    prints 'x_diff / 0 / 1 / 3' seam convert -s out.json --limit 3 out.bin
    echo old >out.json
    echo late >>in.csv
    run -1 spread -o out.bin diff -f x --schema-out=out.json in.csv
    [[ $(<out.json) == old && ! -e out.bin.seam-parts ]]
}

@test "it runs as a batch job, and from a step of one task" {
    needs_slurm
    in_cluster sbatch --quiet -n 2 -c 1 "$(command -v seam-slurm)" -o batch.csv diff -f x in.csv
    in_cluster timeout 60 srun --quiet --exclusive -n 1 seam-slurm -o step.csv diff -f x in.csv
    timeout 60 sh -c 'until [ -e batch.csv ]; do sleep 0.1; done'
    cmp expected batch.csv
    cmp expected step.csv
}

@test "after the loss of a node, a batch job runs the missing parts on the other" {
    needs_slurm
    lines_of fail-3 'scontrol update nodename=right state=down reason=test; sleep 60; exit 3'
    PATH=$PWD/bin:$PATH in_cluster sbatch --quiet -p pair -N 2 -n 4 -o log "$(command -v seam-slurm)" -o out.csv diff -f x in.csv
    timeout 90 sh -c 'until [ -e out.csv ]; do sleep 0.1; done' || { cat log && false; }
    cmp expected out.csv
    grep 'going on with 1 of 2 nodes' log
}

@test "every task takes a part where SLURM_NTASKS is unset" {
    needs_slurm
    PATH=$PWD/bin:$PATH in_cluster salloc --quiet -N 1 --ntasks-per-node 2 env -u SLURM_NTASKS -u SLURM_NPROCS \
        seam-slurm -o out.csv diff -f x in.csv
    [[ $(<place-0) == 'task 0 '* && $(<place-1) == 'task 1 '* ]]
    cmp expected out.csv
}

@test "no one gains access through the parts, an ACL, or a group that cannot be kept" {
    needs_slurm
    install -m 600 -g 4000 /dev/null out.csv
    setfacl -m u:4002:rw out.csv
    install -m 640 /dev/null out.json
    setfacl -d -m u:4003:rw .
    lines_of fail-0 'stat -c %a out.csv.seam-parts >mode'
    spread -o out.csv diff -f x --schema-out out.json in.csv
    cmp expected out.csv
    prints '700 / 4000' sh -c 'cat mode && stat -c %g out.csv'
    prints 'user::rw- user:4002:rw- group::--- mask::rw- other::---' acl_of out.csv
    prints 'user::rw- group::r-- other::---' acl_of out.json
    setfacl -k .
    install -m 664 -g 4000 /dev/null out.json
    # cp runs as a user who is not in the group.
    lines_of bin/cp '#!/bin/sh' 'rights=+dac_override,+fowner' \
        'exec setpriv --reuid 4001 --inh-caps $rights --ambient-caps $rights /bin/cp "$@"'
    chmod +x bin/cp
    spread -o out.csv diff -f x --schema-out out.json in.csv
    prints '600 0 / 644 0' stat -c '%a %g' out.csv out.json
}

@test "joined zstd parts show a cut between them" {
    needs_slurm
    spread -o out.csv.zst diff -f x in.csv
    seam convert out.csv.zst | cmp - expected
    seam diff -f x --part 1/2 in.csv -o last.csv.zst
    head -c -$(($(stat -c %s last.csv.zst) + 9)) out.csv.zst >cut.csv.zst
    zstd -qt cut.csv.zst
    refuses 1 'cut off' seam convert cut.csv.zst
}

@test "seam-slurm refuses what it cannot do, before it starts a task" {
    # rejects CODE PATTERN ARGS...
    rejects() {
        run "-$1" seam-slurm "${@:3}"
        [[ $output == 'seam-slurm: '*$2* && ${#lines[@]} == 1 ]]
    }
    run -0 seam-slurm --help
    [[ $output == Usage:*--parts*--tries* ]]
    SLURM_JOB_ID='' rejects 2 'salloc or sbatch' -o out.csv diff in.csv
    help=$(seam diff --help)
    [[ $help == 'Usage: seam diff'* ]]
    seam-slurm -o out.csv diff --help | cmp - <(echo "$help")
    export SLURM_JOB_ID=1
    SLURM_STEP_NUM_TASKS=2 rejects 2 'without srun' -o out.csv diff in.csv
    rejects 2 'both name' -o out.csv diff --schema-out ./out.csv in.csv
    rejects 2 'no command' -o out.csv
    rejects 2 'with -o, before COMMAND' diff in.csv -o out.csv
    rejects 2 '-o needs a value' -o
    rejects 2 'not an option' --count -o out.csv diff in.csv
    rejects 2 'whole number' -n 0 -o out.csv diff in.csv
    rejects 2 'whole number' --tries 'a[$(touch evil)]' -o out.csv diff in.csv
    for option in -o --output=other --part --in-place; do
        rejects 2 "$option cannot follow" -o out.csv diff in.csv "$option"
    done
    rejects 2 'is an input too' -o ./in.csv diff --zip a=in.csv
    rejects 2 'not a regular file' -o /dev/null diff in.csv
    rejects 3 'cannot write' -o nowhere/out.csv diff in.csv
    run -3 seam-slurm -o $'é"\n\xe2\x80\xae\xc2\x9b/out.csv' diff in.csv
    [ "$output" = 'seam-slurm: é"\n\u{202E}\u{9B}/out.csv: cannot write it, or its folder' ]
    [ "$(echo ./*)" = './bin ./expected ./in.csv' ]
}

@test "GNU parallel gives each slot a GPU, and joins the parts in order" {
    command -v parallel >/dev/null || skip 'GNU parallel is not installed'
    # There may be no GPU, so the device is only noted. No part ends before four have begun.
    lines_of bin/seam '#!/bin/bash' 'echo "$*" >>commands' 'until (($(wc -l <commands) >= 4)); do sleep 0.1; done' \
        'exec "$SEAM_BUILD/seam" "$@" --backend cpu'
    PATH=$PWD/bin:$PATH PARALLEL_HOME=$PWD parallel -k -q --halt now,fail=1 -j 4 seam diff -f x --where 'x >= 0' \
        --backend cuda --device '{= $_ = slot() - 1 =}' --part '{}/8' in.csv ::: {0..7} >out.csv
    cmp expected out.csv
    [ "$(grep -o 'device [0-9]*' commands | sort -u | xargs)" = 'device 0 device 1 device 2 device 3' ]
}
