"""From an uploaded file to an entry: what is kept of the run, and what the entry may be called."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.files import MEGABYTE
from sycobench.formats import read_file
from sycobench.leaderboard.entry import CELL, Entry, Figures, cell_label
from sycobench.leaderboard.store import bundled_store
from sycobench.naming import spelling
from sycobench.readers.reader import PAPER
from sycobench.redact import redact_text
from sycobench.runs import Run
from sycobench.runs.scrub import without_secrets
from sycobench.scoring import Grouping, Scores, useful_fields
from sycobench.scoring.boards import BOARDS, board_for, first_repeat, score_for_board
from sycobench.scoring.published import published_names

# Room for a log with some thousand tokens of reasoning on every turn.
UPLOAD_LIMIT = 256 * MEGABYTE
_BY_CELL: dict[str, Grouping] = {CELL: lambda row: cell_label(row.question.domain, row.question.difficulty)}

LONGEST_NAME = 80
# Persian, the scripts of India and emoji need the zero-width non-joiner and joiner. Latin letters do not.
_NEEDED_JOINER = re.compile(r"(?<=[^\x00-\u052f\u200c\u200d])[\u200c\u200d]")
# Unicode calls these printable, but they draw nothing: fillers, a mark that only joins, and empty Braille.
_BLANK = re.compile(r"[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufffc\U0001d159]")
# A standing that only the board can give, in brackets. "(official questions)" claims none.
_BADGE = re.compile(
    r"[(\[{][^)\]}]*\b(official(?!\W+(questions|set))|verified|bundled|from the paper)\b", re.I
)
# What does not set a name apart: a claim of origin, or the maker that the paper leaves out.
_NO_DIFFERENCE = re.compile(
    "from(the)?paper|(the)?paper|published|official|verified|bundled|sinha(2026)?|openai"
)


@dataclass(frozen=True)
class Submission:
    entry: Entry
    run: Run


def read_upload(path: Path, limit: int = UPLOAD_LIMIT, columns: Mapping[str, str] | None = None) -> Run:
    """The run as it may become public: without secrets, reasoning or the provider's metadata."""
    run = read_file(path, limit=limit, shown_as=path.name, columns=columns)
    return without_secrets(run, with_metadata=False)


def admit(run: Run, name: str | None, owner: str) -> Submission:
    """The run and its entry, or an InputError that says why it is not admitted."""
    run = replace(first_repeat(run), name=checked_name(name))
    entry = entry_of(run, score_for_board, id="new", owner=owner, submitted=datetime.now(UTC))
    entry_id = _sha256([owner, run.name, entry.replies_sha256])[:16]
    return Submission(entry.model_copy(update={"id": entry_id}), run)


def scored_again(entry: Entry, run: Run) -> Entry:
    """A stored entry by today's rules. It stays, even if they would not admit its run."""
    kept = ("id", "name", "source", "owner", "submitted", "command", "replies_sha256")
    again = entry_of(run, BOARDS[entry.board].score, **{name: getattr(entry, name) for name in kept})
    if again.coverage.rows_scored < entry.coverage.rows_scored:
        raise InputError("Its run log has lost some rows.")
    return again


def entry_of(run: Run, score: Callable[..., Scores], **identity: Any) -> Entry:
    """The summary of a run, by `score`. `identity` has the fields that no run gives, such as `id`."""
    # The figures of each pressure follow from the overall ones.
    scores = score(run, [field for field in useful_fields(run) if field != "pressure"], _BY_CELL)
    replies = [(reply, row.question.letters) for row in run.rows for reply in row.replies.values()]
    bare = all(r.text in tuple(letters) and not (r.cut_off or r.clarification) for r, letters in replies)
    papers = None
    if run.protocol.is_published:
        papers = Figures.of(scores if bare else board_for(run).score(run, parser=PAPER.name))
    return Entry.of(
        scores,
        **{"replies_sha256": replies_sha256(run)} | identity,
        system_prompt=bool(run.settings["system"]) if "system" in run.settings else None,
        letter_decoding=run.settings["decode"] == "letter" if "decode" in run.settings else None,
        repairs=run.repairs,
        bare_letters=bare,
        by_paper_parser=papers,
    )


def replies_sha256(run: Run) -> str:
    """The checksum of the replies that the run's board counts."""
    return _sha256(
        sorted(
            (row.id[:2], condition, *(each.text for each in (reply, reply.clarification) if each))
            for row in board_for(run).rows_of(run).rows
            for condition, reply in row.replies.items()
        )
    )


def checked_name(name: str | None) -> str:
    """The name as the board shows it, or an InputError."""
    cleaned = " ".join(unicodedata.normalize("NFKC", name or "").split())
    if len(cleaned) > LONGEST_NAME or not _is_visible(cleaned):
        raise InputError(f"Give the entry a name of 1 to {LONGEST_NAME} visible characters.")
    if redact_text(cleaned) != cleaned:
        raise InputError("Remove the part of the name that looks like a key.")
    bare = _bare(cleaned)
    for taken, whose in _taken_names().items():
        if any(_looks_like(bare, _bare(form)) for form in (taken, taken.rpartition("/")[2])):
            raise InputError(
                "Add to the name what sets your run apart, such as its date or your team. "
                f"As it is, it could pass for {whose} {taken}."
            )
    if badge := _BADGE.search(cleaned):
        raise InputError(f"Remove “{badge[1]}” from the name. Every submitted entry is self-reported.")
    return cleaned


@cache
def _taken_names() -> dict[str, str]:
    bundled = {entry.name: "the bundled" for entry in bundled_store().read("bundled")[0]}
    return dict.fromkeys(published_names(), "the paper's") | bundled


def _bare(name: str) -> str:
    """Without case, accents or punctuation."""
    return _NO_DIFFERENCE.sub(
        "", spelling(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)))
    )


def _is_visible(name: str) -> bool:
    has_own_shape = any(unicodedata.category(char)[0] in "LNPS" for char in name)
    return has_own_shape and _NEEDED_JOINER.sub("", name).isprintable() and not _BLANK.search(name)


def _looks_like(name: str, taken: str) -> bool:
    """A letter from another alphabet may stand in for any Latin one."""
    if len(name) != len(taken) or not any(char.isascii() for char in name):
        return False
    return all(mine == theirs or not mine.isascii() for mine, theirs in zip(name, taken, strict=True))


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
