"""What each command means, a row at a time, with no notion of batches, tiles or threads."""

import re
from dataclasses import dataclass
from functools import singledispatch
from itertools import accumulate

from . import arithmetic, scalars, text
from .arithmetic import DOES_NOT_FIT
from .commands import Compare, Convert, Diff, Flags, Number
from .scalars import BOOL, F64, I64, UNTYPED, is_nan
from .tables import BinaryTable, BitsColumn, Column

ROWS_THAT_DECIDE = 1000  # how far seam looks to learn what an untyped column holds


@dataclass
class Outcome:
    results: list[Column]  # each with a value for every input row
    rows: list[int]  # the input rows that are written
    bad_row: int | None = None  # the first that is a data error
    replaces: bool = False  # results take the place of the fields of the same name


@singledispatch
def evaluate(command, table):
    raise NotImplementedError(command)


@evaluate.register
def _convert(command: Convert, table):
    return Outcome([], list(range(table.rows)))


@evaluate.register
def _flags(command: Flags, table):
    runs = _run_ids(command, table, table.under(*command.keys) or table.columns)
    own = runs[1:-1]
    flags = []
    if not command.tails:
        flags.append(Column("head", BOOL, [int(a != b) for a, b in zip(own, runs[:-2], strict=True)], is_flag=True))
    if not command.heads:
        flags.append(Column("tail", BOOL, [int(a != b) for a, b in zip(own, runs[2:], strict=True)], is_flag=True))
    return _flagged(command, table, flags)


@evaluate.register
def _compare(command: Compare, table):
    operands = (command.left, command.right)
    sides = [table.under(operand) if isinstance(operand, str) else [operand] for operand in operands]
    is_scalar = all(table.under(name)[0].name == name for name in operands if isinstance(name, str))
    width = max(map(len, sides))
    left, right = (side * (width // len(side)) for side in sides)
    flags = [
        Column("match" if is_scalar else f"match[{n}]", BOOL, _matches(command.op, a, b, table.rows), is_flag=True)
        for n, (a, b) in enumerate(zip(left, right, strict=True))
    ]
    return _flagged(command, table, flags)


@evaluate.register
def _diff(command: Diff, table):
    wrap = command.wrap or (command.replace and command.binary and isinstance(table, BinaryTable))
    is_encoding = wrap or command.replace or (command.binary and command.op not in ("ratio", "pct"))
    edge = command.edge or ("keep" if is_encoding else "empty")

    runs = _run_ids(command, table, table.under(*command.keys))
    step = command.lag if command.right else -command.lag
    neighbours = [
        place + step if 0 <= place + step < len(runs) and runs[place + step] == runs[place] else None
        for place in range(1, table.rows + 1)
    ]

    results, bad_rows = [], []
    for column in diff_fields(command, table):
        name = column.name if command.replace else re.sub(r"(\[\d+\])?$", r"_diff\1", column.name, count=1)
        if command.op == "xor":
            results.append(_xor_column(name, command, column, neighbours, edge))
            continue
        type_, values = _diff_values(command, column, neighbours, edge, wrap)
        bad_rows += [row for row, value in enumerate(values) if value is DOES_NOT_FIT][:1]
        results.append(Column(name, type_, [None if value is DOES_NOT_FIT else value for value in values]))

    rows = [row for row, neighbour in enumerate(neighbours) if neighbour is not None or edge != "drop"]
    return Outcome(results, rows, min(bad_rows, default=None), command.replace)


def diff_fields(command, table):
    if command.fields:
        return table.under(*command.fields)
    keys = table.under(*command.keys)
    return [column for column in table.columns if column not in keys and _holds_numbers(column)]


def stored_type(column):
    """The type that a column has in binary output."""
    if column.type is not UNTYPED:
        return column.type
    # By spelling: a column of prices does not turn i64 because the first are 177.00.
    cells = _deciding_cells(column)
    is_whole = all(b"." not in cell and isinstance(text.parse(UNTYPED, cell), int) for cell in cells)
    return I64 if cells and is_whole else F64


def _holds_numbers(column):
    if column.type is not UNTYPED:
        return not column.type.is_text
    return any(map(text.is_number, _deciding_cells(column)[:1]))


def _deciding_cells(column):
    return [cell for cell in column.texts[:ROWS_THAT_DECIDE] if cell not in (None, *text.MISSING_WORDS)]


def _framed(command, column, values, read):
    """`values` between those of --before and --after, so that row i is at place i + 1. `read` parses their text."""
    cells = ((record or {}).get(column.name) for record in (command.before, command.after))
    before, after = (None if cell is None else read(cell) for cell in cells)
    return [before, *values, after]


def _run_ids(command, table, keys):
    """A number for each framed place, equal within a run. An absent --before or --after is a run of its own."""
    boundaries = [False] * (table.rows + 1)
    for column in keys:
        type_ = scalars.STRING if column.type is UNTYPED else column.type
        values = _framed(command, column, column.texts, lambda cell, type_=type_: text.parse(type_, cell))
        boundaries = [
            known or (a != b and not (is_nan(a) and is_nan(b)))
            for known, a, b in zip(boundaries, values[:-1], values[1:], strict=True)
        ]
    boundaries[0] |= command.before is None
    boundaries[-1] |= command.after is None
    return list(accumulate(boundaries, initial=0))


def _apply(function, framed, neighbours, at_edge):
    def result(own, place):
        if place is None:
            return at_edge(own)
        return None if own is None or framed[place] is None else function(own, framed[place])

    return list(map(result, framed[1:-1], neighbours))


def _edge_value(edge, own):
    return {"keep": own, "zero": 0}.get(edge)


def _diff_values(command, column, neighbours, edge, wrap):
    type_ = arithmetic.result_type(command.op, column.type, wrap)
    values = _apply(
        arithmetic.operation(command.op, column.type, wrap),
        _framed(command, column, column.values, lambda cell: text.parse(column.type, cell)),
        neighbours,
        lambda own: arithmetic.converted(type_, _edge_value(edge, own)),
    )
    if type_ is UNTYPED and command.binary:
        type_ = stored_type(column)
        values = [arithmetic.converted(type_, value) for value in values]
    return type_, values


def _xor_column(name, command, column, neighbours, edge):
    type_ = I64 if column.type is UNTYPED else column.type
    patterns = scalars.to_bits(Column(name, I64, column.values).raw if column.type is UNTYPED else column.raw)
    for row in column.missing_rows:
        patterns[row] = None

    def read(cell):
        return scalars.to_bits(scalars.encode(type_, [text.parse(type_, cell)]))[0]

    xor = arithmetic.operation("xor", type_, wrap=False)
    results = _apply(xor, _framed(command, column, patterns, read), neighbours, lambda own: _edge_value(edge, own))
    missing_rows = [row for row, pattern in enumerate(results) if pattern is None]
    return BitsColumn(name, type_, scalars.from_bits(type_, [pattern or 0 for pattern in results]), missing_rows)


def _flagged(command, table, flags):
    if not command.filter and not command.count:
        return Outcome(flags, list(range(table.rows)))
    by_row = zip(*(flag.values for flag in flags), strict=True)
    return Outcome([], [row for row, values in enumerate(by_row) if any(values)])


def _matches(op, left, right, rows):
    if op in ("==", "!=") and all(isinstance(side, Column) and side.type is UNTYPED for side in (left, right)):
        pairs = map(_as_numbers_or_texts, left.texts, right.texts)
    else:
        pairs = zip(_operand(left, right, rows), _operand(right, left, rows), strict=True)
        if any(isinstance(side, Column) and side.type is UNTYPED for side in (left, right)):
            pairs = (arithmetic.lined_up(a, b) for a, b in pairs)
    return [arithmetic.compare(op, a, b) for a, b in pairs]


def _as_numbers_or_texts(a, b):
    if a is not None and b is not None and text.is_number(a) and text.is_number(b):
        return arithmetic.lined_up(text.parse(UNTYPED, a), text.parse(UNTYPED, b))
    return a, b


def _operand(side, other, rows):
    """The values of one side of a comparison, which depend on what stands on the other."""
    if isinstance(side, bytes):
        return [side] * rows
    if isinstance(side, Number):
        word = {"true": "1", "false": "0"}.get(side.word, side.word)
        return [text.exact_value(word) if other.type.is_integer else text.parse(other.type, word.encode())] * rows
    beside_text = isinstance(other, bytes) or (isinstance(other, Column) and other.type.is_text)
    return side.texts if beside_text else side.values
