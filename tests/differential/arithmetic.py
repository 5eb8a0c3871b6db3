"""What each operation gives for one pair of values, in Python's unbounded arithmetic."""

import math
import operator
from fractions import Fraction

from . import text
from .scalars import BOOL, F64, I8, I16, I32, I64, UNTYPED, is_nan, round_to
from .times import SECOND, Time
from .values import FAILS, UNSPECIFIED, Fault

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def compare(op, a, b):
    """0, 1, or None. Python compares ints with floats by exact value, as seam must."""
    return None if a is None or b is None else int(_COMPARISONS[op](a, b))


def lined_up(a, b):
    """Two numbers as a comparison sees them: a fraction beside a float is rounded to f64 first."""
    if isinstance(a, Fraction) and isinstance(b, float):
        return float(a), b
    if isinstance(a, float) and isinstance(b, Fraction):
        return a, float(b)
    return a, b


def is_tie(a, b):
    """Whether these are an exact number and an equal f64, of which min and max may take either."""
    return isinstance(a, float) != isinstance(b, float) and operator.eq(*lined_up(a, b))


def as_numbers_or_texts(a, b):
    """Two untyped cells as == sees them."""
    if a is not None and b is not None and text.is_number(a) and text.is_number(b):
        return lined_up(text.parse(UNTYPED, a), text.parse(UNTYPED, b))
    return a, b


def seconds_between(later, earlier):
    seconds = Fraction(later.nanoseconds - earlier.nanoseconds, SECOND)
    return text.simplify(seconds) if text.is_exact(seconds) else UNSPECIFIED


def result_type(op, type_, wrap):
    if op in ("ratio", "pct"):
        return F64
    if op in ("sub", "add") and type_.is_integer and not wrap:
        return I8 if type_ is BOOL else {1: I16, 2: I32}.get(type_.size, I64)
    return type_


def operation(op, type_, wrap):
    """The function of (record, neighbour) for values of this type. For xor they are bit patterns."""
    if op not in ("sub", "add"):
        return {"xor": operator.xor, "min": _minimum, "max": _maximum, "ratio": ratio, "pct": _relative_change}[op]
    exact = getattr(operator, op)
    if type_ is UNTYPED:
        return lambda a, b: untyped(exact, a, b, wrap)
    if type_.is_float:
        # An f64 has over twice the bits of the narrower floats, so rounding a sum to it first changes nothing.
        return lambda a, b: round_to(type_, exact(a, b))
    if wrap:
        return lambda a, b: wrapped(type_, exact(a, b))
    wider = result_type(op, type_, wrap)
    return lambda a, b: converted(wider, exact(a, b))


def converted(type_, value):
    """A value in a type at least as wide as its own, or an untyped one in i64 or f64."""
    if value is None or type(value) is Fault or type_ is UNTYPED:
        return value
    if type_.is_float:
        return float(value)
    return value if type_.lowest <= value <= type_.highest else FAILS


def stored(type_, value):
    """An untyped number in binary output, where an integer is never rounded."""
    if isinstance(value, int) and (type_ is I64 or not text.has_point(value)):
        return converted(type_, value) if converted(type_, value) == value else FAILS
    return UNSPECIFIED if type_ is I64 and isinstance(value, float | Fraction) else converted(type_, value)


def wrapped(type_, value):
    return (value - type_.lowest) % (type_.highest - type_.lowest + 1) + type_.lowest


def untyped(exact, a, b, wrap):
    if isinstance(a, Time):
        return seconds_between(a, b) if exact is operator.sub else FAILS
    if wrap and isinstance(a, int) and isinstance(b, int):
        return wrapped(I64, exact(a, b))
    has_point = text.has_point(a) or text.has_point(b)
    if _both_exact(a, b) and text.is_exact(result := exact(a, b)):
        return text.simplify(result, has_point)
    if (_both_exact(a, b) and not has_point) or text.refuses_f64(a) or text.refuses_f64(b):
        return FAILS
    return exact(float(a), float(b))


def _both_exact(a, b):
    return not isinstance(a, float) and not isinstance(b, float)


def _is_below(a, b):
    a, b = lined_up(a, b)
    return a < b or (a == b == 0 and math.copysign(1, a) < math.copysign(1, b))


def _minimum(a, b):
    if is_nan(a) or is_nan(b):
        return math.nan
    return b if _is_below(b, a) else a


def _maximum(a, b):
    if is_nan(a) or is_nan(b):
        return math.nan
    return b if _is_below(a, b) else a


def ratio(a, b):
    a, b = float(a), float(b)
    return a / b if b != 0 else a * math.copysign(math.inf, b)


def _relative_change(a, b):
    return ratio(a - b if _both_exact(a, b) else float(a) - float(b), b)
