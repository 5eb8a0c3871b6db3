#!/usr/bin/env bats
# Lists after `in`. A short one is compared item by item, and a long one is looked up in a set.
load ../helpers/common
load ../helpers/values

ODD=$(seq -s, 1 2 399)
FILLER=$(seq -s, 101 140)

# alternating SEPARATOR: 40 flags, the first of which is 1.
alternating() {
    seq 40 | awk '{ print $1 % 2 }' | paste -sd"$1"
}

@test "in compares with each item as == does" {
    lines_of in.csv x,s 1.0,a 2,ab 3,NA ,b
    gives '1 1 0 _' 'x in (1, 2)'
    gives '0 0 1 _' 'x NOT IN (1, 1 + 1,)'
    gives '1 0 0 1' 's in ("a", "b")'
    gives '0 1 0 _' 'not x + 1 in (2, 4) and true'
    gives '1 _ _ _' 'x in (1, null)'
    refuses 2 'the list goes in parentheses, as in x in (1, 2)' seam eval -e 'y=x in [1, 2]' in.csv
    refuses 2 'position 9: expected a field' seam eval -e 'y=x in ()' in.csv
    refuses 2 'text goes in double quotes' seam eval -e 'y=s in (a, b)' in.csv
}

@test "a long list finds just its own values in a column of any numeric type" {
    { echo x && seq 0 127; } >in.csv
    seq 0 127 | awk 'BEGIN { print "y" } { print $1 % 2 }' >expected
    for type in u8 i16 u32 u64 f16 bf16 f32 f64; do
        seam eval -t "x:$type" -e "y=x in (-1, 2.5, $ODD, 4e30)" --only in.csv | cmp - expected
    done
    lines_of in.csv x -128 -1 127 0
    gives '1 1 0 0' "x in (-128, -1, 383, 256, $(seq -s, 126))" -t x:i8
    lines_of in.csv x 18446744073709551615 9223372036854775808 0
    gives '0 1 0' "x in (-1, 9223372036854775808, $FILLER)" -t x:u64
}

@test "a long list of floats takes -0 for 0, and NaN for nothing" {
    lines_of in.csv x -0.0 0 nan inf -inf 0.1
    for types in '' x:f32 x:f64; do
        gives '1 1 0 1 0 1' "x in (0, nan, inf, 0.1, $FILLER)" ${types:+-t "$types"}
        gives '1 1 0 0 1 0' "x in (-0.0, -inf, $FILLER)" ${types:+-t "$types"}
    done
}

@test "a long list matches untyped numbers by value, however either is spelt" {
    lines_of in.csv x 3 3.00 3e0 2.50 25e-1 -7.0 4 2.51 ''
    gives '1 1 1 1 1 1 0 0' "x in (3.0, 2.5, -7e0, $FILLER)"
    lines_of in.csv x 9007199254740992 9007199254740993 9007199254740993.0 9007199254740992e0 18446744073709551615 -1
    gives '0 1 1 0 1 0' "x in (9007199254740993, 18446744073709551615, $FILLER)"
    gives '1 0 0 1 0 1' "x in (9007199254740992e0, -1, $FILLER)"
}

@test "items that share a key in the set are all found, and nothing else is" {
    lines_of in.csv x -1 18446744073709551615 0.1 0.10000000000000001 0.10000000000000002 0.100000000000000011
    gives '1 1 1 1 0 0' "x in (-1, 18446744073709551615, 0.1, 0.10000000000000001, 0.1, $FILLER)"
    gives '0 0 1 1 0 1' "x in (0.1, 1e-1, $FILLER)"
}

@test "a list whose items crowd into one bucket of the set is still searched whole" {
    "$PYTHON" - <<'END'
def unhashed(value):  # undoes set_hash in kernels/value/set.h
    value = value * pow(0xD6E8FEB86659FD93, -1, 2**64) % 2**64
    return (value ^ value >> 32) * pow(0x9E3779B97F4A7C15, -1, 2**64) % 2**64
print("x", *map(unhashed, range(40)), sep="\n", file=open("in.csv", "w"))
END
    list=$(sed -n '2~2p' in.csv | paste -sd,)
    gives "$(alternating ' ')" "x in ($list)" -t x:u64
    seam eval --dump-kernel -t x:u64 -e "y=x in ($list)" in.csv >kernel.cu
    grep -q IN_SET kernel.cu
    grep -q EQUAL_U64 kernel.cu # the items that the set left out
}

@test "long lists of random ids and texts find what Python's sets do" {
    "$PYTHON" - <<'END'
import random
rng = random.Random(1)
ids = [str(rng.getrandbits(rng.choice((8, 32, 63)))) for _ in range(6000)]
texts = ["é" + "x" * rng.randrange(30) + rng.choice("ab") + "x" * rng.randrange(20) for _ in range(6000)]
texts += ["".join(rng.choices("ab", k=rng.randint(1, 9))) for _ in range(1000)]
for name, values, quote in ("ids", ids, ""), ("texts", texts, '"'):
    items = rng.sample(values, 1500)
    print(",".join(quote + item + quote for item in items), file=open(f"{name}.list", "w", encoding="utf-8"))
    print("x", *values, sep="\n", file=open(f"{name}.csv", "w", encoding="utf-8"))
    print("y", *(int(value in items) for value in values), sep="\n", file=open(f"{name}.expected", "w"))
END
    for name in ids texts; do
        seam eval -e "y=x in ($(<$name.list))" --only $name.csv | cmp - $name.expected
    done
    seam eval -t x:i64 -e "y=x in ($(<ids.list))" --only ids.csv | cmp - ids.expected
    seam eval -t 'x:char[60]' -e "y=x in ($(<texts.list))" --only texts.csv | cmp - texts.expected
}

@test "a long list may hold times, null and computed items" {
    lines_of in.csv t,x,z 2024-03-01T00:00:07Z,1,1 2024-03-01T01:00:07+01:00,2,0 2024-03-01T00:00:30Z,,0 ,105,0
    times=$(seq -s, -f '"2024-03-01T00:00:%02gZ"' 20)
    gives '1 1 0 _' "t in ($times)"
    gives '1 1 0 _' "t in ($times)" -t 't:timestamp(ms)'
    gives '_ _ _ 1' "x in ($FILLER, null, $FILLER)"
    gives '0 1 _ 0' "x not in ($FILLER, z, $FILLER)"
}

@test "an item after a long list can fail only the rows that the list does not match" {
    lines_of in.csv x 101 3
    gives '1 1' "x in ($FILLER, 1 % (x - 101), 3)"
    refuses 1 'in.csv:3: *divisor' seam eval -e "y=x in ($FILLER, 1 % (x - 3))" in.csv
    refuses 1 'in.csv:3: *divisor' seam eval -e "y=1 % (x - 3) in ($FILLER)" in.csv
    lines_of in.csv x 100 2024-03-01
    refuses 1 'in.csv:3: *position 13:*one side is a time' seam eval -e "y=x + 1 in ($FILLER)" in.csv
}

@test "a long list is searched beside neighbours, under --where and at the boundaries of runs" {
    { echo x && seq 1000; } >in.csv
    seam eval -e "y=prev(x) in ($ODD)" --only in.csv |
        diff - <(printf 'y\n""\n' && seq 999 | awk '{ print $1 % 2 && $1 < 400 }')
    prints 200 seam convert --where "x in ($ODD)" --count in.csv
    prints 200 seam runs --when "x in ($ODD)" --count in.csv
}

@test "a long list is searched in arrays, totals, recurrences and operators" {
    lines_of in.csv 'k,x,v[0],v[1]' a,1,1,2 a,2,4,3 b,4,5,7
    prints 'y[0],y[1] / 1,0 / 0,1 / 1,1' seam eval -e "y=v in ($ODD)" --only in.csv
    prints 'n,y / 1,1 / 0,0' seam runs -k k -e "n=sum(x in ($ODD))" -e "y=sum(x) in ($ODD)" --select n,y in.csv
    gives '1 3 7' "if(coalesce(prev(y), 0) in ($ODD), prev(y) + x, x)"
    prints 'x_scan / 1 / 1 / 1' seam scan -f x -t x:i64 --op "if(a in ($ODD), a, b)" --only in.csv
    wide=$(seq -s, -f 'v[%g]' 0 39)
    lines_of in.csv "$wide" "$(seq -s, 40)"
    prints "${wide//v/y} / $(alternating ,)" seam eval -e "y=v in ($ODD)" --only in.csv
}

@test "a kernel grows neither with a list nor with comparisons joined by or" {
    kernel() {
        seam eval --dump-kernel -t x:i32 --from bin -e "y=$1" /dev/null
    }
    kernel "x in ($FILLER)" | grep -c IN_SET_I64 | grep -x 1
    [ "$(kernel "x in ($(seq -s, 15000))" | wc -l)" = "$(kernel "x in ($FILLER)" | wc -l)" ]
    [ "$(kernel "x == ${ODD//,/ or x == }" | wc -l)" = "$(kernel "x in ($FILLER)" | wc -l)" ]
}

@test "the limit on a kernel's steps counts computed items, and not constants" {
    needs_pretend_gpu
    lines_of in.csv x 9000 9001
    on_gpu() {
        "$SEAM_BUILD/pretend/seam" eval --backend cuda -t x:i32 -e "y=$1" --only in.csv
    }
    prints 'y / 1 / 0' on_gpu "x in ($(seq -s, 9000))"
    computed=$(seq -s, -f 'x * %g' 5000)
    refuses 2 'too many for one kernel' on_gpu "x in ($computed)"
    refuses 2 'too many for one kernel' on_gpu "cumsum(x in ($computed)) + prev(cumsum(x))"
    refuses 2 'too many for one kernel' on_gpu "x in (${computed//x/prev(y)})"
}
