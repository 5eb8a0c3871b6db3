#!/usr/bin/env bats
# --spreadsheet

load ../helpers/common

@test "random cells read back through Python's csv module with an apostrophe just where one is due" {
    "$PYTHON" "$HELPERS/text_formats_check.py" spreadsheet seam
}

@test "the CUDA back end writes the same, with a pretend GPU" {
    needs_pretend_gpu
    "$PYTHON" "$HELPERS/text_formats_check.py" spreadsheet "$SEAM_BUILD/pretend/seam" --backend cuda
}

@test "formulas get an apostrophe, while numbers and other cells keep their bytes" {
    lines_of in.csv '@a,x' '=1+1,-5' '"=A1,B1",+1.5e3' '-2+3+cmd|x,"-7"' '3" nail,1' 'a=b,-inf'
    seam diff -f x --spreadsheet in.csv >out
    diff - out <<'END'
'@a,x,x_diff
'=1+1,-5,
"'=A1,B1",+1.5e3,1505
'-2+3+cmd|x,"-7",-1507
3" nail,1,8
a=b,-inf,-inf
END
    seam convert in.csv | cmp - in.csv
}

@test "numbers with the input's marks stay numbers" {
    lines_of in.csv 'a;b' '-1,5;-1.000,5'
    prints 'a;b / -1,5;-1.000,5' seam convert --decimal-comma --thousands . --spreadsheet in.csv
    prints "a;b / '-1,5;'-1.000,5" seam convert --spreadsheet in.csv
}

@test "char fields, keys, text results and zipped cells are guarded too" {
    printf '=a,\377-5\0\376' >in.bin
    prints "s,n / \"'=a,\",-1 / -5,-2" seam convert -t 's:char[3],n:i8' --spreadsheet in.bin
    lines_of in.csv k @k
    prints "k,t / '@k,'+t" seam runs -k k -e 't="+t"' --select k,t --spreadsheet in.csv
    prints "a,b / '@k,'@k" seam convert --zip a=in.csv --zip b=in.csv --spreadsheet
}

@test "a spreadsheet finds no formula behind a bare carriage return, or quotes that were plain text" {
    printf 'a,b\nx\r=1,\r=2\n' >in.csv
    prints $'a,b / "x\r=1","\'\r=2"' seam convert --spreadsheet in.csv
    lines_of in.csv '"=a",b' '"=1",=2'
    prints '"""=a""",b / """=1""",'"'=2" seam convert --quote none --spreadsheet in.csv
}

@test "an apostrophe that is the separator is quoted" {
    lines_of in.csv "a'b" "=1'2"
    prints "a'b / \"'=1\"'2" seam convert -d "'" --spreadsheet in.csv
}
