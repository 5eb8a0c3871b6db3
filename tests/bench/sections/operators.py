"""Operators of the user's own and recurrences: whole commands on CSV, and the GPU's kernels beside CUB's."""

import peers
from inputs import NARROW
from jobs import Job
from machine import ALL_CORES
from race import Entrant, Race
from report import Figure, figure, share
from workspace import Workspace

from sections import cub
from sections.cases import race_cases, ratio

CSV_BYTES = 100_000_000
MAWK_RATIO, ADD_RATIO = "mawk / seam", "seam / add"

# Each recurrence of `qty`, in seam and in awk.
RECURRENCES = {
    "clamped-sum": ("max(coalesce(prev(s), 0) + qty - 500, 0)", "s += $5 - 500; if (s < 0) s = 0"),
    "hash": ("(coalesce(prev(s), 0) * 31 + qty) % 1000003", "s = (s * 31 + $5) % 1000003"),
}
OPERATORS = {
    "scan-own-sum": "scan -f qty --op 'a + b'",
    "scan-modular": "scan -f qty --op 'a * b % 1000003'",
    "runs-modular": "runs -k state -f qty --op 'a * b % 1000003'",
}
BUILT_IN = {"scan": "scan -f qty --op add", "runs": "runs -k state --agg sum:qty"}

# For each operator of cub_peer.cu: the layout and the operator, and the results of `runs`.
FUNCTORS = {
    "product": ("-t k:i64,v:i64 -f v --wrap --op a*b", "v_op"),
    "modular": ("-t k:i32,v:i32 -f v --op a*b%1000003", "v_op"),
    "affine": ("-t k:i64,m:i64,c:i64 --wrap --op m=a.m*b.m --op c=a.c*b.m+b.c", "m_op,c_op"),
}
FOLDS = {
    **{f"scan-{name}": f"scan -k k {options}" for name, (options, _) in FUNCTORS.items()},
    **{f"reduce-{name}": f"runs -k k {options} --select k,{results}" for name, (options, results) in FUNCTORS.items()},
}


def beside_mawk(race: Race, _: object) -> dict[str, Figure]:
    program = f'NR == 1 {{ print $0, "s"; next }} {{ {RECURRENCES[race.job.name][1]}; print $0, s }}'
    race.enter(race.seam(), keeps_answer=True)
    race.enter(
        Entrant("mawk", ["mawk", "-F,", "-v", "OFS=,", program, race.source], answer="cells", writes_stdout=True)
    )
    times = race.finish()
    return times | {MAWK_RATIO: ratio(times, "mawk", "seam").held_to("≥", 3)}


def beside_add(race: Race, _: object) -> dict[str, Figure]:
    built_in = race.job._replace(command=BUILT_IN[race.job.command.split()[0]])
    race.enter(race.seam())
    race.enter(race.seam("add", job=built_in, answer=None))
    times = race.finish()
    return times | {ADD_RATIO: ratio(times, "seam", "add").held_to("≤", 2)}


def on_csv(space: Workspace) -> None:
    where = f"on CSV on {min(ALL_CORES, 2)} cores, in seconds"
    if peers.available(space, ["mawk"]):
        table = space.report.table(
            "csv-recurrences", f"Recurrences {where}", ["Case", "MB in", "seam", "mawk", MAWK_RATIO]
        )
        jobs = [Job(name, f"eval -e 's={ours}'", ("qty",)) for name, (ours, _) in RECURRENCES.items()]
        race_cases(space, table, beside_mawk, 2, [NARROW], CSV_BYTES, jobs=jobs)
    table = space.report.table(
        "csv-operators", f"A user's operator {where}", ["Case", "MB in", "seam", "add", ADD_RATIO]
    )
    jobs = [Job(name, command, ("qty",)) for name, command in OPERATORS.items()]
    race_cases(space, table, beside_add, 2, [NARROW], CSV_BYTES, jobs=jobs)


def fold_cells(ours: dict, theirs: dict) -> dict[str, Figure]:
    return {
        "CUB / seam": figure(theirs["seconds"] / ours["seconds"]).held_to("≥", 0.95),
        "CUB on two arrays / seam": figure(theirs["seconds_on_arrays"] / ours["seconds"]),
        "seam, share of copy": share(ours["share_of_copy"]),
    }


def beside_cub(space: Workspace) -> None:
    if space.can_measure_gpu("cub-operators") and (peer := cub.find_peer(space)):
        headings = ["CUB / seam", "CUB on two arrays / seam", "seam, share of copy"]
        cub.compare(space, peer, "cub-operators", FOLDS, space.options.run_lengths, fold_cells, headings)
