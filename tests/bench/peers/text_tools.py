"""The jobs in Miller, mawk and `cut | uniq -c`. Only Miller reads quoted cells."""

import csv
import functools
import re
import shlex
import shutil
from pathlib import Path

from inputs import GROUPS, NARROW
from race import Entrant

MILLER = {
    "integer-diff": "step -a delta -f ts",
    "decimal-diff": "step -a delta -f price",
    "grouped-diff": "step -a delta -f price -g id",
    "flags": """step -a shift_lag,shift_lead -f state
        then put '$head = $state == $state_shift_lag ? 0 : 1; $tail = $state == $state_shift_lead ? 0 : 1'
        then cut -x -f state_shift_lag,state_shift_lead""",
    "runs": """put -q '
        if (NR > 1 && $state == @run["state"]) {
            @run["length"] += 1; @run["qty_sum"] += $qty; @run["price_max"] = max(@run["price_max"], $price)
        } else {
            if (NR > 1) { emit1 mapsum(@run) }
            @run = {"state": $state, "length": 1, "qty_sum": $qty, "price_max": $price}
        }
        end { emit @run }'""",
    "run-lengths": """put -q '
        if (NR > 1 && $state == @state) { @length += 1 } else {
            if (NR > 1) { emit1 {"length": @length, "state": @state} }
            @length = 1; @state = $state
        }
        end { emit1 {"length": @length, "state": @state} }'""",
    "filter": "filter '$price > 900'",
}

# The columns are ts, id, state, price and qty. Prices have five digits, so awk's six lose nothing.
MAWK = {
    "integer-diff": """NR > 2 { print $0, $1 - last; last = $1; next }
        { print $0, (NR == 1 ? "ts_diff" : ""); last = $1 }""",
    "decimal-diff": """NR > 2 { print $0, $4 - last; last = $4; next }
        { print $0, (NR == 1 ? "price_diff" : ""); last = $4 }""",
    "grouped-diff": """NR == 1 { print $0, "price_diff"; next }
        { print $0, ($2 in last ? $4 - last[$2] : ""); last[$2] = $4 }""",
    "flags": """NR == 1 { print $0, "head", "tail"; next }
        { changed = NR == 2 || $3 != state; if (NR > 2) print row, head, changed; row = $0; head = changed; state = $3 }
        END { print row, head, 1 }""",
    "runs": """NR == 1 { print "state,length,qty_sum,price_max"; next }
        NR == 2 || $3 != state { if (rows) print state, rows, sum, most; state = $3; rows = sum = 0; most = $4 }
        { rows++; sum += $5; if ($4 > most) most = $4 }
        END { print state, rows, sum, most }""",
    "run-lengths": """NR == 1 { print "length,state"; next }
        NR == 2 || $3 != state { if (rows) print rows, state; state = $3; rows = 0 }
        { rows++ }
        END { print rows, state }""",
    "filter": "NR == 1 || $4 > 900",
}


def tidy_deltas(path, is_grouped):
    """Miller says `delta` for `diff`, and gives 0 where a row has no neighbour."""
    with path.open(newline="") as old:
        path.unlink()
        with path.open("w", newline="") as new:
            rows, writer, seen = csv.reader(old), csv.writer(new, lineterminator="\n"), set()
            header = next(rows)
            writer.writerow([name.replace("_delta", "_diff") for name in header])
            for row in rows:
                group = row[header.index("id")] if is_grouped else None
                writer.writerow([*row[:-1], ""] if group not in seen and row[-1] == "0" else row)
                seen.add(group)
                if len(seen) == (GROUPS if is_grouped else 1):
                    break
            shutil.copyfileobj(old, new)


def tidy_json_deltas(path: Path) -> None:
    path.write_bytes(path.read_bytes().replace(b'_delta": 0}', b'_diff": null}', 1).replace(b'_delta":', b'_diff":'))


def tidy_counts(path):
    """`uniq -c` pads its counts, and counts the header too."""
    counts = re.sub(rb"(?m)^ *(\d+) ", rb"\1,", path.read_bytes())
    path.write_bytes(counts.replace(b"1,state\n", b"length,state\n", 1))


def entrant(name, race):
    job, tidy = race.job.name, None
    if name == "Miller" and race.data.suffix == ".jsonl":
        command = ["mlr", "--jsonl", *shlex.split(MILLER[job]), race.source]
        tidy = tidy_json_deltas
    elif name == "Miller" and job in MILLER:
        command = ["mlr", "--csv", *shlex.split(MILLER[job]), race.source]
        if job.endswith("diff"):
            tidy = functools.partial(tidy_deltas, is_grouped=job == "grouped-diff")
    elif name == "mawk" and job in MAWK and race.data is NARROW:
        command = ["mawk", "-F,", "-v", "OFS=,", MAWK[job], race.source]
    elif name == "uniq" and race.data is NARROW and job == "run-lengths":
        command = ["sh", "-c", 'export LC_ALL=C; cut -d, -f3 "$0" | uniq -c', race.source]
        tidy = tidy_counts
    else:
        return None
    return Entrant(name, command, answer="cells", writes_stdout=True, tidy=tidy)
