"""Random well-typed expressions.

Each is drawn for a sort: condition, integer, number, text or time. A condition can stand for an integer, and an
integer for a number.
"""

import re
from collections import Counter

from .. import time_data
from ..commands import COMPARISONS
from ..scalars import SCALARS
from ..values import Fault, UnspecifiedError
from . import mathematics
from .scope import leaves
from .syntax import Chain, Element, Literal, Name, Text, call

_INTEGERS = ("0", "1", "1", "2", "3", "5", "7", "10", "-1", "-4", "+8", "255", "1m", "2h")
_LONG_INTEGERS = ("4294967296", "9007199254740993", "9223372036854775807", "-9223372036854775808")
_UNSIGNED = ("9223372036854775808", "18446744073709551615")
_FRACTIONS = ("0.5", "0.1", "-2.25", ".75", "1.005", "500ms", "1e3", "2.5e-1", "0.3", "inf", "-inf", "NaN", "pi")
_DURATIONS = ("1d", "30m", "2h", "1s", "90", "500ms", "1.5h", "250us", "1ns", "7d", "0.25")
WORDS = (b"a", b"ab", b"b", b"NA", b"a,b", b'3" nail', b"Z", "é".encode())
_SPELLINGS = {
    "and": (" and ", " AND ", " && ", "&&"),
    "or": (" or ", " Or ", " || ", "||"),
    "not": ("not ", "!", "NOT "),
}
_ELEMENT = re.compile(r"(\w+)\[\d+\]((?:\.\w+)?)")
_ATTEMPTS = 40


class Grammar:
    """`sorts` has the leaves that may be used, of which those in `local` may not be under prev or next."""

    shifts = ("prev", "prev", "next")

    def __init__(self, rng, sorts, *, local=(), wholes=()):
        self.rng, self.sorts, self.local = rng, sorts, set(local)
        self.wholes = wholes  # (name, sort) of arrays of one length, which are used whole

    def draw(self, scope, sort, depth):
        """One whose meaning is fixed; if possible one that, on the rows of `scope`, varies and seldom fails."""
        fallback = None
        for attempt in range(10 * _ATTEMPTS):
            node = self.variable(sort, depth, is_top=True)
            try:
                values = leaves(scope.evaluate(node))[0].values[1:-1]
            except UnspecifiedError:
                continue
            fallback = fallback or node
            plain = [value for value in values if type(value) is not Fault]
            fails_at_an_end = Fault in map(type, values[:1] + values[-1:])  # then it may, whichever row is there
            if len(set(plain) - {None}) > 1 and 3 * len(plain) >= 2 * len(values) and not fails_at_an_end:
                return node
            if attempt >= _ATTEMPTS:
                return fallback
        raise AssertionError(f"no {sort} can be made of {self.sorts}")

    def has(self, sort):
        return sort in self.sorts.values() or sort in ("condition", "integer", "number")

    def any_sort(self):
        weighted = (
            "integer",
            "integer",
            "number",
            "number",
            "number",
            "condition",
            "condition",
            "text",
            "time",
            "time",
        )
        return self.rng.choice([sort for sort in weighted if self.has(sort)])

    def variable(self, sort, depth, is_top=False):
        """Never a constant."""
        if depth <= 0 or (not is_top and self.rng.chance(0.15)):
            return self._leaf(sort)
        general = [self._choice, self._coalesced, self._shifted, self._indexed]
        own = {
            "condition": [self._comparison, self._connected] * 6
            + [self._negated] * 2
            + [self._is_null, self._tested, self._listed, self._searched],
            "integer": [self._arithmetic] * 6
            + [self._bitwise] * 5
            + [self._function] * 2
            + [self._extreme, self._ulps, self._cast, self._rounded],
            "number": [self._arithmetic] * 8
            + [self._function, self._function, self._mathematical] * 2
            + [self._extreme, self._from_other_sort, self._cast, self._rounded],
            "text": [self._choice],
            "time": [self._moved] * 4 + [self._extreme],
        }
        while (node := self.rng.choice(own[sort] + general)(sort, depth - 1)) is None:
            pass
        return node

    def _operand(self, sort, depth):
        return self._constant(sort) if self.rng.chance(0.35) else self.variable(sort, depth)

    def _operands(self, sort, depth, count):
        return self.rng.shuffled([self.variable(sort, depth), *(self._operand(sort, depth) for _ in range(count - 1))])

    def _fields(self, sort):
        fitting = {"integer": ("integer", "condition"), "number": ("number", "integer")}.get(sort, (sort,))
        if sort in self.sorts.values() and self.rng.chance(0.6):
            fitting = (sort,)
        return [name for name, own in self.sorts.items() if own in fitting], fitting

    def _leaf(self, sort):
        rng = self.rng
        names, fitting = self._fields(sort)
        if (wholes := [name for name, own in self.wholes if own in fitting]) and rng.chance(0.7):
            return Name(rng.choice(wholes))
        if sort == "condition" and (not names or rng.chance(0.7)):
            return self._comparison(sort, 0)
        if not names or (sort in ("integer", "number") and rng.chance(0.06)):
            return self._call("row")
        stem = rng.choice(sorted({name.partition("[")[0] for name in names}))  # lest long arrays crowd out the rest
        name = rng.choice([name for name in names if name.partition("[")[0] == stem])
        return Name(name, in_backticks=name.isidentifier() and rng.chance(0.05))

    def _constant(self, sort):
        rng = self.rng
        if sort == "text":
            return Text(rng.choice(WORDS))
        if sort == "time":
            return Text(time_data.untyped_cells(rng, None, 1)[0])
        if sort == "condition":
            return Literal(rng.choice(("true", "false", "TRUE", "null")))
        words = _FRACTIONS if sort == "number" and rng.chance(0.5) else _INTEGERS
        if rng.chance(0.08):
            return self._operator(rng.choice("+-*"), Literal(rng.choice(words)), Literal(rng.choice(_INTEGERS)))
        return Literal(rng.choice(_LONG_INTEGERS + _UNSIGNED if rng.chance(0.05) else words))

    def _operator(self, op, *operands):
        spellings = _SPELLINGS.get(op) or ((op,) if len(operands) == 1 else (f" {op} ", f" {op} ", op))
        return call(self.rng.choice(spellings), *operands)

    def _call(self, function, *operands):
        return call(function.upper() if self.rng.chance(0.05) else function, *operands)

    def _branches(self, sort, depth, count):
        branches = self._operands(sort, depth, count)
        if self.rng.chance(0.15):
            branches[self.rng.randrange(count)] = Literal("null")
        return branches

    def _condition(self, depth):
        return self.variable("number" if self.rng.chance(0.1) else "condition", depth)

    def _choice(self, sort, depth):
        return self._call("if", self._condition(depth), *self._branches(sort, depth, 2))

    def _coalesced(self, sort, depth):
        first = (self.rng.chance(0.5) and self._shifted(sort, depth)) or self.variable(sort, depth)
        others = (self._operand(sort, depth) for _ in range(self.rng.choice((1, 1, 2))))
        return self._call("coalesce", first, *others)

    def _shifted(self, sort, depth):
        sorts = {name: own for name, own in self.sorts.items() if name not in self.local}
        inner = type(self)(self.rng, sorts, wholes=self.wholes)
        if not self.shifts or not sorts or not inner.has(sort):
            return None
        distance = [Literal(self.rng.choice(("0", "1", "2", "2", "3", "5", "33")))] * self.rng.chance(0.4)
        if distance and self.rng.chance(0.1):
            distance = [self._operator("+", *distance, Literal("1"))]
        return self._call(self.rng.choice(self.shifts), inner.variable(sort, depth), *distance)

    def _indexed(self, sort, depth):
        rng = self.rng
        arrays = Counter(match.groups() for match in map(_ELEMENT.fullmatch, self._fields(sort)[0]) if match)
        if not arrays:
            return None
        (array, member), count = rng.choice(list(arrays.items()))
        index = type(self)(rng, self.sorts, local=self.local).variable("integer", min(depth, 1))
        constant = self._operator("-", Literal(str(count)), Literal(str(rng.randint(1, count))))
        within = self._operator("%", index, Literal(str(count)))
        return Element(array, rng.choice((index, constant, within, within, within)), member)

    def _comparison(self, _sort, depth):
        rng, sort = self.rng, self.any_sort().replace("condition", "integer" if depth == 0 else "condition")
        operands, ops = self._operands(sort, depth, rng.choice((2, 2, 2, 2, 3))), COMPARISONS
        if sort == "text" and rng.chance(0.5):  # two untyped cells have an order only as numbers or times
            operands = rng.shuffled([self.variable(sort, depth), rng.choice((self._constant(sort), Text(b"")))])
        elif sort == "text":
            ops = ("==", "!=")
        return Chain(tuple(rng.choice((" {} ", "{}")).format(rng.choice(ops)) for _ in operands[1:]), tuple(operands))

    def _connected(self, sort, depth):
        operands = [self._condition(depth), self._condition(depth) if self.rng.chance(0.9) else self._constant(sort)]
        return self._operator(self.rng.choice(("and", "or")), *self.rng.shuffled(operands))

    def _negated(self, _sort, depth):
        return self._operator("not", self._condition(depth))

    def _is_null(self, _sort, depth):
        return self._call("isnull", self.variable(self.any_sort(), depth))

    def _tested(self, _sort, depth):
        if self.rng.chance(0.3):
            return self._call("isnan", self.variable("number", depth))
        tolerances = [self._operand("number", 0) for _ in range(self.rng.choice((0, 1, 2, 2)))]
        return self._call("isclose", *self._operands("number", depth, 2), *tolerances)

    def _listed(self, _sort, depth):
        sort = self.any_sort()
        items = [self._operand(sort, 0) for _ in range(self.rng.choice((1, 2, 3, 5)))]
        if self.rng.chance(0.4):  # enough constants in a row for seam to look them up in a set
            items[1:1] = [self._constant(sort) for _ in range(self.rng.choice((10, 20, 40)))]
        return call(self.rng.choice((" in ", " IN ", " not in ")), self.variable(sort, depth), *items)

    def _searched(self, _sort, depth):
        if not self.has("text"):
            return None
        return self._call(self.rng.choice(("contains", "startswith")), *self._operands("text", depth, 2))

    def _cast(self, sort, depth):
        types = [type_ for type_ in SCALARS if sort == "number" or type_.is_integer]
        return self._call(self.rng.choice(types).name, self.variable(sort, depth))

    def _rounded(self, sort, depth):
        digits = Literal(self.rng.choice(("0", "1", "2", "2", "5", "15", "18", "-1", "-3", "-18")))
        return self._call("round", self.variable(sort, depth), digits)

    def _mathematical(self, sort, depth):
        name = self.rng.choice(list(mathematics.FUNCTIONS))
        operands = self._operands(sort, depth, 2 if name in mathematics.OF_TWO else 1)
        return self._operator(name, *operands) if name == "**" else self._call(name, *operands)

    def _ulps(self, _sort, depth):
        return self._call("ulps", *self._operands("number", depth, 2))

    def _arithmetic(self, sort, depth):
        op = self.rng.choice("++--**%" if sort == "integer" else "++--**%//")
        return self._operator(op, *self._operands(sort, depth, 2))

    def _bitwise(self, sort, depth):
        op = self.rng.choice(("&", "|", "^", "<<", ">>"))
        if op in ("<<", ">>") and self.rng.chance(0.6):
            count = Literal(self.rng.choice(("0", "1", "3", "8", "31", "32", "63", "64")))
            return self._operator(op, self.variable(sort, depth), count)
        return self._operator(op, *self._operands(sort, depth, 2))

    def _function(self, sort, depth):
        name = self.rng.choice(("-", "-", "+", "abs", "round", "floor", "ceil", *["sqrt"] * (sort == "number")))
        operand = self.variable(sort, depth)
        if name in ("-", "+"):
            return self._operator(name, operand)
        step = [self._operand(sort, 0)] * (name in ("floor", "ceil") and self.rng.chance(0.6))
        return self._call(name, operand, *step)

    def _extreme(self, sort, depth):
        return self._call(self.rng.choice(("min", "max")), *self._operands(sort, depth, self.rng.choice((2, 2, 3))))

    def _from_other_sort(self, _sort, depth):
        if self.has("time") and self.rng.chance(0.7):
            return self._operator("-", *self._operands("time", depth, 2))
        return self.variable(self.rng.choice(("integer", "condition")), depth + 1)

    def _moved(self, sort, depth):
        rng, time = self.rng, self.variable(sort, depth)
        op = rng.choice(("+", "-", "floor", "ceil"))
        span = Literal(rng.choice(_DURATIONS)) if rng.chance(0.7) else self.variable("number", min(depth, 1))
        if op in ("floor", "ceil"):
            return self._call(op, time, span)
        return self._operator(op, *(rng.shuffled([time, span]) if op == "+" else (time, span)))
