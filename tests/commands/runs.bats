#!/usr/bin/env bats
# seam runs: one row for each run, and its aggregates.

load ../helpers/common

# Runs of 2, 1 and 3 records. The third run has the same key as the first run.
three_runs() {
    lines_of in.csv k,x a,1 a,4 b,9 a,-2 a,7 a,1
}

@test "runs writes the keys, the start, the length and each aggregate, wherever the batches are cut" {
    three_runs
    for rows in 1 2 4 1000; do
        prints "k,row,length,x_last,x_sum,x_min,x_max,x_mean,x_count,x_first / a,0,2,4,5,1,4,2.5,2,1 / \
b,2,1,9,9,9,9,9,1,9 / a,3,3,1,6,-2,7,2,3,-2" \
            seam runs -k k --agg last:x,sum:x,min:x,max:x --agg mean:x,count:x,first:x --batch-rows "$rows" in.csv
    done
}

@test "with no boundary the whole record is the key, but with --agg the input is one run" {
    lines_of in.csv k,x a,1 a,1 a,2
    prints 'k,x,row,length / a,1,0,2 / a,2,2,1' seam runs in.csv
    prints 'row,length,x_sum / 0,3,4' seam runs --agg sum:x in.csv
    prints 'row,length,x_sum / 0,2,2' seam runs --agg sum:x --limit 2 in.csv
}

@test "no records make no run" {
    lines_of in.csv k,x
    prints 'row,length,x_count' seam runs --agg count:x in.csv
    prints 0 seam runs -k k --count in.csv
}

@test "a run goes on across files, whatever their column order" {
    lines_of a.csv k,x a,1 b,2
    lines_of b.csv x,k 03,b
    lines_of c.csv k,x
    lines_of d.csv x,k 04,b 5,c
    prints 'k,row,length,x_sum,x_first,x_last / a,0,1,1,1,1 / b,1,3,9,2,04 / c,4,1,5,5,5' \
        seam runs -k k --agg sum:x,first:x,last:x a.csv b.csv c.csv d.csv
}

@test "long text keys and first cells outlive the batches that they came in" {
    long=$(printf '%0500d' 0)
    { echo k,s && seq -f "${long}a,\"a,%g\"" 300 && seq -f "${long}b,b%g" 200 && echo "$long,c"; } >in.csv
    prints "k,row,length,s_first,s_last / ${long}a,0,300,\"a,1\",\"a,300\" / ${long}b,300,200,b1,b200 / \
$long,500,1,c,c" seam runs -k k --agg first:s,last:s --batch-rows 7 --threads 4 in.csv
}

@test "keys are written as the run's first record has them, and first and last keep their bytes" {
    lines_of in.csv k,x,s 007,1.50,NA '7.0,+2,"q"' ,,w ',1e1,"y,z"'
    prints 'k,row,length,x_first,x_last,s_first,s_last / 007,0,2,1.50,+2,NA,"q" / ,2,2,,1e1,w,"y,z"' \
        seam runs -t k:i32,x:f64 -k k --agg first:x,last:x,first:s,last:s --batch-rows 1 in.csv
}

@test "a cell carried from an earlier batch is quoted for the output's separator" {
    lines_of in.tsv $'k\ts' $'a,b\tp,q' $'a,b\t3" nail'
    prints 'k,row,length,s_first,s_last / "a,b",0,2,"p,q","3"" nail"' \
        seam runs -k k --agg first:s,last:s --to csv --batch-rows 1 in.tsv
}

@test "aggregates pass over missing values and NaN, and with none left are missing" {
    lines_of in.csv k,x a, a,3 a,nan a,NA a,1 b,nan b,
    for types in k:string x:f32; do
        prints 'x_sum,x_min,x_max,x_mean,x_count,k_count / 4,1,3,2,2,5 / ,,,,0,2' seam runs -k k -t "$types" \
            --agg sum:x,min:x,max:x,mean:x,count:x,count:k --select x_sum,x_min,x_max,x_mean,x_count,k_count in.csv
    done
}

@test "-0 is the least zero, a float sum is f64 and never -0, and min keeps the type" {
    lines_of in.csv k,f a,0 a,-0 a,0 b,-0 c,0.1 d,inf d,-inf
    prints "row,length,f_min,f_max,f_sum / 0,3,-0,0,0 / 3,1,-0,-0,0 / 4,1,0.1,0.1,0.10000000149011612 / \
5,2,-inf,inf,nan" seam runs -t f:f32 -k k --agg min:f,max:f,sum:f --only in.csv
}

@test "sums of decimals and small integers are exact, and an exponent makes a sum f64" {
    lines_of in.csv d,e,n,b 0.1,1e-1,255,true 0.2,0.2,255,true
    prints 'row,length,d_sum,e_sum,n_sum,b_sum / 0,2,0.3,0.30000000000000004,510,2' \
        seam runs -t n:u8,b:bool --agg sum:d,sum:e,sum:n,sum:b in.csv
}

@test "a sum may pass 64 bits on the way, and must fit only if it is written" {
    max=9223372036854775807
    lines_of in.csv k,x a,$max a,$max a,-$max b,$max b,$max c,1
    for rows in 1 1000; do
        refuses 1 'in.csv:6: *"x*i64' seam runs -t x:i64 -k k --agg sum:x --batch-rows "$rows" in.csv
        [ "$(<.stdout)" = "k,row,length,x_sum"$'\n'"a,0,3,$max" ]
    done
    prints "x_sum / $max / 1" seam runs -t x:i64 -k k --agg sum:x --where 'k != "b"' --select x_sum in.csv
    # The mean is 2^63 in f64, and the untyped sum is 2^64 - 2.
    prints 'x_sum,x_mean / 18446744073709551614,9223372036854776000' \
        seam runs --while 'k == "b"' --agg sum:x,mean:x --select x_sum,x_mean in.csv
}

@test "--while keeps the stretches in which it is true, and keys still split them" {
    lines_of in.csv k,x a,5 a,6 a,0 a,7 b,8 b, b,9 b,20 b,3
    for rows in 1 1000; do
        prints 'k,row,length,x_sum / a,0,2,11 / a,3,1,7 / b,4,1,8 / b,6,1,9 / b,8,1,3' \
            seam runs -k k --while 'x > 0' --while 'x < 10' --agg sum:x --batch-rows "$rows" in.csv
    done
    prints 'row,length / 1,1 / 3,2 / 7,1' seam runs --while 'x > prev(x)' in.csv
    prints 'row,length' seam runs --while 'x > 99' in.csv
}

@test "the records that --while leaves out cannot make an aggregate fail" {
    lines_of in.csv n 4 0 5
    prints 'row,length,r_sum / 0,1,1 / 2,1,4' seam runs -e 'r=9 % n' --while 'n != 0' --agg sum:r in.csv
}

@test "--before and --after serve prev and next, and never join a run" {
    lines_of in.csv k,x a,5 a,7
    prints 'k,row,length,d_sum / a,0,2,8' \
        seam runs -k k -e 'd=next(x) - prev(x)' --agg sum:d --before k=a,x=4 --after k=a,x=10 in.csv
}

@test "a computed key is written, and --where and later fields see the run's columns" {
    lines_of in.csv x 1 4 12 13 19 25
    prints 'tens,row,length / 0,0,2 / 10,2,3 / 20,5,1' seam runs -e 'tens=floor(x, 10)' -k tens in.csv
    prints 'row,span / 2,7' seam runs -e 'tens=floor(x, 10)' -k tens --agg min:x,max:x -e 'span=x_max - x_min' \
        --where 'span > 0 and row() > 0 and tens < 20' --select row,span in.csv
    refuses 2 '"x"' seam runs --when 'x > 9' --where 'x > 1' in.csv
    refuses 2 'prev' seam runs --where 'length > prev(length)' in.csv
}

@test "--as names the aggregates, and with more names length and row" {
    lines_of in.csv k,x a,1 a,2
    prints 'k,row,length,total / a,0,2,3' seam runs -k k --agg sum:x --as total in.csv
    prints 'row,k,n,total / 0,a,2,3' seam runs -k k --agg sum:x --as n,total --row-number in.csv
    prints 'at,n,total / 0,2,3' seam runs -k k --agg sum:x --as at,n,total --only in.csv
    refuses 2 '--as' seam runs -k k --agg sum:x --as a,b,c,d in.csv
}

@test "a key named like a result needs --as" {
    lines_of in.csv length 5 5
    refuses 2 '"length"*--as' seam runs in.csv
    prints 'length,row,n / 5,0,2' seam runs --as n in.csv
}

@test "--precision fixes the decimals of means, but not of counts or copied cells" {
    lines_of in.csv x 1.125 1 2
    prints 'row,length,x_mean,x_count,x_first / 0,3,1.4,3,1.125' \
        seam runs --agg mean:x,count:x,first:x --precision 1 in.csv
}

@test "binary runs have the types that the aggregates promise" {
    printf 'a\0\377b\0\1b\0\2' >in.bin
    seam runs -t 'k:char[2],x:i8' -k k --agg min:x,sum:x,mean:x,count:x,last:x --batch-rows 1 -o out.bin in.bin
    prints 'k,row,length,min,sum,mean,count,last / a,0,1,-1,-1,-1,1,-1 / b,1,2,1,3,1.5,2,2' \
        seam convert -t 'k:char[2],row:i64,length:i64,min:i8,sum:i64,mean:f64,count:i64,last:i8' out.bin
}

@test "an array of 256 floats is aggregated element by element" {
    # Element j of record i is i + j / 4, and the runs are records 0 to 999, 1000, and 1001 to 1499.
    "$PYTHON" -c 'import struct, sys
for i in range(1500):
    sys.stdout.buffer.write(struct.pack("<I256f", (i > 999) + (i > 1000), *(i + j / 4 for j in range(256))))' >in.bin
    awk 'function run(first, n, j) {
            printf "%d,%d", first, n
            for (j = 0; j < 256; j++) printf ",%.10g", n * first + n * (n - 1) / 2 + n * j / 4
            for (j = 0; j < 256; j++) printf ",%.10g", first + n - 1 + j / 4
            print ""
        }
        BEGIN { run(0, 1000); run(1000, 1); run(1001, 499) }' >want
    for rows in 77 100000; do
        seam runs -t 'k:u32,v:f32[256]' -k k --agg sum:v,max:v --only --batch-rows "$rows" in.bin >out
        prints 'v_sum[0],v_sum[255],v_max[0],v_max[255]' cut -d, -f 3,258,259,514- <(head -n 1 out)
        tail -n +2 out | cmp - want
    done
}

@test "runs of every length from 1 to 700 come out in order through many threads" {
    awk 'BEGIN { print "k"; for (k = 1; k <= 700; k++) for (i = 0; i < k; i++) print k }' >in.csv
    seam runs -t k:u16 -k k --agg sum:k --threads 4 --batch-rows 5000 --no-header-out in.csv >out
    awk 'BEGIN { for (k = 1; k <= 700; k++) print k "," k * (k - 1) / 2 "," k "," k * k }' | cmp - out
}

@test "one run may be far longer than a batch, and every record may be a run" {
    prints 'x,row,length,x_count / 0,0,20000000,20000000' \
        seam runs --from bin -t x:u8 -k x --agg count:x --limit 20000000 /dev/zero
    prints 'row,length / 2999999,1' \
        seam runs --from bin -t x:u8 --when 'x == 0' --where 'row >= 2999999 or length != 1' --limit 3000000 /dev/zero
}

@test "the runs that ended before a bad row are written, and the open one is not" {
    lines_of in.csv k,x a,1 b,2 b,3 b,bad c,4
    for rows in 1 1000; do
        refuses 1 'in.csv:5: column "x"' seam runs -k k --agg sum:x --batch-rows "$rows" in.csv
        [ "$(<.stdout)" = $'k,row,length,x_sum\na,0,1,1' ]
    done
}

@test "an aggregate that makes no sense is refused" {
    lines_of in.csv s a
    refuses 2 '--agg*mode*sum*mean' seam runs --agg mode:s in.csv
    refuses 2 '--agg*FN:FIELD' seam runs --agg s in.csv
    refuses 2 '"s"*text' seam runs -t s:string --agg max:s in.csv
    refuses 1 'in.csv:2: column "s": "a" is not a number' seam runs --agg sum:s in.csv
}

@test "a name with a comma or colon goes in backticks in --agg, and the dialect is kept" {
    lines_of in.csv 'k;a:b,c' 'p;1,5' 'p;1,25'
    # shellcheck disable=SC2016
    prints 'k;row;length;a:b,c_sum / p;0;2;2,75' seam runs -k k --agg 'sum:`a:b,c`' --decimal-comma in.csv
}

@test "a let is computed once, even if it hides its own operand or uses a name that runs has too" {
    lines_of in.csv v,length 10,5 25,7
    prints 'v,length / 1,1 / 2,1' seam runs -e 'v=floor(v / 10)' -k v --select v,length in.csv
    prints 'w / 10 / 14' seam runs -e 'w=length * 2' -k w --select w in.csv
    prints 'twice / 20 / 50' seam runs -e 'twice=v * 2' -k v --select twice in.csv
    refuses 2 '"head" is also the name of a result' seam flags -k v -e 'head=v' in.csv
}

@test "the mean of equal decimals is that decimal" {
    lines_of in.csv x 0.1 0.1 0.1
    prints 'x_sum,x_mean / 0.3,0.1' seam runs --agg sum:x,mean:x --select x_sum,x_mean in.csv
}

@test "a long integer is not rounded to add a fraction to it" {
    lines_of in.csv x 1700000000000000001 0.5
    refuses 1 'in.csv:3: column "x": *f64 with -t' seam runs --agg sum:x in.csv
    refuses 1 'in.csv:3: column "x": *f64 with -t' seam scan -f x in.csv
}

@test "--while guards a computed key, and one bad aggregate among others is named" {
    lines_of in.csv a,b,s 1,0,p 5,2,q
    prints 'q,row,length / 1,1,1' seam runs -e 'q=a % b' --while 'b != 0' -k q in.csv
    refuses 2 '"s"*text' seam runs -t s:string -e y=a --agg sum:s,count:y in.csv
}

@test "text keys and untyped numbers fold alike with every instruction set" {
    "$PYTHON" "$BATS_TEST_DIRNAME/runs_check.py"
}
