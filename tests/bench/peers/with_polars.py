"""with_polars.py JOB COLUMNS INPUT OUTPUT: does a job with Polars, and prints its seconds.

CSV and Parquet go through its streaming engine. COLUMNS with types mean binary records, which NumPy maps for it.
"""

import functools
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from inputs import dtype_of
from jobs import GRID_STEP, LISTS, QUOTES_FILE, TIME_FORMS, Listed, TimeForm, Window

TYPES = {"ts": pl.Int64, "id": pl.Int32, "state": pl.Int32, "price": pl.Float64, "qty": pl.Int32}
TYPES |= {"time": pl.Datetime("ms"), "bid": pl.Float64, "x": pl.Float64}

ts, state, price, qty = map(pl.col, ["ts", "state", "price", "qty"])


def differs(shift):
    return state.ne_missing(state.shift(shift)).cast(pl.UInt8)


def runs(rows):
    groups = rows.with_columns(run=state.rle_id()).set_sorted("run").group_by("run", maintain_order=True)
    return groups.agg(state.first(), length=pl.len(), qty_sum=qty.sum(), price_max=price.max()).drop("run")


def time_diff(form: TimeForm, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Its cache of parsed times only slows it, since few of them repeat."""
    times = pl.col("stamp").str.to_datetime((form.read or form.written).replace(".%f", "%.f"), cache=False)
    return rows.with_columns(stamp_diff=times.diff().dt.total_seconds(fractional="%f" in form.written))


def in_list(listed: Listed, rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.filter(pl.col(listed.field).is_in(listed.items))


JOBS = {
    **{listed.job.name: functools.partial(in_list, listed) for listed in LISTS},
    **{form.job.name: functools.partial(time_diff, form) for form in TIME_FORMS},
    "float-diff": lambda rows: rows.with_columns(x_diff=pl.col("x").diff()),
    "integer-diff": lambda rows: rows.with_columns(ts_diff=ts.diff()),
    "decimal-diff": lambda rows: rows.with_columns(price_diff=price.diff()),
    "grouped-diff": lambda rows: rows.with_columns(price_diff=price.diff().over("id")),
    "grouped-next": lambda rows: rows.with_columns(wait=ts.shift(-1).over("id") - ts),
    "grouped-sum": lambda rows: rows.with_columns(qty_scan=qty.cum_sum().over("id")),
    "grouped-median": lambda rows: rows.group_by("id").agg(length=pl.len(), price_median=price.median()),
    "grouped-totals": lambda rows: rows.group_by("id").agg(length=pl.len(), qty_sum=qty.sum(), price_max=price.max()),
    "flags": lambda rows: rows.with_columns(head=differs(1), tail=differs(-1)),
    "runs": runs,
    "run-lengths": lambda rows: rows.select(state.rle()).unnest("state").rename({"len": "length", "value": "state"}),
    "convert": lambda rows: rows,
    "filter": lambda rows: rows.filter(price > 900),
}


def rolling(window: Window) -> pl.Expr:
    if window.aggregate == "ewma":
        result = price.ewm_mean(alpha=window.alpha, adjust=False)
    elif window.by_time:
        result = getattr(price, f"rolling_{window.aggregate}_by")(ts, f"{window.span}i")
    else:
        result = getattr(price, f"rolling_{window.aggregate}")(window.width)
    return result.over("id") if window.grouped else result


def results_of(job: str, rows: pl.LazyFrame) -> pl.LazyFrame:
    return JOBS[job](rows) if job in JOBS else rows.with_columns(result=rolling(Window.named(job)))


def as_of(rows: pl.LazyFrame, quotes_path: Path, by: str | None) -> pl.LazyFrame:
    quotes = pl.scan_csv(quotes_path, schema={name: TYPES[name] for name in ("ts", "id", "bid")})
    quotes = quotes.select(ts, *[by] * bool(by), pl.col("bid").alias("q.bid"))
    joined = rows.set_sorted("ts").join_asof(quotes.set_sorted("ts"), on="ts", by=by, check_sortedness=False)
    return joined.with_columns(over=price - pl.col("q.bid"))


def on_grid(rows: pl.LazyFrame, field: str) -> pl.LazyFrame:
    return rows.collect().upsample(field, every=f"{GRID_STEP}{'s' if field == 'time' else 'i'}").lazy()


def on_csv(job: str, columns: str, source: str, output: str) -> None:
    schema = {name.split()[0]: TYPES.get(name, pl.String) for name in columns.split(",")}
    if source.endswith(".jsonl"):
        JOBS[job](pl.scan_ndjson(source, schema=schema)).sink_ndjson(output, engine="streaming")
        return
    # It cannot scan a pipe, and reads one whole a little faster this way than from a file object.
    rows = pl.scan_csv(sys.stdin.buffer.read() if source == "/dev/stdin" else source, schema=schema)
    if job.startswith("asof"):
        results = as_of(rows, Path(source).with_name(QUOTES_FILE), "id" if job == "asof-grouped" else None)
    elif job.startswith("every-"):
        results = on_grid(rows, job.removeprefix("every-"))
    else:
        results = results_of(job, rows)
    results.sink_csv(output, engine="streaming", datetime_format="%Y-%m-%dT%H:%M:%S")


def to_parquet(job: str, _: str, source: str, output: str) -> None:
    rows = pl.scan_csv(source) if source.endswith(".csv") else pl.scan_parquet(source)
    results_of(job, rows).sink_parquet(output, engine="streaming")


def on_binary(job: str, types: str, source: str, output: str) -> None:
    records, result = np.memmap(source, dtype_of(types), "r"), rolling(Window.named(job))
    rows = pl.DataFrame({name: np.ascontiguousarray(records[name]) for name in set(result.meta.root_names())})
    rows.select(result).to_series().to_numpy().tofile(output)


if __name__ == "__main__":
    pl.LazyFrame({"v": [1]}).select(pl.col("v").diff()).collect(engine="streaming")  # starts its threads
    start = time.perf_counter()
    (to_parquet if sys.argv[4].endswith(".parquet") else on_binary if ":" in sys.argv[2] else on_csv)(*sys.argv[1:])
    print(time.perf_counter() - start)
