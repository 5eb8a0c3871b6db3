#!/usr/bin/env bats
# Whole-run and running aggregates, and the other functions that restart with each run. The answers are worked by hand.

load ../helpers/common
load ../helpers/batches

@test "running forms give the run so far, and pass over missing values and NaN" {
    lines_of in.csv k,x a, a,2 a,nan a,-0.5 a,4 b,3
    in_any_batches 's,lo,hi,n,p / ,,,0, / 2,2,2,1,2 / 2,2,2,1,2 / 1.5,-0.5,2,2,-1 / 5.5,-0.5,4,3,-4 / 3,3,3,1,3' \
        eval -k k -e 's=cumsum(x)' -e 'lo=cummin(x)' -e 'hi=cummax(x)' -e 'n=cumcount(x)' -e 'p=cumprod(x)' --only in.csv
}

@test "the running mean, variance and deviation" {
    lines_of in.csv x 1 3 5 11
    in_any_batches 'm,v,s / 1.000,, / 2.000,2.000,1.414 / 3.000,4.000,2.000 / 5.000,18.667,4.320' \
        eval -t x:f64 -e 'm=cummean(x)' -e 'v=cumvar(x)' -e 's=cumstd(x)' --precision 3 --only in.csv
}

@test "aggregates nest with each other, and with prev and next" {
    lines_of in.csv x 3 1 4 1 5
    in_any_batches 'a,b,c / ,8,3 / 3,9,7 / 3,14,15 / 4,,24 / 4,,38' \
        eval -e 'a=prev(cummax(x))' -e 'b=next(cumsum(x), 2)' -e 'c=cumsum(cumsum(x))' --only in.csv
}

@test "aggregates keep within interleaved groups" {
    lines_of in.csv g,x a,1 b,10 a,5 b,7 a,2 b,20
    in_any_batches 's,p,d / 1,, / 10,, / 6,1,4 / 17,10,-3 / 8,5,-3 / 37,10,13' \
        eval --by g -e 's=cumsum(x)' -e 'p=prev(cummax(x))' -e 'd=delta(x)' --only in.csv
}

@test "argmin and argmax give the y of the first best record, as it is" {
    lines_of in.csv x,y ,none 2,007 1,b 1,c 2,d 3,
    in_any_batches 'lo,hi / , / 007,007 / b,007 / b,007 / b,007 / b,' \
        eval -e 'lo=cumargmin(x, y)' -e 'hi=cumargmax(x, y)' --only in.csv
    in_any_batches 'lo,hi / b,' runs -e 'lo=argmin(x, y)' -e 'hi=argmax(x, y)' --select lo,hi in.csv
}

@test "ewma starts at the first value, and stays where a value is missing" {
    lines_of in.csv t,x 0, 1,8 2,4 3, 4,nan 5,14
    in_any_batches 't,e / 0, / 1,8 / 2,7 / 3,7 / 4,7 / 5,8.75' eval -e 'e=ewma(x, 0.25)' --select t,e in.csv
    # One half-life lies between the first two values, and three between the last two.
    in_any_batches 't,e / 0, / 1,8 / 2,6 / 3,6 / 4,6 / 5,13' eval -e 'e=ewma(x, 1, t)' --select t,e in.csv
}

@test "ewma refuses a weight that is no share, and a time that falls" {
    lines_of in.csv t,x 5,1 4,2
    refuses 2 'alpha must be above 0 and at most 1' seam eval -e 'e=ewma(x, 2)' in.csv
    refuses 1 'in.csv:3:*alpha must be' seam eval -e 'e=ewma(x, x)' in.csv
    refuses 2 'ewma(x, halflife, t)' seam eval -e 'e=ewma(x, 5m)' in.csv
    refuses 1 'in.csv:3:*the time falls' seam eval -e 'e=ewma(x, 5m, t)' in.csv
}

@test "ffill fills numbers and text from above, within a run" {
    lines_of in.csv k,x,s a,,u a,1.50, a,nan, a,,v b,,
    in_any_batches 'y,t / ,u / 1.50,u / 1.50,u / 1.50,v / ,' eval -k k -e 'y=ffill(x)' -e 't=ffill(s)' --only in.csv
}

@test "delta and changed never cross a boundary, in any command" {
    lines_of in.csv k,x a,1 a,1 a,4 b,10 b,12 b,
    in_any_batches 'd,far,c / ,, / 0,,0 / 3,3,1 / ,, / 2,,1 / ,,1' \
        flags -k k -e 'd=delta(x)' -e 'far=delta(x, 2)' -e 'c=changed(x)' --select d,far,c in.csv
}

@test "changed compares as keys do, and takes a whole array as one" {
    lines_of in.csv 'v[0],v[1],s' 1,nan,1 1,nan,1.0 1,2,1.0
    in_any_batches 'a,b / , / 0,1 / 1,0' eval -t 'v[1]:f64' -e 'a=changed(v)' -e 'b=changed(s)' --only in.csv
}

@test "adding up x - prev(x) across the boundaries of -k gets a note, and delta mends it" {
    lines_of in.csv k,x a,1 a,3 b,10 b,11
    run -0 --separate-stderr seam runs -k k -e 'd=x - prev(x)' --agg sum:d --select d_sum in.csv
    [ "$output" = $'d_sum\n2\n8' ]
    # shellcheck disable=SC2154 # run sets it
    [[ $stderr == 'seam: note: '*'delta(x)'* ]]
    prints 'd_sum / 2 / 1' seam runs -k k -e 'd=delta(x)' --agg sum:d --select d_sum in.csv
    prints 'd_sum / 2 / 1' seam runs -k k -e 'd=if(k == prev(k), x - prev(x), 0)' --agg sum:d --select d_sum in.csv
    prints 'd_sum / 2 / 1' seam runs -k k -e 'd=(x - prev(x)) * (k == prev(k))' --agg sum:d --select d_sum in.csv
}

@test "a call that -k uses never restarts, and one that --when uses restarts only at -k" {
    lines_of in.csv k,x a,9 a,1 a,7 a,2 b,3 b,8
    in_any_batches 'g,s / 1,9 / 1,10 / 2,7 / 2,9 / 2,12 / 3,8' eval -e 'g=cumsum(x > 5)' -k g -e 's=cumsum(x)' --only in.csv
    # The totals are 9 10 17 19 and 3 11, and runs start where they are even.
    in_any_batches 'k,row,length / a,0,1 / a,1,3 / b,4,2' runs -k k --when 'cumsum(x) % 2 == 0' in.csv
    # Two rows back, the steps are -2 and 1 within a, and there are none within b.
    in_any_batches 'k,row,length / a,0,2 / a,2,2 / b,4,2' runs -k k --when 'delta(x, 2) < 0' in.csv
}

@test "compare takes -k and --when, and its prev then stops at them" {
    lines_of in.csv k,x a,1 a,2 b,3 b,4
    prints 'k,x / a,2 / b,4' seam compare -k k 'x > prev(x)' --filter in.csv
    prints 'k,x / a,2 / b,3 / b,4' seam compare --when 'x == 3' 'cumsum(x) >= 3' --filter in.csv
}

@test "a -e with a whole-run form is a result of runs" {
    lines_of in.csv k,price,size a,10,1 a,20,3 b,5,2
    in_any_batches 'k,row,length,size_max,vwap,each / a,0,2,3,17.5,2 / b,2,1,2,5,2' \
        runs -k k -e 'vwap=sum(price * size) / sum(size)' --agg max:size -e 'each=sum(size) / length' in.csv
    in_any_batches 'row,length,worst / 0,3,0.25' runs -e 'worst=min(price / cummax(price))' in.csv
    prints 'k,row,length / a,0,2' seam runs -k k --where 'sum(size) > 2' in.csv
}

@test "a -e that is computed from such results is a result too" {
    lines_of in.csv k,x a,1 a,4 b,2
    prints 'k,row,length,hi,lo,range,half / a,0,2,4,1,3,1.5 / b,2,1,2,2,0,0' \
        seam runs -k k -e 'hi=max(x)' -e 'lo=min(x)' -e 'range=hi - lo' -e 'half=range / 2' -e 'n=length' in.csv
}

@test "--agg takes every aggregate of one argument, also under --by" {
    lines_of in.csv g,x a,1 b,7 a,5 b, a,3 c,
    in_any_batches 'x_prod,x_var,x_std,x_median / 15,4,2,3 / 7,,,7 / ,,,' \
        runs --by g --agg prod:x,var:x,std:x,median:x --select x_prod,x_var,x_std,x_median in.csv
}

@test "a quantile is interpolated linearly, and that of times is a time" {
    lines_of in.csv x,t 40,2024-01-04T00:00Z 10,2024-01-01T00:00Z 30,2024-01-03T00:00Z 20,2024-01-02T00:00Z
    in_any_batches 'a,b,c,m / 10,17.5,40,2024-01-02T12:00:00Z' runs -e 'a=quantile(x, 0)' -e 'b=quantile(x, 0.25)' \
        -e 'c=quantile(x, 1)' -e 'm=median(t)' --select a,b,c,m in.csv
    refuses 2 'p must be a constant from 0 to 1' seam runs -e 'q=quantile(x, 95)' in.csv
}

@test "scan --op takes the running aggregates" {
    lines_of in.csv k,x a,2 a, a,4 b,3
    prints 'k,x,x_scan / a,2,2 / a,, / a,4,8 / b,3,3' seam scan -k k -f x --op prod in.csv
    prints 'k,x,x_scan / a,2, / a,, / a,4,2 / b,3,' seam scan -k k -f x --op mean --exclusive in.csv
    refuses 2 '--op mean cannot go with --before' seam scan -f x --op mean --before x=1 in.csv
}

@test "a product overflows only if the whole of it does" {
    lines_of in.csv x 1e200 1e200 1e-300
    prints 1 seam runs --agg prod:x --where 'isclose(x_prod, 1e100)' --count in.csv
}

@test "the records of --before and --after are neighbours, and are in no aggregate" {
    lines_of in.csv x 1 2
    in_any_batches 's,p,n,d / 1,,3,-99 / 3,1,,1' eval --before x=100 --after x=50 \
        -e 's=cumsum(x)' -e 'p=prev(cumcount(x))' -e 'n=next(cumsum(x))' -e 'd=delta(x)' --only in.csv
}

@test "an operand that fails stops the command at its own record, if the aggregate is used" {
    lines_of in.csv a,b 7,2 7,4 7,0 7,1
    for rows in 1 1000; do
        refuses 1 'in.csv:4:*divisor' seam eval -e 's=next(cumsum(a % b))' --only --batch-rows "$rows" in.csv
        [ "$(<.stdout)" = $'s\n4' ]
    done
    prints 4 seam convert -e 's=cumsum(a % b)' --count in.csv
    prints 's / 1 / 4 / 4 / 4' seam eval -e 's=cumsum(if(b != 0, a % b, 0))' --only in.csv
}

@test "a running sum that overflows is an error at its record" {
    lines_of in.csv x 9223372036854775807 1
    refuses 1 'in.csv:3:*cumsum*does not fit i64' seam eval -t x:i64 -e 's=cumsum(x)' in.csv
}

@test "a form that cannot be had is refused, with one that can" {
    lines_of in.csv g,x a,1 a,3
    refuses 2 '"x"*a run has only these' seam runs -e 'd=x - mean(x)' in.csv
    refuses 2 'cumsum cannot see other runs' seam runs -k g --where 'cumsum(length) > 1' in.csv
    refuses 2 '--by cannot use an aggregate' seam eval -e 'c=cumsum(x)' --by c in.csv
    refuses 2 'no function is named "cummedian": median has no such form' seam eval -e 'm=cummedian(x)' in.csv
    refuses 2 'first has no such form' seam eval -e 'm=rolling_first(x, 2)' in.csv
    refuses 2 'text' seam eval -t g:string -e 's=cumsum(g)' in.csv
}
