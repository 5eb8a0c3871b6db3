#!/usr/bin/env bats
# What the Makefile prints, installs and runs side by side.
load ../helpers/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKEFLAGS MAKELEVEL MFLAGS CC CFLAGS V
    # shellcheck disable=SC2016
    lines_of probe.mk 'jobs: ; @echo $(filter -j%,$(MAKEFLAGS))'
}

in_tree() {
    make -C "$ROOT" --no-print-directory -f Makefile -f "$PWD/probe.mk" BUILD="$PWD/build" CUDA_HOME= "$@"
}

@test "make prints a short line for each file, the command with V=1, and nothing with -s" {
    object=$PWD/build/src/cli/main.o
    prints "  CC      $object" in_tree CC=true "$object"
    in_tree CC=true V=1 "$object" | grep -e "^true .* -c -o $object src/cli/main.c"
    in_tree CC=true -s "$object" | diff /dev/null -
}

@test "make uses every core, unless -j is given or the goals must run in order" {
    prints "-j$(nproc)" in_tree jobs
    prints -j37 in_tree -j37 jobs
    MAKEFLAGS=-j37 prints -j37 in_tree jobs
    prints '' in_tree clean jobs
}

@test "setup installs the packages of the tests, except beside a goal that only builds" {
    in_tree -n setup demo >demo.txt
    grep -w libcsv-dev demo.txt
    run -1 grep ' bats ' demo.txt
    in_tree -n setup test | grep 'libcsv-dev.* bats '
    in_tree -n setup | grep 'libcsv-dev.* bats '
}
