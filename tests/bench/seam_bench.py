"""Runs `seam bench`, alone or many at a time."""

import contextlib
import json
import subprocess

from report import Failure
from workspace import run, text_of


def command_for(space, arguments):
    return [space.seam, "bench", "--json", *map(str, arguments)]


def bench(space, arguments):
    """The figures of one primitive."""
    return json.loads(run(command_for(space, arguments)).stdout)


class Paused:
    """A `seam bench --pause`, which prints an empty line whenever it waits."""

    def __init__(self, process):
        self.process, self.results = process, []

    def reaches_pause(self):
        for line in self.process.stdout:
            if line == b"\n":
                return True
            self.results.append(json.loads(line))
        return False

    def resume(self):
        with contextlib.suppress(BrokenPipeError):  # `outcome` tells why
            self.process.stdin.write(b"\n")

    def outcome(self):
        errors = self.process.stderr.read().decode().strip()
        if self.process.wait():
            return Failure(f"`{text_of(self.process.args)}` exited with {self.process.returncode}: {errors}")
        return self.results


def bench_together(commands):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with contextlib.ExitStack() as stack:
        benches = [Paused(stack.enter_context(subprocess.Popen(command, bufsize=0, **pipes))) for command in commands]
        while ready := [paused for paused in benches if paused.reaches_pause()]:
            for paused in ready:
                paused.resume()
                paused.reaches_pause()
            for paused in ready:
                paused.resume()
        return [paused.outcome() for paused in benches]


class GpuBenches:
    """The results of many benches, by case. They prepare side by side, and each is timed while the rest wait."""

    def __init__(self, space, section, arguments_by_case):
        self.outcomes = {}
        backend, at_once = space.options.gpu_backend, space.options.at_once
        commands = {}
        for case, arguments in arguments_by_case.items():
            command = command_for(space, [*arguments, "--backend", backend])
            space.report.note_command(f"{section}: {case}", "seam", text_of(command))
            commands[case] = [*command, "--pause"]
        cases = list(commands)
        for wave in (cases[first : first + at_once] for first in range(0, len(cases), at_once)):
            self.outcomes.update(zip(wave, bench_together([commands[case] for case in wave])))

    def __getitem__(self, case):
        if isinstance(self.outcomes[case], Failure):
            raise self.outcomes[case]
        return self.outcomes[case]
