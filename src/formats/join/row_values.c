#include "formats/join/row_values.h"

#include "base/order.h"
#include "batch/column.h"
#include "batch/number_key.h"
#include "formats/join/copy_rows.h"
#include "kernels/value/half.h"
#include "kernels/value/time_operations.h"
#include "number/iso_time.h"
#include "number/zone.h"

#include <math.h>
#include <strings.h>
#include <sys/param.h>

bool find_fields(Arena *arena, const Reader *reader, NameList names, NameList lets, const char *what, FieldList *fields,
                 Error *err)
{
    FieldIndex index = field_index_make(arena, reader->fields.leaves, reader->fields.leaf_count);
    for (const char **name = names.names; name < names.names + names.count; name++) {
        FieldMatch match = field_find(arena, &index, *name, fields);
        for (size_t i = 0; i < lets.count; i++)
            if ((match == FIELD_FOUND ? strcmp : strcasecmp)(*name, lets.names[i]) == 0)
                return fail(err, ERROR_USAGE,
                            "%s: %s must be a column, since -e is computed afterwards; write it with seam eval, and "
                            "pipe that to this command",
                            what, quoted(*name).text);
        if (match != FIELD_FOUND) {
            field_explain(&index, *name, match, err);
            error_prepend(err, "%s: ", what);
            return false;
        }
    }
    return true;
}

RowField *row_key_add(Arena *arena, RowKey *key, Reader *reader, size_t field, FieldUse use)
{
    RowField *added = ARENA_PUSH(arena, key->fields, key->count);
    *added = (RowField){&reader->fields.leaves[field], reader->slot(reader, field, use), false};
    return added;
}

static bool is_present(const Slot *slot, const uint8_t *record)
{
    return slot->presence == NO_FLAG || record[slot->presence];
}

static bool holds_time(const RowField *field, const uint8_t *record)
{
    return field->leaf->unit || (field->slot.is_time != NO_FLAG && record[field->slot.is_time]);
}

/* The bytes of a value of up to 8, as an unsigned integer. */
static U64 bits_of(const Slot *slot, const uint8_t *record)
{
    U64 bits = 0;
    if (slot->size == sizeof bits)
        memcpy(&bits, record + slot->offset, sizeof bits);
    for (size_t i = 0; slot->size < sizeof bits && i < slot->size; i++)
        bits |= (U64)record[slot->offset + i] << 8 * i;
    return slot->big_endian ? __builtin_bswap64(bits) >> (64 - 8 * slot->size) : bits;
}

static NUMBER typed_number(const RowField *field, U64 bits)
{
    const Slot *slot = &field->slot;
    TimeUnit unit = field->leaf->unit;
    unsigned unused = 64 - 8 * slot->size;
    if (field->leaf->has_nat && (I64)bits == NOT_A_TIME)
        return NO_TIME;
    if (unit == UNIT_D)
        return (I64)bits > INT64_MAX / DAY_SECONDS || (I64)bits < INT64_MIN / DAY_SECONDS
                   ? number_from_f64((F64)(I64)bits * DAY_SECONDS)
                   : number_make(bits * DAY_SECONDS, 0);
    switch (slot->type) {
    case TYPE_BOOL:
        return number_make(bits != 0, 0);
    case TYPE_F16:
        return number_from_f64(f32_from_f16((F16)bits));
    case TYPE_BF16:
        return number_from_f64(f32_from_bf16((BF16)bits));
    case TYPE_F32:
        return number_from_f64(f32_from_bits((U32)bits));
    case TYPE_F64:
        return number_make(bits, NUMBER_FLOAT);
    default:
        return type_is_signed(slot->type) ? number_make((U64)((I64)(bits << unused) >> unused), unit_decimals(unit))
                                          : number_from_u64(bits);
    }
}

/* The field as a number, or for a time as seconds. NO_TIME if it is missing. */
static inline NUMBER number_of(const RowField *field, const uint8_t *record)
{
    NUMBER number;
    if (!is_present(&field->slot, record))
        return NO_TIME;
    if (field->slot.type != TYPE_NUMBER)
        return typed_number(field, bits_of(&field->slot, record));
    memcpy(&number, record + field->slot.offset, sizeof number);
    return number;
}

static NUMBER float_as_printed(const RowField *field, const uint8_t *record)
{
    NUMBER number = NO_TIME;
    char text[VALUE_TEXT_MAX];
    const char *end = print_value(text, field->slot.type, &(U64){bits_of(&field->slot, record)});
    parse_value(TYPE_NUMBER, text, (size_t)(end - text), &number);
    return number;
}

/* Sets the piece's first row of each kind. An untyped column seldom has both, so that is tested first. */
static void find_kinds(const RowValues *values, Piece *piece, bool may_have_both)
{
    size_t *first[] = {&piece->first_number, &piece->first_time};
    for (size_t row = 0, found = 0; row < piece->batch.rows && found <= may_have_both; row++) {
        size_t *own = first[holds_time(&values->time, piece->batch.records.data + row * values->reader->stride)];
        if (!time_is_missing(piece_times(piece)[row]) && *own == SIZE_MAX) {
            *own = row;
            found++;
        }
    }
}

/* Copies untyped times, and says whether they are plain and of one kind, as they nearly always are. */
static bool copy_plain_times(Slot slot, const uint8_t *records, size_t stride, size_t rows, NUMBER *times)
{
    NUMBER last;
    memcpy(&last, records + slot.offset, sizeof last);
    const U64 tag = last.tag;
    U64 misfits = tag > NUMBER_MAX_DECIMALS;
    const uint8_t *record = records;
    for (size_t row = 0; row < rows; row++, record += stride) {
        NUMBER time;
        memcpy(&time, record + slot.offset, sizeof time);
        misfits |= (time.tag ^ tag) | ((I64)time.bits < (I64)last.bits) | !is_present(&slot, record) |
                   (slot.is_time != NO_FLAG && record[slot.is_time] != records[slot.is_time]);
        times[row] = last = time;
    }
    return !misfits;
}

static bool gather_times(const RowValues *values, Piece *piece, Error *err)
{
    const RowField field = values->time;
    size_t rows = piece->batch.rows, stride = values->reader->stride, present = 0, of_times = 0;
    if (!buffer_reset(&piece->times, rows * sizeof(NUMBER), err))
        return false;
    NUMBER *times = (NUMBER *)piece->times.data;
    const uint8_t *records = piece->batch.records.data;
    piece->has_plain_times = rows && field.slot.type == TYPE_NUMBER && !field.leaf->unit &&
                             copy_plain_times(field.slot, records, stride, rows, times);
    for (size_t row = 0; !piece->has_plain_times && row < rows; row++) {
        const uint8_t *record = records + row * stride;
        NUMBER time = number_of(&field, record);
        if (__builtin_expect(time.tag == NUMBER_FLOAT, 0))
            time = number_is_nan(time)          ? NO_TIME
                   : values->rounds_to_shortest ? float_as_printed(&values->time, record)
                                                : time;
        if (field.leaf->unit == UNIT_D && values->zone_of_dates)
            time = start_of_date(values->zone_of_dates->table, time);
        times[row] = time;
        present += !time_is_missing(time);
        of_times += field.slot.is_time != NO_FLAG && record[field.slot.is_time];
    }
    find_kinds(values, piece, of_times && of_times != present);
    return true;
}

enum { NUMBER_KEY_BYTES = sizeof(U64) + 1, TIME_MARK = 0x80 };

/* Where a file marks nulls, empty text is not missing. Its key is then 16 bytes that are not UTF-8, in a padded array.
 */
static inline STRING text_key(const RowField *field, const uint8_t *record, const uint8_t *text)
{
    static const U8 EMPTY_KEY[64] = "\xFF\xFE empty text \xFE\xFF";
    STRING key = span_text(record + field->slot.offset, text);
    return !key.length && field->leaf->stored && is_present(&field->slot, record) ? (STRING){EMPTY_KEY, 16} : key;
}

/* The bytes that stand for a field in a key; none if it is missing. Those of a number are put in `room`. */
static inline STRING key_part(const RowField *field, const uint8_t *record, const uint8_t *text, uint8_t *room)
{
    const Slot *slot = &field->slot;
    if (slot->type == TYPE_STRING)
        return text_key(field, record, text);
    if (slot->type == TYPE_CHAR)
        return text_unpadded((STRING){record + slot->offset, slot->size}, field->leaf->keeps_nuls);
    NUMBER number = number_of(field, record);
    if (time_is_missing(number))
        return (STRING){room, 0};
    if (field->is_rounded && number_is_exact(number) && number_decimals(number_whole(number)))
        number = number_from_f64(number_to_f64(number));
    number = number_as_key(number);
    memcpy(room, &number.bits, sizeof number.bits);
    room[sizeof number.bits] = (uint8_t)(number.tag | (holds_time(field, record) ? TIME_MARK : 0));
    return (STRING){room, NUMBER_KEY_BYTES};
}

/* In a key of several fields, each part but the last follows its length. */
static bool gather_keys(const RowValues *values, size_t which, Piece *piece, Error *err)
{
    enum { SHORT_PART = 16 };
    const RowKey *key = &values->keys[which];
    Buffer *text = &piece->key_text[which];
    size_t rows = piece->batch.rows;
    if (!buffer_reset(&piece->keys[which], rows * sizeof(STRING), err) || !buffer_reset(text, 0, err) ||
        !buffer_reserve(&piece->batch.text, 0, err))
        return false;
    STRING *keys = (STRING *)piece->keys[which].data;
    if (key->count == 1 && key->fields->slot.type == TYPE_STRING) {
        const RowField field = *key->fields;
        const uint8_t *records = piece->batch.records.data, *cells = piece->batch.text.data;
        for (size_t row = 0, stride = values->reader->stride; row < rows; row++)
            keys[row] = text_key(&field, records + row * stride, cells);
        return true;
    }
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *record = piece->batch.records.data + row * values->reader->stride;
        size_t start = text->size;
        for (size_t i = 0; i < key->count; i++) {
            uint8_t room[SHORT_PART] = {0};
            STRING part = key_part(&key->fields[i], record, piece->batch.text.data, room);
            if (!buffer_reserve(text, sizeof(U32) + part.length, err))
                return false;
            uint8_t *out = text->data + text->size;
            if (i + 1 < key->count)
                out = mempcpy(out, &(U32){(U32)part.length}, sizeof(U32));
            if (part.length <= SHORT_PART)
                memcpy(out, part.bytes, SHORT_PART);
            else
                memcpy(out, part.bytes, part.length);
            text->size = (size_t)(out - text->data) + part.length;
        }
        keys[row].length = text->size - start;
    }
    const uint8_t *next = text->data;
    for (size_t row = 0; row < rows; next += keys[row++].length)
        keys[row].bytes = next;
    return true;
}

static bool gather(const void *context, Piece *piece, Error *err)
{
    const RowValues *values = context;
    piece->first_number = piece->first_time = SIZE_MAX;
    bool ok = (!values->needs_blank_row || input_add_blank_row(values->input, piece, err)) &&
              gather_times(values, piece, err);
    for (size_t which = 0; ok && which < PIECE_KEYS; which++)
        ok = !values->keys[which].count || gather_keys(values, which, piece, err);
    return ok;
}

bool row_values_open(Arena *arena, RowValues *values, JoinInput *input, const char *name, NameList lets,
                     const char *what, Error *err)
{
    Reader *reader = input->reader;
    FieldList found = {0};
    if (!find_fields(arena, reader, (NameList){&name, 1}, lets, what, &found, err))
        return false;
    const Leaf *leaf = &reader->fields.leaves[found.items[0]];
    if (found.count > 1 || type_is_text(leaf->type) || leaf->type == TYPE_BOOL)
        return fail(err, ERROR_USAGE, "%s: %s is %s, not a time or a number", what, quoted(name).text,
                    found.count > 1           ? "several fields"
                    : leaf->type == TYPE_BOOL ? "a bool"
                                              : "text");
    values->input = input;
    values->reader = reader;
    values->time = (RowField){leaf, reader->slot(reader, found.items[0], USE_NUMBER_OR_TIME), false};
    input->feed.prepare = gather;
    input->feed.context = values;
    return true;
}

int mixed_time_order(NUMBER a, NUMBER b)
{
    if (a.tag > NUMBER_MAX_DECIMALS || b.tag > NUMBER_MAX_DECIMALS)
        return mixed_order(a, b);
    I128 left = (I128)(I64)a.bits * (I64)power_of_ten(b.tag - MIN(a.tag, b.tag)),
         right = (I128)(I64)b.bits * (I64)power_of_ten(a.tag - MIN(a.tag, b.tag));
    return ORDER_OF(left, right);
}

bool number_groups(KeyTable *table, const Piece *piece, Buffer *ids, Error *err)
{
    size_t rows = piece->batch.rows;
    return buffer_reset(ids, rows * sizeof(uint32_t), err) &&
           key_table_number(table, piece_keys(piece, KEY_OF_GROUP), rows, (uint32_t *)ids->data, err);
}

ValueText time_or_number_text(NUMBER time, TimeKind kind)
{
    return kind.has_times && number_is_exact(time) ? time_text(time) : value_text(TYPE_NUMBER, &time);
}

void end_piece_at(const RowValues *values, Piece *piece, size_t row)
{
    error_in_column(&piece->error, values->time.leaf->name);
    reader_locate(values->reader, batch_position(&piece->batch, row), &piece->error);
    piece->batch.rows = row;
}

void end_piece_at_fall(const RowValues *values, Piece *piece, size_t row, NUMBER earlier, TimeKind kind,
                       const char *advice)
{
    error_set(&piece->error, ERROR_DATA, "the value falls from %s to %s; %s", time_or_number_text(earlier, kind).text,
              time_or_number_text(piece_times(piece)[row], kind).text, advice);
    end_piece_at(values, piece, row);
}

void check_time_kind(const RowValues *values, Piece *piece, TimeKind *kind)
{
    if (!kind->first_column && piece->first_time != piece->first_number)
        *kind = (TimeKind){values->time.leaf->name, piece->first_time < piece->first_number};
    size_t row = kind->has_times ? piece->first_number : piece->first_time;
    if (row >= piece->batch.rows)
        return;
    error_set(&piece->error, ERROR_DATA, "%s is a %s, but the input's %s starts with a %s",
              time_or_number_text(piece_times(piece)[row], (TimeKind){.has_times = !kind->has_times}).text,
              kind->has_times ? "number" : "time", quoted(kind->first_column).text,
              kind->has_times ? "time" : "number");
    end_piece_at(values, piece, row);
}
