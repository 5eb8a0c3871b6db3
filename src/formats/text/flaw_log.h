/* formats/text/flaw_log.h: the flaws of a whole input. It counts the bad rows, writes --rejects, and words the notes.
 */
#pragma once

#include "batch/input_request.h"
#include "batch/reader.h"
#include "io/sink.h"

/* A flaw, kept after its batch has gone. */
typedef struct {
    const Reader *reader; /* NULL if there was no such flaw */
    SourcePosition place;
    char reason[3 * sizeof(Excerpt)];
} FlawReport;

/* The caller sets the members down to `end`, and zeroes the rest. */
struct FlawLog {
    Sink *rejects;           /* NULL without --rejects */
    bool guards_formulas;    /* --spreadsheet */
    bool minds_holes;        /* the command relates rows to one another, so a skipped blank row deserves a note */
    const char *drop_option; /* as `option_to_drop_header` gives it */
    uint64_t first, end;     /* only the bad rows among these records count: the limit, or a part's own rows */

    uint64_t dropped, mended;
    FlawReport first_bad_row, repeated_header, padded_cell, total_row;
    FlawReport hole;
    uint64_t hole_row;  /* the number of the record that would follow the hole */
    size_t hole_file;   /* the `start.file` of the hole's batch */
    bool hole_is_inner; /* a record follows the hole in its file */
    Buffer lines;       /* for `rejects` */
};

/* The option that drops a repeated header and goes with the rest of the command. */
static inline const char *option_to_drop_header(const InputRequest *input)
{
    return input_is_zipped(input) || input->text.is_in_parts ? "--bad-rows keep" : "--bad-rows skip";
}

/* A log for all that `input` asks to read, with no list of rejects. */
FlawLog flaw_log_make(const InputRequest *input);

/* Makes the log list its bad rows in `rejects`, and writes the header of that list. */
MUST_CHECK bool flaw_log_list_in(FlawLog *log, Sink *rejects, bool guards_formulas, Error *err);

/* Takes the flaws of a batch whose first record has the number `first_row`. Batches must come in input order. */
MUST_CHECK bool flaw_log_add(FlawLog *log, const Batch *batch, uint64_t first_row, Error *err);

/* The lines to print once the input has been read. The readers must still be open. */
NameList flaw_log_notes(Arena *arena, const FlawLog *log);

void flaw_log_free(FlawLog *log);
