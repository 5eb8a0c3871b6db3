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
        return Term(UNTYPED, strictly(lambda a, b: untyped(op, a, b), left.values, right.values))
    values = strictly(lambda a, b: _combine(op, a, b), left.values, right.values)
    type_ = finest(terms)
    if left.type.is_time and right.type.is_time:
        return Term(UNTYPED, values, untyped_as=I64 if type_.tick == times.SECOND else F64)
    return Term(type_, strictly(lambda time: fitted(type_, time), values))


def finest(terms):
    """The timestamp that holds any result from these operands."""
    return min(map(_needed, terms), key=lambda type_: type_.tick)


def fitted(type_, time):
    return time if I64.lowest <= time.nanoseconds // type_.tick <= I64.highest else FAILS


def untyped(op, a, b=None):
    """How far an untyped time reaches is open, but it is no less than i64 nanoseconds do."""
    value = FAILS if b is None else _combine(op, a, b)
    return UNSPECIFIED if type(value) is Time and fitted(timestamp("ns"), value) is FAILS else value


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
