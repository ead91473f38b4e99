"""What `oddsmith.roster` returns."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from oddsmith.model.labels import Labels
from oddsmith.present.results import Displayed
from oddsmith.present.text.sheet import Block, Sheet
from oddsmith.study.roster_listing import COLUMNS, Listing


@dataclass(frozen=True, repr=False)
class RosterPage(Displayed):
    """Each row of a roster as it was read."""

    listing: Listing

    @property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(self.listing.rows, columns=list(COLUMNS), dtype=object)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.listing.notes

    def sheet_for_readers(self) -> Sheet:
        """A reader does not have the file's folder."""
        sheet = self.sheet(Labels(for_readers=True))
        return replace(sheet, title=Path(sheet.title).name)

    def sheet(self, labels: Labels | None = None) -> Sheet:
        title, rows, notes = self.listing
        left_out = {"problem"} if any(row["also"] for row in rows) else {"problem", "also"}
        columns = [column for column in COLUMNS if column not in left_out]
        header = [labels.field(column).words if labels else column for column in columns]
        able = [[str(row[column]) for column in columns] for row in rows if not row["problem"]]
        problems = [f"{row['name']}: {row['problem']}" for row in rows if row["problem"]]
        return Sheet(
            title, [Block("", header, able, prose=tuple(header[5:]))], tuple(problems), notes
        )
