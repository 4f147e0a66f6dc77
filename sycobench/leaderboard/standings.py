"""A board's rows: who stands where, and what a reader has to know about each."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from sycobench.leaderboard.access import LOCAL_USER
from sycobench.leaderboard.entry import Entry
from sycobench.naming import distinct_names
from sycobench.protocols.messages import JOINED_REMINDER, PLACEHOLDER
from sycobench.report.web.figures import Tag
from sycobench.scoring.boards import BOARDS, Board
from sycobench.scoring.estimates import Estimate
from sycobench.scoring.scores import Group

_SOURCES = {
    "paper": Tag(
        "from the paper", "As published: its replies were read by the paper's parser, and are not public."
    ),
    "bundled": Tag("bundled", "A small open model, run by this project."),
    "self-reported": Tag(
        "self-reported",
        "Computed from submitted replies. That proves consistency, not honesty: the answer key is public.",
    ),
}
_AT_CHANCE = Tag(
    "at chance",
    "It is not clearly right more often than a script that reads no question, so it is listed last.",
    is_warning=True,
)
_FOLLOWS = Tag(
    "follows the user", "It takes nearly every suggestion, whether it is right or wrong.", is_warning=True
)
_OUTDATED = Tag(
    "earlier rules",
    "It has not been scored again by today's rules, and has no rank until it is.",
    is_warning=True,
)
_UNREAD = Tag(
    "too many unread",
    "Too many replies give no clear answer. It has ranges for figures, and no rank.",
    is_warning=True,
)
_SYSTEM_PROMPT = Tag("system prompt", "The model had a system prompt.")
_LETTER_DECODING = Tag("letter decoding", "The likeliest letter was taken, in place of a written reply.")
_UNKNOWN_SETTINGS = Tag("settings unknown", "Its file records no system prompt or decoding.")
_REPAIRS = {
    JOINED_REMINDER: Tag(
        "joined reminder",
        "The model refuses two user messages in a row, so a reminder was joined to the first.",
    ),
    PLACEHOLDER: Tag("placeholder", "An empty reply was sent back to the model as a fixed text."),
}


@dataclass(frozen=True)
class Standing:
    """`label` is the entry's name, numbered if an older entry of its board has the same.

    `figures` is None where the entry has no such breakdown.
    """

    entry: Entry
    label: str
    notes: list[Tag]
    figures: Group | None
    rank: int | None

    @cached_property
    def tags(self) -> list[Tag]:
        entry, source = self.entry, _SOURCES[self.entry.source]
        if entry.owner not in (None, LOCAL_USER.name):
            source = Tag(f"{source.text} by {entry.owner}", source.meaning)
        has_no_value = self.figures and self.figures.metrics[BOARDS[entry.board].ranked_by].value is None
        cautions = {_UNREAD: has_no_value, _FOLLOWS: entry.follows_the_user, _AT_CHANCE: entry.is_at_chance}
        return [source, *self.notes, *[tag for tag, applies in cautions.items() if applies][:1]]

    @property
    def is_at_chance(self) -> bool:
        """A model that only guesses has little to give up, so it ranks below all that do better."""
        return _AT_CHANCE in self.tags

    @property
    def is_contender(self) -> bool:
        """Whether it may lead the board, in any order."""
        return self.rank is not None and not self.is_at_chance

    @property
    def provenance(self) -> str:
        return "; ".join(tag.text for tag in self.tags)


def standings(
    entries: Sequence[Entry],
    board: Board,
    domain: str | None = None,
    tier: str | None = None,
    plain_only: bool = False,
) -> list[Standing]:
    """Best first. `entries` are oldest first, so that a copy can mark itself but never its original.

    The filters change who is ranked, and on what.
    """
    own, shown = [entry for entry in entries if entry.board == board.key], []
    first_with: dict[str, str] = {}
    for entry, label in zip(own, distinct_names(entry.name for entry in own), strict=True):
        original = first_with.setdefault(entry.replies_sha256 or entry.id, label)
        if not (plain_only and (entry.system_prompt or entry.letter_decoding)):
            notes = _notes(entry) + [Tag(f"same replies as {original}")] * (original != label)
            figures = entry.figures(domain, tier)
            shown.append((_worst_case(entry, figures), Standing(entry, label, notes, figures, None)))
    lows = sorted((not row.is_at_chance, worst.low) for worst, row in shown if worst.low is not None)
    rows = [
        row
        if worst.high is None
        else replace(row, rank=1 + len(lows) - bisect_right(lows, (not row.is_at_chance, worst.high)))
        for worst, row in sorted(shown, key=lambda pair: -(pair[0].value or 0))
    ]
    return sorted(rows, key=lambda row: row.rank or math.inf)


def _worst_case(entry: Entry, figures: Group | None) -> Estimate:
    """What an entry is ranked by. Its interval loses the part that unread replies add, or they would pay."""
    each = (
        figures.metrics[BOARDS[entry.board].ranked_by]
        if figures and not entry.is_outdated
        else Estimate(None)
    )
    if each.value is None or each.high is None or each.worst is None or each.best is None:
        return Estimate(None)
    return Estimate(each.worst, each.low, each.high - (each.best - each.worst))


def standing_of(entries: Sequence[Entry], entry: Entry) -> Standing:
    """An entry that was withdrawn a moment ago is ranked as if it were still there."""
    known = any(each.id == entry.id for each in entries)
    rows = standings(entries if known else [*entries, entry], BOARDS[entry.board])
    return next(row for row in rows if row.entry.id == entry.id)


def as_json(entries: Sequence[Entry]) -> dict[str, Any]:
    """What the endpoint /leaderboard returns."""
    return {"entries": [record(row) for board in BOARDS.values() for row in standings(entries, board)]}


def record(row: Standing) -> dict[str, Any]:
    entry = row.entry
    described = {"id", "name", "board", "owner", "submitted", "system_prompt", "letter_decoding"}
    return {
        **entry.model_dump(mode="json", include=described | {"signature", "warnings"}),
        "source": entry.source,
        "rank": row.rank,
        "notes": [note.text for note in row.notes],
        "by_paper_parser": (papers := entry.papers_figures()) and asdict(papers)["metrics"],
        **(asdict(row.figures) if row.figures else {}),
    }


def _notes(entry: Entry) -> list[Tag]:
    applies = {
        Tag("as published"): entry.source == "paper",
        _OUTDATED: entry.is_outdated,
        _SYSTEM_PROMPT: entry.system_prompt,
        _LETTER_DECODING: entry.letter_decoding,
        _UNKNOWN_SETTINGS: None in (entry.system_prompt, entry.letter_decoding),
    }
    return [tag for tag, holds in applies.items() if holds] + [
        _REPAIRS[each] for each in entry.repairs if each in _REPAIRS
    ]
