#include "batch/repeated_hours.h"

#include "kernels/value/time_operations.h"
#include "number/zone.h"

#include <inttypes.h>
#include <sys/param.h>

/* How far one group has come through a repeated hour. All zeros if it is near none. */
typedef struct {
    NUMBER last;       /* its latest time, as the earlier instant */
    I64 near_start;    /* the instant at which the hour before the repeated one starts */
    bool is_near;      /* the other members are set */
    bool stepped_hour; /* the step to `last` was an hour */
    bool is_later;
} Progress;

struct ColumnHours {
    Buffer progress;  /* a Progress for each group */
    I64 latest_start; /* no group has a later `near_start`, so times from here on start none afresh */
    bool is_blind;    /* rows that were not read may still decide a time */
    NUMBER least;     /* of the times so far, while `is_blind` */
    uint64_t earlier_count, later_count;
};

/* One column of a batch. */
typedef struct {
    LocalTimeSlot slot;
    uint8_t *records;
    size_t stride, rows;
} TimeColumn;

static NUMBER time_in(const LocalTimeSlot *slot, const uint8_t *record)
{
    NUMBER time = {0, unit_decimals(slot->unit)};
    memcpy(&time.bits, record + slot->offset, sizeof time.bits);
    if (!slot->unit)
        memcpy(&time.tag, record + slot->offset + offsetof(NUMBER, tag), sizeof time.tag);
    return time;
}

static bool is_before(NUMBER time, I64 instant)
{
    if (!time.tag)
        return (I64)time.bits < instant;
    return time.tag <= NUMBER_MAX_DECIMALS && (I64)time.bits < (I128)instant * (I64)power_of_ten(time.tag);
}

/* The first row that may change the progress of a group; `rows` if there is none. Most batches have none. */
static size_t first_row_of_interest(TimeColumn in, const ColumnHours *column)
{
    size_t row = 0;
    if (column->is_blind)
        return 0;
    if (!column->progress.size)
        while (row < in.rows && !in.records[row * in.stride + in.slot.mark])
            row++;
    else
        for (const uint8_t *record = in.records; row < in.rows; row++, record += in.stride)
            if (record[in.slot.mark] ||
                (record[in.slot.presence] && is_before(time_in(&in.slot, record), column->latest_start)))
                break;
    return row;
}

static Progress *progress_of(ColumnHours *column, size_t group, Error *err)
{
    Buffer *all = &column->progress;
    size_t size = (group + 1) * sizeof(Progress);
    if (size > all->size) {
        if (!buffer_reserve(all, size - all->size, err))
            return NULL;
        memset(all->data + all->size, 0, size - all->size);
        all->size = size;
    }
    return (Progress *)all->data + group;
}

/* Takes a time that is near no repeated hour. */
static void pass_far_time(ColumnHours *column, size_t group, NUMBER time)
{
    if (column->is_blind && number_order(time, column->least) < 0)
        column->least = time;
    if (group >= column->progress.size / sizeof(Progress))
        return;
    Progress *progress = (Progress *)column->progress.data + group;
    if (progress->is_near && is_before(time, progress->near_start))
        *progress = (Progress){0};
}

/* Takes a marked time. Returns whether it is in the repeated hour itself, and sets `hour` to the seconds of that. */
static bool pass_near_time(const Zone *zone, Progress *progress, NUMBER time, I64 *hour)
{
    I64 instant = 0;
    time_as_instant(time, false, &instant);
    ZonePeriod period = zone_period_at(zone->table, instant);
    *hour = period.offset - period.offset_after;
    I64 near_start = period.end - 2 * *hour;
    bool is_repeated = instant >= period.end - *hour;
    if (!is_repeated || !progress->is_near || progress->near_start != near_start) {
        *progress = (Progress){.last = time, .near_start = near_start, .is_near = true};
        return is_repeated;
    }
    int order = number_order(time, progress->last);
    progress->is_later |= order < 0 || (order == 0 && progress->stepped_hour);
    progress->stepped_hour =
        number_order(number_sum(time, progress->last, true, false), number_make((U64)*hour, 0)) == 0;
    progress->last = time;
    return true;
}

static bool refuse_blind_start(RepeatedHours *hours, const LocalTimeSlot *slot, Batch *batch, size_t row, Error *err)
{
    hours->lacks_earlier_rows = true;
    error_set(err, ERROR_DATA,
              "this time occurs twice in %s, and the rows that tell which is meant are in an earlier part; sort the "
              "input by time, or run without --part",
              slot->zone->name);
    error_in_column(err, slot->column);
    reader_locate(hours->reader, batch_position(batch, row), err);
    batch->rows = row;
    return false;
}

static bool resolve_column(RepeatedHours *hours, size_t index, Batch *batch, uint64_t first_row,
                           const uint32_t **groups, Error *err)
{
    const Reader *reader = hours->reader;
    ColumnHours *column = &hours->columns[index];
    TimeColumn in = {reader->local_times[index], batch->records.data + batch->lead, reader->stride, batch->rows};
    size_t row = first_row_of_interest(in, column);
    if (row < in.rows && hours->groups && !*groups &&
        !hours->groups->find(hours->groups, batch, first_row, groups, err))
        return false;
    for (; row < in.rows; row++) {
        uint8_t *record = in.records + row * in.stride;
        if (!record[in.slot.presence])
            continue;
        size_t group = *groups ? (*groups)[row] : 0;
        NUMBER time = time_in(&in.slot, record);
        if (!record[in.slot.mark]) {
            pass_far_time(column, group, time);
            continue;
        }
        I64 hour;
        Progress *progress = progress_of(column, group, err);
        if (!progress)
            return false;
        bool is_repeated = pass_near_time(in.slot.zone, progress, time, &hour);
        if (is_repeated && column->is_blind && !is_before(column->least, progress->near_start))
            return refuse_blind_start(hours, &in.slot, batch, row, err);
        column->is_blind = false;
        column->latest_start = MAX(column->latest_start, progress->near_start);
        if (is_repeated && first_row + row >= hours->first_counted && first_row + row < hours->end_counted)
            ++*(progress->is_later ? &column->later_count : &column->earlier_count);
        hours->moved += progress->is_later;
        time.bits += progress->is_later ? (U64)hour * power_of_ten(time.tag) : 0;
        memcpy(record + in.slot.offset, &time.bits, sizeof time.bits);
    }
    return true;
}

RepeatedHours *repeated_hours_make(Arena *arena, const Reader *reader, bool starts_midway)
{
    if (!reader->local_time_count)
        return NULL;
    RepeatedHours *hours = ARENA_NEW(arena, RepeatedHours, 1);
    *hours = (RepeatedHours){reader, .end_counted = UINT64_MAX,
                             .columns = ARENA_NEW(arena, ColumnHours, reader->local_time_count)};
    for (size_t i = 0; i < reader->local_time_count; i++)
        hours->columns[i] = (ColumnHours){
            .latest_start = -ZONE_FOREVER, .is_blind = starts_midway, .least = number_make(ZONE_FOREVER, 0)};
    return hours;
}

bool repeated_hours_resolve(RepeatedHours *hours, Batch *batch, uint64_t first_row, Error *err)
{
    const uint32_t *groups = NULL;
    bool ok = true;
    for (size_t i = 0; i < hours->reader->local_time_count && batch->rows; i++) {
        if (resolve_column(hours, i, batch, first_row, &groups, err))
            continue;
        ok = false;
        batch->rows = err->kind == ERROR_DATA ? batch->rows : 0;
    }
    return ok;
}

static const char *note_on(Arena *arena, const char *file, const LocalTimeSlot *slot, const ColumnHours *column)
{
    uint64_t count = column->earlier_count + column->later_count;
    return arena_printf(arena,
                        "%s%scolumn %s has %" PRIu64 " time%s twice in %s; by their order, %" PRIu64
                        " became the earlier instant and %" PRIu64 " the later",
                        file ? file : "", file ? ": " : "", quoted(slot->column).text, count,
                        count == 1 ? " that occurs" : "s that occur", slot->zone->name, column->earlier_count,
                        column->later_count);
}

static void add_notes(Arena *arena, const Reader *reader, bool names_file, NameList *notes)
{
    const char *file = names_file && reader->source.count == 1 ? source_name(&reader->source, 0) : NULL;
    for (size_t i = 0; reader->repeated_hours && i < reader->local_time_count; i++) {
        const ColumnHours *column = &reader->repeated_hours->columns[i];
        if (column->earlier_count || column->later_count)
            *ARENA_PUSH(arena, notes->names, notes->count) = note_on(arena, file, &reader->local_times[i], column);
    }
    for (size_t i = 0; reader->join && i < reader->join->member_count; i++)
        add_notes(arena, reader->join->members[i], names_file || reader->join->member_count > 1, notes);
}

void repeated_hours_add_notes(Arena *arena, const Reader *reader, NameList *notes)
{
    add_notes(arena, reader, false, notes);
}

void repeated_hours_free(RepeatedHours *hours)
{
    if (!hours)
        return;
    for (size_t i = 0; i < hours->reader->local_time_count; i++)
        buffer_free(&hours->columns[i].progress);
    if (hours->groups)
        hours->groups->close(hours->groups);
}
