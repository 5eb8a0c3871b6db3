"""The groups of cases. Each has a function that lists them, and a test in tests/random."""

from . import (
    aggregates,
    by,
    compare,
    csv_input,
    diff,
    expressions,
    flags,
    layouts,
    long_runs,
    operators,
    readings,
    runs,
    scan,
    sizes,
    times,
)

GROUPS = {
    "diff": diff.cases,
    "flags": flags.cases,
    "compare": compare.cases,
    "layouts": layouts.cases,
    "csv": csv_input.cases,
    "sizes": sizes.cases,
    "expressions": expressions.cases,
    "readings": readings.cases,
    "runs": runs.cases,
    "scan": scan.cases,
    "long_runs": long_runs.cases,
    "times": times.cases,
    "by": by.cases,
    "aggregates": aggregates.cases_by_type,
    "nests": aggregates.cases_of_nests,
    "windows": aggregates.cases_of_windows,
    "operators": operators.cases,
}
