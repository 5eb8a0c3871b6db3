/* token_check quoting|mistakes|numbers: holds the vector code to the scalar tokeniser, libcsv and the C library, on
 * seeded random text. */
#include "cpu/machine.h"
#include "formats/csv/grammar/tokens.h"
#include "number/number_vectors.h"

#include <csv.h>
#include <stdio.h>
#include <stdlib.h>

enum { CASES = 4000, MAX_COLUMNS = 6, TEXT_BYTES = 1 << 16 };

static char text[TEXT_BYTES + BUFFER_SLACK];
static size_t size;
static CsvTile tile;

static unsigned below(unsigned bound)
{
    static U64 state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (unsigned)(state >> 33) % bound;
}

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    printf("%s, in:\n%.*s\n", what, (int)size, text);
    exit(1);
}

static void put_cell(const Dialect *dialect, unsigned longest)
{
    const char marks[] = {(char)dialect->separator, (char)dialect->quote, '\n', '\r', ' '};
    bool is_quoted = below(3) == 0;
    text[size++] = is_quoted ? (char)dialect->quote : 'a';
    for (unsigned length = below(longest); length; length--) {
        char byte = is_quoted && !below(4) ? marks[below(sizeof marks)] : "xy7\xE9"[below(4)];
        text[size++] = byte;
        if (byte == dialect->quote)
            text[size++] = byte;
    }
    if (is_quoted)
        text[size++] = (char)dialect->quote;
}

/* Well-formed rows. */
static Dialect make_text(void)
{
    Dialect dialect = {",;\t|"[below(4)], "\"'"[below(2)], MARK_NONE, '\n', MARK_NONE, false};
    unsigned longest = 1 + below(below(4) ? 6 : 200), rows = 1 + below(below(20) ? 20 : 2000);
    bool crlf = below(2);
    tile.shape.cells = 1 + below(MAX_COLUMNS);
    for (size = 0; rows-- && size < TEXT_BYTES / 2;) {
        for (size_t column = 0; column < tile.shape.cells; column++) {
            put_cell(&dialect, longest);
            text[size++] = (char)dialect.separator;
        }
        size = (size_t)(stpcpy(text + size - 1, crlf ? "\r\n" : "\n") - text);
    }
    return dialect;
}

static void check_survey(const Dialect *dialect)
{
    size_t whole = 0, lines = 0;
    for (CsvRow row; (row = csv_split_row(dialect, text, whole, size, NULL, 0)).terminated;)
        whole = row.next;
    for (size_t at = 0; at < size; at++)
        lines += text[at] == '\n';
    CsvFindRowEnds *find_row_ends = IN_BEST_BUILD(csv_find_row_ends, machine_has_vbmi2() && below(2));
    CsvRowEnds survey = find_row_ends(dialect, (const U8 *)text, size, false);
    require(survey.whole == whole && survey.lines == lines, "the survey differs from the scalar tokeniser");

    const char *line_end = memchr(text + size / 2, '\n', size - size / 2);
    size_t half = line_end ? (size_t)(line_end - text) + 1 : 0;
    CsvRowEnds first = find_row_ends(dialect, (const U8 *)text, half, false);
    CsvRowEnds rest = find_row_ends(dialect, (const U8 *)text + half, size - half, first.ends_in_quotes);
    require((rest.whole ? half + rest.whole : first.whole) == whole, "two surveys differ from one");
}

/* False if it leaves the rows to the scalar tokeniser. */
static bool check_tile(const Dialect *dialect)
{
    tile.uses_vbmi2 = machine_has_vbmi2() && below(2);
    if (!csv_split_tile(dialect, (const U8 *)text, 0, size, &tile))
        return false;
    for (size_t row = 0, at = 0; row < tile.rows; row++) {
        Span cells[MAX_COLUMNS];
        CsvRow scalar = csv_split_row(dialect, text, at, size, cells, tile.shape.cells);
        require(scalar.kind == ROW_CELLS && scalar.cells == tile.shape.cells, "a tile has a row that is not plain");
        for (size_t column = 0; column < tile.shape.cells; column++) {
            Span cell = csv_cell_at(csv_tile_cells(&tile, column, 1), row);
            require(memcmp(&cell, &cells[column], sizeof cell) == 0, "a cell differs from the scalar tokeniser's");
        }
        at = scalar.next;
    }
    return true;
}

typedef struct {
    int quote;
    size_t cells;
} Comparing;

static void compare_with_libcsv(void *value, size_t length, void *context)
{
    Comparing *comparing = context;
    Span cell =
        csv_cell_at(csv_tile_cells(&tile, comparing->cells % tile.shape.cells, 1), comparing->cells / tile.shape.cells);
    char quoted[TEXT_BYTES];
    bool is_quoted = text[cell.offset] == comparing->quote;
    if (is_quoted)
        length = csv_write2(quoted, sizeof quoted, value, length, (unsigned char)comparing->quote);
    require(length == cell.length && memcmp(is_quoted ? quoted : value, text + cell.offset, length) == 0,
            "a cell differs from libcsv's");
    comparing->cells++;
}

static void check_well_formed(void)
{
    Dialect dialect = make_text();
    check_survey(&dialect);
    require(check_tile(&dialect), "well-formed rows are left to the scalar tokeniser");
    struct csv_parser parser;
    Comparing comparing = {dialect.quote, 0};
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)dialect.separator);
    csv_set_quote(&parser, (unsigned char)dialect.quote);
    csv_parse(&parser, text, tile.end, compare_with_libcsv, NULL, &comparing);
    csv_free(&parser);
    require(comparing.cells == tile.rows * tile.shape.cells, "libcsv finds another number of cells");
}

static void check_damaged(void)
{
    Dialect dialect = make_text();
    const char marks[] = {(char)dialect.separator, (char)dialect.quote, (char)dialect.quote, '\n', '\r', ' ', 'x'};
    for (unsigned changes = 1 + below(3); changes; changes--)
        text[below((unsigned)size)] = marks[below(sizeof marks)];
    size -= below(4) ? 0 : below((unsigned)size);
    check_survey(&dialect);
    check_tile(&dialect);
}

/* Any bytes at all, in a dialect that is not plain. */
static void check_other_dialect(void)
{
    Dialect dialect = {", \t"[below(3)], '"', MARK_NONE, '\n', below(2) ? '\\' : MARK_NONE, below(2)};
    size = below(400);
    for (size_t at = 0; at < size; at++)
        text[at] = below(4) || !at ? ",  \t\"\"\\\nx\r"[below(10)] : text[at - 1];
    check_survey(&dialect);
}

static NUMBER read_by_hand(const char *cell, size_t length)
{
    char digits[32] = "";
    size_t sign = cell[0] == '-', whole = strspn(cell + sign, "0123456789");
    bool has_point = cell[sign + whole] == '.';
    size_t places = has_point ? strspn(cell + sign + whole + 1, "0123456789") : 0;
    if (sign + whole + has_point + places != length || !(whole + places) || length > 16 || places > 7)
        return (NUMBER){0, NUMBER_LOST};
    memcpy(mempcpy(digits, cell, sign + whole), cell + length - places, places);
    return (NUMBER){(U64)strtoll(digits, NULL, 10), places};
}

static void check_reading(void)
{
    Span cells[2 * NUMBER_LANES];
    NUMBER numbers[2 * NUMBER_LANES];
    unsigned longest = below(2) ? 9 : 19;
    size = 0;
    for (Span *cell = cells; cell < cells + 2 * NUMBER_LANES; cell++) {
        *cell = (Span){(U32)size, below(longest)};
        for (size_t i = 0; i < cell->length; i++)
            text[size++] = !i && !below(3) ? '-' : below(8) ? (char)('0' + below(10)) : "......-+e /:\xB0"[below(13)];
        text[size++] = ',';
    }
    bool all = read_plain_numbers((const U8 *)text, cells, 2 * NUMBER_LANES, '.', false, (U8 *)numbers, sizeof(NUMBER));
    for (size_t i = 0; i < 2 * NUMBER_LANES; i++) {
        NUMBER expected = read_by_hand(text + cells[i].offset, cells[i].length);
        require(numbers[i].tag == expected.tag &&
                    (expected.tag == NUMBER_LOST ? !all : numbers[i].bits == expected.bits),
                "a number is misread");
    }
}

/* Cells with the same decimals, and in some cases one wrong byte. */
static void check_alike_reading(void)
{
    enum { COUNT = 3 * NUMBER_LANES };
    Span cells[COUNT];
    struct {
        NUMBER number;
        bool flag;
    } read[COUNT] = {0};
    unsigned decimals = below(8), has_point = decimals || !below(4), signs = below(2);
    unsigned widest = 1 + below(16 - signs - has_point - decimals);
    size = 0;
    for (Span *cell = cells; cell < cells + COUNT; cell++) {
        cell->offset = (U32)size;
        if (signs && below(2))
            text[size++] = '-';
        for (unsigned left = 1 + below(widest) + has_point + decimals; left; left--)
            text[size++] = has_point && left == decimals + 1 ? '.' : (char)('0' + below(10));
        cell->length = (U32)size - cell->offset;
        text[size++] = ',';
    }
    bool is_damaged = below(2);
    if (is_damaged) {
        Span *cell = cells + below(COUNT);
        text[cell->offset + below(cell->length)] = ".-+e /:\xB0"
                                                   "5"[below(9)];
        cell->length = below(4) ? cell->length : below(20);
    }
    size_t count = read_alike_numbers((const U8 *)text, cells, COUNT, '.', (U8 *)read, sizeof *read, sizeof(NUMBER));
    require(is_damaged || count == COUNT, "like numbers are left to slower code");
    for (size_t i = 0; i < count; i++) {
        char cell[32] = "";
        NUMBER expected = read_by_hand(memcpy(cell, text + cells[i].offset, cells[i].length), cells[i].length);
        require(read[i].flag && memcmp(&read[i].number, &expected, sizeof expected) == 0, "a like number is misread");
    }
}

static void check_printing(void)
{
    NUMBER numbers[NUMBER_LANES];
    Span cells[NUMBER_LANES];
    U8 printed[NUMBER_LANES * PRINTED_SLOT];
    for (size_t i = 0; i < NUMBER_LANES; i++) {
        U64 digits = 0;
        for (unsigned length = below(9); length; length--)
            digits = 10 * digits + (below(3) ? below(10) : 0);
        digits = below(50) ? digits : digits | (U64)1 << (32 + below(32));
        numbers[i] = (NUMBER){below(2) ? digits : -digits, below(20) ? below(8) : below(NUMBER_LOST + 1)};
    }
    bool all = print_short_numbers(numbers, NUMBER_LANES, '.', printed, cells);
    for (size_t i = 0; i < NUMBER_LANES; i++) {
        I64 digits = (I64)numbers[i].bits;
        bool is_short = digits > -10000000 && digits < 10000000 && numbers[i].tag <= 6;
        size = is_short ? (size_t)sprintf(text, "%.6f", (double)digits / pow(10, (double)numbers[i].tag)) : 0;
        while (size && text[size - 1] == '0')
            size--;
        size -= size && text[size - 1] == '.';
        require(cells[i].length == size && (size ? memcmp(printed + cells[i].offset, text, size) == 0 : !all),
                "a number is misprinted");
    }
}

int main(int argc, char **argv)
{
    const char *kind = argc == 2 ? argv[1] : "";
    int cases = 0;
    for (; strcmp(kind, "quoting") == 0 && cases < CASES; cases++)
        check_well_formed();
    for (; strcmp(kind, "mistakes") == 0 && cases < 5 * CASES; cases++) {
        check_damaged();
        check_other_dialect();
    }
    for (; strcmp(kind, "numbers") == 0 && cases < 25 * CASES; cases++) {
        check_reading();
        check_alike_reading();
        check_printing();
    }
    printf("%d cases\n", cases);
    return !cases;
}
