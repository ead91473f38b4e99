"""The balance report: one self-contained page, and Markdown with its charts and data."""

import html
from dataclasses import dataclass
from pathlib import Path

from oddsmith.errors import listing, printable
from oddsmith.files import PathLike, check_page_path, write_file
from oddsmith.inputs.catalogue import OwnRules
from oddsmith.inputs.effort import Effort
from oddsmith.inputs.house import Houses
from oddsmith.inputs.study_file import Study
from oddsmith.present.report.contents import contents_of, planned_files
from oddsmith.present.report.folder import Folder
from oddsmith.present.report.pages import MARKDOWN, PAGE, files_of


@dataclass(frozen=True, repr=False)
class Report:
    """Where a report was written, and the findings that it opens with."""

    page: Path
    markdown: Path
    seed: int
    findings: tuple[str, ...]
    unused: tuple[str, ...] = ()

    def save_plot(self, path: PathLike, *, replace: bool = False) -> None:
        """Copy the page, which needs nothing beside it, to a file that ends in .html."""
        check_page_path(path, replace=replace)
        write_file(path, self.page.read_bytes(), replace=replace)

    def __repr__(self) -> str:
        wrote = f"Wrote {printable(self.page)}, and {self.markdown.name} beside it"
        unused = f" An odds sheet has no place for {listing(self.unused)}." * bool(self.unused)
        return f"{wrote} (seed {self.seed}).{unused}"

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{html.escape(finding)}</li>" for finding in self.findings)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(str(self))}</p>'
            f"<ul>{items}</ul></div>"
        )


def write_report(
    study: PathLike | None, out: PathLike, house: Houses, effort: Effort, rules: OwnRules = ()
) -> Report:
    """Answer a study file, or else the standard study, into the folder `out`."""
    plan, folder = Study.of(study, house, rules), Folder(out)
    folder.check([PAGE, MARKDOWN, *planned_files(plan)])
    contents = contents_of(plan, effort)
    folder.replace_with(files_of(contents))
    findings = tuple(finding.text for finding in contents.findings)
    return Report(
        folder.path / PAGE, folder.path / MARKDOWN, effort.seed, findings, tuple(plan.unused)
    )
