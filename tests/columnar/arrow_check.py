"""Holds seam's Arrow to pyarrow, Polars and DuckDB: python arrow_check.py CHECK"""

import io
import random
import sys

import pyarrow as pa
from helpers.random_tables import (
    ARROW_TYPES,
    COMMON_TYPES,
    FINER_TYPES,
    assert_is_csv_of,
    assert_same_table,
    random_settings,
    random_table,
    seam,
    seeds,
)

ALL_TYPES = COMMON_TYPES + FINER_TYPES + ARROW_TYPES


def encoded(batches, schema, as_file=False, **options):
    sink = io.BytesIO()
    with (pa.ipc.new_file if as_file else pa.ipc.new_stream)(
        sink, schema, options=pa.ipc.IpcWriteOptions(**options)
    ) as out:
        for batch in batches:
            out.write_batch(batch)
    return sink.getvalue()


def save(name, data):
    with open(name, "wb") as file:
        file.write(data)


def from_stream(data):
    return pa.ipc.open_stream(data).read_all()


def from_file(name):
    return pa.ipc.open_file(name).read_all()


def random_input(seed, table):
    """Writes the table in some way, and gives the arguments and the standard input that read it."""
    rng = random.Random(seed)
    as_file, version = rng.random() < 0.5, rng.choice([pa.ipc.MetadataVersion.V5] * 3 + [pa.ipc.MetadataVersion.V4])
    data = encoded(
        table.to_batches(rng.choice([1, 5, 16, 10**6]) if table.num_rows < 1000 else 10**6),
        table.schema,
        as_file,
        compression=rng.choice([None, "lz4", "zstd"]) if version == pa.ipc.MetadataVersion.V5 else None,
        metadata_version=version,
        use_legacy_format=rng.random() < 0.1,
    )
    if rng.random() < 0.5:
        return ["--from", "arrow"], data
    save(name := "in.arrow" if as_file else "in.arrows", data)
    return [name], None


def every_type_prints():
    for seed in seeds(24):
        table = random_table(seed, ALL_TYPES)
        source, stdin = random_input(seed, table)
        assert_is_csv_of(seam("convert", *source, *random_settings(seed), stdin=stdin), table, seed)


def keep(table, rows):
    return pa.concat_tables([table.slice(0, 0), *(table.slice(row, 1) for row in rows)])


def every_type_passes_through():
    for seed in seeds(24):
        table = random_table(seed, ALL_TYPES)
        source, stdin = random_input(seed, table)
        rows = range(table.num_rows)
        where, kept = [
            ([], rows),
            (["--where", "n % 3 == 1"], rows[1::3]),
            (["--where", "next(n, 5) > 8"], rows[4:-5]),
            (
                ["--by", "k", "-e", "k=n % 2", "--where", "prev(n) > 2", "--select", ",".join(table.column_names)],
                rows[5:],
            ),
        ][seed % 4]
        command = ["eval" if seed % 4 == 3 else "convert", *source, *where, *random_settings(seed)]
        wanted = keep(table, kept) if where else table
        assert_same_table(from_stream(seam(*command, "--to", "arrow", stdin=stdin)), wanted, seed)
        seam(*command, "-o", "out.arrow", stdin=stdin)
        assert_same_table(from_file("out.arrow"), wanted, seed)


if __name__ == "__main__":
    for check in sys.argv[1:]:
        globals()[check]()
