#include "cpu/machine.h"

#include <sched.h>
#include <unistd.h>

size_t machine_instruction_sets(InstructionSet sets[MAX_INSTRUCTION_SETS])
{
    size_t count = 0;
    sets[count++] = (InstructionSet){"scalar", loops_scalar};
#ifdef __x86_64__
    /* These must match the flags that the Makefile builds each set of loops with. */
    if (__builtin_cpu_supports("avx2"))
        sets[count++] = (InstructionSet){"avx2", loops_avx2};
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        sets[count++] = (InstructionSet){"avx512", loops_avx512};
#endif
    return count;
}

unsigned machine_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
    return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
}
