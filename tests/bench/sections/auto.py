"""`--backend auto` beside the two it chooses from, over sizes of file, with the kernels in the cache and without."""

from inputs import NARROW, RECORD_24, TRACK
from jobs import DECIMAL_DIFF, FILTER, HAVERSINE, MEDIAN, RUNS
from machine import ALL_CORES
from race import Entrant, Race
from report import either, figure

BACKENDS = ["cpu", "cuda", "auto"]
HEADINGS = ["Case", "MB in", *BACKENDS, "auto took", "auto / better", "ms behind", "≤ 1.1 or ≤ 50"]
JOBS_BY_INPUT = [(NARROW, [DECIMAL_DIFF, RUNS, FILTER, MEDIAN]), (TRACK, [HAVERSINE]), (RECORD_24, [DECIMAL_DIFF])]


def without_cache(entrant: Entrant) -> Entrant:
    """No folder can be made at this path, so each run finds the cache empty. NVRTC would also use the driver's."""
    variables = ["SEAM_CACHE_DIR=/dev/null/kernels", "CUDA_CACHE_DISABLE=1"]
    return entrant._replace(command=["env", *variables, *entrant.command])


def row(space, case, job, data, path, cores, is_cold):
    with Race(space, f"auto: {case}", job, data, path, cores) as race:
        for name in BACKENDS:
            entrant = race.seam(name, space.options.gpu_backend if name == "cuda" else name)
            race.enter(without_cache(entrant) if is_cold else entrant)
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
    table = space.report.table("auto", "Each back end, in seconds; `cold` has no kernels in the cache", HEADINGS)
    series = {}
    for data, jobs in JOBS_BY_INPUT:
        settings = {
            f"{job.name}/{data.name}/{cores}-cores/{'cold' if is_cold else 'warm'}": (job, cores, is_cold)
            for job in jobs
            for cores in sorted({min(2, ALL_CORES), ALL_CORES})
            for is_cold in (False, True)
        }
        for size in sorted(map(space.scaled, space.options.sizes)):
            cases = {name: case for name in settings if space.wants(case := f"{name}/{size / 1e6:g}MB")}
            if not cases:
                continue
            with space.generated(data, size) as path:
                for name, case in cases.items():
                    job, cores, is_cold = settings[name]
                    table.add(case, row, space, case, job, data, path, cores, is_cold)
                    if "cuda" in table.rows[-1]:
                        series.setdefault(name, []).append(table.rows[-1])
    table = space.report.table("crossover", "Where the GPU starts to win", ["Input", "Crossover"])
    for name, rows in series.items():
        table.add(name, lambda measured: {"Crossover": crossover(measured)}, rows)
