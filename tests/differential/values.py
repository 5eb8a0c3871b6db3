"""What the oracle may hold in place of a plain value."""

from enum import Enum
from typing import NamedTuple


class Fault(Enum):
    FAILS = "a data error"
    ASSERTED = "a record for which --assert is false"
    UNSPECIFIED = "the documents allow several answers, so no trial may depend on it"


FAILS, ASSERTED, UNSPECIFIED = Fault.FAILS, Fault.ASSERTED, Fault.UNSPECIFIED


class UnspecifiedError(Exception):
    """The documents do not fix what this command does, whatever the data."""


class Cell(NamedTuple):
    """An untyped cell that no use has yet made a number, a time or text."""

    source: bytes  # as in the file
    content: bytes | None  # unquoted; None if empty or a --null


class Near(NamedTuple):
    """A result that may be anything from `low` to `high`; with both infinite, even NaN."""

    value: object
    low: object
    high: object
    is_sum: bool = False  # and so never -0


def faults_in(values):
    return {row: value for row, value in enumerate(values) if type(value) is Fault}


def add_faults(faults, more, is_certain=True):
    """Merges two maps from row to fault. A row that surely fails does so whatever else is open."""
    for row, fault in more.items():
        if ASSERTED in (fault, faults.get(row)) and faults.get(row, fault) is not fault:
            faults[row] = UNSPECIFIED  # which of the two is reported
        elif faults.get(row) is not FAILS:
            faults[row] = fault if is_certain else UNSPECIFIED
