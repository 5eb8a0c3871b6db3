"""A window in Polars on all cores, on values that are already in memory, as `seam bench` does it."""

import statistics
import time

import numpy as np
import polars as pl
from jobs import Window
from machine import ALL_CORES
from race import check_floats
from workspace import Workspace, run

from peers.with_polars import rolling

CHECKED_ROWS = 1 << 16


def sample(rows: int) -> np.ndarray:
    """Values like those that `seam bench` draws."""
    return np.random.default_rng(1).uniform(-512, 512, rows)


def in_parallel(window: Window, values: np.ndarray) -> pl.LazyFrame:
    """Gives each core a slice, with the rows before it that its windows reach."""
    rows, size, slices = pl.DataFrame({"price": values}), -(-len(values) // ALL_CORES), []
    for first in range(0, len(values), size):
        before = min(first, window.width - 1)
        slices.append(rows.slice(first - before, before + size).lazy().select(rolling(window).slice(before)))
    return pl.concat(slices, parallel=True)


def median_seconds(space: Workspace, window: Window, rows: int) -> float:
    """Fails unless Polars and seam agree on a sample."""
    values = sample(CHECKED_ROWS)
    command = [space.seam, "eval", "-e", window.expression, "-t", "price:f64", "--only", "--from", "bin", "--to", "bin"]
    ours = run([*command, "--backend", space.options.gpu_backend], input=values.tobytes()).stdout
    check_floats(np.frombuffer(ours), in_parallel(window, values).collect().to_series().to_numpy())
    query, times = in_parallel(window, sample(rows)), []
    while len(times) < space.options.repeat and sum(times) < space.options.seconds:
        start = time.perf_counter()
        query.collect(engine="in-memory")
        times.append(time.perf_counter() - start)
    return statistics.median(times)
