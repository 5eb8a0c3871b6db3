"""The groups of cases. Each module has a function `cases`, and a test of its name in differential.bats."""

from . import compare, csv_input, diff, flags, layouts, sizes

GROUPS = {
    "diff": diff.cases,
    "flags": flags.cases,
    "compare": compare.cases,
    "layouts": layouts.cases,
    "csv": csv_input.cases,
    "sizes": sizes.cases,
}
