"""The bytes that a command must write, and where the bytes it did write first depart from them."""

import math
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from . import arithmetic, oracle, scalars
from .layouts import Field, Record
from .scalars import I64, UNTYPED
from .tables import BinaryTable, Column

EXCERPT = 300  # bytes of a differing row that a report shows


@dataclass
class TextOutput:
    lines: list[bytes]  # with their line ends
    header_lines: int = 0

    def difference(self, actual):
        if actual == b"".join(self.lines):
            return None
        start = 0
        for number, line in enumerate(self.lines):
            if not actual.startswith(line, start):
                got = actual[start : actual.find(b"\n", start + len(line) - 1) + 1 or None]
                where = "header" if number < self.header_lines else f"output row {number - self.header_lines}"
                skip = max(_first_difference(line, got) - EXCERPT // 2, 0)
                return _contrast(where, line[skip:][:EXCERPT], got[skip:][:EXCERPT])
            start += len(line)
        return _contrast("after the last row", b"", actual[start:][:EXCERPT])


@dataclass
class BinaryOutput:
    data: np.ndarray
    layout: Record
    record_starts: np.ndarray
    any_nan: list = field(default_factory=list)  # (float type, where the bytes lie of values that may be any NaN)

    def difference(self, actual):
        size = min(len(actual), len(self.data))
        got = np.frombuffer(actual, np.uint8)[:size]
        differs = got != self.data[:size]
        for type_, places in self.any_nan:
            places = places[places.max(axis=1) < size]
            differs[places] = ~np.isnan(scalars.decode(type_, got[places]))[:, None]
        if differs.any():
            return self._describe(int(differs.argmax()), actual)
        if len(actual) != len(self.data):
            return _contrast(f"size, with records of {self.layout.size} bytes", len(self.data), len(actual))
        return None

    def _describe(self, offset, actual):
        row = int(np.searchsorted(self.record_starts, offset, side="right")) - 1
        for leaf in self.layout.leaves if row >= 0 else ():
            places = self.record_starts[row] + leaf.byte_offsets
            if offset in places and places.max() < len(actual):
                both = (data[places][None] for data in (self.data, np.frombuffer(actual, np.uint8)))
                shown = (f"{scalars.decode(leaf.type, raw)[0]!r} (bits {scalars.to_bits(raw)[0]:#x})" for raw in both)
                return _contrast(f"output row {row}, {leaf.name}:{leaf.type.name}, byte {offset}", *shown)
        return _contrast(f"byte {offset}, in no leaf, from output row {row} on", self.data[offset], actual[offset])


@dataclass
class Expected:
    output: TextOutput | BinaryOutput
    exit_code: int = 0
    error_start: str = ""


def expect(command, table):
    outcome = oracle.evaluate(command, table)
    columns = _output_columns(command, table, outcome)
    bad_rows = [] if outcome.bad_row is None else [outcome.bad_row]
    if command.binary and not command.count:
        columns = [_stored(column) for column in columns]
        bad_rows += _unfilled_rows(command, columns, outcome.rows)
    bad_row = min(bad_rows, default=None)
    rows = outcome.rows if bad_row is None else [row for row in outcome.rows if row < bad_row]

    if command.count:
        output = TextOutput([b"%d\n" % len(rows)] if bad_row is None else [])
    elif not command.binary:
        output = _text_output(table, columns, rows)
    elif outcome.replaces and isinstance(table, BinaryTable):
        output = _rewritten_input(command, table, outcome.results, rows, bad_row)
    else:
        output = _binary_output(command, table, columns, rows)
    return Expected(output) if bad_row is None else Expected(output, 1, "seam: " + table.place(bad_row))


def _output_columns(command, table, outcome):
    by_name = {"row": Column("row", I64, list(range(table.rows)))} if command.row_number else {}
    # A result that replaces a field has its name, and so takes its place here.
    by_name |= {column.name: column for column in ([] if command.only else table.columns) + outcome.results}
    if not command.select:
        return list(by_name.values())
    first = ["row"] if command.row_number and "row" not in command.select else []
    return [by_name[name] for name in (*first, *command.select)]


def _text_output(table, columns, rows):
    cells = list(zip(*(column.cells(table.separator) for column in columns), strict=True))
    lines = [[column.name.encode() for column in columns], *(cells[row] for row in rows)]
    return TextOutput([b'""' * (not any(line)) + table.separator.join(line) + table.line_end for line in lines], 1)


def _stored(column):
    if column.type is not UNTYPED:
        return column
    type_ = oracle.stored_type(column)
    return Column(column.name, type_, [arithmetic.converted(type_, value) for value in column.values])


def _unfilled_rows(command, columns, rows):
    """The written rows that hold a missing integer, for which binary output has no form."""
    if command.fill is not None:
        return []
    integers = [column for column in columns if column.type.is_integer and not column.is_flag]
    return list({row for column in integers for row in column.missing_rows}.intersection(rows))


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
        if column.type.is_float:
            if nan_rows := column.any_nan_rows:
                places = places[np.isin(rows, nan_rows)]
                output.data[places] = scalars.encode(column.type, [math.nan])
                output.any_nan.append((column.type, places))
        elif fill is not None and column.missing_rows and column.type.is_integer and not column.is_flag:
            output.data[places[np.isin(rows, column.missing_rows)]] = scalars.encode(column.type, [fill])


def _first_difference(a, b):
    return next(n for n, (x, y) in enumerate(zip_longest(a, b)) if x != y)


def _contrast(where, expected, actual):
    return f"{where}:\n    expected {expected}\n    got      {actual}"
