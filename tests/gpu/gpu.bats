#!/usr/bin/env bats
# What is particular to the CUDA back end. Its results are tested by running every other file with SEAM_BACKEND=cuda.
# shellcheck disable=SC2030,SC2031 # each test has a cache of its own
load ../helpers/common

needs_gpu() {
    has_gpu || skip "no GPU"
}

needs_nvrtc() {
    [ -x "$SEAM_BUILD/tests/compile_kernel" ] || skip "built without the CUDA Toolkit"
}

@test "--backend cuda fails without a GPU, and never falls back" {
    lines_of in.csv x 1 2
    echo old >out.csv
    CUDA_VISIBLE_DEVICES='' refuses 3 '--backend cuda: ' seam diff --backend cuda in.csv -o out.csv
    CUDA_VISIBLE_DEVICES='' SEAM_BACKEND=cuda refuses 3 '--backend cuda: ' seam convert in.csv -o out.csv
    [ "$(<out.csv)" = old ]
}

@test "names, text, constants and lags stay out of a kernel's source" {
    lines_of a.csv 'secret") evil(' 1
    lines_of b.csv x 1
    seam compare --dump-kernel $'`secret") evil(` == "*/ text"' a.csv >a.cu
    seam compare --dump-kernel 'x == "other"' b.csv >b.cu
    grep -q EQUAL_STRING a.cu
    cmp a.cu b.cu
    seam diff --dump-kernel --lag 7 b.csv >near.cu
    seam diff --dump-kernel --lag 9000 b.csv >far.cu
    grep -q '#include' near.cu
    cmp near.cu far.cu
}

@test "a kernel is compiled once, and again only if its cache entry is damaged" {
    needs_nvrtc
    export SEAM_CACHE_DIR=$PWD/new/cache
    seam diff --dump-kernel -t x:i32 --from bin /dev/null >kernel.cu
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    entries=(new/cache/*)
    [ "${#entries[@]}" = 1 ]
    ln "${entries[0]}" first # a new entry would replace this file with another
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    [ "${entries[0]}" -ef first ]
    printf damage | dd of=first bs=1 seek=100 conv=notrunc status=none
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    [ ! "${entries[0]}" -ef first ]
}

@test "many processes may fill one cache at once" {
    needs_nvrtc
    export SEAM_CACHE_DIR=$PWD/new/cache
    echo 'extern "C" __global__ void nothing() {}' >kernel.cu
    seq 8 | xargs -P 8 -I {} "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    entries=(new/cache/*)
    [ "${#entries[@]}" = 1 ]
    ln "${entries[0]}" first
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    [ "${entries[0]}" -ef first ]
}

@test "a cache entry that is cut short, empty, a pipe or a folder does no harm" {
    needs_nvrtc
    export SEAM_CACHE_DIR=$PWD/cache
    echo 'extern "C" __global__ void nothing() {}' >kernel.cu
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    entry=$(echo cache/*)
    cp "$entry" good
    for damage in 'truncate -s 1000' 'truncate -s 0' 'truncate -s +1' mkfifo; do
        [ "$damage" != mkfifo ] || rm "$entry"
        $damage "$entry"
        timeout 60 "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
        cmp "$entry" good
    done
    rm "$entry"
    mkdir "$entry"
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    [ "$(echo cache/*)" = "$entry" ]
}

@test "a cache that cannot be written to is left as it was" {
    needs_nvrtc
    export SEAM_CACHE_DIR=$PWD/cache
    echo 'extern "C" __global__ void nothing() {}' >kernel.cu
    mkdir -m 555 cache
    # Root can write to a read-only folder, so a limit on the size of files stops the write too.
    (trap '' XFSZ && ulimit -f 1 && "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu)
    [ -z "$(ls -A cache)" ]
}

@test "the kernels that parse and print CSV compile" {
    needs_nvrtc
    ! is_sanitized || skip "the plain build compiles the same kernels"
    lines_of kernel.cu '#define CHECKED 0' '#include "kernels/device/csv.cuh"'
    "$SEAM_BUILD/tests/compile_kernel" sm_75 kernel.cu
}

@test "kernels compile for old and new GPUs, checked or not, with nowhere to cache them" {
    needs_nvrtc
    ! is_sanitized || skip "the plain build compiles the same kernels"
    seam diff --dump-kernel -t 'k:char[3],a:i64,v:f16[20]' -k k --lag 2 --from bin /dev/null >plain.cu
    seam flags --dump-kernel --checked -s stl /dev/null >checked.cu
    seam runs --dump-kernel --checked -t 'k:u8,a:i64,v:f32[20]' -k k --agg sum:a,max:v --from bin /dev/null >folds.cu
    for architecture in sm_75 sm_90; do
        SEAM_CACHE_DIR=/dev/null/cache "$SEAM_BUILD/tests/compile_kernel" "$architecture" ./{plain,checked,folds}.cu
    done
}

@test "a long program compiles, with one report for its checks before the folds and one for those after" {
    needs_nvrtc
    ! is_sanitized || skip "the plain build compiles the same kernels"
    list=$(seq -s, -f 'abs(%g)' 170),$(seq -s, -f '1 %% (x - %g)' 3) # many steps, and several checks
    seam eval --dump-kernel -t x:i32 --from bin -e "y=cumsum(1 % x) in ($list) or prev(x) in ($list)" /dev/null >kernel.cu
    [ "$(grep -c 'report(\|check(' kernel.cu)" = 2 ]
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
}

@test "source that does not compile is reported with the compiler's log" {
    needs_nvrtc
    echo 'int broken = undeclared_name;' >kernel.cu
    run -1 "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    [[ $output == *'did not compile'*undeclared_name* ]]
}

@test "--checked reports a planted out-of-range access, and nothing else" {
    needs_gpu
    run -3 "$SEAM_BUILD/tests/plant_overrun" records
    [[ $output == *'out of range, at byte 4000 of the records' ]]
    run -3 "$SEAM_BUILD/tests/plant_overrun" text
    [[ $output == *'out of range, at byte 4000 of the text' ]]
    prints 'in range' "$SEAM_BUILD/tests/plant_overrun" none
}

@test "a GPU that is not there is named" {
    needs_gpu
    refuses 3 'no device 999' seam flags --backend cuda --device 999 "$ROOT/samples/readings.csv"
}

@test "input of many batches overlaps on several streams, and keeps its order" {
    needs_gpu
    seq 3000000 | seam diff --backend cuda --no-header --only --edge drop --stats 2>stats | uniq -c >runs
    read -r count value <runs
    [ "$count $value" = '2999999 1' ]
    "$PYTHON" -c 'import json; s = json.load(open("stats")); assert s["backend"] == "cuda" and s["threads"] > 1, s'
}

@test "calendar steps compile, with a zone's table in the pool or, for a recurrence, in the source" {
    needs_nvrtc
    lines_of in.csv ts 2024-01-01
    for zone in '' Europe/Berlin; do
        seam eval --dump-kernel ${zone:+--tz "$zone"} -t 'ts:timestamp(d)' -e 'a=floor(ts, 1w)' -e 'b=weekday(ts)' \
            -e 's=coalesce(ceil(prev(s) + 1, 1mo), ts)' in.csv >kernel.cu
        grep -q CEIL_MONTHS_OF_TIME kernel.cu
        "$SEAM_BUILD/tests/compile_kernel" sm_90 kernel.cu
    done
}
