# differential OPTION...: runs tests/differential. For other seeds, or more cases:
#     DIFFERENTIAL_OPTIONS='--seed 7 --scale 5' tests/run tests/random
differential() {
    local options
    read -ra options <<<"${DIFFERENTIAL_OPTIONS:-}"
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=1:malloc_context_size=30 "$PYTHON" -m differential "$@" "${options[@]}"
}
