#include "engine/group_finder.h"

#include "cpu/backend.h"
#include "engine/group/batch_groups.h"
#include "engine/results.h"

typedef struct {
    GroupFinder base;
    Backend *backend; /* runs the keys on the CPU */
    Results keys;
    BatchGroups of_batch;
    KeyTable all;   /* numbers the groups of all batches */
    Buffer numbers; /* for each group of the batch, its number in `all` */
} KeyedGroups;

static bool find(GroupFinder *base, const Batch *batch, uint64_t first_row, const uint32_t **groups, Error *err)
{
    KeyedGroups *self = (KeyedGroups *)base;
    BatchGroups *own = &self->of_batch;
    Slice slice = {.records = batch->records.data + batch->lead,
                   .total = batch->rows,
                   .count = batch->rows,
                   .first_row = first_row,
                   .text = batch->text.data,
                   .text_size = batch->text.size};
    if (!results_compute(&self->keys, self->backend, &slice, NULL, &(Outcome){0}, err) ||
        !batch_groups_find(own, self->backend->program, self->keys.outputs, batch->rows, false, err) ||
        !buffer_reserve(&self->numbers, own->group_count * sizeof(uint32_t), err))
        return false;
    self->numbers.size = own->group_count * sizeof(uint32_t);
    uint32_t *numbers = numbers_in(&self->numbers), *of_row = numbers_in(&own->of_row);
    if (!key_table_number(&self->all, own->new_keys, own->group_count - own->kept_count, numbers + own->kept_count,
                          err))
        return false;
    for (size_t row = 0; row < batch->rows; row++)
        of_row[row] = numbers[of_row[row]];
    *groups = of_row;
    return true;
}

static void close_groups(GroupFinder *base)
{
    KeyedGroups *self = (KeyedGroups *)base;
    results_close(&self->keys);
    batch_groups_free(&self->of_batch);
    key_table_free(&self->all);
    buffer_free(&self->numbers);
    if (self->backend)
        self->backend->close(self->backend);
}

static bool loads_local_time(const Reader *reader, const Instruction *load)
{
    for (size_t element = 0; load->kind == INSTRUCTION_LOAD && element < load->width; element++)
        for (size_t i = 0; i < reader->local_time_count; i++)
            if (load->operand.offsets[element] == reader->local_times[i].offset)
                return true;
    return false;
}

bool group_finder_open(RepeatedHours *hours, const Program *keys, const char *isa, Error *err)
{
    Program *kept = program_new(keys->arena);
    bool *is_timed = ARENA_NEW(keys->arena, bool, keys->count);
    for (Value value = 0; value < keys->count; value++) {
        const Instruction *step = &keys->instructions[value];
        is_timed[value] = loads_local_time(hours->reader, step);
        for (unsigned i = 0; i < step->arity; i++)
            is_timed[value] |= is_timed[step->args[i]];
    }
    for (size_t i = 0; i < keys->output_count; i++) {
        Value key = keys->outputs[i];
        if (is_timed[key])
            continue;
        program_copy(keys, kept, (Value *[]){&key}, 1, 0);
        program_output(kept, key);
    }
    if (!kept->output_count)
        return true;
    program_finish(kept, hours->reader->stride);
    KeyedGroups *groups = ARENA_NEW(keys->arena, KeyedGroups, 1);
    groups->base = (GroupFinder){find, close_groups};
    hours->groups = &groups->base;
    return cpu_backend_open(keys->arena, kept, isa, &groups->backend, err);
}
