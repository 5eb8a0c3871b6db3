#include "cuda/shape.h"

#include <stdlib.h>
#include <sys/param.h>

/* Tuned on an H100, where tiles of 4 to 8 KiB and 16 to 64 bytes a thread all come within 4% of one another. */
enum {
    THREADS = 128,
    THREAD_BYTES = 32,
    TILE_BYTES = 4096,
    VECTOR_BYTES = 16,
    MAX_STAGED_STRIDE = 256, /* a record for each thread must fit 48 KiB of shared memory */
};

bool shape_holds(const Shape *shape, const Instruction *load)
{
    return shape->staged && load->width == 1 && load->operand.type != TYPE_CHAR && llabs(load->shift) <= 1;
}

Shape shape_choose(const Program *program)
{
    size_t stride = program->stride, widest_output = 1;
    Shape shape = {.threads = THREADS, .rows = 1, .steps = 1, .staged = stride <= MAX_STAGED_STRIDE};
    bool has_arrays = false, holds = false, holds_neighbour = false;
    for (const Instruction *each = program->instructions; each < program->instructions + program->count; each++) {
        bool is_held = each->live && each->kind == INSTRUCTION_LOAD && shape_holds(&shape, each);
        has_arrays |= each->live && each->width > 1;
        holds |= is_held;
        holds_neighbour |= is_held && each->shift;
    }
    shape.staged = holds;
    if (!shape.staged)
        return shape;
    for (size_t i = 0; i < program->output_count; i++)
        widest_output = MAX(widest_output, program_row_bytes(program, program->outputs[i]));
    /* Each result of a thread's rows is one store, so that a warp's stores lie side by side. */
    while (!has_arrays && 2 * shape.rows * widest_output <= VECTOR_BYTES && 2 * shape.rows * stride <= THREAD_BYTES)
        shape.rows *= 2;
    shape.steps = MAX(TILE_BYTES / (shape_tile_rows(&shape) * stride), 1);
    shape.margin = holds_neighbour ? roundup(stride, VECTOR_BYTES) : 0;
    return shape;
}
