"""convert, eval, flags and compare."""

from .. import arithmetic, text
from ..commands import Number
from ..expr.scope import Scope, named_leaves
from ..expr.terms import as_truth
from ..scalars import BOOL, I64, UNTYPED
from ..tables import Column
from ..values import add_faults
from .common import Outcome, boundaries, left_open, run_ids


def convert(command, table, scope):
    return Outcome(scope, table.columns, [], list(range(table.rows)))


def evaluate_lets(command, table, scope):
    faults = {}
    if command.keys or command.when:
        starts, faults = boundaries(command, scope, scope.under(*command.keys))
        scope = Scope.of(table, command.before, command.after).within(run_ids(starts)).with_lets(command.lets)
    results = scope.under(*(name for name, _ in command.lets))
    return Outcome(scope, table.columns, results, list(range(table.rows)), left_open(faults))


def flags(command, table, scope):
    keys = scope.under(*command.keys) if command.keys or command.when else table.columns
    starts, faults = boundaries(command, scope, keys)
    columns = []
    if not command.tails:
        columns.append(Column("head", BOOL, list(map(int, starts[:-1])), is_flag=True))
    if not command.heads:
        columns.append(Column("tail", BOOL, list(map(int, starts[1:])), is_flag=True))
    outcome = _flagged(command, table, scope, columns)
    outcome.faults = faults if command.heads else left_open(faults)
    if command.run_id:
        outcome.results.append(Column("run", I64, run_ids(starts[1:-1])[: table.rows]))
    return outcome


def match(command, table, scope):
    value = scope.evaluate(command.expression)
    columns = [
        Column.computed(name, BOOL, as_truth(term)[1:-1], is_flag=True) for name, term in named_leaves("match", value)
    ]
    outcome = _flagged(command, table, scope, columns)
    is_filter = command.filter or command.count
    for column in columns:
        add_faults(outcome.faults, column.faults, not command.where and not (is_filter and len(columns) > 1))
    return outcome


def compare(command, table, scope):
    operands = (command.left, command.right)
    sides = [table.under(operand) if isinstance(operand, str) else [operand] for operand in operands]
    is_scalar = all(table.under(name)[0].name == name for name in operands if isinstance(name, str))
    width = max(map(len, sides))
    left, right = (side * (width // len(side)) for side in sides)
    columns = [
        Column("match" if is_scalar else f"match[{n}]", BOOL, _matches(command.op, a, b, table.rows), is_flag=True)
        for n, (a, b) in enumerate(zip(left, right, strict=True))
    ]
    return _flagged(command, table, scope, columns)


def _flagged(command, table, scope, columns):
    if not command.filter and not command.count:
        return Outcome(scope, table.columns, columns, list(range(table.rows)))
    by_row = zip(*(flag.values for flag in columns), strict=True)
    rows = [row for row, values in enumerate(by_row) if any(values)]
    return Outcome(scope, table.columns, [], rows, unwritten=columns)


def _matches(op, left, right, rows):
    if op in ("==", "!=") and all(isinstance(side, Column) and side.type is UNTYPED for side in (left, right)):
        pairs = map(arithmetic.as_numbers_or_texts, left.texts, right.texts)
    else:
        pairs = zip(_operand(left, right, rows), _operand(right, left, rows), strict=True)
        if any(isinstance(side, Column) and side.type is UNTYPED for side in (left, right)):
            pairs = (arithmetic.lined_up(a, b) for a, b in pairs)
    return [arithmetic.compare(op, a, b) for a, b in pairs]


def _operand(side, other, rows):
    """The values of one side of a comparison, which depend on what stands on the other."""
    if isinstance(side, bytes):
        return [side] * rows
    if isinstance(side, Number):
        word = {"true": "1", "false": "0"}.get(side.word, side.word)
        return [text.exact_value(word) if other.type.is_integer else text.parse(other.type, word.encode())] * rows
    beside_text = isinstance(other, bytes) or (isinstance(other, Column) and other.type.is_text)
    return side.texts if beside_text else side.values
