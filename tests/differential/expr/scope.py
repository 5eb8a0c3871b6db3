"""The names that an expression can see, and its evaluation among them."""

import math
from dataclasses import dataclass, field, replace

from ..layouts import is_under
from ..scalars import I64
from ..times import Time
from ..values import FAILS, UNSPECIFIED, Fault, UnspecifiedError
from . import casts, closeness, logic, mathematics, numbers, readings, selection, terms
from .syntax import Call, Chain, Element, Literal, Name, Text
from .terms import Term

_FUNCTIONS = casts.FUNCTIONS | closeness.FUNCTIONS | mathematics.FUNCTIONS | readings.FUNCTIONS


@dataclass(frozen=True)
class Scope:
    columns: dict  # by leaf name: the input's, then lets and results
    runs: list  # a label for each place, or None where there is no record; prev and next stay within one label
    row_numbers: list
    before: dict = field(default_factory=dict)
    after: dict = field(default_factory=dict)
    nulls: tuple = ()
    known: dict = field(default_factory=dict)  # the terms made so far, by column

    @classmethod
    def of(cls, table, before=None, after=None):
        runs = [0 if before else None, *[0] * table.rows, 0 if after else None]
        columns = {column.name: column for column in table.columns}
        return cls(columns, runs, [-1, *table.row_numbers, table.rows], before or {}, after or {}, table.nulls)

    def within(self, runs):
        return replace(self, runs=[None if own is None else run for own, run in zip(self.runs, runs, strict=True)])

    def with_results(self, columns):
        self.known.update({x: terms.of_column(x, UNSPECIFIED, UNSPECIFIED) for x in columns if x not in self.known})
        return replace(self, columns=self.columns | {column.name: column for column in columns})

    def with_lets(self, lets):
        scope = self
        for name, node in lets:
            value = scope.evaluate(node)
            columns = {leaf: column for leaf, column in scope.columns.items() if not is_under(leaf, name)}
            for leaf, term in named_leaves(name, value):
                columns[leaf] = terms.to_column(leaf, term, self.nulls)
                self.known[columns[leaf]] = term
            scope = replace(scope, columns=columns)
        return scope

    def under(self, *paths):
        return [column for path in paths for name, column in self.columns.items() if is_under(name, path)]

    def holds(self, op, conditions):
        """At each place 1, 0, None or a fault, for the conditions joined by `and` or `or`."""
        each = [logic.any_element(leaves(self.evaluate(node))) for node in conditions]
        joined = logic.connect(op, each).values
        if op == "or" or len(each) == 1:
            return joined
        # After a missing one the row is out, so it is open whether the others matter.
        first = each[0].values
        return [UNSPECIFIED if a is None and b is FAILS else b for a, b in zip(first, joined, strict=True)]

    def evaluate(self, node):
        """A term, or for an array a list of them."""
        match node:
            case Literal(word):
                return terms.literal(word, len(self.runs))
            case Text(content):
                return terms.quoted(content, len(self.runs))
            case Name(path):
                return self._leaf(path) if path in self.columns else [self._leaf(x.name) for x in self.under(path)]
            case Element(array, index, member):
                return self._element(array, self.evaluate(index), member)
            case Call(operands=()):
                return Term(I64, self.row_numbers)
        values = [self.evaluate(operand) for operand in node.operands]
        width = max((len(value) for value in values if isinstance(value, list)), default=0)
        if not width:
            return self._apply(node, values)
        columns = (value if isinstance(value, list) else [value] * width for value in values)
        return [self._apply(node, operands) for operands in zip(*columns, strict=True)]

    def _leaf(self, name):
        column = self.columns[name]
        if column not in self.known:
            self.known[column] = terms.of_column(column, self.before.get(name), self.after.get(name))
        return self.known[column]

    def _apply(self, node, operands):
        op = None if isinstance(node, Chain) else node.op
        if all(term.is_constant for term in operands) and not (op in ("+", "-", "*") and len(operands) == 2):
            raise UnspecifiedError("whether this still counts as a constant")
        match op:
            case None:
                return logic.connect(
                    "and", list(map(logic.compare, map(str.strip, node.words), operands, operands[1:]))
                )
            case "and" | "or":
                return logic.connect(op, operands)
            case "not":
                return logic.negate(*operands)
            case "in" | "not in":
                found = logic.connect("or", [logic.compare("==", operands[0], item) for item in operands[1:]])
                return found if op == "in" else logic.negate(found)
            case "contains" | "startswith":
                return logic.search(op, *operands)
            case "isnull":
                return logic.is_null(*operands)
            case "if":
                return selection.choose(*operands)
            case "coalesce":
                return selection.coalesce(*operands)
            case "min" | "max":
                return selection.extreme(op, *operands)
            case "prev" | "next":
                distance = operands[1].values[0] if len(operands) > 1 else 1
                return self._shifted(operands[0], distance if op == "next" else -distance)
        if function := _FUNCTIONS.get(op):
            return function(*operands)
        term = numbers.apply(op, operands)
        if term.is_constant and type(term.values[0]) is Fault:
            raise UnspecifiedError("whether a bad constant is a mistake or bad data")
        return term

    def _shifted(self, term, step):
        runs, values = self.runs, term.values
        shifted = [
            values[place + step] if 0 <= place + step < len(runs) and runs[place + step] == run else None
            for place, run in enumerate(runs)
        ]
        return replace(term, values=shifted)

    def _element(self, array, index, member):
        elements = []
        while (name := f"{array}[{len(elements)}]{member}") in self.columns:
            elements.append(self._leaf(name))
        if index.is_constant:
            if index.type is not I64 or not 0 <= index.values[0] < len(elements):
                raise UnspecifiedError("a mistake in the command")
            return elements[index.values[0]]

        def pick(place, k):
            if k is None or type(k) is Fault:
                return k
            is_valid = type(k) is not Time and 0 <= k < len(elements) and k == math.floor(k)
            return elements[int(k)].values[place] if is_valid else FAILS

        values = [pick(place, k) for place, k in enumerate(terms.as_quantity(index).values)]
        return replace(numbers.result(elements[0].type, values, elements), is_cells=elements[0].is_cells)


def leaves(value):
    return value if isinstance(value, list) else [value]


def named_leaves(name, value):
    return [(f"{name}[{n}]", term) for n, term in enumerate(value)] if isinstance(value, list) else [(name, value)]
