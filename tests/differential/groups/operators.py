"""Operators of the user's own, and recurrences, against plain loops over each run.

Every result is exact in any grouping: floats are multiples of 1/4 that are only added and compared.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ..cases import Trial, case
from ..matching import TextOutput
from ..outputs import Expected

SIZES = (1, 3, 130, 2500, 9000)
ARRAY_SIZES = (2, 70, 700)
PRIME = 1000003


def wrapped(value, bits=64):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


@dataclass(frozen=True)
class Operator:
    name: str
    type: str  # of every field
    draw: Callable
    texts: dict  # the expression for each field
    join: Callable  # of two tuples of the fields
    options: tuple = ()
    written: Callable = lambda value: value


def _between(least, most):
    return lambda rng: rng.randint(least, most)


def _quarter(rng):
    return (rng.randint(-200, 200) * 2 + 1) / 4


def _matrix_product(a, b):
    return tuple((a[row] * b[column] + a[row + 1] * b[column + 2]) % PRIME for row in (0, 2) for column in (0, 1))


OPERATORS = (
    Operator("modular", "i32", _between(-99999, 99999), {"x": f"a * b % {PRIME}"}, lambda a, b: (a[0] * b[0] % PRIME,)),
    Operator("latest", "i64", _between(-1, 1), {"x": "if(b != 0, b, a)"}, lambda a, b: b if b[0] else a),
    Operator("floats", "f32", _quarter, {"x": "a + b + 0.5"}, lambda a, b: (a[0] + b[0] + 0.5,)),
    Operator("parity", "bool", _between(0, 1), {"x": "a != b"}, lambda a, b: (a[0] ^ b[0],)),
    Operator(
        "narrow",
        "i16",
        _between(-30000, 30000),
        {"x": "a + b + 2 * a * b"},
        lambda a, b: (wrapped(a[0] + b[0] + 2 * a[0] * b[0]),),
        ("--wrap",),
        lambda value: wrapped(value, 16),
    ),
    Operator(
        "unsigned",
        "u64",
        lambda rng: rng.getrandbits(64) | 1,
        {"x": "a * b"},
        lambda a, b: (a[0] * b[0] % 2**64,),
        ("--wrap",),
    ),
    Operator(
        "affine",
        "i64",
        lambda rng: rng.randint(-(2**62), 2**62) | 1,
        {"m": "a.m * b.m", "c": "a.c * b.m + b.c"},
        lambda a, b: (wrapped(a[0] * b[0]), wrapped(a[1] * b[0] + b[1])),
        ("--wrap",),
    ),
    Operator(
        "max_plus",
        "f64",
        _quarter,
        {"x": "a.x + b.x", "low": "max(a.low + b.x, b.low)"},
        lambda a, b: (a[0] + b[0], max(a[1] + b[0], b[1])),
    ),
    Operator(
        "matrix",
        "u32",
        _between(0, PRIME - 1),
        {
            "p": f"(a.p * b.p + a.q * b.r) % {PRIME}",
            "q": f"(a.p * b.q + a.q * b.s) % {PRIME}",
            "r": f"(a.r * b.p + a.s * b.r) % {PRIME}",
            "s": f"(a.r * b.q + a.s * b.s) % {PRIME}",
        },
        _matrix_product,
    ),
)
UNTYPED_OPERATORS = ("modular", "latest", "floats", "affine", "max_plus", "matrix")


@dataclass(frozen=True)
class Recurrence:
    name: str
    type: str
    draw: Callable
    lets: tuple  # the last is `s`
    results: Callable  # the values of `s` for those of `x` in one run


def _stepping(step):
    def results(values):
        state = None
        for value in values:
            yield (state := step(state, value))

    return results


def _stock(state, value):
    return None if value is None else max((state or 0) + value, 0)


def _nested(values):
    """A running count feeds a recurrence, whose running maximum feeds another."""
    count, inner, highest, outer = 0, 0, -math.inf, 0
    for value in values:
        count += value is not None
        inner = (inner * 3 + count) % 101
        highest = max(highest, inner)
        yield (outer := (outer * 2 + highest - inner) % 1009)


RECURRENCES = (
    Recurrence("stock", "i32", _between(-50, 50), ("s=max(coalesce(prev(s), 0) + x, 0)",), _stepping(_stock)),
    Recurrence("halves", "f64", _quarter, ("s=max(coalesce(prev(s), 0) + x, 0)",), _stepping(_stock)),
    Recurrence(
        "deadband",
        "f64",
        lambda rng: Decimal(rng.randint(1, 999)) / 10,
        ("s=if(isnull(prev(s)) or abs(x - prev(s)) > 30.05, x, prev(s))",),
        _stepping(lambda s, x: x if s is None or (x is not None and abs(x - s) > Decimal("30.05")) else s),
    ),
    Recurrence(
        "toggle",
        "u8",
        _between(0, 9),
        ("s=coalesce(x > 6, false) != coalesce(prev(s), false)",),
        _stepping(lambda s, x: int(x is not None and x > 6) ^ (s or 0)),
    ),
    Recurrence(
        "nested",
        "i64",
        _between(0, 9),
        ("r=(coalesce(prev(r), 0) * 3 + cumcount(x)) % 101", "s=(coalesce(prev(s), 0) * 2 + cummax(r) - r) % 1009"),
        _nested,
    ),
)


def cases():
    for number, operator in enumerate(OPERATORS):
        forms = ("binary", "untyped" if operator.name in UNTYPED_OPERATORS else "typed", "arrays", "typed")
        for turn, command in enumerate(("scan", "exclusive", "runs", "diff")):
            yield case(
                own, operator.name, command, forms[(number + turn) % 4], ("k", "by", "none")[(number + turn) % 3]
            )
    for number, recurrence in enumerate(RECURRENCES):
        for turn, form in enumerate(("untyped", "arrays" if number % 2 else "binary")):
            yield case(recurs, recurrence.name, form, ("k", "by", "none")[(number + turn) % 3])
    yield from (case(overflows, command) for command in ("scan", "eval"))


def _text(value):
    if value is None or isinstance(value, int):
        return "" if value is None else str(value)
    return f"{Decimal(str(value)).normalize():f}"


class Records:
    """Random records of a group `g`, a key `k` and `names`. `values[row][element]` is a tuple of those fields."""

    def __init__(self, rng, rows, names, type_, draw, form, width, grouping):
        self.names, self.width, self.grouping = names, width, grouping
        is_text = form in ("typed", "untyped")
        gaps, change, key = rng.choice((0, 0.05, 0.6)) * is_text, rng.choice((0.001, 0.02, 0.5)), 0
        self.groups = [rng.randrange(5) for _ in range(rows)]
        self.keys = [key := key + rng.chance(change) for _ in range(rows)]
        self.values = [
            [tuple(None if row and rng.chance(gaps) else draw(rng) for _ in names) for _ in range(width)]
            for row in range(rows)
        ]
        layout = "g:u8,k:u16," + ",".join(f"{name}:{type_}" + f"[{width}]" * (width > 1) for name in names)
        self.arguments = {"k": ["-k", "k"], "by": ["--by", "g", "-k", "k"], "none": []}[grouping]
        self.arguments += ["-t", layout] * (form != "untyped") + (["in.csv"] if is_text else ["--packed", "in.bin"])
        self.files = {"in.csv": self._as_text()} if is_text else {"in.bin": self._as_binary(type_)}

    def _as_text(self):
        rows = zip(self.groups, self.keys, self.values, strict=True)
        lines = [["g", "k", *self.names], *([_text(cell) for cell in (g, k, *values[0])] for g, k, values in rows)]
        return "".join(",".join(line) + "\n" for line in lines).encode()

    def _as_binary(self, type_):
        code = "u1" if type_ == "bool" else f"<{type_[0]}{int(type_[1:]) // 8}"
        records = np.zeros(len(self.keys), [("g", "u1"), ("k", "<u2"), ("v", code, (len(self.names), self.width))])
        records["g"], records["k"] = self.groups, self.keys
        records["v"] = np.array(self.values, code).transpose(0, 2, 1)
        return records.tobytes()

    def runs(self):
        """The rows of each run, in the order that `runs` writes them: each once the next in its group starts."""
        open_runs = {}
        for row, key in enumerate(self.keys):
            group = self.groups[row] if self.grouping == "by" else 0
            run = open_runs.setdefault(group, [])
            if run and self.grouping != "none" and self.keys[run[-1]] != key:
                yield run
                open_runs[group] = run = []
            run.append(row)
        yield from sorted(open_runs.values())

    def trial(self, arguments, names, results):
        """`results[row][element]` is a tuple with a value for each of `names`, or None."""
        rows = ([_text(state and state[field]) for field in range(len(names)) for state in row] for row in results)
        lines = ['""' * (not any(cells)) + ",".join(cells) for cells in rows]
        arguments = [*arguments, *self.arguments, "--select", ",".join(names), "--no-header-out", "--to", "csv"]
        return Trial(arguments, self.files, len(self.keys), Expected(TextOutput([f"{x}\n".encode() for x in lines])))


def _tables(rng, names, source, form, grouping):
    width = rng.choice((16, 33, 70)) if form == "arrays" else 1
    for rows in ARRAY_SIZES if form == "arrays" else SIZES:
        yield Records(rng, rows, names, source.type, source.draw, form, width, grouping)


def _fold(operator, command, states):
    """The results for one run of one element."""
    total = earlier = None
    for state in states:
        own = None if None in state else state
        before, total = total, (operator.join(total, own) if total and own else total or own)
        if command == "diff":
            yield earlier and own and operator.join(earlier, own)
        elif command != "runs":
            yield own and (total if command == "scan" else before)
        earlier = own
    if command == "runs":
        yield total


def own(rng, operator_name, command, form, grouping):
    operator = next(each for each in OPERATORS if each.name == operator_name)
    names = list(operator.texts)
    if command == "diff" and (len(names) > 1 or operator.name == "latest"):
        command = "scan"  # there a missing operand would not make every field missing
    arguments = {"exclusive": ["scan", "--exclusive"], "diff": ["diff", "--edge", "empty"]}.get(command, [command])
    for name, text in operator.texts.items():
        arguments += ["--op", f"{name}={text}"] if len(names) > 1 else ["-f", name, "--op", text]
    suffix = {"runs": "_op", "diff": "_diff"}.get(command, "_scan")
    for records in _tables(rng, names, operator, form, grouping):
        results = {}
        for number, run in enumerate(records.runs()):
            elements = zip(*(records.values[row] for row in run), strict=True)
            folded = zip(*(_fold(operator, command, states) for states in elements), strict=True)
            results.update(zip([number] if command == "runs" else run, folded, strict=True))
        written = [[state and tuple(map(operator.written, state)) for state in results[n]] for n in sorted(results)]
        yield records.trial([*arguments, *operator.options], [name + suffix for name in names], written)


def recurs(rng, recurrence_name, form, grouping):
    recurrence = next(each for each in RECURRENCES if each.name == recurrence_name)
    arguments = ["eval", *(word for let in recurrence.lets for word in ("-e", let))]
    for records in _tables(rng, ["x"], recurrence, form, grouping):
        results = {}
        for run in records.runs():
            elements = zip(*(records.values[row] for row in run), strict=True)
            columns = ([(s,) for s in recurrence.results(x for (x,) in states)] for states in elements)
            results.update(zip(run, zip(*columns, strict=True), strict=True))
        yield records.trial(arguments, ["s"], [results[row] for row in sorted(results)])


def overflows(rng, command):
    """A product of ones, with two large values among them. In any grouping, it overflows at the second."""
    how = ["-f", "x", "--op", "a * b"] if command == "scan" else ["-e", "s=coalesce(prev(s), 1) * x"]
    for rows in SIZES[1:]:
        first, second = sorted(rng.sample(range(rows), 2))
        text = "x\n" + "".join(f"{2**40 if row in (first, second) else 1}\n" for row in range(rows))
        lines = [b"%d\n" % (2**40 if row >= first else 1) for row in range(second)]
        arguments = [command, *how, "-t", "x:i64", "--only", "--no-header-out", "in.csv"]
        yield Trial(
            arguments, {"in.csv": text.encode()}, rows, Expected(TextOutput(lines), 1, f"seam: in.csv:{second + 2}: ")
        )
