"""The kernels of runs and scan beside CUB's, which cub_peer.cu times on the same records."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from common import bench, has_gpu, print_table

PAIRS = [("i32", "i32"), ("i64", "i64"), ("i32", "f32")]

# For each job of cub_peer.cu, the command that writes the same columns.
JOBS = {
    **{f"encode-{k}": f"runs -t k:{k} -k k --select k,length" for k in ("u8", "i32", "i64")},
    **{f"reduce-{k}-{v}": f"runs -t k:{k},v:{v} -k k --agg sum:v --select k,v_sum" for k, v in PAIRS},
    **{f"scan-{k}-{v}": f"scan -t k:{k},v:{v} -k k -f v" for k, v in PAIRS},
}

CUB_HEADINGS = ["Job", "Run length", "Rows out", "CUB ms", "CUB ms, two arrays"]
SEAM_HEADINGS = ["seam ms", "seam / CUB", "seam / CUB, two arrays", "seam, share of copy"]


def build_peer(path):
    flags = shlex.split(os.environ.get("NVCCFLAGS", "-O3 -arch=native"))
    source = Path(__file__).with_suffix(".cu")
    subprocess.run([os.environ.get("NVCC", "nvcc"), "-std=c++17", *flags, "-o", path, source], check=True)
    return path


def time_cub(options, jobs):
    with tempfile.TemporaryDirectory() as folder:
        peer = Path(options.cub_peer).resolve() if options.cub_peer else build_peer(Path(folder) / "cub_peer")
        output = subprocess.check_output([peer, str(options.size), ",".join(map(str, options.run_lengths)), *jobs])
    return sorted(map(json.loads, output.splitlines()), key=lambda result: jobs.index(result["job"]))


def time_seam(options, theirs):
    sizes = ["--size", str(options.size), "--run-length", str(theirs["run_length"])]
    return bench(options.seam, *JOBS[theirs["job"]].split(), "--backend", "cuda", *sizes)[0]


def cub_times(theirs):
    return theirs["seconds"], theirs.get("seconds_on_arrays")


def cub_cells(theirs):
    times = [f"{seconds * 1e3:.3f}" if seconds else "" for seconds in cub_times(theirs)]
    return [theirs["job"], f"{theirs['run_length']:,}", f"{theirs['rows_out']:,}", *times]


def seam_cells(ours, theirs):
    ratios = [f"{ours['seconds'] / seconds:.2f}" if seconds else "" for seconds in cub_times(theirs)]
    gb_per_s = (ours["bytes_read"] + ours["bytes_written"]) / ours["seconds"] / 1e9
    return [f"{ours['seconds'] * 1e3:.3f}", *ratios, f"{gb_per_s / ours['copy_gb_per_s']:.0%}"]


def differences(ours, theirs):
    return [
        f"{theirs['job']} at run length {theirs['run_length']}: {key} is {ours[key]} for seam, {theirs[key]} for CUB"
        for key in ("rows", "rows_out", "bytes_written")
        if ours[key] != theirs[key]
    ]


def beside_cub(options):
    jobs = [job for job in JOBS if options.jobs.search(job)]
    if not jobs or not (options.cub_only or has_gpu(options.seam)):
        return
    results = time_cub(options, jobs)
    title = f"CUB {results[0]['cub']} on {options.size / 2**20:,g} MiB"
    if options.cub_only:
        print_table(title, CUB_HEADINGS, map(cub_cells, results))
        return
    unlike = []

    def row(theirs):
        ours = time_seam(options, theirs)
        unlike.extend(differences(ours, theirs))
        return cub_cells(theirs) + seam_cells(ours, theirs)

    print_table(f"GPU kernels beside {title}", CUB_HEADINGS + SEAM_HEADINGS, map(row, results))
    if unlike:
        sys.exit("\n".join(["The two did not do the same work:", *unlike]))
