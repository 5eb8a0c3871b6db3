#!/usr/bin/env bats
# Users' text cannot steer the terminal, wherever seam shows it.
load ../helpers/common

# U+202E turns the text around, U+009B and ESC start a terminal's command, U+2028 ends a line, U+10FFFF is no character.
RAW=$'é\xe2\x80\xae\xc2\x9b\e\xe2\x80\xa8\xf4\x8f\xbf\xbf'
SHOWN='é\u{202E}\u{9B}\x1B\u{2028}\u{10FFFF}'

@test "errors escape cells, names and file names as a table does" {
    lines_of "$RAW.csv" "n$RAW" "c$RAW"
    prints "n$SHOWN / c$SHOWN" seam convert --to table "$RAW.csv"
    refuses 1 'is not a number' seam diff -f "n$RAW" "$RAW.csv"
    [[ $(<.stderr) == "seam: $SHOWN.csv:2: column \"n$SHOWN\": \"c$SHOWN\" is not"* ]]
    refuses 2 'cannot read' seam diff $'a\n\x9b.csv'
    [[ $(<.stderr) == 'seam: a\n\x9B.csv: '* ]]
}

@test "a long excerpt is cut between escapes" {
    lines_of in.csv x "a$(repeated $'\xf4\x8f\xbf\xbf' 30)"
    refuses 1 'is not a number' seam diff -f x in.csv
    [[ $(<.stderr) == *"\"a$(repeated '\u{10FFFF}' 8)...\" is not"* ]]
}

@test "schema escapes names in every form, and its JSON reads back" {
    lines_of in.csv "$RAW" 1
    [[ $(seam schema in.csv) == *" $SHOWN"$'\n'* ]]
    seam schema in.csv --to json >schema.json
    grep -F '"é\u202e\u009b\u001b\u2028\udbff\udfff"' schema.json
    prints "$RAW / 1" seam convert -s schema.json in.csv
    for form in c numpy; do
        seam schema in.csv --to $form | grep -F '\xe9\u202e\x9b\x1b\u2028\U0010ffff'
    done
}
