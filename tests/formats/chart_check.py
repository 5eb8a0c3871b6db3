"""chart_check.py COMMAND...: draws random series as SVG, reads the pictures back, and holds them to the rows."""

import math
import os
import random
import subprocess
import sys
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

STEPS = 841
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def tag(element):
    return element.tag.split("}")[1]


def random_rows(rng):
    """Pairs of a time and a value or None."""
    count = rng.choice([2, 7, 300, 5000])
    span = timedelta(seconds=10 ** rng.uniform(-1, 10))
    start = EPOCH + timedelta(seconds=rng.randint(-(10**10), 10**10))
    times = [start, start + span, *(start + span * rng.random() for _ in range(count - 2))]
    if rng.random() < 0.7:
        times.sort(reverse=rng.random() < 0.2)
    centre, size = rng.choice([0, 0, 1000, -50]), 10 ** rng.uniform(-6, 12)
    values = [size * (centre + rng.gauss(0, 1) * rng.choice([1] * 200 + [30])) for _ in times]
    hole = rng.randrange(count) if count > 2 else count
    return [(time, None if hole <= i <= hole + count // 9 else values[i]) for i, time in enumerate(times)]


def check_values(svg, left, rows, step_of):
    """A row may be drawn one step early, since its bin goes whole to the step where the bin starts."""
    labels = [(float(text.text), int(text.get("y")) - 3.5) for text in svg if text.get("text-anchor") == "end"]
    (low, bottom), (high, top) = labels[0], labels[-1]
    assert 2 <= len(labels) <= 6 and f"{(high - low) / (len(labels) - 1):.3e}"[:5] in ("1.000", "2.000", "5.000")
    drawn, stretches = defaultdict(list), []
    for shape in svg.iter():
        if tag(shape) in ("polyline", "polygon"):
            points = [tuple(map(float, point.split(","))) for point in shape.get("points").split()]
            stretches.append((min(points)[0] - left, max(points)[0] - left))
            for x, y in points:
                drawn[round(x - left)].append(y)
    wanted = defaultdict(list)
    for time, value in rows:
        if value is not None:
            wanted[round(step_of(time))].append(bottom + (top - bottom) * (value - low) / (high - low))
    for step, heights in wanted.items():
        near = drawn[step - 1] + drawn[step]
        assert top - 0.06 <= min(heights) and max(heights) <= bottom + 0.06, "a value is off the scale"
        assert min(near) - 0.06 <= min(heights) and max(heights) <= max(near) + 0.06, f"step {step} lost a spike"
    for step, heights in drawn.items():
        near = wanted.get(step, []) + wanted.get(step + 1, [])
        assert all(any(abs(y - row) <= 0.06 for row in near) for y in heights), f"step {step} shows no row's value"
    for step in {round(step_of(time)) for time, value in rows if value is None}:
        if not wanted.keys() & {step - 1, step, step + 1}:
            assert not any(first < step - 1 and step < last for first, last in stretches), f"no gap at step {step}"


def check_ticks(svg, left, step_of):
    """Each label must name the time that lies above it."""
    axis = [path for path in svg if tag(path) == "path"][-1]
    places = [float(move.split()[0]) - left for move in axis.get("d").split("M")[2:]]
    labels = []
    for text in list(svg[-1])[:-1]:
        if text.get("fill"):
            labels[-1][1] = text.text
        else:
            labels.append([text.text, labels[-1][1] if labels else ""])
    assert len(labels) == len(places) >= 3, labels
    for (text, context), place in zip(labels, places):
        if ":" in text:
            time = datetime.fromisoformat(f"{context} {text}Z")
        else:
            form = "%Y %b %d" if " " in text else "%Y %b" if context else " %Y"
            time = datetime.strptime(f"{context} {text}+0000", form + "%z")
        assert math.isclose(step_of(time), place, abs_tol=0.51), (text, context, place)


def check(seed, command):
    rng = random.Random(seed)
    rows = random_rows(rng)
    text = "t,x\n" + "".join(f"{time.isoformat()},{'' if value is None else repr(value)}\n" for time, value in rows)
    ways = [[], ["--batch-rows", str(rng.choice([3, 100])), "--threads", "3"]]
    first, second = (
        subprocess.run([*command, "--to", "svg", *way], input=text.encode(), capture_output=True, check=True).stdout
        for way in ways
    )
    assert first == second, "the picture depends on the batches"
    svg = ElementTree.fromstring(first)
    left = int(svg[1].get("x")) + 0.5
    start, end = min(time for time, _ in rows), max(time for time, _ in rows)

    def step_of(time):
        return (time - start) / (end - start) * (STEPS - 1)

    check_values(svg, left, rows, step_of)
    check_ticks(svg, left, step_of)


for case in range(int(os.environ.get("CHART_CASES", "30"))):
    print("seed", case, flush=True)
    check(case, sys.argv[1:])
