"""Arithmetic in expressions: the type that each operation works in, and what it gives there."""

import math
import operator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from .. import arithmetic, text
from ..scalars import F64, I64, U64, UNTYPED
from ..times import Time
from ..values import FAILS, UNSPECIFIED, UnspecifiedError
from . import instants
from .terms import NULL, Term, as_numbers, as_quantity, strictly

_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_EXACT = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def common_type(terms):
    """I64, F64 or UNTYPED."""
    untyped = [term for term in terms if term.type is UNTYPED]
    if any(not term.is_constant for term in untyped) or (untyped and all(term.is_constant for term in terms)):
        return UNTYPED
    return F64 if untyped or any(term.type.is_float for term in terms) else I64


def result(type_, values, operands):
    stored = [term.stored for term in operands]
    is_open = any(type_ is None or type_.is_time for type_ in stored)
    untyped_as = None if is_open else I64 if all(type_.is_integer for type_ in stored) else F64
    is_span = type_ is UNTYPED and any(term.is_span for term in operands)
    return Term(type_, values, all(term.is_constant for term in operands), untyped_as=untyped_as, is_span=is_span)


def apply(op, operands):
    terms = [as_quantity(term) for term in operands]
    if any(term.type is NULL for term in terms):
        raise UnspecifiedError("the type of arithmetic on null")
    if any(term.type.is_time for term in terms):
        return instants.apply(op, *terms)
    if op == "round" and len(terms) == 2:
        return _round_to_digits(terms[0], terms[1].values[0])
    type_, function = _unary(op, *terms) if len(terms) == 1 else _binary(op, *terms)
    if any(term.type is UNTYPED for term in terms):
        function = partial(_on_times_too, op, function)
    term = result(type_, strictly(function, *(term.values for term in terms)), terms)
    if term.is_span and op not in ("*", "%"):
        bounded = map(instants.within_every_unit, (term, *terms))
        own = zip(term.values, *bounded, strict=True)
        return replace(term, values=[UNSPECIFIED if UNSPECIFIED in row else row[0] for row in own])
    return term


def _on_times_too(op, function, *values):
    return instants.untyped(op, *values) if Time in map(type, values) else function(*values)


def _unary(op, term):
    if op == "sqrt":
        return F64, lambda a: math.nan if a < 0 else math.sqrt(a)
    function = {"-": operator.neg, "+": operator.pos, "abs": abs}.get(op) or partial(_whole, op)
    type_ = common_type([term])
    if term.type is U64 and op not in ("+", "-"):
        type_ = U64
    return type_, lambda a: _fitted(type_, function(a), text.has_point(a))


def _whole(op, a):
    if isinstance(a, float):
        return math.copysign(_whole(op, Fraction(a)), a) if math.isfinite(a) else a
    if op == "round":
        return math.floor(abs(a) + Fraction(1, 2)) * (-1 if a < 0 else 1)
    return math.floor(a) if op == "floor" else math.ceil(a)


def _round_to_digits(term, digits):
    type_, unit = U64 if term.type is U64 else common_type([term]), Fraction(10) ** -digits

    def rounded(a):
        if isinstance(a, float):
            return math.copysign(_whole("round", Fraction(a) / unit) * unit, a) if math.isfinite(a) else a
        return _fitted(type_, text.simplify(_whole("round", a / unit) * unit))

    return result(type_, strictly(rounded, as_numbers(term)), [term])


def _binary(op, left, right):
    type_ = common_type([left, right])
    if op == "/":
        return F64, arithmetic.ratio
    if op in (*_BITWISE, "<<", ">>"):
        if type_ is F64 or left.type.is_float or right.type.is_float:
            raise UnspecifiedError("bits of a float")
        if type_ is UNTYPED:
            return UNTYPED, partial(_untyped_bits, op)
        type_ = U64 if left.type is U64 or (right.type is U64 and op in _BITWISE) else I64
        return type_, lambda a, b: _fitted(type_, _bits(op, a, b))
    function = _EXACT.get(op) or (_remainder if op == "%" else partial(_to_step, op))
    if type_ is F64:
        return F64, lambda a, b: function(float(a), float(b))
    if type_ is UNTYPED:
        return UNTYPED, partial(_untyped, op, function)
    if left.type is U64 and op in ("floor", "ceil"):
        type_ = U64
    return type_, lambda a, b: _fitted(type_, function(a, b))


def _fitted(type_, value, has_point=False):
    if type_ is not UNTYPED or value is FAILS or isinstance(value, float):
        return arithmetic.converted(type_, value)
    if text.is_exact(value):
        return text.simplify(value, has_point)
    return UNSPECIFIED if has_point else FAILS


def _untyped(op, function, a, b):
    if op in ("+", "-"):
        return arithmetic.untyped(function, a, b, wrap=False)
    exact = int | Fraction if op in ("floor", "ceil") else int
    has_point = text.has_point(a) or text.has_point(b)
    if isinstance(a, exact) and isinstance(b, exact) and not (op == "*" and has_point and not text.is_exact(a * b)):
        return _fitted(UNTYPED, function(a, b), has_point)
    if op == "*" and float not in (type(a), type(b)) and _fits_18_digits(a * b):
        return text.simplify(a * b, has_point)
    if text.refuses_f64(a) or text.refuses_f64(b):
        return FAILS if op in ("*", "%") else UNSPECIFIED
    return function(float(a), float(b))


def _fits_18_digits(value):
    return any((value * 10**decimals).denominator == 1 and abs(value) * 10**decimals < 10**18 for decimals in range(19))


def _remainder(a, b):
    return FAILS if b == 0 else a % b


def _to_step(op, a, step):
    if not step > 0:
        return FAILS
    if isinstance(a, float):
        return _whole(op, a / step) * step
    return (a // step if op == "floor" else -(-a // step)) * step


def _bits(op, a, b):
    if op in _BITWISE:
        return _BITWISE[op](a, b)
    if b < 0:
        return FAILS
    return a << min(b, 65) if op == "<<" else a >> min(b, 65)


def _untyped_bits(op, a, b):
    if not isinstance(a, int) or not isinstance(b, int):
        return FAILS
    value = _fitted(UNTYPED, _bits(op, a, b))
    is_beyond_i64 = max(a, b, 0 if value is FAILS else value) > I64.highest
    return UNSPECIFIED if is_beyond_i64 else value
