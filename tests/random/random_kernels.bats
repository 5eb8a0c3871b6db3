#!/usr/bin/env bats
# The CUDA source that seam generates for random commands compiles. This needs no GPU.
load ../helpers/common
load ../helpers/differential

@test "the kernels of a sample of the cases compile" {
    [[ -x $SEAM_BUILD/tests/compile_kernel ]] || skip "built without the CUDA Toolkit"
    ! is_sanitized || skip "the plain build compiles the same kernels"
    # A nest of aggregates has many kernels, and takes seconds to compile.
    differential --compile-kernels --sample 28 --without aggregates --without nests --without waits --without windows
    differential --compile-kernels --sample 3 --group nests --group waits
}
