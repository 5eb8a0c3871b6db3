"""with_cupy.py SEAM BYTES PRIMITIVE/TYPE...: checks CuPy's kernels against seam, and prints each one's seconds.

It is a process of its own because a GPU context left open would shorten the start-up of later commands.
"""

import statistics
import sys

import cupy
from inputs import NUMPY_TYPES

from peers import array_kernels

WARM_UPS, REPEATS = 3, 11


def kernel_seconds(seam, primitive, kind, size):
    """The launches are queued without waiting, so Python's share of each is hidden behind the one before."""
    sample = array_kernels.sample(NUMPY_TYPES[kind])
    array_kernels.check(seam, cupy, primitive, kind, sample)
    rows = -(-size // sample.itemsize)
    values = cupy.tile(cupy.asarray(sample), -(-rows // len(sample)))[:rows]
    action, _ = array_kernels.prepare(cupy, primitive, values)
    events = [cupy.cuda.Event() for _ in range(WARM_UPS + REPEATS)]
    for event in events:
        action()
        event.record()
    events[-1].synchronize()
    return statistics.median(map(cupy.cuda.get_elapsed_time, events[WARM_UPS - 1 : -1], events[WARM_UPS:])) * 1e-3


if __name__ == "__main__":
    seam, size, *cases = sys.argv[1:]
    for case in cases:
        print(kernel_seconds(seam, *case.split("/"), int(size)))
