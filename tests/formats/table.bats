#!/usr/bin/env bats
# --to table

load ../helpers/common

@test "random cells are escaped and aligned by their width in unicodedata, whatever the locale and batches" {
    LC_ALL=C "$PYTHON" "$HELPERS/text_formats_check.py" table seam
}

@test "the CUDA back end writes the same, with a pretend GPU" {
    needs_pretend_gpu
    "$PYTHON" "$HELPERS/text_formats_check.py" table "$SEAM_BUILD/pretend/seam" --backend cuda
}

@test "numbers go right, and text and times left, with no blanks at the end" {
    lines_of in.csv 'id;code;x;t' '日本;7;1.000,5;2024-01-01' 'b;0012;2;2024-01-02'
    seam diff -f x -t code:string --decimal-comma --thousands . --to table in.csv >out
    diff - out <<'END'
id    code        x  t           x_diff
日本  7     1.000,5  2024-01-01
b     0012        2  2024-01-02  -998,5
END
}

@test "binary text cannot steer the terminal" {
    printf '\1\33[2J\144\xFF\r\0\0' >in.bin
    prints '  n  s /   1  \x1B[2J / 100  \xFF\r' seam convert -t 'n:u8,s:char[4]' --to table in.bin
}

@test "a header alone is a table, and so are rows without one" {
    lines_of in.csv name,x
    prints 'name  x' seam convert --to table in.csv
    lines_of in.csv name,x a,10 bc,1
    prints 'a   10 / bc   1' seam convert --no-header-out --to table in.csv
}

@test "the first 1,000 rows set the widths, and a later cell widens its column from there on" {
    { echo x && repeated $'1\n' 999 && printf '%s\n' 22 1 333 1; } >in.csv
    { echo ' x' && repeated $' 1\n' 999 && printf '%s\n' 22 ' 1' 333 '  1'; } >want
    for rows in 7 1000 1001 5000; do
        seam convert --to table --batch-rows "$rows" --threads 3 in.csv | cmp - want
    done
}

@test "a very wide cell pushes only its own row along" {
    long=$(printf 'w%.0s' {1..257})
    lines_of in.csv s,x "$long,1" ab,2
    prints "s   x / $long  1 / ab  2" seam convert --to table in.csv
}

@test "the rows before bad data come out" {
    lines_of in.csv x 1 100 bad 5
    refuses 1 'in.csv:4: ' seam diff --to table in.csv
    diff <(printf '%s\n' '  x  x_diff' '  1' '100      99') .stdout
}

@test "a full device is reported, although the rows were held to the end" {
    lines_of in.csv x 1
    refuses 3 'No space' seam convert --to table -o /dev/full in.csv
}

@test "rows of a slow pipe do not wait for the thousandth" {
    mkfifo input output
    timeout 120 seam convert --to table <input >output 3>&- &
    exec {feed}>input {table}<output
    printf 'x\n10\n' >&"$feed"
    prints ' x / 10' timeout 60 head -n 2 <&"$table"
    echo 5 >&"$feed"
    prints ' 5' timeout 60 head -n 1 <&"$table"
    exec {feed}>&-
    wait $!
}

@test "a long cell in every row takes bounded memory" {
    needs_memory_cap
    { echo k,s; printf '1,x%0999999d\n' 0; repeated $'1,\n' 200; } >in.csv
    prints $((7 + 201 * 1000001)) \
        bash -o pipefail -c 'ulimit -v 200000; seam scan -f s --op last --only --threads 1 --to table in.csv | wc -c'
}
