# CSV that is long enough for vectors, and for threads to read their own chunks of it.
load ../helpers/common

needs_vectors() {
    info=$(seam info)
    [[ $info =~ avx2|neon ]] || skip "neither AVX2 nor NEON"
}

# rows COUNT 'PYTHON EXPRESSION OF i': a header, then `i,CELL,3i` for each i.
rows() {
    "$PYTHON" -c "
import sys
sys.stdout.write('i,text,v\n' + ''.join('%d,%s,%d\n' % (i, $2, 3 * i) for i in range($1)))"
}

# Every row is there once and in order, with its bytes, from a file and from a pipe.
passes_through() {
    for threads in 1 3; do
        seam convert --threads "$threads" in.csv | cmp - in.csv
        prints "$1" seam compare 'i == row() and v == 3 * i' --count --threads "$threads" in.csv
    done
    seam convert <(cat in.csv) | cmp - in.csv
}

@test "the vector tokeniser agrees with the scalar one and with libcsv" {
    needs_vectors
    "$SEAM_BUILD/tests/token_check" quoting
}

@test "the vector tokeniser takes damaged text as the scalar one does, or leaves it" {
    needs_vectors
    "$SEAM_BUILD/tests/token_check" mistakes
}

@test "in every dialect, vectors read the table that was written, and know its lines" {
    needs_vectors
    "$PYTHON" "$BATS_TEST_DIRNAME/dialect_check.py" clean
}

@test "in every dialect, vectors take a damaged file as the scalar code does" {
    needs_vectors
    "$PYTHON" "$BATS_TEST_DIRNAME/dialect_check.py" damaged
}

@test "short numbers are read and printed in vectors as the C library does it" {
    needs_vectors
    "$SEAM_BUILD/tests/token_check" numbers
}

@test "chunks that start within quotes are stitched" {
    rows 100000 "'\"' + '1,2,3\n' * (i % 9) + '\"'" >in.csv
    passes_through 100000
}

@test "quoted text that looks like quoted rows does not mislead a chunk" {
    rows 60000 "'\"' + ',\n\"\",\"\",\n' * (i % 9) + ',\"'" >in.csv
    passes_through 60000
}

@test "a quote within a bare cell opens nothing, in any chunk" {
    rows 200000 "['3\" nail', '\"a\nb\"', 'x', 'x\"\"y\"'][i * i % 7 % 4]" >in.csv
    passes_through 200000
}

@test "one cell may span many chunks, with or without line ends" {
    rows 40 "{7: '\"' + 'a,b,c\n' * 1000000 + '\"', 9: 'x' * 5000000}.get(i, 'y')" >in.csv
    passes_through 40
}

@test "an error deep in a file names its line, after quoted line ends" {
    {
        rows 200000 "'\"a\nb\nc\"' if i % 10 == 0 else 'plain'"
        echo '0,last,oops'
        rows 50000 "'more'"
    } >in.csv
    for threads in 1 4; do
        refuses 1 'in.csv:240002: column "v": "oops" is not a number' seam diff -f v --only --threads "$threads" in.csv
        [ "$(wc -l <.stdout)" = 200001 ]
    done
    refuses 1 'in.csv:240002: *"oops"' seam diff -f v --only <(rows 5 "'x'") in.csv
}

@test "among empty lines, a short row is found though a long one makes up its cell" {
    for end in '\n' '\r\n'; do
        seq 4000 | sed "s/.*/&,a,&$end$end/; s/.$//" >in.csv
        prints 4000 seam compare --no-header 'c1 == row() + 1 and c3 == c1' --count in.csv
        sed -i 's/^3000,a,/3000,/; s/^3001,/3001,b,/' in.csv
        refuses 1 'in.csv:5999: ' seam convert --no-header --count in.csv
    done
}

@test "each of several large files has its own header and line numbers" {
    rows 200000 "'a'" >a.csv
    awk -F, -v OFS=';' '{ print $3, $1, $2 } END { print "1;2" }' a.csv >b.csv
    refuses 1 'b.csv:200002: the row has 2 cells' seam compare 'v == 3 * i' --filter a.csv b.csv
    cmp .stdout <(cat a.csv; tail -n +2 a.csv)
}

@test "a quote left open in a large file is reported where it opens" {
    rows 400000 "'\"open' if i == 1000 else 'x'" >in.csv
    refuses 1 'in.csv:1002: cell 2 opens a quote that is never closed' seam convert in.csv
}

@test "untyped numbers of mixed places and sizes are exact, many rows at a time" {
    "$PYTHON" - <<'END'
import random
from decimal import Decimal

random.seed(1)
with open("in.csv", "w") as given, open("expected", "w") as expected:
    print("a,b", file=given)
    for row in range(40000):
        if row % 500 == 0:
            digits, places = random.choice([(3, 2), (7, 7), (10, 7), (16, 1), (17, 0), (4, 12)])
        a, b = (Decimal(random.randint(-(10**digits), 10**digits)).scaleb(-random.randint(0, places)) for _ in "ab")
        b = a.normalize() if row % 7 == 0 else b
        print(f"{a:f},{b:f}", file=given)
        texts = [f"{(value + 0).normalize():f}" for value in (a - b, a + b)]
        print(*texts, int(a < b), int(a <= b), int(a + 0 == b), sep=",", file=expected)
END
    seam eval -e 'd=a - b' -e 's=a + b' -e 'lt=a < b' -e 'le=a <= b' -e 'eq=a + 0 == b' --only --no-header-out in.csv |
        cmp - expected
}

@test "keys that span many batches are compared whole" {
    { echo k,v && for v in 1 3 7; do printf '"' && repeated $'\n' 3000000 && echo "\",$v"; done && echo x,8; } >in.csv
    prints 'v_diff / "" / 2 / 4 / ""' seam diff -k k -f v --only in.csv
}
