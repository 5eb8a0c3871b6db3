"""runs, scan and run ids across many GPU tiles and groups of tiles, with runs from one row long to all of them."""

from dataclasses import replace

import numpy as np

from .. import bulk, shapes
from ..cases import Trial, case
from ..commands import AGGREGATES, SCAN_OPS, Flags, Runs, Scan
from ..drafting import binary_shape, csv_shape
from ..expr.syntax import parse
from ..layouts import Field, Record
from ..outputs import Expected
from ..scalars import BF16, BOOL, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, char, dtype, timestamp

TYPES = (U8, I16, I32, U32, I64, U64, F32, F64)
# A tile has from 128 to some 8,000 rows, the fewer the wider they are; tiles are joined in groups of 32 and of 1,024.
A_FEW_TILES = 17_000
MANY_TILES = 40_000
MANY_GROUPS = 300_000
MILLIONS = 2_200_000
WIDE_ROWS, WIDE_BYTES = 141_000, 300

# What `bulk` cannot do is left to the other oracle, on fewer rows: the kinds of x and w, and a command.
BEYOND_NUMPY = {
    "sum_decimals": ("decimals", "words", Runs(aggregates=(("sum", "x"), ("min", "x"), ("first", "w"), ("last", "w")))),
    "mean_times": ("floats", "times", Runs(aggregates=(("mean", "x"), ("max", "w"), ("mean", "w"), ("count", "x")))),
    "add_decimals": ("decimals", "small", Scan(fields=("x",), only=True)),
    "fill_text": ("decimals", "words", Scan(fields=("x", "w"), op="last", only=True)),
    "narrow_floats": (F16, BOOL, Runs(aggregates=(("min", "x"), ("sum", "x"), ("sum", "w"), ("max", "w")))),
    "odd_types": (timestamp("ms"), char(9), Runs(aggregates=(("max", "x"), ("mean", "x"), ("last", "w")))),
    "least_bf16": (BF16, BOOL, Scan(fields=("x", "w"), op="min", only=True, binary=True)),
}


def cases():
    yield from (case(runs, type_, 1, MANY_TILES) for type_ in TYPES)
    for number, op in enumerate(SCAN_OPS * 2):
        yield case(scan, op, (I8, I32, U64)[number % 3] if op == "xor" else TYPES[-1 - number % 8], 1, MANY_TILES)
    yield from (case(runs, *array) for array in ((U8, 17, 10_000), (F32, 256, 1500)))
    yield from (case(scan, "add", *array) for array in ((U8, 17, 10_000), (F32, 256, 1500)))
    yield case(runs_by_element, I32, 40, 3000)
    yield from (case(run_lengths, *shape) for shape in ((U8, MILLIONS // 2), (U16, MANY_GROUPS), (I64, MANY_TILES)))
    yield case(run_ends, I16, MANY_TILES)
    yield case(runs, F64, 1, MANY_GROUPS)
    yield case(scan, "last", F32, 1, MANY_GROUPS)
    yield case(run_ids, MANY_GROUPS)
    yield case(there_and_back, MANY_GROUPS)
    yield from (case(millions, command) for command in ("runs", "scan"))
    yield from (case(wide_records, command) for command in ("runs", "scan"))
    yield from (case(row_by_row, name) for name in BEYOND_NUMPY)


class Input:
    """Records of a key `k`, a field `x`, and a byte `on` that is 0 here and there."""

    def __init__(self, rng, type_, count, rows, stride=None):
        self.rng, self.rows, self.runs = rng, rows, bulk.Segments(_heads(rng, rows))
        self.series = bulk.Series.random(rng, type_, (rows, count))
        self.key_type = rng.choice((U8, U16, I32, I64))
        self.keys = self.runs.ids.astype(dtype(self.key_type))
        self.on = (np.cumsum(_heads(rng, rows)) % 3 != 0).astype(np.uint8)
        fields = (Field("k", self.key_type), Field("on", U8), Field("x", type_, count if count > 1 else None))
        self.layout = Record(fields, packed=bool(stride), stride=stride)

    def trial(self, command, columns):
        names = {"k": self.keys, "on": self.on, "x": self.series.values(self.series.steps, self.series.counted)}
        names = {field.name: names[field.name] for field in self.layout.fields}
        formats = [(array.dtype, array.shape[1:]) for array in names.values()]
        form = {"names": list(names), "formats": formats, "offsets": self.layout.offsets, "itemsize": self.layout.size}
        records = np.zeros(self.rows, np.dtype(form))
        for name, array in names.items():
            records[name] = array
        arguments, files = self.layout.declaration()
        cut = self.rng.randint(0, self.rows // 200)  # the second file alone is long enough
        files |= {"in0.bin": records[:cut].data.tobytes(), "in1.bin": records[cut:].data.tobytes()}
        batch_sizes = (self.rows, self.rng.choice((None, self.rng.randint(self.rows // 50, self.rows))))
        arguments = [*command.arguments(), *arguments, "in0.bin", "in1.bin"]
        has_slack = any(slack is not None for _, _, slack in columns) and self.rows < MILLIONS
        return Trial(arguments, files, self.rows, Expected(bulk.RecordsOutput(columns)), batch_sizes, has_slack)


def _heads(rng, rows):
    """Stretches of short runs, of middling ones, and of none; one run covers at least a third of the rows."""
    heads = np.zeros(rows, bool)
    cuts = sorted(rng.sample(range(rows), 9))
    for first, end in zip([0, *cuts], [*cuts, rows], strict=True):
        mean = rng.choice((1, 3, 50, 1000, 20_000))
        end = min(end, first + 20_000 * mean)
        heads[first:end] = rng.bulk.random(end - first) * mean < 1
    edges = np.arange(0, rows - 1, 4096)[1:]  # where tiles of most sizes meet
    heads[rng.bulk.choice(edges, len(edges) // 4) + rng.bulk.integers(-1, 2, len(edges) // 4)] = True
    length = rng.choice((rows // 3, rows // 2, rows - rows // 50))
    first = rng.randrange(rows - length)
    heads[first : first + length] = False
    heads[0] = True
    return heads


def runs(rng, type_, count, rows, functions=None, stride=None):
    data = Input(rng, type_, count, rows, stride)
    functions = functions or (AGGREGATES if count == 1 else ("sum", *rng.sample(AGGREGATES[1:], 2)))
    command = Runs(keys=("k",), aggregates=tuple((function, "x") for function in functions), binary=True)
    segments, is_kept = data.runs, True
    if rng.chance(0.3):
        command = replace(command, while_=(parse("on"),))
        segments = bulk.Segments(segments.heads | (data.on != np.roll(data.on, 1)))
        is_kept = data.on[segments.firsts] != 0
    if rng.chance(0.3):
        command = replace(command, where=(parse("length != 2"),))
        is_kept = is_kept & (segments.lengths != 2)
    yield data.trial(command, _run_columns(command, data, segments, slice(None) if is_kept is True else is_kept))


def runs_by_element(rng, type_, count, rows):
    """One element of a folded array decides which runs are kept."""
    data, element = Input(rng, type_, count, rows), rng.randrange(count)
    command = Runs(keys=("k",), aggregates=(("sum", "x"), ("max", "x")), binary=True)
    sums, _ = bulk.aggregate("sum", data.series, data.runs)
    least = int(np.median(sums[:, element]))
    command = replace(command, where=(parse(f"x_sum[{element}] >= {least}"),))
    yield data.trial(command, _run_columns(command, data, data.runs, sums[:, element] >= least))


def run_lengths(rng, type_, rows):
    """Records of just a key. Narrow ones make the longest tiles."""
    data, command = Input(rng, U8, 1, rows), Runs(keys=("k",), binary=True)
    data.keys, data.layout = data.runs.ids.astype(dtype(type_)), Record((Field("k", type_),))
    yield data.trial(command, _run_columns(command, data, data.runs))


def run_ends(rng, type_, rows):
    return runs(rng, type_, 1, rows, ("first", "last"))


def _run_columns(command, data, segments, kept=slice(None)):
    columns = [
        ("k", data.keys[segments.firsts], None),
        ("row", segments.firsts, None),
        ("length", segments.lengths, None),
    ]
    columns += [(function, *bulk.aggregate(function, data.series, segments)) for function, _ in command.aggregates]
    return [(name, values[kept], None if slack is None else slack[kept]) for name, values, slack in columns]


def scan(rng, op, type_, count, rows, stride=None):
    data = Input(rng, type_, count, rows, stride)
    keys, wrap = rng.choice((("k",), ("k",), ())), op == "add" and type_.is_integer and rng.chance(0.3)
    command = Scan(
        fields=("x",), op=op, keys=keys, exclusive=rng.chance(0.3), wrap=wrap, only=True, binary=True, fill=7
    )
    segments = data.runs if keys else bulk.Segments(np.arange(rows) == 0)
    yield data.trial(command, [("x_scan", *bulk.scan(command, data.series, segments))])


def run_ids(rng, rows):
    data = Input(rng, U8, 1, rows)
    command = Flags(keys=("k",), heads=True, run_id=True, only=True, binary=True)
    yield data.trial(command, [("head", data.runs.heads.astype(np.uint8), None), ("run", data.runs.ids, None)])


def there_and_back(rng, rows):
    """The first half of each run adds what the second takes away. In int64 that wraps, and comes out right."""
    data = Input(rng, I64, 1, rows)
    place, length = np.arange(rows) - data.runs.firsts[data.runs.ids], data.runs.lengths[data.runs.ids]
    data.series.steps += np.sign(length - 1 - 2 * place)[:, None] * (2**62 + 12345)
    command = Runs(keys=("k",), aggregates=(("sum", "x"), ("mean", "x")), binary=True)
    yield data.trial(command, _run_columns(command, data, data.runs))


def millions(rng, command):
    return runs(rng, F32, 1, MILLIONS, ("sum", "max")) if command == "runs" else scan(rng, "add", I32, 1, MILLIONS)


def wide_records(rng, command):
    if command == "runs":
        return runs(rng, I32, 2, WIDE_ROWS, ("sum", "min", "first"), WIDE_BYTES)
    return scan(rng, "add", F64, 2, WIDE_ROWS, WIDE_BYTES)


def row_by_row(rng, name):
    x, w, command = BEYOND_NUMPY[name]
    shape = (csv_shape if isinstance(x, str) else binary_shape)(rng, ("k",), k=I32, x=x, w=w)
    table = shape.draw(rng, A_FEW_TILES, mean_run=rng.choice((300, 5000)), wild_rate=0.0005)
    if isinstance(x, str):  # a long gap, for `last` to fill and the aggregates to pass over
        first = rng.randrange(A_FEW_TILES // 2)
        for column in table.under("x", "w"):
            column.source_cells[first : first + A_FEW_TILES // 3] = [b""] * (A_FEW_TILES // 3)
        table = shape.keep(rng, table, range(table.rows))
    return shapes.trimmed_trial(rng, replace(command, keys=("k",)), shape, table, table.rows)
