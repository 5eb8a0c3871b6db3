#include "io/compression/background.h"

#include "io/compression/speculation_pool.h"

#include <stdlib.h>
#include <sys/param.h>

enum { BLOCK_BYTES = 1 << 20, LEAST_BLOCKS = 3 };

/* The state of the background's thread. */
typedef struct {
    Background *background;
    Filter *filter;
    Buffer block; /* the output that is not yet in the queue */
    bool is_over; /* the file has ended or failed, or the reader has left */
} Progress;

static void hand_on(Progress *self, Buffer *bytes)
{
    BlockQueue *blocks = &self->background->blocks;
    Error error;
    if (!block_queue_add(blocks, bytes, self->filter->taken, &error)) {
        self->filter->failure = error;
        self->is_over = true;
    }
}

static bool refill(const ArchiveFile *file, Filter *filter)
{
    size_t room = filter_make_room(filter);
    uint64_t offset = filter->taken + filter->size;
    size_t size = MIN(room, file->size - offset);
    if (size && !source_read_range(file->source, file->index, file->fd, offset, size, filter->input + filter->size,
                                   &filter->failure))
        return false;
    filter->size += size;
    filter->has_all_input = !size;
    return true;
}

/* Decompresses until the block is full, or all has come out of the input before `end`. False in the second case. */
static bool fill_block(Progress *self, uint64_t end)
{
    Filter *filter = self->filter;
    Buffer *block = &self->block;
    if (!block->data)
        *block = block_queue_spare(&self->background->blocks);
    self->is_over = !buffer_reserve(block, BLOCK_BYTES - block->size, &filter->failure);
    while (!self->is_over && block->size < BLOCK_BYTES) {
        if (filter->needs_input && filter->taken == end)
            return false;
        if (filter->needs_input && filter->head == filter->size) /* long padding fills no block, so ask here too */
            self->is_over = filter->has_all_input || block_queue_is_abandoned(&self->background->blocks) ||
                            !refill(&self->background->file, filter);
        size_t size = self->is_over ? 0
                                    : filter_run(filter, end - filter->taken, block->data + block->size,
                                                 BLOCK_BYTES - block->size);
        block->size += size;
        self->is_over |= filter->failure.kind != ERROR_NONE;
    }
    if (!self->is_over)
        hand_on(self, block);
    return true;
}

static void use(Progress *self, Speculation *speculation)
{
    if (self->block.size)
        hand_on(self, &self->block);
    if (!self->is_over && decompressor_skip(self->filter, speculation))
        hand_on(self, &speculation->bytes);
}

/* Works towards `speculation`, and returns true once there is no more to do with it. */
static bool approach(Progress *self, Speculation *speculation)
{
    uint64_t goal = speculation->bytes.size ? speculation->start : speculation->from;
    if (self->filter->taken > goal)
        return true;
    if (fill_block(self, goal))
        return false;
    if (speculation->bytes.size)
        use(self, speculation);
    return true;
}

static void *decompress(void *context)
{
    Background *background = context;
    Progress self = {.background = background, .filter = background->decompressor};
    fill_block(&self, UINT64_MAX); /* the reader can start on this, and it shows how well the file is compressed */
    SpeculationPool *pool =
        self.is_over ? NULL : speculation_pool_open(&background->file, &background->blocks, background->threads);
    while (!self.is_over && block_queue_await_room(&background->blocks)) {
        Speculation *speculation = pool ? speculation_pool_first(pool, self.filter->taken, self.filter->made) : NULL;
        if (!speculation)
            fill_block(&self, UINT64_MAX);
        else if (approach(&self, speculation))
            speculation_pool_drop_first(pool);
    }
    hand_on(&self, &self.block);
    block_queue_end(&background->blocks);
    speculation_pool_close(pool);
    return NULL;
}

Background *background_start(Filter *decompressor, ArchiveFile file, unsigned threads)
{
    Background *background = malloc(sizeof *background);
    if (!background)
        return NULL;
    *background = (Background){.decompressor = decompressor, .file = file, .threads = threads};
    block_queue_open(&background->blocks, decompressor->made, decompressor->taken, LEAST_BLOCKS + threads / 2);
    if (pthread_create(&background->thread, NULL, decompress, background) == 0)
        return background;
    free(background);
    return NULL;
}

void background_close(Background *background)
{
    block_queue_abandon(&background->blocks);
    pthread_join(background->thread, NULL);
    block_queue_close(&background->blocks);
    free(background);
}
