/* formats/chart/labels.h: the words and numbers around a chart, however it is drawn. */
#pragma once

#include "formats/chart/chart.h"

typedef struct {
    char text[160];
} Label;

/* A vertical axis. It runs from `first` to `first + intervals` times `step`. With no intervals, there is one value. */
typedef struct {
    long double first, step; /* the distance between two f64 may be too large or too small for an f64 */
    int intervals;
} ValueScale;

enum { MOST_INTERVALS = 5 };

/* The finest scale of round numbers that holds `range`, which has finite values. */
ValueScale value_scale(Range range);

/* Where a value lies on the scale, from 0 at the bottom to 1. */
F64 value_fraction(ValueScale scale, F64 value);

/* The number at one of the scale's ticks, counted from 0 at the bottom. */
Label value_label(ValueScale scale, int tick);

/* The characters that the longest label of any panel's scale takes. */
size_t widest_value_label(const Chart *chart);

/* A labelled point of the horizontal axis. */
typedef struct {
    F64 fraction;     /* from 0 at the left to 1 */
    char text[32];    /* such as 06:00 */
    char context[32]; /* such as 2024-03-01; empty if it is that of the tick before */
} Tick;

enum { MOST_TICKS = 64 };

/* Puts ticks at round times or row numbers, as many as have room on an axis that is `width` characters long. Returns
 * their count. */
size_t axis_ticks(const Chart *chart, size_t width, Tick ticks[MOST_TICKS]);

/* How many rows there are, and the times that they span. */
Label chart_summary(const Chart *chart);

/* A panel's least and greatest value, or its count of marks. */
Label panel_summary(const Chart *chart, size_t panel);

/* Passes each character of users' text to `put`, with escapes for all that is not printable, and cut to `width` columns
 * of a terminal. Returns the width that it took. */
size_t show_text(const char *text, size_t width, int (*put)(const char *character, FILE *out), FILE *out);
