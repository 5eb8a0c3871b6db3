"""Times seam beside its peers and its targets. Prints Markdown tables, and writes JSON and a chart.

Every contender runs once to be checked against seam's answer, and then they take turns. A time is the median.
The exit status is 1 if a command fails or two answers differ; a missed target is only reported.
"""

import argparse
import re
import sys
import time
from pathlib import Path

import chart
import peers
from machine import ALL_CORES
from report import Failure
from sections import (
    arrow,
    auto,
    billion,
    binary_jobs,
    charts,
    cpu_kernels,
    csv_jobs,
    cub,
    first_command,
    gpu_kernels,
    gpu_process,
    joins,
    jsonl_jobs,
    lists,
    many_groups,
    memory,
    operators,
    parquet,
    parts,
    text_values,
    windows,
    zones,
)
from sections.csv_files import bad_rows, dialects, tiny_file
from sections.files import compressed, writing
from workspace import Workspace

SECTIONS = {
    "csv": csv_jobs.beside_peers,
    "cores": csv_jobs.on_all_cores,
    "many-groups": many_groups.beside_peers,
    "lists": lists.beside_peers,
    "writing": writing.beside_one_writer,
    "archives": compressed.beside_peers,
    "members": compressed.beside_one_thread,
    "dialects": dialects.beside_the_plain_file,
    "bad-rows": bad_rows.beside_the_clean_file,
    "jsonl": jsonl_jobs.beside_peers,
    "charts": charts.beside_a_sum,
    "parquet": parquet.beside_peers,
    "text-values": text_values.beside_peers,
    "zones": zones.beside_utc,
    "joins": joins.beside_peers,
    "join-memory": joins.as_input_grows,
    "arrow": arrow.beside_cat,
    "binary": binary_jobs.beside_numpy,
    "cpu-kernels": cpu_kernels.beside_memcpy_and_numpy,
    "gpu-kernels": gpu_kernels.beside_copy,
    "cub": cub.beside_cub,
    "csv-windows": windows.on_csv,
    "binary-windows": windows.on_binary,
    "gpu-windows": windows.on_gpu,
    "csv-operators": operators.on_csv,
    "cub-operators": operators.beside_cub,
    "gpu-binary": gpu_process.on_binary,
    "gpu-csv": gpu_process.on_csv,
    "first-command": first_command.with_empty_cache,
    "gpu-feed": gpu_process.beside_the_feed,
    "gpu-heavy": gpu_process.on_heavy_jobs,
    "auto": auto.over_sizes,
    "parts": parts.beside_the_whole,
    "tiny": tiny_file.beside_mawk,
    "memory": memory.as_input_grows,
    "groups": memory.per_group,
    "waiting": memory.while_rows_wait,
    "billion": billion.billion_rows,
}


def positive(kind):
    def number(text):
        if not kind(text) > 0:
            raise ValueError(text)
        return kind(text)

    return number


def counts(text):
    return [positive(int)(float(item)) for item in text.split(",")]


def peer_names(text):
    names = text.lower().split(",")
    if not set(names) <= {name.lower() for name in peers.NAMES}:
        raise argparse.ArgumentTypeError(f"the peers are {', '.join(peers.NAMES)}")
    return names


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("seam", type=lambda text: Path(text).absolute(), help="the program to measure")
    add("sections", nargs="*", metavar="section", help=f"{', '.join(SECTIONS)}; all by default")
    add("--jobs", type=re.compile, default="", metavar="REGEX", help="just the rows whose first cell matches")
    add("--scale", type=positive(float), default=1, help="multiplies the size of every input")
    add("--repeat", type=positive(int), default=5, metavar="N", help="the most timed runs of a command (%(default)s)")
    add("--seconds", type=positive(float), default=2, help="stop repeating one that has had this long (%(default)s)")
    add("--without", type=peer_names, default=[], metavar="PEER,...", help="leave these out")
    add("--folder", type=Path, help="for inputs, outputs and results (bench, beside the program)")
    add("--keep", action="store_true", help="leave the generated inputs there")
    add("--json", type=Path, metavar="FILE", help="the results and the commands that ran (FOLDER/results.json)")
    add = parser.add_argument_group("GPU sections").add_argument
    add("--gpu-backend", choices=["cuda", "cpu"], default="cuda", help="cpu tries these sections without a GPU")
    add(
        "--at-once", type=positive(int), default=min(ALL_CORES, 9), metavar="N", help="kernels to prepare (%(default)s)"
    )
    add("--run-lengths", type=counts, default="1,16,100000", metavar="N,...", help="of the folds (%(default)s)")
    add("--cub-peer", type=Path, metavar="FILE", help="cub_peer, if it is already built")
    add("--earlier", type=Path, metavar="FILE", help="an earlier release of seam, for gpu-feed to race on the CPU")
    add("--sizes", type=counts, default="1e6,1e8,5e8,2e9", metavar="BYTES,...", help="of auto (%(default)s)")
    options = parser.parse_intermixed_args()
    options.folder = (options.folder or options.seam.parent / "bench").absolute()
    for section in options.sections:
        if section not in SECTIONS:
            parser.error(f"{section} is not a section; they are {', '.join(SECTIONS)}")
    return options


def main():
    options = parse_options()
    space = Workspace(options)
    for section in options.sections or SECTIONS:
        began = time.perf_counter()
        try:
            SECTIONS[section](space)
        except Failure as failure:
            space.report.fail(section, failure)
        print(f"({section} took {time.perf_counter() - began:.0f} s)", file=sys.stderr)
    succeeded = space.report.close()
    chart_path = space.report.path.with_suffix(".svg")
    if chart.draw([chart.load(space.report.path)], chart_path):
        print(f"- The chart is {chart_path}.")
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
