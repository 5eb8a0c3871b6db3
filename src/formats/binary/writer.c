#include "formats/binary/writer.h"

#include "formats/binary/recount.h"
#include "formats/text/cell_value.h"
#include "kernels/value/number_math.h"

/* One field, or several whose bytes can be copied as one. */
typedef struct {
    OutputColumn from;
    Leaf to;
    bool has_fill;
    U64 fill; /* the bytes of a missing value, in host order */
} FieldCopy;

typedef struct {
    Writer base;
    FieldCopy *copies;
    size_t count;
    bool has_padding;
    BinaryOutput output;
    Recount *recount; /* NULL unless the copied headers count records, and rows may be dropped */
    Arena *arena;
} BinaryWriter;

static bool is_plain_copy(const FieldCopy *copy)
{
    return copy->from.type != TYPE_STRING && copy->from.type != TYPE_NUMBER && copy->from.presence.table == TABLE_NONE;
}

static bool narrow_number(const FieldCopy *copy, const uint8_t *value, U64 *bytes, Error *err)
{
    NUMBER number;
    memcpy(&number, value, sizeof number);
    bool fits;
    if (copy->to.type == TYPE_I64) {
        fits = number_trimmed(number).tag == 0;
        *bytes = number_trimmed(number).bits;
    } else {
        fits = !number_refuses_f64(number);
        *bytes = f64_bits(number_to_f64(number));
    }
    return fits || fail(err, ERROR_DATA, "%s does not fit %s, which the first rows chose; declare the type with -t",
                        value_text(TYPE_NUMBER, &number).text, type_name(copy->to.type));
}

static bool put_value(const FieldCopy *copy, const Rows *rows, size_t row, uint8_t *out, Error *err)
{
    const uint8_t *value = rows_at(rows, copy->from.value, row);
    bool has_value = rows_has_value(rows, &copy->from, row);
    if (type_is_text(copy->to.type)) {
        STRING text = {value, has_value ? copy->to.size : 0};
        if (has_value && copy->from.type == TYPE_STRING)
            text = rows_text(rows, &copy->from, row);
        memset(mempcpy(out, text.bytes, text.length), 0, copy->to.size - text.length);
        return true;
    }
    U64 bytes = copy->fill;
    if (!has_value && !copy->has_fill)
        return fail(err, ERROR_DATA, "the value is missing, which %s cannot hold; use --fill",
                    type_name(copy->to.type));
    if (has_value && copy->from.has_times && *rows_at(rows, copy->from.is_time, row))
        return fail(err, ERROR_DATA, "a time needs a unit in binary output; declare it, as in -t 'ts:timestamp(ms)'");
    if (has_value && copy->from.type == TYPE_NUMBER && !narrow_number(copy, value, &bytes, err))
        return false;
    if (!has_value || copy->from.type == TYPE_NUMBER)
        value = (const uint8_t *)&bytes;
    column_copy(&(Column){value, 0, copy->to.size, copy->to.big_endian}, NULL, 1, out, copy->to.size);
    return true;
}

/* Lowers `count` to the first row that cannot be written. */
static void put_copy(const FieldCopy *copy, const Rows *rows, size_t *count, uint8_t *records, size_t stride,
                     Error *err)
{
    uint8_t *out = records + copy->to.offset;
    if (is_plain_copy(copy)) {
        Column column =
            rows_column(rows, copy->from.value, copy->to.size, copy->from.big_endian != copy->to.big_endian);
        column_copy(&column, rows->kept, *count, out, stride);
        return;
    }
    for (size_t i = 0; i < *count; i++) {
        if (!put_value(copy, rows, rows_kept_at(rows, i), out + i * stride, err)) {
            error_in_column(err, copy->from.name);
            *count = i;
        }
    }
}

/* Puts each file's header back before its first record. It goes from the last file back, so that offsets stay valid. */
static bool restore_headers(const BinaryWriter *writer, const Rows *rows, Encoded *out, Error *err)
{
    Buffer *buffer = &out->buffer;
    const BinaryFile *files = writer->output.patched->files;
    uint64_t first = rows->first_row > rows->first_own ? rows->first_row : rows->first_own;
    for (size_t file = rows->files_opened; file-- && files[file].first_row >= first;) {
        const Buffer *header = &files[file].header;
        uint64_t row = files[file].first_row - rows->first_row;
        if (!header->size || (row >= rows->count && !rows->last))
            continue;
        if (!buffer_reserve(buffer, header->size, err))
            return false;
        size_t at = rows_kept_before(rows, out->rows, row) * writer->output.stride;
        memmove(buffer->data + at + header->size, buffer->data + at, buffer->size - at);
        memcpy(buffer->data + at, header->data, header->size);
        buffer->size += header->size;
    }
    return true;
}

static void count_kept(const BinaryWriter *writer, const Rows *rows)
{
    const BinaryFile *files = writer->output.patched->files;
    for (size_t file = rows->files_opened, left = rows->kept_count; left && file--;) {
        uint64_t first = files[file].first_row;
        size_t earlier = first > rows->first_row ? rows_kept_before(rows, left, first - rows->first_row) : 0;
        recount_add(writer->recount, file, left - earlier);
        left = earlier;
    }
}

static bool restores_headers(const BinaryWriter *writer)
{
    return writer->output.patched && writer->output.patched->keeps_headers;
}

/* Whether one table's rows are the output as they stand. */
static bool needs_no_copy(const BinaryWriter *writer, const Rows *rows)
{
    const FieldCopy *only = writer->copies;
    return writer->count == 1 && !writer->has_padding && !rows->kept && is_plain_copy(only) &&
           !(rows->is_mapped && only->from.value.table == TABLE_RECORDS) &&
           only->from.big_endian == only->to.big_endian &&
           rows->tables[only->from.value.table].stride == writer->output.stride &&
           !(restores_headers(writer) && (!rows->first_row || writer->output.patched->base.source.count > 1));
}

/* Whether the output is two dense columns of bytes, as the heads and tails of `flags` are. */
static bool is_byte_pairs(const BinaryWriter *writer, const Rows *rows)
{
    bool is_pairs = writer->count == 2 && writer->output.stride == 2 && !rows->kept;
    for (size_t i = 0; is_pairs && i < 2; i++) {
        const FieldCopy *copy = &writer->copies[i];
        is_pairs = is_plain_copy(copy) && copy->to.offset == i && rows->tables[copy->from.value.table].stride == 1;
    }
    return is_pairs;
}

/* Blocks of a constant size let the compiler use vectors. */
static void interleave(const uint8_t *restrict first, const uint8_t *restrict second, size_t count,
                       uint8_t *restrict out)
{
    enum { BLOCK = 32 };
    for (; count >= BLOCK; count -= BLOCK, first += BLOCK, second += BLOCK, out += 2 * BLOCK)
        for (size_t i = 0; i < BLOCK; i++)
            out[2 * i] = first[i], out[2 * i + 1] = second[i];
    for (size_t i = 0; i < count; i++)
        out[2 * i] = first[i], out[2 * i + 1] = second[i];
}

static bool encode(const Writer *self, const Rows *rows, Encoded *out, Error *err)
{
    const BinaryWriter *writer = (const BinaryWriter *)self;
    Buffer *buffer = &out->buffer;
    size_t count = rows->kept_count, stride = writer->output.stride;
    if (writer->recount)
        count_kept(writer, rows);
    if (needs_no_copy(writer, rows)) {
        out->bytes = (STRING){rows->tables[writer->copies->from.value.table].base, count * stride};
        out->rows = count;
        return true;
    }
    if (!buffer_reset(buffer, count * stride, err))
        return false;
    if (writer->has_padding && writer->output.patched) {
        Column records = rows_column(rows, (Origin){TABLE_RECORDS, 0}, stride, false);
        column_copy(&records, rows->kept, count, buffer->data, stride);
    } else if (writer->has_padding) {
        memset(buffer->data, 0, buffer->size);
    }
    if (is_byte_pairs(writer, rows))
        interleave(rows_at(rows, writer->copies[0].from.value, 0), rows_at(rows, writer->copies[1].from.value, 0),
                   count, buffer->data);
    else
        for (size_t i = 0; i < writer->count; i++)
            put_copy(&writer->copies[i], rows, &count, buffer->data, stride, err);
    buffer->size = count * stride;
    out->rows = count;
    if (restores_headers(writer) && !restore_headers(writer, rows, out, err))
        return false;
    out->bytes = (STRING){buffer->data, buffer->size};
    return count == rows->kept_count;
}

static bool write_for_recount(const Writer *self, Sink *sink, STRING encoded, Error *err)
{
    return recount_write(((const BinaryWriter *)self)->recount, sink, encoded, err);
}

static bool flush_recounted(const Writer *self, Sink *sink, Error *err)
{
    return recount_flush(((const BinaryWriter *)self)->recount, sink, err);
}

static bool copy_rest(const BinaryWriter *writer, Sink *sink, Error *err)
{
    Buffer bytes = {0};
    bool ok;
    do {
        ok = binary_reader_rest(writer->output.patched, &bytes, err) &&
             (!bytes.size || !writer->recount || recount_check_trailer(writer->recount, err)) &&
             sink_write(sink, bytes.data, bytes.size, err);
    } while (ok && bytes.size);
    buffer_free(&bytes);
    return ok;
}

static bool finish(const Writer *self, Sink *sink, Error *err)
{
    const BinaryWriter *writer = (const BinaryWriter *)self;
    const BinaryOutput *output = &writer->output;
    if (output->keeps_rest && !copy_rest(writer, sink, err))
        return false;
    if (!output->npy)
        return true;
    if (!sink_can_rewrite(sink))
        return fail(err, ERROR_USAGE, "%s: NPY output needs a seekable file", sink->name);
    STRING header = npy_header_make(writer->arena, *output->npy, (sink->bytes - self->header.length) / output->stride);
    return sink_rewrite(sink, 0, header.bytes, header.length, err);
}

static bool choose_fill(FieldCopy *copy, const char *fill, const Zone *zone, Error *err)
{
    ScalarType type = copy->to.type;
    if (copy->to.has_nat) {
        copy->fill = (U64)NOT_A_TIME;
        return copy->has_fill = true;
    }
    fill = type_is_float(type) ? "nan" : copy->from.is_flag ? "0" : fill;
    copy->has_fill = fill && !type_is_text(type) && copy->from.presence.table != TABLE_NONE;
    return !copy->has_fill || cell_parse_argument(&copy->to, zone, fill, &copy->fill, err) ||
           fail(err, ERROR_USAGE, "--fill: %s is not a value of type %s, which column %s has", quoted(fill).text,
                copy->to.unit ? "timestamp" : type_name(type), quoted(copy->from.name).text);
}

static bool continues(const FieldCopy *copy, const FieldCopy *next)
{
    return is_plain_copy(copy) && is_plain_copy(next) && copy->from.big_endian == copy->to.big_endian &&
           next->from.big_endian == next->to.big_endian && next->from.value.table == copy->from.value.table &&
           next->from.value.offset == copy->from.value.offset + copy->to.size &&
           next->to.offset == copy->to.offset + copy->to.size;
}

bool binary_writer_new(Arena *arena, BinaryOutput output, Writer **made, Error *err)
{
    BinaryWriter *writer = ARENA_NEW(arena, BinaryWriter, 1);
    *writer = (BinaryWriter){.base = {.header = output.header, .encode = encode, .finish = finish},
                             .copies = ARENA_NEW(arena, FieldCopy, output.count),
                             .output = output,
                             .arena = arena};
    if (output.patched && output.patched->is_recounted) {
        writer->recount = recount_new(arena, output.patched);
        writer->base.write = write_for_recount;
        writer->base.flush = flush_recounted;
    }
    size_t covered = 0;
    for (size_t i = 0; i < output.count; i++) {
        FieldCopy copy = {.from = output.fields[i].column, .to = output.fields[i].leaf};
        if (!choose_fill(&copy, output.fill, output.zone, err))
            return false;
        covered += copy.to.size;
        if (i && continues(&writer->copies[writer->count - 1], &copy))
            writer->copies[writer->count - 1].to.size += copy.to.size;
        else
            writer->copies[writer->count++] = copy;
    }
    writer->has_padding = covered < output.stride;
    *made = &writer->base;
    return true;
}
