/* `info`: what there is to run on. */
#include "cli/commands.h"

#include "base/cores.h"
#include "base/utf8.h"
#include "cpu/machine.h"
#include "cuda/backend.h"

bool run_info(Arena *arena, Options *options, Error *err)
{
    if (options->job.request.input.paths.count)
        return fail(err, ERROR_USAGE, "info takes no arguments");
    InstructionSet sets[MAX_INSTRUCTION_SETS];
    size_t count = machine_instruction_sets(sets);
    printf("cpu: threads %u, isa", machine_cores());
    for (size_t i = 0; i < count; i++)
        printf(" %s", sets[i].name);
    putchar('\n');
    Error why;
    DeviceDescription description;
    int device = 0;
    for (; cuda_describe_device(arena, device, &description, &why); device++)
        printf("cuda: device %d: %s\n  compiler: %s\n", device, description.device, description.compiler);
    if (!device) {
        utf8_print(arena_printf(arena, "cuda: unavailable (%s)", why.message), stdout); /* it may quote a path */
        putchar('\n');
    }
    return true;
}
