"""`--backend auto` beside the two it chooses from, over sizes of file."""

from inputs import NARROW, RECORD_24
from jobs import DECIMAL_DIFF
from machine import ALL_CORES
from race import Race
from report import either, figure

BACKENDS = ["cpu", "cuda", "auto"]
HEADINGS = ["Case", "MB in", *BACKENDS, "auto took", "auto / better", "ms behind", "≤ 1.1 or ≤ 50"]


def row(space, case, data, path, cores):
    with Race(space, f"auto: {case}", DECIMAL_DIFF, data, path, cores) as race:
        for name in BACKENDS:
            race.enter(race.seam(name, space.options.gpu_backend if name == "cuda" else name))
        times = race.finish()
    auto, better = times["auto"].value, min(times["cpu"].value, times["cuda"].value)
    return times | {
        "MB in": figure(race.input_bytes / 1e6, "{:,.0f}"),
        "auto took": race.stats["auto"][-1]["backend"],
        "auto / better": figure(auto / better),
        "ms behind": figure((auto - better) * 1e3, "{:.0f}"),
        "≤ 1.1 or ≤ 50": either(auto <= 1.1 * better, auto <= better + 0.05),
    }


def crossover(rows):
    """Where the GPU takes the lead for good, on a straight line between the two sizes around that."""
    leads = [(row["MB in"].value, row["cpu"].value - row["cuda"].value) for row in rows]
    losses = [index for index, (_, lead) in enumerate(leads) if lead <= 0]
    if not losses:
        return f"below {leads[0][0]:,.0f} MB"
    if losses[-1] == len(leads) - 1:
        return f"none up to {leads[-1][0]:,.0f} MB"
    (small, loss), (large, gain) = leads[losses[-1] : losses[-1] + 2]
    return f"about {small + (large - small) * loss / (loss - gain):,.0f} MB"


def over_sizes(space):
    if not space.can_measure_gpu("auto"):
        return
    table = space.report.table("auto", f"`seam {DECIMAL_DIFF.command}` on each back end, in seconds", HEADINGS)
    series = {}
    for data in (NARROW, RECORD_24):
        for size in sorted(map(space.scaled, space.options.sizes)):
            names = {cores: f"{data.name}/{cores}-cores" for cores in sorted({min(2, ALL_CORES), ALL_CORES})}
            cases = {cores: f"{name}/{size / 1e6:g}MB" for cores, name in names.items()}
            if cases := {cores: case for cores, case in cases.items() if space.wants(case)}:
                with space.generated(data, size) as path:
                    for cores, case in cases.items():
                        table.add(case, row, space, case, data, path, cores)
                        if "cuda" in table.rows[-1]:
                            series.setdefault(names[cores], []).append(table.rows[-1])
    table = space.report.table("crossover", "Where the GPU starts to win", ["Input", "Crossover"])
    for name, rows in series.items():
        table.add(name, lambda measured: {"Crossover": crossover(measured)}, rows)
