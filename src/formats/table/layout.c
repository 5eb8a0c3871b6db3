#include "formats/table/layout.h"

#include "base/buffer.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

enum {
    HELD_ROWS = 1000,
    HELD_BYTES = 16 << 20,
    HELD_SECONDS = 1,
    GAP = 2,
    MAX_WIDTH = 256, /* a wider cell pushes its own row along, rather than have every row padded to match */
    WRITE_BYTES = 128 << 10,
};

typedef struct {
    uint32_t width;
    int number_majority; /* held cells that are numbers, less those of text; above 0, the name goes right */
} TableColumn;

struct TableLayout {
    TableColumn *columns;
    size_t count;
    STRING header;
    bool wants_timer, has_timer;
    pthread_t timer;

    pthread_mutex_t lock; /* the timer thread shares the members below */
    pthread_cond_t released;
    bool is_holding;
    Buffer held, lines;
    size_t held_rows;
    Sink *sink;
    Error error; /* once it is set, nothing more is written */
};

static const uint8_t *read_cell(const uint8_t *at, TableCell *cell)
{
    memcpy(cell, at, sizeof *cell);
    return at + sizeof *cell;
}

static void widen(TableColumn *column, TableCell cell)
{
    if (cell.width > column->width && cell.width <= MAX_WIDTH)
        column->width = cell.width;
}

static void write_lines(TableLayout *table)
{
    if (!table->error.kind && sink_write(table->sink, table->lines.data, table->lines.size, &table->error))
        table->lines.size = 0;
}

/* Returns the end of the row. */
static const uint8_t *align_row(TableLayout *table, const uint8_t *at, bool is_header)
{
    Buffer *lines = &table->lines;
    size_t start = lines->size;
    for (TableColumn *column = table->columns; column < table->columns + table->count; column++) {
        TableCell cell;
        at = read_cell(at, &cell);
        widen(column, cell);
        size_t padding = column->width - MIN(cell.width, column->width), size = cell.length + padding + GAP;
        if (!buffer_reserve(lines, size, &table->error))
            return at;
        bool goes_right = is_header ? column->number_majority > 0 : cell.is_number;
        uint8_t *out = memset(lines->data + lines->size, ' ', size);
        memcpy(out + (goes_right ? padding : 0), at, cell.length);
        lines->size += size;
        at += cell.length;
    }
    while (lines->size > start && lines->data[lines->size - 1] == ' ')
        lines->size--;
    lines->data[lines->size++] = '\n';
    return at;
}

static void align_rows(TableLayout *table, STRING rows, bool is_header)
{
    for (size_t done = 0; done < rows.length && !table->error.kind;) {
        done = (size_t)(align_row(table, rows.bytes + done, is_header) - rows.bytes);
        if (done == rows.length || table->lines.size >= WRITE_BYTES)
            write_lines(table);
    }
}

static void release(TableLayout *table)
{
    if (!table->is_holding)
        return;
    table->is_holding = false;
    pthread_cond_signal(&table->released);
    align_rows(table, table->header, true);
    align_rows(table, (STRING){table->held.data, table->held.size}, false);
    buffer_free(&table->held);
}

/* Holds the first row of `rows`, and returns the others. */
static STRING hold_row(TableLayout *table, STRING rows)
{
    const uint8_t *at = rows.bytes;
    for (TableColumn *column = table->columns; column < table->columns + table->count; column++) {
        TableCell cell;
        at = read_cell(at, &cell);
        widen(column, cell);
        column->number_majority += !cell.length ? 0 : cell.is_number ? 1 : -1;
        at += cell.length;
    }
    size_t size = (size_t)(at - rows.bytes);
    if (!buffer_append(&table->held, rows.bytes, size, &table->error) || ++table->held_rows == HELD_ROWS ||
        table->held.size >= HELD_BYTES)
        release(table);
    return (STRING){at, rows.length - size};
}

static void *release_in_time(void *context)
{
    TableLayout *table = context;
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += HELD_SECONDS;
    pthread_mutex_lock(&table->lock);
    while (table->is_holding)
        if (pthread_cond_clockwait(&table->released, &table->lock, CLOCK_MONOTONIC, &deadline) != 0)
            release(table);
    pthread_mutex_unlock(&table->lock);
    return NULL;
}

static bool unlock(TableLayout *table, Error *err)
{
    bool ok = !table->error.kind;
    if (!ok)
        *err = table->error;
    pthread_mutex_unlock(&table->lock);
    return ok;
}

bool table_layout_add(TableLayout *table, Sink *sink, STRING rows, Error *err)
{
    pthread_mutex_lock(&table->lock);
    table->sink = sink;
    while (table->is_holding && rows.length)
        rows = hold_row(table, rows);
    align_rows(table, rows, false);
    if (table->wants_timer && table->is_holding && table->held_rows && !sink->target) {
        table->wants_timer = false;
        table->has_timer = pthread_create(&table->timer, NULL, release_in_time, table) == 0; /* else the rows wait */
    }
    return unlock(table, err);
}

bool table_layout_end(TableLayout *table, Sink *sink, Error *err)
{
    pthread_mutex_lock(&table->lock);
    table->sink = sink;
    release(table);
    buffer_free(&table->lines);
    bool ok = unlock(table, err);
    if (table->has_timer)
        pthread_join(table->timer, NULL);
    return ok;
}

TableLayout *table_layout_new(Arena *arena, size_t columns, STRING header, bool may_stall)
{
    TableLayout *table = ARENA_NEW(arena, TableLayout, 1);
    *table = (TableLayout){.columns = ARENA_NEW(arena, TableColumn, columns),
                           .count = columns,
                           .header = header,
                           .wants_timer = may_stall,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .released = PTHREAD_COND_INITIALIZER,
                           .is_holding = true};
    return table;
}
