"""Jobs that write as much as they read, beside the rate of one thread's `write`."""

from inputs import FLAT_F64, NARROW
from jobs import DECIMAL_DIFF
from machine import ALL_CORES
from race import Entrant, Race
from report import figure
from workspace import Workspace

from sections.cases import race_cases, ratio

USUAL_BYTES = 2_000_000_000


def beside_one_writer(space: Workspace) -> None:
    def measure(race: Race, _: tuple) -> dict:
        race.enter(race.seam())
        command = [space.program("plain_io"), race.source, race.output, "0", str(race.output_bytes), "1"]
        race.enter(Entrant("write", command, answer=None))
        times = race.finish()
        return times | {
            "GB/s out": figure(race.output_bytes / times["seam"].value / 1e9),
            "write / seam": ratio(times, "write", "seam").held_to("≥", 1.8),
        }

    title = f"File to file on {ALL_CORES} cores, in seconds; the target is for 16"
    table = space.report.table(
        "writing", title, ["Case", "MB in", "MB out", "seam", "write", "GB/s out", "write / seam"]
    )
    race_cases(space, table, measure, ALL_CORES, [NARROW, FLAT_F64], USUAL_BYTES, jobs=[DECIMAL_DIFF])
