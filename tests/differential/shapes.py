"""Inputs of one form, binary or CSV, from which tables are drawn; and the trials of a command on them."""

from dataclasses import dataclass, replace

from . import binary_data, csv_data, outputs, text
from .cases import Trial
from .commands import BARE_VALUE, Eval, Runs, Scan
from .layouts import Record
from .oracle.common import fields_of
from .scalars import BOOL, UNTYPED
from .tables import CellColumn
from .values import FAILS, UNSPECIFIED, UnspecifiedError

PROBE_ROWS = 14
ROUNDS = 8  # of dropping rows, after which their neighbours may still be at fault


def sort_of(type_):
    """What an expression may do with it: see `grammar`."""
    if type_ is BOOL:
        return "condition"
    return "text" if type_.is_text else "time" if type_.is_time else "integer" if type_.is_integer else "number"


@dataclass(frozen=True)
class BinaryShape:
    layout: Record
    keys: tuple[str, ...] = ()  # the fields that change in runs
    wild_rates: tuple[float, ...] = (0, 0.02, 0.2, 0.6)

    @property
    def sorts(self):
        return {leaf.name: sort_of(leaf.type) for leaf in self.layout.leaves}

    def draw(self, rng, rows, mean_run=None, wild_rate=None):
        wild_rate = rng.choice(self.wild_rates) if wild_rate is None else wild_rate
        options = {"keys": self.keys, "mean_run": mean_run, "wild_rate": wild_rate, "files": _files(rng)}
        return binary_data.random_table(rng, self.layout, rows, **options)

    def keep(self, rng, table, rows):
        return binary_data.table_of(rng, self.layout, table.records[rows], _files(rng))


@dataclass(frozen=True)
class CsvShape:
    plans: tuple[csv_data.ColumnPlan, ...]
    dialect: csv_data.Dialect

    @property
    def sorts(self):
        return {plan.name: plan.sort or sort_of(plan.type) for plan in self.plans}

    @property
    def keys(self):
        return tuple(plan.name for plan in self.plans if plan.is_key)

    def draw(self, rng, rows, mean_run=None, wild_rate=None):
        return csv_data.random_table(rng, self.plans, rows, self.dialect, files=_files(rng), mean_run=mean_run)

    def keep(self, rng, table, rows):
        columns = [CellColumn(x.name, x.type, [x.source_cells[row] for row in rows], x.nulls) for x in table.columns]
        return csv_data.table_of(rng, columns, table.layout, self.dialect, _files(rng))


def _files(rng):
    return rng.choice((1, 1, 2, 4))


def probe(rng, shape):
    """A few tame rows on which to try out a command."""
    table = shape.draw(rng, PROBE_ROWS, mean_run=4, wild_rate=0)
    for column in table.columns:
        if column.type is UNTYPED and shape.sorts[column.name] in ("text", "time"):
            column.stored = None  # even if these few cells happen to be numbers or missing
    return table


def trials(rng, command, shape, sizes, ends=()):
    """Each size without any row that fails, but for the last but one, which keeps those of its second half."""
    for number, rows in enumerate(sizes, 1):
        if ends and not rows:  # they are drawn from the rows
            continue
        mean_run = rng.choice((1.2, 3, 10, max(rows / 4, 1.2), 2 * rows + 2))
        table = shape.draw(rng, rows, mean_run)
        may_fail_from = rows // 2 if number == len(sizes) - 1 else rows
        yield from trimmed_trial(rng, with_ends(rng, command, table, ends), shape, table, may_fail_from)


def trimmed_trial(rng, command, shape, table, may_fail_from):
    """A trial on what is left once the rows with an open answer, and those that fail too early, are gone."""
    for _ in range(ROUNDS):
        draft = outputs.draft(command, table)
        first = draft.first_fault
        if first is None or (first >= may_fail_from and draft.faults[first] is not UNSPECIFIED):
            yield Trial.of(command, table, draft=draft)
            return
        dropped = {row for row, fault in draft.faults.items() if row < may_fail_from or fault is UNSPECIFIED}
        dropped.update(*(extent for extent in draft.outcome.extents or () if extent[-1] in dropped))
        may_fail_from -= sum(row < may_fail_from for row in dropped)
        table = shape.keep(rng, table, [row for row in range(table.rows) if row not in dropped])


def lone_failures(rng, command, shape, rows, at_most=4):
    """Rows that fail, each in a file of its own, since the first ends a run. For commands that see no neighbour."""
    table = shape.draw(rng, rows, wild_rate=0.3)
    failing = [row for row, fault in outputs.draft(command, table).faults.items() if fault is FAILS]
    for row in rng.sample(failing, min(at_most, len(failing))):
        yield from trimmed_trial(rng, command, shape, shape.keep(rng, table, [row]), may_fail_from=0)


def with_ends(rng, command, table, ends):
    """Adds whole records for --before and --after, whose keys often continue the run next to them."""
    for end in ends:
        keys = table.under(*getattr(command, "keys", ())) if rng.chance(0.7) else ()
        next_to_it = 0 if end == "before" else table.rows - 1
        record = {x.name: _end_cell(x, next_to_it if x in keys else rng.randrange(table.rows)) for x in table.columns}
        if isinstance(command, Scan) and end == "before":
            for column in fields_of(command, table):
                cell = record[column.name]
                is_total = cell is not None and b"nan" not in cell.lower() and not text.is_missing(cell)
                if not is_total or rng.chance(0.1):
                    record[column.name] = None if isinstance(column, CellColumn) else b"1"
        command = replace(command, **{end: record})
    return command


def _end_cell(column, row):
    value = column.texts[row]
    if column.type is UNTYPED:  # whether quotes around it come out with it is open
        return value if value is not None and BARE_VALUE.fullmatch(value) else None
    return None if value is None else text.show(column.type, value)


def with_output(rng, command, table):
    """Adds a format, and whichever of --only, --select, --row-number and --count can apply."""
    if not getattr(command, "replace", False):
        command = _reshaped(rng, command, table)
    return command if command.count else with_format(rng, command, table)


def with_format(rng, command, table):
    """Text, or where every column has such a form, perhaps binary."""
    command = replace(command, binary=rng.chance(0.35 if isinstance(table.columns[0], CellColumn) else 0.6))
    try:
        draft = outputs.draft(command, table)
    except UnspecifiedError:
        return replace(command, binary=False)
    has_bool = any(column.type is BOOL for column in draft.columns)
    is_filled = command.binary and (draft.faults or rng.chance(0.7))
    return replace(command, fill=(0 if has_bool else 42) if is_filled else None)


def _reshaped(rng, command, table):
    if (command.where or isinstance(command, Runs)) and not command.names and rng.chance(0.08):
        return replace(command, count=True, binary=False)
    outcome = outputs.draft(replace(command, binary=False), table).outcome
    results = [column.name for column in outcome.results]
    has_late_lets = bool(command.late_lets)
    if not command.only and (has_late_lets or rng.chance(0.25)):
        others = [
            x.name
            for x in outcome.inputs
            + ([] if isinstance(command, Eval | Runs) else outcome.scope.under(*dict(command.lets)))
        ]
        names = rng.some(results, 3) if results else []
        names += [name for name, _ in command.late_lets] + (rng.some(others, 3) if others else [])
        return replace(command, select=tuple(rng.shuffled(list(dict.fromkeys(names)))))
    only = command.only or (bool(results) and rng.chance(0.6))
    return replace(command, only=only, row_number=not command.names and rng.chance(0.15))
