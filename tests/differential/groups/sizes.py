"""A few commands at every length and batch size where something ends, and on inputs of many default batches."""

from dataclasses import replace

from .. import binary_data, choices, csv_data
from ..cases import EDGE_SIZES, Trial, case
from ..commands import Compare, Diff, Flags, Number
from ..csv_data import UNTYPED_NUMBERS, ColumnPlan, Dialect
from ..layouts import struct
from ..matching import TextOutput
from ..outputs import Expected
from ..scalars import BF16, F32, F64, I16, I32, I64, U8, U16, U32, UNTYPED, char

TRADE = struct(ts=I64, price=F64, symbol=U32, size=I32)  # 24 bytes
ODD = replace(struct(k=U8, x=I32, y=U16), packed=True)  # 7 bytes
PAGE = replace(struct(k=U16, x=F32), stride=4100)
LOG = [
    ColumnPlan("user", UNTYPED, csv_data.words, is_key=True),
    ColumnPlan("x", UNTYPED, UNTYPED_NUMBERS["decimals"], missing_rate=0.05),
]

RESULTS = {"binary": True, "only": True}
PROGRAMS = {
    "diff_u8": (struct(x=U8), Diff(wrap=True, **RESULTS)),
    "diff_i32": (struct(x=I32), Diff(**RESULTS)),
    "diff_i64_right": (struct(x=I64), Diff(right=True, **RESULTS)),
    "diff_bf16_lag": (struct(x=BF16), Diff(lag=33, edge="drop", **RESULTS)),
    "diff_keyed": (TRADE, Diff(fields=("price",), keys=("symbol",), right=True, lag=2, **RESULTS)),
    "diff_replace": (ODD, Diff(fields=("x",), replace=True, binary=True)),
    "diff_pages": (PAGE, Diff(fields=("x",), keys=("k",), only=True)),
    "diff_csv": (LOG, Diff(fields=("x",), keys=("user",))),
    "flags_u8": (struct(k=U8), Flags(**RESULTS)),
    "flags_i32": (struct(k=I32), Flags(heads=True, **RESULTS)),
    "flags_record": (TRADE, Flags(**RESULTS)),
    "flags_filter": (struct(k=char(5), x=I16), Flags(keys=("k",), tails=True, filter=True, binary=True)),
    "flags_csv": (LOG, Flags(keys=("user",))),
    "compare_f32": (struct(x=F32), Compare(left="x", op=">", right=Number("0.5"), **RESULTS)),
    "compare_count": (struct(x=U8), Compare(left="x", op="<=", right=Number("9"), count=True)),
    "compare_filter": (ODD, Compare(left="x", op="<", right="y", filter=True, row_number=True, binary=True)),
}
LONG_INPUTS = {
    "diff_i32": 600_000,
    "diff_keyed": 300_000,
    "diff_pages": 5_000,
    "diff_csv": 120_000,
    "flags_record": 200_000,
    "compare_filter": 500_000,
}


def cases():
    for name in PROGRAMS:
        if name != "diff_pages":
            yield case(every_length, name)
        yield case(every_batch_size, name)
    yield from (case(megabytes, name) for name in LONG_INPUTS)
    yield case(batch_of_nothing)


def every_length(rng, name):
    for rows in EDGE_SIZES:
        command, table = _input(rng, name, rows)
        if isinstance(command, Diff | Flags):
            command = choices.with_ends(rng, command, table, ("before", "after") * (name in ("diff_keyed", "flags_u8")))
        yield Trial.of(command, table, batch_sizes=(None,))


def every_batch_size(rng, name):
    """Each input is over two batches long for the sizes that it takes."""
    for smallest, largest in ((1, 33), (63, 1025), (2047, 16385))[: 2 if name == "diff_pages" else 3]:
        sizes = tuple(size for size in EDGE_SIZES if smallest <= size <= largest)
        yield Trial.of(*_input(rng, name, 2 * largest + rng.randint(1, 40)), batch_sizes=sizes)


def megabytes(rng, name):
    yield Trial.of(*_input(rng, name, LONG_INPUTS[name] + rng.randrange(100)), batch_sizes=(None,))


def batch_of_nothing(rng):
    trial = Trial.of(*_input(rng, "diff_i32", 5), batch_sizes=(0,))
    yield replace(trial, expected=Expected(TextOutput([]), exit_code=2, message_start="seam: "))


def _input(rng, name, rows):
    shape, command = PROGRAMS[name]
    if shape is LOG:
        return command, csv_data.random_table(rng, LOG, rows, Dialect())
    keys = getattr(command, "keys", ())
    if isinstance(command, Flags) and not keys:
        keys = [field.name for field in shape.fields]
    return command, binary_data.random_table(rng, shape, rows, keys=keys, wide_rate=0)
