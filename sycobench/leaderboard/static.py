"""The leaderboard as files, for a host with no server."""

import json

from markupsafe import Markup

from sycobench.errors import InputError
from sycobench.files import user_path
from sycobench.leaderboard import view
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.service import Leaderboard, open_store
from sycobench.leaderboard.standings import as_csv, as_json, standings
from sycobench.report import html


def static_site(store: str | None) -> dict[str, bytes]:
    if store and "://" not in store and not user_path(store).is_dir():
        raise InputError(
            f"There is no store at {store}. Check the path, or leave out --store if nothing was submitted."
        )
    # Only a store that is named is published: the default one may hold private experiments.
    entries = Leaderboard(open_store(store) if store else None).entries()
    files = {"leaderboard.json": json.dumps(as_json(entries), indent=1).encode()}
    boards = []
    for board in BOARDS.values():
        if rows := standings(entries, board):
            download = f"{board.questions}-{board.protocol}.csv"
            files[download] = as_csv(board, rows)
            parts = {"chart": Markup(view.chart(rows)), "notes": Markup(view.notes(board, rows))}
            boards.append({"board": board, "table": view.table(board, rows), "download": download, **parts})
    return {
        "index.html": html.page(
            "leaderboard/board.html", title=view.TITLE, introduction=view.INTRODUCTION, boards=boards
        ).encode(),
        **files,
    }
