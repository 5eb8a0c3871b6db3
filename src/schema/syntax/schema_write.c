/* Prints a layout as a flat JSON schema. A key is written only where its default would give another layout. cJSON
 * escapes the strings, but its printer would lose digits of the numbers. */
#include "base/utf8.h"
#include "schema/c_rules.h"
#include "schema/field_tree.h"
#include "schema/syntax/schema.h"
#include "schema/syntax/schema_json.h"

#include <cjson/cJSON.h>
#include <inttypes.h>

/* The keys of the top record; 0 or false for one that is left out. */
typedef struct {
    bool packed, big_endian;
    uint32_t align, size;
} RecordKeys;

static RecordKeys choose_record_keys(const Layout *layout)
{
    uint32_t natural_align = 1, end = 0;
    bool any_big = false, any_little = false;
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++) {
        uint32_t align = c_alignment(leaf->type);
        if (align > natural_align)
            natural_align = align;
        if (leaf->offset + leaf->size > end)
            end = leaf->offset + leaf->size;
        any_big |= leaf->big_endian;
        any_little |= !leaf->big_endian && align > 1; /* bytes and text have no order */
    }
    RecordKeys keys = {.packed = layout->align < natural_align, .big_endian = any_big && !any_little};
    uint32_t implied_align = keys.packed ? 1 : natural_align;
    if (layout->align > implied_align)
        keys.align = layout->align;
    bool is_size_in_header = layout->header_keys && layout->header_keys->size;
    if (!is_size_in_header && layout->stride != c_align_up(end, keys.align ? keys.align : implied_align))
        keys.size = layout->stride;
    return keys;
}

static bool check_expressible(const Layout *layout, Error *err)
{
    if (layout->leaf_count > MAX_LEAVES)
        return fail(err, ERROR_USAGE, "a schema cannot have more than %d columns", MAX_LEAVES);
    size_t name_bytes = 0;
    for (size_t i = 0; i < layout->leaf_count; i++) {
        const Leaf *leaf = &layout->leaves[i];
        if ((name_bytes += strlen(leaf->name)) > MAX_NAME_BYTES)
            return fail(err, ERROR_USAGE, "a schema cannot have more than %d MiB of names", MAX_NAME_BYTES >> 20);
        if (!*leaf->name)
            return fail(err, ERROR_USAGE, "column %zu has no name, which a schema needs", i + 1);
        if (leaf->type == TYPE_NUMBER)
            return fail(err, ERROR_USAGE, "column %s has no type, which a schema needs; give it one with -t",
                        quoted(leaf->name).text);
    }
    return true;
}

/* Prints JSON text, with escapes for the unprintable characters that cJSON leaves as they are. */
static void print_printable(const char *json, FILE *out)
{
    enum { PLANE = 0x10000, HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, SURROGATE_CODES = 0x400 };
    for (size_t at = 0, size = strlen(json), length; at < size; at += length ? length : 1) {
        uint32_t code;
        length = utf8_read((const uint8_t *)json + at, size - at, &code);
        if (!length || utf8_is_printable(code))
            fwrite(json + at, 1, length ? length : 1, out);
        else if (code < PLANE)
            fprintf(out, "\\u%04x", code);
        else
            fprintf(out, "\\u%04x\\u%04x", HIGH_SURROGATES + (code - PLANE) / SURROGATE_CODES,
                    LOW_SURROGATES + code % SURROGATE_CODES);
    }
}

/* Prints `"key": "text",`. */
static bool print_text(const char *key, const char *text, FILE *out, Error *err)
{
    cJSON *string = cJSON_CreateStringReference(text);
    char *escaped = cJSON_PrintUnformatted(string);
    cJSON_Delete(string);
    if (!escaped)
        return fail_no_memory(err);
    fprintf(out, "\"%s\": ", key);
    print_printable(escaped, out);
    fputc(',', out);
    cJSON_free(escaped);
    return true;
}

/* `big_endian` is the order of the top record, which the number would inherit. */
static bool print_number(const HeaderNumber *number, bool has_value, bool big_endian, FILE *out, Error *err)
{
    fputs("{ ", out);
    if (number->description && !print_text("description", number->description, out, err))
        return false;
    fprintf(out, "%s\"offset\": %" PRIu32 ", \"type\": \"%s\"", number->description ? " " : "", number->offset,
            type_name(number->type));
    if (number->big_endian != big_endian)
        fprintf(out, ", \"endian\": \"%s\"", number->big_endian ? "big" : "little");
    if (has_value)
        fprintf(out, ", \"value\": %s", header_number_text(number, number->value).text);
    if (number->when) {
        fputs(", \"when\": ", out);
        if (!print_number(number->when, true, big_endian, out, err))
            return false;
    }
    fputs(" }", out);
    return true;
}

static bool print_header_keys(const HeaderKeys *header, bool big_endian, FILE *out, Error *err)
{
    if (header->magic) {
        fputs("  ", out);
        if (!print_text("magic", header->magic, out, err))
            return false;
        fputc('\n', out);
    }
    if (header->fixed_records)
        fprintf(out, "  \"records\": %" PRIu64 ",\n", header->fixed_records);
    const struct {
        const char *name;
        HeaderNumbers numbers;
        bool has_values;
    } keys[] = {{"expect", header->expect, true},
                {"header_bytes", {header->header_bytes, header->header_bytes != NULL}, false},
                {"size", {header->size, header->size != NULL}, false},
                {"records", header->records, false},
                {"trailer_offset", {header->trailer_offset, header->trailer_offset != NULL}, false}};
    for (size_t key = 0; key < COUNT_OF(keys); key++) {
        HeaderNumbers numbers = keys[key].numbers;
        bool is_list = keys[key].has_values || numbers.count > 1;
        if (!numbers.count)
            continue;
        fprintf(out, "  \"%s\": %s", keys[key].name, is_list ? "[\n    " : "");
        for (size_t i = 0; i < numbers.count; i++) {
            fputs(i ? ",\n    " : "", out);
            if (!print_number(&numbers.items[i], keys[key].has_values, big_endian, out, err))
                return false;
        }
        fputs(is_list ? "\n  ],\n" : ",\n", out);
    }
    return true;
}

static bool print_record_keys(const Layout *layout, RecordKeys keys, FILE *out, Error *err)
{
    if (layout->name) {
        fputs("  ", out);
        if (!print_text("name", layout->name, out, err))
            return false;
        fputc('\n', out);
    }
    if (layout->format)
        fprintf(out, "  \"format\": \"%s\",\n", layout->format);
    if (layout->header_bytes)
        fprintf(out, "  \"header_bytes\": %" PRIu64 ",\n", layout->header_bytes);
    if (layout->header_keys && !print_header_keys(layout->header_keys, keys.big_endian, out, err))
        return false;
    if (keys.big_endian)
        fputs("  \"endian\": \"big\",\n", out);
    if (keys.packed)
        fputs("  \"packed\": true,\n", out);
    if (keys.align)
        fprintf(out, "  \"align\": %" PRIu32 ",\n", keys.align);
    if (keys.size)
        fprintf(out, "  \"size\": %" PRIu32 ",\n", keys.size);
    return true;
}

static bool print_field(const Leaf *leaf, uint32_t previous_end, RecordKeys keys, FILE *out, Error *err)
{
    fputs("    { ", out);
    if (!print_text("name", leaf->name, out, err))
        return false;
    if (leaf->unit)
        fprintf(out, " \"type\": \"timestamp\", \"unit\": \"%s\"", unit_name(leaf->unit));
    else
        fprintf(out, " \"type\": \"%s\"", type_name(leaf->type));
    if (leaf->type == TYPE_CHAR && leaf->size != 1)
        fprintf(out, ", \"count\": %" PRIu32, leaf->size);
    if (leaf->offset != c_align_up(previous_end, keys.packed ? 1 : c_alignment(leaf->type)))
        fprintf(out, ", \"offset\": %" PRIu32, leaf->offset);
    if (leaf->big_endian && !keys.big_endian)
        fputs(", \"endian\": \"big\"", out);
    fputs(" }", out);
    return true;
}

bool schema_print_json(const Layout *layout, FILE *out, Error *err)
{
    if (!check_expressible(layout, err))
        return false;
    RecordKeys keys = choose_record_keys(layout);
    fputs("{\n", out);
    if (!print_record_keys(layout, keys, out, err))
        return false;
    fputs("  \"fields\": [\n", out);
    uint32_t previous_end = 0;
    for (size_t i = 0; i < layout->leaf_count; i++) {
        const Leaf *leaf = &layout->leaves[i];
        if (!print_field(leaf, previous_end, keys, out, err))
            return false;
        fputs(i + 1 < layout->leaf_count ? ",\n" : "\n", out);
        previous_end = leaf->offset + leaf->size;
    }
    fputs("  ]\n}\n", out);
    return true;
}
