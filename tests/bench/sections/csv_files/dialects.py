"""CSV as people save it, beside the plain file with the same rows."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import numpy as np
from inputs import BLOCK_BYTES, NARROW, NUMBER_FIELDS, csv_lines
from jobs import DECIMAL_DIFF, FILTER, RUNS
from race import Race
from workspace import Workspace

from sections.cases import race_cases, ratio

USUAL_BYTES = 100_000_000
PRICE, QTY = (NUMBER_FIELDS.index(name) for name in ("price", "qty"))


def with_commas(cells: list[str], _: float = 0) -> str:
    return ",".join(cells) + "\n"


def with_gaps(word: str) -> Callable[[list[str], float], str]:
    """`price` and `qty` are each missing in half the rows."""
    return lambda cells, chance: with_commas(
        [*cells[:PRICE], word if chance < 0.5 else cells[PRICE], word if 0.25 < chance < 0.75 else cells[QTY]]
    )


def with_marks(cells: list[str], _: float) -> str:
    """Moves the point of `price` out of the way, so that most prices have a mark."""
    return with_commas([*cells[:PRICE], quoted_if_marked(f"{int(cells[PRICE].replace('.', '')):,}"), cells[QTY]])


def quoted_if_marked(cell: str) -> str:
    return f'"{cell}"' if "," in cell else cell


def with_text(quote: str) -> Callable[[list[str], float], str]:
    """Makes `id` quoted text, a tenth of which has a quote."""
    return lambda cells, chance: with_commas([cells[0], f'"{cells[1]}{quote * (chance < 0.1)}"', *cells[2:]])


class Dialect(NamedTuple):
    name: str
    options: str
    line: Callable[[list[str], float], str]  # from a row's cells and a random number below 1
    plain_line: Callable[[list[str], float], str] = with_commas
    changes_header: bool = True

    def write(self, file: BinaryIO, size: int, is_plain: bool) -> None:
        """As many rows as the narrow file of that size has."""
        header, lines = csv_lines(NARROW.make_cells, min(size, BLOCK_BYTES) // NARROW.least_row_bytes + 1)
        line = self.plain_line if is_plain else self.line
        chances = np.random.default_rng(4).random(len(lines)).tolist()
        rows = [line(row.decode().strip().split(","), chance) for row, chance in zip(lines, chances)]
        file.write(line(header.decode().strip().split(","), 1).encode() if self.changes_header else header)
        file.writelines(["".join(rows).encode()] * max(round(size / sum(map(len, lines))), 1))


DIALECTS = [
    Dialect("space", "-d space", lambda cells, _: " ".join(cells) + "\n"),
    Dialect("aligned", "-d space", lambda cells, _: " ".join(cell.rjust(6) for cell in cells) + "\n"),
    Dialect("blank-rows", "", lambda cells, chance: with_commas(cells) + "\n" * (chance < 0.1)),
    Dialect("double-spaced", "", lambda cells, _: with_commas(cells) + "\n"),
    Dialect("half-empty", "", with_gaps("")),
    Dialect("half-NA", "", with_gaps("NA")),
    Dialect(
        "thousands",
        "--thousands ,",
        with_marks,
        lambda cells, _: with_commas([cell.replace(".", "") for cell in cells]),
        changes_header=False,
    ),
    Dialect("crlf", "", lambda cells, _: ",".join(cells) + "\r\n"),
    Dialect("quoted", "", lambda cells, _: with_commas([f'"{cell}"' for cell in cells])),
    Dialect("decimal-comma", "--decimal-comma", lambda cells, _: ";".join(cells).replace(".", ",") + "\n"),
    Dialect("padded", "", lambda cells, _: ", ".join(cells) + "\n", changes_header=False),
    Dialect("trim", "--trim", lambda cells, _: ", ".join(cells) + "\n"),
    Dialect("escape", "--escape \\", with_text('\\"'), with_text('""')),
]


class Input(NamedTuple):
    """A dialect's own file, or its plain one."""

    dialect: Dialect
    is_plain: bool = False
    suffix, types, fields = ".csv", None, NUMBER_FIELDS

    @property
    def name(self) -> str:
        return self.dialect.name + "-plain" * self.is_plain

    def write(self, file: BinaryIO, size: int) -> None:
        self.dialect.write(file, size, self.is_plain)


def beside_the_plain_file(space: Workspace) -> None:
    def measure(race: Race, _: tuple) -> dict:
        dialect = race.data.dialect
        with space.generated(Input(dialect, is_plain=True), space.scaled(USUAL_BYTES)) as path:
            plain = race.seam("plain", answer=None)
            race.enter(race.seam("dialect", options=dialect.options.split()))
            race.enter(plain._replace(command=[*plain.command[:-1], path]))
            times = race.finish()
        return times | {"dialect / plain": ratio(times, "dialect", "plain").held_to("≤", 1.5)}

    headings = ["Case", "MB in", "MB out", "plain", "dialect", "dialect / plain"]
    table = space.report.table("dialects", "The same rows in other dialects, on 2 cores, in seconds", headings)
    race_cases(space, table, measure, 2, map(Input, DIALECTS), USUAL_BYTES, jobs=[DECIMAL_DIFF, RUNS, FILTER])
