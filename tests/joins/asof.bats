#!/usr/bin/env bats
# --asof: each record gets the latest record of a second file.
load ../helpers/common
load ../helpers/batches

JOIN=(--asof q=quotes.csv --on t trades.csv)

trades_and_quotes() {
    lines_of trades.csv t,sym,size 1,a,10 2,b,20 4,a,30 4,b,40 9,c,50
    lines_of quotes.csv t,sym,bid 2,a,1.50 2,b,7 4,a,1.6 4,a,1.7 5,b,8
}

@test "a record gets the last of the file that is not later, with its cells as they are spelt" {
    trades_and_quotes
    in_any_batches 't,sym,size,q.t,q.sym,q.bid / 1,a,10,,, / 2,b,20,2,b,7 / 4,a,30,4,a,1.7 / 4,b,40,4,a,1.7 / 9,c,50,5,b,8' \
        convert "${JOIN[@]}"
    in_any_batches 't,b / 1, / 2,7 / 4,1.7 / 4,7 / 9,' eval --by sym -e b=q.bid --select t,b "${JOIN[@]}"
    lines_of one.csv 'at;"sym"' '3;a'
    prints 'at;"sym";q.t;q.sym;q.bid;n / 3;a;2;a;1.50;1' seam eval --by sym -e n=1 --asof q=quotes.csv --on at=t one.csv
}

@test "joined fields are fields like any other" {
    trades_and_quotes
    in_any_batches 'q.sym,row,length,size_sum / ,0,1,10 / b,1,1,20 / a,2,2,70 / b,4,1,50' runs -k q.sym --agg sum:size "${JOIN[@]}"
    in_any_batches 'v / 140 / 400' eval -e 'v=size * q.bid' --only --where 'q.bid > 2' "${JOIN[@]}"
    in_any_batches 'q.t_diff / "" / 2 / 2' diff -f q.t --only --limit 3 --right --after q.t=6 "${JOIN[@]}"
    refuses 4 'trades.csv:6: --assert' seam convert --assert 't - q.t < 3' "${JOIN[@]}"
}

@test "a record with no match has missing values in every format" {
    lines_of in.csv t 1 5
    printf '\x03\x07ab' >q.bin
    join=(--asof q=q.bin -t 'q=t:u8,n:u8,s:char[2]' --on t in.csv)
    prints 't,q.t,q.n,q.s / 1,,, / 5,3,7,ab' seam convert "${join[@]}"
    prints '{"t":"1","q.t":null,"q.n":null,"q.s":null} / {"t":"5","q.t":3,"q.n":7,"q.s":"ab"}' seam convert --to jsonl "${join[@]}"
    prints 't  q.n / 1 / 5    7' seam convert --to table --select t,q.n "${join[@]}"
    refuses 1 'in.csv:2: *missing*--fill' seam convert --select q.n -o out.bin "${join[@]}"
    seam convert --select q.n --fill 9 -o out.bin "${join[@]}"
    printf '\x09\x07' | cmp - out.bin
    lines_of blanks.txt 't x' '1 2'
    lines_of later.txt 't y' '4 5'
    prints 't x q.t q.y / 1 2 "" ""' seam convert -d space --asof q=later.txt --on t blanks.txt
}

@test "fields of a binary input stay present beside those of a binary file that are missing" {
    printf '\x01\x02\x05\x06' >in.bin
    printf '\x03\x04' >q.bin
    prints 'x_scan,q.x_scan / 2, / 8,4' seam scan -f x,q.x --only -t t:u8,x:u8 --asof q=q.bin --on t in.bin
    prints 'q.x_scan,x_scan / ,2 / 4,8' seam scan -f q.x,x --only -t t:u8,x:u8 --asof q=q.bin --on t in.bin
}

@test "times and numbers are compared by value, whatever their type or form" {
    lines_of in.csv t 2024-03-01T00:59:59.5Z '2024-03-01 02:00+01:00'
    lines_of days.csv day,x '01.03.2024 00:00,1' '01.03.2024 01:00,2'
    prints 'q.x / 1 / 2' seam convert --select q.x --asof q=days.csv --time-format 'q=%d.%m.%Y %H:%M' --on t=day in.csv
    lines_of counts.csv t,x 1709254799500,1 1709254799501,2
    prints 'q.x / 1 / 2' seam convert --select q.x --asof q=counts.csv -t 'q=t:timestamp(ms)' --on t in.csv
    refuses 1 'counts.csv:2: *1709254799500 is a number, but*starts with a time' seam convert --asof q=counts.csv --on t in.csv
    # An f64 cannot tell the last two of each file apart.
    lines_of in.csv t 0.30 2e0 9007199254740992 9007199254740993
    lines_of exact.csv t 0.3 0.300000000000000001 9007199254740993
    prints 'q.t / 0.3 / 0.300000000000000001 / 0.300000000000000001 / 9007199254740993' \
        seam convert --select q.t --asof q=exact.csv --on t in.csv
}

@test "a record with no time matches nothing, and one of the file is passed over" {
    lines_of in.csv t,n 2,a ,b nan,c 3,d
    lines_of q.csv t,x 1,p ,q NA,r 3,s
    in_any_batches 'n,q.x / a,p / b, / c, / d,s' convert --select n,q.x --asof q=q.csv --on t in.csv
    lines_of header.csv t,x
    prints 'n,q.x / a,' seam convert --select n,q.x --asof q=header.csv --on t --limit 1 in.csv
    : >empty.csv
    refuses 1 'empty.csv: the file is empty' seam convert --asof q=empty.csv --on t in.csv
    prints 0 seam convert --count --asof q=q.csv --on t empty.csv
}

@test "groups match as text, or by value where one input declares numbers" {
    lines_of in.csv t,a,b 5,7,x 5,07,x 5,,x 5,7,
    lines_of q.csv t,a,b,v 1,7,x,1 2,,x,2 3,7x,,3
    in_any_batches 'v / 1 / "" / 2 / ""' eval --by a,b -e v=q.v --only --asof q=q.csv --on t in.csv
    printf '\x01\x07\x09' >q.bin
    prints 'v / 9 / 9 / "" / 9' seam eval --by a -e v=q.v --only --asof q=q.bin -t q=t:u8,a:u8,v:u8 --on t in.csv
    refuses 2 '"a" is text in one input' seam eval --by a -e v=1 --asof q=q.bin -t a:string -t q=t:u8,a:u8,v:u8 --on t in.csv
    refuses 2 'in q.bin: *"b"' seam eval --by b -e v=1 --asof q=q.bin -t q=t:u8,a:u8,v:u8 --on t in.csv
}

@test "an unsorted input names its file and line, even past the last match" {
    lines_of good.csv t 1 2 3
    lines_of bad.csv t 1 '' 7 8 2
    for rows in 1 1000; do
        refuses 1 'bad.csv:6: column "t": *falls from 8 to 2' seam convert --asof q=good.csv --on t bad.csv --batch-rows "$rows"
        [ "$(<.stdout)" = $'t,q.t\n1,1\n7,3\n8,3' ]
        refuses 1 'bad.csv:6: column "t": *falls from 8 to 2' seam convert --asof q=bad.csv --on t good.csv --batch-rows "$rows"
    done
    refuses 1 'good.csv:2: *falls from 3 to 1' seam convert --asof q=good.csv --on t good.csv good.csv
    prints 't,q.t / 1,1 / 2,1' seam convert --asof q=bad.csv --on t --limit 2 good.csv
    printf '\x02\x01' >bad.bin
    refuses 1 'bad.bin: record 1 (byte 1): *falls from 2 to 1' seam convert --asof q=bad.bin -t q=t:u8 --on t good.csv
}

@test "a bad row of either input names its own place, and --bad-rows covers both" {
    lines_of in.csv t,x 1,1 2,oops 3,3 4,4
    lines_of q.csv t,y 1,10 3,bad 4,40 9,1,1
    sums=(-e 's=x + q.y' --only --asof q=q.csv --on t in.csv)
    refuses 1 'q.csv:3: column "y": "bad" is not a number' seam eval "${sums[@]}"
    for rows in 1 2 1000; do
        seam eval "${sums[@]}" --bad-rows skip --rejects bad.csv --batch-rows "$rows" >out 2>notes
        prints 's / 11 / 13 / 44' cat out
        prints 'file,line / q.csv,3 / in.csv,3 / q.csv,5' cut -d, -f1,2 bad.csv
        grep '3 bad rows were dropped' notes
    done
}

@test "several files join in turn, to a zipped input or a pipe" {
    lines_of t.csv t 2 4
    lines_of a.csv t,x 1,p 3,q
    lines_of b.csv at,y 4,r
    prints 't,a.x,b.y / 2,p, / 4,q,r' seam convert --select t,a.x,b.y --asof a=a.csv --on t --asof b=b.csv --on t=at <t.csv
    prints 'n,m.x,b.y / 2,p, / 4,q,r' seam convert --select n,m.x,b.y --zip n=t.csv --zip m=a.csv --asof b=- --on n=at <b.csv
}

@test "options apply to both inputs, and a common -t may name columns that the file lacks" {
    lines_of in.csv 'made up' t,y 2,05
    lines_of q.csv t,x 01,7
    seam convert -t t:i32 q.csv -o q.npy
    for file in q.csv q.npy; do
        prints '{"t":2,"y":5,"q.t":1}' \
            seam convert -t t:i32,y:u8 --skip 1 --skip q=0 --asof "q=$file" --on t --select t,y,q.t --to jsonl in.csv
    done
}

@test "long cells that many records share do not multiply in memory" {
    needs_memory_cap
    { echo t,g,text && echo "0,0,$(repeated x 1000000)" && echo "0,1,$(repeated y 1000000)"; } >q.csv
    seq 50000 | awk 'BEGIN { print "t,g" } { print $1 "," $1 % 2 }' >in.csv
    ulimit -v 500000
    prints 25000 seam compare --by g 'startswith(q.text, "x")' --count --threads 2 --asof q=q.csv --on t in.csv
}

@test "one program may feed both inputs" {
    mkfifo one two
    seq 0 400000 | timeout 120 tee one two >/dev/null 3>&- &
    prints 400001 timeout 120 seam compare 'c1 == q.c1' --count --no-header --threads 3 --asof q=two --on c1 one
}

@test "a command line that cannot be joined is refused" {
    trades_and_quotes
    refuses 2 '--asof needs --on' seam convert --asof q=quotes.csv trades.csv
    refuses 2 '--on goes with --asof' seam convert --on t trades.csv
    refuses 2 'once for each --asof' seam convert --on t "${JOIN[@]}"
    refuses 2 '--asof: "quotes.csv" is not NAME=FILE' seam convert --asof quotes.csv --on t trades.csv
    refuses 2 '--on, in quotes.csv: *"size"' seam convert --asof q=quotes.csv --on size trades.csv
    refuses 2 '--on: "t" is text' seam convert -t t:string "${JOIN[@]}"
    refuses 2 '--on: "u" must be a column' seam eval -e 'u=t + 1' --asof q=quotes.csv --on u=t trades.csv
    refuses 2 '--by with --asof: "sym" must be a column' seam eval -e 'sym=1' --by sym "${JOIN[@]}"
    refuses 2 'only one file can be standard input' seam convert --asof q=- --on t </dev/null
    refuses 2 '--part cannot go with --asof' seam convert --part 0/2 "${JOIN[@]}"
    refuses 2 '--in-place*--asof' seam diff --in-place "${JOIN[@]}"
    refuses 2 'would replace the input quotes.csv' seam convert --count -o quotes.csv "${JOIN[@]}"
}

@test "convert joins within the groups of --by, and refuses --by with nothing to join" {
    trades_and_quotes
    in_any_batches 't,q.bid / 1, / 2,7 / 4,1.7 / 4,7 / 9,' convert --by sym --select t,q.bid "${JOIN[@]}"
    refuses 2 '--by goes with --asof or --every' seam convert --by sym trades.csv
    refuses 2 '-k goes with --every' seam convert -k sym "${JOIN[@]}"
}

@test "a common --from is not for a file whose extension names its format" {
    lines_of q.csv t,x 1,7
    lines_of q.log '{"t":1,"x":7}'
    for file in q.csv q.log; do
        prints 'q.x / 7' seam convert --from jsonl --to csv --select q.x --asof "q=$file" --on t <<<'{"t":2}'
    done
    cp q.log misnamed.csv
    prints 'q.x / 7' seam convert --from q=jsonl --select q.x --asof q=misnamed.csv --on t q.csv
}

@test "an option that only the input's format takes passes over the file" {
    printf '..\002' >in.bin
    lines_of q.csv t,x 1,7
    lines_of in.csv title t 5
    for file in q.npy q.parquet; do seam convert -t t:u8 q.csv -o "$file"; done
    for file in q.csv q.npy q.parquet; do
        prints 't,q.t,q.x / 2,1,7' seam convert -t t:u8 --header-bytes 2 --asof "q=$file" --on t in.bin
    done
    prints 't,q.t,q.x / 5,1,7' seam convert --skip 1 --asof q=q.npy --on t in.csv
    prints 't,q.t / 5,2' seam convert --skip 1 -t q=t:u8 --header-bytes q=2 --asof q=in.bin --on t in.csv
    refuses 2 'add --from bin; for q.csv alone, write --from b=...' \
        seam convert -t t:u8 --header-bytes 2 --zip a=in.bin --zip b=q.csv
}

@test "advice about one input says how to keep the option from the other" {
    lines_of in.csv t,x 1,1 3,3
    lines_of total.csv t,y 1,7 2,8 Total
    refuses 1 'total.csv:4: *--skip-last 1*; for total.csv alone, write --skip-last q=...' \
        seam convert --asof q=total.csv --on t in.csv
    prints 't,x,q.t,q.y / 1,1,1,7 / 3,3,2,8' seam convert --asof q=total.csv --on t in.csv --skip-last q=1
    refuses 1 '<stdin>:4: *--skip-last 1*; --skip-last applies to in.csv too, unless you add --skip-last q=...' \
        seam convert --asof q=in.csv --on t <total.csv
    refuses 1 'total.csv:4: *for total.csv alone, write --skip-last b=...' seam convert --zip a=in.csv --zip b=total.csv
    { echo t,y && seq -f %g,1 2000 && echo 2001,1.5; } >late.csv
    refuses 1 'column "q.y": 1.5 does not fit*for late.csv alone, write -t q=...' \
        seam convert --asof q=late.csv --on t late.csv --select q.y -o out.npy
    seam convert --asof q=late.csv --on t late.csv --select q.y -o out.npy -t q=y:f64
}
