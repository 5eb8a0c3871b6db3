"""Expressions, each with its text for seam and its meaning: a value for each record of one group."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import groupby, pairwise

from .. import arithmetic
from ..oracle.folds import sum_type
from ..scalars import BOOL, F64, I64, UNTYPED, Type, is_nan
from ..times import SECOND, Time
from ..values import FAILS, UNSPECIFIED
from . import totals
from .estimates import (
    ROUNDING,
    calculate,
    centre,
    compare,
    estimate,
    is_gap,
    is_infinite,
    slack_as_f64,
    without_failures,
)

TOTALS = {
    "sum": totals.Sum,
    "prod": totals.Product,
    "min": totals.Least,
    "max": totals.Greatest,
    "mean": totals.Mean,
    "count": totals.Total,
    "var": totals.Variance,
    "std": totals.Deviation,
    "median": totals.Quantile,
    "quantile": totals.Quantile,
    "argmin": totals.RowOfLeast,
    "argmax": totals.RowOfGreatest,
}
ENDS = {"first": 0, "last": -1}
MEAN_TIME_SLACK = 2e-6  # seconds: it is given to the microsecond, and goes through an f64


@dataclass(frozen=True)
class Scope:
    """The records of one group, and where their runs start."""

    columns: dict[str, list]
    starts: list[int]  # for each record, the first of its run
    crosses: bool  # whether prev and next reach into other runs
    first: int = 0  # 1 if record 0 is that of --before, which is only a neighbour
    left_out: frozenset[int] = frozenset()  # by --while
    element: int = 0  # of arrays

    def runs(self):
        """The records that aggregates cover, as a list for each run."""
        rows = (row for row in range(self.first, len(self.starts)) if row not in self.left_out)
        return [list(run) for _, run in groupby(rows, self.starts.__getitem__)]

    def blank(self):
        """Results, before those of the runs are filled in."""
        return [UNSPECIFIED if row in self.left_out else None for row in range(len(self.starts))]


@dataclass(frozen=True)
class Formula:
    words: str
    compute: Callable[[Scope], list]
    type: Type
    sort: str = "number"  # or time, text or flag
    width: int = 0  # of an array

    def operand(self, scope):
        return without_failures(self.compute(scope))

    def named(self, name):
        return replace(self, words=name)


@dataclass(frozen=True)
class Span:
    """A window by time, or a half-life."""

    words: str
    length: Fraction  # in seconds, or in the unit of a plain number
    time: Formula

    def times(self, scope):
        values = self.time.operand(scope)
        return [Fraction(value.nanoseconds, SECOND) if type(value) is Time else value for value in values]


def _call(name, arguments, compute, type_, sort="number"):
    words = ", ".join(str(getattr(argument, "words", argument)) for argument in arguments)
    return Formula(f"{name}({words})", compute, type_, sort, max(getattr(x, "width", 0) for x in arguments))


def field(name, type_, sort="number", width=0):
    return Formula(name, lambda scope: scope.columns[f"{name}[{scope.element}]" if width else name], type_, sort, width)


def constant(value):
    """An integer, or a float that every type holds."""
    return Formula(str(value), lambda scope: [value] * len(scope.starts), I64 if isinstance(value, int) else F64)


def _pairwise(op, a, b, function, type_, sort):
    def compute(scope):
        return list(map(function, a.operand(scope), b.operand(scope)))

    return Formula(f"({a.words} {op} {b.words})", compute, type_, sort, max(a.width, b.width))


def calculation(op, a, b):
    type_ = F64 if op == "/" or a.type.is_float or b.type.is_float else UNTYPED if UNTYPED in (a.type, b.type) else I64
    if a.sort == "time":
        return _pairwise(op, a, b, _seconds_between, UNTYPED, "number")
    return _pairwise(op, a, b, partial(calculate, op, type_), type_, "number")


def _seconds_between(a, b):
    return UNSPECIFIED if UNSPECIFIED in (a, b) else a and b and arithmetic.seconds_between(a, b)


def comparison(op, a, b):
    return _pairwise(op, a, b, partial(compare, op), BOOL, "flag")


def only_if(condition, x):
    def compute(scope):
        pairs = zip(condition.operand(scope), x.operand(scope), strict=True)
        return [UNSPECIFIED if holds is UNSPECIFIED else value if holds else None for holds, value in pairs]

    return _call("if", (condition, x, "null"), compute, x.type, x.sort)


def _shifted(values, scope, distance, crosses):
    starts, others = scope.starts, range(-distance, len(values) - distance)
    return [
        values[other] if 0 <= other < len(values) and (crosses or starts[other] == starts[row]) else None
        for row, other in enumerate(others)
    ]


def neighbour(x, distance):
    """prev, or next for a distance below 0."""

    def compute(scope):
        return _shifted(x.operand(scope), scope, distance, scope.crosses)

    return _call("prev" if distance > 0 else "next", (x, abs(distance)), compute, x.type, x.sort)


def _within_runs(values, scope):
    return [UNSPECIFIED if row in scope.left_out else value for row, value in enumerate(values)]


def delta(x, distance):
    earlier = replace(x, compute=lambda scope: _within_runs(_shifted(x.operand(scope), scope, distance, False), scope))
    difference = calculation("-", x, earlier)
    return _call("delta", (x, distance)[: 1 + (distance > 1)], difference.compute, difference.type)


def keys_of(formulas, scope):
    """For each record, a tuple that is equal where keys are."""
    columns = (["nan" if is_nan(value) else value for value in x.operand(scope)] for x in formulas)
    return list(zip(*columns, strict=True))


def changed(*fields):
    def compute(scope):
        keys = keys_of(fields, scope)
        pairs = zip(keys, _shifted(keys, scope, 1, False), strict=True)
        return _within_runs([earlier and int(key != earlier) for key, earlier in pairs], scope)

    return _call("changed", fields, compute, BOOL, "flag")


def filled(name, x):
    """ffill or bfill. A gap with no value before it, or after it, stays as it is."""

    def compute(scope):
        values, results = x.operand(scope), scope.blank()
        for run in scope.runs():
            latest = None
            for row in run if name == "ffill" else reversed(run):
                latest = latest if is_gap(values[row]) else values[row]
                results[row] = values[row] if latest is None else latest
        return results

    return _call(name, (x,), compute, x.type, x.sort)


def _in_order(run, times, results):
    """The run's records, up to one whose time is missing or falls. That record fails."""
    for row in run:
        if times and (is_gap(times[row]) or (row > run[0] and times[row] < times[row - 1])):
            results[row] = FAILS
            return
        yield row


def _on_line(start, end, share):
    """The value that lies `share` of the way from `start` to `end`."""
    if UNSPECIFIED in (start, end) or is_infinite(start) or is_infinite(end):
        return UNSPECIFIED
    low, high = Fraction(centre(start)), Fraction(centre(end))
    slack = slack_as_f64(start) + slack_as_f64(end) + 8 * ROUNDING * float(abs(low) + abs(high))
    return estimate(low + share * (high - low), slack)


def interp(x, time):
    type_ = UNTYPED if x.type is UNTYPED else F64

    def compute(scope):
        values, results, times = x.operand(scope), scope.blank(), Span("", Fraction(0), time).times(scope)
        for run in scope.runs():
            known = [row for row in run if not is_gap(values[row])]
            for row in known:
                is_kept = type_ is UNTYPED or type(values[row]) is not int
                results[row] = values[row] if is_kept else float(values[row])
            for start, end in pairwise(known):
                for row in range(start + 1, end):
                    elapsed, span = (Fraction(times[other]) - Fraction(times[start]) for other in (row, end))
                    results[row] = _on_line(values[start], values[end], elapsed and elapsed / span)
            if any(values[row] is UNSPECIFIED for row in known):  # it may be a gap
                results[run[0] : run[-1] + 1] = [UNSPECIFIED] * len(run)
        return results

    return _call("interp", (x, time), compute, type_)


def ewma(x, weight):
    """`weight` is alpha as text, or a Span."""
    is_timed = isinstance(weight, Span)

    def compute(scope):
        values, results, times = x.operand(scope), scope.blank(), is_timed and weight.times(scope)
        kept = None if is_timed else totals.precise(1 - Fraction(weight))
        for run in scope.runs():
            average, latest = totals.MovingAverage(), None
            for row in _in_order(run, times, results):
                if not is_gap(values[row]):
                    if is_timed and latest is not None:
                        kept = 0.5 ** totals.precise(Fraction(times[row] - times[latest]) / weight.length)
                    average.add(values[row], kept)
                    latest = row
                results[row] = average.result()
        return results

    return _call("ewma", (x, weight, weight.time) if is_timed else (x, weight), compute, F64)


def _windows(total, values, run, extent, times, results):
    """Slides a window through one run. `extent` is a number of records, a Span, or "cum"."""
    start = run[0]
    for row in _in_order(run, times, results):
        total.change(row, values[row], 1)
        while extent != "cum" and (times[start] <= times[row] - extent.length if times else start <= row - extent):
            total.change(start, values[start], -1)
            start += 1
        if not isinstance(extent, int) or row - start + 1 == extent:
            results[row] = total.result()


def aggregate(name, extent, x, second=None):
    """`extent` is "run", "cum", a number of records or a Span. `second` is a quantile's p as text, or argmin's y."""
    is_timed, picks = isinstance(extent, Span), name.startswith("arg")

    def compute(scope):
        values, results, times = x.operand(scope), scope.blank(), is_timed and extent.times(scope)
        for run in scope.runs():
            total = TOTALS.get(name, totals.Total)(x.type, *[Fraction(second)] if name == "quantile" else ())
            if extent != "run":
                _windows(total, values, run, extent, times, results)
                continue
            for row in run:
                total.change(row, values[row], 1)
            results[run[0] : run[-1] + 1] = [values[run[ENDS[name]]] if name in ENDS else total.result()] * len(run)
        if picks:
            picked = second.operand(scope)
            return [picked[row] if type(row) is int else row for row in results]
        return results

    prefix = {"run": "", "cum": "cum"}.get(extent, "rolling_")
    window = (extent, extent.time) if is_timed else (extent,) * isinstance(extent, int)
    copied = second if picks else x if name in ("min", "max", *ENDS) else None
    kind = (copied.type, copied.sort) if copied else ({"sum": sum_type(x.type), "count": I64}.get(name, F64),)
    return _call(prefix + name, (x, *[second] * (second is not None), *window), compute, *kind)


def time_since(name, extent, time):
    """The seconds from a mean or a median of times to the record's time, or to the run's last."""

    def seconds(scope):
        values = time.operand(scope)
        origin = next(filter(None, values), None)
        return [_seconds_between(value, origin) for value in values]

    elapsed = replace(time, compute=seconds, type=F64, sort="number")
    ends = aggregate("last", "run", elapsed) if extent == "run" else elapsed
    difference = calculation("-", ends, aggregate(name, extent, elapsed))

    def compute(scope):
        return [value and value._replace(slack=value.slack + MEAN_TIME_SLACK) for value in difference.compute(scope)]

    return replace(difference, compute=compute, type=UNTYPED)


def scanned(op, x):
    """The result of `scan -f x --op op`, which shows gaps where the running forms show the total so far."""
    running = filled("ffill", x) if op == "last" else aggregate({"add": "sum"}.get(op, op), "cum", x)

    def compute(scope):
        pairs = zip(x.operand(scope), running.compute(scope), strict=True)
        return [value if op != "last" and is_gap(value) else total for value, total in pairs]

    return replace(running, words=f"{x.words}_scan", compute=compute)


RUN_LENGTH = aggregate("count", "run", constant(1)).named("length")
