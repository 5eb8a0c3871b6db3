/* Numbers, against the C library. */
#include "fuzz.h"

#include "number/number_text.h"
#include "number/number_vectors.h"

#include <ctype.h>
#include <errno.h>

/* strtod also takes leading blanks, hexadecimal and nan(payload). */
static bool is_decimal(const char *text, size_t size)
{
    char *end;
    strtod(text, &end);
    return size && end == text + size && !isspace((unsigned char)*text) && !strpbrk(text, "xX(");
}

static bool same_float(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static const char *printed(Arena *arena, ScalarType type, const void *value)
{
    return arena_printf(arena, "%s", value_text(type, value).text);
}

static void check_floats(Arena *arena, const char *bare, const char *text, size_t size)
{
    F64 wide;
    F32 narrow;
    bool is_finite = !strpbrk(text, "iI");
    ParseResult result = parse_value(TYPE_F64, bare, size, &wide);
    REQUIRE(same_float(wide, strtod(text, NULL)) && result == (is_finite && isinf(wide) ? PARSE_RANGE : PARSE_OK));
    REQUIRE(same_float(wide, strtod(printed(arena, TYPE_F64, &wide), NULL)));
    result = parse_value(TYPE_F32, bare, size, &narrow);
    REQUIRE(same_float(narrow, strtof(text, NULL)) && result == (is_finite && isinf(narrow) ? PARSE_RANGE : PARSE_OK));
    REQUIRE(same_float(narrow, strtof(printed(arena, TYPE_F32, &narrow), NULL)));
}

/* A long double holds every 64-bit integer, so it can vouch for those written with a point or an exponent. */
static void check_integers(const char *bare, const char *text, size_t size)
{
    I64 value;
    U64 natural;
    ParseResult result = parse_value(TYPE_I64, bare, size, &value),
                natural_result = parse_value(TYPE_U64, bare, size, &natural);
    REQUIRE(result != PARSE_OK || (long double)value == strtold(text, NULL));
    REQUIRE(natural_result != PARSE_OK || (long double)natural == strtold(text, NULL));
    char *end;
    errno = 0;
    long long expected = strtoll(text, &end, 10);
    if (*end)
        return;
    REQUIRE(result == (errno ? PARSE_RANGE : PARSE_OK));
    errno = 0;
    strtoull(text, NULL, 10);
    REQUIRE(natural_result == (errno || expected < 0 ? PARSE_RANGE : PARSE_OK));
    REQUIRE((parse_value(TYPE_I16, bare, size, &value) == PARSE_OK) ==
            (expected >= INT16_MIN && expected <= INT16_MAX));
}

static void check_untyped(Arena *arena, const char *bare, const char *text, size_t size)
{
    NUMBER number;
    parse_value(TYPE_NUMBER, bare, size, &number);
    const char *again = printed(arena, TYPE_NUMBER, &number);
    if (number.tag == NUMBER_FLOAT)
        REQUIRE(same_float(strtod(again, NULL), strtod(text, NULL)));
    else
        REQUIRE(strtold(again, NULL) == strtold(text, NULL));
}

/* The vectors may leave any cell to the scalar code, but what they read must be the same. */
static void check_vectors(Arena *arena, const char *bare, size_t size)
{
    Span cells[NUMBER_LANES] = {{0, (U32)size}};
    NUMBER numbers[NUMBER_LANES], expected;
    const uint8_t *padded = memcpy(ARENA_NEW(arena, uint8_t, size + sizeof(U64)), bare, size);
    read_plain_numbers(padded, cells, 1, '.', true, (uint8_t *)numbers, sizeof *numbers);
    REQUIRE(numbers->tag == NUMBER_LOST || (parse_value(TYPE_NUMBER, bare, size, &expected) == PARSE_OK &&
                                            numbers->bits == expected.bits && numbers->tag == expected.tag));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    const char *bare = (const char *)data, *text = fuzz_string(&arena, data, size); /* reading past `bare` is caught */
    bool is_number = is_decimal(text, size);
    REQUIRE(is_number == (parse_value(TYPE_F64, bare, size, &(F64){0}) != PARSE_SYNTAX));
    if (is_number) {
        check_floats(&arena, bare, text, size);
        check_integers(bare, text, size);
        check_untyped(&arena, bare, text, size);
    }
    check_vectors(&arena, bare, size);
    arena_free(&arena);
    return 0;
}
