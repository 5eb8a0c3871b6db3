#!/usr/bin/env bats
# The expression language, through seam eval, and the options that take it: -e, --when and --where.
# shellcheck disable=SC2016 # backticks are seam's syntax, not the shell's

load ../helpers/common

# evaluates OPTION... <TABLE: each line is `EXPR => VALUE...`, with a value for each row of in.csv and _ for missing.
# One command computes them all.
evaluates() {
    local line lets=()
    sed 's/  *=> */ => /' >want
    while IFS= read -r line; do
        lets+=(-e "e${#lets[@]}=${line% => *}")
    done <want
    seam eval "${lets[@]}" --only --no-header-out "$@" in.csv >rows
    awk -F, '
        NR == FNR { for (i = 1; i <= NF; i++) values[i] = values[i] " " ($i == "" || $i == "\"\"" ? "_" : $i); next }
        { sub(/ => .*/, " =>" values[FNR]); print }' rows want | diff want -
}

@test "eval adds its fields, each of which may use the earlier ones" {
    lines_of in.csv id,x a,1 b,4
    prints 'id,x,y,z / a,1,2,3 / b,4,8,12' seam eval -e y=x*2 --let 'z = x + y' in.csv
    prints 'p,q / 2,3 / 8,12' seam eval -e y=x*2 -e z=x+y --as p,q --only in.csv
}

@test "a computed field hides the column of its name from then on" {
    lines_of in.csv x 3
    prints 'old,x,new / 3,30,31' seam eval -e old=x -e x=x*10 -e new=x+1 --only in.csv
}

@test "operators bind as in Python" {
    lines_of in.csv a,b,c 7,2,3
    evaluates -t a:i32,b:i32,c:i32 <<'END'
a + b * c                 => 13
(a + b) * c               => 27
a - b - c                 => 2
a / b / b                 => 1.75
a * b % c                 => 2
-a % c                    => 2
a - -b                    => 9
a -1                      => 6
a << b + 1                => 56
a & c << 1                => 6
a ^ b & c                 => 5
a | b ^ c                 => 7
a & b == b                => 1
a > c > b                 => 1
b < a < c                 => 0
not a == b                => 1
not a < b and a < b       => 0
a > b or a > b and a < b  => 1
!(a < b) && b < c || 0    => 1
NOT false AND Abs(a) == 7 => 1
END
}

@test "% takes the divisor's sign, / is f64, and >> rounds down" {
    lines_of in.csv a,b 7,2 -7,2 7,-2 -7,-2
    for types in a:i8,b:i8 a:i64; do
        evaluates -t "$types" <<'END'
a % b       => 1 1 -1 -1
(a / 4) % b => 1.75 0.25 -0.25 -1.75
a / b       => 3.5 -3.5 -3.5 3.5
a / 0       => inf -inf inf -inf
a * 100     => 700 -700 700 -700
a >> 1      => 3 -4 3 -4
a >> 64     => 0 -1 0 -1
a & 0x0c    => 4 8 4 8
END
    done
}

@test "rounding goes down, up or away from zero, on exact decimals and floats alike" {
    lines_of in.csv x,f 2.5,2.5 -2.5,-2.5 6.25,6.25 -3,-3
    evaluates -t f:f64 <<'END'
floor(x)     => 2 -3 6 -3
floor(f)     => 2 -3 6 -3
ceil(x)      => 3 -2 7 -3
ceil(f)      => 3 -2 7 -3
round(x)     => 3 -3 6 -3
round(f)     => 3 -3 6 -3
floor(x, 2)  => 2 -4 6 -4
floor(f, 2)  => 2 -4 6 -4
ceil(x, 0.3) => 2.7 -2.4 6.3 -3
abs(x)       => 2.5 2.5 6.25 3
sqrt(f * f)  => 2.5 2.5 6.25 3
min(x, 3, 4) => 2.5 -2.5 3 -3
max(f, 0)    => 2.5 0 6.25 0
END
}

@test "untyped decimals add and multiply exactly" {
    lines_of in.csv a,b,f,big 0.1,0.2,0.1,9007199254740993
    evaluates -t f:f64 <<'END'
a + b        => 0.3
a + b == 0.3 => 1
0.1 + 0.2    => 0.3
f + 0.2      => 0.30000000000000004
f + b        => 0.30000000000000004
a * 3        => 0.3
big * 2.0    => 18014398509481986
big % 10     => 3
big + 0.5    => 9007199254740993.5
END
}

@test "an f32 stays f32 while it is only passed along, and arithmetic makes it f64" {
    lines_of in.csv f 0.1 0.5
    evaluates -t f:f32 <<'END'
prev(f)              => _ 0.1
prev(f) == 0.1       => _ 1
coalesce(prev(f), f) => 0.1 0.1
f + 0                => 0.10000000149011612 0.5
END
}

@test "NaN is a value: not missing, true as a condition, and the winner of min and max" {
    lines_of in.csv f nan -0 inf
    evaluates -t f:f64 <<'END'
isnull(f)   => 0 0 0
f == f      => 0 1 1
if(f, 1, 2) => 1 2 1
min(f, 0)   => nan -0 0
max(0, f)   => nan 0 inf
f - f       => nan 0 nan
f < inf     => 0 1 0
END
}

@test "u64 values compare, subtract and take bit operations exactly" {
    lines_of in.csv u,v,i 18446744073709551615,18446744073709551610,-1
    evaluates -t u:u64,v:u64,i:i64 <<'END'
v - u                     => -5
u > i                     => 1
u == 18446744073709551615 => 1
u ^ v                     => 5
u & v                     => 18446744073709551610
u >> 60                   => 15
u % 10                    => 5
max(u, v)                 => 18446744073709551615
END
}

@test "a missing operand gives a missing result, unless logic settles it" {
    lines_of in.csv id,p a,1 b,0 c, d,NA
    evaluates <<'END'
p + 1                => 2 1 _ _
p > 0                => 1 0 _ _
not p                => 0 1 _ _
p and true           => 1 0 _ _
p and false          => 0 0 0 0
p or true            => 1 1 1 1
p or false           => 1 0 _ _
p and null           => _ 0 _ _
null or p            => 1 _ _ _
min(p, 5)            => 1 0 _ _
if(p, 10, 20)        => 10 20 20 20
if(p, null, 20)      => _ 20 20 20
isnull(p)            => 0 0 1 1
isnull(id)           => 0 0 0 0
coalesce(null, p, 9) => 1 0 9 9
END
}

@test "prev and next take any expression and distance, wherever the batches are cut" {
    lines_of in.csv x,s 1,a 4,b 9,b 16,c
    for rows in 1 1000; do
        evaluates --batch-rows "$rows" <<'END'
prev(x)           => _ 1 4 9
next(x, 2)        => 9 16 _ _
prev(x, 0)        => 1 4 9 16
prev(x, 1 + 2)    => _ _ _ 1
prev(x, 1000)     => _ _ _ _
prev(x - prev(x)) => _ _ 3 5
prev(next(x))     => _ 4 9 16
prev(isnull(x))   => _ 0 0 0
next(row())       => 1 2 3 _
next(s)           => b b c _
s == prev(s)      => _ 0 1 0
END
    done
}

@test "prev and next stop at boundaries in eval, but not in its --when or in other commands" {
    lines_of in.csv k,x a,1 a,2 b,4 a,5 a,20 a,21
    evaluates -k k --when 'x - prev(x, 2) > 15 and x - prev(x) > 1' <<'END'
prev(x)    => _ 1 _ _ _ 20
next(x)    => 2 _ _ _ 21 _
prev(x, 2) => _ _ _ _ _ _
END
    prints 'p / "" / 1 / 2 / 4 / 5 / 20' seam flags -k k -e 'p=prev(x)' --select p in.csv
}

@test "--before and --after serve prev and next, and must give the fields that those use" {
    lines_of in.csv x,y 1,2 4,5
    evaluates --before x=-1 --after y=9 <<'END'
prev(x)    => -1 1
prev(x, 2) => _ -1
next(y)    => 5 9
END
    refuses 2 '--before*"y"' seam eval -e 'p=prev(y)' --before x=0 in.csv
}

@test "an untyped cell that is only passed along keeps its bytes" {
    lines_of in.csv s 007 '"a,b"' 1.50 NA
    prints 't,p,c / 007,,007 / "a,b",007,"a,b" / 1.50,"a,b",1.50 / NA,1.50,1.50' \
        seam eval -e t=s -e 'p=prev(s)' -e 'c=coalesce(s, p)' --only --precision 1 --batch-rows 1 in.csv
}

@test "computed text is quoted where CSV needs it, and is a char field in binary" {
    lines_of in.csv 'mass (g),tag' 5,ab 1,cd
    prints 's / "5"" bolt, big" / cd' seam eval -e 's=if(`mass (g)` > 2, "5"" bolt, big", tag)' --only in.csv
    seam eval -t 'tag:char[2]' -e 's=if(row() == 0, "xyz", tag)' --only --to bin in.csv | cmp - <(printf 'xyzcd\0')
    refuses 2 '' seam eval -t tag:string -e 's=if(row() == 0, "xyz", tag)' --only --to bin in.csv
}

@test "in binary output a computed number is i64 or f64, and a missing flag is 0" {
    lines_of in.csv n,d 1,0.5 3,2
    seam eval -e i=n*2 -e f=n+d -e q=n/1 -e 'b=n > prev(n)' --only -o out.bin in.csv
    prints 'i,f,q,b / 2,1.5,1,0 / 6,5,3,1' seam convert -t i:i64,f:f64,q:f64,b:bool out.bin
    refuses 1 'in.csv:2: *--fill' seam eval -e 'p=prev(n)' --only --to bin in.csv
}

@test "arrays go element by element, and as a condition any element will do" {
    printf '\1\2\12\24\3\4\36\50' >in.bin
    prints 'y[0],y[1],d[0],d[1] / 12,24,, / 36,48,2,2' \
        seam eval -t 'a:u8[2],b:u8[2]' -e 'y=a * 2 + b' -e 'd=a - prev(a)' --only in.bin
    prints 'a[0],a[1] / 3,4' seam convert -t 'a:u8[2],b:u8[2]' --where 'b > 35' --select a in.bin
    refuses 2 'position 5: *6 elements*2' seam compare 'a + b > 0' -t 'a:u8[2],b:u8[6]' in.bin
}

@test "an index may be computed, also into an array of records, and a missing one gives missing" {
    lines_of in.csv 'k,v[0],v[1],v[2],p[0].x,p[1].x' 0,10,11,12,1,2 2,20,21,22,3,4 ,30,31,32,5,6
    evaluates -t 'v:i32[3]' <<'END'
v[2 * 2 - 3]   => 11 21 31
v[k]           => 10 22 _
v[row()]       => 10 21 32
v[v[0] % 3]    => 11 22 30
prev(v[k])     => _ 10 22
p[row() % 2].x => 1 4 5
END
}

@test "a constant index is checked before the run, and a computed one on each row" {
    : >empty.bin
    refuses 2 'position*3' seam eval -t 'v:u8[3]' -e 'y=v[1 + 2]' empty.bin
    for k in 2 -1 0.5; do
        lines_of in.csv 'k,v[0],v[1]' 1,5,6 "$k,7,8"
        refuses 1 'in.csv:3: *index' seam eval -e 'y=v[k]' --only in.csv
        [ "$(<.stdout)" = $'y\n6' ]
    done
}

@test "arithmetic that has no answer is exit 1, at its line" {
    lines_of in.csv x,n 1,1 -9223372036854775808,0
    refuses 1 'in.csv:3: *i64' seam eval -t x:i64 -e 'y=x - 1' in.csv
    refuses 1 'in.csv:3: *i64' seam eval -t x:i64 -e 'y=x * 2' in.csv
    refuses 1 'in.csv:3: *i64' seam eval -t x:i64 -e 'y=abs(x)' in.csv
    refuses 1 'in.csv:2: *i64' seam eval -t n:i64 -e 'y=n << 63' in.csv
    refuses 1 'in.csv:3: *shift' seam eval -e 'y=1 >> n - 1' in.csv
    refuses 1 'in.csv:3: *%' seam eval -t n:f64 -e 'y=5 % n' in.csv
    refuses 1 'in.csv:3: *step' seam eval -e 'y=floor(5, n)' in.csv
}

@test "an untyped integer is not rounded, and an untyped fraction has no bits" {
    lines_of in.csv x 3 9007199254740993 0.5
    refuses 1 'in.csv:3: *-t' seam eval -e 'y=x * 1.5e0' in.csv
    refuses 1 'in.csv:4: *integer' seam eval -e 'y=x & 1' in.csv
}

@test "an operation whose value is not needed cannot fail, but a bad cell always does" {
    lines_of in.csv 'n,v[0],v[1]' 0,5,6 4,7,8
    evaluates <<'END'
if(n == 0, -1, 9 % n) => -1 1
if(n < 2, v[n], 0)    => 5 0
n != 0 and 9 % n == 1 => 0 1
n == 0 or 9 % n == 2  => 1 0
coalesce(n, 9 % n)    => 0 4
prev(n) % n           => _ 0
next(9 % n)           => 1 _
END
    prints 'y / 1' seam eval -e 'y=9 % n' --where 'n > 0' --only in.csv
    prints 2 seam eval -e 'y=9 % n' --count in.csv
    lines_of in.csv n,x 0,bad
    refuses 1 'in.csv:2: column "x": "bad"' seam eval -e 'y=if(n, x + 1, 0)' in.csv
}

@test "--where sees results by their final names, and dropped rows are still neighbours" {
    lines_of in.csv x 1 4 9 16 25
    prints 'row,x,d / 2,9,5 / 3,16,7' seam diff --as d --where 'd > 3' --where 'x < 20' --row-number in.csv
    prints 'x / 7 / 9' seam diff --replace --where 'x > 5' in.csv
    prints 'x,twice / 16,14 / 25,18' seam diff -e 'twice=2 * x_diff' --where 'twice > 10' --select x,twice in.csv
    prints 2 seam convert --where 'next(x) % 2' --count in.csv
}

@test "a computed field serves as a key or a field, and is not written unasked" {
    lines_of in.csv x 1 4 12 19
    prints 'x,sq_diff / 1, / 4,15 / 12, / 19,217' seam diff -e 'tens=floor(x, 10)' -e sq=x*x -k tens -f sq in.csv
}

@test "--when puts a boundary before the record, as does a key or another --when" {
    lines_of in.csv k,x a,1 a,2 a,9 b,10 b, b,12 b,13
    prints 'head,tail / 1,0 / 0,1 / 1,1 / 1,0 / 0,0 / 0,1 / 1,1' \
        seam flags -k k --when 'x - prev(x) > 5' --when 'row() == 6' --only --batch-rows 2 in.csv
    prints 'x_diff / "" / 1 / "" / 1 / "" / "" / 1' seam diff -f x --when 'x - prev(x) > 5' --only in.csv
}

@test "--when decides whether --before and --after continue a run, and row() of --after is the count" {
    lines_of in.csv x 5 6
    prints 'head,tail / 0,0 / 0,1' seam flags --when 'x - prev(x) > 1' --before x=4 --after x=8 --only in.csv
    prints 'tail / 0 / 1' seam flags --tails --when 'row() == 2' --after x=0 --only in.csv
    prints 'tail / 0 / 0' seam flags --tails --when 'row() == 3' --after x=0 --only in.csv
}

@test "compare takes any condition" {
    lines_of in.csv x 1 5 2 7
    prints 'match / 1 / 1 / 0 / ""' seam compare 'prev(x) < x > next(x) or row() == 0' --only in.csv
    refuses 2 'field' seam compare '1 < 2' in.csv
}

@test "the fields of an expression show where the header is" {
    lines_of in.csv Title '' id,x a,1 b,2
    prints 'id,x / b,2' seam convert -e y=x*2 --where 'y > 2' in.csv
}

@test "a mistake in an expression is exit 2, with its option and position" {
    lines_of in.csv x,é 1,2
    refuses 2 '--where: in "x + \* 2", at position 5: ' seam convert --where 'x + * 2' in.csv
    refuses 2 '--when: in "x > 1 2", at position 7: ' seam flags --when 'x > 1 2' in.csv
    refuses 2 '--while: in "x = 1", at position 3: *==' seam runs --while 'x = 1' in.csv
    refuses 2 'position 7: ' seam compare '`é` + ) > 1' in.csv
    refuses 2 'position 7: *)' seam compare '(x > 1' in.csv
    refuses 2 'in "x == "open", at position 6: ' seam compare 'x == "open' in.csv
    refuses 2 'position 5: *sqr' seam compare '1 < sqr(x)' in.csv
    refuses 2 'position *if' seam compare 'if(x, 1)' in.csv
    refuses 2 'position *constant' seam compare 'prev(x, x)' in.csv
    refuses 2 'position ' seam compare 'prev(x, -1)' in.csv
    refuses 2 'position ' seam compare 'x > 5q' in.csv
}

@test "types that do not go together are exit 2" {
    lines_of in.csv s,f a,1
    refuses 2 'position 3: *text' seam compare 's + 1 > 0' -t s:string in.csv
    refuses 2 'position 3: ' seam compare 'f & 1' -t f:f32 in.csv
    refuses 2 'text' seam convert --where s -t s:string in.csv
    refuses 2 'text' seam eval -e 'y=if(f, "a", 1)' in.csv
}

@test "a misspelt field gets the nearest name, if one is near, and the list of columns" {
    lines_of in.csv station,temperature a,1
    refuses 2 'position 5: *"temprature"*did you mean "temperature"\?*"station"' seam compare '0 < temprature' in.csv
    refuses 2 'did you mean "station"' seam flags -k staton in.csv
    refuses 2 'did you mean "temperature"' seam runs --agg max:temperatrue in.csv
    refuses 2 'did you mean "temperature_diff"' seam diff --where 'temperature_dif > 0' in.csv
    refuses 2 '"wind"*"station", "temperature"' seam scan -f wind in.csv
    [[ $(<.stderr) != *'did you mean'* ]]
}

@test "-e needs a new name and an expression, and eval needs -e" {
    lines_of in.csv x 1
    refuses 2 '-e' seam eval in.csv
    refuses 2 'NAME=EXPR' seam eval -e 'x + 1' in.csv
    refuses 2 '"y"' seam eval -e y=1 -e y=2 in.csv
    refuses 2 '"z"' seam eval -e y=z -e z=x in.csv
    refuses 2 '"x"*--as' seam eval -e x=x+1 in.csv
}

@test "deep nesting works up to its limit, and is refused beyond it" {
    lines_of in.csv x 1
    prints 1 seam compare "$(printf '(%.0s' {1..900})x$(printf ')%.0s' {1..900}) > 0" --count in.csv
    refuses 2 'nest' seam compare "$(printf '(%.0s' {1..20000})x" in.csv
}

@test "arrays pair up by index, whatever the order of their columns" {
    lines_of in.csv 'a[0],a[1],b[1],b[0]' 1,2,20,10
    prints 'y[0],y[1] / 11,22' seam eval -e 'y=a + b' --only in.csv
}

@test "a title is skipped for a column whose name is like a result's, or that a let hides" {
    lines_of in.csv Title day,temp_max 1,3
    prints 'f / 6' seam eval -e 'f=temp_max * 2' --only in.csv
    prints 'day,row,length / 2,0,1' seam runs -e 'day=day + 1' -k day in.csv
}

@test "nan among integers makes binary output f64" {
    lines_of in.csv x 1 2
    seam eval -e 'y=if(x > 1, x, nan)' --only -o out.bin in.csv
    prints 'y / nan / 2' seam convert -t y:f64 out.bin
}

@test "deep guards that pass the limit on steps are refused" {
    lines_of in.csv x 1
    refuses 2 'too large*100000 steps' seam eval -e "y=$(printf 'prev(x + %.0s' {1..400})x$(printf ')%.0s' {1..400})" in.csv
}
