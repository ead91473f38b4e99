"""Judging balance goals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from oddsmith.engine.tally import Question
from oddsmith.engine.workers.parallel import run_jobs
from oddsmith.errors import BadInput, NeverHappened, quoted
from oddsmith.inputs.effort import Effort
from oddsmith.inputs.goals import Goal, GoalCase, GoalSet
from oddsmith.inputs.grid import Grid, described
from oddsmith.model.rule import Rule
from oddsmith.model.rulebook import Entry
from oddsmith.study import notes
from oddsmith.study.answer import Answer, entries_read, frame, provenance
from oddsmith.study.compare import changes
from oddsmith.study.method import Run, evaluate, to_precision
from oddsmith.study.named import check_is_a_number
from oddsmith.study.shares import check_percentage, percentage_notes
from oddsmith.study.statistics import Figure

PASS, FAIL, TOO_CLOSE = "pass", "fail", "too close to call"
# In place of a pass, where the rule refuses another cell of the same goal.
INCOMPLETE = "incomplete"
_FIRST_LOOK = 16_000
_GROWTH = 5
_MOST_TRIALS_OVER_DEFAULT = 10
# Stricter than 5%, since a goal is looked at several times as its trials grow.
_ALPHA = 0.002
_ROUNDING = 1e-12


class Verdict(NamedTuple):
    word: str
    outcome: str
    figure: Figure
    runs: tuple[Run, ...]  # in a comparison, the other situation's comes first

    @property
    def run(self) -> Run:
        return self.runs[-1]

    @property
    def is_too_few(self) -> bool:
        return any(run.is_too_few for run in self.runs)

    def counted(self, goal: Goal) -> dict[str, Any]:
        """For a row of results: the goal's condition, and the trials that met it."""
        is_counted = goal.given and not self.run.method.is_exact
        count = min(round(run.tally.weight) for run in self.runs) if is_counted else None
        return {"given": goal.given, "counted": count}


def judge(effort: Effort, case: GoalCase) -> Verdict:
    """Exactly where that is feasible. Else with more trials until the interval is clear."""
    goal = case.goal
    question = Question((goal.outcome,), goal.given)
    look_at = partial(_look, case, question, effort.precision)
    # Trials that the user has asked for are a limit; the default is not.
    most = effort.trials * (1 if effort.trials_were_asked else _MOST_TRIALS_OVER_DEFAULT)
    effort = replace(effort, trials=most).fitted_to(case.rule, same_dice=case.other is not None)
    most = effort.trials
    look = replace(effort, trials=min(_FIRST_LOOK, most), is_fitted=True)
    while True:
        try:
            verdict = to_precision(look_at, lambda verdict: [verdict.figure], look)
            look = replace(look, trials=verdict.run.method.trials or most, precision=None)
            if verdict.word != TOO_CLOSE or look.trials >= most:
                return verdict
        except BadInput as error:
            if not isinstance(error, NeverHappened) or look.precision or look.trials >= most:
                raise type(error)(f"{quoted(goal.name)}: {error}") from None
        look = replace(look, exact=False, trials=min(look.trials * _GROWTH, most))


def _look(case: GoalCase, question: Question, precision: float | None, effort: Effort) -> Verdict:
    goal = case.goal
    if case.other is None:
        runs: tuple[Run, ...] = (evaluate(case.rule, question, effort),)
        figures = {name: runs[0].figure(name, _ALPHA) for name in runs[0].tally.histograms}
    else:
        [change] = changes(case.other, [case.rule], question, effort, _ALPHA)
        runs, figures = change.sides, change.differences
    check_is_a_number(goal.outcome, figures)
    [(outcome, figure)] = figures.items()
    if outcome in runs[-1].flags and any(bound and abs(bound) > 1 for bound in goal.bounds):
        raise BadInput(f'{outcome} is a chance, from 0 to 1. Write a bound as 0.2 or "20%".')
    for run in runs:
        check_percentage("precision", precision, case.rule.measures, run.tally)
    # "Less than" is strict, and "at most" is not.
    allowed = -_ROUNDING if goal.other is not None and not goal.by else _ROUNDING
    ends = goal.shortfall(figure.low), goal.shortfall(figure.high)
    least, most = goal.bounds
    spans_the_goal = least is not None and most is not None and figure.low < least < figure.high
    word = FAIL if min(ends) > allowed and not spans_the_goal else TOO_CLOSE
    if any(run.is_too_few for run in runs):
        word = TOO_CLOSE
    elif max(ends) <= allowed:
        word = PASS if case.is_of_whole_goal else INCOMPLETE
    return Verdict(word, outcome, figure, runs)


def advice(verdicts: Sequence[Verdict]) -> Iterator[str]:
    """What to do about the goals that got neither a pass nor a fail."""
    if any(verdict.is_too_few for verdict in verdicts):
        yield "A goal fails if too few trials count to judge it. Raise --trials, or try --exact."
    if any(verdict.word == TOO_CLOSE and not verdict.is_too_few for verdict in verdicts):
        yield "A goal too close to call fails. Move its bound, or raise --trials."
    if any(verdict.word == INCOMPLETE for verdict in verdicts):
        yield "An incomplete goal fails: the rule refuses some of its cells. Narrow its sweep."


def _entries_used(goals: GoalSet, reads: Mapping[type[Rule], set[str]]) -> tuple[Entry, ...]:
    """Each rule's, from its own book, since own rules may have sections of the same name."""
    books = {setup.rule: setup.book for setup in reversed(goals.setups)}
    shared = {name for rule in reads if not rule.own_sections() for name in reads[rule]}
    used = list(entries_read(goals.setups[0].book, shared))
    for rule in (rule for rule in reads if rule.own_sections()):
        used += [entry for entry in entries_read(books[rule], reads[rule]) if entry not in used]
    return tuple(used)


def notes_on(goals: GoalSet, judged: Sequence[tuple[GoalCase, Verdict]]) -> list[str]:
    """Where the goals are about several rules, each note names its rule."""
    found, are_several = [], len({setup.rule for setup in goals.setups}) > 1
    for goal, setup in zip(goals.goals, goals.setups, strict=True):
        own = [(case, verdict) for case, verdict in judged if case.goal.name == goal.name]
        grids = [Grid.of(setup, goal.situation, goal.together), Grid.of(setup, goal.other or {})]
        situations = [[t.rule] if t.other is None else [t.rule, t.other] for t, _ in own]
        runs = [run for _, verdict in own for run in verdict.runs]
        reads = {name for run in runs for name in run.tally.reads}
        about = f"{setup.rule.rule_name()}: " * are_several
        found += [about + note for note in notes.on_input(grids, situations, reads)]
        of_goal = [*_on_bounds(goal, setup.rule.measures, runs), *notes.on_runs(runs, goal.given)]
        found += [f"{goal.name}: {note}" for note in of_goal]
    return list(dict.fromkeys(found))


def _on_bounds(goal: Goal, measures: Mapping[str, str], runs: Sequence[Run]) -> list[str]:
    """Each is said once, for the first run that shows the outcome to be an amount."""
    found: list[str] = []
    for key in ("at_least", "at_most", "by"):
        by_run = (percentage_notes(key, getattr(goal, key), measures, run.tally) for run in runs)
        found += next(filter(None, by_run), [])
    return found


def check(goals: GoalSet, effort: Effort) -> Answer:
    left_out: list[str] = []
    cases = goals.cases(left_out)
    rows, flags = [], set()
    reads: dict[type[Rule], set[str]] = {setup.rule: set() for setup in goals.setups}
    judged = list(zip(cases, run_jobs(partial(judge, effort), cases), strict=True))
    for case, verdict in judged:
        flags |= verdict.run.flags
        reads[type(case.rule)] |= verdict.run.tally.reads
        rows.append(
            {
                "goal": case.goal.name,
                "rule": case.rule.rule_name(),
                "situation": described(case.values),
                "outcome": verdict.outcome,
                **dict(zip(("mean", "low", "high"), verdict.figure, strict=False)),
                **case.goal.columns,
                "verdict": verdict.word,
                **provenance(verdict.run.method, case.rule.book),
                **(verdict.counted(case.goal) if goals.has_conditions else {}),
            }
        )
    failed = len({row["goal"] for row in rows if row["verdict"] != PASS})
    total = len(goals.goals)
    findings = [f"{total - failed} of {total} goal{'s' * (total > 1)} met."]
    findings += advice([verdict for _, verdict in judged])
    return Answer(
        "check",
        goals.label,
        frame(rows),
        flags=frozenset(flags),
        findings=tuple(findings),
        notes=tuple(notes_on(goals, judged)),
        left_out=tuple(left_out),
        used=_entries_used(goals, reads),
        seed=effort.seed,
        passed=not failed,
        goal_labels=goals.labels,
        situations={described(case.values): case.values for case in cases},
    )
