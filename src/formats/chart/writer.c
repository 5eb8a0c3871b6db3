/* Each worker turns its rows into f64s. They go into the bins in order, and the chart is drawn after the last. */
#include "formats/chart/format.h"

#include "formats/chart/chart.h"
#include "kernels/text/print_time.h"
#include "kernels/value/half.h"
#include "kernels/value/number_math.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_PANELS = 100, TILE_ROWS = 256 };

/* Workers encode their rows as tiles. After this header, `count` f64s follow for each of: the times' whole seconds,
 * their fractions, and the panels. One f64 could not hold a time to the nanosecond. */
typedef struct {
    uint64_t count;
} TileHeader;

/* What changes as rows are written. */
typedef struct {
    Chart chart;
    F64 last_position;
    bool time_rises, time_falls;
    uint64_t rows_without_time;
    char note[256];
} Progress;

typedef struct {
    Writer base;
    OutputColumn time; /* if the chart has times */
    OutputColumn *columns;
    size_t count;
    bool is_svg;
    Progress *progress;
} ChartWriter;

static size_t tile_bytes(const ChartWriter *writer, size_t rows)
{
    return sizeof(TileHeader) + (2 + writer->count) * rows * sizeof(F64);
}

/* The kept rows from `first` on. */
typedef struct {
    const Rows *rows;
    size_t first, count;
} RowSpan;

static void gather(RowSpan span, Origin origin, size_t size, bool swapped, void *out)
{
    Column column = rows_column(span.rows, origin, size, swapped);
    column.base += span.rows->kept ? 0 : span.first * column.stride;
    column_copy(&column, span.rows->kept ? span.rows->kept + span.first : NULL, span.count, out, size);
}

static void blank_missing(RowSpan span, Origin presence, F64 *values)
{
    BOOL flags[TILE_ROWS];
    gather(span, presence, sizeof(BOOL), false, flags);
    for (size_t i = memchr(flags, false, span.count) ? 0 : span.count; i < span.count; i++)
        values[i] = flags[i] ? values[i] : NAN;
}

/* Past 2^53 this rounds twice, which no picture can show. */
static F64 nearly_f64(NUMBER number)
{
    return number.tag <= NUMBER_MAX_DECIMALS ? (F64)(I64)number.bits / (F64)(I64)SMALL_POWERS[number.tag]
                                             : number_to_f64(number);
}

#define CONVERT_CASE(T, convert)                                                                                       \
    case TYPE_##T: {                                                                                                   \
        T values[TILE_ROWS];                                                                                           \
        gather(span, column->value, sizeof(T), column->big_endian, values);                                            \
        for (size_t i = 0; i < span.count; i++)                                                                        \
            out[i] = convert(values[i]);                                                                               \
        break;                                                                                                         \
    }

static void encode_values(RowSpan span, const OutputColumn *column, F64 *out)
{
    switch (column->type) {
        CONVERT_CASE(BOOL, !!)
        CONVERT_CASE(U8, (F64))
        CONVERT_CASE(U16, (F64))
        CONVERT_CASE(U32, (F64))
        CONVERT_CASE(U64, (F64))
        CONVERT_CASE(I8, (F64))
        CONVERT_CASE(I16, (F64))
        CONVERT_CASE(I32, (F64))
        CONVERT_CASE(I64, (F64))
        CONVERT_CASE(F16, f32_from_f16)
        CONVERT_CASE(BF16, f32_from_bf16)
        CONVERT_CASE(F32, (F64))
        CONVERT_CASE(F64, (F64))
        CONVERT_CASE(NUMBER, nearly_f64)
    default:
        break;
    }
    if (column->presence.table != TABLE_NONE)
        blank_missing(span, column->presence, out);
}

/* A time that is missing, or outside the years 0 to 9999, gets NaN for its seconds. */
static void encode_times(RowSpan span, const OutputColumn *column, F64 *seconds, F64 *fractions)
{
    union {
        NUMBER numbers[TILE_ROWS];
        I64 counts[TILE_ROWS];
    } times;
    gather(span, column->value, column->size, column->big_endian, &times);
    for (size_t i = 0; i < span.count; i++) {
        NUMBER time = column->unit ? number_make((U64)times.counts[i], unit_decimals(column->unit)) : times.numbers[i];
        F64 whole = (F64)(I64)time.bits;
        U64 rest;
        fractions[i] = 0;
        if (time.tag > NUMBER_MAX_DECIMALS) {
            whole = floor(number_to_f64(time));
            fractions[i] = number_to_f64(time) - whole;
        } else if (time.tag) {
            whole = (F64)divide_down((I64)time.bits, (I64)SMALL_POWERS[time.tag], &rest);
            fractions[i] = (F64)rest / (F64)SMALL_POWERS[time.tag];
        }
        whole *= column->unit == UNIT_D ? DAY_SECONDS : 1;
        bool has_year = whole >= -(F64)DAYS_BEFORE_1970 * DAY_SECONDS &&
                        whole < (F64)(DAYS_BEFORE_10000 - DAYS_BEFORE_1970) * DAY_SECONDS;
        seconds[i] = has_year ? whole : NAN;
    }
    if (column->presence.table != TABLE_NONE)
        blank_missing(span, column->presence, seconds);
    if (column->has_times)
        blank_missing(span, column->is_time, seconds);
}

static bool encode(const Writer *self, const Rows *rows, Encoded *out, Error *err)
{
    const ChartWriter *writer = (const ChartWriter *)self;
    Buffer *buffer = &out->buffer;
    for (buffer->size = 0; out->rows < rows->kept_count;) {
        RowSpan span = {rows, out->rows, MIN(rows->kept_count - out->rows, TILE_ROWS)};
        if (!buffer_reserve(buffer, tile_bytes(writer, span.count), err))
            return false;
        TileHeader *header = (TileHeader *)(buffer->data + buffer->size);
        F64 *values = (F64 *)(header + 1);
        header->count = span.count;
        if (writer->time.name)
            encode_times(span, &writer->time, values, values + span.count);
        for (size_t i = 0; i < writer->count; i++)
            encode_values(span, &writer->columns[i], values + (2 + i) * span.count);
        buffer->size += tile_bytes(writer, span.count);
        out->rows += span.count;
    }
    out->bytes = (STRING){buffer->data, buffer->size};
    return true;
}

/* Turns the fractions of the times into positions. */
static void place_by_time(Progress *progress, const F64 *seconds, F64 *positions, size_t count)
{
    Chart *chart = &progress->chart;
    for (size_t i = 0; i < count; i++) {
        if (isnan(seconds[i])) {
            positions[i] = NAN;
            progress->rows_without_time++;
            continue;
        }
        if (!chart->rows++) {
            chart->origin = (I64)seconds[i];
            progress->last_position = positions[i];
        }
        positions[i] += seconds[i] - (F64)chart->origin;
        progress->time_rises |= positions[i] > progress->last_position;
        progress->time_falls |= positions[i] < progress->last_position;
        progress->last_position = positions[i];
    }
}

static void add_tile(Progress *progress, F64 *values, size_t count)
{
    Chart *chart = &progress->chart;
    F64 *positions = values + count;
    if (chart->has_times)
        place_by_time(progress, values, positions, count);
    else
        for (size_t i = 0; i < count; i++)
            positions[i] = (F64)(I64)chart->rows++;
    bins_add(&chart->bins, positions, count);
    for (size_t panel = 0; panel < chart->panel_count; panel++)
        for (size_t i = 0; chart->panels[panel].is_flag && i < count; i++)
            chart->panels[panel].marks += positions[(1 + panel) * count + i] > 0 && !isnan(positions[i]);
}

static bool add_rows(const Writer *self, Sink *sink, STRING encoded, Error *err)
{
    (void)sink, (void)err;
    const ChartWriter *writer = (const ChartWriter *)self;
    for (size_t at = 0; at < encoded.length;) {
        TileHeader *header = (TileHeader *)(encoded.bytes + at); /* in the worker's buffer, which may be changed */
        add_tile(writer->progress, (F64 *)(header + 1), header->count);
        at += tile_bytes(writer, header->count);
    }
    return true;
}

static bool draw(const Writer *self, Sink *sink, Error *err)
{
    const ChartWriter *writer = (const ChartWriter *)self;
    Buffer text = {0};
    FILE *out = buffer_open_stream(&text);
    if (!out)
        return fail_no_memory(err);
    if (writer->is_svg)
        chart_draw_svg(&writer->progress->chart, out);
    else
        chart_draw_in_terminal(&writer->progress->chart, sink->fd, out);
    bool ok = buffer_close_stream(out, err) && sink_write(sink, text.data, text.size, err);
    buffer_free(&text);
    return ok;
}

static const char *note(const Writer *self)
{
    Progress *progress = ((const ChartWriter *)self)->progress;
    uint64_t left_out = progress->rows_without_time;
    const char *mixed = progress->time_rises && progress->time_falls
                            ? "the chart's times go back, so it shows the range of all the rows at each time; "
                              "to draw one series, use --where, or leave the times out with --select"
                            : NULL;
    if (!left_out)
        return mixed;
    snprintf(progress->note, sizeof progress->note, "the chart leaves out %" PRIu64 " row%s with no time%s%s", left_out,
             left_out == 1 ? "" : "s", mixed ? "; " : "", mixed ? mixed : "");
    return progress->note;
}

static const char *title_of(Arena *arena, const InputRequest *input)
{
    const char *path = (input->member_count ? input->members : input)->paths.names[0];
    const char *name = strcmp(path, "-") == 0 ? "standard input" : basename(path);
    size_t others = (input_is_zipped(input) ? input->member_count : MAX(input->paths.count, 1)) - 1;
    return others ? arena_printf(arena, "%s and %zu more", name, others) : name;
}

/* Takes the first column of times for the axis, and gives each column of numbers a panel. */
static bool bind_columns(const WriterRequest *request, ChartWriter *writer, Error *err)
{
    Layout types;
    if (!request->type_columns(request, &types, err))
        return false;
    for (size_t i = 0; i < request->column_count; i++) {
        OutputColumn column = request->bind_column(request, i);
        if (type_is_text(column.type))
            continue;
        if (!column.unit && types.leaves[i].type != TYPE_STRING) /* as a time with no unit is typed */
            *ARENA_PUSH(request->arena, writer->columns, writer->count) = column;
        else if (!writer->time.name)
            writer->time = column;
    }
    if (!writer->count)
        return fail(err, ERROR_USAGE,
                    "a chart needs a column of numbers, and the output has none; "
                    "seam schema shows how the input's columns are read");
    return writer->count <= MOST_PANELS ||
           fail(err, ERROR_USAGE, "a chart takes at most %d columns of numbers, not %zu; choose some with --select",
                MOST_PANELS, writer->count);
}

static bool make_writer(const WriterRequest *request, bool is_svg, Writer **made, Error *err)
{
    Arena *arena = request->arena;
    if (request->wants_layout)
        return fail(err, ERROR_USAGE, "--schema-out cannot describe a chart");
    ChartWriter *writer = ARENA_NEW(arena, ChartWriter, 1);
    *writer = (ChartWriter){.base = {.encode = encode, .write = add_rows, .finish = draw, .note = note},
                            .is_svg = is_svg,
                            .progress = ARENA_NEW(arena, Progress, 1)};
    if (!bind_columns(request, writer, err))
        return false;
    const Zone *zone = request->input->zone;
    Panel *panels = ARENA_NEW(arena, Panel, writer->count);
    for (size_t i = 0; i < writer->count; i++)
        panels[i] = (Panel){.name = writer->columns[i].name, .is_flag = writer->columns[i].type == TYPE_BOOL};
    writer->progress->chart = (Chart){
        .title = title_of(arena, request->input),
        .axis_title =
            writer->time.name ? arena_printf(arena, "%s (%s)", writer->time.name, zone ? zone->name : "UTC") : "row",
        .zone = zone,
        .has_times = writer->time.name,
        .panels = panels,
        .panel_count = writer->count,
        .bins = bins_make(arena, 1 + writer->count)};
    *made = &writer->base;
    return true;
}

static bool make_for_terminal(const WriterRequest *request, Writer **writer, Error *err)
{
    return make_writer(request, false, writer, err);
}

static bool make_svg(const WriterRequest *request, Writer **writer, Error *err)
{
    return make_writer(request, true, writer, err);
}

static const char NO_COLUMNS[] = "the input is empty, so there is nothing to draw",
                  NOT_IN_PARTS[] = "a chart, which needs all the rows";

const Format chart_format = {
    .name = "chart",
    .title = "a chart",
    .make_writer = make_for_terminal,
    .takes_only_numbers = true,
    .no_columns_error = NO_COLUMNS,
    .why_not_in_parts = NOT_IN_PARTS,
};

const Format svg_format = {
    .name = "svg",
    .title = "SVG",
    .extensions = {".svg"},
    .make_writer = make_svg,
    .takes_only_numbers = true,
    .no_columns_error = NO_COLUMNS,
    .why_not_in_parts = NOT_IN_PARTS,
};
