#include "formats/columnar/field.h"

#include "formats/columnar/uuid.h"

#include <stdio.h>

typedef struct {
    Arena *arena;
    StoredField *fields;
    size_t count;
    size_t column;         /* the next one that the walk will meet */
    size_t *next_elements; /* for each column */
} FieldWalk;

static void add_fields(FieldWalk *walk, const ColumnType *type, const char *name)
{
    if (type->kind == COLUMN_FIXED_LIST) {
        for (size_t i = 0, first = walk->column; i < type->list_size; i++) {
            walk->column = first;
            add_fields(walk, type->children, arena_printf(walk->arena, "%s[%zu]", name, i));
        }
    } else if (type->kind == COLUMN_STRUCT) {
        for (const ColumnType *child = type->children; child < type->children + type->child_count; child++)
            add_fields(walk, child, arena_printf(walk->arena, "%s.%s", name, child->name));
    } else {
        *ARENA_PUSH(walk->arena, walk->fields, walk->count) =
            (StoredField){name, type, walk->column, .element = walk->next_elements[walk->column]++};
        walk->column++;
    }
}

StoredField *stored_fields(Arena *arena, const ColumnSchema *schema, size_t *count)
{
    FieldWalk walk = {arena, .next_elements = ARENA_NEW(arena, size_t, schema->column_count)};
    for (size_t i = 0; i < schema->root.child_count; i++) {
        const ColumnType *top = &schema->root.children[i];
        size_t first = walk.count;
        add_fields(&walk, top, top->name);
        for (size_t field = first; field < walk.count; field++) {
            walk.fields[field].top = top;
            walk.fields[field].place = field - first;
            walk.fields[field].top_fields = walk.count - first;
        }
    }
    *count = walk.count;
    return walk.fields;
}

Leaf stored_field_leaf(const StoredField *field)
{
    const ColumnType *type = field->type;
    Leaf leaf = {.name = field->name, .type = TYPE_STRING, .stored = field};
    if (type->kind == COLUMN_SCALAR) {
        leaf.type = type->scalar;
    } else if (type->kind == COLUMN_DATE || type->kind == COLUMN_TIMESTAMP) {
        leaf.type = TYPE_I64;
        leaf.unit = type->kind == COLUMN_DATE ? UNIT_D : type->unit;
    } else if (!column_type_varies(type) && type->kind != COLUMN_FIXED_BYTES && type->kind != COLUMN_UNSUPPORTED) {
        leaf.type = TYPE_NUMBER;
    }
    leaf.size = leaf.type == TYPE_STRING ? 0 : (uint32_t)type_size(leaf.type);
    return leaf;
}

ColumnType column_type_of_leaf(const Leaf *leaf, const char *zone)
{
    ScalarType scalar = leaf->type == TYPE_BF16 ? TYPE_F32 : leaf->type;
    if (type_is_text(scalar))
        return (ColumnType){.kind = COLUMN_TEXT};
    if (leaf->unit == UNIT_D)
        return (ColumnType){.kind = COLUMN_DATE, .size = sizeof(I32), .unit = UNIT_D};
    if (leaf->unit)
        return (ColumnType){.kind = COLUMN_TIMESTAMP, .size = sizeof(I64), .unit = leaf->unit, .zone = zone};
    return (ColumnType){.kind = COLUMN_SCALAR, .size = (uint32_t)type_size(scalar), .scalar = scalar};
}

/* Zones may differ, since the counts are of UTC in any. But a time with a zone is no time without one. */
bool column_types_agree(const ColumnType *a, const ColumnType *b)
{
    return a->kind == b->kind && a->size == b->size && a->scalar == b->scalar && a->unit == b->unit &&
           !a->zone == !b->zone && a->precision == b->precision && a->scale == b->scale &&
           a->list_size == b->list_size && column_is_uuid(a) == column_is_uuid(b);
}

TypeTitle column_type_title(const ColumnType *type)
{
    static const char *const names[] = {
        [COLUMN_NULL] = "null",         [COLUMN_TEXT] = "string",         [COLUMN_BYTES] = "bytes",
        [COLUMN_DATE] = "date",         [COLUMN_TIMESTAMP] = "timestamp", [COLUMN_TIME_OF_DAY] = "time of day",
        [COLUMN_DURATION] = "duration", [COLUMN_STRUCT] = "struct",       [COLUMN_FIXED_LIST] = "fixed-size list"};
    TypeTitle title;
    if (type->kind == COLUMN_SCALAR)
        snprintf(title.text, sizeof title.text, "%s", type_name(type->scalar));
    else if (type->kind == COLUMN_DECIMAL)
        snprintf(title.text, sizeof title.text, "decimal(%d, %d)", type->precision, type->scale);
    else if (column_is_uuid(type))
        snprintf(title.text, sizeof title.text, "uuid");
    else if (type->kind == COLUMN_FIXED_BYTES)
        snprintf(title.text, sizeof title.text, "bytes[%u]", type->size);
    else if (type->kind == COLUMN_UNSUPPORTED)
        snprintf(title.text, sizeof title.text, "%s", type->unsupported);
    else if (type->zone)
        snprintf(title.text, sizeof title.text, "%s(%s, %.64s)", names[type->kind], unit_name(type->unit), type->zone);
    else if (type->unit > UNIT_D)
        snprintf(title.text, sizeof title.text, "%s(%s)", names[type->kind], unit_name(type->unit));
    else
        snprintf(title.text, sizeof title.text, "%s", names[type->kind]);
    return title;
}

bool column_check_supported(const ColumnType *type, const char *name, Error *err)
{
    return type->kind != COLUMN_UNSUPPORTED ||
           fail(err, ERROR_USAGE, "column %s is %s, which seam cannot read; leave it out with --select",
                quoted(name).text, type->unsupported);
}
