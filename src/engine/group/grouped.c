#include "engine/group/grouped.h"

static Account *account_of(const Grouped *grouped, size_t group)
{
    return ledger_account(grouped->ledger, numbers_in(&grouped->groups)[group]);
}

static const uint8_t *take_states(CarryExchange *self, STRING *text)
{
    const Carry *carry = &((Grouped *)self)->carry;
    *text = (STRING){carry->text.data, carry->text.size};
    return carry->states.data;
}

static bool give_states(CarryExchange *self, const uint8_t *states, Error *err)
{
    const Grouped *grouped = (Grouped *)self;
    size_t size = grouped->ledger->grouping->program->carry_size;
    for (size_t group = 0; group < grouped->census.group_count; group++)
        if (!ledger_set_states(grouped->ledger, account_of(grouped, group), (const U64 *)(states + (group + 1) * size),
                               err))
            return false;
    return grouped->turn->give(grouped->turn, NULL, err);
}

void grouped_open(Grouped *grouped, Ledger *ledger, CarryExchange *turn, const Allocator *memory)
{
    *grouped = (Grouped){.exchange = {take_states, give_states},
                         .ledger = ledger,
                         .turn = turn,
                         .census.gap = ledger->grouping->resume != NO_WORD,
                         .wide = {ledger->grouping, &grouped->census, .words.allocator = memory}};
}

bool grouped_find(Grouped *grouped, const Slice *slice, Outcome *outcome, Error *err)
{
    const Grouping *grouping = grouped->ledger->grouping;
    Census *census = &grouped->census;
    if (!grouped->is_numbered)
        key_table_clear(&census->table);
    grouped->is_numbered = false;
    if (!task_run(&grouped->keys, grouping->key_backend, slice, NULL, outcome, err) ||
        !census_take(census, grouping->keys, grouped->keys.results.outputs, outcome->rows, err) ||
        !buffer_reserve(&grouped->groups, (census->group_count - census->kept_count) * sizeof(uint32_t), err) ||
        !buffer_reset(&grouped->new_keys, (census->group_count - census->kept_count) * sizeof(STRING), err))
        return false;
    grouped->groups.size = census->group_count * sizeof(uint32_t);
    for (size_t group = census->kept_count; group < census->group_count; group++)
        ((STRING *)grouped->new_keys.data)[group - census->kept_count] = key_table_key(&census->table, group);
    return true;
}

static bool number_new_groups(Grouped *grouped, Error *err)
{
    return grouped->is_numbered = ledger_number(grouped->ledger, (const STRING *)grouped->new_keys.data,
                                                grouped->new_keys.size / sizeof(STRING),
                                                numbers_in(&grouped->groups) + grouped->census.kept_count, err);
}

bool grouped_end_runs(Grouped *grouped, const uint32_t *groups, size_t count, Error *err)
{
    grouped->groups.size = 0;
    return census_of_singles(&grouped->census, count, err) &&
           buffer_append(&grouped->groups, groups, count * sizeof *groups, err);
}

static Slice wide_slice(const Grouped *grouped, const Batch *batch)
{
    return (Slice){.records = grouped->wide.words.data,
                   .total = grouped->wide.count,
                   .count = grouped->wide.count,
                   .text = batch->text.data,
                   .text_size = batch->text.size,
                   .resumed = grouped->census.gap * grouped->census.group_count};
}

static bool number_runs(Grouped *grouped, const Batch *batch, Error *err)
{
    Slice slice = wide_slice(grouped, batch);
    Outcome unchecked;
    if (!task_run(&grouped->boundaries, grouped->ledger->grouping->boundary_backend, &slice, NULL, &unchecked, err))
        return false;
    wide_rows_number_runs(&grouped->wide, grouped->boundaries.results.outputs[0]);
    return true;
}

static bool exchange_places(Grouped *grouped, const Batch *batch, bool has_records, Error *err)
{
    const Census *census = &grouped->census;
    if (!buffer_reset(&grouped->last_places, census->group_count * sizeof(SourcePosition), err))
        return false;
    for (size_t group = 0; group < census->group_count; group++) {
        SourcePosition *place = ledger_place(grouped->ledger, account_of(grouped, group));
        size_t last = numbers_in(&census->starts)[group] + census_size_of(census, group) - 1;
        ((SourcePosition *)grouped->last_places.data)[group] = *place;
        if (has_records && census_size_of(census, group))
            *place = batch_position(batch, numbers_in(&census->members)[last]);
    }
    return true;
}

/* No row resumes the first carry. */
static bool fetch_states(Grouped *grouped, Error *err)
{
    const Program *program = grouped->ledger->grouping->program;
    size_t size = program->carry_size, count = grouped->census.group_count;
    if (!buffer_reset(&grouped->states, (count + 1) * size, err))
        return false;
    uint8_t *states = memset(grouped->states.data, 0, size);
    for (size_t group = 0; group < count; group++)
        ledger_get_states(grouped->ledger, account_of(grouped, group), (U64 *)(states + (group + 1) * size));
    return carry_set(&grouped->carry, program, states, count + 1, err);
}

/* Starts the batch's turn. If the program folds, the turn ends when it gives its states. */
static bool consult_ledger(Grouped *grouped, Batch *batch, bool has_records, Error *err)
{
    Ledger *ledger = grouped->ledger;
    const Grouping *grouping = ledger->grouping;
    uint32_t *groups = numbers_in(&grouped->groups);
    grouped->turn->take(grouped->turn, &(STRING){0});
    return (!has_records || number_new_groups(grouped, err)) &&
           wide_rows_recall(&grouped->wide, ledger, groups, &batch->text, err) &&
           (!grouping->boundary_backend || number_runs(grouped, batch, err)) &&
           wide_rows_remember(&grouped->wide, ledger, groups, batch->text.data, err) &&
           (!grouping->ends_runs || exchange_places(grouped, batch, has_records, err)) &&
           (grouping->resume == NO_WORD ? grouped->turn->give(grouped->turn, NULL, err) : fetch_states(grouped, err));
}

static bool put_in_order(Grouped *grouped, const Results *by_group, Error *err)
{
    const Census *census = &grouped->census;
    Results *results = &grouped->in_order;
    if ((!results->tables && !results_open(results, by_group->program, NULL, err)) ||
        !results_prepare(results, &(Slice){.records = grouped->wide.words.data, .count = census->rows}, err) ||
        !buffer_reset(&grouped->member_places, census->rows * sizeof(uint32_t), err))
        return false;
    uint32_t *places = numbers_in(&grouped->member_places);
    for (size_t group = 0; group < census->group_count; group++)
        for (uint32_t place = numbers_in(&census->starts)[group]; place + 1 < numbers_in(&census->starts)[group + 1];
             place++)
            places[numbers_in(&census->members)[place]] = place;
    for (size_t i = 0; i < results->program->output_count; i++) {
        Column column = by_group->tables[1 + i];
        column.size = column.stride;
        column_copy(&column, places, census->rows, results->outputs[i], column.size);
    }
    return true;
}

/* A run fails before the row that ends it does. */
static Outcome run_deferred_checks(const Grouped *grouped)
{
    const Grouping *grouping = grouped->ledger->grouping;
    Outcome outcome = {.rows = grouped->census.rows};
    for (size_t check = 0, earliest = SIZE_MAX; check < grouping->check_count; check++) {
        const Column *flags = &grouped->in_order.tables[1 + grouping->checks[check].output];
        const BOOL *set = memchr(flags->base, 1, grouped->census.rows * flags->stride);
        size_t at = set ? (size_t)(set - flags->base) : 0, row = at / flags->stride,
               moment = 2 * row + !grouping->checks[check].is_of_run;
        if (set && moment < earliest) {
            earliest = moment;
            outcome = (Outcome){row, true, (int64_t)row, check, at % flags->stride};
        }
    }
    return outcome;
}

static Results *run_linked(Grouped *grouped, Task *task, const Backend *backend, Batch *batch, Slice slice,
                           Outcome *outcome, Error *err)
{
    const Census *census = &grouped->census;
    uint32_t *groups = numbers_in(&grouped->groups);
    if (!linked_rows_link(&grouped->linked, grouped->ledger->grouping, census, batch, err))
        return NULL;
    grouped->turn->take(grouped->turn, &(STRING){0});
    if (!number_new_groups(grouped, err) ||
        !linked_rows_exchange(&grouped->linked, census, grouped->ledger, groups, batch, err) ||
        !grouped->turn->give(grouped->turn, NULL, err))
        return NULL;
    slice.records = batch->records.data + batch->lead;
    slice.text = batch->text.data;
    slice.count = slice.total = census->rows;
    slice.previous = numbers_in(&grouped->linked.previous);
    return task_run(task, backend, &slice, NULL, outcome, err) ? &task->results : NULL;
}

Results *grouped_run(Grouped *grouped, Task *task, const Backend *backend, Batch *batch, const Slice *slice,
                     Outcome *outcome, Error *err)
{
    const Grouping *grouping = grouped->ledger->grouping;
    const uint8_t *records = slice ? slice->records : NULL;
    if (slice && grouping->is_linked)
        return run_linked(grouped, task, backend, batch, *slice, outcome, err);
    if (!census_list_members(&grouped->census, err) ||
        !wide_rows_fill(&grouped->wide, records, slice ? slice->first_row : 0, err) ||
        (grouped->census.rows && !consult_ledger(grouped, batch, slice, err)))
        return NULL;
    Slice wide = wide_slice(grouped, batch);
    wide.parsed_text = slice ? slice->parsed_text : 0;
    Results *results = grouping->resume == NO_WORD ? &task->results : &grouped->in_order;
    if (!task_run(task, backend, &wide, &grouped->exchange, outcome, err))
        return NULL;
    if (results == &grouped->in_order) {
        if (!put_in_order(grouped, &task->results, err))
            return NULL;
        *outcome = run_deferred_checks(grouped);
    }
    results->tables[TABLE_RECORDS] = (Column){.base = records, .stride = grouping->keys->stride};
    return results;
}

SourcePosition grouped_run_end(const Grouped *grouped, const Batch *batch, size_t row)
{
    const Census *census = &grouped->census;
    size_t group = numbers_in(&census->groups)[row], place = numbers_in(&grouped->member_places)[row];
    return place == numbers_in(&census->starts)[group] ? ((const SourcePosition *)grouped->last_places.data)[group]
                                                       : batch_position(batch, numbers_in(&census->members)[place - 1]);
}

void grouped_close(Grouped *grouped)
{
    task_close(&grouped->keys);
    task_close(&grouped->boundaries);
    census_free(&grouped->census);
    wide_rows_free(&grouped->wide);
    linked_rows_free(&grouped->linked);
    carry_free(&grouped->carry);
    results_close(&grouped->in_order);
    Buffer *buffers[] = {&grouped->new_keys, &grouped->groups, &grouped->last_places, &grouped->states,
                         &grouped->member_places};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
