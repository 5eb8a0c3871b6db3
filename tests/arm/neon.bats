#!/usr/bin/env bats
# For `make test-arm`, whose $SEAM_BUILD holds an aarch64 build under an emulator.
load ../helpers/common

@test "neon is listed and is the default, and scalar can be chosen" {
    seam info | grep '^cpu: .* isa scalar neon$'
    lines_of in.csv x 1 4
    seam diff --stats in.csv 2>&1 >/dev/null | grep '"neon"'
    seam diff --stats --isa scalar in.csv 2>&1 >/dev/null | grep '"scalar"'
    refuses 2 'cannot run "avx2"; it has scalar neon' seam diff --isa avx2 in.csv
}

@test "a sample of the differential cases agrees with the oracle" {
    read -ra options <<<"${DIFFERENTIAL_OPTIONS---sample 60}"
    "$PYTHON" -m differential "${options[@]}"
}
