"""Inputs for aggregates: columns of values that are known to be hard for them, as CSV or binary records."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

import numpy as np

from .. import scalars, text
from ..layouts import Field, Record
from ..scalars import BOOL, F64, UNTYPED, Type, round_to
from ..times import SECOND, Time
from . import formulas

START = 1_709_251_200  # 2024-03-01, in seconds
WORDS = (b"ash", b"elm", b"oak", b"fir", b"yew", b"box")


def _fitted(type_, numbers):
    """The nearest values that the type holds."""
    if type_.is_float:
        return [round_to(type_, float(number)) for number in numbers]
    if type_ is UNTYPED:
        return [number if isinstance(number, float) else text.simplify(number) for number in numbers]
    return [min(max(round(number), type_.lowest), type_.highest) for number in numbers]


def _sprinkled(rng, values, others, rate):
    return [rng.choice(others) if rng.random() < rate else value for value in values]


def small(rng, type_, rows):
    """With many ties."""
    pool = [0, 1] if type_ is BOOL else _fitted(type_, [Fraction(rng.randint(-500, 2000), 100) for _ in range(40)])
    return rng.choices(pool, k=rows)


def integers(rng, type_, rows):
    return _fitted(type_, rng.choices(range(-3, 10), k=rows))


def factors(rng, type_, rows):
    """Their products stay in range."""
    if type_.is_integer:
        return _fitted(type_, rng.choices((1, -1 if type_.lowest else 1, 2, 0), (300, 100, 8, 1), k=rows))
    return _fitted(type_, (Fraction(rng.randint(90, 111) * rng.choice((1, 1, -1)), 100) for _ in range(rows)))


def prices(rng, type_, rows):
    """Near 60,000, differing in cents, and often not at all."""
    steps = rng.choices((-2, -1, 0, 0, 0, 1, 2), k=rows)
    return _fitted(type_, (Fraction(6_000_000 + cents, 100) for cents in accumulate(steps)))


def spikes(rng, type_, rows):
    huge = [10**18, -(10**18)] + [1e18, 1e150] * (type_ in (UNTYPED, F64))
    return _sprinkled(rng, small(rng, type_, rows), _fitted(type_, huge), min(0.02, 5 / (rows + 1)))


def infinities(rng, type_, rows):
    return _sprinkled(rng, small(rng, type_, rows), (math.inf, -math.inf), min(0.03, 6 / (rows + 1)))


def specials(rng, type_, rows):
    """Infinities and zeros of both signs, side by side."""
    return _sprinkled(rng, small(rng, type_, rows), (math.inf, -math.inf, -0.0, -0.0, 0.0), 0.7)


def extremes(rng, type_, rows):
    """The whole range of an integer type, or floats of very different sizes."""
    if type_.is_integer:
        ends = (type_.lowest, type_.highest, type_.highest - 1, 0)
        return _sprinkled(rng, [rng.randint(type_.lowest, type_.highest) for _ in range(rows)], ends, 0.3)
    reach = min(type_.max_exponent - 3, 100) if type_.is_float else 100
    return _fitted(type_, (math.ldexp(rng.uniform(-1, 1), rng.randint(-reach, reach)) for _ in range(rows)))


def slopes(rng, type_, rows):
    """Long rises and falls, the worst case of a window's extremes."""
    period = rng.choice((7, 300, 5000))
    return _fitted(type_, (abs(row % (2 * period) - period) for row in range(rows)))


def words(rng, _, rows):
    return rng.choices(WORDS, k=rows)


def keys(rng, type_, rows):
    """Runs of every length up to the whole input."""
    rate = rng.choice((0.3, 0.05, 0.01, 2 / (rows + 1)))
    numbers = accumulate(rng.random() < rate for _ in range(rows))
    return [b"k%d" % (number % 90) if type_.is_text or type_ is UNTYPED else number % 90 for number in numbers]


def groups(rng, _, rows):
    """A few groups, or many with one that is common."""
    count = rng.choice((2, 5, rows // 8 + 1))
    return _sprinkled(rng, rng.choices(range(count), k=rows), (0,), rng.choice((0, 0.5)))


def clock(rng, type_, rows):
    """Rising numbers, with repeats and with pauses that empty a window."""
    tick = 1 if type_.is_integer else Fraction(1, 4 if type_.is_float else 10)
    steps = rng.choices((0, tick, 1, 2, 3, 40), (10, 20, 30, 10, 10, 1), k=rows)
    return _fitted(type_, list(accumulate(steps, initial=rng.choice((0, START, -20 * bool(type_.lowest)))))[1:])


def instants(rng, type_, rows):
    numbers = clock(rng, scalars.I64 if type_.unit == "s" else UNTYPED, rows)
    return [Time(int((START + number % START) * SECOND)) for number in (number + 20 for number in numbers)]


SORTS = {words: "text", keys: "text", instants: "time"}


@dataclass(frozen=True)
class Source:
    """One field, and how its values are drawn."""

    name: str
    type: Type
    draw: object
    has_gaps: bool = False  # missing values in CSV, and NaN in floats
    width: int = 0  # of an array

    @property
    def formula(self):
        return formulas.field(self.name, self.type, SORTS.get(self.draw, "number"), self.width)

    @property
    def leaves(self):
        return [f"{self.name}[{element}]" for element in range(self.width)] or [self.name]

    def values(self, rng, rows, is_binary):
        values = self.draw(rng, self.type, rows)
        holds_nan = self.type.is_float or (self.type is UNTYPED and self.draw not in SORTS)
        gaps = [None] * (not is_binary) + [math.nan] * holds_nan
        if not (self.has_gaps and gaps):
            return values
        values = _sprinkled(rng, values, gaps, rng.choice((0, 0.05, 0.4)))
        start = rng.choice((0, rng.randint(0, rows)))
        stretch = range(start, min(start + rng.choice((0, 3, rows // 4)), rows))
        values[stretch.start : stretch.stop] = rng.choices(gaps, k=len(stretch))
        return values


def stored(type_, value):
    """A timestamp's count, or any other value as it is."""
    return value.nanoseconds // type_.tick if type_.is_time and value is not None else value


def cell(type_, value):
    """An exponent keeps an untyped float from being read as an exact decimal."""
    return b"%.17e" % value if isinstance(value, float) else text.show(type_, stored(type_, value))


@dataclass
class Sample:
    sources: tuple[Source, ...]
    is_binary: bool
    rows: int
    columns: dict[str, list]  # by leaf

    @classmethod
    def draw(cls, rng, sources, is_binary, rows):
        columns = {leaf: source.values(rng, rows, is_binary) for source in sources for leaf in source.leaves}
        return cls(sources, is_binary, rows, columns)

    @property
    def types(self):
        return {leaf: source.type for source in self.sources for leaf in source.leaves}

    @property
    def file_name(self):
        return "input.bin" if self.is_binary else "input.csv"

    def arguments(self):
        declared = [x for x in self.sources if x.type is not UNTYPED]
        types = ",".join(f"{x.name}:{x.type.name}" + f"[{x.width}]" * bool(x.width) for x in declared)
        return ["-t", types] * bool(types) + [self.file_name]

    def place(self, row):
        """How a message names the record."""
        return f"{self.file_name}: record {row} " if self.is_binary else f"{self.file_name}:{row + 2}: "

    def content(self):
        types = self.types
        if not self.is_binary:
            cells = ([name.encode(), *(cell(types[name], x) for x in own)] for name, own in self.columns.items())
            return b"".join(b",".join(line) + b"\n" for line in zip(*cells, strict=True))
        layout = Record(tuple(Field(name, type_) for name, type_ in types.items()))
        records = np.zeros((self.rows, layout.size), np.uint8)
        for leaf, own in zip(layout.leaves, self.columns.values(), strict=True):
            records[:, leaf.byte_offsets] = scalars.encode(leaf.type, [stored(leaf.type, x) for x in own])
        return records.tobytes()
