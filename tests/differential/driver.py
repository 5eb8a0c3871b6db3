"""One batch_driver process, which runs many seam commands and so starts CUDA only once."""

import contextlib
import json
import select
import subprocess
import sys
from dataclasses import dataclass

SECONDS_PER_COMMAND = 300  # only a hang takes this long, even under a sanitizer


class DriverError(Exception):
    """The process crashed, hung, or exited with a failure."""


@dataclass
class Reply:
    exit_code: int
    stdout: bytes
    stderr: str


class Driver:
    """Commands run in `folder`. After a DriverError, the next command starts a new process."""

    def __init__(self, command, folder):
        self.command, self.folder, self.process = command, folder, None

    def run(self, arguments):
        if self.process is None:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, bufsize=0, cwd=self.folder)
        stdout, stderr = self.folder / "stdout", self.folder / "stderr"
        for path in (stdout, stderr):
            path.unlink(missing_ok=True)
        with contextlib.suppress(BrokenPipeError):  # reading the reply will say how it died
            self.process.stdin.write(json.dumps([str(stdout), str(stderr), *arguments]).encode() + b"\n")
        exit_code = self._read_exit_code()
        if exit_code is None:
            last_words = stderr.read_text(errors="replace") if stderr.exists() else ""
            raise DriverError(f"the driver ended with status {self._finish()} during this command\n{last_words}")
        return Reply(exit_code, stdout.read_bytes(), stderr.read_text(errors="replace"))

    def close(self):
        if self.process is not None and (status := self._finish()) != 0:
            raise DriverError(f"the driver ended with status {status}")

    def _read_exit_code(self):
        while select.select([self.process.stdout], [], [], SECONDS_PER_COMMAND)[0]:
            line = self.process.stdout.readline()
            if not line:
                return None
            if line.strip().isdigit():
                return int(line)
            sys.stderr.write(line.decode(errors="replace"))  # a wrapper's own report
        self.process.kill()
        self.process.wait()
        self.process = None
        raise DriverError(f"no answer in {SECONDS_PER_COMMAND} s")

    def _finish(self):
        process, self.process = self.process, None
        sys.stderr.write(process.communicate()[0].decode(errors="replace"))
        return process.returncode
