"""Answering a question of a study, by the command that it stands for."""

from oddsmith.inputs.effort import Effort
from oddsmith.inputs.questions import Posed
from oddsmith.study.answer import Answer
from oddsmith.study.compare import compare
from oddsmith.study.run import run
from oddsmith.study.what_matters import readings, sensitivity


def answer_to(posed: Posed, effort: Effort) -> Answer:
    effort = posed.effort(effort)
    return _answered(posed, effort).as_asked(posed.grid, posed.options(effort))


def _answered(posed: Posed, effort: Effort) -> Answer:
    inquiry, options, asked = posed.inquiry, posed.inquiry.options, (posed.question, effort)
    if inquiry.is_comparison:
        return compare(posed.grid, inquiry.change, posed.against, *asked, posed.rival)
    if inquiry.show == "readings":
        return readings(posed.grid, *asked)
    if inquiry.show == "sensitivity":
        return sensitivity(posed.grid, *asked, with_situation=options.get("with_situation", False))
    return run(posed.grid, *asked, options.get("distribution"))
