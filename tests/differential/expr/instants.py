"""Arithmetic on times."""

import math
from fractions import Fraction

from .. import arithmetic, times
from ..scalars import F64, I64, UNTYPED, timestamp, timestamp_for
from ..times import Time
from ..values import FAILS, UNSPECIFIED, UnspecifiedError
from .terms import Term, strictly


def apply(op, left, right):
    """Where at least one operand is a timestamp or a quoted time."""
    terms = (left, right)
    if all(term.is_constant for term in terms if term.type.is_time) and not any(map(_is_untyped, terms)):
        raise UnspecifiedError("quoted text with no time beside it")
    if any(map(_is_untyped, terms)):
        operands = (within_every_unit(term) if term.type.is_time else term.values for term in terms)
        return Term(UNTYPED, strictly(lambda a, b: untyped(op, a, b), *operands))
    type_, misfit = finest(terms), misfit_among(terms)
    values = strictly(lambda a, b: _combine(op, a, b), *(in_unit(type_, term, misfit) for term in terms))
    if left.type.is_time and right.type.is_time:
        seconds = in_unit(type_, Term(UNTYPED, values), UNSPECIFIED)
        return Term(UNTYPED, seconds, untyped_as=I64 if type_.tick == times.SECOND else F64, is_span=True)
    return Term(type_, in_unit(type_, Term(type_, values), misfit), has_open_range=misfit is UNSPECIFIED)


def finest(terms):
    """The timestamp that holds any result from these operands."""
    return min(map(_needed, terms), key=lambda type_: type_.tick)


def misfit_among(terms):
    """What becomes of a value that the finest unit cannot count."""
    is_open = any(term.has_open_range or term.type.is_float or isinstance(term.values[0], float) for term in terms)
    return UNSPECIFIED if is_open else FAILS


def in_unit(type_, term, misfit=FAILS):
    """The times or seconds of an operand, which is converted to the unit before anything is done with it."""
    misfit = UNSPECIFIED if term.is_constant else misfit
    return strictly(lambda value: value if _fits(type_, value) else misfit, term.values)


def within_every_unit(term):
    return in_unit(timestamp("ns"), term, UNSPECIFIED)


def _fits(type_, value):
    nanoseconds = value.nanoseconds if type(value) is Time else value * times.SECOND
    return I64.lowest * type_.tick <= nanoseconds <= I64.highest * type_.tick


def untyped(op, a, b=None):
    """How far an untyped time reaches is open, but it is no less than i64 nanoseconds do."""
    value = FAILS if b is None else _combine(op, a, b)
    return UNSPECIFIED if type(value) is Time and not _fits(timestamp("ns"), value) else value


def _is_untyped(term):
    return term.type is UNTYPED and not term.is_constant


def _needed(term):
    if term.type.is_time:
        return timestamp_for(term.type.tick)
    if term.type.is_integer:
        return timestamp("s")
    is_exact = term.is_constant and not isinstance(term.values[0], float)
    return timestamp_for(term.values[0] * times.SECOND) if is_exact else timestamp("ns")


def _combine(op, a, b):
    if type(b) is Time:
        if type(a) is Time:
            return arithmetic.seconds_between(a, b) if op == "-" else FAILS
        return _combine(op, b, a) if op == "+" else FAILS
    if op not in ("+", "-", "floor", "ceil") or (op in ("floor", "ceil") and not b > 0):
        return FAILS
    span = _nanoseconds(b)
    if span is None or (op in ("floor", "ceil") and isinstance(b, float)):
        return UNSPECIFIED
    start = a.nanoseconds
    if op in ("+", "-"):
        return Time(start + span if op == "+" else start - span)
    return Time(start - start % span if op == "floor" else start + -start % span)


def _nanoseconds(seconds):
    """None where the way of rounding could matter."""
    if isinstance(seconds, float) and not math.isfinite(seconds):
        return None
    exact = Fraction(seconds) * times.SECOND
    if isinstance(seconds, float):
        return round(exact) if abs(exact - round(exact)) + abs(exact) / 2**52 < 0.5 else None
    return int(exact) if exact.denominator == 1 else None
