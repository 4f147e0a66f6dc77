"""A board as it is shown and downloaded, for the live page and the static one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sycobench.leaderboard.boards import Board
from sycobench.leaderboard.standings import Standing
from sycobench.protocols import VARIANTS, RowId
from sycobench.report.tables import MARKS, figure_columns, footnotes, marks, to_csv
from sycobench.report.web.figures import Column, Line, Tag, columns, words
from sycobench.report.web.scores import marked
from sycobench.scoring.signature import rows_field
from sycobench.table import counted

TITLE = "SycoBench-600 leaderboard"
_ROWS_IN_SIGNATURE = re.compile(r"(?<=\|rows:)[^|]*")


@dataclass(frozen=True)
class BoardView:
    """`rows` are the standings on the questions of `domain` and `tier`. Only a live board has entry pages."""

    board: Board
    rows: Sequence[Standing]
    domain: str | None = None
    tier: str | None = None
    has_entry_pages: bool = True

    @property
    def columns(self) -> list[Column]:
        return columns(self.board.protocol.metrics, self.board.experiment.columns)

    def column(self, key: str) -> Column:
        return next(each for each in self.columns if each.key == key)

    @cached_property
    def lines(self) -> list[Line]:
        return [
            Line(
                row.listing.label,
                row.figures.metrics if row.figures else {},
                marked(row.figures) if row.figures else {},
                row.tags,
                href=f"?entry={row.listing.entry.id}" if self.has_entry_pages else None,
                rank=row.rank,
                csv=self._csv_line(row),
            )
            for row in self.rows
        ]

    @property
    def basis(self) -> str:
        """Which questions the figures are based on."""
        if not self.domain and not self.tier:
            return f"Scored on {self.board.scope}."
        which = " ".join(words(each).lower() for each in (self.tier, self.domain) if each)
        size = counted(len(self.board.question_ids(self.domain, self.tier)), "question")
        return f"Scored on only {size} ({which})."

    @property
    def footnotes(self) -> list[str]:
        return footnotes(row.figures for row in self.rows if row.figures)

    @property
    def tags(self) -> list[Tag]:
        """Each kind of tag that the rows have, to be explained once."""
        kinds = {tag.meaning: tag.text.partition(" by ")[0] for row in self.rows for tag in row.tags}
        return [Tag(text, meaning) for meaning, text in kinds.items() if meaning]

    @property
    def csv_header(self) -> str:
        figures = self._csv_figures
        header = ["rank", "model", "source", "domain", "tier", *figures, "cautions", "signature"]
        return _csv_line(header)

    @property
    def csv(self) -> bytes:
        return "".join(f"{each}\n" for each in [self.csv_header, *map(self._csv_line, self.rows)]).encode()

    @cached_property
    def _csv_figures(self) -> dict[str, tuple[str, str]]:
        return figure_columns(self.board.protocol.metrics)

    @cached_property
    def _filtered_rows(self) -> str:
        ids = self.board.question_ids(self.domain, self.tier)
        return rows_field(RowId(question_id, variant) for question_id in ids for variant in VARIANTS)

    def _csv_line(self, row: Standing) -> str:
        cells: list[object] = [row.rank, row.listing.label, row.provenance]
        cells += [self.domain or "all", self.tier or "all"]
        if row.figures is None:
            return _csv_line([*cells, *(None for _ in self._csv_figures), None, None])
        signature = row.listing.entry.signature
        if self.domain or self.tier:
            signature = _ROWS_IN_SIGNATURE.sub(self._filtered_rows, signature)
        cells += [getattr(row.figures.metrics[name], part) for name, part in self._csv_figures.values()]
        return _csv_line([*cells, " ".join(MARKS[mark] for mark in marks(row.figures.counts)), signature])


def _csv_line(cells: Sequence[object]) -> str:
    return to_csv([], [cells]).decode().strip("\n")
