#!/usr/bin/env bats
# The completions, in real shells at a terminal.
load ../helpers/common
load ../helpers/help

# offers SHELL: for each line of input, what SHELL offers at its end, sorted and on one line.
offers() {
    "$PYTHON" "$HELPERS/press_tab.py" "$1" "$ROOT/packaging/completions"
}

in_one_line() {
    LC_ALL=C sort -u | paste -sd ' '
}

# expect TYPED OFFER...
expect() {
    echo "$1" >>../typed
    printf '%s\n' "${@:2}" | in_one_line >>../expected
}

completes() {
    mkdir -p work/folder
    cd work || return
    touch one.csv 'old data.csv' schema.json
    # shellcheck disable=SC2046
    {
        expect 'seam ' $(commands)
        expect 'seam help ' $(commands)
        for name in $(commands); do
            expect "seam $name --" --help $(listed "$name" | cut -d ' ' -f 1)
        done
        expect 'seam diff -s ' $(layouts) folder one.csv 'old data.csv' schema.json
    }
    expect 'seam co' compare convert
    expect 'seam --v' --version
    expect 'seam diff --op ' sub add xor min max ratio pct
    expect 'seam scan --op m' min max mean
    expect 'seam diff --edge=k' keep
    expect 'seam diff --backend=' auto cpu cuda
    expect 'seam diff --quote ' none
    expect 'seam schema --to j' json
    expect 'seam diff --lag ' ''
    expect 'seam diff -k ' ''
    expect 'seam diff --schema s' schema.json stl
    expect 'seam schema s' schema.json stl
    expect 'seam diff -o s' schema.json
    expect 'seam diff --wrap o' one.csv 'old data.csv'
    expect 'seam diff --lag=2 old\ d' 'old data.csv'
    expect 'seam diff -k a -- on' one.csv
    expect 'seam compare a --zip a=on' one.csv
    expect 'seam bench ' diff flags compare runs scan eval
    expect 'seam info ' ''
    expect 'seam nonsense --' ''
    offers "$1" <../typed >../offered
    diff <(paste ../typed ../expected) <(paste ../typed ../offered)
}

@test "bash completes commands, options, their words, layouts and files" {
    completes bash
}

@test "zsh completes commands, options, their words, layouts and files" {
    command -v zsh >/dev/null || skip "zsh is not installed"
    completes zsh
}
