"""flags on binary records, whose equal keys often differ in their bytes. String keys are in the csv group."""

from itertools import product

from .. import binary_data, choices
from ..binary_data import CHAR_LENGTHS, random_type
from ..cases import case
from ..commands import Flags
from ..layouts import Field, struct
from ..scalars import F32, SCALARS, U8, U16, U64, char


def cases():
    for type_ in (*SCALARS, *map(char, (*CHAR_LENGTHS, 200))):
        yield case(key_alone, type_)
        yield case(key_in_a_record, type_)
    for side, output in product(("heads", "tails", "both"), ("flags", "filter", "count")):
        yield case(before_and_after, side, output)
    for build in (several_keys, nested_key, whole_record):
        yield from (case(build, number) for number in range(12))


def key_alone(rng, type_):
    return choices.binary_trials(rng, struct(k=type_), Flags(binary=True, only=True), vary_output=False)


def key_in_a_record(rng, type_):
    layout = binary_data.random_layout(rng, struct(a=random_type(rng), k=type_, b=U8).fields)
    return choices.binary_trials(rng, layout, choices.random_flags(rng, keys=("k",)), ends=choices.random_ends(rng))


def before_and_after(rng, side, output):
    layout = struct(k=random_type(rng), x=U16, j=random_type(rng))
    command = Flags(
        keys=("k", "j"),
        heads=side == "heads",
        tails=side == "tails",
        filter=output == "filter",
        count=output == "count",
    )
    return choices.binary_trials(rng, layout, command, ends=("before", "after"), sizes=(0, 1, 1, 1, 2, 2, 33, 64, 257))


def several_keys(rng, _number):
    layout = struct(**{name: random_type(rng) for name in "abcdef"})
    command = choices.random_flags(rng, keys=tuple(rng.sample("abcdef", rng.randint(2, 5))))
    return choices.binary_trials(rng, layout, command, ends=choices.random_ends(rng))


def nested_key(rng, _number):
    padded = struct(a=U8, b=random_type(rng), inner=struct(c=F32, d=random_type(rng)))
    layout = binary_data.random_layout(rng, (Field("x", U64), Field("k", padded, rng.choice((None, None, 2)))))
    return choices.binary_trials(rng, layout, choices.random_flags(rng, keys=("k",)), ends=choices.random_ends(rng))


def whole_record(rng, _number):
    layout = binary_data.random_layout(rng, struct(a=U8, b=random_type(rng), c=random_type(rng), d=U16).fields)
    return choices.binary_trials(rng, layout, choices.random_flags(rng), ends=choices.random_ends(rng))
