#!/usr/bin/env bats
# Seeded random cases against the oracle in differential/. For other seeds, or more cases:
#     DIFFERENTIAL_OPTIONS='--seed 7 --scale 5' bats tests/differential.bats

load common

differential() {
    local options
    read -ra options <<<"${DIFFERENTIAL_OPTIONS:-}"
    PYTHONPATH=$BATS_TEST_DIRNAME "$PYTHON" -m differential "$@" "${options[@]}"
}

@test "diff agrees with the oracle for every type, operation and neighbour" {
    differential --group diff
}

@test "flags agrees with the oracle for every kind of key" {
    differential --group flags
}

@test "compare agrees with the oracle for constants and every pair of types" {
    differential --group compare
}

@test "commands agree with the oracle on random layouts, and convert goes there and back" {
    differential --group layouts
}

@test "commands agree with the oracle on typed and untyped CSV" {
    differential --group csv
}

@test "no length, batch size or thread count changes a result" {
    differential --group sizes
}

@test "expressions agree with the oracle in every option, and fail only where a bad value matters" {
    differential --group expressions
}

@test "runs agrees with the oracle for every aggregate, type and kind of boundary" {
    differential --group runs
}

@test "scan agrees with the oracle for every operation and type, and undoes diff" {
    differential --group scan
}

@test "runs and scans carry their totals across many tiles and batches" {
    differential --group long_runs
}

@test "commands agree with the oracle on timestamps and untyped times" {
    differential --group times
}

@test "--by agrees with running each group alone and restoring the order" {
    ! is_sanitized || DIFFERENTIAL_OPTIONS+=' --sample 20'
    differential --group by
}

@test "the kernels of a sample of the cases compile" {
    [[ -x $SEAM_BUILD/tests/compile_kernel ]] || skip "compile_kernel is not built: it needs the CUDA Toolkit"
    ! is_sanitized || skip "the plain build compiles the same kernels"
    differential --compile-kernels --sample 24
}
