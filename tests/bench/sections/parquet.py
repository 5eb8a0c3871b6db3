"""Parquet to Parquet, and CSV to Parquet, beside Polars and DuckDB with their default settings.

Polars writes the inputs, and reads the outputs to compare them. No rows repeat, or dictionaries would thrive on that.
"""

from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import peers
from inputs import WORDS, numbers
from jobs import DECIMAL_DIFF, FILTER, GROUPED_DIFF, RUNS, Job, Window
from machine import ALL_CORES
from race import Race
from report import Failure, Figure, figure
from workspace import Workspace, run

from sections.cases import lead_over, race_cases

NARROW_ROWS, WIDE_ROWS = 4_000_000, 1_000_000
CONVERT, MEAN = Job("convert", "convert", ()), Window("mean", 100).job
PEER_RATIO, SIZE_RATIO, MEMORY = "Faster peer / seam", "seam's size / Polars'", "seam's MiB"


class Table(NamedTuple):
    """The columns of the narrow CSV file, and then integers, decimals, floats and words in turn."""

    name: str
    columns: int
    suffix: str
    output_suffix = ".parquet"
    types = None
    fields = ("ts", "id", "state", "price", "qty")

    def write(self, file: BinaryIO, rows: int) -> None:
        import polars as pl  # only here, as Polars may not be installed

        random, columns = np.random.default_rng(4), numbers(rows)
        columns["ts"] += np.arange(rows)  # so that it orders the rows
        kinds = [
            lambda: random.integers(0, 1_000_000, rows),
            lambda: random.integers(100, 100_000, rows) / 100,
            lambda: random.normal(size=rows).astype(np.float32),
            lambda: pl.Series(WORDS).gather(random.integers(0, len(WORDS), rows)),
        ]
        table = pl.DataFrame(columns | {f"c{i}": kinds[i % len(kinds)]() for i in range(len(columns), self.columns)})
        (table.write_csv if self.suffix == ".csv" else table.write_parquet)(file)


def check_tables(expected: Path, found: Path) -> None:
    import polars as pl
    from polars.testing import assert_frame_equal

    names = [list(pl.read_parquet_schema(path)) for path in (expected, found)]
    if names[0] != names[1]:
        raise Failure(f"the columns are {names[1]}, not {names[0]}")
    for name in names[0]:
        ours, theirs = (pl.read_parquet(path, columns=[name]) for path in (expected, found))
        try:
            assert_frame_equal(theirs.cast(ours.schema), ours, rel_tol=1e-7, abs_tol=1e-5)
        except AssertionError as difference:
            raise Failure(str(difference)) from None


def peak_memory(race: Race) -> Figure:
    """Held to 64 MiB and two row groups of the columns in use, at 8 bytes a value.

    The larger row groups are seam's own, unless it copies the input's, to which Polars gives about 122,880 rows.
    """
    copies = race.job in (DECIMAL_DIFF, GROUPED_DIFF, MEAN)
    rows, columns = (122_880, 2 + (race.job is GROUPED_DIFF)) if copies else (1 << 19, race.data.columns)
    command = [race.space.program("peak_memory"), *race.seam(options=["--threads", "2"]).command]
    kib = int(run(command).stderr.splitlines()[-1])
    return figure(kib / 1024, "{:.0f}").held_to("≤", round(64 + 2 * rows * columns * 8 / 2**20))


def beside_peers(space: Workspace) -> None:
    names = peers.available(space, ["Polars", "DuckDB"])
    if "Polars" not in names:
        space.report.skip("`parquet`: Polars makes its inputs")
        return

    def measure(race: Race, _: object) -> dict[str, Figure]:
        race.enter(race.seam(), keeps_answer=True)
        sizes = {}
        for name in names:
            race.enter(peers.entrant(name, race)._replace(answer=check_tables))
            sizes[name] = figure(race.output_bytes / race.output.stat().st_size)
        times = race.finish()
        target = (">", 1) if race.job in (RUNS, FILTER) else ("≥", 5 if race.data.columns == 50 else 2)
        return times | {
            PEER_RATIO: lead_over(times, names).held_to(*target),
            SIZE_RATIO: sizes["Polars"].held_to("≤", 1.1) if race.job is CONVERT else sizes["Polars"],
            MEMORY: peak_memory(race),
        }

    headings = ["Case", "MB in", "MB out", "seam", *names, PEER_RATIO, SIZE_RATIO, MEMORY]
    table = space.report.table("parquet", f"Jobs that write Parquet on {min(ALL_CORES, 2)} cores, in seconds", headings)
    jobs = [DECIMAL_DIFF, GROUPED_DIFF, MEAN, RUNS, FILTER]
    race_cases(space, table, measure, 2, [Table("5-columns", 5, ".parquet")], NARROW_ROWS, jobs=jobs)
    race_cases(space, table, measure, 2, [Table("50-columns", 50, ".parquet")], WIDE_ROWS, jobs=jobs)
    race_cases(space, table, measure, 2, [Table("csv-5-columns", 5, ".csv")], NARROW_ROWS, jobs=[CONVERT])
    race_cases(space, table, measure, 2, [Table("csv-13-columns", 13, ".csv")], WIDE_ROWS, jobs=[CONVERT])
