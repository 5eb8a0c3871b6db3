"""Timestamps in every unit and untyped times, through every command."""

from dataclasses import replace

from .. import choices, shapes, time_data
from ..cases import case
from ..commands import AGGREGATES, Convert, Eval
from ..csv_data import UNTYPED_NUMBERS
from ..drafting import FORMS, Drafter, key_kind, shape_of
from ..expr.syntax import parse
from ..scalars import TIMESTAMPS, U8
from . import expressions, runs, scan

SIZES = (1, 30, 200)
CLASSICS = (
    *("t - prev(t)", "t - prev(t) > 30m", "floor(t, 1d)", "ceil(t, 1h)", "t + 500ms", "t - 1d", "max(t, next(t))"),
    *('t >= "2024-03-01"', 't == "1970-01-01T01:00+01:00"', 't - "2024-03-01T00:00:00.5Z"', "coalesce(prev(t), t)"),
)
MIXED = ("a + b", "a - b", "a < b", "max(a, b)", "floor(a, 30m) * 2")
DIFFS = (
    {"op": "sub", "wrap": False},
    {"op": "sub"},
    {"op": "min"},
    {"op": "max"},
    {"op": "xor"},
    {"op": "add", "wrap": True},
)


def cases():
    for number, type_ in enumerate(TIMESTAMPS):
        form = FORMS[number % 2]
        yield from (case(converted, own, type_) for own in FORMS[:2])
        yield from (case(diff, own, type_) for own in FORMS[:2])
        yield from (case(build, form, type_) for build in (classics, aggregates, running))
    yield from (case(build, "untyped", "times") for build in (classics, aggregates))
    yield from (case(build, "untyped", "times", number) for build in (diff, running) for number in range(3))
    yield from (case(times_among_numbers, number) for number in range(len(MIXED)))
    for form in FORMS:
        yield from (case(random_lets, form, number) for number in range(4))
        yield from (case(build, form) for build in (random_compare, random_runs))


def converted(rng, form, type_):
    """From binary to text, or the other way."""
    shape = shape_of(rng, form, t=type_, n=U8)
    return shapes.trials(rng, Convert(binary=form != "binary", fill=42), shape, SIZES)


def diff(rng, form, kind, _number=0):
    shape = shape_of(rng, form, ("k",), k=key_kind(rng, form), t=kind)
    given = rng.choice(DIFFS + DIFFS[:1] * 3) if form != "untyped" else {"op": rng.choice(("sub", "sub", "min", "max"))}
    command = choices.random_diff(rng, fields=("t",), keys=rng.choice(((), ("k",))), **given)
    if form == "untyped":
        command = replace(command, wrap=False)
    if command.op in ("min", "max") and command.edge == "zero":
        command = replace(command, edge=None)
    command = shapes.with_output(rng, replace(command, binary=False), shapes.probe(rng, shape))
    return shapes.trials(rng, command, shape, SIZES, choices.random_ends(rng))


def classics(rng, form, kind):
    shape = shape_of(rng, form, t=kind)
    command = Eval(lets=tuple((f"y{n}", parse(source)) for n, source in enumerate(CLASSICS)), only=True)
    command = shapes.with_output(rng, command, Drafter(rng, shape).probe)
    return shapes.trials(rng, command, shape, (1, 100), choices.random_ends(rng))


def times_among_numbers(rng, number):
    """Each untyped cell is a time or a number by itself, and some pairs of the two are errors."""
    shape = shape_of(rng, "untyped", a="times", b="times")
    shape = replace(
        shape, plans=(*(replace(plan, draw=_times_and_numbers) for plan in shape.plans[:2]), shape.plans[2])
    )
    command = Eval(lets=(("y", parse(MIXED[number])),), only=True)
    yield from shapes.trials(rng, command, shape, (100,))
    yield from shapes.lone_failures(rng, command, shape, 20)


def _times_and_numbers(rng, type_, count):
    cells = time_data.untyped_cells(rng, type_, count) + UNTYPED_NUMBERS["decimals"](rng, type_, count)
    return rng.sample(cells, count)


def aggregates(rng, form, kind):
    return runs.every_aggregate(rng, form, kind, AGGREGATES[1:])


def running(rng, form, kind, _number=0):
    op = rng.choice(("min", "max", "last", *("add", "xor") * (form != "untyped")))
    return scan.one_field(rng, form, kind, op, wrap=op == "add")


def random_lets(rng, form, number):
    return expressions.lets(rng, form, number, times=True)


def random_compare(rng, form):
    return expressions.compare(rng, form, 0, times=True)


def random_runs(rng, form):
    return runs.any_options(rng, form, 0, times=True)
