"""What the sections share: the options, the report, and a folder of generated files and helper programs."""

import contextlib
import os
import shlex
import subprocess
from pathlib import Path

import machine
from report import Failure, Report

PROGRAMS = Path(__file__).parent / "programs"


def text_of(command):
    return shlex.join(map(str, command))


def run(command, **streams):
    """Returns what it printed, unless `stdout` says where that goes."""
    done = subprocess.run(command, **{"stdout": subprocess.PIPE} | streams, stderr=subprocess.PIPE, check=False)
    if done.returncode:
        raise Failure(f"`{text_of(command)}` exited with {done.returncode}: {done.stderr.decode().strip()}")
    return done


class Workspace:
    def __init__(self, options):
        self.options, self.seam, self.folder = options, options.seam, options.folder
        self.folder.mkdir(parents=True, exist_ok=True)
        description = machine.describe(self.seam, self.folder)
        self.has_gpu = "cuda: device" in description["seam info"]
        self.report = Report(options.json or self.folder / "results.json", description)
        self.programs = {}
        self.compiled = set()

    def wants(self, case):
        return self.options.jobs.search(case)

    def scaled(self, amount):
        return max(int(amount * self.options.scale), 1)

    def can_measure_gpu(self, section):
        if self.options.gpu_backend == "cpu":
            self.report.skip(f"the GPU in `{section}`: the CPU stands in for it, so these are not GPU figures")
        elif not self.has_gpu:
            self.report.skip(f"`{section}`: there is no GPU")
            return False
        return True

    def program(self, name):
        """Builds one of programs/*.c on first use."""
        if name not in self.programs:
            path, compiler = self.folder / name, shlex.split(os.environ.get("CC", "cc"))
            run([*compiler, "-std=c11", "-D_GNU_SOURCE", "-O2", "-pthread", "-o", path, PROGRAMS / f"{name}.c", "-lm"])
            self.programs[name] = path
        return self.programs[name]

    def made(self, name: str) -> Path:
        """Has make bring a program of seam's build folder up to date."""
        build = self.seam.parent
        run(["make", "-C", Path(__file__).parents[2], f"BUILD={build}", build / name])
        return build / name

    def compile_kernels(self, arguments, path):
        """Puts a command's GPU kernels in seam's cache, so that no timed run compiles them."""
        if tuple(arguments) not in self.compiled:
            run([self.seam, *arguments, "--backend", self.options.gpu_backend, "--limit", "1000", path])
            self.compiled.add(tuple(arguments))

    @contextlib.contextmanager
    def generated(self, data, size):
        path = self.folder / f"{data.name}-{size}{data.suffix}"
        try:
            with path.open("wb") as file:
                data.write(file, size)
            yield path
        finally:
            if not self.options.keep:
                path.unlink(missing_ok=True)
