#!/usr/bin/env bats
# --every: a record is added at each multiple of a step that lies within a gap.
load ../helpers/common
load ../helpers/batches

# added 'a / b' STEP TIME...: the times that are added among these.
added() {
    lines_of times.csv t,x "${@:3}"
    sed -i '2,$s/$/,1/' times.csv
    prints "t / $1" seam convert --every "t=$2" --where 'isnull(x)' --select t "${options[@]}" times.csv
}

@test "the multiples strictly between two neighbours are added, and other cells keep their spelling" {
    lines_of in.csv a,t,b 'x,-3,"p,q"' y,2.0,01 z,2,02 w,4.5,03 v,6,04
    in_any_batches 'a,t,b / x,-3,"p,q" / ,-2, / ,0, / y,2.0,01 / z,2,02 / ,4, / w,4.5,03 / v,6,04' convert --every t=2 in.csv
    added '0.2 / 0.3 / 0.4' 0.1 0.1 0.5
    added '9007199254740993' 1 9007199254740992 9007199254740994
    added '18446744073709551614' 1 18446744073709551613 18446744073709551615
    added '0.2' 0.1 1e-1 3e-1
}

@test "an added record has the keys and the group, and gaps end at a new key" {
    lines_of in.csv g,k,t,x 'a,"p,1",1,5' b,p,7,6 'a,"p,1",3,7' b,q,9,8 b,q,11,9 a,r,0,1
    in_any_batches 'g,k,t,x,n / a,"p,1",1,5,1 / b,p,7,6,1 / a,"p,1",2,,2 / a,"p,1",3,7,3 / b,q,9,8,1 / b,q,10,,2 / b,q,11,9,3 / a,r,0,1,1' \
        eval --by g -k k --every t=1 -e 'n=cumcount(t)' in.csv
    in_any_batches 'k,row,length / "p,1",0,1 / p,1,1 / "p,1",2,1 / q,3,3 / r,6,1' runs -k k --every t=1 in.csv
    refuses 1 'in.csv:4: column "t": *falls from 7 to 3*-k or --by' seam convert --every t=1 in.csv
    refuses 1 'in.csv:7: column "t": *falls from 3 to 0' seam diff --by g --every t=1 in.csv
}

@test "an added record is a record like any other" {
    lines_of in.csv t,x 1,10 4,40
    in_any_batches 'row,t,x,f / 0,1,10,10 / 1,2,,10 / 2,3,,10' eval --every t=1 -e 'f=ffill(x)' --row-number --limit 3 in.csv
    prints 't_diff / 1 / 1 / 1 / 1' seam diff -f t --only --before t=0 --every t=1 in.csv
    prints 'a,b,c / 1,1,0 / 2,0,1 / 3,1,0 / 4,0,0' \
        seam eval -e 'a=number(t)' -e 'b=t & 1' -e 'c=startswith(t, "2")' --only --every t=1 in.csv
    refuses 4 'in.csv:3: --assert' seam convert --assert 'not isnull(x)' --every t=1 in.csv
    lines_of q.csv t,y 0,a 3,b
    in_any_batches 't,q.y / 1,a / 2,a / 3,b / 4,b' convert --select t,q.y --every t=1 --asof q=q.csv --on t in.csv
    lines_of t.csv t 1 3
    prints 'a.t,a.x,b / 1,10,1 / ,,2 / 4,40,3' seam convert --zip a=in.csv --zip b=t.csv --every b=1
}

@test "added records come out in every format" {
    lines_of in.csv k,t,x a,1,1.5 a,3,2
    grid=(eval -e 'u=t + 1' -k k --every t=1)
    prints '{"k":"a","t":"2","x":null,"u":3}' seam "${grid[@]}" --where 't == 2' --to jsonl in.csv
    prints 'k  t    x  u / a  1  1.5  2 / a  2       3 / a  3    2  4' seam "${grid[@]}" --to table in.csv
    prints 'k t x u / a 2 "" 3' seam "${grid[@]}" --where 't == 2' -d space < <(tr , ' ' <in.csv)
    printf '\x01\x0a\x04\x28' >in.bin
    refuses 1 'in.bin: record 1 *missing*--fill' seam convert -t t:u8,x:u8 --every t=2 -o out.bin in.bin
    seam convert -t t:u8,x:u8 --every t=2 --fill 255 -o out.bin in.bin
    printf '\x01\x0a\x02\xff\x04\x28' | cmp - out.bin
}

@test "an untyped column gets a type that holds the added values" {
    lines_of in.csv t 1 2
    seam convert --every t=0.5 -o out.npy in.csv
    prints 't / 1 / 1.5 / 2' seam convert out.npy
    lines_of in.csv t 2024-03-01 2024-03-02
    seam convert --every t=12h -o out.parquet in.csv
    prints 't / 2024-03-01T00:00:00Z / 2024-03-01T12:00:00Z / 2024-03-02T00:00:00Z' seam convert out.parquet
}

@test "Parquet and Arrow are inputs like any other, and take missing integers as they are" {
    lines_of in.csv t,s,n 1,a,7 3,b,8
    seam convert in.csv -o in.parquet
    seam convert --every t=1 in.parquet -o grid.arrow
    prints 't,s,n / 1,a,7 / 2,, / 3,b,8' seam convert grid.arrow
    prints 't,q.n / 1,7 / 2, / 3,8' seam eval --by s -e z=1 --select t,q.n --asof q=in.parquet --on t grid.arrow
}

@test "an added time is written like its later neighbour" {
    added '2024-02-29 / 2024-03-01' 1d 2024-02-28 2024-03-02
    added '2024-02-28T12:00' 12h 2024-02-28 2024-02-29
    added '2024-03-01 01:00:00' 1h '2024-03-01 00:00:00' '2024-03-01 02:00:00'
    added '2024/03/01 01:00' 1h '2024/3/1 0:00' '2024/3/1 2:00'
    added '2024-03-01T00:00:00.500Z' 500ms 2024-03-01T00:00:00.000Z 2024-03-01T00:00:01.000Z
    added '2024-03-01T00:00Z' 1h 2024-03-01T00:30+01:00 2024-03-01T01:30+01:00
    options=(--time-format '%d.%m.%Y %H:%M')
    added '29.02.2024 00:00' 1d '28.02.2024 10:00' '29.02.2024 10:00'
    added '2024-02-28T10:00:30Z' 30s '28.02.2024 10:00' '28.02.2024 10:01'
    options=(-t 't:timestamp(ms)')
    added '60000' 1m 1 60001
    added '1970-01-01 00:01' 1m 1 '1970-01-01 00:02'
    lines_of in.csv 't;x' '0,5;1' '2;1'
    prints 't;x / 0,5;1 / 1; / 1,5; / 2;1' seam convert --decimal-comma --every t=0.5 in.csv
}

@test "weeks start on Monday, and months and years on their first day" {
    added '2024-01-01 / 2024-01-08' 1w 2023-12-31 2024-01-15
    added '2024-02-01 / 2024-03-01' 1mo 2024-01-31 2024-03-02
    added '2024-04-01 / 2024-07-01' 3mo 2024-02-15 2024-10-01
    added '1969-01-01 / 1970-01-01' 1y 1968-01-01 1970-06-01
    refuses 1 'times.csv:2: *steps of 1mo need times' seam convert --every x=1mo times.csv
}

@test "steps follow the clock of --tz" {
    options=(--tz Europe/Berlin)
    added '2024-03-31T00:00+01:00 / 2024-04-01T00:00+02:00' 1d 2024-03-30T12:00Z 2024-04-01T12:00Z
    added '2024-10-27T02:00+02:00 / 2024-10-27T02:00+01:00' 1h 2024-10-27T01:00+02:00 2024-10-27T03:00+01:00
}

@test "a declared field gets values of its type, or refuses the step" {
    options=(-t t:f32)
    added '0.2' 0.1 0.1 0.3
    options=(-t t:i8)
    added '-100 / 0' 100 -128 100
    refuses 2 '"t" is i8, which cannot hold the multiples of 0.5' seam convert -t t:i8 --every t=0.5 times.csv
    refuses 2 'timestamp(d), which cannot hold the multiples of 1h' seam convert -t 't:timestamp(d)' --every t=1h times.csv
    printf '\x00\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00' >days.bin
    prints 't / 1970-01-01 / 1970-01-03 / 1970-01-04' seam convert -t 't:timestamp(d)' --every t=2d days.bin
}

@test "a record with no value stays, and the gap is measured across it" {
    lines_of in.csv t,x 1,a ,b 3,c
    in_any_batches 't,x / 1,a / ,b / 2, / 3,c' convert --every t=1 in.csv
    lines_of in.csv t,x 1,1 2,bad 3,3 4,x,y 6,6
    for rows in 1 1000; do
        seam eval -e 'y=x + 0' --select t,y --every t=1 --bad-rows skip --rejects bad.csv --batch-rows "$rows" in.csv >out 2>notes
        prints 't,y / 1,1 / 2, / 3,3 / 4, / 5, / 6,6' cat out
        prints 'line / 3 / 5' cut -d, -f2 bad.csv
    done
}

@test "a long gap streams, and one of over 100 million steps is refused at once" {
    lines_of in.csv t 0 100000001
    refuses 1 'in.csv:3: *gap from 0 to 100000001 is over 100 million steps of 1' seam convert --every t=1 in.csv
    [ "$(<.stdout)" = $'t\n0' ]
    lines_of in.csv t 0 inf
    refuses 1 'in.csv:3: *over 100 million steps' seam convert --every t=1 in.csv
    lines_of in.csv t 0 100000000
    prints 't / 0 / 1' seam convert --every t=1 --limit 2 in.csv
    needs_memory_cap
    ulimit -v 300000
    # The numbers from 0 to n add up to n (n + 1) / 2.
    prints 't_sum / 50000005000000' seam runs --agg sum:t --select t_sum --threads 2 --every t=1 --limit 10000001 in.csv
}

@test "a command line that gives no grid is refused" {
    lines_of in.csv t,k 1,a
    refuses 2 '"t" is not FIELD=STEP' seam convert --every t in.csv
    for step in 0 -1 1x 1.5mo; do
        refuses 2 "the step \"$step\" is not" seam convert --every "t=$step" in.csv
    done
    refuses 2 'only once' seam convert --every t=1 --every t=2 in.csv
    refuses 2 '--every: *"u"' seam convert --every u=1 in.csv
    refuses 2 '"t" is a key' seam diff -k t --every t=1 in.csv
    refuses 2 '-k with --every: "h" must be a column' seam runs -e 'h=t % 2' -k h --every t=1 in.csv
    refuses 2 '--part cannot go with --every' seam convert --part 0/2 --every t=1 in.csv
    refuses 2 '--every cannot go with --asof under --by' seam diff --by k --every t=1 --asof q=in.csv --on t in.csv
}

@test "convert takes -k and --by for the grid, as the message about a fall suggests" {
    lines_of in.csv g,t a,1 a,3 b,1 b,3 a,5
    in_any_batches 'g,t / a,1 / a,2 / a,3 / b,1 / b,2 / b,3 / a,5' convert -k g --every t=1 in.csv
    in_any_batches 'g,t / a,1 / a,2 / a,3 / b,1 / b,2 / b,3 / a,4 / a,5' convert --by g --every t=1 in.csv
    prints 'n / 1 / 2 / 3 / 1 / 2 / 3 / 1' seam convert -k g --every t=1 -e 'n=cumcount(t)' --select n in.csv
}

@test "where a file marks nulls, empty text and a missing value are different keys" {
    lines_of in.csv t,c 1,x 2,x 4,x 5,x
    seam eval -e 'g=if(t == 1 or t == 4, "", null)' in.csv -o in.parquet
    prints 't,n / 1,0 / 2,1 / 2,0 / 3,0 / 4,0 / 3,1 / 4,1 / 5,1' \
        seam eval --by g --every t=1 -e 'n=isnull(g)' --select t,n in.parquet
    prints 't / 1 / 2 / 4 / 5' seam convert -k g,c --every t=1 --select t in.parquet
    lines_of late.csv t 9 9
    seam eval -e 'g=if(row() == 0, "", null)' late.csv -o late.arrow
    prints 'q.t / 4 / 5' seam convert --by g --asof q=in.parquet --on t --select q.t late.arrow
}
