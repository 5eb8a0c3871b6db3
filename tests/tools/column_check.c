/* column_check GROUP: holds the code that takes a column at a time to the scalar code, which number_check holds to the
 * C library. It checks what this processor can run. SWEEP=N makes it N times longer. */
#include "base/arena.h"
#include "cpu/machine.h"
#include "kernels/text/cell_text.h"
#include "kernels/text/parse_time.h"
#include "kernels/value/number_math.h"
#include "number/avx512/printing.h"
#include "number/avx512/reading.h"
#include "number/number_vectors.h"
#include "number/scientific.h"
#include "number/time_shape.h"
#include "program/operation.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

enum { ROWS = 256, CELL_ROOM = 80 };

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

/* Without `uses_vbmi2`, the type is NUMBER. */
static void check_printing(ScalarType type, bool uses_vbmi2)
{
    size_t count = 1 + (size_t)below(ROWS), size = type_size(type);
    /* The sizes are exact, so that the sanitizers see any liberty taken. */
    size_t padded = uses_vbmi2 ? count : roundup(count, NUMBER_LANES);
    uint8_t *values = malloc(padded * size),
            *text = malloc(uses_vbmi2 ? roundup(count, AVX512_LANES) * AVX512_SLOT : padded * LONG_SLOT);
    Span *cells = malloc(padded * sizeof *cells);
    fill_values(type, values, padded);
    bool all = uses_vbmi2 ? avx512_print_values(type, values, count, '.', text, cells)
                          : print_long_numbers((const NUMBER *)values, count, '.', text, cells);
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
            check_printing(types[i], true);
        require_mostly_taken();
    }
    for (long round = 0; machine_has_vectors() && round < rounds; round++)
        check_printing(TYPE_NUMBER, false);
    require_mostly_taken();
}

/* Now and then changes, adds or drops a byte. Returns the new length. */
static size_t damage(char *text, size_t length, const char *likely, int one_in)
{
    for (; length && !below(one_in); one_in = 3) {
        size_t at = (size_t)below((int)length);
        if (!below(4))
            memmove(text + at, text + at + 1, --length - at);
        else if (!below(4) && length < CELL_ROOM - 1)
            memmove(text + at + 1, text + at, length++ - at);
        if (below(4))
            text[at] = below(8) ? likely[below((int)strlen(likely))] : (char)below(256);
    }
    return length;
}

/* As programs print floats; halfway between two floats, or nearly; or digits with a point anywhere. */
static size_t write_number(char *text, int style, int reach)
{
    F64 value = random_float(reach);
    F32 narrow = (F32)random_float(reach < 120 ? reach : 120);
    long double halfway =
        below(2) ? ((long double)value + nextafter(value, 0)) / 2 : ((F64)narrow + nextafterf(narrow, 0)) / 2;
    switch (style) {
    case 0:
        return (size_t)(print_value(text, TYPE_F64, &value) - text);
    case 1:
        return (size_t)sprintf(text, below(4) ? "%.*e" : "%+.*E", below(20), value);
    case 2:
        return (size_t)sprintf(text, "%.*Lg", 15 + below(6), halfway);
    default:;
        U64 digits = below(20) ? random_integer(64) : (1ull << 63) + (U64)below(5) - 2;
        size_t sign = (size_t)below(2),
               length = sign + (size_t)sprintf(text + sign, "%0*llu", below(26), (unsigned long long)digits);
        size_t point = sign + (size_t)below((int)(length - sign) + 1);
        text[0] = sign ? '-' : text[0];
        if (below(8)) {
            memmove(text + point + 1, text + point, length++ - point);
            text[point] = '.';
        }
        return below(4)
                   ? length
                   : length + (size_t)sprintf(text + length, below(2) ? "e%0*d" : "e%+0*d", below(6), below(300) - 150);
    }
}

/* Without `uses_vbmi2`, only cells with exponents count as offered. */
static void check_reading(ScalarType type, bool uses_vbmi2)
{
    static char text[ROWS * CELL_ROOM];
    Span cells[ROWS];
    uint32_t rows[ROWS];
    NUMBER values[ROWS];
    bool is_listed[ROWS] = {0};
    size_t count = 0, used = 0;
    int style = below(5), reach = random_reach(), skips = below(2);
    for (uint32_t row = 0, end = 1 + (uint32_t)below(ROWS); row < end; row++) {
        size_t length = write_number(text + used, style < 4 ? style : below(4), reach);
        cells[row] = (Span){(U32)used, (U32)damage(text + used, length, "0.-+eE/: ", 10)};
        used += cells[row].length;
        is_listed[row] = !skips || below(2);
        if (is_listed[row])
            rows[count++] = row;
        offered += is_listed[row] && (uses_vbmi2 || memchr(text + cells[row].offset, 'e', cells[row].length));
    }
    size_t left = (uses_vbmi2 ? avx512_read_numbers : read_scientific_numbers)(
        type, (const U8 *)text, cells, rows, count, '.', (U8 *)values, sizeof *values);
    for (size_t i = 0; i < left; i++)
        is_listed[rows[i]] = false;
    for (size_t row = 0; row < ROWS; row++) {
        NUMBER wanted;
        if (is_listed[row])
            require(parse_value(type, text + cells[row].offset, cells[row].length, &wanted) == PARSE_OK &&
                        memcmp(&wanted, &values[row], type_size(type)) == 0,
                    "read wrongly", text + cells[row].offset, cells[row].length);
    }
    taken += count - left;
}

static void check_all_reading(void)
{
    static const ScalarType types[] = {TYPE_F32, TYPE_F64, TYPE_NUMBER};
    for (int uses_vbmi2 = 0; machine_has_vectors() && uses_vbmi2 <= machine_has_vbmi2(); uses_vbmi2++) {
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            for (long round = 0; round < rounds; round++)
                check_reading(types[i], uses_vbmi2);
            require_mostly_taken();
        }
    }
}

/* Often nearly the opposite or the same as `other`, or such that their sum is near the end of I64. */
static NUMBER second_operand(NUMBER other, NUMBER unrelated)
{
    if (other.tag > NUMBER_MAX_DECIMALS || unrelated.tag > other.tag || below(4))
        return unrelated;
    U64 bits = ((below(2) ? 1ull << 63 : 0) + (below(2) ? other.bits : -other.bits));
    return (NUMBER){(U64)((I64)bits / (I64)power_of_ten(other.tag - unrelated.tag)) + (U64)below(5) - 2, unrelated.tag};
}

static void check_all_sums(void)
{
    InstructionSet sets[MAX_INSTRUCTION_SETS];
    size_t set_count = machine_instruction_sets(sets);
    for (long round = 0; round < rounds; round++) {
        NUMBER a[ROWS], b[ROWS], sums[ROWS];
        int most_bits = below(2) ? 64 : 1 + below(64), most_decimals = below(19), floats_in_ten = below(2) * below(11),
            reach = random_reach();
        for (size_t row = 0; row < ROWS; row++) {
            a[row] = random_number(most_bits, most_decimals, floats_in_ten, reach);
            b[row] = second_operand(a[row], random_number(most_bits, most_decimals, floats_in_ten, reach));
            a[row].tag = round % 2 && a[row].tag > NUMBER_MAX_DECIMALS && a[row].tag < NUMBER_FLOAT ? 0 : a[row].tag;
            b[row].tag = round % 2 && b[row].tag > NUMBER_MAX_DECIMALS && b[row].tag < NUMBER_FLOAT ? 0 : b[row].tag;
        }
        bool subtract = below(2);
        const Operation *operation = operation_find(subtract ? OP_SUB : OP_ADD, TYPE_NUMBER, TYPE_NUMBER);
        for (size_t set = 0; set < set_count; set++) {
            sets[set].loops[operation - operations](sums, &(LoopArguments){.values = {a, b, a}}, ROWS);
            for (size_t row = 0; row < ROWS; row++) {
                NUMBER wanted = number_sum(a[row], b[row], subtract, false);
                if (memcmp(&wanted, &sums[row], sizeof wanted) == 0 ||
                    (number_is_nan(wanted) && number_is_nan(sums[row])))
                    continue;
                printf("%s: %s %c %s is not %s\n", sets[set].name, value_text(TYPE_NUMBER, &a[row]).text,
                       "+-"[subtract], value_text(TYPE_NUMBER, &b[row]).text, value_text(TYPE_NUMBER, &sums[row]).text);
                exit(1);
            }
        }
    }
}

/* A format to write times in, where ~ stands for a fraction and ^ for an offset, and the one to read them in. */
typedef struct {
    const char *written, *read;
} TimeForm;

static const TimeForm TIME_FORMS[] = {
    {"%F", NULL},
    {"%FT%R", NULL},
    {"%F %T^", NULL},
    {"%FT%T.~Z", NULL},
    {"%FT%T,~^", NULL},
    {"%Y/%-m/%-d %-H:%M", NULL},
    {"%d/%b/%Y:%T ^", "%d/%b/%Y:%H:%M:%S %z"},
    {"%a, %d %^b %Y %TZ", "%a, %d %b %Y %T%z"},
    {"%-m/%-d/%Y %-I:%M:%S %p", "%m/%d/%Y %r"},
    {"%D %l:%M%P", "%D %I:%M%p"},
    {"%b %e %T", "%b %e %T"},
    {"%c", "%c"},
    {"%A %-d %B %Y", "%A %d %B %Y"},
    {"%d.%m.%y %T.~", "%d.%m.%y %X.%f"},
    {"%d.%m.%y %T", "%-d.%-m.%y %H:%M:%S.%f"},
    {"%Y%m%d%H%M%S~^", "%Y%m%d%H%M%S%f%z"},
    {"%Y%m%d", "%Y%m%d"},
    {"%d%b%Y", "%d%b%Y"},
    {"%B %y %m", "%B %y %d"},
    {"%y %H", "%y %m"},
    {"%M:%S:~", "%M:%S:%f"},
    {"%Y年%m月", "%Y年%m月"},
};

static size_t write_time(char *text, const char *form, int decimals, int offset_style)
{
    char whole[CELL_ROOM], *end = text;
    static const time_t edges[] = {951696000, 4107456000, -2203977600, 1709078400, -31536000};
    time_t instant = below(2) ? edges[below(COUNT_OF(edges))] + below(3 * DAY_SECONDS)
                              : (time_t)(random_bits() % 284012524800) - 30610224000;
    size_t (*write)(char *, size_t, const char *, const struct tm *) = strftime; /* the format is no literal */
    write(whole, sizeof whole, form, gmtime(&instant));
    for (const char *at = whole; *at; at++) {
        if (*at == '^')
            end += sprintf(end, "%c%02d%.*s", "+-"[below(2)], below(25), offset_style == 2, ":");
        if (*at == '^' && offset_style)
            end += sprintf(end, "%02d", below(62));
        for (int i = 0; *at == '~' && i < decimals; i++)
            *end++ = (char)('0' + below(2) * below(10));
        if (!strchr("^~", *at))
            *end++ = *at;
    }
    return (size_t)(end - text);
}

static void check_times(TimeForm form, const TimeFormat *format)
{
    static char text[SHAPED_ROWS * CELL_ROOM];
    Span cells[SHAPED_ROWS] = {0};
    size_t count = 1 + (size_t)below(SHAPED_ROWS), used = 0;
    int decimals = 1 + below(10), offset_style = below(3);
    for (size_t row = 0; row < count; row++) {
        size_t length = write_time(text + used, form.written, decimals, offset_style);
        cells[row] = (Span){(U32)used, (U32)damage(text + used, length, "0123469:/ +-.aMZ", 4)};
        used += cells[row].length;
    }
    U64 all_read = 0;
    for (size_t sample = 0; sample < count; sample++) {
        TimeShape shape;
        ShapedTimes times = {0};
        if (all_read >> sample & 1 ||
            !time_shape_learn(format, (STRING){(const U8 *)text + cells[sample].offset, cells[sample].length}, 0,
                              &shape))
            continue;
        U64 is_read = time_shape_read(&shape, (const U8 *)text, cells, count, &times);
        for (size_t row = 0; row < count; row++) {
            STRING cell = {(const U8 *)text + cells[row].offset, cells[row].length};
            STRING bare = without_blanks(cell);
            const char *bytes = (const char *)bare.bytes;
            Instant wanted;
            if (is_read >> row & 1)
                require((format ? time_format_parse(format, bytes, bare.length, &wanted)
                                : read_instant(bytes, bare.length, &wanted)) &&
                            wanted.seconds == times.seconds[row] && wanted.fraction == times.fractions[row] &&
                            wanted.decimals == times.decimals[row] && wanted.has_offset == shape.has_offset &&
                            wanted.is_start_of_day == !time_shape_has_clock(&shape),
                        form.written, (const char *)cell.bytes, cell.length);
        }
        all_read |= is_read;
    }
    taken += (size_t)__builtin_popcountll(all_read);
    offered += count * 2 / 3; /* a quarter are damaged */
}

static void check_all_times(void)
{
    Arena arena = {0};
    for (size_t i = 0; machine_has_vectors() && i < COUNT_OF(TIME_FORMS); i++) {
        const TimeFormat *format = NULL;
        Error err;
        require(!TIME_FORMS[i].read || time_format_read(&arena, TIME_FORMS[i].read, &format, &err), "refused",
                TIME_FORMS[i].written, CELL_ROOM);
        for (long round = 0; round < rounds / 6; round++)
            check_times(TIME_FORMS[i], format);
        require_mostly_taken();
    }
    arena_free(&arena);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } groups[] = {{"printing", check_all_printing},
                  {"reading", check_all_reading},
                  {"sums", check_all_sums},
                  {"times", check_all_times}};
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
