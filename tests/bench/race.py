"""Times several commands on one job and one file, after checking that they give the same answer."""

import contextlib
import itertools
import json
import math
import os
import statistics
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from machine import ALL_CORES, on_cores
from report import Failure, Figure
from workspace import run, text_of

SLOW_SECONDS = 5


class Entrant(NamedTuple):
    name: str
    command: list
    # Equal to the first entrant's in "bytes", CSV "cells" or f64 "floats", by a function of two paths, or not at all.
    answer: object = "bytes"
    writes_stdout: bool = False  # rather than to the race's output file by name
    times_itself: bool = False  # it prints its seconds, which leave out its interpreter's start-up
    tidy: object = None  # rewrites its output as CSV before the check
    cores: int | None = None  # if not the race's


def checksums(path):
    """Stands for a file of many gigabytes, so that no second one has to be kept."""
    piece = 1 << 22
    with path.open("rb") as file, ThreadPoolExecutor(ALL_CORES) as pool:
        offsets = range(0, path.stat().st_size, piece)
        return list(pool.map(lambda offset: zlib.crc32(os.pread(file.fileno(), piece, offset)), offsets))


def check_floats(expected: np.ndarray, found: np.ndarray) -> None:
    """Fails at the first row that differs by more than the drift of a peer's running sums explains."""
    if len(expected) != len(found):
        raise Failure(f"there are {len(found)} rows, not {len(expected)}")
    wrong = np.flatnonzero(~np.isclose(found, expected, rtol=1e-7, atol=1e-5, equal_nan=True))
    if len(wrong):
        raise Failure(f"row {wrong[0]}: {found[wrong[0]]} is not {expected[wrong[0]]}")


def check_objects(expected: Path, found: Path) -> None:
    """Fails at the first line of JSON that differs by more than f64 arithmetic explains."""

    def agree(a: object, b: object) -> bool:
        return a == b or (
            isinstance(a, int | float) and isinstance(b, int | float) and math.isclose(a, b, abs_tol=1e-9)
        )

    with expected.open("rb") as left, found.open("rb") as right:
        for number, lines in enumerate(itertools.zip_longest(left, right, fillvalue=b"{}"), 1):
            if lines[0] != lines[1]:
                a, b = map(json.loads, lines)
                if a.keys() != b.keys() or not all(agree(a[key], b[key]) for key in a):
                    raise Failure(f"line {number}: {b} is not {a}")


class Race:
    """The first to enter sets the answer. Use it in a `with`, which removes the outputs."""

    def __init__(self, space, case, job, data, path, cores, piped=False):
        self.space, self.case, self.job, self.data, self.path = space, case, job, data, path
        self.cores, self.piped = min(cores, ALL_CORES), piped
        self.source = "/dev/stdin" if piped else path
        suffix = getattr(data, "output_suffix", data.suffix)
        self.output, self.expected = (space.folder / (name + suffix) for name in ("output", "expected"))
        self.input_bytes, self.output_bytes, self.checksums = path.stat().st_size, None, None
        self.entrants, self.stats = [], {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.output.unlink(missing_ok=True)
        self.expected.unlink(missing_ok=True)

    def seam(self, name="seam", backend="cpu", options=(), job=None, **traits):
        arguments = (job or self.job).arguments(self.data)
        if backend == "cuda":
            self.space.compile_kernels(arguments, self.path)
        source = "-" if self.piped else self.path
        command = [self.space.seam, *arguments, "--backend", backend, *options, "--stats", "-o", self.output, source]
        return Entrant(name, command, **traits)

    def enter_plain(self, name="read+write", reads=True, writes=True):
        """The baseline. Writers of one file can hinder each other, so it gets the better of one thread and all."""
        amounts = [self.input_bytes * reads, self.output_bytes * writes]
        for threads in {1, 1 if self.piped else self.cores}:
            command = [self.space.program("plain_io"), self.source, self.output, *map(str, [*amounts, threads])]
            self.enter(Entrant(name, command, answer=None))

    def enter(self, entrant, keeps_answer=False):
        """Runs it once, which warms it up, and checks it. `keeps_answer` if others will be compared by value."""
        self.space.report.note_command(self.case, entrant.name, text_of(entrant.command))
        first = self.run_once(entrant)
        if self.checksums is None:
            self.output_bytes, self.checksums = self.output.stat().st_size, checksums(self.output)
            if keeps_answer:
                self.output.rename(self.expected)
        elif entrant.answer:
            self.check(entrant)
        # The first run of all pays for memory that the page cache has never used, which is dear in a virtual machine.
        is_too_slow_to_repeat = self.entrants and first[0] >= max(self.space.options.seconds, SLOW_SECONDS)
        self.entrants.append((entrant, [first] if is_too_slow_to_repeat else []))

    def check(self, entrant):
        if entrant.tidy:
            entrant.tidy(self.output)
        if entrant.answer == "bytes":
            if checksums(self.output) != self.checksums:
                raise Failure(f"{entrant.name} disagrees with {self.entrants[0][0].name}: the bytes differ")
            return
        try:
            if callable(entrant.answer):
                entrant.answer(self.expected, self.output)
            elif entrant.answer == "floats":
                check_floats(np.fromfile(self.expected), np.fromfile(self.output))
            elif self.data.suffix == ".jsonl":
                check_objects(self.expected, self.output)
            else:
                run([self.space.program("same_cells"), self.expected, self.output])
        except Failure as failure:
            raise Failure(f"{entrant.name} disagrees with {self.entrants[0][0].name}: {failure}") from None

    def run_once(self, entrant):
        """Returns its seconds and its standard error."""
        self.output.unlink(missing_ok=True)
        with on_cores(entrant.cores or self.cores), contextlib.ExitStack() as stack:
            streams = {"stdin": subprocess.DEVNULL}
            if entrant.writes_stdout:
                streams["stdout"] = stack.enter_context(self.output.open("wb"))
            if self.piped:
                streams["stdin"] = stack.enter_context(
                    subprocess.Popen(["cat", self.path], stdout=subprocess.PIPE)
                ).stdout
            start = time.perf_counter()
            done = run(entrant.command, **streams)
            seconds = time.perf_counter() - start
        return float(done.stdout) if entrant.times_itself else seconds, done.stderr

    def finish(self):
        """Returns each one's median seconds. They take turns, so that a busy moment cannot favour one."""
        options, times = self.space.options, {}
        for _ in range(options.repeat):
            for entrant, runs in self.entrants:
                if not runs or sum(seconds for seconds, _ in runs) < options.seconds:
                    runs.append(self.run_once(entrant))
        for entrant, runs in self.entrants:
            samples = [seconds for seconds, _ in runs]
            median = statistics.median(samples)
            if entrant.name not in times or median < times[entrant.name].value:
                times[entrant.name] = Figure(median, f"{median:.3f}", samples=samples)
            if "--stats" in entrant.command:
                self.stats[entrant.name] = [json.loads(errors.splitlines()[-1]) for _, errors in runs]
        return times
