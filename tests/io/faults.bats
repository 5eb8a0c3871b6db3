#!/usr/bin/env bats
# Failures of the system, at every moment: a clear error or the right result, and nothing lost.
load ../helpers/common

setup_file() {
    local flags=()
    ! is_sanitized || flags=(-DKEEP_ALLOCATOR)
    cc -D_GNU_SOURCE -shared -fPIC "${flags[@]}" -o "$BATS_FILE_TMPDIR/shim.so" "$ROOT/tests/tools/fault_shim.c" -ldl
}

# The shim would break the real driver's calls too, so these tests keep to the CPU.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export SEAM_BACKEND=cpu ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0
    SHIM=LD_PRELOAD=$BATS_FILE_TMPDIR/shim.so
    mkdir files
    lines_of files/in.csv k,x a,1 a,4 b,9 b,16
    printf '\x01\x04\x09\x10' >files/log.bin
    echo old | tee files/out.csv >files/out.json
    chmod 640 files/*
}

# sweep NAME=VALUE... COMMAND...: runs COMMAND with a fault at each call in turn. ./failures gets its distinct errors.
sweep() {
    "$PYTHON" "$HELPERS/fault_sweep.py" "$@" >failures
    cat failures
}

needs_own_allocator() {
    ! is_sanitized || skip "ASan has its own allocator"
}

@test "whichever call on a file fails, -o and --schema-out are old or whole, and keep their mode" {
    for lacks_tmpfile in 0 1; do
        echo old | tee files/out.csv >files/out.json
        sweep "$SHIM" FAULT_IN=files NO_TMPFILE=$lacks_tmpfile seam diff -f x in.csv -o out.csv --schema-out out.json
        printf 'seam: %s: Input/output error\n' 'in.csv: cannot read' out.{csv,json}': cannot write' | diff - failures
        prints 'k,x,x_diff / a,1, / a,4,3 / b,9,5 / b,16,7' cat files/out.csv
        prints '640 / 640' stat -c %a files/out.*
    done
}

@test "a failed write, fsync, close or rename under --in-place is reported, and leaves the file as it was" {
    for call in write fsync close rename; do
        printf '\x01\x04\x09\x10' >files/log.bin
        sweep "$SHIM" FAULT_IN=files FAULT_CALL=$call seam diff --in-place -t x:u8 log.bin
        prints 'seam: log.bin: cannot write: Input/output error' cat failures
        cmp files/log.bin <(printf '\x01\x03\x05\x07')
    done
}

@test "-o onto an input is synced, and so is its schema" {
    sweep "$SHIM" FAULT_IN=files FAULT_CALL=fsync seam diff -f x in.csv -o in.csv --schema-out out.json
    printf 'seam: %s: cannot write: Input/output error\n' in.csv out.json | diff - failures
}

@test "a signal at any moment leaves the old file or the whole new one, and no other" {
    sweep "$SHIM" FAULT_IN=signal FAULT_SIGNAL=2 NO_TMPFILE=1 seam diff -f x in.csv -o out.csv --schema-out out.json
    prints SIGINT cat failures
    prints 'k,x,x_diff / a,1, / a,4,3 / b,9,5 / b,16,7' cat files/out.csv
    sweep "$SHIM" FAULT_IN=signal FAULT_SIGNAL=15 seam diff --in-place -t x:u8 log.bin
    prints SIGTERM cat failures
    cmp files/log.bin <(printf '\x01\x03\x05\x07')
    sweep "$SHIM" FAULT_IN=signal FAULT_SIGNAL="$(kill -l PWR)" NO_TMPFILE=1 seam convert in.csv -o out.csv
    prints SIGPWR cat failures
    sweep "$SHIM" FAULT_IN=signal FAULT_SIGNAL=9 seam scan --in-place -t x:u8 log.bin
    prints SIGKILL cat failures
    cmp files/log.bin <(printf '\x01\x04\x09\x10')
}

@test "a signal that was ignored stays ignored" {
    (trap '' HUP && env "$SHIM" FAULT_IN=signal FAULT_SIGNAL=1 FAULT_LASTS=1 seam convert files/in.csv -o out.csv)
    cmp files/in.csv out.csv
}

@test "a disk that fills up leaves compressed output as it was" {
    seq 300000 >in.csv
    for name in out.csv.gz out.csv.zst; do
        echo old >"files/$name"
        refuses 3 "files/$name: cannot write: File too large" \
            bash -c "ulimit -f 10; seam convert --threads 3 in.csv -o files/$name"
        prints old cat "files/$name"
        ln -s /dev/full "$name"
        refuses 3 "$name: cannot write: No space left on device" seam convert in.csv -o "$name"
    done
    [ -z "$(find files -name '.seam*')" ]
}

@test "-o /dev/stdout and /dev/fd share the place of what else is written there" {
    { echo before && seam convert --count files/in.csv -o /dev/stdout && echo after; } >out
    prints 'before / 4 / after' cat out
    { seam convert --count files/in.csv -o /dev/fd/7 && echo after >&7; } 7>out
    prints '4 / after' cat out
}

@test "-o leaves a device a device, and refuses a folder or a loop of links" {
    ln -s /dev/null null.csv
    seam convert files/in.csv -o null.csv
    [[ -L null.csv && -c /dev/null ]]
    ln -s loop loop
    refuses 3 'loop: cannot write: Too many levels' seam convert files/in.csv -o loop
    refuses 3 'files: cannot write: Is a directory' seam convert files/in.csv -o files
    refuses 3 'absent/out: cannot write: No such file' seam convert files/in.csv -o absent/out
}

@test "a file that shrinks after any read is an error, though it is cut at a row's edge" {
    { echo x && repeated $'1234567\n' 400000; } >files/rows
    for options in '' '--comment #' '--from bin -t x:u64 --header-bytes 2'; do
        read -ra words <<<"$options"
        sweep "$SHIM" FAULT_IN=shrink FAULT_FILE=rows FAULT_SIZE=$((2 + 8 * 20000)) \
            seam convert --count --threads 1 "${words[@]}" rows
        prints 'seam: rows: the file shrank while it was read' cat failures
    done
}

# The file must be on a file system where seam maps it, such as ext4. Elsewhere it is read, with the same results.
@test "a mapped file that shrinks within a page, or whose disk fails, gives no zeros for its records" {
    head -c $((3 << 20)) /dev/zero | tr '\0' '\1' >files/rows
    cp files/rows whole
    for size in $((2 << 20)) $(((2 << 20) - 800)); do
        for command in convert 'eval -e y=1%x --assert x>0 --where x==0'; do
            cp whole files/rows
            # shellcheck disable=SC2086
            sweep "$SHIM" FAULT_IN=shrink FAULT_FILE=rows FAULT_SIZE=$size seam $command --from bin -t x:u64 --to bin --threads 1 rows
            prints 'seam: rows: the file shrank while it was read' cat failures
        done
    done
    cp whole files/rows
    if env "$SHIM" FAULT_IN=mapping FAULT_AT=1 FAULT_MARK=mapped seam convert --from bin -t x:u64 --to bin whole >out 2>errors; then
        [ ! -e mapped ]
    else
        prints 'seam: whole: cannot read: Input/output error' cat errors
    fi
    cmp -n "$(stat -c %s out)" out whole
}

@test "a large file is whole if space cannot be reserved or mapped, and fails only at its limit" {
    head -c $((15 << 20)) /dev/urandom >in.bin
    copy=(seam convert -t x:u64 --threads 4 "$PWD/in.bin" -o out.bin)
    for fault in 'FAULT_IN=files FAULT_CALL=fallocate' 'FAULT_IN=files FAULT_CALL=mmap' FAULT_IN=mapping; do
        for call in 1 2; do
            # shellcheck disable=SC2086,SC2002
            cat in.bin | env "$SHIM" $fault FAULT_AT=$call seam convert --from bin -t x:u64 --threads 4 -o out.bin
            cmp in.bin out.bin
        done
    done
    (ulimit -f $((15 << 10)) && "${copy[@]}")
    cmp in.bin out.bin
    echo old >out.bin
    refuses 3 'out.bin: cannot write: File too large' bash -c "ulimit -f $(((15 << 10) - 1)); ${copy[*]}"
    refuses 3 'out.bin: cannot write: Input/output error' \
        env "$SHIM" FAULT_IN=files FAULT_CALL=ftruncate FAULT_AT=1 "${copy[@]}"
    prints old cat out.bin
}

@test "an archive that shrinks to the end of a member is an error too" {
    seq 70000 | gzip -1 >member
    cat member member >files/rows.gz
    sweep "$SHIM" FAULT_IN=shrink FAULT_FILE=rows.gz FAULT_SIZE="$(stat -c %s member)" seam convert --count rows.gz
    prints 'seam: rows.gz: the file shrank while it was read' cat failures
    cat member member member member member member >files/rows.gz # enough for the background
    sweep "$SHIM" FAULT_IN=shrink FAULT_FILE=rows.gz FAULT_SIZE="$(stat -c %s member)" \
        seam convert --count --threads 2 rows.gz
    prints 'seam: rows.gz: the file shrank while it was read' cat failures
}

@test "the rest of an archive's padding is not read once no more rows are wanted" {
    seq 450000 | gzip -1 >rows.gz # the limit is within its whole blocks of 1 MiB, and the last waits for the padding
    truncate -s 1T rows.gz
    # The harmless signal 0 marks the 200th call. By then the padding is being read, while seam waits for the pipe.
    # A batch of the default size, which follows the processor's cache, could reach into the last block.
    (ulimit -t 20 && exec env "$SHIM" FAULT_IN=signal FAULT_SIGNAL=0 FAULT_AT=200 FAULT_MARK=in_padding \
        seam convert --no-header --limit 200000 --threads 2 --batch-rows 20000 rows.gz) | {
        for _ in {1..6000}; do [ ! -e in_padding ] || break; sleep 0.01; done
        cmp - <(seq 200000)
    }
    [ "${PIPESTATUS[0]}" = 0 ]
    [ -e in_padding ]
}

@test "short and interrupted reads and writes change nothing" {
    seq 500000 >in.csv
    env "$SHIM" FAULT_IN=stutter FAULT_SIZE=1001 seam convert in.csv | cmp - in.csv
    env "$SHIM" FAULT_IN=stutter FAULT_SIZE=1001 seam convert --from bin -t x:u8 --to bin in.csv | cmp - in.csv
    # Byte by byte, every member and character is split in every place.
    lines_of in.csv name é 日本 😀
    iconv -t utf-16 in.csv >wide
    { head -c 13 wide | gzip && tail -c +14 wide | gzip; } >in.csv.gz
    { head -c 13 wide | zstd && tail -c +14 wide | zstd; } >in.csv.zst
    env "$SHIM" FAULT_IN=stutter FAULT_SIZE=1 seam convert --encoding utf-16 in.csv.gz -o out.zst
    env "$SHIM" FAULT_IN=stutter FAULT_SIZE=1 seam convert --encoding utf-16 in.csv.zst -o out.gz
    zstd -dc out.zst | cmp - in.csv
    head -c $((1 << 20)) /dev/zero | seam convert --from bin -t x:u64 -o marked.bin.zst
    head -c -9 marked.bin.zst >cut.bin.zst # without its end mark
    prints 131072 env "$SHIM" FAULT_IN=stutter FAULT_SIZE=1 seam convert -t x:u64 --count marked.bin.zst
    refuses 1 'cut off' env "$SHIM" FAULT_IN=stutter FAULT_SIZE=1 seam convert -t x:u64 --count cut.bin.zst
    gzip -dc out.gz | cmp - in.csv
}

@test "a FIFO whose reader leaves ends the run silently, and no schema is left" {
    mkfifo pipe.gz
    timeout 60 head -c 1 pipe.gz >/dev/null 3>&- &
    run -141 env "$SHIM" NO_TMPFILE=1 timeout 60 \
        seam convert --from bin -t x:u64 --threads 3 /dev/urandom -o pipe.gz --schema-out files/new.json
    [ -z "$output" ]
    prints 'in.csv / log.bin / out.csv / out.json' ls -A files
}

@test "whichever allocation or thread fails, the error says so" {
    needs_own_allocator
    zstd -q files/in.csv
    gzip files/log.bin
    sweep "$SHIM" FAULT_IN=memory seam runs --by k --agg sum:x --batch-rows 1 --threads 3 in.csv.zst -o out.gz
    prints 'seam: out of memory' cat failures
    prints 'k,row,length,x_sum / a,0,2,5 / b,2,2,25' gzip -dc files/out.gz
    sweep "$SHIM" FAULT_IN=memory seam scan -t x:u8 --only --batch-rows 1 --threads 2 log.bin.gz -o out.zst
    prints 'seam: out of memory' cat failures
    prints 'x_scan / 1 / 5 / 14 / 30' zstd -dc files/out.zst
}

@test "a lack of memory never changes a type, a column, a schema or a header" {
    needs_own_allocator
    lines_of files/in.csv x,t,y '1,"a ""b""",2' 3,c,5
    for command in 'diff --only -o out.npy --schema-out out.json' 'diff --to jsonl' 'schema --to json'; do
        # shellcheck disable=SC2086
        sweep "$SHIM" FAULT_IN=memory seam $command in.csv
        grep -q 'out of memory' failures
    done
    prints "x_diff,y_diff / 1,2 / 2,3" seam convert -s files/out.json --from npy files/out.npy
}

@test "a lack of memory never changes Arrow, in or out" {
    needs_own_allocator
    # The second seed has a dictionary that grows.
    printf %b "$(sed -n 2p "$ROOT/tests/fuzz/seeds/arrow.txt")" >files/in.arrows
    sweep "$SHIM" FAULT_IN=memory seam flags -k k --threads 2 in.arrows -o out.arrow
    grep -q 'out of memory' failures
    prints 'k,head,tail / a,1,1 / b,1,1 / ,1,1' seam convert files/out.arrow
    sweep "$SHIM" FAULT_IN=memory seam convert --where head out.arrow
    sweep "$SHIM" FAULT_IN=files seam convert out.arrow --to arrow -o out.csv
    grep -q 'out.arrow: cannot read' failures
}

@test "a lack of memory never changes JSON Lines or a chart" {
    needs_own_allocator
    lines_of files/in.jsonl '{"x":1,"s":"a\tb"}' '{"x":3}'
    for command in 'diff --replace' 'diff --to csv' 'diff --to svg' schema; do
        # shellcheck disable=SC2086
        sweep "$SHIM" FAULT_IN=memory seam $command in.jsonl
        grep -q 'out of memory' failures
    done
}

@test "a part sees that its file has shrunk, whenever that happens" {
    { echo x && repeated $'1234567\n' 40000; } >files/rows
    sweep "$SHIM" FAULT_IN=shrink FAULT_FILE=rows FAULT_SIZE=$((2 + 8 * 30000)) \
        seam diff -f x --count --threads 1 --part 1/2 rows
    prints 'seam: rows: the file shrank while it was read' cat failures
}

@test "under any cap on memory, the result is right or the error says so" {
    needs_own_allocator
    seq 300000 >in.csv
    for megabytes in 10 12 16 24 32 48 64 1000; do # the program and its libraries take 8
        run bash -c "ulimit -v ${megabytes}000; seam diff --no-header --lag 200000 --where 'c1_diff == 200000' --count \
            --threads 4 in.csv"
        echo "$status $output" >>endings
    done
    prints '0 100000 / 3 seam: out of memory' sort -u endings
}

@test "a low soft limit on open files does not stop --zip, and a hard one is reported" {
    zips=$(printf -- '--zip z%s=files/in.csv ' {1..30})
    prints 4 bash -c "ulimit -Sn 32; seam convert --count $zips"
    refuses 3 'Too many open files' bash -c "ulimit -n 32; seam convert --count $zips"
}

@test "whichever file finds no free descriptor, the error says so" {
    ! is_sanitized || skip "ASan needs descriptors of its own"
    seq 1000000 | sed s/^/k,/ >>files/in.csv # large enough to be read by position
    for options in '' '-o out.csv --schema-out out.json' '--encoding koi8-r' '--to table' '--part 0/2'; do
        for limit in {4..12}; do
            run bash -c "exec 3>&- 4>&-; ulimit -n $limit; seam diff -f x --threads 1 $options files/in.csv >stdout"
            echo "$limit $options: $output"
            [[ ($status == 0 && $limit != 4) || ($status == 3 && $limit != 12 && $output == *': Too many open files') ]]
        done
    done
}

@test "whichever call of the driver fails, the error names it" {
    needs_pretend_gpu
    sweep FAULT_IN=driver "$SEAM_BUILD/pretend/seam" scan --backend cuda -k k -f x --threads 1 in.csv -o out.csv
    for call in cuDevicePrimaryCtxRetain cuMemAlloc cuLaunchKernel cuStreamSynchronize; do
        grep -q "$call" failures
    done
    prints 'k,x,x_scan / a,1,1 / a,4,5 / b,9,9 / b,16,25' cat files/out.csv
}

@test "a driver that fails for good stops all the workers" {
    needs_pretend_gpu
    ! is_sanitized || skip "too slow under sanitizers"
    sweep FAULT_IN=driver FAULT_LASTS=1 \
        "$SEAM_BUILD/pretend/seam" runs --backend cuda --by k --agg sum:x --batch-rows 2 --threads 3 in.csv -o out.csv
    grep -q cuLaunchKernel failures
    prints 'k,row,length,x_sum / a,0,2,5 / b,2,2,25' cat files/out.csv
}

@test "a link to a file that is not there yet cannot make the records replace their schema" {
    ln -s new.csv link
    refuses 2 'the same place' seam diff files/in.csv -o new.csv --schema-out link
}

@test "whichever allocation or call of the driver fails in a stage, the error says so" {
    needs_own_allocator
    local stages=(eval --by k -e 'a=rolling_median(cumsum(x), 2) + rolling_argmax(x, x, 9, row())' --batch-rows 1 --only in.csv)
    sweep "$SHIM" FAULT_IN=memory seam "${stages[@]}" --threads 2 -o out.csv
    prints 'seam: out of memory' cat failures
    needs_pretend_gpu
    sweep FAULT_IN=driver "$SEAM_BUILD/pretend/seam" "${stages[@]}" --backend cuda --threads 1 -o out.csv
    grep -q cuLaunchKernel failures
}

@test "a lack of memory, or a failure of the temporary file, while rows wait" {
    local waits=(eval --by k -e 'n=next(k)' -e 'd=x - max(x)' --batch-rows 1 --threads 1 --only in.csv)
    lines_of files/in.csv k,x a,1 b,4 b,9 b,16 b,25 b,36
    sweep "$SHIM" FAULT_IN=files TMPDIR=. seam "${waits[@]}" -o out.csv
    grep -q 'cannot hold the rows that wait.*Input/output error' failures
    prints 'n,d / ,0 / b,-32 / b,-27 / b,-20 / b,-11 / ,0' cat files/out.csv
    ! is_sanitized || return 0
    sweep "$SHIM" FAULT_IN=memory seam "${waits[@]}" -o out.csv
    prints 'seam: out of memory' grep -v 'cannot start a thread' failures
}

@test "a lack of memory, or a failure of a file, while Parquet is written, copied and read" {
    { echo k,x,y && seq 300 | awk '{ print ($1 % 7 ? "a" : "") "," $1 * $1 "," $1 / 4 }'; } >files/in.csv
    seam convert files/in.csv -o files/in.parquet
    sweep "$SHIM" FAULT_IN=files seam diff -f x --threads 1 in.parquet -o out.parquet
    printf 'seam: %s: Input/output error\n' 'in.parquet: cannot read' 'out.parquet: cannot write' |
        diff - <(sed 's/row group 0, column "[kxy]": //' failures | sort -u)
    ! is_sanitized || return 0
    sweep "$SHIM" FAULT_IN=memory seam diff -f x --where 'x > 1' --threads 2 in.parquet -o out.parquet
    prints 'out of memory' sort -u <(sed 's/.*: //' failures)
    prints 'k,x,y,x_diff / a,90000,75,599' seam convert files/out.parquet --where 'x == 90000'
}

@test "a lack of memory in a grid or a join is an error, never a wrong row" {
    needs_own_allocator
    lines_of files/q.csv k,x,y a,0,p b,10,q
    sweep "$SHIM" FAULT_IN=memory seam convert --every x=8 --asof q=q.csv --on x --select x,q.y --batch-rows 1 --threads 2 \
        in.csv -o out.csv
    prints 'seam: out of memory' cat failures
    prints 'x,q.y / 1,p / 4,p / 8,p / 9,p / 16,q' cat files/out.csv
}
