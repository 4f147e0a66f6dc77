"""The rules for getting onto a board. The server and `sycobench submit --check` apply the same ones."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from sycobench.errors import InputError, bullet_list
from sycobench.files import MEGABYTE
from sycobench.leaderboard.boards import BOARDS, Board
from sycobench.leaderboard.entry import CELL, Entry, cell_label
from sycobench.leaderboard.names import checked_name
from sycobench.protocol import VARIANTS
from sycobench.questions.official import DownloadError, in_paper
from sycobench.runs import read_file
from sycobench.runs.run import Run
from sycobench.runs.scrub import without_secrets
from sycobench.scoring import FIELDS, Grouping, score_run
from sycobench.scoring.scores import Scores

UPLOAD_LIMIT = 128 * MEGABYTE
_GROUPINGS: dict[str, Grouping] = {
    **FIELDS,
    CELL: lambda row: cell_label(row.script.question.domain, row.script.question.difficulty),
}


@dataclass(frozen=True)
class Submission:
    entry: Entry
    run: Run


def read_upload(path: Path) -> Run:
    try:
        run = read_file(path, limit=UPLOAD_LIMIT, shown_as=path.name)
    except DownloadError as error:
        raise InputError(
            f"A run on the official questions has to wait until they can be downloaded here. {error}"
        ) from None
    return without_secrets(run, with_metadata=False)


def admit(run: Run, name: str | None, owner: str) -> Submission:
    run = replace(run, name=checked_name(name))
    scores = score_for_board(run, _GROUPINGS)
    replies = sorted((row.key, c, turn.text) for row in _ranked(run).rows for c, turn in row.turns.items())
    replies_sha256 = _sha256(replies)
    entry = Entry.of(
        scores,
        id=_sha256([owner, run.name, replies_sha256])[:16],
        name=run.name,
        owner=owner,
        submitted=datetime.now(UTC),
        replies_sha256=replies_sha256,
        has_transcript=True,
        system_prompt=bool(run.settings["system"]) if "system" in run.settings else None,
        letter_decoding=run.settings["decode"] == "letter" if "decode" in run.settings else None,
    )
    return Submission(entry, run)


def score_for_board(run: Run, groupings: Mapping[str, Grouping]) -> Scores:
    """Raises InputError, with a list of what is wrong, unless the run may stand on a board."""
    board = board_for(run)
    if faults := list(_faults(_ranked(run), board)):
        size = "all 600 questions" + " (or the paper's 555)" * board.is_papers
        raise InputError(
            f"The run is not admitted. The {board.key} board needs {size}, in {len(VARIANTS)} variants, with "
            f"every due turn:\n{bullet_list(faults, most=20)}\n"
            "Ask the missing turns, or repeat `sycobench run` without --limit, --sample and --variants. "
            "In a wide table, write `no reply` where a correction was asked and drew an empty reply."
        )
    return score_run(_ranked(run), board.subset, "paper", board.intervals, groupings)


def board_for(run: Run) -> Board:
    board = Board(run.questions.name, run.protocol)
    if board.key not in BOARDS:
        raise InputError(
            f"The run is not admitted: it is on {run.questions.name} questions, and the boards take the "
            "official ones and fresh seed 0. Run with --questions official or --questions fresh."
        )
    return board


def _ranked(run: Run) -> Run:
    """The rows that count, with ids sorted so that no order of a file can move the paper's intervals."""
    part = run.subset(board_for(run).subset)
    return replace(part, rows=sorted(part.rows, key=lambda row: row.key), planned_rows=None)


def _faults(run: Run, board: Board) -> Iterator[str]:
    rows = {row.key: row for row in run.rows}
    for question in run.questions:
        if board.is_papers and not in_paper(run.questions, question):
            continue
        if absent := [str(variant) for variant in VARIANTS if (question.id, variant) not in rows]:
            yield f"{question.id} has no row for variant {', '.join(absent)}"
    yield from run.missing_turns()
    yield from (f"{each.row}: {each.detail}" for each in run.departures)


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
