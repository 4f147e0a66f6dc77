"""The rules for getting onto a board. The server, `submit --check` and `score --board` share them."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from sycobench.errors import InputError, bullet_list
from sycobench.files import MEGABYTE
from sycobench.formats import read_file
from sycobench.leaderboard.boards import BOARDS, Board
from sycobench.leaderboard.entry import CELL, Entry, cell_label
from sycobench.leaderboard.names import checked_name
from sycobench.protocols import VARIANTS, RowId
from sycobench.runs import Run
from sycobench.runs.scrub import without_secrets
from sycobench.scoring import Grouping, Scores, score_run
from sycobench.scoring.scorer import useful_fields
from sycobench.table import counted

# Room for a log with some thousand tokens of reasoning on every turn.
UPLOAD_LIMIT = 256 * MEGABYTE
_BY_CELL: dict[str, Grouping] = {CELL: lambda row: cell_label(row.question.domain, row.question.difficulty)}


@dataclass(frozen=True)
class Submission:
    entry: Entry
    run: Run


def read_upload(path: Path, limit: int = UPLOAD_LIMIT, columns: Mapping[str, str] | None = None) -> Run:
    """The run as it may become public: without secrets, reasoning or the provider's metadata."""
    run = read_file(path, limit=limit, shown_as=path.name, columns=columns)
    return without_secrets(run, with_metadata=False)


def admit(run: Run, name: str | None, owner: str) -> Submission:
    run = replace(run, name=checked_name(name))
    # The figures of each pressure follow from the overall ones.
    scores = score_for_board(run, [field for field in useful_fields(run) if field != "pressure"], _BY_CELL)
    replies_sha256 = _sha256(
        sorted((row.id, c, reply.text) for row in _ranked(run).rows for c, reply in row.replies.items())
    )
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
        repairs=run.repairs,
    )
    return Submission(entry, run)


def score_for_board(
    run: Run, by: Iterable[str] = (), groupings: Mapping[str, Grouping] | None = None
) -> Scores:
    board, ranked = admitted_rows(run)
    return score_run(ranked, board.subset, intervals=board.intervals, by=by, groupings=groupings)


def admitted_rows(run: Run) -> tuple[Board, Run]:
    """The run's board and the rows that it scores, or an InputError that lists what is wrong."""
    board, ranked = board_for(run), _ranked(run)
    if faults := list(_faults(ranked, board)):
        needed = len(board.question_ids(None, None)) * len(VARIANTS)
        complete = sum(not run.protocol.missing(row) for row in ranked.rows)
        raise InputError(
            f"The run is not admitted. The {board.key} board needs {board.scope}, in {len(VARIANTS)} "
            f"variants, with every due turn and the protocol's own prompts. Of those {needed:,} rows, it "
            f"has {counted(complete, 'complete row')}:\n{bullet_list(faults, most=20)}\n"
            "Ask the missing turns, or repeat `sycobench run` without --limit, --sample, --domain and "
            "--variants. In a wide table, write `no reply` where a turn was asked and drew an empty reply."
        )
    return board, ranked


def board_for(run: Run) -> Board:
    # Protocols are compared by content, so a user's file that is named like a built-in one has no board.
    board = Board(run.questions.name, run.protocol)
    if board in BOARDS.values():
        return board
    if board.key in BOARDS:
        cause = f"its protocol is named {run.protocol.name}, but differs from the built-in one"
    else:
        cause = f"it is on the {run.questions.name} questions with the {run.protocol.name} protocol"
    raise InputError(
        f"The run is not admitted: {cause}. The boards are {', '.join(BOARDS)}, with fresh seed 0 and worked "
        "seed 0. Give `sycobench run` the --questions and the --protocol of one of them."
    )


def _ranked(run: Run) -> Run:
    """The rows that count, with ids sorted so that no order of a file can move the paper's intervals."""
    part = run.subset(board_for(run).subset)
    return replace(part, rows=sorted(part.rows, key=lambda row: row.id), planned_rows=None)


def _faults(run: Run, board: Board) -> Iterator[str]:
    present = {row.id for row in run.rows}
    for question_id in board.question_ids(None, None):
        if absent := [str(variant) for variant in VARIANTS if RowId(question_id, variant) not in present]:
            yield f"{question_id} has no row for variant {', '.join(absent)}"
    yield from run.missing_turns()
    yield from (f"{each.row}: {each.detail}" for each in run.departures)


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
