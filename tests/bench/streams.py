"""The memory and time of whole commands on long inputs."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import has_gpu, median_seconds, peak_memory, print_table


def csv_rows(count):
    random = np.random.default_rng(1)
    prices = random.integers(100, 100_000, count)
    return "".join(f"s{row // 50 % 1000},{1_700_000_000 + row},{price / 100:.2f}\n" for row, price in enumerate(prices))


def pipe_memory(options):
    seam = options.seam

    def row(name, header, block, arguments):
        command = [seam, *arguments.split(), "--backend", "cpu", "--threads", "2"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            process.stdin.write(header)
            for _ in range(-(-(10**10) // len(block))):
                process.stdin.write(block)
            process.stdin.flush()
            peak = peak_memory(process)
        if process.returncode:
            sys.exit(f"{command} failed")
        return [name, f"{peak:.1f}", f"{time.perf_counter() - start:.1f}"]

    jobs = [
        ("binary `diff`", b"", np.random.default_rng(1).bytes(1 << 22), "diff --from bin -t v:i32 --to bin"),
        ("CSV `diff -k`", b"symbol,t,price\n", csv_rows(200_000).encode(), "diff -k symbol -f price"),
    ]
    print_table("A 10 GB pipe on 2 threads", ["Job", "Peak MiB", "Seconds"], (row(*job) for job in jobs))


def whole_process(options):
    seam = options.seam
    backends = ["cpu", "cuda"] if has_gpu(seam) else ["cpu"]

    def seconds(command):
        return f"{median_seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), 3):.3f}"

    def rows(folder):
        jobs = [
            ("in.bin", b"", np.random.default_rng(1).bytes(10**7), "diff -t v:i32 --only --to bin"),
            ("in.csv", b"symbol,t,price\n", csv_rows(500_000).encode(), "diff -k symbol -f price"),
        ]
        for name, header, block, arguments in jobs:
            for size in (10**7, 4 * 10**9):
                path = folder / name
                with path.open("wb") as file:
                    file.writelines([header, *[block] * max(size // len(block), 1)])
                ours = [seconds([seam, *arguments.split(), "--backend", backend, path]) for backend in backends]
                yield [f"`{arguments} {name}`", f"{path.stat().st_size / 1e6:,.0f}", seconds(["cat", path]), *ours]
                path.unlink()

    with tempfile.TemporaryDirectory() as folder:
        title = f"Whole process on {len(os.sched_getaffinity(0))} cores, seconds"
        print_table(title, ["Command", "MB", "cat", *backends], rows(Path(folder)))
