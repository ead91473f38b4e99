"""The settings that come nearest to targets, or that meet every goal."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from oddsmith.dice import Die
from oddsmith.engine.declared import spelling
from oddsmith.engine.parallel import run_jobs
from oddsmith.engine.rule import Rule
from oddsmith.engine.tally import Question
from oddsmith.errors import BadInput, Impossible
from oddsmith.study.answer import Answer, entries_read, frame, provenance
from oddsmith.study.effort import Effort, Run, evaluate, exactly, number
from oddsmith.study.grid import Cell, Grid, Values, described
from oddsmith.study.house import changed_entries, house_text
from oddsmith.study.run import or_refusal
from oddsmith.study.setup import value_in
from oddsmith.study.statistics import Figure

# A target is reached within this share of its scale: 1 for a chance, else the target itself.
TOLERANCE = 0.02
_FIRST_LOOK = 4_000
_GROWTH = 4
_LOSER_ALPHA = 0.001


def distance_from_book(grid: Grid, book: Rule, setting: Rule) -> float:
    """How large a change is: the sum of each number's relative change; 1 for another choice."""
    return sum(_gap(value_in(book, name), value_in(setting, name)) for name in grid.names.values())


def _gap(old: Any, new: Any) -> float:
    if isinstance(old, Die) and isinstance(new, Die):
        return (abs(new.mean - old.mean) + abs(new.sd - old.sd)) / max(abs(old.mean), 1)
    old, new = spelling(old), spelling(new)
    if isinstance(new, int | float) and isinstance(old, int | float):
        return abs(new - old) / max(abs(old), 1)
    return float(old != new)


def chosen_house(grid: Grid, cell: Cell) -> str | None:
    """The chosen setting as a house file, unless only the situation was varied."""
    if not any(name.in_book for name in grid.names.values()) and not changed_entries(
        cell.rule.book
    ):
        return None
    outside = [dotted for dotted, name in grid.names.items() if not name.in_book]
    remark = outside and f"Tuned together with the situation {described(cell.values, outside)}"
    return house_text(cell.rule.book, f"Tuned: {described(cell.values)}", remark or "")


class _Miss(NamedTuple):
    """How far a setting is from the targets, and the least and most that it could be."""

    estimate: float
    least: float
    most: float


@dataclass
class _Setting:
    cell: Cell
    change: float
    run: Run

    def against(self, targets: list[float], alpha: float) -> list[tuple[Figure, float, float]]:
        """Each outcome's figure, target and scale."""
        return [
            (self.run.figure(name, alpha), target, 1 if found.is_flag else max(abs(target), 1))
            for (name, found), target in zip(
                self.run.tally.histograms.items(), targets, strict=True
            )
        ]

    def miss(self, targets: list[float]) -> _Miss:
        gaps = [
            [
                abs(figure.mean - target) / scale,
                max(figure.low - target, target - figure.high, 0) / scale,
                max(figure.high - target, target - figure.low) / scale,
            ]
            for figure, target, scale in self.against(targets, _LOSER_ALPHA)
        ]
        return _Miss(*(round(math.hypot(*each), 11) for each in zip(*gaps, strict=True)))


def tune(
    situation: Grid, vary: Values, target: Mapping[str, Any], given: str | None, effort: Effort
) -> Answer:
    if not vary or not target:
        raise BadInput("tune needs --vary name=values and --target outcome=number, or --goals.")
    base = situation.only_cell("To vary it, use --vary; to hold across a sweep, use a goals file.")
    grid = Grid.of(base.setup, vary)
    if twice := set(grid.names) & set(situation.names):
        raise BadInput(f"{twice.pop()} is given twice: fix it or vary it, not both.")
    question = Question(tuple(target), given)
    targets = [number(f"the target of {name}", value) for name, value in target.items()]
    left_out: list[str] = []
    settings = _first_look(grid, base.rule, question, effort, left_out)
    outcomes = list(settings[0].run.tally.histograms)
    if len(outcomes) < len(targets):
        raise BadInput("an outcome has two targets. Give it one.")
    for name, wanted in zip(outcomes, targets, strict=True):
        if name in settings[0].run.flags and not 0 <= wanted <= 1:
            raise BadInput(f"{name} is a chance, from 0 to 1. Write its target as 0.25 or 25%.")
    ranked = _race(settings, targets, question, effort)
    best = ranked[0]
    if not best.run.method.is_exact:
        # The winner's own figure flatters it, since luck helped it win.
        fresh = replace(effort.aside("confirm", effort.trials), precision=effort.precision)
        best.run = evaluate(best.cell.rule, question, fresh)
    rows = [
        {**base.values, **setting.cell.values, "outcome": name}
        | {"mean": figure.mean, "low": figure.low, "high": figure.high, "target": wanted}
        | provenance(setting.run.method, setting.cell.rule.book, given)
        for setting in ranked
        for (name, figure), wanted in zip(setting.run.figures().items(), targets, strict=True)
    ]
    reached = all(
        figure.low - TOLERANCE * scale <= wanted <= figure.high + TOLERANCE * scale
        for figure, wanted, scale in best.against(targets, 0.05)
    )
    nearest = described(best.cell.values)
    findings = [
        f"The nearest setting is {nearest}."
        if reached
        else f"No setting reaches the target. The nearest is {nearest}: try other values."
    ]
    if not best.run.method.is_exact:
        findings.append("Clear losers got fewer trials. The first row was confirmed on fresh dice.")
    return Answer(
        "tune",
        grid.base.rule.rule_name(),
        frame(rows),
        names=(*situation.names, *grid.names),
        swept=tuple(grid.names),
        flags=frozenset(best.run.flags),
        given=given,
        findings=tuple(findings),
        notes=(*situation.readings(), *grid.readings()),
        left_out=tuple(left_out),
        used=entries_read(base.rule.book, best.run.tally.reads, [*situation.names, *grid.names]),
        measures=grid.base.rule.measures,
        seed=effort.seed,
        passed=reached,
        house_file=chosen_house(grid, best.cell),
    )


def _first_look(
    grid: Grid, book: Rule, question: Question, effort: Effort, left_out: list[str]
) -> list[_Setting]:
    cells = grid.cells(left_out)
    # If the first setting is too large to enumerate, the rest are not worth trying.
    if effort.exact is None and not or_refusal(partial(_exactly, question, effort), cells[0].rule):
        effort = replace(effort, exact=False)
    # A condition may be rare, and a setting must not be lost for want of trials.
    trials = effort.trials if question.given else min(_FIRST_LOOK, effort.trials)
    look = partial(
        evaluate, question=question, effort=replace(effort, trials=trials, precision=None)
    )
    runs = run_jobs(partial(or_refusal, look), [cell.rule for cell in cells])
    settings = []
    for cell, run in zip(cells, runs, strict=True):
        if isinstance(run, Impossible):
            grid.leave_out(cell.values, run, left_out)
        else:
            settings.append(_Setting(cell, distance_from_book(grid, book, cell.rule), run))
    if not settings:
        raise Impossible(f"every setting is refused. {left_out[0]}")
    return settings


def _exactly(question: Question, effort: Effort, rule: Rule) -> Run | None:
    return exactly(rule, question, effort)


def _race(
    settings: list[_Setting], targets: list[float], question: Question, effort: Effort
) -> list[_Setting]:
    """The settings, nearest first. Trials go only to those that could still be the nearest."""
    misses = {id(setting): setting.miss(targets) for setting in settings}
    running, trials = settings, _FIRST_LOOK
    while True:
        to_beat = min(misses[id(setting)].most for setting in running)
        running = [setting for setting in running if misses[id(setting)].least <= to_beat]
        trials = min(trials * _GROWTH, effort.trials)
        unsure = [s for s in running if (s.run.method.trials or math.inf) < effort.trials]
        if len(running) == 1 or not unsure:
            break
        look = partial(evaluate, question=question, effort=effort.aside(trials, trials))
        for setting, run in zip(unsure, run_jobs(look, [s.cell.rule for s in unsure]), strict=True):
            setting.run = run
            misses[id(setting)] = setting.miss(targets)
    tied = {id(setting) for setting in running}
    return sorted(
        settings, key=lambda s: (-1 if id(s) in tied else misses[id(s)].estimate, s.change)
    )
