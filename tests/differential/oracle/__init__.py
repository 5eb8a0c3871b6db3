"""What each command means, a row at a time, with no notion of batches, tiles or threads."""

from copy import copy

from ..commands import Compare, Convert, Diff, Eval, Flags, Match, Runs, Scan
from ..expr.scope import Scope, leaves
from ..expr.terms import as_truth
from ..values import ASSERTED, add_faults, faults_in
from . import diff, grouping, records, runs, scan

_MEANINGS = {
    Compare: records.compare,
    Convert: records.convert,
    Diff: diff.evaluate,
    Eval: records.evaluate_lets,
    Flags: records.flags,
    Match: records.match,
    Runs: runs.evaluate,
    Scan: scan.evaluate,
}


def evaluate(command, table):
    if not command.by:
        return _finished(command, _computed(command, table))
    groups = grouping.Groups(command, table)
    plain = groups.plain_command
    if isinstance(command, Runs):
        return _finished(plain, groups.runs_as_they_end([_computed(plain, part) for part in groups.tables]))
    return groups.in_input_order([evaluate(plain, part) for part in groups.tables])


def _computed(command, table):
    scope = Scope.of(table, command.before, command.after).with_lets(command.lets)
    outcome = _MEANINGS[type(command)](command, table, scope)
    for term in (term for node in command.asserts for term in leaves(scope.evaluate(node))):
        holds = as_truth(term)[1:-1]
        false_rows = [row for row, value in enumerate(holds) if value == 0]
        add_faults(outcome.faults, faults_in(holds) | dict.fromkeys(false_rows, ASSERTED))
        if outcome.extents:  # only a good record shows that the run before it has ended
            outcome.delays |= {row - 1: row for row in false_rows if holds[row - 1] != 0}
    return outcome


def _finished(command, outcome):
    # --as names the last results, which for all but runs is all of them.
    for place, name in enumerate(command.names, len(outcome.results) - len(command.names)):
        outcome.results[place] = copy(outcome.results[place])
        outcome.results[place].name = name
    if command.where or command.late_lets:
        outcome.scope = outcome.scope.with_results(outcome.results + outcome.unwritten).with_lets(command.late_lets)
    if command.where:
        _keep_where(command.where, outcome)
    return outcome


def _keep_where(conditions, outcome):
    holds = outcome.scope.holds("and", conditions)[1:-1]
    candidates = set(outcome.rows)
    for row, fault in faults_in(holds).items():
        add_faults(outcome.faults, {outcome.input_row(row): fault}, is_certain=row in candidates)
    outcome.rows = [row for row in outcome.rows if holds[row] == 1]
