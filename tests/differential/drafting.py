"""Random shapes, and random commands with expressions in their options."""

import re
from dataclasses import replace

from . import binary_data, csv_data, oracle, shapes, time_data
from .commands import Eval, Runs, Scan
from .csv_data import UNTYPED_NUMBERS, ColumnPlan, Dialect
from .expr.grammar import WORDS, Grammar
from .expr.scope import Scope
from .expr.syntax import Name, call
from .layouts import Field, is_under, struct
from .scalars import BOOL, I32, SCALARS, STRING, TIMESTAMPS, UNTYPED, char
from .shapes import BinaryShape, CsvShape, sort_of

FORMS = ("binary", "typed", "untyped")
INTEGERS = tuple(type_ for type_ in SCALARS if type_.is_integer)
FLOATS = tuple(type_ for type_ in SCALARS if type_.is_float)
UNTYPED_INTEGERS = ("small", "integers", "i64")
KEY_TYPES = (*SCALARS, char(3), char(9), char(33), *TIMESTAMPS[::2])


def words(rng, type_, count):
    return rng.choices([word for word in (*WORDS, b"7", b"007") if len(word) <= (type_.size or 99)], k=count)


def column(rng, name, kind, is_key=False):
    """A CSV column of a type, or untyped: of times, of words, or of one of the UNTYPED_NUMBERS."""
    missing_rate = rng.choice((0, 0.05, 0.25))
    if not isinstance(kind, str):
        draw = words if kind.is_text else csv_data.mostly_tame
        return ColumnPlan(name, kind, draw, missing_rate, is_key)
    sort = {"times": "time", "words": "text"}.get(kind, "integer" if kind in UNTYPED_INTEGERS else "number")
    draw = {"times": time_data.untyped_cells, "words": words}.get(kind) or UNTYPED_NUMBERS[kind]
    return ColumnPlan(name, UNTYPED, draw, missing_rate, is_key, sort)


def csv_shape(rng, keys=(), **kinds):
    """With a column `id` that is never missing, so that no row is blank."""
    plans = [column(rng, name, kind, name in keys) for name, kind in kinds.items()]
    id_plan = replace(column(rng, "id", rng.choice((I32, "small")), "id" in keys), missing_rate=0)
    return CsvShape((*plans, id_plan), Dialect.random(rng))


def binary_shape(rng, keys=(), **types):
    """A type may be a pair of type and count."""
    fields = tuple(Field(name, *(own if isinstance(own, tuple) else (own,))) for name, own in types.items())
    layout = binary_data.random_layout(rng, fields) if rng.chance(0.3) else replace(struct(), fields=fields)
    return BinaryShape(layout, keys)


def shape_of(rng, form, keys=(), **kinds):
    return (binary_shape if form == "binary" else csv_shape)(rng, keys, **kinds)


def key_kind(rng, form):
    return rng.choice(("words", "words", "small") if form == "untyped" else KEY_TYPES + (STRING,) * (form == "typed"))


def mixed_shape(rng, form, times=None, keys=("k",)):
    """The keys, and fields of most sorts."""
    has_times = rng.chance(0.25) if times is None else times
    if form == "untyped":
        kinds = {"a": rng.choice(UNTYPED_INTEGERS), "b": rng.choice(("small", *INTEGERS[1::2]))}
        kinds |= {"x": rng.choice(("decimals", "decimals", "long_decimals", "floats", "anything"))}
        kinds |= {"y": rng.choice(("decimals", rng.choice(FLOATS))), "w": "words"}
        kinds |= {"t": "times", "u": rng.choice(("times", rng.choice(TIMESTAMPS)))} if has_times else {}
        elements = rng.choice(("small", "decimals"))
    else:
        kinds = {
            "a": rng.choice(INTEGERS),
            "b": rng.choice(INTEGERS),
            "x": rng.choice(FLOATS),
            "y": rng.choice(SCALARS),
        }
        kinds |= {"w": rng.choice((char(3), char(9), char(17) if form == "binary" else STRING))}
        kinds |= {"t": rng.choice(TIMESTAMPS), "u": rng.choice(TIMESTAMPS)} if has_times else {}
        elements = rng.choice(TIMESTAMPS if has_times and rng.chance(0.3) else SCALARS)
    if form == "binary":
        element = rng.choice((elements, elements, struct(p=elements, q=rng.choice(SCALARS))))
        kinds |= {"v": (element, rng.choice((1, 3, 4, 17))), "pos": struct(z=rng.choice(SCALARS), on=BOOL)}
    elif rng.chance(0.4):
        kinds |= {f"v[{n}]": elements for n in range(3)}
    return shape_of(rng, form, keys, **{key: key_kind(rng, form) for key in keys}, **kinds)


class Drafter:
    """Draws expressions for one shape, and keeps track of the lets that they may use."""

    def __init__(self, rng, shape, hidden=(), wholes=(), grammar=Grammar):
        self.rng, self.shape, self.wholes, self.grammar = rng, shape, list(wholes), grammar
        self.probe = shapes.probe(rng, shape)
        self.scope, self.lets = Scope.of(self.probe), ()
        self.sorts = {name: sort for name, sort in shape.sorts.items() if not any(is_under(name, x) for x in hidden)}

    def expression(self, sort=None, depth=3):
        grammar = self.grammar(self.rng, self.sorts, wholes=self.wholes)
        return grammar.draw(self.scope, sort or grammar.any_sort(), depth)

    def conditions(self, depth=2):
        return tuple(self.expression("condition", depth) for _ in range(self.rng.choice((1, 1, 1, 2))))

    def let(self, name, sort=None, depth=3):
        sort = sort or Grammar(self.rng, self.sorts).any_sort()
        return self.define(name, self.expression(sort, depth), sort)

    def define(self, name, node, sort):
        self.lets += ((name, node),)
        self.scope = self.scope.with_lets(self.lets[-1:])
        if name in self.scope.columns:
            self.sorts[name] = sort
        else:
            self.wholes.append((name, sort))
        return name

    def finish(self, command, where_rate=0.3):
        """Adds the lets, and perhaps --as, a let and --where on the results, then the output's options."""
        rng, command = self.rng, replace(command, lets=self.lets)
        is_in_place = getattr(command, "replace", False)
        outcome = oracle.evaluate(command, self.probe)
        results = outcome.results
        if (
            results
            and not (is_in_place or outcome.unwritten or any("[" in x.name for x in results))
            and rng.chance(0.15)
        ):
            count = rng.randint(max(len(results) - 2, 1), len(results)) if isinstance(command, Runs) else len(results)
            command = replace(command, names=tuple(f"r{n}" for n in range(count)))
        if rng.chance(where_rate):
            command = self._with_where(command, may_add_let=not (is_in_place or isinstance(command, Eval)))
        return shapes.with_output(rng, command, self.probe)

    def _with_where(self, command, may_add_let):
        rng, outcome = self.rng, oracle.evaluate(command, self.probe)
        results = outcome.results + outcome.unwritten
        scope = outcome.scope.with_results(results)
        is_runs = isinstance(command, Runs)
        sorts = {name: sort for name, sort in self.sorts.items() if name in scope.columns}
        sorts = {name: sort for name, sort in sorts.items() if not any(x.name == name for x in results)}
        sorts |= {x.name: sort for x in results if (sort := self._result_sort(command, x))}
        if not is_runs and rng.chance(0.5):  # lest the inputs crowd out the results
            sorts = dict(list(sorts.items())[-len(results) - 1 :])
        local = list(sorts) if is_runs else [x.name for x in results]
        wholes = [] if is_runs else [whole for whole in self.wholes if scope.under(whole[0]) and not command.names]
        if may_add_let and rng.chance(0.25):
            node = self.grammar(rng, sorts, local=local).draw(scope, "number", 2)
            if is_runs:  # unless it uses a result, it is a field of the records and not of the runs
                node = call(" + ", node, Name(results[1].name))
            command, scope = replace(command, late_lets=(("z", node),)), scope.with_lets((("z", node),))
            sorts, local = sorts | {"z": "number"}, [*local, "z"]
        grammar = self.grammar(rng, sorts, local=local, wholes=wholes)
        return replace(command, where=tuple(grammar.draw(scope, "condition", 2) for _ in range(rng.choice((1, 1, 2)))))

    def _result_sort(self, command, result):
        """None for one that a condition must not depend on: a float sum, or an untyped one of uncertain sort."""
        is_inexact = isinstance(command, Runs) or (isinstance(command, Scan) and command.op == "add")
        if result.bounds or (is_inexact and (result.type.is_float or result.type.is_time) and command.names):
            return None
        if result.type is not UNTYPED:
            return sort_of(result.type)
        if result.name in self.sorts and not getattr(command, "replace", False):
            return self.sorts[result.name]
        source = self.sorts.get(re.sub(r"_[a-z]+", "", result.name))
        is_number = source in ("integer", "number")
        return source if is_number or isinstance(command, Runs | Scan) else None
