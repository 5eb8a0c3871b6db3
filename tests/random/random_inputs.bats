#!/usr/bin/env bats
# Layouts, CSV, times and sizes: seeded random cases against the oracle in tests/differential.
load ../helpers/common
load ../helpers/differential

@test "commands agree with the oracle on random layouts, and convert goes there and back" {
    differential --group layouts
}

@test "commands agree with the oracle on typed and untyped CSV" {
    differential --group csv
}

@test "no length, batch size or thread count changes a result" {
    differential --group sizes
}

@test "commands agree with the oracle on timestamps and untyped times" {
    differential --group times
}

@test "local times, their parts and their multiples agree with zoneinfo" {
    differential --group zones
}
