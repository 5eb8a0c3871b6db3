#!/usr/bin/env bats
# --asof and --every on seeded random inputs. For more cases, or others: JOIN_CASES=5000 JOIN_SEED=7
load ../helpers/common

@test "--asof agrees with pandas.merge_asof" {
    "$PYTHON" "$BATS_TEST_DIRNAME/random_joins.py" asof "$SEAM_BUILD"
}

@test "--every agrees with a grid made with fractions" {
    "$PYTHON" "$BATS_TEST_DIRNAME/random_joins.py" every "$SEAM_BUILD"
}
