"""scan."""

from .. import text
from ..scalars import I64, UNTYPED, is_nan
from ..tables import BitsColumn, CellColumn, Column
from ..values import UNSPECIFIED, Fault, add_faults
from . import folds
from .common import (
    Outcome,
    bit_pattern,
    bit_patterns,
    boundaries,
    cell_has_value,
    fields_of,
    framed,
    has_value,
    result_name,
    wraps,
    writes_everything,
)


def evaluate(command, table, scope):
    starts, faults = boundaries(command, scope, scope.under(*command.keys))
    results = []
    for column in fields_of(command, table, scope):
        if command.op == "last":
            result = _filled(command, column, starts)
        elif command.op == "xor":
            result = _xor(command, column, starts)
        else:
            result = _totals(command, column, starts, wraps(command, table))
        result.name = column.name if command.replace else result_name(column, "scan")
        results.append(result)
        add_faults(faults, column.faults, writes_everything(command) and not command.exclusive)
        if column.ends and command.before and type(column.ends[0]) is Fault:
            add_faults(faults, {0: UNSPECIFIED})
    return Outcome(scope, table.columns, results, list(range(table.rows)), faults, command.replace)


def _total_before(command, column, read):
    total = framed(command, column, [], read)[0]
    return None if is_nan(total) else total


def _running(new_fold, values, counted, starts, before, exclusive):
    fold, totals = new_fold(), []
    if before is not None:
        fold.add(before)
    for value, counts, is_start in zip(values, counted, starts, strict=False):
        if is_start:
            fold = new_fold()
        if counts and not exclusive:
            fold.add(value)
        totals.append(fold.total() if counts else value)
        if counts and exclusive:
            fold.add(value)
    return totals


def _totals(command, column, starts, wrap):
    is_sum = command.op == "add"
    type_ = folds.sum_type(column.type) if is_sum and not wrap else column.type
    totals = _running(
        lambda: folds.Sum(column.type, wrap) if is_sum else folds.Fold(command.op, type_),
        column.values,
        has_value(column),
        starts,
        _total_before(command, column, lambda cell: text.parse(type_, cell)),
        command.exclusive,
    )
    return Column.computed(column.name, type_, totals, column.stored)


def _xor(command, column, starts):
    type_ = I64 if column.type is UNTYPED else column.type
    patterns = bit_patterns(column)
    counted = [pattern is not None for pattern in patterns]
    before = _total_before(command, column, lambda cell: bit_pattern(column, cell))
    totals = _running(lambda: folds.Fold("xor", type_, 0), patterns, counted, starts, before, command.exclusive)
    return BitsColumn.of_patterns(column.name, type_, totals)


def _filled(command, column, starts):
    is_cells = column.type is UNTYPED and isinstance(column, CellColumn)
    above = _total_before(command, column, lambda cell: cell if is_cells else text.parse(column.type, cell))
    if is_cells and not cell_has_value(above):
        above = None
    filled = []
    own_values = column.source_cells if is_cells else column.values
    for own, counts, is_start in zip(own_values, has_value(column), starts, strict=False):
        if is_start:
            above = None
        filled.append(above if command.exclusive or (above is not None and not counts) else own)
        if counts:
            above = own
    if not is_cells:
        return Column.computed(column.name, column.type, filled, column.stored)
    result = CellColumn(column.name, UNTYPED, [cell or b"" for cell in filled], column.nulls)
    result.stored = column.stored
    return result
