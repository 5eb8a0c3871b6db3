/* Prints a layout as a C struct. Attributes and padding members appear only where the compiler would otherwise lay it
 * out differently. */
#include "base/choice.h"
#include "base/name_set.h"
#include "schema/c_rules.h"
#include "schema/field_tree.h"
#include "schema/syntax/header_comment.h"
#include "schema/syntax/python_string.h"
#include "schema/syntax/schema.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

/* Keywords, and the macros of compilers and of the usual headers. */
static bool is_reserved(const char *name)
{
    static const char words[] =
        "alignas|alignof|asm|auto|bool|break|case|char|const|constexpr|continue|default|do|double|else|enum|extern|"
        "false|float|for|goto|if|inline|int|long|nullptr|register|restrict|return|short|signed|sizeof|static|"
        "static_assert|struct|switch|thread_local|true|typedef|typeof|typeof_unqual|union|unsigned|void|volatile|while|"
        "i386|linux|unix|errno|EOF|NULL";
    const char *suffix = strrchr(name, '_');
    return choice_find(words, name) >= 0 || (suffix && choice_find("_MIN|_MAX|_WIDTH", suffix) >= 0);
}

/* `name` as a C identifier. It always starts with a letter, since names that start with an underscore may be
 * reserved. */
static const char *identifier_for(Arena *arena, const char *name)
{
    char *clean = arena_printf(arena, "%s%s", isalpha((unsigned char)*name) ? "" : "f", name);
    for (char *byte = clean; *byte; byte++)
        *byte = isalnum((unsigned char)*byte) ? *byte : '_';
    return is_reserved(clean) ? arena_printf(arena, "%s_", clean) : clean;
}

static int text_order(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Adds to `names`, and returns, an unused identifier: `name`, with `number` appended if `name` is taken. */
static const char *claim(NameSet *names, const char *name, uint64_t number)
{
    while (name_set_has(names, name))
        name = arena_printf(names->arena, "%s_%" PRIu64, name, number);
    name_set_add(names, name);
    return name;
}

/* Gives each member a unique identifier. Names that are valid C already are served first, so they stay unchanged. */
static const char **name_members(NameSet *names, const Field **members, size_t count)
{
    const char **chosen = ARENA_NEW(names->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(identifier_for(names->arena, members[i]->name), members[i]->name) == 0)
            chosen[i] = claim(names, members[i]->name, i + 1);
    for (size_t i = 0; i < count; i++)
        if (!chosen[i])
            chosen[i] = claim(names, identifier_for(names->arena, members[i]->name), i + 1);
    return chosen;
}

typedef struct {
    bool is_packed, is_aligned; /* the attributes that the struct needs */
    uint32_t align;
} StructRules;

static StructRules struct_rules(const Field *field)
{
    if (!field->fields)
        return (StructRules){.align = field->element.align};
    StructRules rules = {.is_packed = field->packed, .align = 1};
    for (const Field *member = field->fields; member < field->fields + field->field_count; member++) {
        uint32_t align = struct_rules(member).align;
        rules.is_packed |= member->offset % align || field->element.size % align;
        rules.align = MAX(rules.align, align);
    }
    rules.align = rules.is_packed ? 1 : rules.align;
    /* An inner record is placed by padding instead, since GCC warns of an aligned struct within a packed one. */
    rules.is_aligned =
        !field->parent && field->element.align > rules.align && field->element.size % field->element.align == 0;
    rules.align = rules.is_aligned ? field->element.align : rules.align;
    return rules;
}

static void print_padding(NameSet *names, uint64_t from, uint64_t to, uint32_t align, int indent, FILE *out)
{
    if (c_align_up(from, align) != to)
        fprintf(out, "%*suint8_t %s[%" PRIu64 "];\n", indent, "",
                claim(names, arena_printf(names->arena, "padding_%" PRIu64, from), from), to - from);
}

/* Ends a member's line with a comment on what C cannot express. The name is quoted, so it can neither end the comment
 * nor continue it. */
static void print_remarks(const Field *field, const char *identifier, FILE *out)
{
    const char *separator = " // ";
    bool is_half = field->type == TYPE_F16 || field->type == TYPE_BF16;
    if (strcmp(identifier, field->name) != 0) {
        fputs(separator, out);
        python_string_print(field->name, out);
        separator = ", ";
    }
    if (field->unit || is_half) {
        fprintf(out, "%s%s%s", separator, is_half ? type_name(field->type) : unit_name(field->unit),
                is_half ? " bits" : " since 1970");
        separator = ", ";
    }
    if (field->big_endian && !field->fields && field->element.align > 1)
        fprintf(out, "%sbig-endian", separator);
    fputc('\n', out);
}

static void print_struct(Arena *arena, const Field *record, const char *tag, int indent, FILE *out)
{
    static const char *const c_types[] = {
        [TYPE_BOOL] = "_Bool",   [TYPE_U8] = "uint8_t",   [TYPE_U16] = "uint16_t",  [TYPE_U32] = "uint32_t",
        [TYPE_U64] = "uint64_t", [TYPE_I8] = "int8_t",    [TYPE_I16] = "int16_t",   [TYPE_I32] = "int32_t",
        [TYPE_I64] = "int64_t",  [TYPE_F16] = "uint16_t", [TYPE_BF16] = "uint16_t", [TYPE_F32] = "float",
        [TYPE_F64] = "double",   [TYPE_CHAR] = "char"};
    StructRules rules = struct_rules(record);
    NameSet names = {.arena = arena, .order = text_order};
    const Field **members = field_members_by_offset(arena, record);
    const char **identifiers = name_members(&names, members, record->field_count);
    fputs(rules.is_packed ? "struct __attribute__((packed)) " : "struct ", out);
    if (rules.is_aligned)
        fprintf(out, "__attribute__((aligned(%" PRIu32 "))) ", rules.align);
    fprintf(out, "%s%s{\n", tag, *tag ? " " : "");
    uint64_t end = 0;
    for (size_t i = 0; i < record->field_count; i++) {
        const Field *field = members[i];
        print_padding(&names, end, field->offset, rules.is_packed ? 1 : struct_rules(field).align, indent + 4, out);
        fprintf(out, "%*s%s", indent + 4, "", field->fields ? "" : c_types[field->type]);
        if (field->fields)
            print_struct(arena, field, "", indent + 4, out);
        fprintf(out, " %s", identifiers[i]);
        if (field_is_array(field))
            fprintf(out, "[%" PRIu32 "]", field->count);
        if (field->type == TYPE_CHAR)
            fprintf(out, "[%" PRIu32 "]", field->element.size);
        fputc(';', out);
        print_remarks(field, identifiers[i], out);
        end = field_end(field);
    }
    print_padding(&names, end, record->element.size, rules.align, indent + 4, out);
    fprintf(out, "%*s}", indent, "");
    name_set_free(&names);
}

bool schema_print_c(Arena *arena, const Layout *layout, FILE *out, Error *err)
{
    const Field *top = field_tree_of(arena, layout, err);
    if (!top)
        return false;
    const char *tag = layout->name ? identifier_for(arena, layout->name) : "record";
    fputs("#include <stdint.h>\n\n", out);
    header_comment_print(layout, "//", out);
    print_struct(arena, top, tag, 0, out);
    fprintf(out, ";\n\n_Static_assert(sizeof(struct %s) == %" PRIu32 ", \"the size of a record\");\n", tag,
            layout->stride);
    return true;
}
