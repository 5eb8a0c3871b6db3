"""Compares rolling aggregates with pandas, at widths on both sides of each point where a back end changes its method."""

import subprocess

import numpy as np
import pandas as pd

ROWS = 12_000
WIDTHS = (1, 3, 4, 5, 6, 8, 9, 10, 15, 16, 32, 33, 65, 100, 384, 385, 1000, 3000)
SPANS = (1, 20, 2000)
AGGREGATES = ("sum", "mean", "max", "std", "median")


def make_series():
    random = np.random.default_rng(1)
    values = random.integers(-8000, 8000, ROWS) / 8
    values[random.random(ROWS) < 0.01] = np.nan
    values[5000:5200] = np.nan
    return pd.DataFrame({"g": random.integers(0, 3, ROWS), "t": np.cumsum(random.integers(0, 3, ROWS)), "x": values})


def expected(group, aggregate, size, by_time):
    values = pd.Series(group.x.to_numpy(), pd.to_datetime(group.t, unit="s"))
    results = getattr(values.rolling(f"{size}s" if by_time else size, min_periods=1), aggregate)().to_numpy(copy=True)
    if not by_time:
        results[: size - 1] = np.nan
    return pd.Series(results, group.index)


def check(series, options):
    windows = [(name, size, by_time) for name in AGGREGATES for by_time in (0, 1) for size in (WIDTHS, SPANS)[by_time]]
    lets = [f"--let=w{i}=rolling_{name}(x, {size}{', t' * by_time})" for i, (name, size, by_time) in enumerate(windows)]
    subprocess.run(["seam", "eval", *lets, *options, "--only", "series.npy", "-o", "windows.npy"], check=True)
    results = np.load("windows.npy")
    groups = [group for _, group in series.groupby("g")] if "--by" in options else [series]
    for i, window in enumerate(windows):
        wanted = pd.concat([expected(group, *window) for group in groups]).sort_index()
        # pandas subtracts the values that leave a window, so its deviations drift a little.
        tolerance = 1e-2 if window[0] == "std" else 1e-9
        np.testing.assert_allclose(results[f"w{i}"], wanted, 1e-9, tolerance, err_msg=f"{window} {options}")


series = make_series()
np.save("series.npy", series.to_records(index=False))
check(series, [])
check(series, ["--by", "g", "--batch-rows", "2500"])
