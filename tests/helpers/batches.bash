# in_any_batches 'a / b' ARGUMENT...: seam prints those lines, wherever its batches are cut.
in_any_batches() {
    local rows
    for rows in 1 2 1000; do
        prints "$1" seam "${@:2}" --batch-rows "$rows" || return
    done
}
