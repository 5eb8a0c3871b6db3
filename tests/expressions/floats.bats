#!/usr/bin/env bats
# isclose, ulps and isnan, and the products that need no float.
load ../helpers/common

@test "isclose has NumPy's rule, and is never missing" {
    lines_of in.csv id,a,b 1,100,110 2,110,100 3,nan,nan 4,nan,1 5,inf,inf 6,1,inf 7,-inf,inf 8,, 9,,1 10,1, 11,0,0.5
    prints 'id / 1 / 3 / 5 / 8 / 11' seam compare 'isclose(a, b, 0.09, 0.5)' --filter --select id in.csv
    prints 'id / 2 / 4 / 6 / 7 / 9 / 10' seam compare 'not isclose(a, b, 0.09, 0.5)' --filter --select id in.csv
    lines_of in.csv a,b 1,1.000009 1,1.00002 0,1e-9 0,1e-7
    prints 'match / 1 / 0 / 1 / 0' seam compare 'isclose(a, b)' --only in.csv
}

@test "the manual's comparison of two dumps finds a NaN" {
    printf '\0\0\200\77\0\0\300\177' >a.bin # 1, NaN
    printf '\0\0\200\77\0\0\0\100' >b.bin   # 1, 2
    prints 'row,a,b / 1,nan,2' seam compare 'not isclose(a, b, 0, 0.001)' --filter --row-number -t v:f32 \
        --zip a=a.bin --zip b=b.bin
}

@test "ulps counts the floats of the operands' type" {
    lines_of in.csv a,b 1,2 2,1 -0,0 1,1
    prints 'y / 1024 / 1024 / 0 / 0' seam eval -t a:f16,b:f16 -e 'y=ulps(a, b)' --only in.csv
    prints 'y / 128 / 128 / 0 / 0' seam eval -t a:bf16,b:bf16 -e 'y=ulps(a, b)' --only in.csv
    prints 'y / 8388608 / 8388608 / 0 / 0' seam eval -t a:f32 -e 'y=ulps(a, b)' --only in.csv
    prints 'y / 4503599627370496' seam eval -t a:f32,b:f64 -e 'y=ulps(a, b)' --only --limit 1 in.csv
    lines_of in.csv a,b -5e-324,5e-324 1.7976931348623157e308,inf -inf,inf nan,nan nan,1 ,1
    prints 'y / 2 / 1 / 18437736874454810624 / 0 / 18446744073709551615 / ""' seam eval -e 'y=ulps(a, b)' --only in.csv
    lines_of in.csv a 0.1
    prints 'y / 0' seam eval -t a:f32 -e 'y=ulps(a, 0.1)' --only in.csv
}

@test "isnan is true for NaN alone, and missing for a missing value" {
    lines_of in.csv x,n nan,1 inf,2 1.5,3 ,4
    for types in n:u8 x:f16,n:i64; do
        prints 'a,b / 1,0 / 0,0 / 0,0 / ,0' seam eval -t "$types" -e 'a=isnan(x)' -e 'b=isnan(n)' --only in.csv
    done
    refuses 2 'needs a number, not text' seam eval -t x:string -e 'a=isnan(x)' in.csv
}

@test "a product of plain decimals is exact where it fits" {
    lines_of in.csv a,b 100.02,287 1.1,1.1 -0.1,3 123456789.123,1000.001 0.0000000005,0.000000002 9007199254740993,0.5
    prints 'y / 28705.74 / 1.21 / -0.3 / 123456912579.789123 / 0.000000000000000001 / 4503599627370496.5' \
        seam eval -e 'y=a * b' --only in.csv
    # Too many decimals, too many digits, and a float.
    lines_of in.csv a,b 0.1234567891,0.1234567891 12345678901.5,12345678901.5 0.1,3e0
    prints 'match / 1 / 1 / 1' seam compare 'a * b == a / 1 * (b / 1)' --only in.csv
    # Seconds as nanoseconds have 19 digits, so they are a float, which binary output can hold.
    lines_of in.csv t 1700000000.123457
    seam eval -e 'y=t * 1000000000' --only --to bin in.csv | prints 'y / 1700000000123457000' seam convert -t y:f64 --from bin
    lines_of in.csv a 4294967296
    refuses 1 'cannot be exact' seam eval -e 'y=a * a' in.csv
}

@test "a whole number that comes from a fraction is exact where it fits, and may then be rounded" {
    lines_of in.csv a,b 1.5,20000000000 1.5,2000000000 1.5,3000000000
    prints 'y / 600000000000000000000 / 6000000000000000000 / 13500000000000000000' seam eval -e 'y=a * b * b' --only in.csv
    prints 'y / 600000000000000000000 / 6000000000000000000 / 13500000000000000000' seam eval -e 'y=round(a * b) * b' --only in.csv
    prints 'y / 1.2e+21 / 12000000000000000000 / 27000000000000000000' seam eval -e 'y=1.5 * 2 * b * b' --only in.csv
    prints 'y / -6e+21 / -60000000000000000000 / -135000000000000000000' seam eval -e 'y=-(a * b * b) * 10' --only in.csv
    prints 'y_scan / 600000000000000000000 / 606000000000000000000 / 619500000000000000000' \
        seam scan -e 'y=a * b * b' -f y --only in.csv
    # The product is 2^53 + 1, which f64 rounds to 2^53.
    lines_of in.csv a,b 1.5,6004799503160662
    prints 'y / 9007199254740993' seam eval -e 'y=a * b' --only in.csv
    prints 'y / 4503599627370496' seam eval -e 'y=a * b / 2' --only in.csv
    seam eval -e 'y=a * b' --only --to bin in.csv | prints 'y / 9007199254740992' seam convert -t y:f64 --from bin
    lines_of in.csv s,ns 1700000000.0,1 17000000000.0,1
    prints 'y / 1700000000000000001 / 17000000000000000001' seam eval -e 'y=s * 1000000000 + ns' --only in.csv
    prints 'y / 1700000000000000001.0 / 17000000000000000001.0' \
        seam eval -e 'y=s * 1000000000 + ns' --only --precision 1 in.csv
}
