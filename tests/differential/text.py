"""Values as text: how seam must print them, and what a cell means.

A value is an int, a float, bytes, a Fraction (an exact decimal that is not whole), a Time, or None if missing.
"""

import math
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import count

import numpy as np

from . import times
from .scalars import BOOL, F32, F64, I64, U64, UNTYPED, round_to

MISSING_WORDS = (b"NA", b"N/A", b"null", b"NULL")
MAX_PLACES = 18

_FINITE = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(?P<exponent>e[+-]?\d+)?", re.IGNORECASE)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)


def show(type_, value):
    """The text of a value, before any quoting."""
    if value is None:
        return b""
    if isinstance(value, int):
        return times.show_timestamp(type_.tick, value) if type_.unit else b"%d" % value
    if isinstance(value, times.Time):
        return times.show(value.nanoseconds)
    if isinstance(value, bytes):
        return value
    if isinstance(value, Fraction):
        whole, fraction = divmod(int(abs(value) * 10**MAX_PLACES), 10**MAX_PLACES)
        return (b"%s%d.%0*d" % (b"-" * (value < 0), whole, MAX_PLACES, fraction)).rstrip(b"0")
    if math.isnan(value):
        return b"nan"
    sign = b"-" if math.copysign(1, value) < 0 else b""
    return sign + _show_magnitude(F64 if type_ is UNTYPED else type_, abs(value))


@lru_cache(maxsize=1 << 17)
def _show_magnitude(type_, value):
    if value in (0, math.inf):
        return b"inf" if value else b"0"
    shortest = _shortest(type_, value).normalize()
    return format(shortest, "f" if -6 <= shortest.adjusted() < 21 else "e").encode()


def _shortest(type_, value):
    """Of the decimals with the fewest digits that read back as `value`, the nearest."""
    if type_ is F64:
        return Decimal(repr(value))
    if type_ is F32:
        return Decimal(np.format_float_scientific(np.float32(value), unique=True))
    for digits in count(1):
        # At a power of two the gap below is the narrower, so the farther candidate may be the only one that fits.
        for rounding in (ROUND_HALF_EVEN, ROUND_CEILING, ROUND_FLOOR):
            candidate = Context(digits, rounding).create_decimal_from_float(value)
            if round_to(type_, float(candidate)) == value:
                return candidate


def quote(text):
    return b'"' + text.replace(b'"', b'""') + b'"'


def quote_if_needed(text, separator):
    return quote(text) if any(special in text for special in (separator, b'"', b"\r", b"\n")) else text


def unquote(cell):
    return cell.rstrip(b" ")[1:-1].replace(b'""', b'"') if cell.startswith(b'"') else cell


def is_number(text):
    word = text.decode("latin-1").strip(" ")
    return bool(_FINITE.fullmatch(word) or _NOT_FINITE.fullmatch(word))


def is_missing(content):
    """Whether an untyped cell has no value, outside keys and comparisons with text."""
    return content is None or content in MISSING_WORDS or not content.strip(b" ")


def is_exact(number):
    """Whether an untyped column holds this int or Fraction without rounding."""
    if number.denominator == 1:
        return I64.lowest <= number <= U64.highest
    places = next((n for n in range(1, MAX_PLACES + 1) if 10**n % number.denominator == 0), None)
    return places is not None and I64.lowest <= number * 10**places <= I64.highest


class WithPoint(int):
    """A whole number such as 3.0 or 1.5 * 2. Unlike other integers, it may be rounded."""


def has_point(number):
    return isinstance(number, WithPoint | Fraction)


def simplify(number, with_point=False):
    return number if number.denominator != 1 else WithPoint(number) if with_point else int(number)


def refuses_f64(number):
    return isinstance(number, int) and not has_point(number) and float(number) != number


def exact_value(word):
    """A number as written, with no rounding at all; only nan and inf are floats."""
    if _NOT_FINITE.fullmatch(word):
        return float(word)
    value = Fraction(word)
    return simplify(value, bool(re.search(r"\.\d", word)) and I64.lowest <= value * 10 <= I64.highest)


@lru_cache(maxsize=1 << 17)
def parse(type_, text):
    """The value of an unquoted cell that is known to be valid. An untyped one is read as a number or a time."""
    if type_.is_text:
        return text
    if text in MISSING_WORDS:
        return None
    if time := times.parse(text):
        return time if type_ is UNTYPED else time.nanoseconds // type_.tick
    word = text.decode().strip(" ").lower()
    if type_ is BOOL:
        return {"0": 0, "false": 0, "1": 1, "true": 1}[word]
    number = exact_value(word)
    if type_.is_integer or type_.is_time or isinstance(number, float):
        return int(number) if isinstance(number, WithPoint) else number
    if type_ is UNTYPED:
        return number if not _FINITE.fullmatch(word)["exponent"] and is_exact(number) else float(word)
    return math.copysign(round_to(type_, Fraction(number)), -1 if word.startswith("-") else 1)
