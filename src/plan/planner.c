#include "plan/planner.h"

#include <stdlib.h>

/* Fewer leaves than this are computed one by one, each in a GPU thread's own registers. */
enum { MIN_GROUP = 16 };

bool planner_find(Planner *planner, NameList names, FieldList *fields, FieldList *families, Error *err)
{
    for (size_t i = 0; i < names.count; i++) {
        FieldMatch match = field_find(planner->arena, &planner->index, names.names[i], fields);
        if (match != FIELD_FOUND) {
            field_explain(&planner->index, names.names[i], match, err);
            if (planner->reader->is_text && match == FIELD_UNKNOWN && !planner->request->csv.no_header)
                error_append(err, "; if that is not the header, see --no-header, --skip and -d");
            return false;
        }
        while (families && families->count < fields->count)
            *ARENA_PUSH(planner->arena, families->items, families->count) = i;
    }
    return true;
}

typedef struct {
    uint64_t kind;
    size_t place;
} Sorted;

static int sorted_order(const void *left, const void *right)
{
    const Sorted *a = left, *b = right;
    return a->kind != b->kind ? (a->kind > b->kind) - (a->kind < b->kind)
                              : (a->place > b->place) - (a->place < b->place);
}

/* Equal for fields that one instruction can load. */
static uint32_t kind_of(const Planner *planner, const FieldList *fields, size_t place)
{
    const Leaf *leaf = &planner->fields[fields->items[fields->count == 1 ? 0 : place]];
    if (planner->reader->is_text)
        return type_is_text(leaf->type) ? TYPE_STRING : leaf->type;
    return (leaf->size * TYPE_COUNT + leaf->type) * 2 + leaf->big_endian;
}

Groups planner_group(Planner *planner, const FieldList *fields, const FieldList *others)
{
    size_t count = others && others->count > fields->count ? others->count : fields->count;
    Sorted *sorted = ARENA_NEW(planner->arena, Sorted, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] =
            (Sorted){(uint64_t)kind_of(planner, fields, i) << 32 | (others ? kind_of(planner, others, i) : 0), i};
    qsort(sorted, count, sizeof *sorted, sorted_order);
    size_t *places = ARENA_NEW(planner->arena, size_t, count);
    Groups groups = {0};
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (; end < count && sorted[end].kind == sorted[start].kind; end++)
            places[end] = sorted[end].place;
        size_t size = end - start >= MIN_GROUP ? end - start : 1;
        for (size_t at = start; at < end; at += size)
            *ARENA_PUSH(planner->arena, groups.groups, groups.count) = (FieldList){places + at, size};
    }
    return groups;
}

FieldList planner_pick(Planner *planner, FieldList list, FieldList places)
{
    if (list.count == 1)
        return list;
    FieldList picked = {ARENA_NEW(planner->arena, size_t, places.count), places.count};
    for (size_t i = 0; i < places.count; i++)
        picked.items[i] = list.items[places.items[i]];
    return picked;
}

Term planner_load(Planner *planner, FieldList fields, FieldUse use, int64_t shift)
{
    uint32_t *offsets = ARENA_NEW(planner->arena, uint32_t, fields.count);
    uint32_t *presences = ARENA_NEW(planner->arena, uint32_t, fields.count);
    Slot slot = {0};
    for (size_t i = 0; i < fields.count; i++) {
        slot = planner->reader->slot(planner->reader, fields.items[i], use);
        offsets[i] = slot.offset;
        presences[i] = slot.presence;
        planner->seen[fields.items[i]] |= shift < 0 ? SEEN_BEFORE : shift > 0 ? SEEN_AFTER : 0;
    }
    Program *program = planner->program;
    uint32_t width = (uint32_t)fields.count;
    Operand operand = {slot.type == TYPE_BOOL ? TYPE_U8 : slot.type, slot.size, slot.big_endian, offsets};
    Term term = {program_load(program, operand, width, shift), VALUE_TRUE};
    if (slot.type == TYPE_BOOL && use != USE_BITS)
        term.value = program_cast(program, term.value, TYPE_BOOL);
    if (slot.presence != ALWAYS_PRESENT)
        term.present = program_load(program, (Operand){TYPE_BOOL, 1, false, presences}, width, shift);
    return term;
}

void planner_check(Planner *planner, Value failed, FieldList fields, const char *problem)
{
    const char **columns = ARENA_NEW(planner->arena, const char *, fields.count);
    for (size_t i = 0; i < fields.count; i++)
        columns[i] = planner->fields[fields.items[i]].name;
    program_check(planner->program, failed);
    *ARENA_PUSH(planner->arena, planner->messages, planner->message_count) = (CheckMessage){columns, problem};
}
