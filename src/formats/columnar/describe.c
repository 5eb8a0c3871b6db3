#include "formats/columnar/describe.h"

#include "base/utf8.h"
#include "formats/columnar/field.h"

#include <sys/param.h>

void columnar_print_types(const Layout *fields, FILE *out)
{
    const Leaf *end = fields->leaves + fields->leaf_count;
    size_t width = strlen("type");
    for (const Leaf *leaf = fields->leaves; leaf < end; leaf++)
        width = MAX(width, strlen(column_type_title(leaf->stored->type).text));
    fprintf(out, "%-*s  name\n", (int)width, "type");
    for (const Leaf *leaf = fields->leaves; leaf < end; leaf++) {
        TypeTitle title = column_type_title(leaf->stored->type);
        utf8_print(title.text, out);
        fprintf(out, "%*s  ", (int)(width - strlen(title.text)), "");
        utf8_print(leaf->name, out);
        fputs(leaf->stored->type->kind == COLUMN_UNSUPPORTED ? " (cannot be read)\n" : "\n", out);
    }
    fprintf(out, "format %s\n", fields->format);
}

const char *columnar_name_types(Layout *fields)
{
    const char *first_dropped = NULL;
    size_t count = 0;
    for (size_t i = 0; i < fields->leaf_count; i++) {
        Leaf leaf = fields->leaves[i];
        if (leaf.type == TYPE_NUMBER)
            leaf = (Leaf){.name = leaf.name, .type = TYPE_F64, .size = sizeof(F64)};
        if (fields->leaves[i].stored->type->kind != COLUMN_UNSUPPORTED)
            fields->leaves[count++] = leaf;
        else if (!first_dropped)
            first_dropped = leaf.name;
    }
    fields->leaf_count = count;
    return first_dropped;
}
