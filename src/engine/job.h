/* engine/job.h: everything that is decided before the first batch. */
#pragma once

#include "batch/reader.h"
#include "batch/writer.h"
#include "engine/group/grouping.h"
#include "program/passes.h"
#include "program/rounds.h"

/* The record of --before or --after, laid out like the reader's records. */
typedef struct {
    const uint8_t *record; /* NULL if the option is not given, or the program never looks at the record */
    const uint8_t *text;   /* what the record's Spans point into */
    bool starts_folds;     /* the folds' states after this record are the carry into the first row */
} EdgeRecord;

/* The rows that one --part takes, by their row numbers. All zeros for the whole input.
 *
 *     first_read      first_computed      first_own       end
 *     | neighbours    | start the scan    | written       | neighbours_after |
 */
typedef struct {
    bool has_earlier;        /* another part comes before this one, and writes the header */
    bool has_later;          /* another part comes after this one, and ends the output */
    uint64_t first_read;     /* the first row that the reader gives */
    uint64_t first_computed; /* the first row that the program runs on */
    uint64_t first_own;      /* the first row that is written */
    uint64_t end;            /* the next part's first row; `runs` reads past it, until its last run is complete */
    size_t neighbours_after; /* for other commands: trailing rows that are read only as neighbours */
} PartRange;

/* Looks at the input's first rows as they stream past. */
typedef struct Sampler Sampler;
struct Sampler {
    const Program *program; /* what the sampler computes from the rows */
    uint64_t rows;          /* how many rows the sampler wants */
    /* Gets each of those rows once, in input order and in the host's memory. One thread calls it at a time. */
    bool (*sample)(Sampler *self, const Slice *slice, Error *err);
    Sampler *next; /* the job's next sampler, or NULL */
};

enum { NO_OUTPUT = -1 };

typedef struct Chooser Chooser;
typedef struct WaitingRows WaitingRows;

typedef struct Job {
    Reader *reader;
    Program *program;
    const Grouping *grouping; /* NULL without --by */
    Passes passes;            /* what runs before the program */
    Grouping *pass_groupings; /* under --by: one for each pass; only those of programs are made */

    int keep;             /* the output whose flags select the rows to write, or NO_OUTPUT for all rows */
    const Writer *writer; /* NULL if the rows are only counted */
    EdgeRecord before, after;
    int run_ends;     /* the output with each run's last row number, to locate a writer's error; or NO_OUTPUT */
    Sampler *sampler; /* NULL if nothing wants to see the first rows */
    Chooser *chooser; /* NULL if the job stays on one back end */

    PartRange part_range;
    Value owns_run; /* for `runs --part`: a fold that is true if the run started in this part */

    /* If the command has late values (program/rounds.h), this job is its last round, and `earlier` has the others.
     * Their `reader` and `waiting` are set when they run, and so is the reader that the last round really reads from.
     */
    struct Job *earlier;
    size_t earlier_count;
    const Handover *handover; /* of an earlier round; else NULL */
    WaitingRows *waiting;     /* takes the rows of an earlier round, in place of a writer */
} Job;

/* Round `index` of the job, from 0 to `earlier_count`. */
static inline Job *job_round(Job *job, size_t index)
{
    return index < job->earlier_count ? &job->earlier[index] : job;
}

/* Bytes of the records that round `index` reads. */
static inline size_t job_stride(const Job *job, size_t index)
{
    return index ? job->earlier[index - 1].handover->stride : job->reader->stride;
}

/* The grouping of pass `index`; NULL unless its program needs to know the groups. */
static inline const Grouping *job_pass_grouping(const Job *job, size_t index)
{
    const Grouping *grouping = job->pass_groupings ? &job->pass_groupings[index] : NULL;
    return grouping && grouping->program ? grouping : NULL;
}

/* What a back end runs for pass `index`; NULL if a sequencer does. */
static inline const Program *job_pass_program(const Job *job, size_t index)
{
    const Grouping *grouping = job_pass_grouping(job, index);
    return grouping ? grouping->program : job->passes.items[index].program;
}

static inline bool job_writes_every_row(const Job *job)
{
    return job->keep == NO_OUTPUT && job->program->folding != FOLDING_BY_RUN;
}

/* Whether the host rearranges the records before the program sees them. A device then gets the rows to print from the
 * host too. */
static inline bool job_computes_from_host(const Job *job)
{
    return job->grouping || job->passes.count || job->earlier_count || job->handover;
}
