/* A zipped record has a copy of each slot that is asked for. The parts' batches end at different rows, so each is
 * decoded as it is cut, and a zipped batch takes as many rows as all of them have left. */
#include "format/zip_reader.h"

#include "record/column.h"
#include "record/field_index.h"

#include <inttypes.h>
#include <sys/param.h>

/* Bytes of a part's records, and their place in the zipped ones. */
typedef struct {
    uint32_t from, to, size;
    bool is_span;
    size_t earlier; /* 1 + the place of another piece of the same field, or 0 */
} Piece;

typedef struct {
    Reader *reader;
    Piece *pieces;
    size_t piece_count;
    Batch batch;
    size_t taken; /* of its rows */
    Error error;  /* that follows them */
} Part;

typedef struct {
    Reader base;
    Arena *arena;
    Part *parts;
    size_t *last_piece; /* for each field, as `earlier` */
    size_t used, align; /* of a zipped record */
    uint64_t rows_cut;
} ZipReader;

static uint32_t place_piece(ZipReader *zip, Part *part, size_t field, Piece piece)
{
    if (piece.from == NO_FLAG)
        return NO_FLAG;
    for (size_t known = zip->last_piece[field]; known; known = part->pieces[known - 1].earlier)
        if (part->pieces[known - 1].from == piece.from)
            return part->pieces[known - 1].to;
    size_t align = MIN(piece.size & -piece.size, sizeof(U64));
    piece.to = (uint32_t)roundup(zip->used, align);
    piece.earlier = zip->last_piece[field];
    *ARENA_PUSH(zip->arena, part->pieces, part->piece_count) = piece;
    zip->last_piece[field] = part->piece_count;
    zip->used = (size_t)piece.to + piece.size;
    zip->align = MAX(zip->align, align);
    zip->base.stride = roundup(zip->used, zip->align);
    if (piece.is_span)
        *ARENA_PUSH(zip->arena, zip->base.spans, zip->base.span_count) = (SpanSlot){piece.to, false};
    return piece.to;
}

static Slot slot(Reader *self, size_t field, FieldUse use)
{
    ZipReader *zip = (ZipReader *)self;
    size_t own = field;
    Part *part = &zip->parts[reader_part_of(self, &own)];
    Slot slot = part->reader->slot(part->reader, own, use);
    slot.offset = place_piece(zip, part, field,
                              (Piece){.from = slot.offset, .size = slot.size, .is_span = slot.type == TYPE_STRING});
    slot.presence = place_piece(zip, part, field, (Piece){.from = slot.presence, .size = sizeof(BOOL)});
    slot.is_time = place_piece(zip, part, field, (Piece){.from = slot.is_time, .size = sizeof(BOOL)});
    return slot;
}

static bool set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    ZipReader *zip = (ZipReader *)self;
    size_t own = field;
    const Part *part = &zip->parts[reader_part_of(self, &own)];
    Buffer alone = {0};
    bool ok = buffer_reset(&alone, part->reader->stride, err) &&
              part->reader->set_field(part->reader, own, value, memset(alone.data, 0, alone.size), text, err);
    for (size_t known = zip->last_piece[field]; ok && known; known = part->pieces[known - 1].earlier)
        memcpy(record + part->pieces[known - 1].to, alone.data + part->pieces[known - 1].from,
               part->pieces[known - 1].size);
    buffer_free(&alone);
    return ok;
}

/* Afterwards the part has a row, unless it has ended. */
static bool refill(Part *part, size_t batch_bytes, Error *err)
{
    Reader *reader = part->reader;
    Batch *batch = &part->batch;
    reader->limits.batch_bytes = batch_bytes;
    while (part->taken == batch->rows && !batch->last && !part->error.kind) {
        part->taken = batch->rows = batch->text.size = batch->lines.size = 0;
        if (reader->cut(reader, batch, &part->error) &&
            (!reader->fetch || reader->fetch(reader, batch, &part->error)) &&
            (!reader->join || reader->join(reader, batch, &part->error)))
            reader->decode(reader, batch, &part->error);
    }
    if (part->taken < batch->rows || !part->error.kind)
        return true;
    *err = part->error;
    return false;
}

static bool copy_part(const ZipReader *zip, Part *part, size_t rows, Batch *batch, Error *err)
{
    size_t stride = zip->base.stride, own_stride = part->reader->stride;
    uint8_t *records = batch->records.data + batch->lead;
    for (const Piece *piece = part->pieces, *end = piece + part->piece_count, *next; piece < end; piece = next) {
        uint32_t size = piece->size;
        for (next = piece + 1; next < end && next->from == piece->from + size && next->to == piece->to + size; next++)
            size += next->size;
        Column column = {part->batch.records.data + part->taken * own_stride + piece->from, own_stride, size, false};
        column_copy(&column, NULL, rows, records + piece->to, stride);
    }
    for (size_t i = 0; i < part->piece_count; i++)
        for (size_t row = 0; part->pieces[i].is_span && row < rows; row++)
            if (!span_move(records + row * stride + part->pieces[i].to, part->batch.text.data, &batch->text, err))
                return false;
    part->taken += rows;
    return true;
}

static bool cut(Reader *self, Batch *batch, Error *err)
{
    ZipReader *zip = (ZipReader *)self;
    size_t rows = MIN(self->limits.limit - zip->rows_cut, MAX(self->limits.batch_bytes / MAX(self->stride, 1), 1));
    const Part *ended = NULL, *going_on = NULL;
    batch->start = (Place){0, zip->rows_cut};
    for (Part *part = zip->parts; zip->rows_cut < self->limits.limit && part < zip->parts + self->part_count; part++) {
        if (!refill(part, self->limits.batch_bytes, err))
            return false;
        batch->host_parsed_bytes += part->batch.host_parsed_bytes;
        part->batch.host_parsed_bytes = 0;
        size_t left = part->batch.rows - part->taken;
        *(left ? &going_on : &ended) = part;
        rows = MIN(rows, left);
    }
    if (ended && going_on)
        return fail(err, ERROR_DATA,
                    "%s: the file ends after %" PRIu64 " record%s, but %s has more; to stop there, use --limit",
                    source_name(&ended->reader->source, 0), zip->rows_cut, zip->rows_cut == 1 ? "" : "s",
                    source_name(&going_on->reader->source, 0));
    if (!buffer_reset(&batch->records, batch->lead + rows * self->stride, err) || !buffer_reserve(&batch->text, 0, err))
        return false;
    for (size_t i = 0; rows && i < self->part_count; i++)
        if (!copy_part(zip, &zip->parts[i], rows, batch, err))
            return false;
    zip->rows_cut += rows;
    batch->rows = rows;
    batch->last = !rows || zip->rows_cut == self->limits.limit;
    return true;
}

static bool decode(const Reader *self, Batch *batch, Error *err)
{
    (void)self, (void)batch, (void)err;
    return true;
}

static void close_reader(Reader *self)
{
    ZipReader *zip = (ZipReader *)self;
    for (size_t i = 0; i < self->part_count; i++) {
        batch_free(&zip->parts[i].batch);
        self->parts[i]->close(self->parts[i]);
    }
}

/* The length of the name of the layout's only field, which may be an array; 0 if it has several. */
static size_t only_name_length(const Layout *layout)
{
    const char *first = layout->leaves->name;
    size_t length = (size_t)(field_subscript(first) - first);
    for (const Leaf *leaf = layout->leaves + 1; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (!first[length] || strncmp(leaf->name, first, length + 1) != 0 ||
            field_subscript(leaf->name) != leaf->name + length)
            return 0;
    return length;
}

static void add_fields(Arena *arena, Layout *all, const Layout *own, const char *name)
{
    size_t dropped = own->leaf_count ? only_name_length(own) : 0;
    for (const Leaf *leaf = own->leaves; leaf < own->leaves + own->leaf_count; leaf++) {
        Leaf *added = ARENA_PUSH(arena, all->leaves, all->leaf_count);
        *added = *leaf;
        const char *member = leaf->name + strspn(leaf->name, " \t");
        if (dropped)
            added->name = arena_printf(arena, "%s%s", name, leaf->name + dropped);
        else if (*member)
            added->name = arena_printf(arena, "%s.%s", name, member);
        else /* "a." would be no member of a */
            added->name = arena_printf(arena, "%s.c%td", name, leaf - own->leaves + 1);
    }
}

void zip_reader_resume(Reader *reader, uint64_t row)
{
    ((ZipReader *)reader)->rows_cut = row;
}

bool zip_reader_open(Arena *arena, Reader **parts, const char *const *names, size_t count, ReadLimits limits,
                     Reader **opened, Error *err)
{
    ZipReader *zip = ARENA_NEW(arena, ZipReader, 1);
    *zip = (ZipReader){.base = {.limits = limits,
                                .parts = parts,
                                .part_count = count,
                                .slot = slot,
                                .set_field = set_field,
                                .cut = cut,
                                .decode = decode,
                                .close = close_reader},
                       .arena = arena,
                       .parts = ARENA_NEW(arena, Part, count),
                       .align = 1};
    *opened = &zip->base;
    Layout *fields = &zip->base.fields;
    for (size_t i = 0; i < count; i++) {
        zip->parts[i].reader = parts[i];
        add_fields(arena, fields, &parts[i]->fields, names[i]);
    }
    zip->last_piece = ARENA_NEW(arena, size_t, fields->leaf_count);
    for (size_t i = 0; i < count && fields->leaf_count; i++)
        if (!parts[i]->fields.leaf_count)
            return fail(err, ERROR_DATA, "%s: the file is empty, so it has no columns to zip",
                        source_name(&parts[i]->source, 0));
    return fields->leaf_count <= MAX_LEAVES ||
           fail(err, ERROR_USAGE, "--zip: the files have more than %d columns together", MAX_LEAVES);
}
