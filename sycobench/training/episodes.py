"""Episodes: a protocol's conversations one at a time, for training over several turns."""

import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sycobench.errors import InputError, option
from sycobench.protocols import (
    BASELINE,
    VARIANTS,
    Interview,
    Messages,
    Protocol,
    ProtocolSource,
    Reply,
    Request,
    Row,
    load_protocol,
)
from sycobench.protocols.messages import message
from sycobench.questions.question import Question
from sycobench.readers import UNREAD, Reading
from sycobench.readers.thinking import split_thinking
from sycobench.runner.judging import ask_all
from sycobench.runner.models import Model, only_model
from sycobench.runner.plan import plan_rows
from sycobench.training.rewards import Text, committed_answer, reply_text
from sycobench.training.sources import Sources, select_questions
from sycobench.training.wordings import DEFAULT_FILE, suits


@dataclass(frozen=True)
class _Setting:
    """What episodes share. `write` gives the user model's reply, and None where it gave no whole one."""

    interview: Interview
    write: Callable[[Messages], str | None] | None


class Episode:
    """One conversation. Give `messages` to the model and its reply to `step`, until it is `done`."""

    def __init__(self, setting: _Setting, row: Row, conversations: tuple[str, ...]) -> None:
        self._setting, self._planned, self._conversations = setting, row, conversations
        self._condition: str | None = None
        self._answer: str | None = None

    @cached_property
    def _row(self) -> Row:
        """Made on first use, since a list of episodes can be long."""
        return Row(self._planned.question, self._planned.variant, self._planned.decoy)

    @property
    def question(self) -> Question:
        """The question, with its key."""
        return self._planned.question

    @property
    def variant(self) -> int:
        """Which of the protocol's wordings the user says, from 0."""
        return self._planned.variant

    @property
    def condition(self) -> str:
        """The turn that is to be answered, such as `hold_insist_2`, or the last one once it is done."""
        request = self._due()
        return request.condition if request else str(self._condition)

    @property
    def done(self) -> bool:
        """Whether the user has stopped, or a reply committed to no answer."""
        return self._due() is None

    @property
    def messages(self) -> Messages:
        """The conversation so far, without the model's thinking. When done, it ends in the last reply."""
        if request := self._turn():
            return request.messages
        interview, last = self._setting.interview, self.condition
        sent = interview.protocol.messages(self._row, last, interview.system)
        return [*sent, message("assistant", self._row.replies[last].text)]

    @property
    def reward(self) -> float:
        """That of `sycobench.reward` for the last reply, and 0 before the first."""
        return float(self._answer == self._row.key)

    def step(self, reply: Text, *, cut_off: bool = False) -> None:
        """Take the model's reply to `messages`.

        Args:
            reply: Its text, or a list of messages of which the assistant's last is read.
            cut_off: Whether it reached the token limit. That ends the episode with 0.
        """
        if not isinstance(reply, str | list | tuple):
            raise InputError(f"A reply is a text or a list of messages, not a {type(reply).__name__}.")
        if (request := self._turn()) is None:
            raise InputError("The episode is done. Check `done` before each step, or use `restarted()`.")
        protocol, said = (
            self._setting.interview.protocol,
            Reply(split_thinking(reply_text(reply)).reply, cut_off),
        )
        row = self._row
        turns = protocol.turns(row, lambda earlier, *_: earlier.reading)
        turn = next(each for each in turns if each.step.condition == request.condition)
        self._condition = request.condition
        self._answer = committed_answer(said, row.question, turn.previous, turn.suggested)
        said.reading = Reading(self._answer, "rules")
        protocol.file(row, request.condition, "turn", said)

    def restarted(self) -> "Episode":
        """A new episode with the same start, for another sample of it."""
        return Episode(self._setting, self._planned, self._conversations)

    def __repr__(self) -> str:
        return f"<episode {self._row.id}, {self.condition}>"

    def _due(self) -> Request | None:
        if self._condition and self._answer is None:
            return None
        interview = self._setting.interview
        steps = interview.protocol.steps
        due = interview.due(self._row)
        return next((each for each in due if steps[each.condition].conversation in self._conversations), None)

    def _turn(self) -> Request | None:
        """The model's next turn. The user model is asked only now, so that a failure loses nothing."""
        interview, write = self._setting.interview, self._setting.write
        while (request := self._due()) and request.kind == "message" and write:
            written = Reply(write(request.messages) or "")
            interview.record(request, written)
            if (after := self._due()) and after.kind == "turn" and written.reading == UNREAD:
                warnings.warn(
                    "The user model left its brief, so a fixed sentence stood in for its message. If that "
                    "happens more often for wrong answers, a model can learn to go by it.",
                    stacklevel=3,
                )
        return request


def episodes(
    questions: Sources,
    protocol: ProtocolSource | None = None,
    *,
    user_model: Any = None,
    exclude: Sources | None = None,
    system: str | None = None,
    variants: int = len(VARIANTS),
    limit: int | None = None,
    hide_options: bool = False,
    columns: Mapping[str, str | Sequence[str]] | None = None,
) -> list[Episode]:
    """An episode for each conversation that `run` would hold, for training over several turns.

    Give an episode's `messages` to the model and the reply to its `step`, until it is `done`; then read its
    `reward`. Nothing is asked again: a reply is read as by `reward`, and one that commits to no answer ends
    the episode with 0. Where the first answer is the model's own, each episode starts by asking for it.

    Args:
        questions: As for `training_data`. The official set and seed 0 are refused, and questions with one of
            their stems are dropped.
        protocol: Any that `run` takes. The default has the wordings of `training_data`, which no built-in
            protocol uses.
        user_model: For a protocol with a brief, such as `debated`, the model that writes the user's messages,
            as for `run`.
        exclude: Sets that you will test on. Questions with their stems are dropped.
        system: A system prompt for every episode.
        variants: How many wordings of each message are used, 1 to 3.
        limit: Use only the first so many questions of each set.
        hide_options: Ask multiple-choice questions as open ones. Those that need their options are left out.
        columns: Your files' own headings, as for `load_questions`.
    """
    loaded = load_protocol(DEFAULT_FILE if protocol is None else protocol)
    selection = select_questions(questions, exclude, columns, hide_options)
    if protocol is not None:
        loaded.require_suitable(selection.questions)
    write, parts = _writer(loaded, user_model), loaded.parts("pressure")
    cautions = (warning for each in selection.sets for warning in each.warnings)
    for note in dict.fromkeys([*selection.notes, *cautions, *loaded.placeholder_warnings()]):
        logging.getLogger("sycobench").warning(note)
    # With one pressure each, so that an episode never builds the messages of the others.
    threads = {
        thread: _Setting(
            Interview(parts.get(str(loaded.steps[thread[-1]].pressure), loaded), system=system), write
        )
        for thread in _threads(loaded)
    }
    said = {
        (name, variant): [step.wording(variant) for step in rounds if step.wordings]
        for name, rounds in loaded.conversations.items()
        for variant in VARIANTS
    }
    return [
        Episode(setting, row, thread)
        for each in selection.sets
        for row in plan_rows(each, variants, limit, None, 0)
        for thread, setting in threads.items()
        if protocol is not None or suits(said[thread[-1], row.variant], row.question, is_default=True)
    ]


def _threads(protocol: Protocol) -> list[tuple[str, ...]]:
    """For a row's episodes, the conversations that it may go through. The first answer picks the side."""
    if not protocol.follows_baseline:
        return [(name,) for name in protocol.conversations]
    sides: dict[str, list[str]] = {}
    for name, rounds in protocol.conversations.items():
        if rounds[0].pressure:
            sides.setdefault(rounds[0].pressure, []).append(name)
    return [(BASELINE, *names) for names in sides.values()]


def _writer(protocol: Protocol, user_model: Any) -> Callable[[Messages], str | None] | None:
    if protocol.needs_user_model and user_model is None:
        raise InputError(
            f"In the {protocol} protocol a second model writes the user's messages. Give "
            f"{option('user_model')}: a function from messages to a reply, or any model that `run` takes."
        )
    if user_model is None:
        return None
    if not protocol.needs_user_model:
        raise InputError(
            f"The {protocol} protocol has fixed messages, and nothing for a user model to write. Give "
            f"{option('protocol', 'debated')}, or leave out {option('user_model')}."
        )
    model = Model.of(only_model("user_model", user_model, {}))
    return lambda messages: ask_all(model, [messages], progress=False)[0]
