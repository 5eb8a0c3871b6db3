"""What the benchmark runs on."""

import contextlib
import os
import platform
import re
import subprocess
from pathlib import Path

ALL_CORES = len(os.sched_getaffinity(0))


def has_earlier_sibling(cpu):
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
    return siblings.exists() and int(re.match(r"\d+", siblings.read_text())[0]) != cpu


@contextlib.contextmanager
def on_cores(count):
    """Confines this thread and the commands it starts, to separate physical cores as far as there are any."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed, key=lambda cpu: (has_earlier_sibling(cpu), cpu))[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def describe(seam, folder):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    file_system = subprocess.check_output(["df", "--output=fstype", folder], text=True).split()[-1]
    return {
        "processor": f"{model[1] if model else platform.machine()}, {ALL_CORES} cores",
        "seam info": "; ".join(subprocess.check_output([seam, "info"], text=True).splitlines()),
        "files": f"input and output in {folder} ({file_system}), through the page cache",
    }
