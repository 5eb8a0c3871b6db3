#!/usr/bin/env bats
# --by: seeded random cases against the oracle in tests/differential.
load ../helpers/common
load ../helpers/differential

@test "--by agrees with running each group alone and restoring the order" {
    differential --group by
}
