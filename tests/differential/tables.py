"""Columns, and whole inputs seen both ways: as the files seam reads and as the columns the oracle reads."""

from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

import numpy as np

from . import scalars, text
from .layouts import Record, is_under
from .scalars import F64, I64, UNTYPED
from .values import Fault, Near, faults_in

ROWS_THAT_DECIDE = 1000  # how far seam looks to learn what an untyped column holds


class Column:
    """Values that the oracle computed."""

    faults = MappingProxyType({})  # by row; they count where the value is written or used
    bounds = MappingProxyType({})  # by row, for values that are only Near
    ends = None  # of a let: its values in the records of --before and --after

    def __init__(self, name, type_, values, is_flag=False):
        self.name, self.type, self.values, self.is_flag = name, type_, values, is_flag

    @classmethod
    def computed(cls, name, type_, values, untyped_as=None, is_flag=False):
        """From values among which are faults and Nears."""
        plain = [None if type(x) is Fault else x.value if type(x) is Near else x for x in values]
        column = cls(name, type_, plain, is_flag)
        column.faults = faults_in(values)
        column.bounds = {row: value for row, value in enumerate(values) if type(value) is Near}
        if type_ is UNTYPED:
            column.stored = untyped_as
        return column

    @cached_property
    def stored(self):
        """The type in binary output, or None if there is none."""
        return self.type

    def take(self, rows):
        """The values in these rows."""
        return Column.computed(self.name, self.type, [self.values[row] for row in rows], self.stored, self.is_flag)

    @cached_property
    def missing_rows(self):
        return [row for row, value in enumerate(self.values) if value is None]

    @cached_property
    def raw(self):
        """Little-endian bytes, a row for each value; zeros where it is missing."""
        zero = b"" if self.type.is_text else 0
        return scalars.encode(self.type, [zero if value is None else value for value in self.values])

    @property
    def any_nan_rows(self):
        """The rows of a float column in which binary output may hold any NaN."""
        return [row for row, value in enumerate(self.values) if value is None or scalars.is_nan(value)]

    @property
    def texts(self):
        """The values where the use is as a key or beside text."""
        return self.values

    def cells(self, separator):
        if self.type.is_text:
            return [text.quote_if_needed(value or b"", separator) for value in self.values]
        return [text.show(self.type, value) for value in self.values]


class BitsColumn(Column):
    """Values whose very bits must come out: a leaf of binary input, or the result of xor."""

    is_flag = False

    def __init__(self, name, type_, raw, missing_rows=()):
        self.name, self.type, self.raw, self.missing_rows = name, type_, raw, list(missing_rows)

    @classmethod
    def of_patterns(cls, name, type_, patterns):
        missing_rows = [row for row, pattern in enumerate(patterns) if pattern is None]
        return cls(name, type_, scalars.from_bits(type_, [pattern or 0 for pattern in patterns]), missing_rows)

    @cached_property
    def values(self):
        values = scalars.decode(self.type, self.raw)
        for row in self.missing_rows:
            values[row] = None
        return values

    @property
    def any_nan_rows(self):
        return self.missing_rows


class CellColumn(Column):
    """A column of CSV input. Like seam, it parses its cells only when asked."""

    is_flag = False

    def __init__(self, name, type_, source_cells, nulls=()):
        self.name, self.type, self.source_cells, self.nulls = name, type_, source_cells, (b"", *nulls)

    @cached_property
    def contents(self):
        return [None if content in self.nulls else content for content in map(text.unquote, self.source_cells)]

    @cached_property
    def values(self):
        parsed = {content: text.parse(self.type, content) for content in set(self.contents) - {None}}
        return [parsed.get(content) for content in self.contents]

    @property
    def texts(self):
        return self.contents if self.type is UNTYPED else self.values

    @cached_property
    def deciding_cells(self):
        return [cell for cell in self.contents[:ROWS_THAT_DECIDE] if cell not in (None, *text.MISSING_WORDS)]

    @cached_property
    def stored(self):
        if self.type is not UNTYPED:
            return self.type
        cells = set(self.deciding_cells)
        if not all(map(text.is_number, cells)):
            return None
        # By spelling: a column of prices does not turn i64 because the first are 177.00.
        is_whole = all(b"." not in cell and isinstance(text.parse(UNTYPED, cell), int) for cell in cells)
        return I64 if cells and is_whole else F64

    def take(self, rows):
        column = CellColumn(self.name, self.type, [self.source_cells[row] for row in rows], self.nulls)
        column.stored = self.stored
        return column

    def cells(self, separator):
        return self.source_cells


@dataclass
class Table:
    columns: list[Column]  # in output order, cut at --limit
    rows: int
    layout: Record | None  # what -s or -t declares
    arguments: list[str]  # the input's options and file names
    files: dict[str, bytes]

    separator = b","
    line_end = b"\n"
    nulls = ()

    @cached_property
    def row_numbers(self):
        """Each row's place in the input, of which the table may be just one group."""
        return range(self.rows)

    def under(self, *paths):
        """The leaves that these field names mean, in the order named."""
        return [column for path in paths for column in self.columns if is_under(column.name, path)]


@dataclass
class BinaryTable(Table):
    rows_in_file: dict[str, int]
    records: np.ndarray

    @classmethod
    def of(cls, layout, records, rows_in_file, headers, limit=None):
        """Deals `records`, a matrix of bytes, into files that start with `headers`."""
        arguments, files = layout.declaration()
        names, first = [f"in{n}.bin" for n in range(len(rows_in_file))], 0
        for name, rows, header in zip(names, rows_in_file, headers, strict=True):
            files[name] = header + records[first : first + rows].tobytes()
            first += rows
        if limit is not None:
            arguments += ["--limit", str(limit)]
        read = records[:limit]
        columns = [BitsColumn(leaf.name, leaf.type, read[:, leaf.byte_offsets]) for leaf in layout.leaves]
        counts = dict(zip(names, rows_in_file, strict=True))
        return cls(columns, len(read), layout, arguments + names, files, counts, read)

    def joined(self):
        """The bytes of all files, headers included, and where each record starts in them."""
        data, starts = b"", []
        for name, rows in self.rows_in_file.items():
            starts.append(len(data) + self.layout.header_bytes + self.layout.size * np.arange(rows))
            data += self.files[name]
        return data, np.concatenate(starts)

    def place(self, row):
        for name, rows in self.rows_in_file.items():
            if row < rows:
                return f"{name}: record {row} (byte {self.layout.header_bytes + row * self.layout.size}): "
            row -= rows
        raise IndexError(row)


@dataclass
class CsvTable(Table):
    lines_in_file: dict[str, list[bytes]]  # each row's text, in which quotes may hold more line ends
    separator: bytes = b","
    line_end: bytes = b"\n"
    nulls: tuple[bytes, ...] = ()

    def place(self, row):
        for name, lines in self.lines_in_file.items():
            if row < len(lines):
                inner_line_ends = sum(line.count(b"\n") for line in lines[:row])
                return f"{name}:{2 + row + inner_line_ends}: "
            row -= len(lines)
        raise IndexError(row)
