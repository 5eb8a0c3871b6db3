#include "formats/text/flaw_log.h"

#include "formats/text/formula_guard.h"
#include "kernels/text/cell_text.h"

#include <inttypes.h>

FlawLog flaw_log_make(const InputRequest *input)
{
    return (FlawLog){.drop_option = option_to_drop_header(input), .end = input->limits.limit};
}

bool flaw_log_list_in(FlawLog *log, Sink *rejects, bool guards_formulas, Error *err)
{
    static const char header[] = "file,line,reason,text\n";
    log->rejects = rejects;
    log->guards_formulas = guards_formulas;
    return sink_write(rejects, header, strlen(header), err);
}

static void make_report(const Batch *batch, const Flaw *flaw, FlawReport *report)
{
    char *reason = report->reason;
    size_t size = sizeof report->reason;
    Excerpt cell =
        excerpt(flaw->cell.length ? (const char *)batch->text.data + flaw->cell.offset : "", flaw->cell.length);
    report->reader = flaw->reader;
    report->place = (SourcePosition){flaw->file, flaw->line};
    switch (flaw->kind) {
    case FLAW_CELL_COUNT:
        snprintf(reason, size, "the row has %u cell%s, not %u", flaw->cells, flaw->cells == 1 ? "" : "s",
                 flaw->columns);
        break;
    case FLAW_BAD_CELL:
        snprintf(reason, size, "column %s: %s cannot be read as %s", quoted(flaw->column).text, cell.text,
                 flaw->expected);
        break;
    case FLAW_BAD_SYNTAX:
        snprintf(reason, size, "%s", flaw->problem);
        break;
    case FLAW_REPEATED_HEADER:
        snprintf(reason, size, "the row repeats the header");
        break;
    case FLAW_TOTAL_ROW:
        snprintf(reason, size, "the last row looks like a total; to leave it out, use --skip-last %" PRIu64,
                 flaw->last_lines);
        break;
    case FLAW_HOLE:
        snprintf(reason, size, "a blank row is skipped");
        break;
    case FLAW_PADDED_CELL:
        snprintf(reason, size, "column %s: the blanks round %s are part of its text", quoted(flaw->column).text,
                 cell.text);
        break;
    }
}

static void keep_first(const Batch *batch, const Flaw *flaw, FlawReport *first)
{
    if (!first->reader)
        make_report(batch, flaw, first);
}

/* Whatever the input's dialect, the list is plain CSV. */
static bool list_reject(FlawLog *log, const Batch *batch, const Flaw *flaw, Error *err)
{
    static const TextStyle style = {.dialect = {',', '"', MARK_NONE, '\n', MARK_NONE, false}};
    FlawReport report;
    make_report(batch, flaw, &report);
    char line[VALUE_TEXT_MAX];
    const STRING cells[] = {{(const U8 *)flaw->file_name, strlen(flaw->file_name)},
                            text_between(line, print_value(line, TYPE_U64, &flaw->line)),
                            {(const U8 *)report.reason, strlen(report.reason)},
                            {batch->text.data + flaw->text.offset, flaw->text.length}};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        if (!buffer_reserve(&log->lines, 2 * cells[i].length + GUARD_BYTES + 1, err))
            return false;
        char *start = (char *)log->lines.data + log->lines.size;
        char *end = log->guards_formulas
                        ? put_guarded(&style, cells[i], false, start)
                        : put_cell_value(&style.dialect, start, (const char *)cells[i].bytes, cells[i].length);
        *end++ = i + 1 < COUNT_OF(cells) ? ',' : '\n';
        log->lines.size += (size_t)(end - start);
    }
    return true;
}

static void add_hole(FlawLog *log, const Batch *batch, const Flaw *flaw, uint64_t row)
{
    if (log->hole.reader && (log->hole_is_inner || log->hole_file == batch->start.file))
        return;
    make_report(batch, flaw, &log->hole);
    log->hole_row = row;
    log->hole_file = batch->start.file;
}

bool flaw_log_add(FlawLog *log, const Batch *batch, uint64_t first_row, Error *err)
{
    log->lines.size = 0;
    for (size_t i = 0; i < batch_flaw_count(batch); i++) {
        const Flaw *flaw = &batch_flaws(batch)[i];
        if (first_row + flaw->row < log->first || first_row + flaw->row >= log->end)
            continue;
        if (flaw->remedy != REMEDY_NONE) {
            ++*(flaw->remedy == REMEDY_DROPPED ? &log->dropped : &log->mended);
            keep_first(batch, flaw, &log->first_bad_row);
            if (log->rejects && !list_reject(log, batch, flaw, err))
                return false;
        } else if (flaw->kind == FLAW_HOLE) {
            add_hole(log, batch, flaw, first_row + flaw->row);
        } else if (flaw->kind == FLAW_TOTAL_ROW) {
            keep_first(batch, flaw, &log->total_row);
        } else {
            keep_first(batch, flaw, flaw->kind == FLAW_PADDED_CELL ? &log->padded_cell : &log->repeated_header);
        }
    }
    log->hole_is_inner |=
        log->hole.reader && log->hole_file == batch->start.file && log->hole_row < first_row + batch->rows;
    return !log->lines.size || sink_write(log->rejects, log->lines.data, log->lines.size, err);
}

static const char *describe(Arena *arena, const FlawReport *report)
{
    Error located = {0};
    error_append(&located, "%s", report->reason);
    reader_locate(report->reader, report->place, &located);
    return arena_printf(arena, "%s", located.message);
}

static const char *count_bad_rows(Arena *arena, const FlawLog *log)
{
    uint64_t count = log->mended ? log->mended : log->dropped;
    const char *also = log->mended && log->dropped ? arena_printf(arena, " and %" PRIu64 " dropped", log->dropped) : "";
    return arena_printf(arena, "%" PRIu64 " bad row%s %s%s; the first is %s", count, count == 1 ? " was" : "s were",
                        log->mended ? "kept with missing values" : "dropped", also,
                        describe(arena, &log->first_bad_row));
}

NameList flaw_log_notes(Arena *arena, const FlawLog *log)
{
    NameList notes = {0};
    if (log->padded_cell.reader)
        *ARENA_PUSH(arena, notes.names, notes.count) =
            arena_printf(arena, "%s; to ignore them, use --trim", describe(arena, &log->padded_cell));
    if (log->repeated_header.reader)
        *ARENA_PUSH(arena, notes.names, notes.count) =
            arena_printf(arena, "%s, but is read as data; to drop it, use %s", describe(arena, &log->repeated_header),
                         log->drop_option);
    if (log->hole_is_inner && log->minds_holes)
        *ARENA_PUSH(arena, notes.names, notes.count) = arena_printf(
            arena, "%s; if it is a record of missing values, use --keep-blank", describe(arena, &log->hole));
    if (log->total_row.reader)
        *ARENA_PUSH(arena, notes.names, notes.count) = describe(arena, &log->total_row);
    if (log->first_bad_row.reader)
        *ARENA_PUSH(arena, notes.names, notes.count) = count_bad_rows(arena, log);
    return notes;
}

void flaw_log_free(FlawLog *log)
{
    buffer_free(&log->lines);
}
