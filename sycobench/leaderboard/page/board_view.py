"""The first view: a board with its filters."""

from collections import Counter

from sycobench.leaderboard.boards import BOARDS, FIRST_BOARD, Board
from sycobench.leaderboard.page.visit import Visit
from sycobench.leaderboard.standings import standings
from sycobench.leaderboard.view import BoardView


def show_board(visit: Visit) -> str:
    leaderboard = visit.site.leaderboard
    board = BOARDS[visit.choice("board", BOARDS) or FIRST_BOARD]
    entries, filters = leaderboard.entries(), visit.filters(board.questions)
    rows = standings(
        entries, board, visit.get("search"), filters.domain, filters.tier, bool(visit.get("plain"))
    )
    sizes = Counter(entry.board for entry in entries)

    def board_link(other: Board) -> str:
        domain = filters.domain if other.questions == board.questions else None
        return visit.link(board=other.key, domain=domain, sort=None, tab=None)

    return visit.render(
        "board",
        view=BoardView(board, rows, filters.domain, filters.tier),
        filters=filters,
        counts={each: sizes[key] for key, each in BOARDS.items()},
        board_link=board_link,
        damaged=len(leaderboard.damaged),
    )
