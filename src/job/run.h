/* job/run.h: takes a command from its options to its finished output. It prints nothing.
 *
 * Call the steps in the order of this file, and stop at the first that fails. Always end with `run_close`.
 */
#pragma once

#include "engine/pipeline.h"
#include "formats/text/flaw_log.h"
#include "job/part.h"

typedef struct Switcher Switcher;

typedef struct {
    Arena *arena;
    const JobOptions *options;
    Plan plan;
    SplitFiles split_files; /* none without --part */
    ReplacedInput replaced_input;
    Backend *backend;   /* that the job starts on */
    Switcher *switcher; /* NULL unless the job may move to another back end */
    Sink sink;          /* takes the records */
    Sink schema_sink;   /* takes --schema-out */
    Sink rejects_sink;  /* takes --rejects */
    FlawLog flaw_log;
    Totals totals;
} JobRun;

/* Resolves the options, which must outlast the run, then opens the input and plans the command. */
MUST_CHECK bool run_plan(Arena *arena, JobOptions *options, JobRun *run, Error *err);

/* Starts the back end, and sizes the batches for it. */
MUST_CHECK bool run_open_backend(JobRun *run, Error *err);

/* Opens the outputs, and writes the schema. Nothing appears under their names yet. */
MUST_CHECK bool run_open_output(JobRun *run, Error *err);

/* Streams all the input through the plan. `watcher` may be NULL. */
MUST_CHECK bool run_records(JobRun *run, Watcher *watcher, Error *err);

/* Ends the outputs, and gives them their names. */
MUST_CHECK bool run_commit(JobRun *run, Error *err);

/* Releases everything, and removes any output that was not committed. */
void run_close(JobRun *run);
