/* --every: walks the input's rows, and keeps for each group the next multiple of the step after its last time. A row
 * whose time is past that multiple waits while the multiples before it are added, over as many batches as that takes.
 */
#include "base/queue.h"
#include "formats/join/added_rows.h"
#include "formats/join/format.h"
#include "formats/join/row_values.h"
#include "formats/text/type_evidence.h"
#include "kernels/value/number_functions.h"
#include "number/calendar_step.h"

#include <math.h>
#include <sys/param.h>

enum { MAX_GAP_STEPS = 100 * 1000 * 1000, ADDED_ROW_BYTES = 64 };

/* One group. */
typedef struct {
    NUMBER last; /* the latest time in its run; NO_TIME if there is none yet */
    NUMBER next; /* the first multiple above all its rows so far; NO_TIME if no NUMBER can hold that */
    Queue key;   /* of its run */
} Series;

typedef struct {
    Joiner joiner;
    RowValues values;
    AddedRows added;
    CalendarStep step;
    const char *step_text;
    const char *fall_advice;
    TimeKind kind;
    bool is_started;
    size_t gap_row; /* the latest row of the piece before which rows have been added */
    KeyTable groups;
    Buffer group_ids; /* a uint32_t for each row of the piece; empty without --by */
    Buffer series;    /* a Series for each group */
    Buffer sources;   /* a uint32_t for each row of the batch: its row in the piece, or that of its later neighbour */
    Buffer additions; /* an AddedRow for each row that is added to the batch */
} GridReader;

static bool follows_calendar(const GridReader *grid)
{
    return grid->step.unit != STEP_OF_SECONDS || (grid->added.spelling.zone && grid->kind.has_times);
}

/* The multiple that follows another. */
static inline NUMBER multiple_after(const GridReader *grid, NUMBER multiple)
{
    NUMBER next;
    if (follows_calendar(grid))
        return calendar_step_after(grid->step, grid->added.spelling.zone, multiple, &next) ? next : NO_TIME;
    next = number_sum(multiple, grid->step.size, false, false);
    return number_is_exact(next) ? next : NO_TIME;
}

static NUMBER first_multiple_above(const GridReader *grid, NUMBER time)
{
    if (follows_calendar(grid))
        return multiple_after(grid, time);
    NUMBER size = grid->step.size, multiple = NO_TIME;
    F64 count = floor(number_to_f64(time) / number_to_f64(size));
    if (number_is_exact(time))
        multiple = number_multiple(time, size, false);
    else if (fabs(count) < 0x1p53) /* the division may have rounded up */
        multiple = number_from_scaled((I128)((I64)count - 1) * (I64)size.bits, size.tag);
    if (!number_is_exact(multiple))
        return NO_TIME;
    while (!time_is_missing(multiple) && time_order(multiple, time) <= 0)
        multiple = multiple_after(grid, multiple);
    return multiple;
}

static bool is_gap_too_long(const GridReader *grid, NUMBER from, NUMBER to)
{
    NUMBER size = grid->step.size;
    if (from.tag == to.tag && from.tag <= NUMBER_MAX_DECIMALS && from.tag >= size.tag &&
        to.bits - from.bits <= MAX_GAP_STEPS)
        return false;
    F64 steps = (number_to_f64(to) - number_to_f64(from)) / calendar_step_seconds(grid->step);
    if (fabs(steps - MAX_GAP_STEPS) > MAX_GAP_STEPS / 2.0 || !number_is_exact(from) || !number_is_exact(to))
        return steps > MAX_GAP_STEPS;
    U64 decimals = MAX(number_common_decimals(from, to), size.tag);
    return number_scaled(to, decimals) - number_scaled(from, decimals) > number_scaled(size, decimals) * MAX_GAP_STEPS;
}

/* Whether the series may go on to the piece's `row`, whose time is not that of its next multiple. If not, the piece
 * ends there with an error. */
static bool check_step(GridReader *grid, const Series *series, Piece *piece, size_t row)
{
    NUMBER time = piece_times(piece)[row];
    int order = time_order(time, series->last);
    bool is_too_long = order > 0 && is_gap_too_long(grid, series->last, time);
    if (order < 0)
        end_piece_at_fall(&grid->values, piece, row, series->last, grid->kind, grid->fall_advice);
    if (order <= 0 || !(is_too_long || time_is_missing(series->next)))
        return order >= 0;
    ValueText from = time_or_number_text(series->last, grid->kind), to = time_or_number_text(time, grid->kind);
    if (is_too_long)
        error_set(&piece->error, ERROR_DATA,
                  "the gap from %s to %s is over 100 million steps of %s; --every needs a larger step", from.text,
                  to.text, grid->step_text);
    else
        error_set(&piece->error, ERROR_DATA,
                  "the multiples of %s from %s to %s are out of the range that --every can count in", grid->step_text,
                  from.text, to.text);
    end_piece_at(&grid->values, piece, row);
    return false;
}

static bool start_run(Series *series, STRING key, Error *err)
{
    series->last = NO_TIME;
    return queue_slide(&series->key, key.bytes, key.length, key.length, err);
}

static bool is_same_run(const Series *series, STRING key)
{
    return queue_size(&series->key) == key.length &&
           (!key.length || memcmp(queue_last(&series->key, key.length), key.bytes, key.length) == 0);
}

/* About the memory that a row added before the piece's `row` takes. */
static size_t added_row_bytes(const GridReader *grid, const Piece *piece, size_t row)
{
    size_t bytes = ADDED_ROW_BYTES + grid->joiner.base.stride + grid->joiner.base.fields.leaf_count;
    for (size_t which = 0; which < PIECE_KEYS; which++)
        bytes += grid->values.keys[which].count ? piece_keys(piece, which)[row].length : 0;
    return bytes;
}

typedef enum { NEXT_IS_OWN, NEXT_IS_ADDED, NEXT_IS_ERROR } NextRow;

/* Moves the series on by one record: the piece's `row`, or one that is added before it with the time `*added`. */
static NextRow step_series(GridReader *grid, Series *series, Piece *piece, size_t row, NUMBER *added)
{
    NUMBER time = piece_times(piece)[row];
    if (time_is_missing(time))
        return NEXT_IS_OWN;
    if (time_is_missing(series->last)) {
        series->next = first_multiple_above(grid, time);
        series->last = time;
        return NEXT_IS_OWN;
    }
    bool is_lost = time_is_missing(series->next);
    int order = is_lost ? -1 : time_order(time, series->next);
    bool is_odd = is_lost || (order > 0 ? grid->gap_row != row : order < 0 && time_order(time, series->last) < 0);
    if (is_odd && !check_step(grid, series, piece, row))
        return NEXT_IS_ERROR;
    *added = series->next;
    if (order >= 0)
        series->next = multiple_after(grid, series->next);
    if (order > 0) {
        grid->gap_row = row;
        return NEXT_IS_ADDED;
    }
    series->last = time;
    return NEXT_IS_OWN;
}

/* As `step_series`, for the usual row: it lies on the next multiple, or before it, and has the step's decimals. False
 * for any other. `step` has no tag that a time can have if the calendar decides the multiples. */
static inline bool step_quickly(Series *series, NUMBER time, NUMBER step)
{
    I64 bits = (I64)time.bits, next = (I64)series->next.bits;
    if (((time.tag ^ step.tag) | (series->next.tag ^ step.tag) | (series->last.tag ^ step.tag)) || bits > next ||
        bits < (I64)series->last.bits || __builtin_add_overflow(next, bits == next ? (I64)step.bits : 0, &next))
        return false;
    series->next.bits = (U64)next;
    series->last.bits = time.bits;
    return true;
}

/* Lists the batch's rows in `sources`, and those that are added in `additions`. */
static bool list_rows(GridReader *grid, Batch *batch, Error *err)
{
    Piece *piece = grid->joiner.inputs->piece;
    const NUMBER *times = piece_times(piece),
                 step = follows_calendar(grid) ? number_make(0, UINT64_MAX) : grid->step.size;
    const STRING *keys = grid->values.keys[KEY_OF_RUN].count ? piece_keys(piece, KEY_OF_RUN) : NULL;
    const uint32_t *ids = grid->group_ids.size ? (const uint32_t *)grid->group_ids.data : NULL;
    size_t budget = 4 * grid->joiner.base.limits.batch_bytes, spent = 0, row = piece->rows_taken,
           rows = piece->batch.rows, count = 0,
           most = MIN(joiner_rows_allowed(&grid->joiner), rows - row + 1 + budget / ADDED_ROW_BYTES);
    if (!buffer_reset(&grid->sources, most * sizeof(uint32_t), err) ||
        !buffer_reset(&grid->additions, MIN(most, 1 + budget / ADDED_ROW_BYTES) * sizeof(AddedRow), err))
        return false;
    uint32_t *sources = (uint32_t *)grid->sources.data;
    AddedRow *addition = (AddedRow *)grid->additions.data;
    Series *all = (Series *)grid->series.data;
    for (; row < rows && count < most && spent <= budget; count++) {
        Series *series = all + (ids ? ids[row] : 0);
        if (keys && !is_same_run(series, keys[row]) && !start_run(series, keys[row], err))
            return false;
        sources[count] = (uint32_t)row;
        NUMBER added;
        NextRow next =
            step_quickly(series, times[row], step) ? NEXT_IS_OWN : step_series(grid, series, piece, row, &added);
        if (next == NEXT_IS_ERROR)
            break;
        if (next == NEXT_IS_OWN) {
            row++;
            continue;
        }
        *addition++ = (AddedRow){added, (uint32_t)count, (uint32_t)row};
        spent += added_row_bytes(grid, piece, row);
    }
    grid->additions.size = (size_t)((uint8_t *)addition - grid->additions.data);
    batch->rows = count;
    piece->rows_taken = row;
    return true;
}

/* Moves the flaws of the rows that the batch has, and of those dropped just after them. */
static bool take_listed_flaws(const GridReader *grid, Batch *batch, Error *err)
{
    Piece *piece = grid->joiner.inputs->piece;
    const uint32_t *sources = (const uint32_t *)grid->sources.data;
    size_t end = piece->rows_taken < piece->batch.rows ? piece->rows_taken : SIZE_MAX;
    for (size_t joined = 0, row; (row = next_flaw_row(piece)) < end;) {
        while (joined < batch->rows &&
               (sources[joined] < row || (joined + 1 < batch->rows && sources[joined + 1] == row)))
            joined++;
        if (!take_flaw(piece, batch, joined, err))
            return false;
    }
    return true;
}

static bool make_records(GridReader *grid, Batch *batch, Error *err)
{
    JoinInput *input = grid->joiner.inputs;
    const AddedRow *additions = (const AddedRow *)grid->additions.data;
    size_t added = grid->additions.size / sizeof(AddedRow), done;
    uint32_t *sources = (uint32_t *)grid->sources.data;
    RowChoice rows = {added ? sources : NULL, added || !batch->rows ? 0 : sources[0], batch->rows};
    if (!copy_positions(input->piece, rows, batch, err) || !take_listed_flaws(grid, batch, err))
        return false;
    for (size_t i = 0; i < added; i++)
        sources[additions[i].row] = input->piece->blank_row;
    if (!reserve_joined_rows(&grid->joiner, batch, batch->rows, err) ||
        !copy_rows(&grid->joiner, input, rows, batch, 0, err))
        return false;
    Error problem = {0};
    if (added_rows_fill(&grid->added, additions, added, grid->kind.has_times, batch, &done, &problem))
        return true;
    if (problem.kind != ERROR_DATA) {
        *err = problem;
        return false;
    }
    input->piece->error = problem;
    input->piece->rows_taken = additions[done].neighbour;
    end_piece_at(&grid->values, input->piece, additions[done].neighbour);
    batch->rows = additions[done].row;
    return true;
}

static bool next_piece(GridReader *grid, Error *err)
{
    JoinInput *input = grid->joiner.inputs;
    if (!input_next_piece(input, err))
        return false;
    Piece *piece = input->piece;
    grid->gap_row = SIZE_MAX;
    check_time_kind(&grid->values, piece, &grid->kind);
    if (grid->step.unit != STEP_OF_SECONDS && !grid->kind.has_times && piece->first_number < piece->batch.rows) {
        error_set(&piece->error, ERROR_DATA,
                  "steps of %s need times, but this is a number; if it counts seconds, give it the type timestamp(s)",
                  grid->step_text);
        end_piece_at(&grid->values, piece, piece->first_number);
    }
    if (grid->values.keys[KEY_OF_GROUP].count && !number_groups(&grid->groups, piece, &grid->group_ids, err))
        return false;
    while (grid->series.size < MAX(grid->groups.count, 1) * sizeof(Series))
        if (!buffer_append(&grid->series, &(Series){.last = NO_TIME}, sizeof(Series), err))
            return false;
    return true;
}

static bool fill(Joiner *joiner, Batch *batch, Error *err)
{
    GridReader *grid = (GridReader *)joiner;
    if (!grid->is_started)
        added_rows_start(&grid->added);
    grid->is_started = true;
    if ((input_wants_piece(joiner->inputs) && !next_piece(grid, err)) || !list_rows(grid, batch, err) ||
        !make_records(grid, batch, err))
        return false;
    const Piece *piece = joiner->inputs->piece;
    batch->last = piece->rows_taken == piece->batch.rows && piece->batch.last && !piece->error.kind;
    if (batch->rows || !piece->error.kind)
        return true;
    *err = piece->error;
    return false;
}

/* The multiples may be finer than any of the input's values, and a type that is chosen for the column must hold them.
 */
static void amend_samples(const Reader *self, ColumnSample *samples)
{
    const GridReader *grid = (const GridReader *)self;
    ColumnSample *sample = &samples[grid->added.field];
    NUMBER size = grid->step.size;
    bool is_of_days = grid->step.unit == STEP_OF_MONTHS || (!size.tag && size.bits % DAY_SECONDS == 0);
    if (!(sample->starts_with_time ? !is_of_days : sample->starts_with_number && size.tag))
        return;
    ValueText text = time_or_number_text(size, (TimeKind){.has_times = sample->starts_with_time});
    sample->has_non_integer |= size.tag != 0;
    evidence_add_cell(&sample->evidence, (CellStyle){0}, text.text, strlen(text.text));
}

static void close_reader(Reader *self)
{
    GridReader *grid = (GridReader *)self;
    for (size_t group = 0; group < grid->series.size / sizeof(Series); group++)
        queue_free(&((Series *)grid->series.data)[group].key);
    Buffer *buffers[] = {&grid->group_ids, &grid->series, &grid->sources, &grid->additions, &grid->added.around};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    key_table_free(&grid->groups);
    joiner_close(self);
}

/* Reads the step, and refuses one whose multiples the field's type cannot hold. */
static bool read_step(GridReader *grid, const Leaf *leaf, Error *err)
{
    const char *text = grid->step_text;
    CalendarStep *step = &grid->step;
    bool is_read = calendar_step_parse(text, strlen(text), step) ||
                   parse_value(TYPE_NUMBER, text, strlen(text), &step->size) == PARSE_OK;
    NUMBER size = step->size = number_is_exact(step->size) ? number_trimmed(step->size) : step->size;
    if (!is_read || size.tag > NUMBER_MAX_DECIMALS || (I64)size.bits <= 0)
        return fail(err, ERROR_USAGE,
                    "--every: the step %s is not a plain number above 0, or a time such as 15m, 1d, 1w, 1mo or 1y",
                    quoted(text).text);
    bool is_too_fine = leaf->unit == UNIT_D ? step->unit != STEP_OF_MONTHS && (size.tag || size.bits % DAY_SECONDS)
                                            : type_is_integer(leaf->type) && size.tag > unit_decimals(leaf->unit);
    if (is_too_fine)
        return fail(err, ERROR_USAGE, "--every: %s is %s%s%s, which cannot hold the multiples of %s",
                    quoted(leaf->name).text, leaf->unit ? "timestamp(" : type_name(leaf->type), unit_name(leaf->unit),
                    leaf->unit ? ")" : "", text);
    return true;
}

/* Adds the fields of --by or -k to a key, and marks them in `is_key`. */
static bool open_key(GridReader *grid, size_t which, NameList names, NameList lets, bool *is_key, Error *err)
{
    Arena *arena = grid->joiner.arena;
    Reader *reader = grid->joiner.inputs->reader;
    const char *what = which == KEY_OF_GROUP ? "--by with --every" : "-k with --every";
    FieldList fields = {0};
    if (!find_fields(arena, reader, names, lets, what, &fields, err))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i] == grid->added.field)
            return fail(err, ERROR_USAGE, "%s: %s is a key, so it is the same in all neighbours, and has no gaps", what,
                        quoted(grid->values.time.leaf->name).text);
        row_key_add(arena, &grid->values.keys[which], reader, fields.items[i], USE_TEXT);
        is_key[fields.items[i]] = true;
    }
    return true;
}

static bool open_spelling(GridReader *grid, const InputRequest *request, Error *err)
{
    const Leaf *leaf = grid->values.time.leaf;
    const TextOptions *text = &request->members[reader_input_of(&grid->joiner.base, &(size_t){grid->added.field})].text;
    ColumnSpelling *spelling = &grid->added.spelling;
    *spelling =
        (ColumnSpelling){NULL, leaf->unit == UNIT_D ? NULL : request->zone, text->style.decimal_comma, leaf->unit};
    return !text->time_format || time_format_make(grid->joiner.arena, text->time_format, &spelling->format, err);
}

bool grid_reader_open(Arena *arena, const InputRequest *request, KeyNames keys, Reader **reader, Error *err)
{
    GridReader *grid = ARENA_NEW(arena, GridReader, 1);
    Joiner *joiner = &grid->joiner;
    const Layout *fields = &(*reader)->fields;
    joiner_open(joiner, arena, reader, 1, request->limits);
    *reader = &joiner->base;
    joiner->base.close = close_reader;
    joiner->join.amend_samples = amend_samples;
    joiner->fill = fill;
    joiner_add_fields(joiner, joiner->inputs, NULL, 0);
    const char *sign = strrchr(request->every, '=');
    if (!joiner_finish_fields(joiner, "--every", err) ||
        !row_values_open(arena, &grid->values, joiner->inputs,
                         arena_copy(arena, request->every, (size_t)(sign - request->every)), keys.lets, "--every", err))
        return false;
    const Leaf *leaf = grid->values.time.leaf;
    bool *is_key = ARENA_NEW(arena, bool, fields->leaf_count);
    grid->added = (AddedRows){joiner, (size_t)(leaf - fields->leaves), .is_key = is_key};
    grid->values.rounds_to_shortest = type_is_float(leaf->type) && leaf->type != TYPE_F64;
    grid->values.needs_blank_row = true;
    grid->step_text = sign + 1;
    grid->fall_advice = keys.by.count || keys.keys.count
                            ? "--every needs each run sorted by it"
                            : "--every needs the input sorted by it, or -k or --by to tell series apart";
    if (!read_step(grid, leaf, err) || !open_spelling(grid, request, err) ||
        !open_key(grid, KEY_OF_GROUP, keys.by, keys.lets, is_key, err) ||
        !open_key(grid, KEY_OF_RUN, keys.keys, keys.lets, is_key, err))
        return false;
    for (size_t field = 0; field < fields->leaf_count; field++)
        if (!is_key[field] && field != grid->added.field)
            joiner_allow_absence(joiner, joiner->inputs, field);
    return true;
}
