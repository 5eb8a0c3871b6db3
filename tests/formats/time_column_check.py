"""Checks columns of times in many shapes against the instants that were written. Run it in an empty folder."""

import csv
import random
import subprocess
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from zoneinfo import ZoneInfo

ROWS, ZONE = 700, "America/New_York"
rng = random.Random(5)

# How the cells are written, and --time-format. Trailing zeros are taken off a fraction that ends a cell.
FORMS = [
    ("%Y-%m-%d %H:%M:%S.%f", None),
    ("%Y-%m-%dT%H:%M:%S%z", None),
    ("%d/%b/%Y:%H:%M:%S %z", "%d/%b/%Y:%H:%M:%S %z"),
    ("%B %-d, %Y %-I:%M:%S %p", "%B %d, %Y %I:%M:%S %p"),
    ("%Y%m%d%H%M%S", "%Y%m%d%H%M%S"),
]


def check(written, read):
    """The times fall in the weeks around the day on which the clocks went forward. Some cells are missing."""
    instants = [1710054000 + rng.randrange(-(10**6), 10**6) for _ in range(ROWS)]
    instants = [whole + Fraction(rng.randrange(1000), 1000) * written.endswith("%f") for whole in instants]
    cells = [datetime.fromtimestamp(float(instant), ZoneInfo(ZONE)).strftime(written) for instant in instants]
    cells = [cell.rstrip("0").rstrip(".") if written.endswith("%f") else cell for cell in cells]
    null = cells[ROWS // 2]
    for row in range(ROWS):
        if cells[row] == null or rng.random() < 0.05:
            cells[row], instants[row] = rng.choice([null, "", "NA"]), None
    with Path("in.csv").open("w") as file:
        csv.writer(file).writerows([("t", "n"), *((cell, 1) for cell in cells)])
    option = ["--time-format", read] if read else []
    ways = [("t", option), ("t", [*option, "-t", "t:timestamp(ms)"])] + [(f'time(t, "{read}")', [])] * bool(read)
    for value, options in ways[null.isdigit() :]:  # times that look like numbers must be declared
        command = ["seam", "eval", "-e", f'since={value} - "1970-01-01T00:00Z"', "--select", "since,n", *options]
        lines = subprocess.check_output([*command, "--tz", ZONE, "--null", null, "in.csv"], text=True).split()[1:]
        found = [Fraction(since) if since else None for since, _ in csv.reader(lines)]
        assert found == instants, (command, next(c for c, a, b in zip(cells, found, instants, strict=True) if a != b))


for form in FORMS:
    check(*form)
