"""Runs cases through drivers, and reports each failure with the way to see it again."""

import json
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from hashlib import sha256
from itertools import repeat
from pathlib import Path

from .cases import EDGE_SIZES, Rng
from .driver import Driver, DriverError

MAX_BATCHES = 150  # in one command, where the runner picks the batch size: on a GPU each is a round trip
SHARE_IN_PARTS = 0.2  # of the trials
SHARE_IN_PIPES = 0.25  # of the trials that allow it
MAX_FAILURES = 10  # for each job; after that they seldom say anything new


@dataclass(frozen=True)
class Settings:
    build: Path
    backend: str  # cpu or cuda
    isas: tuple[str, ...]  # none on a GPU
    seed: int
    scale: int
    jobs: int
    wrapper: tuple[str, ...]
    extra: tuple[str, ...]
    most_batches: int | None

    def driver(self, folder):
        return Driver([*self.wrapper, str(self.build / "tests/batch_driver")], folder)


def instruction_sets(build):
    info = subprocess.run([build / "seam", "info"], capture_output=True, text=True, check=True).stdout
    cpu = next(line for line in info.splitlines() if line.startswith("cpu:"))
    return tuple(cpu.partition(" isa ")[2].split())


def check_outputs(cases, settings):
    """Counts of cases, commands and failures."""
    return _in_parallel(_check_case, cases, settings)


def compile_kernels(cases, settings):
    """Counts of cases, distinct kernels and failures."""
    folder = Path(tempfile.mkdtemp(prefix="seam-kernels-"))
    tally = _in_parallel(_dump_kernel, cases, settings, folder)
    kernels = sorted(folder.iterdir())
    command = [settings.build / "tests/compile_kernel", "sm_90"]
    compilers = [subprocess.Popen(command + share) for share in _shares(kernels, settings.jobs)]
    tally.update(kernels=len(kernels), failures=sum(compiler.wait() != 0 for compiler in compilers))
    if tally["failures"]:
        print(f"The kernels are in {folder}; the last line of each names its case.")
    else:
        for kernel in kernels:
            kernel.unlink()
        folder.rmdir()
    return tally


def _shares(items, jobs):
    return [items[job::jobs] for job in range(min(jobs, len(items)))]


def _in_parallel(action, cases, settings, *context):
    shares = _shares(cases, settings.jobs)
    with ProcessPoolExecutor(len(shares)) as pool:
        return sum(pool.map(_work, repeat(action), shares, repeat(settings), repeat(context)), Counter())


def _work(action, cases, settings, context):
    tally = Counter()
    with tempfile.TemporaryDirectory(prefix="seam-differential-") as folder:
        driver = settings.driver(Path(folder))
        for case in cases:
            try:
                tally.update(action(case, settings, driver, *context), cases=1)
            except Exception as error:
                error.add_note(f"in case {case.name}, with seed {settings.seed}")
                raise
            if tally["failures"] >= MAX_FAILURES:
                break
        try:
            driver.close()
        except DriverError as error:
            print(f"FAILED: {error}", flush=True)
            tally["failures"] += 1
    return tally


def _check_case(case, settings, driver):
    """Stops at the case's first failure."""
    rng = Rng(f"{settings.seed} tunings of {case.name}")
    part_rng = Rng(f"{settings.seed} parts of {case.name}")
    tally = Counter()
    for trial in case.trials(settings.seed):
        _write_files(trial, driver.folder)
        tunings = list(_tunings(rng, trial, settings))
        for tuning in tunings:
            arguments = [*trial.arguments, *tuning, *settings.extra]
            tally["commands"] += 1
            try:
                reply = driver.run([*arguments, "--stats"])
                fault = _fault(trial.expected, reply, settings.backend)
                if not fault and trial.is_run_twice and driver.run(arguments).stdout != reply.stdout:
                    fault = "the same command gave other bytes the second time"
            except DriverError as error:
                fault = str(error)
            if fault:
                _report(case, trial, arguments, fault, settings)
                return tally + Counter(failures=1)
        if trial.pipe and part_rng.chance(SHARE_IN_PIPES):
            tally["commands"] += 1
            if fault := _fault_through_pipe(trial, arguments, driver, settings.backend):
                _report(case, trial, arguments, f"with {trial.pipe} as a pipe: {fault}", settings)
                return tally + Counter(failures=1)
        if "--by" not in trial.arguments and not trial.may_wait and part_rng.chance(SHARE_IN_PARTS * settings.scale):
            count = part_rng.choice((2, 3, 5))
            arguments = [*trial.arguments, *part_rng.choice(tunings), *settings.extra]
            tally["commands"] += count
            if fault := _fault_in_parts(trial.expected, arguments, count, driver):
                _report(case, trial, arguments, f"with --part K/{count}: {fault}", settings)
                return tally + Counter(failures=1)
    return tally


def _fault_through_pipe(trial, arguments, driver, backend):
    """Puts a named pipe in the file's place for one command."""
    path, saved = driver.folder / trial.pipe, driver.folder / "piped"
    path.rename(saved)
    os.mkfifo(path)
    with subprocess.Popen(["dd", f"if={saved}", f"of={path}", "bs=1000"], stderr=subprocess.DEVNULL) as writer:
        try:
            return _fault(trial.expected, driver.run([*arguments, "--stats"]), backend)
        except DriverError as error:
            return str(error)
        finally:
            writer.kill()  # it waits for ever if seam stopped before it opened the pipe
            writer.wait()
            saved.replace(path)


def _fault_in_parts(expected, arguments, count, driver):
    """Parts join to the whole output; where the whole fails, so does one of them."""
    try:
        replies = [driver.run([*arguments, "--part", f"{number}/{count}"]) for number in range(count)]
    except DriverError as error:
        return str(error)
    failed = next((reply for reply in replies if reply.exit_code), None)
    if expected.exit_code or failed:
        is_same = failed and failed.exit_code == expected.exit_code and failed.stderr.startswith(expected.message_start)
        return None if is_same else f"expected exit {expected.exit_code} {expected.message_start}, got {failed}"
    outputs = [reply.stdout for reply in replies]
    return expected.output.difference(b"%d\n" % sum(map(int, outputs)) if "--count" in arguments else b"".join(outputs))


def _dump_kernel(case, settings, driver, folder):
    trial = max(case.trials(settings.seed), key=lambda trial: trial.rows, default=None)
    if trial is None or (trial.arguments[0] == "convert" and not {"--where", "--assert"} & set(trial.arguments)):
        return Counter()  # nothing is computed
    _write_files(trial, driver.folder)
    arguments = [*trial.arguments, *settings.extra, "--dump-kernel"]
    reply = driver.run(arguments)
    if reply.exit_code != 0 or not reply.stdout:
        _report(case, trial, arguments, f"no kernel; exit {reply.exit_code}: {reply.stderr}", settings)
        return Counter(failures=1)
    (folder / f"{sha256(reply.stdout).hexdigest()[:16]}.cu").write_bytes(reply.stdout + f"// {case.name}\n".encode())
    return Counter()


def _write_files(trial, folder):
    for name, data in trial.files.items():
        (folder / name).unlink(missing_ok=True)  # ext4 flushes a file that is truncated and written again
        (folder / name).write_bytes(data)


def _tunings(rng, trial, settings):
    """Lists of options that must not change the output. Every instruction set is among them."""
    batch_sizes = trial.batch_sizes
    if not batch_sizes:
        useful = [size for size in EDGE_SIZES[1:] if trial.rows / MAX_BATCHES <= size <= trial.rows + 1]
        batch_sizes = (None, rng.choice(useful))
    isas = rng.shuffled(settings.isas)
    for n in range(max(len(batch_sizes), len(isas))):
        batch_size = batch_sizes[n % len(batch_sizes)]
        tuning = ["--threads", str(rng.randint(1, 4))]
        if batch_size and settings.most_batches:
            batch_size = max(batch_size, math.ceil(trial.rows / settings.most_batches))
        if batch_size is not None:
            tuning += ["--batch-rows", str(batch_size)]
        yield tuning + (["--isa", isas[n % len(isas)]] if isas else [])


# The endings of notes on drafted input, which has padded text and blank rows, and may repeat its header by chance.
INPUT_NOTES = re.compile(
    r"seam: note: .*(use --(trim|keep-blank|bad-rows skip)$|is left out|keeps its gaps|since 1970|0 to 9999)"
)


def _fault(expected, reply, backend):
    """What is wrong with the reply, or None."""
    lines = reply.stderr.split("\n")[:-1]
    stats = [json.loads(line) for line in lines if line.startswith("{")]
    messages = [line for line in lines if not line.startswith("{") and not INPUT_NOTES.match(line)]
    if expected.allows_notes:
        messages = [line for line in messages if not line.startswith("seam: note: ")]
    if not expected.message_start:
        is_as_expected = not messages
    else:
        is_as_expected = len(messages) == 1 and messages[0].startswith(expected.message_start)
    if reply.exit_code != expected.exit_code or not is_as_expected:
        wanted = f"exit {expected.exit_code} {expected.message_start}"
        return f"ending:\n    expected {wanted}\n    got      exit {reply.exit_code} {' / '.join(messages)}"
    if expected.exit_code == 0 and [entry.get("backend") for entry in stats] != [backend]:
        return f"--stats should name the back end {backend}: {reply.stderr!r}"
    return expected.output.difference(reply.stdout)


def _report(case, trial, arguments, fault, settings):
    folder = Path(tempfile.mkdtemp(prefix="seam-failure-"))
    _write_files(trial, folder)
    command = [str(settings.build / "seam"), *arguments, "--backend", settings.backend]
    environment = [f"SEAM_BUILD={settings.build}", f"SEAM_BACKEND={settings.backend}"]
    environment.append(f"PYTHONPATH={Path(__file__).parents[1]}")
    again = [sys.executable, "-m", __package__, f"--seed={settings.seed}", f"--scale={settings.scale}"]
    again += [f"--case={case.name}"] + [f"--extra={shlex.join(settings.extra)}"] * bool(settings.extra)
    again += [f"--most-batches={settings.most_batches}"] * bool(settings.most_batches)
    print(
        f"FAILED {case.name}, on {trial.rows} rows: {fault}\n"
        f"  the command: cd {shlex.quote(str(folder))} && {shlex.join(command)}\n"
        f"  the case:    env {shlex.join(environment + again)}\n",
        flush=True,
    )
