/* A zipped record has a copy of each slot that is asked for. The inputs' batches end at different rows, so each is
 * decoded as it is read, and a zipped batch takes as many rows as all of them have left. */
#include "formats/zip/format.h"

#include "batch/column.h"
#include "schema/field_index.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Bytes that are copied `from` an offset in an input's records `to` one in the zipped records. */
typedef struct {
    uint32_t from, to, size;
    bool is_span;
    size_t earlier; /* 1 + the index of an earlier copy of the same field, or 0 */
} SlotCopy;

typedef struct {
    Reader *reader;
    SlotCopy *copies;
    size_t copy_count;
    Batch batch;
    size_t taken;       /* rows of `batch` that are in zipped batches already */
    size_t flaws_taken; /* flaws of `batch` that are in zipped batches already */
    Error error;        /* to report once all the batch's rows are taken */
} ZipInput;

typedef struct {
    Reader base;
    Arena *arena;
    ZipInput *zip_inputs;
    size_t *last_copy; /* for each field, 1 + the index of its latest copy, or 0 */
    size_t used;       /* bytes of a zipped record, before padding */
    size_t align;
} ZipReader;

static uint32_t add_copy(ZipReader *zip, ZipInput *input, size_t field, SlotCopy copy)
{
    if (copy.from == NO_FLAG)
        return NO_FLAG;
    for (size_t known = zip->last_copy[field]; known; known = input->copies[known - 1].earlier)
        if (input->copies[known - 1].from == copy.from)
            return input->copies[known - 1].to;
    size_t align = MIN(copy.size & -copy.size, sizeof(U64));
    copy.to = (uint32_t)roundup(zip->used, align);
    copy.earlier = zip->last_copy[field];
    *ARENA_PUSH(zip->arena, input->copies, input->copy_count) = copy;
    zip->last_copy[field] = input->copy_count;
    zip->used = (size_t)copy.to + copy.size;
    zip->align = MAX(zip->align, align);
    zip->base.stride = roundup(zip->used, zip->align);
    if (copy.is_span)
        *ARENA_PUSH(zip->arena, zip->base.spans, zip->base.span_count) = (SpanSlot){copy.to, false};
    return copy.to;
}

/* The place in the zipped records of a slot of `input`. */
static Slot copied_slot(ZipReader *zip, ZipInput *input, size_t field, Slot slot)
{
    slot.offset = add_copy(zip, input, field,
                           (SlotCopy){.from = slot.offset, .size = slot.size, .is_span = slot.type == TYPE_STRING});
    slot.presence = add_copy(zip, input, field, (SlotCopy){.from = slot.presence, .size = sizeof(BOOL)});
    slot.is_time = add_copy(zip, input, field, (SlotCopy){.from = slot.is_time, .size = sizeof(BOOL)});
    return slot;
}

static Slot slot(Reader *self, size_t field, FieldUse use)
{
    ZipReader *zip = (ZipReader *)self;
    size_t own = field;
    ZipInput *input = &zip->zip_inputs[reader_input_of(self, &own)];
    return copied_slot(zip, input, field, input->reader->slot(input->reader, own, use));
}

static Slot reading_slot(Reader *self, CellReading reading)
{
    ZipReader *zip = (ZipReader *)self;
    size_t field = reading.fields[0], own_first = field, *own = ARENA_NEW(zip->arena, size_t, reading.field_count);
    ZipInput *input = &zip->zip_inputs[reader_input_of(self, &own_first)];
    for (size_t i = 0; i < reading.field_count; i++) {
        own[i] = reading.fields[i] - field + own_first;
        if (reading.field_count > 1) /* `set_field` gives the cells one at a time, so the record must keep them */
            slot(self, reading.fields[i], USE_CELL);
    }
    reading.fields = own;
    return copied_slot(zip, input, field, input->reader->reading_slot(input->reader, reading));
}

static bool set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    ZipReader *zip = (ZipReader *)self;
    size_t own = field;
    const ZipInput *input = &zip->zip_inputs[reader_input_of(self, &own)];
    Buffer alone = {0};
    if (!buffer_reset(&alone, input->reader->stride, err))
        return false;
    memset(alone.data, 0, alone.size);
    const SlotCopy *copies = input->copies;
    for (size_t i = 0; i < input->copy_count; i++)
        memcpy(alone.data + copies[i].from, record + copies[i].to, copies[i].size);
    bool ok = input->reader->set_field(input->reader, own, value, alone.data, text, err);
    for (size_t i = 0; i < input->copy_count; i++)
        memcpy(record + copies[i].to, alone.data + copies[i].from, copies[i].size);
    buffer_free(&alone);
    return ok;
}

/* Moves to the zipped batch those of the input's flaws that come before its row `end`. */
static bool take_flaws(ZipInput *input, size_t end, Batch *zipped, Error *err)
{
    for (; input->flaws_taken < batch_flaw_count(&input->batch); input->flaws_taken++) {
        Flaw flaw = batch_flaws(&input->batch)[input->flaws_taken];
        if (flaw.row >= end)
            break;
        flaw.row -= MIN(flaw.row, input->taken);
        if (!span_move((uint8_t *)&flaw.text, input->batch.text.data, &zipped->text, err) ||
            !span_move((uint8_t *)&flaw.cell, input->batch.text.data, &zipped->text, err) ||
            !buffer_append(&zipped->flaws, &flaw, sizeof flaw, err))
            return false;
    }
    return true;
}

/* Orders flaws by record, with a dropped row before the record that follows it. */
static int flaw_order(const void *left, const void *right)
{
    const Flaw *a = left, *b = right;
    size_t place_a = 2 * a->row + (a->remedy == REMEDY_MENDED), place_b = 2 * b->row + (b->remedy == REMEDY_MENDED);
    if (place_a != place_b)
        return place_a < place_b ? -1 : 1;
    int by_file = strcmp(a->file_name, b->file_name);
    return by_file ? by_file : (a->line > b->line) - (a->line < b->line);
}

/* Reads until the input has a row that is not taken, or has ended. */
static bool refill(Reader *zip, ZipInput *input, Batch *zipped, Error *err)
{
    Reader *reader = input->reader;
    Batch *batch = &input->batch;
    reader->limits.batch_bytes = zip->limits.batch_bytes;
    while (input->taken == batch->rows && !batch->last && !input->error.kind) {
        if (!take_flaws(input, SIZE_MAX, zipped, err))
            return false;
        input->taken = input->flaws_taken = batch->rows = batch->text.size = batch->lines.size = batch->flaws.size = 0;
        if (reader->next_chunk(reader, batch, &input->error) &&
            (!reader->fetch || reader->fetch(reader, batch, &input->error)) &&
            (!reader->stitch || reader->stitch(reader, batch, &input->error))) {
            zip->zip_parsed_bytes += batch->text.size;
            reader->decode(reader, batch, &input->error);
        }
    }
    if (input->taken < batch->rows || !input->error.kind)
        return take_flaws(input, input->taken == batch->rows ? SIZE_MAX : 0, zipped, err);
    *err = input->error;
    return false;
}

static bool copy_input(const ZipReader *zip, ZipInput *input, size_t rows, Batch *batch, Error *err)
{
    size_t stride = zip->base.stride, own_stride = input->reader->stride;
    uint8_t *records = batch->records.data + batch->lead;
    for (const SlotCopy *copy = input->copies, *end = copy + input->copy_count, *next; copy < end; copy = next) {
        uint32_t size = copy->size;
        for (next = copy + 1; next < end && next->from == copy->from + size && next->to == copy->to + size; next++)
            size += next->size;
        Column column = {input->batch.records.data + input->taken * own_stride + copy->from, own_stride, size, false};
        column_copy(&column, NULL, rows, records + copy->to, stride);
    }
    for (size_t i = 0; i < input->copy_count; i++)
        for (size_t row = 0; input->copies[i].is_span && row < rows; row++)
            if (!span_move(records + row * stride + input->copies[i].to, input->batch.text.data, &batch->text, err))
                return false;
    if (!take_flaws(input, input->taken + rows, batch, err))
        return false;
    input->taken += rows;
    return true;
}

static bool next_chunk(Reader *self, Batch *batch, Error *err)
{
    ZipReader *zip = (ZipReader *)self;
    size_t rows = MIN(self->limits.limit - self->next_row, MAX(self->limits.batch_bytes / MAX(self->stride, 1), 1));
    const ZipInput *ended = NULL, *going_on = NULL;
    batch->start = (SourcePosition){0, self->next_row};
    for (ZipInput *input = zip->zip_inputs;
         self->next_row < self->limits.limit && input < zip->zip_inputs + self->zip_input_count; input++) {
        if (!refill(self, input, batch, err))
            return false;
        size_t left = input->batch.rows - input->taken;
        *(left ? &going_on : &ended) = input;
        rows = MIN(rows, left);
    }
    if (ended && going_on)
        return fail(err, ERROR_DATA,
                    "%s: the file ends after %" PRIu64 " record%s, but %s has more; to stop there, use --limit",
                    source_name(&ended->reader->source, 0), self->next_row, self->next_row == 1 ? "" : "s",
                    source_name(&going_on->reader->source, 0));
    if (!buffer_reset(&batch->records, batch->lead + rows * self->stride, err) || !buffer_reserve(&batch->text, 0, err))
        return false;
    for (size_t i = 0; rows && i < self->zip_input_count; i++)
        if (!copy_input(zip, &zip->zip_inputs[i], rows, batch, err))
            return false;
    if (batch->flaws.size)
        qsort(batch->flaws.data, batch_flaw_count(batch), sizeof(Flaw), flaw_order);
    self->next_row += rows;
    batch->rows = rows;
    batch->last = !rows || self->next_row == self->limits.limit;
    return true;
}

static bool decode(const Reader *self, Batch *batch, Error *err)
{
    (void)self, (void)batch, (void)err;
    return true;
}

static void locate(const Reader *self, SourcePosition position, Error *err)
{
    (void)self;
    error_prepend(err, "zipped record %" PRIu64 ": ", position.position);
}

static void close_reader(Reader *self)
{
    ZipReader *zip = (ZipReader *)self;
    for (size_t i = 0; i < self->zip_input_count; i++) {
        batch_free(&zip->zip_inputs[i].batch);
        self->zip_inputs[i]->close(self->zip_inputs[i]);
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

bool zip_reader_open(Arena *arena, Reader **zip_inputs, const char *const *names, size_t count, ReadLimits limits,
                     Reader **opened, Error *err)
{
    ZipReader *zip = ARENA_NEW(arena, ZipReader, 1);
    *zip = (ZipReader){.base = {.limits = limits,
                                .zip_inputs = zip_inputs,
                                .zip_input_count = count,
                                .slot = slot,
                                .reading_slot = reading_slot,
                                .set_field = set_field,
                                .next_chunk = next_chunk,
                                .decode = decode,
                                .locate = locate,
                                .close = close_reader},
                       .arena = arena,
                       .zip_inputs = ARENA_NEW(arena, ZipInput, count),
                       .align = 1};
    *opened = &zip->base;
    Layout *fields = &zip->base.fields;
    for (size_t i = 0; i < count; i++) {
        zip->zip_inputs[i].reader = zip_inputs[i];
        add_fields(arena, fields, &zip_inputs[i]->fields, names[i]);
    }
    zip->last_copy = ARENA_NEW(arena, size_t, fields->leaf_count);
    for (size_t i = 0; i < count && fields->leaf_count; i++)
        if (!zip_inputs[i]->fields.leaf_count)
            return fail(err, ERROR_DATA, "%s: the file is empty, so it has no columns to zip",
                        source_name(&zip_inputs[i]->source, 0));
    return fields->leaf_count <= MAX_LEAVES ||
           fail(err, ERROR_USAGE, "--zip: the files have more than %d columns together", MAX_LEAVES);
}
