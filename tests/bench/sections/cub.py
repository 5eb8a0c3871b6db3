"""GPU kernels beside CUB's, which programs/cub_peer.cu times on the same records."""

import json
import shutil

from report import Failure, figure, share
from seam_bench import GpuBenches
from workspace import run

from sections.cpu_kernels import KINDS, LARGE_BYTES

PAIRS = [("i32", "i32"), ("i64", "i64"), ("i32", "f32")]
DIFF_RUN_LENGTH = 4
SHORT_RUN_LENGTH = 16
AT_CEILING = 0.95  # of copy bandwidth

# For each job of cub_peer.cu, the command that writes the same columns.
DIFFS = {f"diff-{k}": f"diff -t k:{k} --wrap" for k in KINDS}
FOLDS = {
    **{f"encode-{k}": f"runs -t k:{k} -k k --select k,length" for k in ("u8", "i32", "i64")},
    **{f"reduce-{k}-{v}": f"runs -t k:{k},v:{v} -k k --agg sum:v --select k,v_sum" for k, v in PAIRS},
    **{f"scan-{k}-{v}": f"scan -t k:{k},v:{v} -k k -f v" for k, v in PAIRS},
}


def find_peer(space):
    """None if it can't be had."""
    if space.options.cub_peer:
        return space.options.cub_peer.absolute()
    if not space.has_gpu or not shutil.which("nvcc"):
        space.report.skip("`cub`: it needs a GPU, and nvcc or --cub-peer")
        return None
    return space.made("cub_peer")


def common_cells(ours, theirs):
    for key in ("rows", "rows_out", "bytes_written"):
        if ours[key] != theirs[key]:
            raise Failure(f"the two did not do the same work: {key} is {ours[key]} for seam, {theirs[key]} for CUB")
    return {
        "Rows out": figure(ours["rows_out"], "{:,}"),
        "seam ms": figure(ours["seconds"] * 1e3, "{:.3f}"),
        "CUB ms": figure(theirs["seconds"] * 1e3, "{:.3f}"),
    }


def diff_cells(ours, theirs):
    ratio = figure(ours["seconds"] / theirs["seconds"])
    their_share = ours["share_of_copy"] * ratio.value
    return {
        "seam, share of copy": share(ours["share_of_copy"], 0.9),
        "CUB, share of copy": share(their_share),
        "seam / CUB": ratio.held_to("≤", 1.03) if their_share >= AT_CEILING else ratio,
    }


def fold_cells(ours, theirs):
    is_narrow = theirs["job"] == "encode-u8"
    least_share = 0.75 if not is_narrow else 0.5 if theirs["run_length"] <= SHORT_RUN_LENGTH else None
    cells = {
        "CUB / seam": figure(theirs["seconds"] / ours["seconds"]).held_to("≥", 1.5 if is_narrow else 1),
        "seam, share of copy": share(ours["share_of_copy"], least_share),
    }
    if "seconds_on_arrays" in theirs:
        cells["CUB on two arrays / seam"] = figure(theirs["seconds_on_arrays"] / ours["seconds"])
    return cells


def compare(space, peer, name, commands, run_lengths, cells_of, headings):
    size = space.scaled(LARGE_BYTES)
    theirs = {}
    for run_length in run_lengths:
        if jobs := [job for job in commands if space.wants(f"{job}/{run_length}")]:
            results = map(json.loads, run([peer, str(size), str(run_length), *jobs]).stdout.splitlines())
            theirs |= {f"{result['job']}/{run_length}": result for result in results}
    if not theirs:
        return
    arguments = {
        case: [*commands[result["job"]].split(), "--size", size, "--run-length", result["run_length"]]
        for case, result in theirs.items()
    }
    benches = GpuBenches(space, name, arguments)

    def row(case):
        return common_cells(benches[case][0], theirs[case]) | cells_of(benches[case][0], theirs[case])

    title = f"GPU kernels beside CUB {next(iter(theirs.values()))['cub']}, on {size / 2**20:,.0f} MiB"
    table = space.report.table(name, title, ["Job / run length", "Rows out", "seam ms", "CUB ms", *headings])
    for case in sorted(theirs, key=lambda case: list(commands).index(theirs[case]["job"])):
        table.add(case, row, case)


def beside_cub(space):
    if space.can_measure_gpu("cub") and (peer := find_peer(space)):
        headings = ["seam, share of copy", "CUB, share of copy", "seam / CUB"]
        compare(space, peer, "cub-diff", DIFFS, [DIFF_RUN_LENGTH], diff_cells, headings)
        headings = ["CUB / seam", "CUB on two arrays / seam", "seam, share of copy"]
        compare(space, peer, "cub-folds", FOLDS, space.options.run_lengths, fold_cells, headings)
