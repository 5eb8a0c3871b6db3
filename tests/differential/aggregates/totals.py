"""Each aggregate as a total that values enter and leave. The arithmetic is exact, so leaving undoes entering."""

import math
from bisect import bisect_left, insort
from collections import Counter
from fractions import Fraction

import mpmath

from .. import arithmetic, text
from ..oracle.folds import TOLERANCE, sum_type
from ..scalars import UNTYPED
from ..times import Time
from ..values import FAILS, UNSPECIFIED
from .estimates import HUGE, ROUNDING, Estimate, centre, estimate, is_gap, is_infinite, slack_as_f64, slack_of

SCALE_TOLERANCE = 1e-9  # of prod, var, std and ewma
PRECISE = mpmath.mp.clone()
PRECISE.prec = 160


def precise(number):
    return PRECISE.mpf(number.numerator) / number.denominator if type(number) is Fraction else PRECISE.mpf(number)


class Total:
    """The count. Other aggregates add `_change` and `_result`, which see no gaps."""

    of_nothing = 0

    def __init__(self, type_):
        self.type, self.count, self.unknown = type_, 0, 0

    def change(self, row, value, sign):
        """The row's value enters if `sign` is 1, and leaves if it is -1."""
        if value is UNSPECIFIED:
            self.unknown += sign
        elif not is_gap(value):
            self.count += sign
            self._change(row, value, sign)

    def result(self):
        return UNSPECIFIED if self.unknown else self._result() if self.count else self.of_nothing

    def _change(self, row, value, sign):
        pass

    def _result(self):
        return self.count


class Sum(Total):
    of_nothing = None

    def __init__(self, type_):
        super().__init__(type_)
        self.total = self.magnitude = self.slack = self.floats = self.long_integers = 0
        self.infinities = Counter()

    def _change(self, row, value, sign):
        if is_infinite(value):
            self.infinities[value] += sign
            return
        exact = value
        if type(value) in (float, Estimate):
            exact = Fraction(centre(value))
            self.floats += sign
        if type(value) is Estimate:
            self.slack += Fraction(sign * value.slack)
        self.long_integers += sign * (self.type is UNTYPED and type(value) is int and float(value) != value)
        self.total += exact if sign > 0 else -exact
        self.magnitude += abs(exact) if sign > 0 else -abs(exact)

    def _result(self):
        if self.floats or any(self.infinities.values()):
            return FAILS if self.long_integers else self._divided_by(1)
        if self.type is not UNTYPED:
            return arithmetic.converted(sum_type(self.type), self.total)
        if text.is_exact(self.total):
            return text.simplify(self.total)
        return FAILS if self.total.denominator == 1 or self.long_integers else self._divided_by(1)

    def _divided_by(self, divisor):
        if self.magnitude > int(HUGE):
            return UNSPECIFIED
        if any(self.infinities.values()):
            return sum(+self.infinities)
        return estimate(float(self.total) / divisor, (TOLERANCE * float(self.magnitude) + float(self.slack)) / divisor)


class Mean(Sum):
    def _result(self):
        return self._divided_by(self.count)


class Variance(Sum):
    def __init__(self, type_):
        super().__init__(type_)
        self.squares = self.squared_slacks = 0

    def _change(self, row, value, sign):
        super()._change(row, value, sign)
        if not is_infinite(value):
            self.squares += sign * Fraction(centre(value)) ** 2
            if slack := slack_as_f64(value):
                self.squared_slacks += sign * Fraction(slack) ** 2

    def _result(self):
        if self.count < 2:
            return None
        if any(self.infinities.values()):
            return math.nan
        if max(self.squares, self.squared_slacks) > int(HUGE):
            return UNSPECIFIED
        variance = (self.squares - Fraction(self.total**2, self.count)) / (self.count - 1)
        # Moving each value by its slack moves the deviation by at most this.
        return self._from(variance, math.sqrt(self.squared_slacks / (self.count - 1)))

    def _from(self, variance, shift):
        return estimate(variance, SCALE_TOLERANCE * variance + 2 * math.sqrt(variance) * shift + shift**2)


class Deviation(Variance):
    def _from(self, variance, shift):
        deviation = float(PRECISE.sqrt(precise(variance)))
        return estimate(deviation, SCALE_TOLERANCE * deviation + shift)


class Product(Total):
    """Its logarithms tell whether any order of multiplying could overflow or underflow."""

    of_nothing = None

    def __init__(self, type_):
        super().__init__(type_)
        self.product, self.tally = PRECISE.mpf(1), Counter()

    def _change(self, row, value, sign):
        number = centre(value)
        self.tally["negative"] += sign * (number < 0)
        if 0 < slack_of(value) >= abs(number) / 1e6:
            self.unknown += sign
        elif number == 0 or is_infinite(number):
            self.tally["infinite" if number else "zero"] += sign
        else:
            self.product = self.product * precise(abs(number)) if sign > 0 else self.product / precise(abs(number))
            self.tally["rise" if abs(number) > 1 else "fall"] += sign * abs(math.log10(abs(number)))
            self.tally["slack"] += sign * Fraction(slack_of(value) / abs(number))

    def _result(self):
        tally, sign = self.tally, -1 if self.tally["negative"] % 2 else 1
        if max(tally["rise"], tally["fall"]) > math.log10(HUGE):
            return UNSPECIFIED
        if tally["infinite"]:
            return math.nan if tally["zero"] else sign * math.inf
        if tally["zero"]:
            return Estimate(0.0, 0.0)  # of either sign
        return estimate(sign * self.product, (SCALE_TOLERANCE + 2 * float(tally["slack"])) * self.product)


class Ordered(Total):
    """Keeps its values sorted, the earlier of equal ones first. No rank moves by more than the greatest slack."""

    of_nothing = None
    direction = 1

    def __init__(self, type_):
        super().__init__(type_)
        self.entries, self.slacks = [], []

    def _change(self, row, value, sign):
        key = self.direction * (value.nanoseconds if type(value) is Time else centre(value))
        for items, item in ((self.entries, (float(key), key, row, value)), (self.slacks, slack_of(value))):
            if sign > 0:
                insort(items, item)
            else:
                del items[bisect_left(items, item)]

    def _ranked(self, rank):
        return self.entries[rank][3]


class Least(Ordered):
    def _result(self):
        value = self._ranked(0)
        return Estimate(float(centre(value)), self.slacks[-1]) if self.slacks[-1] and not is_infinite(value) else value


class Greatest(Least):
    direction = -1


class RowOfLeast(Ordered):
    def _result(self):
        is_open = self.count > 1 and 0 < self.slacks[-1] >= (self.entries[1][0] - self.entries[0][0]) / 2
        return UNSPECIFIED if is_open else self.entries[0][2]


class RowOfGreatest(RowOfLeast):
    direction = -1


class Quantile(Ordered):
    def __init__(self, type_, share=Fraction(1, 2)):
        super().__init__(type_)
        self.share = share

    def _result(self):
        last = self.count - 1
        if float(self.share) == self.share:
            return self._at(self.share * last)
        # The rank is rounded, so it may fall on either side of a value.
        low, high = (self._at(self.share * last * Fraction(1 + side * ROUNDING)) for side in (-2, 2))
        if not all(type(end) is Estimate for end in (low, high)):
            return low if repr(low) == repr(high) else UNSPECIFIED
        return estimate(low.value, high.value - low.value + low.slack + high.slack)

    def _at(self, rank):
        below, above = (centre(self._ranked(side(rank))) for side in (math.floor, math.ceil))
        if is_infinite(below) or is_infinite(above):
            return float(below) + float(above)
        value = Fraction(below) + (rank % 1) * (Fraction(above) - Fraction(below))
        return estimate(value, self.slacks[-1] + 2 * ROUNDING * max(abs(below), abs(above)) * (below != above))


class MovingAverage:
    """ewma. Its scale is the same average of the magnitudes."""

    def __init__(self):
        self.value = self.scale = self.slack = None

    def add(self, value, kept):
        """`kept` is 1 - alpha."""
        if UNSPECIFIED in (value, self.value):
            self.value = UNSPECIFIED
            return
        number, slack = precise(centre(value)), slack_as_f64(value)
        if self.value is None:
            self.value, self.scale, self.slack = number, abs(float(number)), slack
        elif not ROUNDING < kept < 1 and not PRECISE.isfinite(number + self.value):
            self.value = UNSPECIFIED  # a weight that rounds to 0, times infinity
        else:
            self.value = (1 - kept) * number + kept * self.value
            size, kept = abs(float(number)), float(kept)
            # Both weights are known only to the rounding of 1.
            self.slack = (1 - kept) * slack + kept * self.slack + ROUNDING * (size + self.scale)
            self.scale = (1 - kept) * size + kept * self.scale

    def result(self):
        if self.value is None or self.value is UNSPECIFIED:
            return self.value
        value = float(self.value)
        return estimate(value, SCALE_TOLERANCE * self.scale + self.slack) if math.isfinite(value) else value
