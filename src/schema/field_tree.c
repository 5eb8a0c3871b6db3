#include "schema/field_tree.h"

#include "base/order.h"
#include "schema/c_rules.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define fail_at_field(bad, wrong, key, err, ...) (*(bad) = (BadField){wrong, key}, fail(err, ERROR_USAGE, __VA_ARGS__))

bool field_set_type(Field *field, const char *name, size_t length, Error *err)
{
    if (type_from_name(name, length, &field->type))
        return true;
    if (length == strlen("timestamp") && memcmp(name, "timestamp", length) == 0) {
        field->type = TYPE_I64;
        field->is_timestamp = true;
        return true;
    }
    error_set(err, ERROR_USAGE, "%s is not a type; the types are", excerpt(name, length).text);
    for (ScalarType type = 0; type < TYPE_NUMBER; type++)
        error_append(err, " %s,", type_name(type));
    error_append(err, " timestamp");
    return false;
}

/* Appends the valid units to the message, and returns false. */
static bool suggest_units(Error *err)
{
    error_append(err, "; the units are");
    for (TimeUnit unit = UNIT_D; unit < UNIT_COUNT; unit++)
        error_append(err, "%s %s", unit > UNIT_D ? "," : "", unit_name(unit));
    return false;
}

bool field_set_unit(Field *field, const char *name, size_t length, Error *err)
{
    if (unit_from_name(name, length, &field->unit))
        return true;
    error_set(err, ERROR_USAGE, "%s is not a unit", excerpt(name, length).text);
    return suggest_units(err);
}

bool field_check_unit(const Field *field, const char *example, Error *err)
{
    if (field->is_timestamp == (field->unit != UNIT_NONE))
        return true;
    if (!field->is_timestamp)
        return fail(err, ERROR_USAGE, "%s takes no unit; only timestamp does", type_name(field->type));
    error_set(err, ERROR_USAGE, "a timestamp needs a unit, as in %s", example);
    return suggest_units(err);
}

static bool check_names_differ(Arena *scratch, const Field *record, BadField *bad, Error *err)
{
    NameUse *uses = ARENA_NEW(scratch, NameUse, record->field_count);
    for (size_t i = 0; i < record->field_count; i++)
        uses[i] = (NameUse){record->fields[i].name, i};
    const NameUse *repeat = first_repeated_name(uses, record->field_count);
    if (repeat)
        return fail_at_field(bad, &record->fields[repeat->position], "name", err, "the name %s is repeated",
                             quoted(repeat->name).text);
    return true;
}

typedef struct {
    uint32_t first, last;
    const Field *field;
} ByteRange;

static int by_first_byte(const void *left, const void *right)
{
    const ByteRange *a = left, *b = right;
    if (a->first != b->first)
        return ORDER_OF(a->first, b->first);
    return ORDER_OF(a->field, b->field);
}

/* A nested record owns its padding, as in C, so it is enough to compare siblings. */
static bool check_no_overlap(Arena *scratch, const Field *record, BadField *bad, Error *err)
{
    ByteRange *ranges = ARENA_NEW(scratch, ByteRange, record->field_count);
    size_t count = 0;
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++)
        if (field->element.size)
            ranges[count++] = (ByteRange){field->offset, field_end(field) - 1, field};
    qsort(ranges, count, sizeof *ranges, by_first_byte);
    for (size_t i = 1; i < count; i++) {
        if (ranges[i].first > ranges[i - 1].last)
            continue;
        bool in_order = ranges[i - 1].field < ranges[i].field;
        ByteRange earlier = ranges[in_order ? i - 1 : i], later = ranges[in_order ? i : i - 1];
        return fail_at_field(bad, later.field, later.field->has_offset ? "offset" : NULL, err,
                             "%s (bytes %" PRIu32 " to %" PRIu32 ") overlaps %s (bytes %" PRIu32 " to %" PRIu32 ")",
                             quoted(later.field->name).text, later.first, later.last, quoted(earlier.field->name).text,
                             earlier.first, earlier.last);
    }
    return true;
}

/* The length of "[0]", "[1]" ... "[count - 1]" together. */
static uint64_t subscript_bytes(uint64_t count)
{
    uint64_t total = count * strlen("[0]");
    for (uint64_t power = 10; power < count; power *= 10)
        total += count - power;
    return total;
}

/* Adds a field's leaves and their names to its record's totals. */
static bool count_leaves(Field *record, const Field *field, BadField *bad, Error *err)
{
    const Footprint *element = &field->element;
    uint64_t elements = field_element_count(field), leaves = elements * element->leaf_count;
    if (record->element.leaf_count + leaves > MAX_LEAVES)
        return fail_at_field(bad, field, field_is_array(field) ? "count" : NULL, err,
                             "%s takes the record past the limit of %d leaves", quoted(field->name).text, MAX_LEAVES);
    uint64_t own_name = strlen(field->name) + (record->parent ? strlen(".") : 0);
    uint64_t name_bytes = leaves * own_name + elements * element->name_bytes;
    if (field_is_array(field))
        name_bytes += element->leaf_count * subscript_bytes(elements);
    if (record->element.name_bytes + name_bytes > MAX_NAME_BYTES)
        return fail_at_field(bad, field, NULL, err, "%s takes the names of all leaves past the limit of %d MiB",
                             quoted(field->name).text, MAX_NAME_BYTES >> 20);
    record->element.leaf_count += leaves;
    record->element.name_bytes += name_bytes;
    return true;
}

static Footprint value_footprint(const Field *field)
{
    uint32_t size = field->type == TYPE_STRING ? 0 : type_size(field->type);
    if (field->type == TYPE_CHAR && field->count)
        size = field->text_size ? field->text_size : field->count;
    return (Footprint){.size = size, .align = c_alignment(field->type), .leaf_count = 1};
}

bool field_tree_arrange(Arena *scratch, Field *record, BadField *bad, Error *err)
{
    if (!check_names_differ(scratch, record, bad, err))
        return false;
    record->element = (Footprint){.align = record->align ? record->align : 1};
    uint64_t next = 0, end = 0; /* `next` is below `end` after an offset that goes backwards */
    for (Field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (!field->fields)
            field->element = value_footprint(field);
        else if (!field_tree_arrange(scratch, field, bad, err))
            return false;
        if (!count_leaves(record, field, bad, err))
            return false;

        uint32_t align = record->packed ? 1 : field->element.align;
        if (align > record->element.align)
            record->element.align = align;
        if (!field->has_offset)
            field->offset = c_align_up(next, align);
        next = field_end(field);
        if (next > MAX_RECORD_BYTES)
            return fail_at_field(bad, field, NULL, err, "%s takes the record past the limit of %d MiB",
                                 quoted(field->name).text, MAX_RECORD_BYTES >> 20);
        if (next > end)
            end = next;
    }
    if (record->size && record->size < end)
        return fail_at_field(bad, record, "size", err, "%" PRIu32 " is too small: the fields take %" PRIu64 " bytes",
                             record->size, end);
    record->element.size = record->size ? record->size : c_align_up(end, record->element.align);
    return check_no_overlap(scratch, record, bad, err);
}
