#!/usr/bin/env bats
# The lint of includes and of folders' sizes, on small made-up trees.
load ../helpers/common

# includes FILE HEADER: makes both files, and the first includes the second.
includes() {
    mkdir -p "${1%/*}" "${2%/*}"
    touch "$2"
    echo "#include \"${2#src/}\"" >>"$1"
}

lint() {
    find src kernels -type f | "$PYTHON" "$ROOT/.ci/check_folders.py"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    includes src/cli/main.c kernels/value/values.h
}

# objects MESSAGE FILE HEADER: that include alone fails the lint.
objects() {
    includes "$2" "$3"
    run -1 lint
    [ "$output" = "$2:1: $3 $1" ]
    rm "$2" "$3"
}

@test "includes may point down, or stay within a folder and its subfolders" {
    includes src/engine/run.c src/engine/group/table.h
    includes src/formats/table.c src/formats/csv/format.h
    includes src/formats/csv/chunks/cut.c src/formats/csv/reader.h
    includes src/formats/csv/reader.c src/formats/text/cells.h
    lint
}

@test "includes may not point up or sideways, however they are spelled" {
    objects 'is not below src/base' src/base/error.c src/cli/help.h
    objects 'is not below src/engine' src/engine/group/table.c src/plan/plan.h
    objects 'is not below src/cpu' src/cpu/loops.c src/cuda/api.h
    objects 'is not below kernels/value' kernels/value/fold.h kernels/device/tile.cuh
    touch src/cli/help.h
    for spelling in '"../cli/help.h"' '<cli/help.h>' '"src/cli/help.h"'; do
        echo "#  include $spelling" >src/base/error.c
        run -1 lint
        [ "$output" = 'src/base/error.c:1: src/cli/help.h is not below src/base' ]
    done
}

@test "a format's headers are private, but for the one that the table includes" {
    objects 'is private to src/formats/csv' src/plan/input.c src/formats/csv/format.h
    objects 'is private to src/formats/csv' src/formats/table.c src/formats/csv/reader.h
    objects 'is private to src/formats/csv' src/formats/npy/reader.c src/formats/csv/chunks/cut.h
}

@test "a new folder needs a place in the order" {
    mkdir src/novel
    touch src/novel/idea.c
    run -1 lint
    [ "$output" = 'src/novel/idea.c: its folder has no place in the order' ]
}

@test "a folder may have 25 files, and no more" {
    touch src/cli/{2..25}.c
    lint
    touch src/cli/26.c
    run -1 lint
    [[ $output == 'src/cli: 26 files'* ]]
}
