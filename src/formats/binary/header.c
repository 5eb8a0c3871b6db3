#include "formats/binary/header.h"

#include "formats/binary/guards.h"
#include "formats/binary/header_facts.h"
#include "schema/field_index.h"

#include <inttypes.h>
#include <sys/param.h>

/* Moves past `size` bytes of the current file, or to its end, and counts them in `passed`. They are appended to `kept`
 * unless that is NULL. Memory grows only as bytes arrive, whatever the size. */
static bool pass_bytes(BinaryReader *reader, uint64_t size, Buffer *kept, uint64_t *passed, Error *err)
{
    Buffer *ahead = &reader->partial;
    for (*passed = 0; *passed < size && (ahead->size || !reader->base.source.ended);) {
        if (!binary_look_ahead(reader, MIN(size - *passed, reader->base.limits.batch_bytes), err))
            return false;
        size_t step = MIN(size - *passed, ahead->size);
        if (!binary_take_ahead(reader, step, kept, err))
            return false;
        *passed += step;
    }
    return true;
}

static bool fail_inside_header(const BinaryReader *reader, uint64_t file_size, uint64_t header_bytes, Error *err)
{
    const HeaderKeys *keys = reader->schema->header_keys;
    error_set(err, ERROR_DATA, "%s: the file ends at byte %" PRIu64 ", inside its header of %" PRIu64 " bytes",
              binary_file_name(reader), file_size, header_bytes);
    if (keys && keys->header_bytes)
        error_append(err, ", as the %s gives them", header_number_place(keys->header_bytes).text);
    return false;
}

bool binary_fail_too_few(const BinaryReader *reader, uint64_t rows, Error *err)
{
    size_t file = reader->base.source.opened - 1;
    uint64_t counted = reader->files[file].rows;
    error_set(err, ERROR_DATA, "the file ends here, but %s %" PRIu64 " record%s; to stop here, use --limit",
              reader->is_npy                               ? "its shape says"
              : reader->schema->header_keys->fixed_records ? "the layout counts"
                                                           : "its header counts",
              counted, counted == 1 ? "" : "s");
    reader_locate(&reader->base, (SourcePosition){file, rows}, err);
    return false;
}

/* Refuses at once what a file of known size cannot hold. Under --limit, the missing records may never be needed. */
static bool check_file_size(BinaryReader *reader, const BinaryFile *file, Error *err)
{
    int64_t remaining = source_remaining(&reader->base.source);
    if (remaining < 0)
        return true;
    uint64_t size = (uint64_t)remaining + reader->partial.size;
    if (size < file->header_bytes)
        return fail_inside_header(reader, size, file->header_bytes, err);
    uint64_t rows = (size - file->header_bytes) / reader->base.stride;
    return file->rows == ROWS_UNTIL_END || rows >= file->rows || reader->base.limits.limit != UINT64_MAX ||
           binary_fail_too_few(reader, rows, err);
}

/* Gives back what was read past the header, so that the records can be read by position. */
static bool put_back_ahead(BinaryReader *reader, Error *err)
{
    Source *source = &reader->base.source;
    if (!reader->partial.size || source_remaining(source) < 0)
        return true;
    size_t size = reader->partial.size;
    source->ended = false;
    reader->partial.size = 0;
    return source_put_back(source, reader->partial.data, size, err);
}

static bool start_bare_file(BinaryReader *reader, BinaryFile *file, Error *err)
{
    const Layout *schema = reader->schema;
    file->rows = ROWS_UNTIL_END;
    if (!schema->header_keys && !schema->header_bytes && !(reader->is_guarded && reader->base.limits.limit))
        return true;
    if (!binary_look_ahead(reader, 1, err))
        return false;
    if (!reader->partial.size)
        return true;
    HeaderFacts facts;
    if (!binary_refuse_wav(reader, err) || !binary_read_facts(reader, &facts, err))
        return false;
    if (facts.stride != reader->base.stride)
        return fail(err, ERROR_DATA,
                    "%s: its records have %" PRIu32 " bytes, but those before have %zu; read such files one at a time",
                    binary_file_name(reader), facts.stride, reader->base.stride);
    file->header_bytes = facts.header_bytes;
    file->rows = facts.rows;
    uint64_t passed;
    if ((schema->header_keys && !check_file_size(reader, file, err)) ||
        !pass_bytes(reader, file->header_bytes, reader->keeps_headers ? &file->header : NULL, &passed, err))
        return false;
    return put_back_ahead(reader, err) &&
           (passed == file->header_bytes || fail_inside_header(reader, passed, file->header_bytes, err));
}

bool binary_find_record_size(BinaryReader *reader, Error *err)
{
    Source *source = &reader->base.source;
    while (!reader->partial.size && source->opened < source->count)
        if (!source_next_file(source, err) || !binary_look_ahead(reader, 1, err))
            return false;
    reader->is_file_unstarted = true;
    HeaderFacts facts = {.stride = reader->schema->stride};
    if (reader->partial.size && !binary_read_facts(reader, &facts, err))
        return false;
    layout_set_stride(reader->arena, &reader->base.fields, facts.stride);
    return true;
}

/* A stream is read to its end even if nothing is kept, so that its checksum is tested and its writer is not cut off. */
bool binary_pass_trailer(BinaryReader *reader, Error *err)
{
    Source *source = &reader->base.source;
    bool is_last = source->opened == source->count;
    if (reader->keeps_headers ? is_last : source_remaining(source) >= 0)
        return true;
    Buffer *kept = reader->keeps_headers ? &reader->files[source->opened].header : NULL;
    return pass_bytes(reader, UINT64_MAX, kept, &(uint64_t){0}, err);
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
        if (match == FIELD_UNKNOWN && reader->borrows_schema)
            continue;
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
    if (!reader->is_file_unstarted) {
        reader->partial.size = 0;
        if (!source_next_file(&reader->base.source, err))
            return false;
    }
    reader->is_file_unstarted = false;
    BinaryFile *file = &reader->files[reader->base.source.opened - 1];
    file->first_row = reader->base.next_row;
    reader->file_rows = 0;
    reader->seems_text = false;
    if (!reader->is_npy)
        return start_bare_file(reader, file, err);
    return (reader->npy.layout.leaves ? start_later_npy : start_first_npy)(reader, file, err);
}
