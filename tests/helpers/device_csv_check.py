"""device_csv_check.py SEAM ROWS [OPTION...]: random RFC 4180 through the CUDA back end, which must do it all on the
device. The expected bytes are worked out here."""

import json
import math
import random
import struct
import subprocess
import sys
from datetime import datetime, timedelta
from decimal import Decimal, localcontext
from itertools import groupby, pairwise
from typing import NamedTuple

SEAM, ROWS, OPTIONS = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
NAMES = ["key", "note", "amount", "when"]
KEYS = ["a", 'say "hi"', "two\nlines", "x,y;z|\t:", '"', "é"]


class Row(NamedTuple):
    cells: list[str]  # as the file has them
    key: str
    amount: Decimal | None
    when: datetime


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def cell(text, separator):
    return quoted(text) if set(text) & set('"\r\n' + separator) else text


def plain(number):
    return "" if number is None else f"{number.normalize() + 0:f}"


def make_rows(rng, separator):
    key, when = KEYS[0], datetime(1969, 12, 30)
    for _ in range(ROWS):
        key = rng.choice(KEYS) if rng.random() < 0.3 else key
        when += timedelta(milliseconds=rng.randrange(10**8))
        length = 20000 if rng.random() < 0.002 else rng.randrange(12)  # some span several tiles
        note = "".join(rng.choices('ab ""\r\n,;' + separator, k=length))
        amount = Decimal(rng.randint(-(10**9), 10**9)).scaleb(-rng.randrange(5)) if rng.random() < 0.9 else None
        texts = [key, note, rng.choice(["", "NA"]) if amount is None else f"{amount:f}", when.isoformat()]
        yield Row([quoted(text) if rng.random() < 0.2 else cell(text, separator) for text in texts], key, amount, when)


def difference(row, earlier):
    return None if earlier is None or None in (row.amount, earlier.amount) else row.amount - earlier.amount


def diff_within_runs(rows, _):
    yield [*NAMES, "amount_diff"]
    for earlier, row in zip([None, *rows], rows):
        yield [*row.cells, plain(difference(row, earlier if earlier and earlier.key == row.key else None))]


def diff_within_groups(rows, _):
    yield [*NAMES, "amount_diff"]
    latest = {}
    for row in rows:
        yield [*row.cells, plain(difference(row, latest.get(row.key)))]
        latest[row.key] = row


def next_time(rows, separator):
    yield ["note", "later"]
    for row, later in pairwise(rows):
        text = (later.when + timedelta(days=1)).isoformat(timespec="microseconds").rstrip("0").rstrip(".")
        yield [row.cells[1], cell(text + "Z", separator)]


def positive(rows, _):
    yield NAMES
    yield from (row.cells for row in rows if row.amount and row.amount > 0)


def totals(rows, _):
    yield ["length", "amount_sum", "note_last"]
    for _, group in groupby(rows, lambda row: row.key):
        members = list(group)
        amounts = [row.amount for row in members if row.amount is not None]
        yield [str(len(members)), plain(sum(amounts) if amounts else None), members[-1].cells[1]]


COMMANDS = {
    diff_within_runs: ["diff", "-k", "key", "-f", "amount"],
    diff_within_groups: ["diff", "--by", "key", "-f", "amount"],
    next_time: ["eval", "-e", "later=next(when) + 1d", "--select", "note,later", "--where", "not isnull(later)"],
    positive: ["compare", "amount > 0", "--filter"],
    totals: ["runs", "-k", "key", "--agg", "sum:amount,last:note", "--select", "length,amount_sum,note_last"],
}


def run(*words):
    command = [SEAM, *words, "--backend", "cuda", "--stats", *OPTIONS]
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode == 0, (command, done.stderr)
    stats = json.loads(done.stderr.splitlines()[-1])  # after any note on padded keys
    assert (stats["rows"], stats["host_parsed_bytes"]) == (ROWS, 0), command
    assert "bin" in words or stats["host_printed_bytes"] == 0, command
    return done.stdout


def check(separator, newline, tuning):
    rng = random.Random(separator)
    rows = list(make_rows(rng, separator))
    lines = [separator.join(row.cells) + rng.choice([""] * 50 + [newline, newline + separator * 3]) for row in rows]
    with open("in.csv", "w", encoding="utf-8", newline="") as file:
        file.write(newline.join([separator.join(NAMES), *lines]))
    for expect, words in COMMANDS.items():
        expected = "".join(separator.join(cells) + newline for cells in expect(rows, separator))
        assert run(*words, "-d", separator, *tuning, "in.csv") == expected.encode(), (words, separator)


def random_float_text(rng):
    """One in ten lies just halfway between two floats, and has all the digits that this takes."""
    value = math.ldexp(rng.uniform(-1, 1), rng.randint(-1074, 1023) if rng.random() < 0.5 else rng.randint(-30, 80))
    if rng.random() < 0.9:
        return repr(value)
    with localcontext(prec=800):
        return str((Decimal(value) + Decimal(math.nextafter(value, 0))) / 2)


def check_floats():
    rng = random.Random(1)
    texts = [random_float_text(rng) for _ in range(ROWS)]
    values = [float(text) for text in texts]
    with open("in.csv", "w", encoding="utf-8") as file:
        file.write("\n".join(["x", *texts]))
    assert run("convert", "-t", "x:f64", "--to", "bin", "in.csv") == struct.pack(f"{ROWS}d", *values)
    printed = run("eval", "-t", "x:f64", "-e", "y=x", "--only", "in.csv").decode().split()[1:]
    assert [Decimal(text) for text in printed] == [Decimal(repr(value)) for value in values]


check_floats()
check(",", "\n", [])
check(";", "\r\n", ["--threads", "3", "--batch-rows", str(ROWS // 20)])
check("\t", "\n", ["--threads", "1"])
check(":", "\r\n", ["--threads", "2", "--batch-rows", str(ROWS // 3)])
