#include "commands/table.h"

#include <string.h>

const Command *const commands[] = {
    &diff_command, &flags_command, &compare_command, &runs_command,
    &scan_command, &eval_command,  &convert_command, NULL,
};

const Command *command_find(const char *name)
{
    for (const Command *const *command = commands; *command; command++)
        if (strcmp((*command)->usage.name, name) == 0)
            return *command;
    return NULL;
}
