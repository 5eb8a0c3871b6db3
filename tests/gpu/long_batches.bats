#!/usr/bin/env bats
# Large CSV files, whose chunks go straight to the device, and jobs that change their back end as they run.
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs_pretend_gpu
    DEVICE_BUILD=$SEAM_BUILD/pretend
    if has_gpu; then
        DEVICE_BUILD=$SEAM_BUILD
    fi
}

# With 5 threads a chunk has 2 MiB, so these 12,000 rows of about 1,000 bytes make six chunks.
# large_file NAME [AWK]: the statements may change a row's key `k` or its `pad`, or print before it.
large_file() {
    awk 'function repeat(text, n) { while (length(text) < n) text = text text; return substr(text, 1, n) }
         BEGIN { print "k,v,pad"; usual = repeat("x", 1000)
                 for (i = 0; i < 12000; i++) { k = "key" int(i / 5000); pad = usual; '"${2:-}"'; print k "," i "," pad } }' >"$1"
}

on_device() {
    "$DEVICE_BUILD/seam" "$@" --backend cuda --threads 5
}

alternating() {
    "$DEVICE_BUILD/tests/alternating_seam" "$@" --backend auto
}

@test "a run's text is carried from the middle of a chunk" {
    large_file in.csv 'if (i == 5000) pad = "plain"; if (i == 10000) pad = "\"in \"\"quotes\"\"\""; if (!i) pad = "start"'
    on_device runs -k k -e 'opens=first(pad)' -e 'n=count(v)' --select k,opens,n --stats in.csv >out 2>stats
    diff <(printf '%s\n' k,opens,n key0,start,5000 key1,plain,5000 'key2,"in ""quotes""",2000') out
    grep -q '"host_parsed_bytes":0,' stats
}

@test "neighbours keep their text across chunks, however far back they are" {
    large_file in.csv 'pad = i usual'
    for lag in 1 300; do
        on_device eval -e "was=prev(pad, $lag)" --where "v >= $lag" --select was in.csv >out
        cmp out <(echo was; tail -n +2 in.csv | head -n -$lag | cut -d, -f3)
    done
}

@test "chunks that are cut within a long quoted cell are put together" {
    large_file in.csv 'if (i >= 4000 && i < 4100) pad = "\"" repeat("a,1,b\n", 30000) "\""'
    prints 'v / 4098 / 4099 / 4100' on_device compare 'v >= 4098 and v <= 4100' --filter --select v in.csv
    prints 12000 on_device compare 'k != "a"' --count in.csv
}

@test "errors in a late chunk name their line, and the rows before them are written" {
    large_file in.csv 'if (i == 3000) pad = "\"two\nlines\""; if (i == 5000) print ""; if (i == 9000) print "a,oops,b"'
    refuses 1 'in.csv:9004: column "v": "oops"' on_device diff -f v --only in.csv
    [ "$(wc -l <.stdout)" = 9001 ]
    refuses 1 'in.csv:7004: ' on_device eval -e 'y=1 % (v - 7000)' --select v,y in.csv
    [[ $(tail -1 .stdout) == 6999,* ]]
}

@test "a row of totals is noticed when many empty rows follow it" {
    large_file in.csv 'if (i == 7000) { print "Total,1,"; for (; i < 12000; i++) print repeat(",", 1000); exit }'
    on_device compare 'v >= 0' --count in.csv >out 2>notes
    [ "$(<out)" = 7001 ]
    grep -q 'in.csv:7002: .*total' notes
}

@test "neighbours, runs and scans go on from one back end to the other" {
    lines_of in.csv k,v,t a,1.5,p a,2,q a,,r a,4,a b,8,z b,16,y b,-1,x c,3,w c,5,v
    prints 'v_scan / 1.5 / 3.5 / "" / 7.5 / 8 / 24 / 23 / 3 / 8' alternating scan -k k -f v --only --batch-rows 1 in.csv
    prints 'p,n / ,r / p,a / q,z / r,y / a,x / z,w / y,v / x, / w,' alternating eval -e 'p=prev(t)' -e 'n=next(t, 2)' --only \
        --batch-rows 1 in.csv
    prints 'k,n,sum,high,opens,ends / a,4,7.5,4,p,a / b,3,23,16,z,x / c,2,8,5,w,v' alternating runs -k k \
        -e 'n=count(t)' -e 'sum=sum(v)' -e 'high=max(v)' -e 'opens=first(t)' -e 'ends=last(t)' \
        --select k,n,sum,high,opens,ends --batch-rows 1 in.csv
}

@test "folds of arrays and a user's operator go on from one back end to the other" {
    "$PYTHON" -c 'import numpy as np
rows = np.arange(9 * 16, dtype="i4").reshape(9, 16) % 7 + 1
rows.tofile("in.bin"); rows.cumsum(0, dtype="i8").tofile("sums"); rows.cumprod(0, dtype="i8").tofile("products")'
    alternating scan -t 'v:i32[16]' -f v --batch-rows 1 --only --to bin in.bin | cmp - sums
    alternating scan -t 'v:i32[16]' -f v --op 'a * b' --batch-rows 1 --only --to bin in.bin | cmp - products
}

@test "a large file goes on from one back end to the other" {
    large_file in.csv
    alternating scan -k k -f v --select v,v_scan --threads 5 --stats in.csv >out 2>stats
    awk -F, 'NR > 1 { sum = $1 % 5000 ? sum + $1 : $1; if ($1 != NR - 2 || $2 != sum) exit 1 } END { exit NR != 12001 }' out
    [[ $(<stats) =~ \"host_parsed_bytes\":([0-9]+) ]]
    ((BASH_REMATCH[1] > 0 && BASH_REMATCH[1] < 10000000))
}
