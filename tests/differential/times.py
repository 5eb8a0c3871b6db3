"""Instants, and their ISO 8601 text."""

import re
from dataclasses import dataclass
from datetime import date

SECOND = 10**9
DAY = 86400 * SECOND
UNITS = {"d": DAY, "s": SECOND, "ms": 10**6, "us": 10**3, "ns": 1}  # in nanoseconds

_EPOCH = date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146097  # the calendar repeats, which reaches the year 0 that `date` lacks
_ISO = re.compile(
    rb"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?(?:Z|([+-])(\d\d)(?::?(\d\d))?)?)?"
)


@dataclass(frozen=True, order=True, slots=True)
class Time:
    nanoseconds: int  # since 1970


def parse(text):
    """The time, or None if the text is not one."""
    match = _ISO.fullmatch(text.strip(b" "))
    if not match:
        return None
    year, month, day, hour, minute, second, fraction, sign, zone_hour, zone_minute = match.groups(b"0")
    cycles, year = divmod(int(year) - 1, 400)
    days = date(year + 1, int(month), int(day)).toordinal() + cycles * _DAYS_IN_400_YEARS - _EPOCH
    zone = (60 * int(zone_hour) + int(zone_minute)) * (-1 if sign == b"-" else 1)
    seconds = 60 * (60 * int(hour) + int(minute) - zone) + int(second)
    return Time(days * DAY + seconds * SECOND + int(fraction.ljust(9, b"0")))


PRINTABLE = range(parse(b"0000-01-01").nanoseconds, parse(b"9999-12-31").nanoseconds + DAY)


def show(nanoseconds):
    days, rest = divmod(nanoseconds, DAY)
    cycles, days = divmod(days + _EPOCH - 1, _DAYS_IN_400_YEARS)
    day = date.fromordinal(days + 1)
    seconds, fraction = divmod(rest, SECOND)
    fields = (day.year + 400 * cycles, day.month, day.day, seconds // 3600, seconds // 60 % 60, seconds % 60)
    return b"%04d-%02d-%02dT%02d:%02d:%02d" % fields + (b".%09d" % fraction).rstrip(b"0").rstrip(b".") + b"Z"


def show_timestamp(tick, count):
    """`count` units of `tick` nanoseconds each."""
    if count * tick not in PRINTABLE:
        return b"%d" % count
    return show(count * tick)[: 10 if tick == DAY else None]
