"""with_clickhouse.py JOB COLUMNS INPUT OUTPUT: does a job with ClickHouse (chdb), and prints its seconds.

JOB is a name in `clickhouse_jobs.py`, or a query of the table `input`. COLUMNS are names, each with a type after a
blank unless TYPES has the right one; with none, ClickHouse finds them. Extensions give the formats and compression.
"""

import os
import re
import sys
import time

from chdb.session import Session

from peers.clickhouse_jobs import JOBS

TYPES = {"ts": "Int64", "id": "Int32", "state": "Int32", "price": "Float64", "qty": "Int32", "time": "DateTime"}
TYPES |= {"x": "Float64"}
CORES = len(os.sched_getaffinity(0))

SETTINGS = {
    "max_threads": CORES,
    "max_parsing_threads": CORES,
    "parallelize_output_from_storages": 0,  # keeps the rows in order; they are still parsed and printed in parallel
    "input_format_parquet_preserve_order": 1,
    "format_csv_null_representation": "''",
}


def table(path: str, columns: str = "") -> str:
    form = "CSVWithNames" if ".csv" in os.path.basename(path) or path == "/dev/stdin" else "auto"
    typed = [name if " " in name else f"{name} {TYPES.get(name, 'String')}" for name in columns.split(",") if name]
    arguments = [path, form, ",".join(typed) or "auto"]
    return "file({})".format(", ".join("'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'" for text in arguments))


if __name__ == "__main__":
    job, columns, source, output = sys.argv[1:]
    session = Session()
    session.query("set " + ", ".join(f"{name} = {value}" for name, value in SETTINGS.items()))
    session.query("select sum(number) over () from numbers(1)")  # loads its functions, and starts its threads
    query = f"with input as (select * from {table(source, columns)}) select * from ({JOBS.get(job, job)})"
    start = time.perf_counter()
    session.query(f"insert into function {table(output)} {query}")
    print(time.perf_counter() - start)
