#include "plan/command.h"

#include <string.h>

const Keyword *keyword_find(const Keyword *keywords, const char *name)
{
    for (const Keyword *keyword = keywords; keyword->name; keyword++)
        if (strcmp(keyword->name, name) == 0)
            return keyword;
    return NULL;
}

const char *keywords_text(Arena *arena, const Keyword *keywords)
{
    const char *text = keywords->name;
    while ((++keywords)->name)
        text = arena_printf(arena, "%s|%s", text, keywords->name);
    return text;
}

bool command_may_name_result(const Command *command, const char *name)
{
    for (const char *const *fixed = command->result_names; fixed && *fixed; fixed++)
        if (strcmp(*fixed, name) == 0)
            return true;
    const char *suffix = strrchr(name, '_');
    return suffix && ((command->result_suffix && strcmp(suffix, command->result_suffix) == 0) ||
                      (command->usage.aggregates && keyword_find(command->usage.aggregates, suffix + 1)));
}
