/* job/options.h: all that a run is told, and the steps that fill in what the user left open. */
#pragma once

#include "io/sink.h"
#include "plan/request.h"

typedef enum { BACKEND_UNSET, BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA } BackendChoice;

typedef struct {
    Request request;
    bool in_place;
    const char *part;         /* K/N; NULL for the whole input */
    const char *rejects_path; /* --rejects, or NULL */

    BackendChoice backend;
    uint64_t device;
    uint64_t threads;    /* 0 leaves the number to the back end */
    uint64_t batch_rows; /* 0 for no limit */
    bool checked;        /* GPU kernels test the bounds of every access */
    bool dump_kernel;    /* the plan is only printed as CUDA source */

    const char *note; /* a warning about the options, found while resolving them; or NULL */
} JobOptions;

/* resolve_options.c */

/* Decides the formats and the back end, loads the schema, and refuses options that contradict one another. */
MUST_CHECK bool resolve_options(Arena *arena, JobOptions *options, Error *err);

/* Loads -s or -t, with --packed and --header-bytes, into `input->schema`. */
MUST_CHECK bool resolve_schema(Arena *arena, InputRequest *input, Error *err);

/* choose_formats.c */

/* Guesses the input's format unless --from gave it, and refuses options that do not go with that format. */
MUST_CHECK bool resolve_input_format(InputRequest *input, Error *err);

/* Takes the output's format from its name unless --to gave it, and refuses what that format cannot do. */
MUST_CHECK bool resolve_output_format(Arena *arena, JobOptions *options, Error *err);

/* Refuses the options that only text input can use. */
MUST_CHECK bool check_no_text_options(const InputRequest *input, Error *err);

/* Reads the first bytes of a regular file, and returns how many; 0 for any other kind of file. */
size_t peek_at_file(const char *path, void *out, size_t size);

/* same_file.c */

/* Refuses outputs that would destroy an input, or one another. `format_is_named` says that --to was given. */
MUST_CHECK bool check_same_files(Arena *arena, const JobOptions *options, bool format_is_named, Error *err);

/* The input that the output will replace, under --in-place or -o. */
typedef struct {
    bool exists;
    struct stat status; /* from before any of it was read */
} ReplacedInput;

/* Call it once the options are resolved, and before any input is read. */
ReplacedInput find_replaced_input(Arena *arena, const Request *request);

/* Fails if the file that `sink` is about to replace is no longer the input as it was read. */
MUST_CHECK bool check_input_unchanged(const ReplacedInput *input, const Sink *sink, Error *err);
