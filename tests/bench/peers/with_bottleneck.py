"""with_bottleneck.py JOB TYPES INPUT OUTPUT: does a window of rows on a mapped file, and prints its seconds."""

import sys
import time

import bottleneck
import numpy as np
from inputs import dtype_of
from jobs import Window

if __name__ == "__main__":
    job, types, source, output = sys.argv[1:]
    window = Window.named(job)
    move = getattr(bottleneck, f"move_{window.aggregate}")
    options = {"ddof": 1} if window.aggregate == "std" else {}
    start = time.perf_counter()
    prices = np.memmap(source, dtype_of(types), "r")["price"]
    move(prices, window.width, **options).tofile(output)
    print(time.perf_counter() - start)
