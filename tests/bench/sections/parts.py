"""What --part costs: the processor time of all the parts of a job, beside that of the whole."""

import os
import resource
import statistics
import zlib

from inputs import FLAT_I32, NARROW, RECORD_24, WIDE
from jobs import INTEGER_DIFF, RUN_LENGTHS, Job
from report import Failure, figure
from workspace import run

BYTES = 2_000_000_000
COUNTS = (4, 16)
RUNS_WITH_ROWS = Job("runs with row numbers", "runs -k state", ("state",))
CASES = [
    (INTEGER_DIFF, FLAT_I32),
    (INTEGER_DIFF, RECORD_24),
    (INTEGER_DIFF, NARROW),
    (INTEGER_DIFF, WIDE),
    (RUN_LENGTHS, NARROW),
    (RUNS_WITH_ROWS, NARROW),
]


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(commands):
    """With no output file, whose cost would hide that of the parts."""
    before = children_seconds()
    for command in commands:
        run([*command, "-o", os.devnull])
    return children_seconds() - before


def checksum_of(commands, output):
    checksum = 0
    for command in commands:
        run([*command, "-o", output])
        with output.open("rb") as file:
            while piece := file.read(1 << 22):
                checksum = zlib.crc32(piece, checksum)
        output.unlink()
    return checksum


def beside_the_whole(space):
    def row(job, data):
        with space.generated(data, space.scaled(BYTES)) as path:
            whole = [space.seam, *job.arguments(data), "--backend", "cpu", path]
            splits = [[whole], *([[*whole, "--part", f"{k}/{count}"] for k in range(count)] for count in COUNTS)]
            output = space.folder / f"output{data.suffix}"
            if len({checksum_of(commands, output) for commands in splits}) > 1:
                raise Failure("the parts do not join to the whole")
            turns = [[seconds_of(commands) for commands in splits] for _ in range(space.options.repeat)]
        alone, *together = (statistics.median(split) for split in zip(*turns))
        cells = {f"{count} parts": figure(seconds / alone) for count, seconds in zip(COUNTS, together)}
        if data.types:
            cells = {heading: cell.held_to("≤", 1.2) for heading, cell in cells.items()}
        return {"Whole, s": figure(alone)} | cells

    headings = ["Case", "Whole, s", *(f"{count} parts" for count in COUNTS)]
    table = space.report.table("parts", "Processor time of all the parts, beside the whole", headings)
    for job, data in CASES:
        if space.wants(case := f"{job.name}/{data.name}"):
            table.add(case, row, job, data)
