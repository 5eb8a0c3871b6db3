"""with_polars.py JOB COLUMNS INPUT OUTPUT: does a CSV job with Polars' streaming engine, and prints its seconds."""

import sys
import time

import polars as pl

TYPES = {"ts": pl.Int64, "id": pl.Int32, "state": pl.Int32, "price": pl.Float64, "qty": pl.Int32}

ts, state, price, qty = map(pl.col, ["ts", "state", "price", "qty"])


def differs(shift):
    return state.ne_missing(state.shift(shift)).cast(pl.UInt8)


def runs(rows):
    groups = rows.with_columns(run=state.rle_id()).set_sorted("run").group_by("run", maintain_order=True)
    return groups.agg(state.first(), length=pl.len(), qty_sum=qty.sum(), price_max=price.max()).drop("run")


JOBS = {
    "integer-diff": lambda rows: rows.with_columns(ts_diff=ts.diff()),
    "decimal-diff": lambda rows: rows.with_columns(price_diff=price.diff()),
    "grouped-diff": lambda rows: rows.with_columns(price_diff=price.diff().over("id")),
    "flags": lambda rows: rows.with_columns(head=differs(1), tail=differs(-1)),
    "runs": runs,
    "run-lengths": lambda rows: rows.select(state.rle()).unnest("state").rename({"len": "length", "value": "state"}),
    "filter": lambda rows: rows.filter(price > 900),
}

if __name__ == "__main__":
    job, columns, source, output = sys.argv[1:]
    schema = {name: TYPES.get(name, pl.String) for name in columns.split(",")}
    pl.LazyFrame({"v": [1]}).select(pl.col("v").diff()).collect(engine="streaming")  # starts its threads
    start = time.perf_counter()
    # It cannot scan a pipe, and reads one whole a little faster this way than from a file object.
    rows = pl.scan_csv(sys.stdin.buffer.read() if source == "/dev/stdin" else source, schema=schema)
    JOBS[job](rows).sink_csv(output, engine="streaming")
    print(time.perf_counter() - start)
