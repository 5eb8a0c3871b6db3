/* cli/progress.h: how far a long run has got, on standard error. */
#pragma once

#include "cli/options.h"
#include "engine/pipeline.h"

typedef struct {
    Watcher base;
    Reader *reader;
    uint64_t total;    /* bytes of input; 0 if that is unknown */
    bool is_wanted;    /* progress is shown once the run has lasted a while */
    bool is_asked_for; /* by --progress */
    bool on_terminal;  /* standard error is a terminal */
    bool is_drawn;     /* a line has been printed */
    double began;      /* on the clock, in seconds */
    double due;        /* when the next line is drawn */
} Progress;

/* Decides whether to show progress, and starts the clock. `sink` is where the output goes. */
Progress progress_start(const Options *options, Reader *reader, const Sink *sink);

/* Draws the last line or erases the bar, and leaves standard error at the start of a line. */
void progress_end(Progress *progress, bool succeeded);
