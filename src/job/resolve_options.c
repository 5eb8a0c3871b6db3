/* Fills in what the command line leaves open, and refuses what contradicts itself. */
#include "job/options.h"

#include "base/choice.h"
#include "cpu/machine.h"
#include "formats/formats.h"
#include "io/path.h"
#include "io/sink.h"
#include "number/zone.h"
#include "schema/syntax/schema.h"

#include <ctype.h>
#include <stdlib.h>

/* Small enough for a header to be read quickly; the back end sets its own once it is chosen. */
enum { PLANNING_BATCH_BYTES = 64 << 10, FEW_INPUTS = 16 };

bool resolve_schema(Arena *arena, InputRequest *input, Error *err)
{
    if (input->schema_name && input->types)
        return fail(err, ERROR_USAGE, "-s and -t both give the layout; use one");
    if (input->packed && !input->types)
        return fail(err, ERROR_USAGE, "--packed goes with -t; a schema file says \"packed\": true");
    if (!input->schema_name && !input->types)
        return true;
    Layout *layout = ARENA_NEW(arena, Layout, 1);
    if (input->types ? !schema_from_types(arena, input->types, input->packed, layout, err)
                     : !schema_load(arena, input->schema_name, format_names(arena, true), layout, err))
        return false;
    if (input->header_bytes != NO_HEADER_BYTES) {
        layout->header_bytes = input->header_bytes;
        layout->header_keys = NULL;
    }
    input->schema = layout;
    return true;
}

static bool resolve_zone(Arena *arena, InputRequest *input, Error *err)
{
    if (!input->zone_name || input->zone || zone_load(arena, input->zone_name, &input->zone, err))
        return true;
    error_prepend(err, "--tz: ");
    return false;
}

static bool check_dialect(const TextOptions *text, Error *err)
{
    int thousands = text->style.thousands;
    if (text->quote != MARK_NONE &&
        (text->quote == text->separator || text->quote == text->comment || isblank(text->quote)))
        return fail(err, ERROR_USAGE, "--quote cannot be a blank, the separator or the comment mark");
    if (text->comment != MARK_NONE && text->comment == text->separator)
        return fail(err, ERROR_USAGE, "--comment cannot be the separator");
    if (text->escape != MARK_NONE && text->quote == MARK_NONE)
        return fail(err, ERROR_USAGE, "--escape acts only within quotes, so it cannot go with --quote none");
    if (text->header_rows && text->no_header)
        return fail(err, ERROR_USAGE, "--header-rows cannot go with --no-header; to ignore lines, use --skip");
    if (thousands == (text->style.decimal_comma ? ',' : '.') || isalnum(thousands))
        return fail(err, ERROR_USAGE,
                    "--thousands cannot be a digit, a letter or the decimal mark; see --decimal-comma");
    return true;
}

static bool resolve_backend(JobOptions *options, Error *err)
{
    const char *preset = getenv("SEAM_BACKEND");
    if (options->backend)
        return true;
    int index = preset && *preset ? choice_find("auto|cpu|cuda", preset) : 0;
    options->backend = BACKEND_AUTO + index;
    return index >= 0 || fail(err, ERROR_USAGE, "SEAM_BACKEND: %s is not one of auto|cpu|cuda", quoted(preset).text);
}

/* --in-place is --replace with the input as -o, so no row or column may be left out or added. */
static bool resolve_in_place(Arena *arena, JobOptions *options, Error *err)
{
    Request *request = &options->request;
    const struct {
        bool is_given;
        const char *name;
    } conflicts[] = {{request->output.only, "--only"},
                     {request->output.select.count, "--select"},
                     {request->output.where.count, "--where"},
                     {request->command.edge == EDGE_DROP, "--edge drop"},
                     {request->output.count, "--count"},
                     {request->output.row_number, "--row-number"},
                     {options->request.output.path, "-o"},
                     {request->output.format && request->output.format != request->input.format &&
                          format_is_binary(request->input.format),
                      "--to"}};
    for (size_t i = 0; i < COUNT_OF(conflicts); i++)
        if (conflicts[i].is_given)
            return fail(err, ERROR_USAGE,
                        "--in-place keeps the file's rows, columns and format, so it cannot go with %s",
                        conflicts[i].name);
    const char *path = request->input.paths.names[0];
    if (request->input.paths.count > 1 || !sink_can_replace(arena, path))
        return fail(err, ERROR_USAGE, "--in-place needs one regular file, by name; otherwise use --replace");
    if (request->input.format->is_columnar)
        return fail(err, ERROR_USAGE,
                    "--in-place is for binary records, but %s is %s; use --replace, and name it with -o too", path,
                    request->input.format->title);
    if (!format_is_binary(request->input.format))
        return fail(err, ERROR_USAGE,
                    "--in-place is for binary files, but %s is read as text; add --from bin, or use --replace -o",
                    path);
    request->command.replace = true;
    request->output.format = request->input.format;
    options->request.output.path = path;
    return true;
}

static bool check_groups(const Request *request, Error *err)
{
    return !(request->command.before || request->command.after) ||
           fail(err, ERROR_USAGE, "%s cannot go with --by: it gives one record, and each group would need its own",
                request->command.before ? "--before" : "--after");
}

static const char *member_option(const InputRequest *member)
{
    return member->role == ROLE_ZIP ? "--zip" : "--asof";
}

static bool check_members(const JobOptions *options, Error *err)
{
    const InputRequest *input = &options->request.input;
    if (input_is_zipped(input) && (input->paths.count || options->in_place))
        return fail(err, ERROR_USAGE, "--zip names all the input, so it cannot go with %s",
                    options->in_place ? "--in-place" : quoted(input->paths.names[0]).text);
    if (input_is_zipped(input) && input->text.bad_rows == BAD_ROWS_SKIP)
        return fail(err, ERROR_USAGE,
                    "--zip pairs rows by their place, so it cannot go with --bad-rows skip; use --bad-rows keep");
    if (options->in_place)
        return fail(err, ERROR_USAGE, "--in-place keeps the file's rows, columns and format, so it cannot go with %s",
                    input->every ? "--every" : "--asof");
    if (input->every && input_has_asof(input) && options->request.command.by.count)
        return fail(err, ERROR_USAGE,
                    "--every cannot go with --asof under --by, since a group's added records are out of order among "
                    "the other groups; join first, and pipe the result to --every");
    size_t standard_inputs = 0;
    for (const InputRequest *member = input->members; member < input->members + input->member_count; member++) {
        bool is_standard = !member->paths.count;
        for (size_t i = 0; i < member->paths.count; i++)
            is_standard |= path_is_standard(member->paths.names[i]);
        if ((standard_inputs += is_standard) > 1)
            return fail(err, ERROR_USAGE, "%s: only one file can be standard input", member_option(member));
    }
    return true;
}

/* Resolves each member as if it were the only input, then takes from the first what they all share. */
static bool resolve_members(Arena *arena, JobOptions *options, Error *err)
{
    InputRequest *input = &options->request.input;
    if (!input_is_zipped(input))
        input->members->paths = input->paths;
    if (!check_members(options, err))
        return false;
    JobOptions first = *options;
    bool has_text = false;
    for (InputRequest *member = input->members; member < input->members + input->member_count; member++) {
        JobOptions alone = *options;
        alone.request.input = *member;
        alone.request.input.zone = input->zone;
        alone.request.input.packed &= member->types || !member->name;
        if (!resolve_options(arena, &alone, err)) {
            if (member->name)
                error_prepend(err, "%s %s: ", member_option(member), member->name);
            return false;
        }
        *member = alone.request.input;
        has_text |= !format_is_binary(member->format);
        if (member == input->members)
            first = alone;
    }
    input->format = NULL;
    input->schema = input_is_zipped(input) ? NULL : input->members->schema;
    input->limits = first.request.input.limits;
    input->text.uses_vectors = first.request.input.text.uses_vectors;
    input->text.uses_vbmi2 = first.request.input.text.uses_vbmi2;
    for (size_t i = 0; i < input->member_count; i++) /* each input keeps its first rows while the command is planned */
        input->members[i].limits.batch_bytes = PLANNING_BATCH_BYTES / (input->member_count > FEW_INPUTS ? 4 : 1);
    options->request.output.format = first.request.output.format;
    options->backend = first.backend;
    options->note = first.note;
    return has_text || check_no_text_options(input, err);
}

bool resolve_options(Arena *arena, JobOptions *options, Error *err)
{
    Request *request = &options->request;
    if (request->output.only && request->output.select.count)
        return fail(err, ERROR_USAGE, "--only and --select both choose the columns; use one");
    if (request->output.count && request->output.schema_path)
        return fail(err, ERROR_USAGE, "--count writes no records for --schema-out to describe");
    if (options->rejects_path && request->input.text.bad_rows == BAD_ROWS_STOP)
        return fail(err, ERROR_USAGE,
                    "--rejects lists the rows that --bad-rows skip or keep has met; add one of those");
    if (request->command.by.count && !check_groups(request, err))
        return false;
    if (!resolve_zone(arena, &request->input, err))
        return false;
    if (request->input.member_count)
        return resolve_members(arena, options, err);
    if (!request->input.paths.count)
        *ARENA_PUSH(arena, request->input.paths.names, request->input.paths.count) = "-";
    bool format_is_named = request->output.format;
    const char *isa = request->settings.isa;
    request->input.text.uses_vectors = machine_has_vectors() && !(isa && strcmp(isa, "scalar") == 0);
    request->input.text.uses_vbmi2 = machine_has_vbmi2() && (!isa || strcmp(isa, "avx512") == 0);
    request->input.text.is_in_parts = options->part;
    request->input.limits.batch_rows = options->batch_rows;
    request->input.limits.batch_bytes = PLANNING_BATCH_BYTES;
    return resolve_schema(arena, &request->input, err) && resolve_input_format(&request->input, err) &&
           (!options->in_place || resolve_in_place(arena, options, err)) &&
           resolve_output_format(arena, options, err) && check_dialect(&request->input.text, err) &&
           check_same_files(arena, options, format_is_named, err) && resolve_backend(options, err);
}
