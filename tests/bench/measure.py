"""Prints the figures of docs/performance.md as Markdown tables: measure.py SEAM [SECTION...]"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

RECORD_24 = "t:i64,x:f64,y:f64"
NUMPY_TYPES = {"u8": "u1", "i16": "i2", "i32": "i4", "i64": "i8", "f32": "f4", "f64": "f8"}


def print_table(title, headings, rows):
    print(f"\n## {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def bench(seam, *arguments):
    output = subprocess.check_output([seam, "bench", "--json", *arguments])
    return [json.loads(line) for line in output.splitlines()]


def has_gpu(seam):
    return b"cuda: device" in subprocess.check_output([seam, "info"])


def median_seconds(action, repeats):
    action()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def gpu_kernels(seam):
    def rows():
        for types in ("v:u8", "v:i16", "v:i32", "v:i64", "v:f16", "v:f32", RECORD_24, "v:f64[8]"):
            results = bench(seam, "--backend", "cuda", "--size", "1G", "-t", types)
            shares = [f"{result['share_of_copy']:.0%}" for result in results]
            yield [f"`{types}`", *shares, f"{results[0]['copy_gb_per_s']:,.0f}"]

    if has_gpu(seam):
        print_table("GPU kernels, share of device copy", ["Record", "diff", "flags", "compare", "Copy GB/s"], rows())


def random_records(dtype, size):
    records = np.zeros(size // dtype.itemsize, dtype)
    records[dtype.names[0]] = np.random.default_rng(1).integers(0, 200, len(records), dtype=np.uint8)
    return records


def kernel_seconds(seam, types, dtype, size, repeats):
    field = random_records(dtype, size)[dtype.names[0]]
    flags, constant = np.empty(len(field), bool), field.dtype.type(100)
    arguments = ["compare", "--backend", "cpu", "--size", str(len(field) * dtype.itemsize), "-t", types]
    return (
        lambda: bench(seam, *arguments, "--repeat", str(repeats))[0]["seconds"],
        lambda: median_seconds(lambda: np.less(field, constant, out=flags), repeats),
    )


def count_seconds(seam, types, dtype, path):
    random_records(dtype, 1 << 30).tofile(path)
    name = dtype.names[0]
    command = [seam, "compare", f"{name} < 100", "--count", "--backend", "cpu", "--threads", "1", "-t", types, path]

    def ours():
        return int(subprocess.check_output(command))

    def theirs():
        return np.count_nonzero(np.memmap(path, dtype, "r")[name] < dtype[0].type(100))

    if ours() != theirs():
        sys.exit(f"{command} and NumPy disagree")
    return lambda: median_seconds(ours, 1), lambda: median_seconds(theirs, 1)


def speed_ratio(ours, theirs):
    """They take turns, so that a busy moment cannot favour one."""
    return f"{statistics.median(theirs() / ours() for _ in range(5)):.2f}"


def cpu_compare(seam):
    def row(types, folder):
        fields = [field.split(":") for field in types.split(",")]
        dtype = np.dtype([(name, NUMPY_TYPES[kind]) for name, kind in fields])
        return [
            f"`{types}`",
            speed_ratio(*kernel_seconds(seam, types, dtype, 256 << 10, 1001)),
            speed_ratio(*kernel_seconds(seam, types, dtype, 128 << 20, 5)),
            speed_ratio(*count_seconds(seam, types, dtype, Path(folder) / "in.bin")),
        ]

    with tempfile.TemporaryDirectory() as folder:
        print_table(
            f"CPU compare on one thread: times as fast as NumPy {np.__version__}",
            ["Record", "Kernel, 256 KiB", "Kernel, 128 MiB", "Count in a 1 GiB file"],
            (row(types, folder) for types in [*(f"v:{kind}" for kind in NUMPY_TYPES), RECORD_24]),
        )


def csv_rows(count):
    random = np.random.default_rng(1)
    prices = random.integers(100, 100_000, count)
    return "".join(f"s{row // 50 % 1000},{1_700_000_000 + row},{price / 100:.2f}\n" for row, price in enumerate(prices))


def peak_memory(process):
    """In MiB. The kernel's own count for a child would include this Python, which it was forked from."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def pipe_memory(seam):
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


def whole_process(seam):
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


SECTIONS = {"gpu": gpu_kernels, "compare": cpu_compare, "memory": pipe_memory, "process": whole_process}

if __name__ == "__main__":
    for section in sys.argv[2:] or SECTIONS:
        SECTIONS[section](sys.argv[1])
