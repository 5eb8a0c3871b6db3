#!/usr/bin/env bats
# runs and scan: seeded random cases against the oracle in tests/differential.
load ../helpers/common
load ../helpers/differential

@test "runs agrees with the oracle for every aggregate, type and kind of boundary" {
    differential --group runs
}

@test "scan agrees with the oracle for every operation and type, and undoes diff" {
    differential --group scan
}

@test "runs and scans carry their totals across many tiles and batches" {
    differential --group long_runs
}

@test "a user's operators and recurrences agree with plain loops" {
    differential --group operators
}
