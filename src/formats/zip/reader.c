/* A zipped record has a copy of each slot that is asked for. The strands' batches end at different rows, so each is
 * decoded as it is cut, and a zipped batch takes as many rows as all of them have left. */
#include "formats/zip/reader.h"

#include "batch/column.h"
#include "schema/field_index.h"

#include <inttypes.h>
#include <sys/param.h>

/* Bytes of a strand's records, and their place in the zipped ones. */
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
} Strand;

typedef struct {
    Reader base;
    Arena *arena;
    Strand *strands;
    size_t *last_piece; /* for each field, as `earlier` */
    size_t used, align; /* of a zipped record */
    uint64_t rows_cut;
} ZipReader;

static uint32_t place_piece(ZipReader *zip, Strand *strand, size_t field, Piece piece)
{
    if (piece.from == NO_FLAG)
        return NO_FLAG;
    for (size_t known = zip->last_piece[field]; known; known = strand->pieces[known - 1].earlier)
        if (strand->pieces[known - 1].from == piece.from)
            return strand->pieces[known - 1].to;
    size_t align = MIN(piece.size & -piece.size, sizeof(U64));
    piece.to = (uint32_t)roundup(zip->used, align);
    piece.earlier = zip->last_piece[field];
    *ARENA_PUSH(zip->arena, strand->pieces, strand->piece_count) = piece;
    zip->last_piece[field] = strand->piece_count;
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
    Strand *strand = &zip->strands[reader_strand_of(self, &own)];
    Slot slot = strand->reader->slot(strand->reader, own, use);
    slot.offset = place_piece(zip, strand, field,
                              (Piece){.from = slot.offset, .size = slot.size, .is_span = slot.type == TYPE_STRING});
    slot.presence = place_piece(zip, strand, field, (Piece){.from = slot.presence, .size = sizeof(BOOL)});
    slot.is_time = place_piece(zip, strand, field, (Piece){.from = slot.is_time, .size = sizeof(BOOL)});
    return slot;
}

static bool set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    ZipReader *zip = (ZipReader *)self;
    size_t own = field;
    const Strand *strand = &zip->strands[reader_strand_of(self, &own)];
    Buffer alone = {0};
    bool ok = buffer_reset(&alone, strand->reader->stride, err) &&
              strand->reader->set_field(strand->reader, own, value, memset(alone.data, 0, alone.size), text, err);
    for (size_t known = zip->last_piece[field]; ok && known; known = strand->pieces[known - 1].earlier)
        memcpy(record + strand->pieces[known - 1].to, alone.data + strand->pieces[known - 1].from,
               strand->pieces[known - 1].size);
    buffer_free(&alone);
    return ok;
}

/* Afterwards the strand has a row, unless it has ended. */
static bool refill(Strand *strand, size_t batch_bytes, Error *err)
{
    Reader *reader = strand->reader;
    Batch *batch = &strand->batch;
    reader->limits.batch_bytes = batch_bytes;
    while (strand->taken == batch->rows && !batch->last && !strand->error.kind) {
        strand->taken = batch->rows = batch->text.size = batch->lines.size = 0;
        if (reader->cut(reader, batch, &strand->error) &&
            (!reader->fetch || reader->fetch(reader, batch, &strand->error)) &&
            (!reader->join || reader->join(reader, batch, &strand->error)))
            reader->decode(reader, batch, &strand->error);
    }
    if (strand->taken < batch->rows || !strand->error.kind)
        return true;
    *err = strand->error;
    return false;
}

static bool copy_strand(const ZipReader *zip, Strand *strand, size_t rows, Batch *batch, Error *err)
{
    size_t stride = zip->base.stride, own_stride = strand->reader->stride;
    uint8_t *records = batch->records.data + batch->lead;
    for (const Piece *piece = strand->pieces, *end = piece + strand->piece_count, *next; piece < end; piece = next) {
        uint32_t size = piece->size;
        for (next = piece + 1; next < end && next->from == piece->from + size && next->to == piece->to + size; next++)
            size += next->size;
        Column column = {strand->batch.records.data + strand->taken * own_stride + piece->from, own_stride, size,
                         false};
        column_copy(&column, NULL, rows, records + piece->to, stride);
    }
    for (size_t i = 0; i < strand->piece_count; i++)
        for (size_t row = 0; strand->pieces[i].is_span && row < rows; row++)
            if (!span_move(records + row * stride + strand->pieces[i].to, strand->batch.text.data, &batch->text, err))
                return false;
    strand->taken += rows;
    return true;
}

static bool cut(Reader *self, Batch *batch, Error *err)
{
    ZipReader *zip = (ZipReader *)self;
    size_t rows = MIN(self->limits.limit - zip->rows_cut, MAX(self->limits.batch_bytes / MAX(self->stride, 1), 1));
    const Strand *ended = NULL, *going_on = NULL;
    batch->start = (Place){0, zip->rows_cut};
    for (Strand *strand = zip->strands;
         zip->rows_cut < self->limits.limit && strand < zip->strands + self->strand_count; strand++) {
        if (!refill(strand, self->limits.batch_bytes, err))
            return false;
        batch->host_parsed_bytes += strand->batch.host_parsed_bytes;
        strand->batch.host_parsed_bytes = 0;
        size_t left = strand->batch.rows - strand->taken;
        *(left ? &going_on : &ended) = strand;
        rows = MIN(rows, left);
    }
    if (ended && going_on)
        return fail(err, ERROR_DATA,
                    "%s: the file ends after %" PRIu64 " record%s, but %s has more; to stop there, use --limit",
                    source_name(&ended->reader->source, 0), zip->rows_cut, zip->rows_cut == 1 ? "" : "s",
                    source_name(&going_on->reader->source, 0));
    if (!buffer_reset(&batch->records, batch->lead + rows * self->stride, err) || !buffer_reserve(&batch->text, 0, err))
        return false;
    for (size_t i = 0; rows && i < self->strand_count; i++)
        if (!copy_strand(zip, &zip->strands[i], rows, batch, err))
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
    for (size_t i = 0; i < self->strand_count; i++) {
        batch_free(&zip->strands[i].batch);
        self->strands[i]->close(self->strands[i]);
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

bool zip_reader_open(Arena *arena, Reader **strands, const char *const *names, size_t count, ReadLimits limits,
                     Reader **opened, Error *err)
{
    ZipReader *zip = ARENA_NEW(arena, ZipReader, 1);
    *zip = (ZipReader){.base = {.limits = limits,
                                .strands = strands,
                                .strand_count = count,
                                .slot = slot,
                                .set_field = set_field,
                                .cut = cut,
                                .decode = decode,
                                .close = close_reader},
                       .arena = arena,
                       .strands = ARENA_NEW(arena, Strand, count),
                       .align = 1};
    *opened = &zip->base;
    Layout *fields = &zip->base.fields;
    for (size_t i = 0; i < count; i++) {
        zip->strands[i].reader = strands[i];
        add_fields(arena, fields, &strands[i]->fields, names[i]);
    }
    zip->last_piece = ARENA_NEW(arena, size_t, fields->leaf_count);
    for (size_t i = 0; i < count && fields->leaf_count; i++)
        if (!strands[i]->fields.leaf_count)
            return fail(err, ERROR_DATA, "%s: the file is empty, so it has no columns to zip",
                        source_name(&strands[i]->source, 0));
    return fields->leaf_count <= MAX_LEAVES ||
           fail(err, ERROR_USAGE, "--zip: the files have more than %d columns together", MAX_LEAVES);
}
