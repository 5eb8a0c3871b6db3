#!/usr/bin/env bats
# One build of seam works with the drivers and toolkits of CUDA 12 and later, wherever they are installed. Only the
# last test loads a real NVRTC; the other libraries are stand-ins. `make test-cuda12` uses real ones.
load ../helpers/common

# The driver functions that seam calls, under the names that CUDA 12.0's cuda.h gives them.
DRIVER_12_0='cuInit cuGetErrorString cuDeviceGet cuDeviceGetName cuDeviceTotalMem_v2 cuDevicePrimaryCtxRetain
    cuDevicePrimaryCtxSetFlags_v2 cuCtxSetCurrent cuModuleUnload cuModuleGetFunction cuLaunchKernel cuMemAlloc_v2
    cuMemFree_v2 cuMemAllocHost_v2 cuMemFreeHost cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2
    cuMemsetD8Async cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize cuEventCreate cuEventDestroy_v2 cuEventRecord
    cuEventElapsedTime'

setup() {
    [ -x "$SEAM_BUILD/tests/compile_kernel" ] || skip 'built without the CUDA Toolkit'
    ! is_sanitized || skip 'the plain build loads the same libraries'
    cd "$BATS_TEST_TMPDIR" || return
    export LD_LIBRARY_PATH=$PWD/loader SEAM_CACHE_DIR=$PWD/cache
    unset CUDA_HOME CUDA_PATH
}

# library FILE 'NAME...' C-LINE...: the named functions succeed and do nothing.
library() {
    mkdir -p "${1%/*}"
    # shellcheck disable=SC2086
    { printf 'int %s(void) { return 0; }\n' $2 && printf '%s\n' "${@:3}"; } | cc -shared -fPIC -x c -o "$1" -
}

# driver MAJOR: makes a stand-in driver with one sm_90 GPU. Asked to load GPU code, it prints that code and fails.
driver() {
    library loader/libcuda.so.1 "$DRIVER_12_0" '#include <stdio.h>' \
        "int cuDriverGetVersion(int *version) { *version = $1 * 1000; return 0; }" \
        'int cuDeviceGetCount(int *count) { *count = 1; return 0; }' \
        'int cuGetExportTable(void) { return 1; } /* NVRTC asks for this */' \
        'int cuDeviceGetAttribute(int *value, int attribute) { *value = attribute == 75 ? 9 : 0; return 0; }' \
        'int cuModuleLoadData(void *module, const char *code) { puts(code); return 1; }'
}

# nvrtc FOLDER MAJOR: makes a stand-in NVRTC. The "GPU code" that it compiles is the text "FOLDER MAJOR".
nvrtc() {
    library "$1/libnvrtc.so.$2" 'nvrtcCreateProgram nvrtcCompileProgram nvrtcDestroyProgram nvrtcGetErrorString
        nvrtcGetProgramLogSize nvrtcGetProgramLog' '#include <string.h>' \
        "int nvrtcVersion(int *major, int *minor) { *major = $2, *minor = 0; return 0; }" \
        'int nvrtcGetCUBINSize(void *program, size_t *size) { *size = 99; return 0; }' \
        "int nvrtcGetCUBIN(void *program, char *code) { strcpy(code, \"$1 $2\"); return 0; }"
}

on_gpu() {
    seam diff --backend cuda --wrap -t x:u8 --to bin --from bin /dev/null
}

# loads GLOB: the GPU code that seam gives the driver matches GLOB.
loads() {
    refuses 3 cuModuleLoadData on_gpu
    cat .stdout
    # shellcheck disable=SC2053
    [[ $(<.stdout) == $1 ]]
}

@test "NVRTC is the newest whose code the driver runs, even where both drivers share a cache" {
    nvrtc loader 12
    nvrtc loader 13
    driver 13
    loads 'loader 13'
    driver 12
    loads 'loader 12'
    driver 11
    refuses 3 'driver is for CUDA 11' on_gpu
}

@test "CUDA_HOME and CUDA_PATH come before the loader's path, whatever their version" {
    export SEAM_CACHE_DIR=/dev/null/cache
    driver 13
    nvrtc loader 13
    nvrtc home/lib64 12
    nvrtc path/lib 13
    CUDA_HOME=$PWD/home CUDA_PATH=$PWD/path loads 'home/lib64 12'
    CUDA_HOME=$PWD/nowhere CUDA_PATH=$PWD/path loads 'path/lib 13'
    CUDA_HOME='' loads 'loader 13'
}

@test "a real NVRTC that is outside the loader's path uses the builtins beside it" {
    toolkit=$(<"$SEAM_BUILD/cuda-home")
    mkdir -p moved/lib
    find -L "$toolkit"/lib{,64}/ -maxdepth 2 -name 'libnvrtc*.so.*' -exec ln -sf -t moved/lib {} + || true
    driver 13
    CUDA_HOME=$PWD/moved LD_DEBUG=libs LD_DEBUG_OUTPUT=debug loads $'\177ELF*'
    grep "calling init: .*builtins" debug.* >builtins
    [[ $(<builtins) == *"$PWD/moved/lib/"* && $(wc -l <builtins) == 1 ]]
}
