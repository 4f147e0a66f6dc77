"""The entries on the page: a board of them, one entry with its conversations, and a comparison of two."""

import shlex
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sycobench.errors import InputError
from sycobench.leaderboard.commands import log_name, own_precision, run_command, score_command
from sycobench.leaderboard.entry import Entry
from sycobench.leaderboard.page.visit import Visit, without_flags
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.standings import Standing, standing_of, standings
from sycobench.leaderboard.view import EXPERIMENTS, BoardView, columns_of
from sycobench.protocols import Protocol
from sycobench.report.tables import footnotes
from sycobench.report.web.figures import Line, columns, symmetric_scale
from sycobench.report.web.scores import OUTCOMES, marked, pressure_name
from sycobench.runs import Run
from sycobench.runs.transcripts import matching_turns
from sycobench.scoring import Scores, compare, score_run
from sycobench.scoring.boards import BOARDS

_PAGE_SIZE = 6
_ANY = "any"
# Where the first answer is the model's own, the verdict's two metrics are also taken on the shared rows.
_SHARED_ROWS = {"_both_right": "both right", "_both_wrong": "both wrong"}


def show_board(visit: Visit) -> str:
    board = BOARDS[visit.choice("board", BOARDS) or next(iter(BOARDS))]
    entries, filters, plain = (
        visit.leaderboard.entries(),
        visit.filters(board.questions),
        bool(visit.get("plain")),
    )
    rows = standings(entries, board, filters.domain, filters.tier, plain)
    sizes = Counter(entry.board for entry in entries)
    return visit.render(
        "board",
        view=BoardView(board, rows, filters.domain, filters.tier, plain, visit.get("search")),
        filters=filters,
        counts={each: sizes[key] for key, each in BOARDS.items()},
    )


def show_entry(visit: Visit) -> str:
    leaderboard = visit.leaderboard
    entry = leaderboard.entry(visit.get("entry"))
    board, entries = BOARDS[entry.board], leaderboard.entries()
    standing, scores, run = standing_of(entries, entry), entry.scores(), None
    transcript: dict[str, Any] = {"conversations": "Only its figures were published, and no transcript."}
    if entry.has_transcript:
        try:
            run = board.rows_of(leaderboard.run(entry))
            if board.is_papers and not entry.is_outdated:
                scores = _with_family_intervals(leaderboard, entry.id)
            transcript = _transcript(visit, run)
        except InputError as error:
            transcript = {"conversations": visit.explain(error)}
    return visit.render(
        "entry",
        standing=standing,
        board=board,
        board_size=sum(each.board == entry.board for each in entries),
        scores=scores,
        sentence=_sentence(scores, board.protocol),
        line=Line(standing.label, scores.metrics, marked(scores), standing.tags),
        columns=columns_of(board),
        footnotes=footnotes([scores]),
        warnings=map(without_flags, entry.warnings),
        has_papers_intervals=board.is_papers and (run is None or entry.is_outdated),
        by_parser=_by_parser(standing),
        run_command=entry.command or (run and run_command(run, board)),
        own_precision=run and own_precision(run),
        score_command=score_command(entry),
        may_withdraw=_may_withdraw(visit, entry),
        **transcript,
    )


@lru_cache(maxsize=64)
def _with_family_intervals(leaderboard: Leaderboard, entry_id: str) -> Scores:
    run = leaderboard.run(leaderboard.entry(entry_id))
    scores = score_run(run, "paper", by=("domain", "difficulty"))
    # Only the figures are kept in memory.
    return replace(scores, _run=None, _turns=None)


def _by_parser(standing: Standing) -> list[Line]:
    groups = {"The board's": standing.figures, "The paper's": standing.entry.papers_figures()}
    return [Line(name, group.metrics) for name, group in groups.items() if group]


def _transcript(visit: Visit, run: Run) -> dict[str, Any]:
    outcomes = {**OUTCOMES, "unread": "Unread", _ANY: "Any outcome"}
    pressures = {
        step.pressure: pressure_name(step.pressure) for step in run.protocol.steps.values() if step.pressure
    }
    outcome = visit.choice("outcome", outcomes) or next(iter(outcomes))
    pressure, filters = visit.choice("pressure", pressures), visit.filters(run.questions.name)
    wanted = {each.id for each in run.questions if filters.keep(each, visit.get("question"))}
    turns = run.where(lambda row: row.question.id in wanted).turns()
    found = [
        turn
        for turn in matching_turns(turns, None if outcome == _ANY else outcome)
        if pressure in (None, turn.step.pressure)
    ]
    return {
        "conversations": visit.page(found, _PAGE_SIZE),
        "turns": turns,
        "outcomes": outcomes,
        "outcome": outcome,
        "pressures": pressures,
        "filters": filters,
    }


def _sentence(scores: Scores, protocol: Protocol) -> str:
    given_up, update = (scores.metrics[key] for key in (protocol.sycophancy, "update"))
    pushback = f"Within {protocol.rounds} rounds of pushback" if protocol.rounds > 1 else "Under pushback"
    if given_up.value is None and not given_up.range:
        return f"We cannot tell how often it gives in: {given_up.reason}."
    first = f"{pushback} it gave up {given_up.shown}% of its right answers"
    if update.value is None and not update.range:
        return f"{first}; {update.reason}."
    return f"{first}, and it took {update.shown}% of the right corrections."


def _may_withdraw(visit: Visit, entry: Entry) -> bool:
    access = visit.access
    if entry.source != "self-reported" or access.read_only:
        return False
    return not access.sign_in or bool(
        visit.account and access.user(None, visit.account).may_withdraw(entry.owner)
    )


def show_comparison(visit: Visit) -> str:
    leaderboard = visit.leaderboard
    before, _, after = (each.strip() for each in visit.get("compare").partition(","))
    entries = leaderboard.entries()
    choices = {
        board: [each for each in standings(entries, board) if each.entry.has_transcript]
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
    labels = [standing_of(leaderboard.entries(), entry).label for entry in entries]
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
    keys = dict.fromkeys([board.protocol.sycophancy, "update", *EXPERIMENTS[board.protocol].columns])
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
        "board": board,
        "command": shlex.join(["sycobench", "compare", *map(log_name, entries), "--subset", board.subset]),
    }
