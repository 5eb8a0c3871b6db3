/* Draws a chart as text. Each character of a plot is a Braille pattern: two steps across, and four dots high. */
#include "formats/chart/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, LEAST_PLOT_WIDTH = 10, MOST_WIDTH = 500, MOST_LINES = 2 * MOST_INTERVALS + 1, DOTS_HIGH = 4 };

typedef struct {
    FILE *out;
    const Chart *chart;
    bool has_colour;
    int label_width, plot_width; /* a blank and the vertical axis lie between them */
    int steps;
    Range positions[2 * MOST_WIDTH];
} Screen;

typedef struct {
    int lines;
    ValueScale scale;
    Range steps[2 * MOST_WIDTH];
    uint8_t dots[MOST_LINES][MOST_WIDTH]; /* the low byte of each Braille character */
} Plot;

static int screen_width(int fd)
{
    const char *stated = getenv("COLUMNS");
    long width = stated ? strtol(stated, NULL, 10) : 0;
    struct winsize size;
    if (width <= 0)
        width = ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
    return (int)MIN(width, MOST_WIDTH);
}

static bool wants_colour(int fd)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fd) && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void set_style(const Screen *screen, const char *codes)
{
    if (screen->has_colour)
        fprintf(screen->out, "\x1B[%sm", codes);
}

static size_t line_width(const Screen *screen)
{
    return (size_t)screen->label_width + 2 + (size_t)screen->plot_width;
}

/* The summary gets a line of its own if it has no room beside the name. */
static void draw_heading(const Screen *screen, const char *name, const char *summary)
{
    set_style(screen, "1");
    size_t used = show_text(name, line_width(screen), fputs, screen->out);
    set_style(screen, "0");
    fputs(used + 2 + strlen(summary) <= line_width(screen) ? "  " : "\n", screen->out);
    show_text(summary, line_width(screen), fputs, screen->out);
    fputc('\n', screen->out);
}

/* Dots are counted from the top. The ends of the scale are in the middle of the first and the last line. */
static int dot_of(const Plot *plot, F64 fraction)
{
    return (int)floor(DOTS_HIGH / 2.0 + (1 - fraction) * DOTS_HIGH * (plot->lines - 1) - 1e-9);
}

static void fill_step(Plot *plot, int step, int top, int bottom)
{
    static const uint8_t bits[2][DOTS_HIGH] = {{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}};
    for (int dot = top; dot <= bottom; dot++)
        plot->dots[dot / DOTS_HIGH][step / 2] |= bits[step % 2][dot % DOTS_HIGH];
}

/* Fills each step from its least value to its greatest, and joins it to the one before, unless values are missing
 * between them. */
static void trace_values(const Screen *screen, Plot *plot)
{
    int last = -1, top = 0, bottom = 0;
    F64 last_low = 0, last_high = 0;
    for (int step = 0; step < screen->steps; step++) {
        if (!range_has_finite(plot->steps[step])) {
            last = range_has_finite(screen->positions[step]) ? -1 : last;
            continue;
        }
        F64 low = value_fraction(plot->scale, plot->steps[step].low),
            high = value_fraction(plot->scale, plot->steps[step].high);
        for (int at = last < 0 ? step : last + 1; at <= step; at++) {
            F64 left = (F64)(step - at) / (step - last);
            int above = top, below = bottom;
            top = dot_of(plot, high + left * (last_high - high));
            bottom = dot_of(plot, low + left * (last_low - low));
            fill_step(plot, at, last < 0 ? top : MIN(top, below + 1), last < 0 ? bottom : MAX(bottom, above - 1));
        }
        last = step;
        last_low = low;
        last_high = high;
    }
}

static void draw_plot_line(const Screen *screen, const Plot *plot, int line, bool is_flag)
{
    for (int cell = 0, blanks = 0; cell < screen->plot_width; cell++) {
        const Range *left = &plot->steps[2 * (size_t)cell], *right = left + 1;
        bool goes_up = line == 0 && (left->has_plus_inf || right->has_plus_inf),
             goes_down = line == plot->lines - 1 && (left->has_minus_inf || right->has_minus_inf);
        uint8_t dots = plot->dots[line][cell];
        const char braille[] = {'\xE2', (char)(0xA0 | dots >> 6), (char)(0x80 | (dots & 0x3F)), '\0'};
        const char *shown = is_flag                ? (left->high > 0 || right->high > 0 ? "┃" : NULL)
                            : goes_up && goes_down ? "↕"
                            : goes_up              ? "↑"
                            : goes_down            ? "↓"
                            : dots                 ? braille
                                                   : NULL;
        if (shown)
            fprintf(screen->out, "%*s%s", blanks, "", shown);
        blanks = shown ? 0 : blanks + 1;
    }
}

static void draw_panel(const Screen *screen, size_t panel)
{
    static const char *const colours[] = {"34", "33", "32", "35", "31", "36"};
    static const int lines_per_interval[MOST_INTERVALS + 1] = {1, 8, 4, 3, 2, 2};
    const Chart *chart = screen->chart;
    bool is_flag = chart->panels[panel].is_flag;
    Range range = bins_range(&chart->bins, 1 + panel);
    fputc('\n', screen->out);
    draw_heading(screen, chart->panels[panel].name, panel_summary(chart, panel).text);
    bool has_scale = range_has_finite(range) && !is_flag;
    if (!has_scale && !is_flag && !range.has_minus_inf && !range.has_plus_inf)
        return;
    Plot plot = {.scale = has_scale ? value_scale(range) : (ValueScale){0}};
    int spacing = lines_per_interval[plot.scale.intervals];
    plot.lines = plot.scale.intervals * spacing + 1;
    bins_steps(&chart->bins, 1 + panel, (size_t)screen->steps, plot.steps);
    trace_values(screen, &plot);
    for (int line = 0; line < plot.lines; line++) {
        bool has_tick = has_scale && line % spacing == 0;
        fprintf(screen->out, "%*s %s", screen->label_width,
                has_tick ? value_label(plot.scale, plot.scale.intervals - line / spacing).text : "",
                has_tick ? "┤" : "│");
        set_style(screen, colours[panel % COUNT_OF(colours)]);
        draw_plot_line(screen, &plot, line, is_flag);
        set_style(screen, "0");
        fputc('\n', screen->out);
    }
}

static int tick_cell(const Screen *screen, const Tick *tick)
{
    return (int)lround(tick->fraction * (screen->steps - 1)) / 2;
}

/* Centres a label under each tick, as far as the ends of the line and the label before allow. */
static void draw_tick_labels(const Screen *screen, const Tick *ticks, size_t count, bool are_contexts)
{
    int used = 0;
    for (const Tick *tick = ticks; tick < ticks + count; tick++) {
        const char *text = are_contexts ? tick->context : tick->text;
        int length = (int)strlen(text), latest = (int)line_width(screen) - length;
        int start = MAX(MIN(screen->label_width + 2 + tick_cell(screen, tick) - length / 2, latest), used + (used > 0));
        if (length && start <= latest)
            used += fprintf(screen->out, "%*s%s", start - used, "", text);
    }
    if (used)
        fputc('\n', screen->out);
}

static void draw_axis(const Screen *screen)
{
    Tick ticks[MOST_TICKS];
    size_t count = axis_ticks(screen->chart, (size_t)screen->plot_width, ticks), next = 0;
    fprintf(screen->out, "%*s └", screen->label_width, "");
    for (int cell = 0; cell < screen->plot_width; cell++) {
        bool has_tick = next < count && tick_cell(screen, &ticks[next]) <= cell;
        fputs(has_tick ? "┬" : "─", screen->out);
        next += has_tick;
    }
    fputc('\n', screen->out);
    draw_tick_labels(screen, ticks, count, false);
    draw_tick_labels(screen, ticks, count, true);
    int indent = MAX(screen->plot_width - (int)strlen(screen->chart->axis_title), 0) / 2;
    fprintf(screen->out, "%*s", screen->label_width + 2 + indent, "");
    show_text(screen->chart->axis_title, (size_t)(screen->plot_width - indent), fputs, screen->out);
    fputc('\n', screen->out);
}

void chart_draw_in_terminal(const Chart *chart, int fd, FILE *out)
{
    Screen screen = {
        .out = out, .chart = chart, .has_colour = wants_colour(fd), .label_width = (int)widest_value_label(chart)};
    screen.plot_width = MAX(screen_width(fd) - screen.label_width - 2, LEAST_PLOT_WIDTH);
    screen.steps = 2 * screen.plot_width;
    draw_heading(&screen, chart->title, chart_summary(chart).text);
    if (!chart->rows)
        return;
    bins_position_steps(&chart->bins, (size_t)screen.steps, screen.positions);
    for (size_t panel = 0; panel < chart->panel_count; panel++)
        draw_panel(&screen, panel);
    draw_axis(&screen);
}
