"""diff, flags and compare as `seam bench` does them, in NumPy or CuPy, on an array that is already in place."""

import numpy as np
from report import Failure
from workspace import run

PRIMITIVES = ["diff", "flags", "compare"]
CHECKED_ROWS = 1 << 16
RUN_LENGTH = 4


def sample(dtype):
    random = np.random.default_rng(1)
    values = random.integers(0, 127, CHECKED_ROWS).astype(dtype)
    return values.repeat(random.geometric(1 / RUN_LENGTH, CHECKED_ROWS))[:CHECKED_ROWS]


def prepare(xp, primitive, values):
    """Returns a function that allocates nothing, and the columns that it fills."""
    later, earlier, count = values[1:], values[:-1], len(values)
    if primitive == "diff":
        wide = values.dtype if values.dtype.kind == "f" else np.dtype(f"i{min(2 * values.itemsize, 8)}")
        differences = xp.empty(count, wide)
        differences[:1] = values[:1]
        rest = differences[1:]
        return lambda: xp.subtract(later, earlier, out=rest, dtype=wide), [differences]
    if primitive == "flags":
        # Heads and tails are two views of one array, so this writes half the bytes that seam does.
        changes = xp.ones(count + 1, bool)
        inner = changes[1:-1]
        return lambda: xp.not_equal(later, earlier, out=inner), [changes[:-1], changes[1:]]
    matches, constant = xp.empty(count, bool), values.dtype.type(100)
    return lambda: xp.less(values, constant, out=matches), [matches]


def check(seam, xp, primitive, kind, values):
    """Fails unless the command writes the same bytes for these values."""
    action, columns = prepare(xp, primitive, xp.asarray(values))
    action()
    theirs = xp.stack(columns, axis=1).tobytes()
    command = [seam, primitive, *["v < 100"] * (primitive == "compare"), "-t", f"v:{kind}", "--only"]
    if run([*command, "--from", "bin", "--to", "bin", "--backend", "cpu"], input=values.tobytes()).stdout != theirs:
        raise Failure(f"{xp.__name__} disagrees with seam on {primitive} of {kind}")
