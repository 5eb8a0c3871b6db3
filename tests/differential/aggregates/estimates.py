"""Numbers that are known only within a bound, and arithmetic that carries the bound along."""

import math
import operator
from fractions import Fraction
from typing import NamedTuple

from .. import arithmetic, text
from ..scalars import F64, UNTYPED, is_nan
from ..values import FAILS, UNSPECIFIED, UnspecifiedError

ROUNDING = 2.0**-52  # of one f64 operation, relative to its result, with room to spare
HUGE = 1e300  # beyond this, the order of operations decides whether a result overflows
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": arithmetic.ratio}


class Estimate(NamedTuple):
    """A finite f64 that lies within `slack` of `value`."""

    value: float
    slack: float


def estimate(value, slack):
    if abs(value) + slack > HUGE:
        return UNSPECIFIED
    return Estimate(float(value), float(slack) + ROUNDING * abs(float(value)))


def centre(number):
    return number.value if type(number) is Estimate else number


def slack_of(number):
    return number.slack if type(number) is Estimate else 0.0


def slack_as_f64(number):
    """Also counts the rounding of an integer or decimal that no f64 holds."""
    if type(number) in (int, Fraction):
        return 0.0 if float(number) == number else math.ulp(float(number)) / 2
    return slack_of(number)


def is_gap(value):
    """Whether aggregates pass over it."""
    return value is None or is_nan(value)


def is_infinite(value):
    return type(value) is float and math.isinf(value)


def calculate(op, type_, a, b):
    """`a op b`, whose result has this type."""
    if UNSPECIFIED in (a, b):
        return UNSPECIFIED
    if a is None or b is None:
        return None
    if Estimate in (type(a), type(b)):
        return _calculate_roughly(op, a, b)
    function = OPERATORS[op]
    if type_ is F64:
        return function(float(a), float(b))
    if type_ is not UNTYPED:
        return arithmetic.converted(type_, function(a, b))
    if op != "*":
        return arithmetic.untyped(function, a, b, wrap=False)
    if float in (type(a), type(b)):
        return _calculate_roughly(op, a, b)
    product = text.simplify(a * b)
    if not text.is_exact(product) or len(text.show(UNTYPED, product)) > 18:
        raise UnspecifiedError("a product near the limit of exact numbers")
    return product


def _calculate_roughly(op, a, b):
    if any(type(number) is int and float(number) != number for number in (a, b)):
        raise UnspecifiedError("an integer that may have to be rounded")
    x, y, dx, dy = float(centre(a)), float(centre(b)), slack_as_f64(a), slack_as_f64(b)
    result = OPERATORS[op](x, y)
    if not (math.isfinite(x) and math.isfinite(y)):
        is_sign_open = op in "*/" and (0 < dx >= abs(x) or 0 < dy >= abs(y))
        return UNSPECIFIED if is_sign_open and not math.isnan(x + y) else result
    if op == "/":
        return UNSPECIFIED if abs(y) <= 2 * dy else estimate(result, (dx + abs(result) * dy) / (abs(y) - dy))
    return estimate(result, abs(x) * dy + abs(y) * dx + dx * dy if op == "*" else dx + dy)


def compare(op, a, b):
    if UNSPECIFIED in (a, b):
        return UNSPECIFIED
    if a is None or b is None:
        return None
    slack = slack_of(a) + slack_of(b)
    if slack and abs(centre(a) - centre(b)) <= 2 * slack:
        return UNSPECIFIED
    return arithmetic.compare(op, *arithmetic.lined_up(centre(a), centre(b)))


def without_failures(values):
    """The values of an operand. Which record an operand's overflow is reported at is left to other tests."""
    if any(value is FAILS for value in values):
        raise UnspecifiedError("an operand fails")
    return values
