"""Binary jobs as whole processes, beside NumPy and plain copying."""

import peers
from inputs import BINARY_INPUTS
from machine import ALL_CORES

from sections.cases import FILE, PIPE, TENFOLD, race_cases, ratio

USUAL_BYTES = 200_000_000


def beside_numpy(space):
    names = peers.available(space, ["NumPy"])

    def measure(race, _):
        race.enter(race.seam())
        race.enter_plain()
        for name in names:
            race.enter(peers.entrant(name, race))
        times = race.finish()
        cells = {f"{name} / seam": ratio(times, name, "seam").held_to(">", 1) for name in names}
        return times | cells | {"seam / read+write": ratio(times, "seam", "read+write").held_to("≤", 1.25)}

    headings = ["Case", "MB in", "MB out", "seam", "read+write", "NumPy", "NumPy / seam", "seam / read+write"]
    table = space.report.table("binary", f"Binary jobs on {ALL_CORES} cores, in seconds; NumPy uses one", headings)
    race_cases(space, table, measure, ALL_CORES, BINARY_INPUTS, USUAL_BYTES, (FILE, PIPE, TENFOLD))
