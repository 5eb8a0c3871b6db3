"""isnan, isclose and ulps."""

import math
from fractions import Fraction

import numpy as np

from .. import scalars
from ..scalars import BOOL, F32, F64, U64, UNTYPED, is_nan, round_to
from ..values import FAILS, UNSPECIFIED, Fault
from .terms import Term, as_numbers, strictly


def nan_test(term):
    return Term(BOOL, strictly(lambda value: int(is_nan(value)), as_numbers(term)))


def is_close(*terms):
    def at_place(a, b, rtol=1e-5, atol=1e-8):
        row = (a, b, rtol, atol)
        if any(type(value) is Fault for value in row):
            return FAILS if FAILS in row and None not in row else UNSPECIFIED
        if a is None or b is None:
            return int(a is b)
        rtol, atol = (math.nan if value is None else float(value) for value in (rtol, atol))
        a, b = float(a), float(b)
        return int(a == b or (is_nan(a) and is_nan(b)) or (math.isfinite(b) and abs(a - b) <= atol + rtol * abs(b)))

    return Term(BOOL, list(map(at_place, *map(as_numbers, terms))))


def _rank(type_, value):
    """The float's place among all those of its type, with 0 for both zeros."""
    magnitude = int(scalars.to_bits(np.asarray(scalars.encode(type_, [abs(value)])))[0])
    return -magnitude if value < 0 else magnitude


def ulps(*terms):
    floats = {term.type for term in terms if term.type is not UNTYPED and term.type.is_float}
    type_ = F64 if not floats or F64 in floats else floats.pop() if len(floats) == 1 else F32

    def rounded(term):
        def one(value):
            return round_to(type_, Fraction(value) if term.is_constant and type(value) is not float else float(value))

        return strictly(one, as_numbers(term))

    def distance(a, b):
        if is_nan(a) or is_nan(b):
            return 0 if is_nan(a) and is_nan(b) else U64.highest
        return abs(_rank(type_, a) - _rank(type_, b))

    return Term(U64, strictly(distance, *map(rounded, terms)))


FUNCTIONS = {"isnan": nan_test, "isclose": is_close, "ulps": ulps}
