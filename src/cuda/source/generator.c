/* Writes a Policy, as tile.cuh and fold_tile.cuh describe it, and the kernels that run it. */
#include "cuda/source/statements.h"

#include "kernels/device/window_launch.h"
#include "program/stage.h"

#include <sys/param.h>

static bool folds_single_values(const Generator *generator)
{
    FOR_EACH_FOLD_OF (generator->program, fold)
        if (!is_array(generator, *fold))
            return true;
    return generator->program->folding == FOLDING_BY_RUN;
}

void write_fold_state(Generator *generator, uint32_t width)
{
    const char *members = "", *combined = "", *loads = "", *stores = "";
    FOR_EACH_FOLD_OF (generator->program, value) {
        const Instruction *fold = &generator->program->instructions[*value];
        if (fold->width != width)
            continue;
        const char *name = fold_name(generator, *value);
        const char *offset =
            width > 1 ? FORMAT("%zu + element * %zu", fold->state, fold->fold->state_size) : FORMAT("%zu", fold->state);
        members = FORMAT("%s %s::State s%u;", members, name, *value);
        combined = FORMAT("%s%s::combine(a.s%u, b.s%u), ", combined, name, *value, *value);
        loads = FORMAT("%scarried<%s::State>(launch, REGION_CARRY_IN, carry, %s), ", loads, name, offset);
        stores = FORMAT("%s carried<%s::State>(launch, REGION_CARRY_OUT, carry, %s) = state.s%u;", stores, name, offset,
                        *value);
    }
    const char *place = width > 1 ? "const Launch &launch, I64 carry, U32 element" : "const Launch &launch, I64 carry";
    LINE("    struct State {%s };", *members ? members : " U8 none;");
    LINE("    static INLINE State combine(const State &a, const State &b) { return {%s}; }", combined);
    LINE("    static INLINE State load_carry(%s) { return {%s}; }", place, loads);
    LINE("    static INLINE void store_carry(%s, const State &state) {%s }", place, stores);
}

/* Writes `Operand`, with a member `vN` for each fold of single values, and the functions that make a State from it. */
static void write_operand(Generator *generator)
{
    const char *operands = "", *lifted = "", *spanned = "";
    FOR_EACH_FOLD_OF (generator->program, value) {
        const char *name = fold_name(generator, *value);
        const Instruction *fold = &generator->program->instructions[*value];
        FoldKind kind = fold->fold->kind;
        if (is_array(generator, *value))
            continue;
        operands = FORMAT(
            "%s %s v%u;%s", operands, value_type(generator, fold->args[0]), *value,
            fold->arity > 1 ? FORMAT(" %s f%u;", type_in_source(generator, fold_second_type(kind)), *value) : "");
        lifted = FORMAT("%s%s::lift(row.v%u, %s), ", lifted, name, *value,
                        fold->arity > 1 ? FORMAT("row.f%u", *value) : "1");
        spanned = kind == FOLD_LENGTH
                      ? FORMAT("%slength, ", spanned)
                      : FORMAT("%slift(%s).s%u, ", spanned, kind == FOLD_FIRST ? "first" : "last", *value);
    }
    LINE("    struct Operand {%s%s };", operands, generator->program->resume ? " U32 resume;" : "");
    LINE("    static INLINE State lift(const Operand &row) { return {%s}; }", lifted);
    if (generator->tiling.encodes)
        LINE("    static INLINE State span(const Operand &first, const Operand &last, I64 length) { return {%s}; }",
             spanned);
}

static void begin_function(Generator *generator, const char *signature)
{
    LINE("\n    template <class Rows> static INLINE %s\n    {", signature);
    LINE("        [[maybe_unused]] const Launch &launch = rows.launch;");
    LINE("        [[maybe_unused]] constexpr int N = Rows::COUNT;");
}

/* The initialiser of one row's Operand. */
static const char *operand_of_row(Generator *generator)
{
    const char *items = "";
    FOR_EACH_FOLD_OF (generator->program, value) {
        const Instruction *fold = &generator->program->instructions[*value];
        for (unsigned i = 0; !is_array(generator, *value) && i < fold->arity; i++)
            items = FORMAT("%sv%u[row], ", items, fold->args[i]);
    }
    Value resume = generator->program->resume;
    return resume ? FORMAT("{%sv%u[row]}", items, resume) : FORMAT("{%s}", items);
}

/* Flags the values that are computed before the folds. A scan with many rows a thread puts off all it can until after
 * the folds. */
static bool *find_early(Generator *generator)
{
    const Program *program = generator->program;
    bool *early = ARENA_NEW(generator->arena, bool, program->count);
    for (size_t i = 0; i < program->check_count; i++)
        early[program->checks[i]] = !program->instructions[program->checks[i]].after_fold;
    FOR_EACH_FOLD_OF (program, value)
        for (unsigned i = 0; i < program->instructions[*value].arity; i++)
            early[program->instructions[*value].args[i]] = true;
    early[program->restart] |= program_folds(program);
    early[program->resume] |= program_folds(program);
    for (Value value = 0; value < program->count; value++) {
        const Instruction *instruction = &program->instructions[value];
        early[value] |= instruction->live && !instruction->after_fold &&
                        (!generator->tiling.result_bytes || instruction->kind != INSTRUCTION_APPLY);
    }
    program_trace(program, early);
    return early;
}

static void write_early_values(Generator *generator, const bool *early)
{
    bool *wanted = ARENA_NEW(generator->arena, bool, generator->program->count);
    for (Value value = 0; value < generator->program->count; value++)
        wanted[value] = early[value] && !is_array(generator, value);
    if (generator->tiling.is_long) { /* a loop for each value would be slow to compile */
        write_row_by_row(generator, wanted, "");
        return;
    }
    for (Value value = 0; value < generator->program->count; value++)
        if (wanted[value])
            write_value(generator, value);
}

/* Writes the part before the folds. It ends by defining `folded`, the Operands of the folds of single values. */
static void write_before_folds(Generator *generator, const char *type, const bool *early)
{
    const Program *program = generator->program;
    write_early_values(generator, early);
    write_checks(generator, false);
    write_passing_on(generator, false);
    if (!folds_single_values(generator))
        return;
    LINE("        Operands<%s, N> folded = {{}, v%u};", type, program->restart);
    LINE("        EACH(row, N) folded.values[row] = %s;", operand_of_row(generator));
}

/* The line that advances a scan by one row, and defines `state`. */
static const char *scan_one_row(Generator *generator)
{
    const char *line = "";
    FOR_EACH_FOLD_OF (generator->program, value)
        if (generator->tiling.result_bytes && !generator->tiling.reloads &&
            generator->program->instructions[*value].args[0] > VALUE_TRUE)
            line = FORMAT("%s%s", line, renewal_of(generator, generator->program->instructions[*value].args[0]));
    return FORMAT("%s const State state = scan.next(row, %s);", line, operand_of_row(generator));
}

/* Writes the part after the folds: the values that are not `known` already, their checks and the outputs. */
static void write_after_folds(Generator *generator, const bool *known)
{
    const Program *program = generator->program;
    bool *needed = ARENA_NEW(generator->arena, bool, program->count);
    for (size_t i = 0; i < program->output_count; i++)
        needed[program->outputs[i]] = true;
    for (size_t value = program->count; value--;) {
        const Instruction *instruction = &program->instructions[value];
        needed[value] |= instruction->live && instruction->after_fold;
        for (unsigned i = 0; needed[value] && instruction->kind != INSTRUCTION_FOLD && i < instruction->arity; i++)
            needed[instruction->args[i]] = true;
        needed[value] &= !is_array(generator, (Value)value) && !(known && known[value]);
    }
    if (program_folds(program))
        write_row_by_row(generator, needed, known && folds_single_values(generator) ? scan_one_row(generator) : "");
    write_checks(generator, true);
    write_passing_on(generator, true);
    write_outputs(generator);
}

/* As `write_after_folds`, but reads the records from the tile again. That costs more than `Scan::renew`, but frees
 * their registers too. The barrier comes before results are put in the tile. */
static void write_after_reloading(Generator *generator, const bool *early)
{
    LINE("        { const Rows rows = scan.rows.template moved<false>(0);");
    write_early_values(generator, early);
    LINE("        __syncthreads();");
    write_after_folds(generator, early);
    LINE("        }");
}

/* Where single values depend on folded arrays, the kernel's first launch ends before its own folds. */
static void write_stop_for_arrays(Generator *generator)
{
    if (generator->kernel.arrays.keeps_folds)
        LINE("        if (launch.awaits_arrays) return;");
}

static void write_functions(Generator *generator, const char *type)
{
    const Program *program = generator->program;
    const bool *early = find_early(generator);
    if (program->folding == FOLDING_BY_RUN) {
        begin_function(generator, "auto operands(const Rows &rows)");
        write_before_folds(generator, type, early);
        LINE("        return folded;\n    }");
        begin_function(generator, "void finish(const Rows &rows, const State &state)");
        write_after_folds(generator, NULL); /* it computes the constants again */
        LINE("    }");
        begin_function(generator, "void compute(const Rows &rows)");
        if (generator->tiling.encodes) {
            LINE("        encode_rows(rows);");
        } else {
            LINE("        const auto folded = operands(rows);");
            write_stop_for_arrays(generator);
            LINE("        reduce_rows(rows, folded);");
        }
    } else {
        begin_function(generator, "void compute(const Rows &rows)");
        write_before_folds(generator, type, early);
        write_stop_for_arrays(generator);
        if (folds_single_values(generator))
            LINE("        Scan<%d, Rows> scan(rows, folded);", program->folding == FOLDING_EXCLUSIVE);
        (generator->tiling.reloads ? write_after_reloading : write_after_folds)(generator, early);
    }
    LINE("    }");
}

void begin_kernel(Generator *generator, const char *name, const char *bounds)
{
    LINE("\nextern \"C\" __global__ __launch_bounds__(%s) void %s(const __grid_constant__ Launch launch)\n{", bounds,
         name);
}

static void write_kernel(Generator *generator, const Program *program, Tiling tiling, const char *type,
                         const char *function)
{
    generator->tiling = tiling;
    generator->program = program;
    generator->tables = ARENA_NEW(generator->arena, size_t, program->count);
    FOR_EACH_FOLD_OF (program, fold)
        if (program->instructions[*fold].fold->combine)
            write_user_fold(generator, *fold);
    plan_array_folds(generator);
    LINE("\nstruct %s {", type);
    LINE("    static constexpr int STRIDE = %zu, THREADS = %u, ROWS = %u, STEPS = %u, STAGED = %d, MARGIN = %u;",
         program->stride, tiling.threads, tiling.rows, tiling.steps, tiling.staged, tiling.margin);
    LINE("    static constexpr int UNGUARDED = %d, FOLDS = %d, RESUMES = %d, RESULT_BYTES = %u;", tiling.unguarded,
         program_folds(program), program->resume != VALUE_FALSE, tiling.result_bytes);
    if (folds_single_values(generator)) {
        write_fold_state(generator, 1);
        write_operand(generator);
    }
    write_functions(generator, type);
    LINE("};");
    begin_kernel(generator, function,
                 tiling.blocks ? FORMAT("%u, %u", tiling.threads, tiling.blocks) : FORMAT("%u", tiling.threads));
    LINE("    run_tile<%s>(launch);\n}", type);
}

Kernel kernel_generate(Arena *arena, const Program *program, bool checked)
{
    Generator *generator = &(Generator){.arena = arena, .kernel.main = tiling_choose(program)};
    Kernel *kernel = &generator->kernel;
    const char *header = !program_folds(program) ? "fields" : kernel->main.encodes ? "encode_tile" : "fold_arrays";
    LINE("#define CHECKED %d\n#include \"kernels/device/%s.cuh\"", checked, header);
    if (uses_math(program))
        LINE("#include \"kernels/value/math_operations.h\"");
    if (program->boundaries) {
        LINE("#include \"kernels/device/runs.cuh\"");
        kernel->boundaries = tiling_choose(program->boundaries);
        write_kernel(generator, program->boundaries, kernel->boundaries, "Boundaries", "run_boundaries");
    }
    write_kernel(generator, program, kernel->main, "Main", "run_main");
    if (kernel->arrays.strips)
        write_array_kernel(generator);
    kernel->source = combined_lines(generator);
    return *kernel;
}

bool kernel_fits(const Kernel *kernel, const Program *program)
{
    return kernel->main.state_bytes <= MAX_STATE_BYTES && program->check_count <= MAX_CHECKS;
}

size_t window_thread_rows(const Fold *fold)
{
    return WINDOW_THREAD_ROWS(fold->state_size, MAX(type_size(fold->operand), type_size(fold->result)));
}

const char *sequencer_source(Arena *arena, const Stage *stage, bool checked)
{
    Generator *generator = &(Generator){.arena = arena};
    if (stage->kind == STAGE_RECURRENCE)
        return recurrence_source(arena, stage, checked);
    if (stage->kind == STAGE_QUANTILE)
        return FORMAT("#define CHECKED %d\n#include \"kernels/device/quantile.cuh\"\n", checked);
    return FORMAT("#define CHECKED %d\n#define WINDOW_FOLD %s\n#define WINDOW_VALUE %s\n#define WINDOW_RESULT %s\n"
                  "#define WINDOW_METHOD %d\n#include \"kernels/device/window.cuh\"\n",
                  checked, stage->fold->name, type_in_source(generator, stage->fold->operand),
                  type_in_source(generator, stage->fold->result),
                  (int)window_method(stage->rows, window_thread_rows(stage->fold)));
}
