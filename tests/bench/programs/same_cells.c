/* same_cells A.csv B.csv: succeeds if two RFC 4180 files hold the same table, and else names the first difference.
 * Quoting does not count. Integers must be equal; fractions may differ as much as f64 arithmetic explains. */
#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CELL = 4096 };

static const double TOLERANCE = 1e-9;

typedef struct {
    char text[MAX_CELL];
    int end; /* what followed it: a comma, a newline or EOF */
} Cell;

static void read_cell(FILE *file, Cell *cell)
{
    size_t length = 0;
    bool is_quoted = false;
    int byte;
    for (int last = 0; (byte = getc_unlocked(file)) != EOF && (is_quoted || (byte != ',' && byte != '\n'));
         last = byte) {
        is_quoted ^= byte == '"';
        if (byte != '"' || (is_quoted && last == '"'))
            cell->text[length++] = (char)byte;
        if (length == MAX_CELL)
            errx(2, "a cell is longer than %d bytes", MAX_CELL - 1);
    }
    cell->text[length] = '\0';
    cell->end = byte;
}

static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

static bool same_number(const char *left, const char *right)
{
    double a, b;
    return (strpbrk(left, ".e") || strpbrk(right, ".e")) && parse_number(left, &a) && parse_number(right, &b) &&
           fabs(a - b) <= (a == trunc(a) && b == trunc(b) ? 0 : TOLERANCE * fmax(fabs(a), 1));
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: same_cells A.csv B.csv");
    FILE *left = fopen(argv[1], "r"), *right = fopen(argv[2], "r");
    if (!left || !right)
        err(2, "%s", argv[left ? 2 : 1]);
    Cell a, b;
    size_t row = 1, column = 1;
    do {
        read_cell(left, &a);
        read_cell(right, &b);
        if (a.end != b.end)
            errx(1, "row %zu: one file has more %s", row, a.end == EOF || b.end == EOF ? "rows" : "cells");
        if (strcmp(a.text, b.text) != 0 && !same_number(a.text, b.text))
            errx(1, "row %zu, column %zu: \"%s\" is not \"%s\"", row, column, a.text, b.text);
        row += a.end == '\n';
        column = a.end == '\n' ? 1 : column + 1;
    } while (a.end != EOF);
    if (ferror(left) || ferror(right))
        errx(2, "cannot read row %zu", row);
    fclose(left);
    fclose(right);
    return 0;
}
