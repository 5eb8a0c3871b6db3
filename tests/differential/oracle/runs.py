"""runs."""

from dataclasses import replace
from itertools import pairwise

from .. import arithmetic
from ..expr.scope import Scope
from ..scalars import F64, I64, UNTYPED, timestamp
from ..tables import Column
from ..times import DAY, SECOND, Time
from ..values import UNSPECIFIED, add_faults, faults_in
from . import folds
from .common import Outcome, boundaries, has_value, result_name, writes_everything


def evaluate(command, table, scope):
    keys = keys_of(command, table, scope)
    extents, faults = _extents(command, scope, keys, table.rows)
    firsts = [extent[0] for extent in extents]
    row_numbers = [table.row_numbers[first] for first in firsts]

    results = [Column("row", I64, row_numbers), Column("length", I64, list(map(len, extents)))]
    for function, field in command.aggregates:
        for column in scope.under(field):
            results.append(_aggregate(function, column, extents))
            results[-1].name = result_name(column, function)
            if bad := _operand_faults(function, column):
                reached = {row: bad[row] for extent in extents for row in extent if row in bad}
                # A bad row may or may not count as having ended the run before it.
                reached |= {extent.stop: UNSPECIFIED for extent in extents if extent.stop in reached}
                add_faults(faults, reached, writes_everything(command) and function not in ("first", "last"))

    keys = [column.take(firsts) for column in keys]
    scope = Scope.of(replace(table, columns=keys, rows=len(extents)))
    scope = replace(scope, row_numbers=[None, *row_numbers, None])
    return Outcome(scope, keys, results, list(range(len(extents))), faults, extents=extents)


def keys_of(command, table, scope):
    is_whole_record = not (command.keys or command.when or command.while_ or command.aggregates)
    return table.columns if is_whole_record else scope.under(*command.keys)


def _extents(command, scope, keys, rows):
    starts, faults = boundaries(command, scope, keys)
    starts[0] = starts[-1] = True
    is_reported = [True] * rows
    if command.while_:
        holds = scope.holds("and", command.while_)[1:-1]
        is_reported = [truth == 1 for truth in holds]
        # Where a condition fails, no run is seen to end; unless another one ends it, and then that is open.
        for row in faults:
            if not (0 < row < rows and is_reported[row - 1] and is_reported[row]):
                faults[row] = UNSPECIFIED
        for row, fault in faults_in(holds).items():
            add_faults(faults, {row: fault}, is_certain=row == 0 or not starts[row])
            is_reported[row] = row > 0 and is_reported[row - 1]
        for row in range(1, rows):
            starts[row] |= is_reported[row] != is_reported[row - 1]
    edges = [row for row, is_start in enumerate(starts) if is_start]
    return [range(first, end) for first, end in pairwise(edges) if is_reported[first]], faults


def _operand_faults(function, column):
    if function != "mean" or column.type.unit != "d":
        return column.faults
    seconds = (arithmetic.converted(I64, (days or 0) * (DAY // SECOND)) for days in column.values)
    return faults_in(seconds) | dict(column.faults)


def _aggregate(function, column, extents):
    if function in ("first", "last"):
        return column.take([extent[0 if function == "first" else -1] for extent in extents])
    counted = has_value(column)
    if function == "count":
        return Column(column.name, I64, [sum(counted[extent.start : extent.stop]) for extent in extents])
    groups = [[column.values[row] for row in extent if counted[row]] for extent in extents]
    type_ = folds.sum_type(column.type) if function == "sum" else column.type
    if function == "mean":
        is_untyped_time = any(type(group[0]) is Time for group in groups if group)
        type_ = timestamp("us") if column.type.is_time else UNTYPED if is_untyped_time else F64
    values = [_reduce(function, column.type, group) if group else None for group in groups]
    return Column.computed(column.name, type_, values, column.stored)


def _reduce(function, type_, values):
    if function == "mean" and type_.is_time:
        return folds.mean_time([count * type_.tick for count in values])
    if function == "mean" and type(values[0]) is Time:
        return folds.mean_untyped_time(values)
    fold = folds.Fold(function, type_) if function in ("min", "max") else folds.Sum(type_)
    for value in values:
        fold.add(value)
    return fold.mean(len(values)) if function == "mean" else fold.total()
