"""Seeded random tables for the tests of Parquet and Arrow, and the text that seam should make of them.

TABLE_SCALE=N gives the random tests N times as many cases, and TABLE_SEED other ones.
"""

import csv
import datetime
import decimal
import io
import os
import random
import subprocess

import numpy as np
import pyarrow as pa

SCALE = int(os.environ.get("TABLE_SCALE", "1"))
SEED = int(os.environ.get("TABLE_SEED", "0"))
DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
WORDS = ["", "a", "NA", "007", "x,y", 'say "hi"', "two\nlines", "née", "twelve bytes", "thirteen byte", "long " * 20]

# Types that every library and both formats have.
COMMON_TYPES = [
    *(pa.bool_(), pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()),
    *(pa.float32(), pa.float64(), pa.string(), pa.binary(), pa.date32(), pa.timestamp("us")),
    *(pa.decimal128(9, 2), pa.decimal128(18, 6), pa.decimal128(38, 10)),
    pa.struct([("x", pa.int32()), ("in", pa.struct([("y", pa.float64()), ("s", pa.string())]))]),
]
# Types that pyarrow can put in both formats.
FINER_TYPES = [
    *(pa.null(), pa.float16(), pa.large_string(), pa.large_binary(), pa.string_view(), pa.binary_view(), pa.binary(5)),
    *(pa.timestamp("ms", "UTC"), pa.timestamp("ns", "Europe/Paris"), pa.timestamp("us", "+05:30")),
    *(pa.time32("ms"), pa.time64("us"), pa.time64("ns"), pa.duration("s"), pa.duration("ns")),
    *(pa.decimal256(70, 30), pa.dictionary(pa.int32(), pa.string())),
]
# Types that only Arrow keeps.
ARROW_TYPES = [
    *(pa.date64(), pa.timestamp("s"), pa.time32("s"), pa.decimal32(7, 3), pa.decimal64(15, 0), pa.decimal128(10, -3)),
    *(pa.dictionary(pa.int8(), pa.large_string(), ordered=True), pa.dictionary(pa.uint16(), pa.int64())),
    *(pa.list_(pa.float32(), 3), pa.list_(pa.list_(pa.string(), 2), 2)),
    pa.struct([("v", pa.list_(pa.struct([("a", pa.int16()), ("b", pa.bool_())]), 2)), ("w", pa.date32())]),
]


def seeds(count):
    return range(SEED * 10**6, SEED * 10**6 + count * SCALE)


def is_temporal(kind):
    return pa.types.is_temporal(kind)


def counts_of(kind):
    """The integer type that stores a temporal type."""
    return pa.int32() if kind.bit_width == 32 else pa.int64()


def random_value(rng, kind):
    """A Python value of a type that is not nested. Times are counts of their unit."""
    types = pa.types
    if types.is_null(kind):
        return None
    if types.is_boolean(kind):
        return rng.random() < 0.5
    if types.is_integer(kind):
        limits = np.iinfo(kind.to_pandas_dtype())
        return rng.choice([limits.min, limits.max, rng.randint(limits.min, limits.max), rng.randint(0, 9)])
    if types.is_floating(kind):
        return kind.to_pandas_dtype()(rng.choice([rng.uniform(-1000, 1000), rng.randint(-99, 99) / 4, float("inf")]))
    if types.is_decimal(kind):
        limit = 10 ** rng.randint(1, kind.precision) - 1
        return decimal.Decimal(f"{rng.randint(-limit, limit)}e{-kind.scale}")
    if types.is_date(kind):
        return rng.randint(-20000, 40000) * (86_400_000 if types.is_date64(kind) else 1)
    if is_temporal(kind):
        second = 10 ** DECIMALS[kind.unit]
        return rng.randrange(86400 * second) if types.is_time(kind) else rng.randint(-(10**9) * second, 10**9 * second)
    if types.is_fixed_size_binary(kind):
        return bytes(rng.choices(b"ab,1 ", k=kind.byte_width))
    return rng.choice(WORDS) + rng.choice(["", str(rng.randrange(1000))])


def random_array(rng, kind, rows, null_share):
    is_null = [rng.random() < null_share for _ in range(rows)]
    mask = pa.array(is_null, pa.bool_())
    if pa.types.is_struct(kind):
        members = [random_array(rng, member.type, rows, null_share) for member in kind]
        return pa.StructArray.from_arrays(members, fields=list(kind), mask=mask)
    if pa.types.is_fixed_size_list(kind):
        items = random_array(rng, kind.value_type, rows * kind.list_size, null_share)
        return pa.FixedSizeListArray.from_arrays(items, type=kind, mask=mask)
    if pa.types.is_dictionary(kind):
        known = list(dict.fromkeys(random_value(rng, kind.value_type) for _ in range(8)))
        indexes = pa.array([None if null else rng.randrange(len(known)) for null in is_null], kind.index_type)
        return pa.DictionaryArray.from_arrays(indexes, pa.array(known, kind.value_type), ordered=kind.ordered)
    pool = [random_value(rng, kind) for _ in range(rng.choice([3, 50, min(rows, 2000) + 1]))]
    values = [None if null else rng.choice(pool) for null in is_null]
    return pa.array(values, counts_of(kind)).view(kind) if is_temporal(kind) else pa.array(values, kind)


def random_table(seed, types, rows=None):
    """A table with a column c0, c1... for each of `types`, in a random order, after a column n that counts the rows."""
    rng = random.Random(seed)
    rows = rng.choice([0, 1, 7, 8, 9, 64, 300]) if rows is None else rows
    columns = {"n": pa.array(range(rows), pa.int64())}
    for kind in rng.sample(types, len(types)):
        columns[f"c{len(columns) - 1}"] = random_array(rng, kind, rows, rng.choice([0, 0, 0.1, 0.9, 1]))
    return pa.table(columns)


def fields_of(name, array):
    """The name and the array of each field that seam sees in a column."""
    kind = array.type
    if pa.types.is_struct(kind):
        for member, values in zip(kind, array.flatten()):
            yield from fields_of(f"{name}.{member.name}", values)
    elif pa.types.is_fixed_size_list(kind):
        for element in range(kind.list_size):
            places = [(array.offset + row) * kind.list_size + element for row in range(len(array))]
            indexes = pa.array(places, pa.int64(), mask=np.array(array.is_null().to_pylist(), bool))
            yield from fields_of(f"{name}[{element}]", array.values.take(indexes))
    else:
        yield name, array.dictionary_decode() if pa.types.is_dictionary(kind) else array


def plain_decimal(number):
    text = f"{number:f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text) if number else "0"


def time_cell(kind, count):
    if pa.types.is_date(kind):
        days = count // 86_400_000 if pa.types.is_date64(kind) else count
        return str(datetime.date(1970, 1, 1) + datetime.timedelta(days))
    decimals = DECIMALS[kind.unit]
    if not pa.types.is_timestamp(kind):
        return plain_decimal(decimal.Decimal(f"{count}e-{decimals}"))
    seconds, fraction = divmod(count, 10**decimals)
    return f"{np.datetime64(seconds, 's')}{f'.{fraction:0{decimals}}'.rstrip('0') if fraction else ''}Z"


def cells_of(array):
    """What seam prints for each value. A float is left as a NumPy scalar, since its digits may vary."""
    kind = array.type
    if is_temporal(kind):
        return [None if count is None else time_cell(kind, count) for count in array.view(counts_of(kind)).to_pylist()]
    if pa.types.is_floating(kind):
        return [None if value is None else kind.to_pandas_dtype()(value) for value in array.to_pylist()]
    forms = {bool: lambda flag: str(int(flag)), bytes: bytes.decode, decimal.Decimal: plain_decimal}
    return [None if value is None else forms.get(type(value), str)(value) for value in array.to_pylist()]


def assert_is_csv_of(text, table, context=""):
    """Fails unless `text`, which seam wrote, has the table's names and values."""
    header, *rows = csv.reader(io.StringIO(text.decode(), newline=""))
    fields = [field for name in table.column_names for field in fields_of(name, table[name].combine_chunks())]
    assert header == [name for name, _ in fields], (context, header)
    assert len(rows) == table.num_rows, (context, len(rows))
    for place, (name, array) in enumerate(fields):
        for number, (row, wanted) in enumerate(zip(rows, cells_of(array))):
            got = type(wanted)(row[place]) if isinstance(wanted, np.floating) else row[place]
            assert got == ("" if wanted is None else wanted), (context, name, array.type, number, row[place], wanted)


def assert_same_table(got, wanted, context=""):
    """Fails unless the names, the types and the values are the same. Dictionaries may be numbered differently."""
    got.validate(full=True)
    assert got.schema.equals(wanted.schema), (context, got.schema, wanted.schema)
    for name in wanted.column_names:
        pair = [table[name] for table in (got, wanted)]
        if pa.types.is_dictionary(pair[0].type):
            pair = [column.cast(column.type.value_type) for column in pair]
        assert pair[0].equals(pair[1]), (context, name, *pair)


def seam(*arguments, stdin=None):
    """The standard output of a command that must succeed and say nothing."""
    done = subprocess.run(["seam", *map(str, arguments)], input=stdin, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b""), (arguments, done.returncode, done.stderr)
    return done.stdout


def random_settings(seed):
    """Options that must not change any result."""
    rng = random.Random(seed)
    return ["--threads", rng.choice([1, 2, 5]), *rng.choice([[], ["--batch-rows", rng.choice([1, 3, 50])]])]
