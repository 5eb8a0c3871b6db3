"""--by: sort the rows stably into groups, give each to the command without --by, and put the order back."""

from copy import copy
from dataclasses import replace
from itertools import chain

import numpy as np

from ..commands import Diff, Flags, Runs, Scan
from ..expr.scope import Scope
from ..scalars import UNTYPED, is_nan
from ..tables import BitsColumn, CellColumn, Column
from ..values import UNSPECIFIED, add_faults
from . import runs
from .common import Outcome

_ANY_NAN = object()


class Groups:
    def __init__(self, command, table):
        self.table, self.scope = table, Scope.of(table).with_lets(command.lets)
        self.plain_command = without_by(command, table, self.scope)
        self.keys = self.scope.under(*command.by)
        members = {}
        for row, key in enumerate(zip(*(column.texts for column in self.keys), strict=True)):
            members.setdefault(tuple(_ANY_NAN if is_nan(value) else value for value in key), []).append(row)
        self.members = list(members.values()) or [[]]  # no rows still have columns
        self.tables = [_part_of(table, rows) for rows in self.members]

    def in_input_order(self, outcomes):
        """Joins the outcomes of a command that gives a row for each record."""
        order = np.argsort(list(chain(*self.members))).tolist()
        results = _joined_columns([outcome.results for outcome in outcomes], order)
        names = [name for name in outcomes[0].scope.columns if not self.table.under(name)]
        lets = _joined_columns([[outcome.scope.columns[name] for name in names] for outcome in outcomes], order)
        scope = replace(self.scope, columns=self.scope.columns | dict(zip(names, lets, strict=True)))
        rows = sorted(rows[row] for rows, outcome in zip(self.members, outcomes, strict=True) for row in outcome.rows)
        return Outcome(scope, self.table.columns, results, rows, self._faults(outcomes), outcomes[0].replaces)

    def runs_as_they_end(self, outcomes):
        """A run comes just ahead of the next row of its group; those that have none follow the input."""
        extents, moments = [], []
        for rows, outcome in zip(self.members, outcomes, strict=True):
            for extent in outcome.extents:
                extents.append(rows[extent.start : extent.stop])
                moments.append(rows[extent.stop] - 0.5 if extent.stop < len(rows) else self.table.rows + extents[-1][0])
        order = np.argsort(moments).tolist()
        keys = _joined_columns([outcome.inputs for outcome in outcomes], order)
        results = _joined_columns([outcome.results for outcome in outcomes], order)
        faults = self._faults(outcomes)
        delays = {rows[-1]: moment for rows, moment in zip(extents, moments, strict=True) if rows[-1] not in faults}
        extents = [extents[run] for run in order]
        scope = Scope.of(replace(self.table, columns=keys, rows=len(extents)))
        scope = replace(scope, row_numbers=[None, *(rows[0] for rows in extents), None])
        return Outcome(scope, keys, results, list(range(len(extents))), faults, extents=extents, delays=delays)

    def _faults(self, outcomes):
        faults = {}
        for rows, outcome in zip(self.members, outcomes, strict=True):
            add_faults(faults, {rows[row]: fault for row, fault in outcome.faults.items()})
        for key in self.keys:
            faults |= dict.fromkeys(key.faults, UNSPECIFIED)
        return faults


def without_by(command, table, scope):
    """Within a group its fields never change, so as keys they only affect which columns are written."""
    plain = replace(command, by=())
    if isinstance(command, Runs):
        keys = scope.under(*command.by) + runs.keys_of(command, table, scope)
        return replace(plain, keys=tuple(dict.fromkeys(column.name for column in keys)))
    if isinstance(command, Diff | Scan):
        return replace(plain, keys=command.by + command.keys)
    return replace(plain, heads=not command.tails) if isinstance(command, Flags) else plain


def _part_of(table, rows):
    part = copy(table)
    part.rows, part.row_numbers = len(rows), rows
    part.columns = [_rows_of(column, rows) for column in table.columns]
    return part


def _rows_of(column, rows):
    if isinstance(column, BitsColumn):
        return BitsColumn(column.name, column.type, column.raw[rows])
    part = column.take(rows)
    part.deciding_cells = column.deciding_cells  # they are the first of the input, not of the group
    return part


def _joined_columns(columns_by_group, order):
    return [_joined(parts, order) for parts in zip(*columns_by_group, strict=True)]


def _joined(parts, order):
    """The parts end to end, then rearranged so that row i is their row `order[i]`."""

    def arranged(of_part):
        items = [item for part in parts for item in of_part(part)]
        return [items[place] for place in order]

    def by_row(attribute):
        entries = arranged(lambda part: map(getattr(part, attribute).get, range(len(part.texts))))
        return {row: entry for row, entry in enumerate(entries) if entry is not None}

    # The mean of an untyped column is a time, except in a group that has no value to show it.
    model = next((part for part in parts if part.type is UNTYPED), parts[0])
    if isinstance(model, BitsColumn):
        missing_rows = [row for row, value in enumerate(arranged(lambda part: part.values)) if value is None]
        return BitsColumn(model.name, model.type, np.concatenate([part.raw for part in parts])[order], missing_rows)
    if isinstance(model, CellColumn):
        column = CellColumn(model.name, model.type, arranged(lambda part: part.source_cells), model.nulls)
    else:
        column = Column(model.name, model.type, arranged(lambda part: part.values), model.is_flag)
    column.faults, column.bounds, column.stored = by_row("faults"), by_row("bounds"), model.stored
    return column
