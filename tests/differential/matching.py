"""Expected output, and where the bytes that seam wrote first depart from it."""

import math
import re
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from . import scalars, text, times
from .layouts import Record
from .scalars import F64, UNTYPED

EXCERPT = 300  # bytes of a differing row that a report shows

_NUMBER_OR_TIME = re.compile(rb"[\w.:+-]*")


@dataclass
class TextOutput:
    lines: list[bytes]  # with their line ends
    header_lines: int = 0
    loose: dict = field(default_factory=dict)  # by line, its pieces where some are (type, Near)

    def difference(self, actual):
        if actual == b"".join(self.lines):
            return None
        start = 0
        for number, line in enumerate(self.lines):
            if actual.startswith(line, start):
                start += len(line)
            elif number in self.loose and (end := _end_of_loose_line(self.loose[number], actual, start)):
                start = end
            else:
                got = actual[start : actual.find(b"\n", start + len(line) - 1) + 1 or None]
                where = "header" if number < self.header_lines else f"output row {number - self.header_lines}"
                skip = max(_first_difference(line, got) - EXCERPT // 2, 0)
                return contrast(where, line[skip:][:EXCERPT], got[skip:][:EXCERPT])
        return contrast("after the last row", b"", actual[start:][:EXCERPT]) if actual[start:] else None


@dataclass
class BinaryOutput:
    data: np.ndarray
    layout: Record
    record_starts: np.ndarray
    any_nan: list = field(default_factory=list)  # (float type, where the bytes lie of values that may be any NaN)
    loose: list = field(default_factory=list)  # (type, where the bytes lie, a Near for each)

    def difference(self, actual):
        size = min(len(actual), len(self.data))
        got = np.frombuffer(actual, np.uint8)[:size]
        differs = got != self.data[:size]
        for type_, places in self.any_nan:
            places = places[places.max(axis=1) < size]
            differs[places] = ~np.isnan(scalars.decode(type_, got[places]))[:, None]
        for type_, places, nears in self.loose:
            places = places[places.max(axis=1) < size]
            is_near = list(map(_is_near, scalars.decode(type_, got[places]), nears))
            differs[places] &= ~np.array(is_near, bool)[:, None]
        if differs.any():
            return self._describe(int(differs.argmax()), actual)
        if len(actual) != len(self.data):
            return contrast(f"size, with records of {self.layout.size} bytes", len(self.data), len(actual))
        return None

    def _describe(self, offset, actual):
        row = int(np.searchsorted(self.record_starts, offset, side="right")) - 1
        for leaf in self.layout.leaves if row >= 0 else ():
            places = self.record_starts[row] + leaf.byte_offsets
            if offset in places and places.max() < len(actual):
                both = (data[places][None] for data in (self.data, np.frombuffer(actual, np.uint8)))
                shown = (f"{scalars.decode(leaf.type, raw)[0]!r} (bits {scalars.to_bits(raw)[0]:#x})" for raw in both)
                return contrast(f"output row {row}, {leaf.name}:{leaf.type.name}, byte {offset}", *shown)
        return contrast(f"byte {offset}, in no leaf, from output row {row} on", self.data[offset], actual[offset])


def _is_near(value, near):
    if (near.low, near.high) == (-math.inf, math.inf):
        return True
    is_negative_zero = value == 0 and math.copysign(1, value) < 0
    return near.low <= value <= near.high and not (is_negative_zero and near.is_sum)


def _end_of_loose_line(pieces, actual, start):
    """None unless the text at `start` has these bytes and Nears, each printed as its own value must be."""
    for piece in pieces:
        if isinstance(piece, bytes):
            found = piece if actual.startswith(piece, start) else None
        else:
            type_, near = piece
            found = _NUMBER_OR_TIME.match(actual, start)[0]
            type_ = F64 if type_ is UNTYPED and isinstance(near.value, float) else type_
            is_time = not isinstance(near.value, float)
            value = text.parse(type_, found) if (times.parse(found) if is_time else text.is_number(found)) else None
            if value is None or not _is_near(value, near) or text.show(type_, value) != found:
                return None
        if found is None:
            return None
        start += len(found)
    return start


def _first_difference(a, b):
    return next(n for n, (x, y) in enumerate(zip_longest(a, b)) if x != y)


def contrast(where, expected, actual):
    return f"{where}:\n    expected {expected}\n    got      {actual}"
