/* kernels/device/csv_print.h: prints one row of results, with the same text as src/formats/csv/writer.c. */
#pragma once

#include "kernels/device/csv_writer.h"
#include "kernels/text/print_time.h"
#include "kernels/text/print_value.h"

PORTABLE U64 offset_in_column(const TextLaunch *launch, DeviceColumn column, U64 row)
{
    return column.before * launch->pitch + (launch->first + row) * column.stride + column.offset;
}

PORTABLE bool flag_at(const TextLaunch *launch, DeviceColumn column, U64 row, bool if_none)
{
    return column.region == NO_REGION
               ? if_none
               : ITEM_IN(launch, column.region, BOOL, offset_in_column(launch, column, row)) != 0;
}

/* The bytes of a value that is at most as large as a NUMBER, in host order. */
PORTABLE NUMBER value_at(const TextLaunch *launch, const PrintedColumn *column, U64 row)
{
    U64 offset = offset_in_column(launch, column->value, row);
    int region = column->value.region;
    NUMBER value = {0, 0};
    if (column->size >= sizeof(U64) && offset % sizeof(U64) == 0 && !column->big_endian) {
        value.bits = ITEM_IN(launch, region, U64, offset);
        value.tag = column->size > sizeof(U64) ? ITEM_IN(launch, region, U64, offset + sizeof(U64)) : 0;
        return value;
    }
    for (U32 i = 0; i < column->size; i++) {
        U64 byte = ITEM_IN(launch, region, U8, offset + (column->big_endian ? column->size - 1 - i : i));
        value.bits |= i < sizeof(U64) ? byte << 8 * i : 0;
        value.tag |= i < sizeof(U64) ? 0 : byte << 8 * (i - sizeof(U64));
    }
    return value;
}

/* The text of a result's STRING, whose address may lie in any of the regions that hold text. */
PORTABLE STRING text_at_address(const TextLaunch *launch, U64 address, U64 length)
{
    int region = REGION_TEXT;
    if (address - (U64)launch->regions[REGION_RECORDS].base < launch->regions[REGION_RECORDS].size)
        region = REGION_RECORDS;
    if (address - (U64)launch->regions[REGION_POOL].base < launch->regions[REGION_POOL].size)
        region = REGION_POOL;
    if (address - (U64)launch->regions[REGION_CARRY_TEXT].base < launch->regions[REGION_CARRY_TEXT].size)
        region = REGION_CARRY_TEXT;
    return bytes_in(launch, region, length ? address - (U64)launch->regions[region].base : 0, length);
}

PORTABLE STRING cell_text_at(const TextLaunch *launch, const PrintedColumn *column, U64 row)
{
    if (column->type == TYPE_STRING) {
        NUMBER words = value_at(launch, column, row);
        return column->is_span ? bytes_in(launch, REGION_TEXT, (U32)words.bits, words.bits >> 32)
                               : text_at_address(launch, words.bits, words.tag);
    }
    U64 offset = offset_in_column(launch, column->value, row);
    return text_unpadded(bytes_in(launch, column->value.region, offset, column->size), column->keeps_nuls);
}

/* Prints a number or a time, and returns the end of the text. NULL if only the host can print the value. */
PORTABLE_COLD char *print_cell_value(char *out, const PrintedColumn *column, NUMBER value, bool is_time,
                                     bool decimal_comma)
{
    if (column->unit)
        return timestamp_to_text(out, (I64)value.bits, column->unit);
    if (is_time)
        return time_to_text(out, value);
    char *end = column->decimals < 0 ? value_to_text(out, column->type, &value)
                                     : fixed_to_text(out, column->type, &value, column->decimals);
    for (; decimal_comma && end && out < end; out++)
        *out = *out == '.' ? ',' : *out;
    return end;
}

/* Whether a cell may need quotes for where it stands, as src/formats/csv/read_back.h explains. */
PORTABLE bool may_be_misread(const PrintFormat *format, STRING cell, bool is_first, bool is_last)
{
    for (U64 at = 0; format->lone_mark >= 0 && at < cell.length; at++)
        if (cell.bytes[at] == format->lone_mark)
            return true;
    return cell.length &&
           ((is_first && cell.bytes[0] == format->comment) || (is_last && cell.bytes[cell.length - 1] == '\r'));
}

/* Writes a row and sets the flags of `printed`. The caller writes the quotes that start a blank row. */
PORTABLE void put_row(ByteWriter *writer, const TextLaunch *launch, U64 row, PrintedRow *printed)
{
    const PrintFormat *format = &launch->print_format;
    printed->is_blank = true;
    for (U64 i = 0; i < COUNT_IN(launch, REGION_COLUMNS, PrintedColumn); i++) {
        const PrintedColumn *column = &ELEMENT_OF(launch, REGION_COLUMNS, PrintedColumn, i);
        if (i)
            put_byte(writer, format->marks.separator);
        if (!flag_at(launch, column->presence, row, true))
            continue;
        char digits[SHORT_FIXED_TEXT_MAX];
        STRING text;
        if (column->type == TYPE_CHAR || column->type == TYPE_STRING) {
            text = cell_text_at(launch, column, row);
        } else {
            char *end = print_cell_value(digits, column, value_at(launch, column, row),
                                         flag_at(launch, column->is_time, row, false), format->decimal_comma);
            printed->is_declined |= !end;
            text = text_between(digits, end ? end : digits);
        }
        for (U64 at = 0; printed->is_blank && at < text.length; at++)
            printed->is_blank = column->is_verbatim && text.bytes[at] == format->marks.separator;
        printed->is_declined |= may_be_misread(
            format, text, !i, column->is_verbatim && i + 1 == COUNT_IN(launch, REGION_COLUMNS, PrintedColumn));
        if (column->is_verbatim)
            put_bytes(writer, text);
        else
            put_cell_value(writer, format->marks, text);
    }
    if (format->crlf)
        put_byte(writer, '\r');
    put_byte(writer, format->marks.newline);
}

PORTABLE PrintedRow measure_row(const TextLaunch *launch, U64 row)
{
    PrintedRow printed = {0, false, false};
    if (!flag_at(launch, launch->print_format.keep, row, true))
        return printed;
    ByteWriter writer = measuring_writer();
    put_row(&writer, launch, row, &printed);
    U64 length = writer.length + 2 * printed.is_blank;
    printed.is_declined |= length > MAX_PRINTED_BYTES || (printed.is_blank && launch->print_format.lacks_quotes);
    printed.length = printed.is_declined ? 0 : (U32)length;
    return printed;
}

PORTABLE void print_row(const TextLaunch *launch, U64 row, PrintedRow printed, U64 offset)
{
    if (!printed.length || offset + printed.length > launch->regions[REGION_PRINTED].size)
        return;
    ByteWriter writer = writer_in(launch, REGION_PRINTED, offset, printed.length);
    for (int i = 0; printed.is_blank && i < 2; i++)
        put_byte(&writer, launch->print_format.marks.quote);
    put_row(&writer, launch, row, &printed);
}
