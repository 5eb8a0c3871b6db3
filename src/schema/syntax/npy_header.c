#include "schema/syntax/npy_header.h"

#include "base/choice.h"
#include "schema/field_tree.h"
#include "schema/syntax/python_string.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MAX_AXES = 64, MAX_FIELDS = 2 * MAX_LEAVES };

typedef struct {
    Arena *scratch;
    const char *file, *at, *end;
    bool is_utf8;
    size_t fields; /* met so far, at any depth */
    Error *err;
} NpyParser;

typedef struct {
    uint64_t axes[MAX_AXES];
    size_t count;
} NpyShape;

/* A field, and the bytes that all its elements take. */
typedef struct {
    Field field;
    uint64_t size;
    bool is_void;
} DtypeMember;

#define refuse(parser, ...) fail((parser)->err, ERROR_DATA, __VA_ARGS__)

static bool expected(NpyParser *parser, const char *what)
{
    return refuse(parser, "byte %td of the NPY header: expected %s, not %s", parser->at - parser->file, what,
                  excerpt(parser->at, MIN(parser->end - parser->at, 24)).text);
}

/* Moves past blanks, and says whether `word` comes next. */
static bool is_next(NpyParser *parser, const char *word)
{
    while (parser->at < parser->end && isspace((unsigned char)*parser->at))
        parser->at++;
    return (size_t)(parser->end - parser->at) >= strlen(word) && memcmp(parser->at, word, strlen(word)) == 0;
}

static bool take(NpyParser *parser, const char *word)
{
    bool found = is_next(parser, word);
    parser->at += found ? strlen(word) : 0;
    return found;
}

static bool require(NpyParser *parser, const char *word)
{
    return take(parser, word) || expected(parser, quoted(word).text);
}

/* Moves past the comma after an item. The last item before `close` may have none. */
static bool end_item(NpyParser *parser, const char *close)
{
    return is_next(parser, close) || require(parser, ",");
}

static bool end_tuple(NpyParser *parser)
{
    take(parser, ",");
    return require(parser, ")");
}

static bool read_string(NpyParser *parser, const char **text)
{
    take(parser, "u"); /* as Python 2 wrote it */
    *text = is_next(parser, "'") || is_next(parser, "\"")
                ? python_string_read(parser->scratch, &parser->at, parser->end, parser->is_utf8)
                : NULL;
    return *text || expected(parser, "a string with no NUL");
}

static bool read_axis(NpyParser *parser, NpyShape *shape)
{
    if (shape->count == MAX_AXES)
        return refuse(parser, "a shape passes the limit of %d axes", MAX_AXES);
    is_next(parser, "");
    const char *digit = parser->at;
    uint64_t length = 0;
    for (; digit < parser->end && isdigit((unsigned char)*digit) && length <= INT64_MAX / 10; digit++)
        length = length * 10 + (uint64_t)(*digit - '0');
    if (digit == parser->at || length > INT64_MAX)
        return expected(parser, "the length of an axis");
    parser->at = digit;
    take(parser, "L"); /* as Python 2 wrote it */
    shape->axes[shape->count++] = length;
    return true;
}

static bool read_shape(NpyParser *parser, NpyShape *shape)
{
    shape->count = 0;
    if (!take(parser, "("))
        return read_axis(parser, shape);
    while (!take(parser, ")"))
        if (!read_axis(parser, shape) || !end_item(parser, ")"))
            return false;
    return true;
}

static bool check_size(NpyParser *parser, const DtypeMember *member, uint64_t size)
{
    if (!size)
        return refuse(parser, "field %s has no bytes", quoted(member->field.name).text);
    return size <= MAX_RECORD_BYTES || refuse(parser, "field %s takes the record past the limit of %d MiB",
                                              quoted(member->field.name).text, MAX_RECORD_BYTES >> 20);
}

/* Makes the member an array, or a longer one, by the axes from `first` on. */
static bool repeat(NpyParser *parser, DtypeMember *member, const NpyShape *shape, size_t first)
{
    Field *field = &member->field;
    for (const uint64_t *axis = shape->axes + first; axis < shape->axes + shape->count; axis++) {
        if (!check_size(parser, member, *axis) || !check_size(parser, member, member->size *= *axis))
            return false;
        field->count = field_element_count(field) * (uint32_t)*axis;
        if (!field->fields && field->type == TYPE_CHAR)
            field->text_size = (uint32_t)(member->size / field->count);
    }
    return true;
}

static bool refuse_type(NpyParser *parser, const Field *field, const char *type, char kind)
{
    static const struct {
        char kind;
        const char *reason;
    } reasons[] = {
        {'O', "Python objects, which have no record layout; save numbers or bytes"},
        {'U', "unicode strings, which seam does not read; save them as bytes, with np.char.encode"},
        {'c', "complex numbers, which seam does not read; save the real and imaginary parts as floats"},
        {'m', "timedelta64, which seam does not read; save seconds, by dividing by np.timedelta64(1, 's')"},
        {'M', "datetime64 in a unit other than D, s, ms, us and ns; change it with astype('datetime64[s]')"},
        {'f', "floats of a size that seam does not read; change them with astype('f8')"},
    };
    const char *reason = "a type that seam does not know";
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        reason = reasons[i].kind == kind ? reasons[i].reason : reason;
    return refuse(parser, "field %s is %s: %s", quoted(field->name).text, quoted(type).text, reason);
}

/* Reads '<f8', '|S5' or '>M8[ms]'. */
static bool read_scalar(NpyParser *parser, DtypeMember *member)
{
    Field *field = &member->field;
    const char *type;
    if (!read_string(parser, &type))
        return false;
    const char *code = type + (*type && strchr("<>|=", *type));
    field->big_endian = *type == '>';
    if ((*code == 'S' || *code == 'V') && code[1] && !code[1 + strspn(code + 1, "0123456789")]) {
        member->size = strtoull(code + 1, NULL, 10); /* saturates */
        member->is_void = *code == 'V';
        field->type = member->is_void ? TYPE_U8 : TYPE_CHAR;
        field->keeps_nuls = !member->is_void;
        field->count = (uint32_t)member->size;
        return check_size(parser, member, member->size);
    }
    int unit = choice_find(NPY_TIMES, code), scalar = unit < 0 ? choice_find(NPY_SCALARS, code) : TYPE_I64;
    if (scalar < 0 || scalar == TYPE_BF16)
        return refuse_type(parser, field, type, *code);
    field->type = (ScalarType)scalar;
    field->unit = (TimeUnit)(UNIT_D + unit);
    field->has_nat = unit >= 0;
    member->size = type_size(field->type);
    return true;
}

static bool read_descr(NpyParser *parser, DtypeMember *member, int depth);

/* Reads the rest of (..., descr) or (..., descr, shape). */
static bool read_shaped(NpyParser *parser, DtypeMember *member, int depth)
{
    NpyShape shape = {.count = 0};
    return read_descr(parser, member, depth) && end_item(parser, ")") &&
           (is_next(parser, ")") || read_shape(parser, &shape)) && end_tuple(parser) &&
           repeat(parser, member, &shape, 0);
}

/* Reads 'name' or ('title', 'name'). */
static bool read_name(NpyParser *parser, const char **name)
{
    if (!take(parser, "("))
        return read_string(parser, name);
    const char *title;
    return read_string(parser, &title) && require(parser, ",") && read_string(parser, name) && end_tuple(parser);
}

/* Points each field at `record` as its parent. Call it only once `record` has its final address. */
static void adopt_fields(Field *record)
{
    for (size_t i = 0; record->fields && i < record->field_count; i++)
        record->fields[i].parent = record;
}

/* Reads the rest of a list of members. They lie end to end, and void members with no name are padding. */
static bool read_record(NpyParser *parser, DtypeMember *whole, int depth)
{
    Field *record = &whole->field;
    while (!take(parser, "]")) {
        DtypeMember member = {.field = {.has_offset = true, .offset = (uint32_t)whole->size}};
        if (++parser->fields > MAX_FIELDS)
            return refuse(parser, "the dtype passes the limit of %d fields", MAX_FIELDS);
        if (!require(parser, "(") || !read_name(parser, &member.field.name) || !require(parser, ",") ||
            !read_shaped(parser, &member, depth + 1) || !check_size(parser, &member, whole->size += member.size) ||
            !end_item(parser, "]"))
            return false;
        if (*member.field.name || !member.is_void)
            *ARENA_PUSH(parser->scratch, record->fields, record->field_count) = member.field;
    }
    for (size_t i = 0; i < record->field_count; i++)
        adopt_fields(&record->fields[i]);
    record->packed = true;
    record->size = (uint32_t)whole->size;
    return record->field_count || refuse(parser, "a record of the dtype has no fields");
}

static bool read_descr(NpyParser *parser, DtypeMember *member, int depth)
{
    if (!is_next(parser, "[") && !is_next(parser, "("))
        return read_scalar(parser, member);
    if (depth > MAX_DEPTH)
        return refuse(parser, "the dtype is nested past the limit of %d levels", MAX_DEPTH);
    return *parser->at++ == '[' ? read_record(parser, member, depth) : read_shaped(parser, member, depth + 1);
}

typedef struct {
    DtypeMember value;
    const char *descr, *descr_end;
    bool is_fortran;
    NpyShape shape;
} Dictionary;

static bool read_value(NpyParser *parser, int key, Dictionary *found)
{
    if (key == 0) {
        found->descr = parser->at;
        bool is_read = read_descr(parser, &found->value, 1);
        found->descr_end = parser->at;
        return is_read;
    }
    if (key == 1)
        return (found->is_fortran = take(parser, "True")) || require(parser, "False");
    return read_shape(parser, &found->shape);
}

static bool read_dictionary(NpyParser *parser, Dictionary *found)
{
    static const char keys[] = "descr|fortran_order|shape";
    unsigned seen = 0;
    if (!require(parser, "{"))
        return false;
    while (!take(parser, "}")) {
        const char *name;
        if (!read_string(parser, &name) || !require(parser, ":"))
            return false;
        int key = choice_find(keys, name);
        if (key < 0 || seen & 1u << key)
            return refuse(parser, "the key %s of the NPY header is %s", quoted(name).text,
                          key < 0 ? "unknown" : "repeated");
        seen |= 1u << key;
        is_next(parser, "");
        if (!read_value(parser, key, found) || !end_item(parser, "}"))
            return false;
    }
    if (seen != 7)
        return refuse(parser, "the NPY header lacks one of descr, fortran_order and shape");
    is_next(parser, "");
    return parser->at == parser->end || expected(parser, "its end");
}

static bool describe(Arena *arena, NpyParser *parser, Dictionary *found, NpyHeader *header)
{
    const NpyShape *shape = &found->shape;
    size_t long_axes = 0;
    header->type =
        (NpyType){arena_copy(arena, found->descr, (size_t)(found->descr_end - found->descr)), "", parser->is_utf8};
    for (size_t i = 0; i < shape->count; i++) {
        long_axes += shape->axes[i] > 1;
        if (i)
            header->type.axes = arena_printf(arena, "%s%s %llu", header->type.axes, i > 1 ? "," : "",
                                             (unsigned long long)shape->axes[i]);
    }
    if (found->is_fortran && long_axes > 1)
        return refuse(parser, "the array is in Fortran order, so the values of a record do not lie together; save "
                              "np.ascontiguousarray(array)");
    if (!repeat(parser, &found->value, shape, 1))
        return false;
    header->rows = shape->count ? shape->axes[0] : 1;
    if (header->rows > INT64_MAX / found->value.size)
        return refuse(parser, "the shape is larger than any file");
    Field *value = &found->value.field, outer = {.fields = value, .field_count = 1};
    header->is_plain = !value->fields;
    Field *top = value->fields && !value->count ? value : &outer;
    adopt_fields(value);
    adopt_fields(top);
    return field_tree_flatten(arena, parser->scratch, top, &header->layout, &(BadField){0}, parser->err);
}

static bool fail_cut_short(size_t size, Error *err)
{
    return fail(err, ERROR_DATA, "the file ends at byte %zu, inside its NPY header", size);
}

bool npy_header_size(const uint8_t *bytes, size_t size, size_t *header_size, Error *err)
{
    if (!size)
        return fail(err, ERROR_DATA, "the file is empty, so it has no NPY header");
    if (size >= 4 && memcmp(bytes, "PK\3\4", 4) == 0)
        return fail(err, ERROR_DATA, "this is a zip archive, as .npz files are, not one NPY array; unzip it first");
    if (memcmp(bytes, NPY_MAGIC, MIN(size, strlen(NPY_MAGIC))) != 0)
        return fail(err, ERROR_DATA, "this is not an NPY file: it starts with %s; say what it is with --from",
                    excerpt((const char *)bytes, MIN(size, NPY_PREFIX_BYTES)).text);
    if (size < NPY_PREFIX_BYTES)
        return fail_cut_short(size, err);
    const uint8_t *version = bytes + strlen(NPY_MAGIC);
    if (version[0] < 1 || version[0] > 3 || version[1])
        return fail(err, ERROR_DATA, "this is version %d.%d of NPY; seam reads 1.0, 2.0 and 3.0", version[0],
                    version[1]);
    size_t length = 0;
    for (const uint8_t *byte = bytes + npy_prefix_size(*version) - 1; byte > version + 1; byte--)
        length = length << 8 | *byte;
    *header_size = npy_prefix_size(*version) + length;
    return *header_size <= MAX_NPY_HEADER_BYTES ||
           fail(err, ERROR_DATA, "the NPY header passes the limit of %d MiB", MAX_NPY_HEADER_BYTES >> 20);
}

bool npy_header_parse(Arena *arena, const uint8_t *bytes, size_t size, NpyHeader *header, Error *err)
{
    size_t header_size;
    if (!npy_header_size(bytes, size, &header_size, err))
        return false;
    if (size < header_size)
        return fail_cut_short(size, err);
    *header = (NpyHeader){.layout = {.header_bytes = header_size, .format = "npy"}};
    Arena scratch = {.exhausted = arena->exhausted};
    const char *file = (const char *)bytes;
    uint8_t version = bytes[strlen(NPY_MAGIC)];
    NpyParser parser = {&scratch, file, file + npy_prefix_size(version), file + header_size, version == 3, 0, err};
    Dictionary found = {.value.field.name = NPY_PLAIN_NAME};
    bool ok = read_dictionary(&parser, &found) && describe(arena, &parser, &found, header);
    arena_free(&scratch);
    if (!ok)
        err->kind = ERROR_DATA; /* field_tree_flatten gives ERROR_USAGE, as for a schema */
    return ok;
}
