#include "engine/carry.h"

static void measure_text(STRING *text, void *total)
{
    *(size_t *)total += text->length;
}

static void copy_text(STRING *text, void *buffer)
{
    Buffer *copies = buffer;
    uint8_t *copy = copies->data + copies->size;
    if (text->length)
        memcpy(copy, text->bytes, text->length);
    copies->size += text->length;
    text->bytes = copy;
}

bool carry_set(Carry *carry, const Program *program, const uint8_t *states, size_t count, Error *err)
{
    if (!buffer_reset(&carry->states, count * program->carry_size, err))
        return false;
    if (states)
        memcpy(carry->states.data, states, carry->states.size);
    else
        memset(carry->states.data, 0, carry->states.size);
    size_t size = carry->text.size = 0;
    program_each_carried_text(program, carry->states.data, count, measure_text, &size);
    if (!buffer_reserve(&carry->text, size, err))
        return false;
    program_each_carried_text(program, carry->states.data, count, copy_text, &carry->text);
    return true;
}

void carry_free(Carry *carry)
{
    buffer_free(&carry->states);
    buffer_free(&carry->text);
}
