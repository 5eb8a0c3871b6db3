"""Filters on short and long lists after `in`: on two cores, beside the peers."""

from pathlib import Path

import peers
from inputs import BINARY_INPUTS, NARROW, TEXT_KEY_INPUTS
from jobs import LISTS
from machine import ALL_CORES
from race import Race
from report import Failure, Figure
from workspace import Workspace

from sections.cases import PEER_RATIO, race_cases, with_lead

INPUT_BYTES = 100_000_000
NUMBER_JOBS = [listed.job for listed in LISTS if listed.kind != "texts"]
TEXT_JOBS = [listed.job for listed in LISTS if listed.kind == "texts"]


def same_lines(expected: Path, found: Path) -> None:
    """DuckDB turns a long list into a join, and then writes the rows in another order."""
    if sorted(expected.read_bytes().splitlines()) != sorted(found.read_bytes().splitlines()):
        raise Failure("the lines differ")


def beside_peers(space: Workspace) -> None:
    csv_peers = peers.available(space, ["Polars", "DuckDB", "ClickHouse"])
    binary_peers = peers.available(space, ["NumPy"])

    def measure(race: Race, _: object) -> dict[str, Figure]:
        names = binary_peers if race.data.types else csv_peers
        race.enter(race.seam(), keeps_answer=not race.data.types)
        for name in names:
            entrant = peers.entrant(name, race)
            race.enter(entrant._replace(answer=same_lines) if name == "DuckDB" else entrant)
        return with_lead(race.finish(), names, ">", 1)

    headings = ["Case", "MB in", "MB out", "seam", *csv_peers, *binary_peers, PEER_RATIO]
    table = space.report.table("lists", f"Filters on a list, on {min(ALL_CORES, 2)} cores, in seconds", headings)
    race_cases(space, table, measure, 2, [NARROW, *BINARY_INPUTS], INPUT_BYTES, jobs=NUMBER_JOBS)
    race_cases(space, table, measure, 2, TEXT_KEY_INPUTS[:1], INPUT_BYTES, jobs=TEXT_JOBS)
