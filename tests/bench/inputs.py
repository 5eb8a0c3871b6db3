"""The generated files. Each repeats a seeded block of rows, which is quick and too long for a processor to learn."""

import csv
import functools
import json
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import numpy as np

GROUPS = 1000  # values of `id`, interleaved
RUN_LENGTH = 16  # of `state`, on average
BLOCK_BYTES = 4_000_000
TIME_STEP = 50  # between the rows of a series, on average
SERIES_ROWS = 10**7 // TIME_STEP  # so that each block's times share all but their last 7 digits
NUMPY_TYPES = {"bool": "?"} | {
    f"{kind}{8 * size}": f"{kind}{size}" for kind in "uif" for size in (1, 2, 4, 8) if (kind, size) != ("f", 1)
}
WORDS = [
    "amber",
    "bridge",
    "cargo",
    "delta",
    "engine",
    "forest",
    "garden",
    "harbour",
    "island",
    "jacket",
    "kernel",
    "ladder",
    "market",
    "north",
    "orchard",
    "parcel",
    "quarry",
    "river",
    "station",
    "timber",
    "upper",
    "valley",
    "window",
    "yellow",
]


def dtype_of(types):
    """What NumPy calls the record of a -t."""
    fields = []
    for field in types.split(","):
        name, kind, *count = field.rstrip("]").replace("[", ":").split(":")
        fields.append((name, NUMPY_TYPES[kind], tuple(map(int, count))))
    return np.dtype(fields, align=True)


def numbers(rows):
    random = np.random.default_rng(1)
    changes = random.random(rows) < 1 / RUN_LENGTH
    return {
        "ts": 1_700_000_000 + np.cumsum(random.integers(0, 200, rows)),
        "id": random.integers(0, GROUPS, rows),
        "state": np.cumsum(changes * random.integers(1, 100, rows)) % 100,
        "price": random.integers(100, 100_000, rows) / 100,
        "qty": random.integers(1, 1000, rows),
    }


def number_cells(rows):
    return {
        name: list(map("{:.2f}".format if name == "price" else str, values.tolist()))
        for name, values in numbers(rows).items()
    }


def wide_cells(rows):
    """Cells are quoted only where they must be, as Polars, DuckDB and Python write them."""
    random = np.random.default_rng(2)

    def phrases(least, most, joint=" "):
        words = random.choice(WORDS, (rows, most)).tolist()
        return [joint.join(row[:count]) for row, count in zip(words, random.integers(least, most + 1, rows))]

    def some(share, cells, others):
        return [cell if chosen else other for chosen, cell, other in zip(random.random(rows) < share, cells, others)]

    def quoted(cells):
        return ['"' + cell.replace('"', '""') + '"' for cell in cells]

    numeric = number_cells(rows)
    speech = [f'{first} "{second}"' for first, second in zip(phrases(1, 3), phrases(1, 2))]
    return {
        "ts": numeric["ts"],
        "id": numeric["id"],
        "customer": quoted(phrases(2, 2, ", ")),
        "email": [f"{name}@example.org" for name in phrases(1, 2, ".")],
        "address": some(0.5, quoted(phrases(2, 4, ", ")), phrases(2, 4)),
        "city": phrases(1, 2),
        "state": numeric["state"],
        "product": some(0.1, quoted(speech), phrases(2, 4)),
        "sku": [f"{code:08X}" for code in random.integers(0, 1 << 32, rows).tolist()],
        "price": numeric["price"],
        "qty": numeric["qty"],
        "channel": phrases(1, 1),
        "tags": phrases(1, 3, "-"),
        "note": some(0.05, quoted(phrases(2, 4, "\n")), some(0.5, quoted(phrases(3, 8, ", ")), phrases(3, 8))),
    }


def text_key(number: int) -> str:
    """A word and the number: 7 to 10 bytes for a `state`."""
    return f"{WORDS[number % len(WORDS)]}-{number}"


def with_text_keys(make_cells: Callable[[int], dict]) -> Callable[[int], dict]:
    """Makes `state` text."""

    def make(rows: int) -> dict:
        cells = make_cells(rows)
        return cells | {"state": [text_key(int(state)) for state in cells["state"]]}

    return make


def track_cells(rows: int) -> dict[str, list[str]]:
    """A random walk in steps of about 100 m."""
    steps = np.random.default_rng(4).normal(0, 0.001, (2, rows))
    places = zip(("lat", "lon"), (48, 12), steps.cumsum(axis=1))
    return {name: list(map("{:.6f}".format, (start + walk).tolist())) for name, start, walk in places}


NUMBER_FIELDS = ("ts", "id", "state", "price", "qty")


class CsvInput(NamedTuple):
    name: str
    make_cells: object
    least_row_bytes: int
    fields: tuple = NUMBER_FIELDS
    suffix = ".csv"
    types = None

    def write(self, file, size):
        header, lines = csv_lines(self.make_cells, min(size, BLOCK_BYTES) // self.least_row_bytes + 1)
        file.write(header)
        write_repeated(file, lines, size)


def write_repeated(file: BinaryIO, lines: list[bytes], size: int) -> None:
    block = b"".join(lines)
    rest = np.searchsorted(np.cumsum(list(map(len, lines))), size % len(block)) + 1
    file.writelines([*[block] * (size // len(block)), b"".join(lines[:rest])])


@functools.cache
def csv_lines(make_cells, rows):
    columns = make_cells(rows)
    header, *lines = (f"{','.join(cells)}\n".encode() for cells in [columns, *zip(*columns.values())])
    return header, lines


class JsonInput(NamedTuple):
    """The rows of a CSV input as objects, with no blanks, as Polars and DuckDB write them."""

    name: str
    table: CsvInput
    suffix = ".jsonl"
    types = None
    fields = NUMBER_FIELDS

    def write(self, file: BinaryIO, size: int) -> None:
        lines = json_lines(self.table.make_cells, min(size, BLOCK_BYTES) // self.table.least_row_bytes // 2 + 1)
        write_repeated(file, lines, size)


@functools.cache
def json_lines(make_cells: object, rows: int) -> list[bytes]:
    def member(name: str, cell: str) -> str:
        return f'"{name}":{cell if name in NUMBER_FIELDS else json.dumps(cell)}'

    header, lines = csv_lines(make_cells, rows)
    names, *table = csv.reader(line.decode() for line in [header, *lines])
    return [f"{{{','.join(map(member, names, cells))}}}\n".encode() for cells in table]


class BinaryInput(NamedTuple):
    name: str
    types: str
    suffix = ".bin"

    @property
    def fields(self):
        return dtype_of(self.types).names

    def write(self, file, size):
        dtype = dtype_of(self.types)
        rows = max(size // dtype.itemsize, 1)
        block = np.ones(min(rows, BLOCK_BYTES // dtype.itemsize), dtype)
        for name, values in numbers(len(block)).items():
            if name in dtype.names:
                block[name] = values
        file.writelines(block[: rows - first] for first in range(0, rows, len(block)))


def series_block():
    """Rows for windows by time. `ts` never repeats, because the peers' windows take in later rows of the same time."""
    offsets = np.random.default_rng(3).choice(SERIES_ROWS * TIME_STEP, SERIES_ROWS, replace=False)
    columns = numbers(SERIES_ROWS)
    return {"ts": np.sort(offsets), "id": columns["id"], "price": columns["price"]}


class CsvSeries:
    """Repeats `series_block` with later times, so that `ts` rises through the whole file."""

    name, suffix, types, fields = "series", ".csv", None, ("ts", "id", "price")

    def write(self, file: BinaryIO, size: int) -> None:
        rows = zip(*(values.tolist() for values in series_block().values()))
        block = "".join(f"@@@{ts:07},{group},{price:.2f}\n" for ts, group, price in rows).encode()
        file.write(b"ts,id,price\n")
        for number, first in enumerate(range(0, size, len(block)), 170):
            end = block.find(b"\n", size - first) + 1 or len(block)
            file.write(block[:end].replace(b"@@@", b"%d" % number))


class BinarySeries:
    """The rows of `CsvSeries` as records."""

    name, suffix, types, fields = "series", ".bin", "ts:i64,price:f64,id:i64", CsvSeries.fields

    def write(self, file: BinaryIO, size: int) -> None:
        block = np.empty(SERIES_ROWS, dtype_of(self.types))
        for name, values in series_block().items():
            block[name] = values
        rows = max(size // block.itemsize, 1)
        for first in range(0, rows, SERIES_ROWS):
            file.write(block[: rows - first])
            block["ts"] += SERIES_ROWS * TIME_STEP


NARROW = CsvInput("narrow", number_cells, 24)
WIDE = CsvInput("wide", wide_cells, 150)
TRACK = CsvInput("track", track_cells, 20, ("lat", "lon"))
CSV_INPUTS = [NARROW, WIDE]
TEXT_KEY_INPUTS = [
    CsvInput(f"{data.name}-text", with_text_keys(data.make_cells), data.least_row_bytes) for data in CSV_INPUTS
]
JSONL_INPUTS = [JsonInput(data.name, data) for data in CSV_INPUTS]

FLAT_I32 = BinaryInput("i32", "ts:i32")
FLAT_F64 = BinaryInput("f64", "price:f64")
RECORD_24 = BinaryInput("record24", "ts:i64,price:f64,state:i32,id:u16,qty:u16")
BINARY_INPUTS = [
    FLAT_I32,
    BinaryInput("i32-keys", "state:i32"),
    FLAT_F64,
    RECORD_24,
    BinaryInput("record64", RECORD_24.types + ",rest:f64[5]"),
]
