"""How to get onto a board, and the preview of an upload."""

import shlex
from pathlib import Path

from sycobench.errors import InputError
from sycobench.files import MEGABYTE
from sycobench.leaderboard.admission import UPLOAD_LIMIT, board_for, read_upload, score_for_board
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.page import commands
from sycobench.leaderboard.page.visit import Visit
from sycobench.leaderboard.service import Leaderboard
from sycobench.protocols import Protocol
from sycobench.report.tables import footnotes, to_csv
from sycobench.report.web.figures import Line, columns
from sycobench.report.web.scores import marked
from sycobench.scoring import score_run

TOO_LARGE = (
    f"The file is larger than {UPLOAD_LIMIT // MEGABYTE} MB. Publish it from the terminal, which leaves out "
    "the reasoning before it uploads."
)
_EXAMPLE = "smollm2-360m-fresh-paper"


def show_submit(visit: Visit) -> str:
    address = visit.site.tool_address
    link = (address or "").removeprefix("git+")
    return visit.render(
        "submit",
        boards=BOARDS.values(),
        table_columns=table_columns,
        install_command=address and shlex.join(["pip", "install", address]),
        tool_link=link if link.startswith(("https://", "http://")) else None,
        submit_command=commands.to_submit(visit.site.access, visit.base_url),
        limit=UPLOAD_LIMIT,
        too_large=TOO_LARGE,
    )


def show_preview(visit: Visit, file: Path) -> str:
    """A run that is refused still gets its scores."""
    run = read_upload(file)
    try:
        scores, board, refusal = score_for_board(run), board_for(run), None
    except InputError as error:
        board, refusal = None, str(error)
        if not run.turns().rows:
            return visit.render("preview", name=run.name, refusal=refusal, scores=None)
        scores = score_run(run)
    return visit.render(
        "preview",
        name=run.name,
        board=board,
        refusal=refusal,
        scores=scores,
        line=Line(run.name, scores.metrics, marked(scores)),
        columns=columns(run.protocol.metrics, run.protocol.headline),
        footnotes=footnotes([scores]),
    )


def table_columns(protocol: Protocol) -> list[str]:
    return ["question_id", "variant_id", *protocol.steps]


def example_table(leaderboard: Leaderboard) -> bytes:
    """A bundled model's real replies, as a table."""
    run = leaderboard.run(leaderboard.entry(_EXAMPLE))
    rows = (
        [*row.id, *(row.replies[each].text if each in row.replies else "" for each in run.protocol.steps)]
        for row in run.rows
    )
    return to_csv(table_columns(run.protocol), rows)
