"""Random instants, close enough to each other that columns and constants often coincide."""

import numpy as np

from . import times
from .times import DAY, SECOND

LANDMARKS = (b"1970-01-01", b"1969-12-31T23:59:59", b"2000-02-29T12:00", b"2024-03-01", b"2024-03-01", b"2100-03-01")
_STEPS = (0, 1, 1000, 10**6, SECOND // 2, SECOND, 60 * SECOND, 1800 * SECOND, DAY, 365 * DAY)


def instants(rng, count):
    """In nanoseconds."""
    landmarks = np.array([times.parse(word).nanoseconds for word in rng.sample(LANDMARKS, 2)])
    offsets = rng.bulk.choice(_STEPS, (count, 2)) * rng.bulk.integers(-3, 4, (count, 2))
    return rng.bulk.choice(landmarks, count) + offsets.sum(axis=1)


def far_counts(rng, type_, count):
    """Counts of the unit from all the years that print, and just beyond."""
    low, high = (max(min(end // type_.tick, 2**63 - 3), 2 - 2**63) for end in (times.PRINTABLE[0], times.PRINTABLE[-1]))
    edges = rng.bulk.choice([low, high], count) + rng.bulk.integers(-1, 2, count)
    return np.where(rng.bulk.random(count) < 0.2, edges, rng.bulk.integers(low, high, count))


def spell(rng, nanoseconds):
    """One of the ISO 8601 spellings."""
    minutes = rng.choice((0, 0, 0, 60, -300, 330))
    if nanoseconds + minutes * 60 * SECOND not in times.PRINTABLE:
        minutes = 0
    word = times.show(nanoseconds + minutes * 60 * SECOND)[:-1]
    if word.endswith(b"T00:00:00") and not minutes and rng.chance(0.7):
        return word[:10]
    if len(word) == 19 and word.endswith(b":00") and rng.chance(0.5):
        word = word[:-3]
    elif len(word) == 19 and rng.chance(0.1):
        word += b".000"
    zone = b"%s%02d:%02d" % (b"-" if minutes < 0 else b"+", *divmod(abs(minutes), 60))
    zones = (zone, zone, zone.replace(b":", b"")) if minutes else (b"Z", b"Z", b"", b"", zone)
    return word.replace(b"T", rng.choice((b"T", b"T", b" "))) + rng.choice(zones)


def untyped_cells(rng, _type, count):
    ticks = rng.choices(list(times.UNITS.values()), k=2)
    return [spell(rng, instant - instant % rng.choice(ticks)) for instant in instants(rng, count).tolist()]
