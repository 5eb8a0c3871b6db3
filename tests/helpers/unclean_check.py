"""unclean_check.py accounts|round-trip [CASES]: seeded checks of files with bad rows, and of output that is read back."""

import csv
import io
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

DEVICE = Path(os.environ["SEAM_BUILD"], "pretend", "seam")
WAYS = [["seam", "--isa", "scalar"], ["seam"], ["seam", "--threads", "3"], ["seam", "--batch-rows", "7"]]
WAYS += [[str(DEVICE), "--backend", "cuda"]] * DEVICE.exists()
HEADER = ["key", "n", "note"]


def run(way, arguments):
    command = [way[0], arguments[0], "--backend", "cpu", *way[1:], *arguments[1:]]
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout.decode(), done.stderr.decode()


def parse(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def make_row(rng, rule, dirt, notes):
    row = [rng.choice("abc"), str(rng.randrange(-99, 9999)), rng.choice(notes)]
    if rng.random() >= dirt:
        return row
    flawed = [row[:1], row[:2], [row[0], "bad", row[2]], HEADER, [*row, ""], []]
    return rng.choice(flawed + [[*row, "more"]] * (rule == "skip"))


def expect(rows, rule):
    """The rows of `scan -f n`, and the lines of the bad rows."""
    written, bad_lines, total = [], [], 0
    for line, read in rows:
        row = read[:3] if read[3:] == [""] else read
        is_number = len(row) > 1 and re.fullmatch(r"-?\d+", row[1])
        is_bad = len(row) != 3 or not is_number
        bad_lines += [line] * is_bad
        if not is_bad or (rule == "keep" and row != HEADER):
            total += int(row[1]) if is_number else 0
            written.append([*(row + ["", ""])[:3], str(total) if is_number else ""])
    return written, bad_lines


def check_accounts(rng):
    rule, separator = rng.choice(["skip", "keep"]), rng.choice(",,;\t")
    notes = rng.choice([["x", "yy", ""], ["x", "a,b;c", 'say "hi"', "two\nlines", "c:\\d,;\t"]])
    escapes = rng.random() < 0.2
    dialect = {"delimiter": separator} | ({"escapechar": "\\", "doublequote": False} if escapes else {})
    dirt, count = rng.choice([0.001, 0.02, 0.5]), rng.choice([5, 300, 6000, 6000, 70000])
    text = io.StringIO(newline="")
    quoting = csv.QUOTE_ALL if escapes else csv.QUOTE_MINIMAL
    writer = csv.writer(text, lineterminator=rng.choice(["\n", "\r\n"]), quoting=quoting, **dialect)
    writer.writerows([HEADER, ["a", "1", "x"], *(make_row(rng, rule, dirt, notes) for _ in range(count))])
    footer = rng.choice([0, 0, 2])
    Path("in.csv").write_bytes((text.getvalue() + '"footer\n' * footer).encode())

    reader, rows, line = csv.reader(io.StringIO(text.getvalue(), newline=""), **dialect), [], 1
    for row in reader:
        rows += [(line, row)] * bool(row)
        line = reader.line_num + 1
    written, bad_lines = expect(rows[1:], rule)
    options = ["scan", "-f", "n", "--bad-rows", rule, "in.csv"] + ["--escape", "\\"] * escapes
    for way in WAYS:
        out, note = run(way, [*options, "--rejects", "bad.csv", "--skip-last", str(footer)])
        assert parse(out, **dialect | {"doublequote": True})[1:] == written, way
        rejects = parse(Path("bad.csv").read_bytes().decode())[1:]
        assert [int(reject[1]) for reject in rejects] == bad_lines, way
        by_line = dict(rows)
        assert all(parse(reject[3], **dialect) == [by_line[int(reject[1])]] for reject in rejects[:200]), way
        dropped = re.search(r"(\d+)( bad rows? w\w+)? dropped", note)
        assert len(written) + (int(dropped[1]) if dropped else 0) == len(rows) - 1, (way, note)
    if rule == "keep" and not footer:
        assert (
            "".join(run(["seam", "--part", f"{k}/3"], [*options, "--row-number"])[0] for k in range(3))
            == run(["seam"], [*options, "--row-number"])[0]
        )


def spell(rng, value, dialect, is_first, is_last, is_top):
    """A cell for `value`, bare whenever the dialect allows that in this place."""
    separator, quote, escape = dialect["separator"], dialect["quote"], dialect["escape"]
    marks = " \t" if separator == " " else separator
    marks += "\n\r,;|\t" if is_top else "\n\r" if dialect["newline"] == "\r" else "\n"
    needs_quotes = (
        any(mark in value for mark in marks)
        or value.startswith((quote, "#") if is_first else quote)
        or (is_last and value.endswith("\r"))
        or (value.strip(" \t") != value and dialect["trims"])
        or (not value and (is_first or separator == " "))
    )
    if needs_quotes or rng.random() < 0.1:
        inner = value.replace(escape, escape * 2) if escape else value
        value = quote + inner.replace(quote, (escape or quote) + quote) + quote
    return f" {value} " if dialect["trims"] and rng.random() < 0.5 else value


def check_round_trip(rng):
    dialect = {
        "separator": rng.choice(",;\t| :"),
        "quote": rng.choice('""\''),
        "escape": rng.choice(["", "", "\\"]),
        "trims": rng.random() < 0.3,
        "newline": rng.choice(["\n", "\n", "\r\n", "\r"]),
    }
    separator, has_header = dialect["separator"], rng.random() < 0.7
    options = ["--quote", dialect["quote"], *["--comment", "#"] * (rng.random() < 0.4), *["--trim"] * dialect["trims"]]
    options += ["--escape", "\\"] * bool(dialect["escape"]) + ["--no-header"] * (not has_header)
    options += ["-d", separator] * (separator in " :" or rng.random() < 0.2)
    options += ["--decimal-comma"] * (separator != "," and rng.random() < 0.2)
    names = ["a", "b", "c"] if has_header else ["c1", "c2", "c3"]
    rows = [["".join(rng.choices("xy#,;|\t \"'\\\r\n:", k=rng.randrange(3))) for _ in names] for _ in range(12)]
    lines = [
        separator.join(spell(rng, value, dialect, not i, i == 2, not line) for i, value in enumerate(row))
        for line, row in enumerate([names] * has_header + rows)
    ]
    Path("in.csv").write_bytes("".join(line + dialect["newline"] for line in lines).encode())
    chosen, first = rng.sample(range(3), rng.randint(1, 3)), rng.randrange(4)
    selection = ["--select", ",".join(names[i] for i in chosen), "--where", f"row() >= {first}"]
    outputs = {run(way, ["convert", *selection, *options, "in.csv"])[0] for way in WAYS}
    assert len(outputs) == 1, (options, outputs)
    Path("out.csv").write_bytes(outputs.pop().encode())
    read_back = run(["seam"], ["convert", "--to", "jsonl", *options, "out.csv"])[0]
    values = [list(json.loads(line).values()) for line in read_back.splitlines()]
    assert values == [[row[i] for i in chosen] for row in rows[first:]], (options, selection, values, rows)


CHECKS = {"accounts": (check_accounts, 30), "round-trip": (check_round_trip, 300)}

if __name__ == "__main__":
    check, cases = CHECKS[sys.argv[1]]
    for seed in range(int(sys.argv[2]) if sys.argv[2:] else cases):
        print("seed", seed, flush=True)
        check(random.Random(seed))
