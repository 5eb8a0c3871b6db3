"""Aggregates: each in every form on every type, random nests of them, and windows on hard inputs."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

from ..aggregates import formulas, grammar, samples
from ..aggregates.formulas import Span, aggregate
from ..aggregates.grammar import NAMES, QUERIES, Grammar, sources_around
from ..aggregates.queries import Query
from ..aggregates.samples import Sample, Source
from ..cases import case
from ..drafting import FORMS
from ..scalars import F32, F64, I64, SCALARS, TIMESTAMPS, U8, U64, UNTYPED
from ..values import UnspecifiedError

ATTEMPTS = 30
NESTS = {"eval": 24, "compare": 6, "runs": 14, "scan": 6}  # for each form of input
WAITS = {"eval": 12, "compare": 3, "runs": 6, "scan": 3}


def cases_by_type():
    return [
        *(case(every_aggregate, form, type_) for form, type_ in product(NAMES, (*SCALARS, UNTYPED))),
        *(case(of_times, form, type_) for form, type_ in product(NAMES, (UNTYPED, *TIMESTAMPS[1:]))),
    ]


def cases_of_nests():
    return [case(nest, command, form, n) for command, count in NESTS.items() for form in FORMS for n in range(count)]


def cases_that_wait():
    return [
        *(
            case(nest, command, form, n, True)
            for command, count in WAITS.items()
            for form in FORMS
            for n in range(count)
        ),
        *(case(for_each_record, type_) for type_ in (U8, I64, F32, F64, UNTYPED)),
    ]


def cases_of_windows():
    hard = [("prices", F64), ("prices", UNTYPED), ("infinities", F64), ("infinities", F32), ("infinities", UNTYPED)]
    hard += [("specials", F64), ("specials", UNTYPED)]
    hard += [("spikes", type_) for type_ in (F64, F32, I64, UNTYPED)]
    families = ("sum mean count", "min argmax", "var std", "median quantile", "prod ewma")
    return [
        *(case(hard_values, form, *values) for form in ("cum", "rows", "time") for values in hard),
        *(case(wide, form, names.replace(" ", "+")) for form in ("run", "rows", "time") for names in families),
        *(case(many_groups, form) for form in ("run", "rows", "time")),
        *(case(bad_time, name, form) for name in ("sum", "median", "ewma") for form in FORMS),
        *(case(overflow, form, type_) for form in NAMES for type_ in (I64, U64, UNTYPED)),
    ]


def form_for(rng, type_):
    return "untyped" if type_ is UNTYPED else rng.choice(("binary", "typed"))


def query_of(rng, form, results, **options):
    """Writes binary records half the time, if the results have declared types that records can hold."""
    written = tuple((f"r{n}", x) for n, x in enumerate(results))
    query = Query(command=("runs" if form == "run" else "eval",), lets=written, written=written, **options)
    return with_any_output(rng, query)


def with_any_output(rng, query):
    is_storable = all(x.type is not UNTYPED and x.sort in ("number", "time") for _, x in query.written)
    return replace(query, is_binary=is_storable and rng.chance(0.5))


def restarts(rng, language):
    return rng.choice(({}, {"keys": (language.fields["k"],)})) | rng.choice(({}, {}, {"by": "g"}))


def functions_of_x(language, form, names, extent):
    """Those of `names` that have this form; ewma goes by time in the form that does."""
    x = language.fields["x"]
    results = [language.aggregate(name, extent, x) for name in names if name in NAMES[form]]
    if "ewma" in names:
        average = formulas.ewma(x, extent if form == "time" else language.rng.choice(grammar.ALPHAS[:-1]))
        results.append(aggregate("last", "run", average) if form == "run" else average)
    return results


def every_aggregate(rng, form, type_):
    input_form = form_for(rng, type_)
    sources = sources_around(rng, input_form, Source("x", type_, samples.small, True))
    language = Grammar(rng, sources)
    results = functions_of_x(language, form, (*NAMES[form], "ewma"), language.extent(form))
    query = query_of(rng, form, results, **restarts(rng, language))
    for draw, rows in (
        (samples.small, rng.randint(0, 3)),
        (samples.small, 150),
        (samples.factors, 70),
        (samples.extremes, 70),
    ):
        own = (replace(sources[0], draw=draw), *sources[1:])
        yield query.trial(Sample.draw(rng, own, input_form == "binary", rows))


def for_each_record(rng, type_):
    """Every whole-run form, in eval."""
    input_form = form_for(rng, type_)
    sources = sources_around(rng, input_form, Source("x", type_, samples.small, True))
    language = Grammar(rng, sources)
    x, word = language.fields["x"], language.fields["w"]
    results = functions_of_x(language, "run", NAMES["run"], "run")
    results += [formulas.interp(x, language.fields["t"]), *(formulas.filled("bfill", own) for own in (x, word))]
    query = query_of(rng, "cum", results, **restarts(rng, language))
    for rows in (rng.randint(0, 3), 150):
        yield replace(query.trial(Sample.draw(rng, sources, input_form == "binary", rows)), may_wait=True)


def of_times(rng, form, type_):
    input_form = form_for(rng, type_)
    sources = sources_around(rng, input_form, Source("x", type_, samples.instants, True))
    language = Grammar(rng, sources)
    extent, x = language.extent(form), language.fields["x"]
    results = functions_of_x(language, form, ("min", "max", "count", "argmin", "argmax", "first", "last"), extent)
    results += [formulas.time_since(name, extent, x) for name in ("mean", "median") if name in NAMES[form]]
    sample = Sample.draw(rng, sources, input_form == "binary", 120)
    rng.shuffle(sample.columns["x"])
    yield query_of(rng, form, results, **restarts(rng, language)).trial(sample)


def nest(rng, command, form, _, waits=False):
    """Draws again while the documents leave the answer open, as when a boundary hangs on a rounding."""
    for _ in range(ATTEMPTS):
        by = rng.choice((None, "g" if waits else None, "g"))
        sources = grammar.mixed_sources(rng, form, has_array=command in ("eval", "runs") and rng.chance(0.2))
        query = QUERIES[command](Grammar(rng, sources, waits))
        query = replace(query, by=by, has_before=not by and command != "scan" and rng.chance(0.2))
        query = with_any_output(rng, query)
        sizes = (rng.randint(1, 9), rng.choice((40, 130) if len(query.leaves()) > 9 else (70, 260, 520)))
        try:
            trials = [query.trial(Sample.draw(rng, sources, form == "binary", rows)) for rows in sizes]
        except UnspecifiedError:
            continue
        if not any(trial.expected.exit_code for trial in trials):
            return [replace(trial, may_wait=waits) for trial in trials]
    raise AssertionError("no command had a certain answer")


def hard_values(rng, form, draw, type_):
    """What has left a window leaves no trace, and a spread is right however far its values are from 0."""
    input_form = form_for(rng, type_)
    sources = sources_around(rng, input_form, Source("x", type_, getattr(samples, draw), True))
    language = Grammar(rng, sources)
    extent = rng.choice((2, 3, 5, 20)) if form == "rows" else language.extent(form)
    names = ("sum", "mean", "var", "std", "max", "median", "prod", "ewma")
    query = query_of(rng, form, functions_of_x(language, form, names, extent), **restarts(rng, language))
    yield query.trial(Sample.draw(rng, sources, input_form == "binary", 600))


def wide(rng, form, names):
    """Windows and runs that are longer than a batch, a GPU's tile, and the first input."""
    type_ = rng.choice((F64, F64, UNTYPED, I64))
    input_form, width = form_for(rng, type_), rng.choice((1000, 1025, 2049, 4500))
    draws = (samples.factors,) if "prod" in names else (samples.prices, samples.spikes, samples.slopes)
    sources = sources_around(rng, input_form, Source("x", type_, rng.choice(draws), True))
    language = Grammar(rng, sources)
    extent = {"run": form, "rows": width, "time": Span(str(width), Fraction(width), language.fields["t"])}[form]
    results = functions_of_x(language, form, names.split("+"), extent)
    query = query_of(rng, form, results, by=rng.choice((None, None, "g")))
    for rows in (300, 10_000):
        yield query.trial(Sample.draw(rng, sources, input_form == "binary", rows), (None, rng.choice((100, 777))))


def many_groups(rng, form):
    """Thousands of groups, each with its own window, over several batches of the default size."""
    sources = sources_around(rng, "binary", Source("x", F64, samples.spikes, True))
    language = Grammar(rng, sources)
    extent = Span("20000", Fraction(20000), language.fields["t"]) if form == "time" else 3 if form == "rows" else form
    query = query_of(rng, form, functions_of_x(language, form, ("max", rng.choice(("sum", "median"))), extent), by="g")
    sample = Sample.draw(rng, sources, True, 40_000)
    sample.columns["g"] = rng.choices(range(3000), k=sample.rows)
    yield query.trial(sample, (None, 5000))


def bad_time(rng, name, form):
    """A time may fall between runs and groups. Within one, a time that falls or is missing is a located error."""
    sources = sources_around(rng, form, Source("x", UNTYPED if form == "untyped" else F64, samples.small))
    language = Grammar(rng, sources)
    results = functions_of_x(language, "time", (name,), language.span())
    query = query_of(rng, "time", results, keys=(language.fields["k"],), by=rng.choice((None, "g")))
    for fault in ("restarts", "falls", "falls", *["missing"] * (form != "binary")):
        sample = Sample.draw(rng, sources, form == "binary", rng.choice((40, 300)))
        times, keys, row = sample.columns["t"], sample.columns["k"], rng.randrange(sample.rows)
        if fault == "restarts":
            sample.columns["t"] = [times[own - keys.index(key)] for own, key in enumerate(keys)]
        else:
            times[row] = times[0] if fault == "falls" else None
        yield query.trial(sample)


def overflow(rng, form, type_):
    """An integer sum is exact however large its parts, and fails at the first record where it does not fit."""
    input_form = form_for(rng, type_)
    sources = sources_around(rng, input_form, Source("x", type_, samples.integers, True))
    language = Grammar(rng, sources)
    query = query_of(
        rng, form, functions_of_x(language, form, ("sum",), language.extent(form)), **restarts(rng, language)
    )
    large = (2**63, 2**63 - 99) if type_ is U64 else (2**63 - 99, 99 - 2**63, 2**62, -(2**62))
    for count in (1, 4, 12, 40):
        sample = Sample.draw(rng, sources, input_form == "binary", 200)
        for row in rng.sample(range(sample.rows), count):
            sample.columns["x"][row] = rng.choice(large)
        yield query.trial(sample)
