"""Holds the Parquet that seam writes to pyarrow, Polars and DuckDB: python writing.py CHECK..."""

import decimal
import io
import math
import sys
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from helpers.random_tables import (
    ARROW_TYPES,
    COMMON_TYPES,
    FINER_TYPES,
    assert_same_table,
    random_settings,
    random_table,
    seam,
    seeds,
)

# Parquet has no negative scale. The other types of Arrow alone come back from it as they do after pyarrow's own writer.
TYPES = COMMON_TYPES + FINER_TYPES + [kind for kind in ARROW_TYPES if getattr(kind, "scale", 0) >= 0]
NOT_FOR_POLARS = [pa.decimal256(70, 30), pa.timestamp("us", "+05:30")]
NAN, INF = math.nan, math.inf


def write(table, *options):
    """Has seam write the table to out.parquet, by way of pipes."""
    stream = io.BytesIO()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table, 5000)
    output = seam("convert", "--from", "arrow", "--to", "parquet", *options, stdin=stream.getvalue())
    Path("out.parquet").write_bytes(output)


def chunks_of(path, group=0):
    row_group = pq.read_metadata(path).row_group(group)
    return {chunk.path_in_schema: chunk for chunk in map(row_group.column, range(row_group.num_columns))}


def assert_reads_like_pyarrows(table, context):
    """Each library must make the same of seam's file as of the one that pyarrow writes."""
    pq.write_table(table, "wanted.parquet")
    paths = "out.parquet", "wanted.parquet"
    assert_same_table(*(pq.read_table(path, page_checksum_verification=True) for path in paths), context)
    ours, theirs = (duckdb.read_parquet(path).to_arrow_table() for path in paths)
    assert_same_table(ours, theirs, context)
    if not any(field.type in NOT_FOR_POLARS for field in table.schema):
        ours, theirs = (pl.read_parquet(path) for path in paths)
        assert ours.schema == theirs.schema and ours.equals(theirs), context


def every_type():
    for seed in seeds(10):
        table = random_table(seed, [kind for kind in TYPES if seed % 2 or kind not in NOT_FOR_POLARS])
        write(table, *random_settings(seed))
        assert_reads_like_pyarrows(table, seed)
        ours, theirs = (chunks_of(path) if table.num_rows else {} for path in ("out.parquet", "wanted.parquet"))
        for name, chunk in ours.items():
            got, wanted = chunk.statistics, theirs[name].statistics
            if wanted and chunk.physical_type == theirs[name].physical_type:
                assert got.null_count == wanted.null_count and got.has_min_max == wanted.has_min_max, (seed, name)
                if got.has_min_max and chunk.physical_type != "BYTE_ARRAY":
                    assert (got.min_raw, got.max_raw) == (wanted.min_raw, wanted.max_raw), (seed, name)


def encodings_suit_the_values():
    random, rows = np.random.default_rng(1), 150_000
    gaps = random.random(rows) < 0.1
    jumps = np.where(random.random(rows) < 0.001, random.integers(-(2**63), 2**63, rows), random.integers(0, 9, rows))
    columns = {
        "DELTA_BINARY_PACKED": [
            pa.array(np.cumsum(random.integers(0, 200, rows)), mask=gaps),
            pa.array(np.cumsum(jumps)),
            pa.array(np.cumsum(jumps).astype(np.int32)),
            pa.array(np.cumsum(jumps).astype(np.uint32)),
        ],
        "RLE_DICTIONARY": [
            pa.array(random.integers(0, 30_000, rows) / 100, mask=gaps),
            pa.array(np.repeat(random.integers(0, 99, rows), random.integers(1, 40, rows))[:rows]),
            pa.array(random.integers(0, 20_000, rows)).cast(pa.string()),
            pa.repeat("same", rows),
        ],
        "PLAIN": [
            pa.array(random.integers(-(2**63), 2**63, rows)),
            pa.array(random.normal(size=rows), mask=gaps),
            pa.array(random.permutation(rows), mask=gaps).cast(pa.string()),
            pa.array(gaps, mask=np.roll(gaps, 1)),
        ],
    }
    table = pa.table({f"{name} {i}": array for name, arrays in columns.items() for i, array in enumerate(arrays)})
    write(table, "--threads", 1)
    alone = Path("out.parquet").read_bytes()
    write(table, "--threads", 4)
    assert Path("out.parquet").read_bytes() == alone
    assert_reads_like_pyarrows(table, "long")
    assert len(alone) < Path("wanted.parquet").stat().st_size
    for name, chunk in chunks_of("out.parquet").items():
        assert (chunk.compression, chunk.encodings[-1]) == ("ZSTD", name.split()[0]), (name, chunk)
        assert {"min": chunk.statistics.min, "max": chunk.statistics.max} == pc.min_max(table[name]).as_py(), name


def close_numbers_keep_their_bits():
    """Numbers in a narrow range get a sorted dictionary. An odd value, on any page, must send them another way."""
    random, rows = np.random.default_rng(2), 70_000
    steps = random.integers(0, 3000, rows)
    plain = {
        "cents": (steps - 1500) / 100,
        "wholes": steps + 2.0**50,
        "tiny": steps / 10**9,
        "least": steps + np.int64(-(2**63)),
        "greatest": np.uint64(2**64 - 1) - steps.astype(np.uint64),
        "round zero": (steps - 1500).astype(np.int32),
        "wrapped": (steps + 2**31 - 1500).astype(np.uint32),
        "both ends": (steps + 2**31 - 1500).astype(np.int32),
        "both wide ends": (steps - 1500) ^ np.int64(-(2**63)),
    }
    columns = {name: pa.array(values, mask=random.random(rows) < 0.1) for name, values in plain.items()}
    columns["late"] = pa.array(steps, mask=np.arange(rows) < 40_000)
    odd = [("cents", value) for value in (-0.0, NAN, INF, 0.001, 0.1 + 0.2, 2.0**32 / 100, 1e300)]
    for i, (name, value) in enumerate(odd + [("least", -(2**63) + 2**32), ("round zero", 2**30)]):
        values = plain[name].copy()
        values[(0, 5001, rows - 1)[i % 3]] = value
        columns[f"odd {i}"] = pa.array(values)
    table = pa.table(columns)
    write(table)
    found, chunks = pq.read_table("out.parquet"), chunks_of("out.parquet")
    for name in columns:
        assert found[name].to_numpy().tobytes() == table[name].to_numpy().tobytes(), name
        assert found[name].drop_null().to_numpy().tobytes() == table[name].drop_null().to_numpy().tobytes(), name
        assert {"min": chunks[name].statistics.min, "max": chunks[name].statistics.max} == pc.min_max(
            table[name]
        ).as_py()
    assert chunks["cents"].data_page_offset - chunks["cents"].dictionary_page_offset < 3000 * 2


def dictionaries_are_renumbered():
    """Batches that share a dictionary, change it, or have one that is longer than they are."""
    random, batches = np.random.default_rng(3), []
    for entries, lengths in (50, [900, 3, 4000]), (5000, [20, 4900]), (50, [100]), (1, [4000] * 9):
        words = pa.array([f"word {number}" for number in random.permutation(6000)[:entries]])
        for length in lengths:
            indexes = pa.array(random.integers(0, entries, length), mask=random.random(length) < 0.2)
            batches.append(pa.DictionaryArray.from_arrays(indexes, words))
    table = pa.table({"v": pa.chunked_array(batches)})
    write(table)
    assert chunks_of("out.parquet")["v"].encodings[-1] == "RLE_DICTIONARY"
    assert pq.read_table("out.parquet")["v"].cast(pa.string()).equals(table["v"].cast(pa.string()))


def bounds_of(values, kind):
    """The same with a dictionary, which the repeats bring about, and without."""
    found = []
    for repeats in 1, 3:
        write(pa.table({"v": pa.array(values * repeats, kind)}))
        statistics = chunks_of("out.parquet")["v"].statistics
        assert statistics.null_count == values.count(None) * repeats
        found.append((statistics.min, statistics.max) if statistics.has_min_max else None)
    assert repr(found[0]) == repr(found[1])
    return found[0]


def statistics_are_right():
    for kind in pa.float32(), pa.float64():
        assert bounds_of([NAN, -2.5, None, -NAN, -1.0], kind) == (-2.5, -1.0)
        assert bounds_of([NAN, None], kind) is None
        assert bounds_of([INF, -INF], kind) == (-INF, INF)
        for zero in 0.0, -0.0:
            assert repr(bounds_of([zero], kind)) == "(-0.0, 0.0)"
    assert bounds_of([1, 2**32 - 1, 2**31], pa.uint32()) == (1, 2**32 - 1)
    assert bounds_of([2**63, 5, 2**64 - 1], pa.uint64()) == (5, 2**64 - 1)
    assert bounds_of([-128, 127, 0], pa.int8()) == (-128, 127)
    for digits in 5, 15, 30:
        assert bounds_of(list(map(decimal.Decimal, [1, -300, -2, 256])), pa.decimal128(digits, 0)) == (-300, 256)
    assert bounds_of(["z", "é", "a", "ab"], pa.string()) == ("a", "é")
    assert bounds_of([b"\x80", b"", b"\x7f"], pa.binary()) == (b"", b"\x80")
    assert bounds_of(["a" + "é" * 50, "b" * 100], pa.string()) == ("a" + "é" * 31, "b" * 63 + "c")
    assert bounds_of(["x" + "€" * 20 + "\x7f\x7f€€"], pa.string())[1] == "x" + "€" * 19 + "₭"
    assert bounds_of([b"\xff" * 100], pa.binary()) is None

    # Readers skip row groups by their statistics, and must still find every row.
    write(pa.table({"v": [1.0, NAN, 2.0]}))
    for condition, rows in ("v > 5", 1), ("v = 'nan'::double", 1), ("v < 5", 2), ("v = 2", 1):
        assert duckdb.sql(f"select count(*) from 'out.parquet' where {condition}").fetchall() == [(rows,)], condition
    for condition, rows in (pl.col("v") > 5, 1), (pl.col("v").is_nan(), 1), (pl.col("v") < 5, 2):
        assert len(pl.scan_parquet("out.parquet").filter(condition).collect()) == rows, condition


def categories_keep_their_order():
    levels = pa.DictionaryArray.from_arrays([2, None, 1], ["a low", "middle", "high", "top"], ordered=True)
    write(pa.table({"level": levels}))
    seam("convert", "out.parquet", "--where", "row() != 1", "-o", "kept.parquet")
    assert pq.read_table("kept.parquet")["level"].chunk(0).equals(levels.drop_null())
    statistics = chunks_of("kept.parquet")["level"].statistics
    assert (statistics.min, statistics.max) == ("high", "middle")


def stored_bytes(path, name, group):
    chunk = chunks_of(path, group)[name]
    start = chunk.dictionary_page_offset or chunk.data_page_offset
    return Path(path).read_bytes()[start : start + chunk.total_compressed_size]


def chunks_are_copied():
    table = pa.table({"x": [1, 4, 9, 16, 25], "s": ["a", None, "b", "a", "c"], "f": [0.5, 2, None, -1, 3]})
    # seam cannot decode brotli, so that column gets through only by being copied.
    pq.write_table(table, "in.parquet", row_group_size=2, compression={"x": "snappy", "s": "brotli", "f": "gzip"})
    for options in [], ["--batch-rows", 1], ["--threads", 1]:
        seam("eval", "-e", "d=next(x)-prev(x)", "in.parquet", *options, "-o", "out.parquet")
        assert pq.read_table("out.parquet").equals(table.append_column("d", [[None, 8, 12, 16, None]]))
        for group in range(3):
            for name in table.column_names:
                assert stored_bytes("out.parquet", name, group) == stored_bytes("in.parquet", name, group)
                got, wanted = (chunks_of(path, group)[name].statistics for path in ("out.parquet", "in.parquet"))
                assert got.to_dict() == wanted.to_dict(), (name, group, got, wanted)

    seam("convert", "in.parquet", "--select", "x", "--where", "row() >= 0", "-o", "out.parquet")
    assert chunks_of("out.parquet")["x"].compression == "ZSTD"

    # A later file may order and store its columns in another way. Those that differ are encoded afresh.
    amounts = pa.array(map(decimal.Decimal, ["1.5", "-2"]), pa.decimal128(9, 2))
    first = pa.table({"a": amounts, "t": pa.array([1, 2], pa.timestamp("ns")), "k": [7, 8]})
    pq.write_table(first, "1.parquet")
    second = first.select(["k", "t", "a"])
    second = second.cast(second.schema.set(0, pa.field("k", pa.int64(), False)))
    pq.write_table(second, "2.parquet", store_decimal_as_integer=True, use_deprecated_int96_timestamps=True)
    for paths in ("1.parquet", "2.parquet"), ("2.parquet", "1.parquet"):
        seam("convert", *paths, "--select", "a,t,k", "-o", "out.parquet")
        assert pq.read_table("out.parquet").equals(pa.concat_tables([first, first])), paths


if __name__ == "__main__":
    for check in sys.argv[1:]:
        globals()[check]()
