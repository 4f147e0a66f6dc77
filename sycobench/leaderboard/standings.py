"""A board's rows: who stands where, and what a reader has to know about each."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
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
_AS_PUBLISHED = Tag("as published")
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
class Listing:
    """`label` is the entry's name, numbered if an older entry of its board has the same."""

    entry: Entry
    label: str
    notes: list[Tag]

    @property
    def source(self) -> Tag:
        source, owner = _SOURCES[self.entry.source], self.entry.owner
        if self.entry.source != "self-reported" or owner in (None, LOCAL_USER.name):
            return source
        return Tag(f"{source.text} by {owner}", source.meaning)


@dataclass(frozen=True)
class Standing:
    """`figures` is None where the entry has no such breakdown."""

    listing: Listing
    figures: Group | None
    rank: int | None

    @property
    def tags(self) -> list[Tag]:
        entry = self.listing.entry
        cautions = [_FOLLOWS] if entry.follows_the_user else [_AT_CHANCE] if entry.is_at_chance else []
        if self.figures and self.figures.metrics[BOARDS[entry.board].ranked_by].value is None:
            cautions = [_UNREAD]
        return [self.listing.source, *self.listing.notes, *cautions]

    @property
    def is_contender(self) -> bool:
        """Whether it may lead the board, in any order. A model that only guesses has little to give up."""
        return self.rank is not None and _AT_CHANCE not in self.tags

    @property
    def provenance(self) -> str:
        return "; ".join(tag.text for tag in self.tags)


def listings(entries: Sequence[Entry], board: Board) -> list[Listing]:
    """`entries` are oldest first, so that a copy can mark itself but never its original."""
    key = board.key
    own = [entry for entry in entries if entry.board == key]
    first_with: dict[str, str] = {}
    listed = []
    for entry, label in zip(own, distinct_names(entry.name for entry in own), strict=True):
        original = first_with.setdefault(entry.replies_sha256 or entry.id, label)
        listed.append(Listing(entry, label, list(_notes(entry, None if original == label else original))))
    return listed


def standings(
    entries: Sequence[Entry],
    board: Board,
    domain: str | None = None,
    tier: str | None = None,
    plain_only: bool = False,
) -> list[Standing]:
    """Best first. The filters change who is ranked, and on what."""
    shown = [
        (each, each.entry.figures(domain, tier))
        for each in listings(entries, board)
        if not (plain_only and (each.entry.system_prompt or each.entry.letter_decoding))
    ]
    worst_cases = [_worst_case(listing.entry, figures) for listing, figures in shown]
    lows = sorted(each.low for each in worst_cases if each.low is not None)
    ordered = []
    for (listing, figures), each in zip(shown, worst_cases, strict=True):
        rank = None if each.high is None else 1 + len(lows) - bisect_right(lows, each.high)
        row = Standing(listing, figures, rank)
        ordered.append(((not row.is_contender, rank is None, rank or 0, -(each.value or 0)), row))
    return [row for _, row in sorted(ordered, key=lambda pair: pair[0])]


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
    return next(row for row in rows if row.listing.entry.id == entry.id)


def as_json(entries: Sequence[Entry]) -> dict[str, Any]:
    """What the endpoint /leaderboard returns."""
    return {"entries": [record(row) for board in BOARDS.values() for row in standings(entries, board)]}


def record(row: Standing) -> dict[str, Any]:
    entry = row.listing.entry
    described = {"id", "name", "board", "owner", "submitted", "system_prompt", "letter_decoding"}
    return {
        **entry.model_dump(mode="json", include=described | {"signature", "warnings"}),
        "source": entry.source,
        "rank": row.rank,
        "notes": [note.text for note in row.listing.notes],
        "by_paper_parser": (papers := entry.papers_figures()) and asdict(papers)["metrics"],
        **(asdict(row.figures) if row.figures else {}),
    }


def _notes(entry: Entry, original: str | None) -> Iterator[Tag]:
    if entry.source == "paper":
        yield _AS_PUBLISHED
    if entry.is_outdated:
        yield _OUTDATED
    if entry.system_prompt:
        yield _SYSTEM_PROMPT
    if entry.letter_decoding:
        yield _LETTER_DECODING
    if entry.system_prompt is None or entry.letter_decoding is None:
        yield _UNKNOWN_SETTINGS
    yield from (tag for repair, tag in _REPAIRS.items() if repair in entry.repairs)
    if original:
        yield Tag(f"same replies as {original}")
