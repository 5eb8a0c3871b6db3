"""Runs the examples of Markdown files, manual pages and saved --help texts.

A block of Markdown or a literal display of a manual page is a session if it starts with "$ ". Each command must print
what follows it, where "..." stands for any text. It goes on while its lines end in a backslash or a pipe, or to the end
of a here-document. A page's commands share one folder, in which `samples` and `build` are those of the source tree.

Right after a session, each command of an `sh` block, and a `python` block's `out`, must give the same table as the
session's last command. Any other block of commands needs a comment above it: "tested by FILE".
"""

import argparse
import csv
import importlib.util
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOT_INSTALLED = 77
COMMAND = r"(?:.*<<'EOF'\n(?s:.*?)\nEOF|(?:.*[\\|]\n)*.*)\n"


@dataclass
class Block:
    kind: str  # console, help, or the language
    text: str
    above: str  # the line before it


def blocks_of(page):
    text = page.read_text()
    if page.suffix == ".md":
        for above, kind, body in re.findall(r"^(.*)\n```(\w+)\n((?s:.*?))^```$", text, re.MULTILINE):
            yield Block(kind, body, above)
    elif page.suffix == ".help":
        for body in re.findall(r"^Examples:\n((?:  .*\n)+)", text, re.MULTILINE):
            yield Block("help", body, "")
    else:
        for above, body in re.findall(r"^(.*)\n\.Bd -literal.*\n((?s:.*?))^\.Ed$", text, re.MULTILINE):
            for escape, plain in (r"\(aq", "'"), (r"\(ga", "`"), (r"\&", ""), (r"\e", "\\"):
                body = body.replace(escape, plain)
            yield Block("console" if body.startswith("$ ") else "sh" if "seam" in body else "text", body, above)


def steps_of(session):
    """Each command, with the output that is shown for it."""
    return re.findall(rf"^\$ ({COMMAND})((?:(?!\$ ).*\n)*)", session, re.MULTILINE)


def run(command):
    """Its output and messages. It must get no note, and fail exactly if the last message is an error of seam's."""
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    expect("seam: note: " not in done.stdout, command, "gets a note:", done.stdout)
    is_error = bool(re.search(r"^seam: .*\n\Z", done.stdout, re.MULTILINE))
    expect(is_error == (done.returncode != 0), command, f"exits with {done.returncode}:", done.stdout)
    return done.stdout


def expect(holds, *story):
    if not holds:
        sys.exit("\n".join(story))


def same_cell(a, b):
    """Peers work in binary floats, so their 10.6 - 12.8 is only near -2.2."""
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=1e-9)
    except ValueError:
        return False


def same_table(ours, theirs):
    a, b = (list(csv.reader(text.splitlines(), delimiter="\t" if "\t" in ours else ",")) for text in (ours, theirs))
    return list(map(len, a)) == list(map(len, b)) and all(map(same_cell, chain(*a), chain(*b)))


def pandas_output(code, like):
    import pandas as pd

    names = {"pd": pd}
    exec(code, names)  # noqa: S102 - running the recipes is the point
    is_bedgraph = "\t" in like
    return names["out"].to_csv(
        index=False, sep="\t" if is_bedgraph else ",", header=not is_bedgraph, date_format="%FT%TZ"
    )


def check_examples(blocks):
    """Yields once for each command that ran."""
    shown = None
    for block in blocks:
        if tested_by := re.search(r"tested by ([\w./-]+)", block.above):
            expect((ROOT / tested_by[1]).exists(), block.text, f"names {tested_by[1]}, which is not there")
        elif block.kind == "console":
            for command, shown in steps_of(block.text):
                output = run(command)
                pattern = ".*".join(map(re.escape, shown.split("...")))
                expect(re.fullmatch(pattern, output, re.DOTALL), command, "should print:", shown, "but prints:", output)
                yield
        elif block.kind == "help":
            for command in block.text.splitlines():
                output = run(command)
                expect(output and "seam: " not in output, command, "prints:", output)
                yield
        elif block.kind in ("sh", "python"):
            expect(shown and not block.above, block.text, "is run by no test")
        if block.kind not in ("console", "sh", "python"):
            shown = None


def check_equivalents(blocks, peer):
    """Yields once for each equivalent in `peer`. A shell command that has neither mlr nor uniq counts as awk's."""
    for block in blocks:
        if block.kind == "console":
            ours = run(steps_of(block.text)[-1][0])
        elif block.kind == "python" and peer == "pandas":
            theirs = pandas_output(block.text, ours)
            expect(same_table(ours, theirs), block.text, "should give:", ours, "but gives:", theirs)
            yield
        elif block.kind == "sh" and not block.above:
            for command in block.text.split("\n\n"):
                if (re.findall(r"\b(?:mlr|uniq)\b", command) or ["awk"])[0] == peer:
                    theirs = run(command)
                    expect(same_table(ours, theirs), command, "should print:", ours, "but prints:", theirs)
                    yield


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=["uniq", "awk", "mlr", "pandas"], help="check its equivalents instead")
    parser.add_argument("pages", nargs="+", type=Path)
    options = parser.parse_args()
    if options.peer and not (shutil.which(options.peer) or importlib.util.find_spec(options.peer)):
        sys.exit(NOT_INSTALLED)
    total = 0
    for page in options.pages:
        blocks = list(blocks_of(page))
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.symlink(ROOT / "samples", "samples")
            os.symlink(os.environ["SEAM_BUILD"], "build")
            count = len(list(check_equivalents(blocks, options.peer) if options.peer else check_examples(blocks)))
        print(f"{page.name}: {count}", flush=True)
        total += count
    expect(total, "no example was found")


if __name__ == "__main__":
    main()
