/* formats/chart/chart.h: all that is known of a chart once its rows have been read, and the two ways to draw it. */
#pragma once

#include "formats/chart/bins.h"
#include "number/zone.h"

#include <stdio.h>

/* One column of numbers. Panel i is column 1 + i of the bins. */
typedef struct {
    const char *name;
    bool is_flag;
    uint64_t marks; /* of a flag: the rows where it is true */
} Panel;

typedef struct {
    const char *title, *axis_title;
    bool has_times;   /* a row's position is its time, in seconds, and not its number */
    const Zone *zone; /* whose clock the labels show */
    I64 origin;       /* the time, in seconds since 1970, that is position 0 */
    uint64_t rows;    /* that are drawn */
    Panel *panels;
    size_t panel_count;
    Bins bins;
} Chart;

/* svg.c */
void chart_draw_svg(const Chart *chart, FILE *out);

/* terminal.c: `fd` is where the text is going, which decides its width and its colours. */
void chart_draw_in_terminal(const Chart *chart, int fd, FILE *out);
