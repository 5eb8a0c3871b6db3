"""Checks seam's CSV reader against Python's csv module on seeded random files: csv_check.py SEED.

Each file has its own quoting, line ends, BOM and column order. seam reads them as one
sequence and writes each cell's text as char[N], so that its reader is checked without its CSV writer.
"""

import csv
import random
import subprocess
import sys
from pathlib import Path

COLUMNS = ["a", "b", "c", "d"]
WIDTH = 256
PIECES = ["x", "yz", "0", " ", ",", ";", "|", "\t", '"', '""', "\n", "\r\n", "é", "\\", "#", "'", "w" * 15]


def random_row(rng):
    row = {name: "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 2, 5, 16]))) for name in COLUMNS}
    # seam skips blank rows, which the csv module keeps.
    row[rng.choice(COLUMNS)] += "!"
    return row


def write_file(rng, path, separator):
    ending = rng.choice(["\n", "\r\n"])
    with path.open("w", newline="", encoding=rng.choice(["utf-8", "utf-8-sig"])) as file:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        order = rng.sample(COLUMNS, len(COLUMNS))
        writer = csv.DictWriter(file, order, delimiter=separator, lineterminator=ending, quoting=quoting)
        writer.writeheader()
        writer.writerows(random_row(rng) for _ in range(rng.choice([0, 1, 2, 30, 400])))
    if rng.random() < 0.3:
        path.write_bytes(path.read_bytes()[: -len(ending)])


def python_rows(paths, separator):
    for path in paths:
        with path.open(newline="", encoding="utf-8-sig") as file:
            for row in csv.DictReader(file, delimiter=separator, strict=True):
                yield [row[name] for name in COLUMNS]


def seam_rows(paths, batch_rows):
    types = ",".join(f"{name}:char[{WIDTH}]" for name in COLUMNS)
    options = ["-t", types, "--select", ",".join(COLUMNS), "--to", "bin", "--batch-rows", str(batch_rows)]
    data = subprocess.run(["seam", "convert", *options, *paths], stdout=subprocess.PIPE, check=True).stdout
    cells = [data[at : at + WIDTH].rstrip(b"\0").decode() for at in range(0, len(data), WIDTH)]
    return [cells[at : at + len(COLUMNS)] for at in range(0, len(cells), len(COLUMNS))]


def main():
    rng = random.Random(int(sys.argv[1]))
    paths = [Path(f"random{number}.csv") for number in range(40)]
    for separator, batch_rows in [(",", 100000), (";", 7), ("\t", 64), ("|", 1000)]:
        for path in paths:
            write_file(rng, path, separator)
        expected, got = list(python_rows(paths, separator)), seam_rows(paths, batch_rows)
        for number, (want, have) in enumerate(zip(expected, got)):
            if want != have:
                sys.exit(f"separator {separator!r}, row {number}: expected {want}, got {have}")
        if len(expected) != len(got):
            sys.exit(f"separator {separator!r}: expected {len(expected)} rows, got {len(got)}")


if __name__ == "__main__":
    main()
