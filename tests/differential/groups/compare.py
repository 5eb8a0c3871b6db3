"""compare on binary records, with operands so close that any rounding or truncation shows."""

from dataclasses import replace
from itertools import product

from .. import binary_data, choices, text
from ..cases import Trial, case
from ..commands import COMPARISONS, Compare, Number
from ..layouts import Field, Record, struct
from ..scalars import SCALARS, U8, char

OP_NAMES = dict(zip(("eq", "ne", "lt", "le", "gt", "ge"), COMPARISONS, strict=True))

AWKWARD_CONSTANTS = (
    *("0", "-0", "1", "-1", "+2", "true", "false", "nan", "inf", "-inf"),
    *("0.5", "-0.5", "0.1", "1e3", "2.0", "1e-50", "-1e-400", "1e30", "-1e30", "1e400"),
    # Halfway between two floats of some type, and a hair beyond.
    *("257", "257.00000000000000000001", "2049", "65519.9", "65520", "16777217", "16777217.00000000000000000001"),
    *(
        "9007199254740993",
        "9007199254740992.5",
        "9223372036854775807.5",
        "18446744073709551616",
        "-9223372036854775809",
    ),
)


def cases():
    for op in OP_NAMES:
        yield from (case(with_constants, type_, op) for type_ in SCALARS)
        yield from (case(every_pair, shift, op) for shift in range(len(SCALARS)))
        yield case(text_with_constants, op)
        yield case(text_with_text, op)
    yield from (case(same_type, type_) for type_ in SCALARS)
    for count, other in product((1, 3, 16, 33, 300), ("constant", "scalar", "array")):
        yield case(array, count, other)


def with_constants(rng, type_, op):
    table = binary_data.random_table(rng, struct(x=type_), rng.randint(130, 300), close=True)
    constants = [Number(word) for word in (*rng.sample(AWKWARD_CONSTANTS, 10), "nan", *_around_the_limits(type_))]
    constants += [choices.constant_from(rng, table.columns[0]) for _ in range(3)]
    command = choices.with_output_options(rng, choices.random_compare(rng, "x", constants[0], op=OP_NAMES[op]), table)
    for constant in constants:
        yield Trial.of(_with_constant(command, constant), table)


def _around_the_limits(type_):
    if type_.is_float:
        return ()
    return (*map(str, (type_.lowest - 1, type_.lowest, type_.highest, type_.highest + 1)), f"{type_.highest - 1}.5")


def _with_constant(command, constant):
    return replace(command, **{"right" if isinstance(command.left, str) else "left": constant})


def every_pair(rng, shift, op):
    """Two records of every type, one rotated: 13 shifts pair each type with each."""
    left, right = (
        struct(**{f"f{n}": type_ for n, type_ in enumerate(types)})
        for types in (SCALARS, SCALARS[shift:] + SCALARS[:shift])
    )
    command = Compare(left="a", op=OP_NAMES[op], right="b", only=True, binary=rng.chance(0.8))
    return choices.binary_trials(rng, struct(a=left, b=right), command, vary_output=False, sizes=(500,), limit=None)


def same_type(rng, type_):
    return choices.binary_trials(rng, struct(a=type_, b=type_), choices.random_compare(rng, "a", "b"))


def text_with_constants(rng, op):
    length = rng.choice(binary_data.CHAR_LENGTHS)
    table = binary_data.random_table(rng, struct(n=U8, tag=char(length)), 200)
    command = choices.with_output_options(rng, choices.random_compare(rng, "tag", b"", op=OP_NAMES[op]), table)
    present = [choices.constant_from(rng, table.columns[1]) for _ in range(4)]
    for constant in (b"", b"a" * length, b"a" * (length + 1), "é".encode(), text.quote(b"a"), *present):
        yield Trial.of(_with_constant(command, constant), table)


def text_with_text(rng, op):
    short, long = sorted(rng.choices(binary_data.CHAR_LENGTHS, k=2))
    layout = struct(
        a=struct(p=char(short), q=char(short), r=char(long)), b=struct(p=char(short), q=char(long), r=char(1))
    )
    return choices.binary_trials(
        rng, layout, Compare(left="a", op=OP_NAMES[op], right="b", only=True), vary_output=False
    )


def array(rng, count, other):
    type_ = rng.choice(SCALARS)
    other_type = rng.choice((type_, rng.choice(SCALARS)))
    layout = Record(
        (Field("n", U8), Field("v", type_, count), Field("w", other_type, count if other == "array" else None))
    )
    operand = Number(rng.choice(("0", "1", "0.5", "128"))) if other == "constant" else "w"
    return choices.binary_trials(rng, layout, choices.random_compare(rng, "v", operand))
