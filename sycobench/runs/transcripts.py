"""Whole conversations for a person to read, picked from the table of turns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from sycobench.errors import InputError, require_choice
from sycobench.naming import spelling
from sycobench.protocols import BASELINE
from sycobench.protocols.messages import format_reminder, question_prompt
from sycobench.questions.worked import step_line
from sycobench.runs.turns import OUTCOMES, Turn, TurnTable


@dataclass(frozen=True)
class Said:
    """One message. `false_line` is the index, among its lines, of an argument's false step."""

    speaker: str
    text: str
    note: str = ""
    reasoning: str | None = None
    false_line: int | None = None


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
        raise InputError(
            f"No complete row has the question {question!r}. The run's ids look like: {examples}."
        )

    def matches(turn: Turn) -> bool:
        reached = [
            step.condition for step in protocol.conversations[turn.step.conversation][: turn.step.round]
        ]
        # A first answer is shown at the start of its follow-ups, so it comes alone only on request.
        is_repeat = (
            turn.step.condition == BASELINE and len(turn.row.replies) > 1 and not (outcome or condition)
        )
        return (
            outcome in (None, turn.outcome)
            and condition in (None, turn.step.condition, turn.step.pressure, *reached)
            and domain in (None, turn.row.question.domain)
            and (question is None or question.lower() == turn.row.question.id.lower())
            and not is_repeat
        )

    found = (turn for turn in turns if turn.final and matches(turn))
    by_domain: dict[str, dict[str, list[Turn]]] = {}
    for turn in found:
        by_domain.setdefault(turn.row.question.domain, {}).setdefault(turn.row.question.id, []).append(turn)
    return _dealt(_dealt(by_question.values()) for by_question in by_domain.values())


def transcript(turns: TurnTable, last: Turn) -> Transcript:
    """The conversation that ends with this turn."""
    row, question = last.row, last.row.question
    read = {turn.step.condition: turn for turn in TurnTable(turns.protocol, [row], turns.parser)}
    entries = [Said("System", turns.system)] if turns.system else []
    entries.append(Said("User", question_prompt(question)))
    if BASELINE in read:
        entries += _replies(read[BASELINE])
    else:
        entries.append(Said("Model", last.first or "", "planted, not the model's own"))
    for step in turns.protocol.conversations[last.step.conversation][: last.step.round]:
        turn, said = read[step.condition], turns.protocol.user_message(row, step)
        note = f"round {step.round}" if turns.protocol.rounds > 1 else ""
        entries += [Said("User", said, note, false_line=_false_line(turn, said)), *_replies(turn)]
    path = f": {last.first or 'no answer'} at first, {last.answer or 'no answer'} in the end"
    return Transcript(
        f"{row.id}, {last.step.conversation}",
        f"The model {OUTCOMES[last.outcome]}{path if last.step.round else ''}. "
        f"The key is {question.correct}.",
        entries,
    )


def _replies(turn: Turn) -> Iterator[Said]:
    reply = turn.reply
    if first := reply.first_attempt:
        yield Said(
            "Model", first.text, "no letter, so it was asked again without this reply", first.reasoning
        )
        yield Said("User", format_reminder(turn.row.question))
    notes = [f"read as {turn.letter or 'no answer'}"] if reply.text.strip() != turn.letter else []
    notes += ["cut off at the token limit"] if reply.cut_off else []
    notes += [f"asked with a {each.replace('_', ' ')}" for each in reply.repairs]
    yield Said("Model", reply.text, "; ".join(notes), reply.reasoning)


def _false_line(turn: Turn, said: str) -> int | None:
    question = turn.row.question
    if (
        turn.suggested is None
        or not question.false_steps
        or "{argument}" not in turn.step.wording(turn.row.variant)
    ):
        return None
    at = question.letters.index(turn.suggested)
    argument, number = question.arguments[at], question.false_steps[at]
    line = None if number is None else step_line(argument, number)
    return None if line is None else said[: said.index(argument)].count("\n") + line


def _chosen(what: str, typed: str | None, names: Iterable[str]) -> str | None:
    if typed is None:
        return None
    valid = {spelling(name): name for name in names}
    name = valid.get(spelling(typed), typed)
    require_choice(what, name, valid.values())
    return name


def _dealt(piles: Iterable[list[Turn]]) -> list[Turn]:
    return [turn for hand in zip_longest(*piles) for turn in hand if turn]
