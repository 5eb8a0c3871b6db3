"""Every command on CSV: declared and untyped columns, missing values, quotes, and several files."""

from dataclasses import replace
from itertools import product

from .. import binary_data, choices, csv_data
from ..cases import Trial, case
from ..commands import COMPARISONS, DIFF_OPS, Convert, Diff, Number
from ..csv_data import UNTYPED_NUMBERS, ColumnPlan, Dialect
from ..scalars import I32, SCALARS, STRING, UNTYPED, char

ID = ColumnPlan("id", UNTYPED, UNTYPED_NUMBERS["small"])  # never missing, so no row is blank
INTEGERS = ("small", "integers", "i64")
TEXT_TYPES = (STRING, UNTYPED, char(3), char(17))
CONSTANTS = ("0", "-3", "0.1", "2.50", "1e3", "1e-1", "9007199254740993", "18446744073709551615", "nan", "-inf")


def cases():
    for type_ in SCALARS:
        yield from (case(typed_diff, type_, number) for number in range(3))
        yield case(typed_compare, type_)
    for kind, op in product(UNTYPED_NUMBERS, DIFF_OPS):
        if op != "xor" or kind in INTEGERS:
            yield case(untyped_diff, kind, op)
    for kind, op in product(("integers", "i64", "decimals"), ("sub", "add", "min", "pct")):
        yield case(untyped_to_binary, kind, op)
    for op in ("sub", "add"):
        yield case(untyped_pairs, op)
        yield case(untyped_wrap, op)
    for kind, other in product(UNTYPED_NUMBERS, ("constant", "untyped", "typed")):
        yield case(untyped_compare, kind, other)
    yield from (case(numbers_or_text, op) for op in ("eq", "ne"))
    for type_, other in product(TEXT_TYPES, ("constant", "string", "char")):
        yield case(text_compare, type_, other)
    yield from (case(one_key, type_, 0) for type_ in SCALARS)
    yield from (case(one_key, type_, number) for type_ in TEXT_TYPES for number in range(3))
    yield from (case(several_keys, number) for number in range(10))
    yield from (case(wide, command, count) for command in ("diff", "flags") for count in (40, 65, 130))
    yield from (case(converted, number) for number in range(8))


def typed_diff(rng, type_, _number):
    command = choices.random_diff(rng, fields=("x",), keys=rng.choice(((), (), ("k",))))
    draw = csv_data.typed
    if command.op == "xor":
        draw = csv_data.typed_without_nan
    elif rng.chance(0.8):
        draw = csv_data.typed_without_overflow
    return _trials(rng, command, [_plan(rng, "x", type_, draw), *_bystanders(rng, command)])


def untyped_diff(rng, kind, op):
    command = choices.random_diff(
        rng, fields=("x", "y"), keys=rng.choice(((), ("k",))), op=op, wrap=False, binary=False
    )
    plans = [_plan(rng, name, UNTYPED, UNTYPED_NUMBERS[kind]) for name in command.fields]
    return _trials(rng, command, plans + _bystanders(rng, command))


def untyped_to_binary(rng, kind, op):
    command = choices.random_diff(rng, fields=("x",), op=op, wrap=False, binary=True)
    return _trials(rng, command, [_plan(rng, "x", UNTYPED, UNTYPED_NUMBERS[kind])])


def untyped_pairs(rng, op):
    """Tiny files of the hardest numbers, since the first that would be rounded ends a run."""
    command = Diff(fields=("x",), op=op, only=True)
    for _ in range(80):
        plans = [ID, ColumnPlan("x", UNTYPED, UNTYPED_NUMBERS["anything"])]
        yield Trial.of(command, csv_data.random_table(rng, plans, 4, Dialect()))


def untyped_wrap(rng, op):
    command = choices.random_diff(rng, fields=("x",), op=op, wrap=True)
    return _trials(rng, command, [_plan(rng, "x", UNTYPED, UNTYPED_NUMBERS["i64"])])


def typed_compare(rng, type_):
    command = choices.random_compare(rng, "x", rng.choice(("y", Number(rng.choice(CONSTANTS)))))
    plans = [_plan(rng, "x", type_, csv_data.typed), _plan(rng, "y", rng.choice(SCALARS), csv_data.typed)]
    return _trials(rng, command, plans + _bystanders(rng, command))


def untyped_compare(rng, kind, other):
    x = _plan(rng, "x", UNTYPED, UNTYPED_NUMBERS[kind])
    y = _plan(rng, "y", rng.choice(SCALARS), csv_data.typed) if other == "typed" else replace(x, name="y")
    if other != "constant":
        yield from _trials(rng, choices.random_compare(rng, "x", "y", binary=False), [x, y])
        return
    command = choices.random_compare(rng, "x", "y", binary=False)
    table = csv_data.random_table(rng, [ID, x], 150, Dialect.random(rng))
    for constant in (*map(Number, CONSTANTS), *(choices.constant_from(rng, table.columns[1]) for _ in range(4))):
        yield Trial.of(replace(command, left="x", right=constant), table)


def numbers_or_text(rng, op):
    command = choices.random_compare(rng, "x", "y", op=COMPARISONS[op == "ne"], binary=False, filter=False, count=False)
    return _trials(rng, command, [_plan(rng, name, UNTYPED, csv_data.numbers_and_words) for name in "xy"])


def text_compare(rng, type_, other):
    operand = rng.choice((b"a", b"7", b"NA", b'3" nail', b"aa,")) if other == "constant" else "y"
    plans = [
        _plan(rng, "x", type_, csv_data.texts),
        _plan(rng, "y", STRING if other == "string" else char(3), csv_data.texts),
    ]
    return _trials(rng, choices.random_compare(rng, "x", operand, binary=False), plans)


def one_key(rng, type_, _number):
    command = choices.random_flags(rng, keys=("k",), **{} if type_.size else {"binary": False})
    return _trials(rng, command, [_key(rng, "k", type_)])


def several_keys(rng, number):
    plans = [_key(rng, name, rng.choice((*TEXT_TYPES, binary_data.random_type(rng)))) for name in "abc"]
    is_whole_record = number % 2
    command = choices.random_flags(rng, keys=() if is_whole_record else ("c", "a", "b"), binary=False)
    return _trials(rng, command, plans, id_plan=replace(ID, is_key=bool(is_whole_record)))


def wide(rng, name, count):
    """With no -f or -k, so that every column takes part."""
    kinds = [
        (UNTYPED, UNTYPED_NUMBERS["decimals"]),
        (UNTYPED, UNTYPED_NUMBERS["integers"]),
        (UNTYPED, csv_data.words),
        (I32, csv_data.typed),
        (rng.choice(SCALARS), csv_data.typed_without_overflow),
    ]
    is_key = name == "flags"
    plans = [ColumnPlan(f"x{n}", *rng.choice(kinds), missing_rate=0.05, is_key=is_key) for n in range(count)]
    if is_key:
        command = choices.random_flags(rng, binary=False)
    else:
        command = choices.random_diff(rng, op=rng.choice(("sub", "add", "max")), wrap=False, binary=False)
    for rows in (33, 100):
        table = csv_data.random_table(rng, [replace(ID, is_key=is_key), *plans], rows, Dialect.random(rng), files=3)
        yield Trial.of(command, table)


def converted(rng, number):
    """With every column declared, binary output takes the declared order, whatever the file's."""
    plans = [_plan(rng, name, binary_data.random_type(rng), csv_data.typed) for name in "abcde"]
    return _trials(rng, Convert(binary=number > 0), plans, id_plan=ColumnPlan("id", I32, csv_data.typed))


def _plan(rng, name, type_, draw):
    return ColumnPlan(name, type_, draw, missing_rate=rng.choice((0, 0.05, 0.3)))


def _key(rng, name, type_):
    draw = csv_data.texts if type_ is UNTYPED else csv_data.typed
    return replace(_plan(rng, name, type_, draw), is_key=True)


def _bystanders(rng, command):
    """A column that can be a key, and one that passes through. Binary output needs them of fixed size."""
    types = (char(3), char(17)) if command.binary else TEXT_TYPES
    return [_key(rng, "k", rng.choice(types)), _plan(rng, "note", rng.choice(types), csv_data.texts)]


def _trials(rng, command, plans, id_plan=ID):
    plans = rng.shuffled([id_plan, *plans])
    dialect, ends = Dialect.random(rng), choices.random_ends(rng)
    command = choices.with_output_options(rng, command, csv_data.random_table(rng, plans, 0, dialect))
    lag = getattr(command, "lag", 1)
    for rows in choices.lengths(rng, 2 * len(plans), lag):
        files, mean_run = rng.choice((1, 1, 2, 5)), lag * rng.choice((1.5, 3, 20))
        table = csv_data.random_table(rng, plans, rows, dialect, files=files, mean_run=mean_run)
        yield Trial.of(choices.with_ends(rng, command, table, ends), table)
