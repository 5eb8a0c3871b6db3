"""Walks through the jobs and inputs of a section of whole commands."""

from jobs import JOBS
from race import Race
from report import Figure, figure

# From where, and at how many times the usual size.
FILE, PIPE, TENFOLD = ("file", 1), ("pipe", 1), ("file", 10)
PEER_RATIO = "Fastest peer / seam"


def race_cases(space, table, measure, cores, inputs, size, ways=(FILE,), jobs=JOBS):
    """Adds a row for each case that is wanted, with the cells of `measure(race, way)`."""

    def row(case, job, data, path, way):
        with Race(space, f"{table.name}: {case}", job, data, path, cores, piped=way is PIPE) as race:
            cells = measure(race, way)
            sizes = {"MB in": race.input_bytes, "MB out": race.output_bytes}
            return cells | {heading: figure(count / 1e6, "{:,.0f}") for heading, count in sizes.items()}

    for data in inputs:
        for times in sorted({way[1] for way in ways}):
            cases = [
                (f"{job.name}/{data.name}/{way[0]}/{times}x", job, way)
                for way in ways
                for job in jobs
                if way[1] == times and job.suits(data)
            ]
            cases = [case for case in cases if space.wants(case[0])]
            if cases:
                with space.generated(data, space.scaled(size * times)) as path:
                    for case, job, way in cases:
                        table.add(case, row, case, job, data, path, way)


def ratio(times, slower, faster):
    return figure(times[slower].value / times[faster].value)


def lead_over(times: dict[str, Figure], names: list[str]) -> Figure:
    """The time of the fastest of these peers, over seam's."""
    return ratio(times, min(names, key=lambda name: times[name].value), "seam")


def with_lead(times: dict[str, Figure], names: list[str], relation: str, target: float) -> dict[str, Figure]:
    """Adds the column PEER_RATIO, if there are any peers."""
    return times | {PEER_RATIO: lead_over(times, names).held_to(relation, target)} if names else times
