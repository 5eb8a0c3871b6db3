"""Peak resident memory on the CPU back end: as the input grows, for each group of --by, and while rows wait."""

import contextlib
import subprocess
from functools import partial
from typing import BinaryIO

import numpy as np
from inputs import FLAT_I32, NARROW, RECORD_24, WIDE
from jobs import DECIMAL_DIFF, GROUPED_DIFF, INTEGER_DIFF, RUNS
from machine import ALL_CORES
from report import Failure, figure
from workspace import Workspace, text_of

SMALL_BYTES, LARGE_BYTES = 200_000_000, 2_000_000_000
CASES = [(DECIMAL_DIFF, NARROW), (GROUPED_DIFF, NARROW), (RUNS, WIDE), (INTEGER_DIFF, FLAT_I32), (RUNS, RECORD_24)]
FLAT_MIB = 4  # how much the peak may rise with the input and still count as flat

FEW_GROUPS, MANY_GROUPS = 10, 10_000_000
GROUPED = {"diff": "diff -f v", "scan": "scan -f v", "runs": "runs --agg sum:v"}
KEY_DIGITS = 7

WAITING_BYTES = (500_000_000, 5_000_000_000)
WAITING = {"next": "eval -e d=next(v)-v", "mean": "eval -e d=v-mean(v)"}
WAITING_MIB, WAITING_GROUPS, WAITING_ROW_BYTES = 256, 100_000, 100


def peak_mib(space, case, arguments, write_input):
    """Of a command that reads a pipe, and whose output is dropped."""
    command = [space.seam, *arguments, "--backend", "cpu"]
    space.report.note_command(case, "seam", text_of(command))
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([space.program("peak_memory"), *command], **streams) as process:
        with contextlib.suppress(BrokenPipeError):  # the exit status tells why
            write_input(process.stdin)
        *errors, kib = process.communicate()[1].decode().splitlines()
    if process.returncode:
        raise Failure(f"`{text_of(command)}` exited with {process.returncode}: {' '.join(errors)}")
    return int(kib) / 1024


def as_input_grows(space):
    sizes = [space.scaled(size) for size in (SMALL_BYTES, LARGE_BYTES)]
    headings = [f"{size / 1e6:,g} MB" for size in sizes]

    def row(case, job, data, threads):
        arguments = [*job.arguments(data), "--threads", str(threads)]
        small, large = (
            peak_mib(space, f"memory: {case}", arguments, lambda pipe, size=size: data.write(pipe, size))
            for size in sizes
        )
        return {
            headings[0]: figure(small, "{:.1f}"),
            headings[1]: figure(large, "{:.1f}").held_to("≤", 64 + 16 * threads),
            "Growth": figure(large - small, "{:.1f}").held_to("≤", FLAT_MIB),
        }

    table = space.report.table("memory", "Peak memory on a pipe, in MiB", ["Case", *headings, "Growth"])
    for job, data in CASES:
        for threads in sorted({2, ALL_CORES}):
            if space.wants(case := f"{job.name}/{data.name}/{threads}-threads"):
                table.add(case, row, case, job, data, threads)


def write_groups(pipe, rows, groups):
    """Lines such as `k0000042,7`. The groups take turns."""
    pipe.write(b"key,v\n")
    step = 1 << 18
    for first in range(0, rows, step):
        places = np.arange(first, min(first + step, rows))
        lines = np.tile(np.frombuffer(b"k" + b"0" * KEY_DIGITS + b",0\n", np.uint8), (len(places), 1))
        lines[:, 1:-3] += (places[:, None] % groups // 10 ** np.arange(KEY_DIGITS)[::-1] % 10).astype(np.uint8)
        lines[:, -2] += (places % 7).astype(np.uint8)
        pipe.write(lines)


def per_group(space):
    many = min(max(space.scaled(MANY_GROUPS), 2 * FEW_GROUPS), 10**KEY_DIGITS)
    headings = [f"{groups:,} groups" for groups in (FEW_GROUPS, many)]

    def row(name):
        arguments = [*GROUPED[name].split(), "--by", "key", "--threads", "2"]
        peaks = [
            peak_mib(space, f"groups: {name}", arguments, lambda pipe, count=count: write_groups(pipe, 2 * many, count))
            for count in (FEW_GROUPS, many)
        ]
        each = (peaks[1] - peaks[0]) * 2**20 / (many - FEW_GROUPS)
        cells = {heading: figure(peak, "{:,.1f}") for heading, peak in zip(headings, peaks)}
        return cells | {"Bytes a group": figure(each, "{:.0f}").held_to("<", 200)}

    title = f"Peak memory of `--by` on {2 * many:,} rows with a key of {KEY_DIGITS + 1} bytes and one field, in MiB"
    table = space.report.table("groups", title, ["Command", *headings, "Bytes a group"])
    for name in filter(space.wants, GROUPED):
        table.add(name, row, name)


def write_behind_stray_row(pipe: BinaryIO, size: int) -> None:
    """The first row's group never returns, so all the rows wait for the end. The other groups take turns."""
    note = b"n" * (WAITING_ROW_BYTES - len("k0000000,0,\n"))
    lines = b"".join(b"k%07d,%d,%s\n" % (group, group % 7, note) for group in range(WAITING_GROUPS))
    pipe.write(b"key,v,note\nstray,1,\n")
    size -= size % WAITING_ROW_BYTES
    pipe.writelines(lines[: size - written] for written in range(0, size, len(lines)))


def while_rows_wait(space: Workspace) -> None:
    sizes = {f"{size / 1e6:,g} MB": size for size in map(space.scaled, WAITING_BYTES)}

    def row(name: str) -> dict:
        arguments = [*WAITING[name].split(), "--by", "key", "--threads", "2"]
        peaks = {
            heading: peak_mib(space, f"waiting: {name}", arguments, partial(write_behind_stray_row, size=size))
            for heading, size in sizes.items()
        }
        return {heading: figure(peak, "{:.1f}").held_to("≤", WAITING_MIB) for heading, peak in peaks.items()}

    title = f"Peak memory on a pipe of {WAITING_GROUPS:,} groups, behind a row whose group never returns, in MiB"
    table = space.report.table("waiting", title, ["Function", *sizes])
    for name in filter(space.wants, WAITING):
        table.add(name, row, name)
