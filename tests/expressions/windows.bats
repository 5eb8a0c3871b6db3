#!/usr/bin/env bats
# Rolling aggregates. The answers are worked by hand, or come from pandas.

load ../helpers/common
load ../helpers/batches

@test "a window of records is missing until it is full, and passes over missing values" {
    lines_of in.csv i,x 0,1 1,2.5 2, 3,4 4, 5,nan 6,
    in_any_batches 's,lo,hi,n,m / ,,,, / ,,,, / 3.5,1,2.5,2,1.75 / 6.5,2.5,4,2,3.25 / 4,4,4,1,4 / 4,4,4,1,4 / ,,,0,' \
        eval -e 's=rolling_sum(x, 3)' -e 'lo=rolling_min(x, 3)' -e 'hi=rolling_max(x, 3)' -e 'n=rolling_count(x, 3)' \
        -e 'm=rolling_mean(x, 3)' --only in.csv
}

@test "windows restart at boundaries, and keep within groups" {
    lines_of in.csv g,k,x a,1,1 b,1,10 a,1,2 b,1,20 a,2,3 b,1,30 a,2,4
    in_any_batches 'x,s / 1, / 10, / 2,3 / 20,30 / 3, / 30,50 / 4,7' \
        eval --by g -k k -e 's=rolling_sum(x, 2)' --select x,s in.csv
}

@test "a window of time has the records so far that are less than its span old" {
    lines_of in.csv t,x 1,1 2,2 4,4 4,8 9,16
    for types in x:i32 t:i64 t:u64 t:f32; do
        in_any_batches 's / 1 / 3 / 6 / 14 / 16' eval -t "$types" -e 's=rolling_sum(x, 3, t)' --only in.csv
    done
    lines_of in.csv t 2024-03-01T12:00:00Z 2024-03-01T12:04:59.5Z 2024-03-01T12:05:00Z
    prints 'n / 1 / 2 / 2' seam eval -e 'n=rolling_count(t, 5m, t)' --only in.csv
    prints 'n / 1 / 2 / 2' seam eval -t 't:timestamp(ms)' -e 'n=rolling_count(t, 5m, t)' --only in.csv
}

@test "a time that falls is an error at its record, unless it starts a run or is of another group" {
    lines_of in.csv k,t a,5 a,6 b,1 b,2
    for rows in 1 1000; do
        refuses 1 'in.csv:4:*the time falls*-k and --by' seam eval -e 'n=rolling_count(t, 9, t)' --only --batch-rows "$rows" in.csv
        [ "$(<.stdout)" = $'n\n1\n2' ]
    done
    prints 'n / 1 / 2 / 1 / 2' seam eval -k k -e 'n=rolling_count(t, 9, t)' --only in.csv
    prints 'n / 1 / 2 / 1 / 2' seam eval --by k -e 'n=rolling_count(t, 9, t)' --only in.csv
    lines_of in.csv k,t a,5 b,5 b,4 a,1
    refuses 1 'in.csv:4:*the time falls' seam eval --by k -e 'n=rolling_count(t, 9, t)' in.csv
}

@test "a missing time is an error at its record, which ffill mends" {
    lines_of in.csv x,t 1,5 1, 1,6
    refuses 1 'in.csv:3:*the time is missing*ffill' seam eval -e 'n=rolling_sum(x, 1, t)' in.csv
    prints 'n / 1 / 2 / 1' seam eval -e 'n=rolling_sum(x, 1, ffill(t))' --only in.csv
}

@test "a window's size is checked" {
    lines_of in.csv x 1
    refuses 2 'needs the time too: write rolling_mean(x, span, t)' seam eval -e 'm=rolling_mean(x, 5m)' in.csv
    for size in 0 -1 1.5 x 100000001; do
        refuses 2 'a constant from 1 to 100000000' seam eval -e "m=rolling_mean(x, $size)" in.csv
    done
    refuses 2 'the span must be a constant above 0' seam eval -e 'm=rolling_mean(x, 0, x)' in.csv
    refuses 2 'rolling_quantile(x, p, n) or' seam eval -e 'm=rolling_quantile(x, 5)' in.csv
}

@test "a value that has left a window leaves no trace" {
    lines_of in.csv x 1e18 0.5 0.25 inf 1 2
    in_any_batches 'x,s,v / 0.25,0.75,0.03125 / 2,3,0.5' eval -t x:f64 -e 's=rolling_sum(x, 2)' -e 'v=rolling_var(x, 2)' \
        --where 'row() == 2 or row() == 5' --select x,s,v in.csv
}

@test "a mean of one infinity is that infinity, and what lies between -inf and inf is NaN, not missing" {
    lines_of in.csv t,x 0,-0 5,-inf 6,inf 9,1 20,
    in_any_batches 'm,q,e / 0,0,0 / -inf,-inf,-inf / nan,nan,nan / 1,1,nan / ,,nan' \
        eval -e 'm=rolling_mean(x, 2, t)' -e 'q=rolling_median(x, 2, t)' -e 'e=ewma(x, 0.5)' --only in.csv
}

@test "integers above 2^63 have a mean and a variance" {
    lines_of in.csv x 18446744073709551613 18446744073709551615.0
    in_any_batches 'm,v,c / 18446744073709552000,2,2' eval -e 'm=rolling_mean(x, 2)' -e 'v=rolling_var(x, 2)' \
        -e 'c=cumvar(x)' --where 'row() == 1' --only in.csv
}

@test "a wide window of floats forgets a huge value, and sees no spread in equal ones" {
    for width in 9 33 200; do
        { printf '%s\n' x 1e18 nan inf && repeated $'60000.25\n' 500; } >in.csv
        in_any_batches $((501 - width)) compare -t x:f64 --count \
            "row() >= $width + 2 and rolling_mean(x, $width) == x and rolling_var(x, $width) == 0" in.csv
    done
}

@test "decimals stay exact, and large prices keep their cents" {
    lines_of in.csv x 60000.01 60000.02 60000.03 60000.03 60000.03
    in_any_batches 's,m / 180000.06,60000.02 / 180000.09,60000.03' \
        eval -e 's=rolling_sum(x, 3)' -e 'm=rolling_mean(x, 3)' --where 'row() == 2 or row() == 4' --only in.csv
    in_any_batches 'd / 0.01000000000000 / 0.00000000000000' \
        eval -e 'd=rolling_std(x, 3)' --where 'row() == 2 or row() == 4' --precision 14 --only in.csv
}

@test "an integer window is an error only where its own sum overflows" {
    lines_of in.csv k,x a,9223372036854775807 b,1 b,9223372036854775806 b,2
    refuses 1 'in.csv:5:*does not fit i64' seam eval -t x:i64 -k k -e 's=rolling_sum(x, 2)' --select k,s in.csv
    [ "$(<.stdout)" = $'k,s\na,\nb,\nb,9223372036854775807' ]
}

@test "rolling medians and quantiles, and a centred window" {
    lines_of in.csv i,x 0,5 1,1 2,4 3, 4,2 5,9
    in_any_batches 'm,q,c / ,, / ,,4 / 4,2.5,2.5 / 2.5,1.75,3 / 3,2.5,5.5 / 5.5,3.75,' eval -e 'm=rolling_median(x, 3)' \
        -e 'q=rolling_quantile(x, 0.25, 3)' -e 'c=next(rolling_median(x, 3))' --only in.csv
}

@test "rolling argmax gives text from earlier batches" {
    lines_of in.csv x,y '9,a text of some length' 1,b 2,c 2,d 0,e
    in_any_batches 'x,a / 9, / 1, / 2,a text of some length / 2,c / 0,c' eval -e 'a=rolling_argmax(x, y, 3)' --select x,a in.csv
}

@test "arrays go element by element" {
    # Row r has r * (e + 1) in element e, so the sum of rows 2 and 3 is 5 * (e + 1).
    "$PYTHON" -c 'import numpy; numpy.outer(range(4), range(1, 21)).astype("<i4").tofile("in.bin")'
    in_any_batches "$(seq -s, 5 5 100)" eval -t 'v:i32[20]' -e 's=rolling_sum(v, 2)' --where 'row() == 3' \
        --only --no-header --to csv in.bin
    in_any_batches "$(seq -s, 2 2 40)" eval -t 'v:i32[20]' -e 'g=row() % 2' --by g -e 's=rolling_median(cummax(v), 2)' \
        --where 'row() == 3' --select s --no-header --to csv in.bin
}

@test "an untyped window's binary type is that of its column" {
    lines_of in.csv n,x 1,0.5 2,1
    seam eval -e 'a=rolling_sum(n, 1)' -e 'b=rolling_max(x, 1)' -e 'c=prev(cumsum(n))' --only --fill 0 in.csv -o out.npy
    prints "[('a', '<i8'), ('b', '<f8'), ('c', '<i8')] [(1, 0.5, 0), (2, 1.0, 1)]" \
        "$PYTHON" -c 'import numpy; a = numpy.load("out.npy"); print(a.dtype, a.tolist())'
}

@test "on the CPU, a window of floats has the same bits in short batches as in long ones, which vectors take" {
    "$PYTHON" - <<'END'
import numpy as np
random = np.random.default_rng(5)
values = random.normal(0, 1, 6000) * 10.0 ** random.integers(-3, 18, 6000)
values[32 * random.integers(0, 120, 12)] = [np.nan, np.inf, -np.inf, 1e300] * 3  # they start a chunk, so no batch cuts it first
values.tofile("in.bin")
END
    local lets=()
    for width in 9 10 16 17 23 32 33 64 65 127 700; do
        lets+=(-e "m$width=rolling_mean(x, $width)" -e "v$width=rolling_var(x, $width)")
    done
    seam eval --backend cpu -t x:f64 "${lets[@]}" --batch-rows 31 in.bin -o short.csv
    seam eval --backend cpu -t x:f64 "${lets[@]}" --batch-rows 2500 in.bin -o long.csv
    [ "$(wc -l <long.csv)" = 6001 ]
    cmp short.csv long.csv
}

@test "windows of many widths give what pandas does" {
    "$PYTHON" "$HELPERS/window_check.py"
}

# On a GPU, the last digits of a float window depend on where a part starts.
@test "parts join to the whole" {
    awk 'BEGIN { print "k,t,x"; for (i = 0; i < 3000; i++) print int(i / 700) "," i "," (i * 7919 % 1000) / 8 }' >in.csv
    for command in "eval -k k -e a=rolling_sum(x,50) -e b=next(rolling_median(rolling_max(x,9),5),2)" \
        "eval --backend cpu -t x:f64 -e a=rolling_std(x/3,70) -e b=rolling_mean(x/7,12) -e c=rolling_var(x/3,5)" \
        "eval -e a=prev(cumsum(x)) -e b=rolling_min(x,30,t)" \
        "runs -k k -e a=max(rolling_sum(x,20))" "runs -k k --agg median:x"; do
        read -ra words <<<"$command"
        seam "${words[@]}" in.csv >whole
        for part in 0 1 2 3 4; do
            seam "${words[@]}" --part "$part/5" in.csv
        done | cmp - whole
    done
}

@test "memory goes with the window, not with the input" {
    needs_memory_cap
    (
        ulimit -v 200000
        head -c 400000000 /dev/zero |
            prints 49999001 seam compare --from bin -t x:f64 --threads 2 'rolling_mean(x, 1000) == 0' --count
    )
}

@test "the CUDA back end hands its kernels each group's earlier rows" {
    needs_pretend_gpu
    PATH=$SEAM_BUILD/pretend:$PATH SEAM_BACKEND=cuda "$PYTHON" "$HELPERS/window_check.py"
}

@test "the kernels of windows compile" {
    [ -x "$SEAM_BUILD/tests/compile_kernel" ] || skip "built without the CUDA Toolkit"
    ! is_sanitized || skip "the plain build compiles the same kernels"
    seam eval --dump-kernel --checked --from bin -t x:f64 -e 'a=rolling_mean(x, 3) + rolling_median(x, 3)' /dev/null >kernels.cu
    grep -q window.cuh kernels.cu
    grep -q quantile.cuh kernels.cu
    "$SEAM_BUILD/tests/compile_kernel" sm_90 kernels.cu
}
