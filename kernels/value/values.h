/* kernels/value/values.h: the types that programs compute with. Every .h under kernels/ compiles both as C11 and as
 * CUDA with no system headers. */
#pragma once

/* PORTABLE marks a function that compiles for both the CPU and the GPU. */
#ifdef __CUDACC__
#define PORTABLE static __device__ inline
#define PORTABLE_COLD static __device__ __noinline__ /* rare 128-bit work, which is slow to compile inline */
#define PORTABLE_LARGE PORTABLE_COLD                 /* large code with many callers; a CPU still inlines it */
typedef unsigned char U8;
typedef unsigned short U16;
typedef unsigned int U32;
typedef unsigned long long U64;
typedef signed char I8;
typedef short I16;
typedef int I32;
typedef long long I64;
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define PORTABLE static inline __attribute__((unused))
#define PORTABLE_COLD static __attribute__((unused, noinline))
#define PORTABLE_LARGE PORTABLE
typedef uint8_t U8;
typedef uint16_t U16;
typedef uint32_t U32;
typedef uint64_t U64;
typedef int8_t I8;
typedef int16_t I16;
typedef int32_t I32;
typedef int64_t I64;
#endif

typedef __int128 I128;
typedef unsigned __int128 U128;
typedef U8 BOOL; /* 0 or 1 */
typedef U16 F16; /* the 16-bit floats are held as their bits */
typedef U16 BF16;
typedef float F32;
typedef double F64;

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

#define DEFINE_BIT_CAST(name, To, From)                                                                                \
    PORTABLE To name(From from)                                                                                        \
    {                                                                                                                  \
        To to;                                                                                                         \
        memcpy(&to, &from, sizeof to);                                                                                 \
        return to;                                                                                                     \
    }

DEFINE_BIT_CAST(f32_bits, U32, F32)
DEFINE_BIT_CAST(f64_bits, U64, F64)
DEFINE_BIT_CAST(f32_from_bits, F32, U32)
DEFINE_BIT_CAST(f64_from_bits, F64, U64)
