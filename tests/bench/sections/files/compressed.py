"""A filter on compressed CSV: beside the peers on two cores, and beside one thread on all."""

import functools
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple

import peers
from archives import BGZIP_MEMBER_BYTES, PZSTD_FRAME_BYTES, bgzip_member, gzip_member, pieces, pzstd_frame, zstd_frame
from inputs import NARROW
from jobs import FILTER
from machine import ALL_CORES
from race import Entrant, Race
from report import figure
from workspace import Workspace, run

from sections.cases import PEER_RATIO, lead_over, race_cases, ratio

USUAL_BYTES = 100_000_000
MANY_CORES_BYTES = 1_000_000_000
PEERS = ["Polars", "DuckDB", "ClickHouse"]
ALONE_RATIO = "seam / decompressing"
CHECKERS = {".csv.gz": ["igzip", "-t"], ".csv.zst": ["zstd", "-qt"]}


class Archive(NamedTuple):
    """The narrow CSV, as `pack` makes it of a plain file."""

    name: str
    suffix: str
    pack: Callable[[Path, BinaryIO], object]
    folder: Path
    types = None
    fields = NARROW.fields
    output_suffix = ".csv"

    def write(self, file: BinaryIO, size: int) -> None:
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".csv") as plain:
            NARROW.write(plain, size)
            plain.flush()
            self.pack(Path(plain.name), file)


def as_one(member: Callable[[bytes], bytes]) -> Callable[[Path, BinaryIO], object]:
    return lambda plain, file: file.write(member(plain.read_bytes()))


def in_members(member: Callable[[bytes], bytes], size: int, end: bytes = b"") -> Callable[[Path, BinaryIO], None]:
    def pack(plain: Path, file: BinaryIO) -> None:
        with plain.open("rb") as source, ThreadPoolExecutor(ALL_CORES) as pool:
            while block := source.read(size * 4 * ALL_CORES):
                file.writelines(pool.map(member, pieces(block, size)))
        file.write(end)

    return pack


def by_seam(space: Workspace) -> Callable[[Path, BinaryIO], object]:
    return lambda plain, file: run([space.seam, "convert", "--backend", "cpu", plain, "-o", file.name])


def beside_peers(space: Workspace) -> None:
    names = peers.available(space, PEERS)

    def measure(race: Race, _: tuple) -> dict:
        race.enter(race.seam(), keeps_answer=True)
        checker = CHECKERS[race.data.suffix]
        if shutil.which(checker[0]):
            race.enter(Entrant("decompressing", [*checker, race.path], answer=None))
        for name in names:
            command = [*peers.script(name), race.job.name, ",".join(NARROW.fields), race.source, race.output]
            race.enter(Entrant(name, command, answer="cells", times_itself=True))
        cells = times = race.finish()
        is_gzip = race.data.suffix == ".csv.gz"
        if names:
            lead = lead_over(times, names)
            cells = cells | {PEER_RATIO: lead.held_to("≥", 2) if is_gzip else lead}
        if "decompressing" in times:
            cost = ratio(times, "seam", "decompressing")
            cells = cells | {ALONE_RATIO: cost if is_gzip else cost.held_to("≤", 1.2)}
        return cells

    headings = ["Case", "MB in", "MB out", "seam", "decompressing", *names, PEER_RATIO, ALONE_RATIO]
    table = space.report.table("archives", f"Archives of one member on {min(ALL_CORES, 2)} cores, in seconds", headings)
    inputs = [
        Archive("gzip", ".csv.gz", as_one(gzip_member), space.folder),
        Archive("zstd", ".csv.zst", as_one(zstd_frame), space.folder),
    ]
    race_cases(space, table, measure, 2, inputs, USUAL_BYTES, jobs=[FILTER])


def beside_one_thread(space: Workspace) -> None:
    def measure(race: Race, _: tuple) -> dict:
        race.enter(race.seam())
        race.enter(race.seam("1 thread", options=["--threads", "1"], cores=1))
        times = race.finish()
        return times | {
            "GB/s of CSV": figure(race.stats["seam"][0]["bytes_in"] / times["seam"].value / 1e9),
            "1 thread / seam": ratio(times, "1 thread", "seam").held_to("≥", 8),
        }

    headings = ["Case", "MB in", "MB out", "seam", "1 thread", "GB/s of CSV", "1 thread / seam"]
    title = f"Archives of many members on {ALL_CORES} cores, in seconds; the target is for 16"
    bgzip = in_members(functools.partial(bgzip_member, level=2), BGZIP_MEMBER_BYTES, bgzip_member(b""))
    inputs = [
        Archive("bgzip", ".csv.gz", bgzip, space.folder),
        Archive("pzstd", ".csv.zst", in_members(pzstd_frame, PZSTD_FRAME_BYTES), space.folder),
        Archive("own-gz", ".csv.gz", by_seam(space), space.folder),
        Archive("own-zst", ".csv.zst", by_seam(space), space.folder),
    ]
    race_cases(
        space,
        space.report.table("members", title, headings),
        measure,
        ALL_CORES,
        inputs,
        MANY_CORES_BYTES,
        jobs=[FILTER],
    )
