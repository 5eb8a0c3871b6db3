"""--asof and --every on CSV: beside the peers, and their peak memory as the input grows."""

import shlex
from typing import BinaryIO, NamedTuple

import numpy as np
import peers
from inputs import GROUPS, TIME_STEP
from jobs import GRID_STEP, QUOTES_FILE, Job
from machine import ALL_CORES
from race import Race
from report import Figure, figure
from workspace import Workspace

from sections.cases import PEER_RATIO, race_cases, with_lead
from sections.memory import peak_mib

CSV_BYTES, LARGE_BYTES, BLOCK_ROWS = 100_000_000, 1_000_000_000, 200_000
FIRST_SECOND, ABSENT_SHARE = 1_700_000_000, 0.2
MOST_MIB = 64


class Series(NamedTuple):
    """Rows whose first column rises. On a grid, it has the multiples of GRID_STEP but for a random share of them."""

    name: str
    fields: tuple[str, str, str]
    seed: int
    on_grid: bool = False
    suffix, types = ".csv", None

    def write(self, file: BinaryIO, size: int) -> None:
        random, last = np.random.default_rng(self.seed), FIRST_SECOND // GRID_STEP * GRID_STEP
        rests = [
            f",{group},{cents / 100:.2f}\n"
            for group, cents in zip(random.integers(0, GROUPS, BLOCK_ROWS), random.integers(100, 100_000, BLOCK_ROWS))
        ]
        if self.on_grid:
            steps = GRID_STEP * random.geometric(1 - ABSENT_SHARE, BLOCK_ROWS)
        else:
            steps = random.integers(1, 2 * TIME_STEP, BLOCK_ROWS)
        size -= file.write(",".join(self.fields).encode() + b"\n")
        while size > 0:
            values = last + np.cumsum(steps)
            cells = values.astype("M8[s]" if self.fields[0] == "time" else "i8").astype(str).tolist()
            block = "".join(map(str.__add__, cells, rests)).encode()
            size -= file.write(block[: block.find(b"\n", size) + 1 or len(block)])
            last = values[-1]


TRADES, QUOTES = Series("trades", ("ts", "id", "price"), 1), Series("quotes", ("ts", "id", "bid"), 2)
GRIDS = [Series(name, (first, "id", "price"), 3, True) for name, first in (("integers", "ts"), ("times", "time"))]
EVERY_JOBS = [Job(f"every-{field}", f"convert --every {field}={GRID_STEP}", (field,)) for field in ("ts", "time")]


def asof_jobs(quotes: str) -> list[Job]:
    options = f"--asof {shlex.quote(f'q={quotes}')} --on ts -e over=price-q.bid --select ts,id,price,q.bid,over"
    return [Job("asof", f"eval {options}", ()), Job("asof-grouped", f"eval {options} --by id", ())]


def beside_peers(space: Workspace) -> None:
    names = peers.available(space, ["Polars", "DuckDB"])

    def measure(race: Race, _: object) -> dict[str, Figure]:
        race.enter(race.seam(), keeps_answer=True)
        for name in names:
            race.enter(peers.entrant(name, race))
        return with_lead(race.finish(), names, "≥", 3)

    title = f"`--asof`, with a second file of the same size, and `--every` on {min(ALL_CORES, 2)} cores, in seconds"
    table = space.report.table("joins", title, ["Case", "MB in", "MB out", "seam", *names, PEER_RATIO])
    quotes = space.folder / QUOTES_FILE
    try:
        with quotes.open("wb") as file:
            QUOTES.write(file, space.scaled(CSV_BYTES))
        race_cases(space, table, measure, 2, [TRADES], CSV_BYTES, jobs=asof_jobs(str(quotes)))
    finally:
        if not space.options.keep:
            quotes.unlink(missing_ok=True)
    race_cases(space, table, measure, 2, GRIDS, CSV_BYTES, jobs=EVERY_JOBS)


def as_input_grows(space: Workspace) -> None:
    sizes = {f"{size / 1e6:,g} MB": size for size in map(space.scaled, (CSV_BYTES, LARGE_BYTES))}

    def peak(job: Job, data: Series, size: int) -> Figure:
        arguments = [*job.arguments(data), "--threads", "2"]
        mib = peak_mib(space, f"join-memory: {job.name}", arguments, lambda pipe: data.write(pipe, size))
        return figure(mib, "{:.1f}").held_to("≤", MOST_MIB)

    def asof_peak(index: int, size: int) -> Figure:
        with space.generated(QUOTES, size) as quotes:
            return peak(asof_jobs(str(quotes))[index], TRADES, size)

    def long_gap_peak(size: int) -> Figure:
        text = f"ts,id,price\n0,1,1\n{size // 12},1,1\n".encode()  # an added row is about 12 bytes
        arguments = ["convert", "--every", "ts=1", "--threads", "2"]
        mib = peak_mib(space, "join-memory: one-gap", arguments, lambda pipe: pipe.write(text))
        return figure(mib, "{:.1f}").held_to("≤", MOST_MIB)

    cases = {
        "asof": lambda size: asof_peak(0, size),
        "asof-grouped": lambda size: asof_peak(1, size),
        "every-ts": lambda size: peak(EVERY_JOBS[0], GRIDS[0], size),
        "one-gap": long_gap_peak,
    }
    table = space.report.table("join-memory", "Peak memory of `--asof` and `--every`, in MiB", ["Case", *sizes])
    for case in filter(space.wants, cases):
        table.add(case, lambda name: {heading: cases[name](size) for heading, size in sizes.items()}, case)
