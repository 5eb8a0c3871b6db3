#include "engine/group/grouped.h"

#include "batch/writer.h"

static uint8_t **carries_of(const GroupedBatch *grouped)
{
    return (uint8_t **)grouped->carries.data;
}

static const uint8_t *take_states(CarryExchange *self, STRING *text)
{
    const Carry *carry = &((GroupedBatch *)self)->carry;
    *text = (STRING){carry->text.data, carry->text.size};
    return carry->states.data;
}

static bool give_states(CarryExchange *self, const uint8_t *states, Error *err)
{
    const GroupedBatch *grouped = (GroupedBatch *)self;
    size_t size = grouped->store->grouping->program->carry_size;
    for (size_t group = 0; group < grouped->groups.group_count; group++)
        memcpy(carries_of(grouped)[group], states + (group + 1) * size, size);
    return group_store_keep_text(grouped->store, carries_of(grouped), grouped->groups.group_count, err) &&
           grouped->turn->give(grouped->turn, NULL, err);
}

void grouped_open(GroupedBatch *grouped, GroupStore *store, CarryExchange *turn, const Allocator *memory)
{
    *grouped = (GroupedBatch){.exchange = {take_states, give_states},
                              .store = store,
                              .turn = turn,
                              .groups.gap = store->grouping->resume != NO_WORD,
                              .wide = {store->grouping, &grouped->groups, .words.allocator = memory}};
}

/* Whether to take each row as a group of its own. Linked rows allow that, and it saves numbering them twice when few
 * rows of a batch share a group. Now and then a batch is numbered anyway, to see whether that is still so. */
static bool takes_rows_singly(GroupedBatch *grouped)
{
    enum { BATCHES_BETWEEN_LOOKS = 16, LEAST_ROWS = 256 };
    const BatchGroups *groups = &grouped->groups;
    bool are_scattered = groups->rows >= LEAST_ROWS && groups->group_count - groups->kept_count > groups->rows / 4 * 3;
    return are_scattered && ++grouped->single_batches % BATCHES_BETWEEN_LOOKS;
}

bool grouped_find(GroupedBatch *grouped, const Slice *slice, Outcome *outcome, Error *err)
{
    const Grouping *grouping = grouped->store->grouping;
    BatchGroups *groups = &grouped->groups;
    const bool are_single = grouping->may_repeat && takes_rows_singly(grouped);
    if (!grouped->is_numbered)
        key_table_clear(&groups->table);
    grouped->is_numbered = false;
    if (!results_compute(&grouped->keys, grouping->key_backend, slice, NULL, outcome, err) ||
        !batch_groups_find(groups, grouping->keys, grouped->keys.outputs, outcome->rows, are_single, err) ||
        !buffer_reserve(&grouped->ids, (groups->group_count - groups->kept_count) * sizeof(uint32_t), err))
        return false;
    grouped->ids.size = groups->group_count * sizeof(uint32_t);
    return true;
}

bool grouped_number(GroupedBatch *grouped, Error *err)
{
    const BatchGroups *groups = &grouped->groups;
    grouped->is_numbered =
        key_table_number(&grouped->store->table, groups->new_keys, groups->group_count - groups->kept_count,
                         numbers_in(&grouped->ids) + groups->kept_count, err);
    grouped->id_count = grouped->store->table.count;
    return grouped->is_numbered;
}

/* Starts the batch's turn at the store. New states are made first, so that no other batch waits for their pages. */
static bool take_turn(GroupedBatch *grouped, Error *err)
{
    const size_t count = grouped->groups.group_count;
    if (!group_store_extend(grouped->store, grouped->id_count, err) ||
        !buffer_reset(&grouped->carries, count * sizeof(uint8_t *), err) ||
        !buffer_reset(&grouped->last_places, count * sizeof(RowPlace), err))
        return false;
    group_store_find_carries(grouped->store, numbers_in(&grouped->ids), count, carries_of(grouped));
    grouped->turn->take(grouped->turn, &(STRING){0});
    return true;
}

bool grouped_borrow(GroupedBatch *grouped, const GroupedBatch *lender, size_t rows, Error *err)
{
    grouped->id_count = lender->id_count;
    grouped->ids.size = 0;
    return batch_groups_copy(&grouped->groups, &lender->groups, rows, err) &&
           buffer_append(&grouped->ids, lender->ids.data, lender->ids.size, err);
}

bool grouped_end_runs(GroupedBatch *grouped, const uint32_t *ids, size_t count, Error *err)
{
    grouped->ids.size = 0;
    return batch_groups_make_singles(&grouped->groups, count, err) &&
           buffer_append(&grouped->ids, ids, count * sizeof *ids, err);
}

static Slice wide_slice(const GroupedBatch *grouped, const Batch *batch)
{
    return (Slice){.records = grouped->wide.words.data,
                   .total = grouped->wide.count,
                   .count = grouped->wide.count,
                   .text = batch->text.data,
                   .text_size = batch->text.size,
                   .resumed = grouped->groups.gap * grouped->groups.group_count};
}

static bool number_runs(GroupedBatch *grouped, const Batch *batch, Error *err)
{
    Slice slice = wide_slice(grouped, batch);
    Outcome unchecked;
    if (!results_compute(&grouped->boundaries, grouped->store->grouping->boundary_backend, &slice, NULL, &unchecked,
                         err))
        return false;
    wide_rows_number_runs(&grouped->wide, grouped->boundaries.outputs[0]);
    return true;
}

/* Takes from the store where each group's last row came from, and leaves there the position of its last row in the
 * batch. */
static void exchange_places(GroupedBatch *grouped, const Batch *batch, bool has_records)
{
    const BatchGroups *groups = &grouped->groups;
    for (size_t group = 0; grouped->store->grouping->ends_runs && group < groups->group_count; group++) {
        GroupState *state = group_store_walk(grouped->store, carries_of(grouped), group, groups->group_count);
        RowPlace *place = group_store_last_place(grouped->store, state);
        ((RowPlace *)grouped->last_places.data)[group] = *place;
        if (has_records && batch_groups_size(groups, group))
            *place = row_place(batch_position(
                batch, numbers_in(&groups->members)[numbers_in(&groups->starts)[group + 1] - groups->gap - 1]));
    }
}

/* Loads the carries of the batch's groups. Group g gets carry g + 1, since a `resume` of 0 marks an ordinary row. */
static bool fetch_states(GroupedBatch *grouped, Error *err)
{
    const Program *program = grouped->store->grouping->program;
    size_t size = program->carry_size, count = grouped->groups.group_count;
    if (!buffer_reset(&grouped->states, (count + 1) * size, err))
        return false;
    uint8_t *states = memset(grouped->states.data, 0, size);
    for (size_t group = 0; group < count; group++)
        memcpy(states + (group + 1) * size, carries_of(grouped)[group], size);
    return carry_set(&grouped->carry, program, states, count + 1, err);
}

/* If the program folds, the turn lasts until it gives its carries back. */
static bool visit_store(GroupedBatch *grouped, Batch *batch, bool has_records, Error *err)
{
    GroupStore *store = grouped->store;
    const Grouping *grouping = store->grouping;
    if (!take_turn(grouped, err))
        return false;
    exchange_places(grouped, batch, has_records);
    return wide_rows_load_neighbours(&grouped->wide, store, carries_of(grouped), &batch->text, err) &&
           (!grouping->boundary_backend || number_runs(grouped, batch, err)) &&
           wide_rows_save_neighbours(&grouped->wide, store, carries_of(grouped), batch->text.data, err) &&
           (grouping->resume == NO_WORD ? grouped->turn->give(grouped->turn, NULL, err) : fetch_states(grouped, err));
}

/* Copies results that are in order of group to `in_order`, in order of input. */
static bool put_in_order(GroupedBatch *grouped, const Results *by_group, Error *err)
{
    const BatchGroups *groups = &grouped->groups;
    Results *results = &grouped->in_order;
    if ((!results->tables && !results_open(results, by_group->program, NULL, err)) ||
        !results_prepare(results, &(Slice){.records = grouped->wide.words.data, .count = groups->rows}, err) ||
        !buffer_reset(&grouped->member_of_row, groups->rows * sizeof(uint32_t), err))
        return false;
    uint32_t *member_of_row = numbers_in(&grouped->member_of_row);
    for (size_t group = 0; group < groups->group_count; group++)
        for (uint32_t index = numbers_in(&groups->starts)[group]; index + 1 < numbers_in(&groups->starts)[group + 1];
             index++)
            member_of_row[numbers_in(&groups->members)[index]] = index;
    for (size_t i = 0; i < results->program->output_count; i++) {
        Column column = by_group->tables[1 + i];
        column.size = column.stride;
        column_copy(&column, member_of_row, groups->rows, results->outputs[i], column.size);
    }
    return true;
}

/* Finds the first failed check in input order. A run's check comes before the checks of the row that starts the next
 * run. */
static Outcome run_deferred_checks(const GroupedBatch *grouped)
{
    const Grouping *grouping = grouped->store->grouping;
    Outcome outcome = {.rows = grouped->groups.rows};
    for (size_t check = 0, earliest = SIZE_MAX; check < grouping->check_count; check++) {
        const Column *flags = &grouped->in_order.tables[1 + grouping->checks[check].output];
        const BOOL *set = memchr(flags->base, 1, grouped->groups.rows * flags->stride);
        size_t at = set ? (size_t)(set - flags->base) : 0, row = at / flags->stride,
               moment = 2 * row + !grouping->checks[check].is_of_run;
        if (set && moment < earliest) {
            earliest = moment;
            outcome = (Outcome){row, true, (int64_t)row, check, at % flags->stride};
        }
    }
    return outcome;
}

/* Keeps the text that the linked rows have put in their groups' carries. If only the rows that start a run put any
 * there, the other groups need no visit. */
static bool keep_linked_text(GroupedBatch *grouped, const Outcome *outcome, Error *err)
{
    GroupStore *store = grouped->store;
    const BatchGroups *groups = &grouped->groups;
    if (!store->has_only_first_texts || outcome->failed)
        return group_store_keep_text(store, carries_of(grouped), groups->group_count, err);
    if (!buffer_reset(&grouped->restarted, (groups->rows + 1) * sizeof(uint8_t *), err))
        return false;
    const uint32_t *of_row = numbers_in(&groups->of_row), *previous = numbers_in(&grouped->linked.previous);
    uint8_t **carries = carries_of(grouped), **restarted = (uint8_t **)grouped->restarted.data;
    size_t count = 0;
    for (; count < outcome->rows; count++)
        restarted[count] = carries[of_row[numbers_in(&grouped->run_ends)[count]]];
    for (size_t row = 0, rows = groups->rows; groups->group_count > groups->kept_count && row < rows; row++) {
        restarted[count] = carries[of_row[row]];
        count += previous[row] == rows;
    }
    return group_store_keep_text(store, restarted, count, err);
}

/* Runs a linked program that folds, in the batch's turn. */
static bool fold_in_store(GroupedBatch *grouped, Results *computed, const Backend *backend, Slice slice,
                          Outcome *outcome, Error *err)
{
    GroupStore *store = grouped->store;
    if (!buffer_reset(&grouped->run_ends, store->grouping->ends_runs * slice.count * sizeof(uint32_t), err))
        return false;
    slice.groups = &(SliceGroups){numbers_in(&grouped->groups.of_row), carries_of(grouped), grouped->groups.group_count,
                                  numbers_in(&grouped->run_ends), store->flags_seen.data};
    text_pool_hold(&grouped->pool, store->pool);
    return results_compute(computed, backend, &slice, NULL, outcome, err) &&
           (slice.ends_input || keep_linked_text(grouped, outcome, err)) &&
           grouped->turn->give(grouped->turn, NULL, err);
}

static bool run_linked(GroupedBatch *grouped, Results *computed, const Backend *backend, Batch *batch, Slice slice,
                       Outcome *outcome, Error *err)
{
    const BatchGroups *groups = &grouped->groups;
    if (!linked_rows_link(&grouped->linked, grouped->store->grouping, groups, batch, slice.records, err) ||
        !take_turn(grouped, err) ||
        !linked_rows_exchange(&grouped->linked, groups, grouped->store, carries_of(grouped), batch,
                              (RowPlace *)grouped->last_places.data, err))
        return false;
    slice.records = grouped->linked.records;
    slice.text = batch->text.data;
    slice.count = slice.total = groups->rows;
    slice.previous = numbers_in(&grouped->linked.previous);
    slice.ends_input = false;
    if (program_folds(backend->program))
        return fold_in_store(grouped, computed, backend, slice, outcome, err);
    return grouped->turn->give(grouped->turn, NULL, err) &&
           results_compute(computed, backend, &slice, NULL, outcome, err);
}

static bool end_linked_runs(GroupedBatch *grouped, Results *computed, const Backend *backend, Outcome *outcome,
                            Error *err)
{
    if (!take_turn(grouped, err))
        return false;
    exchange_places(grouped, NULL, false);
    Slice slice = {.records = grouped->ids.data, .count = grouped->groups.rows, .ends_input = true}; /* none is read */
    return fold_in_store(grouped, computed, backend, slice, outcome, err);
}

Results *grouped_run(GroupedBatch *grouped, Results *computed, const Backend *backend, Batch *batch, const Slice *slice,
                     Outcome *outcome, Error *err)
{
    const Grouping *grouping = grouped->store->grouping;
    const uint8_t *records = slice ? slice->records : NULL;
    if (grouping->is_linked)
        return (slice ? run_linked(grouped, computed, backend, batch, *slice, outcome, err)
                      : end_linked_runs(grouped, computed, backend, outcome, err))
                   ? computed
                   : NULL;
    if (!batch_groups_list_members(&grouped->groups, err) ||
        !wide_rows_fill(&grouped->wide, records, slice ? slice->first_row : 0, err) ||
        (grouped->groups.rows && !visit_store(grouped, batch, slice, err)))
        return NULL;
    Slice wide = wide_slice(grouped, batch);
    wide.parsed_text = slice ? slice->parsed_text : 0;
    Results *results = grouping->resume == NO_WORD ? computed : &grouped->in_order;
    if (!results_compute(computed, backend, &wide, &grouped->exchange, outcome, err))
        return NULL;
    if (results == &grouped->in_order) {
        if (!put_in_order(grouped, computed, err))
            return NULL;
        *outcome = run_deferred_checks(grouped);
    }
    results->tables[TABLE_RECORDS] = (Column){.base = records, .stride = grouping->keys->stride};
    return results;
}

SourcePosition grouped_run_end(const GroupedBatch *grouped, const Batch *batch, size_t row)
{
    const BatchGroups *groups = &grouped->groups;
    const bool is_linked = grouped->store->grouping->is_linked;
    const size_t later = is_linked ? numbers_in(&grouped->run_ends)[row] : row;
    const uint32_t *of_row = numbers_in(&groups->of_row);
    for (size_t last = later; last--;)
        if (of_row[last] == of_row[later])
            return batch_position(batch, last);
    return row_place_position(((const RowPlace *)grouped->last_places.data)[of_row[later]]);
}

void grouped_close(GroupedBatch *grouped)
{
    results_close(&grouped->keys);
    results_close(&grouped->boundaries);
    batch_groups_free(&grouped->groups);
    wide_rows_free(&grouped->wide);
    linked_rows_free(&grouped->linked);
    carry_free(&grouped->carry);
    results_close(&grouped->in_order);
    text_pool_hold(&grouped->pool, NULL);
    Buffer *buffers[] = {&grouped->ids,     &grouped->last_places, &grouped->states,   &grouped->member_of_row,
                         &grouped->carries, &grouped->run_ends,    &grouped->restarted};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
