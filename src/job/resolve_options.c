/* Fills in what the command line leaves open, and refuses what contradicts itself. */
#include "cli/options.h"

#include "cpu/machine.h"
#include "io/sink.h"
#include "schema/syntax/schema.h"

#include <ctype.h>
#include <stdlib.h>

/* Small enough for a header to be read quickly; the back end sets its own once it is chosen. */
enum { PLANNING_BATCH_BYTES = 64 << 10 };

bool options_load_schema(Arena *arena, Options *options, Error *err)
{
    if (options->schema_name && options->types)
        return fail(err, ERROR_USAGE, "-s and -t both give the layout; use one");
    if (options->packed && !options->types)
        return fail(err, ERROR_USAGE, "--packed goes with -t; a schema file says \"packed\": true");
    if (!options->schema_name && !options->types)
        return true;
    Layout *layout = ARENA_NEW(arena, Layout, 1);
    if (options->types ? !schema_from_types(arena, options->types, options->packed, layout, err)
                       : !schema_load(arena, options->schema_name, layout, err))
        return false;
    if (options->header_bytes != NO_HEADER_BYTES)
        layout->header_bytes = options->header_bytes;
    options->request.schema = layout;
    return true;
}

static bool check_dialect(const CsvOptions *csv, Error *err)
{
    int thousands = csv->style.thousands;
    if (csv->quote != CSV_NONE && (csv->quote == csv->separator || csv->quote == csv->comment || isblank(csv->quote)))
        return fail(err, ERROR_USAGE, "--quote cannot be a blank, the separator or the comment mark");
    if (csv->comment != CSV_NONE && csv->comment == csv->separator)
        return fail(err, ERROR_USAGE, "--comment cannot be the separator");
    if (thousands == (csv->style.decimal_comma ? ',' : '.') || isalnum(thousands))
        return fail(err, ERROR_USAGE,
                    "--thousands cannot be a digit, a letter or the decimal mark; see --decimal-comma");
    return true;
}

static bool settle_backend(Options *options, Error *err)
{
    const char *preset = getenv("SEAM_BACKEND");
    if (options->backend || !preset || !*preset)
        return true;
    int place = choice_find("auto|cpu|cuda", preset);
    options->backend = BACKEND_AUTO + place;
    return place >= 0 || fail(err, ERROR_USAGE, "SEAM_BACKEND: %s is not one of auto|cpu|cuda", quoted(preset).text);
}

/* It is --replace with the input as -o, so nothing may be left out or added. */
static bool settle_in_place(Arena *arena, Options *options, Error *err)
{
    Request *request = &options->request;
    const struct {
        bool is_given;
        const char *name;
    } clashes[] = {{request->only, "--only"},
                   {request->select.count, "--select"},
                   {request->where.count, "--where"},
                   {request->edge == EDGE_DROP, "--edge drop"},
                   {request->count, "--count"},
                   {request->row_number, "--row-number"},
                   {options->output, "-o"},
                   {request->to && request->to != request->from && format_is_binary(request->from), "--to"}};
    for (size_t i = 0; i < COUNT_OF(clashes); i++)
        if (clashes[i].is_given)
            return fail(err, ERROR_USAGE,
                        "--in-place keeps the file's rows, columns and format, so it cannot go with %s",
                        clashes[i].name);
    const char *path = request->paths.names[0];
    if (request->paths.count > 1 || !sink_can_replace(arena, path))
        return fail(err, ERROR_USAGE, "--in-place needs one regular file, by name; otherwise use --replace");
    if (!format_is_binary(request->from))
        return fail(err, ERROR_USAGE,
                    "--in-place is for binary files, but %s is read as text; add --from bin, or use --replace -o",
                    path);
    request->replace = true;
    request->to = request->from;
    options->output = path;
    return true;
}

static bool check_groups(const Request *request, Error *err)
{
    const char *ahead = request->right ? "--right" : request->tails ? "--tails" : NULL;
    if (ahead)
        return fail(err, ERROR_USAGE, "%s cannot look ahead under --by; sort the input by group and use -k", ahead);
    return !(request->before || request->after) ||
           fail(err, ERROR_USAGE, "%s cannot go with --by: it gives one record, and each group would need its own",
                request->before ? "--before" : "--after");
}

bool options_settle(Arena *arena, Options *options, Error *err)
{
    Request *request = &options->request;
    if (request->only && request->select.count)
        return fail(err, ERROR_USAGE, "--only and --select both choose the columns; use one");
    if (request->count && request->schema_out)
        return fail(err, ERROR_USAGE, "--count writes no records for --schema-out to describe");
    if (request->by.count && !check_groups(request, err))
        return false;
    if (request->zip_names.count)
        return options_settle_zipped(arena, options, err);
    if (!request->paths.count)
        *ARENA_PUSH(arena, request->paths.names, request->paths.count) = "-";
    bool format_is_named = request->to;
    request->csv.uses_vectors = machine_has_vectors() && !(request->isa && strcmp(request->isa, "scalar") == 0);
    request->limits.batch_rows = options->batch_rows;
    request->limits.batch_bytes = PLANNING_BATCH_BYTES;
    return options_load_schema(arena, options, err) && options_settle_input(options, err) &&
           (!options->in_place || settle_in_place(arena, options, err)) && options_settle_output(arena, options, err) &&
           check_dialect(&request->csv, err) && options_check_files(arena, options, format_is_named, err) &&
           settle_backend(options, err);
}
