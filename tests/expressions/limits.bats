# Past a limit, the refusal is quick and says what the limit is. Below it, a large command takes no more than it needs.
# The caps are far above what these commands take, and far below what they would with quadratic growth.
load ../helpers/common

export SEAM_BACKEND=cpu

# capped MEGABYTES ARGUMENT...: runs seam with that much memory and a few seconds of CPU time.
capped() (
    ulimit -t 20
    is_sanitized || ulimit -t 5 -v $(($1 * 1024)) # ASan maps terabytes
    exec timeout 120 seam "${@:2}"
)

# numbered COUNT TEXT: sets `words` to TEXT with each @ as 1, 2 ... COUNT, and each # as one less.
numbered() {
    mapfile -t words < <(awk -v count="$1" -v text="$2" 'BEGIN { for (i = 1; i <= count; i++) {
        word = text; gsub(/@/, i, word); gsub(/#/, i - 1, word); print word } }')
}

# wide COUNT: columns c1, c2... that hold 1, 2... and then 2, 4...
wide() {
    { seq -s, -f c%g "$1" && seq -s, "$1" && seq -s, 2 2 $((2 * $1)); } >wide.csv
}

@test "counts and sizes past their limits are refused before anything is expanded" {
    refuses 2 'count*67108864' capped 60 schema -s <(echo '{"fields":[{"name":"a","type":"u8","count":1e18}]}')
    refuses 2 'count*67108864' capped 60 schema -t 'a:u8[1000000000000000000]'
    refuses 2 '262144 leaves' capped 60 schema -t 'a:u8[67108864]'
    refuses 2 '64 MiB' capped 60 schema -t 'a:char[67108864],b:u8'
    refuses 2 '262144 leaves' capped 60 schema -s <(repeated '{"name":"a","count":2,"fields":[' 30 | sed 's/"count":2,//' &&
        echo '{"name":"a","type":"u8"}' && repeated ']}' 30)
}

@test "a schema without end, or without bottom, is refused" {
    refuses 2 '64 MiB' capped 200 schema -s <(yes '{"fields":')
    refuses 2 '64 MiB' capped 200 schema -s /dev/zero
    refuses 2 '1000 levels' capped 60 schema -s <(repeated '[' 100000)
    refuses 2 '32 levels' capped 60 schema -s <(repeated '{"name":"a","fields":[' 400 && repeated ']}' 400)
}

@test "a distance past the limit is refused, and the greatest costs nothing on a short file" {
    lines_of in.csv k,x a,1 a,2
    refuses 2 '268435456' capped 60 diff -f x --lag 268435457 in.csv
    refuses 2 '268435456' capped 60 eval -e 'y=prev(x, 1000000000000000000)' in.csv
    for option in --right '-k k' '--by k'; do
        # shellcheck disable=SC2086
        prints 'x_diff / 1 / 2' capped 60 diff -f x --lag 268435456 --edge keep --only --threads 1 $option in.csv
    done
}

@test "an expression that nests too deep is refused, however it nests" {
    lines_of in.csv x 1
    for opening in '(' - '!' 'x[' 'x+' 'x<'; do
        refuses 2 'more than 1000 deep' capped 60 eval -e "y=$(repeated "$opening" $((100000 / ${#opening})))x" in.csv
    done
    refuses 2 '10000 arguments' capped 60 eval -e "y=max($(repeated x, 60000)x)" in.csv
}

@test "lets that double at each step are refused, unless their halves are the same" {
    lines_of in.csv a0 1
    numbered 60 '--let=a@=a#+a#'
    prints 'a60 / 1152921504606846976' capped 60 convert "${words[@]}" --select a60 --threads 1 in.csv
    for step in {1..28}; do
        doubling+=(-e "a$step=a$((step - 1)) + prev(a$((step - 1)), $((1 << step)))")
    done
    refuses 2 'more than 100000 steps' capped 200 eval "${doubling[@]}" in.csv
}

@test "a chain of lets that can each fail takes steps in proportion to its length" {
    lines_of in.csv e0 215900
    numbered 600 '--let=e@=if(e# > 180, e# - 360, e#)'
    prints "$(seq -s, 215540 -360 -100)" capped 200 eval "${words[@]}" --only --no-header-out --threads 1 in.csv
    lines_of in.csv e0,d 7,1 7,0
    numbered 400 '--let=e@=coalesce(if(e# > 5, e# % d + 7, null), e# + 1, e#)'
    refuses 1 'in.csv:3*"e1=*divisor of % is 0' capped 200 eval "${words[@]}" --select e400 --threads 1 in.csv
    [ "$(<.stdout)" = $'e400\n7' ]
}

@test "prev of prev costs no more than one prev, nested or through lets" {
    { echo k,e0 && seq -f a,%g 1000; } >in.csv
    numbered 900 '--let=e@=prev(e#)'
    prints 'e900 / 100' capped 200 eval -k k "${words[@]}" --where 'e0 == 1000' --select e900 --threads 1 in.csv
    prints 'y / 101' capped 200 eval -k k -e "y=$(repeated 'prev(' 900)e0 + 1$(repeated ')' 900)" \
        --where 'e0 == 1000' --only --threads 1 in.csv
}

@test "thousands of conditions and choices that can each fail" {
    lines_of in.csv x 1 2
    numbered 2000 '--where=x + @ != @ + 1'
    prints 'x / 2' capped 200 convert "${words[@]}" --threads 1 in.csv
    numbered 2000 '--when=x + @ == 0'
    prints 'row,length / 0,2' capped 200 runs "${words[@]}" --threads 1 in.csv
    numbered 2000 'x + @,'
    prints 'y / 2 / 3' capped 200 eval -e "y=coalesce(${words[*]} 0)" --only --threads 1 in.csv
}

@test "too many lets, or too long a chain of steps, is refused" {
    lines_of in.csv a0 1
    numbered 10001 '--let=a@=a0'
    refuses 2 'at most 10000' capped 60 eval "${words[@]}" in.csv
    numbered 12 "--let=a@=$(repeated '!' 900)a#"
    refuses 2 'more than 10000 of its steps' capped 60 eval "${words[@]}" in.csv
    prints 'a11 / 1' capped 60 convert "${words[@]:0:11}" --select a11 --threads 1 in.csv
}

@test "chains of or count towards the nesting of the lets that use one another" {
    lines_of in.csv a0 1
    numbered 3 "--let=a@=a#$(repeated '||0' 990)"
    refuses 2 'nests more than 2000 deep' capped 60 eval "${words[@]}" --select a3 in.csv
    prints 'a2 / 1' capped 60 convert "${words[@]:0:2}" --select a2 --threads 1 in.csv
}

@test "a wide array that is named again and again is refused" {
    touch in.bin
    names=$(repeated v, 20000)v
    refuses 2 '2097152 fields' capped 200 flags -t 'v:u8[1000]' -k "$names" in.bin
    refuses 2 '2097152 fields' capped 200 convert -t 'v:u8[1000]' --select "$names" in.bin
    refuses 2 '2097152 fields' capped 200 convert -t 'v:u8[1000]' -e "y=max(${names:0:9999})" in.bin
}

@test "thousands of lets, of columns and of results" {
    wide 3000
    numbered 3000 '--let=d@=next(c@) - c@'
    prints "$(seq -s, 3000)" capped 200 eval "${words[@]}" --only --no-header-out --where 'd1 > 0' --threads 1 wide.csv
    numbered 3000 '--let=d@=c@_diff'
    prints 'd3000 / 3000' capped 200 diff "${words[@]}" --edge drop --select d3000 --threads 1 wide.csv
}

@test "a sum of a thousand columns" {
    wide 1000
    prints 'y / 500500 / 1001000' capped 200 eval -e "y=$(seq -s+ -f c%g 1000)" --only --threads 1 wide.csv
}

@test "tens of thousands of types, aggregates and selected columns" {
    wide 20000
    numbered 20000 '-tc@:i32 --agg=sum:c@'
    # shellcheck disable=SC2068
    prints "0,2,$(seq -s, 3 3 60000)" capped 200 runs ${words[@]} --no-header-out --threads 1 wide.csv
    numbered 20000 '--select=c@_diff'
    prints "$(seq -s, 20000)" capped 200 diff "${words[@]}" --edge drop --no-header-out --threads 1 wide.csv
}

@test "thousands of files in a row, and more side by side than the soft limit on open files" {
    lines_of in.csv x 1
    ulimit -Sn 256
    numbered 5000 in.csv
    prints 'row,length,x_sum / 0,5000,5000' capped 200 runs --agg sum:x --threads 1 "${words[@]}"
    numbered 300 '--zip=z@=in.csv'
    prints 1 capped 200 compare 'z1 == z300' --count --threads 1 "${words[@]}"
}

@test "a schema that could not be read back is not written" {
    wide 140000
    refuses 2 'more than 262144 columns' capped 600 diff --schema-out out.json --threads 1 wide.csv
}

@test "under --by, a record whose neighbours would pass the limit is refused" {
    touch in.bin
    numbered 5 '--let=b@=prev(t, @)'
    refuses 2 '256 MiB' capped 200 eval -t 'k:u8,t:char[60000000]' --by k "${words[@]}" in.bin
}
