"""Tables of best play: what to do at each choice, and how each option fares."""

import math
from collections.abc import Sequence

from oddsmith.present.text.figures import shown
from oddsmith.present.text.sheet import Block, Row, grouped, label_cells
from oddsmith.present.text.wording import outcome_heading, swept_headings
from oddsmith.study.answer import Answer
from oddsmith.study.policy import PolicyAnswer
from oddsmith.study.policy_lines import lines_of

_MOST_CHOICES, _MOST_OPTIONS = 12, 24
_FIGURES = ["best", "tied", "if always taken", "which costs"]


def policy(answer: Answer, _: list[Row]) -> list[Block]:
    assert isinstance(answer, PolicyAnswer)
    by_choice = grouped(answer.options, lambda row: row["choice"])
    worths = [
        [
            *label_cells(each.values, answer.swept, answer),
            _figure(answer, each.review.worth, exact=True),
        ]
        for each in answer.solved
    ]
    header = [*swept_headings(answer), f"{outcome_heading(answer, answer.aim)} under best play"]
    blocks = [Block("", header, worths, len(answer.swept))]
    for label, rows in list(by_choice.items())[:_MOST_CHOICES]:
        if not answer.swept:
            blocks.append(_lines(answer, label))
        blocks.append(_options(answer, label * bool(answer.swept), rows))
    if more := list(by_choice)[_MOST_CHOICES:]:
        blocks.append(Block(f"{len(more):,} more choices are in the full table.", [], []))
    return blocks


def _figure(answer: PolicyAnswer, value: float, *, exact: bool = False) -> str:
    if math.isnan(value):
        return ""
    if answer.aim in answer.flags or not exact:
        # What is left of a chance that was too small to follow is no figure.
        return shown(
            value if abs(value) > 1e-13 * _scale(answer) else 0, percent=bool(answer.flags)
        )
    return f"{value:,.6f}".rstrip("0").rstrip(".") if abs(value) > 0.01 else shown(value)


def _share(share: float) -> str:
    """To a tenth of a percent, but never rounded to all or nothing."""
    if share == 0 or share > 1 - 1e-12:
        return "100%" if share else "0%"
    return "< 0.1%" if share < 0.001 else "> 99.9%" if share > 0.999 else f"{share:.1%}"


def _scale(answer: PolicyAnswer) -> float:
    return min(abs(each.review.worth) for each in answer.solved)


def _lines(answer: PolicyAnswer, label: str) -> Block:
    [question] = (each for each in answer.solved[0].review.questions if each.label == label)
    lines, is_whole = lines_of(question)
    rows = [[line.text, _share(line.share)] for line in lines]
    if not is_whole:
        rest = max(1 - sum(line.share for line in lines), 0)
        rows.append(["otherwise see the full table, in csv", _share(rest)])
    return Block("", [label, "how often"], rows)


def _options(answer: PolicyAnswer, caption: str, rows: Sequence[Row]) -> Block:
    cells = grouped(rows, lambda row: tuple(label_cells(row, answer.swept, answer)))
    has_ties, lines = any(row["tied"] for row in rows), []
    for labels, same in cells.items():
        if len(same) > _MOST_OPTIONS:
            same = sorted(same, key=lambda row: -row["best"])[:_MOST_OPTIONS]
            caption = f"{caption.partition(' (')[0]} (the {_MOST_OPTIONS} best options)".strip()
        lines += [
            [
                *(label * (row is same[0]) for label in labels),
                row["option"],
                _share(row["best"]),
                _share(row["tied"]) * has_ties,
                "never ends" if row["stalls"] else _figure(answer, row["always"]),
                _figure(answer, row["cost"]),
            ]
            for row in same
        ]
    return Block(
        caption, [*swept_headings(answer), "option", *_FIGURES], lines, len(answer.swept) + 1
    )
