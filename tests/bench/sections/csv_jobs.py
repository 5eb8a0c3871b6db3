"""CSV jobs as whole processes: beside the peers on two cores, and beside one thread and plain copying on all."""

import peers
from inputs import CSV_INPUTS, TEXT_KEY_INPUTS
from jobs import DECIMAL_DIFF, GROUPED_DIFF, GROUPED_NEXT, INTEGER_DIFF, JOBS, RUN_LENGTHS, RUNS
from machine import ALL_CORES
from report import either, figure

from sections.cases import FILE, PIPE, TENFOLD, lead_over, race_cases, ratio

USUAL_BYTES = 100_000_000
MANY_CORES_BYTES = 1_000_000_000
FAST_PEERS, SLOW_PEERS = ["Polars", "DuckDB", "ClickHouse"], ["Miller", "mawk", "uniq"]
FAST_RATIO = "Fastest peer / seam"


def goals(job, times):
    is_diff = job in (INTEGER_DIFF, DECIMAL_DIFF)
    cells = {}
    if fast := [name for name in FAST_PEERS if name in times]:
        cells[FAST_RATIO] = lead_over(times, fast).held_to(
            "≥", 7 if is_diff else 3 if job is GROUPED_NEXT else 4 if job in (RUNS, RUN_LENGTHS) else 5
        )
    for name, target in (("mawk", 25), ("Miller", 70)):
        if name in times:
            cell = ratio(times, name, "seam")
            cells[f"{name} / seam"] = cell.held_to("≥", target) if is_diff else cell
    if job is GROUPED_DIFF:
        cells["--by / plain diff"] = ratio(times, "seam", "plain diff").held_to("≤", 1.5)
    return cells


def beside_peers(space):
    names = peers.available(space, FAST_PEERS + SLOW_PEERS)

    def measure(race, way):
        race.enter(race.seam(), keeps_answer=True)
        race.enter_plain()
        if race.job is GROUPED_DIFF:
            race.enter(race.seam("plain diff", job=DECIMAL_DIFF, answer=None))
        for name in names:
            if (name in FAST_PEERS or way is FILE) and (entrant := peers.entrant(name, race)):
                race.enter(entrant)
        times = race.finish()
        return times | goals(race.job, times)

    headings = ["Case", "MB in", "MB out", "seam", "read+write", *names]
    headings += [FAST_RATIO, "mawk / seam", "Miller / seam", "--by / plain diff"]
    table = space.report.table("csv", f"CSV jobs on {min(ALL_CORES, 2)} cores, in seconds", headings)
    race_cases(space, table, measure, 2, CSV_INPUTS, USUAL_BYTES, (FILE, PIPE, TENFOLD), [*JOBS, GROUPED_NEXT])
    race_cases(space, table, measure, 2, TEXT_KEY_INPUTS, USUAL_BYTES, jobs=[RUNS, RUN_LENGTHS])


def on_all_cores(space):
    def measure(race, _):
        race.enter(race.seam())
        race.enter(race.seam("1 thread", options=["--threads", "1"], cores=1))
        race.enter_plain()
        times = race.finish()
        speed_up, slow_down = ratio(times, "1 thread", "seam"), ratio(times, "seam", "read+write")
        return times | {
            "GB/s": figure(race.input_bytes / times["seam"].value / 1e9),
            "1 thread / seam": speed_up,
            "seam / read+write": slow_down,
            "≥ 12 or ≤ 1.25": either(speed_up.value >= 12, slow_down.value <= 1.25),
        }

    headings = ["Case", "MB in", "MB out", "seam", "1 thread", "read+write", "GB/s"]
    headings += ["1 thread / seam", "seam / read+write", "≥ 12 or ≤ 1.25"]
    title = f"CSV jobs on {ALL_CORES} cores, in seconds; the target is for 16"
    race_cases(space, space.report.table("cores", title, headings), measure, ALL_CORES, CSV_INPUTS, MANY_CORES_BYTES)
