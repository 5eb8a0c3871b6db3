"""jsonl_check.py CHECK COMMAND...: holds the reading of random JSON Lines to Python's json module."""

import csv
import importlib.util
import io
import json
import os
import random
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

CASES = int(os.environ.get("JSONL_CASES", "12"))
CHARACTERS = 'abc xyz019,;:{}[]"\\/\n\r\t\x01\x7féß€日\U0001f600'
NAMES = ["a", "b", "long name, with a comma and more than 44 bytes in all", "é", 'q"', "", "\\n", "x y", "\U0001f600"]


class Spelt(str):
    """A number or an array, as it is written."""


def seam(*arguments):
    done = subprocess.run([*sys.argv[2:], *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode == 0, (arguments, done.stderr)
    return done.stdout.decode()


def table_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def random_text(rng):
    return "".join(rng.choices(CHARACTERS, k=rng.choice([0, 1, 5, 15, 16, 17, 40])))


def random_value(rng, depth=0):
    kind = rng.randrange(8 if depth < 3 else 7)
    if kind < 2:
        return random_text(rng)
    if kind < 5:
        whole = rng.choice(["", "-"]) + str(rng.randrange(10 ** rng.choice([1, 3, 8, 9, 17, 30])))
        return Spelt(whole + rng.choice(["", "", ".0", ".50", ".12345678901", "e5", ".5E-07", "e+400"]))
    if kind < 7:
        return rng.choice([None, True, False, Spelt("NaN"), Spelt("-Infinity")])
    items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return Spelt("[" + ", ".join(spell(rng, {"k": item} if rng.random() < 0.3 else item, 0.2) for item in items) + "]")


def random_shape(rng, depth=0):
    names = rng.sample(NAMES, rng.randint(1, 5))
    return {name: random_shape(rng, depth + 1) if depth < 2 and rng.random() < 0.25 else None for name in names}


def random_record(rng, shape, disorder):
    names = [name for name in shape if rng.random() >= disorder]
    if rng.random() < disorder:
        rng.shuffle(names)
    return {name: random_record(rng, shape[name], disorder) if shape[name] else random_value(rng) for name in names}


def spell(rng, value, disorder):
    def blank():
        return rng.choice(["", " ", "\t \r"]) if rng.random() < disorder else ""

    if isinstance(value, dict):
        members = (
            f"{blank()}{spell(rng, k, disorder)}{blank()}:{blank()}{spell(rng, v, disorder)}{blank()}"
            for k, v in value.items()
        )
        return "{" + (",".join(members) or blank()) + "}"
    return value if isinstance(value, Spelt) else json.dumps(value, ensure_ascii=rng.random() < 0.5)


def flattened(record, prefix=""):
    cells = {}
    for name, value in record.items():
        cells |= flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return cells


def cell_of(value):
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def loaded(line):
    return json.loads(line, parse_float=Spelt, parse_int=Spelt, parse_constant=Spelt)


def values(rng):
    """Each value reaches CSV as its cell and JSON Lines as it is spelt, and commands answer as they do from CSV."""
    shape, disorder = random_shape(rng), rng.choice([0, 0.02, 0.3])
    records = [random_record(rng, shape, disorder if i else 0) for i in range(rng.choice([1, 30, 1500]))]
    for record in records:
        record["key"] = rng.choice(["p", "q\n", Spelt("1"), None])
        record["price"] = Spelt(f"{rng.uniform(-99, 99):.{rng.randrange(4)}f}") if rng.random() < 0.9 else None
    objects = [spell(rng, record, disorder) for record in records]
    ends = [rng.choice(["\r\n", "\n\n", " \n \n"]) if rng.random() < disorder else "\n" for _ in objects]
    Path("in.jsonl").write_bytes("".join(map(str.__add__, objects, ends)).removesuffix(rng.choice(["", "\n"])).encode())
    way = [*rng.choice([[], ["--batch-rows", 7], ["--isa", "scalar"]]), "--threads", rng.randint(1, 3), "in.jsonl"]

    rows = list(map(flattened, records))
    as_csv = seam("convert", "--to", "csv", *way)
    assert table_of(as_csv) == [list(rows[0]), *([cell_of(row.get(name)) for name in rows[0]] for row in rows)]

    prices = [None, *(record["price"] for record in records)]
    written = seam("diff", "-f", "price", *way).split("\n")[:-1]
    for line, text, before, price in zip(written, objects, prices[:-1], prices[1:], strict=True):
        assert line.startswith(text[:-1] + ',"price_diff":'), line
        change = loaded(line)["price_diff"]
        assert Decimal(change) == Decimal(price) - Decimal(before) if price and before else change is None, line

    for line, text, old in zip(seam("scan", "-f", "price", "--replace", *way).split("\n"), objects, prices[1:]):
        new = loaded(line)["price"]
        head, _, tail = text.rpartition(old or "null")
        assert line == head + (new or "null") + tail, line

    chosen = seam("eval", "-e", "was=prev(key)", "--select", "key,was", *way).splitlines()
    keys = [json.loads(text)["key"] for text in objects]
    assert list(map(json.loads, chosen)) == [{"key": key, "was": was} for key, was in zip(keys, [None, *keys])]

    Path("in.csv").write_bytes(as_csv.encode())
    for command in (
        ["runs", "-k", "key", "--agg", "sum:price,last:price"],
        ["diff", "--by", "key", "-f", "price"],
        ["compare", 'price > prev(price) and key != "p"', "--filter"],
        ["flags"],
    ):
        assert table_of(seam(*command, "--to", "csv", *way)) == table_of(seam(*command, "-d", ",", "in.csv")), command


def is_object(line):
    try:
        return isinstance(json.loads(line.decode()), dict)
    except ValueError:
        return False


def grammar(rng):
    """Of lines with a byte or two changed, seam drops just those that Python refuses."""
    shape = random_shape(rng)
    lines = [spell(rng, random_record(rng, shape, 0.05), 0.05).encode() for _ in range(1500)]
    for i in range(rng.choice([1, 1000]), len(lines)):
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(lines[i]) + 1)
            new = bytes(rng.choices(b'{}[]",:\\ 01-+.eEu\t\x00\x80\xc3\xed\xff', k=rng.randrange(2)))
            lines[i] = lines[i][:at] + new + lines[i][at + rng.choice([0, 1, 1, 1, 999]) :]
    Path("in.jsonl").write_bytes(b"\n".join([b'{"n":1}', *lines]))
    kept = seam("convert", "--bad-rows", "skip", "--rejects", "bad.csv", "in.jsonl").encode().split(b"\n")[1:-1]
    assert kept == [line.strip() for line in lines if is_object(line)]
    listed = [int(row[1]) for row in table_of(Path("bad.csv").read_bytes().decode("latin1").replace("\0", ""))[1:]]
    assert listed == [2 + i for i, line in enumerate(lines) if line.strip() and not is_object(line)]


def writers(rng):
    """Files of pandas, and of Polars and DuckDB where they are installed, read as Python's json reads them."""
    import pandas as pd

    def some(make):
        return [make() if not i or rng.random() < 0.9 else None for i in range(300)]

    columns = {
        "i": some(lambda: rng.randint(-(2**53), 2**53)),
        "f": some(lambda: rng.choice([rng.random() * 10.0 ** rng.randint(-30, 30), float("nan"), float("inf")])),
        "s/é": some(lambda: random_text(rng)),
        "b": some(lambda: rng.random() < 0.5),
        "pos": some(lambda: {"x": rng.random(), "name": random_text(rng)}),
    }
    pd.DataFrame(columns).to_json("pandas.jsonl", orient="records", lines=True)
    names = ["pandas"]
    if importlib.util.find_spec("polars") and importlib.util.find_spec("duckdb"):
        import duckdb
        import polars as pl

        frame = pl.DataFrame(columns)
        frame.write_ndjson("polars.jsonl")
        duckdb.from_arrow(frame.to_arrow()).query("t", "copy t to 'duckdb.jsonl' (format json)")
        names += ["polars", "duckdb"]
    for name in names:
        rows = [flattened(loaded(line)) for line in Path(f"{name}.jsonl").read_bytes().split(b"\n")[:-1]]
        wanted = [list(rows[0]), *([cell_of(row.get(key)) for key in rows[0]] for row in rows)]
        assert table_of(seam("convert", "--to", "csv", f"{name}.jsonl")) == wanted, name


for seed in range(CASES):
    print("seed", seed, flush=True)
    {"values": values, "grammar": grammar, "writers": writers}[sys.argv[1]](random.Random(seed))
