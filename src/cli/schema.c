/* `schema`: prints a layout, which is given or else inferred from a file. */
#include "cli/commands.h"

#include "base/utf8.h"
#include "formats/columnar/describe.h"
#include "formats/formats.h"
#include "formats/input.h"
#include "io/path.h"
#include "plan/plan.h"
#include "schema/field_index.h"
#include "schema/syntax/schema.h"

#include <sys/stat.h>
#include <unistd.h>

/* Where the name does not tell, a schema starts with a brace; a pipe, which cannot be looked into, is taken for one. */
static bool is_data(const Request *request, const char *path)
{
    if (request->input.format || path_is_standard(path) || path_compression(path) ||
        format_of_path(path) == format_find("jsonl"))
        return true;

    char start[256] = "";
    peek_at_file(path, start, sizeof start - 1);
    char first = start[strspn(start, UTF8_BOM " \t\r\n")];
    return first != '{' && (format_of_path(path) || (first && !path_ends_in(path, strlen(path), ".json")));
}

static bool drop_unnamed(Arena *arena, Layout *layout, Error *err)
{
    Layout all = *layout;
    FieldIndex index = field_index_make(arena, all.leaves, all.leaf_count);
    size_t first_dropped = 0;
    layout->leaves = ARENA_NEW(arena, Leaf, all.leaf_count);
    layout->leaf_count = 0;
    for (size_t i = 0, found; i < all.leaf_count; i++) {
        if (*all.leaves[i].name && field_find_leaf(&index, all.leaves[i].name, &found) == FIELD_FOUND)
            layout->leaves[layout->leaf_count++] = all.leaves[i];
        else if (!first_dropped)
            first_dropped = i + 1;
    }
    if (!layout->leaf_count)
        return fail(err, ERROR_DATA, "no column has a name of its own, which a schema needs; see --no-header");
    if (first_dropped)
        print_note(arena_printf(arena, "columns with empty or repeated names are left out: %zu, from column %zu on",
                                all.leaf_count - layout->leaf_count, first_dropped));
    return true;
}

static bool check_names_suit_json(const Layout *layout, Error *err)
{
    for (const Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (!utf8_is_valid(leaf->name))
            return fail(err, ERROR_DATA, "the name %s is not UTF-8, as JSON needs; see --encoding",
                        quoted(leaf->name).text);
    return true;
}

static bool infer(Arena *arena, Options *options, Layout *layout, Error *err)
{
    Request *request = &options->job.request;
    SchemaForm form = options->schema_form;
    Reader *reader = NULL;
    bool ok = resolve_options(arena, &options->job, err) &&
              input_open(arena, &request->input, (NameList){0}, (KeyNames){0}, &reader, err);
    FlawLog flaw_log = flaw_log_make(&request->input);
    if (ok)
        reader->flaw_log = &flaw_log;
    ok = ok && (reader->infer_types
                    ? reader->infer_types(reader, err)
                    : fail(err, ERROR_USAGE, "schema cannot infer a layout from %s", request->input.format->title));
    if (ok) {
        *layout = reader->fields;
        print_note(reader->note);
        print_flaws(arena, &flaw_log);
    }
    ok = ok && (form != SCHEMA_JSON || check_names_suit_json(layout, err));
    if (reader)
        reader->close(reader);
    if (!ok || request->input.format->is_binary)
        return ok && (form != SCHEMA_JSON || drop_unnamed(arena, layout, err));
    layout->format = request->input.format->name;
    if (request->input.format->is_columnar && form == SCHEMA_TABLE)
        return true;
    const char *unread = request->input.format->is_columnar ? columnar_name_types(layout) : NULL;
    if (unread)
        print_note(arena_printf(arena, "columns that seam cannot read are left out, such as %s", quoted(unread).text));
    for (Leaf *leaf = layout->leaves; leaf < layout->leaves + layout->leaf_count; leaf++)
        if (leaf->type == TYPE_CHAR && form != SCHEMA_C && form != SCHEMA_NUMPY)
            *leaf = (Leaf){.name = leaf->name, .type = TYPE_STRING};
    return (form == SCHEMA_TABLE || drop_unnamed(arena, layout, err)) &&
           (layout_arrange_as_c(layout) ||
            fail(err, ERROR_DATA, "the longest cells would make a record of more than %d MiB", MAX_RECORD_BYTES >> 20));
}

static bool print(Arena *arena, const Layout *layout, SchemaForm form, Error *err)
{
    if (form == SCHEMA_JSON) /* JSON has no escape for a stray byte, which a terminal may take as a control */
        return (!isatty(STDOUT_FILENO) || check_names_suit_json(layout, err)) && schema_print_json(layout, stdout, err);
    if (form != SCHEMA_TABLE)
        return (form == SCHEMA_C ? schema_print_c : schema_print_numpy)(arena, layout, stdout, err);
    if (layout->leaf_count && layout->leaves->stored)
        columnar_print_types(layout, stdout);
    else
        schema_print_table(arena, layout, stdout);
    return true;
}

bool run_schema(Arena *arena, Options *options, Error *err)
{
    NameList paths = options->job.request.input.paths;
    size_t layouts = !!options->job.request.input.schema_name + !!options->job.request.input.types, data = 0;
    for (size_t i = 0; i < paths.count; i++)
        data += is_data(&options->job.request, paths.names[i]);
    if (!layouts && data == paths.count && (data || !isatty(STDIN_FILENO))) {
        Layout layout;
        return infer(arena, options, &layout, err) && print(arena, &layout, options->schema_form, err);
    }
    if (layouts + paths.count != 1)
        return fail(err, ERROR_USAGE,
                    "schema takes one layout: a JSON file, a built-in one's name, or -t; or else files of data");
    if (paths.count)
        options->job.request.input.schema_name = paths.names[0];
    if (resolve_schema(arena, &options->job.request.input, err))
        return print(arena, options->job.request.input.schema, options->schema_form, err);
    struct stat status;
    if (paths.count && stat(paths.names[0], &status) == 0 && S_ISFIFO(status.st_mode))
        error_append(err, "; to infer a schema from this pipe, add --from");
    return false;
}
