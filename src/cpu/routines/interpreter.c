#include "cpu/routines/interpreter.h"

#include "kernels/value/math_operations.h"

#include <stdlib.h>

/* An optimising compiler makes each step jump to the next, which costs less than a call from a loop. */

/* clang-format off */
#define ARGUMENT(T, index) (*(const T *)self->args[index])
#define DEFINE_STEP(function, R, ...) \
    static void step_##function(const Step *self) { *(R *)self->out = function(__VA_ARGS__); self[1].run(self + 1); }

#define UNARY_STEP(op, R, T, expression) DEFINE_STEP(op##_##T##_##R, R, ARGUMENT(T, 0))
#define BINARY_STEP(op, R, T, expression) DEFINE_STEP(op##_##T##_##R, R, ARGUMENT(T, 0), ARGUMENT(T, 1))
#define SELECT_STEP(T) DEFINE_STEP(SELECT_##T##_##T, T, ARGUMENT(T, 0), ARGUMENT(T, 1), ARGUMENT(BOOL, 2))
#define TIMED_STEP(op, expression) \
    DEFINE_STEP(op##_OF_TIME, NUMBER, ARGUMENT(NUMBER, 0), ARGUMENT(NUMBER, 1), ARGUMENT(STRING, 2))
#define IN_SET_STEP(T) DEFINE_STEP(IN_SET_##T, BOOL, ARGUMENT(T, 0), ARGUMENT(STRING, 1))

FOR_EACH_OPERATION(UNARY_STEP, BINARY_STEP, SELECT_STEP)
FOR_EACH_MATH_OPERATION(UNARY_STEP, BINARY_STEP, UNARY_STEP)
FOR_EACH_TIME_OPERATION(TIMED_STEP)
FOR_EACH_SET_TYPE(IN_SET_STEP)

#define ENTRY(op, R, T, expression) step_##op##_##T##_##R,
#define SELECT_ENTRY(T) step_SELECT_##T##_##T,
#define TIMED_ENTRY(op, expression) step_##op##_OF_TIME,
#define IN_SET_ENTRY(T) step_IN_SET_##T,

/* In the order of `operations`. */
static void (*const step_functions[])(const Step *self) = {
    FOR_EACH_OPERATION(ENTRY, ENTRY, SELECT_ENTRY) FOR_EACH_MATH_OPERATION(ENTRY, ENTRY, ENTRY)
    FOR_EACH_TIME_OPERATION(TIMED_ENTRY) FOR_EACH_SET_TYPE(IN_SET_ENTRY)};
/* clang-format on */

static void last_step(const Step *self)
{
    (void)self;
}

bool interpreter_open(Interpreter *interpreter, const Routine *routine, Error *err)
{
    const Program *program = routine->program;
    Cell *cells = calloc(program->count, sizeof *cells);
    Step *step = calloc(program->count, sizeof *step);
    *interpreter = (Interpreter){cells, step, program->outputs};
    if (!cells || !step)
        return fail_no_memory(err);
    for (Value value = 0; value < program->count; value++) {
        const Instruction *each = &program->instructions[value];
        memcpy(&cells[value], each->constant, sizeof *cells);
        if (each->live && each->operation)
            *step++ = (Step){step_functions[each->operation - operations],
                             &cells[value],
                             {&cells[each->args[0]], &cells[each->args[1]], &cells[each->args[2]]}};
    }
    step->run = last_step;
    return true;
}

void interpreter_combine(const Interpreter *interpreter, const Fold *fold, const U64 *earlier, const U64 *later,
                         U64 *combined)
{
    size_t count = fold_member_count(fold);
    for (size_t i = 0; i < count; i++) {
        interpreter_parameter(interpreter, i)->bits = earlier[i];
        interpreter_parameter(interpreter, count + i)->bits = later[i];
    }
    interpreter_run(interpreter);
    for (size_t i = 0; i < count; i++)
        combined[i] = interpreter_result(interpreter, i)->bits;
}

void interpreter_close(Interpreter *interpreter)
{
    free(interpreter->cells);
    free(interpreter->steps);
}
