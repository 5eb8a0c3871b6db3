"""GPU kernels beside a device-to-device copy."""

from common import RECORD_24, bench, has_gpu, print_table


def gpu_kernels(options):
    seam = options.seam

    def rows():
        for types in ("v:u8", "v:i16", "v:i32", "v:i64", "v:f16", "v:f32", RECORD_24, "v:f64[8]"):
            results = bench(seam, "--backend", "cuda", "--size", "1G", "-t", types)
            shares = [f"{result['share_of_copy']:.0%}" for result in results]
            yield [f"`{types}`", *shares, f"{results[0]['copy_gb_per_s']:,.0f}"]

    if has_gpu(seam):
        print_table("GPU kernels, share of device copy", ["Record", "diff", "flags", "compare", "Copy GB/s"], rows())
