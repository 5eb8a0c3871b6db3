"""Draws the results that measure.py kept as an SVG bar chart. Several files, from several machines, may be given."""

import argparse
import json
from html import escape
from pathlib import Path
from typing import NamedTuple

PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, BAR_PITCH, GROUP_GAP, HEADING_HEIGHT, MARGIN = 440, 100, 220, 13, 9, 48, 16
OURS, THEIRS = "#1f6fb2", "#a9b1ba"
CONTENDERS = ["seam", "Polars", "DuckDB", "ClickHouse", "mawk", "uniq", "Miller"]


class Panel(NamedTuple):
    title: str
    subtitle: str
    groups: dict  # by label: its bars, each (value, text, colour)


def csv_panel(results, data):
    table, groups = results["tables"].get("csv", {"rows": []}), {}
    for row in table["rows"]:
        job, rest = row["Case"].split("/", 1)
        if rest == f"{data}/file/1x" and "MB in" in row:
            rates = {name: row["MB in"]["value"] / row[name]["value"] for name in CONTENDERS if name in row}
            groups[job.replace("-", " ")] = [
                (rate, f"{rate:,.0f} {name}", OURS if name == "seam" else THEIRS) for name, rate in rates.items()
            ]
    cores = table.get("title", "").removeprefix("CSV jobs ").removesuffix(", in seconds")
    return Panel(f"{data.capitalize()} CSV, file to file: MB/s of input", f"Whole process, {cores}", groups)


def kernel_panel(results, primitive):
    groups = {}
    for row in results["tables"].get("gpu-kernels", {"rows": []})["rows"]:
        if row.get("backend") == "cuda":
            groups[row["Record"]] = [(row[primitive]["value"], f"{row[primitive]['value']:.0%}", OURS)]
    return Panel(f"GPU {primitive}: share of device copy", "Kernel alone, bytes read plus written", groups)


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y:.0f}"{style and " " + style}>{escape(words)}</text>'


def draw_panel(panel, left, top):
    """Returns its elements and where it ends."""
    elements = [
        text(left, top + 14, panel.title, 'font-size="14" font-weight="bold"'),
        text(left, top + 31, panel.subtitle, 'fill="#66707a"'),
    ]
    x, y = left + LABEL_WIDTH, top + HEADING_HEIGHT
    longest = max(value for bars in panel.groups.values() for value, _, _ in bars)
    for label, bars in panel.groups.items():
        elements.append(text(x - 8, y + 10, label, 'text-anchor="end"'))
        for value, words, colour in bars:
            width = BAR_WIDTH * value / longest
            elements.append(f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR_PITCH - 2}" fill="{colour}"/>')
            elements.append(text(x + width + 5, y + 10, words))
            y += BAR_PITCH
        y += GROUP_GAP if len(bars) > 1 else 2
    return elements, y


def draw(all_results, path):
    """Returns whether there was anything to draw."""
    elements, top = [], MARGIN
    for results in all_results:
        lines = [
            [csv_panel(results, data) for data in ("narrow", "wide")],
            [kernel_panel(results, primitive) for primitive in ("diff", "flags")],
        ]
        for panels in ([panel for panel in line if panel.groups] for line in lines):
            drawn = [draw_panel(panel, MARGIN + place * PANEL_WIDTH, top) for place, panel in enumerate(panels)]
            elements += [element for panel_elements, _ in drawn for element in panel_elements]
            top = max((bottom + MARGIN for _, bottom in drawn), default=top)
    if elements:
        width = 2 * PANEL_WIDTH + 2 * MARGIN
        opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" viewBox="0 0 {width} {top}"'
        style = 'font-family="sans-serif" font-size="11" fill="#22272d">'
        background = '<rect width="100%" height="100%" fill="white"/>'
        path.write_text("\n".join([opening, style, background, *elements, "</svg>\n"]), "utf-8")
    return bool(elements)


def load(path):
    return json.loads(path.read_text("utf-8"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="JSON files")
    parser.add_argument("-o", dest="output", required=True, type=Path, metavar="SVG")
    options = parser.parse_args()
    if not draw(map(load, options.results), options.output):
        parser.error("the results have no rows of `csv` or `gpu-kernels`")
