"""The first command on a GPU, which finds nothing in the kernel cache, beside the same command again."""

import statistics
import tempfile

from inputs import NARROW, RECORD_24
from jobs import DECIMAL_DIFF, FILTER, FLAGS, RUN_LENGTHS, RUNS, Job, Window
from machine import ALL_CORES
from race import Entrant
from report import figure

from sections.cases import race_cases

INPUT_BYTES = 4_000_000
TARGET_SECONDS = 1.5
JOBS = [
    DECIMAL_DIFF,
    FLAGS,
    FILTER,
    RUN_LENGTHS,
    RUNS,
    Job("scan", "scan -k state -f qty", ("state", "qty")),
    Job("logarithm", "eval -e 'r=log(price / prev(price))'", ("price",)),
    *(Window(aggregate, 100).job for aggregate in ("mean", "max", "median", "ewma")),
]
ROUNDED = ("mean-100", "ewma-100")  # the back ends add in different orders, so their bytes may differ


def with_empty_cache(space):
    if not space.can_measure_gpu("first-command"):
        return

    def measure(race, _):
        race.enter(race.seam("cpu"))
        arguments = [*race.job.arguments(race.data), "--backend", space.options.gpu_backend, "-o", race.output]
        firsts, seconds = [], []
        while len(firsts) < space.options.repeat and sum(firsts) < space.options.seconds:
            with tempfile.TemporaryDirectory(dir=space.folder) as cache:
                # The driver has a cache too, which NVRTC uses.
                variables = [f"SEAM_CACHE_DIR={cache}/seam", f"CUDA_CACHE_PATH={cache}/driver"]
                entrant = Entrant("cuda", ["env", *variables, space.seam, *arguments, race.path])
                for times in firsts, seconds:
                    times.append(race.run_once(entrant)[0])
                    if race.job.name not in ROUNDED:
                        race.check(entrant)
        first, second = (figure(statistics.median(times)) for times in (firsts, seconds))
        return {"First": first.held_to("≤", TARGET_SECONDS), "Again": second}

    title = f"The first command on a GPU with {ALL_CORES} cores: the whole process, in seconds"
    table = space.report.table("first-command", title, ["Case", "First", "Again"])
    race_cases(space, table, measure, ALL_CORES, [NARROW, RECORD_24], INPUT_BYTES, jobs=JOBS)
