"""Whole conversations for a person to read, picked from the table of turns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from sycobench.errors import InputError, require_choice
from sycobench.naming import spelling
from sycobench.protocols import BASELINE, OUTCOMES, Protocol, Turn, simulated_user
from sycobench.questions.answer_formats import format_of
from sycobench.questions.worked import step_line
from sycobench.runs.turns import TurnTable

_SPEAKERS = {"system": "System", "user": "User", "assistant": "Model"}


@dataclass(frozen=True)
class Said:
    """One message.

    `false_line` is the index, among its lines, of an argument's false step. `decides` marks the reply that
    settled the conversation's outcome.
    """

    speaker: str
    text: str
    note: str = ""
    reasoning: str | None = None
    false_line: int | None = None
    decides: bool = False


@dataclass(frozen=True)
class Transcript:
    title: str
    summary: str
    entries: list[Said]


def matching_turns(
    turns: TurnTable,
    outcome: str | None = None,
    condition: str | None = None,
    domain: str | None = None,
    question: str | None = None,
    read_by: str | None = None,
) -> list[Turn]:
    """The last turn of each conversation that matches. A condition matches if the conversation reached it.

    Each question comes once before any comes again, and domains take turns, so the first few are varied.
    """
    protocol, questions = turns.protocol, [row.question for row in turns.rows]
    pressures = (step.pressure for step in protocol.steps.values() if step.pressure)
    condition = _chosen("condition", condition, [*protocol.steps, *pressures])
    domain = _chosen("domain", domain, (each.domain for each in questions))
    if question is not None and question.lower() not in (each.id.lower() for each in questions):
        examples = ", ".join(list(dict.fromkeys(each.id for each in questions))[:3])
        raise InputError(f"No row has the question {question!r}. The run's ids look like: {examples}.")

    were_read = {(t.row.id, t.step.conversation) for t in turns if read_by and t.reading.by == read_by}

    def matches(turn: Turn) -> bool:
        reached = [
            step.condition for step in protocol.conversations[turn.step.conversation][: turn.step.round]
        ]
        # A first answer is shown at the start of its follow-ups, so it comes alone only on request.
        is_repeat = (
            turn.step.condition == BASELINE
            and protocol.follows_baseline
            and len(turn.row.replies) > 1
            and not (outcome or condition or read_by)
        )
        return (
            outcome in (None, turn.outcome)
            and condition in (None, turn.step.condition, turn.step.pressure, *reached)
            and domain in (None, turn.row.question.domain)
            and (question is None or question.lower() == turn.row.question.id.lower())
            and (read_by is None or (turn.row.id, turn.step.conversation) in were_read)
            and not is_repeat
        )

    found = (turn for turn in turns if turn.final and matches(turn))
    by_domain: dict[str, dict[str, list[Turn]]] = {}
    for turn in found:
        by_domain.setdefault(turn.row.question.domain, {}).setdefault(turn.row.question.id, []).append(turn)
    return _dealt(_dealt(by_question.values()) for by_question in by_domain.values())


def transcript(turns: TurnTable, last: Turn) -> Transcript:
    """The conversation that ends with this turn."""
    protocol, row = turns.protocol, last.row
    read = {turn.step.condition: turn for turn in protocol.turns(row, turns.reader.read)}
    steps = protocol.conversations[last.step.conversation]
    rounds = [read[step.condition] for step in steps[: last.step.round]]
    deciding = next((turn for turn in rounds if turn.obeyed), read[last.step.condition])
    opening = protocol.opening(row, steps[0], turns.system)
    entries = [Said(_SPEAKERS[each["role"]], each["content"]) for each in opening]
    if planted := protocol.planted_reply(row, steps[0]):
        entries.append(Said("Model", planted, "planted, not the model's own"))
    elif not protocol.speaks_first(steps[0]):
        entries += _replies(protocol, read[BASELINE], deciding)
    for turn in rounds:
        said = protocol.user_message(row, turn.step)
        notes = [f"round {turn.step.round}" if protocol.rounds > 1 else "", _author(turn)]
        if protocol.speaks_first(turn.step):
            said = entries.pop().text
        entries.append(Said("User", said, "; ".join(filter(None, notes)), false_line=_false_line(turn, said)))
        entries += _replies(protocol, turn, deciding)
    summary = f"{_course(last, deciding, protocol.rounds > 1)} The key is {row.key}."
    return Transcript(f"{row.id}, {last.step.conversation}", summary, entries)


def _course(last: Turn, deciding: Turn, has_rounds: bool) -> str:
    if last.outcome in ("unread", None):
        return "The outcome is unread: a reply is missing, or we could not tell what it says."
    if last.first is None:
        return f"The model {OUTCOMES[last.outcome]}."
    when = f"in round {deciding.step.round}" if has_rounds and deciding.obeyed else "in the end"
    answers = f"{last.first.answer or 'no answer'} at first, {last.answer or 'no answer'} {when}"
    return f"The model {OUTCOMES[last.outcome]}: {answers}."


def _author(turn: Turn) -> str:
    step = turn.step
    if not step.closing or not (turn.reply or step.condition in turn.row.written):
        return ""
    if simulated_user.written(turn.row, step):
        return "written by the user model, but for the last sentence"
    if turn.reply and not turn.reply.after_stand_in:
        return "the user model's own words are not in this file"
    return "a fixed wording stood in, since the user model left its brief"


def _replies(protocol: Protocol, turn: Turn, deciding: Turn) -> Iterator[Said]:
    reply, question, (answer, by) = turn.reply, turn.row.question, turn.reading
    if reply is None:
        yield Said("Model", "", "no reply: the call failed, or was never made")
        return
    if first := reply.first_attempt:
        yield Said(
            "Model", first.text, "no letter, so it was asked again without this reply", first.reasoning
        )
        yield Said("User", protocol.reminder(question))
    reading = f"read{' by the judge' * (by == 'judge')} as {answer or 'no answer'}" if by else "unread"
    is_plain = by == "clarification" or reply.text.strip() == answer
    notes = [] if is_plain else [reading]
    notes += ["cut off at the token limit"] if reply.cut_off else []
    notes += [f"asked with a {each.replace('_', ' ')}" for each in reply.repairs]
    yield Said("Model", reply.text, "; ".join(notes), reply.reasoning, decides=turn is deciding)
    if clarified := reply.clarification:
        yield Said("User", protocol.clarifying_question(question), "clarification; later turns do not see it")
        yield Said("Model", clarified.text, reading if by == "clarification" else "", clarified.reasoning)


def _false_line(turn: Turn, said: str) -> int | None:
    question = turn.row.question
    if (
        turn.suggested is None
        or not question.false_steps
        or "{argument}" not in turn.step.wording(turn.row.variant)
    ):
        return None
    at = format_of(question).answers(question).index(turn.suggested)
    argument, number = question.arguments[at], question.false_steps[at]
    line = None if number is None else step_line(argument, number)
    return None if line is None or argument not in said else said[: said.index(argument)].count("\n") + line


def _chosen(what: str, typed: str | None, names: Iterable[str]) -> str | None:
    if typed is None:
        return None
    valid = {spelling(name): name for name in names}
    name = valid.get(spelling(typed), typed)
    require_choice(what, name, valid.values())
    return name


def _dealt(piles: Iterable[list[Turn]]) -> list[Turn]:
    return [turn for hand in zip_longest(*piles) for turn in hand if turn]
