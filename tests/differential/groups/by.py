"""--by on every command that takes it, from one group to nearly one for each row."""

from dataclasses import replace

import numpy as np

from .. import choices, shapes
from ..cases import case
from ..commands import AGGREGATES, SCAN_OPS, Diff, Eval, Flags, Match, Runs, Scan
from ..drafting import FORMS, Drafter, binary_shape, mixed_shape, shape_of
from ..expr.grammar import Grammar
from ..expr.syntax import parse
from ..layouts import is_under, struct
from ..oracle.grouping import without_by
from ..scalars import BF16, BOOL, F16, F32, F64, I8, I16, I32, I64, STRING, U8, U16, U32, U64, char, timestamp
from ..tables import BinaryTable
from .expressions import FAILING_OPTIONS, guarded_shape
from .runs import random_aggregates

SIZES = ((0, 1), (30, 3), (100, 2), (120, 12))  # rows, and roughly how many groups
BATCH_SIZES = (1, 2, 3, 5, 16, 33, None)
SEVERAL_TILES = 9_000

GROUP_KEYS = {
    "binary": (BOOL, U8, I16, U64, F16, F32, F64, char(3), char(33), (F32, 3), (U8, 17), struct(p=U8, q=F64)),
    "typed": (I32, BF16, F64, STRING, char(9), timestamp("ms")),
    "untyped": ("words", "small", "times"),
}
ARRAYS = ((U8, 17), (F32, 40), (I64, 16))

# Commands that carry something from row to row of a group: the form and kind of x, and the command.
_EVERY_AGGREGATE = tuple((function, "x") for function in AGGREGATES)
_ENDS = (("first", "x"), ("last", "x"), ("count", "x"))
_LOOKING_BACK = (("y", parse("prev(x, 3)")), ("z", parse("prev(prev(row()), 2)")))
CARRIERS = {
    "diff": ("binary", I32, Diff(fields=("x",), keys=("k",), binary=True)),
    "diff_lag": ("untyped", "decimals", Diff(fields=("x",), lag=33)),
    "diff_right": ("untyped", "decimals", Diff(fields=("x",), keys=("k",), lag=3, right=True)),
    "next_text": ("untyped", "words", Eval(lets=(("y", parse("next(x)")), ("z", parse("next(row(), 2)"))))),
    "heads": ("binary", U8, Flags(keys=("k",), run_id=True, binary=True)),
    "prev_text": ("untyped", "words", Eval(lets=_LOOKING_BACK)),
    "rising": ("binary", F32, Match(expression=parse("x > prev(x)"), filter=True, binary=True)),
    "runs": ("binary", F64, Runs(keys=("k",), aggregates=_EVERY_AGGREGATE, binary=True)),
    "runs_while": ("untyped", "decimals", Runs(while_=(parse("x > -2"),), aggregates=_EVERY_AGGREGATE)),
    "runs_text": ("untyped", "words", Runs(keys=("k",), aggregates=_ENDS)),
    "whole_groups": ("binary", char(9), Runs(aggregates=_ENDS)),
    "totals": ("binary", I16, Scan(fields=("x",), binary=True)),
    "totals_before": ("typed", F64, Scan(fields=("x",), keys=("k",), exclusive=True)),
    "fill_text": ("untyped", "words", Scan(fields=("x",), op="last")),
    "text_before": ("typed", STRING, Scan(fields=("x",), keys=("k",), op="last", exclusive=True)),
}


class OneRecord(Grammar):
    shifts = ()


def cases():
    for form, kinds in GROUP_KEYS.items():
        yield from (case(group_key, form, number) for number in range(len(kinds)))
    for name in COMMANDS:
        yield from (case(any_options, name, form, number) for form in FORMS for number in range(2))
    for name in CARRIERS:
        yield case(every_batch_size, name)
        yield case(several_tiles, name)
    yield from (case(array, use, *shape) for use in ("diff", "runs", "scan") for shape in ARRAYS)
    yield from (case(failing_option, name) for name in FAILING_OPTIONS if name != "where")


def interleaved(rng, shape, rows, groups, **options):
    """A table whose fields g and h jump between about `groups` values, while `k` has runs within each group."""
    table = shape.draw(rng, rows, mean_run=groups * rng.choice((0.5, 2, 10)), **options)
    in_runs = shape.draw(rng, rows, mean_run=max(rows / groups / 2, 1) if groups > 1 else 1e9)
    burst = rng.choice((1, 1, 1, 7, 1 + rows // 9))  # rows that stay together, so that a group may skip many batches
    order = np.argsort(rng.bulk.random(rows)[np.arange(rows) // burst], kind="stable")
    if isinstance(table, BinaryTable):
        for leaf in shape.layout.leaves:
            if is_under(leaf.name, "g") or leaf.name == "h":
                table.records[:, leaf.byte_offsets] = in_runs.records[order][:, leaf.byte_offsets]
    else:
        for column, source in zip(table.under("g", "h"), in_runs.under("g", "h"), strict=True):
            column.source_cells = [source.source_cells[row] for row in order]
    return shape.keep(rng, table, range(rows))


def _trials(rng, command, shape, sizes=SIZES, may_fail=True, **options):
    """The last size but one keeps the rows that fail in its second half."""
    for number, (rows, groups) in enumerate(sizes, 1):
        table = interleaved(rng, shape, rows, groups, **options)
        may_fail_from = rows // 2 if may_fail and number == len(sizes) - 1 else rows
        yield from shapes.trimmed_trial(rng, command, shape, table, may_fail_from)


def group_key(rng, form, number):
    """Equal keys often differ in their bytes."""
    shape = shape_of(rng, form, ("g",), g=GROUP_KEYS[form][number], x=I8)
    earlier = Eval(lets=(("earlier", parse("prev(row())")),), only=True)
    command = rng.choice((earlier, Runs(aggregates=(("sum", "x"),))))
    return _trials(rng, replace(command, by=("g",)), shape, ((200, 60),))


def any_options(rng, name, form, _number):
    drafter = Drafter(rng, mixed_shape(rng, form, keys=("k", "g", "h")), grammar=OneRecord)
    by = rng.choice((("g",), ("g",), ("h", "g"), ("p",), ("g", "p")))
    if "p" in by:
        drafter.let("p", depth=2)
    drafter.grammar = Grammar
    boundaries = {"keys": rng.choice(((), ("k",), ("k",), ("k", "g"))), "when": ()}
    if rng.chance(0.4):
        boundaries["when"] = drafter.conditions()
    command = replace(COMMANDS[name](rng, drafter, boundaries), by=by)
    # The options for the output are drawn for the command without --by that writes the same columns.
    plain = without_by(command, drafter.probe, drafter.scope)
    own = {option: value for option, value in vars(command).items() if value != getattr(plain, option)}
    return _trials(rng, replace(drafter.finish(plain, where_rate=0.4), **own), drafter.shape)


def diff(rng, drafter, boundaries):
    field = drafter.let("q", "number", 2) if rng.chance(0.3) else rng.choice("ax")
    op, replaces = rng.choice(("sub", "sub", "add", "max", "ratio")), field != "q" and rng.chance(0.3)
    options = {
        "op": op,
        "wrap": False,
        "right": rng.chance(0.4),
        "replace": replaces and op != "ratio",
        "binary": False,
    }
    return choices.random_diff(rng, fields=(field,), lag=rng.choice((1, 1, 2, 5)), **options, **boundaries)


def flags(rng, _drafter, boundaries):
    side = rng.choice(({}, {"heads": True}, {"tails": True}))
    return Flags(**side, filter=rng.chance(0.3), run_id=rng.chance(0.7), **boundaries)


def compare(rng, drafter, _boundaries):
    _let_previous(rng, drafter)
    return Match(expression=drafter.expression("condition"), filter=rng.chance(0.4))


def lets(rng, drafter, boundaries):
    _let_previous(rng, drafter)
    drafter.let("q")
    return Eval(**boundaries)


def _let_previous(rng, drafter):
    field = rng.choice("abxw")
    source = rng.choice(("prev({})", "prev({}, 2)", "prev(prev({}), 3)")).format(field)
    drafter.define("n", parse(source), drafter.sorts[field])


def runs(rng, drafter, boundaries):
    if rng.chance(0.4):
        drafter.let("q", depth=2)
    while_ = drafter.conditions() if rng.chance(0.4) else ()
    return Runs(while_=while_, aggregates=random_aggregates(rng, drafter) if rng.chance(0.8) else (), **boundaries)


def scan(rng, drafter, boundaries):
    field = drafter.let("q", "number", 2) if rng.chance(0.3) else rng.choice("ax")
    op, replaces = rng.choice(("add", "add", "min", "max", "last")), field != "q" and rng.chance(0.2)
    return Scan(fields=(field,), op=op, exclusive=rng.chance(0.4), replace=replaces, **boundaries)


COMMANDS = {build.__name__: build for build in (diff, flags, compare, lets, runs, scan)}


def _carrier(rng, name, by):
    form, kind, command = CARRIERS[name]
    shape = shape_of(rng, form, ("k", "g", "h"), k=U8, g=U32, h=U16, x=kind)
    if form != "binary":  # with gaps, for a carried value to outlast
        shape = replace(shape, plans=tuple(replace(x, missing_rate=0.4) if x.name == "x" else x for x in shape.plans))
    return replace(command, by=by), shape


def every_batch_size(rng, name):
    for trial in _trials(rng, *_carrier(rng, name, ("g",)), ((150, rng.choice((2, 4, 20))),)):
        yield replace(trial, batch_sizes=BATCH_SIZES)


def several_tiles(rng, name):
    """Groups that are longer than a tile, or many to a tile."""
    sizes = ((SEVERAL_TILES, rng.choice((1, 2, 3))), (SEVERAL_TILES // 3, rng.choice((40, 300))))
    for trial in _trials(rng, *_carrier(rng, name, ("g", "h")), sizes, may_fail=False, wild_rate=0.001):
        yield replace(trial, batch_sizes=(trial.rows, rng.randint(trial.rows // 20, trial.rows // 2)))


def array(rng, use, type_, count):
    shape = replace(binary_shape(rng, ("k", "g"), k=U8, g=U16, v=(type_, count)), wild_rates=(0, 0.002))
    options = {"by": ("g",), "keys": rng.choice(((), ("k",), ("k",))), "binary": True, "fill": 42}
    if use == "diff":
        command = Diff(fields=("v",), lag=rng.choice((1, 2)), wrap=True, **options)
    elif use == "runs":
        functions = ("sum", *rng.sample(AGGREGATES[1:], 2))
        command = Runs(aggregates=tuple((function, "v") for function in functions), **options)
    else:
        command = Scan(fields=("v",), op=rng.choice(("add", *SCAN_OPS)), exclusive=rng.chance(0.4), **options)
    return _trials(rng, command, shape, ((20_000 // count, rng.choice((2, 5, 20))),))


def failing_option(rng, name):
    """Many rows fail, in any group, so the first in the input is seldom the first in the order of the groups."""
    command, shape = FAILING_OPTIONS[name], guarded_shape(rng, rng.choice(FORMS))
    command = replace(command, by=("lane",), lets=(("lane", parse("row() * row() % 7")), *command.lets))
    for rows in (50, 200):
        yield from shapes.trimmed_trial(
            rng, command, shape, shape.draw(rng, rows, wild_rate=0.2), rng.randrange(rows // 2)
        )
