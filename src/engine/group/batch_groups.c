#include "engine/group/batch_groups.h"

#include "batch/number_key.h"

enum { ROWS_PER_KEPT_GROUP = 4 };

/* Appends one output's values to a key. Text goes after its length, or the key "ab","c" would equal "a","bc". */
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

static bool concatenate_parts(BatchGroups *groups, const Program *program, void *const *outputs, STRING *keys,
                              Error *err)
{
    Buffer *bytes = &groups->key_bytes;
    bytes->size = 0;
    for (size_t row = 0; row < groups->rows; row++) {
        size_t start = bytes->size;
        for (size_t i = 0; i < program->output_count; i++)
            if (!append_part(bytes, &program->instructions[program->outputs[i]],
                             (const uint8_t *)outputs[i] + row * program_row_bytes(program, program->outputs[i]), err))
                return false;
        keys[row].length = bytes->size - start;
    }
    for (size_t row = 0, at = 0; row < groups->rows; at += keys[row++].length)
        keys[row].bytes = bytes->data + at;
    return true;
}

/* For the usual key of a typed column: one value, and a flag that says whether it is there. Most keys are then just the
 * value, where it lies. The others get a copy that starts with a byte that no UTF-8 has, and the flag. */
static bool spell_flagged(BatchGroups *groups, const Program *program, void *const *outputs, STRING *keys, Error *err)
{
    enum { MARK = 0xFF, PREFIX_BYTES = 2 };
    const BOOL *flags = outputs[1];
    bool is_text = program_type(program, program->outputs[0]) == TYPE_STRING;
    size_t size = program_row_bytes(program, program->outputs[0]), rows = groups->rows;
    Buffer *bytes = &groups->key_bytes;
    bytes->size = 0;
    for (size_t row = 0; row < rows; row++) {
        STRING key = is_text ? ((const STRING *)outputs[0])[row] : (STRING){(const U8 *)outputs[0] + row * size, size};
        keys[row] = key;
        if (flags[row] && !(is_text && (!key.length || *key.bytes == MARK)))
            continue;
        keys[row] = (STRING){NULL, PREFIX_BYTES + key.length};
        if (!buffer_append(bytes, (U8[]){MARK, flags[row]}, PREFIX_BYTES, err) ||
            !buffer_append(bytes, key.bytes, key.length, err))
            return false;
    }
    for (size_t row = 0, at = 0; at < bytes->size; row++) {
        if (!keys[row].bytes) {
            keys[row].bytes = bytes->data + at;
            at += keys[row].length;
        }
    }
    return true;
}

static bool is_flagged_value(const Program *program)
{
    const Instruction *value = &program->instructions[program->outputs[0]],
                      *flag = &program->instructions[program->outputs[program->output_count - 1]];
    return program->output_count == 2 && flag->type == TYPE_BOOL && flag->width == 1 && value->type != TYPE_NUMBER &&
           (value->type != TYPE_STRING || (value->kind == INSTRUCTION_LOAD && value->width == 1));
}

/* Each row's key as one string of bytes, or NULL on failure. A key of a single output is not copied if it can be used
 * where it lies. */
static const STRING *spell_keys(BatchGroups *groups, const Program *program, void *const *outputs, Error *err)
{
    const Instruction *first = &program->instructions[program->outputs[0]];
    if (program->output_count == 1 && first->type == TYPE_STRING && first->kind == INSTRUCTION_LOAD &&
        first->width == 1)
        return outputs[0];
    if (!buffer_reset(&groups->keys, groups->rows * sizeof(STRING), err))
        return NULL;
    STRING *keys = (STRING *)groups->keys.data;
    if (is_flagged_value(program))
        return spell_flagged(groups, program, outputs, keys, err) ? keys : NULL;
    if (program->output_count > 1 || first->type == TYPE_STRING || first->type == TYPE_NUMBER)
        return concatenate_parts(groups, program, outputs, keys, err) ? keys : NULL;
    size_t size = program_row_bytes(program, program->outputs[0]);
    for (size_t row = 0; row < groups->rows; row++)
        keys[row] = (STRING){(const U8 *)outputs[0] + row * size, size};
    return keys;
}

/* A counting sort. `starts` first holds each group's end, which moves down as the rows are filled in from the last. */
bool batch_groups_list_members(BatchGroups *groups, Error *err)
{
    size_t count = groups->group_count, rows = groups->rows;
    if (!buffer_reset(&groups->starts, (count + 1) * sizeof(uint32_t), err) ||
        !buffer_reset(&groups->members, (rows + groups->gap * count) * sizeof(uint32_t), err))
        return false;
    const uint32_t *of_row = numbers_in(&groups->of_row);
    uint32_t *starts = memset(groups->starts.data, 0, groups->starts.size), *members = numbers_in(&groups->members);
    for (size_t row = 0; row < rows; row++)
        starts[of_row[row]]++;
    for (size_t group = 0, end = 0; group <= count; group++)
        starts[group] = (uint32_t)(end += groups->gap + starts[group]);
    for (size_t row = rows; row--;)
        members[--starts[of_row[row]]] = (uint32_t)row;
    for (size_t group = 0; groups->gap && group < count; group++)
        members[starts[group] - 1] = 0;
    return true;
}

bool batch_groups_find(BatchGroups *groups, const Program *program, void *const *outputs, size_t rows, bool are_single,
                       Error *err)
{
    groups->rows = rows;
    groups->are_single = are_single;
    if (are_single || groups->table.count > rows / ROWS_PER_KEPT_GROUP)
        key_table_clear(&groups->table);
    groups->kept_count = groups->table.count;
    const STRING *keys = groups->new_keys = spell_keys(groups, program, outputs, err);
    if (keys && are_single)
        return batch_groups_make_singles(groups, rows, err);
    if (!keys || !buffer_reset(&groups->of_row, rows * sizeof(uint32_t), err) ||
        !key_table_number(&groups->table, keys, rows, numbers_in(&groups->of_row), err))
        return false;
    groups->group_count = groups->table.count;
    if (!buffer_reset(&groups->keys, (groups->group_count - groups->kept_count) * sizeof(STRING), err))
        return false;
    groups->new_keys = (const STRING *)groups->keys.data;
    for (size_t group = groups->kept_count; group < groups->group_count; group++)
        ((STRING *)groups->keys.data)[group - groups->kept_count] = key_table_key(&groups->table, group);
    return true;
}

bool batch_groups_copy(BatchGroups *groups, const BatchGroups *from, size_t rows, Error *err)
{
    groups->rows = rows;
    groups->group_count = from->group_count;
    groups->are_single = from->are_single;
    groups->kept_count = from->kept_count;
    groups->of_row.size = 0;
    return buffer_append(&groups->of_row, from->of_row.data, rows * sizeof(uint32_t), err);
}

bool batch_groups_make_singles(BatchGroups *groups, size_t rows, Error *err)
{
    groups->rows = groups->group_count = rows;
    if (!buffer_reset(&groups->of_row, rows * sizeof(uint32_t), err))
        return false;
    for (uint32_t row = 0; row < rows; row++)
        numbers_in(&groups->of_row)[row] = row;
    return true;
}

void batch_groups_free(BatchGroups *groups)
{
    key_table_free(&groups->table);
    Buffer *buffers[] = {&groups->of_row, &groups->members, &groups->starts, &groups->keys, &groups->key_bytes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}
