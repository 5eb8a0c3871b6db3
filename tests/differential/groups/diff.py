"""diff on binary records: every type under every operation, then the options that pick the neighbour."""

from itertools import product

from .. import binary_data, choices, scalars
from ..cases import Trial, case
from ..commands import DIFF_OPS, EDGES, Diff
from ..layouts import struct
from ..scalars import I64, SCALARS, U8, U64, char
from ..tables import BinaryTable

BEYOND_A_TILE = 4500
BEYOND_THE_INPUT = 100_000


def cases():
    for type_, op, mode in product(SCALARS, DIFF_OPS, ("exact", "wrap")):
        yield case(every_op, type_, op, mode)
    for lag, edge, side in product((1, 2, 33, BEYOND_A_TILE, BEYOND_THE_INPUT), EDGES, ("left", "right")):
        yield case(every_neighbour, lag, edge, side)
    for lag, side, scope in product((1, 2, 33), ("left", "right"), ("whole", "keyed")):
        yield case(before_and_after, lag, side, scope)
    for op, output in product(DIFF_OPS, ("bin", "csv")):
        yield case(replaced, op, output)
    for type_, op in product((I64, U64), ("sub", "add")):
        yield case(at_the_limit, type_, op)
        yield from (case(first_overflow, type_, op, side) for side in ("left", "right"))
    yield from (case(xor_of_text, length) for length in (1, 5, 8, 33))
    yield from (case(any_options, number) for number in range(40))


def every_op(rng, type_, op, mode):
    command = Diff(op=op, wrap=mode == "wrap", right=rng.chance(0.3), binary=rng.chance(0.6), only=rng.chance(0.7))
    return choices.binary_trials(rng, struct(x=type_), command, vary_output=False)


def every_neighbour(rng, lag, edge, side):
    layout = struct(k=U8, x=rng.choice(SCALARS))
    command = choices.diff_for(rng, layout, fields=("x",), lag=lag, edge=edge, right=side == "right")
    sizes = (0, 1, 300) if lag == BEYOND_THE_INPUT else (lag - 1, lag, lag + 1, 2 * lag + 300)
    return choices.binary_trials(rng, layout, command, sizes=sizes)


def before_and_after(rng, lag, side, scope):
    layout = struct(k=binary_data.random_type(rng), x=rng.choice(SCALARS), y=rng.choice(SCALARS))
    keys = ("k",) if scope == "keyed" else ()
    command = choices.diff_for(rng, layout, fields=("x", "y"), keys=keys, lag=lag, right=side == "right")
    sizes = (0, 1, lag - 1, lag, lag, lag + 1, 100, 100)
    return choices.binary_trials(rng, layout, command, ends=("after" if command.right else "before",), sizes=sizes)


def replaced(rng, op, output):
    layout = binary_data.random_layout(rng, _every_type(rng).fields)
    fields = ("f64",) if op in ("ratio", "pct") and output == "bin" else ()
    command = Diff(fields=fields, op=op, replace=True, right=rng.chance(0.3), binary=output == "bin")
    yield from choices.binary_trials(rng, layout, command, vary_output=False)
    yield from choices.binary_trials(rng, layout, command, vary_output=False, sizes=(50,), files=3, limit=20)


def at_the_limit(rng, type_, op):
    """Every pair of values near the limits, alone in a file, since the first overflow ends a run."""
    limits = (I64.lowest, I64.lowest + 1, -1, 0, 1, I64.highest - 1, I64.highest, I64.highest + 1, U64.highest)
    command = Diff(op=op, edge="zero", only=True)
    for pair in product([value for value in limits if type_.lowest <= value <= type_.highest], repeat=2):
        yield Trial.of(command, BinaryTable.of(struct(x=type_), scalars.encode(type_, pair), [2], [b""]))


def first_overflow(rng, type_, op, side):
    """A few overflows far apart and in two fields, so that workers meet them out of order."""
    layout = binary_data.random_layout(rng, struct(k=U8, x=type_, y=type_).fields)
    command = Diff(fields=("x", "y"), keys=rng.choice(((), ("k",))), op=op, right=side == "right", binary=True)
    for rows in (100, 1000, 6000):
        yield from choices.binary_trials(rng, layout, command, vary_output=False, sizes=(rows,), wide_rate=15 / rows)


def xor_of_text(rng, length):
    layout = struct(n=U8, tag=char(length))
    command = choices.diff_for(rng, layout, fields=("tag",), op="xor", binary=True)
    return choices.binary_trials(rng, layout, command, ends=choices.random_ends(rng))


def any_options(rng, _number):
    layout = _every_type(rng)
    fields = rng.choice(((), choices.field_names(rng, layout.leaves, at_most=5)))
    command = choices.diff_for(rng, layout, fields=fields)
    return choices.binary_trials(rng, layout, command, ends=choices.random_ends(rng))


def _every_type(rng):
    return struct(**{type_.name: type_ for type_ in rng.shuffled(SCALARS)})
