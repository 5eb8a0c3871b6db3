#include "io/filter.h"

#include <string.h>
#include <sys/param.h>

size_t filter_make_room(Filter *filter)
{
    filter->size -= filter->head;
    memmove(filter->input, filter->input + filter->head, filter->size);
    filter->head = 0;
    return FILTER_INPUT_BYTES - filter->size;
}

size_t filter_run(Filter *filter, uint64_t most_input, uint8_t *out, size_t room)
{
    const uint8_t *in = filter->input + filter->head;
    FilterBuffers buffers = {in, in + MIN(filter->size - filter->head, most_input), out, out + room,
                             filter->has_all_input};
    filter->step(filter, &buffers, &filter->failure);
    filter_pass_over(filter, (size_t)(buffers.in - in));
    filter->made += (size_t)(buffers.out - out);
    filter->needs_input = buffers.out == out;
    return (size_t)(buffers.out - out);
}

void filter_pass_over(Filter *filter, uint64_t size)
{
    filter->head += MIN(size, filter->size - filter->head);
    filter->taken += size;
}
