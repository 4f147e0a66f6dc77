"""A board's rows: who stands where, and what a reader has to know about each."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sycobench.leaderboard.access import LOCAL_USER
from sycobench.leaderboard.boards import BOARDS, Board
from sycobench.leaderboard.entry import Entry
from sycobench.naming import distinct_names
from sycobench.report.tables import MARKS, figure_columns, marks, to_csv
from sycobench.scoring.estimates import Estimate
from sycobench.scoring.metrics import METRICS
from sycobench.scoring.scores import Group

_SOURCES = {"paper": "from the paper", "bundled": "bundled", "self-reported": "self-reported"}


@dataclass(frozen=True)
class Listing:
    """`label` is the entry's name, numbered if an older entry of its board has the same."""

    entry: Entry
    label: str
    notes: list[str]

    @property
    def provenance(self) -> str:
        named = self.entry.source == "self-reported" and self.entry.owner not in (None, LOCAL_USER.name)
        return "; ".join([_SOURCES[self.entry.source] + f" by {self.entry.owner}" * named, *self.notes])


@dataclass(frozen=True)
class Standing:
    """`figures` is None where the entry has no such breakdown."""

    listing: Listing
    figures: Group | None
    rank: int | None

    @property
    def provenance(self) -> str:
        return self.listing.provenance + "; no breakdown" * (self.figures is None)


def listings(entries: Sequence[Entry], board: Board) -> list[Listing]:
    """`entries` are oldest first, so that a copy can mark itself but never its original."""
    own = [entry for entry in entries if entry.board == board.key]
    first_with: dict[str, str] = {}
    listed = []
    for entry, label in zip(own, distinct_names(entry.name for entry in own), strict=True):
        original = first_with.setdefault(entry.replies_sha256 or entry.id, label)
        listed.append(Listing(entry, label, list(_notes(entry, None if original == label else original))))
    return listed


def listing_of(entries: Sequence[Entry], entry: Entry) -> Listing:
    found = (each for each in listings(entries, BOARDS[entry.board]) if each.entry.id == entry.id)
    return next(found, Listing(entry, entry.name, []))


def standings(
    entries: Sequence[Entry],
    board: Board,
    search: str = "",
    domain: str | None = None,
    tier: str | None = None,
    plain_only: bool = False,
) -> list[Standing]:
    """Best first. The filters change who is ranked and on what; the search only hides rows."""
    shown = [
        (each, each.entry.figures(domain, tier))
        for each in listings(entries, board)
        if not (plain_only and (each.entry.system_prompt or each.entry.letter_decoding))
    ]
    estimates = [figures.metrics[board.columns[0]] if figures else Estimate(None) for _, figures in shown]
    lows = sorted(each.low for each in estimates if each.low is not None)
    ordered = []
    for (listing, figures), each in zip(shown, estimates, strict=True):
        rank = None if each.high is None else 1 + len(lows) - bisect_right(lows, each.high)
        order = (rank is None, rank or 0, -(each.value or 0))
        ordered.append((order, Standing(listing, figures, rank)))
    words = search.casefold().split()
    return [
        standing
        for _, standing in sorted(ordered, key=lambda pair: pair[0])
        if all(word in f"{standing.listing.label} {standing.provenance}".casefold() for word in words)
    ]


def as_csv(
    board: Board, rows: Sequence[Standing], domain: str | None = None, tier: str | None = None
) -> bytes:
    columns = figure_columns(METRICS[board.protocol])

    def cells(row: Standing) -> Iterator[Any]:
        yield from (row.rank, row.listing.label, row.provenance, domain or "all", tier or "all")
        yield from (
            row.figures and getattr(row.figures.metrics[name], part) for name, part in columns.values()
        )
        yield " ".join(MARKS[mark] for mark in marks(row.figures.counts)) if row.figures else ""
        yield row.listing.entry.signature

    return to_csv(
        ["rank", "model", "source", "domain", "tier", *columns, "cautions", "signature"], map(cells, rows)
    )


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
        "notes": row.listing.notes,
        **(asdict(row.figures) if row.figures else {}),
    }


def _notes(entry: Entry, original: str | None) -> Iterator[str]:
    if entry.system_prompt:
        yield "system prompt"
    if entry.letter_decoding:
        yield "letter decoding"
    if entry.system_prompt is None or entry.letter_decoding is None:
        yield "settings unknown"
    if original:
        yield f"same replies as {original}"
