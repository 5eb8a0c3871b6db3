#!/usr/bin/env bats
# Logarithms, powers and trigonometry.
# shellcheck disable=SC2016 # backticks are seam's syntax, not the shell's

load ../helpers/common

@test "each function is within 0.6 ulp of mpmath, on random and hard arguments" {
    "$PYTHON" "$HELPERS/math_check.py" accuracy
}

@test "zeros, infinities, NaN and the ends of the range give what C99 says" {
    "$PYTHON" "$HELPERS/math_check.py" specials
}

@test "the back end and every instruction set give the bits of the scalar loops" {
    SETS=$(instruction_sets) "$PYTHON" "$HELPERS/math_check.py" bits
}

@test "the tables of the functions are what their generator writes" {
    "$PYTHON" "$ROOT/kernels/math/make_tables.py" | diff - "$ROOT/kernels/math/tables.h"
}

@test "a result that an f64 holds is exact" {
    { echo n; seq -1074 1023; } >in.csv
    prints 0 seam compare 'log2(2 ** n) != n or 2 ** n * 2 != 2 ** (n + 1) or 4 ** (n / 2) != 2 ** n' --count in.csv
    { echo n,power; seq 0 22 | sed 's/.*/&,1e&/'; } >in.csv
    prints 0 seam compare '10 ** n != power or log10(power) != n' --count in.csv
    { echo n; seq -2000 2000; } >in.csv
    prints 0 seam compare 'n ** 3 != n * n * n or (n * n) ** 0.5 != abs(n) or hypot(3 * n, 4 * n) != abs(5 * n)' \
        --count in.csv
}

@test "** binds tighter than a sign, and to the right" {
    lines_of in.csv x 3
    prints '-9,-4,4,512,0.125,18,0.001953125,-8' seam eval -e 'a=-x**2' -e 'b=-2 ** 2' -e 'c=(-2) ** 2' \
        -e 'd=2 ** x ** 2' -e 'e=2 ** -x' -e 'f=2 * x ** 2' -e 'g=2 ** -x ** 2' -e 'h=(1 - x) ** x' \
        --only --no-header-out in.csv
}

@test "the functions pass missing values on, and refuse text and times" {
    lines_of in.csv x,y,s,t 1,,a,2024-03-01 ,0,b,2024-03-02
    prints 'a,b,c,d / 0,,,1 / ,,1,' seam eval -e 'a=log(x)' -e 'b=x ** y' -e 'c=cos(y)' -e 'd=x ** 2' --only in.csv
    refuses 2 'needs a number, not text' seam eval -t s:string -e 'a=exp(s)' in.csv
    refuses 2 'needs a number, not a time' seam eval -t 't:timestamp(s)' -e 'a=t ** 2' in.csv
}

@test "pi is a constant unless it finds a column or a -e, and a function's name can be a column's" {
    lines_of in.csv x,log 1,1
    prints 'a,b,c / 3.141592653589793,1,1' seam eval -e a=PI -e 'b=atan(x) * 4 == pi' -e 'c=log + log(log)' --only in.csv
    prints 'pi,a / 3,6' seam eval -e pi=3 -e a=pi*2 --only in.csv
    prints 'a / 3.141592653589793' seam eval -e 'a=coalesce(pi, x)' --only in.csv
    prints 'x,log,a / 1,1,3.141592653589793' seam eval -e a=pi in.csv
    refuses 2 '"pi"' seam eval -e 'a=`pi`' in.csv
    lines_of titled.csv Title,, x,pi,z 1,2,3
    prints 'a / 4' seam eval -e a=pi*2 --only titled.csv
    prints 'a / 3' seam eval -e a=pi+x --only titled.csv
    lines_of titled.csv Title,, x,y,z 4,2,3
    prints 1 seam compare 'x > pi' --count titled.csv
}

@test "only a kernel that uses a function compiles its tables" {
    needs_pretend_gpu
    lines_of in.csv x,y 1,2
    seam eval -e 'a=sqrt(x)' --dump-kernel in.csv >plain.cu
    run -1 grep math_operations plain.cu
    seam eval -e 'a=log(x) + log2(x) + log10(x) + exp(x) + x ** y + sin(x) + cos(x) + tan(x)' \
        -e 'b=asin(x) + acos(x) + atan(x) + atan2(x, y) + hypot(x, y)' --dump-kernel in.csv >math.cu
    "$SEAM_BUILD/tests/compile_kernel" sm_90 math.cu
}
