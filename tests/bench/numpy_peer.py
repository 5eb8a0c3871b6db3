"""compare on the CPU beside NumPy."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import NUMPY_TYPES, RECORD_24, bench, fields_of, median_seconds, print_table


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


def cpu_compare(options):
    seam = options.seam

    def row(types, folder):
        dtype = np.dtype(fields_of(types))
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
