"""JSON Lines to JSON Lines on two cores, beside the peers, and seam's peak memory."""

import peers
from inputs import JSONL_INPUTS
from jobs import DECIMAL_DIFF, FILTER
from race import Race
from report import figure
from workspace import Workspace, run

from sections.cases import FILE, TENFOLD, race_cases, ratio

USUAL_BYTES = 100_000_000
TARGETS = {"Polars": 3, "DuckDB": 3, "Miller": 20}


def beside_peers(space: Workspace) -> None:
    names = peers.available(space, list(TARGETS))

    def measure(race: Race, way: tuple) -> dict:
        race.enter(seam := race.seam(), keeps_answer=True)
        race.enter_plain()
        for name in names:
            if way is FILE or name != "Miller":
                race.enter(peers.entrant(name, race))
        times = race.finish()
        kib = run([space.program("peak_memory"), *seam.command, "--threads", "2"]).stderr.split()[-1]
        ratios = {
            f"{name} / seam": ratio(times, name, "seam").held_to("≥", TARGETS[name]) for name in names if name in times
        }
        return times | ratios | {"seam's MiB": figure(int(kib) / 1024, "{:.1f}").held_to("≤", 64)}

    headings = ["Case", "MB in", "MB out", "seam", "read+write", *names, *(f"{name} / seam" for name in names)]
    table = space.report.table("jsonl", "JSON Lines on 2 cores, in seconds", [*headings, "seam's MiB"])
    race_cases(space, table, measure, 2, JSONL_INPUTS, USUAL_BYTES, (FILE, TENFOLD), [DECIMAL_DIFF, FILTER])
