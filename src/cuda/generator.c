/* Value N of the program is `vN[row]` in the source, or `eN` within a loop over the elements of a long array. */
#include "cuda/generator.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    Arena *arena;
    Kernel kernel;
    const char **lines;
    size_t line_count;
    const Program *program;
    Shape shape;
    size_t *tables; /* for each array load: 1 + where its offsets are in the pool, or 0 */
} Generator;

#define FORMAT(...) arena_printf(generator->arena, __VA_ARGS__)
#define LINE(...) add_line(generator, FORMAT(__VA_ARGS__))

static void add_line(Generator *generator, const char *line)
{
    *ARENA_PUSH(generator->arena, generator->lines, generator->line_count) = line;
}

static size_t add_words(Generator *generator, const void *bytes, size_t count)
{
    Kernel *kernel = &generator->kernel;
    for (size_t i = 0; i < count; i++)
        memcpy(ARENA_PUSH(generator->arena, kernel->words, kernel->word_count), (const U64 *)bytes + i, sizeof(U64));
    return kernel->word_count - count;
}

static size_t add_to_pool(Generator *generator, const void *bytes, size_t size)
{
    Kernel *kernel = &generator->kernel;
    size_t start = kernel->pool_count * sizeof(U32);
    for (size_t at = 0; at < size; at += sizeof(U32))
        memcpy(ARENA_PUSH(generator->arena, kernel->pool, kernel->pool_count), (const U8 *)bytes + at,
               size - at < sizeof(U32) ? size - at : sizeof(U32));
    return start;
}

static const char *type_in_source(Generator *generator, ScalarType type)
{
    char *name = FORMAT("%s", type_name(type));
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

/* The type of a field's bytes in the record. */
static const char *stored_type(Generator *generator, const Operand *operand)
{
    return operand->type == TYPE_STRING ? "Span" : type_in_source(generator, operand->type);
}

static const char *as_loaded(Generator *generator, const Operand *operand, const char *stored)
{
    return operand->type == TYPE_STRING ? FORMAT("text_at(launch, REGION_TEXT, %s)", stored) : stored;
}

static const char *shifted(Generator *generator, const char *row, int64_t shift)
{
    if (llabs(shift) <= 1)
        return shift ? FORMAT("%s %c 1", row, shift < 0 ? '-' : '+') : row;
    Kernel *kernel = &generator->kernel;
    size_t word = 0;
    while (word < kernel->word_count && kernel->words[word] != (U64)shift)
        word++;
    return FORMAT("%s + constant<I64>(launch, %zu)", row,
                  word < kernel->word_count ? word : add_words(generator, &shift, 1));
}

static const char *constant(Generator *generator, const Instruction *instruction)
{
    if (instruction->type == TYPE_BOOL)
        return instruction->constant[0] ? "1" : "0";
    if (instruction->type != TYPE_STRING)
        return FORMAT("constant<%s>(launch, %zu)", type_in_source(generator, instruction->type),
                      add_words(generator, instruction->constant, (type_size(instruction->type) + 7) / 8));
    STRING text;
    memcpy(&text, instruction->constant, sizeof text);
    U64 span = add_to_pool(generator, text.bytes, text.length) | text.length << 32;
    return FORMAT("text_at(launch, REGION_POOL, constant<Span>(launch, %zu))", add_words(generator, &span, 1));
}

static const char *fetched(Generator *generator, const Instruction *load, const char *row, const char *offset)
{
    const Operand *operand = &load->operand;
    row = shifted(generator, row, load->shift);
    if (operand->type == TYPE_CHAR)
        return FORMAT("fetch_char(rows, %s, %s, %u)", row, offset, operand->size);
    uint32_t offsets = 16; /* no load is wider */
    for (size_t i = 0; i < load->width; i++)
        offsets |= operand->offsets[i];
    return as_loaded(generator, operand,
                     FORMAT("fetch<%s, %u, %d>(rows, %s, %s)", stored_type(generator, operand), offsets & -offsets,
                            operand->big_endian, row, offset));
}

static const char *held(Generator *generator, Value value, const Instruction *load)
{
    const Operand *operand = &load->operand;
    const char *field = FORMAT("%s, %u, %d", stored_type(generator, operand), operand->offsets[0], operand->big_endian);
    if (load->shift)
        LINE("        const auto field%u = beside<%s, %d>(rows);", value, field, (int)load->shift);
    else
        LINE("        const auto field%u = held<%s>(rows);", value, field);
    return as_loaded(generator, operand, FORMAT("field%u[row]", value));
}

static const char *call(Generator *generator, const Instruction *apply)
{
    const char *text = FORMAT("%s(", apply->operation->function);
    for (unsigned i = 0; i < apply->arity; i++)
        text = FORMAT("%s%c%u%s%s", text, apply->width > 1 ? 'e' : 'v', apply->args[i], apply->width > 1 ? "" : "[row]",
                      i + 1 < apply->arity ? ", " : ")");
    return text;
}

static const char *element_of(Generator *generator, Value value)
{
    const Instruction *instruction = &generator->program->instructions[value];
    if (instruction->kind == INSTRUCTION_APPLY)
        return call(generator, instruction);
    size_t *table = &generator->tables[value];
    if (!*table)
        *table = 1 + add_to_pool(generator, instruction->operand.offsets, instruction->width * sizeof(U32));
    return fetched(generator, instruction, "row", FORMAT("offset_of(launch, %zu, element)", *table - 1));
}

/* A loop that computes each element of the array `value` and hands it to `use`; `then` ends each record's turn. */
static void for_each_element(Generator *generator, Value value, const char *use, const char *then)
{
    const Instruction *instructions = generator->program->instructions;
    bool *needed = ARENA_NEW(generator->arena, bool, value + 1);
    needed[value] = true;
    for (Value each = value; each; each--)
        for (unsigned i = 0;
             needed[each] && instructions[each].kind == INSTRUCTION_APPLY && i < instructions[each].arity; i++)
            needed[instructions[each].args[i]] = true;
    LINE("        for (int owner = 0; owner < owners(rows); owner++) {");
    LINE("            const I64 row = rows.first - lane() + owner;");
    for (Value each = 0; each <= value; each++)
        if (needed[each] && instructions[each].kind == INSTRUCTION_SPREAD)
            LINE("            const auto e%u = from_lane(v%u[0], owner);", each, instructions[each].args[0]);
    if (then)
        LINE("            BOOL any = 0;");
    LINE("            for (U32 element = lane(); element < %u; element += WARP) {", instructions[value].width);
    for (Value each = 0; each <= value; each++)
        if (needed[each] && instructions[each].kind != INSTRUCTION_SPREAD)
            LINE("                const auto e%u = %s;", each, element_of(generator, each));
    LINE("                %s", use);
    LINE("            }");
    if (then)
        LINE("            %s", then);
    LINE("        }");
}

/* The expression for one row of a value that is not an array. */
static const char *row_of(Generator *generator, Value value)
{
    const Instruction *instruction = &generator->program->instructions[value];
    const char *row = "rows.first + row";
    switch (instruction->kind) {
    case INSTRUCTION_CONSTANT:
        return constant(generator, instruction);
    case INSTRUCTION_LOAD:
        return shape_holds(&generator->shape, instruction)
                   ? held(generator, value, instruction)
                   : fetched(generator, instruction, row, FORMAT("%u", instruction->operand.offsets[0]));
    case INSTRUCTION_EXISTS:
        return FORMAT("rows.has(%s)", shifted(generator, row, instruction->shift));
    case INSTRUCTION_ROW:
        return FORMAT("launch.row_of_zero + %s", row);
    case INSTRUCTION_RUN:
        return FORMAT("run_of(rows, %s)", shifted(generator, row, instruction->shift));
    case INSTRUCTION_APPLY:
        return call(generator, instruction);
    case INSTRUCTION_ANY:
        LINE("        BOOL any%u = 0;", value);
        for_each_element(generator, instruction->args[0], FORMAT("any |= e%u;", instruction->args[0]),
                         FORMAT("any%u |= __any_sync(WHOLE_WARP, any) && lane() == owner;", value));
        return FORMAT("any%u", value);
    case INSTRUCTION_SPREAD:
        break; /* always an array */
    }
    abort();
}

static void write_compute(Generator *generator)
{
    const Program *program = generator->program;
    for (Value value = 0; value < program->count; value++) {
        if (!program->instructions[value].live || program->instructions[value].width > 1)
            continue;
        const char *expression = row_of(generator, value);
        LINE("        Values<%s, ROWS> v%u;", type_in_source(generator, program_type(program, value)), value);
        LINE("        EACH(row, ROWS) v%u[row] = %s;", value, expression);
    }
    size_t before = 0;
    for (size_t i = 0; i < program->output_count; i++) {
        Value value = program->outputs[i];
        uint32_t width = program->instructions[value].width;
        if (width > 1)
            for_each_element(generator, value,
                             FORMAT("store_element(launch, %zu, row * %u + element, e%u);", before, width, value),
                             NULL);
        else
            LINE("        store(rows, %zu, v%u);", before, value);
        before += program_row_bytes(program, value);
    }
    for (size_t i = 0; i < program->check_count; i++) {
        Value value = program->checks[i];
        if (program->instructions[value].width > 1)
            for_each_element(generator, value, FORMAT("if (e%u) report(launch, row, %zu, element);", value, i), NULL);
        else
            LINE("        EACH(row, ROWS) if (v%u[row]) report(launch, rows.first + row, %zu, 0);", value, i);
    }
}

static Shape write_kernel(Generator *generator, const Program *program, const char *type, const char *function)
{
    Shape shape = generator->shape = shape_choose(program);
    generator->program = program;
    generator->tables = ARENA_NEW(generator->arena, size_t, program->count);
    LINE("\nstruct %s {", type);
    LINE("    static constexpr int STRIDE = %zu, THREADS = %u, ROWS = %u, STEPS = %u, STAGED = %d, MARGIN = %u;\n",
         program->stride, shape.threads, shape.rows, shape.steps, shape.staged, shape.margin);
    LINE("    template <class Rows> static INLINE void compute(const Rows &rows)\n    {");
    LINE("        [[maybe_unused]] const Launch &launch = rows.launch;");
    write_compute(generator);
    LINE("    }\n};\n");
    LINE("extern \"C\" __global__ __launch_bounds__(%u) void %s(const __grid_constant__ Launch launch)", shape.threads,
         function);
    LINE("{\n    run_tile<%s>(launch);\n}", type);
    return shape;
}

Kernel kernel_generate(Arena *arena, const Program *program, bool checked)
{
    Generator *generator = &(Generator){.arena = arena};
    LINE("#define CHECKED %d\n#include \"%s.cuh\"", checked, program->boundaries ? "runs" : "fields");
    if (program->boundaries)
        generator->kernel.boundaries = write_kernel(generator, program->boundaries, "Boundaries", "run_boundaries");
    generator->kernel.main = write_kernel(generator, program, "Main", "run_main");
    size_t size = 1;
    for (size_t i = 0; i < generator->line_count; i++)
        size += strlen(generator->lines[i]) + 1;
    char *end = ARENA_NEW(arena, char, size);
    generator->kernel.source = end;
    for (size_t i = 0; i < generator->line_count; i++)
        end = stpcpy(stpcpy(end, generator->lines[i]), "\n");
    return generator->kernel;
}
