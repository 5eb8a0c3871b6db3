"""Comparisons, and conditions with SQL's three values."""

from fractions import Fraction
from functools import partial, reduce

from .. import arithmetic
from ..scalars import BOOL, round_to, timestamp
from ..times import Time
from ..values import FAILS, UNSPECIFIED, Fault, UnspecifiedError
from . import instants
from .terms import Term, as_quantity, as_text, as_truth, is_missing, is_quoted_time, strictly


def compare(op, left, right):
    sides = (left, right)
    if left.is_constant and right.is_constant:
        raise UnspecifiedError("whether two quoted times compare as text")
    is_time = any(map(is_quoted_time, sides)) and not all(side.type.is_text for side in sides)
    if any(side.type.is_text for side in sides) and not is_time:
        values = strictly(partial(arithmetic.compare, op), *(as_text(side).values for side in sides))
    elif op in ("==", "!=") and left.is_cells and right.is_cells:
        values = strictly(partial(_compare_cells, op), *(as_text(side).values for side in sides))
    else:
        left, right = map(as_quantity, sides)
        values = strictly(partial(_compare_quantities, op), _beside(left, right), _beside(right, left))
    return Term(BOOL, values)


def _beside(term, other):
    if term.type.unit == "d":  # beside its like, it may or may not be turned into seconds
        return instants.in_unit(timestamp("s"), term, UNSPECIFIED if other.type is term.type else FAILS)
    value = term.values[0]
    if not (term.is_constant and other.type.is_float) or value is None:
        return term.values
    return [round_to(other.type, value if isinstance(value, float) else Fraction(value))] * len(term.values)


def _compare_cells(op, a, b):
    return arithmetic.compare(op, *arithmetic.as_numbers_or_texts(a, b))


def _compare_quantities(op, a, b):
    if (type(a) is Time) != (type(b) is Time):
        return FAILS
    return arithmetic.compare(op, *arithmetic.lined_up(a, b))


def connect(op, terms):
    """`and` or `or`, from left to right."""
    decisive = int(op == "or")

    def pair(a, b):
        if a == decisive or type(a) is Fault:
            return a
        return b if b == decisive or type(b) is Fault or a is not None else None

    return Term(BOOL, reduce(lambda left, right: list(map(pair, left, right)), map(as_truth, terms)))


def negate(term):
    return Term(BOOL, strictly(lambda truth: 1 - truth, as_truth(term)))


def search(op, *terms):
    holds = bytes.startswith if op == "startswith" else bytes.__contains__
    return Term(BOOL, strictly(lambda whole, part: int(holds(whole, part)), *(as_text(x).values for x in terms)))


def is_null(term):
    return Term(BOOL, [value if type(value) is Fault else int(is_missing(value)) for value in term.values])


def any_element(terms):
    """An array as one condition. The order in which its elements are tried is open."""

    def holds(*row):
        if UNSPECIFIED in row or (FAILS in row and 1 in row):
            return UNSPECIFIED
        return FAILS if FAILS in row else 1 if 1 in row else None if None in row else 0

    return Term(BOOL, as_truth(terms[0]) if len(terms) == 1 else list(map(holds, *map(as_truth, terms))))
