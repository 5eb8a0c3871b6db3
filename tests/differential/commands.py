"""Commands as data, which the oracle interprets and `arguments` spells for seam."""

import re
from dataclasses import dataclass

from . import text
from .expr.syntax import spell

DIFF_OPS = ("sub", "add", "xor", "min", "max", "ratio", "pct")
SCAN_OPS = ("add", "xor", "min", "max", "last")
AGGREGATES = ("sum", "min", "max", "mean", "count", "first", "last")
EDGES = ("keep", "empty", "zero", "drop")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
BARE_VALUE = re.compile(rb"[\w.:+-]+")  # needs no quotes in --before and --after


@dataclass(frozen=True, kw_only=True)
class Command:
    """The options that every command takes."""

    binary: bool = False  # --to bin
    only: bool = False
    select: tuple[str, ...] = ()
    row_number: bool = False
    count: bool = False
    fill: int | None = None
    names: tuple[str, ...] = ()  # --as
    lets: tuple = ()  # (name, expression)
    late_lets: tuple = ()  # those that use the command's results
    where: tuple = ()
    asserts: tuple = ()  # of the input and the early lets
    by: tuple[str, ...] = ()  # not for convert
    before: dict[str, bytes | None] | None = None  # leaf name to unquoted text, or None for a missing value
    after: dict[str, bytes | None] | None = None

    def arguments(self):
        lets = [word for name, node in (*self.lets, *self.late_lets) for word in ("-e", f"{name}={spell(node)}")]
        return (
            lets
            + _conditions("--where", self.where)
            + _conditions("--assert", self.asserts)
            + _spell(
                **{"as": self.names},
                by=self.by,
                before=_spell_record(self.before),
                after=_spell_record(self.after),
                to="bin" if self.binary else None,
                only=self.only,
                select=self.select,
                row_number=self.row_number,
                count=self.count,
                fill=self.fill,
            )
        )


@dataclass(frozen=True, kw_only=True)
class NeighbourCommand(Command):
    keys: tuple[str, ...] = ()
    when: tuple = ()

    def arguments(self):
        return _spell(key=self.keys) + _conditions("--when", self.when) + super().arguments()


@dataclass(frozen=True, kw_only=True)
class Diff(NeighbourCommand):
    fields: tuple[str, ...] = ()
    op: str = "sub"
    wrap: bool = False
    right: bool = False
    lag: int = 1
    edge: str | None = None
    replace: bool = False

    def arguments(self):
        own = _spell(
            op=None if self.op == "sub" else self.op,
            wrap=self.wrap,
            right=self.right,
            lag=None if self.lag == 1 else self.lag,
            edge=self.edge,
            replace=self.replace,
        )
        return ["diff", *["-f", ",".join(self.fields)] * bool(self.fields), *own, *super().arguments()]


@dataclass(frozen=True, kw_only=True)
class Flags(NeighbourCommand):
    heads: bool = False
    tails: bool = False
    filter: bool = False
    run_id: bool = False

    def arguments(self):
        own = _spell(heads=self.heads, tails=self.tails, filter=self.filter, run_id=self.run_id)
        return ["flags", *own, *super().arguments()]


@dataclass(frozen=True, kw_only=True)
class Runs(NeighbourCommand):
    aggregates: tuple[tuple[str, str], ...] = ()  # (function, field)
    while_: tuple = ()

    def arguments(self):
        aggregates = _spell(agg=tuple(map(":".join, self.aggregates)))
        return ["runs", *aggregates, *_conditions("--while", self.while_), *super().arguments()]


@dataclass(frozen=True, kw_only=True)
class Scan(NeighbourCommand):
    fields: tuple[str, ...] = ()
    op: str = "add"
    exclusive: bool = False
    wrap: bool = False
    replace: bool = False

    def arguments(self):
        op = None if self.op == "add" else self.op
        own = _spell(fields=self.fields, op=op, exclusive=self.exclusive, wrap=self.wrap, replace=self.replace)
        return ["scan", *own, *super().arguments()]


@dataclass(frozen=True, kw_only=True)
class Eval(NeighbourCommand):
    def arguments(self):
        return ["eval", *super().arguments()]


@dataclass(frozen=True)
class Number:
    """A constant, as written."""

    word: str


@dataclass(frozen=True, kw_only=True)
class Compare(Command):
    left: str | Number | bytes  # a field's name, a number, or text
    op: str
    right: str | Number | bytes
    filter: bool = False

    def arguments(self):
        expression = f"{_spell_operand(self.left)} {self.op} {_spell_operand(self.right)}"
        return ["compare", expression, *_spell(filter=self.filter), *super().arguments()]


@dataclass(frozen=True, kw_only=True)
class Match(Command):
    """compare, with any expression."""

    expression: object
    filter: bool = False

    def arguments(self):
        words = spell(self.expression)
        blank = " " * words.startswith("-")  # or it would be an option
        return ["compare", blank + words, *_spell(filter=self.filter), *super().arguments()]


@dataclass(frozen=True, kw_only=True)
class Convert(Command):
    def arguments(self):
        return ["convert", *super().arguments()]


def _spell(**options):
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False and value != ():
            words += [flag, ",".join(value) if isinstance(value, tuple) else str(value)]
    return words


def _conditions(flag, nodes):
    return [word for node in nodes for word in (flag, spell(node))]


def _spell_record(record):
    if record is None:
        return None
    return ",".join(f"{name}={_spell_value(value).decode()}" for name, value in record.items())


def _spell_value(value):
    if value is None:
        return b""
    return value if text.is_number(value) or BARE_VALUE.fullmatch(value) else text.quote(value)


def _spell_operand(operand):
    if isinstance(operand, bytes):
        return text.quote(operand).decode()
    return operand.word if isinstance(operand, Number) else operand
