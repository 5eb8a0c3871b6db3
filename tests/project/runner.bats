#!/usr/bin/env bats
# tests/run reports what happened, and fails when it should.
load ../helpers/common

# sample TITLE:BODY...: writes sample.bats.
sample() {
    for test in "$@"; do
        printf '%s "%s" {\n%s\n}\n' @test "${test%%:*}" "${test#*:}"
    done >sample.bats
}

# run_sample [VARIABLE=VALUE...]: in an environment free of the outer run's settings.
run_sample() {
    env -i PATH="${PATH#*"$BATS_LIBEXEC":}" "$@" "$ROOT/tests/run" sample.bats
}

@test "skips are summed up in one line for each reason" {
    sample a:true 'b:skip "no moon"' 'c:skip "no sun"' 'd:skip "no moon"'
    prints '   2 skipped: no moon /    1 skipped: no sun / 1 passed, 0 failed, 3 skipped' run_sample
}

@test "a failed test, or a file that cannot be read, fails the run" {
    sample a:true 'b:echo clue && false'
    run -1 run_sample
    [[ $output == 'FAILED sample.bats: b'*clue*'1 passed, 1 failed, 0 skipped' ]]
    echo 'if then' >>sample.bats
    run -1 run_sample
    [[ $output == *'0 passed, 1 failed, 0 skipped' ]]
}

@test "a skip fails the run if its reason is not on the list" {
    sample a:true 'b:skip "no moon"' 'c:skip "no sun"'
    lines_of allowed '# A comment.' 'no moon'
    run -1 run_sample ALLOWED_SKIPS=allowed
    [[ $output == 'FAILED sample.bats: c'*'no sun'*'1 passed, 1 failed, 1 skipped' ]]
    echo 'no sun' >>allowed
    run -0 run_sample ALLOWED_SKIPS=allowed
}

@test "a test that is listed as different must exist and fail" {
    sample a:true b:false
    lines_of listed 'sample.bats: b'
    prints '   1 differ, as listed / 1 passed, 0 failed, 0 skipped' run_sample MUST_FAIL=listed
    lines_of listed 'sample.bats: '{a,b,gone}
    run -1 run_sample MUST_FAIL=listed
    [[ $output == *'sample.bats: a'*'It passes'*'sample.bats: gone'*'No such test'*'0 passed, 2 failed, 0 skipped' ]]
}
