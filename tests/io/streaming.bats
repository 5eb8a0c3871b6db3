#!/usr/bin/env bats
# Pipes, several files, and input that has not ended yet. Timeouts only bound a failure: no test depends on speed.

load ../helpers/common

# start ARGUMENT...: runs seam in the background between two FIFOs, which `send` and `receive` use.
start() {
    mkfifo input output
    timeout 120 seam "$@" <input >output 2>errors 3>&- &
    pid=$!
    exec {to_seam}>input {from_seam}<output
}

send() {
    printf '%b' "$1" >&"$to_seam"
}

# receive LINE...
receive() {
    local want got
    for want; do
        IFS= read -r -t 60 -u "$from_seam" got
        diff <(echo "$want") <(echo "$got")
    done
}

close_input() {
    exec {to_seam}>&-
}

# ends_with CODE: seam exits with CODE, and has written no more.
ends_with() {
    local code=0
    wait "$pid" || code=$?
    cat errors
    [ "$code" = "$1" ]
    diff /dev/null - <&"$from_seam"
}

@test "several files are one sequence, whatever their column order, and - is standard input" {
    printf 'k,x\na,1' >a.csv
    lines_of header.csv k,x
    : >empty.csv
    lines_of b.csv k,x b,9 b,16
    prints 'row,k,x,x_diff / 0,a,1, / 1,a,4,3 / 2,b,9, / 3,b,16,7' \
        seam diff -k k -f x --row-number empty.csv a.csv header.csv empty.csv - b.csv < <(printf 'x,k\n4,a\n')
}

@test "looking ahead and --limit both cross file edges" {
    lines_of a.csv x 1
    lines_of b.csv x 4
    lines_of c.csv x 9 16 bad
    prints 'x_diff / -8 / -12 / "" / ""' seam diff --right --lag 2 --limit 4 --only a.csv b.csv c.csv
}

@test "an error names its own file and that file's line" {
    lines_of a.csv x 1 2 3
    lines_of b.csv x 4 bad
    refuses 1 'b.csv:3: ' seam diff a.csv b.csv
}

@test "a long pipe keeps its order through many threads" {
    seam diff --no-header --lag 7 --edge drop --threads 4 < <(seq 1000000) >out
    cmp out <(seq 8 1000000 | sed 's/$/,7/')
}

@test "rows come out of a slow pipe as soon as they are whole" {
    start diff -f x
    send 'note,x\na,1\n'
    receive note,x,x_diff a,1,
    send 'b,4\n"c\n'
    receive b,4,3
    send 'd",9\ne,1'
    receive '"c' 'd",9,5'
    send 6
    close_input
    receive e,16,7
    ends_with 0
}

@test "a row that looks ahead comes out when the next one arrives" {
    start flags -k k
    send 'k\na\na\n'
    receive k,head,tail a,1,0
    send 'b\n'
    receive a,0,1
    close_input
    receive b,1,1
    ends_with 0
}

@test "a row that waits comes out of a slow pipe once it and the rows before it are known" {
    start eval --by g -e 'n=next(x) + 0'
    send 'g,x\na,1\nb,2\na,3\na,4\n'
    receive g,x,n a,1,3
    send 'b,5\n'
    receive b,2,5 a,3,4
    close_input
    receive a,4, b,5,
    ends_with 0
}

@test "the rows of a run come out of a slow pipe when its aggregate is known" {
    start eval -k k -e 'd=x - mean(x)' -e 'y=bfill(y)' --only
    send 'k,x,y\na,1,\na,3,7\nb,5,\n'
    receive d,y -1,7 1,7
    close_input
    receive 0,
    ends_with 0
}

@test "an error after rows have waited ends the command while a slow pipe is still open" {
    start eval --by g -t x:i32 -e 'r=1 % next(x)'
    send 'g,x\na,1\na,0\n'
    receive g,x,r
    ends_with 1
}

@test "a run comes out of a slow pipe when the record after it arrives" {
    start runs -k k --agg sum:x,last:x
    send 'k,x\na,1\nb,2\n'
    receive k,row,length,x_sum,x_last a,0,1,1,1
    send 'b,3\nc,4\n'
    receive b,1,2,5,3
    close_input
    receive c,3,1,4,4
    ends_with 0
}

@test "a stretch of --while comes out when its condition first fails" {
    start runs --while 'x > 0'
    send 'x\n1\n2\n0\n'
    receive row,length 0,2
    close_input
    ends_with 0
}

@test "a running total comes out of a slow pipe with its record" {
    start scan -k k -f x
    send 'k,x\na,1\n'
    receive k,x,x_scan a,1,1
    send 'a,2\n'
    receive a,2,3
    close_input
    ends_with 0
}

@test "an expression waits only for the records that next needs" {
    start eval -e 'y=next(x, 2) - x'
    send 'x\n1\n4\n9\n'
    receive x,y 1,8
    send '16\n'
    receive 4,12
    close_input
    receive 9, 16,
    ends_with 0
}

@test "diff with no -f does not wait for 1,000 rows once each column has shown a value" {
    start diff
    send 'id,x\na,1\n'
    receive id,x,x_diff a,1,
    close_input
    ends_with 0
}

@test "binary records come out of a slow pipe, even when they arrive in pieces" {
    start diff --from bin -t x:u16 --header-bytes 1
    send 'H\x01\x00\x00'
    receive x,x_diff 1,
    send '\x01'
    receive 256,255
    close_input
    ends_with 0
}

@test "--limit ends the run while the pipe stays open" {
    start flags -k k --limit 2
    send 'k\na\nb\n'
    receive k,head,tail a,1,1 b,1,1
    ends_with 0
}

@test "an error ends the run while the pipe stays open" {
    start diff -f x --threads 4
    send 'x\n1\n'
    receive x,x_diff 1,
    send 'bad\n'
    ends_with 1
    grep -q ':3: column "x"' errors
}

@test "a closed pipe ends the run silently, even when SIGPIPE is ignored" {
    for action in - ''; do
        # shellcheck disable=SC2016
        run bash -c 'trap "$1" PIPE
            timeout 120 seam diff --from bin -t x:u8 /dev/zero | head -n 1
            exit "${PIPESTATUS[0]}"' bash "$action"
        [ "$output" = x,x_diff ]
        [[ $status == 0 || $status == 141 ]]
    done
}

@test "a long lag spans many small files, and an error in them is still placed" {
    for file in $(seq 10 59); do
        { echo x; seq $((file * 200)) $((file * 200 + 199)); } >"$file.csv"
    done
    # Files 10 to 59 count from 2000 to 11999.
    prints "x,x_diff / $(seq -s ',-1500 / ' 2000 10499),-1500" seam diff --lag 1500 --right --edge drop ./*.csv
    prints "x,x_diff / $(seq -s ',1500 / ' 3500 11999),1500" seam diff --lag 1500 --edge drop --threads 3 ./*.csv
    sed -i 's/^6005$/\n-9223372036854775807/' 30.csv # row 5 of its file, now after a blank line
    refuses 1 './30.csv:8: column "x": *does not fit i64' seam diff -t x:i64 --lag 1500 --right --only ./[3-5]*.csv
    [ "$(<.stdout)" = $'x_diff\n-1500\n-1500\n-1500\n-1500\n-1500' ]
}

@test "a long lag does not hold back a file's rows while the pipe after it is idle" {
    lines_of history.csv x 7 8
    start diff -f x --lag 2000 history.csv -
    receive x,x_diff 7, 8,
    send 'x\n9\n'
    receive 9,
    close_input
    ends_with 0
}

@test "zipped rows come out as a slow pipe brings them" {
    lines_of file.csv x 1 2
    start convert --zip a=file.csv --zip b=-
    send 'y\n7\n'
    receive a,b 1,7
    send '8\n'
    receive 2,8
    close_input
    ends_with 0
}

@test "a record is joined once a slow second file has shown a later one" {
    lines_of file.csv t 1 5 9
    start convert --asof q=- --on t file.csv
    send 't,y\n0,a\n2,b\n'
    receive t,q.t,q.y 1,0,a
    send '5,c\n6,d\n'
    receive 5,5,c
    close_input
    receive 9,6,d
    ends_with 0
}

@test "a grid comes out as a slow pipe brings its records, and --limit ends the wait" {
    start convert --every t=1 --limit 5 --threads 3
    send 't,x\n1,a\n'
    receive t,x 1,a
    send '3,b\n'
    receive 2, 3,b
    send '9,c\n'
    receive 4, 5,
    ends_with 0
}

@test "rows of interleaved groups come out as a slow pipe brings them" {
    start diff --by g -f x
    send 'g,x\na,1\nb,10\n'
    receive g,x,x_diff a,1, b,10,
    send 'a,4\n'
    receive a,4,3
    close_input
    ends_with 0
}

@test "a group's run comes out when its next one begins, while older runs stay open" {
    start runs --by g -k k --agg sum:x
    send 'g,k,x\na,p,1\nb,p,2\nb,p,4\nb,q,8\n'
    receive g,k,row,length,x_sum b,p,1,2,6
    send 'a,p,16\nb,r,32\n'
    receive b,q,3,1,8
    close_input
    receive a,p,0,2,17 b,r,5,1,32
    ends_with 0
}
