"""The casts, such as u8(x)."""

import math
from functools import partial

from ..scalars import BOOL, SCALARS, round_to
from ..values import FAILS
from .terms import Term, as_numbers, strictly


def _value_as(type_, value):
    if type_ is BOOL:
        return int(value != 0)
    if type_.is_float:
        return round_to(type_, float(value))
    is_whole = math.isfinite(value) and value == math.floor(value)
    return int(value) if is_whole and type_.lowest <= value <= type_.highest else FAILS


def _cast(type_, term):
    return Term(type_, strictly(partial(_value_as, type_), as_numbers(term)))


FUNCTIONS = {type_.name: partial(_cast, type_) for type_ in SCALARS}
