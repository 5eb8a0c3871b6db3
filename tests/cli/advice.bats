#!/usr/bin/env bats
# Notes and errors about names, types and default columns. Each test follows the advice, and gets the right answer.
load ../helpers/common

# notes PATTERN COMMAND...: at any batch size, COMMAND succeeds with one note, which matches the glob `*PATTERN*`.
notes() {
    for rows in 1 1000; do
        refuses 0 "note: *$1" "${@:2}" --batch-rows $rows
    done
}

@test "a column that is left out, but has numbers, gets a note" {
    lines_of in.csv k,v,w a,n/a,5 b,2,6
    notes 'column "v" has numbers, but is left out*--null=n/a' seam diff in.csv
    notes 'column "v"*--null=n/a' seam scan in.csv
    notes 'column "a.v"' seam diff --zip a=in.csv
    refuses 0 'note: column "v"' seam diff < <(head -n 2 in.csv && sleep 0.2 && tail -n 1 in.csv)
    prints 'v_scan,w_scan / ,5 / 2,11' seam scan --null=n/a --only in.csv
    prints 'w_scan / 5 / 11' seam scan -f w --only in.csv
    prints 'w_scan / 5 / 6' seam scan -k v --only in.csv
    prints 'w_scan / 5' seam scan --limit 1 --only in.csv
    lines_of in.csv v,w '"no' 'value",5' 2,6
    notes 'column "v"*name the column with -f' seam scan in.csv
    lines_of in.csv 'v;w' '1,5;5' '2;6'
    notes 'column "v"*name the column with -f' seam scan in.csv
    refuses 1 'it is one with --decimal-comma' seam scan -f v in.csv
    prints 'v_scan;w_scan / 1,5;5 / 3,5;11' seam scan --decimal-comma --only in.csv
}

@test "a column of numbers with a unit is told of number(), but codes and addresses are not" {
    lines_of in.csv 'n,power draw' '1,70.25 W' '2,[N/A]' '3,71 W' '4,73.5 W'
    # shellcheck disable=SC2016 # the backticks are seam's
    local way='amount=number(`power draw`)'
    notes "column \"power draw\" is left out*-e '$way' -f amount" seam diff in.csv
    prints 'amount_diff / "" / "" / "" / 2.5' seam diff -e "$way" -f amount --null '[N/A]' --select amount_diff in.csv
    # shellcheck disable=SC2016 # dollars, not variables
    lines_of in.csv n,cost '1,$12.50' '2,($2.50)'
    notes "-e 'amount=number(cost)' -f amount" seam scan in.csv
    prints 'amount_scan / 12.5 / 10' seam scan -e 'amount=number(cost)' -f amount --select amount_scan in.csv
    lines_of in.csv n,state,mode,street,day,part '1,P0,720p,1 Main St,2024-05-01,2 m' '2,P2,480p,2 Main St,2024-05-02,3 kg'
    prints 'n_diff / "" / 1' seam diff --only in.csv
}

@test "the note on a left-out column rests on the first 1,000 rows" {
    { echo v,w && seq -f a,%g 999 && echo 7,0; } >in.csv
    notes 'column "v"' seam diff --count in.csv
    { echo v,w && seq -f a,%g 1000 && echo 7,0; } >in.csv
    prints 1001 seam diff --count in.csv
}

@test "filling in place notes the text that keeps its gaps" {
    lines_of in.csv 'state,temp (C),id' ok,1,a ,,b
    notes "\"state\" keeps its gaps*-f 'state,\`temp (C)\`'" seam scan --op last --replace in.csv
    notes '"state" keeps its gaps' seam scan --op last --replace -t state:string in.csv
    # shellcheck disable=SC2016
    prints 'state,temp (C),id / ok,1,a / ok,1,b' seam scan --op last --replace -f 'state,`temp (C)`' in.csv
    lines_of in.csv state,temp ,1 ok, ok,2
    prints 'state,temp / ,1 / ok,1 / ok,2' seam scan --op last --replace in.csv
}

@test "NA is filled over, unless the column is declared text" {
    lines_of in.csv c US NA DE
    prints 'c_scan / US / US / DE' seam scan -f c --op last --only in.csv
    prints 'c_scan / US / NA / DE' seam scan -f c --op last --only -t c:string in.csv
}

@test "timestamps outside the years 0 to 9999 get a note that names --time-format" {
    lines_of in.csv d 20240131 20240201
    notes 'column "d" has counts outside*--time-format %Y%m%d' seam diff -f d -t 'd:timestamp(d)' in.csv
    prints 'd_diff / 86400' seam diff -f d -t 'd:timestamp(d)' --time-format %Y%m%d --edge drop --only in.csv
    lines_of in.csv d 20240131235900 20240201000000
    notes '--time-format %Y%m%d%H%M%S' seam diff -f d -t 'd:timestamp(s)' in.csv
    prints 'd_diff / 60' seam diff -f d -t 'd:timestamp(s)' --time-format %Y%m%d%H%M%S --edge drop --only in.csv
    lines_of in.csv d -719528 2932896
    prints 2 seam compare 'd > "0000-01-01" or true' -t 'd:timestamp(d)' --count in.csv
}

@test "a duration beside counts of a finer unit gets a note that names the unit" {
    for pair in ms:000 us:000000 ns:000000000; do
        lines_of in.csv ts "1700000000${pair#*:}" "1700000060${pair#*:}"
        notes "use -t 'ts:timestamp(${pair%:*})'" seam runs --when 'ts - prev(ts) > 30m' in.csv
        prints 'row,length / 0,2' seam runs --when 'ts - prev(ts) > 30m' -t "ts:timestamp(${pair%:*})" in.csv
    done
    notes 'timestamp(ns)' seam runs -e 'gap=abs(ts - prev(ts))' --when '30m < gap' -t ts:i64 in.csv
    notes 'timestamp(ns)' seam runs -e 'hour=floor(ts, 1h)' -k hour in.csv
    notes 'timestamp(ns)' seam diff --where 'ts_diff > 30m' in.csv
    notes 'timestamp(ns)' seam eval --by ts -e 'minutes=(ts - prev(ts)) / 1m' in.csv
    seam convert --to bin in.csv >in.bin
    notes 'give it the type timestamp(ns)' seam compare 'ts - prev(ts) > 30m' -t ts:i64 in.bin
    prints 0 seam compare 'ts - prev(ts) > 30m' -t 'ts:timestamp(ns)' --count in.bin
    for scaled in '(ts - prev(ts)) * 1ns > 30m' '(ts - prev(ts)) / 1e9 > 30m' 'ts - prev(ts) > 30m * 1e9'; do
        prints 0 seam compare "$scaled" --count in.csv
    done
    lines_of in.csv ts,iso 1700000000,2024-03-01 1700000060,2024-03-02
    prints 1 seam compare 'ts - prev(ts) < 30m and iso - prev(iso) > 30m' --count in.csv
}

@test "one command can have several notes" {
    lines_of in.csv ts,v 1700000000000,n/a 1700000060000,2
    seam diff --when 'ts - prev(ts) > 30m' in.csv 2>notes
    [[ $(<notes) == 'seam: note: '*'timestamp(ms)'*$'\nseam: note: column "v"'* ]]
}

@test "a let can replace one element of an array, but only by a constant index" {
    lines_of in.csv 'k,v[0],v[1],v[2],p.x,p.y' 1,5,6,7,8,9
    refuses 2 "the index in \"v\[k\]\" must be a number*-e 'v\[1\]=if(k == 1, 0, v\[1\])'" seam eval -e 'v[k]=0' in.csv
    prints 'v[0],v[1],v[2] / 5,0,7' seam eval -e 'v[1]=if(k == 1, 0, v[1])' --select v in.csv
    prints 'v[0],v[1],v[2] / 5,0,7' seam convert -e 'v[1]=0' --select v in.csv
    prints 'w[0],w[1],w[2] / 10,0,14' seam eval -e 'v[1]=0' -e 'w=v * 2' --select w in.csv
    prints 'p.x,p.y,p.z / 0,9,1' seam eval -e 'p.x=0' -e 'p.z=1' --select p in.csv
    prints 'v[0],v[1] / 8,9' seam eval -e 'v=p' --select v in.csv
    prints 'P[kW] / 2' seam eval -e 'P[kW]=k * 2' --only in.csv
}

@test "a name that lacks its unit suggests the whole name" {
    lines_of in.csv 'Wind Offshore [MWh] Original;Wind Onshore [MWh] Original;mass (g)' '1;2;3'
    refuses 2 'did you mean "Wind Onshore \[MWh\] Original"?' seam scan -f 'Wind Onshore' in.csv
    prints 2 seam scan -f 'Wind Onshore [MWh] Original' --only --no-header-out in.csv
    refuses 2 'did you mean "mass (g)"?' seam scan -f mass in.csv
}

@test "ordering two columns of text names their type" {
    lines_of in.csv 'location,last stop' Seattle,Oslo Boston,Lima
    refuses 1 'in.csv:2: *to order it as text, use -t location:string' seam compare 'location < prev(location)' in.csv
    prints 1 seam compare 'location < prev(location)' -t location:string --count in.csv
    # shellcheck disable=SC2016
    {
        refuses 1 "use -t 'location:string,\`last stop\`:string'" seam compare 'location < `last stop`' in.csv
        prints 1 seam compare 'location < `last stop`' -t 'location:string,`last stop`:string' --count in.csv
    }
    refuses 1 'not a number' seam diff -f location in.csv
    [[ $(<.stderr) != *string* ]]
}

@test "an expression in place of a name is sent to -e" {
    lines_of in.csv ts,a,b 2024-03-01T12:00:10,2,3 2024-03-01T12:00:50,4,5
    refuses 2 "as in -e 'x=EXPR'" seam runs -k 'floor(ts,1m)' in.csv
    refuses 2 "as in -e 'x=EXPR'" seam runs --agg 'sum:a*b' in.csv
    refuses 2 "as in -e 'x=EXPR'" seam convert --select 'a + b' in.csv
    prints 'x,y_sum / 2024-03-01T12:00:00Z,26' seam runs -e 'x=floor(ts,1m)' -k x -e 'y=a*b' --agg sum:y --select x,y_sum in.csv
    refuses 2 'no column is named' seam diff -f 'mass (g)' in.csv
    [[ $(<.stderr) != *EXPR* ]]
}
