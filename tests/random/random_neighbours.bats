#!/usr/bin/env bats
# diff, flags and compare: seeded random cases against the oracle in tests/differential.
load ../helpers/common
load ../helpers/differential

@test "diff agrees with the oracle for every type, operation and neighbour" {
    differential --group diff
}

@test "flags agrees with the oracle for every kind of key" {
    differential --group flags
}

@test "compare agrees with the oracle for constants and every pair of types" {
    differential --group compare
}
