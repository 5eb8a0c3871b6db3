"""Totals that take one value at a time: the aggregates of runs, and the operations of scan."""

import math
import operator
from fractions import Fraction

from .. import arithmetic, text, times
from ..scalars import F64, I64, U64, UNTYPED, round_to
from ..times import Time
from ..values import FAILS, UNSPECIFIED, Near

TOLERANCE = 1e-12  # of the sum of magnitudes
MAY_OVERFLOW = 1.79e308  # with this much magnitude, some order of adding reaches infinity


def sum_type(type_):
    return F64 if type_.is_float else type_ if type_ in (U64, UNTYPED) else I64


class Sum:
    """Of values that are neither missing nor NaN."""

    def __init__(self, type_, wrap=False):
        self.type, self.wrap = type_, wrap
        self.exact = 0  # of the integers and exact decimals
        self.denominator = 1  # that they all share
        self.high = self.low = 0.0  # of the finite floats, to twice the precision of an f64
        self.infinite = self.magnitude = 0.0
        self.has_float, self.has_long_integer, self.has_point = type_.is_float, False, False

    def add(self, value):
        if not isinstance(value, float):
            self.exact += value
            if self.type is UNTYPED:
                self.magnitude += abs(value)
                self.denominator = math.lcm(self.denominator, value.denominator)
                self.has_long_integer |= text.refuses_f64(value)
                self.has_point |= text.has_point(value)
            return
        self.has_float = True
        if math.isinf(value):
            self.infinite += value
            return
        self.magnitude += abs(value)
        if self.magnitude < MAY_OVERFLOW:
            high = math.fsum((self.high, self.low, value))
            self.high, self.low = high, math.fsum((self.high, self.low, value, -high))

    def total(self):
        if self.has_float:
            return FAILS if self.has_long_integer else self._near(1)
        if self.wrap:
            return arithmetic.wrapped(I64 if self.type is UNTYPED else self.type, self.exact)
        if self.type is not UNTYPED:
            return arithmetic.converted(sum_type(self.type), self.exact)
        if text.is_exact(self.exact):
            return text.simplify(self.exact, self.has_point)
        return FAILS if not self.has_point or self.has_long_integer else self._near(1)

    def mean(self, count):
        if self.has_float:
            return UNSPECIFIED if self.has_long_integer else self._near(count)
        rounded_twice = float(self.exact) / count
        if self.type is not UNTYPED:
            return rounded_twice
        rounded_once = float(Fraction(self.exact, count))
        scale = next(10**places for places in range(text.MAX_PLACES + 1) if 10**places % self.denominator == 0)
        if rounded_once == rounded_twice or (count * scale < 2**53 and abs(self.exact) * scale <= I64.highest):
            return rounded_once
        return Near(rounded_once, *sorted((rounded_once, rounded_twice)))

    def _near(self, divisor):
        if self.magnitude >= MAY_OVERFLOW:
            return Near(0.0, -math.inf, math.inf)
        if self.infinite != 0:
            return self.infinite
        total, slack = self.high + float(self.exact), TOLERANCE * self.magnitude
        near = (total / divisor, (total - slack) / divisor, (total + slack) / divisor)
        return Near(*(round_to(self.type if self.wrap else F64, x) for x in near), is_sum=divisor == 1)


class Fold:
    """min, max or xor; missing until it has a value, unless it has a `start`."""

    def __init__(self, op, type_, start=None):
        self.function, self.value = arithmetic.operation(op, type_, wrap=False), start
        self.may_tie, self.rival = type_ is UNTYPED, None

    def add(self, value):
        if self.may_tie and self.value is not None and arithmetic.is_tie(self.value, value):
            self.rival = value
        self.value = value if self.value is None else self.function(self.value, value)

    def total(self):
        is_open = self.rival is not None and operator.eq(*arithmetic.lined_up(self.value, self.rival))
        return UNSPECIFIED if is_open else self.value


def mean_time(instants):
    """In microseconds. It goes through f64 seconds, so the last of them is open."""
    seconds = Fraction(sum(instants), len(instants) * times.SECOND)
    mean = round(seconds * 10**6)
    slack = 1 + int(4e6 * math.ulp(seconds))
    if not all(count * 1000 in times.PRINTABLE for count in (mean - slack, mean + slack)):
        return UNSPECIFIED
    return Near(mean, mean - slack, mean + slack)


def mean_untyped_time(values):
    mean = mean_time([time.nanoseconds for time in values])
    return mean if mean is UNSPECIFIED else Near(*(Time(1000 * count) for count in mean[:3]))
