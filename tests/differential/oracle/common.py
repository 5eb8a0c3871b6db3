"""What the commands share: their outcome, their fields, and the boundaries between runs."""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from .. import scalars, text
from ..expr.scope import Scope
from ..scalars import I64, STRING, UNTYPED, is_nan
from ..tables import BinaryTable, CellColumn, Column
from ..values import UNSPECIFIED, Fault, add_faults


@dataclass
class Outcome:
    scope: Scope  # what --where and --select see besides the results
    inputs: list[Column]  # written ahead of the results
    results: list[Column]
    rows: list[int]  # those of the columns that are written
    faults: dict = field(default_factory=dict)  # by input row, whichever columns are written
    replaces: bool = False  # results take the place of the fields of the same name
    unwritten: list[Column] = field(default_factory=list)  # results that --filter leaves out
    extents: list | None = None  # the input rows behind each row, if not just its own
    delays: dict = field(default_factory=dict)  # under --by: for the last row of a run, when it is seen to be the last
    suggests_by: bool = False  # in a note on standard error

    def input_row(self, row):
        """The one that an error in this row names."""
        return row if self.extents is None else self.extents[row][-1]

    def moment(self, input_row):
        """Orders the output and the faults that stem from this row among all others."""
        return self.delays.get(input_row, input_row)


def result_name(column, suffix):
    return re.sub(r"(\[\d+\])?$", rf"_{suffix}\1", column.name, count=1)


def fields_of(command, table, scope=None):
    """Of diff or scan."""
    if command.fields:
        return (scope or table).under(*command.fields)
    keys = table.under(*command.keys)
    return [column for column in table.columns if column not in keys and _holds_numbers(column)]


def _holds_numbers(column):
    if column.type is not UNTYPED:
        return column.type.is_integer or column.type.is_float
    return any(map(text.is_number, column.deciding_cells[:1]))


def wraps(command, table):
    return command.wrap or (command.replace and command.binary and isinstance(table, BinaryTable))


def writes_everything(command):
    """If not, it is open whether something that only feeds a result is computed."""
    return not (command.count or command.where or command.select)


def framed(command, column, values, read):
    """`values` between those of --before and --after, so that row i is at place i + 1. `read` parses their text."""
    cells = ((record or {}).get(column.name) for record in (command.before, command.after))
    ends = column.ends or (None if cell is None else read(cell) for cell in cells)
    before, after = (None if type(end) is Fault else end for end in ends)
    return [before, *values, after]


def let_faults(column, rows):
    """The faults of a let, with those in --before and --after laid on the row next to them."""
    ends = zip((0, rows - 1), column.ends or (), strict=False)
    return {row: UNSPECIFIED for row, value in ends if type(value) is Fault} | dict(column.faults)


def boundaries(command, scope, keys):
    """Whether a run starts at each row and at --after; and the rows at which finding that out goes wrong."""
    rows = len(scope.runs) - 2
    starts, faults = [False] * (rows + 1), {}
    for column in keys:
        type_ = STRING if column.type is UNTYPED else column.type
        values = framed(command, column, column.texts, lambda cell, type_=type_: text.parse(type_, cell))
        starts = [
            known or (a != b and not (is_nan(a) and is_nan(b)))
            for known, a, b in zip(starts, values[:-1], values[1:], strict=True)
        ]
        add_faults(faults, let_faults(column, rows), is_certain=False)
    pairs = range(command.before is None, rows + (command.after is not None))
    if command.when:
        holds = scope.holds("or", command.when)[1:]
        for row in pairs:
            if type(holds[row]) is Fault:
                is_certain = 0 < row < rows and not starts[row] and writes_everything(command)
                add_faults(faults, {min(row, rows - 1): holds[row]}, is_certain)
            starts[row] |= holds[row] == 1
    starts[0] |= command.before is None
    starts[-1] |= command.after is None
    return starts, faults


def run_ids(starts):
    """A number for each framed place, equal within a run. An absent --before or --after is a run of its own."""
    return list(accumulate(starts, initial=0))


def left_open(faults):
    """For a command that looks ahead: which row it then names, and writes last, is open."""
    return dict.fromkeys(faults, UNSPECIFIED)


def bit_patterns(column):
    """What xor works on: an integer for each row, or None."""
    patterns = scalars.to_bits(Column(column.name, I64, column.values).raw if column.type is UNTYPED else column.raw)
    for row in column.missing_rows:
        patterns[row] = None
    return patterns


def bit_pattern(column, cell):
    type_ = I64 if column.type is UNTYPED else column.type
    return scalars.to_bits(scalars.encode(type_, [text.parse(type_, cell)]))[0]


def has_value(column):
    """For each row, whether it is neither missing nor NaN. Untyped cells may be text."""
    if column.type is UNTYPED and isinstance(column, CellColumn):
        known = {content: cell_has_value(content) for content in set(column.contents)}
        return [known[content] for content in column.contents]
    return [value is not None and not is_nan(value) for value in column.values]


def cell_has_value(content):
    return not text.is_missing(content) and content.strip(b" +-").lower() != b"nan"
