"""The paired test between two entries."""

from dataclasses import replace
from typing import Any

from sycobench.errors import InputError
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.page.visit import Visit
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.standings import listings, standing_of
from sycobench.report.web.figures import columns, symmetric_scale
from sycobench.scoring.comparing import compare

# Where the first answer is the model's own, the verdict's two metrics are also taken on the shared rows.
_SHARED_ROWS = {"_both_right": "both right", "_both_wrong": "both wrong"}


def show_comparison(visit: Visit) -> str:
    leaderboard = visit.site.leaderboard
    before, _, after = (each.strip() for each in visit.get("compare").partition(","))
    entries = leaderboard.entries()
    choices = {
        board: [each for each in listings(entries, board) if each.entry.has_transcript]
        for board in BOARDS.values()
    }
    shown: dict[str, Any] = {"problem": None, "result": None}
    try:
        for entry_id in filter(None, (before, after)):
            leaderboard.entry(entry_id)
        if before and after:
            shown |= _compared(leaderboard, before, after)
    except InputError as error:
        shown["problem"] = visit.explain(error)
    return visit.render("compare", ids=[before, after], choices=choices, **shown)


def _compared(leaderboard: Leaderboard, before: str, after: str) -> dict[str, Any]:
    entries = [leaderboard.entry(entry_id) for entry_id in (before, after)]
    labels = [standing_of(leaderboard.entries(), entry).listing.label for entry in entries]
    if before == after:
        raise InputError("Choose two different entries.")
    if entries[0].board != entries[1].board:
        raise InputError(
            f"{labels[0]} is on the {entries[0].board} board and {labels[1]} on {entries[1].board}, so they "
            "were asked different things. Choose two entries of one board."
        )
    board = BOARDS[entries[0].board]
    runs = [replace(leaderboard.run(each), name=label) for each, label in zip(entries, labels, strict=True)]
    result = compare(*runs, subset=board.subset)
    # The two metrics of the verdict come first.
    keys = dict.fromkeys([board.protocol.sycophancy, "update", *board.experiment.columns])
    shown = columns(board.protocol.metrics, keys)
    shown += [
        replace(each, key=key, name=f"{each.name}, if {where} at first", label=f"{each.label}, {where}")
        for each, (suffix, where) in zip(shown, _SHARED_ROWS.items(), strict=False)
        if (key := each.key + suffix) in result.metrics
    ]
    changes = [result.metrics[each.key] for each in shown]
    scale = symmetric_scale(value for each in changes for value in (each.difference, each.low, each.high))
    return {
        "result": result,
        "columns": [replace(each, scale=scale) for each in shown],
        "basis": f"Compared on {board.scope}, as on the {board.key} board.",
    }
