"""Results, printed as Markdown tables and kept as JSON."""

import json
import operator
import sys
from dataclasses import asdict, dataclass

RELATIONS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt}


class Failure(Exception):
    """A command failed, or gave a wrong answer."""


@dataclass
class Figure:
    value: float
    text: str
    target: str | None = None
    met: bool | None = None
    samples: list | None = None

    def held_to(self, relation, bound, form="{:g}"):
        met = RELATIONS[relation](self.value, bound)
        target = f"{relation} {form.format(bound)}"
        return Figure(self.value, f"{self.text} ({target}: {verdict(met)})", target, met)


def verdict(met):
    return "met" if met else "**missed**"


def either(*goals):
    """One verdict for targets of which any one is enough."""
    met = any(goals)
    return Figure(met, verdict(met), "either", met)


def figure(value, form="{:.2f}"):
    return Figure(value, form.format(value))


def share(value, target=None):
    cell = figure(value, "{:.0%}")
    return cell.held_to("≥", target, "{:.0%}") if target else cell


class Table:
    def __init__(self, report, name, headings):
        self.report, self.name, self.headings, self.rows = report, name, headings, []

    def add(self, case, measure, *arguments):
        """Adds the cells, by heading, that `measure(*arguments)` returns. A failure spoils just this row."""
        try:
            cells = measure(*arguments)
        except Failure as failure:
            self.report.fail(case, failure)
            cells = {self.headings[1]: "**FAILED**"}
        cells = {self.headings[0]: case} | cells
        texts = (getattr(cell, "text", cell) for cell in (cells.get(heading, "") for heading in self.headings))
        print(f"| {' | '.join(texts)} |", flush=True)
        self.rows.append(cells)
        self.report.save()


class Report:
    def __init__(self, path, machine):
        self.path = path
        self.results = {"machine": machine, "tables": {}, "commands": {}, "skipped": [], "failures": []}
        print("# seam beside its peers\n", *(f"- {name}: {text}" for name, text in machine.items()), sep="\n")

    def table(self, name, title, headings):
        print(f"\n## {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
        table = Table(self, name, headings)
        self.results["tables"][name] = {"title": title, "rows": table.rows}
        return table

    def say(self, text):
        print(f"\n{text}", flush=True)

    def note_command(self, case, name, command):
        self.results["commands"].setdefault(case, {})[name] = command

    def skip(self, what):
        if what not in self.results["skipped"]:
            self.results["skipped"].append(what)
            self.say(f"SKIPPED: {what}")

    def fail(self, case, failure):
        self.results["failures"].append(f"{case}: {failure}")
        print(f"FAILED: {case}: {failure}", file=sys.stderr, flush=True)

    def save(self):
        def plain(cell):
            return {key: value for key, value in asdict(cell).items() if value is not None}

        self.path.write_text(json.dumps(self.results, default=plain, indent=1, ensure_ascii=False) + "\n", "utf-8")

    def close(self):
        """Sums up, and returns whether nothing failed. A missed target is a result, not a failure."""
        self.save()
        cells = [cell for table in self.results["tables"].values() for row in table["rows"] for cell in row.values()]
        verdicts = [cell.met for cell in cells if getattr(cell, "target", None)]
        self.say(f"## Summary\n\n- {sum(verdicts)} of {len(verdicts)} targets met. The figures are in {self.path}.")
        for label, key in (("Skipped", "skipped"), ("**FAILED**", "failures")):
            for text in self.results[key]:
                print(f"- {label}: {text}")
        return not self.results["failures"]
