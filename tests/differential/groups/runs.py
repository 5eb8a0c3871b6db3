"""runs, and flags --run-id, on inputs short enough for the oracle that goes a row at a time."""

from dataclasses import replace
from itertools import accumulate

from .. import binary_data, choices, scalars, shapes
from ..cases import Trial, case
from ..commands import AGGREGATES, Runs
from ..csv_data import UNTYPED_NUMBERS
from ..drafting import FORMS, KEY_TYPES, Drafter, binary_shape, key_kind, mixed_shape, shape_of
from ..expr.syntax import parse
from ..layouts import struct
from ..scalars import BF16, F32, I8, I64, SCALARS, STRING, U8, U64, char

SIZES = (0, 1, 60, 600)
ON_TEXT = ("count", "first", "last")
ARRAYS = ((F32, 256), (U8, 17), (I64, 3), (BF16, 16), (U64, 33))


def cases():
    for type_ in SCALARS:
        yield from (case(every_aggregate, form, type_) for form in ("binary", "typed"))
    yield from (case(every_aggregate, "untyped", kind) for kind in UNTYPED_NUMBERS)
    yield from (case(of_text, "binary", char(length)) for length in (1, 9, 33))
    yield from (case(of_text, "typed", kind) for kind in (STRING, char(3), "words"))
    yield from (case(one_key, type_) for type_ in KEY_TYPES)
    for form in FORMS:
        yield case(whole_record, form)
        yield case(whole_input, form)
        yield from (case(any_options, form, number) for number in range(9))
        yield from (case(run_ids, form, number) for number in range(2))
    yield from (case(array, type_, count) for type_, count in ARRAYS)
    yield case(there_and_back)


def every_aggregate(rng, form, kind, functions=AGGREGATES):
    shape = shape_of(rng, form, ("k",), k=key_kind(rng, form), x=kind)
    command = Runs(keys=("k",), aggregates=tuple((function, "x") for function in rng.shuffled(functions)))
    return shapes.trials(rng, shapes.with_format(rng, command, shapes.probe(rng, shape)), shape, SIZES)


def of_text(rng, form, kind):
    return every_aggregate(rng, form, kind, ON_TEXT)


def one_key(rng, type_):
    shape = replace(binary_shape(rng, ("k",), k=type_, x=I8), wild_rates=(1,))
    command = Runs(keys=("k",), aggregates=rng.choice(((), (("sum", "x"),))), binary=rng.chance(0.6))
    return shapes.trials(rng, command, shape, (1, 500))


def whole_record(rng, form):
    shape = shape_of(rng, form, ("a", "b", "id"), a=key_kind(rng, form), b=key_kind(rng, form))
    return _trials(rng, Drafter(rng, shape), Runs())


def whole_input(rng, form):
    drafter = Drafter(rng, mixed_shape(rng, form))
    return _trials(rng, drafter, Runs(aggregates=random_aggregates(rng, drafter)), sizes=(0, 1, 200))


def any_options(rng, form, _number, times=None):
    drafter = Drafter(rng, mixed_shape(rng, form, times))
    keys = rng.choice(((), ("k",), ("k",), ("k", "p"), ("p",)))
    if "p" in keys:
        drafter.let("p", "time" if times else None, 2)
    if rng.chance(0.4):
        drafter.let("q", depth=2)
    while_ = drafter.conditions() if rng.chance(0.5) else ()
    when = drafter.conditions() if rng.chance(0.3 if keys or while_ else 1) else ()
    command = Runs(keys=keys, when=when, while_=while_, aggregates=random_aggregates(rng, drafter))
    return _trials(rng, drafter, command, sizes=(2, 40, 160), where_rate=0.5, ends=choices.random_ends(rng))


def random_aggregates(rng, drafter):
    fields = [name for name in drafter.sorts if name not in ("k", "p") and "[" not in name]
    fields += [name for name in ("q", "t") if name in fields]
    allowed = {"text": ON_TEXT, "time": AGGREGATES[1:]}
    chosen = ((rng.choice(allowed.get(drafter.sorts[name], AGGREGATES)), name) for name in rng.choices(fields, k=4))
    return tuple(dict.fromkeys(chosen))


def run_ids(rng, form, _number):
    shape = shape_of(rng, form, ("k", "j"), k=key_kind(rng, form), j=key_kind(rng, form))
    command = choices.random_flags(rng, keys=("k", "j"), run_id=True, count=False, binary=False)
    return _trials(rng, Drafter(rng, shape), command, ends=choices.random_ends(rng))


def array(rng, type_, count):
    shape = replace(binary_shape(rng, ("k",), k=U8, v=(type_, count)), wild_rates=(0, 0.002))
    functions = ("sum", *rng.sample(AGGREGATES[1:], 2))
    command = Runs(keys=("k",), aggregates=tuple((function, "v") for function in functions), binary=True)
    return shapes.trials(rng, command, shape, (10 + 3000 // count,))


def there_and_back(rng):
    """Only a sum that is written must fit: so not one on the way, nor that of a run that --where drops."""
    layout = struct(k=U8, x=I64)
    aggregates = (("sum", "x"), ("mean", "x"))
    for length in (2, 3, 70, 700):
        values = swelling(rng, length) + [I64.highest] * 2 + swelling(rng, length)
        keys = [0] * (2 * length) + [1] * 2 + [2] * (2 * length)
        table = table_of(rng, layout, k=keys, x=values)
        for where in ((), (parse("k != 1"),)):
            yield Trial.of(Runs(keys=("k",), aggregates=aggregates, where=where), table)


def swelling(rng, length):
    """i64 values whose sum goes far beyond 64 bits and comes back."""
    sign = rng.choice((1, -1))
    up = [sign * rng.randint(2**62, 2**63 - 10) for _ in range(length)]
    values = up + [rng.randint(-9, 9) - value for value in rng.shuffled(up)]
    assert max(map(abs, accumulate(values))) >= 2**63
    return values


def table_of(rng, layout, **columns):
    records = rng.bulk.integers(0, 256, (len(columns["x"]), layout.size), "u1")
    for leaf in layout.leaves:
        records[:, leaf.byte_offsets] = scalars.encode(leaf.type, columns[leaf.name])
    return binary_data.table_of(rng, layout, records, files=2)


def _trials(rng, drafter, command, sizes=SIZES, where_rate=0.3, ends=()):
    return shapes.trials(rng, drafter.finish(command, where_rate), drafter.shape, sizes, ends)
