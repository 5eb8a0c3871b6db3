"""Whole commands on the GPU, once it has started, beside the stages that bound them."""

import statistics

from inputs import FLAT_I32, NARROW, RECORD_24
from jobs import DECIMAL_DIFF, FILTER, INTEGER_DIFF, RUNS
from machine import ALL_CORES
from report import figure, share
from seam_bench import bench

from sections.cases import race_cases

BINARY_BYTES = 4_000_000_000
CSV_BYTES = 8_000_000_000
PCIE_BYTES = 256 << 20
HEADINGS = ["Case", "MB in", "MB out", "cpu", "cuda", "Start-up", "After start-up"]


def start_up_cells(race, times):
    """What follows start-up includes the end of the process, which has a GPU context to free."""
    starts = [stats["seconds"]["start"] for stats in race.stats["cuda"]]
    rests = [seconds - start for seconds, start in zip(times["cuda"].samples, starts)]
    return {
        "Start-up": figure(statistics.median(starts), "{:.3f}"),
        "After start-up": figure(statistics.median(rests), "{:.3f}"),
    }


def pcie_seconds_per_byte(space):
    result = bench(
        space, ["diff", "--wrap", "--size", space.scaled(PCIE_BYTES), "--backend", space.options.gpu_backend]
    )
    return result["transfer_seconds"] / (result["bytes_read"] + result["bytes_written"])


def on_binary(space):
    if not space.can_measure_gpu("gpu-binary"):
        return
    pcie = pcie_seconds_per_byte(space)

    def measure(race, _):
        race.enter(race.seam("cpu"))
        race.enter(race.seam("cuda", space.options.gpu_backend))
        race.enter_plain("read", writes=False)
        race.enter_plain("write", reads=False)
        cells = race.finish()
        cells |= start_up_cells(race, cells)
        cells["PCIe"] = figure(pcie * max(race.input_bytes, race.output_bytes), "{:.3f}")  # both ways at once
        slowest = max(cells[stage].value for stage in ("read", "PCIe", "write"))
        return cells | {"Speed beside the slowest": share(slowest / cells["After start-up"].value, 0.8)}

    title = f"Binary jobs on the GPU with {ALL_CORES} cores, in seconds"
    table = space.report.table("gpu-binary", title, [*HEADINGS, "read", "PCIe", "write", "Speed beside the slowest"])
    race_cases(space, table, measure, ALL_CORES, [FLAT_I32], BINARY_BYTES // 2, jobs=[INTEGER_DIFF])
    race_cases(space, table, measure, ALL_CORES, [RECORD_24], BINARY_BYTES, jobs=[DECIMAL_DIFF, RUNS])


def on_csv(space):
    if not space.can_measure_gpu("gpu-csv"):
        return

    def measure(race, _):
        race.enter(race.seam("cpu", cores=ALL_CORES))
        race.enter(race.seam("cuda", space.options.gpu_backend, ["--threads", "2"]))
        race.enter_plain()
        cells = race.finish()
        cells |= start_up_cells(race, cells)
        speed = cells["read+write"].value / cells["After start-up"].value
        return cells | {"Speed beside read+write": share(speed, 0.7)}

    title = f"CSV jobs on the GPU with 2 host threads on 2 cores, in seconds; `cpu` has all {ALL_CORES} cores"
    table = space.report.table("gpu-csv", title, [*HEADINGS, "read+write", "Speed beside read+write"])
    race_cases(space, table, measure, 2, [NARROW], CSV_BYTES, jobs=[DECIMAL_DIFF, FILTER])
