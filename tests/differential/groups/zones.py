"""--tz: each side of a zone's changes, and the repeated hour. SEAM_ALL_ZONES=1 takes every change of every zone."""

import os
from datetime import timedelta
from zoneinfo import ZoneInfo, available_timezones

from ..cases import Trial, case
from ..matching import TextOutput
from ..oracle import zones
from ..outputs import Expected

EVERY_ZONE = bool(os.environ.get("SEAM_ALL_ZONES"))
ODD_ZONES = (
    "Australia/Lord_Howe",  # changes by half an hour
    "America/Sao_Paulo",  # skips midnight
    "America/Havana",  # repeats midnight
    "America/St_Johns",  # went back across midnight
    "Pacific/Apia",  # skipped one day and repeated another
    "Africa/Monrovia",  # had an offset with seconds until 1972
    "Antarctica/Troll",  # changes by two hours
    "Europe/Dublin",  # counts winter as its saving time
    "Africa/Casablanca",  # follows Ramadan
)
SAMPLED_ZONES, SAMPLED_CHANGES = 4, 10
STEPS = ("15m", "1h", "2h", "1d", "1w", "1mo")
OTHER_STEPS = ("7s", "50m", "6h", "36h", "3d", "2w", "3mo", "5mo", "1y", "4y")
PARTS = ("year", "month", "day", "hour", "minute", "weekday")
DOTTED = "%d.%m.%Y %H:%M:%S"
# For each way of reading a local time: its header, its cells, its options and the expression that gives it.
READINGS = {
    "iso": ("t", lambda clock: clock.isoformat(), [], "t + 0"),
    "format": ("t", lambda clock: f"{clock:{DOTTED}}", ["--time-format", DOTTED], "t + 0"),
    "function": ("d,c", lambda clock: f"{clock:%d.%m.%Y,%H:%M:%S}", [], f'time(d, c, "{DOTTED}")'),
    "typed": ("t", lambda clock: f" {clock} ", ["-t", "t:timestamp(ms)"], "t + 0"),
}


def cases():
    names = sorted(available_timezones() - {"localtime"})
    yield from (case(around_changes, name) for name in (names if EVERY_ZONE else ODD_ZONES))
    yield from (case(around_changes_of_any_zone, number) for number in range(0 if EVERY_ZONE else SAMPLED_ZONES))
    yield from (case(build, reading) for build in (sampled_in_order, in_any_order) for reading in READINGS)


def _trial(arguments, rows, expected):
    lines = [f"{line}\n".encode() for line in expected]
    files = {"in.csv": "".join(f"{row}\n" for row in rows).encode()}
    output = Expected(TextOutput(lines, 1), allows_notes=True)
    return Trial([*arguments, "in.csv"], files, len(rows) - 1, output, pipe="in.csv")


def _printed(zone, instant):
    return zones.local(zone, instant).isoformat()


def _instants_around(rng, name):
    changes = zones.changes(name)
    if not EVERY_ZONE and len(changes) > SAMPLED_CHANGES:
        changes = [changes[0], *rng.sample(changes[1:], SAMPLED_CHANGES)]
    distances = (-1, 0, rng.randint(-7200, 7200), rng.randint(-zones.DAY, zones.DAY))
    anywhere = (rng.randint(-(2**35), 2**37) for _ in range(4))
    return [*(change + distance for change in changes for distance in distances), *anywhere]


def _calendar_row(zone, instant, steps):
    time = zones.local(zone, instant)
    parts = (time.year, time.month, time.day, time.hour, time.minute, time.isoweekday())
    multiples = (_printed(zone, multiple) for step in steps for multiple in zones.floor_and_ceil(zone, instant, step))
    return ",".join((time.isoformat(), *map(str, parts), *multiples))


def around_changes(rng, name):
    zone, instants = ZoneInfo(name), _instants_around(rng, name)
    steps = (*STEPS, rng.choice(OTHER_STEPS))
    lets = {"own": "t + 0", **{part: f"{part}(t)" for part in PARTS}}
    lets |= {f"{way}_{step}": f"{way}(t, {step})" for step in steps for way in ("floor", "ceil")}
    inner = [instant for instant in instants if zones.local(zone, instant).year < 9990 or steps[-1][-1] not in "oy"]
    options = ["eval", "--tz", name, "--only", *(f"--let={let}={source}" for let, source in lets.items())]
    options += rng.choice(([], ["-t", "t:timestamp(s)"], ["-t", "t:timestamp(us)"]))
    rows = [_printed(zone, instant) for instant in inner]
    yield _trial(options, ["t", *rows], [",".join(lets), *(_calendar_row(zone, instant, steps) for instant in inner)])

    # Each clock is a group of its own, so one that occurs twice is the earlier instant.
    clocks = [zones.EPOCH + timedelta(seconds=at + zones.offset_at(zone, at - 1)) for at in instants]
    clocks += [zones.clock_at(zone, instant) for instant in instants]
    read = [zones.instants_of(zone, clock)[:1] for clock in clocks]
    days = [zones.reached(zone, clock.replace(hour=0, minute=0, second=0))[0] for clock in clocks]
    options = ["eval", "--tz", name, "--by", "n", "--bad-rows", "keep", "-e", "a=t + 0", "-e", "b=d + 0", "--only"]
    rows = [f"{number},{clock.isoformat()},{clock.date()}" for number, clock in enumerate(clocks)]
    lines = [
        f"{_printed(zone, found[0]) if found else ''},{_printed(zone, day)}"
        for found, day in zip(read, days, strict=True)
    ]
    yield _trial(options, ["n,t,d", *rows], ["a,b", *lines])


def around_changes_of_any_zone(rng, _number):
    return around_changes(rng, rng.choice(sorted(available_timezones() - {"localtime"})))


def _repeated_hour(rng):
    """A zone, an instant at which its clocks go back, and by how many seconds."""
    name = rng.choice(("Europe/Berlin", "Australia/Lord_Howe", "America/Havana", "Antarctica/Troll"))
    zone = ZoneInfo(name)
    lengths = {at: zones.offset_at(zone, at - 1) - zones.offset_at(zone, at) for at in zones.changes(name)}
    change = rng.choice([at for at, length in lengths.items() if length > 0 and 2**30 < at < 2**31 - 2**26])
    return zone, change, lengths[change]


def _interleaved(rng, series):
    """(group, item) for all the items, each group's in their order."""
    order = rng.shuffled([group for group, items in enumerate(series) for _ in items])
    sources = [iter(items) for items in series]
    return [(group, next(sources[group])) for group in order]


def _reading_trial(zone, reading, by, rows):
    """`rows` has (group, (clock, instant))."""
    header, cell, options, source = READINGS[reading]
    options = ["eval", "--tz", zone.key, *options, *by, "-e", f"x={source}", "--select", "g,x"]
    lines = [f"{group},{cell(clock)}" for group, (clock, _) in rows]
    expected = [f"{group},{_printed(zone, instant)}" for group, (_, instant) in rows]
    return _trial(options, [f"g,{header}", *lines], ["g,x", *expected])


def sampled_in_order(rng, reading):
    """Meters that log at even steps get their true instants back, whether they take turns or follow one another."""
    zone, change, length = _repeated_hour(rng)
    series = []
    for step in (length, length // 4, rng.choice((length // 2, 60, 20))):
        start = change - 3 * length - rng.randrange(step)
        series.append([(zones.clock_at(zone, at), at) for at in range(start, change + 3 * length, step)])
    yield _reading_trial(zone, reading, ["--by", "g"], _interleaved(rng, series))
    one_by_one = [(group, item) for group, items in enumerate(series) for item in items]
    yield _reading_trial(zone, reading, rng.choice((["--by", "g"], ["-k", "g"], [])), one_by_one)


def in_any_order(rng, reading):
    zone, change, length = _repeated_hour(rng)
    choices = [change + n * length // 2 for n in (-99, -5, -4, -3, *(-2, -1, 0, 1) * 3, 2, 3, 99)]
    series = []
    for _ in range(5):
        clocks = [zones.clock_at(zone, instant) for instant in rng.choices(choices, k=40)]
        series.append(list(zip(clocks, zones.read_in_order(zone, clocks), strict=True)))
    yield _reading_trial(zone, reading, ["--by", "g"], _interleaved(rng, series))
    yield _reading_trial(zone, reading, [], [(0, item) for item in series[0]])
