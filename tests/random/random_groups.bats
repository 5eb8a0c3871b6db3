#!/usr/bin/env bats
# --by: seeded random cases against the oracle in tests/differential.
load ../helpers/common
load ../helpers/differential

@test "--by agrees with running each group alone and restoring the order" {
    ! is_sanitized || DIFFERENTIAL_OPTIONS+=' --sample 20'
    differential --group by
}
