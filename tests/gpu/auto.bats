# What --backend auto chooses, and how many threads there are.
load ../helpers/common

# vast_file NAME SIZE: a sparse CSV file. Its size promises much work, but a bad row ends the run at once.
vast_file() {
    lines_of "$1" k,v a,1 a,2 a,oops
    seq -f 'b,%g' 100000 >>"$1"
    truncate -s "$2" "$1"
}

# starts_gpu COMMAND ARGUMENT...: prints "yes" if --backend auto starts the pretend GPU, else "no".
starts_gpu() {
    rm -f started
    PRETEND_STARTED=started SEAM_CACHE_DIR=kernels \
        "$SEAM_BUILD/pretend/seam" "$1" --backend auto --threads 1 "${@:2}" >/dev/null 2>.errors ||
        grep -q oops .errors || return
    [ -e started ] && echo yes || echo no
}

# busy_file NAME SIZE: as vast_file, but the bad row follows enough work to be timed.
busy_file() {
    { echo v; head -n 20000000 <(yes 1); echo oops; } >"$1"
    truncate -s "$2" "$1"
}

# Rounded sums are forecast, so these tests can end at the first rows.
SUMS=(scan -f v -t v:f64)

@test "auto starts the GPU for a vast CSV file, but not for a small one, a pipe or a limit" {
    needs_pretend_gpu
    vast_file vast.csv 50G
    head -3 vast.csv >small.csv
    prints yes starts_gpu "${SUMS[@]}" vast.csv
    prints no starts_gpu "${SUMS[@]}" small.csv
    prints no starts_gpu "${SUMS[@]}" <(head -c 1000 vast.csv)
    prints no starts_gpu "${SUMS[@]}" --limit 1000 vast.csv
}

@test "auto is the default" {
    needs_pretend_gpu
    vast_file vast.csv 50G
    refuses 1 oops env -u SEAM_BACKEND PRETEND_STARTED=started SEAM_CACHE_DIR=kernels \
        "$SEAM_BUILD/pretend/seam" "${SUMS[@]}" --threads 1 vast.csv
    [ -e started ]
}

@test "auto leaves to the CPU what the host would do most of anyway" {
    needs_pretend_gpu
    vast_file vast.csv 50G
    prints no starts_gpu "${SUMS[@]}" --by k vast.csv
    prints no starts_gpu "${SUMS[@]}" --comment '#' vast.csv
    prints no starts_gpu eval -e 's=prev(s) / 2 + v' vast.csv
}

@test "auto leaves a command that is tuned by hand to the CPU" {
    needs_pretend_gpu
    vast_file vast.csv 50G
    prints no starts_gpu "${SUMS[@]}" --batch-rows 1000000 vast.csv
    prints no starts_gpu "${SUMS[@]}" --isa scalar vast.csv
}

@test "auto starts an exact job on the CPU, and starts the GPU once it sees how much is left" {
    needs_pretend_gpu
    vast_file vast.csv 50G
    prints no starts_gpu diff -f v vast.csv
    prints no starts_gpu scan -f v vast.csv
    busy_file busy.csv 500G
    prints yes starts_gpu compare 'v > prev(v)' --count busy.csv
    grep -q '^seam: busy.csv:20000002: ' .errors
}

@test "auto compiles kernels only where that pays, but uses those that it has" {
    needs_pretend_gpu
    vast_file middling.csv 100M
    median=(eval -e 'm=rolling_median(v, 101)' middling.csv)
    prints no starts_gpu "${median[@]}"
    prints yes starts_gpu "${median[@]}" --backend cuda
    prints yes starts_gpu "${median[@]}"
}

@test "auto expects the median of a run to cost the CPU less than that of a window" {
    needs_pretend_gpu
    of_runs=(runs -k k --agg median:v in.csv)
    of_windows=(runs -k k -e 'm=max(rolling_median(v, 101))' in.csv)
    vast_file in.csv 85M
    prints yes starts_gpu "${of_runs[@]}" --backend cuda
    prints yes starts_gpu "${of_windows[@]}" --backend cuda
    prints no starts_gpu "${of_runs[@]}"
    prints yes starts_gpu "${of_windows[@]}"
    vast_file in.csv 1G
    prints yes starts_gpu "${of_runs[@]}"
}

# With --limit the jobs are forecast. On these files, each would save about 1.5 s.
@test "auto expects the aggregates of runs to compile slowly" {
    needs_pretend_gpu
    vast_file middling.csv 340M
    prints no starts_gpu runs -k k --agg max:v --limit 1000000000 middling.csv
    vast_file middling.csv 500M
    prints yes starts_gpu runs -k v -t v:i32 --limit 1000000000 middling.csv
}

@test "auto expects a long expression, and many aggregates, to compile slowly" {
    needs_pretend_gpu
    vast_file in.csv 2G
    prints yes starts_gpu compare "v in ($(seq -s, 2000))" --count --limit 1000000000 in.csv
    prints no starts_gpu compare "v in ($(seq -s, -f 'abs(%g)' 2000))" --count --limit 1000000000 in.csv
    vast_file in.csv 200M
    mapfile -t maxima < <(for i in {1..40}; do printf '%s\n' -e "a$i=max(v + $i)"; done)
    prints no starts_gpu runs -k k "${maxima[@]}" --limit 1000000000 in.csv
}

@test "auto takes the same back end for rounded sums, whatever the cache has" {
    needs_pretend_gpu
    vast_file middling.csv 150M
    prints yes starts_gpu "${SUMS[@]}" middling.csv
    head -c 100000 middling.csv | sed '2s/1/0.12345678901234567890123/' >floats.csv
    truncate -s 50G floats.csv
    prints yes starts_gpu scan -f v floats.csv
}

# A job that is timed starts on the CPU, and ends at the bad row before it could start the GPU.
@test "auto does not time a sum of exact cells whose terms may be floats" {
    needs_pretend_gpu
    vast_file vast.csv 50G
    prints no starts_gpu eval -e 's=cumsum(v + 0.5)' vast.csv
    for term in 'v * v' 'v % 0.3' 'v + 1e-30' 'if(v > 1, v, v / 3)'; do
        prints yes starts_gpu eval -e "s=cumsum($term)" vast.csv
    done
}

@test "auto goes on with the CPU where no GPU starts" {
    vast_file vast.csv 50G
    refuses 1 'vast.csv:4: column "v": "oops"' seam "${SUMS[@]}" --backend auto --device 999 vast.csv
    diff <(printf '%s\n' k,v,v_scan a,1,1 a,2,3) .stdout
}

@test "auto goes on with the CPU where the GPU starts, but has no room for a batch" {
    needs_pretend_gpu
    vast_file vast.csv 50G
    export PRETEND_MEMORY=10000
    refuses 3 cuMemAlloc "$SEAM_BUILD/pretend/seam" diff -f v --backend cuda vast.csv
    prints yes starts_gpu "${SUMS[@]}" vast.csv
}

@test "auto goes by what an archive holds, and sees that a GPU cannot hasten unpacking it" {
    needs_pretend_gpu
    [[ $(seam info) != 'cpu: threads 1,'* ]] || skip "one core cannot unpack beside its other work"
    vast_file rows.csv 2M
    zstd -1 <rows.csv >vast.csv.zst
    { gzip -1 <rows.csv; echo end; } >vast.csv.gz # zeros alone would be padding, which is read to its end
    truncate -s 40M rows.csv vast.csv.zst
    truncate -s 50G vast.csv.gz
    # A plain file of this size would not pay for starting the GPU. The text in the archive is several times as long.
    prints no starts_gpu "${SUMS[@]}" rows.csv
    prints yes starts_gpu "${SUMS[@]}" vast.csv.zst
    prints no starts_gpu "${SUMS[@]}" --count --threads 2 vast.csv.gz
}

@test "the threads are no more than the cores that the process may use" {
    seam_on_one_core=$(taskset -c "$("$PYTHON" -c 'import os; print(min(os.sched_getaffinity(0)))')" seam info)
    [[ $seam_on_one_core == 'cpu: threads 1,'* ]]
}

@test "a control group's quota counts, and so does that of any above it" {
    mkdir -p groups/a/b groups/cpu/c
    echo 0::/a/b >own
    echo 'max 100000' >groups/a/b/cpu.max
    prints 4294967295 "$SEAM_BUILD/tests/read_quota" own groups
    echo '250000 100000' >groups/a/cpu.max
    prints 3 "$SEAM_BUILD/tests/read_quota" own groups
    echo '50000 100000' >groups/a/b/cpu.max
    prints 1 "$SEAM_BUILD/tests/read_quota" own groups

    lines_of own 3:cpuset:/a 2:cpu,cpuacct:/c/not/mounted/here
    echo 100000 | tee groups/cpu/cpu.cfs_period_us >groups/cpu/c/cpu.cfs_period_us
    echo -1 >groups/cpu/c/cpu.cfs_quota_us
    echo 400000 >groups/cpu/cpu.cfs_quota_us
    prints 4 "$SEAM_BUILD/tests/read_quota" own groups
}
