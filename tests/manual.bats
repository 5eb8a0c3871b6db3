#!/usr/bin/env bats
# The manual keeps up with the command.
load common

commands() {
    seam --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# Writes each example's command to N.sh, and the output shown below it to N.expected.
# A command starts with "$ " and goes on while its lines end in a backslash or a pipe.
split_examples() {
    sed -sn '/^\.Sh EXAMPLES/,/^\.Sh /p' "$ROOT"/man/* | sed -e "s/\\\\(aq/'/g" -e 's/\\e/\\/g' | awk '
        /^\.Ed/ { file = "" }
        sub(/^\$ /, "") { file = ++count ".sh" }
        file { print >file }
        file && !/[\\|]$/ { file = count ".expected" }'
}

@test "the manual has a section for every command" {
    commands >names
    [ -s names ]
    while read -r name; do
        echo "$name"
        grep -qx ".Ss $name" "$ROOT/man/seam.1"
    done <names
}

@test "the manual describes every option that --help lists, and no other" {
    for name in $(commands); do
        seam "$name" --help
    done | sed -n 's/^  \(-.,\|   \) --\([a-z-]*\).*/\2/p' | sort -u >listed
    grep '^\.It Fl' "$ROOT/man/seam.1" | grep -o 'Fl -[a-z-]*' | sed 's/Fl -//' | sort -u >described
    [ -s listed ]
    diff listed described
}

@test "the examples of every manual page print what it shows" {
    split_examples
    for example in *.sh; do
        cat "$example"
        (cd "$ROOT" && bash -o pipefail "$BATS_TEST_TMPDIR/$example") >actual 2>&1
        diff "${example%.sh}.expected" actual
    done
}

@test "the manual pages pass mandoc's lint" {
    command -v mandoc >/dev/null || skip "mandoc is not installed"
    mandoc -T lint "$ROOT"/man/*
}

@test "the README's examples print what it shows" {
    awk '/^```/ { inside = /console/; next } inside' "$ROOT/README.md" >shown
    grep -c '^\$ ' shown
    grep '^\$ ' shown | while IFS= read -r line; do
        echo "$line"
        (cd "$ROOT" && bash -c "${line#'$ build/'}")
    done | diff shown -
}
