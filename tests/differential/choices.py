"""Random options and lengths, shared by the groups."""

import re
from dataclasses import replace

from . import binary_data, oracle, text
from .cases import EDGE_SIZES, Trial
from .commands import COMPARISONS, DIFF_OPS, EDGES, Compare, Convert, Diff, Flags, NeighbourCommand, Number
from .layouts import is_under
from .oracle.common import fields_of
from .scalars import BOOL, F64, UNTYPED

CELLS_PER_TRIAL = 15_000  # rows times leaves; this is what the oracle's time goes with


def lengths(rng, leaves=1, lag=1):
    """A tiny length, one at an edge, and one as long as the oracle can afford, beyond the lag."""
    longest = max(CELLS_PER_TRIAL // (leaves + 2), 40)
    at_edge = rng.choice([size for size in EDGE_SIZES if 3 < size <= longest // 2])
    return rng.randint(0, 3), at_edge, lag + rng.randint(longest // 2, longest)


def field_names(rng, leaves, is_allowed=lambda leaf: True, at_most=3):
    """Names of leaves, arrays or records that do not overlap and have only allowed leaves; none if there are none."""
    allowed = [leaf for leaf in leaves if is_allowed(leaf)]
    names = []
    for leaf in rng.some(allowed, at_most) if allowed else ():
        enclosing = [leaf.name[: match.start()] for match in re.finditer(r"[.\[]", leaf.name)]
        whole = [path for path in enclosing if all(is_allowed(x) for x in leaves if is_under(x.name, path))]
        name = rng.choice([leaf.name, *whole])
        if not any(is_under(name, other) or is_under(other, name) for other in names):
            names.append(name)
    return tuple(names)


def random_diff(rng, **given):
    chosen = {
        "op": rng.choice(("sub", "sub", *DIFF_OPS)),
        "wrap": rng.chance(0.3),
        "right": rng.chance(0.4),
        "lag": rng.choice((1, 1, 1, 2, 3, 33)),
        "edge": rng.choice((None, *EDGES)),
        "replace": rng.chance(0.25),
        "binary": rng.chance(0.6),
    }
    return Diff(**chosen | given)


def random_flags(rng, **given):
    side = rng.choice(({}, {"heads": True}, {"tails": True}))
    return Flags(**side | _flag_output(rng) | given)


def random_compare(rng, left, right, **given):
    if rng.chance(0.3):
        left, right = right, left
    return Compare(**{"left": left, "op": rng.choice(COMPARISONS), "right": right} | _flag_output(rng) | given)


def _flag_output(rng):
    return rng.choice(({"count": True}, *({"filter": n < 2, "binary": n % 2 == 0} for n in range(6))))


def diff_for(rng, layout, **given):
    """A random diff that this binary layout allows, or None if it has no field for one."""
    command = random_diff(rng, **given)
    takes_text = command.op == "xor" and command.binary
    if "fields" not in given:
        fields = field_names(rng, layout.leaves, lambda leaf: takes_text or not leaf.type.is_text)
        if not fields:
            return None
        command = replace(command, fields=fields)
    leaves = [leaf for leaf in layout.leaves if any(is_under(leaf.name, name) for name in command.fields)]
    if command.op in ("ratio", "pct") and command.binary and any(x.type is not F64 for x in leaves or layout.leaves):
        command = replace(command, replace=False)
    if "keys" not in given and rng.chance(0.3):
        command = replace(command, keys=field_names(rng, layout.leaves, lambda leaf: leaf not in leaves, at_most=2))
    return command


def with_output_options(rng, command, table):
    """Adds --only, --select, --row-number and --fill where they can apply."""
    if command.count:
        return command
    if command.binary and rng.chance(0.8):
        has_bool = any(column.type is BOOL for column in table.columns)
        command = replace(command, fill=rng.choice((0, 1) if has_bool else (0, 42)))
    if getattr(command, "replace", False):
        return command
    results = [column.name for column in oracle.evaluate(command, table).results]
    shape = rng.choice(("all", "all", "select", *["only"] * (0 if isinstance(command, Convert) else 2)))
    if shape == "select":
        inputs = rng.some([column.name for column in table.columns], 3)
        command = replace(command, select=tuple(rng.shuffled(inputs + results)))
    needs_a_column = shape == "only" and not results
    return replace(command, only=shape == "only", row_number=needs_a_column or rng.chance(0.15))


def random_ends(rng):
    """Which of --before and --after a case gives."""
    return rng.choice(((), (), (), ("before",), ("after",), ("before", "after")))


def with_ends(rng, command, table, ends):
    """Adds records for --before and --after, which about half the time continue the run next to them."""
    if not ends or not isinstance(command, NeighbourCommand):
        return command
    is_diff = isinstance(command, Diff)
    keys = table.under(*command.keys) or ([] if is_diff else table.columns)
    fields = fields_of(command, table) if is_diff else []
    for end in ends:
        next_to_it = 0 if end == "before" else table.rows - 1
        changed = rng.choice(keys) if keys and rng.chance(0.5) else None
        record = {column.name: _end_cell(rng, column, None, column.values) for column in fields}
        record |= {key.name: _end_cell(rng, key, None if key is changed else next_to_it, key.texts) for key in keys}
        if is_diff and command.op == "xor":  # the payload of a NaN read from text is not promised
            record |= {column.name: b"1" for column in fields if record[column.name] == b"nan"}
        command = replace(command, **{end: record})
    return command


def _end_cell(rng, column, row, values):
    """The text of the value in this row, or in any row if that is None."""
    if not values:
        return b"1"
    value = rng.choice(values) if row is None else values[row]
    if column.type is UNTYPED and isinstance(value, float):
        return f"{value:.17e}".encode()  # without an exponent it would be read as exact
    return None if value is None else text.show(column.type, value)


def constant_from(rng, column):
    """A constant that some row of the column equals, where it has any."""
    is_text = column.type.is_text
    present = [value for value in column.values if value is not None]
    value = rng.choice(present) if present else b"a" if is_text else 1
    return value if is_text else Number(text.show(column.type, value).decode())


def binary_trials(rng, layout, command, *, ends=(), sizes=None, vary_output=True, **table_options):
    """Trials of one command on random records of several lengths, in one file or a few."""
    if vary_output:
        command = with_output_options(rng, command, binary_data.random_table(rng, layout, 0))
    keys = getattr(command, "keys", ())
    if isinstance(command, Flags) and not keys:
        keys = [field.name for field in layout.fields]
    lag = getattr(command, "lag", 1)
    may_overflow = isinstance(command, Diff) and command.op in ("sub", "add") and not command.wrap
    for rows in sizes or lengths(rng, len(layout.leaves), lag):
        options = {
            "keys": keys,
            "mean_run": lag * rng.choice((1.5, 3, 10, 100)),
            "wide_rate": rng.choice((0, 0, 0, 3 / (rows + 1))) if may_overflow else 1,
            "close": isinstance(command, Compare),
            "files": rng.choice((1, 1, 1, 2, 4)),
            "limit": rng.randint(0, rows + 1) if rng.chance(0.08) else None,
        }
        table = binary_data.random_table(rng, layout, rows, **options | table_options)
        yield Trial.of(with_ends(rng, command, table, ends), table)
