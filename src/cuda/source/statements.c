#include "cuda/source/statements.h"

#include "kernels/device/launch.h"
#include "program/routine.h"

#include <ctype.h>
#include <stdlib.h>

void add_line(Generator *generator, const char *line)
{
    *ARENA_PUSH(generator->arena, generator->lines, generator->line_count) = line;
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

const char *type_in_source(Generator *generator, ScalarType type)
{
    char *name = FORMAT("%s", type_name(type));
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

const char *value_type(Generator *generator, Value value)
{
    const Instruction *instruction = &generator->program->instructions[value];
    return instruction->members ? FORMAT("Tuple<%u>", instruction->members)
                                : type_in_source(generator, instruction->type);
}

const char *fold_name(Generator *generator, Value value)
{
    const Fold *fold = generator->program->instructions[value].fold;
    return fold->combine ? FORMAT("UserFold%u", value) : fold->name;
}

bool uses_math(const Program *program)
{
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++)
        if (each->live && ((each->operation && operator_is_math(each->operation->op)) ||
                           (each->fold && each->fold->combine && uses_math(each->fold->combine->program))))
            return true;
    return program->boundaries && uses_math(program->boundaries);
}

const char *combined_lines(const Generator *generator)
{
    size_t size = 1;
    for (size_t i = 0; i < generator->line_count; i++)
        size += strlen(generator->lines[i]) + 1;
    char *source = ARENA_NEW(generator->arena, char, size), *end = source;
    for (size_t i = 0; i < generator->line_count; i++)
        end = stpcpy(stpcpy(end, generator->lines[i]), "\n");
    return source;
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

/* Hands the kernel `count` words, and returns the expression that reads them as a `type`. */
static const char *argument(Generator *generator, const char *type, const void *bytes, size_t count)
{
    Kernel *kernel = &generator->kernel;
    if (kernel->word_count + count > LAUNCH_WORDS)
        return FORMAT("pooled<%s>(launch, %zu)", type, add_to_pool(generator, bytes, count * sizeof(U64)));
    for (size_t i = 0; i < count; i++)
        memcpy(ARENA_PUSH(generator->arena, kernel->words, kernel->word_count), (const U64 *)bytes + i, sizeof(U64));
    return FORMAT("constant<%s>(launch, %zu)", type, kernel->word_count - count);
}

static const char *shifted(Generator *generator, const char *row, int64_t shift)
{
    if (llabs(shift) <= 1)
        return shift ? FORMAT("%s %c 1", row, shift < 0 ? '-' : '+') : row;
    return FORMAT("%s + %s", row, argument(generator, "I64", &shift, 1));
}

static const char *constant(Generator *generator, const Instruction *instruction)
{
    if (instruction->type == TYPE_BOOL)
        return instruction->constant[0] ? "1" : "0";
    if (instruction->type != TYPE_STRING)
        return argument(generator, type_in_source(generator, instruction->type), instruction->constant,
                        (type_size(instruction->type) + 7) / 8);
    STRING text;
    memcpy(&text, instruction->constant, sizeof text);
    U64 span = add_to_pool(generator, text.bytes, text.length) | text.length << 32;
    return FORMAT("text_at(launch, REGION_POOL, %s)", argument(generator, "Span", &span, 1));
}

static const char *fetched(Generator *generator, const Instruction *load, const char *row, const char *offset)
{
    const Operand *operand = &load->operand;
    row = shifted(generator, row, load->shift);
    if (operand->type == TYPE_CHAR)
        return FORMAT("fetch_char(rows, %s, %s, %u, %d)", row, offset, operand->size, operand->keeps_nuls);
    uint32_t offsets = 16; /* no load is wider */
    for (size_t i = 0; i < load->width; i++)
        offsets |= operand->offsets[i];
    return as_loaded(generator, operand,
                     FORMAT("fetch<%s, %u, %d>(rows, %s, %s)", stored_type(generator, operand), offsets & -offsets,
                            operand->big_endian, row, offset));
}

static const char *from_registers(Generator *generator, Value value, const Instruction *load)
{
    const Operand *operand = &load->operand;
    const char *field = FORMAT("%s, %u, %d", stored_type(generator, operand), operand->offsets[0], operand->big_endian);
    if (load->shift)
        LINE("        const auto field%u = neighbour_field<%s, %d>(rows);", value, field, (int)load->shift);
    else
        LINE("        const auto field%u = own_field<%s>(rows);", value, field);
    return as_loaded(generator, operand, FORMAT("field%u[row]", value));
}

static const char *call(Generator *generator, const Instruction *apply)
{
    const char *text = apply->operation ? FORMAT("%s(", apply->operation->function)
                       : apply->members
                           ? "tuple_ending_with("
                           : FORMAT("member<%s, %u>(", type_in_source(generator, apply->type), apply->column);
    for (unsigned i = 0; i < apply->arity; i++)
        text = FORMAT("%s%c%u%s%s", text, apply->width > 1 ? 'e' : 'v', apply->args[i], apply->width > 1 ? "" : "[row]",
                      i + 1 < apply->arity ? ", " : ")");
    return text;
}

const char *folding_name(const Program *program)
{
    static const char *const names[] = {
        [FOLDING_INCLUSIVE] = "INCLUSIVE", [FOLDING_EXCLUSIVE] = "EXCLUSIVE", [FOLDING_BY_RUN] = "BY_RUN"};
    return names[program->folding];
}

const char *element_of(Generator *generator, Value value)
{
    const Instruction *instruction = &generator->program->instructions[value];
    if (is_call(instruction))
        return call(generator, instruction);
    if (instruction->kind == INSTRUCTION_FOLD)
        return FORMAT("kept_fold<%s, %s, %u>(launch, %zu, row, element)", value_type(generator, value),
                      folding_name(generator->program), instruction->width, generator->passed[true][value]);
    if (instruction->kind == INSTRUCTION_SPREAD)
        return constant(generator, &generator->program->instructions[instruction->args[0]]);
    if (instruction->kind == INSTRUCTION_LOAD && load_is_dense(instruction))
        return fetched(generator, instruction, "row",
                       FORMAT("%u + element * %u", instruction->operand.offsets[0], instruction->operand.size));
    size_t *table = &generator->tables[value],
           size = instruction->elements ? type_size(instruction->type) : sizeof(U32);
    if (!*table)
        *table =
            1 + add_to_pool(generator, instruction->elements ? instruction->elements : instruction->operand.offsets,
                            instruction->width * size);
    if (instruction->elements)
        return FORMAT("pooled<%s>(launch, %zu, element)", type_in_source(generator, instruction->type), *table - 1);
    return fetched(generator, instruction, "row", FORMAT("pooled<U32>(launch, %zu, element)", *table - 1));
}

bool *find_elements(const Generator *generator, const Value *values, size_t count)
{
    const Program *program = generator->program;
    const Instruction *instructions = program->instructions;
    bool *needed = ARENA_NEW(generator->arena, bool, program->count);
    for (size_t i = 0; i < count; i++)
        needed[values[i]] = true;
    for (size_t each = program->count; each--;)
        for (unsigned i = 0; needed[each] && is_call(&instructions[each]) && i < instructions[each].arity; i++)
            needed[instructions[each].args[i]] = true;
    return needed;
}

/* Defines one `element` of the array `value`, in the record of lane `owner`. The line `between`, unless NULL, goes
 * after the shuffles, which all lanes must run together. */
static void write_elements(Generator *generator, Value value, const char *between)
{
    const Program *program = generator->program;
    const Instruction *instructions = program->instructions;
    const bool *needed = find_elements(generator, &value, 1);
    LINE("            [[maybe_unused]] const I64 row = row_of(rows, owner);");
    for (Value each = 0; each < program->count; each++)
        if (needed[each] && instructions[each].kind == INSTRUCTION_SPREAD)
            LINE("            const auto e%u = from_lane(v%u[0], owner);", each, instructions[each].args[0]);
    if (between)
        LINE("            %s", between);
    for (Value each = 0; each < program->count; each++)
        if (needed[each] && instructions[each].kind != INSTRUCTION_SPREAD)
            LINE("            %sconst auto e%u = %s;", between ? "    " : "", each, element_of(generator, each));
}

/* A loop that computes each element of the array `value` and hands it to `use`; `then` ends each record's turn. */
static void for_each_element(Generator *generator, Value value, const char *use, const char *then)
{
    LINE("        for (int owner = 0, end = owners(rows); owner < end; owner++) {");
    if (then)
        LINE("            BOOL any = 0;");
    write_elements(generator, value,
                   FORMAT("for (U32 element = lane(); element < %u; element += WARP) {",
                          generator->program->instructions[value].width));
    LINE("                %s", use);
    LINE("            }");
    if (then)
        LINE("            %s", then);
    LINE("        }");
}

/* The expression for element `index` of `array`. Each lane picks from its own record. */
static const char *picked(Generator *generator, Value value, Value array, Value index)
{
    LINE("        const auto pick%u = [&](int owner, U32 element) {", value);
    write_elements(generator, array, NULL);
    LINE("            return e%u;\n        };", array);
    return FORMAT("pick%u(lane(), (U64)v%u[row] < %u ? (U32)v%u[row] : 0)", value, index,
                  generator->program->instructions[array].width, index);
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
        return tiling_loads_from_registers(&generator->tiling, instruction)
                   ? from_registers(generator, value, instruction)
                   : fetched(generator, instruction, row, FORMAT("%u", instruction->operand.offsets[0]));
    case INSTRUCTION_EXISTS:
        return FORMAT("rows.has(%s)", shifted(generator, row, instruction->shift));
    case INSTRUCTION_ROW:
        return FORMAT("launch.row_of_zero + %s", shifted(generator, row, instruction->shift));
    case INSTRUCTION_RUN:
        return FORMAT("run_of(rows, %s)", shifted(generator, row, instruction->shift));
    case INSTRUCTION_APPLY:
    case INSTRUCTION_TUPLE:
    case INSTRUCTION_MEMBER:
        return call(generator, instruction);
    case INSTRUCTION_ANY:
        LINE("        BOOL any%u = 0;", value);
        for_each_element(generator, instruction->args[0], FORMAT("any |= e%u;", instruction->args[0]),
                         FORMAT("any%u |= __any_sync(WHOLE_WARP, any) && lane() == owner;", value));
        return FORMAT("any%u", value);
    case INSTRUCTION_ELEMENT:
        return picked(generator, value, instruction->args[0], instruction->args[1]);
    case INSTRUCTION_FOLD:
        return FORMAT("%s::finish<%s>(state.s%u)", fold_name(generator, value), value_type(generator, value), value);
    case INSTRUCTION_SPREAD: /* always an array */
    case INSTRUCTION_COLUMN: /* it has become a load */
    case INSTRUCTION_PARAMETER:
        break;
    }
    abort();
}

static void declare(Generator *generator, Value value)
{
    LINE("        Values<%s, N> v%u;", value_type(generator, value), value);
}

void write_value(Generator *generator, Value value)
{
    const char *expression = row_of(generator, value);
    declare(generator, value);
    LINE("        EACH(row, N) v%u[row] = %s;", value, expression);
}

const char *renewal_of(Generator *generator, Value value)
{
    const Instruction *instruction = &generator->program->instructions[value];
    if (instruction->kind == INSTRUCTION_CONSTANT)
        return "";
    bool widens = instruction->operation && instruction->operation->op == OP_CAST &&
                  type_size(instruction->operation->operand) < type_size(instruction->type);
    if (!instruction->members && !widens)
        return FORMAT(" scan.renew(v%u[row]);", value);
    const char *line = "";
    for (unsigned i = 0; i < instruction->arity; i++)
        line = FORMAT("%s%s", line, renewal_of(generator, instruction->args[i]));
    return FORMAT("%s v%u[row] = %s;", line, value, call(generator, instruction));
}

void write_row_by_row(Generator *generator, const bool *wanted, const char *first)
{
    const Program *program = generator->program;
    for (Value value = 0; value < program->count; value++)
        if (wanted[value])
            declare(generator, value);
    LINE("        EACH(row, N) {%s", first);
    for (Value value = 0; value < program->count; value++) {
        const char *expression = wanted[value] ? row_of(generator, value) : NULL;
        if (expression)
            LINE("            v%u[row] = %s;", value, expression);
    }
    LINE("        }");
}

static bool is_of_strips(const Generator *generator, Value value)
{
    return generator->is_of_strips && generator->is_of_strips[value];
}

void write_outputs(Generator *generator)
{
    const Program *program = generator->program;
    size_t before = 0;
    for (size_t i = 0; i < program->output_count; i++) {
        Value value = program->outputs[i];
        uint32_t width = program->instructions[value].width;
        if (width == 1)
            LINE("        store(rows, %zu, v%u);", before, value);
        else if (!is_of_strips(generator, value))
            for_each_element(generator, value,
                             FORMAT("store_element(launch, %zu, output_row_of(rows, owner) * %u + element, e%u);",
                                    before, width, value),
                             NULL);
        before += program_row_bytes(program, value);
    }
}

void write_checks(Generator *generator, bool after_fold)
{
    const Program *program = generator->program;
    const bool merges = generator->tiling.is_long; /* hundreds of reports would be slow to compile */
    if (merges)
        LINE("        { U32 first_failed = ~0u;");
    for (size_t i = 0; i < program->check_count; i++) {
        Value value = program->checks[i];
        if (program->instructions[value].after_fold != after_fold || is_of_strips(generator, value))
            continue;
        if (program->instructions[value].width > 1)
            for_each_element(generator, value, FORMAT("if (e%u) report(rows, row, %zu, element);", value, i), NULL);
        else if (merges)
            LINE("        first_failed = min(first_failed, v%u[0] ? %zuu : ~0u);", value, i);
        else
            LINE("        check(rows, %zu, v%u);", i, value);
    }
    if (merges)
        LINE("        check(rows, first_failed, Values<BOOL, 1>{{first_failed != ~0u}}); }");
}
