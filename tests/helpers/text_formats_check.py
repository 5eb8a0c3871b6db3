"""Checks JSON Lines, tables and --spreadsheet on seeded random files: text_formats_check.py FORMAT SEAM [OPTION...].

Python's csv module writes the input and reads CSV back. Its json module and unicodedata give what is expected.
"""

import csv
import io
import json
import random
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

CASES = 40
NAMES = ["a", "=b", 'c "\\', "né\x1b"]
NUMBERS = ["-5", "+1.5e3", "007", "12.25", "-.5"]
TEXTS = ["", "x", "w" * 15, "=", "+", "-", "@", "é", "日本", "e\u0301", "😀", "\u009b", "\u202e", "\x7f"]
PIECES = TEXTS + list(" ,;|\t\"'\\\n\r\0\b\f\x1b")
NUMBER = re.compile(r"[ \t]*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?[ \t]*")


def random_cell(rng):
    return rng.choice(NUMBERS) if rng.random() < 0.3 else "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 2, 9])))


def write_files(rng, rows, quote):
    """Cuts the rows into two files, each with its own separator and quoting."""
    paths, cut = [Path("first.csv"), Path("second.csv")], rng.randrange(len(rows) + 1)
    for path, some in zip(paths, (rows[:cut], rows[cut:])):
        with path.open("w", newline="", encoding="utf-8") as file:
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            writer = csv.writer(file, delimiter=rng.choice(",;\t"), quotechar=quote, quoting=quoting)
            writer.writerows([NAMES, *some])
    return paths


def check_jsonl(output, names, rows, _quote):
    lines = (json.dumps(dict(zip(names, row)), ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    return output == "".join(lines)


def guarded(cell):
    return "'" + cell if re.match(r"[\t\r]*[-=+@]", cell) and not NUMBER.fullmatch(cell) else cell


def check_spreadsheet(output, names, rows, quote):
    got = csv.reader(io.StringIO(output, newline=""), delimiter="\t", quotechar=quote, strict=True)
    return list(got) == [[guarded("" if cell is None else str(cell)) for cell in row] for row in [names, *rows]]


def shown(cell):
    def escape(character):
        if unicodedata.category(character) not in ("Cc", "Cf"):
            return character
        code = ord(character)
        return {9: r"\t", 10: r"\n", 13: r"\r"}.get(code, f"\\x{code:02X}" if code < 128 else f"\\u{{{code:X}}}")

    return "".join(map(escape, cell))


def width(text):
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) == "W" else 1 for c in text)


def check_table(output, names, rows, _quote):
    cells = [["" if cell is None else str(cell) for cell in row] for row in [names, *rows]]
    right = [[bool(NUMBER.fullmatch(cell)) for cell in row] for row in cells]
    for i in range(len(names)):
        filled = [flags[i] for flags, row in zip(right[1:1001], cells[1:1001]) if row[i]]
        right[0][i] = 2 * sum(filled) > len(filled)
    cells = [[shown(cell) for cell in row] for row in cells]
    widths, lines = [max(map(width, column)) for column in zip(*cells[:1001])], []
    for row, flags in zip(cells, right):
        widths = [max(most, width(cell)) for most, cell in zip(widths, row)]
        padding = [" " * (most - width(cell)) for most, cell in zip(widths, row)]
        line = "  ".join(pad + cell if flag else cell + pad for cell, pad, flag in zip(row, padding, flags))
        lines.append(line.rstrip(" ") + "\n")
    return output == "".join(lines)


FORMATS = {
    "jsonl": (["--to", "jsonl"], check_jsonl),
    "table": (["--to", "table"], check_table),
    "spreadsheet": (["--to", "tsv", "--spreadsheet"], check_spreadsheet),
}


def main(format_name, *seam):
    options, check = FORMATS[format_name]
    for seed in range(CASES):
        rng = random.Random(seed)
        count = 1200 if seed % 20 == 0 else rng.choice([0, 1, 5, 70])
        rows = [[random_cell(rng), random_cell(rng), random_cell(rng), rng.choice("pq")] for _ in range(count)]
        quote = rng.choice('""\'')
        command = [
            seam[0],
            "eval",
            "-e",
            "n=row() - 3",
            "-e",
            "p=prev(a)",
            "--as",
            "n,-p",
            *seam[1:],
            *options,
            "--quote",
            quote,
        ]
        command += ["--threads", rng.choice("13"), "--batch-rows", rng.choice(["3", "64", "5000"])]
        grouped, latest, expected = rng.random() < 0.3, {}, []
        for place, row in enumerate(rows):
            group = row[-1] if grouped else None
            expected.append([*row, place - 3, latest.get(group)])
            latest[group] = row[0]
        command += ["--by", NAMES[-1]] * grouped + write_files(rng, rows, quote)
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.decode()
        if not check(output, [*NAMES, "n", "-p"], expected, quote):
            sys.exit(f"seed {seed}: wrong output from {command}")


main(*sys.argv[1:])
