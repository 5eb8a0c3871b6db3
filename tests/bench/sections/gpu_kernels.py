"""diff, flags, compare and folds of arrays on the GPU, beside a copy on the device and beside CuPy."""

import peers
from peers.array_kernels import PRIMITIVES
from report import Figure, figure, share
from seam_bench import GpuBenches
from workspace import Workspace, run

from sections.cpu_kernels import KINDS, LARGE_BYTES, RECORDS

SCALARS = ["bool", "u8", "i8", "u16", "i16", "f16", "bf16", "u32", "i32", "f32", "u64", "i64", "f64"]
ARRAY_FOLDS = {
    "reduce-f32[256]": "runs -t k:u32,v:f32[256] -k k --agg sum:v",
    "scan-f32[256]": "scan -t k:u32,v:f32[256] -k k -f v",
}


def beside_cupy(space, benches, kinds, size):
    cases = [f"{primitive}/{kind}" for primitive in PRIMITIVES for kind in kinds]
    printed = run([*peers.script("CuPy"), space.seam, str(size), *cases]).stdout

    def row(primitive, kind, theirs):
        ours = benches[kind][PRIMITIVES.index(primitive)]["seconds"]
        return {
            "seam": figure(ours * 1e3, "{:.3f}"),
            "CuPy": figure(theirs * 1e3, "{:.3f}"),
            "CuPy / seam": figure(theirs / ours),
        }

    title = "GPU kernels beside CuPy, in ms; for flags, CuPy writes one column and seam two"
    table = space.report.table("cupy", title, ["Case", "seam", "CuPy", "CuPy / seam"])
    for case, seconds in zip(cases, printed.split(), strict=True):
        table.add(case, row, *case.split("/"), float(seconds))


def fold_arrays(space: Workspace, size: int) -> None:
    arguments = {
        case: [*command.split(), "--size", size, "--run-length", run_length]
        for job, command in ARRAY_FOLDS.items()
        for run_length in space.options.run_lengths
        if space.wants(case := f"{job}/{run_length}")
    }
    if not arguments:
        return
    benches = GpuBenches(space, "gpu-arrays", arguments)

    def row(case: str) -> dict[str, Figure]:
        result = benches[case][0]
        return {"ms": figure(result["seconds"] * 1e3, "{:.3f}"), "Share of copy": share(result["share_of_copy"], 0.7)}

    title = f"GPU sums of arrays, on {size / 2**20:,.0f} MiB"
    table = space.report.table("gpu-arrays", title, ["Job / run length", "ms", "Share of copy"])
    for case in arguments:
        table.add(case, row, case)


def beside_copy(space):
    if not space.can_measure_gpu("gpu-kernels"):
        return
    size = space.scaled(LARGE_BYTES)
    layouts = {kind: f"v:{kind}" for kind in SCALARS} | RECORDS
    arguments = {name: ["-t", types, "--size", size] for name, types in layouts.items() if space.wants(name)}
    benches = GpuBenches(space, "gpu-kernels", arguments)

    def row(name):
        target = 0.85 if name in RECORDS else 0.9
        diff = benches[name][0]
        return {result["primitive"]: share(result["share_of_copy"], target) for result in benches[name]} | {
            "backend": diff["backend"],
            "Copy GB/s": figure(diff["copy_gb_per_s"], "{:,.0f}"),
            "diff ms": figure(diff["seconds"] * 1e3, "{:.3f}"),
            "With transfers": figure(diff["total_seconds"] * 1e3, "{:.1f}"),
        }

    title = f"GPU kernels on {size / 2**20:,.0f} MiB, as a share of device copy"
    table = space.report.table("gpu-kernels", title, ["Record", *PRIMITIVES, "Copy GB/s", "diff ms", "With transfers"])
    for name in arguments:
        table.add(name, row, name)
    fold_arrays(space, size)
    if peers.available(space, ["CuPy"]):
        beside_cupy(space, benches, [kind for kind in KINDS if kind in arguments], size)
