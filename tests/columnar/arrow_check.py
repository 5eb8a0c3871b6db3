"""Holds seam's Arrow to pyarrow, Polars and DuckDB: python arrow_check.py CHECK"""

import io
import itertools
import math
import random
import re
import struct
import subprocess
import sys
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from helpers.random_tables import (
    ARROW_TYPES,
    COMMON_TYPES,
    FINER_TYPES,
    assert_is_csv_of,
    assert_same_table,
    fields_of,
    random_settings,
    random_table,
    seam,
    seeds,
)

ALL_TYPES = COMMON_TYPES + FINER_TYPES + ARROW_TYPES
MEMORY_CAP = ["prlimit", "--as=200000000"]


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
    for seed in seeds(12):
        table = random_table(seed, ALL_TYPES)
        source, stdin = random_input(seed, table)
        assert_is_csv_of(seam("convert", *source, *random_settings(seed), stdin=stdin), table, seed)
        step = [2, 9][seed % 2]  # few kept rows are put into records one by one
        text = seam("convert", *source, "--where", f"next(n) % {step} == 1", *random_settings(seed), stdin=stdin)
        assert_is_csv_of(text, keep(table, range(0, table.num_rows - 1, step)), seed)


def keep(table, rows):
    return pa.concat_tables([table.slice(0, 0), *(table.slice(row, 1) for row in rows)])


def every_type_passes_through():
    for seed in seeds(12):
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


def every_type_passes_through_records():
    """Rows that wait, and those of joined inputs, carry their columns in records."""
    save("other.csv", b"n,z\n0,1\n")
    for seed in seeds(9):
        table = random_table(seed, ALL_TYPES, rows=[1, 9, 100][seed // 3 % 3])
        source, stdin = random_input(seed, table)
        options = [
            ["-e", "m=n - max(n)"],
            ["--asof", "o=other.csv", "--on", "n", "--from", "o=csv"],
            ["--every", "n=1"],
        ][seed % 3]
        where = ["--where", "m <= 0"] if seed % 3 == 0 else []
        command = ["eval", *source, *options, *where, "--select", ",".join(table.column_names), *random_settings(seed)]
        command += [] if where else ["-e", "m=n"]
        assert_same_table(from_stream(seam(*command, "--to", "arrow", stdin=stdin)), table, seed)


def records_keep_categories_and_null_structs():
    import polars as pl

    order = ["low", "unused", "mid", "high"]
    level = pa.DictionaryArray.from_arrays([3, None, 0, 2], order, ordered=True)
    pos = [{"t": 0, "x": None}, None, {"t": 0, "x": 1.5}, {"t": None, "x": None}]
    save_table("in.arrow", {"n": [0, 2, 4, 5], "level": level, "pos": pos}, 2)
    seam("convert", "in.arrow", "-o", "in.parquet")
    for source, read in ("in.arrow", from_file), ("in.parquet", pq.read_table):
        out = source.replace("in", "out")
        seam("eval", "-e", "m=max(n)", "--where", "n > 0", source, "-o", out)
        got = read(out)
        assert got["level"].combine_chunks().equals(level[1:]) and got["pos"].to_pylist() == pos[1:], got
        seam("convert", "--every", "n=1", "--by", "pos.t", source, "-o", out)
        got, added = read(out), {"t": 0, "x": None}
        assert got["level"].combine_chunks().dictionary.to_pylist() == order, got
        assert got["level"].to_pylist() == ["high", None, None, None, None, "low", None, None, "mid"], got
        assert got["pos"].to_pylist() == [*pos[:2], *[added] * 3, pos[2], *[{"t": None, "x": None}] * 2, pos[3]], got
        seam("convert", "--asof", f"o={source}", "--on", "n", "--select", "o.level", source, "-o", out)
        assert read(out)["o.level"].combine_chunks().equals(level)

    for name, values in ("a", ["lo", "hi"]), ("b", ["top", "lo"]):
        pl.DataFrame({"e": pl.Series(values[::-1], dtype=pl.Enum(values))}).write_ipc(f"{name}.arrow")
    waiting = ["eval", "-e", "m=max(row())", "a.arrow"]
    assert pl.read_ipc_stream(seam(*waiting, "--to", "arrow")).schema["e"] == pl.Enum(["lo", "hi"])
    assert "other categories" in refusal(*waiting, "b.arrow", "-o", "out.arrow")
    save_table("list.arrow", {"v": pa.FixedSizeListArray.from_arrays(level, 2)})
    assert "lose their order" in refusal("eval", "-e", "m=max(row())", "list.arrow", "-o", "out.arrow", code=2)


def nan_stays_in_another_float():
    save_table("in.arrow", {"a": [math.nan, None, -math.inf, 0.1], "b": pa.array([math.nan, None, 1, 2], pa.float32())})
    got = from_stream(seam("convert", "in.arrow", "-t", "a:f32,b:f64", "--to", "arrow"))
    assert got.schema.types == [pa.float32(), pa.float64()]
    assert repr(got.to_pydict()) == "{'a': [nan, None, -inf, 0.10000000149011612], 'b': [nan, None, 1.0, 2.0]}"


def members_of(table):
    """The table with a column for each field that seam sees."""
    return pa.table(
        dict(field for name in table.column_names for field in fields_of(name, table[name].combine_chunks()))
    )


def fields_can_be_written_apart():
    table = random_table(1, [kind for kind in ALL_TYPES if pa.types.is_nested(kind)], rows=50)
    fields = members_of(table)
    names = fields.column_names[::-1]
    stream = encoded(table.to_batches(20), table.schema)
    got = from_stream(seam("convert", "--from", "arrow", "--to", "arrow", "--select", ",".join(names), stdin=stream))
    assert_same_table(got, fields.select(names))


def long_columns_are_cut_into_pages():
    table = random_table(2, [pa.string(), pa.string_view(), pa.bool_(), pa.list_(pa.int8(), 3), pa.float64()], rows=70)
    table = pa.concat_tables([table] * 1000).combine_chunks().set_column(0, "n", pa.array(range(70_000)))
    for compression in None, "zstd":
        save("in.arrow", encoded(table.to_batches(), table.schema, True, compression=compression))
        seam("convert", "in.arrow", "--threads", 3, "--where", "next(n) != 40001", "-o", "out.arrow")
        assert_same_table(from_file("out.arrow"), pa.concat_tables([table[:40_000], table[40_001:-1]]))
    assert_is_csv_of(seam("convert", "in.arrow", "--where", "n >= 65500 and n < 65600"), table[65_500:65_600])


def polars_and_duckdb_agree():
    import duckdb
    import polars as pl

    for seed in seeds(4):
        table = random_table(seed, COMMON_TYPES, rows=[0, 200][seed % 4 > 0])
        frame = pl.from_arrow(table).with_columns(
            kind=pl.Series(["b", None, "a"] * 67)[: table.num_rows].cast(pl.Categorical),
            size=pl.Series(["L", "S", None] * 67)[: table.num_rows].cast(pl.Enum(["S", "M", "L"])),
        )
        compression = ["uncompressed", "lz4", "zstd", "uncompressed"][seed % 4]
        frame.write_ipc("in.arrow", compression=compression)
        frame.write_ipc_stream("in.arrows", compression=compression)
        for name in "in.arrow", "in.arrows":
            assert_is_csv_of(seam("convert", name), frame.to_arrow(), seed)
            seam("convert", name, "-o", "out.arrow", *random_settings(seed))
            stream = seam("convert", name, "--to", "arrow", *random_settings(seed))
            for got in pl.read_ipc("out.arrow"), pl.read_ipc_stream(stream):
                assert got.schema == frame.schema and got.equals(frame), seed

        theirs = duckdb.from_arrow(table).to_arrow_table()
        data = encoded(theirs.to_batches(), theirs.schema)
        assert_is_csv_of(seam("convert", "--from", "arrow", stdin=data), theirs, seed)
        ours = pa.ipc.open_stream(seam("convert", "--from", "arrow", "--to", "arrow", stdin=data))
        assert_same_table(duckdb.from_arrow(ours).to_arrow_table(), theirs, seed)


def dictionaries_change():
    import polars as pl

    def batch(indexes, values):
        return pa.record_batch({"k": pa.DictionaryArray.from_arrays(pa.array(indexes, pa.int8()), values)})

    growing = [batch([0, 1], ["a", "b"]), batch([2, None, 0], ["a", "b", "c"]), batch([3, 1], ["a", "b", "c", "d"])]
    replaced = [batch([0, 1], ["a", "b"]), batch([1, 2, 0], ["a", "c", None]), batch([0, 1], ["d", "b"])]
    wanted = ["a", "b", "c", None, "a", "d", "b"]
    schema = growing[0].schema
    for data in (
        encoded(growing, schema, emit_dictionary_deltas=True),
        encoded(growing, schema, True, emit_dictionary_deltas=True),
        encoded(replaced, schema),
    ):
        save("in.arrow", data)
        assert seam("convert", "in.arrow") == b'k\na\nb\nc\n""\na\nd\nb\n'
        stream = seam("convert", "in.arrow", "--to", "arrow")
        seam("convert", "in.arrow", "-o", "out.arrow")
        for got in from_stream(stream), from_file("out.arrow"):
            assert got.schema == schema and got["k"].to_pylist() == wanted
        for got in pl.read_ipc_stream(stream), pl.read_ipc("out.arrow"):
            assert got["k"].to_list() == wanted

    # Parquet keeps the order of categories that come by deltas, and those that no row uses.
    ranks = [pa.DictionaryArray.from_arrays([0], list("zyxwvut"[:end]), ordered=True) for end in range(1, 8)]
    ranked = [pa.record_batch({"k": column}) for column in ranks]
    data = encoded(ranked, ranked[0].schema, emit_dictionary_deltas=True)
    seam("convert", "--from", "arrow", "-o", "out.parquet", stdin=data)
    assert pq.read_table("out.parquet")["k"].chunk(0).dictionary.to_pylist() == list("zyxwvut")

    # A file's dictionary grows between two of its batches.
    late = [batch([0] * 70_000, ["a"]), batch([0] * 70_000, ["b"]), batch([0], ["c"])]
    seam("convert", "--from", "arrow", "-o", "out.arrow", stdin=encoded(late, schema))
    wanted = ["a"] * 70_000 + ["b"] * 70_000 + ["c"]
    assert from_file("out.arrow")["k"].to_pylist() == pl.read_ipc("out.arrow")["k"].to_list() == wanted
    with open("out.arrow", "rb") as file:
        assert (
            seam("runs", "--from", "arrow", stdin=file.read())
            == b"k,row,length\na,0,70000\nb,70000,70000\nc,140000,1\n"
        )

    # Rows share a long value, which is not copied for each.
    long = encoded([batch([0] * 50_000, ["x" * 2_000_000])], schema)
    assert seam("convert", "--from", "arrow", "--where", 'startswith(k, "x")', "--count", stdin=long) == b"50000\n"

    crowded = [batch(range(100), [f"{letter}{i}" for i in range(100)]) for letter in "ab"]
    save("in.arrows", encoded(crowded, schema))
    assert "index of type i8 can number; to write" in refusal("convert", "in.arrows", "-o", "out.arrow")
    seam("convert", "in.arrows", "-t", "k:string", "-o", "out.arrow")
    assert from_file("out.arrow")["k"].to_pylist()[99:101] == ["a99", "b0"]


def deltas_cost_only_their_own_size():
    """The dictionary ends with 1 MB, and copies of it for each batch would have 250 MB."""
    words = pa.array([None if i == 7000 else f"{i:0100}" for i in range(10_000)])
    columns = {"word": words, "number": pa.array([None if i == 4321 else i * i for i in range(10_000)])}
    batches = [
        pa.record_batch(
            {
                name: pa.DictionaryArray.from_arrays(pa.array([end - 1, end // 2, 0, 4321 % end]), values[:end])
                for name, values in columns.items()
            }
        )
        for end in range(20, 10_001, 20)
    ]
    data = encoded(batches, batches[0].schema, emit_dictionary_deltas=True)
    wanted = pa.Table.from_batches(batches).to_pydict()
    stream = seam("convert", "--from", "arrow", "--to", "arrow", stdin=data)
    assert len(stream) < 8 * len(data) and from_stream(stream).to_pydict() == wanted
    command = ["convert", "--from", "arrow", "--threads", "1", "-o", "out.arrow"]
    subprocess.run([*MEMORY_CAP, "seam", *command], input=data, check=True)
    assert from_file("out.arrow").to_pydict() == wanted


def long_shared_values_make_short_batches():
    """Parquet stores the two values once, but Arrow stores 300 MB."""
    column = pa.DictionaryArray.from_arrays(pa.array([0, 1, 1] * 1000), ["x" * 100_000, "y" * 100_000])
    pq.write_table(pa.table({"n": range(3000), "s": column}), "in.parquet", store_schema=False)
    command = [*MEMORY_CAP, "seam", "convert", "in.parquet", "--threads", "1", "--to", "arrow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        numbers = []
        for batch in pa.ipc.open_stream(process.stdout):
            numbers += batch["n"].to_pylist()
            assert batch["s"][-1].as_py() == "xyy"[numbers[-1] % 3] * 100_000
    assert process.returncode == 0 and numbers == list(range(3000))


def refusal(*arguments, code=1, stdin=None):
    done = subprocess.run(["seam", *map(str, arguments)], input=stdin, capture_output=True, check=False)
    assert done.returncode == code and done.stderr.count(b"\n") == 1, (arguments, done.returncode, done.stderr)
    return done.stderr.decode()


def save_table(name, columns, rows=None):
    table = pa.table(columns)
    save(name, encoded(table.to_batches(rows), table.schema, not name.endswith("s")))


def other_types_are_refused_only_if_used():
    others = {
        "list": pa.array([[1], [2, 3]]),
        "map": pa.array([[("a", 1)], []], pa.map_(pa.string_view(), pa.int8())),
        "union": pa.UnionArray.from_dense(
            pa.array([0, 1], pa.int8()), pa.array([0, 0], pa.int32()), [pa.array([1]), pa.array(["a"])]
        ),
        "sparse": pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [pa.array([1, 2])]),
        "runs": pa.RunEndEncodedArray.from_arrays([2], ["a"]),
        "views": pa.array([["long enough to be apart"], None], pa.list_view(pa.string_view())),
        "gap": pa.array([(1, 2, 3), None], pa.month_day_nano_interval()),
        "coded": pa.array([["a"], ["b"]], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
    }
    save_table(
        "in.arrows",
        others
        | {
            "s": [{"tags": [1], "x": 5}, {"tags": [], "x": 7}],
            "word": pa.array(["a", "long enough to be apart"], pa.string_view()),
        },
    )
    assert seam("diff", "in.arrows", "--select", "word,s.x_diff") == b"word,s.x_diff\na,\nlong enough to be apart,2\n"
    assert seam("convert", "in.arrows", "--count") == b"2\n"
    for name in [*others, "s.tags"]:
        for use in (
            ["convert", "--select", name],
            ["runs", "--count", "-k", name],
            ["convert", "--select", name, "--to", "arrow"],
        ):
            assert re.fullmatch(f'seam: column "{name}" is a .*--select\n', refusal(*use, "in.arrows", code=2))
    assert re.search(rb"\na list +s.tags \(cannot be read\)\ni64 +s.x\n", seam("schema", "in.arrows"))


def wide_integers_are_refused_only_if_used():
    import polars as pl

    table = pl.DataFrame({"big": pl.Series([2**100, 1], dtype=pl.Int128), "x": [5, 7]})
    table.write_ipc("in.arrow")
    table.write_parquet("in.parquet")
    for name in "in.arrow", "in.parquet":
        assert seam("convert", name, "--select", "x") == b"x\n5\n7\n"
        assert '"big" is a 128-bit integer' in refusal("convert", name, code=2)


def uuids_are_text():
    a, b = uuid.UUID("123e4567-e89b-12d3-a456-426614174000"), uuid.UUID(int=2**128 - 0xF01)
    save_table("in.arrow", {"u": pa.array([a.bytes, a.bytes, None, b.bytes], pa.uuid())})
    seam("convert", "in.arrow", "-o", "in.parquet")
    for name, read in ("in.arrow", from_file), ("in.parquet", pq.read_table):
        out = name.replace("in", "out")
        assert seam("convert", name, "--row-number").decode() == f"row,u\n0,{a}\n1,{a}\n2,\n3,{b}\n"
        assert seam("convert", name, "--where", f'u == "{a}"', "--count") == b"2\n"
        seam("runs", "-k", "u", name, "-o", out)
        assert read(out)["u"].to_pylist() == [a, None, b]
        seam("eval", "-e", "m=max(row())", "-e", 'v=coalesce(u, "none")', name, "-o", out)
        assert read(out)["u"].to_pylist() == [a, a, None, b]
        assert read(out)["v"].to_pylist() == [str(a), str(a), "none", str(b)]


def decimals_are_exact():
    save_table("keys.arrow", {"t": [1, 1], "k": [Decimal("0.10"), Decimal("0.25")], "v": [7, 8]})
    save("keys.csv", b"t,k\n1,1e-1\n1,0.250\n1,0.3\n")
    joined = seam("convert", "keys.csv", "--asof", "o=keys.arrow", "--on", "t", "--by", "k", "--select", "k,o.v")
    assert joined == b"k,o.v\n1e-1,7\n0.250,8\n0.3,\n"

    def decimals(kind, *texts):
        return pa.array([text and Decimal(text) for text in texts], kind)

    wide = decimals(pa.decimal128(38, 18), "999999999999999.999", "-0.000000000000000001", "1234567890123456789")
    save_table("in.arrow", {"p": decimals(pa.decimal128(9, 2), "0.10", "0.30", None), "wide": wide})
    assert seam("diff", "-f", "p", "--only", "in.arrow") == b'p_diff\n""\n0.2\n""\n'
    got = from_stream(seam("eval", "-e", "s=cumsum(p) - 0.001", "-e", "q=p * p", "--only", "--to", "arrow", "in.arrow"))
    assert got.schema == pa.schema({"s": pa.decimal128(38, 3), "q": pa.float64()}), got.schema
    assert got.to_pydict()["s"][:2] == [Decimal("0.099"), Decimal("0.399")] and got["q"].to_pylist() == [
        0.01,
        0.09,
        None,
    ]
    assert (
        seam("eval", "-e", "y=-wide", "--only", "--limit", 2, "in.arrow")
        == b"y\n-999999999999999.999\n0.000000000000000001\n"
    )
    message = refusal("eval", "-e", "y=-wide", "in.arrow")
    assert message.startswith('seam: in.arrow: record 2: column "wide": 1234567890123456789 has more than 18 digits')
    assert seam("convert", "-t", "wide:f64", "--where", "wide > 1e18", "--count", "in.arrow") == b"1\n"
    assert seam("convert", "--to", "jsonl", "in.arrow").endswith(b'{"p":null,"wide":1234567890123456789}\n')
    assert b"\n0,1;999999999999999,999\n" in seam("convert", "--decimal-comma", "in.arrow")


def results_keep_types():
    paris = pa.timestamp("ms", "Europe/Paris")
    columns = {
        "k": pa.array([b"\xff", b"\xff", b"", None]),
        "day": pa.array([1, 1, 2, 3], pa.date32()),
        "t": pa.array([1000, 2500, None, 9000], paris),
        "naive": pa.array([1, 2, 3, 4], pa.timestamp("us")),
        "took": pa.array([1500, 2000, 1, None], pa.duration("ms")),
        "x": pa.array([1, None, 4, 9], pa.int16()),
    }
    save_table("in.arrow", columns)
    got = from_stream(
        seam("runs", "in.arrow", "-k", "k,day", "--agg", "max:t,min:naive,last:took,sum:took", "--to", "arrow")
    )
    wanted = {
        "k": pa.array([b"\xff", b"", None]),
        "day": pa.array([1, 2, 3], pa.date32()),
        "row": [0, 2, 3],
        "length": [2, 1, 1],
        "t_max": pa.array([2500, None, 9000], paris),
        "naive_min": pa.array([1, 3, 4], pa.timestamp("us")),
        "took_last": pa.array([2000, 1, None], pa.duration("ms")),
    }
    assert_same_table(got.drop_columns("took_sum"), pa.table(wanted))
    assert got["took_sum"].to_pylist()[:2] == [3.5, 0.001]
    got = from_stream(seam("diff", "in.arrow", "-f", "t,x", "--only", "--to", "arrow"))
    assert got.to_pydict() == {"t_diff": [None, 1.5, None, None], "x_diff": [None, None, None, 5]}
    got = from_stream(seam("eval", "in.arrow", "-e", "before=prev(k)", "--only", "--to", "arrow"))
    assert got["before"].to_pylist() == [None, b"\xff", b"\xff", b""]
    late = [
        "eval",
        "in.arrow",
        "--tz",
        "Asia/Tokyo",
        "-e",
        "late=naive + 1s",
        "--select",
        "naive,late",
        "--limit",
        1,
        "--to",
        "arrow",
    ]
    in_tokyo = pa.array([1 + (1 - 9 * 3600) * 10**6], pa.timestamp("us", "Asia/Tokyo"))
    assert_same_table(from_stream(seam(*late)), pa.table({"naive": columns["naive"][:1], "late": in_tokyo}))
    for grouping in [], ["--by", "k"]:  # empty text is not missing
        assert seam("runs", "in.arrow", *grouping, "-k", "k", "--count") == b"3\n"
    assert seam("convert", "in.arrow", "--select", "x", "--fill", 0, "--to", "bin") == struct.pack("<4h", 1, 0, 4, 9)


def text_gets_inferred_types():
    header = "flag,n,big,x,day,ts,fine,code,none\n"
    rows = "true,1,18446744073709551615,1,2024-03-01,2024-03-01T12:00:00Z,1970-01-01T00:00:00.25Z,007,\n"
    save("in.csv", (header + rows + "False,NA,2,2.5,,2024-03-01T14:00:01+02:00,1970-01-01,x,\n").encode())
    noon = 1709294400
    wanted = {
        "flag": [True, False],
        "n": [1, None],
        "big": pa.array([2**64 - 1, 2], pa.uint64()),
        "x": [1.0, 2.5],
        "day": pa.array([19783, None], pa.date32()),
        "ts": pa.array([noon, noon + 1], pa.timestamp("s", "UTC")),
        "fine": pa.array([250, 0], pa.timestamp("ms", "UTC")),
        "code": ["007", "x"],
        "none": pa.array([None, None], pa.string()),
    }
    assert_same_table(from_stream(seam("convert", "in.csv", "--to", "arrow")), pa.table(wanted))
    got = from_stream(seam("runs", "in.csv", "-k", "code,day", "--agg", "max:ts,sum:x", "--to", "arrow"))
    assert got.select(["code", "day", "x_sum"]).to_pydict() == {
        "code": ["007", "x"],
        "day": wanted["day"].to_pylist(),
        "x_sum": [1, 2.5],
    }
    assert got["ts_max"].combine_chunks() == wanted["ts"].cast(pa.timestamp("us", "UTC"))
    got = from_stream(
        seam(
            "convert",
            "-t",
            "a:i16,b:bf16,c:char[3],d:bool",
            "--packed",
            "--from",
            "bin",
            "--to",
            "arrow",
            stdin=b"\1\2\xc0\x3fab\0\7",
        )
    )
    assert_same_table(
        got, pa.table({"a": pa.array([513], pa.int16()), "b": pa.array([1.5], pa.float32()), "c": ["ab"], "d": [True]})
    )


def files_are_matched_by_name():
    strict = pa.schema([pa.field("x", pa.int64(), False), ("s", pa.string()), ("y", pa.int8())])
    save("a.arrow", encoded(pa.table([[1, 2], ["a", "b"], [0, 0]], strict).to_batches(), strict, True))
    save_table("b.arrows", {"y": [1.5], "s": pa.array(["c"]).dictionary_encode(), "x": pa.array([None], pa.int64())})
    got = from_stream(seam("convert", "a.arrow", "b.arrows", "a.arrow", "--select", "x,s", "--to", "arrow"))
    assert_same_table(got, pa.table({"x": [1, 2, None, 1, 2], "s": list("abcab")}))
    assert 'b.arrows: column "y" is f64, but in a.arrow it is i8' in refusal("convert", "a.arrow", "b.arrows")
    save_table("c.arrow", {"x": [1], "s": ["a"]})
    assert 'c.arrow: there is no one column "y"' in refusal("convert", "a.arrow", "c.arrow")
    assert 'a.arrow: column "y" is not in c.arrow' in refusal("schema", "c.arrow", "a.arrow")


def declared_types_join_files():
    save_table("null.arrow", {"x": pa.nulls(1), "t": pa.array([1], pa.timestamp("s")), "s": [b"a"]})
    save_table("int.arrow", {"x": [2], "t": pa.array([2000], pa.timestamp("ms")), "s": ["b"]})
    save_table("float.arrow", {"x": [2.5], "t": pa.array([3], pa.timestamp("s")), "s": [7]})
    rows = {"null.arrow": (None, 1, "a"), "int.arrow": (2.0, 2, "b"), "float.arrow": (2.5, 3, "7")}
    declared = ["-t", "x:f64,t:timestamp(s),s:string"]
    for names in itertools.permutations(rows):
        assert "declare one type for it with -t" in refusal("convert", *names)
        got = from_stream(seam("convert", *names, *declared, "--to", "arrow"))
        x, t, s = got.columns
        assert (x.type, t.type.unit, s.type) == (pa.float64(), "s", pa.string())
        assert list(zip(x.to_pylist(), t.cast(pa.int64()).to_pylist(), s.to_pylist())) == [rows[n] for n in names]
        text = seam("convert", *names, *declared, "--where", 's == "b"', "--tz", "Asia/Tokyo")
        assert text == b"x,t,s\n2,1970-01-01T00:00:02+09:00,b\n"
    message = refusal("convert", "int.arrow", "float.arrow", "--select", "x", "-t", "x:i64")
    assert 'float.arrow: record 0: column "x": "2.5"' in message


def other_categories_are_not_lost():
    import polars as pl

    for name, values in ("a", ["lo", "hi"]), ("b", ["top", "lo"]):
        pl.DataFrame({"e": pl.Series(values, dtype=pl.Enum(values))}).write_ipc(f"{name}.arrow")
    same = pl.read_ipc_stream(seam("convert", "a.arrow", "a.arrow", "--to", "arrow"))
    assert same.schema["e"] == pl.Enum(["lo", "hi"])
    both = ["convert", "a.arrow", "b.arrow"]
    assert seam(*both) == b"e\nlo\nhi\ntop\nlo\n"
    assert re.search('b.arrow: column "e" has other categories.*-t', refusal(*both, "-o", "out.arrow"))
    plain = pl.read_ipc_stream(seam(*both, "-t", "e:string", "--to", "arrow"))
    assert plain["e"].to_list() == ["lo", "hi", "top", "lo"]


def parts_are_whole_batches():
    save_table("a.arrow", {"n": range(25), "k": [n // 7 for n in range(25)]}, rows=10)
    save_table("b.arrow", {"k": [3] * 15, "n": range(25, 40)}, rows=10)
    counts = [seam("convert", "a.arrow", "b.arrow", "--count", "--part", f"{k}/3") for k in range(3)]
    assert counts == [b"20\n", b"15\n", b"5\n"]
    for command in (
        ["diff", "-f", "n", "--lag", 12, "--right"],
        ["scan", "-k", "k", "-f", "n", "--row-number"],
        ["runs", "-k", "k", "--agg", "sum:n"],
        ["eval", "-e", "m=rolling_mean(n, 13)", "--limit", 33],
    ):
        for count in 2, 7:
            parts = [seam(*command, "a.arrow", "b.arrow", "--part", f"{k}/{count}") for k in range(count)]
            assert b"".join(parts) == seam(*command, "a.arrow", "b.arrow"), (command, count)


def damage_is_reported():
    table = pa.table(
        {"x": [11, 22, 33], "s": ["first", "second", "third"], "k": pa.array(list("pqp")).dictionary_encode()}
    )
    stream = encoded(table.to_batches() * 2, table.schema)
    arrow = ["convert", "--from", "arrow"]

    def changed(old, new):
        start, found, end = stream.rpartition(old)
        assert found
        return start + new + end

    for data, words in [
        (
            changed(struct.pack("<4i", 0, 5, 11, 16), struct.pack("<4i", 0, 12, 11, 16)),
            'record 3: batch 1, column "s": the offsets',
        ),
        (
            changed(struct.pack("<4i", 0, 5, 11, 16), struct.pack("<4i", 0, 5, 11, 2**30)),
            'batch 1, column "s": a buffer has 16 bytes',
        ),
        (
            changed(struct.pack("<3i", 0, 1, 0), struct.pack("<3i", 0, 2, 0)),
            'batch 1, column "k": an index lies outside',
        ),
        (
            changed(struct.pack("<4q", 0, 0, 0, 24), struct.pack("<4q", 0, 0, 0, 2**60)),
            'batch 1: column "x": one of its buffers lies outside',
        ),
        (encoded([], pa.schema({"a\0b": pa.int8()})), "holds a NUL"),
        (stream[:-20], "batch 1: the file ends within it"),
        (stream[:40], "the schema: the file ends within it"),
        (stream * 2, "more follows the end of the stream"),
        (b"x,y\n1,2\n", "neither an Arrow file nor an Arrow stream"),
        (b"", "it is empty"),
    ]:
        assert words in refusal(*arrow, stdin=data), words
    done = subprocess.run(["seam", *arrow, "--count"], input=stream[:-8], capture_output=True, check=True)
    assert done.stdout == b"6\n" and b"may have been cut short" in done.stderr

    whole = encoded(table.to_batches(), table.schema, True)
    for size in range(0, len(whole), 41):
        save("cut.arrow", whole[:size])
        assert refusal("convert", "cut.arrow").startswith("seam: cut.arrow: ")
        assert refusal(*arrow, stdin=whole[:size]).startswith("seam: <stdin>: ")


def huge_claims_are_refused():
    """Each number in a small file, in turn, claims a vast size. No allocation may follow it."""
    table = pa.table({"s": pa.array(["long enough to be apart"] * 3, pa.string_view()), "x": [1, None, 3]})
    for compression in None, "zstd":
        data = encoded(table.to_batches(), table.schema, compression=compression)
        for at in range(data.rindex(b"\xff" * 4, 0, -8), len(data) - 8, 8):
            for claim in 2**31 - 1, 2**40:
                damaged = data[:at] + struct.pack("<q", claim) + data[at + 8 :]
                done = subprocess.run(
                    [*MEMORY_CAP, "seam", "convert", "--from", "arrow", "--threads", "1"],
                    input=damaged,
                    capture_output=True,
                    check=False,
                )
                assert done.returncode in (0, 1), (compression, at, claim, done.stderr)


if __name__ == "__main__":
    for check in sys.argv[1:]:
        globals()[check]()
