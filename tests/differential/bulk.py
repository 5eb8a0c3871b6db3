"""runs, scan and run ids in NumPy, for inputs far longer than the row-at-a-time oracle can afford.

Every value is a whole number of small steps, so sums of floats too are exact here, in int64.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .matching import contrast
from .oracle.folds import TOLERANCE
from .scalars import F64, I64, Type, dtype

STEP_BITS = 40  # no value has more steps than this, which leaves int64 room for four million rows
FLOAT_STEP = 2.0**-20


@dataclass
class Series:
    """One field, as a matrix with a column for each leaf."""

    type: Type
    steps: np.ndarray
    counted: np.ndarray  # false for NaN, whose steps are 0

    @classmethod
    def random(cls, rng, type_, shape):
        """Large values are rare, so that a minimum or maximum lasts for many tiles."""
        bits = min(type_.precision or 8 * type_.size - (type_.lowest < 0), STEP_BITS)
        pool = rng.bulk.integers(0 if type_.kind == "unsigned" else 1 - 2**bits, 2**bits, 1 << 16)
        pool >>= np.maximum(bits // 2 + 1 - rng.bulk.geometric(0.5, len(pool)) * max(bits // 24, 1), 0)
        if type_.is_float:
            pool <<= rng.bulk.integers(0, STEP_BITS - bits + 1, len(pool))
        steps = pool[rng.bulk.integers(0, len(pool), shape, np.uint16)]
        counted = np.ones(shape, bool)
        for _ in range(12 * type_.is_float):
            first = rng.randrange(shape[0])
            counted[first : first + int(shape[0] ** (0.8 * rng.random())), rng.randrange(shape[1])] = False
        steps[~counted] = 0
        return cls(type_, steps, counted)

    def values(self, steps, present=True, type_=None, fill=0):
        type_ = type_ or self.type
        steps = np.where(present, steps * FLOAT_STEP, np.nan) if self.type.is_float else np.where(present, steps, fill)
        return steps.astype(dtype(type_), copy=False)

    @property
    def sum_type(self):
        return F64 if self.type.is_float else I64  # a u64's sum has the same bytes

    def slack(self, magnitudes):
        return TOLERANCE * FLOAT_STEP * magnitudes if self.type.is_float else None


@dataclass
class Segments:
    heads: np.ndarray

    @cached_property
    def firsts(self):
        return np.flatnonzero(self.heads)

    @cached_property
    def lengths(self):
        return np.diff(self.firsts, append=len(self.heads))

    @cached_property
    def ids(self):
        return np.cumsum(self.heads) - 1

    def reduce(self, function, matrix):
        return function.reduceat(matrix, self.firsts)

    def running(self, function, inverse, matrix):
        totals = function.accumulate(matrix)
        return inverse(totals, inverse(totals[self.firsts], matrix[self.firsts])[self.ids])

    def running_max(self, matrix):
        """Of values within STEP_BITS bits. Each run is lifted clear above those before it."""
        lift = self.ids[:, None] << STEP_BITS + 2
        assert self.ids[-1] < 2 ** (61 - STEP_BITS)
        return np.maximum.accumulate(matrix + lift) - lift

    def shifted(self, matrix, start):
        matrix = np.roll(matrix, 1, axis=0)
        matrix[self.firsts] = start
        return matrix


_LOWEST = -(2**STEP_BITS)


def aggregate(function, series, runs):
    """A matrix with a row for each run, and how far each value may be off, if at all."""
    if function in ("first", "last"):
        rows = runs.firsts if function == "first" else runs.firsts + runs.lengths - 1
        return series.values(series.steps[rows], series.counted[rows]), None
    counts = runs.reduce(np.add, series.counted.astype(np.int64))
    if function == "count":
        return counts, None
    if function in ("min", "max"):
        sign = -1 if function == "min" else 1
        best = runs.reduce(np.maximum, np.where(series.counted, sign * series.steps, _LOWEST))
        return series.values(sign * best, counts > 0), None
    sums = series.values(runs.reduce(np.add, series.steps), counts > 0, series.sum_type)
    slack = series.slack(runs.reduce(np.add, abs(series.steps)))
    if function == "sum":
        return sums, slack
    counts = np.maximum(counts, 1)
    return sums.astype(np.float64) / counts, None if slack is None else slack / counts


def scan(command, series, runs):
    """As `aggregate`, with a row for each record. xor and --wrap are for integers."""
    steps, present, type_, slack = series.steps, series.counted, series.type, None
    if command.op in ("add", "xor"):
        pair = (np.add, np.subtract) if command.op == "add" else (np.bitwise_xor, np.bitwise_xor)
        totals = runs.running(*pair, steps)
        totals = pair[1](totals, steps) if command.exclusive else totals
        if command.op == "add" and not command.wrap:
            type_ = series.sum_type
            slack = series.slack(runs.running(*pair, abs(steps))) if series.type.is_float else None
        return series.values(totals, present, type_), slack
    sign = -1 if command.op == "min" else 1
    places = np.arange(len(steps))[:, None]
    best = runs.running_max(np.where(present, places if command.op == "last" else sign * steps, _LOWEST))
    best = runs.shifted(best, _LOWEST) if command.exclusive else best
    if command.op == "last":
        totals, present = np.take_along_axis(steps, np.maximum(best, 0), axis=0), best > _LOWEST
    else:
        totals, present = sign * best, present & (best > _LOWEST)
    return series.values(totals, present, fill=command.fill or 0), None


@dataclass
class RecordsOutput:
    """A C struct of these columns: each a name, a matrix and its slack."""

    columns: list

    def difference(self, actual):
        layout = np.dtype([(name, x.dtype, x.shape[1:]) for name, x, _ in self.columns], align=True)
        size = len(self.columns[0][1]) * layout.itemsize
        if len(actual) != size:
            return contrast(f"size, with records of {layout.itemsize} bytes", size, len(actual))
        records = np.frombuffer(actual, layout)
        for name, expected, slack in self.columns:
            got = records[name]
            bits = f"u{expected.itemsize}"
            places = np.nonzero(got.view(bits) != expected.view(bits))
            if expected.dtype.kind == "f":
                a, b = got[places], expected[places]
                is_close = (np.isnan(a) & np.isnan(b)) | (abs(a - b) < (0 if slack is None else slack[places]))
                is_close &= (a != 0) | ~np.signbit(a)  # no value here is -0
                places = tuple(axis[~is_close] for axis in places)
            if len(places[0]):
                first = tuple(int(axis[0]) for axis in places)
                return contrast(f"{name} at output row and element {first}", expected[first], got[first])
        return None
