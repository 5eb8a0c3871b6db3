# What --help says, for the tests that compare the manual and the completions with it.

commands() {
    seam --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

layouts() {
    seam schema --help | sed -n 's/^Built-in layouts: //p' | tr ' ' '\n'
}

# A line for each option of the help on standard input, with its name, its letter and the words that it takes.
options_in() {
    awk '/^  (-.,|   ) --/ {
        letter = $1 ~ /,$/ ? " " substr($1, 1, 2) : ""
        at = letter ? 2 : 1
        printf "%s%s", $at, letter
        count = split($(at + 1), words, "|")
        for (i = 1; i <= count && count > 1; i++) if (words[i] ~ /^[a-z]/) printf " %s", words[i]
        print ""
    }' | sort
}

listed() {
    seam "$1" --help | options_in
}
