"""runs on one run of a billion rows and on a billion runs of one row, beside just reading and writing as many bytes.

The input is a file in the page cache. The output, of up to 32 bytes a row, goes through a pipe and is dropped.
"""

import statistics
import subprocess
import time
from typing import NamedTuple

import numpy as np
from inputs import dtype_of
from machine import ALL_CORES
from report import Failure, figure
from workspace import text_of

ROWS = 10**9
BLOCK_BYTES = BLOCK_ROWS = 1 << 20
VALUE = 3  # of every v
LONG_SECONDS = 1  # a command that takes this long is timed once, others three times


class Job(NamedTuple):
    name: str
    types: str
    options: str
    output_types: str
    is_one_run: bool


JOBS = [
    Job(f"{name}-{'one' if is_one_run else 'many'}", *details, is_one_run)
    for name, *details in [
        ("u8", "k:u8", "-k k", "k:u8,row:i64,length:i64"),
        ("i32", "k:i32", "-k k", "k:i32,row:i64,length:i64"),
        ("sum", "k:i32,v:i32", "-k k --agg sum:v", "k:i32,row:i64,length:i64,v_sum:i64"),
    ]
    for is_one_run in (True, False)
]


class Outcome(NamedTuple):
    seconds: float
    peak_mib: float
    size: int  # of the output
    tail: bytes  # its last record


def write_input(job, rows, path):
    """Returns the last key."""
    block = np.full(BLOCK_ROWS, VALUE, dtype_of(job.types))
    if not job.is_one_run:
        block["k"] = np.arange(BLOCK_ROWS).astype(block.dtype["k"])
    with path.open("wb") as file:
        file.writelines(block[: rows - first] for first in range(0, rows, BLOCK_ROWS))
    return block["k"][(rows - 1) % BLOCK_ROWS]


def last_run(job, rows, key):
    length = rows if job.is_one_run else 1
    values = {"k": key, "row": rows - length, "length": length, "v_sum": VALUE * length}
    record = np.zeros(1, dtype_of(job.output_types))
    for name in record.dtype.names:
        record[name] = values[name]
    return record.tobytes()


def drain(pipe, tail_size):
    """Reads as `cat >/dev/null` would, but keeps the count and the last bytes."""
    buffer, size, tail = memoryview(bytearray(BLOCK_BYTES)), 0, b""
    while count := pipe.readinto(buffer):
        size += count
        tail = (tail + buffer[max(count - tail_size, 0) : count])[-tail_size:]
    return size, tail


def run_once(space, command, tail_size):
    command = [space.program("peak_memory"), *command]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as process:
        size, tail = drain(process.stdout, tail_size)
        *errors, kib = process.stderr.read().decode().splitlines()
    seconds = time.perf_counter() - start
    if process.returncode:
        raise Failure(f"`{text_of(command)}` exited with {process.returncode}: {' '.join(errors)}")
    return Outcome(seconds, int(kib) / 1024, size, tail)


def measure(space, command, size, tail):
    """The seconds and peak memory of a command that must write `size` bytes, ending in `tail`."""
    outcomes = [run_once(space, command, len(tail))]
    if outcomes[0].seconds < LONG_SECONDS:
        outcomes += [run_once(space, command, len(tail)) for _ in range(2)]
    for got in outcomes:
        if (got.size, got.tail) != (size, tail):
            wrote = f"{got.size} bytes ending in {got.tail.hex()}"
            raise Failure(f"`{text_of(command)}` wrote {wrote}, not {size} ending in {tail.hex()}")
    return statistics.median(got.seconds for got in outcomes), max(got.peak_mib for got in outcomes)


def read_then_write(path, size):
    script = 'dd bs=1M status=none if="$0" of=/dev/null && dd bs=1M status=none if=/dev/zero count=$1 iflag=count_bytes'
    return ["sh", "-c", script, path, str(size)]


def job_cells(space, job, backends, path):
    rows = space.scaled(ROWS)
    tail = last_run(job, rows, write_input(job, rows, path))
    runs = 1 if job.is_one_run else rows
    size = runs * len(tail)
    baseline, _ = measure(space, read_then_write(path, size), size, bytes(len(tail)))
    cells = {"`seam runs`": f"`-t {job.types} {job.options}`", "Runs": f"{runs:,}", "dd": figure(baseline, "{:.3f}")}
    arguments = ["runs", "-t", job.types, *job.options.split(), "--to", "bin"]
    for backend in backends:
        if backend == "cuda":
            space.compile_kernels(arguments, path)
        seconds, peak = measure(space, [space.seam, *arguments, "--backend", backend, path], size, tail)
        cells[backend] = figure(seconds, "{:.3f}")
        cells[f"{backend} / dd"] = figure(seconds / baseline)
        cells[f"{backend} peak MiB"] = figure(peak, "{:.0f}")
    return cells


def billion_rows(space):
    backends = ["cpu", "cuda"] if space.has_gpu else ["cpu"]
    headings = ["Case", "`seam runs`", "Runs", "dd"]
    headings += [backend + suffix for backend in backends for suffix in ("", " / dd", " peak MiB")]
    title = f"{space.scaled(ROWS):,} rows from a file to a pipe, on {ALL_CORES} cores, in seconds"
    table, path = space.report.table("billion", title, headings), space.folder / "billion.bin"
    try:
        for job in JOBS:
            if space.wants(job.name):
                table.add(job.name, job_cells, space, job, backends, path)
    finally:
        path.unlink(missing_ok=True)
