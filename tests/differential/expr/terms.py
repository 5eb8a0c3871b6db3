"""The value of a subexpression at every place, and the ways in which a use may read it.

Row i is at place i + 1; the first and last places belong to --before and --after. A fault is a value like any other,
so it counts only if it reaches something that matters.
"""

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction

from .. import text, times
from ..scalars import BOOL, F64, I64, STRING, U64, UNTYPED, Type, char, timestamp_for
from ..tables import CellColumn, Column
from ..times import Time
from ..values import FAILS, UNSPECIFIED, Cell, Fault, UnspecifiedError, faults_in

NULL = Type("null", "null")

_DURATION = re.compile(r"([+-]?[\d.]+)(ns|us|ms|s|m|h|d)")
_DURATION_UNITS = times.UNITS | {"m": 60 * times.SECOND, "h": 3600 * times.SECOND}
_NOT_VALUES = (type(None), Fault)


@dataclass(frozen=True)
class Term:
    type: Type  # a constant with a fraction or an exponent is UNTYPED
    values: list  # a timestamp's are Times
    is_constant: bool = False
    is_cells: bool = False  # an untyped column as the input has it
    untyped_as: Type | None = None  # for binary output: I64, F64, or None where that is open
    has_open_range: bool = False  # of a time that a float has moved
    is_span: bool = False  # made from a difference of timestamps, whose unit bounds what is beside it

    @property
    def stored(self):
        return self.untyped_as if self.type is UNTYPED else self.type


def literal(word, places):
    word = word.lower()
    if word in ("null", "false", "true"):
        return Term(NULL if word == "null" else BOOL, [{"false": 0, "true": 1}.get(word)] * places, is_constant=True)
    if word == "pi":
        return Term(F64, [math.pi] * places)
    if duration := _DURATION.fullmatch(word):
        value = text.simplify(Fraction(duration[1]) * _DURATION_UNITS[duration[2]] / times.SECOND)
    else:
        value = text.parse(UNTYPED, word.encode())
    type_ = UNTYPED if not isinstance(value, int) else U64 if value > I64.highest else I64
    return Term(type_, [value] * places, is_constant=True, untyped_as=F64)


def quoted(content, places):
    return Term(char(len(content)), [content] * places, is_constant=True)


def of_column(column, before, after):
    """`before` and `after` are unquoted text, a fault or None."""
    is_cells = column.type is UNTYPED and isinstance(column, CellColumn)
    values = list(map(Cell, column.source_cells, column.contents) if is_cells else column.values)
    for row, fault in (dict.fromkeys(column.bounds, UNSPECIFIED) | column.faults).items():
        values[row] = fault
    before, after = (
        end if not isinstance(end, bytes) else Cell(end, end) if is_cells else text.parse(column.type, end)
        for end in (before, after)
    )
    values = [before, *values, after]
    if column.type.is_time:
        values = strictly(lambda count: Time(count * column.type.tick), values)
    return Term(column.type, values, is_cells=is_cells, untyped_as=column.stored)


def to_column(name, term, nulls):
    values = term.values
    if term.type.is_time:
        values = strictly(lambda time: time.nanoseconds // term.type.tick, values)
    if term.is_cells:
        sources = [cell.source if type(cell) is Cell else b"" for cell in values[1:-1]]
        column = CellColumn(name, UNTYPED, sources, nulls)
        column.faults, column.stored = faults_in(values[1:-1]), term.stored
        values = as_text(term).values
    else:
        column = Column.computed(name, term.type, values[1:-1], term.stored, is_flag=term.type is BOOL)
    column.ends = (values[0], values[-1])
    return column


def strictly(function, *operands):
    """Applies the function at each place where every operand has a value."""
    if len(operands) == 1:
        return [a if type(a) in _NOT_VALUES else function(a) for a in operands[0]]
    if len(operands) == 2:
        return [
            _no_value((a, b)) if type(a) in _NOT_VALUES or type(b) in _NOT_VALUES else function(a, b)
            for a, b in zip(*operands, strict=True)
        ]
    return [
        _no_value(row) if any(type(a) in _NOT_VALUES for a in row) else function(*row)
        for row in zip(*operands, strict=True)
    ]


def _no_value(row):
    kinds = {a for a in row if type(a) in _NOT_VALUES}
    if None in kinds:  # whether the other operand is computed at all is open
        return None if len(kinds) == 1 else UNSPECIFIED
    return FAILS if FAILS in kinds else UNSPECIFIED


def is_missing(value):
    return value is None or (type(value) is Cell and text.is_missing(value.content))


def is_quoted_time(term):
    return term.is_constant and term.type.is_text and times.parse(term.values[0]) is not None


def as_quantity(term):
    """As numbers or times."""
    if term.is_cells:
        return replace(term, values=strictly(_read_cell, term.values), is_cells=False)
    if is_quoted_time(term):
        time = times.parse(term.values[0])
        return Term(timestamp_for(time.nanoseconds), [time] * len(term.values), is_constant=True)
    if term.type.is_text:
        raise UnspecifiedError("text as a number")
    return term


def as_numbers(term):
    """The values of an operand that must not be a time."""
    term = as_quantity(term)
    if term.type.is_time or term.type is NULL or term.is_span:
        raise UnspecifiedError("not plainly a number")
    return strictly(lambda value: FAILS if type(value) is Time else value, term.values)


def _read_cell(cell):
    if text.is_missing(cell.content):
        return None
    return text.parse(UNTYPED, cell.content)


def as_text(term):
    if term.is_cells:
        return Term(STRING, strictly(lambda cell: cell.content, term.values))
    if not term.type.is_text and term.type is not NULL:
        raise UnspecifiedError("a number as text")
    return term


def as_truth(term):
    """0 or 1 at each place that has a value."""
    if term.type is BOOL:
        return term.values
    return strictly(lambda value: FAILS if type(value) is Time else int(value != 0), as_quantity(term).values)
