# Loaded by every test file: puts the build under test on PATH and starts each test in an empty folder.
bats_require_minimum_version 1.7.0
# A command that fails within a pipe fails the test. So never end a pipe early, as `head` and `grep -q` do.
set -o pipefail

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export HELPERS=$ROOT/tests/helpers PYTHONPATH=$ROOT/tests
export SEAM_BUILD=${SEAM_BUILD:-$ROOT/build}
export PYTHON=${PYTHON:-/usr/bin/python3}
export SEAM_CACHE_DIR=${SEAM_CACHE_DIR:-$BATS_SUITE_TMPDIR/kernels}
PATH=$SEAM_BUILD:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# lines_of FILE LINE...
lines_of() {
    printf '%s\n' "${@:2}" >"$1"
}

# prints 'a / b' COMMAND...: COMMAND succeeds and writes those lines, and nothing on standard error.
prints() {
    "${@:2}" >.stdout 2>.stderr || {
        cat .stderr
        return 1
    }
    diff <(printf '%s\n' "${1// \/ /$'\n'}") .stdout
    diff /dev/null .stderr
}

# refuses CODE PATTERN COMMAND...: COMMAND exits with CODE and one line that matches the glob `seam: *PATTERN*`.
refuses() {
    local code=0 message
    "${@:3}" >.stdout 2>.stderr || code=$?
    message=$(<.stderr)
    echo "exit $code: $message"
    [[ $code == "$1" && $message == "seam: "*$2* && $message != *$'\n'* ]]
}

is_sanitized() {
    [[ $SEAM_BUILD == */sanitized ]]
}

has_gpu() {
    [[ $(seam info) == *$'\ncuda: device'* ]]
}

needs_pretend_gpu() {
    [ -x "$SEAM_BUILD/pretend/seam" ] || skip "built without the CUDA Toolkit"
}

needs_memory_cap() {
    ! is_sanitized || skip "ASan maps more than the cap"
    [ "${SEAM_BACKEND:-}" != cuda ] || skip "CUDA maps more than the cap"
}

# repeated TEXT COUNT
repeated() {
    TEXT=$1 LC_ALL=C awk -v count="$2" 'BEGIN { while (count--) printf "%s", ENVIRON["TEXT"] }'
}

# instruction_sets: the values that --isa takes here.
instruction_sets() {
    seam info | sed -n 's/^cpu: .* isa //p'
}

# acl_of FILE: its entries, on one line.
acl_of() {
    getfacl -cnE "$1" | xargs
}
