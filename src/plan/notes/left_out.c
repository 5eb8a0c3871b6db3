#include "plan/notes/left_out.h"

#include "base/utf8.h"
#include "plan/planner.h"

enum { MAX_NOTED_COLUMNS = 3, MAX_LISTED_COLUMNS = 12 };

void plan_left_out(Planner *planner, const bool *is_left_out, FieldList taken, bool fills_gaps)
{
    if (planner->request->settings.part_range.has_earlier) /* the first part gives the notes */
        return;
    ColumnWatch *shown = ARENA_NEW(planner->arena, ColumnWatch, planner->fields.input_count);
    bool any = false;
    for (size_t field = 0; field < planner->fields.input_count; field++) {
        any |= shown[field].is_watched = is_left_out[field] && (fills_gaps || planner->fields.traits[field].is_untyped);
        shown[field].watches_gaps = fills_gaps;
    }
    if (!any)
        return;
    reader_watch(planner->reader, shown);
    planner->notes.left_out = (LeftOut){&planner->reader->fields, shown, taken, fills_gaps};
}

/* Whether a message shows the text without escapes, so that it can be copied into a command. */
static bool is_shown_as_it_is(const char *text)
{
    for (size_t at = 0, length = strlen(text); at < length;) {
        ShownCharacter shown = utf8_show((const uint8_t *)text + at, length - at);
        if (shown.is_escape)
            return false;
        at += shown.taken;
    }
    return true;
}

static const char *note_on_numbers(Arena *arena, const char *name, const char *first)
{
    bool may_mean_missing = *first && !strpbrk(first, "0123456789") && is_shown_as_it_is(first);
    return arena_printf(arena, "column %s has numbers, but is left out because its first value is not one; %s",
                        quoted(name).text,
                        may_mean_missing ? arena_printf(arena, "if that stands for a missing value, use --null=%s",
                                                        shell_word(arena, first))
                                         : "name the column with -f to learn how to read it");
}

static const char *note_on_unit(Arena *arena, const char *name)
{
    const char *expression = arena_printf(arena, "amount=number(%s)", name_spelled(arena, name));
    return arena_printf(arena,
                        "column %s is left out because its numbers have a unit; to read them, use -e %s -f amount",
                        quoted(name).text, shell_word(arena, expression));
}

/* The option that takes `unfilled` as well as the columns that were taken. */
static const char *fields_option(Arena *arena, const LeftOut *left_out, FieldList unfilled)
{
    size_t count = unfilled.count + left_out->taken.count;
    if (count > MAX_LISTED_COLUMNS)
        return "-f";
    const char *list = "";
    for (size_t i = 0; i < count; i++) {
        size_t field = i < unfilled.count ? unfilled.items[i] : left_out->taken.items[i - unfilled.count];
        list = arena_printf(arena, "%s%s%s", list, i ? "," : "",
                            name_spelled(arena, left_out->fields->leaves[field].name));
    }
    return arena_printf(arena, "-f %s", shell_word(arena, list));
}

void left_out_add_notes(Arena *arena, const LeftOut *left_out, NameList *notes)
{
    FieldList unfilled = {0};
    for (size_t field = 0, noted = 0; left_out->shown && field < left_out->fields->leaf_count; field++) {
        const ColumnWatch *shown = &left_out->shown[field];
        const Leaf *leaf = &left_out->fields->leaves[field];
        if (left_out->fills_gaps && shown->has_gap_after_value)
            *ARENA_PUSH(arena, unfilled.items, unfilled.count) = field;
        else if (!left_out->fills_gaps && shown->has_number && noted++ < MAX_NOTED_COLUMNS)
            *ARENA_PUSH(arena, notes->names, notes->count) = note_on_numbers(arena, leaf->name, shown->first_value);
        else if (!left_out->fills_gaps && shown->has_unit && noted++ < MAX_NOTED_COLUMNS)
            *ARENA_PUSH(arena, notes->names, notes->count) = note_on_unit(arena, leaf->name);
    }
    if (unfilled.count)
        *ARENA_PUSH(arena, notes->names, notes->count) = arena_printf(
            arena, "only columns of numbers are filled, so %s keeps its gaps; to fill other columns too, use %s",
            quoted(left_out->fields->leaves[unfilled.items[0]].name).text, fields_option(arena, left_out, unfilled));
}
