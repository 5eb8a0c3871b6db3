"""The cost of --bad-rows skip, with one bad row in a thousand, beside the clean file."""

from pathlib import Path

from inputs import CSV_INPUTS
from jobs import DECIMAL_DIFF, RUNS
from machine import ALL_CORES
from race import Race
from workspace import Workspace

from sections.cases import race_cases, ratio

USUAL_BYTES = 100_000_000
ROWS_PER_BAD_ROW = 1000


def add_bad_rows(clean: Path, dirty: Path) -> None:
    """Copies the file with rows added, by turns short and unreadable. Skipping them gives the clean file's answer."""
    with clean.open("rb") as lines, dirty.open("wb") as copy:
        header = next(lines)
        copy.write(header)
        bad_rows = [b"1,2\n", b"?," * header.count(b",") + b"?\n"]
        rows, in_quotes = 0, False
        for line in lines:
            copy.write(line)
            in_quotes ^= line.count(b'"') % 2 == 1
            rows += not in_quotes
            if not in_quotes and rows % ROWS_PER_BAD_ROW == 0:
                copy.write(bad_rows[rows // ROWS_PER_BAD_ROW % 2])


def beside_the_clean_file(space: Workspace) -> None:
    dirty = space.folder / "dirty.csv"

    def measure(race: Race, _: tuple) -> dict:
        add_bad_rows(race.path, dirty)
        skip = race.seam("skip", options=["--bad-rows", "skip"])
        race.enter(race.seam("clean"))
        race.enter(skip._replace(command=[*skip.command[:-1], dirty]))
        times = race.finish()
        return times | {"skip / clean": ratio(times, "skip", "clean").held_to("≤", 1.3)}

    title = f"One bad row in {ROWS_PER_BAD_ROW:,}, on {ALL_CORES} cores, in seconds"
    table = space.report.table("bad-rows", title, ["Case", "MB in", "MB out", "clean", "skip", "skip / clean"])
    try:
        race_cases(space, table, measure, ALL_CORES, CSV_INPUTS, USUAL_BYTES, jobs=[DECIMAL_DIFF, RUNS])
    finally:
        dirty.unlink(missing_ok=True)
