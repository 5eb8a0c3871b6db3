# differential OPTION...: runs tests/differential. For other seeds, or more cases:
#     DIFFERENTIAL_OPTIONS='--seed 7 --scale 5' tests/run tests/random
differential() {
    local options
    read -ra options <<<"${DIFFERENTIAL_OPTIONS:-}"
    "$PYTHON" -m differential "$@" "${options[@]}"
}
