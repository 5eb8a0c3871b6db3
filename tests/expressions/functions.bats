#!/usr/bin/env bats
# Rounding to digits, casts, searching text, and the names that other tools give functions.

load ../helpers/common
load ../helpers/values

@test "round takes an exact decimal's halves away from zero, at any digit" {
    lines_of in.csv x,n 2.675,1 -1.005,1 0.004,1 1250,1 -149.99,1 ,1 123456789012345.675,1
    gives '2.68 -1.01 0 1250 -149.99 _ 123456789012345.68' 'round(x, 2)'
    gives '0 0 0 1300 -100 _ 123456789012300' 'round(x, -2)'
    gives '3 -1 0 1250 -150 _ 123456789012346' 'round(x, 0)'
}

@test "round goes by a float's own value, and gives the float nearest to the decimal" {
    lines_of in.csv x 2.675 0.125 -0.375 0.30000000000000004 1e300 -inf nan 1250 -0.001
    gives '2.67 0.13 -0.38 0.3 1e+300 -inf nan 1250 -0' 'round(x, 2)' -t x:f64
    gives '0 0 -0 0 1e+300 -inf nan 1300 -0' 'round(x, -2)' -t x:f64
}

@test "round keeps integers exact, and refuses digits that vary or a result that does not fit" {
    lines_of in.csv x 9007199254740993 -15 9223372036854775807
    gives '9007199254740993 -15 9223372036854775807' 'round(x, 3)' -t x:i64
    gives '9007199254740990 -20' 'round(x, -1)' -t x:i64 --limit 2
    refuses 1 'in.csv:4*does not fit i64' seam eval -t x:i64 -e 'y=round(x, -1)' in.csv
    for digits in x 19 -19 0.5; do
        refuses 2 'digits must be a whole constant from -18 to 18' seam eval -e "y=round(x, $digits)" in.csv
    done
}

@test "min and max keep a u64 that follows two constants" {
    lines_of in.csv x 18446744073709551615 2
    gives '18446744073709551615 5' 'max(1, 5, x)' -t x:u64
}

@test "a cast sets the type of binary output" {
    lines_of in.csv x 200 3.0 1e2
    seam eval -e 'a=u8(x)' -e 'b=bool(x - 3)' -e 'c=i16(-x)' -e 'd=f32(x)' --only --to bin in.csv >out.bin
    [ "$(od -An -v -tx1 out.bin | tr -d ' \n')" = c80138ff000048430300fdff0000404064019cff0000c842 ]
}

@test "a cast to a float rounds" {
    lines_of in.csv x 0.1 16777217 1e300
    gives '0.10000000149011612 16777216 inf' 'f64(f32(x))'
    gives '0.0999755859375 inf inf' 'f64(f16(x))'
    gives '0.10000000149011612' 'f64(f32(0.1))' --limit 1
}

@test "a cast to an integer takes its whole range, and refuses a fraction or anything beyond" {
    while read -r type least most below above; do
        lines_of in.csv x "$least" "$most"
        gives "$least $most" "$type(x)"
        for bad in "$below" "$above" 0.5 nan inf; do
            lines_of in.csv x 1 "$bad"
            refuses 1 "in.csv:3*not a whole number that fits $type" seam eval -e "y=$type(x)" in.csv
        done
    done <<'EOT'
u8 0 255 -1 256
i8 -128 127 -129 128
u32 0 4294967295 -1 4294967296
i64 -9223372036854775808 9223372036854775807 -9223372036854775809 9223372036854775808
u64 0 18446744073709551615 -1 18446744073709551616
EOT
    lines_of in.csv x 2.5
    refuses 1 'use round(x)' seam eval -t x:f64 -e 'y=u8(x)' in.csv
    gives 3 'u8(round(x))' -t x:f64
}

@test "columns may be called in, u8 or contains" {
    lines_of in.csv in,u8,contains 0,2,3
    gives 1 'not in'
    gives 1 'in in (u8(u8) - 2, contains)'
}

@test "contains and startswith look at bytes, in any text" {
    lines_of in.csv s,t 'aab,ab' '"a,b",","' 'ab,abc' 007,0 ,a 'AB,é'
    gives '1 0 1 0 _ 0' 'contains(s, "ab")'
    gives '1 1 0 1 _ 0' 'contains(s, t)'
    gives '0 0 0 1 _ 0' 'startswith(s, t)'
    gives '1 1 1 1 _ 1' 'startswith(s, "") and contains(s, "")'
    gives '0 0 1 0' 'startswith(s, "ab")' -t 's:char[4]' --limit 4
    refuses 2 'needs text; a constant goes in double quotes' seam eval -e 'y=contains(s, 7)' in.csv
    gives '0 0 0 1 _ 0' 'contains(s, "7")'
}

@test "an unknown function suggests what seam calls it, and the suggestion works" {
    lines_of in.csv x,y 2,3 4,5
    while IFS='|' read -r typed meant call values; do
        refuses 2 "no function is named \"$typed\" (did you mean \"$meant\"?)" seam eval -e "z=$typed(x)" in.csv
        gives "$values" "$call"
    done <<'EOT'
lag|prev|prev(x)|_ 2
shift|prev|prev(x)|_ 2
LEAD|next|next(x)|4 _
ln|log|log(x / x)|0 0
pow|x ** y|x ** y|8 1024
power|x ** y|x ** y|8 1024
ifnull|coalesce|coalesce(prev(x), 0)|0 2
fillna|coalesce|coalesce(prev(x), 0)|0 2
isin|x in (a, b)|x in (2, 3)|1 0
pct_change|x / prev(x) - 1|x / prev(x) - 1|_ 1
diff|delta|delta(x)|_ 2
cum_sum|cumsum|cumsum(x)|2 6
cumulative_max|cummax|cummax(x)|2 4
rolling_avg|rolling_mean|rolling_mean(x, 2)|_ 3
MOVING_AVERAGE|rolling_mean|rolling_mean(x, 2)|_ 3
sqr|sqrt|sqrt(x * x)|2 4
EOT
}

@test "a suggested function is always one that exists" {
    lines_of in.csv x 1
    for typed in avg stddev ewm cum_median rolling_first cum_lag; do
        refuses 2 'no function is named' seam eval -e "y=$typed(x)" in.csv
        meant=$(sed -n 's/.*did you mean "\(.*\)"?.*/\1/p' .stderr)
        run seam eval -e "y=${meant:-abs}(x)" in.csv
        [[ $output != *'no function is named'* ]]
    done
}
