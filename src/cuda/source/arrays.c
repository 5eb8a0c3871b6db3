/* Writes the kernel that folds arrays, with a class for each width as kernels/device/fold_arrays.cuh describes it. */
#include "cuda/source/statements.h"

#include "kernels/device/launch.h"

#include <sys/param.h>

/* Tuned on an H200. */
enum {
    STRIP_THREADS = 256,
    ROWS_AT_ONCE = 16,
    LIGHT_STATE_BYTES = 16, /* larger states take fewer rows at once, to spare registers and the compiler's time */
};

enum { WARP = 32, SHARED_BYTES = 48 << 10 };

/* The folded arrays of one width. */
typedef struct {
    uint32_t width;
    size_t state_bytes;  /* an upper bound on the size of the generated State */
    const bool *lifted;  /* flags the values that the folds' operands need */
    const bool *results; /* flags those that the outputs and checks need */
} Arrays;

static const Instruction *instruction_of(const Generator *generator, Value value)
{
    return &generator->program->instructions[value];
}

static bool is_by_run(const Generator *generator)
{
    return generator->program->folding == FOLDING_BY_RUN;
}

/* Whether the array repeats a single value that `run_main` must pass on. */
static bool is_passed(const Generator *generator, Value value)
{
    const Instruction *array = instruction_of(generator, value);
    return array->kind == INSTRUCTION_SPREAD && instruction_of(generator, array->args[0])->kind != INSTRUCTION_CONSTANT;
}

static bool reads_memory(const Generator *generator, Value value)
{
    InstructionKind kind = instruction_of(generator, value)->kind;
    return kind == INSTRUCTION_LOAD || kind == INSTRUCTION_CONSTANT || is_passed(generator, value);
}

/* The narrowest of the folded arrays that are wider than `width`. Their width is 0 if there are none. */
static Arrays arrays_after(const Generator *generator, uint32_t width)
{
    const Program *program = generator->program;
    Arrays arrays = {0};
    FOR_EACH_FOLD_OF (program, value)
        if (program->instructions[*value].width > width &&
            (!arrays.width || program->instructions[*value].width < arrays.width))
            arrays.width = program->instructions[*value].width;
    Value *operands = NULL, *results = NULL;
    size_t operand_count = 0, result_count = 0;
    for (Value value = 0; arrays.width && value < program->count; value++) {
        const Instruction *each = instruction_of(generator, value);
        if (!each->live || each->width != arrays.width)
            continue;
        if (generator->is_of_strips[value])
            *ARENA_PUSH(generator->arena, results, result_count) = value;
        for (unsigned i = 0; each->fold && i < each->arity; i++)
            *ARENA_PUSH(generator->arena, operands, operand_count) = each->args[i];
        arrays.state_bytes += each->fold ? roundup(each->fold->state_size, sizeof(U64)) : 0;
    }
    arrays.lifted = find_elements(generator, operands, operand_count);
    arrays.results = find_elements(generator, results, result_count);
    return arrays;
}

#define FOR_EACH_WIDTH(generator, arrays)                                                                              \
    for (Arrays arrays = arrays_after(generator, 1); (arrays).width; (arrays) = arrays_after(generator, (arrays).width))

static size_t shared_bytes(size_t threads, size_t state_bytes)
{
    return threads > WARP ? (threads + WARP) * (state_bytes + sizeof(U64)) : sizeof(U64);
}

/* Gives `value` a column in REGION_PASSED, unless it has one. */
static void add_column(Generator *generator, bool after_fold, Value value)
{
    size_t *column = &generator->passed[after_fold][value], *bytes = &generator->kernel.arrays.passed_bytes;
    if (*column)
        return;
    *column = *bytes;
    *bytes += program_row_bytes(generator->program, value);
}

/* Sets `is_of_strips` for all that is computed from folded arrays. If a single value is among that, it needs all the
 * strips of its row. Then the strips compute just the folds, and keep them for `run_main`. */
static void find_values_of_strips(Generator *generator)
{
    const Program *program = generator->program;
    bool *flags = generator->is_of_strips = ARENA_NEW(generator->arena, bool, program->count);
    for (Value value = 0; value < program->count; value++) {
        const Instruction *each = instruction_of(generator, value);
        flags[value] = each->fold && each->width > 1;
        for (unsigned i = 0; i < each->arity; i++)
            flags[value] |= flags[each->args[i]];
        generator->kernel.arrays.keeps_folds |= flags[value] && each->live && each->width == 1;
    }
    if (generator->kernel.arrays.keeps_folds)
        memset(flags, 0, program->count * sizeof *flags);
}

void plan_array_folds(Generator *generator)
{
    const Program *program = generator->program;
    Kernel *kernel = &generator->kernel;
    bool folds_arrays = false;
    FOR_EACH_FOLD_OF (program, value)
        folds_arrays |= is_array(generator, *value);
    if (!folds_arrays)
        return;
    find_values_of_strips(generator);
    for (size_t i = 0; i < COUNT_OF(generator->passed); i++)
        generator->passed[i] = ARENA_NEW(generator->arena, size_t, program->count);
    kernel->arrays.passed_bytes = PASSED_OTHERS;
    kernel->arrays.threads = STRIP_THREADS;
    FOR_EACH_WIDTH (generator, arrays) {
        kernel->arrays.strips += howmany(arrays.width, WARP);
        while (shared_bytes(kernel->arrays.threads, arrays.state_bytes) > SHARED_BYTES)
            kernel->arrays.threads /= 2;
        for (Value value = 0; value < program->count; value++) {
            if (is_passed(generator, value) && arrays.lifted[value])
                add_column(generator, false, instruction_of(generator, value)->args[0]);
            if (is_passed(generator, value) && arrays.results[value])
                add_column(generator, true, instruction_of(generator, value)->args[0]);
        }
    }
    FOR_EACH_FOLD_OF (program, value)
        if (kernel->arrays.keeps_folds && is_array(generator, *value))
            add_column(generator, true, *value);
}

void write_passing_on(Generator *generator, bool after_fold)
{
    const Program *program = generator->program;
    if (!generator->is_of_strips)
        return;
    if (!after_fold)
        LINE("        pass_on(rows, PASSED_RESTART, v%u);", program->restart);
    if (!after_fold && program->resume)
        LINE("        pass_on(rows, PASSED_NUMBER, v%u);", program->resume);
    if (after_fold && is_by_run(generator))
        LINE("        pass_on(rows, PASSED_NUMBER, Values<U32, 1>{{(U32)rows.output_row}});");
    for (Value value = 0; value < program->count; value++)
        if (generator->passed[after_fold][value] && !is_array(generator, value))
            LINE("        pass_on(rows, %zu, v%u);", generator->passed[after_fold][value], value);
}

static void begin_element_function(Generator *generator, const char *result, const char *name, const char *parameters)
{
    LINE("\n    template <class Rows> static INLINE %s %s(const Rows &rows, %s)\n    {", result, name, parameters);
    LINE("        [[maybe_unused]] const Launch &launch = rows.launch;");
    LINE("        [[maybe_unused]] const U32 element = rows.element;");
}

static const char *strip_element(Generator *generator, Value value, bool after_fold)
{
    const Instruction *array = instruction_of(generator, value);
    const char *type = value_type(generator, value);
    if (array->fold)
        return FORMAT("%s::finish<%s>(state.s%u)", fold_name(generator, value), type, value);
    if (is_passed(generator, value))
        return FORMAT("passed<%s>(launch, %zu, row)", type, generator->passed[after_fold][array->args[0]]);
    return element_of(generator, value);
}

/* Writes `Loaded`, with all that a row reads from memory, and `load`. By run, `finish` gets no Loaded, and reads its
 * values itself. */
static void write_load(Generator *generator, const Arrays *arrays)
{
    const char *members = "", *items = "";
    for (Value value = 0; value < generator->program->count; value++) {
        if (reads_memory(generator, value) &&
            (arrays->lifted[value] || (arrays->results[value] && !is_by_run(generator)))) {
            members = FORMAT("%s %s e%u;", members, value_type(generator, value), value);
            items = FORMAT("%s%s, ", items, strip_element(generator, value, !arrays->lifted[value]));
        }
    }
    LINE("    struct Loaded {%s };", members);
    begin_element_function(generator, "Loaded", "load", "I64 row");
    LINE("        return {%s};\n    }", items);
}

static void write_elements(Generator *generator, const bool *needed, bool has_loaded)
{
    for (Value value = 0; value < generator->program->count; value++)
        if (needed[value])
            LINE("        const %s e%u = %s;", value_type(generator, value), value,
                 has_loaded && reads_memory(generator, value) ? FORMAT("loaded.e%u", value)
                                                              : strip_element(generator, value, true));
}

static void write_lift(Generator *generator, const Arrays *arrays)
{
    begin_element_function(generator, "State", "lift", "const Loaded &loaded");
    write_elements(generator, arrays->lifted, true);
    const char *items = "";
    FOR_EACH_FOLD_OF (generator->program, value) {
        const Instruction *fold = instruction_of(generator, *value);
        if (fold->width == arrays->width)
            items = FORMAT("%s%s::lift(e%u, %s), ", items, fold_name(generator, *value), fold->args[0],
                           fold->arity > 1 ? FORMAT("e%u", fold->args[1]) : "1");
    }
    LINE("        return {%s};\n    }", items);
}

static void write_finish(Generator *generator, const Arrays *arrays)
{
    const Program *program = generator->program;
    begin_element_function(generator, "void", "finish",
                           "const Loaded &loaded, const State &state, I64 row, I64 output_row");
    write_elements(generator, arrays->results, !is_by_run(generator));
    FOR_EACH_FOLD_OF (program, value)
        if (generator->kernel.arrays.keeps_folds && instruction_of(generator, *value)->width == arrays->width)
            LINE("        passed<%s>(launch, %zu, row * WIDTH + element) = %s;", value_type(generator, *value),
                 generator->passed[true][*value], strip_element(generator, *value, true));
    for (size_t i = 0; i < program->check_count; i++) {
        Value check = program->checks[i];
        if (generator->is_of_strips[check] && arrays->results[check])
            LINE("        if (e%u) report_at(launch, 2 * (row - launch.first) + (FOLDING != BY_RUN), %zu, element);",
                 check, i);
    }
    size_t before = 0;
    for (size_t i = 0; i < program->output_count; i++) {
        Value output = program->outputs[i];
        if (generator->is_of_strips[output] && arrays->results[output])
            LINE("        store_element(launch, %zu, output_row * WIDTH + element, e%u);", before, output);
        before += program_row_bytes(program, output);
    }
    LINE("    }");
}

static void write_class(Generator *generator, const Arrays *arrays)
{
    const Program *program = generator->program;
    bool loads_neighbours = false;
    for (Value value = 0; value < program->count; value++)
        loads_neighbours |=
            (arrays->lifted[value] || arrays->results[value]) && instruction_of(generator, value)->shift;
    size_t fitting = (size_t)ROWS_AT_ONCE * LIGHT_STATE_BYTES / MAX(arrays->state_bytes, LIGHT_STATE_BYTES);
    size_t at_once = generator->tiling.unguarded ? MAX(fitting, 1) : 1;
    LINE("\nstruct Arrays%u {", arrays->width);
    LINE("    static constexpr U32 WIDTH = %u;", arrays->width);
    LINE("    static constexpr int FOLDING = %s, STRIDE = %zu, THREADS = %u, RESUMES = %d;", folding_name(program),
         program->stride, generator->kernel.arrays.threads, program->resume != VALUE_FALSE);
    LINE("    static constexpr int AT_ONCE = %zu, AT_EDGE = %d, KEEPS_FOLDS = %d;\n", at_once, loads_neighbours,
         generator->kernel.arrays.keeps_folds);
    write_fold_state(generator, arrays->width);
    write_load(generator, arrays);
    write_lift(generator, arrays);
    write_finish(generator, arrays);
    LINE("};");
}

void write_array_kernel(Generator *generator)
{
    Kernel *kernel = &generator->kernel;
    unsigned threads = kernel->arrays.threads;
    size_t shared = 0, strips = 0;
    FOR_EACH_WIDTH (generator, arrays) {
        write_class(generator, &arrays);
        shared = MAX(shared, shared_bytes(threads, arrays.state_bytes));
    }
    begin_kernel(generator, "run_arrays", FORMAT("%u, 1", threads));
    LINE("    __shared__ U64 totals[%zu];", shared / sizeof(U64));
    LINE("    const Memory shared = shared_memory(launch, totals, sizeof totals);");
    LINE("    const U32 tile = blockIdx.x / %zu, strip = blockIdx.x %% %zu;", kernel->arrays.strips,
         kernel->arrays.strips);
    LINE("    prefetch_strips<%zu, %u, %zu>(launch);", generator->program->stride, threads, kernel->arrays.strips);
    FOR_EACH_WIDTH (generator, arrays) {
        size_t count = howmany(arrays.width, WARP);
        LINE("    if (strip - %zu < %zu) fold_strip<Arrays%u>(launch, shared, tile, strip - %zu, %zu);", strips, count,
             arrays.width, strips, kernel->arrays.tree_bytes);
        strips += count;
        kernel->arrays.tree_bytes += count * WARP * 2 * arrays.state_bytes; /* 32 bits of flags for each 32 of state */
    }
    LINE("}");
}
