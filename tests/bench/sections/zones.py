"""The cost of --tz, beside the same job in UTC. The two give different answers, so they are not compared."""

from datetime import UTC, datetime
from typing import BinaryIO, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from inputs import GROUPS, numbers
from jobs import Job
from machine import ALL_CORES
from race import Race
from workspace import Workspace

from sections.cases import race_cases, ratio

ZONE = "Europe/Berlin"
USUAL_BYTES, ROW_BYTES, BLOCK_ROWS = 100_000_000, 31, 100_000
START, SPAN = 1_704_067_200, 366 * 86400  # 2024
JOBS = [
    Job("time-diff", "diff -f ts", ()),
    Job("grouped-time-diff", "diff -f ts --by id", ()),
    Job("print-day", "eval -e 'day=floor(ts, 1d)'", ()),
    Job("daily-totals", "runs -e 'day=floor(ts, 1d)' -k day --agg sum:price", ()),
    Job("monthly-totals", "runs -e 'month=floor(ts, 1mo)' -k month --agg sum:price", ()),
    Job("office-hours", "convert --where '9 <= hour(ts) < 17' --count", ()),
]


class LocalSeries(NamedTuple):
    """A year on the zone's clock, with no offsets. The meters take turns, or else each has its whole year at once."""

    name: str
    is_interleaved: bool
    suffix = ".csv"
    types = None
    fields = ("ts", "id", "price")

    def write(self, file: BinaryIO, size: int) -> None:
        rows, zone = max(size // ROW_BYTES, GROUPS), ZoneInfo(ZONE)
        hours = (datetime.fromtimestamp(instant, zone) for instant in range(START, START + SPAN + 1, 3600))
        offsets = np.array([(hour.replace(tzinfo=UTC) - hour).seconds for hour in hours])
        block = numbers(BLOCK_ROWS)
        prices = [f"{price:.2f}" for price in block["price"].tolist()]
        file.write(b"ts,id,price\n")
        for first in range(0, rows, BLOCK_ROWS):
            row = np.arange(first, min(first + BLOCK_ROWS, rows))
            ids, elapsed = np.divmod(row * SPAN * (1 if self.is_interleaved else GROUPS) // rows, SPAN)
            clocks = (START + elapsed + offsets[elapsed // 3600]).astype("datetime64[s]").astype(str)
            cells = zip(clocks.tolist(), (block["id"] if self.is_interleaved else ids).tolist(), prices)
            file.write("".join(f"{clock},{meter},{price}\n" for clock, meter, price in cells).encode())


def beside_utc(space: Workspace) -> None:
    def measure(race: Race, _: tuple) -> dict:
        race.enter(race.seam("UTC"))
        race.enter(race.seam("--tz", options=["--tz", ZONE], answer=None))
        times = race.finish()
        return times | {"--tz / UTC": ratio(times, "--tz", "UTC").held_to("≤", 1.2)}

    title = f"Times in {ZONE}, on {min(ALL_CORES, 2)} cores, in seconds"
    table = space.report.table("zones", title, ["Case", "MB in", "MB out", "UTC", "--tz", "--tz / UTC"])
    inputs = [LocalSeries("interleaved", True), LocalSeries("meter-by-meter", False)]
    race_cases(space, table, measure, 2, inputs, USUAL_BYTES, jobs=JOBS)
