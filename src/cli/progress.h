/* cli/progress.h: how far a long run has got, on standard error. */
#pragma once

#include "cli/options.h"
#include "engine/pipeline.h"

typedef struct {
    Watcher base;
    Reader *reader;
    uint64_t total; /* of the input's bytes; 0 if that is unknown */
    bool is_wanted, is_asked_for, on_terminal, is_drawn;
    double began, due;
} Progress;

/* `sink` is where the output goes. */
Progress progress_start(const Options *options, Reader *reader, const Sink *sink);

/* Leaves standard error at the start of a line. */
void progress_end(Progress *progress, bool succeeded);
