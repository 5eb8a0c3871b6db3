#!/usr/bin/env bats
# One build of seam works with the drivers and toolkits of CUDA 12 and later, wherever they are installed. The
# libraries are stand-ins unless a test's name says "real". `make test-cuda12` uses real ones.
# shellcheck disable=SC2030,SC2031 # each test has its own environment
load ../helpers/common

# The driver functions that seam calls, under the names that CUDA 12.0's cuda.h gives them. `driver` adds the rest.
DRIVER_12_0='cuInit cuGetErrorString cuDeviceGet cuDevicePrimaryCtxRetain
    cuDevicePrimaryCtxSetFlags_v2 cuCtxSetCurrent cuModuleUnload cuModuleGetFunction cuLaunchKernel cuMemAlloc_v2
    cuMemFree_v2 cuMemAllocHost_v2 cuMemFreeHost cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2
    cuMemsetD8Async cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize cuEventCreate cuEventDestroy_v2 cuEventRecord
    cuEventSynchronize cuEventElapsedTime'

setup() {
    [ -x "$SEAM_BUILD/tests/compile_kernel" ] || skip 'built without the CUDA Toolkit'
    ! is_sanitized || skip 'the plain build loads the same libraries'
    cd "$BATS_TEST_TMPDIR" || return
    export LD_LIBRARY_PATH=$PWD/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} SEAM_CACHE_DIR=$PWD/cache
    unset CUDA_HOME CUDA_PATH
}

# library FILE 'NAME...' C-LINE...: the named functions succeed and do nothing.
library() {
    mkdir -p "${1%/*}"
    # shellcheck disable=SC2086
    { printf 'int %s(void) { return 0; }\n' $2 && printf '%s\n' "${@:3}"; } | cc -shared -fPIC -x c -o "$1" -
}

# driver VERSION [CAPABILITY]: it has one GPU, by default an sm_90, and stops the run by printing the code it is given.
driver() {
    local minor=0 capability=${2:-90}
    [[ $1 != *.* ]] || minor=${1#*.}
    library loader/libcuda.so.1 "$DRIVER_12_0" '#include <stdio.h>' \
        "int cuDriverGetVersion(int *version) { *version = ${1%.*} * 1000 + $minor * 10; return 0; }" \
        'int cuDeviceGetCount(int *count) { *count = 1; return 0; }' \
        'int cuDeviceGetName(char *name) { sprintf(name, "Test GPU"); return 0; }' \
        'int cuDeviceTotalMem_v2(size_t *bytes) { *bytes = 1 << 30; return 0; }' \
        'int cuGetExportTable(void) { return 1; } /* NVRTC asks for this */' \
        "int cuDeviceGetAttribute(int *value, int key) { *value = key == 75 ? $capability / 10 : $capability % 10; return 0; }" \
        "${LOADING:-int cuModuleLoadData(void *module, const char *code) { puts(code); return 1; \}}"
}

# knowing CAPABILITY,...: prints the C of an NVRTC's list of GPUs.
knowing() {
    printf '%s\n' '#include <string.h>' "static const int known[] = {$1};" \
        'int nvrtcGetNumSupportedArchs(int *count) { *count = sizeof known / sizeof *known; return 0; }' \
        'int nvrtcGetSupportedArchs(int *out) { memcpy(out, known, sizeof known); return 0; }'
}

# nvrtc FOLDER VERSION [CAPABILITY,...]: its machine code is its own path and version. Its PTX also has the target.
nvrtc() {
    local minor=0
    [[ $2 != *.* ]] || minor=${2#*.}
    library "$1/libnvrtc.so.${2%.*}" 'nvrtcCreateProgram nvrtcDestroyProgram nvrtcGetErrorString
        nvrtcGetProgramLogSize nvrtcGetProgramLog' "$(knowing "${3:-90}")" '#include <stdio.h>' 'static char *target;' \
        "int nvrtcVersion(int *major, int *minor) { *major = ${2%.*}, *minor = $minor; return 0; }" \
        "int nvrtcCompileProgram(void *program, int count, char **options) { target = strchr(*options, '='); ${COMPILING-} return 0; }" \
        'int nvrtcGetCUBINSize(void *program, size_t *size) { *size = 99; return 0; }' \
        'int nvrtcGetPTXSize(void *program, size_t *size) { *size = 99; return 0; }' \
        "int nvrtcGetCUBIN(void *program, char *code) { strcpy(code, \"$1 $2\"); return 0; }" \
        "int nvrtcGetPTX(void *program, char *code) { sprintf(code, \"$1 $2 %s\", target + 1); return 0; }"
}

# Leaves seam only the NVRTCs that CUDA_HOME and CUDA_PATH name within the test's folder.
hide_other_nvrtcs() {
    cc -D_GNU_SOURCE -shared -fPIC -o only_nvrtc.so "$ROOT/tests/tools/only_nvrtc.c" -ldl
    export LD_PRELOAD=$PWD/only_nvrtc.so ONLY_NVRTC=$PWD
}

# link_real_nvrtc FOLDER
link_real_nvrtc() {
    mkdir -p "$1"
    find -L "$(<"$SEAM_BUILD/cuda-home")"/lib{,64}/ -maxdepth 2 -name 'libnvrtc*.so.*' -exec ln -sf -t "$1" {} + || true
}

# Leaves seam only the real NVRTC, behind a library that says that it knows no GPU after sm_80.
age_real_nvrtc() {
    link_real_nvrtc real
    local real=(real/libnvrtc.so.??)
    mkdir -p aged/lib
    ln -s "$PWD"/real/libnvrtc-builtins* aged/lib
    knowing 75,80 | cc -shared -fPIC -o "aged/lib/${real[0]#*/}" -x c - -x none -Wl,--no-as-needed,-rpath,"$PWD/real" "${real[0]}"
    hide_other_nvrtcs
    export CUDA_HOME=$PWD/aged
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

@test "the driver is asked for one work queue, unless the user has chosen" {
    unset CUDA_DEVICE_MAX_CONNECTIONS
    nvrtc loader 13
    LOADING='char *getenv(const char *); int cuModuleLoadData(void) { puts(getenv("CUDA_DEVICE_MAX_CONNECTIONS")); return 1; }' \
        driver 13
    loads 1
    CUDA_DEVICE_MAX_CONNECTIONS=4 loads 4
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

@test "the CSV kernels need no NVRTC if nvcc has built them, unless the driver refuses that code" {
    hide_other_nvrtcs
    nvrtc home/lib 13
    lines_of in.csv x 1
    # Of a fat binary, which starts with P, the driver prints only that.
    LOADING='int cuModuleLoadData(void *module, const char *code) { puts(*code == 80 ? "nvcc" : code); return 1; }' driver 13
    CUDA_HOME=$PWD/home refuses 3 cuModuleLoadData seam convert --backend cuda in.csv
    if [[ ! -x $(<"$SEAM_BUILD/cuda-home")/bin/nvcc || -z $(<"$SEAM_BUILD/cuda-archs") ]]; then
        [[ $(<.stdout) == 'home/lib 13' ]]
        return
    fi
    [[ $(<.stdout) == $'nvcc\nhome/lib 13' ]]
    LOADING='int cuModuleLoadData(void) { return 0; } int cuMemAllocHost_v2(void) { return 2; }' \
        DRIVER_12_0=${DRIVER_12_0/cuMemAllocHost_v2/} driver 13
    SEAM_CACHE_DIR=$PWD/empty refuses 3 cuMemAllocHost seam convert --backend cuda in.csv
}

@test "a command's kernels are compiled side by side, and once each even with nowhere to cache them" {
    hide_other_nvrtcs
    LOADING='int cuModuleLoadData(void) { return 0; } int cuMemAllocHost_v2(void) { return 2; }' \
        DRIVER_12_0=${DRIVER_12_0/cuMemAllocHost_v2/} driver 13
    # Each call waits up to 5 s for a second one to have begun, and prints whether it has.
    COMPILING="static _Atomic int begun; int usleep(unsigned); begun++;
        for (int i = 0; i < 5000 && begun < $(($(nproc) > 1 ? 2 : 1)); i++) usleep(1000);
        puts(begun < $(($(nproc) > 1 ? 2 : 1)) ? \"alone\" : \"beside\");" nvrtc home/lib 13
    job=(eval -e 'a=rolling_sum(x, 3) - rolling_sum(x, 4)' -t x:f64 --from bin --to bin /dev/null)
    [ "$(seam "${job[@]}" --dump-kernel | grep -c '^#define CHECKED')" = 3 ] # the two windows have one source
    CUDA_HOME=$PWD/home SEAM_CACHE_DIR=/dev/null/cache refuses 3 cuMemAllocHost seam "${job[@]}" --backend cuda
    [[ $(<.stdout) == $'beside\nbeside' ]]
}

@test "a real NVRTC that is outside the loader's path uses the builtins beside it" {
    link_real_nvrtc moved/lib
    driver 13
    CUDA_HOME=$PWD/moved LD_DEBUG=libs LD_DEBUG_OUTPUT=debug loads $'\177ELF*'
    grep "calling init: .*builtins" debug.* >builtins
    [[ $(<builtins) == *"$PWD/moved/lib/"* && $(wc -l <builtins) == 1 ]]
}

@test "an older NVRTC is taken where the newest has dropped the GPU, and the error names it where it is missing" {
    hide_other_nvrtcs
    driver 13 70
    nvrtc new/lib 13 75,90
    export CUDA_HOME=$PWD/new
    cause='NVRTC 13.0 cannot compile for this GPU and a driver for CUDA 13.0; set CUDA_HOME to a toolkit of CUDA 12, or'
    refuses 3 "Test GPU (sm_70): $cause" on_gpu
    [[ $(seam info) == *$'device 0: Test GPU, sm_70, 1024 MiB\n  compiler: none ('"$cause"* ]]
    nvrtc old/lib 12.9 70,90
    CUDA_HOME=$PWD/old loads 'old/lib 12.9'
    nvrtc new/lib 12.4 70,90
    SEAM_CACHE_DIR=$PWD/other loads 'new/lib 12.4'
    [[ $(seam info) == *'compiler: NVRTC 12.4, machine code for sm_70, driver for CUDA 13.0' ]]
}

@test "a GPU that is newer than every NVRTC gets PTX, but machine code from any NVRTC comes first" {
    hide_other_nvrtcs
    driver 12.8 120
    nvrtc home/lib 12.6 70,80,90
    export CUDA_HOME=$PWD/home
    loads 'home/lib 12.6 compute_90'
    [[ $(seam info) == *'compiler: NVRTC 12.6, PTX for compute_90, driver for CUDA 12.8' ]]
    CUDA_HOME='' loads 'home/lib 12.6 compute_90' # from the cache
    nvrtc path/lib 12.9 70,90,120
    SEAM_CACHE_DIR=$PWD/other CUDA_PATH=$PWD/path loads 'path/lib 12.9'
}

@test "PTX that is too new for the driver is neither compiled nor taken from a shared cache" {
    hide_other_nvrtcs
    nvrtc home/lib 12.9 90,100,120
    export CUDA_HOME=$PWD/home
    driver 12.9 101
    loads 'home/lib 12.9 compute_100'
    driver 12.8 101
    refuses 3 'NVRTC 12.9 cannot compile *driver for CUDA 12.8; set CUDA_HOME to a toolkit of CUDA 12.8' on_gpu
    nvrtc same/lib 12.8 90,100
    CUDA_HOME=$PWD/same loads 'same/lib 12.8 compute_100'
}

@test "a GPU before compute capability 7.0 is refused by name, and the CPU does the work" {
    driver 12 61
    nvrtc loader 12 61,70
    refuses 3 'Test GPU (sm_61): seam needs compute capability 7.0 or later; use --backend cpu' on_gpu
    printf '\1\4' | prints 'x_diff / 3' seam diff --backend cpu -t x:u8 --from bin --only --edge drop
}

@test "a real NVRTC's PTX keeps multiplying and adding apart, when the driver translates it too" {
    age_real_nvrtc
    driver 13.9
    refuses 3 cuModuleLoadData seam eval --backend cuda -t a:f64,b:f64 -e 'c=a * b + a' --from bin --to bin /dev/null
    grep -x '.target sm_80' .stdout
    grep -F mul.rn.f64 .stdout # with its rounding stated, it may not be fused
    run -1 grep -F fma. .stdout
}

@test "a real GPU runs a real NVRTC's PTX" {
    has_gpu || skip 'no GPU'
    [[ ! $(seam info) =~ device\ 0:[^$'\n']*\ sm_(7.|80), ]] || skip 'the GPU is too old to need PTX'
    age_real_nvrtc
    info=$(seam info)
    [[ $info != *'cannot compile for this GPU'* ]] || skip 'the driver is older than NVRTC'
    [[ $info == *'PTX for compute_80'* ]]
    { echo k,x && seq 300000 | sed s/^/a,/ && echo b,7; } >in.csv
    for _ in compiled cached; do
        prints 'k,row,length,x_sum / a,0,300000,45000150000 / b,300000,1,7' seam runs --backend cuda -k k --agg sum:x in.csv
    done
    seam scan --backend cuda -k k -f x in.csv | prints 'a,300000,45000150000 / b,7,7' tail -n 2
}
