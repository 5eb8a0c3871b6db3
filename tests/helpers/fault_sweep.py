"""Runs a command in ./files again and again, with a fault at its first call, then its second, and so on to its last.

    fault_sweep.py [NAME=VALUE...] COMMAND...

The variables choose the fault: see tools/fault_count.h. Each run must end as one with no fault does, or else fail
cleanly. Prints the different ways in which runs failed, and leaves the files as a run with no fault does.
"""

import itertools
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

FOLDER, MARK = Path("files"), Path("struck").absolute()


class Run(NamedTuple):
    status: int
    output: bytes
    errors: str
    files: dict  # name: (mode, contents)


def read_files():
    return {path.name: (path.stat().st_mode, path.read_bytes()) for path in FOLDER.iterdir()}


def restore_files(wanted, present):
    for name, file in present.items():
        if wanted.get(name) != file:
            (FOLDER / name).unlink()
    for name, (mode, contents) in wanted.items():
        if present.get(name) != (mode, contents):
            (FOLDER / name).write_bytes(contents)
            (FOLDER / name).chmod(mode)


def hear_interrupts():
    """A shell starts its background jobs deaf to them."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def run(command, variables):
    done = subprocess.run(command, cwd=FOLDER, env=os.environ | variables, capture_output=True, timeout=60, check=False)
    return Run(done.returncode, done.stdout, done.stderr.decode(), read_files())


def check_failure(faulty, clean, old_files, variables):
    sent = int(variables.get("FAULT_SIGNAL", "0"))
    if sent:
        assert (faulty.status, faulty.errors) == (-sent, "")
    else:
        assert faulty.status == 3 and re.fullmatch(r"seam: .+\n", faulty.errors)
    assert clean.output.startswith(faulty.output)
    for name in (old_files.keys() | faulty.files.keys()) - {variables.get("FAULT_FILE")}:
        file = faulty.files.get(name)
        if name.startswith(".seam-"):  # between being named and being renamed
            assert sent == signal.SIGKILL and (file in clean.files.values() or "NO_TMPFILE" in variables), name
        elif sent or name.endswith(".json"):  # a schema is put in place before its records
            assert file in (old_files.get(name), clean.files.get(name)), name
        else:
            assert file == old_files.get(name), name


def main():
    settings = list(itertools.takewhile(lambda word: "=" in word, sys.argv[1:]))
    variables, command = dict(word.split("=", 1) for word in settings), sys.argv[1 + len(settings) :]
    hear_interrupts()
    old_files = read_files()
    last = clean = run(command, {})
    failures = set()
    for call in itertools.count(1):
        restore_files(old_files, last.files)
        last = run(command, variables | {"FAULT_AT": str(call), "FAULT_MARK": str(MARK)})
        if not MARK.exists():
            assert last == clean and call > 1
            break
        MARK.rmdir()
        spared = {name: clean.files[name] for name in variables.get("FAULT_FILE", "").split()}
        if last._replace(files=last.files | spared) != clean:
            try:
                check_failure(last, clean, old_files, variables)
            except AssertionError:
                print(f"call {call}: exit {last.status}, {last.errors!r}, files {list(last.files)}", file=sys.stderr)
                raise
            failures.add(last.errors.strip() or signal.Signals(-last.status).name)
    print(*sorted(failures), sep="\n")


main()
