"""Cuts awkward CSV into many parts, and compares what they write with rows that are known from how it was made.

usage: part_check.py BATCH_DRIVER SEED CASES
"""

import random
import sys
from itertools import groupby
from pathlib import Path

from differential.driver import Driver

# Lines of these, read alone, look like rows, comments, blank rows or the starts of quoted cells.
TEXTS = ("x", '3" nail', '""', '"\n"', '"a\n7,b,1\n"', '"""\n"""', '",\n,"', '"\n\n#\n"', '"\n""x"",1\n"', '"p,q"')


def make_file(rng, first, count, options):
    """The file's bytes, and its rows as (n, key, text)."""
    texts = rng.sample(TEXTS, rng.randint(1, 4))
    change, end = rng.choice((0.002, 0.1, 0.6)), rng.choice(("\n", "\n", "\r\n"))
    noise = ["", ",,"] + ['# a "remark'] * ("--comment" in options)
    lines, rows, key = ["n,k,t"], [], 0
    for n in range(first, first + count):
        key += rng.random() < change
        is_long = rng.random() < 0.002
        rows.append((n * n, key % 3, '"' + "1,2,3\n" * 2000 + '"' if is_long else rng.choice(texts)))
        lines.append("{},{},{}".format(*rows[-1]))
        lines += rng.choices(noise, k=rng.choice((0,) * 30 + (1, 40)))
    return (end.join(lines) + rng.choice((end, ""))).encode(), rows


def jobs(rows, lag):
    """Arguments, and the lines that they must give."""
    numbers = [row[0] for row in rows]
    runs = [list(run) for _, run in groupby(enumerate(rows), lambda item: item[1][1])]
    pairs = list(zip(numbers, numbers[lag:], strict=False))
    yield f"diff -f n --lag {lag} --edge drop --only", [b - a for a, b in pairs]
    yield f"diff -f n --lag {lag} --right --edge drop --only", [a - b for a, b in pairs]
    yield "convert --row-number --select row,n", [f"{row},{n}" for row, n in enumerate(numbers)]
    yield "runs -k k --select row,length", [f"{run[0][0]},{len(run)}" for run in runs]
    yield "runs -k k --agg sum:n --select n_sum", [sum(row[0] for _, row in run) for run in runs]
    yield "flags -k k --run-id --select run", [number for number, run in enumerate(runs) for _ in run]
    yield "scan -k k -f n --op min --only", [run[0][1][0] for run in runs for _ in run]


def check(rng, driver):
    options = rng.choice(([], ["--comment", "#"], ["--isa", "scalar"], ["--batch-rows", "50"]))
    names, rows = [f"in{file}.csv" for file in range(rng.choice((1, 1, 3)))], []
    for name in names:
        data, own = make_file(rng, len(rows), rng.choice((0, 1, 30, 2000)), options)
        (driver.folder / name).write_bytes(data)
        rows += own
    for words, lines in jobs(rows, rng.choice((1, 1, 3, 700))):
        count = rng.choice((1, 2, 7, 23))
        arguments = [*words.split(), *options, "--no-header-out", *names]
        replies = [driver.run([*arguments, "--part", f"{number}/{count}"]) for number in range(count)]
        joined = b"".join(reply.stdout for reply in replies).decode().split()
        if any(reply.exit_code for reply in replies) or joined != [str(line) for line in lines]:
            sys.exit(f"{count} parts of {arguments} differ: {[reply.stderr for reply in replies]}")


def main():
    driver = Driver([sys.argv[1]], Path.cwd())
    for case in range(int(sys.argv[3])):
        print("case", case)
        check(random.Random(f"{sys.argv[2]} {case}"), driver)
    driver.close()


if __name__ == "__main__":
    main()
