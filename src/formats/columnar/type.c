#include "formats/columnar/type.h"

#include "schema/field_tree.h"

#include <sys/param.h>

typedef struct {
    Arena *arena;
    ColumnSchema *schema;
    const ColumnType *path[MAX_COLUMN_DEPTH];
    size_t values;     /* in a row, over the columns so far */
    size_t name_bytes; /* of those values and their parents, about */
} SchemaWalk;

/* `name` is NULL for the root. Returns false once there are too many values or bytes of names, or the tree is too deep.
 */
static bool add_columns(SchemaWalk *walk, const ColumnType *type, const char *name, size_t depth, size_t values_per_row)
{
    enum { SUBSCRIPT_BYTES = sizeof "[65535]" };
    if (name && (walk->name_bytes += values_per_row * (strlen(name) + (values_per_row > 1) * depth * SUBSCRIPT_BYTES)) >
                    MAX_NAME_BYTES)
        return false;
    if (type->kind != COLUMN_STRUCT && type->kind != COLUMN_FIXED_LIST) {
        const ColumnType **path = ARENA_NEW(walk->arena, const ColumnType *, depth);
        for (size_t i = 0; i < depth; i++)
            path[i] = walk->path[i];
        *ARENA_PUSH(walk->arena, walk->schema->columns, walk->schema->column_count) =
            (SchemaColumn){name, type, path, depth, values_per_row};
        walk->values += values_per_row;
        return walk->values <= MAX_LEAVES;
    }
    bool is_list = type->kind == COLUMN_FIXED_LIST;
    values_per_row = is_list ? MIN(values_per_row * type->list_size, MAX_LEAVES + 1) : values_per_row;
    for (size_t i = 0; i < type->child_count; i++) {
        const ColumnType *child = &type->children[i];
        if (depth == MAX_COLUMN_DEPTH)
            return false;
        walk->path[depth] = child;
        const char *own = is_list ? name : name ? arena_printf(walk->arena, "%s.%s", name, child->name) : child->name;
        if (!add_columns(walk, child, own, depth + 1, values_per_row))
            return false;
    }
    return true;
}

bool column_schema_make(Arena *arena, ColumnType root, ColumnSchema *schema, Error *err)
{
    *schema = (ColumnSchema){.root = root};
    root.kind = COLUMN_STRUCT;
    return add_columns(&(SchemaWalk){arena, .schema = schema}, &root, NULL, 0, 1) ||
           fail(err, ERROR_DATA, "the schema has more than %d columns, %d levels or %d MiB of names", MAX_LEAVES,
                MAX_COLUMN_DEPTH, MAX_NAME_BYTES >> 20);
}

bool column_is_extension(const ColumnType *type, const char *name)
{
    for (size_t i = 0; i < type->annotation_count; i++)
        if (string_equals(type->annotations[i].key, string_of(EXTENSION_NAME_KEY)))
            return string_equals(type->annotations[i].value, string_of(name));
    return false;
}
