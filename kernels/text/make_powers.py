"""Writes powers_of_ten.h, which lies beside this script, to standard output."""

import math
from fractions import Fraction

LOWEST = -342  # any 64-bit significand times 10^-343 rounds to zero
HIGHEST = 324  # scales the least f64 subnormal to a whole number
WORDS_PER_LINE = 5


def leading_bits(exponent: int) -> int:
    """The first 128 bits of 10^exponent, rounded up."""
    binary_exponent = exponent * 1741647 >> 19  # as floor_log2_of_pow10 in float_format.h
    bits = math.ceil(Fraction(10) ** exponent * Fraction(2) ** (127 - binary_exponent))
    assert bits.bit_length() == 128
    return bits


def table(name: str, words: list[int]) -> str:
    cells = [f"0x{word:016X}," for word in words]
    lines = ["    " + " ".join(cells[i : i + WORDS_PER_LINE]) for i in range(0, len(cells), WORDS_PER_LINE)]
    return "\n".join([f"PORTABLE_TABLE U64 {name}[] = {{", *lines, "};"])


def header() -> str:
    small = [10**exponent for exponent in range(20)]
    wide = [word for exponent in range(LOWEST, HIGHEST + 1) for word in divmod(leading_bits(exponent), 2**64)]
    return f"""\
/* kernels/text/powers_of_ten.h: written by make_powers.py; do not edit. */
#pragma once

#include "kernels/value/values.h"

enum {{ SMALL_POWER_MAX = {len(small) - 1}, WIDE_POWER_MIN = {LOWEST}, WIDE_POWER_MAX = {HIGHEST} }};

/* clang-format off */
/* 10^0 to 10^SMALL_POWER_MAX. */
{table("SMALL_POWERS", small)}

/* The first 128 bits of 10^WIDE_POWER_MIN to 10^WIDE_POWER_MAX, rounded up: high word, then low word. */
{table("WIDE_POWERS", wide)}
/* clang-format on */"""


if __name__ == "__main__":
    print(header())
