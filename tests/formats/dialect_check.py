"""dialect_check.py clean|damaged: seeded files of a few tiles, in every dialect, read with each instruction set.

A clean file must give the table that it was written from. A damaged one must give what the scalar code gives, with the
same messages. DIALECT_SCALE multiplies the number of files.
"""

import csv
import io
import os
import random
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

FILES = 30 * int(os.environ.get("DIALECT_SCALE", "1"))
SETS = subprocess.check_output(["seam", "info"], text=True).split(" isa ")[1].splitlines()[0].split()
WORDS = ["a", "bc", "note", "é", "x" * 9, "y" * 17, "z" * 70]
AWKWARD = ["a b", " c ", "d,e", "f;g", 'h"i', '"', "j\nk", "l\tm", "n\\o", "p\r\nq"]


class Form:
    """How a file is written."""

    def __init__(self, rng):
        self.rng = rng
        self.separator = rng.choice(",,;\t  ")
        self.trims, self.escapes = rng.random() < 0.3, rng.random() < 0.3
        self.point = rng.choice(".,") if self.separator != "," else "."
        self.thousands = rng.choice(["", "", "'", " ", "," if self.point == "." else "."])
        self.line_end = rng.choice(["\n", "\n", "\r\n"])
        self.quoted, self.padded, self.awkward, self.missing, self.blank = (
            rng.choice([0, 0, 0.002, 0.5, 1 - (i > 2) * 0.5]) for i in range(5)
        )
        self.indent = 0 if self.trims or self.separator == " " else rng.choice([0, 0, 1, 9])
        self.digits, self.decimals = rng.choice([3, 7, 15]), rng.choice([[0], [2], [0, 1, 2, 5]])

    def options(self):
        options = ["-d", {" ": "space", "\t": "tab"}.get(self.separator, self.separator)]
        options += ["--trim"] * self.trims + ["--escape", "\\"] * self.escapes
        return (
            options + ["--decimal-comma"] * (self.point == ",") + ["--thousands", self.thousands] * len(self.thousands)
        )

    def number(self):
        """Its value and its text."""
        rng = self.rng
        if rng.random() < self.missing:
            return None, rng.choice(["", "", "NA", "null"])
        value = Decimal(rng.randrange(-(limit := 10 ** rng.randint(1, self.digits)) // 5, limit))
        value = value.scaleb(-rng.choice(self.decimals))
        return value, " " * rng.randint(0, self.indent) + f"{value:,f}".translate(
            {ord(","): self.thousands, ord("."): self.point}
        )

    def blanks(self):
        choices = [" ", "  ", " " * 70] + ["\t"] * (self.separator != "\t")
        return self.rng.choice(choices) if self.rng.random() < self.padded else ""

    def cell(self, value):
        drops_blanks = self.trims or self.separator == " "
        special = self.separator + '"\n' + " \t" * drops_blanks
        if self.rng.random() < self.quoted or set(value) & set(special) or (not value and self.separator == " "):
            quote = '\\"' if self.escapes and self.rng.random() < 0.9 else '""'
            value = '"' + value.replace("\\", "\\" * (1 + self.escapes)).replace('"', quote) + '"'
        return self.blanks() + value + self.blanks() if drops_blanks else value

    def line(self, values):
        blank = self.line_end * (self.rng.random() < self.blank)
        return self.separator.join(map(self.cell, values)) + self.line_end + blank


def make_file(rng):
    """Returns the form, the lines, and for each row its text, its number and the line that it starts on."""
    form, rows = Form(rng), []
    lines = [form.line(["key", "n", "note"])]
    line = 1 + lines[0].count("\n")
    for _ in range(rng.choice([3, 60, 1500])):
        key, note = (rng.choice(AWKWARD if rng.random() < form.awkward else WORDS) for _ in range(2))
        value, text = form.number()
        rows.append(([key, text, note], value, line))
        lines.append(form.line([key, text, note]))
        line += lines[-1].count("\n")
    return form, lines, rows


def run(arguments, isa):
    done = subprocess.run(
        ["seam", *arguments, "--backend", "cpu", "--isa", isa, "in.txt"], capture_output=True, check=False
    )
    return done.returncode, done.stdout, done.stderr


def check_clean(rng):
    form, lines, rows = make_file(rng)
    Path("in.txt").write_bytes("".join(lines).encode())
    command = ["eval", "-e", "m=n + 0", "-e", "same=key == note", *form.options(), "--to", "tsv"]
    failing = rng.randrange(len(rows))
    for isa in SETS[1:]:
        status, output, errors = run(command, isa)
        assert status == 0, (command, errors)
        _, *table = csv.reader(io.StringIO(output.decode(), newline=""), delimiter="\t")
        for found, (cells, value, _) in zip(table, rows, strict=True):
            assert [cell.replace("\\\\", "\\") for cell in found[:3]] == cells, (command, isa, found, cells)
            assert (Decimal(found[3].replace(",", ".")) if found[3] else None) == value, (command, isa, found, value)
            assert found[4] == str(int(cells[0] == cells[2])), (command, isa, found)
        errors = run(["convert", "--assert", f"row() != {failing}", *form.options()], isa)[2]
        assert f"in.txt:{rows[failing][2]}:".encode() in errors, (form.options(), isa, errors, rows[failing])


def check_damaged(rng):
    form, lines, _ = make_file(rng)
    ending = form.line_end
    odd_lines = [lines[0], "\ufeff" + lines[0], form.separator * 2 + ending, " " + ending, '# a "b' + ending]
    for _ in range(rng.choice([1, 3, len(lines) // 5])):
        at = rng.randrange(1, len(lines))
        cut = rng.randrange(len(lines[at]))
        byte = rng.choice([*' \t\r\n,;."\\0-', "", form.separator, form.thousands])
        lines[at] = rng.choice(
            [rng.choice(odd_lines), lines[at][:cut] + byte + lines[at][cut + rng.randrange(2) :] or "\n"]
        )
    Path("in.txt").write_bytes("".join(lines).encode())
    command = rng.choice(
        ["diff -f n", "runs -k key --agg sum:n,max:n", "convert --select note,n", "diff -f n -t n:f64"]
    ).split()
    command += [*form.options(), "--bad-rows", rng.choice(["stop", "skip", "skip", "keep"])]
    command += rng.choice([[], [], ["--to", "tsv"], ["-o", "/dev/stdout", "--to", "csv"]])
    command += rng.choice([[], [], ["--comment", "#"], ["--keep-blank"], ["--null", "7"]])
    expected = run(command, "scalar")
    for isa in SETS[1:]:
        assert run(command, isa) == expected, (command, isa)


for seed in range(FILES):
    print(f"seed {seed}", file=sys.stderr)
    {"clean": check_clean, "damaged": check_damaged}[sys.argv[1]](random.Random(seed))
