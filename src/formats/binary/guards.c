#include "formats/binary/guards.h"

#include "base/utf8.h"
#include "schema/syntax/wav_header.h"

#include <ctype.h>
#include <sys/param.h>

static bool is_all_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (iscntrl(bytes[i]) && !isspace(bytes[i]))
            return false;
    return true;
}

bool binary_seems_text(const Layout *layout, const uint8_t *bytes, size_t size)
{
    size = MIN(size, TEXT_PROOF_BYTES);
    if (!is_all_text(bytes, size))
        return false;
    size_t chars = 0;
    while (chars < layout->leaf_count && layout->leaves[chars].type == TYPE_CHAR)
        chars++;
    return chars < layout->leaf_count && (size == TEXT_PROOF_BYTES || memchr(bytes, '\n', size));
}

static bool starts_with_field_name(const Layout *layout, const uint8_t *bytes, size_t size)
{
    char line[TEXT_PROOF_BYTES + 1] = "";
    memcpy(line, bytes, MIN(size, TEXT_PROOF_BYTES));
    const char *cell = strtok_r(line + strspn(line, UTF8_BOM), "\",;|\t\r\n", &(char *){NULL});
    for (size_t i = 0; cell && i < layout->leaf_count; i++)
        if (strcmp(cell, layout->leaves[i].name) == 0)
            return true;
    return false;
}

bool binary_check_start(const BinaryReader *reader, size_t file, const uint8_t *bytes, size_t size, Error *err)
{
    const Layout *layout = &reader->base.fields;
    const char *name = source_name(&reader->base.source, file);
    if (!reader->is_guarded)
        return true;
    if (npy_has_magic(bytes, size))
        return fail(err, ERROR_DATA, "%s: this is an NPY file, not bare records; use --from npy, or else --from bin",
                    name);
    return !binary_seems_text(layout, bytes, size) || !starts_with_field_name(layout, bytes, size) ||
           fail(err, ERROR_DATA, "%s: this is CSV text, not binary records; use --from csv, or else --from bin", name);
}

bool binary_refuse_wav(BinaryReader *reader, Error *err)
{
    const Buffer *start = &reader->partial;
    if (!reader->is_guarded)
        return true;
    while (!reader->base.source.ended && wav_bytes_wanted(start->data, start->size) > start->size)
        if (!binary_look_ahead(reader, wav_bytes_wanted(start->data, start->size), err))
            return false;
    return wav_refuse(binary_file_name(reader), start->data, start->size, err);
}

/* Many binary STL files start with "solid" too, but below 151 million triangles their count has a byte that is no
 * text. */
bool binary_refuse_ascii_stl(const BinaryReader *reader, Error *err)
{
    static const char KEYWORD[] = "solid";
    const Buffer *start = &reader->partial;
    char text[TEXT_PROOF_BYTES] = "";
    memcpy(text, start->data, MIN(start->size, sizeof text - 1));
    return strncasecmp(text + strspn(text, UTF8_BOM " \t\r\n"), KEYWORD, strlen(KEYWORD)) != 0 ||
           !is_all_text(start->data, start->size) ||
           fail(err, ERROR_DATA, "%s: this is an ASCII STL file, which has no records; export it as binary STL",
                binary_file_name(reader));
}
