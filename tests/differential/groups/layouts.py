"""Every command on random nested layouts, long arrays and wide records; and convert, there and back."""

from dataclasses import replace
from itertools import product

from .. import binary_data, choices, csv_data
from ..cases import Trial, case
from ..commands import Convert, Number
from ..layouts import Field, Record, struct
from ..scalars import SCALARS, U8
from ..tables import CellColumn

COMMANDS = ("diff", "flags", "compare")


def cases():
    for command in COMMANDS:
        yield from (case(nested, command, number) for number in range(50 if command == "diff" else 25))
        yield from (case(stride, command, size) for size in (1, 2, 3, 5, 12, 24, 127, 128, 1000, 4096, 9001))
        yield from (case(many_leaves, command, count) for count in (15, 16, 17, 70))
    for count, shape in product((16, 33, 300), ("scalars", "records")):
        yield from (case(long_array, "diff", count, shape, number) for number in range(3))
        yield from (case(long_array, command, count, shape, 0) for command in ("flags", "compare"))
    yield from (case(round_trip, number) for number in range(40))


def nested(rng, command, _number):
    return _trials(rng, binary_data.random_layout(rng), command)


def stride(rng, command, size):
    """One leaf at each end of a record of this size, where there is room for two."""
    last = rng.choice([type_ for type_ in SCALARS if type_.size <= max(size - 1, 1)])
    fields = (Field("a", U8, offset=0),) * (size > 1) + (Field("z", last, offset=size - last.size),)
    return _trials(rng, Record(fields, packed=True, stride=size), command)


def many_leaves(rng, command, count):
    """Leaves of one type that are no array, and with strangers among them not evenly spaced."""
    type_ = rng.choice(SCALARS)
    fields = []
    for n in range(count):
        fields.append(Field(f"x{n}", type_, big_endian=count == 70 and rng.chance(0.2)))
        if rng.chance(0.1):
            fields.append(Field(f"y{n}", rng.choice(SCALARS)))
    group = Record(tuple(fields), packed=rng.chance(0.5))
    return _trials(rng, binary_data.random_layout(rng, struct(k=U8, v=group).fields), command, whole="v")


def long_array(rng, command, count, shape, _number):
    element = rng.choice(SCALARS) if shape == "scalars" else struct(p=rng.choice(SCALARS), q=rng.choice(SCALARS))
    fields = (Field("k", binary_data.random_type(rng)), Field("v", element, count), Field("z", U8))
    return _trials(rng, binary_data.random_layout(rng, fields), command, whole="v")


def _trials(rng, layout, name, whole=None):
    """A random command that uses the field `whole`, or any fields."""
    command = None
    if name == "diff":
        command = choices.diff_for(rng, layout, **{"fields": (whole,)} if whole else {})
    elif name == "compare":
        command = _compare_for(rng, layout, whole)
    if command is None:
        keys = (whole,) if whole else choices.field_names(rng, layout.leaves)
        command = choices.random_flags(rng, keys=rng.choice((keys, keys, ())))
    return choices.binary_trials(rng, layout, command, ends=choices.random_ends(rng))


def _compare_for(rng, layout, whole):
    is_text = not whole and rng.choice(layout.leaves).type.is_text
    alike = [leaf for leaf in layout.leaves if leaf.type.is_text == is_text]
    left = whole or choices.field_names(rng, layout.leaves, alike.__contains__, at_most=1)[0]
    constant = b"a" if is_text else Number(rng.choice(("0", "1", "-1", "0.5", "256")))
    return choices.random_compare(rng, left, rng.choice((constant, rng.choice(alike).name)))


def round_trip(rng, _number):
    layout = binary_data.random_layout(rng)
    for rows in choices.lengths(rng, len(layout.leaves)):
        table = binary_data.random_table(rng, layout, rows, files=rng.choice((1, 3)))
        yield Trial.of(Convert(), table)
        yield Trial.of(Convert(binary=True), table)

        # The text that the first trial demands, read back.
        cells = [column.cells(b",") for column in table.columns]
        cells[0] = [row[0] if any(row) else b'""' for row in zip(*cells, strict=True)]
        columns = [CellColumn(leaf.name, leaf.type, own) for leaf, own in zip(layout.leaves, cells, strict=True)]
        printed = csv_data.table_of(rng, columns, replace(layout, header_bytes=0), csv_data.Dialect())
        yield Trial.of(Convert(binary=True), printed)
