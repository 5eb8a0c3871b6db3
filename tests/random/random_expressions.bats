#!/usr/bin/env bats
# Expressions: seeded random cases against the oracle in tests/differential.
load ../helpers/common
load ../helpers/differential

@test "expressions agree with the oracle in every option, and fail only where a bad value matters" {
    differential --group expressions
}

@test "readings of amounts, elapsed times and joined times agree with the oracle" {
    differential --group readings
}
