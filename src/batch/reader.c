#include "batch/reader.h"

#include "batch/row_seeker.h"
#include "batch/verbatim_cells.h"

#include <inttypes.h>
#include <sys/param.h>

enum { SLOT_ALIGN = 8 };

uint32_t reader_add_room(Reader *reader, size_t size)
{
    uint32_t offset = (uint32_t)reader->stride;
    reader->stride += roundup(size, SLOT_ALIGN);
    return offset;
}

uint32_t reader_add_flag(Reader *reader)
{
    if (reader->spare_flag % SLOT_ALIGN == 0)
        reader->spare_flag = reader_add_room(reader, 1);
    return reader->spare_flag++;
}

uint32_t reader_add_span(Reader *reader, Arena *arena, bool for_output)
{
    SpanSlot span = {reader_add_room(reader, sizeof(Span)), for_output};
    *ARENA_PUSH(arena, reader->spans, reader->span_count) = span;
    return span.offset;
}

size_t reader_input_of(const Reader *reader, size_t *field)
{
    size_t input = 0;
    for (const Join *join = reader->join;
         join && input < join->input_count && *field >= join->inputs[input]->fields.leaf_count; input++)
        *field -= join->inputs[input]->fields.leaf_count;
    return input;
}

uint32_t reader_add_local_time(Arena *arena, Reader *reader, size_t field, Slot slot, TimeUnit unit,
                               const struct Zone *zone)
{
    LocalTimeSlot added = {reader->fields.leaves[field].name, zone, slot.offset, slot.presence,
                           reader_add_flag(reader),           unit};
    *ARENA_PUSH(arena, reader->local_times, reader->local_time_count) = added;
    return added.mark;
}

void reader_cancel(Reader *reader)
{
    if (reader->cancel)
        reader->cancel(reader);
    for (size_t input = 0; !reader->cancel && input < reader_input_count(reader); input++)
        source_cancel(&reader_input(reader, input)->source);
}

ReadTally reader_tally(Reader *reader)
{
    if (reader->has_more)
        return (ReadTally){.has_more = reader->has_more(reader)};
    const Source *source = &reader->source;
    return reader->join ? reader->join->tally
                        : (ReadTally){source->bytes, reader->decodes_rows ? source->bytes : 0, source_progress(source),
                                      source_has_more(source)};
}

uint32_t reader_pass_through(Reader *reader, size_t field, size_t count)
{
    return (reader->join ? reader->join->pass_through : reader->cells->pass_through)(reader, field, count);
}

uint64_t reader_total_bytes(Reader *reader)
{
    uint64_t total = 0;
    for (size_t input = 0; input < reader_input_count(reader); input++) {
        uint64_t own = source_total(&reader_input(reader, input)->source);
        if (!own)
            return 0;
        total += own;
    }
    return total;
}

double reader_row_bytes(const Reader *reader)
{
    return reader->row_bytes ? reader->row_bytes(reader) : (double)MAX(reader->stride, 1);
}

ColumnSample *reader_sample(Arena *arena, Reader *reader, const bool *awaited, Error *problem)
{
    ColumnSample *samples = ARENA_NEW(arena, ColumnSample, reader->fields.leaf_count);
    problem->kind = ERROR_NONE;
    for (size_t i = 0, first = 0; i < reader_input_count(reader); i++) {
        Reader *input = reader_input(reader, i);
        Error own = {0};
        if (input->sample)
            input->sample(input, awaited ? awaited + first : NULL, samples + first, &own);
        if (own.kind && (!problem->kind || own.kind == ERROR_SYSTEM))
            *problem = own;
        first += input->fields.leaf_count;
    }
    for (; reader->join; reader = reader->join->members[0])
        if (reader->join->amend_samples)
            reader->join->amend_samples(reader, samples);
    return samples;
}

void reader_watch(Reader *reader, ColumnWatch *columns)
{
    for (size_t i = 0; i < reader_input_count(reader); i++) {
        Reader *input = reader_input(reader, i);
        if (input->watch)
            input->watch(input, columns);
        columns += input->fields.leaf_count;
    }
}

bool reader_resume(Reader *reader, RowStart first, const RowStart *end, Error *err)
{
    reader->resumed_file = first.file;
    reader->resumed_offset = first.offset;
    if (!source_seek(&reader->source, first.file, first.offset, err))
        return false;
    if (end)
        source_end_at(&reader->source, end->file, end->offset);
    return true;
}

void reader_locate_line(const Reader *reader, SourcePosition position, Error *err)
{
    if (reader->resumed_offset && position.file == reader->resumed_file)
        position.position += reader->seeker->lines_before(reader, position.file, reader->resumed_offset);
    error_prepend(err, "%s:%" PRIu64 ": ", source_name(&reader->source, position.file), position.position);
}
