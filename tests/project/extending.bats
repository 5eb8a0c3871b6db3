#!/usr/bin/env bats
# A seam that has the example format of docs/extending.md in its table, and no other change.
load ../helpers/common

setup() {
    PATH=$SEAM_BUILD/example:$PATH
    cd "$BATS_TEST_TMPDIR" || return
    printf 'ok\nok\ndisk full\nok' >log.lines
}

@test "a new format is read by every command, from files, pipes, archives and --zip" {
    gzip -k log.lines
    prints 'line,row,length / ok,0,2 / disk full,2,1 / ok,3,1' seam runs log.lines
    prints 3 seam runs --count --from lines <log.lines
    prints 5 seam runs --count log.lines log.lines.gz
    prints 'line,head / ok,0 / ok,0 / disk full,1 / ok,1' seam flags --heads --before line=ok log.lines
    lines_of n.csv n 1 2 3 4
    prints 'a,b / disk full,3' seam compare 'a != "ok"' --filter --zip a=log.lines --zip b=n.csv
}

@test "a new format is written, and --help offers it" {
    lines_of in.csv k,x a,1 '"a,b",3.5'
    seam diff -f x --edge zero in.csv -o out.lines
    prints 'a 1 0 / a,b 3.5 2.5' cat out.lines
    seam diff --help | grep -F -e '--from lines|csv'
}

@test "a new format locates errors in its own way, and what it leaves out is refused" {
    refuses 1 'log.lines, line 3: *divisor' seam eval -e 'r=1 % (row() - 2)' log.lines
    lines_of z.csv line z
    refuses 2 'log.lines and z.csv are not of one format' seam convert log.lines z.csv
    refuses 2 'no --skip' seam convert --skip 1 log.lines
    refuses 2 '--part cannot split lines of text' seam runs --part 0/2 log.lines
    refuses 2 'schema cannot infer a layout from lines of text' seam schema log.lines
}
