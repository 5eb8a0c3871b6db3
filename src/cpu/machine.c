#include "cpu/machine.h"

#include <sys/param.h>
#include <unistd.h>

#define SET_NAMED(name, vectors)                                                                                       \
    {                                                                                                                  \
#name, loops_##name, fold_loops_##name, gather_##name, vectors                                                 \
    }

/* SETS lists the instruction sets that sets.mk builds. A processor that runs one also runs the earlier ones. */
#if defined(__x86_64__)

static const InstructionSet SETS[] = {SET_NAMED(scalar, false), SET_NAMED(avx2, true), SET_NAMED(avx512, true)};

/* The features tested must match the flags in sets.mk. Every processor with AVX2, BMI2 and PCLMUL has BMI1, POPCNT and
 * LZCNT too. */
static size_t usable_sets(void)
{
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("fma");
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return has_avx2 ? 2 + has_avx512 : 1;
}

#elif defined(__aarch64__)

static const InstructionSet SETS[] = {SET_NAMED(scalar, false), SET_NAMED(neon, true)};

static size_t usable_sets(void)
{
    return 2;
}

#else

static const InstructionSet SETS[] = {SET_NAMED(scalar, false)};

static size_t usable_sets(void)
{
    return 1;
}

#endif

bool machine_has_vectors(void)
{
    return usable_sets() > 1;
}

bool machine_has_vbmi2(void)
{
#ifdef __x86_64__
    return usable_sets() == MAX_INSTRUCTION_SETS && __builtin_cpu_supports("avx512vbmi2");
#else
    return false;
#endif
}

size_t machine_instruction_sets(InstructionSet sets[MAX_INSTRUCTION_SETS])
{
    size_t count = usable_sets();
    memcpy(sets, SETS, count * sizeof *sets);
    return count;
}

/* With its results, a batch should stay in the second-level cache from reading to writing. But each batch costs a few
 * thread wake-ups, which bound the rate of many cores. */
size_t machine_batch_bytes(void)
{
    long half_cache = sysconf(_SC_LEVEL2_CACHE_SIZE) / 2;
    return (size_t)MIN(MAX(half_cache, 256 << 10), 1 << 20);
}
