#!/usr/bin/env bats
# seam diff: neighbours, edges, operations and result types.

load ../helpers/common

squares() {
    lines_of in.csv x 1 4 9 16
}

@test "diff adds a column for each field, and leaves the first record empty" {
    lines_of in.csv id,a,b p,1,10 q,4,5 r,9,5
    prints 'id,a,b,b_diff,a_diff / p,1,10,, / q,4,5,-5,3 / r,9,5,0,5' seam diff -f b,a in.csv
}

@test "with no -f, diff takes every column whose first value is a number, but not the keys" {
    lines_of in.csv k,name,a,late 1,p,1, 1,7,3,2.5 1,r,6,4
    refuses 0 'note: column "name" has numbers, but is left out' seam diff -k k --only in.csv
    [ "$(<.stdout)" = $'a_diff,late_diff\n"",\n2,\n3,1.5' ]
}

@test "--right subtracts the next record, and --lag looks further either way" {
    squares
    prints 'x_diff / -3 / -5 / -7 / ""' seam diff --right --only in.csv
    prints 'x_diff / "" / "" / 8 / 12' seam diff --lag 2 --only --batch-rows 1 in.csv
    prints 'x_diff / -15 / "" / "" / ""' seam diff --right --lag 3 --only --batch-rows 1 in.csv
}

@test "a lag longer than the input leaves every record without a neighbour" {
    squares
    prints 'x_diff / 1 / 4 / 9 / 16' seam diff --lag 100000 --edge keep --only in.csv
}

@test "--edge zero gives 0 even to a missing value, and --edge drop leaves the row out" {
    lines_of in.csv k,x a, a,2 b,5 b,9
    prints 'x_diff / 0 / "" / 0 / 4' seam diff -k k -f x --edge zero --only in.csv
    prints 'k,x,x_diff / a,2, / b,9,4' seam diff -k k -f x --edge drop in.csv
}

@test "diff restarts at each key, wherever the batches are cut" {
    lines_of in.csv id,x a,10 a,13 b,5 b,4
    for rows in 1 2 3; do
        prints 'x_diff / 10 / 3 / 5 / -1' seam diff -k id -f x --edge keep --only --batch-rows "$rows" in.csv
    done
}

@test "a lag does not reach over another run to an equal key" {
    lines_of in.csv k,x a,1 b,2 a,4 a,8 a,16
    prints 'x_diff / "" / "" / "" / "" / 12' seam diff -k k -f x --lag 2 --only in.csv
}

@test "--op picks the operation, with the record on the left" {
    lines_of in.csv x 4 6 3
    prints 'x_diff / "" / 10 / 9' seam diff --op add --only in.csv
    prints 'x_diff / "" / 2 / 5' seam diff --op xor --only in.csv
    prints 'x_diff / "" / 4 / 3' seam diff --op min --only in.csv
    prints 'x_diff / "" / 6 / 6' seam diff --op max --only in.csv
    prints 'x_diff / "" / 1.5 / 0.5' seam diff --op ratio --only in.csv
    prints 'x_diff / "" / 0.5 / -0.5' seam diff --op pct --only in.csv
}

@test "a ratio to zero follows IEEE 754" {
    lines_of in.csv a,b,c 0,0,0 1,-1,0
    prints 'a_diff,b_diff,c_diff / inf,-inf,nan' seam diff --op ratio --edge drop --only in.csv
}

@test "min takes -0 to be below 0, and passes NaN on" {
    lines_of in.csv x 0 -0 0 nan 1
    prints 'x_diff / -0 / -0 / nan / nan' seam diff -t x:f32 --op min --edge drop --only in.csv
}

@test "integer differences widen, unless --wrap keeps the type" {
    lines_of in.csv u,s,b 255,-128,1 0,127,0
    prints 'u_diff,s_diff,b_diff / "",, / -255,255,-1' seam diff -t u:u8,s:i8,b:bool --only in.csv
    prints 'u_diff,s_diff,b_diff / 255,-128,1 / 1,-1,1' seam diff -t u:u8,s:i8,b:bool --wrap --only in.csv
}

@test "a difference that does not fit i64 is an error on its line" {
    lines_of in.csv x 0 -9223372036854775808 9223372036854775807
    refuses 1 'in.csv:4: *"x"*i64' seam diff -t x:i64 in.csv
}

@test "untyped decimals and 64-bit integers subtract exactly, and declared f64 does not" {
    lines_of in.csv d,big,mixed,f 12.8,18446744073709551610,1.50,0.1 10.6,18446744073709551615,3,0.3
    prints 'd_diff,big_diff,mixed_diff,f_diff / -2.2,5,1.5,0.19999999999999998' \
        seam diff -t f:f64 --edge drop --only in.csv
}

@test "an integer that f64 would round is an error that names -t" {
    lines_of in.csv x 1e0 9007199254740993
    refuses 1 'in.csv:3: *-t' seam diff in.csv
}

@test "a missing value empties its own result and its neighbour's" {
    lines_of in.csv id,x a,1 b, c,4 d,6
    prints 'x_diff / "" / "" / "" / 2' seam diff -f x --only in.csv
}

@test "--replace puts results in place of their fields, and keeps the first value" {
    lines_of in.csv a,x,z p,10,007 q,13,008
    prints 'a,x,z / p,10,007 / q,3,008' seam diff -f x --replace in.csv
}

@test "--before and --after give the outer records a neighbour, and are not written" {
    squares
    prints 'x,x_diff / 1,0.5 / 4,3 / 9,5 / 16,7' seam diff --before x=0.5 in.csv
    prints 'x_diff / -3 / -5 / -7 / -9' seam diff --right --after x=25 --only in.csv
}

@test "--before is one record, so it serves only the record that is --lag away" {
    squares
    prints 'x_diff / "" / 5 / 8 / 12' seam diff --lag 2 --before x=-1 --only in.csv
}

@test "--before with another key is no neighbour, and must give every field used" {
    lines_of in.csv k,x a,5 a,7
    prints 'x_diff / "" / 2' seam diff -k k -f x --before k=b,x=1 --only in.csv
    refuses 2 '--before*k' seam diff -k k -f x --before x=1 in.csv
}

@test "naming a record or an array takes all its leaves, and the index stays last" {
    lines_of in.csv 'pos.x,pos.y,v[0],v[1],n' 1,2,3,4,5 2,4,6,8,10
    prints 'pos.x_diff,pos.y_diff,v_diff[0],v_diff[1] / 1,2,3,4' seam diff -f pos,v --edge drop --only in.csv
}
