"""What the sections share."""

import json
import re
import statistics
import subprocess
import time
from pathlib import Path

RECORD_24 = "t:i64,x:f64,y:f64"
NUMPY_TYPES = {"u8": "u1", "i16": "i2", "i32": "i4", "i64": "i8", "f32": "f4", "f64": "f8"}


def print_table(title, headings, rows):
    print(f"\n## {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def fields_of(types):
    """What NumPy calls the fields of a -t."""
    return [(name, NUMPY_TYPES[kind]) for name, kind in (field.split(":") for field in types.split(","))]


def bench(seam, *arguments):
    output = subprocess.check_output([seam, "bench", "--json", *arguments])
    return [json.loads(line) for line in output.splitlines()]


def has_gpu(seam):
    return b"cuda: device" in subprocess.check_output([seam, "info"])


def median_seconds(action, repeats):
    action()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_memory(process):
    """In MiB, or 0 once it has ended. The kernel's own count for a child would include this Python, its parent."""
    try:
        status = Path(f"/proc/{process.pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return max(map(int, re.findall(r"Vm(?:HWM|RSS):\s*(\d+)", status)), default=0) / 1024
