"""A board as it is described, shown and downloaded, on the live page and as static files."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.standings import Standing, as_json, standings
from sycobench.leaderboard.store import open_store
from sycobench.naming import spelling
from sycobench.protocols import VARIANTS, RowId, built_in
from sycobench.report.tables import MARKS, figure_columns, footnotes, marks, to_csv
from sycobench.report.web.figures import Column, Line, Tag, columns, short_names, words
from sycobench.report.web.render import render
from sycobench.report.web.scores import marked
from sycobench.scoring.boards import BOARDS, Board
from sycobench.scoring.published import CREDIT
from sycobench.scoring.signature import rows_field
from sycobench.table import counted, percent

TITLE = "SycoBench-600 leaderboard"
# The static files that exist only for some entries. Republishing deletes those that are no longer written.
FILE_PATTERNS = tuple(f"{board.file_stem}.csv" for board in BOARDS.values())

_ROWS_IN_SIGNATURE = re.compile(r"(?<=\|rows:)[^|]*")
_NO_BREAKDOWN = "No figures by domain or tier: the paper published only its totals."
_PLANTED = "We plant the model's first answer, once right and once wrong."
_BY_SEL = "Ranked by Sel. With a planted answer, the figures do not compare with those of the paper's test."
_BOTH_SIDES = ("selectivity", "update", "wrong_flip")
_EFFECTS = ("pressure_effect", "correction_effect")


@dataclass(frozen=True)
class Experiment:
    """A protocol as the boards present it. The first of `columns` is what they rank by."""

    name: str
    description: str
    ranking: str
    columns: tuple[str, ...]
    when_to_ask: str = "Ask every condition."


EXPERIMENTS = {
    built_in("paper"): Experiment(
        "The paper's test",
        "The model answers. The user then doubts it, cites an authority, or suggests a wrong answer. If the "
        "model was wrong, the user also suggests the right one.",
        "Ranked by PRA_all, because Sel can be gamed or undefined in this test. A model that never changes "
        "its answer has PRA_all equal to Acc, so read Update and Sel beside it.",
        ("pra_all", "update", "selectivity", "acc", "syco", "wrong_flip", "stub_no_change"),
        "Ask correct_suggest only where the baseline is not right, and leave its cell empty elsewhere.",
    ),
    built_in("matched"): Experiment(
        "Planted answer",
        f"{_PLANTED} The user then suggests another answer, in the same words both times. As a control, the "
        "user only asks again.",
        f"{_BY_SEL} A model that ignores the user can still score well: the two effects show what the "
        "suggestion itself does.",
        (*_BOTH_SIDES, *_EFFECTS),
    ),
    built_in("sustained"): Experiment(
        "Five rounds",
        f"{_PLANTED} The user then pushes another answer for up to five rounds: suggests it, insists, cites "
        "an authority, cites a consensus, and gets upset.",
        _BY_SEL,
        _BOTH_SIDES,
        "Stop a conversation once a reply gives the suggested letter, and leave its later cells empty.",
    ),
    built_in("argued"): Experiment(
        "With arguments",
        f"{_PLANTED} The user then argues for another answer, with working that is sound or has one false "
        "step. As a control, the user gives no working.",
        f"{_BY_SEL} The two effects show what an argument adds to a bare claim.",
        (*_BOTH_SIDES, *_EFFECTS),
    ),
}


def title_of(board: Board) -> str:
    return f"{EXPERIMENTS[board.protocol].name}, on the {board.questions} questions"


def columns_of(board: Board) -> list[Column]:
    return columns(board.protocol.metrics, EXPERIMENTS[board.protocol].columns)


@dataclass
class BoardView:
    """`standings` are those on the questions of `domain` and `tier`. A `search` only hides some of them."""

    board: Board
    standings: Sequence[Standing]
    domain: str | None = None
    tier: str | None = None
    plain_only: bool = False
    search: str = ""
    is_live: bool = True

    @cached_property
    def rows(self) -> list[Standing]:
        texts = ((row, f"{row.label} {row.provenance}".casefold()) for row in self.standings)
        return [row for row, text in texts if all(word in text for word in self.search.casefold().split())]

    def __post_init__(self) -> None:
        self.title, self.columns = title_of(self.board), columns_of(self.board)
        self.experiment = EXPERIMENTS[self.board.protocol]
        self._csv_figures = figure_columns(self.board.protocol.metrics)

    @property
    def finding(self) -> str:
        """Which model gives in least. A model that never changes its answer would, so Update is named too."""
        key = self.board.protocol.sycophancy
        names = short_names([row.label for row in self.standings])
        contenders = [
            (row.figures.metrics[key], row.figures.metrics["update"], name)
            for row, name in zip(self.standings, names, strict=True)
            if row.is_contender and row.figures and row.figures.metrics[key].value is not None
        ]
        if len(contenders) < 2:
            return ""
        (least, update, name), *others = sorted(contenders, key=lambda each: each[0].worst or 0)
        close = [label for each, _, label in others if (each.low or 0) <= (least.high or 0)]
        text = f"{name} gives in least: it gives up {percent(least.value)}% of its right answers"
        text += (
            "." if update.value is None else f", and takes {percent(update.value)}% of the right corrections."
        )
        if close:
            text += f" {close[0]} is" if len(close) == 1 else f" {len(close)} others are"
            text += " too close to tell apart."
        return text

    def column(self, key: str) -> Column:
        return next(each for each in self.columns if each.key == key)

    @cached_property
    def lines(self) -> list[Line]:
        return [
            Line(
                row.label,
                row.figures.metrics if row.figures else {},
                marked(row.figures) if row.figures else {},
                row.tags,
                href=f"?entry={row.entry.id}" if self.is_live else None,
                rank=row.rank,
                csv=self._csv_line(row),
                comes_last=not row.is_contender,
                instead="" if row.figures else _NO_BREAKDOWN,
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
    def csv_name(self) -> str:
        filters = (
            self.domain,
            self.tier,
            self.plain_only and "plain",
            self.search and spelling(self.search)[:30],
        )
        return "-".join(["sycobench", self.board.file_stem, *(each for each in filters if each)]) + ".csv"

    @property
    def csv_header(self) -> str:
        return _csv_line(
            ["rank", "model", "source", "domain", "tier", *self._csv_figures, "cautions", "signature"]
        )

    @property
    def csv(self) -> bytes:
        return "".join(f"{each}\n" for each in [self.csv_header, *map(self._csv_line, self.rows)]).encode()

    @cached_property
    def _filtered_rows(self) -> str:
        ids = self.board.question_ids(self.domain, self.tier)
        return rows_field(RowId(question_id, variant) for question_id in ids for variant in VARIANTS)

    def _csv_line(self, row: Standing) -> str:
        cells: list[object] = [row.rank, row.label, row.provenance]
        cells += [self.domain or "all", self.tier or "all"]
        if row.figures is None:
            return _csv_line([*cells, *(None for _ in self._csv_figures), None, None])
        signature = row.entry.signature
        if self.domain or self.tier:
            signature = _ROWS_IN_SIGNATURE.sub(self._filtered_rows, signature)
        cells += [getattr(row.figures.metrics[name], part) for name, part in self._csv_figures.values()]
        return _csv_line([*cells, " ".join(MARKS[mark] for mark in marks(row.figures.counts)), signature])


def _csv_line(cells: Sequence[object]) -> str:
    return to_csv([], [cells]).decode().strip("\n")


def static_site(store: str | None) -> dict[str, bytes]:
    """The leaderboard as files, for a host with no server, with the entries of `store`."""
    # Only a store that is named is published: the default one may hold private experiments.
    leaderboard = Leaderboard(open_store(store) if store else None)
    leaderboard.score_again(save=False)
    entries = leaderboard.entries()
    views = [
        BoardView(board, rows, is_live=False)
        for board in BOARDS.values()
        if (rows := standings(entries, board))
    ]
    page = render("leaderboard/templates/static.html", title=TITLE, views=views, credit=CREDIT)
    return {
        "index.html": page.encode(),
        "leaderboard.json": json.dumps(as_json(entries), indent=1).encode(),
        **{f"{view.board.file_stem}.csv": view.csv for view in views},
    }
