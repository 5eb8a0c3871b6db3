"""Checks the order of includes and the size of folders: git ls-files | python3 .ci/check_folders.py"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# A file may include from its own folder and from later rows. Folders in one row may not include from each other.
# A folder that is not listed counts as part of the folder that holds it.
ORDER = [
    ["src/cli"],
    ["src/job"],
    ["src/commands"],
    ["src/plan"],
    ["src/expression"],
    ["src/engine"],
    ["src/formats"],
    ["src/formats/*"],
    ["src/formats/columnar"],
    ["src/formats/text"],
    ["src/cuda", "src/cpu"],
    ["src/program"],
    ["src/batch"],
    ["src/io"],
    ["src/number"],
    ["src/schema"],
    ["src/base"],
    ["kernels/fixed"],
    ["kernels/device"],
    ["kernels/text"],
    ["kernels/value"],
    ["kernels/math"],
]
# A format's folder is private, except that the table of formats may include its one public header.
FORMAT = "src/formats/*"
FORMAT_TABLE = "src/formats"
PUBLIC_HEADER = "format.h"
MOST_FILES = 25

RANKS = {Path(folder): rank for rank, row in enumerate(ORDER) for folder in row}
SOURCE_FOLDERS = ("src", "kernels")
SOURCE_SUFFIXES = (".c", ".h", ".cpp", ".cu", ".cuh")


def layer_of(file: Path) -> tuple[Path, int] | None:
    """The folder of ORDER that holds the file, and the number of its row."""
    for folder in file.parents:
        for entry in folder, folder.parent / "*":
            if entry in RANKS:
                return folder, RANKS[entry]
    return None


def find_header(name: str, source: Path) -> Path | None:
    """Searches as the compiler does. A header that is not in the tree belongs to a library."""
    for folder in source.parent, Path("src"), Path():
        if (folder / name).is_file():
            return (folder / name).resolve().relative_to(Path.cwd())
    return None


def objection(folder: Path, rank: int, header: Path) -> str | None:
    """Why a file of `folder` may not include the header, if it may not."""
    layer = layer_of(header)
    if layer is None:
        return "is in no folder of the order"
    header_folder, header_rank = layer
    if header_folder == folder:
        return None
    is_public = folder == Path(FORMAT_TABLE) and header == header_folder / PUBLIC_HEADER
    if header_rank == RANKS[Path(FORMAT)] and not is_public:
        return f"is private to {header_folder}"
    return None if header_rank > rank else f"is not below {folder}"


def include_problems(source: Path) -> Iterator[str]:
    layer = layer_of(source)
    if layer is None:
        yield f"{source}: its folder has no place in the order"
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
        header = find_header(include[1], source) if include else None
        if header and (reason := objection(*layer, header)):
            yield f"{source}:{number}: {header} {reason}"


def problems(files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.parts[0] in SOURCE_FOLDERS and file.suffix in SOURCE_SUFFIXES:
            yield from include_problems(file)
    for folder, count in Counter(file.parent for file in files).items():
        if count > MOST_FILES:
            yield f"{folder}: {count} files; split a folder that has more than {MOST_FILES}"


if __name__ == "__main__":
    files = [Path(line) for line in sys.stdin.read().splitlines()]
    if not files:
        sys.exit(__doc__)
    sys.exit("\n".join(problems(files)) or None)
