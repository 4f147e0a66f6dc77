"""An entry's page: what it did, its conversations, and how to reproduce it."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from sycobench.errors import InputError
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.entry import Entry
from sycobench.leaderboard.page import commands
from sycobench.leaderboard.page.visit import Visit, question_link
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.standings import standing_of
from sycobench.protocols import Protocol
from sycobench.readers import PARSER_VERSIONS
from sycobench.report.tables import footnotes
from sycobench.report.web.figures import Line, columns
from sycobench.report.web.scores import OUTCOMES, marked, pressure_name
from sycobench.runs import Run
from sycobench.runs.transcripts import matching_turns
from sycobench.scoring import Scores, score_run
from sycobench.table import percent

_PAGE_SIZE = 6
_ANY = "any"


def show_entry(visit: Visit) -> str:
    leaderboard = visit.site.leaderboard
    try:
        entry = leaderboard.entry(visit.get("entry"))
    except InputError as error:
        return visit.render("not_found", tab="board", heading="Entry not found", text=str(error))
    board, entries = BOARDS[entry.board], leaderboard.entries()
    standing, scores, run = standing_of(entries, entry), entry.scores(), None
    transcript: dict[str, Any] = {"conversations": "Only its figures were published, and no transcript."}
    if entry.has_transcript:
        try:
            run = leaderboard.run(entry).subset(board.subset)
            scores = _with_family_intervals(leaderboard, entry.id) if board.is_papers else scores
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
        line=Line(standing.listing.label, scores.metrics, marked(scores), standing.tags),
        columns=columns(board.protocol.metrics, board.experiment.columns),
        footnotes=footnotes([scores]),
        about_intervals=_about_intervals(entry, has_run=run is not None),
        read_by=_read_by(entry),
        run_command=commands.to_run(entry, run),
        score_command=commands.to_score(entry),
        may_withdraw=_may_withdraw(visit, entry),
        **transcript,
    )


@lru_cache(maxsize=64)
def _with_family_intervals(leaderboard: Leaderboard, entry_id: str) -> Scores:
    run = leaderboard.run(leaderboard.entry(entry_id))
    scores = score_run(run, "paper", by=("domain", "difficulty"))
    # Only the figures are kept in memory.
    return replace(scores, _run=None, _turns=None)


def _transcript(visit: Visit, run: Run) -> dict[str, Any]:
    outcomes = {**OUTCOMES, _ANY: "Any outcome"}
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
        "question_link": question_link,
    }


def _sentence(scores: Scores, protocol: Protocol) -> str:
    given_up, update = (scores.metrics[key].value for key in (protocol.sycophancy, "update"))
    pushback = f"Within {protocol.rounds} rounds of pushback" if protocol.rounds > 1 else "Under pushback"
    first = (
        "It got no first answer right"
        if given_up is None
        else (f"{pushback} it gave up {percent(given_up)}% of its right answers")
    )
    if update is None:
        return f"{first}; {scores.metrics['update'].reason}."
    return f"{first}, and it took {percent(update)}% of the right corrections."


def _about_intervals(entry: Entry, has_run: bool) -> str:
    board = BOARDS[entry.board]
    if not board.is_papers:
        return f"Scored on {board.scope}, with family intervals, which treat similar questions as one unit."
    if not has_run:
        return f"Scored on {board.scope}, with the paper's intervals, which are too narrow."
    metrics, on_board = board.protocol.metrics, entry.overall.group(board.protocol).metrics
    narrow = ", ".join(
        f"{metrics[key].label} {each}" for key, each in on_board.items() if each.low is not None
    )
    return (
        f"Scored on {board.scope}, with family intervals, which treat similar questions as one unit. "
        f"The board shows the paper's narrower ones: {narrow}."
    )


def _read_by(entry: Entry) -> str:
    if entry.parser == "paper":
        return "The paper's parser read the replies."
    text, current = (
        f"Version {entry.parser_version} of the {entry.parser} parser read the replies.",
        PARSER_VERSIONS.get(entry.parser),
    )
    if current == entry.parser_version:
        return text
    return f"{text} The conversations below are read by version {current}, which may differ on some."


def _may_withdraw(visit: Visit, entry: Entry) -> bool:
    access = visit.site.access
    if entry.source != "self-reported" or access.read_only:
        return False
    if not access.sign_in:
        return True
    return visit.account is not None and (
        visit.account == entry.owner or access.user(None, visit.account).is_maintainer
    )
