#include "cuda/compiler.h"

#include "base/embed.h"
#include "cuda/api.h"
#include "cuda/cache.h"

/* clang-format off */
#define KERNEL_HEADERS(X) \
    X(values, h) X(half, h) X(number_math, h) X(number_functions, h) X(operations, h) X(sums, h) X(folds, h) X(launch, h) \
    X(memory, cuh) X(tile, cuh) X(fields, cuh) X(runs, cuh) X(prefix, cuh) X(fold_tile, cuh) X(reduce_tile, cuh) X(fold_arrays, cuh) \
    X(scalar_types, h) X(powers_of_ten, h) X(digit_words, h) X(float_format, h) \
    X(scan_decimal, h) X(nearest_float, h) X(parse_number, h) X(parse_value, h) X(parse_time, h) \
    X(shortest_decimal, h) X(print_number, h) X(print_value, h) X(print_time, h) \
    X(cell_text, h) X(csv_launch, h) X(csv_pen, h) X(csv_rows, h) X(csv_parse, h) X(csv_print, h) X(csv, cuh)
/* clang-format on */

#define EMBED(name, extension) EMBED_FILE(kernel_header_##name, "kernels/" #name "." #extension);
#define CONTENTS(name, extension) kernel_header_##name,
#define FILE_NAME(name, extension) #name "." #extension,

KERNEL_HEADERS(EMBED)

static const char *const headers[] = {KERNEL_HEADERS(CONTENTS)};
static const char *const header_names[] = {KERNEL_HEADERS(FILE_NAME)};

static bool fetch_code(Arena *arena, nvrtcProgram program, nvrtcResult result, STRING *cubin, Error *err)
{
    size_t size = 0;
    if (result == NVRTC_SUCCESS && (result = nvrtc.nvrtcGetCUBINSize(program, &size)) == NVRTC_SUCCESS) {
        char *code = arena_alloc(arena, size, 1);
        *cubin = (STRING){(const U8 *)code, size};
        result = nvrtc.nvrtcGetCUBIN(program, code);
    }
    if (result == NVRTC_SUCCESS)
        return true;
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    char *log = arena_alloc(arena, size + 1, 1);
    nvrtc.nvrtcGetProgramLog(program, log);
    return fail(err, ERROR_SYSTEM, "the kernel did not compile (%s): %s", nvrtc.nvrtcGetErrorString(result), log);
}

bool compile_kernel(Arena *arena, const char *source, const char *architecture, STRING *cubin, Error *err)
{
    /* Fused multiply-adds would round differently from the CPU. */
    const char *options[] = {arena_printf(arena, "--gpu-architecture=%s", architecture), "--std=c++17", "--fmad=false",
                             "--device-int128"};
    /* Machines with different drivers may share a cache. */
    const char *key = arena_printf(arena, "%d %s", driver_major, source);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        key = arena_printf(arena, "%s %s", key, options[i]);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        key = arena_printf(arena, "%s%s", key, headers[i]);
    *cubin = cache_find(arena, key);
    if (cubin->bytes)
        return true;
    if (!nvrtc_load(err))
        return false;
    nvrtcProgram program = NULL;
    nvrtcResult result =
        nvrtc.nvrtcCreateProgram(&program, source, "seam.cu", COUNT_OF(headers), headers, header_names);
    if (result == NVRTC_SUCCESS)
        result = nvrtc.nvrtcCompileProgram(program, COUNT_OF(options), options);
    bool compiled = fetch_code(arena, program, result, cubin, err);
    nvrtc.nvrtcDestroyProgram(&program);
    if (compiled)
        cache_store(arena, key, *cubin);
    return compiled;
}
