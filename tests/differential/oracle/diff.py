"""diff."""

from .. import arithmetic, text
from ..scalars import I64, UNTYPED
from ..tables import BitsColumn, Column
from ..times import PRINTABLE, SECOND, Time
from ..values import UNSPECIFIED, UnspecifiedError, add_faults
from .common import (
    Outcome,
    bit_pattern,
    bit_patterns,
    boundaries,
    fields_of,
    framed,
    left_open,
    let_faults,
    result_name,
    run_ids,
    wraps,
)


def evaluate(command, table, scope):
    wrap = wraps(command, table)
    is_encoding = wrap or command.replace or (command.binary and command.op not in ("ratio", "pct"))
    edge = command.edge or ("keep" if is_encoding else "empty")

    starts, faults = boundaries(command, scope, scope.under(*command.keys))
    faults = left_open(faults) if command.right else faults
    runs = run_ids(starts)
    step = command.lag if command.right else -command.lag
    neighbours = [
        place + step if 0 <= place + step < len(runs) and runs[place + step] == runs[place] else None
        for place in range(1, table.rows + 1)
    ]

    results = []
    for column in fields_of(command, table, scope):
        name = column.name if command.replace else result_name(column, "diff")
        add_faults(faults, let_faults(column, table.rows), is_certain=False)
        if command.op == "xor":
            results.append(_xor_column(name, command, column, neighbours, edge))
        else:
            results.append(Column.computed(name, *_diff_values(command, column, neighbours, edge, wrap)))
            add_faults(faults, results[-1].faults)

    rows = [row for row, neighbour in enumerate(neighbours) if neighbour is not None or edge != "drop"]
    suggests_by = _suggests_by(command, starts)
    return Outcome(scope, table.columns, results, rows, faults, command.replace, suggests_by=suggests_by)


def _suggests_by(command, starts):
    is_cut_off = starts[1:] if command.right else starts[:-1]
    rows = len(is_cut_off)
    return bool(command.keys) and not command.when and rows >= 4 and 10 * is_cut_off.count(False) <= rows


def _apply(function, values, neighbours, at_edge):
    def result(own, place):
        if place is None:
            return at_edge(own)
        return None if own is None or values[place] is None else function(own, values[place])

    return list(map(result, values[1:-1], neighbours))


def _edge_value(edge, own):
    return {"keep": own, "zero": 0}.get(edge)


def _diff_values(command, column, neighbours, edge, wrap):
    values = framed(command, column, column.values, lambda cell: text.parse(column.type, cell))
    operand_type = column.type
    if column.type.is_time and command.op not in ("min", "max"):
        if not wrap and not command.binary:
            return UNTYPED, _seconds(column.type, values, neighbours, edge)
        operand_type = I64
    type_ = arithmetic.result_type(command.op, operand_type, wrap)
    function = arithmetic.operation(command.op, operand_type, wrap)
    values = _apply(function, values, neighbours, lambda own: arithmetic.converted(type_, _edge_value(edge, own)))
    if type_ is UNTYPED and command.binary:
        if (type_ := column.stored) is None:
            raise UnspecifiedError("binary output of an untyped time")
        values = [arithmetic.stored(type_, value) for value in values]
    return type_, values


def _seconds(type_, counts, neighbours, edge):
    def kept(time):
        return time if time is None or time.nanoseconds in PRINTABLE else arithmetic.seconds_between(time, Time(0))

    def difference(a, b):
        fits_the_unit = I64.lowest <= (a.nanoseconds - b.nanoseconds) // min(type_.tick, SECOND) <= I64.highest
        is_open = not fits_the_unit or UNSPECIFIED in (kept(a), kept(b))
        return UNSPECIFIED if is_open else arithmetic.seconds_between(a, b)

    instants = [None if count is None else Time(count * type_.tick) for count in counts]
    seconds = _apply(difference, instants, neighbours, lambda own: _edge_value(edge, kept(own)))
    # Days too many to count in seconds may fail even where the result is missing.
    is_far = [time is not None and not I64.lowest <= time.nanoseconds // SECOND <= I64.highest for time in instants]
    return [
        UNSPECIFIED if is_far[row + 1] or (place is not None and is_far[place]) else seconds[row]
        for row, place in enumerate(neighbours)
    ]


def _xor_column(name, command, column, neighbours, edge):
    type_ = I64 if column.type is UNTYPED or column.type.is_time else column.type
    patterns = framed(command, column, bit_patterns(column), lambda cell: bit_pattern(column, cell))
    xor = arithmetic.operation("xor", type_, wrap=False)
    return BitsColumn.of_patterns(name, type_, _apply(xor, patterns, neighbours, lambda own: _edge_value(edge, own)))
