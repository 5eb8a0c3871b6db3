"""number(), seconds() and time(), for the forms that `groups/readings` writes, and for plain cells."""

import re
from datetime import UTC, datetime
from fractions import Fraction

from .. import text, times
from ..scalars import F64, UNTYPED
from ..times import Time
from ..values import UnspecifiedError
from .terms import Term, as_text, strictly

_AMOUNT = re.compile(r"(\D*?)(\d*\.?\d+)(\D*)")
_ELAPSED = re.compile(r"(-?)(\d+):(\d\d)(?::([\d.]+))?")


def _read(function, cells, stored):
    def unless_missing(*contents):
        return None if any(map(text.is_missing, contents)) else function(b" ".join(x.strip() for x in contents))

    if not all(term.is_cells or term.type.is_text for term in cells):
        raise UnspecifiedError("the text of a declared number")
    return Term(UNTYPED, strictly(unless_missing, *(as_text(term).values for term in cells)), untyped_as=stored)


def _amount(cell):
    if text.is_number(cell):
        return text.parse(UNTYPED, cell)
    before, digits, after = _AMOUNT.fullmatch(cell.decode()).groups()
    is_negative = set(before + after) & set("-\N{MINUS SIGN}") or "(" in before
    return text.simplify(Fraction(digits) * (-1 if is_negative else 1), "." in digits)


def _elapsed(cell):
    sign, hours, minutes, seconds = _ELAPSED.fullmatch(cell.decode()).groups()
    return text.simplify((3600 * int(hours) + 60 * int(minutes) + Fraction(seconds or 0)) * (-1 if sign else 1))


def time(*terms):
    if not terms[-1].is_constant:
        return _read(times.parse, terms, None)

    def parse(cell):
        moment = datetime.strptime(cell.decode(), terms[-1].values[0].decode())
        return Time(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) * times.SECOND)

    return _read(parse, terms[:-1], None)


FUNCTIONS = {
    "number": lambda term: _read(_amount, [term], F64),
    "seconds": lambda term: _read(_elapsed, [term], F64),
    "time": time,
}
