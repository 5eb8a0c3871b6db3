#include "plan/command.h"

#include "expression/aggregate_table.h"

#include <string.h>

const Keyword *keyword_find(const Keyword *keywords, const char *name)
{
    for (const Keyword *keyword = keywords; keyword->name; keyword++)
        if (strcmp(keyword->name, name) == 0)
            return keyword;
    return NULL;
}

/* `own`, and then the aggregates of one argument that have `form`, a whole-run form and another name. */
static const Keyword *with_aggregates(Arena *arena, const Keyword *own, AggregateForm form)
{
    Keyword *keywords = NULL;
    size_t count = 0;
    for (const Keyword *keyword = own; keyword->name; keyword++)
        *ARENA_PUSH(arena, keywords, count) = *keyword;
    for (const Aggregate *each = aggregates; each->name; each++)
        if (each->forms & form && aggregate_is_simple(each, FORM_RUN) && !keyword_find(own, each->name))
            *ARENA_PUSH(arena, keywords, count) = (Keyword){each->name, AGGREGATE_MEANING + (int)(each - aggregates)};
    *ARENA_PUSH(arena, keywords, count) = (Keyword){0};
    return keywords;
}

const Keyword *usage_ops(Arena *arena, const Usage *usage)
{
    return usage->has_aggregate_ops ? with_aggregates(arena, usage->ops, FORM_RUNNING) : usage->ops;
}

const Keyword *aggregate_keywords(Arena *arena)
{
    return with_aggregates(arena, &(Keyword){0}, FORM_RUN);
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
                      (command->usage.takes_agg && aggregate_find(suffix + 1)));
}
