#!/usr/bin/env bats
# Aggregates in all their forms: seeded random cases against the oracle in tests/differential/aggregates.
load ../helpers/common
load ../helpers/differential

@test "every aggregate agrees with the oracle in every form, on every type" {
    differential --group aggregates
}

@test "random nests of aggregates agree with the oracle in eval, compare, runs and scan" {
    differential --group nests
}

@test "random nests that look ahead without bound agree with the oracle, in memory and from the temporary file" {
    differential --group waits
}

@test "windows are right when wide, after huge values, and where a time falls or a sum overflows" {
    differential --group windows
}
