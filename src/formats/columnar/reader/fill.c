/* Fills the slots of records from arrays. */
#include "formats/columnar/reader/reader.h"

#include "batch/column.h"
#include "formats/columnar/decimal.h"
#include "formats/columnar/uuid.h"
#include "number/iso_time.h"

enum { DAY_MS = 1000 * DAY_SECONDS };

/* One field's values in a stretch of rows, on their way into a slot. */
typedef struct {
    const Leaf *leaf;
    const FieldSlot *used;
    const ColumnType *type;
    bool is_converted; /* the leaf has another type, so each value is read from its text */
    const Array *array;
    size_t first, step; /* row r has the array's value first + r * step */
    size_t rows;        /* lowered to the first row that fails */
    uint8_t *records;
    size_t stride;
    Buffer *text;
    const FillRequest *request;
    Categories *categories;
    bool has_uuids;
} Filling;

/* A value that is not null, of a type that is neither text nor a scalar, as its leaf holds it. False for a decimal with
 * too many digits. */
static inline bool convert_value(const ColumnType *type, const uint8_t *value, NUMBER *number)
{
    if (type->kind == COLUMN_DECIMAL)
        return decimal_to_number(type, value, number);
    I64 count = type->size == sizeof(I32) ? *(const I32 *)value : *(const I64 *)value;
    if (type->kind == COLUMN_DATE && type->unit == UNIT_MS)
        count = count / DAY_MS - (count % DAY_MS < 0);
    *number = (NUMBER){(U64)count, unit_decimals(type->unit)};
    return true;
}

static bool is_text(const ColumnType *type)
{
    return column_type_varies(type) || type->kind == COLUMN_FIXED_BYTES;
}

/* The value as CSV would have it. A time that is declared a number is its count. `room` has DECIMAL_TEXT_MAX bytes. */
static STRING cell_of(const Filling *in, STRING value, char *room)
{
    const ColumnType *type = in->type;
    if (in->has_uuids)
        return (STRING){(const U8 *)room, (size_t)(uuid_print(value.bytes, room) - room)};
    if (is_text(type))
        return value;
    NUMBER number;
    char *end;
    if (type->kind == COLUMN_SCALAR) {
        end = print_value(room, type->scalar, value.bytes);
    } else if (type->kind == COLUMN_DECIMAL) {
        end = decimal_print(type, value.bytes, room);
    } else {
        convert_value(type, value.bytes, &number);
        if (type->kind != COLUMN_DATE && type->kind != COLUMN_TIMESTAMP)
            end = print_value(room, TYPE_NUMBER, &number);
        else if (!in->leaf->unit && !type_is_text(in->leaf->type))
            end = print_value(room, TYPE_I64, &number.bits);
        else
            end = print_timestamp(room, (I64)number.bits, type->kind == COLUMN_DATE ? UNIT_D : type->unit);
    }
    return (STRING){(const U8 *)room, (size_t)(end - room)};
}

/* Fills a slot of any kind, row by row. */
static bool fill_slowly(Filling *in, Error *err)
{
    const Slot *slot = &in->used->slot;
    bool goes_by_text = in->is_converted || slot->type == TYPE_STRING;
    bool has_floats = in->type->kind == COLUMN_SCALAR && type_is_float(in->type->scalar) && type_is_float(slot->type);
    const uint32_t *only = in->request->only;
    for (size_t i = 0, count = only ? in->request->only_count : in->rows; i < count; i++) {
        size_t row = only ? only[i] - in->request->rows_before : i, index = in->first + row * in->step;
        if (array_is_null(in->array, index))
            continue;
        uint8_t *record = in->records + row * in->stride;
        STRING value = array_value(in->type, in->array, index);
        char room[DECIMAL_TEXT_MAX];
        NUMBER number;
        bool ok = true;
        record[slot->presence] = true;
        if (goes_by_text) {
            STRING cell = cell_of(in, value, room);
            cell.length -= in->used->zone && column_has_clocks(in->type) && cell.bytes[cell.length - 1] == 'Z';
            /* As a cell, a NaN would be missing. */
            ok = (has_floats &&
                  parse_value(slot->type, (const char *)cell.bytes, cell.length, record + slot->offset) == PARSE_OK) ||
                 columnar_put_parsed(in->leaf, in->used, cell, record, in->text, err);
        } else if (in->type->kind == COLUMN_SCALAR) {
            memcpy(record + slot->offset, value.bytes, slot->size);
        } else if (!convert_value(in->type, value.bytes, &number)) {
            ok = fail(err, ERROR_DATA, "%.*s has more than 18 digits; to round it, declare the column f64 with -t",
                      (int)cell_of(in, value, room).length, room);
        } else if (slot->type == TYPE_NUMBER) {
            memcpy(record + slot->offset, &number, sizeof number);
        } else {
            memcpy(record + slot->offset, &number.bits, sizeof number.bits);
        }
        if (!ok) {
            in->rows = row;
            error_in_column(err, in->leaf->name);
            return false;
        }
    }
    return true;
}

/* Sets the flags of a slot whose values are there, and zeroes the values that are null. */
static void mark_presence(const Filling *in)
{
    uint8_t *flag = in->records + in->used->slot.presence;
    size_t stride = in->stride, rows = in->rows;
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++)
        flag[row * stride] = true;
    const uint8_t *nulls = in->array->nulls;
    for (size_t row = 0; nulls && row < rows; row++) {
        if (nulls[in->first + row * in->step]) {
            flag[row * stride] = false;
            memset(in->records + row * stride + in->used->slot.offset, 0, in->used->slot.size);
        }
    }
}

/* Copies all the text of the array or its dictionary at once, and points the Spans into that. */
static bool fill_spans(const Filling *in, Error *err)
{
    const Array *array = in->array, *holder = array->dictionary ? array->dictionary : array;
    const uint32_t *offsets = holder->offsets, *indexes = array->dictionary ? (const uint32_t *)array->values : NULL;
    U32 shift = (U32)in->text->size - offsets[0];
    if (!buffer_append(in->text, holder->values + offsets[0], array_text_size(holder), err))
        return false;
    uint8_t *out = in->records + in->used->slot.offset;
    for (size_t row = 0, rows = in->rows, stride = in->stride; row < rows; row++) {
        if (array_is_null(array, row))
            continue;
        size_t index = indexes ? indexes[row] : row;
        memcpy(out + row * stride, &(Span){offsets[index] + shift, offsets[index + 1] - offsets[index]}, sizeof(Span));
    }
    mark_presence(in);
    return true;
}

/* Whether `fill_spans` would copy not much more than the rows' own text. A dictionary may be far larger. */
static bool copies_text_at_once(const Filling *in)
{
    enum { BYTES_WORTH_A_ROW = 32 };
    const Array *dictionary = in->array->dictionary;
    size_t size = array_text_size(dictionary ? dictionary : in->array);
    if (in->step > 1 || in->text->size + size > UINT32_MAX)
        return false;
    size_t own = BYTES_WORTH_A_ROW * in->rows;
    for (size_t row = 0; dictionary && own < size && row < in->rows; row++)
        own += array_is_null(in->array, row) ? 0 : array_value(in->type, in->array, row).length;
    return !dictionary || own >= size;
}

/* For dates, times of day, durations, and decimals. False if a decimal is too long to be taken as it is. */
static bool fill_counts(const Filling *in)
{
    static const U64 NINETEEN_DIGITS = 1000000000000000000;
    const ColumnType *type = in->type;
    const uint8_t *value = in->array->values + in->first * type->size;
    uint8_t *out = in->records + in->used->slot.offset;
    bool is_decimal = type->kind == COLUMN_DECIMAL, is_number = in->used->slot.type == TYPE_NUMBER, is_long = false;
    U64 tag = is_decimal ? (U64)type->scale : unit_decimals(type->unit);
    for (size_t row = 0, rows = in->rows, size = type->size, step = in->step * size, stride = in->stride; row < rows;
         row++, value += step, out += stride) {
        I64 count = size == sizeof(I32) ? *(const I32 *)value : *(const I64 *)value;
        is_long |= (U64)count + NINETEEN_DIGITS - 1 >= 2 * NINETEEN_DIGITS - 1 ||
                   (size > sizeof count && ((const I64 *)value)[1] != count >> 63);
        memcpy(out, &count, sizeof count);
        if (is_number)
            memcpy(out + sizeof count, &tag, sizeof tag);
    }
    mark_presence(in);
    return !is_decimal || !is_long;
}

static bool has_plain_counts(const ColumnType *type)
{
    return type->kind == COLUMN_DECIMAL
               ? type->size <= sizeof(I128) && type->scale >= 0 && type->scale <= NUMBER_MAX_DECIMALS
               : type->kind == COLUMN_DURATION || type->kind == COLUMN_TIME_OF_DAY || type->unit == UNIT_D;
}

static bool fill_null_levels(const Filling *in)
{
    for (size_t row = 0; in->array->nulls && row < in->rows; row++)
        in->records[row * in->stride + in->used->slot.offset] = in->array->nulls[in->first + row * in->step];
    return true;
}

static bool fill_categories(const Filling *in, Error *err)
{
    const Array *array = in->array;
    Category category = {0};
    if (!array->dictionary)
        return true;
    if (!categories_number(in->categories, in->type, array->dictionary, &category.dictionary, err))
        return false;
    for (size_t row = 0, at = in->first; row < in->rows; row++, at += in->step) {
        category.index = array_is_null(array, at) ? 0 : ((const uint32_t *)array->values)[at];
        memcpy(in->records + row * in->stride + in->used->slot.offset, &category, sizeof category);
    }
    return true;
}

static bool fill(Filling *in, Error *err)
{
    const ColumnType *type = in->type;
    const Array *array = in->array;
    const Slot *slot = &in->used->slot;
    if (in->used->kind >= SLOT_NULL_LEVEL)
        return in->used->kind == SLOT_NULL_LEVEL ? fill_null_levels(in) : fill_categories(in, err);
    if (in->is_converted || in->used->kind == SLOT_CELL || in->request->only)
        return fill_slowly(in, err);
    if (column_type_varies(type) && copies_text_at_once(in))
        return fill_spans(in, err);
    if (!array->dictionary && has_plain_counts(type) && fill_counts(in))
        return true;
    if ((type->kind != COLUMN_SCALAR && type->kind != COLUMN_TIMESTAMP) ||
        (array->dictionary && (array->nulls || in->step > 1)))
        return fill_slowly(in, err);
    Column values = {(array->dictionary ? array->dictionary : array)->values + in->first * type->size,
                     in->step * type->size, type->size, false};
    column_copy(&values, array->dictionary ? (const uint32_t *)array->values : NULL, in->rows,
                in->records + slot->offset, in->stride);
    mark_presence(in);
    return true;
}

/* Turns the clocks that `fill` has stored into instants. */
static bool localize(Filling *in, Error *err)
{
    const FieldSlot *used = in->used;
    for (size_t row = 0; row < in->rows; row++) {
        uint8_t *record = in->records + row * in->stride;
        if (record[used->slot.presence] &&
            !localize_count(used->zone, in->leaf->unit, (I64 *)(record + used->slot.offset), record + used->mark,
                            err)) {
            in->rows = row;
            error_in_column(err, in->leaf->name);
            return false;
        }
    }
    return true;
}

bool columnar_fill(const ColumnarReader *reader, size_t column, FillRequest *request, Error *err)
{
    const SchemaColumn *described = &reader->schema.columns[column];
    bool ok = true;
    for (size_t next = reader->first_slots[column]; next && request->rows; next = reader->slots[next - 1].next) {
        const FieldSlot *used = &reader->slots[next - 1];
        const Leaf *leaf = &reader->base.fields.leaves[used->field];
        Filling in = {leaf,
                      used,
                      request->type,
                      !leaf->stored || !column_types_agree(described->type, request->type),
                      request->array,
                      reader->stored[used->field].element,
                      described->values_per_row,
                      request->rows,
                      request->records,
                      reader->base.stride,
                      request->text,
                      request,
                      &reader->categories[column],
                      column_is_uuid(request->type)};
        bool is_filled = fill(&in, err);
        if ((used->mark && !in.is_converted && !localize(&in, err)) || !is_filled) {
            request->rows = err->kind == ERROR_DATA ? in.rows : 0;
            ok = false;
        }
    }
    return ok;
}

/* An error lowers the batch's `rows` to the row that has it. */
static void fill_column(const ColumnarReader *reader, size_t column, uint64_t first_row, Batch *batch, Error *err)
{
    for (size_t done = 0, rows; done < batch->rows; done += rows) {
        Array array;
        rows = batch->rows - done;
        if (!group_cache_visit(reader->cache, false, column, first_row + done, &rows, &array, err)) {
            batch->rows = done;
            return;
        }
        FillRequest request = {group_cache_type(reader->cache, column, first_row + done), &array, rows,
                               batch->records.data + batch->lead + done * reader->base.stride, .text = &batch->text};
        if (!columnar_fill(reader, column, &request, err))
            batch->rows = done + request.rows;
        array_release(&array);
    }
}

static bool put_reading(const ColumnarReader *reader, const ReadingSlot *reading, const Buffer *text, uint8_t *record,
                        Error *err)
{
    if (cell_reading_store(&reading->cells, &reading->slot, (CellStyle){.zone = reader->zone}, &(Nulls){0}, text,
                           record, err))
        return true;
    error_in_column(err, reader->base.fields.leaves[reading->cells.asked.fields[0]].name);
    return false;
}

bool columnar_decode(const Reader *self, Batch *batch, Error *err)
{
    const ColumnarReader *reader = (const ColumnarReader *)self;
    size_t rows = batch->rows;
    if (!buffer_reset(&batch->records, batch->lead + rows * self->stride, err) ||
        !buffer_reserve(&batch->text, 0, err)) {
        batch->rows = 0;
        return false;
    }
    if (!rows)
        return true;
    uint8_t *records = memset(batch->records.data + batch->lead, 0, rows * self->stride);
    uint64_t first_row = reader->row_zeros[batch->start.file] + batch->start.position;
    for (size_t column = 0; column < reader->schema.column_count; column++)
        if (reader->first_slots[column])
            fill_column(reader, column, first_row, batch, err);
    group_cache_pass(reader->cache, first_row, rows);
    for (size_t i = 0; i < reader->reading_count; i++)
        for (size_t row = 0; row < batch->rows; row++)
            if (!put_reading(reader, &reader->readings[i], &batch->text, records + row * self->stride, err))
                batch->rows = row;
    if (batch->rows == rows)
        return true;
    if (err->kind == ERROR_DATA)
        reader_locate(self, batch_position(batch, batch->rows), err);
    return false;
}
