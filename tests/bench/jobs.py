"""The jobs that seam and its peers are timed on, as seam's commands."""

import shlex
from typing import NamedTuple

from inputs import GROUPS, TIME_STEP, text_key


class Job(NamedTuple):
    name: str
    command: str
    fields: tuple  # that the input must have

    def suits(self, data):
        return set(self.fields) <= set(data.fields)

    def arguments(self, data):
        """CSV rows pass through beside their results. Binary results stand alone, as NumPy would write them."""
        arguments = shlex.split(self.command)
        if not data.types:
            return arguments
        if "--count" in arguments:
            return [*arguments, "-t", data.types, "--from", "bin"]
        only = ["--only"] if arguments[0] in ("diff", "flags", "eval") else []
        return [*arguments, *only, "-t", data.types, "--from", "bin", "--to", "bin"]


INTEGER_DIFF = Job("integer-diff", "diff -f ts", ("ts",))
DECIMAL_DIFF = Job("decimal-diff", "diff -f price", ("price",))
GROUPED_DIFF = Job("grouped-diff", "diff -f price --by id", ("price", "id"))
FLAGS = Job("flags", "flags -k state", ("state",))
RUNS = Job(
    "runs",
    "runs -k state --agg sum:qty,max:price --select state,length,qty_sum,price_max",
    ("state", "qty", "price"),
)
RUN_LENGTHS = Job("run-lengths", "runs -k state --select length,state", ("state",))
FILTER = Job("filter", "compare 'price > 900' --filter", ("price",))
JOBS = [INTEGER_DIFF, DECIMAL_DIFF, GROUPED_DIFF, FLAGS, RUNS, RUN_LENGTHS, FILTER]
GROUPED_NEXT = Job("grouped-next", "eval -e 'wait=next(ts) - ts' --by id", ("ts", "id"))

FLOAT_DIFF = Job("float-diff", "diff -f x", ())


class TimeForm(NamedTuple):
    """How the column `stamp` is written, and the format that reads it; none for ISO 8601."""

    name: str
    written: str
    read: str | None = None

    @property
    def job(self) -> Job:
        return Job(f"{self.name}-diff", "diff -f stamp" + f" --time-format '{self.read}'" * bool(self.read), ())


TIME_FORMS = [
    TimeForm("web-log", "%d/%b/%Y:%H:%M:%S %z", "%d/%b/%Y:%H:%M:%S %z"),
    TimeForm("unpadded", "%-m/%-d/%Y %-I:%M:%S %p", "%m/%d/%Y %I:%M:%S %p"),
    TimeForm("iso", "%Y-%m-%dT%H:%M:%S"),
    TimeForm("iso-fraction", "%Y-%m-%d %H:%M:%S.%f"),
]


class Listed(NamedTuple):
    """A filter on a list of every other value of a field. A long list keeps half the rows, the hardest to predict."""

    field: str
    kind: str  # of its values
    length: int

    @property
    def items(self) -> list[str] | list[float]:
        evens = range(0, 2 * self.length, 2)
        if self.kind == "texts":
            return list(map(text_key, evens))
        return [number / 100 for number in evens] if self.kind == "decimals" else list(evens)

    def condition(self, quote: str) -> str:
        items = (f"{quote}{item}{quote}" if self.kind == "texts" else str(item) for item in self.items)
        return f"{self.field} in ({','.join(items)})"

    @property
    def job(self) -> Job:
        condition = self.condition('"')
        return Job(f"{self.length}-{self.kind}-of-{self.field}", f"compare '{condition}' --filter", (self.field,))


LISTS = [
    Listed(field, kind, length)
    for field, kind in (("id", "integers"), ("state", "integers"), ("price", "decimals"), ("state", "texts"))
    for length in (3, 20, 5000)
]

# Jobs with much arithmetic for each byte.
MEDIAN = Job("median", "eval -e 'usual=rolling_median(price, 101)' --where 'price > usual' --count", ("price",))
HAVERSINE = Job(
    "haversine",
    "eval -e 'n=lat * pi / 180' -e 'e=lon * pi / 180'"
    " -e 'h=sin((n - prev(n)) / 2) ** 2 + cos(n) * cos(prev(n)) * sin((e - prev(e)) / 2) ** 2'"
    " --where '12742 * asin(sqrt(min(h, 1))) > 0.2' --count",
    ("lat", "lon"),
)

QUOTES_FILE = "quotes.csv"  # the second file of an as-of join, which the peers find beside the first
GRID_STEP = 10  # of --every


class Window(NamedTuple):
    """A rolling aggregate of `price`, or its ewma. The peers rebuild it from its name, such as max-time-grouped-100."""

    aggregate: str
    width: int  # in rows; for a window by time, on average
    by_time: bool = False
    grouped: bool = False

    @classmethod
    def named(cls, name: str) -> "Window":
        aggregate, *traits, width = name.split("-")
        return cls(aggregate, int(width), "time" in traits, "grouped" in traits)

    @property
    def family(self) -> str:
        """Its name without the width."""
        return self.aggregate + "-time" * self.by_time + "-grouped" * self.grouped

    @property
    def span(self) -> int:
        return self.width * TIME_STEP * (GROUPS if self.grouped else 1)

    @property
    def alpha(self) -> float:
        return 2 / (self.width + 1)

    @property
    def expression(self) -> str:
        if self.aggregate == "ewma":
            return f"result=ewma(price, {self.alpha})"
        return f"result=rolling_{self.aggregate}(price, {f'{self.span}, ts' if self.by_time else self.width})"

    @property
    def job(self) -> Job:
        return Job(f"{self.family}-{self.width}", f"eval -e '{self.expression}'" + " --by id" * self.grouped, ())
