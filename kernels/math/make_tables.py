"""Writes tables.h, which lies beside this script, to standard output."""

from collections.abc import Callable, Iterable

from mpmath import atan, chebyfit, cos, exp, floor, frexp, ldexp, log, mp, mpf, nint, pi, sin, sinpi, sqrt  # type: ignore

mp.prec = 1400  # enough for TURN_WORDS
STEP_BITS = 7  # each table has 2^7 entries
STEPS = 2**STEP_BITS
LOG_STEPS_BELOW_ONE = 75  # so log's table runs from about sqrt(1/2) to sqrt(2)
ATAN_STEPS = 64
TURN_WORDS = 20
NUMBERS_PER_LINE = 4


def literal(number: mpf) -> str:
    return float(number).hex()


def to_multiple(number: mpf, exponent: int) -> mpf:
    """Rounds to a multiple of 2^exponent."""
    return ldexp(nint(ldexp(number, -exponent)), exponent)


def to_bits(number: mpf, bits: int) -> mpf:
    """Rounds to that many significant bits."""
    return to_multiple(number, frexp(number)[1] - bits)


def pieces(number: mpf, *widths: int) -> list[mpf]:
    """Terms whose sum is the number: one of each width in bits, and then the rest."""
    terms: list[mpf] = []
    for width in widths:
        terms.append(to_bits(number - sum(terms), width))
    return [*terms, number - sum(terms)]


def array(comment: str, declaration: str, cells: list[str]) -> str:
    lines = [", ".join(cells[i : i + NUMBERS_PER_LINE]) for i in range(0, len(cells), NUMBERS_PER_LINE)]
    body = "".join(f"    {line},\n" for line in lines)
    return f"/* {comment} */\nPORTABLE_TABLE {declaration}[] = {{\n{body}}};"


def table(comment: str, name: str, numbers: Iterable[mpf]) -> str:
    return array(comment, f"F64 {name}", [literal(number) for number in numbers])


def split_tables(comment: str, name: str, pairs: list[list[mpf]]) -> str:
    highs, lows = zip(*pairs, strict=True)
    return table(comment, f"{name}_HIGH", highs) + "\n" + table(f"What {name}_HIGH leaves out.", f"{name}_LOW", lows)


def series(comment: str, name: str, function: Callable[[mpf], mpf], interval: list[float], terms: int) -> str:
    """A C function for the polynomial that meets `function` at the Chebyshev points of the interval."""
    first, *rest = chebyfit(function, interval, terms)
    steps = "".join(f"    sum = sum * x + {literal(coefficient)};\n" for coefficient in rest)
    return (
        f"/* {comment} */\nPORTABLE F64 {name}(F64 x)\n{{\n    F64 sum = {literal(first)};\n{steps}    return sum;\n}}"
    )


def log_step_point(position: float) -> mpf:
    """The number at a position in log's table. Like floats, its steps are half as wide below 1."""
    past_one = mpf(position - LOG_STEPS_BELOW_ONE) / STEPS
    return 1 + (past_one if past_one > 0 else past_one / 2)


def log_reciprocal(step: int) -> mpf:
    reciprocal = to_bits(1 / log_step_point(step), 8)
    # Within this bound, z * reciprocal - 1 fits an f64 exactly.
    assert all(abs(log_step_point(step + side) * reciprocal - 1) < 1 / STEPS for side in (-0.5, 0.5))
    return reciprocal


def logarithms() -> list[str]:
    def split(number: mpf) -> list[mpf]:
        return [to_multiple(number, -42), number - to_multiple(number, -42)]

    reciprocals = [log_reciprocal(step) for step in range(STEPS)]
    return [
        table("log(2): a multiple of 2^-42, and the rest.", "LN_2", split(log(2))),
        table("1 / log(2), as a Pair.", "LOG2_E", pieces(1 / log(2), 53)),
        table("1 / log(10), as a Pair.", "LOG10_E", pieces(1 / log(10), 53)),
        table("1 / the middle of each step, rounded to 8 bits.", "LOG_RECIPROCAL", reciprocals),
        split_tables("-log(LOG_RECIPROCAL), as multiples of 2^-42.", "LOG", [split(-log(r)) for r in reciprocals]),
        series(
            "(log(1 + x) - x + x^2 / 2) / x^3, for |x| up to 1/128.",
            "log_series",
            lambda x: (log(1 + x) - x + x**2 / 2) / x**3,
            [-1 / STEPS, 1.001 / STEPS],  # lopsided, so that no point is 0
            7,
        ),
    ]


def exponentials() -> list[str]:
    return [
        table("log(2) / 128: 35 bits, and the rest.", "EXP_STEP", pieces(log(2) / STEPS, 35)),
        split_tables("2^(i / 128).", "EXP", [pieces(2 ** (mpf(step) / STEPS), 53) for step in range(STEPS)]),
        series(
            "(exp(x) - 1 - x) / x^2, for |x| up to a little over log(2) / 256.",
            "exp_series",
            lambda x: (exp(x) - 1 - x) / x**2,
            [-0.00275, 0.00275],
            4,
        ),
    ]


def sines() -> list[str]:
    step = 2 * pi / STEPS
    squares = [0, float(step / 2) ** 2]
    words = [int(floor(ldexp(1 / (2 * pi), 64 * word))) % 2**64 for word in range(TURN_WORDS)]
    return [
        table("pi / 2, as a Pair.", "HALF_PI", pieces(pi / 2, 53)),
        table("pi / 64: three terms of 28 bits, and the rest.", "SIN_STEP", pieces(step, 28, 28, 28)),
        array("1 / (2 pi) in binary. Word 0 is before the point.", "U64 TURN_WORDS", [f"0x{w:016X}" for w in words]),
        split_tables(
            "sin(i pi / 64), to 26 bits.", "SIN", [pieces(sinpi(mpf(2 * i) / STEPS), 26) for i in range(STEPS)]
        ),
        series(
            "(sin(r) - r) / r^3, where x = r^2 and |r| is up to pi / 128.",
            "sin_series",
            lambda x: (sin(sqrt(x)) / sqrt(x) - 1) / x,
            squares,
            3,
        ),
        series(
            "(cos(r) - 1) / r^2, where x = r^2 and |r| is up to pi / 128.",
            "cos_series",
            lambda x: (cos(sqrt(x)) - 1) / x,
            squares,
            4,
        ),
    ]


def arctangents() -> list[str]:
    return [
        split_tables("atan(i / 64).", "ATAN", [pieces(atan(mpf(i) / ATAN_STEPS), 53) for i in range(STEPS)]),
        series(
            "(atan(r) - r) / r^3, where x = r^2 and |r| is up to 1/128.",
            "atan_series",
            lambda x: (atan(sqrt(x)) / sqrt(x) - 1) / x,
            [0, (0.5 / ATAN_STEPS) ** 2],
            3,
        ),
    ]


def header() -> str:
    body = "\n\n".join(logarithms() + exponentials() + sines() + arctangents())
    return f"""\
/* kernels/math/tables.h: written by make_tables.py; do not edit. */
#pragma once

#include "kernels/math/portable.h"

/* clang-format off */
enum {{ TABLE_BITS = {STEP_BITS}, TABLE_STEPS = {STEPS}, LOG_STEPS_BELOW_ONE = {LOG_STEPS_BELOW_ONE}, ATAN_STEPS = {ATAN_STEPS} }};

{body}
/* clang-format on */"""


if __name__ == "__main__":
    print(header())
