/* The smallest format, as docs/extending.md describes it. It reads each line of a file as a record with one field of
 * text, `line`, and writes each row as its cells with a blank between them. To stay short, it leaves a doubled quote
 * doubled, and ignores --batch-rows. */
#include "batch/format.h"
#include "formats/text/text_writer.h"

#include <inttypes.h>

typedef struct {
    Reader base;
    Leaf field;
    Buffer rest;   /* the start of a line that has not all been read */
    uint64_t line; /* the number of that line */
} LineReader;

static Slot slot(Reader *self, size_t field, FieldUse use)
{
    (void)self, (void)field, (void)use;
    return (Slot){.type = TYPE_STRING, .size = sizeof(Span), .presence = NO_FLAG, .is_time = NO_FLAG};
}

static bool set_field(Reader *self, size_t field, const char *value, uint8_t *record, Buffer *text, Error *err)
{
    (void)self, (void)field;
    memcpy(record, &(Span){(U32)text->size, (U32)strlen(value)}, sizeof(Span));
    return buffer_append(text, value, strlen(value), err);
}

static bool next_chunk(Reader *self, Batch *batch, Error *err)
{
    LineReader *reader = (LineReader *)self;
    Source *source = &self->source;
    Buffer *rest = &reader->rest;
    if (source->ended) {
        reader->line = 1;
        if (!source_next_file(source, err))
            return false;
    }
    if (!source_read(source, rest, rest->size + 1, rest->size + self->limits.batch_bytes, err) ||
        (source->ended && rest->size && rest->data[rest->size - 1] != '\n' && !buffer_append(rest, "\n", 1, err)))
        return false;
    const uint8_t *last_end = memrchr(rest->data, '\n', rest->size);
    size_t whole = last_end ? (size_t)(last_end + 1 - rest->data) : 0;
    batch->start = (SourcePosition){source->opened - 1, reader->line};
    batch->last = source_finished(source);
    if (!buffer_append(&batch->text, rest->data, whole, err))
        return false;
    for (size_t at = 0; at < whole; at++)
        reader->line += rest->data[at] == '\n';
    rest->size -= whole;
    memmove(rest->data, rest->data + whole, rest->size);
    return true;
}

static bool decode(const Reader *self, Batch *batch, Error *err)
{
    (void)self;
    if (!buffer_reset(&batch->records, batch->lead, err))
        return false;
    for (U32 start = 0, at = 0; at < batch->text.size; at++) {
        if (batch->text.data[at] != '\n')
            continue;
        if (!buffer_append(&batch->records, &(Span){start, at - start}, sizeof(Span), err))
            return false;
        batch->rows++;
        start = at + 1;
    }
    return true;
}

static void locate(const Reader *self, SourcePosition position, Error *err)
{
    error_prepend(err, "%s, line %" PRIu64 ": ", source_name(&self->source, position.file), position.position);
}

static void close_reader(Reader *self)
{
    buffer_free(&((LineReader *)self)->rest);
    source_close(&self->source);
}

static bool open_reader(Arena *arena, const InputRequest *request, Source source, NameList wanted, Reader **opened,
                        Error *err)
{
    (void)wanted, (void)err;
    LineReader *reader = ARENA_NEW(arena, LineReader, 1);
    reader->field = (Leaf){.name = "line", .type = TYPE_STRING};
    reader->base = (Reader){.source = source,
                            .limits = request->limits,
                            .fields = {.leaves = &reader->field, .leaf_count = 1},
                            .stride = sizeof(Span),
                            .decodes_rows = true,
                            .spans = ARENA_NEW(arena, SpanSlot, 1),
                            .span_count = 1,
                            .slot = slot,
                            .set_field = set_field,
                            .next_chunk = next_chunk,
                            .decode = decode,
                            .locate = locate,
                            .close = close_reader};
    *opened = &reader->base;
    return true;
}

static bool check_input(const InputRequest *request, Error *err)
{
    return !(request->schema || request->text.skip_lines) ||
           fail(err, ERROR_USAGE, "lines of text take no schema and no --skip");
}

static bool assemble_rows(const TextWriter *self, RowTile *tile, Buffer *out, Error *err)
{
    for (size_t row = 0; row < tile->count; row++) {
        for (size_t i = 0; i < self->count; i++) {
            const OutputColumn *column = &self->columns[i];
            STRING cell =
                type_is_text(column->type)
                    ? text_value(&self->style, column, tile->rows, rows_kept_at(tile->rows, tile->first + row)).text
                    : rendered_cell(&tile->rendered[i], row);
            if (!buffer_append(out, cell.bytes, cell.length, err) ||
                !buffer_append(out, i + 1 < self->count ? " " : "\n", 1, err))
                return false;
        }
    }
    return true;
}

static bool make_writer(const WriterRequest *request, Writer **made, Error *err)
{
    TextOutput output = text_output_of_values(request);
    TextWriter *writer = ARENA_NEW(request->arena, TextWriter, 1);
    *writer = (TextWriter){.base.encode = text_encode,
                           .style = output.style,
                           .columns = output.columns,
                           .count = output.count,
                           .takes_text_from_rows = true,
                           .assemble_rows = assemble_rows};
    *made = &writer->base;
    return text_output_describe(request, false, *made, err);
}

const Format lines_format = {
    .name = "lines",
    .title = "lines of text",
    .extensions = {".lines"},
    .open_reader = open_reader,
    .check_input = check_input,
    .make_writer = make_writer,
    .verbatim = VERBATIM_ALL,

};
