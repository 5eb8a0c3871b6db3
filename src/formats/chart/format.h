/* formats/chart/format.h: the output's numbers as a chart, in the terminal or as an SVG picture. */
#pragma once

#include "batch/format.h"

extern const Format chart_format, svg_format;
