#include "cli/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum { BAR_CELLS = 20, LINE_BYTES = 128, USUAL_COLUMNS = 80 };

static const double LONG_RUN_SECONDS = 1, TERMINAL_SECONDS = 0.2, LOG_SECONDS = 5;

static char *put_size(char *out, double bytes)
{
    static const char prefixes[] = "kMGTPE";
    const char *prefix = prefixes;
    for (bytes /= 1000; bytes >= 999.95 && prefix[1]; bytes /= 1000)
        prefix++;
    return out + sprintf(out, "%.1f %cB", bytes, *prefix);
}

static char *put_bar(char *out, double share)
{
    *out++ = '[';
    for (int cell = 0; cell < BAR_CELLS; cell++)
        *out++ = cell < (int)(share * BAR_CELLS) ? '#' : '-';
    return out + sprintf(out, "] %3d%%  ", (int)(share * 100));
}

/* [#########-----------]  45%  1.2 GB  640.0 MB/s  0:00:02 left */
static void draw(Progress *progress, double now, bool is_done)
{
    double done = (double)reader_tally(progress->reader).progress, seconds = now - progress->began;
    double share = is_done ? 1 : MIN(done / (double)MAX(progress->total, 1), 1);
    char line[LINE_BYTES], *end = progress->total ? put_bar(line, share) : line;
    end = stpcpy(put_size(end, done), "  ");
    end = stpcpy(put_size(end, seconds > 0 ? done / seconds : 0), "/s");
    if (is_done || (progress->total && done > 0)) {
        int time = (int)MIN(0.5 + (is_done ? seconds : seconds * (1 - share) / share), INT32_MAX);
        sprintf(end, "  %d:%02d:%02d %s", time / 3600, time / 60 % 60, time % 60, is_done ? "in all" : "left");
    }
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    if (progress->on_terminal) /* a line that wrapped could not be drawn over */
        fprintf(stderr, "\r%.*s\033[K", (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1, line);
    else
        fprintf(stderr, "%s\n", line);
    progress->is_drawn = true;
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void notice(Watcher *self)
{
    Progress *progress = (Progress *)self;
    double now = clock_seconds();
    if (!progress->is_wanted || now < progress->due)
        return;
    progress->due = now + (progress->on_terminal ? TERMINAL_SECONDS : LOG_SECONDS);
    if (progress->is_asked_for || !is_in_background())
        draw(progress, now, false);
}

/* Without --progress, the bar keeps off a terminal that the rows go to, and needs input of a known size. So in a
 * pipeline only the command that reads the files draws one. */
Progress progress_start(const Options *options, Reader *reader, const Sink *sink)
{
    Progress progress = {.base = {notice}, reader, .is_asked_for = options->progress, isatty(STDERR_FILENO)};
    bool may_draw =
        progress.is_asked_for || (progress.on_terminal && (options->job.request.output.count || !isatty(sink->fd)));
    if (may_draw && options->job.request.input.limits.limit == UINT64_MAX)
        progress.total = reader_total_bytes(reader);
    progress.is_wanted = progress.is_asked_for || progress.total;
    progress.began = clock_seconds();
    progress.due = progress.began + LONG_RUN_SECONDS;
    return progress;
}

void progress_end(Progress *progress, bool succeeded)
{
    bool stays = progress->is_asked_for && succeeded;
    if (stays)
        draw(progress, clock_seconds(), true);
    if (progress->is_drawn && progress->on_terminal)
        fputs(stays ? "\n" : "\r\033[K", stderr);
}
