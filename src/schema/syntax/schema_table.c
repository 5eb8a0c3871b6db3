/* A layout for people to read:
 *
 *     offset  size  type            name
 *          0     1  u8              kind
 *          1     3                  (padding)
 *          4     4  i32 big-endian  value
 *     record size 8, alignment 4, header bytes 0
 */
#include "base/utf8.h"
#include "schema/syntax/schema.h"
#include "schema/syntax/schema_json.h"

#include "base/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[32];
} Label;

typedef struct {
    FILE *out;
    int offset_width, size_width, type_width;
} Table;

static Label number_label(uint32_t number)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%" PRIu32, number);
    return label;
}

static Label type_label(const Leaf *leaf)
{
    Label label;
    const char *order = leaf->big_endian ? " big-endian" : "";
    if (leaf->type == TYPE_CHAR)
        snprintf(label.text, sizeof label.text, "char[%" PRIu32 "]", leaf->size);
    else if (leaf->unit)
        snprintf(label.text, sizeof label.text, "timestamp(%s)%s", unit_name(leaf->unit), order);
    else
        snprintf(label.text, sizeof label.text, "%s%s", type_name(leaf->type), order);
    return label;
}

static int width_to_fit(int width, Label label)
{
    int needed = (int)strlen(label.text);
    return needed > width ? needed : width;
}

static void print_row(const Table *table, const char *offset, const char *size, const char *type, const char *name)
{
    fprintf(table->out, "%*s  %*s  %-*s  ", table->offset_width, offset, table->size_width, size, table->type_width,
            type);
    utf8_print(name, table->out);
    fputc('\n', table->out);
}

static void print_padding(const Table *table, uint32_t from, uint32_t to)
{
    if (from < to)
        print_row(table, number_label(from).text, number_label(to - from).text, "", "(padding)");
}

/* A string has the same offset as the next leaf. Leaves with equal offsets stay in the order declared. */
static int by_offset(const void *left, const void *right)
{
    const Leaf *a = *(const Leaf *const *)left, *b = *(const Leaf *const *)right;
    if (a->offset != b->offset)
        return ORDER_OF(a->offset, b->offset);
    return ORDER_OF(a, b);
}

void schema_print_table(Arena *arena, const Layout *layout, FILE *out)
{
    Table table = {
        .out = out,
        .offset_width = width_to_fit(strlen("offset"), number_label(layout->stride)),
        .size_width = width_to_fit(strlen("size"), number_label(layout->stride)),
        .type_width = strlen("type"),
    };
    const Leaf **sorted = ARENA_NEW(arena, const Leaf *, layout->leaf_count);
    for (size_t i = 0; i < layout->leaf_count; i++) {
        sorted[i] = &layout->leaves[i];
        table.type_width = width_to_fit(table.type_width, type_label(sorted[i]));
    }
    qsort((void *)sorted, layout->leaf_count, sizeof(const Leaf *), by_offset);

    print_row(&table, "offset", "size", "type", "name");
    uint32_t end = 0;
    for (size_t i = 0; i < layout->leaf_count; i++) {
        const Leaf *leaf = sorted[i];
        if (leaf->size == 0) {
            print_row(&table, "-", "-", type_label(leaf).text, leaf->name);
            continue;
        }
        print_padding(&table, end, leaf->offset);
        print_row(&table, number_label(leaf->offset).text, number_label(leaf->size).text, type_label(leaf).text,
                  leaf->name);
        end = leaf->offset + leaf->size;
    }
    print_padding(&table, end, layout->stride);

    const HeaderKeys *keys = layout->header_keys;
    fprintf(out, "record size %" PRIu32 ", alignment %" PRIu32 ", header bytes ", layout->stride, layout->align);
    if (keys && keys->header_bytes)
        fprintf(out, "from the %s", header_number_place(keys->header_bytes).text);
    else
        fprintf(out, "%" PRIu64, layout->header_bytes);
    if (keys && keys->size)
        fprintf(out, ", a file's record size from the %s", header_number_place(keys->size).text);
    if (layout->format)
        fprintf(out, ", format %s", layout->format);
    fputc('\n', out);
}
