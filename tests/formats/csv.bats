#!/usr/bin/env bats
# The CSV dialect: separators, headers, quotes, numbers and missing values.
# shellcheck disable=SC2016 # backticks are seam's syntax, not the shell's

load ../helpers/common

# x_steps 'DIFF / DIFF...' OPTION...: `seam diff` gives these differences for column x of in.csv.
x_steps() {
    prints "x_diff / $1" seam diff -f x --edge drop --only "${@:2}" in.csv
}

@test "the header shows the separator: tab before ; before | before ," {
    lines_of in.csv $'a;b|c,d\tx' $'p;q\t1' $'r\t3'
    x_steps 2
    lines_of in.csv 'b|c,d;x' 'p|q;1' 'r;3'
    x_steps 2
    lines_of in.csv 'c,d|x' 'p,q|1' 'r|3'
    x_steps 2
}

@test "a separator in a quoted name, or in the rows alone, does not count" {
    lines_of in.csv '"a;b",x' 'p;q;r,1' 'p|q,3'
    x_steps 2
}

@test "-d overrules the header" {
    lines_of in.csv 'a;b,x' p,1 q,3
    x_steps 2 -d ,
}

@test "-d space splits on runs of blanks" {
    lines_of in.csv '  id    x' $'a \t 1  ' '   "b c"  3'
    prints 'id x x_diff / a 1 "" / "b c" 3 2' seam diff -d space -f x in.csv
}

@test "up to 50 title lines are skipped when the command names a column" {
    lines_of in.csv 'Report, March' '' 'Units: mm;;' 'id;x;y' 'a;1;1' 'b;3;1'
    x_steps 2
    { seq -f 'title %g' 50 && printf '%s\n' id,x a,1 b,3; } >in.csv
    x_steps 2
}

@test "a BOM, CRLF and no final newline change no value" {
    printf '\xef\xbb\xbfx,y\r\n1,5\r\n3,9' >in.csv
    prints $'x_diff,y_diff\r / 2,4\r' seam diff -f x,y --edge drop --only in.csv
}

@test "lines may end in a lone CR" {
    printf 'id,x\ra,1\rb,3\r' >in.csv
    prints 1 seam compare 'x == 3' --count in.csv
}

@test "numbers are decimal, and may be quoted or stand between blanks" {
    lines_of in.csv x 008 010 +15 ' 16 ' '"18"' '"19" ' .5 5. 1e3 Inf NaN
    x_steps '2 / 5 / 1 / 2 / 1 / -18.5 / 4.5 / 995 / inf / nan'
}

@test "hexadecimal is not a number" {
    lines_of in.csv x 1 0x10
    refuses 1 '"0x10" is not a number' seam diff -f x in.csv
}

@test "quoted cells hold separators, quotes and line breaks, and pass through byte for byte" {
    lines_of in.csv note,x '"a,b",1' $'"two\n\nlines ""here""", 03 ' '"plain",6'
    prints $'note,x,x_diff / "a,b",1, / "two\n\nlines ""here""", 03 ,2 / "plain",6,3' \
        seam diff -f x --batch-rows 1 in.csv
}

@test "--quote changes the quote character, or turns quoting off" {
    lines_of in.csv note,x "'a,b',1" '"c,3'
    x_steps 2 --quote "'"
    lines_of in.csv note,x '"a,1' 'b",3'
    x_steps 2 --quote none
}

@test "blank rows are skipped, or with --keep-blank are missing values" {
    lines_of in.csv id,x a,1 '' b,3 ,, c,6 d,10
    x_steps '2 / 3 / 4'
    x_steps '"" / "" / "" / "" / 4' --keep-blank
}

@test "--skip drops lines of each file, and --comment rows anywhere, whatever quotes they hold" {
    lines_of first.csv '"junk,a,b' '# a "note' id,x a,1 '#,"' 'b#,3'
    lines_of in.csv junk id,x '"#c",6' '# end'
    x_steps '2 / 3' --skip 1 --comment '#' first.csv
}

@test "a comment character inside a quoted cell starts no comment" {
    lines_of in.csv note,x $'"a\n#b",1' c,3
    x_steps 2 --comment '#' --batch-rows 1
}

@test "without a header, columns take the schema's names, then c1, c2..." {
    lines_of in.csv 1,10 3,15
    prints '1,10, / 3,15,5' seam diff --no-header -f c2 in.csv
    prints '2,5' seam diff --no-header -t x:u8 -f x,c2 --edge drop --only in.csv
}

@test "names match exactly, else ignoring case and outer blanks when that is unique" {
    lines_of in.csv 'X,x, Temp ' 1,10,100 2,30,400
    prints '20,300' seam diff -f x,temp --edge drop --only --no-header-out in.csv
    lines_of in.csv Ab,aB 1,2
    refuses 2 'Ab*aB' seam diff -f ab in.csv
}

@test "a name that holds , or : goes in backticks" {
    lines_of in.csv '"a,b",t:s' 1,200 3,100
    prints '"a,b_diff",t:s_diff / 2,-100' seam diff -f '`a,b`,`t:s`' -t '`t:s`:u8' --edge drop --only in.csv
}

@test "columns that the command does not use are never parsed" {
    lines_of in.csv x,y 1,oops $'3,\xff'
    x_steps 2 -t y:u8
}

@test "empty cells, the usual words and each --null are missing numbers" {
    lines_of in.csv id,x a, 'b,""' c,NA d,N/A e,null f,NULL g,- h,-999 i,0
    prints 'id,x / i,0' seam compare 'x < 1' --null - --null -999 --filter in.csv
}

@test "NA is text in a declared text column" {
    lines_of in.csv a,b NA,MX
    prints 'match / 1' seam compare 'a > b' -t a:string,b:string --only in.csv
}

@test "--decimal-comma makes ; the separator of a header that has none" {
    lines_of in.csv x 1,5 2,75
    x_steps 1,25 --decimal-comma
}

@test "--thousands reads grouped digits" {
    lines_of in.csv x '"1,234.5"' '"1,000,000"'
    x_steps 998765.5 --thousands ,
}

@test "a number in another convention is never guessed at: the error names the option" {
    lines_of in.csv 'id;x' 'a;1,5'
    refuses 1 'in.csv:2: *"1,5"*--decimal-comma' seam diff -f x in.csv
    lines_of in.csv 'id;x' 'a;1.5'
    refuses 1 'in.csv:2: *"1.5"' seam diff -f x --decimal-comma in.csv
    refuses 1 'in.csv:2: *"1.5"' seam diff -f x --decimal-comma --thousands . in.csv
}

@test "a row may be far longer than a read buffer" {
    { printf 'note,x\na,1\n"' && seq 700000 && printf '",3\nb,6\n'; } >in.csv
    x_steps '2 / 3'
}

@test "random well-formed files read as Python's csv module reads them" {
    "$PYTHON" "$HELPERS/csv_check.py" 1
}

@test "CR CR LF, as text-mode writers make it, ends one row" {
    printf 'k,v\r\r\na,1\r\r\na,3\r\r\n' >in.csv
    prints 1 seam flags -k k --heads --count in.csv
    prints 1 seam compare 'v == 3' --count in.csv
}

@test "a title that only starts like a column's name is still a title" {
    lines_of in.csv 'Temp. log,,' id,temp,x 1,5,0
    prints 'id,temp,x,head / 1,5,0,1' seam flags -k temp --heads in.csv
}

@test "files without headers all have the first one's separator" {
    lines_of 1.csv a,b
    lines_of 2.csv 'x;y,2'
    prints 'a,b / x;y,2' seam convert --no-header 1.csv 2.csv
}

@test "a heading that holds another separator is quoted, so that the output reads back" {
    printf 'a;b\tc\n1\t2\n' >in.tsv
    prints '"a;b",c,"x|y" / 1,2,' seam diff -f c --as 'x|y' --to csv in.tsv
}

@test "comments above the header may be longer in all than a row may be" {
    { repeated "#$(printf %999s '')"$'\n' 70000; printf 'x\n1\n4\n5,6\n'; } >in.csv
    refuses 1 'in.csv:70004: the row has 2 cells' seam diff --comment '#' --only in.csv
    [ "$(<.stdout)" = $'x_diff\n""\n3' ]
}

@test "a thousands mark may be any byte" {
    printf 'x\n1\xa0000\n3\xa0500\n' >in.csv
    prints 'x_diff / "" / 2500' seam diff --thousands $'\xa0' --only in.csv
}

@test "kept blank rows are not dropped for want of a row that shows the columns" {
    printf '\n\n' >blank.csv
    lines_of row.csv 1,2
    prints 3 seam convert --no-header --keep-blank --count row.csv blank.csv
    refuses 1 'blank.csv: all its rows are blank' seam convert --no-header --keep-blank blank.csv row.csv
}

@test "blanks around a column's name stay out of its result's" {
    lines_of in.csv 'a, b , v[0] ' '1, 2, 3'
    prints 'a_diff,b_diff,v_diff[0] / "",,' seam diff --only in.csv
}
