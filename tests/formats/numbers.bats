#!/usr/bin/env bats
# Numbers and times to and from text. The checks themselves are in tools/number_check.cpp and tools/column_check.c.

load ../helpers/common

check() {
    "$SEAM_BUILD/tests/number_check" "$@"
}

@test "only decimal numbers, nan and inf are numbers" {
    check syntax
}

@test "integers are exact to the ends of their range, however they are written" {
    check integers
}

@test "an untyped number is exact where it fits, and else an f64" {
    check untyped
}

@test "f32 and f64 read as strtod does and print as to_chars does" {
    check floats
}

@test "every f16 and bf16 prints shortest, reads back, and rounds once at its midpoint" {
    check half-text
}

@test "every f16 and bf16 converts to and from f32" {
    check half-conversions
}

@test "fixed places round as printf does, and exact halves away from zero" {
    check fixed
}

@test "a number may be megabytes long" {
    check long-text
}

@test "dates from the year 0 to 9999 print as gmtime has them, and read back" {
    check dates
}

@test "times of every unit print as gmtime has them, and read as timegm does in any zone" {
    check times
}

@test "a time that is malformed, too fine or too far is refused, never rounded" {
    check time-limits
}

@test "the table of powers is what its generator writes" {
    "$PYTHON" "$ROOT/kernels/text/make_powers.py" | diff - "$ROOT/kernels/text/powers_of_ten.h"
}

@test "a column of floats prints as Python's repr does" {
    "$PYTHON" "$HELPERS/float_text_check.py" printing
}

@test "vectors print every type as the scalar code does" {
    "$SEAM_BUILD/tests/column_check" printing
}

@test "vectors read long decimals and exponents as the scalar code does" {
    "$SEAM_BUILD/tests/column_check" reading
}

@test "vectors add long decimals and floats as the scalar code does" {
    "$SEAM_BUILD/tests/column_check" sums
}

@test "vectors read times, in ISO 8601 or a format, as the scalar code does" {
    "$SEAM_BUILD/tests/column_check" times
}

@test "a column of exact decimals becomes the nearest f64" {
    "$PYTHON" "$HELPERS/float_text_check.py" rounding
}

@test "a column of long decimals is read exactly" {
    "$PYTHON" "$HELPERS/float_text_check.py" long-cells
}

@test "--null finds a long decimal by its value" {
    { echo x,n; for _ in {1..20}; do printf '%s,1\n' 0.12345678901234567 -99.000000000000000 1.2345678901234567; done; } >in.csv
    prints 40 seam compare 'isnull(+x)' --null -99 --null 1.2345678901234567 --count in.csv
}

@test "--null finds a signed NaN, and a time with a blank before it, with any instruction set" {
    { echo x,t && repeated $'-nan, 1970-01-01\n1.5,1971-01-01\n' 20; } >in.csv
    for isa in $(instruction_sets); do
        prints 20 seam compare 'isnull(+x)' --null=-nan --count --isa "$isa" in.csv
        prints 20 seam compare 'isnull(year(t))' --null ' 1970-01-01' --count --isa "$isa" in.csv
    done
}

@test "a timestamp's count has no thousands marks, however many rows there are" {
    { echo t && repeated $'"1,000"\n' 40; } >in.csv
    refuses 1 'in.csv:2: *"1,000" is not an integer*' seam diff -f t -t 't:timestamp(s)' --thousands , in.csv
}

@test "a column of times in many shapes, with quotes, nulls and a zone, gives the instants that were written" {
    "$PYTHON" "$ROOT/tests/formats/time_column_check.py"
}
