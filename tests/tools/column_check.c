/* column_check GROUP: holds the code that takes a column at a time to the scalar code, which number_check holds to the
 * C library. It checks what this processor can run. SWEEP=N makes it N times longer. */
#include "base/arena.h"
#include "cpu/machine.h"
#include "number/avx512/printing.h"
#include "number/number_text.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 256 };

static long rounds = 600;
static size_t taken, offered; /* values that the vectors did not leave to the scalar code, and all values */

static U64 random_bits(void)
{
    static U64 state = 1;
    U64 mixed = state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

static int below(int bound)
{
    return (int)(random_bits() % (U64)bound);
}

static void require(bool holds, const char *what, const char *subject, size_t length)
{
    if (holds)
        return;
    printf("%s: %.*s\n", what, (int)length, subject);
    exit(1);
}

/* So that a check cannot pass because the vectors left everything alone. */
static void require_mostly_taken(void)
{
    require(taken >= offered / 2, "most values were left to the scalar code", "", 0);
    taken = offered = 0;
}

/* Of up to `most_bits`, and often next to a power of ten or ending in zeros. */
static U64 random_integer(int most_bits)
{
    U64 value = random_bits() >> (63 - below(most_bits)), power = 1;
    for (int zeros = below(20); zeros && power <= value / 10; zeros--)
        power *= 10;
    return below(2) ? value : (below(2) ? value / power * power : power) + (U64)below(3) - 1;
}

/* Within 2^reach of 1 either way, and often with few bits or few digits, which make ties, or next to such a float. */
static F64 random_float(int reach)
{
    U64 bits = random_bits() >> 12 | (U64)(1023 - reach + below(2 * reach + 2)) << 52;
    char text[40];
    if (!below(3)) {
        int dropped = below(53);
        bits = bits >> dropped << dropped;
    } else if (!below(2)) {
        snprintf(text, sizeof text, "%.*e", below(17), f64_from_bits(bits));
        bits = f64_bits(strtod(text, NULL));
    }
    bits = below(50) ? bits + (below(4) ? 0 : (U64)below(3) - 1) : 0;
    return f64_from_bits(bits ^ random_bits() << 63);
}

static NUMBER random_number(int most_bits, int most_decimals, int floats_in_ten, int reach)
{
    if (below(10) < floats_in_ten)
        return (NUMBER){f64_bits(random_float(reach)), NUMBER_FLOAT};
    U64 bits = below(2) ? random_integer(most_bits) : -random_integer(most_bits);
    return below(100) ? (NUMBER){bits, (U64)below(most_decimals + 1)}
                      : (NUMBER){bits | 1ull << 63, (U64)(NUMBER_WHOLE + below(3))};
}

static int random_reach(void)
{
    static const int reaches[] = {4, 16, 24, 75, 75, 160, 480, 1023};
    return reaches[below(COUNT_OF(reaches))];
}

static void fill_values(ScalarType type, uint8_t *values, size_t count)
{
    int most_bits = 1 + below(64), most_decimals = below(19), floats_in_ten = below(2) * below(11);
    int reach = random_reach();
    for (size_t row = 0; row < count; row++) {
        NUMBER value = random_number(most_bits, most_decimals, type == TYPE_F64 ? 10 : floats_in_ten, reach);
        if (type == TYPE_F32) {
            F64 wide = random_float(reach < 150 ? reach : 150);
            value.bits = fabs(wide) < 0x1.Fp127 ? f32_bits((F32)wide) : f32_bits(INFINITY) + (U32)below(2);
        }
        memcpy(values + row * type_size(type), &value, type_size(type));
    }
}

static void check_printing(ScalarType type)
{
    size_t count = 1 + (size_t)below(ROWS), size = type_size(type);
    /* The sizes are exact, so that the sanitizers see any liberty taken. */
    uint8_t *values = malloc(count * size),
            *text = malloc(((count - 1) / AVX512_LANES + 1) * AVX512_LANES * AVX512_SLOT);
    Span *cells = malloc(count * sizeof *cells);
    fill_values(type, values, count);
    bool all = avx512_print_values(type, values, count, '.', text, cells);
    for (size_t row = 0; row < count; row++) {
        ValueText wanted = value_text(type, values + row * size);
        size_t length = strlen(wanted.text);
        require(cells[row].length
                    ? cells[row].length == length && !memcmp(text + cells[row].offset, wanted.text, length)
                    : !all,
                "printed wrongly", wanted.text, length);
        taken += cells[row].length != 0;
    }
    offered += count;
    free(values);
    free(text);
    free(cells);
}

static void check_all_printing(void)
{
    static const ScalarType types[] = {TYPE_I8,  TYPE_U8,  TYPE_I16, TYPE_U16, TYPE_I32,   TYPE_U32,
                                       TYPE_I64, TYPE_U64, TYPE_F32, TYPE_F64, TYPE_NUMBER};
    for (size_t i = 0; machine_has_vbmi2() && i < COUNT_OF(types); i++) {
        for (long round = 0; round < (type_is_integer(types[i]) ? rounds / 10 : rounds); round++)
            check_printing(types[i]);
        require_mostly_taken();
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } groups[] = {{"printing", check_all_printing}};
    const char *sweep = getenv("SWEEP");
    rounds *= sweep ? strtol(sweep, NULL, 10) : 1;
    for (size_t i = 0; argc == 2 && i < COUNT_OF(groups); i++) {
        if (strcmp(argv[1], groups[i].name) == 0) {
            groups[i].check();
            return 0;
        }
    }
    fputs("usage: column_check GROUP\n", stderr);
    return 2;
}
