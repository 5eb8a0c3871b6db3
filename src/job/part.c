/* --part K/N. A first plan, of the whole input, shows what a part needs beside its own rows; a second reads just that.
 *
 *     neighbours | rows that start a scan | the part's own | neighbours, or the rest of its last run
 */
#include "job/part.h"

#include "batch/repeated_hours.h"
#include "batch/row_map.h"
#include "cpu/backend.h"
#include "engine/pipeline.h"
#include "io/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { MAX_PARTS = 1000000000, FIRST_STEP_BYTES = 1024, STEP_GROWTH = 4, FIRST_SEARCH_ROWS = 256 };

static const uint64_t ALL = UINT64_MAX;

typedef struct {
    Arena *arena;
    const JobOptions *options;
    const Program *program; /* planned for the whole input */
    uint64_t warm_up;       /* of that plan's passes */
    RowMap *maps;           /* one for each zipped file, or just one */
    size_t map_count;
    const RowMap *split_map; /* the map of the file whose bytes are divided among the parts */
    uint64_t limit;          /* --limit, or ALL */
    Error *err;
} Splitter;

/* Where a part lies in the split map. Row numbers are true only if rows were counted from the input's start; otherwise
 * only their differences are. */
typedef struct {
    RowMark computed; /* the first row that is computed: a scan or a window starts before the part's own rows */
    RowMark own;      /* the first row that is written */
    RowMark end;      /* the first row of the next part */
    bool has_earlier; /* another part comes before this one */
    bool has_later;   /* another part comes after this one */
} PartMarks;

static bool parse_part(const char *text, uint64_t *number, uint64_t *count, Error *err)
{
    char *end;
    *number = strtoull(text, &end, 10);
    *count = isdigit((unsigned char)*text) && *end == '/' && isdigit((unsigned char)end[1])
                 ? strtoull(end + 1, &end, 10)
                 : 0;
    return (!*end && *number < *count && *count <= MAX_PARTS) ||
           fail(err, ERROR_USAGE, "--part: %s is not K/N, with K from 0 to N - 1 and N up to %d", quoted(text).text,
                MAX_PARTS);
}

/* Refuses a file that cannot be split, and lists one that can. A missing file is left for the reader to report. */
static bool check_file(Arena *arena, const char *path, SplitFiles *files, Error *err)
{
    struct stat input;
    if (path_is_standard(path))
        return fail(err, ERROR_USAGE, "--part cannot split standard input or a pipe; name a file");
    if (stat(path, &input) != 0 || S_ISDIR(input.st_mode))
        return true;
    if (!S_ISREG(input.st_mode))
        return fail(err, ERROR_USAGE, "--part cannot split %s, which is a pipe or a device; save it as a file", path);
    if (path_compression(path))
        return fail(err, ERROR_USAGE, "--part cannot split %s, which is compressed; decompress it first", path);
    *ARENA_PUSH(arena, files->items, files->count) = (SplitFile){path, input.st_size};
    return true;
}

bool part_check_sizes(SplitFiles files, Error *err)
{
    struct stat now;
    for (size_t i = 0; i < files.count; i++)
        if (stat(files.items[i].path, &now) == 0 && now.st_size < files.items[i].size)
            return fail_shrunk(files.items[i].path, err);
    return true;
}

/* Ends "--part cannot go with ", for an option that needs the whole of a text file; NULL if there is none. */
static const char *text_conflict(const TextOptions *text)
{
    return text->encoding ? "--encoding; convert the file to UTF-8 first"
           : text->bad_rows == BAD_ROWS_SKIP
               ? "--bad-rows skip, since it counts rows without parsing them; use --bad-rows keep"
           : text->skip_last ? "--skip-last; use --limit"
                             : NULL;
}

static bool check_request(Arena *arena, const JobOptions *options, SplitFiles *files, Error *err)
{
    const Request *request = &options->request;
    const char *conflict = request->command.by.count ? "--by, whose groups reach over all the input; sort it and use -k"
                           : options->rejects_path   ? "--rejects, since the parts' lists would not join"
                           : text_conflict(&request->input.text) ? text_conflict(&request->input.text)
                                                                 : request->output.format->why_not_in_parts;
    if (request->input.every)
        conflict = "--every, since it counts rows without parsing them; write the grid to a file first";
    for (size_t i = 0; !conflict && i < request->input.member_count; i++)
        conflict = request->input.members[i].role == ROLE_ASOF
                       ? "--asof, whose file is read from its start; write the joined records to a file first"
                       : text_conflict(&request->input.members[i].text);
    if (conflict)
        return fail(err, ERROR_USAGE, "--part cannot go with %s", conflict);
    for (size_t i = 0; i < request->input.member_count; i++)
        if (!check_file(arena, request->input.members[i].paths.names[0], files, err))
            return false;
    for (size_t i = 0; i < request->input.paths.count; i++)
        if (!check_file(arena, request->input.paths.names[i], files, err))
            return false;
    return true;
}

static bool open_maps(Splitter *splitter, Reader *reader)
{
    const InputRequest *input = &splitter->options->request.input;
    splitter->map_count = reader_input_count(reader);
    splitter->split_map = splitter->maps = ARENA_NEW(splitter->arena, RowMap, splitter->map_count);
    for (size_t i = 0; i < splitter->map_count; i++) {
        if (!reader_input(reader, i)->seeker)
            return fail(splitter->err, ERROR_USAGE, "--part cannot split %s",
                        (input->member_count ? &input->members[i] : input)->format->title);
        if (!row_map_open(splitter->arena, reader_input(reader, i), &splitter->maps[i], splitter->err))
            return false;
        if (!splitter->maps[i].reader->decodes_rows)
            splitter->split_map = &splitter->maps[i];
    }
    return true;
}

static bool uses_row_numbers(const Program *program)
{
    for (size_t i = 0; i < program->count; i++)
        if (program->instructions[i].live && program->instructions[i].kind == INSTRUCTION_ROW)
            return true;
    return false;
}

/* Whether rows must be counted from the input's start. For binary records that costs nothing, so it is always done. */
static bool needs_true_numbers(const Splitter *splitter)
{
    const Program *program = splitter->program;
    return !splitter->split_map->reader->decodes_rows || splitter->map_count > 1 || splitter->limit != ALL ||
           uses_row_numbers(program) || (program->boundaries && uses_row_numbers(program->boundaries));
}

/* Moves `mark` back by `rows`, or to the first row. */
static bool step_back(const Splitter *splitter, RowMark *mark, uint64_t rows)
{
    RowMark from = *mark;
    for (uint64_t step = FIRST_STEP_BYTES; from.byte && mark->row - from.row < rows; step *= STEP_GROWTH) {
        uint64_t byte = from.byte > step ? from.byte - step : 0;
        if (!row_map_align(splitter->split_map, &byte, from.byte, splitter->err))
            return false;
        RowMark passed = {byte, 0};
        if (!row_map_walk(splitter->split_map, &passed, (RowMark){from.byte, ALL}, splitter->err))
            return false;
        from = (RowMark){byte, from.row - passed.row};
    }
    RowMark goal = {mark->byte, mark->row - from.row < rows ? from.row : mark->row - rows};
    *mark = from;
    return row_map_walk(splitter->split_map, mark, goal, splitter->err);
}

/* Limits each input of `reader` to the rows from `first` to `end`, which are in the split map. `share` is about what
 * fraction of the input will be read. */
static bool narrow_reader(const Splitter *splitter, Reader *reader, RowMark first, RowMark end, double share)
{
    for (size_t i = 0; i < splitter->map_count; i++) {
        const RowMap *map = &splitter->maps[i];
        RowMark own_first = map == splitter->split_map ? first : (RowMark){0}, own_end = end;
        if (map != splitter->split_map && !row_map_walk(map, &own_first, (RowMark){ALL, first.row}, splitter->err))
            return false;
        if (map != splitter->split_map && end.byte != ALL) {
            own_end = own_first;
            if (!row_map_walk(map, &own_end, (RowMark){ALL, end.row}, splitter->err))
                return false;
        }
        if (!row_map_narrow(map, reader_input(reader, i), own_first, own_end, splitter->err))
            return false;
        reader_input(reader, i)->source.expected_bytes = 1 + (uint64_t)(share * (double)map->bytes);
    }
    if (reader->join)
        reader->next_row = first.row;
    return true;
}

/* Plans the command again, for just the rows within `marks`, their neighbours, and `lead` rows before those. */
static bool plan_with_lead(const Splitter *splitter, Request *request, PartMarks marks, uint64_t lead, Plan *plan)
{
    const Program *program = splitter->program;
    RowMark first = marks.computed, end = marks.end;
    bool stops = marks.has_later && program->folding != FOLDING_BY_RUN;
    uint64_t last_neighbour = MIN(end.row + program->reach_after, splitter->limit);
    /* A dropped row is counted by the part that owns the next record, which must therefore read from the one before. */
    size_t rows_before = MAX(program->reach_before, request->input.text.bad_rows != BAD_ROWS_STOP);
    if (!step_back(splitter, &first, rows_before + lead) ||
        (stops && !row_map_walk(splitter->split_map, &end, (RowMark){ALL, last_neighbour}, splitter->err)))
        return false;
    uint64_t zero =
        first.byte ? 0 : first.row; /* makes the input's first row number 0, even if rows were not counted */
    request->settings.part_range = (PartRange){.has_earlier = marks.has_earlier,
                                               .has_later = marks.has_later,
                                               .first_read = first.row - zero,
                                               .first_computed = marks.computed.row - zero,
                                               .first_own = marks.own.row - zero,
                                               .end = marks.end.row - zero,
                                               .neighbours_after = end.row - marks.end.row};
    double share = (double)(end.byte - first.byte) / (double)MAX(splitter->split_map->bytes, 1);
    end.byte = stops ? end.byte : ALL;
    return plan_open(splitter->arena, request, plan, splitter->err) &&
           narrow_reader(splitter, plan->job.reader, first, end, share);
}

/* Whether the plan's first rows have a local time that occurs twice, and too few rows before it to tell which is meant.
 * This uses up the plan's reader. A bad row is left for the run to meet. */
static bool starts_in_repeated_hour(const Plan *plan, bool *is_within, Error *err)
{
    Reader *reader = plan->job.reader;
    Batch batch = {0};
    Error problem = {0};
    reader->limits.batch_rows = 0;
    if (reader->next_chunk(reader, &batch, &problem) && (!reader->fetch || reader->fetch(reader, &batch, &problem)) &&
        (!reader->stitch || reader->stitch(reader, &batch, &problem)) && reader->decode)
        reader->decode(reader, &batch, &problem);
    repeated_hours_resolve(reader->repeated_hours, &batch, plan->job.part_range.first_read, &problem);
    batch_free(&batch);
    *is_within = reader->repeated_hours->lacks_earlier_rows;
    return problem.kind != ERROR_SYSTEM || fail(err, ERROR_SYSTEM, "%s", problem.message);
}

/* As `plan_with_lead`, with a lead that reaches back to before a repeated hour in which the rows would start. */
static bool plan_within(const Splitter *splitter, Request *request, PartMarks marks, Plan *plan)
{
    uint64_t lead = 0;
    for (bool is_within = true; is_within; lead += is_within ? MAX(lead, FIRST_SEARCH_ROWS) : 0) {
        if (!plan_with_lead(splitter, request, marks, lead, plan))
            return false;
        if (!plan->job.reader->repeated_hours || !plan->job.part_range.first_read)
            return true;
        bool is_known = starts_in_repeated_hour(plan, &is_within, splitter->err);
        plan_close(plan);
        *plan = (Plan){0};
        if (!is_known)
            return false;
    }
    return plan_with_lead(splitter, request, marks, lead, plan);
}

/* Counts the rows from `first` to `end` at which a scan restarts. */
static bool count_restarts(const Splitter *splitter, RowMark first, RowMark end, uint64_t *count)
{
    Request request = splitter->options->request;
    request.settings.counts_restarts = true;
    Plan plan = {0};
    Backend *backend = NULL;
    Totals totals = {0};
    bool ok = plan_within(splitter, &request, (PartMarks){first, first, end, true, true}, &plan) &&
              cpu_backend_open(splitter->arena, plan.job.program, splitter->options->request.settings.isa, &backend,
                               splitter->err);
    if (ok && splitter->options->threads)
        backend->threads = (unsigned)splitter->options->threads;
    ok = ok && pipeline_run(&plan.job, backend, &(Sink){.fd = -1}, NULL, &totals, splitter->err);
    if (backend)
        backend->close(backend);
    plan_close(&plan);
    *count = totals.rows_kept;
    return ok;
}

/* Moves `mark` back to the start of its run, or a little further. */
static bool find_restart(const Splitter *splitter, RowMark *mark)
{
    for (uint64_t rows = FIRST_SEARCH_ROWS, restarts = 0; mark->byte && !restarts; rows *= 2) {
        RowMark end = *mark;
        if (!step_back(splitter, mark, rows) || !count_restarts(splitter, *mark, end, &restarts))
            return false;
    }
    return true;
}

/* Finds where part `number` of `count` lies: the rows that start in its equal share of the bytes. */
static bool find_marks(const Splitter *splitter, uint64_t number, uint64_t count, PartMarks *marks)
{
    const uint64_t UNCOUNTED = 1ULL << 62;
    const Request *request = &splitter->options->request;
    const RowMap *split_map = splitter->split_map;
    Error *err = splitter->err;
    bool by_run = splitter->program->folding == FOLDING_BY_RUN,
         scans = (!by_run && splitter->program->fold_count) || splitter->warm_up == ALL_EARLIER_ROWS;
    bool restarts = !splitter->warm_up && request->command.kind->folds_restart_at_runs &&
                    (request->command.keys.count || request->command.when.count);
    bool counts = needs_true_numbers(splitter) || (scans && !restarts) || splitter->warm_up;
    RowMark last = {splitter->limit == ALL ? split_map->bytes : 0, 0};
    if (!row_map_walk(split_map, &last, (RowMark){ALL, splitter->limit}, err))
        return false;
    uint64_t start = (uint64_t)((unsigned __int128)last.byte * number / count),
             end = (uint64_t)((unsigned __int128)last.byte * (number + 1) / count);
    start = MIN(row_map_find_cut(split_map, start), last.byte);
    end = MIN(row_map_find_cut(split_map, end), last.byte);
    *marks = (PartMarks){.has_earlier = number, .has_later = number + 1 < count};
    if (!counts) {
        marks->own = (RowMark){start, UNCOUNTED};
        if (!row_map_align(split_map, &end, split_map->bytes, err) ||
            !row_map_align(split_map, &marks->own.byte, end, err))
            return false;
    } else if (!row_map_walk(split_map, &marks->own, (RowMark){start, ALL}, err)) {
        return false;
    }
    /* Where the bytes alone say when to stop, the part's own rows need no counting, unless bad ones are counted. */
    bool counts_own = marks->has_later && (counts || by_run || request->input.text.bad_rows != BAD_ROWS_STOP);
    marks->end = counts_own ? marks->own : (RowMark){end, marks->own.row};
    marks->computed = scans && !restarts ? (RowMark){0} : marks->own;
    return row_map_walk(split_map, &marks->end, (RowMark){end, ALL}, err) &&
           (scans ? find_restart(splitter, &marks->computed)
                  : step_back(splitter, &marks->computed, splitter->warm_up));
}

bool part_open(Arena *arena, JobOptions *options, SplitFiles *files, Plan *plan, Error *err)
{
    uint64_t number, count;
    Request *request = &options->request;
    request->settings.may_suggest_by = false;
    if (!parse_part(options->part, &number, &count, err) || !check_request(arena, options, files, err) ||
        !plan_open(arena, request, plan, err))
        return false;
    if (!plan->job.reader->fields.leaf_count)
        return true;
    if (plan->job.earlier_count)
        return fail(err, ERROR_USAGE,
                    "--part cannot go with bfill, interp or a whole run's aggregate for each record, since they look "
                    "ahead without bound; give each job a file of its own");
    Plan whole_plan = *plan;
    *plan = (Plan){0};
    Splitter splitter = {
        arena,     options, whole_plan.job.program, whole_plan.job.passes.warm_up, .limit = request->input.limits.limit,
        .err = err};
    PartMarks marks;
    bool ok = open_maps(&splitter, whole_plan.job.reader) && find_marks(&splitter, number, count, &marks) &&
              plan_within(&splitter, request, marks, plan);
    plan_close(&whole_plan);
    return ok;
}
