"""Checks the text of columns of numbers: float_text_check.py printing|rounding|long-cells, in an empty folder."""

import math
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np

COUNT = int(os.environ.get("FLOAT_COUNT", "20000"))  # of each kind
rng = np.random.default_rng(17)


def seam(*arguments):
    return subprocess.run(["seam", *arguments], check=True, stdout=subprocess.PIPE).stdout


# The default, and AVX2 too where that is not the widest.
VECTOR_SETS = [[], *[["--backend", "cpu", "--isa", "avx2"]] * (b" avx512" in seam("info"))]


def hard_floats():
    """Mostly the binades that print plainly, with floats of few bits, which make ties, and decimals of few digits."""
    wide = np.exp2(np.where(rng.random(COUNT) < 0.8, rng.uniform(-23, 72, COUNT), rng.uniform(-450, 520, COUNT)))
    dropped = rng.integers(0, 53, COUNT).astype("u8")
    few_bits = (wide.view("u8") >> dropped << dropped).view("f8")
    few_digits = [float(f"{x:.{digits}e}") for x, digits in zip(wide, rng.integers(0, 16, COUNT), strict=True)]
    round_numbers = [2.0**n for n in range(-25, 60)] + [float(f"{m}e{n}") for n in range(-8, 23) for m in range(1, 10)]
    centres = np.concatenate([few_bits, few_digits, round_numbers])
    others = [0.0] * 50 + [math.inf, math.nan, 5e-324]
    floats = np.concatenate([wide, centres, np.nextafter(centres, 0), np.nextafter(centres, math.inf), others])
    return rng.permutation(floats * rng.choice((-1, 1), len(floats)))


def shown(value):
    if not math.isfinite(value):
        return repr(value)
    return format(Decimal(repr(value)).normalize(), "f" if value == 0 or 1e-6 <= abs(value) < 1e21 else "e")


def expect(got, wanted):
    for row, (a, b) in enumerate(zip(got, wanted, strict=True)):
        assert a == b, (row, a, b)


def check_printing():
    floats = hard_floats()
    floats.tofile("in.bin")
    texts = list(map(shown, floats.tolist()))
    for isa in VECTOR_SETS:
        expect(seam("eval", "-t", "x:f64", "-e", "y=x", "--only", *isa, "in.bin").decode().split()[1:], texts)

    # Untyped results: floats alone, then among exact numbers and missing values.
    cells = [f"{x:e}" if not math.isfinite(x) else f"{x:.17e}" for x in floats.tolist()]
    for row in rng.integers(len(cells) // 2, len(cells), len(cells) // 8):
        cells[row] = texts[row] = rng.choice(["12.5", "-3", "1234567890.25", ""])
    Path("in.csv").write_text("".join(f"{cell};0\n" for cell in ["x", *cells]).replace(".", ","))
    options = ["-e", "y=+x", "--select", "y,0", "-d", ";", "--decimal-comma", "in.csv"]
    for isa in VECTOR_SETS:
        expect(seam("eval", *options, *isa).decode().split()[1:], [f"{text};0".replace(".", ",") for text in texts])


def check_rounding():
    """Exact decimals of up to 19 digits become the nearest f64, also next to halfway."""
    decimals = rng.integers(0, 19, 3 * COUNT).tolist()
    digits = (rng.integers(-(2**63), 2**63, 3 * COUNT) >> np.sort(rng.integers(0, 64, 3 * COUNT))).tolist()
    cells = [format(Decimal(n).scaleb(-places), "f") for n, places in zip(digits, decimals, strict=True)]
    for x in np.exp2(rng.uniform(0, 59, COUNT)).tolist():
        cells.append(format(Decimal(format(Decimal(x) + Decimal(math.ulp(x)) / 2, ".17e")), "f"))
    Path("in.csv").write_text("\n".join(["x", *cells, ""]))
    results = np.frombuffer(seam("eval", "-e", "y=x/1", "--only", "--to", "bin", "in.csv"))
    expect(results.tolist(), list(map(float, cells)))
    for type_, dtype in ("f64", "f8"), ("f32", "f4"):
        declared = ["eval", "-t", f"x:{type_}", "-e", "y=x", "--only", "--to", "bin", "in.csv"]
        expect(
            np.frombuffer(seam(*declared), dtype),
            np.frombuffer(seam(*declared, "--backend", "cpu", "--isa", "scalar"), dtype),
        )


def check_long_cells():
    """Cells of every length, with the point anywhere, keep their value; those that are no numbers are refused."""
    cells = []
    for length, zeros in zip(rng.integers(1, 27, COUNT), rng.integers(0, 20, COUNT), strict=True):
        digits = ("0" * zeros + "".join(map(str, rng.integers(0, 10, 18))))[: min(length, 18 + zeros)]
        point = rng.integers(max(len(digits) - 18, 0), len(digits) + 2)
        cells.append(rng.choice(["", "-"]) + digits[:point] + "." * int(point <= len(digits)) + digits[point:])
    cells += [str(2**63 + step) for step in range(-4, 4)] + ["9219999999999999999", "9.220000000000000000"]
    Path("in.csv").write_text("\n".join(["x", *cells, ""]))
    expect(map(Decimal, seam("eval", "-e", "y=+x", "--only", "in.csv").decode().split()[1:]), map(Decimal, cells))
    good = "-1234.5678901234567"
    for bad in [good[:at] + byte + good[at:] for at in range(1, len(good)) for byte in ".-:/"] + ["-", ".", "-."]:
        Path("in.csv").write_text("\n".join(["x", *[good] * 9, bad, *[good] * 9, ""]))
        failed = subprocess.run(["seam", "eval", "-e", "y=+x", "in.csv"], capture_output=True, check=False)
        assert b"in.csv:11" in failed.stderr, bad


if __name__ == "__main__":
    {"printing": check_printing, "rounding": check_rounding, "long-cells": check_long_cells}[sys.argv[1]]()
