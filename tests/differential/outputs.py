"""The bytes that a command must write."""

import math
from dataclasses import dataclass

import numpy as np

from . import arithmetic, oracle, scalars
from .layouts import Field, Record, is_under
from .matching import BinaryOutput, TextOutput
from .oracle.common import Outcome
from .scalars import I64, STRING, UNTYPED
from .tables import BinaryTable, Column
from .values import ASSERTED, FAILS, UNSPECIFIED, UnspecifiedError, add_faults


@dataclass
class Expected:
    output: TextOutput | BinaryOutput
    exit_code: int = 0
    message_start: str = ""  # of the one line on standard error, if there is one
    allows_notes: bool = False


@dataclass
class Draft:
    """The columns that are written, and every input row that is at fault, not just the first."""

    outcome: Outcome
    columns: list[Column]
    faults: dict

    @property
    def first_fault(self):
        return min(self.faults, key=self.outcome.moment, default=None)


def draft(command, table):
    outcome = oracle.evaluate(command, table)
    columns = [] if command.count else _output_columns(command, table, outcome)
    if command.binary:
        columns = [_stored(column) for column in columns]
    faults, written = dict(outcome.faults), set(outcome.rows)
    for column in columns:
        own = dict(column.faults)
        if command.binary and command.fill is None and _needs_fill(column):
            own = dict.fromkeys(column.missing_rows, FAILS) | own
        add_faults(faults, {outcome.input_row(row): fault for row, fault in own.items() if row in written})
    return Draft(outcome, columns, faults)


def expect(command, table, drafted=None):
    drafted = drafted or draft(command, table)
    outcome, columns = drafted.outcome, drafted.columns
    bad_row = drafted.first_fault
    if drafted.faults.get(bad_row) is UNSPECIFIED:
        raise UnspecifiedError(f"row {bad_row}")
    rows = outcome.rows
    if bad_row is not None:
        rows = [row for row in rows if outcome.moment(outcome.input_row(row)) < outcome.moment(bad_row)]

    if command.count:
        output = TextOutput([b"%d\n" % len(rows)] if bad_row is None else [])
    elif not command.binary:
        output = _text_output(table, columns, rows)
    elif outcome.replaces and isinstance(table, BinaryTable):
        output = _rewritten_input(command, table, outcome.results, rows, bad_row)
    else:
        output = _binary_output(command, table, columns, rows)
    if bad_row is not None:
        return Expected(output, 4 if drafted.faults[bad_row] is ASSERTED else 1, "seam: " + table.place(bad_row))
    return Expected(output, 0, "seam: note: " if outcome.suggests_by else "")


def _output_columns(command, table, outcome):
    by_name = {"row": Column("row", I64, list(range(table.rows)))} if command.row_number else {}
    # A result that replaces a field has its name, and so takes its place here.
    by_name |= {column.name: column for column in ([] if command.only else outcome.inputs) + outcome.results}
    if not command.select:
        return list(by_name.values())
    first = ["row"] if command.row_number and "row" not in command.select else []
    by_name = outcome.scope.columns | by_name
    return [column for name in (*first, *command.select) for column in by_name.values() if is_under(column.name, name)]


def _text_output(table, columns, rows):
    cells = list(zip(*(column.cells(table.separator) for column in columns), strict=True))
    lines = [[column.name.encode() for column in columns], *(cells[row] for row in rows)]
    output = TextOutput([b'""' * (not any(line)) + table.separator.join(line) + table.line_end for line in lines], 1)
    loose_rows = {row for column in columns for row in column.bounds}
    for number, row in enumerate(rows if loose_rows else (), 1):
        if row in loose_rows:
            own = (
                (x.type, x.bounds[row]) if row in x.bounds else cell
                for x, cell in zip(columns, cells[row], strict=True)
            )
            output.loose[number] = [piece for cell in own for piece in (cell, table.separator)][:-1] + [table.line_end]
    return output


def _stored(column):
    type_ = column.stored
    if type_ in (None, STRING):
        raise UnspecifiedError(f"{column.name} has no binary form")
    if column.type is not UNTYPED:
        return column
    values = [arithmetic.stored(type_, value) for value in column.values]
    for row, special in (dict(column.bounds) | dict(column.faults)).items():
        values[row] = special
    return Column.computed(column.name, type_, values)


def _needs_fill(column):
    """Binary output has no form for a missing integer."""
    return (column.type.is_integer or column.type.is_time) and not column.is_flag


def _binary_output(command, table, columns, rows):
    layout = table.layout
    if not layout or {(leaf.name, leaf.type) for leaf in layout.leaves} != {(c.name, c.type) for c in columns}:
        layout = Record(tuple(Field(column.name, column.type) for column in columns))
    output = BinaryOutput(np.zeros(len(rows) * layout.size, np.uint8), layout, layout.size * np.arange(len(rows)))
    _write_columns(output, columns, rows, command.fill)
    return output


def _rewritten_input(command, table, results, rows, bad_row):
    """The input files joined, less the rows that are dropped, with the results written over their fields."""
    data, starts = table.joined()
    size = table.layout.size
    dropped = np.setdiff1d(np.arange(table.rows if bad_row is None else bad_row), rows)
    kept = np.frombuffer(data, np.uint8)[: None if bad_row is None else starts[bad_row]]
    kept = np.delete(kept, (starts[dropped, None] + np.arange(size)).ravel())
    output = BinaryOutput(kept, table.layout, starts[rows] - size * np.searchsorted(dropped, rows))
    _write_columns(output, results, rows, command.fill)
    return output


def _write_columns(output, columns, rows, fill):
    leaves = {leaf.name: leaf for leaf in output.layout.leaves}
    rows = np.array(rows, np.intp)
    for column in columns:
        places = output.record_starts[:, None] + leaves[column.name].byte_offsets
        output.data[places] = column.raw[rows]
        if column.bounds:
            is_loose = np.isin(rows, list(column.bounds))
            output.loose.append((column.type, places[is_loose], [column.bounds[row] for row in rows[is_loose]]))
        if column.type.is_float:
            if nan_rows := column.any_nan_rows:
                places = places[np.isin(rows, nan_rows)]
                output.data[places] = scalars.encode(column.type, [math.nan])
                output.any_nan.append((column.type, places))
        elif fill is not None and column.missing_rows and _needs_fill(column):
            output.data[places[np.isin(rows, column.missing_rows)]] = scalars.encode(column.type, [fill])
