#include "formats/join/joiner.h"

#include <math.h>
#include <sys/param.h>

enum { LEAST_PIECE_BYTES = 4 << 10 };

static uint32_t add_room(Joiner *joiner, size_t size)
{
    size_t align = MIN(size & -size, sizeof(U64)), offset = roundup(joiner->used, align);
    joiner->used = offset + size;
    joiner->align = MAX(joiner->align, align);
    joiner->base.stride = roundup(joiner->used, joiner->align);
    return (uint32_t)offset;
}

static uint32_t add_copy(Joiner *joiner, JoinInput *input, SlotCopy copy, bool for_output)
{
    if (copy.from == NO_FLAG)
        return NO_FLAG;
    size_t *last = &joiner->last_copy[input->first_field + copy.field];
    for (size_t known = *last; known; known = input->copies[known - 1].earlier)
        if (input->copies[known - 1].from == copy.from)
            return input->copies[known - 1].to;
    copy.to = add_room(joiner, copy.size);
    copy.earlier = *last;
    *ARENA_PUSH(joiner->arena, input->copies, input->copy_count) = copy;
    *last = input->copy_count;
    if (copy_is_span(&copy))
        *ARENA_PUSH(joiner->arena, joiner->base.spans, joiner->base.span_count) = (SpanSlot){copy.to, for_output};
    return copy.to;
}

/* If the input's slot at `from` is a local time, so is its copy. */
static void copy_local_time(Joiner *joiner, JoinInput *input, SlotCopy asked, uint32_t from, Slot copy)
{
    Reader *joined = &joiner->base;
    for (size_t i = 0; i < joined->local_time_count; i++)
        if (joined->local_times[i].offset == copy.offset)
            return;
    for (size_t i = 0; i < input->reader->local_time_count; i++) {
        LocalTimeSlot own = input->reader->local_times[i];
        if (own.offset != from)
            continue;
        asked.part = PART_MARK;
        asked.from = own.mark;
        asked.size = sizeof(BOOL);
        own.column = joined->fields.leaves[input->first_field + asked.field].name;
        own.offset = copy.offset;
        own.presence = copy.presence;
        own.mark = add_copy(joiner, input, asked, false);
        *ARENA_PUSH(joiner->arena, joined->local_times, joined->local_time_count) = own;
    }
}

/* The place in the joined records of a slot of `input`. `asked` says which fields it is for, and their use. */
static Slot copied_slot(Joiner *joiner, JoinInput *input, SlotCopy asked, Slot slot)
{
    uint32_t *offsets[] = {
        [PART_VALUE] = &slot.offset, [PART_PRESENCE] = &slot.presence, [PART_IS_TIME] = &slot.is_time};
    uint32_t from = slot.offset;
    asked.type = slot.type;
    asked.big_endian = slot.big_endian;
    for (asked.part = PART_VALUE; asked.part <= PART_IS_TIME; asked.part++) {
        asked.from = *offsets[asked.part];
        asked.size = asked.part == PART_VALUE ? slot.size : sizeof(BOOL);
        *offsets[asked.part] = add_copy(joiner, input, asked, false);
    }
    if (slot.presence == NO_FLAG && joiner->may_be_absent[input->first_field + asked.field]) {
        if (input->presence == NO_FLAG)
            input->presence = add_room(joiner, sizeof(BOOL));
        slot.presence = input->presence;
    }
    if (joiner->leaves_local_times)
        copy_local_time(joiner, input, asked, from, slot);
    return slot;
}

/* The input that has `*field`, which becomes an index among that input's own fields. */
static JoinInput *input_of(const Joiner *joiner, size_t *field)
{
    JoinInput *input = joiner->inputs;
    while (*field >= input->first_field + input->reader->fields.leaf_count)
        input++;
    *field -= input->first_field;
    return input;
}

static Slot slot(Reader *self, size_t field, FieldUse use)
{
    Joiner *joiner = (Joiner *)self;
    JoinInput *input = input_of(joiner, &field);
    return copied_slot(joiner, input, (SlotCopy){.use = use, .field = field, .field_count = 1},
                       input->reader->slot(input->reader, field, use));
}

static Slot reading_slot(Reader *self, CellReading reading)
{
    Joiner *joiner = (Joiner *)self;
    size_t *own = ARENA_NEW(joiner->arena, size_t, reading.field_count);
    JoinInput *input = input_of(joiner, &(size_t){reading.fields[0]});
    for (size_t i = 0; i < reading.field_count; i++) {
        own[i] = reading.fields[i] - input->first_field;
        if (reading.field_count > 1) /* `set_field` gives the cells one at a time, so the record must keep them */
            slot(self, reading.fields[i], USE_CELL);
    }
    reading.fields = own;
    return copied_slot(joiner, input,
                       (SlotCopy){.field = own[0], .field_count = reading.field_count, .read_fields = own},
                       input->reader->reading_slot(input->reader, reading));
}

static uint32_t pass_through(Reader *self, size_t field, size_t count)
{
    Joiner *joiner = (Joiner *)self;
    JoinInput *input = input_of(joiner, &field);
    SlotCopy copy = {.from = reader_pass_through(input->reader, field, count),
                     .size = sizeof(Span),
                     .use = USE_VERBATIM,
                     .type = TYPE_STRING,
                     .field = field,
                     .field_count = count};
    return add_copy(joiner, input, copy, true);
}

static bool set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    const JoinInput *input = input_of((Joiner *)self, &field);
    Buffer alone = {0};
    if (!buffer_reset(&alone, input->reader->stride, err))
        return false;
    memset(alone.data, 0, alone.size);
    const SlotCopy *copies = input->copies;
    for (size_t i = 0; i < input->copy_count; i++)
        memcpy(alone.data + copies[i].from, record + copies[i].to, copies[i].size);
    bool ok = input->reader->set_field(input->reader, field, value, alone.data, text, err);
    for (size_t i = 0; i < input->copy_count; i++)
        memcpy(record + copies[i].to, alone.data + copies[i].from, copies[i].size);
    if (input->presence != NO_FLAG)
        record[input->presence] = true;
    buffer_free(&alone);
    return ok;
}

static double row_bytes_of(const Joiner *joiner, size_t input)
{
    const Reader *reader = joiner->inputs[input].reader;
    double bytes = joiner->row_bytes ? joiner->row_bytes[input] : reader_row_bytes(reader);
    return isfinite(bytes) ? bytes : (double)MAX(reader->stride, 1);
}

static double row_bytes(const Reader *self)
{
    const Joiner *joiner = (const Joiner *)self;
    double bytes = 0;
    for (size_t i = 0; i < joiner->leading_inputs; i++)
        bytes += row_bytes_of(joiner, i);
    return bytes;
}

/* The leading inputs share the bytes of one batch equally. Where records are larger than rows of text, they decide, so
 * that a piece is still in the cache when it is copied. */
static void size_pieces(Joiner *joiner)
{
    const ReadLimits *limits = &joiner->base.limits;
    if (!joiner->row_bytes) {
        double *seen = ARENA_NEW(joiner->arena, double, joiner->input_count);
        for (size_t i = 0; i < joiner->input_count; i++)
            seen[i] = row_bytes_of(joiner, i);
        joiner->row_bytes = seen;
        for (size_t i = 0; !joiner->leaves_local_times && i < joiner->input_count; i++)
            piece_hours_open(joiner->arena, &joiner->inputs[i].hours, &joiner->inputs[i].feed);
    }
    for (size_t i = 0; i < joiner->input_count; i++) {
        JoinInput *input = &joiner->inputs[i];
        double share = MIN(1, joiner->row_bytes[i] / (double)MAX(input->reader->stride, 1));
        size_t bytes = (size_t)((double)limits->batch_bytes * share) / joiner->leading_inputs;
        feed_set_size(&input->feed, MAX(bytes, LEAST_PIECE_BYTES), limits->batches_ahead);
    }
}

static bool next_chunk(Reader *self, Batch *batch, Error *err)
{
    Joiner *joiner = (Joiner *)self;
    size_pieces(joiner);
    bool ok = buffer_reset(&batch->records, batch->lead, err) && buffer_reserve(&batch->text, 0, err) &&
              (self->next_row == self->limits.limit || joiner->fill(joiner, batch, err));
    batch->rows = ok ? batch->rows : 0;
    self->next_row += batch->rows;
    batch->last |= self->next_row == self->limits.limit;
    ReadTally *total = &joiner->join.tally;
    *total = (ReadTally){.has_more = true};
    for (const JoinInput *input = joiner->inputs; input < joiner->inputs + joiner->input_count; input++) {
        total->bytes += input->tally.bytes;
        total->text_bytes += input->tally.text_bytes;
        total->progress += input->tally.progress;
        total->has_more &= input->tally.has_more;
    }
    if (!ok || batch->last) /* a thread that reads ahead may be waiting for a pipe */
        reader_cancel(self);
    return ok;
}

static bool read_ahead(Reader *self)
{
    Joiner *joiner = (Joiner *)self;
    for (size_t tried = 0; tried < joiner->input_count; tried++)
        if (feed_read_ahead(&joiner->inputs[joiner->cursor++ % joiner->input_count].feed))
            return true;
    return false;
}

static void locate(const Reader *self, SourcePosition position, Error *err)
{
    reader_locate(((const Joiner *)self)->inputs->reader, position, err);
}

void joiner_open(Joiner *joiner, Arena *arena, Reader *const *readers, size_t count, ReadLimits limits)
{
    *joiner = (Joiner){.base = {.limits = limits,
                                .decodes_rows = true,
                                .header_advice = readers[0]->header_advice,
                                .join = &joiner->join,
                                .slot = slot,
                                .reading_slot = reading_slot,
                                .set_field = set_field,
                                .next_chunk = next_chunk,
                                .locate = locate,
                                .close = joiner_close,
                                .row_bytes = row_bytes},
                       .join = {.read_ahead = read_ahead, .pass_through = pass_through},
                       .arena = arena,
                       .inputs = ARENA_NEW(arena, JoinInput, count),
                       .input_count = count,
                       .leading_inputs = 1,
                       .align = 1};
    for (size_t i = 0; i < count; i++) {
        joiner->inputs[i] = (JoinInput){readers[i], .presence = NO_FLAG};
        feed_open(&joiner->inputs[i].feed, readers[i]);
        *ARENA_PUSH(arena, joiner->join.members, joiner->join.member_count) = readers[i];
        for (size_t file = 0; file < reader_input_count(readers[i]); file++)
            *ARENA_PUSH(arena, joiner->join.inputs, joiner->join.input_count) = reader_input(readers[i], file);
    }
}

void joiner_add_fields(Joiner *joiner, JoinInput *input, const char *prefix, size_t dropped)
{
    Arena *arena = joiner->arena;
    const Layout *own = &input->reader->fields;
    Layout *all = &joiner->base.fields;
    input->first_field = all->leaf_count;
    for (const Leaf *leaf = own->leaves; leaf < own->leaves + own->leaf_count; leaf++) {
        Leaf *added = ARENA_PUSH(arena, all->leaves, all->leaf_count);
        *added = *leaf;
        const char *member = leaf->name + strspn(leaf->name, " \t");
        if (dropped)
            added->name = arena_printf(arena, "%s%s", prefix, leaf->name + dropped);
        else if (prefix && *member)
            added->name = arena_printf(arena, "%s.%s", prefix, member);
        else if (prefix) /* "a." would be no member of a */
            added->name = arena_printf(arena, "%s.c%td", prefix, leaf - own->leaves + 1);
    }
}

bool joiner_finish_fields(Joiner *joiner, const char *option, Error *err)
{
    size_t count = joiner->base.fields.leaf_count;
    joiner->last_copy = ARENA_NEW(joiner->arena, size_t, count);
    joiner->join.may_be_absent = joiner->may_be_absent = ARENA_NEW(joiner->arena, bool, count);
    for (const JoinInput *input = joiner->inputs; count && input < joiner->inputs + joiner->input_count; input++) {
        const Reader *reader = input->reader;
        if (!reader->fields.leaf_count)
            return fail(err, ERROR_DATA, "%s: the file is empty, so it has no columns for %s",
                        source_name(&reader->source, 0), option);
        if (reader->join)
            memcpy(joiner->may_be_absent + input->first_field, reader->join->may_be_absent, reader->fields.leaf_count);
    }
    return count <= MAX_LEAVES ||
           fail(err, ERROR_USAGE, "%s: the files have more than %d columns together", option, MAX_LEAVES);
}

/* A field that has NaT needs no flag to be missing. */
void joiner_allow_absence(Joiner *joiner, const JoinInput *input, size_t field)
{
    joiner->may_be_absent[input->first_field + field] = !input->reader->fields.leaves[field].has_nat;
}

size_t joiner_rows_allowed(const Joiner *joiner)
{
    const ReadLimits *limits = &joiner->base.limits;
    return MIN(limits->limit - joiner->base.next_row, limits->batch_rows ? limits->batch_rows : SIZE_MAX);
}

Piece *input_take_piece(JoinInput *input, Error *err)
{
    Piece *piece = feed_take(&input->feed, err);
    if (!piece)
        return NULL;
    input->tally = piece->tally;
    piece_hours_resolve(&input->hours, &input->feed, piece);
    return piece;
}

bool input_next_piece(JoinInput *input, Error *err)
{
    Piece *later = input->piece ? input->piece->next : NULL;
    if (input->piece)
        feed_recycle(&input->feed, input->piece);
    input->piece = later ? later : input_take_piece(input, err);
    return input->piece;
}

void joiner_close(Reader *self)
{
    Joiner *joiner = (Joiner *)self;
    for (JoinInput *input = joiner->inputs; input < joiner->inputs + joiner->input_count; input++) {
        for (Piece *later; input->piece; input->piece = later) {
            later = input->piece->next;
            feed_recycle(&input->feed, input->piece);
        }
        repeated_hours_free(input->reader->repeated_hours);
        feed_close(&input->feed);
    }
}
