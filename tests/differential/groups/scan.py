"""scan, on inputs short enough for the oracle that goes a row at a time."""

from dataclasses import replace
from itertools import product

import numpy as np

from .. import binary_data, choices, csv_data, outputs, shapes
from ..cases import Trial, case
from ..commands import SCAN_OPS, Diff, Scan
from ..csv_data import UNTYPED_NUMBERS
from ..drafting import FORMS, INTEGERS, UNTYPED_INTEGERS, Drafter, binary_shape, key_kind, mixed_shape, shape_of
from ..expr.syntax import parse
from ..layouts import struct
from ..scalars import BOOL, I64, SCALARS, STRING, TIMESTAMPS, U8, char
from ..tables import BinaryTable
from .runs import ARRAYS, swelling, table_of

SIZES = (0, 1, 50, 400)


def cases():
    for op, side in product(SCAN_OPS, ("inclusive", "exclusive")):
        yield from (case(every_type, form, op, side) for form in ("binary", "typed"))
    yield from (case(wrapped, form) for form in FORMS)
    yield from (case(one_field, "binary", type_, "add") for type_ in SCALARS)
    for kind, op in product(UNTYPED_NUMBERS, ("add", "other")):
        yield case(one_field, "untyped", kind, op)
    yield from (case(one_field, "typed", kind, "last") for kind in (STRING, char(3), "words"))
    yield from (case(one_field, "binary", char(length), "last") for length in (9, 33))
    yield from (case(any_options, form, number) for form in FORMS for number in range(7))
    yield from (case(array, type_, count) for type_, count in ARRAYS)
    yield from (case(undoes_diff, op, number) for op in ("add", "xor") for number in range(3))
    yield case(there_and_back)


def every_type(rng, form, op, side, wrap=False):
    """With no -f, so that every number is scanned."""
    shape = shape_of(rng, form, ("k",), k=key_kind(rng, form), **{type_.name: type_ for type_ in SCALARS})
    if form == "binary":
        shape = replace(shape, wild_rates=(0.01, 0.1) if op == "add" and not wrap else (0.05, 0.7))
    command = Scan(keys=("k",), op=op, exclusive=side == "exclusive", wrap=wrap, replace=rng.chance(0.3))
    return _trials(rng, Drafter(rng, _fit_for(op, shape)), command, sizes=(1, 100), where_rate=0)


def wrapped(rng, form):
    if form != "untyped":
        return every_type(rng, form, "add", rng.choice(("inclusive", "exclusive")), wrap=True)
    shape = shape_of(rng, form, x="i64")
    return _trials(rng, Drafter(rng, shape, hidden=("x",)), Scan(fields=("x",), wrap=True))


def one_field(rng, form, kind, op, **given):
    if op == "other":
        op = rng.choice(("min", "max", "last", *["xor"] * (kind in UNTYPED_INTEGERS)))
    shape = _fit_for(op, shape_of(rng, form, ("k",), k=key_kind(rng, form), x=kind))
    chosen = {"keys": rng.choice(((), ("k",), ("k",))), "exclusive": rng.chance(0.3), "replace": rng.chance(0.2)}
    command = Scan(fields=("x",), op=op, **chosen | given)
    return _trials(rng, Drafter(rng, shape, hidden=("x",)), command, where_rate=0.1)


def any_options(rng, form, _number):
    op, field = rng.choice(("add", "add", "min", "max", "last")), rng.choice("axp")
    shape = mixed_shape(rng, form)
    ends = choices.random_ends(rng)
    # In --before, a scanned field's value is its total, so no expression may look there.
    drafter = Drafter(rng, shape, hidden=(field,) * ("before" in ends))
    if field == "p":
        drafter.let("p", "number", 2)
    command = Scan(
        fields=(field,),
        op=op,
        keys=rng.choice(((), ("k",))),
        when=drafter.conditions() if rng.chance(0.6) else (),
        exclusive=rng.chance(0.3),
        replace=field != "p" and rng.chance(0.2),
    )
    return shapes.trials(rng, drafter.finish(command, where_rate=0.5), shape, (2, 40, 160), ends)


def array(rng, type_, count):
    shape = replace(binary_shape(rng, ("k",), k=U8, v=(type_, count)), wild_rates=(0, 0.002))
    op = rng.choice(("add", *SCAN_OPS))
    command = Scan(fields=("v",), keys=("k",), op=op, exclusive=rng.chance(0.3), only=True, binary=True, fill=42)
    table = shape.draw(rng, 10 + 2000 // count)
    return shapes.trimmed_trial(rng, shapes.with_ends(rng, command, table, ("before",)), shape, table, table.rows)


def undoes_diff(rng, op, _number):
    """What the oracle says that diff --replace writes, scan --replace must turn back into the very input."""
    types = (*SCALARS, char(5)) if op == "xor" else tuple(type_ for type_ in INTEGERS if type_ is not BOOL)
    fields = {f"x{n}": type_ for n, type_ in enumerate(rng.sample((*types, *TIMESTAMPS[1:3]), 5))}
    layout = binary_data.random_layout(rng, struct(k=U8, **fields).fields)
    options = {"fields": tuple(fields), "keys": rng.choice(((), ("k",))), "replace": True, "binary": True}
    for rows in (1, 600):
        table = binary_data.random_table(rng, layout, rows, keys=("k",))
        encoded = outputs.expect(Diff(op="sub" if op == "add" else op, **options), table).output.data
        header, records = np.split(encoded, [layout.header_bytes])
        coded = BinaryTable.of(layout, records.reshape(rows, layout.size), [rows], [header.tobytes()])
        trial = Trial.of(Scan(op=op, **options), coded)
        assert trial.expected.output.difference(table.joined()[0]) is None
        yield trial


def there_and_back(rng):
    """Only a total that is written must fit."""
    for length in (2, 3, 70, 700):
        table = table_of(rng, struct(x=I64), x=swelling(rng, length) + swelling(rng, length))
        for where in ((), (parse(f"row() % {2 * length} == {2 * length - 1}"),)):
            yield Trial.of(Scan(fields=("x",), where=where), table)


def _fit_for(op, shape):
    """The payload of a NaN read from text is not promised, so xor gets none."""
    if op != "xor" or not isinstance(shape, shapes.CsvShape):
        return shape
    plans = (replace(x, draw=csv_data.typed_without_nan) if x.type.is_float else x for x in shape.plans)
    return replace(shape, plans=tuple(plans))


def _trials(rng, drafter, command, sizes=SIZES, where_rate=0.3):
    ends = rng.choice(((), ("before",)))
    return shapes.trials(rng, drafter.finish(command, where_rate), drafter.shape, sizes, ends)
