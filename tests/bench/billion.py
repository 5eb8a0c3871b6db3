"""runs on one run of a billion rows and on a billion runs of one row, beside just reading and writing as many bytes.

The input is a file in the page cache. The output, of up to 32 bytes a row, goes through a pipe and is dropped.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import fields_of, has_gpu, peak_memory, print_table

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
    block = np.full(BLOCK_ROWS, VALUE, fields_of(job.types))
    if not job.is_one_run:
        block["k"] = np.arange(BLOCK_ROWS).astype(block.dtype["k"])
    with path.open("wb") as file:
        file.writelines(block[: rows - first] for first in range(0, rows, BLOCK_ROWS))
    return block["k"][(rows - 1) % BLOCK_ROWS]


def last_run(job, rows, key):
    length = rows if job.is_one_run else 1
    values = {"k": key, "row": rows - length, "length": length, "v_sum": VALUE * length}
    record = np.zeros(1, np.dtype(fields_of(job.output_types), align=True))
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


def run_once(command, tail_size):
    peaks, ended = [], threading.Event()

    def watch(process):
        peaks.append(peak_memory(process))
        while not ended.wait(0.005):
            peaks.append(peak_memory(process))

    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as process:
        watcher = threading.Thread(target=watch, args=[process], daemon=True)
        watcher.start()
        size, tail = drain(process.stdout, tail_size)
    seconds = time.perf_counter() - start
    ended.set()
    watcher.join()
    if process.returncode:
        sys.exit(f"{command} failed")
    return Outcome(seconds, max(peaks), size, tail)


def measure(command, size, tail):
    """The seconds and peak memory of a command that must write `size` bytes, ending in `tail`."""
    outcomes = [run_once(command, len(tail))]
    if outcomes[0].seconds < LONG_SECONDS:
        outcomes += [run_once(command, len(tail)) for _ in range(2)]
    for got in outcomes:
        if (got.size, got.tail) != (size, tail):
            sys.exit(f"{command} wrote {got.size} bytes ending in {got.tail.hex()}, not {size} ending in {tail.hex()}")
    return statistics.median(got.seconds for got in outcomes), max(got.peak_mib for got in outcomes)


def read_then_write(path, size):
    script = 'dd bs=1M status=none if="$0" of=/dev/null && dd bs=1M status=none if=/dev/zero count=$1 iflag=count_bytes'
    return ["sh", "-c", script, path, str(size)]


def job_row(options, job, backends, path):
    tail = last_run(job, options.rows, write_input(job, options.rows, path))
    runs = 1 if job.is_one_run else options.rows
    size = runs * len(tail)
    baseline, _ = measure(read_then_write(path, size), size, bytes(len(tail)))
    cells = [f"`-t {job.types} {job.options}`", f"{runs:,}", f"{path.stat().st_size / 1e9:.3g}", f"{size / 1e9:.2f}"]
    cells.append(f"{baseline:.3f}")
    for backend in backends:
        command = [options.seam, "runs", "-t", job.types, *job.options.split(), "--to", "bin", "--backend", backend]
        subprocess.run([*command, "--limit", "1000", path], stdout=subprocess.DEVNULL, check=True)  # caches kernels
        seconds, peak = measure([*command, path], size, tail)
        cells += [f"{seconds:.3f}", f"{seconds / baseline:.2f}", f"{peak:.0f}"]
    path.unlink()
    return cells


def billion_rows(options):
    jobs = [job for job in JOBS if options.jobs.search(job.name)]
    if not jobs:
        return
    backends = [options.backend] if options.backend else ["cpu", "cuda"] if has_gpu(options.seam) else ["cpu"]
    headings = ["`seam runs`", "Runs", "GB in", "GB out", "dd s"]
    headings += [f"{backend} {figure}" for backend in backends for figure in ("s", "/ dd", "peak MiB")]
    with tempfile.TemporaryDirectory() as folder:
        title = f"{options.rows:,} rows from a file to a pipe, on {len(os.sched_getaffinity(0))} cores"
        print_table(title, headings, (job_row(options, job, backends, Path(folder) / "in.bin") for job in jobs))
