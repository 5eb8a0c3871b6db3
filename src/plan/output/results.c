#include "plan/output/results.h"

#include "plan/planner.h"

void planner_add_family(Planner *planner, FieldList fields, size_t family)
{
    for (size_t i = 0; i < fields.count; i++)
        *ARENA_PUSH(planner->arena, planner->results.items, planner->results.count) =
            (Result){fields.items[i], family, false};
}

void planner_name_result(Planner *planner, size_t field, size_t source, const char *suffix, size_t family)
{
    const char *name = planner->fields.leaves[source].name;
    planner->fields.leaves[field].name = suffix ? field_name_with_suffix(planner->arena, name, suffix) : name;
    *ARENA_PUSH(planner->arena, planner->results.items, planner->results.count) = (Result){field, family, false};
}

void planner_add_results(Planner *planner, Definition definition, const char *suffix, const FieldList *families)
{
    FieldList defined = planner_define(planner, definition, &definition.sources, 1);
    for (size_t i = 0; i < defined.count; i++)
        planner_name_result(planner, defined.items[i], definition.sources.items[i], suffix,
                            families && families->count ? families->items[i] : i);
}

void planner_add_result(Planner *planner, const char *name, Value value)
{
    Result result = {planner_define_value(planner, name, value), planner->results.count, false};
    *ARENA_PUSH(planner->arena, planner->results.items, planner->results.count) = result;
}
