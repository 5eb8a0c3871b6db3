"""Rolling aggregates and ewma: whole commands beside the peers, and the GPU's kernels."""

import peers
from inputs import FLAT_F64, BinarySeries, CsvSeries
from jobs import Window
from machine import ALL_CORES
from race import Race
from report import Figure, figure, share
from seam_bench import GpuBenches
from workspace import Workspace

from sections.cases import PEER_RATIO, race_cases, with_lead

CSV_BYTES, CSV_WIDTH = 100_000_000, 100
BINARY_ROWS, BINARY_WIDTHS = 10_000_000, (10, 1000, 100_000)
GPU_BYTES, GPU_REPEATS, GPU_WIDTHS = 1 << 29, 5, (10, 100, 1000)
WITH_PROGRAM = "With the command's kernel"
WIDTH_RATIO = "Slowest / fastest width"


def windows_of(aggregates: list[str], widths: tuple[int, ...]) -> list[Window]:
    """By rows and by time, alone and in groups. No group of the inputs would fill a window of over 1,000 rows."""
    return [
        Window(aggregate, width, by_time, grouped)
        for grouped in (False, True)
        for by_time in (False, True)
        for aggregate in aggregates
        for width in widths
        if not (by_time and aggregate == "ewma") and not (grouped and width > 1000)
    ]


def can_do(peer: str, window: Window) -> bool:
    if peer == "bottleneck" and (window.by_time or window.grouped):
        return False
    return peer == "Polars" or window.aggregate != "ewma"


def race_peers(race: Race, names: list[str], relation: str, target: float) -> dict[str, Figure]:
    names = [name for name in names if can_do(name, Window.named(race.job.name))]
    race.enter(race.seam(), keeps_answer=True)
    for name in names:
        race.enter(peers.entrant(name, race)._replace(answer="floats" if race.data.types else "cells"))
    return with_lead(race.finish(), names, relation, target)


def on_csv(space: Workspace) -> None:
    names = peers.available(space, ["Polars", "DuckDB"])
    title = f"Windows on CSV on {min(ALL_CORES, 2)} cores, in seconds"
    table = space.report.table("csv-windows", title, ["Case", "MB in", "MB out", "seam", *names, PEER_RATIO])
    jobs = [window.job for window in windows_of(["mean", "std", "max", "ewma"], (CSV_WIDTH,))]
    race_cases(space, table, lambda race, _: race_peers(race, names, "≥", 4), 2, [CsvSeries()], CSV_BYTES, jobs=jobs)


def compare_widths(space: Workspace, seconds: dict[Window, Figure]) -> None:
    def row(family: str) -> dict[str, Figure]:
        times = {window: time for window, time in seconds.items() if window.family == family}
        values = [time.value for time in times.values()]
        cells = {f"{window.width:,}": time for window, time in times.items()}
        if len(values) > 1:
            cells[WIDTH_RATIO] = figure(max(values) / min(values)).held_to("≤", 3 if "median" in family else 1.5)
        return cells

    headings = ["Case", *(f"{width:,}" for width in BINARY_WIDTHS), WIDTH_RATIO]
    table = space.report.table("window-widths", "seam's seconds at each width", headings)
    for family in dict.fromkeys(window.family for window in seconds):
        table.add(family, row, family)


def on_binary(space: Workspace) -> None:
    names, seconds = peers.available(space, ["bottleneck", "Polars"]), {}

    def measure(race: Race, _: object) -> dict[str, Figure]:
        cells = race_peers(race, names, ">", 1)
        seconds[Window.named(race.job.name)] = cells["seam"]
        return cells

    rows = space.scaled(BINARY_ROWS)
    title = f"Windows on {rows:,} binary records on one thread, in seconds"
    table = space.report.table("binary-windows", title, ["Case", "MB in", "seam", *names, PEER_RATIO])
    windows = [w for w in windows_of(["mean", "std", "max", "median", "ewma"], BINARY_WIDTHS) if w.width < rows]
    for data, record_bytes in ((FLAT_F64, 8), (BinarySeries(), 24)):
        jobs = [window.job for window in windows if (window.by_time or window.grouped) != (data is FLAT_F64)]
        race_cases(space, table, measure, 1, [data], BINARY_ROWS * record_bytes, jobs=jobs)
    compare_widths(space, seconds)


def on_gpu(space: Workspace) -> None:
    if not space.can_measure_gpu("gpu-windows"):
        return
    median, has_polars = Window("median", 101), peers.available(space, ["Polars"])
    windows = [Window(aggregate, width) for aggregate in ("sum", "mean", "max") for width in GPU_WIDTHS]
    cases = {w.job.name: w for w in [*windows, Window("ewma", 100), median] if space.wants(w.job.name)}
    data = ["-t", "price:f64", "--run-length", 1, "--size", space.scaled(GPU_BYTES), "--repeat", GPU_REPEATS]
    benches = GpuBenches(space, "gpu-windows", {case: ["eval", "-e", w.expression, *data] for case, w in cases.items()})

    def row(case: str) -> dict[str, Figure]:
        """The first stage of a window only picks its column on the host. The last is the command's own program."""
        window, stages = cases[case], benches[case][-2:]
        rows, own, seconds = stages[0]["rows"], stages[0]["seconds"], sum(stage["seconds"] for stage in stages)
        copy_seconds = 2 * 8 * rows / (stages[0]["copy_gb_per_s"] * 1e9)
        target = None if window is median else 0.75 if window.aggregate == "ewma" else 0.5
        cells = {
            "Rows": figure(rows, "{:,}"),
            "ms": figure(own * 1e3, "{:.3f}"),
            "Share of copy": share(copy_seconds / own, target),
            WITH_PROGRAM: share(copy_seconds / seconds),
        }
        if window is median and has_polars:
            from peers import polars_kernels  # only here, as Polars may not be installed

            theirs = polars_kernels.median_seconds(space, window, rows)
            cells["Polars ms"] = figure(theirs * 1e3, "{:.1f}")
            cells["Polars / seam"] = figure(theirs / seconds).held_to("≥", 10)
        return cells

    title = f"GPU kernels of windows on f64, beside a device copy and Polars on {ALL_CORES} cores"
    headings = ["Case", "Rows", "ms", "Share of copy", WITH_PROGRAM, "Polars ms", "Polars / seam"]
    table = space.report.table("gpu-windows", title, headings)
    for case in cases:
        table.add(case, row, case)
