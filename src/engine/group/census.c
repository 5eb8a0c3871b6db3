#include "engine/group/census.h"

#include "kernels/text/shortest_decimal.h"
#include "kernels/value/number_math.h"

enum { ROWS_PER_KEPT_GROUP = 4 };

/* The one form of all the untyped numbers that are equal as keys: 2.0 and 2e0 are 2, and 1e-1 is 0.1. */
static NUMBER number_as_key(NUMBER number)
{
    if (number_is_exact(number))
        return number_whole(number);
    F64 value = f64_from_bits(number.bits);
    if (isnan(value))
        return number_from_f64(NAN);
    if (value == trunc(value))
        return value < -0x1p63 || value >= 0x1p64 ? number : number_from_scaled((I128)value, 0);
    ShortDecimal decimal = shortest_decimal(F64_FORMAT, f64_bits(fabs(value)));
    if (-decimal.exponent > NUMBER_MAX_DECIMALS)
        return number;
    return number_make(value < 0 ? -decimal.digits : decimal.digits, (U64)-decimal.exponent);
}

/* Text goes after its length, or "ab","c" would be "a","bc". */
static bool append_part(Buffer *bytes, const Instruction *part, const uint8_t *values, Error *err)
{
    if (part->type != TYPE_STRING && part->type != TYPE_NUMBER)
        return buffer_append(bytes, values, part->width * type_size(part->type), err);
    for (size_t i = 0; part->type == TYPE_NUMBER && i < part->width; i++) {
        NUMBER number = number_as_key(((const NUMBER *)values)[i]);
        if (!buffer_append(bytes, &number, sizeof number.bits + 1, err)) /* a tag fits a byte */
            return false;
    }
    for (const STRING *text = (const STRING *)values;
         part->type == TYPE_STRING && text < (const STRING *)values + part->width; text++)
        if (!buffer_append(bytes, &text->length, sizeof(U32), err) ||
            !buffer_append(bytes, text->bytes, text->length, err))
            return false;
    return true;
}

static bool join_parts(Census *census, const Program *program, void *const *outputs, STRING *keys, Error *err)
{
    Buffer *bytes = &census->key_bytes;
    bytes->size = 0;
    for (size_t row = 0; row < census->rows; row++) {
        size_t start = bytes->size;
        for (size_t i = 0; i < program->output_count; i++)
            if (!append_part(bytes, &program->instructions[program->outputs[i]],
                             (const uint8_t *)outputs[i] + row * program_row_bytes(program, program->outputs[i]), err))
                return false;
        keys[row].length = bytes->size - start;
    }
    for (size_t row = 0, at = 0; row < census->rows; at += keys[row++].length)
        keys[row].bytes = bytes->data + at;
    return true;
}

/* Each row's key as one string, which is where it lies already if that will do. NULL on failure. */
static const STRING *spell_keys(Census *census, const Program *program, void *const *outputs, Error *err)
{
    const Instruction *first = &program->instructions[program->outputs[0]];
    if (program->output_count == 1 && first->type == TYPE_STRING && first->kind == INSTRUCTION_LOAD &&
        first->width == 1)
        return outputs[0];
    if (!buffer_reset(&census->keys, census->rows * sizeof(STRING), err))
        return NULL;
    STRING *keys = (STRING *)census->keys.data;
    if (program->output_count > 1 || first->type == TYPE_STRING || first->type == TYPE_NUMBER)
        return join_parts(census, program, outputs, keys, err) ? keys : NULL;
    size_t size = program_row_bytes(program, program->outputs[0]);
    for (size_t row = 0; row < census->rows; row++)
        keys[row] = (STRING){(const U8 *)outputs[0] + row * size, size};
    return keys;
}

/* A counting sort. Each group's end moves down to its start as the rows are placed, from the last. */
bool census_list_members(Census *census, Error *err)
{
    size_t count = census->group_count, rows = census->rows;
    if (!buffer_reset(&census->starts, (count + 1) * sizeof(uint32_t), err) ||
        !buffer_reset(&census->members, (rows + census->gap * count) * sizeof(uint32_t), err))
        return false;
    const uint32_t *groups = numbers_in(&census->groups);
    uint32_t *starts = memset(census->starts.data, 0, census->starts.size), *members = numbers_in(&census->members);
    for (size_t row = 0; row < rows; row++)
        starts[groups[row]]++;
    for (size_t group = 0, end = 0; group <= count; group++)
        starts[group] = (uint32_t)(end += census->gap + starts[group]);
    for (size_t row = rows; row--;)
        members[--starts[groups[row]]] = (uint32_t)row;
    for (size_t group = 0; census->gap && group < count; group++)
        members[starts[group] - 1] = 0;
    return true;
}

bool census_take(Census *census, const Program *program, void *const *outputs, size_t rows, Error *err)
{
    census->rows = rows;
    if (census->table.count > rows / ROWS_PER_KEPT_GROUP)
        key_table_clear(&census->table);
    census->kept_count = census->table.count;
    const STRING *keys = spell_keys(census, program, outputs, err);
    if (!keys || !buffer_reset(&census->groups, rows * sizeof(uint32_t), err) ||
        !key_table_number(&census->table, keys, rows, numbers_in(&census->groups), err))
        return false;
    census->group_count = census->table.count;
    return true;
}

bool census_of_singles(Census *census, size_t rows, Error *err)
{
    census->rows = census->group_count = rows;
    if (!buffer_reset(&census->groups, rows * sizeof(uint32_t), err))
        return false;
    for (uint32_t row = 0; row < rows; row++)
        numbers_in(&census->groups)[row] = row;
    return true;
}

void census_free(Census *census)
{
    key_table_free(&census->table);
    Buffer *buffers[] = {&census->groups, &census->members, &census->starts, &census->keys, &census->key_bytes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
