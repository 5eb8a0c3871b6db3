/* kernels/value/values.h: the types that programs compute with. */
#pragma once

#include "kernels/math/portable.h"

typedef U8 BOOL; /* 0 or 1 */
typedef U16 F16; /* the 16-bit floats are held as their bits */
typedef U16 BF16;

/* A cell with no declared type, read as a number.
 *
 *     12.8     {128, 1}
 *     3.0      {30, 1}
 *     2^63     {1 << 63, NUMBER_UNSIGNED}
 *     1e3      {the bits of 1000.0, NUMBER_FLOAT}
 *
 * An integer without a point, such as 3, is never rounded. A number with a point may be, even 3.0 or 1.5 * 2.
 */
typedef struct {
    U64 bits;
    U64 tag; /* 0 to NUMBER_MAX_DECIMALS: `bits` is an I64 with that many decimals; else one of the tags below */
} NUMBER;

enum {
    NUMBER_MAX_DECIMALS = 18,
    NUMBER_WHOLE,          /* an I64 with a point, whose decimal 0 does not fit `bits` */
    NUMBER_WHOLE_UNSIGNED, /* an integer from 2^63 to 2^64 - 1, with a point */
    NUMBER_UNSIGNED,       /* an integer from 2^63 to 2^64 - 1 */
    NUMBER_FLOAT,          /* `bits` are those of an f64 */
    NUMBER_LOST,           /* the result of an operation that would have overflowed or rounded an integer */
};

/* The same value, with the tag 0 for NUMBER_WHOLE and NUMBER_UNSIGNED for NUMBER_WHOLE_UNSIGNED. */
PORTABLE NUMBER number_plainly_tagged(NUMBER number)
{
    if (number.tag == NUMBER_WHOLE || number.tag == NUMBER_WHOLE_UNSIGNED)
        number.tag = number.tag == NUMBER_WHOLE ? 0 : NUMBER_UNSIGNED;
    return number;
}

/* Text while a program works on it. */
typedef struct {
    const U8 *bytes; /* borrowed */
    U64 length;
} STRING;

/* The text of a char field. As in C, it ends at the first NUL. With `keeps_nuls` only the NULs at the end are padding,
 * as in NumPy. */
PORTABLE STRING text_unpadded(STRING padded, bool keeps_nuls)
{
    STRING text = {padded.bytes, keeps_nuls ? padded.length : 0};
    if (keeps_nuls)
        while (text.length && !padded.bytes[text.length - 1])
            text.length--;
    else
        while (text.length < padded.length && padded.bytes[text.length])
            text.length++;
    return text;
}

/* Text of varying length, as a record holds it: a range of bytes in its batch's text buffer. */
typedef struct {
    U32 offset;
    U32 length;
} Span;
