#!/usr/bin/env bats
# --to chart and --to svg

load ../helpers/common

# texts FILE: what an XML parser finds in the picture's text elements, a line for each.
texts() {
    "$PYTHON" -c 'import sys, xml.etree.ElementTree as xml
for text in xml.parse(sys.argv[1]).iterfind(".//{*}text"): print("".join(text.itertext()))' "$1"
}

# headings ARGUMENTS...: the line above each panel of a chart.
headings() {
    seam "$@" --to chart | awk 'after_blank { print } { after_blank = !NF }'
}

# in_terminal WIDTH COMMAND...
in_terminal() {
    "$PYTHON" -c 'import os, subprocess, sys, termios
ours, theirs = os.openpty()
termios.tcsetwinsize(theirs, (24, int(sys.argv[1])))
subprocess.run(sys.argv[2:], stdout=theirs, check=True)
os.write(theirs, b"\0")
shown = b""
while not shown.endswith(b"\0"): shown += os.read(ours, 9999)
sys.stdout.buffer.write(shown[:-1].replace(b"\r", b""))' "$@"
}

widest() {
    LC_ALL=C.UTF-8 wc -L
}

@test "random series keep their spikes and gaps, under round numbers and the right times, whatever the batches" {
    "$PYTHON" "$BATS_TEST_DIRNAME/chart_check.py" seam convert
}

@test "the picture in the docs is what its command draws, on either back end" {
    local command=(diff -f kwh -e 'peak = kwh_diff > 0.07' --select 'time,kwh,kwh_diff,peak' "$ROOT/samples/meter.csv")
    seam "${command[@]}" -o chart.svg
    cmp chart.svg "$ROOT/docs/chart.svg"
    needs_pretend_gpu
    "$SEAM_BUILD/pretend/seam" "${command[@]}" --backend cuda --batch-rows 50 --to svg | cmp - chart.svg
}

@test "a terminal's chart has the line, its gap, infinities and marks where they belong" {
    lines_of in.csv x 1 1 1 1 NA 1 1 1 1 1 1 1 1 1 1 1 1 1 1 inf
    COLUMNS=13 seam compare 'isnull(prev(x))' --to chart in.csv >out
    diff - out <<'END'
in.csv
20 rows

x
only 1, and …
1 ┤⠒⠒⠐⠒⠒⠒⠒⠒⠒↑

match
2 marks
  │┃ ┃
  └┬─────────
   0
      row
END
}

@test "a chart has the terminal's width, and colours only in a terminal without NO_COLOR" {
    unset COLUMNS NO_COLOR
    export TERM=xterm
    local command=(seam convert --to chart "$ROOT/samples/meter.csv")
    in_terminal 57 "${command[@]}" >coloured
    NO_COLOR=1 in_terminal 57 "${command[@]}" >plain
    [ "$(widest <plain)" = 57 ]
    grep -q $'\e' coloured
    sed 's/\x1b\[[0-9]*m//g' coloured | diff - plain
    TERM=dumb in_terminal 57 "${command[@]}" | diff - plain
    COLUMNS=57 "${command[@]}" | diff - plain
    [ "$("${command[@]}" | widest)" = 80 ]
    [ "$(COLUMNS=99999999999999999999 "${command[@]}" | widest)" = 500 ]
}

@test "the line breaks at an outage, but not at a weekend" {
    lines_of weekends.csv t,x 2024-03-{04..08},1 2024-03-{11..15},1
    lines_of outage.csv t,x 2024-03-{04..08},1 2024-03-{21..25},1
    [ "$(seam convert --to svg weekends.csv | grep -c '<polyline')" = 1 ]
    [ "$(seam convert --to svg outage.csv | grep -c '<polyline')" = 2 ]
    seam convert --to chart weekends.csv | grep -E '^1 ┤(⠒)+$'
    seam convert --to chart outage.csv | grep -E '^1 ┤[^ ]+ {40,}[^ ]+$'
}

@test "a picture's name other than .svg gets a note" {
    lines_of in.csv x 1
    seam convert in.csv -o out.png 2>&1 | grep 'note: seam draws charts only as SVG, so out.png is text'
    cmp in.csv out.png
}

@test "names stay text" {
    printf '%b\n' '</text><script>&lt,\e[2J\xFF\xEF\xBF\xBF\xE2\x80\xAE,<t>' 1,1,2024-01-01 >'a&b.csv'
    seam convert 'a&b.csv' -o out.svg
    prints 'a&b.csv / 1 row / </text><script>&lt only 1 / 1 / \x1B[2J\xFF\u{FFFF}\u{202E} only 1 / 1 / 2024-01-01 / <t> (UTC)' \
        texts out.svg
    prints '</text><script>&lt  only 1 / \x1B[2J\xFF\u{FFFF}\u{202E}  only 1' headings convert 'a&b.csv'
    lines_of long.csv "$(repeated 日本 50)" 1
    [ "$(COLUMNS=41 seam convert --to chart long.csv | widest)" = 41 ]
}

@test "numbers get panels, the first times the axis, and text nothing" {
    lines_of in.csv 'who;from;to;x;late' 'a;01.03.2024;05.03.2024;1,5;' 'a;02.03.2024;09.03.2024;-2;' \
        'b;04.03.2024;10.03.2024;4;'
    local options=(--decimal-comma --time-format %d.%m.%Y in.csv)
    prints 'x  -2 to 4 / late  no numbers / to_diff  86400 to 345600' headings diff -f to "${options[@]}"
    prints 'row  0 to 2 / length  1 to 2 / x_last  -2 to 4' headings runs -k who --agg last:x,last:to "${options[@]}"
    seam runs -k who --agg last:to "${options[@]}" --to chart | grep -Fx 'in.csv  2 rows, 2024-03-09 to 2024-03-10'
    seam eval -e 'due = to + 1d' --select who,x,due "${options[@]}" --to chart |
        grep -Fx 'in.csv  3 rows, 2024-03-06 to 2024-03-11'
    prints 'x  1.5 to 4' headings convert --where 'x > 0' --select x "${options[@]}"
}

@test "binary fields of each type are drawn, over timestamps to the nanosecond" {
    local types='t:timestamp(ns),a:u8,b:i16,c:u64,d:f16,e:bf16,f:f32,g:bool,s:char[2]'
    lines_of in.csv t,a,b,c,d,e,f,g,s 2024-03-01T00:00:00.000000001Z,255,-3,9000000000000000000,0.5,-2,0.1,1,x \
        2024-03-01T00:00:00.000000009Z,1,3,18000000000000000000,1.5,8,0.2,0,y
    seam convert -t "$types" in.csv -o in.bin
    prints 'a  1 to 255 / b  -3 to 3 / c  9e+18 to 1.8e+19 / d  0.5 to 1.5 / e  -2 to 8 / f  0.1 to 0.2 / g  1 mark' \
        headings convert -t "$types" in.bin
    seam convert -t "$types" in.bin --to chart | grep -F '2024-03-01 00:00:00.000000001 to 2024-03-01 00:00:00.000000009'
}

@test "the axis follows the clock of --tz, through the hour that repeats" {
    lines_of in.csv t,x 2024-10-26T22:00Z,1 2024-10-27T04:00Z,1
    seam convert --tz Europe/Berlin in.csv -o out.svg
    prints 'in.csv / 2 rows, 2024-10-27 00:00 to 2024-10-27 05:00 / x only 1 / 1 / 00:00 / 2024-10-27 / 01:00 / 02:00 / 02:00 / 03:00 / 04:00 / 05:00 / t (Europe/Berlin)' \
        texts out.svg
}

@test "values that are huge, tiny, nearly equal or not finite have a scale" {
    lines_of in.csv a,b,c,d -1.7e308,5e-324,1,-inf 1.7e308,1e-323,1.0000000000000002,nan
    prints 'a  -1.7e+308 to 1.7e+308 / b  4.940656e-324 to 9.881313e-324 / c  1 to 1.0000000000000002 / d  only -inf' \
        headings convert in.csv
    seam convert in.csv -o out.svg
    run -1 grep -E '="[^"]*(nan|inf)' out.svg
    texts out.svg | grep -x 2e+308
}

@test "times that go back or are missing get a note, and times that only fall get none" {
    lines_of in.csv t,x 2024-01-01,1 2024-01-02,2 ,9 2024-01-01,3
    seam convert --to chart in.csv 2>note | grep -x 'x  1 to 3'
    grep "leaves out 1 row with no time; the chart's times go back" note
    lines_of in.csv t,x 2024-01-03,1 2024-01-02,2
    prints 'x  1 to 2' headings convert in.csv
}

@test "no rows give a title, and what cannot be drawn is refused" {
    lines_of in.csv t,x
    prints 'in.csv  0 rows' seam diff -f x --to chart in.csv
    seam convert in.csv -o out.svg
    prints 'in.csv / 0 rows' texts out.svg
    refuses 1 'nothing to draw' seam convert --to svg /dev/null
    lines_of in.csv t,s 2024-01-01,a
    refuses 2 'needs a column of numbers' seam convert --to chart in.csv
    refuses 2 'needs a column of numbers' seam convert --to chart --select s in.csv
    lines_of in.csv x 1 two
    refuses 1 'in.csv:3: *"two" is not a number' seam convert in.csv -o bad.svg
    [ ! -e bad.svg ]
    refuses 2 '--part cannot go with a chart' seam convert --to chart --part 1/2 in.csv
    refuses 2 '--schema-out' seam convert --to chart --schema-out s.json in.csv
    refuses 2 'at most 100 columns*--select' seam convert --to chart --from bin -t 'v:u8[101]' /dev/null
}

@test "one spike in 50 million rows is drawn, in fixed memory" {
    needs_memory_cap
    { head -c 25000000 /dev/zero && printf '\x09' && head -c 24999999 /dev/zero; } >in.bin
    (ulimit -v 100000 && COLUMNS=15 seam convert -t x:u8 --threads 1 --to chart in.bin) >out
    grep -Fx '50,000,000 rows' out
    grep -Fx ' 6 ┤     ⡇' out
}
