"""random_joins.py asof|every BUILD: seeded random cases, against pandas.merge_asof and a grid made with fractions.

JOIN_CASES sets how many there are, and JOIN_SEED which."""

import csv
import io
import math
import os
import random
import sys
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
from differential.driver import Driver

CASES, SEED = int(os.environ.get("JOIN_CASES", "100")), os.environ.get("JOIN_SEED", "0")
EPOCH = datetime.fromisoformat("1970-01-01")
TEXTS = ["", "a", "b,c", 'say "d"', "two\nlines", "x" * 40]
RECORD = np.dtype([("t", "i8"), ("g", "u1"), ("k", "u1"), ("v", "i2")], align=True)


def spell(kind, hundredths):
    if hundredths is None:
        return ""
    if kind == "time":
        return (EPOCH + timedelta(seconds=hundredths)).isoformat()
    return str(hundredths) if kind == "integer" else f"{Decimal(hundredths).scaleb(-2).normalize():f}"


def make_rows(rng, is_binary, restarts=False):
    """Lists of t, g, k and v. With `restarts`, t rises only within a group's run of k."""
    count, groups = rng.choice([0, 1, 5, 30, 30, 200, 200, 6000]), rng.choice([1, 3, 50])
    widest, start, states, rows = rng.choice([1, 4, 40]), rng.randint(-300, 50), {}, []
    for _ in range(count):
        group = rng.randrange(groups)
        time, key = states.get(group if restarts == "by" else 0, (start, 0))
        if restarts and rng.random() < 0.1:
            time, key = rng.randint(-300, 300), (key + 1) % 3
        time += rng.randint(0, widest)
        states[group if restarts == "by" else 0] = time, key
        is_missing = not is_binary and rng.random() < 0.05
        value = rng.randrange(1000) if is_binary else rng.choice(TEXTS)
        rows.append([None if is_missing else time, group, key, value])
    return rows


def save(rows, name, kind, is_binary):
    """Returns the file's name."""
    if is_binary:
        np.save(f"{name}.npy", np.array([tuple(row) for row in rows], RECORD))
        return f"{name}.npy"
    with open(f"{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([RECORD.names, *cells_of(rows, kind)])
    return f"{name}.csv"


def cells_of(rows, kind):
    return [[spell(kind, row[0]), *("" if value is None else str(value) for value in row[1:])] for row in rows]


def asof_case(rng):
    kind = rng.choice(["integer", "integer", "decimal", "time"])
    are_binary = [kind == "integer" and rng.random() < 0.5 for _ in range(2)]
    left, right = (make_rows(rng, is_binary) for is_binary in are_binary)
    by = rng.choice([[], ["g"], ["g", "k"]])
    frames = [
        pd.DataFrame(
            [[*row[:3], place] for place, row in enumerate(rows) if row[0] is not None],
            columns=["t", "g", "k", name],
            dtype="int64",
        )
        for rows, name in ((left, "left"), (right, "right"))
    ]
    joined = pd.merge_asof(*frames, on="t", by=by or None).dropna(subset=["right"])
    matches = dict(zip(joined["left"], joined["right"].astype(int)))
    found = [right[matches[place]] if place in matches else [None] * 4 for place in range(len(left))]
    wanted = [own + other for own, other in zip(cells_of(left, kind), cells_of(found, kind))]
    files = [save(*each, kind, is_binary) for each, is_binary in zip(((left, "in"), (right, "q")), are_binary)]
    return [files[0], "--asof", f"q={files[1]}", "--on", "t", *(["--by", ",".join(by)] if by else [])], wanted


def every_case(rng):
    kind = rng.choice(["integer", "decimal", "time"])
    is_binary, by, has_key = kind == "integer" and rng.random() < 0.5, rng.random() < 0.5, rng.random() < 0.5
    rows, step = make_rows(rng, is_binary, has_key and ("by" if by else True)), rng.choice([3, 10, 25])
    grid, earlier = [], {}
    for time, group, key, value in rows:
        last_key, last = earlier.get(group if by else 0, (key, None))
        last = last if key == last_key else None
        if time is not None and last is not None:
            multiples = range(math.floor(Fraction(last, step)) + 1, math.ceil(Fraction(time, step)))
            grid += [[n * step, group if by else None, key if has_key else None, None] for n in multiples]
        grid.append([time, group, key, value])
        earlier[group if by else 0] = key, last if time is None else time
    step_text = f"{step}s" if kind == "time" else spell(kind, step)
    options = ["--every", f"t={step_text}", *["--by", "g"] * by, *["-k", "k"] * has_key]
    return [save(rows, "in", kind, is_binary), *options], cells_of(grid, kind)


def main(subject, build):
    driver = Driver([Path(build) / "tests/batch_driver"], Path.cwd())
    for number in range(CASES):
        rng = random.Random(f"{subject} {SEED} {number}")
        arguments, wanted = {"asof": asof_case, "every": every_case}[subject](rng)
        names = [*RECORD.names, *(f"q.{name}" for name in RECORD.names if subject == "asof")]
        columns = rng.choice([list(range(len(names))), rng.sample(range(len(names)), rng.randint(2, len(names)))])
        limit = rng.choice([len(wanted), len(wanted) + 1, rng.randint(0, len(wanted))])
        arguments += ["--select", ",".join(names[column] for column in columns), "--limit", str(limit)]
        arguments += ["--threads", str(rng.randint(1, 4))]
        if rng.random() < 0.7:
            arguments += ["--batch-rows", str(rng.randint(1, 9) + len(wanted) // 40)]
        reply = driver.run(["eval", "-e", "unused=1", *arguments])
        found = list(csv.reader(io.StringIO(reply.stdout.decode())))[1:]
        if reply.exit_code or found != [[row[column] for column in columns] for row in wanted[:limit]]:
            sys.exit(f"case {number} differs: seam eval -e unused=1 {' '.join(arguments)}\n{reply.stderr}")
    driver.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
