/* --before and --after: a record written out on the command line, as in a=1,tag="x,y". */
#include "plan/planner.h"

static bool read_value(Arena *arena, const char **cursor, const char **value, Error *err)
{
    if (**cursor != '"') {
        size_t length = strcspn(*cursor, ",");
        *value = arena_copy(arena, *cursor, length);
        *cursor += length;
        return true;
    }
    const char *start = *cursor;
    *value = text_unquote(arena, cursor);
    return (*value && (**cursor == ',' || !**cursor)) ||
           fail(err, ERROR_USAGE, "the quotes in %s do not enclose a whole value", quoted(start).text);
}

static bool read_fields(Planner *planner, const char *cursor, uint8_t *record, Buffer *text, bool *given, Error *err)
{
    do {
        const char *name, *value;
        FieldList fields = {0};
        if (!name_read(planner->arena, &cursor, "=,", &name, err))
            return false;
        if (*cursor++ != '=')
            return fail(err, ERROR_USAGE, "%s has no value; write NAME=VALUE", quoted(name).text);
        if (!read_value(planner->arena, &cursor, &value, err) ||
            !planner_find(planner, (NameList){&name, 1}, &fields, NULL, err))
            return false;
        for (size_t i = 0; i < fields.count; i++) {
            given[fields.items[i]] = true;
            if (!planner->reader->set_field(planner->reader, fields.items[i], value, record, text, err)) {
                error_in_column(err, planner->fields[fields.items[i]].name);
                return false;
            }
        }
    } while (*cursor++ == ',');
    return true;
}

static bool check_complete(const Planner *planner, int side, const bool *given, Error *err)
{
    for (size_t field = 0; field < planner->index.count; field++)
        if (planner->seen[field] & side && !given[field])
            return fail(err, ERROR_USAGE, "column %s is used, so it needs a value",
                        quoted(planner->fields[field].name).text);
    return true;
}

bool plan_given_record(Planner *planner, int side, GivenRecord *out, Error *err)
{
    const char *fields = side == SEEN_BEFORE ? planner->request->before : planner->request->after;
    size_t reach = side == SEEN_BEFORE ? planner->program->reach_before : planner->program->reach_after;
    if (!fields)
        return true;
    uint8_t *record = arena_alloc(planner->arena, 1, planner->reader->stride);
    bool *given = ARENA_NEW(planner->arena, bool, planner->index.count);
    Buffer text = {0};
    bool ok = read_fields(planner, fields, record, &text, given, err) &&
              (!reach || check_complete(planner, side, given, err));
    if (ok && reach)
        *out = (GivenRecord){record, (const uint8_t *)arena_copy(planner->arena, (const char *)text.data, text.size)};
    buffer_free(&text);
    if (!ok) {
        err->kind = ERROR_USAGE;
        error_prepend(err, "%s: ", side == SEEN_BEFORE ? "--before" : "--after");
    }
    return ok;
}
