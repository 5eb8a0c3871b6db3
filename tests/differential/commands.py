"""Commands as data, which the oracle interprets and `arguments` spells for seam."""

from dataclasses import dataclass

from . import text

DIFF_OPS = ("sub", "add", "xor", "min", "max", "ratio", "pct")
EDGES = ("keep", "empty", "zero", "drop")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


@dataclass(frozen=True, kw_only=True)
class Command:
    """The options that every command takes."""

    binary: bool = False  # --to bin
    only: bool = False
    select: tuple[str, ...] = ()
    row_number: bool = False
    count: bool = False
    fill: int | None = None

    def arguments(self):
        return _spell(
            to="bin" if self.binary else None,
            only=self.only,
            select=self.select,
            row_number=self.row_number,
            count=self.count,
            fill=self.fill,
        )


@dataclass(frozen=True, kw_only=True)
class NeighbourCommand(Command):
    keys: tuple[str, ...] = ()
    before: dict[str, bytes | None] | None = None  # leaf name to unquoted text, or None for a missing value
    after: dict[str, bytes | None] | None = None

    def arguments(self):
        before, after = _spell_record(self.before), _spell_record(self.after)
        return _spell(key=self.keys, before=before, after=after) + super().arguments()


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

    def arguments(self):
        return ["flags", *_spell(heads=self.heads, tails=self.tails, filter=self.filter), *super().arguments()]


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


def _spell_record(record):
    if record is None:
        return None
    return ",".join(f"{name}={_spell_value(value).decode()}" for name, value in record.items())


def _spell_value(value):
    if value is None:
        return b""
    return value if text.is_number(value) else text.quote(value)


def _spell_operand(operand):
    if isinstance(operand, bytes):
        return text.quote(operand).decode()
    return operand.word if isinstance(operand, Number) else operand
