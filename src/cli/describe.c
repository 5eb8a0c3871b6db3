/* `schema` and `info`: the commands that describe rather than compute. */
#include "cli/commands.h"

#include "cpu/machine.h"
#include "cuda/backend.h"
#include "record/schema.h"

bool run_schema(Arena *arena, Options *options, Error *err)
{
    NameList arguments = options->request.paths;
    if (arguments.count + !!options->schema_name + !!options->types != 1)
        return fail(err, ERROR_USAGE, "schema takes one layout: a JSON file, a built-in one's name, or -t");
    if (arguments.count)
        options->schema_name = arguments.names[0];
    if (!options_load_schema(arena, options, err))
        return false;
    if (options->schema_form == SCHEMA_JSON)
        return schema_print_json(options->request.schema, stdout, err);
    schema_print_table(arena, options->request.schema, stdout);
    return true;
}

bool run_info(Arena *arena, Options *options, Error *err)
{
    if (options->request.paths.count)
        return fail(err, ERROR_USAGE, "info takes no arguments");
    InstructionSet sets[MAX_INSTRUCTION_SETS];
    size_t count = machine_instruction_sets(sets);
    printf("cpu: threads %u, isa", machine_cores());
    for (size_t i = 0; i < count; i++)
        printf(" %s", sets[i].name);
    putchar('\n');
    Error why;
    const char *description;
    int device = 0;
    for (; cuda_describe_device(arena, device, &description, &why); device++)
        printf("cuda: device %d: %s\n", device, description);
    if (!device)
        printf("cuda: unavailable (%s)\n", why.message);
    return true;
}
