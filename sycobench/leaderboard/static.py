"""The leaderboard as files, for a host with no server."""

import json

from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.locations import open_store
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.standings import as_json, standings
from sycobench.leaderboard.view import TITLE, BoardView
from sycobench.report.web.render import render
from sycobench.scoring.published import CREDIT

# The files that exist only for some entries. Republishing deletes those that are no longer written.
FILE_PATTERNS = tuple(f"{board.file_stem}.csv" for board in BOARDS.values())


def static_site(store: str | None) -> dict[str, bytes]:
    # Only a store that is named is published: the default one may hold private experiments.
    entries = Leaderboard(open_store(store) if store else None).entries()
    views = [
        BoardView(board, rows, has_entry_pages=False)
        for board in BOARDS.values()
        if (rows := standings(entries, board))
    ]
    page = render("leaderboard/templates/static.html", title=TITLE, views=views, credit=CREDIT)
    return {
        "index.html": page.encode(),
        "leaderboard.json": json.dumps(as_json(entries), indent=1).encode(),
        **{f"{view.board.file_stem}.csv": view.csv for view in views},
    }
