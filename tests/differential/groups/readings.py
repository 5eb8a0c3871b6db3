"""number(), seconds() and time() on cells in the forms that people write, alone and within random expressions."""

from dataclasses import replace
from datetime import datetime, timedelta

from .. import shapes
from ..cases import case
from ..commands import Eval
from ..drafting import Drafter, csv_shape
from ..expr.syntax import parse

SIZES = (1, 40, 600)
AMOUNTS = ("{}", "${}", "-${}", "$-{}", "({})", "(${})", "{} W", "{}%", "{}-", "\N{MINUS SIGN}{} \N{EURO SIGN}")
LETS = {
    "n": ("number(amount)", "number"),
    "s": ("seconds(elapsed)", "number"),
    "t": ("time(day, clock)", "time"),
    "u": ('time(clock, zone, day, "%H:%M:%S %z %Y-%m-%d")', "time"),
}


def _moment(rng):
    return datetime.fromisoformat("1990-01-01") + timedelta(seconds=rng.randrange(2 * 10**9))


CELLS = {
    "amount": lambda rng: rng.choice(AMOUNTS).format(f"{rng.random() * 1000:.{rng.randrange(4)}f}"),
    "elapsed": lambda rng: f"{rng.randint(-9, 300)}:{rng.randrange(60):02}" + rng.choice(("", ":07", ":59.125")),
    "day": lambda rng: f"{_moment(rng):%Y-%m-%d}",
    "clock": lambda rng: f"{_moment(rng):%H:%M:%S}",
    "zone": lambda rng: rng.choice(("+0000", "+0530", "-0800")),
}


def cases():
    yield from (case(read, number) for number in range(8))


def _drawing(cell):
    return lambda rng, _type, count: [cell(rng).encode() for _ in range(count)]


def read(rng, number):
    shape = csv_shape(rng, **dict.fromkeys(CELLS, "words"))
    plans = (replace(plan, draw=_drawing(CELLS[plan.name])) if plan.name in CELLS else plan for plan in shape.plans)
    drafter = Drafter(rng, replace(shape, plans=tuple(plans)), hidden=CELLS)
    for name, (source, sort) in LETS.items():
        drafter.define(name, parse(source), sort)
    drafter.let("p", depth=2)
    return shapes.trials(rng, Eval(lets=drafter.lets, only=number % 2 == 0), drafter.shape, SIZES)
