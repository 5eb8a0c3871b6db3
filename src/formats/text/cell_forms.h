/* formats/text/cell_forms.h: cells that hold a number in some other form, as number() and seconds() read them. */
#pragma once

#include "formats/text/cell_value.h"

/* Reads the one number in the text, whatever stands around it:
 *
 *     -$12.50   $-12.50   12.50-   ($12.50)      all -12.5
 *     70.25 W   10%       5-day    12.-          70.25, 10, 5 and 12
 *
 * PARSE_SYNTAX for text with no number or with two, such as "5 m2" or "12-15". */
ParseResult cell_parse_amount(NumberStyle style, const char *text, size_t length, NUMBER *number);

/* Reads h:mm or h:mm:ss.f as exact seconds. It may have a sign, and any number of hours. */
ParseResult cell_parse_elapsed(NumberStyle style, const char *text, size_t length, NUMBER *seconds);
