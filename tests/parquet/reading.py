"""Holds seam's reading of Parquet to pyarrow, Polars and DuckDB: python reading.py CHECK..."""

import os
import random
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from helpers.random_tables import (
    COMMON_TYPES,
    FINER_TYPES,
    assert_is_csv_of,
    assert_same_table,
    random_settings,
    random_table,
    seam,
    seeds,
)

LISTS = [pa.list_(pa.float32(), 3), pa.list_(pa.list_(pa.string(), 2), 2), pa.list_(pa.struct([("a", pa.int16())]), 1)]
ENCODINGS = {
    "BOOLEAN": ["PLAIN", "RLE"],
    "INT32": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "FLOAT": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "DOUBLE": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}


def arrow_of(*arguments):
    return pa.ipc.open_stream(seam(*arguments, "--to", "arrow")).read_all()


def assert_reads_as(wanted, seed, path="in.parquet"):
    """Also when its chunks are copied, and when it is encoded afresh."""
    settings = random_settings(seed) if wanted.num_rows < 1000 else []
    assert_same_table(arrow_of("convert", path, *settings), wanted, seed)
    for where in [], ["--where", "row() >= 0"]:
        seam("convert", path, *where, *settings, "-o", "out.parquet")
        assert_same_table(arrow_of("convert", "out.parquet"), wanted, seed)


def write_with_pyarrow(seed, table):
    rng = random.Random(seed)
    options = {
        "compression": rng.choice(["none", "snappy", "gzip", "zstd", "lz4"]),
        "data_page_version": rng.choice(["1.0", "2.0"]),
        "row_group_size": rng.choice([None, 100 if table.num_rows > 9 else 3]),
        "data_page_size": rng.choice([None, 1, 200]),
        "write_batch_size": rng.choice([None, 7, 40]),
        "dictionary_pagesize_limit": rng.choice([None, 60]),
        "write_page_checksum": rng.random() < 0.5,
        "store_decimal_as_integer": rng.random() < 0.5,
    }
    pq.write_table(table, "in.parquet", **(options if seed % 5 else {}))
    if seed % 5 > 2:
        columns = pq.ParquetFile("in.parquet").schema
        encodings = {column.path: rng.choice(ENCODINGS[column.physical_type]) for column in columns}
        pq.write_table(table, "in.parquet", **options, use_dictionary=False, column_encoding=encodings)


def from_pyarrow():
    for seed in seeds(20):
        table = random_table(seed, COMMON_TYPES + FINER_TYPES + LISTS, 1500 if seed % 20 in (3, 6) else None)
        write_with_pyarrow(seed, table)
        assert_reads_as(table, seed)
        if table.num_rows < 100:
            assert_is_csv_of(seam("convert", "in.parquet"), table, seed)


def from_polars():
    import polars as pl

    finer = [pa.timestamp("ns", "Europe/Paris"), pa.time64("ns"), pa.duration("ms"), pa.null(), pa.float16()]
    for seed in seeds(8):
        rng = random.Random(seed)
        options = {
            "compression": rng.choice(["uncompressed", "snappy", "gzip", "lz4"]),
            "row_group_size": rng.choice([None, 50]),
            "data_page_size": rng.choice([None, 100]),
            "statistics": rng.random() < 0.5,
        }
        frame = pl.from_arrow(random_table(seed, COMMON_TYPES + finer + LISTS[:2]))
        frame.write_parquet("in.parquet", **(options if seed % 2 else {}))
        assert_is_csv_of(seam("convert", "in.parquet", *random_settings(seed)), frame.to_arrow(), seed)
        seam("convert", "in.parquet", "-o", "out.parquet")
        assert pl.read_parquet("out.parquet").equals(frame), seed


def from_duckdb():
    import duckdb

    for seed in seeds(8):
        rng = random.Random(seed)
        table = random_table(seed, [*COMMON_TYPES, pa.timestamp("ns"), pa.time64("us")], 2500 if seed == 1 else None)
        options = f"""parquet_version {rng.choice(["v1", "v2", "v2"])}, row_group_size 2048,
            compression {rng.choice(["uncompressed", "zstd", "gzip", "lz4"])}, dictionary_size_limit {rng.choice([1, 9])}"""
        duckdb.register("source", table)
        duckdb.sql(f"copy source to 'in.parquet' ({options if seed % 2 else 'format parquet'})")
        assert_reads_as(table, seed)


def old_and_plain_forms():
    """INT96, columns that cannot be null, and files without an Arrow schema."""
    times = pa.table({"t": pa.array([-(2**63) + 10**15, -1, None, 0, 86400 * 10**9, 2**63 - 1], pa.timestamp("ns"))})
    for has_dictionary in False, True:
        pq.write_table(times, "in.parquet", use_deprecated_int96_timestamps=True, use_dictionary=has_dictionary)
        assert_reads_as(times, 0)
        assert pq.ParquetFile("out.parquet").schema.column(0).physical_type == "INT96"
        assert pq.read_table("out.parquet").equals(times)
    inner = pa.struct([pa.field("x", pa.int32(), False), pa.field("v", pa.list_(pa.field("e", pa.int8(), False), 2))])
    schema = pa.schema([pa.field("a", pa.string(), False), pa.field("s", inner, False)])
    required = pa.table([["p", ""], [{"x": 1, "v": [2, 3]}, {"x": 4, "v": None}]], schema)
    pq.write_table(required, "in.parquet")
    assert_reads_as(required, 0)
    pq.write_table(random_table(1, COMMON_TYPES + FINER_TYPES, 20), "in.parquet", store_schema=False)
    assert_reads_as(pq.read_table("in.parquet"), 0)


def bits_of(table):
    """NaNs then equal themselves."""
    unsigned = {pa.float16(): pa.uint16(), pa.float32(): pa.uint32(), pa.float64(): pa.uint64()}
    columns = [c.combine_chunks().view(unsigned[c.type]) if c.type in unsigned else c for c in table.columns]
    return pa.table(columns, table.column_names)


def public_files():
    paths = sorted(Path(os.environ["PARQUET_FILES"]).glob("*.parquet"))
    assert paths
    for path in paths:
        wanted = pq.read_table(path)
        results = [arrow_of("convert", path)]
        for where in [], ["--where", "row() >= 0"]:
            seam("convert", path, *where, "-o", "out.parquet")
            results.append(pq.read_table("out.parquet", page_checksum_verification=True))
        for got in results:
            assert got.schema.equals(wanted.schema), (path, got.schema, wanted.schema)
            assert_same_table(bits_of(got), bits_of(wanted), path)


if __name__ == "__main__":
    for check in sys.argv[1:]:
        globals()[check]()
