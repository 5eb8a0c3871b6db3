#include "schema/syntax/header_comment.h"

#include <inttypes.h>

void header_comment_print(const Layout *layout, const char *mark, FILE *out)
{
    const HeaderKeys *keys = layout->header_keys;
    if (layout->header_bytes)
        fprintf(out, "%s Records start at byte %" PRIu64 " of a file.\n", mark, layout->header_bytes);
    if (!keys)
        return;
    if (keys->header_bytes)
        fprintf(out, "%s The %s of a file says where its records start.\n", mark,
                header_number_place(keys->header_bytes).text);
    if (keys->size)
        fprintf(out, "%s The %s gives the bytes from one record to the next.\n", mark,
                header_number_place(keys->size).text);
    if (keys->fixed_records)
        fprintf(out, "%s The count of records is %" PRIu64 ".\n", mark, keys->fixed_records);
    for (size_t i = 0; i < keys->records.count; i++) {
        const HeaderNumber *count = &keys->records.items[i];
        fprintf(out, "%s %s %s counts the records", mark, i ? "If that is 0, the" : "The",
                header_number_place(count).text);
        if (count->when)
            fprintf(out, ", provided that the %s is %s", header_number_place(count->when).text,
                    header_number_text(count->when, count->when->value).text);
        fputs(".\n", out);
    }
}
