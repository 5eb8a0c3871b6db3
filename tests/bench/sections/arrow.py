"""An Arrow stream through a pipe: `cat FILE | COMMAND | cat`, where the command is seam or another `cat`."""

import importlib.util
import shlex
import statistics
import time
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from inputs import WORDS, numbers
from machine import on_cores
from report import Failure, Figure, figure
from workspace import Workspace, run, text_of

USUAL_ROWS, BATCH_ROWS = 4_000_000, 65_536
JOBS = {"convert": ["convert"], "diff": ["diff", "-f", "price"], "filter": ["convert", "--where", "price > 900"]}


class Stream(NamedTuple):
    """The numbers of the narrow CSV file and a column of words, which Polars would store as views."""

    name: str
    has_views: bool
    suffix = ".arrows"

    def write(self, file: BinaryIO, rows: int) -> None:
        import pyarrow as pa  # only here, as it may not be installed

        words = pa.array(WORDS).take(np.random.default_rng(4).integers(0, len(WORDS), BATCH_ROWS))
        batch = pa.record_batch(
            numbers(BATCH_ROWS) | {"word": words.cast(pa.string_view()) if self.has_views else words}
        )
        with pa.ipc.new_stream(file, batch.schema) as stream:
            for start in range(0, rows, BATCH_ROWS):
                stream.write_batch(batch[: rows - start])


def check(job: str, source: Path, output: Path) -> None:
    import pyarrow as pa

    given, found = (pa.ipc.open_stream(pa.memory_map(str(path))).read_all() for path in (source, output))
    prices = given["price"].to_numpy()
    if job == "filter":
        is_right = np.array_equal(found["ts"].to_numpy(), given["ts"].to_numpy()[prices > 900])
    else:
        is_right = found.select(given.column_names).equals(given)
    if not is_right or (job == "diff" and not np.array_equal(found["price_diff"][1:].to_numpy(), np.diff(prices))):
        raise Failure(f"{job}: seam disagrees with pyarrow and NumPy")


def piped(path: Path, command: list, output: object = "/dev/null") -> list[str]:
    line = f"cat {shlex.quote(str(path))} | {text_of(command)} | cat >{shlex.quote(str(output))}"
    return ["bash", "-o", "pipefail", "-c", line]


def seconds_of(command: list[str]) -> float:
    with on_cores(2):
        start = time.perf_counter()
        run(command)
        return time.perf_counter() - start


def beside_cat(space: Workspace) -> None:
    if not importlib.util.find_spec("pyarrow"):
        space.report.skip("`arrow`: pyarrow makes its inputs")
        return

    def row(job: str, path: Path, rows: int) -> dict[str, Figure]:
        seam = [space.seam, *JOBS[job], "--from", "arrow", "--to", "arrow", "--backend", "cpu", "--threads", "2"]
        output = space.folder / "output.arrows"
        try:
            kib = int(run(piped(path, [space.program("peak_memory"), *seam], output)).stderr.splitlines()[-1])
            check(job, path, output)
        finally:
            output.unlink(missing_ok=True)
        turns = [[seconds_of(piped(path, each)) for each in (seam, ["cat"])] for _ in range(space.options.repeat)]
        ours, plain = map(statistics.median, zip(*turns))
        size = path.stat().st_size
        return {
            "MB in": figure(size / 1e6, "{:,.0f}"),
            "seam": figure(ours, "{:.3f}"),
            "cat": figure(plain, "{:.3f}"),
            "seam / cat": figure(ours / plain).held_to("≤", 1.5),
            "seam's MiB": figure(kib / 1024, "{:.0f}").held_to(
                "≤", round(64 + 2 * size * min(BATCH_ROWS / rows, 1) / 2**20)
            ),
        }

    headings = ["Case", "MB in", "seam", "cat", "seam / cat", "seam's MiB"]
    table = space.report.table("arrow", "An Arrow stream through a pipe, on 2 cores, in seconds", headings)
    for data in Stream("strings", False), Stream("views", True):
        for times in 1, 10:
            rows = space.scaled(USUAL_ROWS * times)
            cases = {case: job for job in JOBS if space.wants(case := f"{job}/{data.name}/{times}x")}
            if cases:
                with space.generated(data, rows) as path:
                    for case, job in cases.items():
                        table.add(case, row, job, path, rows)
