"""Prints the figures of docs/performance.md as Markdown tables."""

import argparse
import re

from billion import billion_rows
from copy_peer import gpu_kernels
from cub_peer import beside_cub
from numpy_peer import cpu_compare
from streams import pipe_memory, whole_process

SECTIONS = {
    "gpu": gpu_kernels,
    "cub": beside_cub,
    "compare": cpu_compare,
    "memory": pipe_memory,
    "process": whole_process,
    "billion": billion_rows,
}


def count(text):
    """Takes 1e9 too, and K, M and G as powers of 1024."""
    shift = {"K": 10, "M": 20, "G": 30}.get(text[-1:], 0)
    number = int(float(text[:-1] if shift else text) * (1 << shift))
    if number < 1:
        raise ValueError(text)
    return number


def counts(text):
    return [count(item) for item in text.split(",")]


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seam", help="the program to measure")
    parser.add_argument("sections", nargs="*", metavar="section", help=f"{', '.join(SECTIONS)}; all by default")
    parser.add_argument("--jobs", type=re.compile, default="", metavar="REGEX", help="of cub and billion, just these")
    cub = parser.add_argument_group("cub")
    cub.add_argument("--size", type=count, default="1G", help="bytes of input (%(default)s)")
    cub.add_argument("--run-lengths", type=counts, default="1,16,100000", metavar="N,...", help="(%(default)s)")
    cub.add_argument("--cub-peer", metavar="FILE", help="cub_peer.cu, built; else $NVCC builds it with $NVCCFLAGS")
    cub.add_argument("--cub-only", action="store_true", help="leave seam out")
    billion = parser.add_argument_group("billion")
    billion.add_argument("--rows", type=count, default="1e9", help="(%(default)s)")
    billion.add_argument("--backend", choices=["cpu", "cuda"], help="just this one")
    options = parser.parse_intermixed_args()
    for section in options.sections:
        if section not in SECTIONS:
            parser.error(f"{section} is not a section; they are {', '.join(SECTIONS)}")
    return options


if __name__ == "__main__":
    options = parse_options()
    for section in options.sections or SECTIONS:
        SECTIONS[section](options)
