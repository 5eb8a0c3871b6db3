#!/usr/bin/env bats
# The README, the docs, the manual pages and --help keep up with the command.
load ../helpers/common
load ../helpers/help

examples() {
    "$PYTHON" "$HELPERS/examples.py" "$@"
}

equivalents_agree() {
    run examples --peer "$1" "$ROOT/docs/recipes.md"
    [ "$status" != 77 ] || skip "$1 is not installed"
    echo "$output"
    [ "$status" = 0 ]
}

# described PAGE: the options in its lists' tags, in the form of `listed`.
described() {
    awk '/^\.It Fl/ {
        for (i = 2; i <= NF; i++) {
            if ($i ~ /^(Fl|Ar|Cm|Ns)$/) macro = $i
            else if (macro == "Fl" && $i ~ /^[a-z]$/) letter = " -" $i
            else if (macro == "Fl" && $i ~ /^-/) { printf "\n-%s%s", $i, letter; letter = "" }
            else if (macro == "Cm" && $i ~ /^[a-z]/) printf " %s", $i
        }
    }' "$ROOT/man/$1" | grep . | sort -u
}

@test "every command has a page, which seam(1) and its --help name" {
    commands >names
    grep -qx diff names
    seam --help | grep -w 'man seam'
    while read -r name; do
        echo "$name"
        grep -qx ".Nm seam-$name" "$ROOT/man/seam-$name.1"
        grep -qx ".It Sy seam-$name Ns (1)" "$ROOT/man/seam.1"
        seam "$name" --help | grep -w "man seam-$name"
    done <names
}

@test "each common option of --help is described on one page, with its letter and words, and no other is" {
    listed eval | grep -x -- '--backend auto cpu cuda'
    for page in seam.1 seam-formats.5 seam-align.7 seam-backends.7; do
        described "$page"
    done | sort >pages
    diff <(listed eval) pages # eval has no options of its own
}

@test "a command's page has the rest of its --help, with their letters and words, and no other" {
    listed convert >common
    grep -x -- '--output -o' common
    names=$(commands)
    grep -x diff <<<"$names"
    for name in $names; do
        echo "$name"
        described "seam-$name.1" >page || true
        ! grep -q 'common options of' "$ROOT/man/seam-$name.1" || cat common >>page
        diff <(listed "$name") <(sort -u page)
    done
}

@test "seam-slurm(1) has the options of its --help, and no other" {
    "$ROOT/packaging/slurm/seam-slurm" --help >help.txt
    grep -qw 'man seam-slurm' help.txt
    diff <(options_in <help.txt | grep -v '^--help') <(described seam-slurm.1)
}

@test "seam-schema(5) has the built-in layouts that --help lists, and no other" {
    layouts | grep -x stl
    diff <(layouts) <(sed -n '/^\.Ss Built-in layouts/,/^\.El/s/^\.It Cm //p' "$ROOT/man/seam-schema.5")
}

@test "the manual pages pass mandoc's lint" {
    command -v mandoc >/dev/null || skip "mandoc is not installed"
    mandoc -T lint "$ROOT"/man/*
}

@test "the pages and source files that the manual names are there" {
    cd "$ROOT"
    {
        sed -n 's/.*Sy \(seam[a-z-]*\) Ns (\(.\)).*/man\/\1.\2/p' man/*
        grep -ohP '(?<!/)\b(src|kernels|packaging|schemas|samples|tests|man|docs)/[A-Za-z0-9_./*-]*[a-z0-9*]' README.md docs/*.md
        grep -ohE '\]\([a-z]+\.(md|svg)' docs/*.md | sed 's/../docs\//'
        grep -oP '\x60\K(base|batch|cli|commands|cpu|cuda|engine|expression|formats|io|job|number|plan|program|schema)/[^\x60]+' docs/architecture.md | sed 's|^|src/|'
    } | sort -u | while read -r name; do
        compgen -G "$name" >/dev/null || echo "$name"
    done | diff /dev/null -
}

@test "the examples of the manual pages print what they show" {
    examples "$ROOT"/man/*
}

@test "the examples of the README and the docs print what they show" {
    examples "$ROOT/README.md" "$ROOT"/docs/{recipes,clusters,extending}.md
}

@test "the README's GPU example prints what its first example shows" {
    if ! has_gpu; then
        needs_pretend_gpu
        PATH=$SEAM_BUILD/pretend:$PATH
    fi
    ln -s "$ROOT/samples" samples
    sed -n 's|^build/\(seam .*--backend cuda\)|\1|p' "$ROOT/README.md" >example.sh
    bash example.sh >printed
    grep -qx south,2024-03-01T07:00Z,ok,14.4,0.3 printed
    grep -E '^(station|north|south),' "$ROOT/README.md" | diff - printed
}

@test "the examples of every --help run" {
    seam --help >seam.help
    for name in $(commands); do
        seam "$name" --help >"$name.help"
    done
    examples ./*.help >counts
    run -1 grep ': 0$' counts
}

@test "an example that is wrong, fails or is not run is caught" {
    # shellcheck disable=SC2016
    for block in 'console\n$ echo 1\n2' 'console\n$ false' 'console\n$ true\n```\nThen:\n```sh\nseam info'; do
        printf '\n```%b\n```\n' "$block" >page.md
        run -1 examples page.md
    done
    # shellcheck disable=SC2016
    printf '\n```console\n$ echo 1,2\n1,2\n```\n\n```sh\necho 1,3\n```\n' >page.md
    run -0 examples page.md
    run -1 examples --peer awk page.md
}

@test "the recipes give what uniq does" {
    equivalents_agree uniq
}

@test "the recipes give what awk does" {
    equivalents_agree awk
}

@test "the recipes give what Miller does" {
    equivalents_agree mlr
}

@test "the recipes give what pandas does" {
    equivalents_agree pandas
}
