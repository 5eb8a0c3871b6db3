#include "formats/binary/header.h"

#include "base/utf8.h"
#include "schema/field_index.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

static bool skip_bare_header(BinaryReader *reader, BinaryFile *file, Error *err)
{
    Source *source = &reader->base.source;
    Buffer *bytes = reader->keeps_headers ? &file->header : &reader->partial;
    uint64_t size = file->header_bytes = reader->base.fields.header_bytes, done = 0;
    file->rows = ROWS_UNTIL_END;
    while (done < size && !source->ended) {
        size_t had = bytes->size, wanted = had + MIN(size - done, reader->base.limits.batch_bytes);
        if (!source_read(source, bytes, wanted, wanted, err))
            return false;
        done += bytes->size - had;
        reader->partial.size = 0;
    }
    return done == 0 || done == size ||
           fail(err, ERROR_DATA, "%s: the file ends at byte %" PRIu64 ", inside its header of %" PRIu64 " bytes",
                source_name(source, source->opened - 1), done, size);
}

/* Starts the message with the file's name, and returns false. */
static bool name_current_file(const Source *source, Error *err)
{
    error_prepend(err, "%s: ", source_name(source, source->opened - 1));
    return false;
}

static bool read_npy_header(Arena *arena, Source *source, Buffer *bytes, NpyHeader *header, Error *err)
{
    size_t size;
    if (!source_read(source, bytes, NPY_PREFIX_BYTES, NPY_PREFIX_BYTES, err))
        return false;
    if (!npy_header_size(bytes->data, bytes->size, &size, err))
        return name_current_file(source, err);
    return source_read(source, bytes, size, size, err) &&
           (npy_header_parse(arena, bytes->data, bytes->size, header, err) || name_current_file(source, err));
}

/* The file knows its types, so a schema can only agree with them, make timestamps of its i64s, and give names to the
 * elements of a plain array. */
static bool apply_schema(BinaryReader *reader, const Layout *schema, Error *err)
{
    const Layout *own = &reader->npy.layout;
    Layout *fields = &reader->base.fields;
    fields->leaves = ARENA_NEW(reader->arena, Leaf, own->leaf_count);
    memcpy(fields->leaves, own->leaves, own->leaf_count * sizeof(Leaf));
    fields->tree = NULL;
    FieldIndex index = field_index_make(reader->arena, own->leaves, own->leaf_count);
    bool renames = reader->npy.is_plain && schema->leaf_count == own->leaf_count;
    for (size_t i = 0; i < schema->leaf_count; i++) {
        const Leaf *declared = &schema->leaves[i];
        size_t found = i;
        FieldMatch match = renames ? FIELD_FOUND : field_find_leaf(&index, declared->name, &found);
        if (match != FIELD_FOUND) {
            field_explain(&index, declared->name, match, err);
            return false;
        }
        Leaf *leaf = &fields->leaves[found];
        if (declared->type != leaf->type || declared->size != leaf->size ||
            (leaf->unit && declared->unit != leaf->unit))
            return fail(err, ERROR_USAGE, "the schema gives %s another type than the file does",
                        quoted(declared->name).text);
        leaf->name = renames ? declared->name : leaf->name;
        leaf->unit = declared->unit;
    }
    return true;
}

static bool start_first_npy(BinaryReader *reader, BinaryFile *file, Error *err)
{
    Source *source = &reader->base.source;
    if (!read_npy_header(reader->arena, source, &file->header, &reader->npy, err))
        return false;
    file->header_bytes = reader->npy.layout.header_bytes;
    file->rows = reader->npy.rows;
    reader->base.fields = reader->npy.layout;
    if (!reader->schema || apply_schema(reader, reader->schema, err))
        return true;
    error_append(err, "; an NPY file needs no schema, but --from bin reads its bytes by one");
    return name_current_file(source, err);
}

static bool start_later_npy(BinaryReader *reader, BinaryFile *file, Error *err)
{
    Source *source = &reader->base.source;
    Arena scratch = {.exhausted = reader->arena->exhausted};
    NpyHeader header = {0};
    bool ok = read_npy_header(&scratch, source, &file->header, &header, err) &&
              (layout_equals(&header.layout, &reader->npy.layout) ||
               fail(err, ERROR_DATA, "%s: its dtype, or its shape past the first axis, is not that of %s",
                    source_name(source, source->opened - 1), source_name(source, 0)));
    file->header_bytes = header.layout.header_bytes;
    file->rows = header.rows;
    buffer_free(&file->header);
    arena_free(&scratch);
    return ok;
}

bool binary_start_file(BinaryReader *reader, Error *err)
{
    BinaryFile *file = &reader->files[reader->base.source.opened];
    if (!source_next_file(&reader->base.source, err))
        return false;
    file->first_row = reader->base.next_row;
    reader->file_rows = 0;
    reader->seems_text = false;
    if (!reader->is_npy)
        return skip_bare_header(reader, file, err);
    return (reader->npy.layout.leaves ? start_later_npy : start_first_npy)(reader, file, err);
}

bool binary_seems_text(const Layout *layout, const uint8_t *bytes, size_t size)
{
    size = MIN(size, TEXT_PROOF_BYTES);
    for (size_t i = 0; i < size; i++)
        if (iscntrl(bytes[i]) && !isspace(bytes[i]))
            return false;
    size_t chars = 0;
    while (chars < layout->leaf_count && layout->leaves[chars].type == TYPE_CHAR)
        chars++;
    return chars < layout->leaf_count && (size == TEXT_PROOF_BYTES || memchr(bytes, '\n', size));
}

static bool starts_with_field_name(const Layout *layout, const uint8_t *bytes, size_t size)
{
    char line[TEXT_PROOF_BYTES + 1] = "";
    memcpy(line, bytes, MIN(size, TEXT_PROOF_BYTES));
    const char *cell = strtok_r(line + strspn(line, UTF8_BOM), "\",;|\t\r\n", &(char *){NULL});
    for (size_t i = 0; cell && i < layout->leaf_count; i++)
        if (strcmp(cell, layout->leaves[i].name) == 0)
            return true;
    return false;
}

bool binary_check_start(const BinaryReader *reader, size_t file, const uint8_t *bytes, size_t size, Error *err)
{
    const Layout *layout = &reader->base.fields;
    const char *name = source_name(&reader->base.source, file);
    if (!reader->is_format_guessed || layout->header_bytes)
        return true;
    if (npy_has_magic(bytes, size))
        return fail(err, ERROR_DATA, "%s: this is an NPY file, not bare records; use --from npy, or else --from bin",
                    name);
    return !binary_seems_text(layout, bytes, size) || !starts_with_field_name(layout, bytes, size) ||
           fail(err, ERROR_DATA, "%s: this is CSV text, not binary records; use --from csv, or else --from bin", name);
}
