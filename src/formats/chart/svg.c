/* Draws a chart as SVG. A step across is one pixel. */
#include "formats/chart/labels.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* In pixels. */
enum {
    STEPS = 841,
    MARGIN = 24,
    TITLE_HEIGHT = 62,
    HEADING_HEIGHT = 36,
    PLOT_HEIGHT = 120,
    FLAG_HEIGHT = 16,
    PANEL_GAP = 12,
    AXIS_HEIGHT = 68,
    CHARACTER_WIDTH = 8, /* a little more than a digit of the labels takes */
};

enum { MOST_DOTTED_STEPS = 60 }; /* with no more than this, each value is a dot on the line */

#define FAINT "fill=\"#5b6470\""

typedef struct {
    FILE *out;
    const Chart *chart;
    int left; /* of the plots */
    Tick ticks[MOST_TICKS];
    size_t tick_count;
    Range positions[STEPS];
    bool is_dotted;
} Picture;

/* One panel's plot. */
typedef struct {
    int top;
    const char *colour;
    ValueScale scale;
    Range steps[STEPS];
} Plot;

static int put_escaped(const char *character, FILE *out)
{
    static const char markup[] = "<>&";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;"};
    const char *found = memchr(markup, *character, sizeof markup - 1);
    return fputs(found ? entities[found - markup] : character, out);
}

static int plot_height(const Chart *chart, size_t panel)
{
    Range range = bins_range(&chart->bins, 1 + panel);
    if (chart->panels[panel].is_flag)
        return FLAG_HEIGHT;
    if (range.low < range.high)
        return PLOT_HEIGHT;
    return range_has_finite(range) || range.has_minus_inf || range.has_plus_inf ? PLOT_HEIGHT / 3 : 0;
}

static long tick_x(const Picture *picture, size_t tick)
{
    return picture->left + lround(picture->ticks[tick].fraction * (STEPS - 1));
}

/* The half pixels put thin lines on whole pixels. */
static void draw_grid(const Picture *picture, int top, int height)
{
    fprintf(picture->out, "<path stroke=\"#e6e9ed\" d=\"");
    for (size_t tick = 0; tick < picture->tick_count; tick++)
        fprintf(picture->out, "M%ld.5 %dv%d", tick_x(picture, tick), top, height);
    fprintf(picture->out, "\"/>\n");
}

static void draw_scale(const Picture *picture, const Plot *plot, int height)
{
    ValueScale scale = plot->scale;
    for (int tick = 0; tick <= scale.intervals; tick++) {
        int y = plot->top + (scale.intervals ? height - height * tick / scale.intervals : height / 2);
        fprintf(picture->out, "<path stroke=\"%s\" d=\"M%d %d.5h%d\"/>", scale.first + tick ? "#e6e9ed" : "#b4bbc4",
                picture->left, y, STEPS);
        fprintf(picture->out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\" " FAINT ">%s</text>\n", picture->left - 8,
                y + 4, value_label(scale, tick).text);
    }
}

static F64 value_y(const Plot *plot, int height, F64 value)
{
    return plot->top + 0.5 + height * (1 - value_fraction(plot->scale, value));
}

/* Outlines steps `first` to `last`: along their greatest values, and back along their least. */
static void draw_stretch(const Picture *picture, const Plot *plot, int height, int first, int last)
{
    const Range *steps = plot->steps;
    bool is_line = true;
    for (int step = first; step <= last; step++)
        is_line &= steps[step].low >= steps[step].high;
    fprintf(picture->out, "<%s points=\"", is_line ? "polyline fill=\"none\"" : "polygon");
    for (int step = first; step <= last; step++)
        if (range_has_finite(steps[step]))
            fprintf(picture->out, "%d.5,%.1f ", picture->left + step, value_y(plot, height, steps[step].high));
    for (int step = last; !is_line && step >= first; step--)
        if (range_has_finite(steps[step]))
            fprintf(picture->out, "%d.5,%.1f ", picture->left + step, value_y(plot, height, steps[step].low));
    fprintf(picture->out, "\"/>\n");
}

static void draw_dot(const Picture *picture, const Plot *plot, int height, int step, F64 value)
{
    fprintf(picture->out, "<circle cx=\"%d.5\" cy=\"%.1f\" r=\"%s\" fill-opacity=\"1\"/>\n", picture->left + step,
            value_y(plot, height, value), picture->is_dotted ? "2.2" : "0.8");
}

/* The line breaks at a step that has a position but no finite value. */
static void draw_values(const Picture *picture, const Plot *plot, int height)
{
    const Range *steps = plot->steps;
    fprintf(picture->out, "<g stroke=\"%s\" fill=\"%s\" fill-opacity=\"0.3\" stroke-width=\"1.2\">\n", plot->colour,
            plot->colour);
    for (int first = 0, end; first < STEPS; first = end + 1) {
        int last = end = first;
        if (!range_has_finite(steps[first]))
            continue;
        for (; end < STEPS && (range_has_finite(steps[end]) || !range_has_finite(picture->positions[end])); end++)
            last = range_has_finite(steps[end]) ? end : last;
        draw_stretch(picture, plot, height, first, last);
        for (int step = first; step <= last && (picture->is_dotted || first == last); step++) {
            if (range_has_finite(steps[step]))
                draw_dot(picture, plot, height, step, steps[step].low);
            if (steps[step].low < steps[step].high)
                draw_dot(picture, plot, height, step, steps[step].high);
        }
    }
    fprintf(picture->out, "</g>\n");
    for (int step = 0; step < STEPS; step++) {
        if (steps[step].has_plus_inf)
            fprintf(picture->out, "<path fill=\"#c62828\" d=\"M%d.5 %dl4 7h-8z\"/>\n", picture->left + step,
                    plot->top - 7);
        if (steps[step].has_minus_inf)
            fprintf(picture->out, "<path fill=\"#c62828\" d=\"M%d.5 %dl4 -7h-8z\"/>\n", picture->left + step,
                    plot->top + height + 8);
    }
}

static void draw_marks(const Picture *picture, const Plot *plot)
{
    fprintf(picture->out, "<path stroke=\"%s\" stroke-width=\"2\" d=\"", plot->colour);
    for (int step = 0; step < STEPS; step++)
        if (plot->steps[step].high > 0)
            fprintf(picture->out, "M%d.5 %dv%d", picture->left + step, plot->top, FLAG_HEIGHT);
    fprintf(picture->out, "\"/>\n");
}

/* Returns the bottom of the panel. */
static int draw_panel(const Picture *picture, size_t panel, int top)
{
    static const char *const colours[] = {"#1f6fb5", "#c8570f", "#1d8558", "#8050b0", "#b23a6b", "#117f8f"};
    const Chart *chart = picture->chart;
    FILE *out = picture->out;
    Plot plot = {.top = top + HEADING_HEIGHT, .colour = colours[panel % COUNT_OF(colours)]};
    fprintf(out, "<text x=\"%d\" y=\"%d\"><tspan font-size=\"13\" font-weight=\"bold\" fill=\"%s\">", picture->left,
            plot.top - 12, plot.colour);
    show_text(chart->panels[panel].name, 64, put_escaped, out);
    fprintf(out, "</tspan> <tspan dx=\"8\" " FAINT ">%s</tspan></text>\n", panel_summary(chart, panel).text);
    int height = plot_height(chart, panel);
    if (!height)
        return plot.top;
    Range range = bins_range(&chart->bins, 1 + panel);
    bins_steps(&chart->bins, 1 + panel, STEPS, plot.steps);
    if (chart->panels[panel].is_flag)
        fprintf(out, "<path fill=\"#f3f5f7\" d=\"M%d %dh%dv%dh-%dz\"/>\n", picture->left, plot.top, STEPS, height,
                STEPS);
    draw_grid(picture, plot.top, height);
    if (chart->panels[panel].is_flag) {
        draw_marks(picture, &plot);
        return plot.top + height;
    }
    if (range_has_finite(range)) {
        plot.scale = value_scale(range);
        draw_scale(picture, &plot, height);
    }
    draw_values(picture, &plot, height);
    return plot.top + height;
}

static void draw_axis(const Picture *picture, int top)
{
    FILE *out = picture->out;
    fprintf(out, "<path stroke=\"#7b8591\" d=\"M%d %d.5h%d", picture->left, top, STEPS);
    for (size_t tick = 0; tick < picture->tick_count; tick++)
        fprintf(out, "M%ld.5 %dv5", tick_x(picture, tick), top);
    fprintf(out, "\"/>\n<g text-anchor=\"middle\">\n");
    for (size_t i = 0; i < picture->tick_count; i++) {
        const Tick *tick = &picture->ticks[i];
        long half = (long)MAX(strlen(tick->text), strlen(tick->context)) * CHARACTER_WIDTH / 2;
        long x = MIN(MAX(tick_x(picture, i), half), picture->left + STEPS + 2 * MARGIN - half);
        fprintf(out, "<text x=\"%ld\" y=\"%d\">%s</text>\n", x, top + 19, tick->text);
        if (*tick->context)
            fprintf(out, "<text x=\"%ld\" y=\"%d\" " FAINT ">%s</text>\n", x, top + 34, tick->context);
    }
    fprintf(out, "<text x=\"%d\" y=\"%d\" " FAINT ">", picture->left + STEPS / 2,
            top + (*picture->ticks[0].context ? 52 : 40));
    show_text(picture->chart->axis_title, 100, put_escaped, out);
    fprintf(out, "</text>\n</g>\n");
}

void chart_draw_svg(const Chart *chart, FILE *out)
{
    Picture picture = {.out = out, .chart = chart};
    size_t panel_count = chart->rows ? chart->panel_count : 0, filled = 0;
    int height = TITLE_HEIGHT + (chart->rows ? AXIS_HEIGHT : PANEL_GAP);
    for (size_t panel = 0; panel < panel_count; panel++)
        height += HEADING_HEIGHT + plot_height(chart, panel) + PANEL_GAP;
    picture.left = MARGIN + CHARACTER_WIDTH * (int)(widest_value_label(chart) + 1);
    int width = picture.left + STEPS + 2 * MARGIN;
    fprintf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#1f2429\" stroke-linejoin=\"round\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
        "<text x=\"%d\" y=\"34\" font-size=\"17\" font-weight=\"bold\">",
        width, height, width, height, picture.left);
    show_text(chart->title, 72, put_escaped, out);
    fprintf(out, "</text>\n<text x=\"%d\" y=\"53\" " FAINT ">%s</text>\n", picture.left, chart_summary(chart).text);
    if (chart->rows) {
        picture.tick_count = axis_ticks(chart, STEPS / CHARACTER_WIDTH, picture.ticks);
        bins_position_steps(&chart->bins, STEPS, picture.positions);
        for (size_t step = 0; step < STEPS; step++)
            filled += range_has_finite(picture.positions[step]);
        picture.is_dotted = filled <= MOST_DOTTED_STEPS;
        int top = TITLE_HEIGHT;
        for (size_t panel = 0; panel < panel_count; panel++)
            top = draw_panel(&picture, panel, top) + PANEL_GAP;
        draw_axis(&picture, top);
    }
    fprintf(out, "</svg>\n");
}
