/* Layouts in NumPy's terms: a dtype for people to paste, and the header of an NPY file. */
#include "base/buffer.h"
#include "schema/field_tree.h"
#include "schema/syntax/header_comment.h"
#include "schema/syntax/npy_header.h"
#include "schema/syntax/python_string.h"
#include "schema/syntax/schema.h"

#include <inttypes.h>
#include <stdlib.h>

/* Prints the item at `index` of a list such as "a|b|c". */
static void print_code(const char *codes, unsigned index, FILE *out)
{
    while (index--)
        codes = strchr(codes, '|') + 1;
    fwrite(codes, 1, strcspn(codes, "|"), out);
}

/* Prints a type such as '<f8'. NumPy has no bf16, so bf16 is printed as u16. */
static void print_scalar(const Field *field, FILE *out)
{
    bool has_order = field->type != TYPE_CHAR && field->element.size > 1;
    fprintf(out, "'%c", !has_order ? '|' : field->big_endian ? '>' : '<');
    if (field->type == TYPE_CHAR)
        fprintf(out, "S%" PRIu32, field->element.size);
    else if (field->unit)
        print_code(NPY_TIMES, field->unit - UNIT_D, out);
    else
        print_code(NPY_SCALARS, field->type == TYPE_BF16 ? TYPE_U16 : field->type, out);
    fputc('\'', out);
}

static void print_shape(const Field *field, FILE *out)
{
    if (field_is_array(field))
        fprintf(out, ", (%" PRIu32 ",)", field->count);
}

/* Prints a dtype as a dictionary, the form that gives each field's offset. */
static void print_dictionary(const Field *record, int indent, FILE *out)
{
    const Field *end = record->fields + record->field_count;
    fprintf(out, "{\n%*s'names': [", indent + 4, "");
    for (const Field *field = record->fields; field < end; field++) {
        python_string_print(field->name, out);
        fputs(field + 1 < end ? ", " : "", out);
    }
    fprintf(out, "],\n%*s'formats': [\n", indent + 4, "");
    for (const Field *field = record->fields; field < end; field++) {
        fprintf(out, "%*s%s", indent + 8, "", field_is_array(field) ? "(" : "");
        if (field->fields)
            print_dictionary(field, indent + 8, out);
        else
            print_scalar(field, out);
        print_shape(field, out);
        fprintf(out, "%s,%s\n", field_is_array(field) ? ")" : "", field->type == TYPE_BF16 ? "  # bf16" : "");
    }
    fprintf(out, "%*s],\n%*s'offsets': [", indent + 4, "", indent + 4, "");
    for (const Field *field = record->fields; field < end; field++)
        fprintf(out, "%" PRIu32 "%s", field->offset, field + 1 < end ? ", " : "");
    fprintf(out, "],\n%*s'itemsize': %" PRIu32 ",\n%*s}", indent + 4, "", record->element.size, indent, "");
}

bool schema_print_numpy(Arena *arena, const Layout *layout, FILE *out, Error *err)
{
    const Field *top = field_tree_of(arena, layout, err);
    if (!top)
        return false;
    header_comment_print(layout, "#", out);
    fputs("np.dtype(", out);
    print_dictionary(top, 0, out);
    fputs(")\n", out);
    return true;
}

/* Prints a dtype as a list, the form in NPY headers: members lie end to end, and nameless ones are padding. */
static void print_list(Arena *arena, const Field *record, FILE *out)
{
    const Field **members = field_members_by_offset(arena, record);
    uint64_t end = 0;
    fputc('[', out);
    for (size_t i = 0; i < record->field_count; i++) {
        const Field *field = members[i];
        fputs(i ? ", " : "", out);
        if (field->offset > end)
            fprintf(out, "('', '|V%" PRIu64 "'), ", field->offset - end);
        fputc('(', out);
        python_string_print(field->name, out);
        fputs(", ", out);
        if (field->fields)
            print_list(arena, field, out);
        else
            print_scalar(field, out);
        print_shape(field, out);
        fputc(')', out);
        end = field_end(field);
    }
    if (record->element.size > end)
        fprintf(out, ", ('', '|V%" PRIu64 "')", record->element.size - end);
    fputc(']', out);
}

bool npy_type_of(Arena *arena, const Layout *layout, NpyType *type, Error *err)
{
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (leaf->type == TYPE_BF16)
            return fail(err, ERROR_USAGE,
                        "column %s is bf16, which NumPy does not have; use --to bin, or leave it out with --select",
                        quoted(leaf->name).text);
    const Field *top = field_tree_of(arena, layout, err);
    if (!top)
        return false;
    const Field *only = top->fields;
    bool is_plain = top->field_count == 1 && !only->fields && strcmp(only->name, NPY_PLAIN_NAME) == 0 &&
                    !only->offset && field_end(only) == layout->stride;
    Buffer descr = {0};
    FILE *memory = buffer_open_stream(&descr);
    if (!memory)
        return fail_no_memory(err);
    if (is_plain)
        print_scalar(only, memory);
    else
        print_list(arena, top, memory);
    bool ok = buffer_close_stream(memory, err);
    *type = (NpyType){ok ? arena_copy(arena, (const char *)descr.data, descr.size) : "",
                      is_plain && field_is_array(only) ? arena_printf(arena, " %" PRIu32, only->count) : "", false};
    buffer_free(&descr);
    return ok;
}

STRING npy_header_make(Arena *arena, NpyType type, uint64_t rows)
{
    enum { ALIGN = 64, ROW_DIGITS = 21 }; /* as NumPy has them */
    const char *count = arena_printf(arena, "%" PRIu64, rows);
    const char *text = arena_printf(arena, "{'descr': %s, 'fortran_order': False, 'shape': (%s,%s), }%*s", type.descr,
                                    count, type.axes, ROW_DIGITS - (int)strlen(count), "");
    size_t length = strlen(text);
    uint8_t version = type.is_utf8 ? 3 : length + 1 + ALIGN > UINT16_MAX ? 2 : 1;
    size_t prefix = npy_prefix_size(version), size = ((prefix + length + 1) / ALIGN + 1) * ALIGN;
    uint8_t *bytes = memset(ARENA_NEW(arena, uint8_t, size), ' ', size);
    uint8_t *at = mempcpy(bytes, NPY_MAGIC, strlen(NPY_MAGIC));
    *at++ = version;
    *at++ = 0;
    for (size_t rest = size - prefix; at < bytes + prefix; rest >>= 8)
        *at++ = (uint8_t)rest;
    memcpy(at, text, length); // NOLINT(bugprone-not-null-terminated-result)
    bytes[size - 1] = '\n';
    return (STRING){bytes, size};
}
