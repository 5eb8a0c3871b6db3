#!/usr/bin/env bats
# Files that are not clean: what is said of them, and that the way out which is named gives the right values.

load ../helpers/common

CASES=()
! is_sanitized || CASES=(15) # each start is slow there

# each_reader COMMAND...: runs COMMAND with `reader` standing for each way that seam can read in.csv.
each_reader() {
    local way
    for way in scalar vector rows pipe device; do
        [[ $way != device || -x $SEAM_BUILD/pretend/seam ]] || continue
        echo "by way of: $way"
        WAY=$way "$@"
    done
}

reader() {
    case $WAY in
    scalar) seam "$@" --backend cpu --isa scalar in.csv ;;
    vector) seam "$@" --backend cpu in.csv ;;
    rows) seam "$@" --backend cpu --batch-rows 1 --threads 3 in.csv ;;
    pipe) seam "$@" --backend cpu < <(cat in.csv) ;;
    device) "$SEAM_BUILD/pretend/seam" "$@" --backend cuda in.csv ;;
    esac
}

gives() {
    each_reader prints "$1" reader "${@:2}"
}

noted_once() {
    refuses 0 "note: *$1" "${@:3}"
    diff <(printf '%s\n' "${2// \/ /$'\n'}") .stdout
}

# gives_noting PATTERN 'a / b' ARGUMENT...
gives_noting() {
    each_reader noted_once "$1" "$2" reader "${@:3}"
}

# stops PATTERN ARGUMENT...
stops() {
    each_reader refuses 1 "$1" reader "${@:2}"
}

@test "ragged rows are told of --bad-rows keep, which fills them out" {
    lines_of in.csv n,t,event 1,10.5 2,10.75 3,11,Logged
    stops ':2: the row has 2 cells, but the header has 3; to take absent cells as missing, use --bad-rows keep' diff -f t
    gives_noting '2 bad rows were kept with missing values; the first is *:2: the row has 2 cells, not 3' \
        'n,t,event,t_diff / 1,10.5,, / 2,10.75,,0.25 / 3,11,Logged,0.25' diff -f t --bad-rows keep
}

@test "skip drops a row before it is a neighbour, and keep makes its cell missing in every use" {
    lines_of in.csv k,v a,1 b,oops c,4 d,9
    gives_noting '1 bad row was dropped; the first is *:3: column "v": "oops" cannot be read as a number' \
        'row,k,v,v_diff / 0,a,1, / 1,c,4,3 / 2,d,9,5' diff -f v --bad-rows skip --row-number
    gives_noting '1 bad row was kept' 'k,v,y,z / a,1,2,0 / b,oops,,1 / c,4,8,0 / d,9,18,0' \
        eval -e 'y=2*v' -e 'z=isnull(v)' --bad-rows keep
    gives 'k,head / a,1 / b,1 / c,1 / d,1' flags -k k --heads --select k,head --bad-rows skip
}

@test "declared types, times and groups take bad rows too" {
    lines_of in.csv g,t,n,s a,2024-01-01,1,x b,never,2,x a,2024-01-03,300,x b,2024-01-04,4,long a,2024-01-05,5,x
    gives_noting '3 bad rows were dropped' 'd,e,f / ,,1 / 345600,4,1' eval --by g -e 'd=t - prev(t)' -e 'e=n - prev(n)' \
        -e 'f=s == "x"' --only -t 't:timestamp(s),n:u8,s:char[2]' --bad-rows skip
}

@test "the cells that functions read can be bad, or null by value" {
    lines_of in.csv w ' 7 W' off '-1.0 W' '3 W'
    gives_noting '1 bad row was dropped' 'y / 7 / "" / 3' eval -e 'y=number(w)' --only --bad-rows skip --null -1
}

@test "too many cells stop keep, and a bad quote stops skip" {
    lines_of in.csv k,v a,1 2,2,3 c,4
    stops ':3: the row has 3 cells*use --bad-rows skip' diff -f v --bad-rows keep
    gives_noting '1 bad row' 'v_diff / "" / 3' diff -f v --only --bad-rows skip
    lines_of in.csv k,v a,1 '"b,2' c,4
    stops ':3: cell 1 opens a quote' diff -f v --bad-rows skip
    lines_of in.csv k,v a,1 '"b,2' '"c",4'
    stops ':3: cell 1 has text after' diff -f v --bad-rows skip
}

@test "--limit counts records, and no bad row past the last of them" {
    lines_of in.csv v x 1 y 2 z 3
    gives_noting '2 bad rows were dropped' 'v_scan / 1 / 3' scan -f v --only --bad-rows skip --limit 2
    gives_noting '1 bad row was kept' 'v_scan / "" / 1' scan -f v --only --bad-rows keep --limit 2
}

@test "a repeated header gets a note or an error that names --bad-rows, which drops it" {
    for repeat in k,v $'k,v\r' $'\xef\xbb\xbfk,v'; do
        lines_of in.csv k,v a,1 "$repeat" b,3
        gives_noting ':3: the row repeats the header, but is read as data; to drop it, use --bad-rows skip' 3 runs -k k --count
        stops ':3: column "v": "v" is not a number; the row repeats the header, so drop it with --bad-rows skip' diff -f v
        gives_noting '1 bad row was dropped' 'k,length / a,1 / b,1' runs -k k --select k,length --bad-rows skip
        gives_noting '1 bad row was dropped' 'v_diff / "" / 2' diff -f v --only --bad-rows keep
    done
}

@test "all the rows of a repeated header are dropped" {
    { lines_of one.csv k,v name,m && repeated $'a,1\n' 50; } >rows
    cat one.csv rows one.csv rows >in.csv
    for rule in skip keep; do
        gives_noting '2 bad rows were dropped*:53: ' 'k,row,length / a,0,100' runs -k k --header-rows 2 --bad-rows $rule
    done
    for part in 0 1 2; do seam convert --row-number --header-rows 2 --bad-rows keep --part $part/3 in.csv; done |
        diff - <(echo row,k,v && seq -f %g,a,1 0 99)
}

@test "a repeated header and a hole are found deep in a large file" {
    { echo k,v && repeated $'a,1\n' 300000 && printf 'k,v\n,\n' && repeated $'b,2\n' 300000; } >in.csv
    for way in vector device; do
        [[ $way != device || -x $SEAM_BUILD/pretend/seam ]] || continue
        WAY=$way reader runs -k k --count 2>notes
        grep -F 'in.csv:300002: the row repeats' notes
        grep -F 'in.csv:300003: a blank row' notes
    done
}

@test "a header of numbers is told of --no-header, and is never taken as repeated" {
    lines_of in.csv 5 7 10 5
    gives_noting ':1: this is read as the header; if it is data, use --no-header' '5_scan / 7 / 17 / 22' \
        scan --only --bad-rows skip
    gives '5 / 12 / 22 / 27' scan --only --no-header
    lines_of in.csv 2019,2020 5,7
    gives '2020_scan / 7' scan -f 2020 --only
    lines_of in.csv land,2019 a,7
    gives '2019_scan / 7' scan --only
}

@test "a blank row that could be a record is told of --keep-blank" {
    lines_of in.csv x 5 '' 8
    gives_noting ':3: a blank row is skipped; *--keep-blank' 'x_diff / "" / 3' diff -f x --only
    gives 'x_diff / "" / "" / ""' diff -f x --only --keep-blank
    lines_of in.csv k,x a,5 , b,8
    gives_noting ':3: a blank row is skipped' 'x_diff / "" / 3' diff -f x --only
    lines_of in.csv k,x a,5 '' b,8 , ,
    gives 'x_diff / "" / 3' diff -f x --only
    prints 4 seam diff -f x --count in.csv in.csv
}

@test "padded text that is compared, or is a key, is told of --trim" {
    lines_of in.csv 'gpu, state' '0, P0' '1, P8'
    gives_noting ':2: column " state": the blanks round " P0" *--trim' 0 compare 'state == "P0"' --count
    gives 1 compare 'state == "P0"' --count --trim
    gives_noting '--trim' 2 runs -k state --count
    gives 'gpu_diff / "" / 1' diff -f gpu --only
    lines_of in.csv k '" a "'
    gives 1 runs -k k --count
}

@test "a blank before a quote is told of --trim, whose output reads back" {
    lines_of in.csv 'id, name, v' '1, "Doe, J", 5' '2, " Roe, K " , 8' ' , , '
    stops ':2: the row has 4 cells*--trim' diff -f v
    gives 'id,name,v,v_diff / 1,"Doe, J",5, / 2," Roe, K ",8,3' diff -f v --trim
    gives $'y / " a"' eval -e 'y=" a"' --only --trim --limit 1
    printf 'a\t b\n\t 2 \n' >in.csv
    gives $'a\tb / \t2' convert --trim
}

@test "a backslash before a quote is told of --escape, whose output reads back" {
    lines_of in.csv note,n '"say \"hi\", ok",1' tent,3
    stops ":2: cell 1 has text after its closing quote; *use --escape '\\\\'" diff -f n
    gives 'note,n,n_diff / "say ""hi"", ok",1, / tent,3,2' diff -f n --escape "\\"
    refuses 1 ':2: *--escape' seam diff -f n --part 1/2 --row-number in.csv
    prints '1,2' seam diff -f n --part 1/2 --row-number --only --escape "\\" in.csv
    lines_of in.csv note,n '"a\",b",1' 'c:\x,2' '"c:\\x,",3'
    stops ':2: the row has 3 cells*--escape' diff -f n
    gives 'note / "a"",b" / c:\x / "c:\\x,"' convert --select note --escape "\\"
    gives '{"note":"a\",b"} / {"note":"c:\\x"} / {"note":"c:\\x,"}' convert --select note --escape "\\" --to jsonl
}

@test "rows of units are told of --header-rows, and a missing value still of --null" {
    lines_of in.csv time,AirT 'TS,Deg C' ,Avg 2024-05-01,11.5 2024-05-02,12
    stops ':2: column "AirT": "Deg C" is not a number; if this row is part of the header, use --header-rows 3' diff -f AirT
    [[ $(<.stderr) != *--null* ]]
    stops ':3: *--header-rows 3' diff -f AirT --header-rows 2
    refuses 2 '--header-rows 3' seam diff in.csv
    gives 'time,AirT,AirT_diff / 2024-05-01,11.5, / 2024-05-02,12,0.5' diff --header-rows 3
    prints 4 seam convert --count --header-rows 3 in.csv in.csv
    lines_of in.csv k,v a,n/a b,2 c,3
    stops '"n/a" is not a number*--null' diff -f v
}

@test "a total or a footer is told of --skip-last, with the count of lines" {
    lines_of in.csv k,v a,1 b,3 Total,four
    stops ':4: column "v"*--skip-last 1' diff -f v
    gives 'v_diff / "" / 2' diff -f v --only --skip-last 1
    printf 'k,v\na,1\nb,3\n\nSource: a survey\n(2 rows)\n\n' >in.csv
    stops ':5: the row has 1 cell*--skip-last 3' diff -f v
    stops '--skip-last 3' diff -f v --skip-last 2
    gives 'v_diff / "" / 2' diff -f v --only --skip-last 3
    gzip -k in.csv
    prints 4 seam convert --count --skip-last 3 in.csv in.csv.gz
    gives k,v convert --skip-last 99
    lines_of in.csv k,v a,1 b,x c,3
    stops '"x" is not a number' diff -f v
    [[ $(<.stderr) != *--skip-last* ]]
}

@test "the footer of a large file is found and skipped" {
    { echo k,v && repeated $'a,1\n' 600000 && printf 'End of report'; } >in.csv
    refuses 1 'in.csv:600002: *--skip-last 1' seam diff -f v --count in.csv
    prints 600000 seam diff -f v --count --skip-last 1 in.csv
    prints 400001 seam diff -f v --count --skip-last 200000 <in.csv
}

@test "a footer is found wherever a read of a compressed file ends" {
    for kib in 64 128 256 512 1024; do
        { echo k,v && repeated $'a,1\n' $((kib * 256 - 2)) && printf 'End\nof report\n'; } | gzip -1 >in.csv.gz
        refuses 1 "in.csv.gz:$((kib * 256)): *--skip-last 2" seam convert --count in.csv.gz
    done
}

@test "a title, a note and a decimal comma are each told the option that reads them" {
    lines_of in.csv Report March k,v a,1
    stops ':3: *use --skip 2' convert
    gives 'k,v / a,1' convert --skip 2
    lines_of in.csv k,v a,1 '% a note' b,2
    stops ":3: *use --comment '%'" convert
    gives 2 convert --count --comment %
    lines_of in.csv x 1,5
    stops 'use --decimal-comma' scan
    gives 'x_scan / 1,5' scan --only --decimal-comma
}

@test "an empty last cell that only the header, or only the rows, have is ignored" {
    local sums='Date,Amount,Amount_scan / 1,-3.50,-3.5 / 2,100.00,96.5'
    lines_of in.csv Date,Amount, 1,-3.50 2,100.00
    gives "$sums" scan -f Amount
    cp in.csv header.csv
    lines_of in.csv Date,Amount 1,-3.50, '2,100.00,""'
    gives "$sums" scan -f Amount
    prints 4 seam convert --count in.csv header.csv
    printf 'a;b\r\n1;2;\r\n3;4;\r\n' >in.csv
    gives $'b;a\r / 2;1\r / 4;3\r' convert --select b,a
}

@test "a first column that the header does not name, as from R, is row_name" {
    printf 'x\ty\ng1\t10\t5\ng2\t13\t7\n' >in.csv
    gives $'row_name\tx\ty\tx_diff / g1\t10\t5\t / g2\t13\t7\t3' diff -f x
    gives 'row_name / g1 / g2' convert --select row_name
    printf 'y\tx\ng3\t1\t20\n' >later.csv
    prints 'x_diff / "" / 3 / 7' seam diff -f x --only in.csv later.csv
    lines_of in.csv x,y g1,10,5
    stops 'the row has 3 cells' diff -f x
    lines_of in.csv 'Report;March' 'k;x;y' 'a;1;2'
    stops 'use --skip 1' convert
}

@test "a cell that is split for want of --trim does not make the first column row_name" {
    lines_of in.csv 'id;name;v' '1; "Doe; J";5' '2; "Roe; K";8'
    stops ':2: the row has 4 cells*--trim' diff -f id
    gives 'id_diff / "" / 1' diff -f id --only --trim
}

@test "a --null that is a number matches by value, where a number is expected" {
    lines_of in.csv t 10.5 -9999.0 11.5 -9.999e3 '" -9999.000"'
    for types in t:f32 t:f64; do
        gives 't_mean / 11' runs --agg mean:t --select t_mean --null -9999 -t $types
    done
    gives 't_mean / 11' runs --agg mean:t --select t_mean --null -9999
    gives 3 compare 'isnull(t)' --count --null -9999
    gives 5 runs -k t --count --null -9999
    lines_of in.csv n 9007199254740993 9007199254740992 7 -1.0
    gives 2 compare 'n > 0' --count --null 9007199254740992 --null -1 -t n:u64
    lines_of in.csv 'k;t' 'a;-99,90' 'b;1,5'
    gives 't_scan / "" / 1,5' scan -f t --only --decimal-comma --null -99.9
}

@test "a hundred --null texts all match, and nothing else does" {
    local nulls=()
    for i in {1..50}; do nulls+=(--null "$((i * 7)).5" --null "word$i"); done
    awk 'BEGIN { print "k,x"; for (i = 0; i < 1000; i++) printf "word%d,%d.50\n", i, i }' >in.csv
    gives 950 compare 'x >= 0' --count "${nulls[@]}"
    gives 950 compare 'k != "z"' --count "${nulls[@]}"
}

@test "clean batches stay on the device under --bad-rows, a numeric --null and a spare last cell" {
    needs_pretend_gpu
    lines_of in.csv k,v a,1, b,-9.0, c,4,
    "$SEAM_BUILD/pretend/seam" scan -f v --only --bad-rows skip --null -9 --backend cuda --stats in.csv 2>stats |
        diff - <(printf '%s\n' v_scan 1 '""' 5)
    grep -F '"host_parsed_bytes":0,' stats
}

@test "--rejects lists the rows in order, as CSV, and honours --spreadsheet" {
    printf 'k;v\r\na;1\r\n=b\r\n"c\n";x\r\nk;v\r\n' >in.csv
    lines_of more.csv 'k;v' 'd;2;3'
    seam diff -f v --bad-rows skip --rejects bad.csv --count in.csv more.csv
    diff bad.csv - <<'END'
file,line,reason,text
in.csv,3,"the row has 1 cell, not 2",=b
in.csv,4,"column ""v"": ""x"" cannot be read as a number","""c
"";x"
in.csv,6,the row repeats the header,k;v
more.csv,2,"the row has 3 cells, not 2",d;2;3
END
    seam diff -f v --bad-rows keep --rejects bad.csv.gz --spreadsheet --to jsonl in.csv
    zcat bad.csv.gz | grep -Fx "in.csv,3,\"the row has 1 cell, not 2\",'=b"
}

@test "--rejects appears whole or not at all, and is no other file of the command" {
    lines_of in.csv k,v a b,1,2
    echo old >bad.csv
    refuses 1 'has 3 cells' seam convert --bad-rows keep --rejects bad.csv -o out.csv --schema-out out.json in.csv
    [ "$(echo ./* .seam*)" = './bad.csv ./in.csv .seam*' ]
    [ "$(<bad.csv)" = old ]
    ln -s in.csv link.csv
    refuses 2 '--rejects would replace the input' seam convert --bad-rows skip --rejects link.csv in.csv
    refuses 2 '--rejects would replace the input' seam convert --bad-rows keep --rejects link.csv --zip a=in.csv
    refuses 2 'same place' seam convert --bad-rows skip --rejects out.csv -o ./out.csv in.csv
    refuses 2 'same place' seam convert --bad-rows skip --rejects - in.csv
    refuses 2 'same place' seam convert --bad-rows skip --rejects s --schema-out s in.csv
    refuses 2 '--bad-rows' seam convert --rejects bad.csv in.csv
}

@test "--zip and --part honour keep, and refuse by name what they cannot" {
    lines_of a.csv x 1 x bad 4
    lines_of b.csv y,z 10 20,0 30,0 total
    seam eval -e 's=a + b.y' --only --zip a=a.csv --zip b=b.csv --skip-last b=1 --bad-rows keep --rejects bad.csv |
        diff - <(printf '%s\n' s 11 '""' 34)
    cut -d, -f1,2 bad.csv | diff - <(printf '%s\n' file,line b.csv,2 a.csv,3 a.csv,4)
    refuses 2 '--zip*--bad-rows skip' seam convert --zip a=a.csv --bad-rows skip
    for option in '--bad-rows skip' '--skip-last 1' '--rejects r.csv --bad-rows keep'; do
        # shellcheck disable=SC2086 # the option has a value
        refuses 2 "--part cannot go with ${option%% *}" seam convert --part 0/2 $option a.csv
    done
    for part in 0 1 2; do seam scan -f x --row-number --bad-rows keep --part $part/3 a.csv; done |
        diff - <(printf '%s\n' row,x,x_scan 0,1,1 1,bad, 2,4,5)
}

@test "each bad row is counted by one part, which gives its true line" {
    lines_of in.csv k,v a,1 a,2 k,v a,3 a,4 a,5 a,6 a,7 a,8 a,9 k,v
    for command in convert diff 'diff --right' scan 'scan -k k' 'runs -k v'; do
        for parts in 3 4 7 30; do
            # shellcheck disable=SC2086 # the command has options
            for ((part = 0; part < parts; part++)); do seam $command --bad-rows keep --part $part/$parts in.csv; done \
                >parts.csv 2>notes
            # shellcheck disable=SC2086
            seam $command --bad-rows keep in.csv | cmp - parts.csv
            printf 'seam: note: 1 bad row was dropped; the first is in.csv:%s: the row repeats the header\n' 4 12 |
                diff - notes
        done
    done
}

@test "schema takes the same options" {
    lines_of in.csv 'k, v' 'name, m' 'a, 1' short 'b, -9.0' Total
    refuses 0 'note: 1 bad row was dropped' seam schema --to json --header-rows 2 --trim --skip-last 1 --null -9 \
        --bad-rows skip in.csv
    tr -d ' \n' <.stdout | grep -F '{"name":"v","type":"i64"'
}

@test "options for text are refused with binary input, and with those they contradict" {
    printf 1234 >in.bin
    for option in '--bad-rows skip' --trim '--escape /' '--skip-last 1' '--header-rows 2'; do
        # shellcheck disable=SC2086 # the option has a value
        refuses 2 "${option%% *} *binary" seam convert -t x:u8 $option in.bin
    done
    refuses 2 '--escape*--quote none' seam convert --escape / --quote none /dev/null
    refuses 2 '--header-rows*--no-header' seam convert --header-rows 2 --no-header /dev/null
}

@test "rows written plus rows dropped are the rows read, as Python's csv module reads them" {
    "$PYTHON" "$HELPERS/unclean_check.py" accounts "${CASES[@]}"
}

@test "a cell gains quotes where its new place would make it mean something else" {
    lines_of in.csv 'a;b' ',;1' '#x;2'
    gives 'a / "," / #x' convert --select a
    gives 'a / , / #x' convert --select a -d ';'
    lines_of in.csv a,b 1,#x
    gives 'b,a / "#x",1' convert --select b,a --comment '#'
    lines_of in.csv a,b $'x\r,1'
    gives $'b,a / 1,"x\r"' convert --select b,a
    lines_of in.csv 'sep=,' 'a;b,c' '1;2,3'
    gives '"a;b",c / 1;2,3' convert
}

@test "under --quote none a row of missing values is told of --keep-blank, which reads it back" {
    lines_of in.csv a,b ,1 x,2
    gives_noting '--keep-blank' 'a /  / x' convert --select a --quote none
    cp .stdout out.csv
    prints '{"a":""} / {"a":"x"}' seam convert --quote none --keep-blank --to jsonl out.csv
    gives 'a /  / x' convert --select a --quote none --keep-blank
    lines_of in.csv a,b 1,#x
    gives_noting 'lack the quotes' 'b / #x' convert --select b --quote none --comment '#'
}

@test "output reads back with the same options, in every dialect" {
    "$PYTHON" "$HELPERS/unclean_check.py" round-trip "${CASES[@]}"
}

@test "a total and a row of units that pass for records each get a note" {
    lines_of in.csv k,v a,1 b,3 '"TOTAL:",4' '' ,
    gives_noting ':4: the last row looks like a total; to leave it out, use --skip-last 3' 'v_sum / 8' \
        runs --agg sum:v --select v_sum
    gives 'v_sum / 4' runs --agg sum:v --select v_sum --skip-last 3
    lines_of more.csv k,v Total,1 b,3
    prints 2 seam convert --count more.csv
    refuses 0 'note: in.csv:4: *--skip-last 3' seam convert --count in.csv more.csv
    lines_of in.csv k,n,len,mass ,-,mm,g a,1,2,3
    gives_noting ':2: this is read as data; *use --header-rows 2' 2 runs -k k --count
    stops ':2: column "n": "-" *--header-rows 2' diff -f n
    gives 1 runs -k k --count --header-rows 2
    lines_of in.csv k,len,mass a,NA,n/a b,2,3
    gives 2 runs -k k --count
}
