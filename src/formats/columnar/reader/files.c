/* Opens the files of a columnar input, and matches their columns. */
#include "formats/columnar/reader/reader.h"

#include "kernels/value/operations.h"
#include "schema/field_index.h"

static const char *file_name(const ColumnarReader *reader)
{
    return source_name(&reader->base.source, reader->base.source.opened - 1);
}

bool columnar_open_file(ColumnarReader *reader, size_t index, Error *err)
{
    Source *source = &reader->base.source;
    open_file_release(reader->file);
    reader->file = NULL;
    reader->next_group = reader->file_rows = 0;
    if (!(index == source->opened ? source_next_file(source, err) : source_seek(source, index, 0, err)))
        return false;
    Arena arena = {.exhausted = reader->arena->exhausted};
    OpenFile *file = ARENA_NEW(&arena, OpenFile, 1);
    file->arena = arena;
    file->name = file_name(reader);
    atomic_init(&file->references, 1);
    bool is_first = !reader->schema.root.kind;
    if (!reader->input->open_file(&file->arena, source, &file->file, err)) {
        arena = file->arena;
        arena_free(&arena);
        columnar_name_file(reader, err);
        return false;
    }
    reader->file = file;
    if (is_first) { /* its schema must outlast it */
        reader->schema = file->file->schema;
        reader->schema.root.kind = COLUMN_STRUCT;
        arena_take_over(reader->arena, &file->arena);
    }
    return true;
}

/* Messages of the source name the file already. */
void columnar_name_file(const ColumnarReader *reader, Error *err)
{
    const char *name = file_name(reader);
    if (strncmp(err->message, name, strlen(name)) != 0 || err->message[strlen(name)] != ':')
        error_prepend(err, "%s: ", name);
}

static bool nest_alike(const SchemaColumn *a, const SchemaColumn *b)
{
    for (size_t i = 0; a->depth == b->depth && i + 1 < a->depth; i++)
        if (!column_types_agree(a->path[i], b->path[i]))
            return false;
    return a->depth == b->depth;
}

static bool has_annotation(const ColumnType *type, Annotation wanted)
{
    for (size_t i = 0; i < type->annotation_count; i++)
        if (string_equals(type->annotations[i].key, wanted.key))
            return string_equals(type->annotations[i].value, wanted.value);
    return false;
}

/* The output has the first file's annotations, and some say what the values mean: those of an extension type, and the
 * categories of Polars' Enum. Polars reads any other value as null. */
static bool mean_the_same(const SchemaColumn *first, const SchemaColumn *own)
{
    for (size_t level = 0; level < first->depth; level++) {
        for (size_t i = 0; i < first->path[level]->annotation_count; i++) {
            Annotation wanted = first->path[level]->annotations[i];
            if ((text_starts_with(wanted.key, string_of("ARROW:extension:")) ||
                 text_starts_with(wanted.key, string_of("_PL_ENUM_VALUES"))) &&
                !has_annotation(own->path[level], wanted))
                return false;
        }
    }
    return true;
}

static bool check_type(const ColumnarReader *reader, size_t column, Error *err)
{
    const SchemaColumn *first = &reader->schema.columns[column],
                       *own = &reader->file->file->schema.columns[reader->file->columns[column]];
    const ColumnUse *use = &reader->cache->uses[column];
    const char *first_file = source_name(&reader->base.source, 0);
    bool is_readable = first->type->kind != COLUMN_UNSUPPORTED && own->type->kind != COLUMN_UNSUPPORTED;
    if (!nest_alike(first, own))
        return fail(err, ERROR_DATA, "%s: column %s is not nested as it is in %s", file_name(reader),
                    quoted(own->name).text, first_file);
    if (!column_types_agree(first->type, own->type) && !(use->may_change_type && is_readable))
        return fail(err, ERROR_DATA, "%s: column %s is %s, but in %s it is %s; %s", file_name(reader),
                    quoted(own->name).text, column_type_title(own->type).text, first_file,
                    column_type_title(first->type).text,
                    is_readable ? "declare one type for it with -t" : "read the files one at a time");
    return !use->keeps_type || mean_the_same(first, own) ||
           fail(err, ERROR_DATA,
                "%s: column %s has other categories, or another extension type, than in %s; to write its plain "
                "values, declare its type with -t",
                file_name(reader), quoted(own->name).text, first_file);
}

static FieldIndex index_columns(Arena *arena, const ColumnSchema *schema)
{
    Leaf *names = ARENA_NEW(arena, Leaf, schema->column_count);
    for (size_t i = 0; i < schema->column_count; i++)
        names[i].name = schema->columns[i].name;
    return field_index_make(arena, names, schema->column_count);
}

static bool have_same_names(const ColumnSchema *a, const ColumnSchema *b)
{
    for (size_t i = 0; a->column_count == b->column_count && i < a->column_count; i++)
        if (strcmp(a->columns[i].name, b->columns[i].name) != 0)
            return false;
    return a->column_count == b->column_count;
}

/* Sets the current file's `columns`. As with CSV, all the files must have the same names. */
static bool match_names(const ColumnarReader *reader, Error *err)
{
    OpenFile *file = reader->file;
    const ColumnSchema *first = &reader->schema, *own = &file->file->schema;
    file->columns = ARENA_NEW(&file->arena, size_t, first->column_count);
    if (have_same_names(first, own)) {
        for (size_t i = 0; i < first->column_count; i++)
            file->columns[i] = i;
        return true;
    }
    FieldIndex index = index_columns(&file->arena, own);
    bool *is_matched = ARENA_NEW(&file->arena, bool, own->column_count);
    const char *first_file = source_name(&reader->base.source, 0);
    for (size_t i = 0; i < first->column_count; i++) {
        if (field_find_leaf(&index, first->columns[i].name, &file->columns[i]) != FIELD_FOUND ||
            is_matched[file->columns[i]])
            return fail(err, ERROR_DATA, "%s: there is no one column %s, which %s has; read the files one at a time",
                        file_name(reader), quoted(first->columns[i].name).text, first_file);
        is_matched[file->columns[i]] = true;
    }
    for (size_t i = 0; i < own->column_count; i++)
        if (!is_matched[i])
            return fail(err, ERROR_DATA, "%s: column %s is not in %s; read the files one at a time", file_name(reader),
                        quoted(own->columns[i].name).text, first_file);
    return true;
}

bool columnar_match_columns(ColumnarReader *reader, bool uses_all, Error *err)
{
    if (!match_names(reader, err))
        return false;
    bool *own_uses = ARENA_NEW(&reader->file->arena, bool, reader->schema.column_count);
    reader->file->file->is_used = own_uses;
    for (size_t i = 0; i < reader->schema.column_count; i++) {
        const SchemaColumn *first = &reader->schema.columns[i];
        bool is_used = own_uses[reader->file->columns[i]] =
            reader->cache->uses[i].has_slot || reader->cache->uses[i].writers;
        if (is_used && !column_check_supported(first->type, first->name, err))
            return false;
        if ((is_used || uses_all) && !check_type(reader, i, err))
            return false;
    }
    return true;
}
