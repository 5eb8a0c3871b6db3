#include "cpu/machine.h"

#include "cpu/quota.h"

#include <sched.h>
#include <sys/param.h>
#include <unistd.h>

bool machine_has_vectors(void)
{
#ifdef __x86_64__
    /* Every processor with these has BMI1, POPCNT and LZCNT too. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
#else
    return true;
#endif
}

size_t machine_instruction_sets(InstructionSet sets[MAX_INSTRUCTION_SETS])
{
    size_t count = 0;
    sets[count++] = (InstructionSet){"scalar", loops_scalar, fold_loops_scalar, gather_scalar};
#ifdef __x86_64__
    /* These must match the flags that the Makefile builds each set of loops with. */
    if (machine_has_vectors())
        sets[count++] = (InstructionSet){"avx2", loops_avx2, fold_loops_avx2, gather_avx2};
    if (count > 1 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        sets[count++] = (InstructionSet){"avx512", loops_avx512, fold_loops_avx512, gather_avx512};
#endif
    return count;
}

/* With its results, a batch should stay in the second-level cache from reading to writing. But each costs a few
 * thread wake-ups, which bound the rate of many cores. */
size_t machine_batch_bytes(void)
{
    long half_cache = sysconf(_SC_LEVEL2_CACHE_SIZE) / 2;
    return (size_t)MIN(MAX(half_cache, 256 << 10), 1 << 20);
}

unsigned machine_cores(void)
{
    cpu_set_t allowed;
    long cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    unsigned quota = quota_cores("/proc/self/cgroup", "/sys/fs/cgroup");
    return MIN((unsigned)cores, quota);
}
