"""The settings that come nearest to targets, or that meet every goal."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from oddsmith.dice import Die
from oddsmith.engine.evaluate import sampling_work
from oddsmith.engine.play import SelfPlayed
from oddsmith.engine.tally import Question
from oddsmith.engine.workers.parallel import run_jobs
from oddsmith.errors import BadInput
from oddsmith.inputs.effort import DEFAULT_TRIALS, Effort
from oddsmith.inputs.grid import Cell, Grid, Values, described
from oddsmith.inputs.house import house_text
from oddsmith.inputs.numbers import number
from oddsmith.inputs.setup import Name, Setup, as_named, value_in
from oddsmith.model.fields import spelling
from oddsmith.model.rule import Rule
from oddsmith.model.rulebook import Book
from oddsmith.study import notes
from oddsmith.study.answer import Answer, entries_read, frame, provenance
from oddsmith.study.cells import accepted, evaluated
from oddsmith.study.method import Run, evaluate, fewest_counted
from oddsmith.study.named import check_is_a_number
from oddsmith.study.shares import check_percentage
from oddsmith.study.statistics import Figure
from oddsmith.study.tune_advice import advice, edges, either_side

# A target is reached within this share of its scale: 1 for a chance, else the target itself.
TOLERANCE = 0.02
_FIRST_LOOK = 4_000
_GROWTH = 4
_LOSER_ALPHA = 0.001
_ROUNDING = 1e-12
# A rule whose full trials take over so many seconds gets only those that its targets need.
_SLOW = 0.5
_MARGINS_IN_A_SLACK = 10
_FEWEST_IN_FULL = 100_000
_EXTREMES = {math.inf: "max", -math.inf: "min"}


def distance_from_book(grid: Grid, book: Rule | Book, setting: Rule) -> float:
    """How large a change is: the sum of each number's relative change; 1 for another choice."""
    gaps = (_gap(_standing(book, name), value_in(setting, name)) for name in grid.names.values())
    return round(sum(gaps), 11)


def unchanged(setup: Setup) -> Rule | Book:
    """What changes are measured from: the rule, or its book if it is incomplete as it stands."""
    try:
        return setup.build()
    except BadInput:
        return setup.book


def _standing(book: Rule | Book, name: Name) -> Any:
    if isinstance(book, Rule):
        return value_in(book, name)
    if not name.in_book:
        return name.slot.default
    entry = book.entries(name.dotted.partition(".")[0]).get(name.dotted)
    return entry and entry.value


def _gap(old: Any, new: Any) -> float:
    if isinstance(old, Die) and isinstance(new, Die):
        return (abs(new.mean - old.mean) + abs(new.sd - old.sd)) / max(abs(old.mean), 1)
    old, new = spelling(old), spelling(new)
    if isinstance(new, int | float) and isinstance(old, int | float):
        return abs(new - old) / max(abs(old), 1)
    return float(old != new)


def chosen_house(grid: Grid, cell: Cell) -> str | None:
    """The chosen setting as a house file, unless only the situation was varied."""
    outside = [dotted for dotted, name in grid.names.items() if not name.in_book]
    if len(outside) == len(grid.names):
        return None
    remark = outside and f"Tuned together with the situation {described(cell.values, outside)}"
    return house_text(cell.rule.book, f"Tuned: {described(cell.values, grid.names)}", remark or "")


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
        if math.isinf(targets[0]):
            [(figure, target, _)] = self.against(targets, _LOSER_ALPHA)
            sizes = (float(f"{each:.11g}") for each in (figure.mean, figure.low, figure.high))
            estimate, *ends = (-size if target > 0 else size for size in sizes)
            return _Miss(estimate, *sorted(ends))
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
    situation: Grid,
    vary: Values,
    target: Sequence[tuple[str, Any]],
    given: str | None,
    effort: Effort,
) -> Answer:
    if not vary or not target:
        raise BadInput("tune needs --vary name=values and --target outcome=number, or --goals.")
    if situation.swept:
        raise BadInput(
            f"{as_named(situation.swept[0])}: give one value here. To vary it, use --vary; to "
            "hold across a sweep, use a goals file."
        )
    varied = Grid.of(situation.base, vary, situation.deferred)
    if twice := set(varied.names) & set(situation.names):
        raise BadInput(f"{as_named(twice.pop())} is given twice: fix it or vary it, not both.")
    names, axes = situation.names | varied.names, situation.axes | varied.axes
    grid = Grid(situation.base, names, axes, varied.together)
    book = unchanged(situation.base.changed(next(situation.settings()), situation.names))
    question = Question(tuple(name for name, _ in target), given)
    targets = [_target(name, value) for name, value in target]
    extreme = next((_EXTREMES[wanted] for wanted in targets if math.isinf(wanted)), None)
    if extreme and targets[1:]:
        raise BadInput(
            f"a target of {extreme} goes alone. Weigh the outcomes in one, as in "
            f'--target "gold - 2*wounds={extreme}".'
        )
    left_out: list[str] = []
    settings = [
        _Setting(cell, distance_from_book(varied, book, cell.rule), run)
        for cell, run in _first_look(grid, question, effort, left_out)
    ]
    outcomes = list(settings[0].run.tally.histograms)
    for name in question.outcomes:
        check_is_a_number(name, outcomes)
    if len(outcomes) < len(targets):
        raise BadInput("an outcome has two targets. Give it one.")
    for name, wanted in zip(outcomes, targets, strict=True):
        if name in settings[0].run.flags and not (extreme or 0 <= wanted <= 1):
            raise BadInput(f"{name} is a chance, from 0 to 1. Write its target as 0.25 or 25%.")
        for each in settings:
            check_percentage("target", wanted, each.cell.rule.measures, each.run.tally, [name])
    judged, too_few = list[_Setting](), list[_Setting]()
    for setting in settings:
        (too_few if setting.run.is_too_few else judged).append(setting)
    if not all(setting.run.method.is_exact for setting in settings):
        # A slow rule's time is shared among the settings, as among the cells of a sweep.
        effort = replace(effort, cells=len(settings)).fitted_to(settings[0].cell.rule)
        if judged and not extreme and not given:
            nearest_yet = min(judged, key=lambda setting: setting.miss(targets).estimate)
            effort = _as_needed(effort, nearest_yet, targets)
    ranked, tied = _race(judged or too_few, targets, question, effort)
    ranked += too_few if judged else []
    best = ranked[0]
    if judged and not best.run.method.is_exact:
        # The winner's own figure flatters it, since luck helped it win.
        fresh = replace(effort.aside("confirm", effort.trials), precision=effort.precision)
        best.run = evaluate(best.cell.rule, question, fresh)
    rows = [
        {**setting.cell.values, "outcome": name}
        | {"mean": figure.mean, "low": figure.low, "high": figure.high}
        | {"target": extreme or wanted}
        | provenance(setting.run.method, setting.cell.rule.book, given)
        for setting in ranked
        for (name, figure), wanted in zip(setting.run.figures().items(), targets, strict=True)
    ]
    missed = [
        (name, wanted)
        for name, wanted in zip(outcomes, targets, strict=True)
        if not extreme and not _reaches(best.run, name, wanted)
    ]
    nearest, is_judged = described(best.cell.values, varied.names), not best.run.is_too_few
    findings = [f"The nearest setting is {nearest}."]
    if not is_judged:
        findings = ["Too few trials count to choose a setting. Raise --trials, or try --exact."]
    elif extreme:
        tried = [(setting.cell, setting.run) for setting in ranked if not setting.run.is_too_few]
        most = f"{outcomes[0]} is {'highest' if extreme == 'max' else 'lowest'}"
        findings = [f"The best setting is {nearest}, where {most}.", *edges(varied, tried, tied)]
    elif missed:
        tried = [(setting.cell, setting.run) for setting in settings if not setting.run.is_too_few]
        between = not targets[1:] and either_side(varied, tried, *missed[0])
        verdict = between or "No setting reaches the target."
        findings = [f"{verdict} The nearest is {nearest}. {advice(varied, tried, missed)}"]
    if is_judged and tied > 1:
        within = "" if best.run.method.is_exact else ", within the noise"
        findings.append(f"{tied} settings do equally well{within}. The smallest change is first.")
    if is_judged and not best.run.method.is_exact:
        findings.append("Clear losers got fewer trials. The first row was confirmed on fresh dice.")
    if judged and too_few:
        findings.append(f"Settings with too few trials to judge come last: {len(too_few):,}.")
    runs = [setting.run for setting in ranked]
    reads = {name for run in runs for name in run.tally.reads}
    on_input = notes.on_input([grid], [[setting.cell.rule] for setting in ranked], reads)
    return Answer(
        "tune",
        grid.base.rule.rule_name(),
        frame(rows),
        names=tuple(grid.names),
        swept=tuple(varied.names),
        flags=frozenset(best.run.flags),
        given=given,
        findings=tuple(findings),
        counted=fewest_counted(runs) if given else None,
        notes=(*on_input, *notes.on_runs(runs, given)),
        left_out=tuple(left_out),
        used=entries_read(best.cell.rule.book, best.run.tally.reads, but=grid.names),
        measures=grid.base.rule.measures,
        headline=grid.base.rule.headline,
        seed=effort.seed,
        passed=is_judged and not missed,
        house_file=chosen_house(varied, best.cell),
    )


def _target(outcome: str, typed: Any) -> float:
    """The most is an infinite target, and the least a negative one."""
    word = getattr(typed, "__name__", str(typed)).strip().lower()
    for target, extreme in _EXTREMES.items():
        if word in (extreme, *(extreme + end for end in ("imum", "imise", "imize"))):
            return target
    try:
        return number(f"the target of {outcome}", typed)
    except BadInput as error:
        raise BadInput(f"{error} For the most or the least, write max or min.") from None


def _slack(run: Run, outcome: str, target: float) -> float:
    if outcome in run.flags:
        # 2.9% is not near 1%: close to never or always, the slack shrinks.
        return min(TOLERANCE, max(min(target, 1 - target) / 10, TOLERANCE / 20))
    return TOLERANCE * (abs(target) or 1)


def _reaches(run: Run, outcome: str, target: float) -> bool:
    figure, slack = run.figure(outcome), _slack(run, outcome, target) + _ROUNDING
    return figure.low - slack <= target <= figure.high + slack


def _as_needed(effort: Effort, nearest: _Setting, targets: list[float]) -> Effort:
    """For a slow rule, only enough trials that each margin is a small part of its slack.

    The number is set by the first look, on other dice than those that it is spent on.
    """
    rule, run = nearest.cell.rule, nearest.run
    is_set = effort.trials_were_asked or effort.precision or isinstance(rule, SelfPlayed)
    if is_set or not run.method.trials or sampling_work(rule, effort.trials) < _SLOW:
        return effort
    excess = max(
        _MARGINS_IN_A_SLACK * figure.margin / _slack(run, outcome, target)
        for (outcome, figure), target in zip(run.figures().items(), targets, strict=True)
    )
    needed = round(min(run.method.trials * excess**2, effort.trials), -4)
    return replace(effort, trials=max(int(needed), _FEWEST_IN_FULL))


def _first_look(
    grid: Grid, question: Question, effort: Effort, left_out: list[str]
) -> list[tuple[Cell, Run]]:
    cells = grid.cells(left_out)
    # A condition may be rare, and a setting must not be lost for want of trials.
    trials = effort.trials if question.given else min(_FIRST_LOOK, effort.trials)
    runs = evaluated(cells, question, replace(effort, trials=trials, precision=None))
    return list(accepted(grid, cells, runs, left_out, "setting"))


def _race(
    settings: list[_Setting], targets: list[float], question: Question, effort: Effort
) -> tuple[list[_Setting], int]:
    """The settings, nearest first, and how many tie. Trials go only to those that could win."""
    misses = {id(setting): setting.miss(targets) for setting in settings}
    running, trials = settings, _FIRST_LOOK
    while True:
        to_beat = min(misses[id(setting)].most for setting in running)
        running = [setting for setting in running if misses[id(setting)].least <= to_beat]
        # Several that stay level are most likely equal, and more trials would not part them.
        is_crowded = len(running) > 2 and not (effort.trials_were_asked or effort.is_fitted)
        most = min(effort.trials, DEFAULT_TRIALS // _GROWTH) if is_crowded else effort.trials
        trials = min(trials * _GROWTH, most)
        unsure = [s for s in running if (s.run.method.trials or math.inf) < most]
        if len(running) == 1 or not unsure:
            break
        look = partial(evaluate, question=question, effort=effort.aside(trials, trials))
        for setting, run in zip(unsure, run_jobs(look, [s.cell.rule for s in unsure]), strict=True):
            setting.run = run
            misses[id(setting)] = setting.miss(targets)
    tied = {id(setting) for setting in running}
    ranked = sorted(
        settings, key=lambda s: (-math.inf if id(s) in tied else misses[id(s)].estimate, s.change)
    )
    return ranked, len(tied)
