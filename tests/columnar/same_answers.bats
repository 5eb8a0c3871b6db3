#!/usr/bin/env bats
# Each command gives the same answer from CSV, Parquet and Arrow, and into them.
load ../helpers/common

TYPES='t:timestamp(ms),g:i32,k:string,x:f64,n:i64,ok:bool'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    awk 'BEGIN {
        srand(1)
        print "t,g,k,x,n,ok"
        for (row = 0; row < 400; row++)
            printf "1970-01-01T00:%02d:%02d%sZ,%s,%s,%s,%s,%d\n", row / 60, row % 60, rand() < 0.5 ? ".25" : "",
                rand() < 0.1 ? "" : int(rand() * 5), rand() < 0.1 ? "" : "key" int(row / 9) % 4,
                rand() < 0.2 ? "" : int(rand() * 400) / 4, rand() < 0.2 ? "" : int(rand() * 99) - 50, rand() < 0.5
    }' >in.csv
    lines_of other.csv t,z 1970-01-01T00:00:30Z,1 1970-01-01T00:02:00Z,2
    for format in arrow parquet; do
        seam convert -t "$TYPES" in.csv -o "in.$format"
    done
}

COMMANDS=$(
    cat <<'END'
diff
diff -f t,x -k k --lag 2
diff -f n --right --edge drop
diff -f x,n --by g
diff -f x --by k --right
diff -f n --replace
flags -k k,ok --heads --tails --run-id
flags -k g --filter
compare x>prev(x) --filter --row-number
scan -f x,n -k k
scan --op last -f k,n --by ok
runs -k k --agg sum:x,max:t,first:ok,count:n,last:g
runs --by g -k ok --agg mean:x,first:k
eval -e m=rolling_mean(x,5s,t) -e b=bfill(n) -e s=next(k,40)
eval -e d=x-max(x) -k k --where ok
convert --select k,t --where n>0 --limit 77
eval --every t=500ms -e u=t+1s --select u,g,k,x
convert --asof o=other.csv --on t
END
)

# Whatever `seam` is first on PATH gives, for each command, what the plain build gives from CSV.
all_agree() {
    while read -ra command; do
        echo "${command[*]}"
        "$SEAM_BUILD/seam" "${command[@]}" -t "$TYPES" in.csv --backend cpu >wanted 2>/dev/null
        for format in arrow parquet; do
            seam "${command[@]}" "in.$format" "$@" 2>/dev/null | cmp - wanted
            seam "${command[@]}" "in.$format" "$@" -o "out.$format" 2>/dev/null
            "$SEAM_BUILD/seam" convert "out.$format" --backend cpu | cmp - wanted
        done
    done <<<"$COMMANDS"
}

@test "every command agrees with its answer from CSV" {
    all_agree
}

@test "every command agrees in small batches on several threads" {
    all_agree --batch-rows 7 --threads 3
}

@test "every command agrees on the host's side of the GPU back end" {
    needs_pretend_gpu
    PATH=$SEAM_BUILD/pretend:$PATH
    all_agree --backend cuda --batch-rows 150
}

@test "JSON Lines, tables and binary records get the same from each format" {
    for to in jsonl 'table --select g,k,x' 'bin --select t,g,x,ok --fill 0'; do
        # shellcheck disable=SC2086
        for format in arrow parquet; do
            cmp <(seam convert -t "$TYPES" in.csv --to $to) <(seam convert "in.$format" --to $to)
        done
    done
}
