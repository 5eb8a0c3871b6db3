#!/usr/bin/env bats
# --zip: files side by side.
load ../helpers/common

@test "files of different formats become one record, wherever the batches are cut" {
    printf '%s\r\n' 'k;note' 'p;"a;b"' '' 'p;007' 'q;' >left.csv
    printf '\x0a\x00\x0d\x00\x05\x00' >right.bin
    lines_of third.tsv $'x\ty' $'1.50\ta;b' $'2\t' $'2.25\tz'
    for rows in 1 2 1000; do
        prints $'a.k;a.note;n;c.x;c.y;n_diff;c.x_diff\r / p;"a;b";10;1.50;"a;b";;\r / p;007;13;2;;3;0.5\r / q;;5;2.25;z;;\r' \
            seam diff -k a.k -f n,c.x --zip a=left.csv --zip n=right.bin -t n=v:u16 --zip c=third.tsv --batch-rows "$rows"
    done
}

@test "columns in files of their own give what one file of them all does" {
    seq 60000 | awk 'BEGIN { print "k,x,t" } { printf "key%d,%d.%d,%s\n", $1 / 7, $1 * 37 % 101, $1 % 10, $1 % 5 ? "w" $1 : "" }' >all.csv
    for column in 1 2 3; do
        cut -d, -f"$column" all.csv >"$column.csv"
    done
    zipped=(--zip k=1.csv --zip x=2.csv --zip t=3.csv --keep-blank --threads 3)
    for command in 'runs -k k --agg sum:x,first:t,last:t' 'scan -f t --op last' 'diff -f x --right --lag 2000' 'flags -k k --run-id'; do
        read -ra words <<<"$command"
        seam "${words[@]}" all.csv >whole
        seam "${words[@]}" "${zipped[@]}" | cmp whole -
    done
    # Keys 0 to 8571: the 60,000 numbers from 1, divided by 7.
    prints 8572 seam runs -k k --count "${zipped[@]}"
}

@test "two whole records are compared by name, whatever the order of their columns" {
    lines_of old.csv id,name 1,p 2,q 3,r
    lines_of new.csv name,id p,1.0 Q,2 r,4
    prints 'row,match[0],match[1] / 0,0,0 / 1,0,1 / 2,1,0' seam compare 'a != b' --zip a=old.csv --zip b=new.csv --only --row-number
    prints 2 seam compare 'a != b' --zip a=old.csv --zip b=new.csv --count
}

@test "a layout or --skip serves every file, or the one that it names" {
    printf '\x01\x02\x03\x04' >a.bin
    printf 'H\x01\x02\x03\x05' >b.dat
    lines_of c.csv '# made up' 7 8
    prints 'a[0],a[1],b[0],b[1] / 1,2,1,2 / 3,4,3,5' \
        seam convert -t 'v:u8[2]' --zip a=a.bin --zip b=b.dat --from b=bin --header-bytes b=1
    prints '513,7 / 1027,8' seam convert -t v:u16 -t c=n:i8 --skip c=1 --no-header --zip a=a.bin --zip c=c.csv
}

@test "a title is skipped where the named columns show the header" {
    lines_of a.csv Title x,y 1,2
    prints 'b,s / 5,6' seam eval -e 's=a.x + b' --select b,s --zip a=a.csv --zip b=- < <(printf 'n\n5\n')
}

@test "unequal lengths name the file that ended, after the rows that there are" {
    lines_of long.csv x 1 2 3
    printf '\x07\x08' >short.bin
    for rows in 1 1000; do
        refuses 1 'short.bin: *ends after 2 records*long.csv has more' \
            seam convert --zip a=long.csv --zip b=short.bin -t b=v:u8 --batch-rows "$rows"
        [ "$(<.stdout)" = $'a,b\n1,7\n2,8' ]
    done
    prints 'a,b / 1,7 / 2,8' seam convert --zip a=long.csv --zip b=short.bin -t b=v:u8 --limit 2
    : >empty.csv
    refuses 1 'empty.csv: *empty' seam convert --zip a=long.csv --zip b=empty.csv
}

@test "a bad cell names its own file and line, and a failed operation its record" {
    lines_of a.csv x 1 2 3
    lines_of b.csv y '' 4 0 bad
    refuses 1 'b.csv:5: column "y": "bad" is not a number' seam compare 'a < b' --zip a=a.csv --zip b=b.csv
    [ "$(<.stdout)" = $'a,b,match\n1,4,1\n2,0,0' ]
    refuses 1 'zipped record 1: *divisor' seam eval -e 'r=a % b' --zip a=a.csv --zip b=b.csv
}

@test "--before gives fields of any file, and binary output types them all" {
    lines_of a.csv x 1.5 4
    printf '\x07\x09' >b.bin
    seam diff --before a=1,b=2 --only --zip a=a.csv --zip b=b.bin -t b=v:u8 -o out.bin --schema-out out.json
    prints 'a_diff,b_diff / 0.5,5 / 2.5,2' seam convert -t a_diff:f64,b_diff:i16 out.bin
    prints 'a_diff,b_diff / 0.5,5 / 2.5,2' seam convert -s out.json out.bin
}

@test "a command line that cannot be zipped is refused" {
    lines_of a.csv x 1
    printf '\x01' >b.bin
    refuses 2 '--zip*not NAME=FILE' seam convert --zip a.csv
    refuses 2 'two files are named "a"' seam convert --zip a=a.csv --zip a=a.csv
    refuses 2 'one file can be standard input' seam convert --zip a=- --zip b=- </dev/null
    refuses 2 '--zip*"a.csv"' seam convert --zip a=a.csv a.csv
    refuses 2 '--zip b: *needs a layout' seam convert --zip a=a.csv --zip b=b.bin
    refuses 2 'absent.csv' seam convert --zip a=a.csv --zip b=absent.csv
    refuses 2 '--in-place' seam diff --zip b=b.bin -t v:u8 --in-place
    refuses 2 'would replace the binary input' seam convert --zip b=b.bin -t v:u8 --from bin -o b.bin --count
}

@test "records pair by name wherever they stand in an expression, and through a let" {
    lines_of a.csv x,y 1,2
    lines_of b.csv y,x 2,1
    lines_of t.csv p,q 0,0
    prints 'd[0],d[1],e[0],e[1] / 0,0,0,0' \
        seam eval -e c=b -e 'd=a - c' -e 'e=t + b - a' --select d,e --zip t=t.csv --zip a=a.csv --zip b=b.csv
}

@test "a column with no heading is part of its record, and one with no values passes through" {
    lines_of a.csv ,x,note p,1, q,2,
    lines_of b.csv ,x,note p,1, r,2,
    prints 'a.c1,b.c1 / q,r' seam compare 'a != b' --filter --select a.c1,b.c1 --zip a=a.csv --zip b=b.csv
    prints 'a.note,a.x_diff / "", / ,1' seam diff -f a.x --select a.note,a.x_diff --zip a=a.csv
}

@test "one program may feed several named pipes" {
    mkfifo one two
    head -c 5000000 /dev/zero | timeout 120 tee one two >/dev/null 3>&- &
    prints 5000000 timeout 120 seam compare 'a == b' --count --from bin -t v:u8 --zip a=one --zip b=two
    seq 500000 | timeout 120 tee one two >/dev/null 3>&- &
    prints 500000 timeout 120 seam compare 'a == b' --count --no-header --zip a=one --zip b=two
}

@test "many files share the memory of one batch" {
    needs_memory_cap
    seq 40000 >in.csv
    mapfile -t zips < <(seq -f '--zip=z%g=in.csv' 300)
    ulimit -v 350000
    prints 39999 seam diff --where 'z300_diff == 1' --count --no-header --threads 2 "${zips[@]}"
}
