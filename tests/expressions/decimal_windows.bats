#!/usr/bin/env bats
# Windows of short decimals, which are computed from their digits until a number does not suit.
load ../helpers/common

@test "sums, means and extremes agree with fractions, wherever a group's numbers stop being short decimals" {
    "$PYTHON" - <<'END'
import csv, os, random, subprocess
from fractions import Fraction
random.seed(int(os.environ.get("DECIMAL_WINDOWS_SEED", 1)))
USUAL = [lambda: f"{random.randrange(10**5) / 100:.2f}", lambda: str(random.randrange(-3, 4)),
         lambda: f"{random.randrange(-30, 30) / 10:.1f}", lambda: str(random.randrange(1, 10**4) / 1000),
         lambda: str(random.randrange(1 << 41))]
ODD = ["0.125", "7", "-2.5", "0.0000000001", "99999999", ""]
groups = [(random.choice(USUAL), random.choice([0, 0.1, 0.8]), random.choice([0, 0.02])) for _ in range(30)]
rows, time = [], 0
for _ in range(2500):
    group, time = random.randrange(len(groups)), time + random.randrange(3)
    usual, gaps, odd = groups[group]
    is_odd = random.random() < odd and usual is not USUAL[-1]
    rows.append((group, time, random.choice(ODD) if is_odd else "" if random.random() < gaps else usual()))
with open("in.csv", "w", encoding="ascii") as file:
    csv.writer(file).writerows([("g", "t", "x"), *rows])

FOLDS = {"sum": sum, "mean": lambda values: sum(values) / len(values), "min": min, "max": max}
for size, batch in [("1", 1000), ("7", 1000), ("20", 37), ("300, t", 211)]:
    lets = [f"-e{name}=rolling_{name}(x, {size})" for name in FOLDS]
    lines = subprocess.check_output(["seam", "eval", *lets, "--only", "--by", "g", "--batch-rows", str(batch), "in.csv"])
    found, seen, limit = list(csv.reader(lines.decode().splitlines()[1:])), {}, int(size.split(",")[0])
    assert len(found) == len(rows)
    for number, ((group, time, cell), line) in enumerate(zip(rows, found)):
        earlier = seen.setdefault(group, [])
        earlier.append((time, Fraction(cell) if cell else None))
        window = [row for row in earlier if row[0] > time - limit] if "t" in size else earlier[-limit:]
        values = [value for _, value in window if value is not None and ("t" in size or len(window) == limit)]
        for (name, fold), got in zip(FOLDS.items(), line):
            want = fold(values) if values else None
            is_right = not got if want is None else (
                abs(float(got) - float(want)) < 1e-30 if name == "mean" else Fraction(got) == want)
            assert is_right, (size, number, name, got, want)
END
}
