"""The command line: picks cases and runs them. $SEAM_BUILD is the build under test, $SEAM_BACKEND its back end."""

import argparse
import os
import shlex
import sys
import time
from dataclasses import replace
from pathlib import Path

from . import runner
from .cases import Rng
from .groups import GROUPS


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python3 -m differential", description=__doc__)
    option = parser.add_argument
    option("--seed", type=int, default=1)
    option("--scale", type=positive, default=1, metavar="N", help="run each case N times, with new random choices")
    option("--group", action="append", choices=GROUPS, help="only this group; repeatable")
    option("--without", action="append", choices=GROUPS, default=[], metavar="GROUP", help="not this group; repeatable")
    option("--case", action="append", metavar="NAME", help="only this case, named as in a failure; repeatable")
    option("--sample", type=positive, metavar="N", help="only N cases, spread evenly over the groups")
    option("--jobs", type=positive, default=min(os.cpu_count() or 1, 8), metavar="N", help="drivers at once")
    option("--wrapper", type=shlex.split, default=[], metavar="'CMD'", help="run each driver under this command")
    option("--most-batches", type=positive, metavar="N", help="raise --batch-rows to keep to N, for a slow wrapper")
    option("--extra", type=shlex.split, default=[], metavar="'ARGS'", help="add these to every seam command")
    option("--compile-kernels", action="store_true", help="only compile the cases' CUDA kernels; needs no GPU")
    return parser.parse_args(attach_extra(sys.argv[1:]))


def positive(word):
    if int(word) < 1:
        raise ValueError(word)
    return int(word)


def attach_extra(words):
    """Rewrites `--extra --checked` as `--extra=--checked`, lest argparse take the value for an option."""
    words = iter(words)
    return [f"--extra={next(words, '')}" if word == "--extra" else word for word in words]


def choose_cases(options):
    groups = [
        [
            replace(case, name=f"{group}/{case.name}" + f"/{repetition}" * (repetition > 0))
            for repetition in range(options.scale)
            for case in GROUPS[group]()
        ]
        for group in options.group or GROUPS
        if group not in options.without
    ]
    if options.case:
        groups = [[case for case in cases if case.name in options.case] for cases in groups]
    if options.sample:
        groups = sample(Rng(options.seed), groups, options.sample)
    return [case for cases in groups for case in cases]


def sample(rng, groups, total):
    """An equal share of each group, as far as its size allows: one case from each of that many equal stretches."""
    for done, cases in enumerate(sorted(groups, key=len)):
        share = min(len(cases), total // (len(groups) - done))
        total -= share
        yield [rng.choice(cases[n * len(cases) // share : (n + 1) * len(cases) // share]) for n in range(share)]


def main():
    options = parse_arguments()
    build = Path(os.environ.get("SEAM_BUILD") or Path(__file__).parents[2] / "build").resolve()
    for tool in ("seam", "tests/batch_driver", *["tests/compile_kernel"] * options.compile_kernels):
        if not (build / tool).exists():
            sys.exit(f"{build / tool} is not built; set SEAM_BUILD to the build folder")
    cases = choose_cases(options)
    if not cases:
        sys.exit("no case has that name")

    backend = "cuda" if os.environ.get("SEAM_BACKEND") == "cuda" else "cpu"
    settings = runner.Settings(
        build=build,
        backend=backend,
        isas=runner.instruction_sets(build) if backend == "cpu" else (),
        seed=options.seed,
        scale=options.scale,
        jobs=options.jobs,
        wrapper=tuple(options.wrapper),
        extra=tuple(options.extra),
        most_batches=options.most_batches,
    )
    start = time.monotonic()
    if options.compile_kernels:
        tally = runner.compile_kernels(cases, settings)
        work = f"{tally['kernels']} distinct kernels"
    else:
        tally = runner.check_outputs(cases, settings)
        work = f"{tally['commands']} commands on {' '.join((backend, *settings.isas))}"
    verdict = f"{tally['failures']} failed ({time.monotonic() - start:.1f} s)"
    print(f"{tally['cases']} of {len(cases)} cases, {work}, seed {options.seed}: {verdict}")
    return 1 if tally["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
