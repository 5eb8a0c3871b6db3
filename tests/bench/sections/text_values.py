"""diff of a column whose text is costly to read or print: long floats, exponents, and times in several formats."""

import functools
from datetime import UTC, datetime

import numpy as np
import peers
from inputs import CsvInput, number_cells, numbers
from jobs import FLOAT_DIFF, TIME_FORMS, TimeForm
from machine import ALL_CORES
from race import Race
from report import Figure
from workspace import Workspace

from sections.cases import PEER_RATIO, race_cases, with_lead

USUAL_BYTES, LEAST_ROW_BYTES = 100_000_000, 24


def float_cells(spread: int, form: str, rows: int) -> dict[str, list[str]]:
    """Normal floats, times powers of ten up to `spread` either way."""
    random = np.random.default_rng(4)
    floats = random.standard_normal(rows) * 10.0 ** random.integers(-spread, spread + 1, rows)
    others = number_cells(rows)
    return {"ts": others["ts"], "id": others["id"], "x": list(map(form.format, floats.tolist()))}


def time_cells(form: TimeForm, rows: int) -> dict[str, list[str]]:
    columns, others = numbers(rows), number_cells(rows)
    instants = columns["ts"] + columns["qty"] / 1000 * ("%f" in form.written)
    stamps = [datetime.fromtimestamp(instant, UTC).strftime(form.written) for instant in instants.tolist()]
    return {"stamp": stamps, "id": others["id"], "price": others["price"]}


def beside_peers(space: Workspace) -> None:
    names = peers.available(space, ["Polars", "DuckDB", "ClickHouse"])

    def measure(target: float, race: Race, _: object) -> dict[str, Figure]:
        race.enter(race.seam(), keeps_answer=True)
        race.enter_plain()
        for name in names:
            race.enter(peers.entrant(name, race))
        return with_lead(race.finish(), names, "≥", target)

    cases = [
        ("17-digits", functools.partial(float_cells, 0, "{!r}"), FLOAT_DIFF, 4),
        ("exponents", functools.partial(float_cells, 12, "{:.6e}"), FLOAT_DIFF, 3),
        ("long-exponents", functools.partial(float_cells, 12, "{:.18e}"), FLOAT_DIFF, 3),
        *(("times", functools.partial(time_cells, form), form.job, 2) for form in TIME_FORMS),
    ]
    title = f"diff of floats and times on {min(ALL_CORES, 2)} cores, in seconds"
    headings = ["Case", "MB in", "MB out", "seam", "read+write", *names, PEER_RATIO]
    table = space.report.table("text-values", title, headings)
    for name, make_cells, job, target in cases:
        data = CsvInput(name, make_cells, LEAST_ROW_BYTES)
        race_cases(space, table, functools.partial(measure, target), 2, [data], USUAL_BYTES, jobs=[job])
