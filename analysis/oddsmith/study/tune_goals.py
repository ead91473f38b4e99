"""The settings that meet every goal of a goals file."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from oddsmith.engine.workers.parallel import run_jobs
from oddsmith.errors import BadInput, Impossible, listing
from oddsmith.inputs.effort import Effort
from oddsmith.inputs.goals import GoalCase, GoalSet
from oddsmith.inputs.grid import Cell, Grid, Values, check_size, described
from oddsmith.inputs.setup import Setup
from oddsmith.model.labels import Measures, labels_in
from oddsmith.study.answer import Answer, entries_read, frame, provenance
from oddsmith.study.cells import accepted, or_refusal
from oddsmith.study.goals import INCOMPLETE, PASS, Verdict, advice, judge, notes_on
from oddsmith.study.tune import chosen_house, distance_from_book, unchanged

_NEAREST_SHOWN = 10


class _Judged(NamedTuple):
    """A goal in the cell where it does worst."""

    case: GoalCase
    verdict: Verdict

    @property
    def shortfall(self) -> float:
        scale = max(1, *(abs(bound or 0) for bound in self.case.goal.bounds))
        return self.case.goal.shortfall(self.verdict.figure.mean) / scale


class _Setting(NamedTuple):
    cell: Cell
    change: float
    goals: list[_Judged]

    @property
    def meets_all(self) -> bool:
        return all(goal.verdict.word == PASS for goal in self.goals)

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        missed = 0 if self.meets_all else sum(max(goal.shortfall, 0) for goal in self.goals)
        is_too_few = any(goal.verdict.is_too_few for goal in self.goals)
        return not self.meets_all, is_too_few, round(missed, 11), self.change


def tune_goals(goals: GoalSet, vary: Values, effort: Effort, together: object = None) -> Answer:
    if not vary:
        raise BadInput("tune needs --vary name=values, such as --vary fire.spreads_on=8..14.")
    grid = Grid.of(_completed(goals), vary, together)
    outside = [dotted for dotted, name in grid.names.items() if not name.in_book]
    if outside and any(setup.rule is not grid.base.rule for setup in goals.setups):
        raise BadInput(
            f"{listing(outside)}: these goals are about several rules, so vary entries of the "
            "rulebook, such as fire.spreads_on."
        )
    left_out: list[str] = []
    cells, book = grid.cells(left_out), unchanged(grid.base)
    with suppress(Impossible):
        check_size(len(cells) * len(_under(goals, cells[0]).cases([])))
    job = partial(or_refusal, partial(_judge_setting, goals, replace(effort, cells=len(cells))))
    settings = [
        _Setting(cell, distance_from_book(grid, book, cell.rule), judged)
        for cell, judged in accepted(grid, cells, run_jobs(job, cells), left_out, "setting")
    ]
    settings = _confirmed(sorted(settings, key=lambda setting: setting.rank), goals, effort)
    best, meeting = settings[0], [setting for setting in settings if setting.meets_all]
    meet = "meets" if len(meeting) == 1 else "meet"
    finding = (
        f"{len(meeting)} of {len(settings)} settings {meet} every goal. The smallest change is"
        if meeting
        else "No setting meets every goal. The nearest is"
    )
    runs = [goal.verdict.run for goal in best.goals]
    shown, under_best = meeting or settings[:_NEAREST_SHOWN], _under(goals, best.cell)
    under_best.cases(left_out)
    return Answer(
        "tune",
        goals.label,
        frame([_row(s.cell, goal, goals) for s in shown for goal in s.goals]),
        names=tuple(grid.names),
        swept=tuple(grid.names),
        flags=frozenset(flag for run in runs for flag in run.flags),
        findings=(
            f"{finding} {described(best.cell.values)}.",
            *advice([g.verdict for g in best.goals]),
        ),
        notes=tuple(dict.fromkeys([*grid.readings(), *notes_on(under_best, best.goals)])),
        left_out=tuple(left_out),
        used=entries_read(grid.base.book, {r for run in runs for r in run.tally.reads}, grid.names),
        measures=Measures((), labels_in(grid.base.rule.measures)),
        goal_labels=goals.labels,
        seed=effort.seed,
        passed=bool(meeting),
        house_file=chosen_house(grid, best.cell),
    )


def _completed(goals: GoalSet) -> Setup:
    """The first goal's rule, with that goal's values for any fields that have no default."""
    setup = goals.setups[0]
    first = Grid.of(setup, goals.goals[0].situation, goals.goals[0].together)
    required = [name for name, field in setup.rule.model_fields.items() if field.is_required()]
    given = next(first.settings())
    return setup.changed({n: v for n, v in given.items() if n in required}, first.names)


def _under(goals: GoalSet, cell: Cell) -> GoalSet:
    """The goals under a setting. What a goal's own situation names still wins."""
    varied = {name: value for name, value in cell.setup.situation.items() if name in cell.values}
    setups = [
        replace(s, book=cell.setup.book, situation={**s.situation, **varied}) for s in goals.setups
    ]
    return replace(goals, setups=setups)


def _judge_setting(goals: GoalSet, effort: Effort, cell: Cell) -> list[_Judged]:
    judged = [_Judged(case, judge(effort, case)) for case in _under(goals, cell).cases([])]
    return [
        max(
            (each for each in judged if each.case.goal is goal),
            key=lambda each: (each.verdict.word not in (PASS, INCOMPLETE), each.shortfall),
        )
        for goal in goals.goals
    ]


def _confirmed(settings: list[_Setting], goals: GoalSet, effort: Effort) -> list[_Setting]:
    """Judge the leader again on fresh dice, until one holds."""
    fresh = replace(
        effort.aside("confirm", effort.trials), exact=effort.exact, precision=effort.precision
    )
    while settings[0].meets_all and not all(
        g.verdict.run.method.is_exact for g in settings[0].goals
    ):
        settings[0] = settings[0]._replace(goals=_judge_setting(goals, fresh, settings[0].cell))
        if settings[0].meets_all:
            break
        settings.sort(key=lambda setting: setting.rank)
    return settings


def _row(cell: Cell, judged: _Judged, goals: GoalSet) -> dict[str, Any]:
    goal, (word, outcome, figure, _) = judged.case.goal, judged.verdict
    bounds = [bound for bound in goal.bounds if bound is not None]
    return {
        **cell.values,
        "outcome": outcome,
        "mean": figure.mean,
        "low": figure.low,
        "high": figure.high,
        "target": min(bounds, key=lambda bound: abs(bound - figure.mean)),
        **provenance(judged.verdict.run.method, cell.rule.book),
        "goal": goal.name,
        "verdict": word,
        **goal.columns,
        **(judged.verdict.counted(goal) if goals.has_conditions else {}),
    }
