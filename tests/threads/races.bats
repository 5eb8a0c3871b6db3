# Each way in which threads meet, for a build with ThreadSanitizer: make test-threads.
load ../helpers/common

export TSAN_OPTIONS='halt_on_error=1 exitcode=66 atexit_sleep_ms=0' SEAM_BACKEND=cpu
RECORD=(-t 'k:u32,x:i32,v:u8[24]')

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    # Long cells make several shares of few rows, and some shares start within quotes.
    awk 'BEGIN { print "k,g,x,note"; pad = sprintf("%300s", "."); for (i = 0; i < 8000; i++)
        printf "%d,g%d,%d.%d,%s\n", i / 700, i % 37, i * 7919 % 1000, i % 10, i % 3 ? "\"" i "\n" pad "\"" : "" }' >large.csv
    awk 'BEGIN { print "k,g,x"; for (i = 0; i < 2000; i++) printf "%d,g%d,%d\n", i / 70, i % 37, i * 7919 % 1000 }' >small.csv
    "$PYTHON" -c 'import struct, sys
sys.stdout.buffer.write(b"".join(struct.pack("Ii24s", i // 70, i * 7919 % 1000, b"%d" % i) for i in range(2000)))' >small.bin
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/*.{csv,bin} .
}

# agrees CODE ARGUMENT...: four threads exit with CODE, and write what one does. PIPED names a file for standard input.
agrees() {
    local threads code
    for threads in 1 4; do
        code=0
        seam "${@:2}" --threads "$threads" < <(cat "${PIPED:-/dev/null}") >"out$threads" 2>"err$threads" || code=$?
        cat "err$threads"
        [ "$code" = "$1" ]
    done
    [ -s out1 ]
    cmp out1 out4
    cmp err1 err4
}

@test "the build has ThreadSanitizer, and the large file keeps several threads busy" {
    TSAN_OPTIONS=help=1 seam info 2>&1 | grep ThreadSanitizer
    seam diff -f x --threads 4 --stats large.csv 2>stats >/dev/null
    grep '"threads":[2-4]' stats
}

@test "shares of a CSV file, and a pipe" {
    agrees 0 diff -k k -f x large.csv
    PIPED=large.csv agrees 0 flags -k k --run-id
}

@test "members that are decompressed side by side, in one file after another" {
    awk 'BEGIN { print "x"; for (i = 0; i < 700000; i++) print i * 7919 % 1000003 }' >numbers.csv
    for kind in gz zst; do
        seam convert numbers.csv -o numbers.csv.$kind
    done
    agrees 0 convert --count numbers.csv.gz numbers.csv.zst
}

@test "a mapped input, and an output that threads copy into" {
    head -c $((16 << 20)) /dev/urandom >in.bin
    seam convert -t x:u64 --threads 4 in.bin -o out.bin
    cmp in.bin out.bin
}

@test "halos, both ways and across files" {
    agrees 0 diff -k k -f x --lag 150 --batch-rows 64 small.csv small.csv
    agrees 0 eval -e 'y=next(g, 3) == prev(g, 34)' --batch-rows 64 small.csv
}

@test "binary records, from a file and a pipe" {
    agrees 0 diff "${RECORD[@]}" --replace --to bin --batch-rows 64 small.bin
    PIPED=small.bin agrees 0 flags "${RECORD[@]}" --from bin -k k --batch-rows 64
}

@test "scans and runs, which carry numbers and text" {
    agrees 0 scan -f note --op last large.csv
    agrees 0 scan "${RECORD[@]}" -k k -f x,v --batch-rows 64 small.bin
    agrees 0 runs -k k --agg sum:x,first:g,last:g --batch-rows 64 small.csv
}

@test "groups: linked, widened and folded" {
    agrees 0 diff --by g -f x --batch-rows 64 small.csv
    agrees 0 diff --by g -k k -f x --lag 2 --batch-rows 64 small.csv
    agrees 0 runs --by g -k k --agg max:x,last:g --batch-rows 64 small.csv
}

@test "states for new groups, which are made while another batch moves the text of the old ones" {
    agrees 0 runs --by x --agg last:note --batch-rows 8 large.csv
    agrees 0 diff --by note -f x --batch-rows 64 large.csv
}

@test "zipped files" {
    agrees 0 compare 'a.x == b.x' --zip a=small.csv --zip b=small.bin -t "b=${RECORD[1]}" --batch-rows 64
}

@test "a second file and a grid, whose inputs are decoded ahead" {
    agrees 0 diff --by g -f q.x --asof q=large.csv --on k --batch-rows 64 small.csv
    PIPED=large.csv agrees 0 convert --every k=0.5 --asof q=small.csv --on k
    agrees 1 convert --asof q=small.csv --on k=x --batch-rows 16 large.csv
}

@test "errors in mid-stream" {
    sed '900s/$/x/; 1000s/$/,/' small.csv >bad.csv
    agrees 1 scan -f x --batch-rows 64 bad.csv
    PIPED=bad.csv agrees 1 diff --by g -f x --batch-rows 64
    agrees 1 eval -e 'y=1 % (row() - 5000)' large.csv
}

@test "a closed pipe and a full disk" {
    trap '' PIPE
    seam diff -f x --threads 4 large.csv | head -c 1 >/dev/null || statuses=${PIPESTATUS[*]}
    [ "$statuses" = '141 0' ]
    refuses 3 'No space' seam diff -f x --threads 4 --batch-rows 64 -o /dev/full small.csv
}

@test "gzip and zstd, in and out" {
    for form in gz zst; do
        seam convert --threads 4 -o "large.csv.$form" large.csv
        agrees 0 convert "large.csv.$form"
        cmp out4 large.csv
        head -c "$(($(wc -c <"large.csv.$form") - 9))" "large.csv.$form" >"cut.csv.$form"
        refuses 1 "cut.csv.$form" seam convert --count --threads 4 "cut.csv.$form"
    done
}

@test "JSON Lines in, and a chart" {
    seam convert -t x:f64 large.csv -o large.jsonl
    agrees 0 diff -f x --by g --replace large.jsonl
    PIPED=large.jsonl agrees 0 diff -f x --from jsonl --batch-rows 64 --to svg
}

@test "JSON Lines, NPY, and a table of a slow pipe" {
    agrees 0 diff -f x --to jsonl --batch-rows 64 small.csv
    agrees 0 diff -f x --to table --batch-rows 64 small.csv
    seam convert "${RECORD[@]}" --threads 4 --batch-rows 64 -o small.npy small.bin
    agrees 0 convert --to bin --batch-rows 64 small.npy
    cmp out4 small.bin
    seam convert --to table --threads 4 --batch-rows 4 < <(head -20 small.csv && sleep 1 && tail -n +21 small.csv) >aligned
    [ "$(wc -l <aligned)" -ge 2001 ]
}

@test "parts, and progress" {
    agrees 0 runs -k k --agg sum:x --part 1/3 --batch-rows 64 small.csv
    agrees 0 scan -f x --row-number --part 1/2 large.csv
    seam scan -f x --row-number --part 1/2 --progress --threads 4 large.csv >shown 2>progress
    cmp shown out1
}

@test "the CUDA back end's host code" {
    needs_pretend_gpu
    PATH=$SEAM_BUILD/pretend:$PATH
    agrees 0 diff -k k -f x --backend cuda --batch-rows 64 small.csv
    agrees 0 runs "${RECORD[@]}" -k k --agg sum:x --backend cuda --batch-rows 64 small.bin
}

@test "the turns of passes, with histories, groups and a failure" {
    agrees 0 eval -k k -e 'a=next(rolling_median(cumsum(x), 9), 2)' -e 'b=prev(cumargmax(x, g))' --batch-rows 64 small.csv
    agrees 0 runs --by g -k k -e 'a=max(rolling_sum(delta(x), 3))' -e 'b=median(x)' --batch-rows 64 small.csv
    agrees 1 eval --by g -e 'a=rolling_argmax(x, g, 5, row() % 1500)' --batch-rows 64 small.csv
}

@test "rows that wait between rounds, in memory and in the file, and a failure in each round" {
    agrees 0 eval --by g -e 'a=next(note)' -e 'b=x - max(next(x, 2))' large.csv
    PIPED=small.csv agrees 0 eval -k k -e 'a=prev(bfill(if(x > 900, g, null)))' -e 'b=median(x)' --batch-rows 4
    agrees 1 eval --by g -e 'a=next(x)' -e 'b=1 % (row() - 1500)' --batch-rows 16 small.csv
    PIPED=small.csv agrees 1 eval --by g -e 'a=1 % (next(row()) - 1500)' --batch-rows 16
}

@test "the shared pages of columnar input, and the threads that encode columnar output" {
    awk 'BEGIN { print "k,g,x"; for (i = 0; i < 150000; i++) printf "%d,g%d,%d\n", i / 70, i % 37, i * 7919 % 1000 }' >long.csv
    for format in arrow parquet; do
        seam convert long.csv -o "long.$format" --threads 4
        agrees 0 diff -f x --right --to parquet "long.$format" --batch-rows 9000
        agrees 0 convert --where 'x > 900' "long.$format" --batch-rows 9000
    done
    PIPED=long.arrow agrees 0 diff --from arrow --by g -f x --edge drop --to arrow --batch-rows 9000
    agrees 1 eval -e 'a=1 % (row() - 100000)' --to arrow long.parquet --batch-rows 9000
}

@test "Parquet's pages, as they are encoded, decoded and copied" {
    seq 200000 | awk 'BEGIN { print "x,g" } { print $1 * 7 ",g" $1 % 37 }' >long.csv
    agrees 0 convert long.csv --to parquet
    mv out1 in.parquet
    agrees 0 diff -f x --by g in.parquet --to parquet
    agrees 0 compare 'x % 3 == 0' --filter in.parquet --to parquet
}
