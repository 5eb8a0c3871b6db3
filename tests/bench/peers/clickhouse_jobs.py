"""The jobs in ClickHouse's SQL.

A window with no `order by` streams in the order of the file. Runs are quicker as arrays, which hold whole columns.
"""

from jobs import LISTS


def before(column: str, window: str = "") -> str:
    return f"lagInFrame(toNullable({column})) over ({window} rows 1 preceding)"


def after(column: str, window: str = "") -> str:
    return f"leadInFrame(toNullable({column})) over ({window} rows between current row and 1 following)"


GROUP = "partition by id order by place"
GROUPED = "select * except place, {} from (select *, row_number() over () as place from input) order by place"

RUNS = """
    select states[1] as state, length(states) as length, arraySum(qtys) as qty_sum, arrayMax(prices) as price_max
    from (select groupArray(state) as all_states, groupArray(qty) as all_qtys, groupArray(price) as all_prices,
                 arrayMap((a, b) -> a != b, all_states, arrayShiftRight(all_states, 1)) as heads from input)
    array join arraySplit((_, head) -> head, all_states, heads) as states,
               arraySplit((_, head) -> head, all_qtys, heads) as qtys,
               arraySplit((_, head) -> head, all_prices, heads) as prices"""

RUN_LENGTHS = """
    select length(states) as length, states[1] as state from (select groupArray(state) as all_states from input)
    array join arraySplit((a, b) -> a != b, all_states, arrayShiftRight(all_states, 1)) as states"""

TIMES = {
    "web-log": "parseDateTime(stamp, '%d/%b/%Y:%H:%i:%S %z', 'UTC')",
    "unpadded": "parseDateTimeInJodaSyntax(stamp, 'M/d/yyyy h:mm:ss a', 'UTC')",
    "iso": "toDateTime(stamp, 'UTC')",
    "iso-fraction": "toDateTime64(stamp, 6, 'UTC')",
}
TIME_DIFF = f"select * except t, t - {before('t')} as stamp_diff from (select *, {{}} as t from input)"

JOBS = {
    **{listed.job.name: "select * from input where " + listed.condition("'") for listed in LISTS},
    **{f"{name}-diff": TIME_DIFF.format(times) for name, times in TIMES.items()},
    "float-diff": f"select *, x - {before('x')} as x_diff from input",
    "integer-diff": f"select *, ts - {before('ts')} as ts_diff from input",
    "decimal-diff": f"select *, price - {before('price')} as price_diff from input",
    "grouped-diff": GROUPED.format(f"price - {before('price', GROUP)} as price_diff"),
    "grouped-next": GROUPED.format(f"{after('ts', GROUP)} - ts as wait"),
    "grouped-sum": GROUPED.format(f"sum(qty) over ({GROUP} rows unbounded preceding) as qty_scan"),
    "grouped-median": "select id, count(), quantileExactInclusive(0.5)(toFloat64(price)) from input group by id",
    "grouped-totals": "select id, count(), sum(qty), max(price) from input group by id",
    "flags": f"""
        select *, ifNull(state != {before("state")}, 1) as head, ifNull(state != {after("state")}, 1) as tail
        from input""",
    "runs": RUNS,
    "run-lengths": RUN_LENGTHS,
    "convert": "select * from input",
    "filter": "select * from input where price > 900",
}
