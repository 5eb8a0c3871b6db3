"""Local times and calendar steps, from zoneinfo. An instant is in whole seconds since 1970, and a clock is naive."""

import functools
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, _zoneinfo

DAY = 86400
EPOCH = datetime(1970, 1, 1)
MONDAY = EPOCH + timedelta(days=4)
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
MONTHS = {"mo": 1, "y": 12}
# The end of 32-bit seconds, each side of the years where the calendar starts to repeat, and the last whole year.
FUTURE_YEARS = (2038, 2040, 2099, 2100, 2499, 2500, 2900, 9998)


def local(zone, instant):
    return (EPOCH.replace(tzinfo=UTC) + timedelta(seconds=instant)).astimezone(zone)


def clock_at(zone, instant):
    return local(zone, instant).replace(tzinfo=None)


def offset_at(zone, instant):
    return int(local(zone, instant).utcoffset().total_seconds())


def seconds_of(clock):
    return (clock - EPOCH) // timedelta(seconds=1)


def _change_within(zone, early, late):
    while late - early > 1:
        middle = (early + late) // 2
        early, late = (middle, late) if offset_at(zone, middle) == offset_at(zone, early) else (early, middle)
    return late


@functools.cache
def changes(name):
    """The instants at which the offset changes: all that the zone's file lists, and those of FUTURE_YEARS."""
    zone = ZoneInfo(name)
    found = {instant for instant in _zoneinfo.ZoneInfo(name)._trans_utc if instant > -(2**35)}
    for year in FUTURE_YEARS:
        start = seconds_of(EPOCH.replace(year=year))
        found |= {_change_within(zone, at, at + 30 * DAY) for at in range(start, start + 365 * DAY, 30 * DAY)}
    return sorted(instant for instant in found if offset_at(zone, instant - 1) != offset_at(zone, instant))


def instants_of(zone, clock):
    """When the zone's clocks show `clock`: never, once or twice."""
    both = {seconds_of(clock) - int(clock.replace(tzinfo=zone, fold=n).utcoffset().total_seconds()) for n in (0, 1)}
    return sorted(instant for instant in both if clock_at(zone, instant) == clock)


@functools.lru_cache(maxsize=4096)
def reached(zone, clock):
    """As `instants_of`, but a clock that is skipped is reached at the skip."""
    seconds = seconds_of(clock)
    return instants_of(zone, clock) or [_change_within(zone, seconds - DAY, seconds + DAY)]


def _multiples_around(clock, count, unit):
    if unit in MONTHS:
        size, months = count * MONTHS[unit], (clock.year - 1970) * 12 + clock.month - 1
        near = (divmod((months // size + n) * size, 12) for n in range(-1, 3))
        return [EPOCH.replace(year=1970 + year, month=1 + month) for year, month in near if 1970 + year <= 9999]
    step, origin = timedelta(seconds=count * SECONDS[unit]), MONDAY if unit == "w" else EPOCH
    return [origin + ((clock - origin) // step + n) * step for n in range(-2, 3)]


def floor_and_ceil(zone, instant, step):
    """`step` is as in an expression: 15m, 1w, 3mo. The ceiling is None past the year 9999."""
    unit = step.lstrip("0123456789")
    count = int(step.removesuffix(unit))
    kept = 1 if unit in MONTHS or count * SECONDS[unit] % DAY == 0 else 2
    offsets = {offset_at(zone, instant + days * DAY) for days in (-2, 0, 2)}
    clocks = {EPOCH + timedelta(seconds=instant + offset) for offset in offsets}
    multiples = {multiple for clock in clocks for multiple in _multiples_around(clock, count, unit)}
    grid = [point for multiple in multiples for point in reached(zone, multiple)[:kept]]
    return max(p for p in grid if p <= instant), min((p for p in grid if p >= instant), default=None)


def read_in_order(zone, clocks):
    """The instants of one column of one group, by the manual's rule for the repeated hour."""
    hour, before, is_later = None, [], False  # the repeated hour last met, and the clocks in it and just before it
    for clock in clocks:
        earlier, *later = instants_of(zone, clock)
        change = next((at for at in changes(zone.key) if at > earlier), earlier + 9 * DAY)
        length = timedelta(seconds=offset_at(zone, change - 1) - offset_at(zone, change))
        is_near = timedelta(seconds=change - earlier) <= 2 * length
        if (is_near and (hour != change or not later)) or (hour and change <= hour and not is_near):
            hour, before, is_later = change if is_near else None, [], False
        if later and before:
            is_later |= clock < before[-1] or before[-2:] == [clock - length, clock]
        if is_near:
            before.append(clock)
        yield later[0] if later and is_later else earlier
