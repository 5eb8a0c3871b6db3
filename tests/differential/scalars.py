"""The types of leaves, and the way between their bytes and Python's exact values."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from .times import SECOND, UNITS


@dataclass(frozen=True, eq=False)
class Type:
    """There is one object for each type, so they compare by identity."""

    name: str  # as -t spells it
    kind: str  # bool, unsigned, signed, float, timestamp, char, string or untyped
    size: int = 0  # bytes
    precision: int = 0  # bits in a float's significand, the hidden one included
    unit: str = ""  # of a timestamp

    def __reduce__(self):
        """Keeps that identity in worker processes."""
        if self.is_time:
            return timestamp, (self.unit,)
        return (char, (self.size,)) if self.kind == "char" else self.name.upper()

    @property
    def is_integer(self):
        return self.kind in ("bool", "unsigned", "signed")

    @property
    def is_float(self):
        return self.kind == "float"

    @property
    def is_text(self):
        return self.kind in ("char", "string")

    @property
    def is_time(self):
        return self.kind == "timestamp"

    @cached_property
    def tick(self):
        """The nanoseconds in a timestamp's unit."""
        return UNITS[self.unit]

    @property
    def alignment(self):
        return 1 if self.is_text else self.size

    @cached_property
    def lowest(self):
        return -(1 << 8 * self.size - 1) if self.kind in ("signed", "timestamp") else 0

    @cached_property
    def highest(self):
        return 1 if self.kind == "bool" else self.lowest + (1 << 8 * self.size) - 1

    @cached_property
    def max_exponent(self):
        """Finite floats are below 2 to this power."""
        return 1 << 8 * self.size - self.precision - 1

    @property
    def sign_bit(self):
        return 1 << 8 * self.size - 1

    @property
    def infinity_bits(self):
        return self.sign_bit - (1 << self.precision - 1)


BOOL = Type("bool", "bool", 1)
U8, U16, U32, U64 = (Type(f"u{8 * size}", "unsigned", size) for size in (1, 2, 4, 8))
I8, I16, I32, I64 = (Type(f"i{8 * size}", "signed", size) for size in (1, 2, 4, 8))
F16 = Type("f16", "float", 2, precision=11)
BF16 = Type("bf16", "float", 2, precision=8)
F32 = Type("f32", "float", 4, precision=24)
F64 = Type("f64", "float", 8, precision=53)
STRING = Type("string", "string")
UNTYPED = Type("untyped", "untyped")

SCALARS = (BOOL, U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64)


@cache
def char(length):
    return Type(f"char[{length}]", "char", length)


@cache
def timestamp(unit):
    """Its values are counts of the unit."""
    return Type(f"timestamp({unit})", "timestamp", 8, unit=unit)


TIMESTAMPS = tuple(map(timestamp, UNITS))


def timestamp_for(nanoseconds):
    """The coarsest that holds this span, but never days."""
    fitting = (type_ for type_ in TIMESTAMPS if type_.tick <= SECOND and nanoseconds % type_.tick == 0)
    return next(fitting, timestamp("ns"))


def is_nan(value):
    return isinstance(value, float) and math.isnan(value)


def round_to(type_, number):
    """The float of `type_` nearest to a float or a Fraction, ties to even. Too large a number becomes infinite."""
    if isinstance(number, Fraction):
        if abs(number) >= 1 << type_.max_exponent:
            return math.inf if number > 0 else -math.inf
    elif type_ is F64 or not math.isfinite(number) or number == 0:
        return number

    # The result is a multiple of 2**step; below the normal range the step stops shrinking.
    step = max(_exponent_above(number), 3 - type_.max_exponent) - type_.precision
    steps = abs(round(number / Fraction(2) ** step if isinstance(number, Fraction) else math.ldexp(number, -step)))
    magnitude = math.inf if steps.bit_length() + step > type_.max_exponent else math.ldexp(steps, step)
    return -magnitude if number < 0 else magnitude


def _exponent_above(number):
    """The least e with abs(number) < 2**e."""
    if not isinstance(number, Fraction):
        return math.frexp(number)[1]
    guess = number.numerator.bit_length() - number.denominator.bit_length()
    return guess + (abs(number) >= Fraction(2) ** guess)


def decode(type_, raw):
    """Rows of little-endian bytes, as a list of ints, floats or bytes."""
    if type_.is_text:
        return [row.tobytes().partition(b"\0")[0] for row in raw]
    bits = np.ascontiguousarray(raw).view(f"<u{type_.size}").ravel()
    if type_ is BOOL:
        return np.minimum(bits, 1).tolist()
    if type_ is BF16:
        return (bits.astype("<u4") << np.uint32(16)).view("<f4").tolist()
    return bits.view(dtype(type_)).tolist()


def encode(type_, values):
    """The inverse of `decode`. Every value must be one that the type holds exactly."""
    if type_.is_text:
        array = np.frombuffer(b"".join(value.ljust(type_.size, b"\0") for value in values), np.uint8)
    elif type_ is BF16:
        array = (np.array(values, "<f4").view("<u4") >> np.uint32(16)).astype("<u2")
    else:
        array = np.array(values, dtype(type_))
    return array.view(np.uint8).reshape(len(values), type_.size)


def to_bits(raw):
    """Each row of little-endian bytes as one Python integer, however wide."""
    return [int.from_bytes(row, "little") for row in map(bytes, raw)]


def from_bits(type_, patterns):
    data = b"".join(pattern.to_bytes(type_.size, "little") for pattern in patterns)
    return np.frombuffer(data, np.uint8).reshape(len(patterns), type_.size)


def dtype(type_):
    letter = {"signed": "i", "timestamp": "i", "float": "f"}.get(type_.kind, "u")
    return f"<{letter}{type_.size}"
