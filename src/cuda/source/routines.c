/* Writes the CUDA source of routines: the combine of a user's fold, and the step of a recurrence. Value N is `rN`. */
#include "cuda/source/statements.h"

#include "program/routine.h"
#include "program/stage.h"

#include <inttypes.h>
#include <stdio.h>

/* A routine cannot reach the pool of constants, so the table of a set or a zone goes into the source. */
static const char *table_literal(Generator *generator, const Instruction *constant)
{
    enum { WORD_TEXT = sizeof "4294967295u," };
    STRING table;
    memcpy(&table, constant->constant, sizeof table);
    char *words = ARENA_NEW(generator->arena, char, table.length / sizeof(U32) * WORD_TEXT + 1), *end = words;
    for (size_t i = 0; i < table.length / sizeof(U32); i++)
        end += sprintf(end, "%" PRIu32 "u,", ((const U32 *)table.bytes)[i]);
    return FORMAT("[] { static const U32 words[] = {%s0}; return STRING{(const U8 *)words, %" PRIu64 "}; }()", words,
                  table.length);
}

static const char *literal(Generator *generator, const Instruction *constant)
{
    if (constant->type == TYPE_STRING)
        return table_literal(generator, constant);
    if (constant->type == TYPE_NUMBER)
        return FORMAT("NUMBER{0x%" PRIx64 "ull, %" PRIu64 "}", constant->constant[0], constant->constant[1]);
    return FORMAT("bits_as<%s>((U%zu)0x%" PRIx64 "ull)", type_in_source(generator, constant->type),
                  8 * type_size(constant->type), constant->constant[0]);
}

static const char *applied(Generator *generator, const Program *program, const Instruction *call)
{
    const Instruction *divisor = &program->instructions[call->args[1]];
    if (call->operation->op == OP_MOD && call->type == TYPE_I64 && divisor->kind == INSTRUCTION_CONSTANT &&
        divisor->constant[0] > 1 && divisor->constant[0] <= UINT32_MAX)
        return FORMAT("modulo_by<%" PRIu64 "u>(r%u)", divisor->constant[0], call->args[0]);
    const char *text = FORMAT("%s(r%u", call->operation->function, call->args[0]);
    for (unsigned i = 1; i < call->arity; i++)
        text = FORMAT("%s, r%u", text, call->args[i]);
    return FORMAT("%s)", text);
}

/* `arguments` has an expression for each parameter. */
static void write_routine(Generator *generator, const Routine *routine, const char *const *arguments)
{
    const Program *program = routine->program;
    for (Value value = 0; value < program->count; value++) {
        const Instruction *each = &program->instructions[value];
        if (each->live)
            LINE("        const %s r%u = %s;", type_in_source(generator, each->type), value,
                 each->kind == INSTRUCTION_PARAMETER ? arguments[each->column]
                 : each->operation                   ? applied(generator, program, each)
                                                     : literal(generator, each));
    }
}

void write_user_fold(Generator *generator, Value value)
{
    const Fold *fold = generator->program->instructions[value].fold;
    size_t count = fold_member_count(fold);
    const char *arguments[2 * MAX_MEMBERS] = {0}, *words = "";
    for (size_t i = 0; i < count; i++) {
        const char *type = type_in_source(generator, routine_result_type(fold->combine, i));
        arguments[i] = FORMAT("member<%s, %zu>(a)", type, i);
        arguments[count + i] = FORMAT("member<%s, %zu>(b)", type, i);
        words = FORMAT("%sword_of(r%u), ", words, fold->combine->program->outputs[i]);
    }
    LINE("\nstruct %s : UserFold<%zu> {", fold_name(generator, value), count);
    LINE("    static INLINE State combine(const State &a, const State &b)\n    {");
    write_routine(generator, fold->combine, arguments);
    LINE("        return {{%s}};\n    }\n};", words);
}

/* Writes `Inputs` and `load`, and sets the expression of each input. */
static void write_inputs(Generator *generator, const Stage *stage, const char **arguments)
{
    const char *members = "", *loads = "";
    for (size_t i = 0, before = 0; i < stage->input_count; before += type_size(stage->input_types[i++])) {
        const char *type = type_in_source(generator, stage->input_types[i]);
        members = FORMAT("%s %s v%zu;", members, type, i);
        loads = FORMAT("%scolumn_at<%s>(launch, REGION_RECORDS, %zu, row), ", loads, type, before);
        arguments[i] = FORMAT("inputs.v%zu", i);
    }
    LINE("    struct Inputs {%s };", members);
    LINE("    static INLINE Inputs load(const Launch &launch, I64 row) { return {%s}; }", loads);
}

/* Writes `State` and the functions that move it, and sets the expression of each of its members. */
static void write_state(Generator *generator, const Stage *stage, const char **arguments)
{
    const char *members = "", *stores = "", *resumed = "", *kept = "";
    for (size_t i = 0, before = 0; i < stage->column_count; before += type_size(stage->types[i++])) {
        const char *type = type_in_source(generator, stage->types[i]);
        members = FORMAT("%s %s v%zu;", members, type, i);
        stores = FORMAT("%s column_at<%s>(launch, REGION_RESULTS, %zu, row) = state.v%zu;", stores, type, before, i);
        resumed = FORMAT("%sleading_bytes<%s>(stretch.before[%zu]), ", resumed, type, i);
        kept = FORMAT("%s memcpy(&stretch.after[%zu], &state.v%zu, sizeof state.v%zu);", kept, i, i, i);
        arguments[i] = FORMAT("state.v%zu", i);
    }
    LINE("    struct State {%s };", members);
    LINE("    static INLINE void store(const Launch &launch, I64 row, const State &state) {%s }", stores);
    LINE("    static INLINE State resume(const Stretch &stretch) { return {%s}; }", resumed);
    LINE("    static INLINE void keep(Stretch &stretch, const State &state) {%s }", kept);
}

const char *recurrence_source(Arena *arena, const Stage *stage, bool checked)
{
    Generator *generator = &(Generator){.arena = arena};
    const Routine *step = stage->details;
    const char **arguments = ARENA_NEW(arena, const char *, step->parameter_count);
    LINE("#define CHECKED %d\n#include \"kernels/device/recurrence.cuh\"", checked);
    if (uses_math(step->program))
        LINE("#include \"kernels/value/math_operations.h\"");
    LINE("\nstruct Recurrence {");
    write_inputs(generator, stage, arguments + stage->column_count);
    write_state(generator, stage, arguments);
    LINE("    static INLINE U32 step(State &state, const Inputs &inputs)\n    {");
    write_routine(generator, step, arguments);
    for (size_t i = 0; i < stage->column_count; i++)
        LINE("        state.v%zu = r%u;", i, step->program->outputs[i]);
    LINE("        return r%u;\n    }\n};\n", step->program->outputs[stage->column_count]);
    LINE("extern \"C\" __global__ void run_recurrence(const __grid_constant__ Launch launch)\n{");
    LINE("    run_stretch<Recurrence>(launch);\n}");
    return combined_lines(generator);
}
