"""The cost of starting: a file of ten rows, beside mawk."""

import os
import statistics
import time

import peers
from inputs import NARROW
from jobs import JOBS
from race import Race
from report import Failure, figure

ROWS = 10
TURNS_PER_REPEAT = 40


def spawn_seconds(command, output):
    """With less overhead than `subprocess`, which would hide the difference."""
    with output.open("wb") as file:
        start = time.perf_counter()
        child = os.posix_spawnp(command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, file.fileno(), 1)])
        _, status = os.waitpid(child, 0)
        seconds = time.perf_counter() - start
    output.unlink()
    if status:
        raise Failure(f"{command[0]} failed")
    return seconds


def beside_mawk(space):
    if not peers.available(space, ["mawk"]):
        return

    def row(job, path):
        with Race(space, f"tiny: {job.name}", job, NARROW, path, 2) as race:
            ours = [space.seam, *job.arguments(NARROW), path]
            entrants = [race.seam()._replace(command=ours, writes_stdout=True), peers.entrant("mawk", race)]
            for entrant in entrants:
                race.enter(entrant, keeps_answer=True)
            turns = [
                [spawn_seconds(entrant.command, race.output) for entrant in entrants]
                for _ in range(TURNS_PER_REPEAT * space.options.repeat)
            ]
        seam, mawk = (statistics.median(seconds) * 1e3 for seconds in zip(*turns))
        return {"seam": figure(seam), "mawk": figure(mawk), "seam / mawk": figure(seam / mawk).held_to("≤", 2)}

    table = space.report.table("tiny", f"A file of {ROWS} rows, in ms", ["Job", "seam", "mawk", "seam / mawk"])
    with space.generated(NARROW, 1000) as path:
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[: ROWS + 1]))
        for job in JOBS:
            if space.wants(job.name):
                table.add(job.name, row, job, path)
