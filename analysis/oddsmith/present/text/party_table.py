"""Outcomes such as `red.Aldo.out` and `red.Aldo.hit_points`, as a line for each name."""

from oddsmith.present.text.sheet import Block, Row, figure_cells, grouped
from oddsmith.present.text.wording import labels_of
from oddsmith.study.answer import Answer

_IN_WORDS = {"out": "chance of being out", "hit_points": "hit points left"}


def apart(answer: Answer, rows: list[Row]) -> tuple[list[Row], list[Block]]:
    """The other rows, and a table for each side. It takes one situation with all its outcomes."""
    named = [row for row in rows if _is_by_name(answer, row["outcome"])]
    is_whole = {row["outcome"] for row in rows} >= answer.measures.keys()
    if answer.kind != "run" or answer.swept or not (named and answer.measures and is_whole):
        return rows, []
    blocks = []
    for side, same in grouped(named, lambda row: row["outcome"].partition(".")[0]).items():
        by_name = grouped(same, lambda row: row["outcome"].partition(".")[2].rpartition(".")[0])
        parts = [row["outcome"].rpartition(".")[2] for row in next(iter(by_name.values()))]
        parts = [_IN_WORDS[part] for part in parts] if labels_of(answer).for_readers else parts
        header = [side, *(title for part in parts for title in (part, "95% interval"))]
        lines = [
            [name, *(cell for row in own for cell in figure_cells(answer, row))]
            for name, own in by_name.items()
        ]
        blocks.append(Block("", header, lines))
    return [row for row in rows if not _is_by_name(answer, row["outcome"])], blocks


def without_repeats(rows: list[Row]) -> list[Row]:
    """Without `watched_is_out`, where the one who is watched has a row by name."""
    by_name = {row["mean"] for row in rows if row["outcome"].endswith(".out")}
    return [row for row in rows if row["outcome"] != "watched_is_out" or row["mean"] not in by_name]


def _is_by_name(answer: Answer, outcome: str) -> bool:
    return (
        outcome not in answer.measures
        and outcome.count(".") > 1
        and outcome.endswith((".out", ".hit_points"))
    )
