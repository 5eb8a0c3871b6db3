"""Commands made of formulas: their arguments, their runs and groups, and the output that they must give."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import accumulate

from ..cases import Trial
from ..outputs import Expected
from ..scalars import I64
from ..values import FAILS, UNSPECIFIED, UnspecifiedError
from .checking import FILL, Output, Result
from .formulas import Formula, Scope, keys_of
from .samples import cell


def _truths(formula, scope):
    values = formula.operand(scope)
    if any(value is UNSPECIFIED for value in values):
        raise UnspecifiedError(f"{formula.words} is too near to tell")
    return [value not in (None, 0) for value in values]


def _starts(heads):
    return list(accumulate((row * is_head for row, is_head in enumerate(heads)), max))


@dataclass(frozen=True, kw_only=True)
class Query:
    command: tuple[str, ...]  # with the options that are its own
    lets: tuple[tuple[str, Formula], ...] = ()
    written: tuple[tuple[str, Formula], ...]  # the results, by the names that --select gives
    keys: tuple[Formula, ...] = ()
    when: Formula | None = None
    while_: Formula | None = None
    where: Formula | None = None
    filter: Formula | None = None  # drops rows as --where does, but is spelled in `command`
    by: str | None = None
    has_before: bool = False  # then a sample's first record is given as --before
    is_binary: bool = False

    @property
    def is_runs(self):
        return self.command[0] == "runs"

    def arguments(self):
        words = [*self.command, *(word for name, x in self.lets for word in ("-e", f"{name}={x.words}"))]
        conditions = {"--when": self.when, "--while": self.while_, "--where": self.where}
        words += [word for flag, x in conditions.items() if x for word in (flag, x.words)]
        words += ["-k", ",".join(key.words for key in self.keys)] * bool(self.keys) + ["--by", self.by] * bool(self.by)
        words += ["--to", "bin", "--fill", str(FILL)] if self.is_binary else ["--to", "csv"]
        return [*words, "--row-number", "--select", ",".join(name for name, _ in self.written)]

    def scope_of(self, columns, rows):
        """Formulas in -k never restart, those in --when and --while only at -k, and the others at every boundary."""
        scope = Scope(columns, [0] * rows, crosses=True, first=int(self.has_before))
        heads, left_out = [False] * rows, frozenset()
        if self.keys:
            keys = keys_of(self.keys, scope)
            if any(type(value) not in (int, bytes, type(None)) for key in keys for value in key):
                raise UnspecifiedError("a key is not known exactly")
            heads = [row > 0 and key != keys[row - 1] for row, key in enumerate(keys)]
        scope = replace(scope, starts=_starts(heads))
        if self.when:
            heads = list(map(max, heads, _truths(self.when, scope)))
        if self.while_:
            left_out = frozenset(row for row, holds in enumerate(_truths(self.while_, scope)) if not holds)
            heads = [is_head or row in left_out or row - 1 in left_out for row, is_head in enumerate(heads)]
        crosses = self.command[0] not in ("eval", "compare")
        return replace(scope, starts=_starts(heads), crosses=crosses, left_out=left_out)

    def leaves(self):
        """Each column of results: its name, its formula, and its element of any arrays."""
        return [
            (f"{name}[{element}]" if x.width else name, x, element)
            for name, x in self.written
            for element in range(x.width or 1)
        ]

    def lines_of(self, sample, members):
        """For one group, each line as (the record that makes it due, its `row`, the record at fault, its values)."""
        columns = {name: [values[row] for row in members] for name, values in sample.columns.items()}
        scope = self.scope_of(columns, len(members))
        results = [x.compute(replace(scope, element=element)) for _, x, element in self.leaves()]
        condition = self.where or self.filter
        is_kept = _truths(condition, scope) if condition else [True] * len(members)
        places = [row - scope.first for row in members] + [sample.rows]
        for run in scope.runs() if self.is_runs else ([row] for row in range(scope.first, len(members))):
            first, last = run[0], run[-1]
            if is_kept[last]:
                yield places[last + self.is_runs], places[first], places[last], [values[last] for values in results]

    def expect(self, sample):
        groups = defaultdict(list)
        for row in range(sample.rows):
            groups[self.by and sample.columns[self.by][row]].append(row)
        lines = [line for members in groups.values() for line in self.lines_of(sample, members)]
        lines.sort(key=lambda line: line[:2])
        good = next((n for n, line in enumerate(lines) if any(value is FAILS for value in line[3])), len(lines))
        if self.where and good < len(lines):
            raise UnspecifiedError("whether a row that is dropped fails")
        results = [Result("row", I64, [line[1] for line in lines[:good]])]
        for place, (name, x, _) in enumerate(self.leaves()):
            is_spread = bool(re.match(r"(cum|rolling_)?(var|std)\(", x.words))
            results.append(Result(name, x.type, [line[3][place] for line in lines[:good]], is_spread))
        ending = (1, "seam: " + sample.place(lines[good][2])) if good < len(lines) else ()
        return Expected(Output(results, self.is_binary), *ending, allows_notes=True)

    def trial(self, sample, batch_sizes=()):
        expected, arguments = self.expect(sample), self.arguments()
        if self.has_before:
            cells = (f"{name}={cell(sample.types[name], own[0]).decode()}" for name, own in sample.columns.items())
            arguments += ["--before", ",".join(cells)]
            sample = replace(sample, rows=sample.rows - 1, columns={k: own[1:] for k, own in sample.columns.items()})
        files = {sample.file_name: sample.content()}
        return Trial(arguments + sample.arguments(), files, sample.rows, expected, batch_sizes, pipe=sample.file_name)
