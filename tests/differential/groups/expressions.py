"""Expressions: each operation on each type, then random ones in every option that takes one."""

from dataclasses import replace
from itertools import product

from .. import choices, shapes
from ..cases import case
from ..commands import Convert, Diff, Eval, Flags, Match, Runs, Scan
from ..drafting import FLOATS, FORMS, INTEGERS, Drafter, binary_shape, csv_shape, mixed_shape, shape_of
from ..expr import mathematics
from ..expr.syntax import parse
from ..layouts import struct
from ..scalars import F32, F64, I8, I32, I64, SCALARS, U64
from ..shapes import sort_of

SIZES = (2, 40, 140)
UNARY = {"neg": "-a"} | {name: f"{name}(a)" for name in ("abs", "sqrt", "round", "floor", "ceil")}
UNARY |= {name: f"{name}(a)" for name in mathematics.FUNCTIONS if name not in mathematics.OF_TWO}
UNARY |= {name: f"{name}(a)" for name in ("bool", "f16", "bf16", "f32", "f64")}
UNARY |= {"round_up_to": "round(a, -2)", "round_to": "round(a, 2)", "round_finely": "round(a, 15)"}
INTEGER_CASTS = [type_ for type_ in SCALARS if type_.kind in ("signed", "unsigned")]
UNARY |= {type_.name: f"{type_.name}(a)" for type_ in INTEGER_CASTS}
BITWISE = {"and": "a & b", "or": "a | b", "xor": "a ^ b", "left": "a << b", "right": "a >> b"}
ARITHMETIC = {"add": "a + b", "sub": "a - b", "mul": "a * b", "div": "a / b", "rem": "a % b"}
STEPS = {"floor_to": "floor(a, b)", "ceil_to": "ceil(a, b)"}
CHOICES = {"min": "min(a, b)", "max": "max(a, b)", "if": "if(row() % 2, a, b)"}
CLOSENESS = {"isnan": "isnan(a / b)", "isclose": "isclose(a, b, 0.5, 3)", "ulps": "ulps(a, b)"}
OTHERS = {"pow": "a ** b", "atan2": "atan2(a, b)", "hypot": "hypot(a, b)", "in": "a in (1, b, 2.5)"}
SOURCES = UNARY | BITWISE | ARITHMETIC | STEPS | CHOICES | CLOSENESS | OTHERS
# Without these, nearly every row of many leaves would fail in one.
GUARDS = {"rem": "b != 0", "left": "0 <= b < 40", "right": "b >= 0", "floor_to": "b > 0", "ceil_to": "b > 0"}
GUARDS |= {type_.name: f"{type_.lowest} <= a < {type_.highest} and a == round(a)" for type_ in INTEGER_CASTS}

# Each has a part that would fail on some rows; only in the second list does that part then matter.
GUARDED = (
    "if(b != 0, a % b, -1)",
    "b != 0 and a % b == 0",
    "b == 0 or a % b > 1",
    "0 <= b < 3 and v[b] > 1",
    "if(b < 0 or b > 2, null, v[b])",
    "coalesce(if(b == 0, a, null), a % b)",
    "if(b >= 0 and b < 20, c << b, 0)",
    "if(abs(a / 2) < 1000, a * 1000000000000, a)",
    "if(prev(b) != 0, prev(a % b), 0)",
    "b != 0 != a % b",
    "if(b > 0, floor(a, b), a)",
)
UNGUARDED = ("a % b", "v[b]", "v[b / 2]", "a * a", "c << b", "next(a % b, 2)", "prev(b) > 0 and a % (b - 7) > 0")
_LET, _TEST = (("y", parse("a % b")),), (parse("a % b > 1"),)
FAILING_OPTIONS = {
    "compare": Match(expression=_TEST[0], filter=True),
    "where": Convert(where=_TEST),
    "flags_when": Flags(when=_TEST, heads=True, run_id=True),
    "diff_when": Diff(fields=("c",), when=_TEST, lag=2),
    "runs_when": Runs(when=_TEST),
    "runs_while": Runs(while_=_TEST),
    "runs_operand": Runs(lets=_LET, while_=(parse("c > 2"),), aggregates=(("max", "y"),)),
    "runs_sum": Runs(when=(parse("c > 15"),), aggregates=(("sum", "a"),)),
    "runs_where": Runs(when=(parse("c > 9"),), aggregates=(("min", "b"),), where=(parse("length % b_min"),)),
    "scan_operand": Scan(lets=_LET, fields=("y",), op="max"),
    "scan_total": Scan(fields=("a",), when=(parse("c > 15"),)),
}


ASSERTING = (Convert(), Diff(fields=("c",)), Scan(fields=("c",), by=("b",)), Runs(keys=("b",)))


def cases():
    for op in SOURCES:
        yield case(every_type, op)
        yield case(untyped, op)
        if op not in UNARY:
            yield case(sixty_four_bits, op)
    yield from (case(guarded, form) for form in FORMS)
    yield from (case(unguarded, number) for number in range(len(UNGUARDED)))
    yield from (case(failing_option, name) for name in FAILING_OPTIONS)
    for form in FORMS:
        yield from (case(lets, form, number) for number in range(16))
        yield from (case(lets_in_runs, form, number) for number in range(6))
        yield from (case(compare, form, number) for number in range(6))
        yield from (case(where, form, number) for number in range(4))
        yield from (case(asserted, form, number) for number in range(len(ASSERTING)))
        yield from (case(diff_when, form, number) for number in range(5))
        yield from (case(flags_when, form, number) for number in range(5))
    yield from (case(whole_arrays, count, use) for count, use in product((2, 16, 17, 70), ("eval", "compare", "when")))
    yield from (case(far_neighbours, distance) for distance in (129, 4500))


def every_type(rng, op):
    """Two records with a leaf of each type, paired at random."""
    types = INTEGERS if op in BITWISE else SCALARS
    a, b = (struct(**{f"f{n}": type_ for n, type_ in enumerate(rng.shuffled(types))}) for _ in "ab")
    source = f"if({GUARDS[op]}, {SOURCES[op]}, null)" if op in GUARDS else SOURCES[op]
    return _operation(rng, source, replace(binary_shape(rng, a=a, b=b), wild_rates=(0.15,)), 100)


def sixty_four_bits(rng, op):
    a, b = struct(p=I64, q=I64, r=U64, s=U64), struct(p=I64, q=U64, r=rng.choice((I64, I8)), s=U64)
    return _operation(rng, SOURCES[op], replace(binary_shape(rng, a=a, b=b), wild_rates=(0.25,)), 300)


def untyped(rng, op):
    kinds = ("anything", "i64", "small") if op in BITWISE else ("anything", "long_decimals", "decimals", I64, F32)
    return _operation(rng, SOURCES[op], csv_shape(rng, a=rng.choice(kinds[:2]), b=rng.choice(kinds)), 300, binary=False)


def _operation(rng, source, shape, rows, binary=True):
    command = Eval(lets=(("y", parse(source)),), only=True, binary=binary, fill=42 if binary else None)
    yield from shapes.trials(rng, command, shape, (rows,))
    yield from shapes.lone_failures(rng, command, shape, 40)


def guarded(rng, form):
    lets = tuple((f"y{n}", parse(source)) for n, source in enumerate(GUARDED))
    unused = (("unused", parse("a % 0")),)
    shape = guarded_shape(rng, form)
    yield from shapes.trials(rng, Eval(lets=lets, only=True), shape, SIZES)
    dropped = Convert(lets=(("y", parse("a % b")), *unused), where=(parse("b != 0"),), select=("y", "b"))
    yield from shapes.trials(rng, dropped, shape, SIZES)


def unguarded(rng, number):
    return _failing(rng, Eval(lets=(("y", parse(UNGUARDED[number])),), only=True))


def failing_option(rng, name):
    return _failing(rng, FAILING_OPTIONS[name])


def _failing(rng, command):
    """Many rows fail, from a random one on."""
    shape = guarded_shape(rng, rng.choice(FORMS))
    for rows in (5, 50, 50, 500):
        yield from shapes.trimmed_trial(rng, command, shape, shape.draw(rng, rows, wild_rate=0.2), rng.randrange(rows))


def guarded_shape(rng, form):
    if form == "binary":
        return binary_shape(rng, a=I64, b=I8, c=I32, v=(rng.choice(SCALARS), 3))
    a, b, v = ("i64", "small", "decimals") if form == "untyped" else (I64, I8, F64)
    return shape_of(rng, form, a=a, b=b, c=I32, **{f"v[{n}]": v for n in range(3)})


def lets(rng, form, _number, times=None):
    drafter = Drafter(rng, mixed_shape(rng, form, times))
    names = ["p", "q", rng.choice(("r", "r", "r", "a"))]  # the last may hide an input
    for name in names:
        drafter.let(name, rng.choice(("time", None)) if times else None, rng.choice((1, 2, 3, 3, 4)))
    return _trials(rng, drafter, Eval(only="a" in names), where_rate=0.2)


def lets_in_runs(rng, form, _number):
    """prev and next stop at boundaries, but not in the --when that makes them."""
    drafter = Drafter(rng, mixed_shape(rng, form))
    field = rng.choice("abxw")
    source = rng.choice(("prev({})", "next({})", "prev({}, 2)", "next(prev({}), 3)")).format(field)
    drafter.define("n", parse(source), drafter.sorts[field])
    drafter.let("p", depth=2)
    keys = rng.choice(((), ("k",), ("k",)))
    return _trials(rng, drafter, Eval(keys=keys, when=drafter.conditions() if not keys or rng.chance(0.3) else ()))


def compare(rng, form, _number, times=None):
    drafter = Drafter(rng, mixed_shape(rng, form, times))
    if rng.chance(0.3):
        drafter.let("p", depth=2)
    expression = drafter.expression("integer" if rng.chance(0.1) else "condition", rng.choice((2, 3, 4)))
    return _trials(rng, drafter, Match(expression=expression, filter=rng.chance(0.4)), where_rate=0.15)


def where(rng, form, _number):
    drafter = Drafter(rng, mixed_shape(rng, form))
    drafter.let("p", depth=2)
    return _trials(rng, drafter, Convert(), where_rate=1)


def asserted(rng, form, number):
    command = replace(ASSERTING[number], asserts=(parse(rng.choice(("c < 15", "c - prev(c) < 20", "v != 3"))),))
    shape = guarded_shape(rng, form)
    for rows in (5, 50, 500):
        yield from shapes.trimmed_trial(rng, command, shape, shape.draw(rng, rows, wild_rate=0), rng.randrange(rows))


def diff_when(rng, form, _number):
    drafter = Drafter(rng, mixed_shape(rng, form))
    field = drafter.let("p", "number", 2) if rng.chance(0.3) else rng.choice("ax")
    op = rng.choice(("sub", "sub", "add", "max"))
    command = choices.random_diff(rng, fields=(field,), op=op, wrap=False, replace=False, binary=False)
    command = replace(command, lag=min(command.lag, 4), keys=rng.choice(((), (), ("k",))), when=drafter.conditions())
    return _trials(rng, drafter, command)


def flags_when(rng, form, _number):
    drafter = Drafter(rng, mixed_shape(rng, form))
    keys = rng.choice(((), ("k",), ("p",)))
    if keys == ("p",):
        drafter.let("p", depth=2)
    command = choices.random_flags(rng, keys=keys, run_id=rng.chance(0.6), count=False, binary=False)
    return _trials(rng, drafter, replace(command, when=drafter.conditions() if not keys or rng.chance(0.6) else ()))


def whole_arrays(rng, count, use):
    v, w = rng.choice(INTEGERS), rng.choice(FLOATS + INTEGERS[:2])
    shape = binary_shape(rng, ("k",), k=I8, v=(v, count), w=(w, count), x=rng.choice(SCALARS))
    drafter = Drafter(rng, replace(shape, wild_rates=(0, 0.002)), wholes=[("v", sort_of(v)), ("w", sort_of(w))])
    drafter.let("p", depth=2)
    if use == "eval":
        drafter.let("q", depth=2)
        command = Eval(keys=rng.choice(((), ("k",))))
    elif use == "compare":
        command = Match(expression=drafter.expression("condition", 2), filter=rng.chance(0.3))
    else:
        command = Flags(when=drafter.conditions(), run_id=True)
    return _trials(rng, drafter, command, sizes=(2, 10, 20 + 500 // count))


def far_neighbours(rng, distance):
    sources = (f"a - prev(a, {distance})", f"next(x, {distance})", f"prev(next(row()), {distance})")
    lets = tuple((f"y{n}", parse(source)) for n, source in enumerate(sources))
    shape = binary_shape(rng, ("k",), k=I8, a=I32, x=rng.choice(FLOATS))
    command = Eval(lets=lets, keys=("k",), only=True, binary=True, fill=42)
    table = shape.draw(rng, 3 * distance, mean_run=3 * distance)
    return shapes.trimmed_trial(
        rng, shapes.with_ends(rng, command, table, ("before", "after")), shape, table, table.rows
    )


def _trials(rng, drafter, command, sizes=SIZES, where_rate=0.3):
    return shapes.trials(rng, drafter.finish(command, where_rate), drafter.shape, sizes, choices.random_ends(rng))
