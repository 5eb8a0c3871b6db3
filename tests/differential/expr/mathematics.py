"""Logarithms, powers and trigonometry, against mpmath."""

import math
import sys
from functools import partial

import mpmath
import numpy as np

from ..scalars import F64, is_nan
from ..values import UNSPECIFIED
from .terms import Term, as_numbers, strictly

# seam's error passes half an ulp by less than this. So only a result this near to halfway may round either way.
_DOUBT = 1 / 32
_DEFINITIONS = {
    "log": (mpmath.log, np.log),
    "log2": (lambda x: mpmath.log(x, 2), np.log2),
    "log10": (mpmath.log10, np.log10),
    "exp": (mpmath.exp, np.exp),
    "sin": (mpmath.sin, np.sin),
    "cos": (mpmath.cos, np.cos),
    "tan": (mpmath.tan, np.tan),
    "asin": (mpmath.asin, np.arcsin),
    "acos": (mpmath.acos, np.arccos),
    "atan": (mpmath.atan, np.arctan),
    "atan2": (mpmath.atan2, np.arctan2),
    "hypot": (mpmath.hypot, np.hypot),
    "**": (mpmath.power, np.power),
}
OF_TWO = ("atan2", "hypot", "**")


def _nearest(precise, rough, *arguments):
    """NumPy's `rough` function settles the special values."""
    arguments = [math.nan if is_nan(x) else float(x) for x in arguments]  # seam has no signalling NaN
    with np.errstate(all="ignore"):
        estimate = float(rough(*arguments))
    if not all(x and math.isfinite(x) for x in (*arguments, estimate)):
        return estimate
    with mpmath.workprec(100):
        exact = precise(*map(mpmath.mpf, arguments))
        steps = mpmath.ldexp(mpmath.frexp(exact)[0], 53)
        is_open = abs(mpmath.frac(steps) - 0.5) < _DOUBT or abs(exact) < sys.float_info.min
        return UNSPECIFIED if is_open else float(exact)


def _apply(definitions, *terms):
    return Term(F64, strictly(partial(_nearest, *definitions), *map(as_numbers, terms)))


FUNCTIONS = {name: partial(_apply, definitions) for name, definitions in _DEFINITIONS.items()}
