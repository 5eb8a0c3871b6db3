#include "cuda/code/compiler.h"

#include "base/embed.h"
#include "cuda/api.h"
#include "cuda/code/cache.h"
#include "cuda/code/nvrtc_search.h"

#include <pthread.h>
#include <stdlib.h>

/* clang-format off */
#define KERNEL_HEADERS(X) \
    X(math, exponential, h) X(math, pair, h) X(math, polar, h) X(math, portable, h) X(math, tables, h) \
    X(math, trigonometric, h) X(value, math_operations, h) X(value, rounding, h) \
    X(value, folds, h) X(value, half, h) X(value, number_functions, h) X(value, number_math, h) \
    X(value, operations, h) X(value, scalar_types, h) X(value, sums, h) X(value, values, h) \
    X(value, quantile, h) X(value, statistics, h) X(value, calendar, h) X(value, zone, h) \
    X(value, time_operations, h) X(value, set, h) X(value, texts, h) \
    X(text, cell_text, h) X(text, null_set, h) X(text, digit_words, h) X(text, float_format, h) X(text, nearest_float, h) \
    X(text, parse_number, h) X(text, parse_time, h) X(text, parse_value, h) X(text, powers_of_ten, h) \
    X(text, print_number, h) X(text, print_time, h) X(text, print_value, h) X(text, scan_decimal, h) \
    X(text, shortest_decimal, h) \
    X(device, csv, cuh) X(device, csv_launch, h) X(device, csv_parse, h) X(device, csv_writer, h) \
    X(device, csv_print, h) X(device, csv_rows, h) X(device, fields, cuh) X(device, fold_arrays, cuh) \
    X(device, fold_tile, cuh) X(device, launch, h) X(device, memory, cuh) X(device, prefix, cuh) \
    X(device, reduce_tile, cuh) X(device, runs, cuh) X(device, tile, cuh) X(device, tuple, cuh) \
    X(device, encode_tile, cuh) X(device, recurrence_launch, h) X(device, recurrence, cuh) \
    X(device, window_launch, h) X(device, window_rows, cuh) X(device, window, cuh) X(device, quantile, cuh)
/* clang-format on */

#define PATH(folder, name, extension) "kernels/" #folder "/" #name "." #extension
#define EMBED(folder, name, extension) EMBED_FILE(kernel_##folder##_##name, PATH(folder, name, extension));
#define CONTENTS(folder, name, extension) kernel_##folder##_##name,
#define FILE_NAME(folder, name, extension) PATH(folder, name, extension),

KERNEL_HEADERS(EMBED)

static const char *const headers[] = {KERNEL_HEADERS(CONTENTS)};
static const char *const header_names[] = {KERNEL_HEADERS(FILE_NAME)};

/* Fused multiply-adds would round differently from the CPU. */
#define COMMON_OPTIONS "--std=c++17", "--fmad=false", "--device-int128"

static bool fetch_code(Arena *arena, nvrtcProgram program, nvrtcResult result, bool is_ptx, STRING *code, Error *err)
{
    size_t size = 0;
    if (result == NVRTC_SUCCESS)
        result = (is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &size);
    if (result == NVRTC_SUCCESS) {
        char *bytes = arena_alloc(arena, size, 1); /* the size of PTX counts its NUL, which the driver needs */
        *code = (STRING){(const U8 *)bytes, size};
        result = (is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, bytes);
    }
    if (result == NVRTC_SUCCESS)
        return true;
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    char *log = arena_alloc(arena, size + 1, 1);
    nvrtc.nvrtcGetProgramLog(program, log);
    return fail(err, ERROR_SYSTEM, "the kernel did not compile (%s): %s", nvrtc.nvrtcGetErrorString(result), log);
}

/* Machines with different drivers may share a cache. Machine code depends on the driver's major version, and PTX on
 * its whole version. */
static const char *cache_key(Arena *arena, const char *source, const char *architecture, bool is_ptx)
{
    static const char *const options[] = {COMMON_OPTIONS};
    const char *start =
        arena_printf(arena, "%d %s %s", is_ptx ? driver_version : driver_version / 1000, architecture, source);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        start = arena_printf(arena, "%s %s", start, options[i]);
    size_t size = strlen(start) + 1;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        size += strlen(headers[i]);
    char *key = arena_alloc(arena, size, 1), *end = stpcpy(key, start);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        end = stpcpy(end, headers[i]);
    return key;
}

/* The kernels that this process has got so far. They must not be compiled again where the cache cannot be written. */
typedef struct Compiled {
    const struct Compiled *earlier;
    const char *source, *architecture;
    STRING code;
} Compiled;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for `latest`, `lasting` and the choice of NVRTC */
static const Compiled *latest;
static Arena lasting;

static STRING recall(const char *source, const char *architecture)
{
    pthread_mutex_lock(&lock);
    const Compiled *kernel = latest;
    pthread_mutex_unlock(&lock);
    while (kernel && (strcmp(kernel->source, source) != 0 || strcmp(kernel->architecture, architecture) != 0))
        kernel = kernel->earlier;
    return kernel ? kernel->code : (STRING){0};
}

static void remember(const Arena *arena, const char *source, const char *architecture, STRING code)
{
    pthread_mutex_lock(&lock);
    lasting.exhausted = arena->exhausted;
    Compiled *kernel = ARENA_NEW(&lasting, Compiled, 1);
    *kernel = (Compiled){latest,
                         arena_copy(&lasting, source, strlen(source)),
                         arena_copy(&lasting, architecture, strlen(architecture)),
                         {(const U8 *)arena_copy(&lasting, (const char *)code.bytes, code.length), code.length}};
    latest = kernel;
    pthread_mutex_unlock(&lock);
}

/* Threads that compile side by side do so for one GPU, so none changes `nvrtc` while another uses it. */
static bool load_nvrtc_for(const char *architecture, NvrtcChoice *choice, Error *err)
{
    static int served = -1; /* the capability that `chosen` is for */
    static NvrtcChoice chosen;
    int capability = (int)strtol(architecture + strlen("sm_"), NULL, 10);
    pthread_mutex_lock(&lock);
    bool is_loaded = served == capability || nvrtc_load(capability, &chosen, err);
    served = is_loaded ? capability : -1;
    *choice = chosen;
    pthread_mutex_unlock(&lock);
    return is_loaded;
}

static bool run_nvrtc(Arena *arena, const char *source, const char *architecture, STRING *code, Error *err)
{
    NvrtcChoice choice;
    if (!load_nvrtc_for(architecture, &choice, err))
        return false;
    const char *options[] = {
        arena_printf(arena, "--gpu-architecture=%s_%d", choice.makes_ptx ? "compute" : "sm", choice.capability),
        COMMON_OPTIONS};
    nvrtcProgram program = NULL;
    nvrtcResult result =
        nvrtc.nvrtcCreateProgram(&program, source, "seam.cu", COUNT_OF(headers), headers, header_names);
    if (result == NVRTC_SUCCESS)
        result = nvrtc.nvrtcCompileProgram(program, COUNT_OF(options), options);
    bool compiled = fetch_code(arena, program, result, choice.makes_ptx, code, err);
    nvrtc.nvrtcDestroyProgram(&program);
    if (compiled)
        cache_store(arena, cache_key(arena, source, architecture, choice.makes_ptx), *code);
    return compiled;
}

bool compile_kernel(Arena *arena, const char *source, const char *architecture, STRING *code, Error *err)
{
    *code = recall(source, architecture);
    if (code->bytes)
        return true;
    *code = cache_find(arena, cache_key(arena, source, architecture, false));
    if (!code->bytes)
        *code = cache_find(arena, cache_key(arena, source, architecture, true));
    if (!code->bytes && !run_nvrtc(arena, source, architecture, code, err))
        return false;
    remember(arena, source, architecture, *code);
    return true;
}

const char *compiler_describe(Arena *arena, const char *architecture)
{
    NvrtcChoice choice;
    Error why;
    if (!load_nvrtc_for(architecture, &choice, &why))
        return arena_printf(arena, "none (%s)", why.message);
    return arena_printf(arena, "NVRTC %d.%d, %s_%d, driver for CUDA %d.%d", choice.major, choice.minor,
                        choice.makes_ptx ? "PTX for compute" : "machine code for sm", choice.capability,
                        driver_version / 1000, driver_version % 1000 / 10);
}
