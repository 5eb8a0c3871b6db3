"""The cost of a chart, beside a sum over the same columns."""

from inputs import CSV_INPUTS
from jobs import Job
from race import Race
from workspace import Workspace

from sections.cases import race_cases, ratio

USUAL_BYTES = 100_000_000
COLUMNS = [("price",), ("ts", "price", "qty")]
CHARTS = [Job(f"chart-{len(names)}", f"convert --select {','.join(names)} --to svg", names) for names in COLUMNS]


def beside_a_sum(space: Workspace) -> None:
    def measure(race: Race, _: tuple) -> dict:
        total = Job("sum", "runs --agg " + ",".join(f"sum:{name}" for name in race.job.fields), race.job.fields)
        race.enter(race.seam("chart"))
        race.enter(race.seam("sum", job=total, answer=None))
        times = race.finish()
        return times | {"chart / sum": ratio(times, "chart", "sum").held_to("≤", 1.5)}

    table = space.report.table(
        "charts", "Charts on 2 cores, in seconds", ["Case", "MB in", "chart", "sum", "chart / sum"]
    )
    race_cases(space, table, measure, 2, CSV_INPUTS, USUAL_BYTES, jobs=CHARTS)
