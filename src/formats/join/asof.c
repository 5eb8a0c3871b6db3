/* --asof: a merge of two inputs that are sorted by time. For each row of the main input, the merge first passes the
 * file's rows that are not later, and notes the latest of each group.
 *
 * A match is always a row of the file's current piece. When that piece is used up, each group keeps a copy of its
 * latest row. The copy is added to a later piece once a row of the main input needs it there.
 */
#include "base/inline.h"
#include "base/queue.h"
#include "batch/column.h"
#include "formats/join/copy_rows.h"
#include "formats/join/format.h"
#include "formats/join/row_values.h"

#include <sys/param.h>

/* A batch ends after this many pieces of the file. That bounds its memory, and lets other threads decode. */
enum { PIECES_IN_BATCH = 8 };

typedef struct {
    JoinInput *input;
    RowValues values;
    NUMBER last_time;
    Buffer group_ids; /* a uint32_t for each row of the piece; empty without --by */
} Side;

typedef struct {
    Joiner joiner;
    Side main, file;
    TimeKind kind;
    KeyTable groups;
    Buffer latest_rows; /* a uint32_t for each group: its row in the file's piece, or NO_ROW */
    Buffer kept_rows;   /* a Queue for each group: its latest record from earlier pieces, and then that record's text */
    Buffer restored;    /* a uint32_t for each group whose kept row has been added to the file's piece */
    Buffer matches;     /* a uint32_t for each row of the batch: a row of the file's piece */
    Buffer scratch;
} AsofReader;

static void check_order(const AsofReader *asof, Side *side)
{
    Piece *piece = side->input->piece;
    const NUMBER *times = piece_times(piece);
    NUMBER last = side->last_time;
    for (size_t row = 0, rows = piece->batch.rows; row < rows; row++) {
        if (time_is_missing(times[row]))
            continue;
        if (!time_is_missing(last) && time_order(times[row], last) < 0) {
            end_piece_at_fall(&side->values, piece, row, last, asof->kind,
                              side->values.keys[KEY_OF_GROUP].count
                                  ? "--asof needs both inputs sorted by it, across all groups"
                                  : "--asof needs both inputs sorted by it");
            break;
        }
        row = piece->has_plain_times ? rows - 1 : row;
        last = times[row];
    }
    side->last_time = last;
}

static bool add_groups(AsofReader *asof, size_t count, Error *err)
{
    while (asof->latest_rows.size < count * sizeof(uint32_t))
        if (!buffer_append(&asof->latest_rows, &(uint32_t){NO_ROW}, sizeof(uint32_t), err) ||
            !buffer_append(&asof->kept_rows, &(Queue){0}, sizeof(Queue), err))
            return false;
    return true;
}

static bool next_piece(AsofReader *asof, Side *side, Error *err)
{
    if (!input_next_piece(side->input, err))
        return false;
    Piece *piece = side->input->piece;
    check_time_kind(&side->values, piece, &asof->kind);
    check_order(asof, side);
    return (!side->values.keys[KEY_OF_GROUP].count || number_groups(&asof->groups, piece, &side->group_ids, err)) &&
           add_groups(asof, MAX(asof->groups.count, 1), err);
}

static bool move_record_text(const JoinInput *input, uint8_t *record, const uint8_t *from, Buffer *to, Error *err)
{
    for (const SlotCopy *copy = input->copies; copy < input->copies + input->copy_count; copy++)
        if (copy_is_span(copy) && !span_move(record + copy->from, from, to, err))
            return false;
    return true;
}

static bool keep_row(AsofReader *asof, uint32_t group, size_t row, Error *err)
{
    const JoinInput *input = asof->file.input;
    const Batch *piece = &input->piece->batch;
    size_t stride = input->reader->stride;
    Queue *kept = (Queue *)asof->kept_rows.data + group;
    queue_keep_last(kept, 0);
    asof->scratch.size = 0;
    return queue_append(kept, piece->records.data + row * stride, stride, err) &&
           move_record_text(input, queue_last(kept, stride), piece->text.data, &asof->scratch, err) &&
           queue_append(kept, asof->scratch.data, asof->scratch.size, err);
}

/* Gives a group that has no row in the file's piece one: its kept row, or else the blank one. */
static bool restore_row(AsofReader *asof, uint32_t group, Error *err)
{
    const JoinInput *input = asof->file.input;
    const Queue *kept = (const Queue *)asof->kept_rows.data + group;
    uint32_t *latest = numbers_in(&asof->latest_rows) + group;
    size_t stride = input->reader->stride;
    *latest = input->piece->blank_row;
    if (!buffer_append(&asof->restored, &group, sizeof group, err))
        return false;
    if (!queue_size(kept))
        return true;
    const uint8_t *stored = queue_last(kept, queue_size(kept));
    uint8_t *record = input_add_record(input, input->piece, latest, err);
    return record &&
           move_record_text(input, memcpy(record, stored, stride), stored + stride, &input->piece->batch.text, err);
}

static bool next_file_piece(AsofReader *asof, Error *err)
{
    const Piece *piece = asof->file.input->piece;
    const uint32_t *ids = asof->file.group_ids.size ? numbers_in(&asof->file.group_ids) : NULL;
    uint32_t *latest = numbers_in(&asof->latest_rows);
    size_t rows = piece ? piece->batch.rows : 0;
    for (size_t row = ids ? 0 : piece ? latest[0] : 0; row < rows; row++) {
        uint32_t group = ids ? ids[row] : 0;
        if (latest[group] != row)
            continue;
        if (!keep_row(asof, group, row, err))
            return false;
        latest[group] = NO_ROW;
    }
    for (size_t i = 0; i < asof->restored.size / sizeof(uint32_t); i++)
        latest[numbers_in(&asof->restored)[i]] = NO_ROW;
    asof->restored.size = 0;
    return next_piece(asof, &asof->file, err);
}

/* Takes the file's flaws up to the row that the merge looks at next. A blank row there is no matter, since it would be
 * passed over if it were a record. */
static bool take_file_flaws(Piece *piece, Batch *batch, Error *err)
{
    size_t end = piece->rows_taken < piece->batch.rows ? piece->rows_taken + 1 : SIZE_MAX;
    while (next_flaw_row(piece) < end) {
        if (batch_flaws(&piece->batch)[piece->flaws_taken].kind == FLAW_HOLE)
            piece->flaws_taken++;
        else if (!take_flaw(piece, batch, batch->rows, err))
            return false;
    }
    return true;
}

/* Adds matches to the batch until it has `rows`, or the merge needs to see the file's row `stop`. If `has_ended`, the
 * file has no such row. */
ALWAYS_INLINE bool match_rows(AsofReader *asof, Batch *batch, size_t rows, size_t stop, bool has_ended, bool has_groups,
                              Error *err)
{
    const Piece *main = asof->main.input->piece;
    Piece *file = asof->file.input->piece;
    const NUMBER *times = piece_times(main) + main->rows_taken, *file_times = piece_times(file);
    const uint32_t *ids = has_groups ? numbers_in(&asof->main.group_ids) + main->rows_taken : NULL,
                   *file_ids = numbers_in(&asof->file.group_ids);
    uint32_t *latest = numbers_in(&asof->latest_rows), *matches = numbers_in(&asof->matches);
    size_t row = batch->rows, at = file->rows_taken;
    if (main->has_plain_times && file->has_plain_times && piece_times(main)->tag == file_times->tag) {
        while (row < rows && at < stop) { /* which input moves on cannot be predicted, so no branch depends on it */
            bool passes = (I64)file_times[at].bits <= (I64)times[row].bits;
            uint32_t group = has_groups ? ids[row] : 0, *passed = &latest[has_groups ? file_ids[at] : 0];
            *passed ^= (*passed ^ (uint32_t)at) & -(uint32_t)passes;
            if (__builtin_expect((latest[group] == NO_ROW) & !passes, 0) && !restore_row(asof, group, err))
                return false;
            matches[row] = latest[group];
            at += passes;
            row += !passes;
        }
    }
    for (; row < rows; row++) {
        NUMBER time = times[row];
        if (time_is_missing(time)) {
            matches[row] = asof->file.input->piece->blank_row;
            continue;
        }
        for (; at < stop; at++) {
            if (time_is_missing(file_times[at]))
                continue;
            if (time_order(file_times[at], time) > 0)
                break;
            latest[has_groups ? file_ids[at] : 0] = (uint32_t)at;
        }
        if (at == stop && !has_ended)
            break;
        uint32_t group = has_groups ? ids[row] : 0;
        if (latest[group] == NO_ROW && !restore_row(asof, group, err))
            return false;
        matches[row] = latest[group];
    }
    batch->rows = row;
    file->rows_taken = at;
    return true;
}

/* Joins up to `rows` of the main piece, for as long as the file's piece lasts. */
static bool join_piece(AsofReader *asof, Batch *batch, size_t rows, Error *err)
{
    Piece *main = asof->main.input->piece, *file = asof->file.input->piece;
    size_t first = batch->rows, stop;
    do {
        stop = MIN(next_flaw_row(file), file->batch.rows);
        bool has_ended = next_flaw_row(file) == SIZE_MAX && file->batch.last && !file->error.kind;
        if (!(asof->main.group_ids.size ? match_rows(asof, batch, rows, stop, has_ended, true, err)
                                        : match_rows(asof, batch, rows, stop, has_ended, false, err)) ||
            !take_flaws(main, main->rows_taken + batch->rows + 1, batch, 0, err) ||
            (batch->rows < rows && !take_file_flaws(file, batch, err)))
            return false;
    } while (batch->rows < rows && (stop < file->batch.rows || (file->batch.last && !file->error.kind)));
    RowChoice matched = {numbers_in(&asof->matches) + first, 0, batch->rows - first};
    return copy_rows(&asof->joiner, asof->file.input, matched, batch, first, err);
}

/* Joins rows of the main piece. With some at hand, it neither waits for a pipe nor reports the file's error. */
static bool join_rows(AsofReader *asof, Batch *batch, Error *err)
{
    Joiner *joiner = &asof->joiner;
    const JoinInput *file = asof->file.input;
    Piece *main = asof->main.input->piece;
    size_t rows = MIN(main->batch.rows - main->rows_taken, joiner_rows_allowed(joiner));
    if (!buffer_reset(&asof->matches, rows * sizeof(uint32_t), err) || !reserve_joined_rows(joiner, batch, rows, err) ||
        (!file->piece && !next_file_piece(asof, err)))
        return false;
    for (size_t pieces = 1;; pieces++) {
        if (!join_piece(asof, batch, rows, err))
            return false;
        if (batch->rows == rows || pieces == PIECES_IN_BATCH ||
            (batch->rows && (file->feed.may_wait || file->piece->error.kind)))
            break;
        if (file->piece->error.kind) {
            *err = file->piece->error;
            return false;
        }
        if (!next_file_piece(asof, err))
            return false;
    }
    RowChoice taken = {NULL, main->rows_taken, batch->rows};
    main->rows_taken += batch->rows;
    return reserve_joined_rows(joiner, batch, batch->rows, err) &&
           copy_rows(joiner, asof->main.input, taken, batch, 0, err) && copy_positions(main, taken, batch, err);
}

/* Passes one piece of the file after the main input has ended. A row there whose time falls could have been a match. */
static bool check_rest_of_file(AsofReader *asof, Batch *batch, Error *err)
{
    const JoinInput *file = asof->file.input;
    if (!file->piece && !next_piece(asof, &asof->file, err))
        return false;
    file->piece->rows_taken = file->piece->batch.rows;
    if (file->piece->error.kind) {
        *err = file->piece->error;
        return false;
    }
    batch->last = file->piece->batch.last;
    return take_file_flaws(file->piece, batch, err) && (batch->last || next_piece(asof, &asof->file, err));
}

static bool fill(Joiner *joiner, Batch *batch, Error *err)
{
    AsofReader *asof = (AsofReader *)joiner;
    const JoinInput *main = asof->main.input;
    if (input_wants_piece(main) && !next_piece(asof, &asof->main, err))
        return false;
    Piece *piece = main->piece;
    batch->start = piece->batch.start;
    if (piece->rows_taken < piece->batch.rows)
        return join_rows(asof, batch, err);
    if (piece->error.kind) {
        *err = piece->error;
        return false;
    }
    return take_flaws(piece, SIZE_MAX, batch, 0, err) && (!piece->batch.last || check_rest_of_file(asof, batch, err));
}

static void close_reader(Reader *self)
{
    AsofReader *asof = (AsofReader *)self;
    for (size_t group = 0; group < asof->kept_rows.size / sizeof(Queue); group++)
        queue_free((Queue *)asof->kept_rows.data + group);
    Buffer *buffers[] = {&asof->main.group_ids, &asof->file.group_ids, &asof->latest_rows, &asof->kept_rows,
                         &asof->restored,       &asof->matches,        &asof->scratch};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    key_table_free(&asof->groups);
    joiner_close(self);
}

static bool holds_numbers(const Leaf *leaf)
{
    return !leaf_is_untyped(leaf) && !type_is_text(leaf->type);
}

/* Untyped cells are compared as text, as groups are, unless the other input has the field as numbers or times. */
static bool pair_group_field(AsofReader *asof, const size_t fields[2], const char *what, Error *err)
{
    Side *sides[] = {&asof->main, &asof->file};
    const Leaf *a = &asof->main.input->reader->fields.leaves[fields[0]],
               *b = &asof->file.input->reader->fields.leaves[fields[1]];
    bool by_value = holds_numbers(a) || holds_numbers(b);
    if (by_value && (type_is_text(a->type) || type_is_text(b->type)))
        return fail(err, ERROR_USAGE, "%s: %s is text in one input, but not in the other", what, quoted(a->name).text);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        row_key_add(asof->joiner.arena, &sides[i]->values.keys[KEY_OF_GROUP], sides[i]->input->reader, fields[i],
                    by_value ? USE_NUMBER_OR_TIME : USE_TEXT)
            ->is_rounded = type_is_float(a->type) || type_is_float(b->type);
    return true;
}

static bool open_groups(AsofReader *asof, KeyNames keys, const char *file_name, Error *err)
{
    Arena *arena = asof->joiner.arena;
    const char *in_file = arena_printf(arena, "--by with --asof, in %s", file_name);
    FieldList own = {0}, files = {0};
    if (!find_fields(arena, asof->main.input->reader, keys.by, keys.lets, "--by with --asof", &own, err) ||
        !find_fields(arena, asof->file.input->reader, keys.by, (NameList){0}, in_file, &files, err))
        return false;
    if (own.count != files.count)
        return fail(err, ERROR_USAGE, "%s: the group has %zu fields there, but %zu in the input", in_file, files.count,
                    own.count);
    for (size_t i = 0; i < own.count; i++)
        if (!pair_group_field(asof, (size_t[]){own.items[i], files.items[i]}, in_file, err))
            return false;
    return true;
}

bool asof_reader_open(Arena *arena, const InputRequest *member, KeyNames keys, Reader *file, Reader **reader,
                      Error *err)
{
    AsofReader *asof = ARENA_NEW(arena, AsofReader, 1);
    Joiner *joiner = &asof->joiner;
    joiner_open(joiner, arena, (Reader *[]){*reader, file}, 2, (*reader)->limits);
    *reader = &joiner->base;
    joiner->base.close = close_reader;
    joiner->fill = fill;
    asof->main = (Side){&joiner->inputs[0], .last_time = NO_TIME};
    asof->file = (Side){&joiner->inputs[1], .last_time = NO_TIME};
    joiner_add_fields(joiner, asof->main.input, NULL, 0);
    joiner_add_fields(joiner, asof->file.input, member->name, 0);
    if (!joiner_finish_fields(joiner, "--asof", err))
        return false;
    for (size_t field = 0; field < file->fields.leaf_count; field++)
        joiner_allow_absence(joiner, asof->file.input, field);
    asof->file.values.needs_blank_row = true;
    const char *file_name = source_name(&file->source, 0);
    bool ok = row_values_open(arena, &asof->main.values, asof->main.input, member->on_main, keys.lets, "--on", err) &&
              row_values_open(arena, &asof->file.values, asof->file.input, member->on_file, (NameList){0},
                              arena_printf(arena, "--on, in %s", file_name), err) &&
              open_groups(asof, keys, file_name, err);
    asof->main.values.zone_of_dates = asof->file.values.zone_of_dates = member->zone;
    return ok;
}
