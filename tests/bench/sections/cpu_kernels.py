"""The CPU's kernels on one thread: beside memcpy out of cache, and beside NumPy in cache."""

import statistics
import time

import numpy as np
import peers
from inputs import NUMPY_TYPES
from machine import on_cores
from peers import array_kernels
from report import figure, share
from seam_bench import bench

LARGE_BYTES = 1 << 30
CACHED_BYTES = 256 << 10  # about one batch of a command
CACHED_REPEATS = 201
KINDS = ["u8", "i16", "i32", "i64", "f32", "f64"]
RECORDS = {"record24": "t:i64,x:f64,y:f64", "record64": "v:f64[8]"}


def median_seconds(action):
    times = []
    for _ in range(CACHED_REPEATS):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_cache(space, primitive, kind, arguments):
    values = array_kernels.sample(NUMPY_TYPES[kind])
    array_kernels.check(space.seam, np, primitive, kind, values)
    action, _ = array_kernels.prepare(np, primitive, np.resize(values, CACHED_BYTES // values.itemsize))
    arguments = [*arguments, "--size", CACHED_BYTES, "--repeat", CACHED_REPEATS]
    turns = [(bench(space, arguments)["seconds"], median_seconds(action)) for _ in range(space.options.repeat)]
    ours, theirs = (statistics.median(seconds) * 1e6 for seconds in zip(*turns))
    return {
        "In cache, µs": figure(ours, "{:.1f}"),
        "NumPy, µs": figure(theirs, "{:.1f}"),
        "NumPy / seam": figure(theirs / ours).held_to("≥", 1),
    }


def beside_memcpy_and_numpy(space):
    has_numpy, size = peers.available(space, ["NumPy"]), space.scaled(LARGE_BYTES)

    def row(primitive, name, types):
        arguments = [primitive, "-t", types, "--backend", "cpu"]
        with on_cores(1):
            large = bench(space, [*arguments, "--size", size, "--repeat", min(space.options.repeat, 3)])
            cached = in_cache(space, primitive, name, arguments) if has_numpy and name in KINDS else {}
        return cached | {
            "GB/s": figure(large["gb_per_s"], "{:.1f}"),
            "memcpy GB/s": figure(large["copy_gb_per_s"], "{:.1f}"),
            "Share of memcpy": share(large["share_of_copy"], 0.85),
        }

    title = f"CPU kernels on one thread, on {size / 2**20:,.0f} MiB and on {CACHED_BYTES >> 10} KiB"
    headings = ["Case", "GB/s", "memcpy GB/s", "Share of memcpy", "In cache, µs", "NumPy, µs", "NumPy / seam"]
    table = space.report.table("cpu-kernels", title, headings)
    for primitive in array_kernels.PRIMITIVES:
        for name, types in ({kind: f"v:{kind}" for kind in KINDS} | RECORDS).items():
            if space.wants(case := f"{primitive}/{name}"):
                table.add(case, row, primitive, name, types)
    if has_numpy:
        space.report.say("For flags, NumPy writes one column, which serves as both heads and tails; seam writes two.")
