/* --zip. The inputs' pieces end at different rows, so each input holds as many pieces as the batch needs. */
#include "base/order.h"
#include "formats/join/copy_rows.h"
#include "formats/join/format.h"
#include "schema/field_index.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

static size_t rows_left(const Piece *piece)
{
    return piece->batch.rows - piece->rows_taken;
}

/* Moves on until the input's piece has a row that is not taken, or is the final one. */
static bool find_row(JoinInput *input, Batch *batch, size_t joined_row, Error *err)
{
    while (!input->piece || !rows_left(input->piece)) {
        if (input->piece && !take_flaws(input->piece, SIZE_MAX, batch, joined_row, err))
            return false;
        if (input->piece && piece_is_final(input->piece))
            break;
        if (!input_next_piece(input, err))
            return false;
    }
    return true;
}

/* Takes pieces until the input holds `*rows`, or lowers that number. With a row at hand, it waits for no pipe. */
static bool hold_rows(JoinInput *input, Batch *batch, size_t *rows, Error *err)
{
    if (!find_row(input, batch, 0, err))
        return false;
    Piece *piece = input->piece;
    size_t held = rows_left(piece);
    if (!held && piece->error.kind) {
        *err = piece->error;
        return false;
    }
    while (held < *rows && (piece->next || (piece->batch.rows && !piece_is_final(piece) && !input->feed.may_wait))) {
        if (!piece->next && !(piece->next = input_take_piece(input, err)))
            return false;
        piece = piece->next;
        held += piece->batch.rows;
    }
    *rows = MIN(*rows, held);
    return true;
}

static bool copy_input(const Joiner *zip, JoinInput *input, Batch *batch, Error *err)
{
    for (size_t done = 0, count; done < batch->rows; done += count) {
        if (!find_row(input, batch, done, err))
            return false;
        Piece *piece = input->piece;
        count = MIN(batch->rows - done, rows_left(piece));
        if (!copy_rows(zip, input, (RowChoice){NULL, piece->rows_taken, count}, batch, done, err) ||
            !take_flaws(piece, piece->rows_taken + count, batch, done, err))
            return false;
        piece->rows_taken += count;
    }
    return true;
}

/* Orders flaws by record, with a dropped row before the record that follows it. */
static int flaw_order(const void *left, const void *right)
{
    const Flaw *a = left, *b = right;
    size_t place_a = 2 * a->row + (a->remedy == REMEDY_MENDED), place_b = 2 * b->row + (b->remedy == REMEDY_MENDED);
    if (place_a != place_b)
        return ORDER_OF(place_a, place_b);
    int by_file = strcmp(a->file_name, b->file_name);
    return by_file ? by_file : ORDER_OF(a->line, b->line);
}

static bool fill(Joiner *zip, Batch *batch, Error *err)
{
    const Reader *self = &zip->base;
    size_t rows =
        MIN(joiner_rows_allowed(zip), 1 + (size_t)((double)self->limits.batch_bytes / reader_row_bytes(self)));
    const JoinInput *ended = NULL, *going_on = NULL;
    batch->start = (SourcePosition){0, self->next_row};
    for (JoinInput *input = zip->inputs; input < zip->inputs + zip->input_count; input++) {
        if (!hold_rows(input, batch, &rows, err))
            return false;
        *(rows_left(input->piece) ? &going_on : &ended) = input;
    }
    if (ended && going_on)
        return fail(err, ERROR_DATA,
                    "%s: the file ends after %" PRIu64 " record%s, but %s has more; to stop there, use --limit",
                    source_name(&ended->reader->source, 0), self->next_row, self->next_row == 1 ? "" : "s",
                    source_name(&going_on->reader->source, 0));
    batch->rows = rows;
    batch->last = !rows;
    bool ok = reserve_joined_rows(zip, batch, rows, err);
    for (size_t i = 0; ok && i < zip->input_count; i++)
        ok = copy_input(zip, &zip->inputs[i], batch, err);
    if (batch->flaws.size)
        qsort(batch->flaws.data, batch_flaw_count(batch), sizeof(Flaw), flaw_order);
    return ok;
}

static void locate(const Reader *self, SourcePosition position, Error *err)
{
    (void)self;
    error_prepend(err, "zipped record %" PRIu64 ": ", position.position);
}

/* The length of the name of the layout's only field, which may be an array; 0 if it has several, or none. */
static size_t only_name_length(const Layout *layout)
{
    if (!layout->leaf_count)
        return 0;
    const char *first = layout->leaves->name;
    size_t length = (size_t)(field_subscript(first) - first);
    for (const Leaf *leaf = layout->leaves + 1; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (!first[length] || strncmp(leaf->name, first, length + 1) != 0 ||
            field_subscript(leaf->name) != leaf->name + length)
            return 0;
    return length;
}

bool zip_reader_open(Arena *arena, const InputRequest *request, Reader **inputs, size_t count, Reader **reader,
                     Error *err)
{
    Joiner *zip = ARENA_NEW(arena, Joiner, 1);
    joiner_open(zip, arena, inputs, count, request->limits);
    *reader = &zip->base;
    zip->base.locate = locate;
    zip->fill = fill;
    zip->leaves_local_times = true; /* the groups of --by may be in another input */
    zip->leading_inputs = count;
    for (size_t i = 0; i < count; i++)
        joiner_add_fields(zip, &zip->inputs[i], request->members[i].name, only_name_length(&inputs[i]->fields));
    return joiner_finish_fields(zip, "--zip", err);
}
