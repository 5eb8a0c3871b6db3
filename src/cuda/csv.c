/* How many rows or bytes a batch yields is known only afterwards. So the kernels get the room that earlier batches
 * needed, and run again in the rare case that it was too little. */
#include "cuda/csv.h"

#include <sys/param.h>

bool csv_upload_tables(CudaRunner *runner, Error *err)
{
    const TextTables *text = runner->loaded->text;
    ParseTables parse = text->parser.tables ? *text->parser.tables : (ParseTables){0};
    PrintTables print = text->printer.tables ? *text->printer.tables : (PrintTables){0};
    return provide_region(runner, REGION_STEPS, parse.steps, parse.step_count * sizeof *parse.steps, err) &&
           provide_region(runner, REGION_NULLS, parse.nulls.bytes, parse.nulls.length, err) &&
           provide_region(runner, REGION_COLUMNS, print.columns, print.column_count * sizeof *print.columns, err) &&
           provide_region(runner, REGION_SUMMARY, NULL, sizeof(TextSummary), err);
}

/* Queues a kernel, with the runner's regions as they are now. */
static bool start(CudaRunner *runner, CUfunction function, TextLaunch *launch, size_t tiles, Error *err)
{
    memcpy(launch->regions, runner->launch.regions, sizeof launch->regions);
    return CUDA(err, cuLaunchKernel, function, (unsigned)tiles, 1, 1, TEXT_THREADS, 1, 1, 0, runner->stream,
                (void *[]){launch}, NULL);
}

static bool begin_pass(CudaRunner *runner, Error *err)
{
    return !runner->loaded->checked || clear_status(runner, err);
}

static bool await_summary(CudaRunner *runner, TextSummary *summary, Error *err)
{
    if (!CUDA(err, cuMemcpyDtoHAsync, &runner->reports->summary, runner->buffers[REGION_SUMMARY].address,
              sizeof *summary, runner->stream) ||
        !await_status(runner, runner->loaded->checked, err))
        return false;
    *summary = runner->reports->summary;
    return true;
}

/* Gives a region all of its buffer, which holds at least `size` bytes. */
static bool provide_at_least(CudaRunner *runner, int region, size_t size, Error *err)
{
    DeviceBuffer *buffer = &runner->buffers[region];
    return device_reserve(buffer, size, err) && provide_region(runner, region, NULL, buffer->capacity, err);
}

/* Reads each piece while the pieces before it are on their way to the device. */
static bool upload_in_pieces(CudaRunner *runner, TextFeed *feed, size_t size, Error *err)
{
    FeedRing *ring = &runner->ring;
    if (!buffer_reset(&ring->pieces, (size_t)RING_PIECES * PIECE_BYTES, err))
        return false;
    for (size_t done = 0; done < size; done += PIECE_BYTES) {
        size_t turn = done / PIECE_BYTES % RING_PIECES, length = MIN(PIECE_BYTES, size - done);
        uint8_t *piece = ring->pieces.data + turn * PIECE_BYTES;
        CUevent *sent = &ring->sent[turn];
        if (!(*sent ? CUDA(err, cuEventSynchronize, *sent) : CUDA(err, cuEventCreate, sent, CU_EVENT_DISABLE_TIMING)) ||
            !feed->read(feed, done, length, piece, err) ||
            !CUDA(err, cuMemcpyHtoDAsync, runner->buffers[REGION_TEXT].address + done, piece, length, runner->stream) ||
            !CUDA(err, cuEventRecord, *sent, runner->stream))
            return false;
    }
    return true;
}

static bool upload_text(CudaRunner *runner, STRING text, TextFeed *feed, Error *err)
{
    DeviceBuffer *on_device = &runner->buffers[REGION_TEXT];
    return device_reserve(on_device, text.length, err) &&
           (feed ? upload_in_pieces(runner, feed, text.length, err)
                 : CUDA(err, cuMemcpyHtoDAsync, on_device->address, text.bytes, text.length, runner->stream));
}

static bool try_parsing(CudaRunner *runner, TextLaunch *launch, size_t added, TextSummary *summary, Error *err)
{
    const LoadedProgram *loaded = runner->loaded;
    size_t size = launch->text_bytes, rows = runner->rows_expected, tiles = howmany(size, TEXT_TILE_BYTES);
    return device_grow(runner, REGION_TEXT, size + added, size, err) && provide_at_least(runner, REGION_TEXT, 0, err) &&
           provide_region(runner, REGION_TILE_COUNTS, NULL, tiles * sizeof(RowCounts), err) &&
           provide_region(runner, REGION_STARTS, NULL, rows * sizeof(U32), err) &&
           provide_region(runner, REGION_LINES, NULL, rows * sizeof(U32), err) &&
           provide_region(runner, REGION_PARSED, NULL, rows * launch->row_format.stride, err) &&
           begin_pass(runner, err) && start(runner, loaded->count_rows, launch, tiles, err) &&
           start(runner, loaded->list_rows, launch, tiles, err) &&
           (!rows || start(runner, loaded->parse_rows, launch, howmany(rows, TEXT_THREADS), err)) &&
           await_summary(runner, summary, err);
}

static bool parse_text(CudaRunner *runner, const RowFormat *format, size_t size, TextSummary *summary, Error *err)
{
    TextLaunch launch = {.row_format = *format, .text_bytes = (U32)size};
    const DeviceBuffer *on_device = &runner->buffers[REGION_TEXT];
    for (size_t added = 0;; added = summary->bytes) {
        if (!try_parsing(runner, &launch, added, summary, err))
            return false;
        /* A good row has at least a byte for each cell. If there are more rows than that allows, some are bad, and
         * their records could take a great deal of memory. */
        summary->declined |=
            size + summary->bytes > INT32_MAX || (!format->keeps_blank && summary->rows > size / format->columns + 1);
        if (summary->declined)
            return true;
        if (summary->rows > runner->rows_expected)
            runner->rows_expected = summary->rows + summary->rows / 8;
        else if (size + summary->bytes <= on_device->capacity)
            return true;
    }
}

bool csv_parse_text(Runner *self, size_t file, STRING text, TextFeed *feed, TextOutcome *outcome, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    const ParseTables *tables = runner->loaded->text->parser.tables;
    RowFormat format;
    TextSummary summary = {.declined = true};
    bool suits = text.length <= INT32_MAX && tables->describe_file(tables->reader, file, &format);
    if (suits && !(upload_text(runner, text, feed, err) && parse_text(runner, &format, text.length, &summary, err)))
        return false;
    *outcome = (TextOutcome){summary.rows, summary.lines, summary.bytes, summary.declined != 0,
                             summary.has_holes || !summary.rows};
    return true;
}

bool csv_fetch_rows(Runner *self, size_t first, size_t end, uint8_t *records, uint32_t *lines, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    size_t stride = runner->launch.regions[REGION_PARSED].size / runner->rows_expected;
    return (!stride ||
            CUDA(err, cuMemcpyDtoHAsync, records + first * stride,
                 runner->buffers[REGION_PARSED].address + first * stride, (end - first) * stride, runner->stream)) &&
           CUDA(err, cuMemcpyDtoHAsync, lines + first, runner->buffers[REGION_LINES].address + first * sizeof *lines,
                (end - first) * sizeof *lines, runner->stream) &&
           await_status(runner, false, err);
}

bool csv_print_rows(Runner *self, size_t count, Buffer *out, TextOutcome *outcome, Error *err)
{
    CudaRunner *runner = (CudaRunner *)self;
    const LoadedProgram *loaded = runner->loaded;
    const DeviceBuffer *printed = &runner->buffers[REGION_PRINTED];
    TextLaunch launch = {.print_format = loaded->text->printer.tables->format,
                         .pitch = (U64)runner->launch.pitch,
                         .first = first_result(runner),
                         .count = count};
    size_t tiles = howmany(count, TEXT_THREADS), room = 0;
    TextSummary summary;
    if (!provide_region(runner, REGION_TILE_COUNTS, NULL, tiles * sizeof(PrintCounts), err) ||
        !provide_region(runner, REGION_LENGTHS, NULL, count * sizeof(PrintedRow), err) || !begin_pass(runner, err) ||
        !start(runner, loaded->measure_rows, &launch, tiles, err))
        return false;
    do {
        if (!provide_at_least(runner, REGION_PRINTED, room, err) ||
            !start(runner, loaded->print_rows, &launch, tiles, err) || !await_summary(runner, &summary, err))
            return false;
        room = summary.bytes;
    } while (!summary.declined && room > printed->capacity);
    *outcome = (TextOutcome){.rows = summary.rows, .declined = summary.declined != 0};
    return summary.declined ||
           (buffer_reset(out, room, err) &&
            (!room || (CUDA(err, cuMemcpyDtoHAsync, out->data, printed->address, room, runner->stream) &&
                       await_status(runner, false, err))));
}
