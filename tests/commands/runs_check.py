"""runs_check.py: `runs` on seeded CSV of a few tiles, with each instruction set, against Python's decimals.

The keys differ in one byte, and have lengths round those of a word and two. RUNS_SCALE multiplies the number of files.
"""

import itertools
import os
import random
import subprocess
from decimal import Decimal
from pathlib import Path

SETS = subprocess.check_output(["seam", "info"], text=True).split(" isa ")[1].splitlines()[0].split()


def make_keys(rng):
    lengths = rng.choice([[0, 1, 2], [6, 7], [7, 8], [9, 15], [15, 16, 17], [1, 1, 1, 40]])
    return ["".join("b" if at == odd else "a" for at in range(n)) for n in lengths for odd in (0, n // 2, n - 1, n)]


def make_rows(rng):
    keys, mean_length = make_keys(rng), rng.choice([1, 4, 40, 2000])
    decimals, missing = rng.choice([[0], [2], [0, 2], [1, 3, 8]]), rng.choice([0, 0, 0.01, 0.5, 0.98])
    limit, key = rng.choice([3, 10**4, 2**38, 2**39]), keys[1]
    limit = limit << rng.choice([0, 12]) if decimals == [0] else limit // 10 ** (max(decimals) - min(decimals)) + 2
    for _ in range(rng.choice([20, 700, 3000])):
        key = rng.choice(keys) if rng.random() < 1 / mean_length else key
        value = Decimal(rng.randint(-limit, limit)).scaleb(-rng.choice(decimals))
        yield key, None if rng.random() < missing else value


def expect(rows):
    for key, run in itertools.groupby(rows, lambda row: row[0]):
        run = [value for _, value in run]
        values = [value for value in run if value is not None]
        yield [key, len(run), *(fold(values) if values else None for fold in (sum, min, max))]


for seed in range(40 * int(os.environ.get("RUNS_SCALE", "1"))):
    rows = list(make_rows(random.Random(seed)))
    lines = (f"x,{key},{'' if value is None else format(value, 'f')}\n" for key, value in rows)
    Path("in.csv").write_text("c,k,v\n" + "".join(lines), "utf-8")
    command = ["seam", "runs", "-k", "k", "--agg", "sum:v,min:v,max:v", "--select", "k,length,v_sum,v_min,v_max"]
    for isa in SETS:
        output = subprocess.check_output([*command, "--backend", "cpu", "--isa", isa, "in.csv"], text=True)
        table = [line.split(",") for line in output.splitlines()[1:]]
        for (key, *cells), expected in zip(table, expect(rows), strict=True):
            assert [key, *(Decimal(cell) if cell else None for cell in cells)] == expected, (seed, isa, cells, expected)
