"""Holds what seam wrote to the oracle's values, each within its own slack."""

import math
from dataclasses import dataclass

import numpy as np

from .. import arithmetic, scalars, text
from ..layouts import Field, Record
from ..matching import contrast
from ..scalars import UNTYPED, Type, is_nan
from ..values import UNSPECIFIED
from .estimates import Estimate
from .samples import stored

FILL = 1  # for a missing integer in binary output, where a missing flag is 0


@dataclass
class Result:
    """One column of the output."""

    name: str
    type: Type
    values: list
    is_spread: bool = False  # a variance or deviation, which is never negative, whatever its slack

    def allows(self, value, found):
        if self.is_spread and found is not None and found < 0:
            return False
        if value is UNSPECIFIED:
            return True
        if type(value) is Estimate:
            return found is not None and abs(found - value.value) <= value.slack
        return is_nan(found) if is_nan(value) else len(set(arithmetic.lined_up(stored(self.type, value), found))) == 1

    def parse(self, cell, value):
        if not cell or isinstance(value, bytes):
            return cell or None
        try:
            is_f64 = self.type is scalars.F64 or (self.type is UNTYPED and type(value) in (float, Estimate))
            return float(cell) if is_f64 else None if value is UNSPECIFIED else text.parse(self.type, cell)
        except (ValueError, KeyError):
            return math.nan if not is_nan(value) else 0


@dataclass
class Output:
    results: list[Result]
    is_binary: bool

    def difference(self, actual):
        rows = len(self.results[0].values)
        if self.is_binary:
            layout = Record(tuple(Field(result.name, result.type) for result in self.results))
            if len(actual) != rows * layout.size:
                return contrast(f"size, with records of {layout.size} bytes", rows * layout.size, len(actual))
            records = np.frombuffer(actual, np.uint8).reshape(rows, layout.size)
            columns = [scalars.decode(leaf.type, records[:, leaf.byte_offsets]) for leaf in layout.leaves]
        else:
            header, *lines = [line.split(b",") for line in actual.splitlines() or [b""]]
            names = [result.name.encode() for result in self.results]
            if header != names or len(lines) != rows:
                return contrast("the header and the number of rows", (names, rows), (header, len(lines)))
            columns = zip(*lines, strict=True)
        differences = map(self._column_difference, self.results, columns)
        return next(filter(None, differences), None)

    def _column_difference(self, result, column):
        missing = 0 if result.type is scalars.BOOL else FILL
        for row, (value, written) in enumerate(zip(result.values, column, strict=True)):
            if value is None and self.is_binary:
                is_right = is_nan(written) if result.type.is_float else written == missing
            else:
                is_right = result.allows(value, written if self.is_binary else result.parse(written, value))
            if not is_right:
                return contrast(f"output row {row}, {result.name}", value, written)
        return None
