"""The jobs that seam and its peers are timed on, as seam's commands."""

import shlex
from typing import NamedTuple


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
        only = ["--only"] if arguments[0] in ("diff", "flags") else []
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
