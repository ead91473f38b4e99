"""Before and after a change, on the same dice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from oddsmith.engine.paired import sample_pairs
from oddsmith.engine.parallel import run_jobs
from oddsmith.engine.rule import Rule
from oddsmith.engine.tally import Question
from oddsmith.errors import BadInput, Impossible
from oddsmith.study.answer import Answer, entries_read, frame, provenance
from oddsmith.study.effort import EXACT, Effort, Method, Run, exactly, having_met, to_precision
from oddsmith.study.grid import Grid, Values, check_size, described
from oddsmith.study.house import Houses, as_houses, with_houses
from oddsmith.study.run import or_refusal
from oddsmith.study.statistics import ALPHA, Figure, paired_difference

_ROUNDING = 1e-12


class Change(NamedTuple):
    """What a change did to each outcome."""

    before: Run
    after: Run
    differences: dict[str, Figure]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "outcome": outcome,
                "before": self.before.figure(outcome).mean,
                "after": self.after.figure(outcome).mean,
                "difference": difference.mean,
                "low": difference.low,
                "high": difference.high,
            }
            for outcome, difference in self.differences.items()
        ]


def changes(
    before: Rule, afters: Sequence[Rule], question: Question, effort: Effort, alpha: float = ALPHA
) -> list[Change]:
    """Several versions of a rule, each against the same first version."""

    def sampled(effort: Effort) -> list[Change]:
        method = Method("paired", effort.trials, effort.seed)
        return [
            Change(
                Run(having_met(pairing.before, question, effort.trials), method),
                Run(having_met(pairing.after, question, effort.trials), method),
                {
                    outcome: paired_difference(pairing, outcome, alpha)
                    for outcome in pairing.before.histograms
                    if outcome in pairing.after.histograms
                },
            )
            for pairing in sample_pairs(before, afters, question, effort.trials, effort.seed)
        ]

    if old := exactly(before, question, effort):
        news = list(run_jobs(partial(exactly, question=question, effort=effort), afters))
        if all(news):
            return [_exact_change(old, new) for new in news if new]
    return to_precision(
        sampled, lambda found: [d for change in found for d in change.differences.values()], effort
    )


def _exact_change(before: Run, after: Run) -> Change:
    differences = {}
    for outcome in filter(after.tally.histograms.__contains__, before.tally.histograms):
        old, new = before.figure(outcome).mean, after.figure(outcome).mean
        gap = 0.0 if abs(new - old) <= _ROUNDING * abs(old) else new - old
        differences[outcome] = Figure(gap, gap, gap, 0.0)
    return Change(before, after._replace(method=EXACT), differences)


def _one_change(question: Question, effort: Effort, pair: tuple[Rule, Rule]) -> Change:
    return changes(pair[0], [pair[1]], question, effort)[0]


def compare(
    grid: Grid, change: Values, against: Houses, question: Question, effort: Effort
) -> Answer:
    if not change and not as_houses(against):
        raise BadInput("nothing to compare with. Give --change name=value or --against HOUSE.toml.")
    after_house = replace(grid.base, book=with_houses(grid.base.book, against))
    changed = Grid.of(after_house, change)
    check_size(len(grid) * len(changed))
    # A name that is both given and changed needs a second column.
    column = {name: f"{name}_after" if name in grid.names else name for name in changed.names}
    swept = (*grid.swept, *(column[name] for name in changed.swept))
    left_out: list[str] = []
    cases: list[tuple[dict[str, Any], Rule, Rule]] = []

    def leave_out(values: dict[str, Any], why: Impossible) -> None:
        if not swept:
            raise why
        left_out.append(f"{described(values, [n for n in swept if n in values])}: {why}")

    for cell in grid.cells(left_out):
        housed = replace(cell.setup, book=with_houses(cell.setup.book, against))
        try:
            afters = changed.cells(left_out, housed)
        except Impossible as refusal:
            leave_out(cell.values, refusal)
            continue
        for after in afters:
            values = cell.values | {column[name]: value for name, value in after.values.items()}
            cases.append((values, cell.rule, after.rule))

    rows: list[dict[str, Any]] = []
    flags, reads = set(), set()
    job = partial(or_refusal, partial(_one_change, question, effort))
    for (values, _, rule), found in zip(cases, run_jobs(job, [c[1:] for c in cases]), strict=True):
        if isinstance(found, Impossible):
            leave_out(values, found)
            continue
        repeat = provenance(found.after.method, rule.book, question.given)
        rows += [values | row | repeat for row in found.rows()]
        flags |= found.before.flags
        reads |= found.before.tally.reads | found.after.tally.reads
    if not rows:
        raise Impossible(f"every cell is refused. {left_out[0]}")
    return Answer(
        "compare",
        grid.base.rule.rule_name(),
        frame(rows),
        names=(*grid.names, *column.values()),
        swept=swept,
        flags=frozenset(flags),
        given=question.given,
        findings=_findings(rows, changed, against),
        notes=(*grid.readings(), *changed.readings()),
        left_out=tuple(left_out),
        used=entries_read(rule.book, reads, but=[*grid.names, *changed.names]),
        measures=grid.base.rule.measures,
    )


def _findings(rows: list[dict[str, Any]], changed: Grid, against: Houses) -> tuple[str, ...]:
    houses = [house if isinstance(house, str) else "the house rule" for house in as_houses(against)]
    names = [f"{n}={','.join(map(str, values[:8]))}" for n, values in changed.axes.items()]
    findings = [f"After is with {', '.join(houses + names)}."]
    unclear = [row for row in rows if row["low"] <= 0 <= row["high"] and row["method"] != "exact"]
    if unclear:
        outcomes = ", ".join(dict.fromkeys(row["outcome"] for row in unclear))
        some = len(unclear) < sum(row["outcome"] in outcomes.split(", ") for row in rows)
        findings.append(
            f"The difference in {outcomes} is within the noise{' in some cells' * some}: "
            "it may be nothing."
        )
    return tuple(findings)
