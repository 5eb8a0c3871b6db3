/* STAGE_RECURRENCE: interprets the stage's routine for one row after another. */
#include "cpu/routines/interpreter.h"
#include "cpu/sequencers/sequencers.h"

#include <stdlib.h>

/* A copy between one of the interpreter's cells and a dense column. */
typedef struct {
    void *cell;
    U8 *column;
    size_t size;
} Transfer;

/* `transfers` has one for each input and then one for each column. */
static void run_sequence(const Stage *stage, const Interpreter *interpreter, const Transfer *transfers,
                         Sequence *sequence)
{
    const Transfer *results = transfers + stage->input_count;
    const size_t count = stage->column_count, end = sequence->first + sequence->count;
    const Cell *code = interpreter_result(interpreter, count);
    const bool has_byte_code = routine_result_type(stage->details, count) == TYPE_U8;
    Cell *state = interpreter_parameter(interpreter, 0);
    memcpy(state, sequence->state, count * sizeof *state);
    for (size_t row = sequence->first; row < end; row++) {
        for (const Transfer *each = transfers; each < results; each++)
            value_copy(each->cell, each->column + row * each->size, each->size);
        interpreter_run(interpreter);
        U32 failure = has_byte_code ? *(const U8 *)code : *(const U32 *)code;
        if (failure) {
            sequence->failure = &stage->failures[failure - 1];
            sequence->count = row - sequence->first;
            return;
        }
        for (size_t i = 0; i < count; i++)
            value_copy(results[i].column + row * results[i].size, results[i].cell, results[i].size);
        for (size_t i = 0; i < count; i++) /* not from the cells, since a result may be another column's parameter */
            value_copy(&state[i], results[i].column + row * results[i].size, results[i].size);
    }
    memcpy(sequence->state, state, count * sizeof *state);
}

static bool run(Sequencer *self, const Sequences *work, Error *err)
{
    const Stage *stage = self->stage;
    Interpreter interpreter;
    Transfer *transfers = calloc(stage->input_count + stage->column_count, sizeof *transfers);
    bool ok = interpreter_open(&interpreter, stage->details, err) && (transfers || fail_no_memory(err));
    for (size_t i = 0; ok && i < stage->input_count; i++)
        transfers[i] = (Transfer){interpreter_parameter(&interpreter, stage->column_count + i), (U8 *)work->inputs[i],
                                  type_size(stage->input_types[i])};
    for (size_t i = 0; ok && i < stage->column_count; i++)
        transfers[stage->input_count + i] =
            (Transfer){(void *)interpreter_result(&interpreter, i), work->outputs[i], type_size(stage->types[i])};
    for (size_t i = 0; ok && i < work->count; i++)
        run_sequence(stage, &interpreter, transfers, sequence_walk(work, i));
    interpreter_close(&interpreter);
    free(transfers);
    return ok;
}

Sequencer recurrence_sequencer(const Stage *stage)
{
    return (Sequencer){run, .state_size = stage->column_count * sizeof(Cell)};
}
