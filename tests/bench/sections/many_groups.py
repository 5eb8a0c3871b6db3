"""--by when the groups are far too many for the cache: on two cores, beside the peers."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import peers
from inputs import NARROW, csv_lines
from jobs import GROUPED_DIFF, Job
from machine import ALL_CORES
from race import Race, check_floats
from report import Figure
from workspace import Workspace

from sections.cases import PEER_RATIO, race_cases, with_lead

CSV_BYTES, GROUPS, ROW_BYTES, BLOCK_ROWS = 100_000_000, 700_000, 32, 100_000
TOTALS = Job("grouped-totals", "runs --by id --agg sum:qty,max:price --select id,length,qty_sum,price_max", ())
MEDIANS = Job("grouped-median", "runs --by id --agg median:price --select id,length,price_median", ())
GROUPED_SUM = Job("grouped-sum", "scan -f qty --by id", ())


class ManyGroups:
    """Narrow CSV, with a random `id` in each row, from as many values as a full-sized file has groups."""

    name, suffix, types, fields = "many", ".csv", None, NARROW.fields

    def write(self, file: BinaryIO, size: int) -> None:
        rows, random = size // ROW_BYTES + 1, np.random.default_rng(4)
        header, lines = csv_lines(NARROW.make_cells, min(rows, BLOCK_ROWS))
        patterns = [b"%s,%%d,%s" % tuple(line.split(b",", 2)[::2]) for line in lines]
        file.write(header)
        for first in range(0, rows, BLOCK_ROWS):
            ids = random.integers(0, GROUPS * size // CSV_BYTES + 1, min(BLOCK_ROWS, rows - first)).tolist()
            file.write(b"".join(patterns[: len(ids)]) % tuple(ids))


def same_groups(expected: Path, found: Path) -> None:
    """The peers may write their groups in any order, which is quicker for them."""
    tables = [np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2) for path in (expected, found)]
    check_floats(*(table[table[:, 0].argsort()].ravel() for table in tables))


def beside_peers(space: Workspace) -> None:
    names = peers.available(space, ["Polars", "DuckDB", "ClickHouse"])

    def measure(race: Race, _: object) -> dict[str, Figure]:
        race.enter(race.seam(), keeps_answer=True)
        for name in names:
            answer = same_groups if race.job in (TOTALS, MEDIANS) else "cells"
            race.enter(peers.entrant(name, race)._replace(answer=answer))
        return with_lead(race.finish(), names, "≥", 1.5)

    title = f"CSV in {space.scaled(GROUPS):,} groups, or narrow in 1,000, on {min(ALL_CORES, 2)} cores, in seconds"
    table = space.report.table("many-groups", title, ["Case", "MB in", "MB out", "seam", *names, PEER_RATIO])
    race_cases(space, table, measure, 2, [ManyGroups()], CSV_BYTES, jobs=[TOTALS, MEDIANS, GROUPED_DIFF, GROUPED_SUM])
    race_cases(space, table, measure, 2, [NARROW], CSV_BYTES, jobs=[MEDIANS])
