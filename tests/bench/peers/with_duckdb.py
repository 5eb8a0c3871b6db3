"""with_duckdb.py JOB COLUMNS INPUT OUTPUT: does a job on CSV or Parquet with DuckDB, and prints its seconds.

A window with an empty `over ()` streams in the order of the file, so only groups and runs need a sort to restore it.
"""

import os
import sys
import time
from pathlib import Path

import duckdb
from jobs import GRID_STEP, LISTS, QUOTES_FILE, TIME_FORMS, TimeForm, Window

TYPES = {"ts": "bigint", "id": "integer", "state": "integer", "price": "decimal(18, 2)", "qty": "integer"}
TYPES |= {"time": "timestamp", "x": "double"}
CSV_OUTPUT = "csv, timestampformat '%Y-%m-%dT%H:%M:%S'"

RUNS = """
    with heads as (select *, (state is distinct from lag(state) over ())::integer as head from input),
         numbered as (select *, sum(head) over (rows unbounded preceding)::bigint as run from heads)
    select {} from numbered group by run order by run"""

ASOF = """
    select input.*, bid as "q.bid", price - bid as "over"
    from input asof left join read_csv($quotes, auto_detect = false, header = true,
                                       columns = {{ts: 'bigint', id: 'integer', bid: 'decimal(18, 2)'}}) as q
    on {} input.ts >= q.ts order by input.ts"""

EVERY = """
    from (select unnest(generate_series(min({0}), max({0}), {1})) as {0} from input) left join input using ({0})
    order by {0}"""


def time_diff(form: TimeForm) -> str:
    times = f"strptime(stamp, '{form.read}')" if form.read else "stamp::timestamp"
    return f"""
        select * exclude micros, (micros - lag(micros) over ()) {"/" if "%f" in form.written else "//"} 1000000 as stamp_diff
        from (select *, epoch_us({times}) as micros from input)"""


JOBS = {
    **{listed.job.name: "select * from input where " + listed.condition("'") for listed in LISTS},
    **{form.job.name: time_diff(form) for form in TIME_FORMS},
    "float-diff": "select *, x - lag(x) over () as x_diff from input",
    "integer-diff": "select *, ts - lag(ts) over () as ts_diff from input",
    "decimal-diff": "select *, price - lag(price) over () as price_diff from input",
    "grouped-diff": """
        select * exclude place, price - lag(price) over (partition by id order by place) as price_diff
        from (select *, row_number() over () as place from input) order by place""",
    "grouped-next": """
        select * exclude place, lead(ts) over (partition by id order by place) - ts as wait
        from (select *, row_number() over () as place from input) order by place""",
    "grouped-sum": """
        select * exclude place, sum(qty) over (partition by id order by place) as qty_scan
        from (select *, row_number() over () as place from input) order by place""",
    "grouped-median": "select id, count(*), median(price::double) from input group by id",
    "grouped-totals": "select id, count(*), sum(qty), max(price) from input group by id",
    "flags": """
        select *, (state is distinct from lag(state) over ())::tinyint as head,
                  (state is distinct from lead(state) over ())::tinyint as tail from input""",
    "runs": RUNS.format("any_value(state) as state, count(*) as length, sum(qty) as qty_sum, max(price) as price_max"),
    "run-lengths": RUNS.format("count(*) as length, any_value(state) as state"),
    "convert": "select * from input",
    "asof": ASOF.format(""),
    "asof-grouped": ASOF.format("input.id = q.id and"),
    "every-ts": EVERY.format("ts", GRID_STEP),
    "every-time": EVERY.format("time", f"interval {GRID_STEP} seconds"),
    "filter": "select * from input where price > 900",
}


def rolling(window: Window) -> str:
    function = {"mean": "avg", "std": "stddev_samp", "max": "max"}[window.aggregate]
    extent = f"range {window.span - 1}" if window.by_time else f"rows {window.width - 1}"
    order = "order by ts" * (window.by_time or window.grouped)
    value = f"{function}(price) over frame"
    if not window.by_time:
        value = f"case when count(*) over frame = {window.width} then {value} end"
    frame = f"{'partition by id' * window.grouped} {order} {extent} preceding"
    return f"select *, {value} as result from input window frame as ({frame}) {order}"


if __name__ == "__main__":
    job, columns, source, output = sys.argv[1:]
    schema = {name.split()[0]: TYPES.get(name, "varchar") for name in columns.split(",") if name}
    database = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
    database.execute("set enable_progress_bar = false")
    database.execute("set asof_loop_join_threshold = 0")  # else it takes a CSV file for a small table, and nests loops
    reading, writing = f"read_csv($source, auto_detect = false, header = true, columns = {schema})", CSV_OUTPUT
    if output.endswith(".parquet"):
        reading, writing = f"read_{source.rpartition('.')[2]}($source)", "parquet"
    elif output.endswith(".jsonl"):
        reading, writing = f"read_ndjson($source, columns = {schema})", "json"
    query = f"""
        copy (with input as (from {reading})
              from ({JOBS.get(job) or rolling(Window.named(job))})) to $output (format {writing})"""
    quotes = {"quotes": str(Path(source).with_name(QUOTES_FILE))} if job.startswith("asof") else {}
    start = time.perf_counter()
    database.execute(query, {"source": source, "output": output} | quotes)
    print(time.perf_counter() - start)
