"""Random inputs, nests of aggregates over them, and commands around the nests."""

from dataclasses import replace
from fractions import Fraction

from ..drafting import FLOATS, INTEGERS
from ..scalars import F64, I32, I64, SCALARS, STRING, U8, U32, U64, UNTYPED, char, timestamp
from . import formulas, samples
from .formulas import ENDS, RUN_LENGTH, TOTALS, Span, aggregate, calculation, comparison, constant
from .queries import Query
from .samples import Source

NAMES = {
    "run": (*TOTALS, *ENDS),
    "cum": tuple(name for name in TOTALS if name not in ("median", "quantile")),
    "rows": tuple(TOTALS),
    "time": tuple(TOTALS),
}
WIDTHS = (1, 2, 2, 3, 3, 4, 5, 8, 17, 32, 33, 100)
SPANS = {"1s": 1, "2.5s": Fraction(5, 2), "300ms": Fraction(3, 10), "7s": 7, "1m": 60, "0.1h": 360}
SHARES = ("0", "0.25", "0.5", "0.95", "0.1", "1")
ALPHAS = ("0.5", "0.1", "0.001", "0.9", "1")
THRESHOLDS = (0, 1, 5, 2.53125, 7.0625)


def clock_source(rng, form):
    """`t`, as a time or a number."""
    if form == "untyped":
        return Source("t", UNTYPED, rng.choice((samples.clock, samples.instants)))
    type_ = rng.choice((I64, U32, U64, F64, timestamp("s"), timestamp("ms"), timestamp("ns")))
    return Source("t", type_, samples.instants if type_.is_time else samples.clock)


def sources_around(rng, form, *numbers):
    """The numbers, with a time `t`, a word `w`, a key `k` and a group `g`."""
    word, key, group = {"untyped": [UNTYPED] * 3, "typed": (STRING, char(3), I32), "binary": (char(5), U8, U32)}[form]
    others = Source("w", word, samples.words, True), Source("k", key, samples.keys), Source("g", group, samples.groups)
    return (*numbers, clock_source(rng, form), *others)


def mixed_sources(rng, form, has_array):
    a, x, y = (UNTYPED if form == "untyped" else rng.choice(types) for types in (INTEGERS[1:], FLOATS, SCALARS[1:]))
    wide = x in (UNTYPED, F64)
    draw = rng.choice((samples.small, samples.factors, samples.infinities, *[samples.prices, samples.spikes] * wide))
    numbers = [Source("a", a, samples.integers, rng.chance(0.5)), Source("x", x, draw, True)]
    numbers.append(Source("y", y, rng.choice((samples.small, samples.slopes)), True))
    if has_array:
        numbers.append(Source("v", rng.choice((a, x)), samples.small, True, rng.choice((2, 3, 17))))
    return sources_around(rng, form, *numbers)


class Grammar:
    def __init__(self, rng, sources, waits=False):
        """With `waits`, much of a formula looks ahead without bound."""
        self.rng, self.waits = rng, waits
        self.fields = {source.name: source.formula for source in sources}
        self.numbers = [x for name, x in self.fields.items() if name in "axy"]

    def span(self):
        words, length = self.rng.choice(list(SPANS.items()))
        time = self.fields["t"]
        return Span(words if time.sort == "time" else f"{float(length):g}", Fraction(length), time)

    def extent(self, form):
        return self.rng.choice(WIDTHS) if form == "rows" else self.span() if form == "time" else form

    def aggregate(self, name, extent, x):
        picked = [field for field in self.fields.values() if not field.width]
        second = self.rng.choice(SHARES if name == "quantile" else picked if name.startswith("arg") else [None])
        return aggregate(name, extent, x, second)

    def running(self, x):
        """A function of `x` that restarts with each run. Of a time or text, it has the same sort."""
        rng, form = self.rng, self.rng.choice(("cum", "rows", "rows", "time"))
        if self.waits and rng.chance(0.55):
            return self.late(x)
        if x.sort == "text" or rng.chance(0.1):
            return formulas.filled("ffill", x)
        if x.sort == "time":
            return aggregate(rng.choice(("min", "max")), self.extent(form), x)
        if rng.chance(0.12):
            return formulas.ewma(x, self.span() if rng.chance(0.5) else rng.choice(ALPHAS))
        if rng.chance(0.12):
            return formulas.delta(x, rng.choice((1, 1, 2, 7)))
        name = rng.choice(NAMES[form])
        if name.startswith("arg"):
            return aggregate(name, self.extent(form), x, self.number(rng.randint(0, 1)))
        return self.aggregate(name, self.extent(form), x)

    def late(self, x):
        """As `running`, for a function that needs later records of the run."""
        rng = self.rng
        if rng.chance(0.25):
            return formulas.filled("bfill", x)
        if x.sort != "number":
            return aggregate(rng.choice((*ENDS, *("min", "max") * (x.sort == "time"))), "run", x)
        if rng.chance(0.2):
            return formulas.interp(x, self.fields["t"])
        name = rng.choice(NAMES["run"])
        if name.startswith("arg"):
            return aggregate(name, "run", x, self.number(rng.randint(0, 1)))
        return self.aggregate(name, "run", x)

    def neighbour(self, x):
        distance = self.rng.choice((1, 1, 2, 5, 40))
        return formulas.neighbour(x, -distance if self.rng.chance(0.4) else distance)

    def number(self, depth):
        rng = self.rng
        if depth <= 0:
            return rng.choice(self.numbers)
        x, roll = self.number(depth - 1), rng.random()
        if roll < 0.6:
            return self.running(x)
        if roll < 0.72:
            return self.neighbour(x)
        if roll < 0.87:
            return calculation(rng.choice("+--*/"), self.running(x), self.number(depth - 2))
        if roll < 0.92:
            return self.running(formulas.only_if(self.condition(depth - 1), x))
        if roll < 0.96:
            return aggregate("sum", self.extent(rng.choice(("cum", "rows"))), self.condition(depth - 1))
        if roll < 0.98 and self.fields["t"].sort == "time":
            return self.running(formulas.delta(self.fields["t"], 1))
        return aggregate("count", self.extent(rng.choice(("cum", "rows", "time"))), self.copy(depth - 1))

    def copy(self, depth):
        """Text or a time."""
        x = self.fields[self.rng.choice("wt" if self.fields["t"].sort == "time" else "w")]
        for _ in range(depth):
            x = self.rng.choice((self.running, self.running, self.neighbour, self._thinned))(x)
        return x

    def _thinned(self, x):
        return formulas.only_if(self.condition(0), x)

    def condition(self, depth):
        rng = self.rng
        if rng.chance(0.15):
            return formulas.changed(*(self.fields[name] for name in rng.some("wka", 2)))
        other = constant(rng.choice(THRESHOLDS)) if rng.chance(0.8) else self.fields["a"]
        return comparison(rng.choice(("<", ">", ">=")), self.number(depth), other)

    def result(self, depth):
        return self.rng.choices((self.number, self.copy, self.condition), (8, 1, 1))[0](depth)

    def boundaries(self, has_while=False):
        """Options of a Query. Their formulas use no array and no result."""
        rng, options = self.rng, {}
        if rng.chance(0.5):
            options["keys"] = (self.fields["k"],)
        if rng.chance(0.15):
            key = aggregate("sum", "cum", comparison(">", self.running(self.fields["a"]), constant(7.0625)))
            options |= {"lets": (("c", key),), "keys": (*options.get("keys", ()), key.named("c"))}
        elif self.waits and rng.chance(0.2):
            key = aggregate("sum", "cum", comparison(">", self.fields["a"], self.late(self.fields["a"])))
            options |= {"lets": (("c", key),), "keys": (*options.get("keys", ()), key.named("c"))}
        if rng.chance(0.3):
            options["when"] = self.condition(rng.randint(0, 2))
        if has_while and rng.chance(0.4):
            options["while_"] = self.condition(rng.randint(0, 2))
        return options


def _with_results(command, results, options):
    options["lets"] = (*options.get("lets", ()), *results)
    return Query(command=command, written=tuple(results), **options)


def _admit_array(grammar):
    if "v" in grammar.fields:
        grammar.numbers += [grammar.fields["v"]] * 3


def _filter(grammar, query):
    """Perhaps a --where on a result."""
    numbers = [x.named(name) for name, x in query.written if x.sort == "number" and not x.width]
    if not numbers or grammar.rng.chance(0.7):
        return query
    return replace(query, where=comparison(">", grammar.rng.choice(numbers), constant(2.53125)))


def eval_query(grammar):
    rng, options, results = grammar.rng, grammar.boundaries(), []
    _admit_array(grammar)
    for name in ("r", "s", "u")[: rng.randint(1, 3)]:
        x = grammar.result(rng.randint(1, 3))
        results.append((name, x))
        grammar.numbers += [x.named(name)] * (x.sort == "number")
    return _filter(grammar, _with_results(("eval",), results, options))


def compare_query(grammar):
    options, condition = grammar.boundaries(), grammar.condition(grammar.rng.randint(1, 3))
    if grammar.rng.chance(0.5):
        return Query(command=("compare", condition.words), written=(("match", condition),), **options)
    command = ("compare", condition.words, "--filter")
    return Query(command=command, written=(("a", grammar.fields["a"]),), filter=condition, **options)


def runs_query(grammar):
    rng, options, results = grammar.rng, grammar.boundaries(has_while=True), []
    _admit_array(grammar)
    for name in ("r", "s", "u")[: rng.randint(1, 3)]:
        if rng.chance(0.15):
            x = aggregate(rng.choice(("first", "last", "count")), "run", grammar.copy(rng.randint(0, 2)))
        else:
            x = grammar.aggregate(rng.choice(NAMES["run"]), "run", grammar.number(rng.randint(0, 2)))
        if x.sort == "number" and rng.chance(0.3):
            earlier = [own.named(other) for other, own in results if own.sort == "number"]
            x = calculation(rng.choice("-/"), x, rng.choice([RUN_LENGTH, *earlier]))
        results.append((name, x))
    function = rng.choice([name for name in NAMES["run"] if name not in ("quantile", "argmin", "argmax")])
    field = rng.choice(grammar.numbers)
    query = _with_results(("runs", "--agg", f"{function}:{field.words}"), results, options)
    listed = (f"{field.words}_{function}", aggregate(function, "run", field))
    return _filter(grammar, replace(query, written=(("length", RUN_LENGTH), listed, *query.written)))


def scan_query(grammar):
    """A nest is scanned, and the scan's result goes into another."""
    rng, options = grammar.rng, grammar.boundaries()
    x, op = grammar.number(rng.randint(1, 2)), rng.choice(("add", "add", "min", "max", "last"))
    scanned = formulas.scanned(op, x.named("r"))
    lets = [("r", x), *[("s", grammar.running(scanned))] * rng.chance(0.5)]
    query = _with_results(("scan", "-f", "r", "--op", op), lets, options)
    return _filter(grammar, replace(query, written=(("r_scan", scanned), *query.written)))


QUERIES = {"eval": eval_query, "compare": compare_query, "runs": runs_query, "scan": scan_query}
