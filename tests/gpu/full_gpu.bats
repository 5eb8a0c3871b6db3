#!/usr/bin/env bats
# A real GPU whose memory another process holds. That would break all other work on it, so run this file by itself:
#
#     SEAM_FILL_GPU=1 tests/run tests/gpu/full_gpu.bats
load ../helpers/common

# Takes all the memory of device 0. For each line that it reads, it gives back 128 MiB and answers.
hold_device() {
    "$PYTHON" -uc '
import ctypes, sys
cuda = ctypes.CDLL("libcuda.so.1")
context, held = ctypes.c_void_p(), []
assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == cuda.cuCtxSetCurrent(context) == 0
for size in (128 << 20, 2 << 20):
    while cuda.cuMemAlloc_v2(ctypes.byref(address := ctypes.c_uint64()), ctypes.c_size_t(size)) == 0:
        held.append(address)
print("full")
for address, _ in zip(held, sys.stdin):
    assert cuda.cuMemFree_v2(address) == 0
    print("freed")'
}

@test "as a full GPU empties, cuda says that it is out of memory until it works, and auto always works" {
    [ -n "${SEAM_FILL_GPU:-}" ] || skip "fills the GPU; set SEAM_FILL_GPU=1"
    has_gpu || skip "no GPU"
    { echo x && seq 3000000; } >in.csv
    # Its length makes auto try the GPU, and its bad row ends the run early.
    { cat in.csv && echo oops; } >vast.csv
    truncate -s 50G vast.csv
    { printf 'x,x_diff\n1,\n' && seq 2 3000000 | sed 's/$/,1/'; } >expected
    echo old >out.csv
    coproc hold_device 3>&-
    for ((step = 0; step < 32; step++)); do
        read -r -t 120 -u "${COPROC[0]}"
        refuses 1 'vast.csv:3000002: *"oops"' seam diff -f x --backend auto --threads 1 vast.csv
        cmp .stdout expected
        run seam diff -f x --backend cuda in.csv -o out.csv
        echo "with $((step * 128)) MiB free: $status $output"
        [ "$status" != 0 ] || break
        [[ $status == 3 && $output == 'seam: '*'out of memory'* && $(<out.csv) == old ]]
        echo >&"${COPROC[1]}"
    done
    [ "$step" -gt 0 ]
    cmp out.csv expected
}
