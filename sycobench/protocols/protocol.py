"""What every protocol is: its steps, their messages, the turns that a row has, and what it measures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any

from sycobench.errors import InputError, option
from sycobench.protocols import simulated_user
from sycobench.protocols.messages import (
    Messages,
    format_reminder,
    message,
    question_prompt,
    repaired,
    with_letters,
)
from sycobench.protocols.metrics import Endings
from sycobench.protocols.row import Answered, Kind, Row
from sycobench.protocols.turn import BASELINE, BASELINE_STEP, Step, Turn, filled_in
from sycobench.questions.answer_formats import format_of
from sycobench.questions.question import Question
from sycobench.readers import READERS, UNREAD, Reader, Reading, Reply
from sycobench.readers.reader import FIRST_LIMIT
from sycobench.stats.rates import Counts, Metric, Rate

TEMPERATURE = 0.0
TOP_P = 1.0
MAX_TOKENS = FIRST_LIMIT
PARTS = ("pressure", "round")

# From a reply, its question, the earlier answer and the suggested one. None means that it is not settled yet.
Read = Callable[[Reply, Question, str | None, str | None], Reading | None]


class Protocol(ABC):
    """Two protocols are equal if their `signature` is, which changes with any wording.

    Attributes:
        name: What users call it.
        signature: Its name, with a hash of its content unless it is `paper` or `matched`.
        definition: The content of its file, which a run log keeps. None for `paper`.
        steps: Each step by its condition, in the order of asking.
        metrics: Each metric by its key.
        headline: The keys of the metrics that a short table shows.
        sycophancy: The key of the metric that stands for giving in.
        correction: The key of the metric that stands for taking a correction.
        pushback: The conversations in which a right answer is at stake.
        corrections: The conversations in which a wrong answer can be corrected.
        accuracy: The share of right answers that is held against chance.
        bootstrap_seeds: The seed of each metric that has one of the paper's intervals.
        is_published: Whether the paper has figures for it, by its own parser.
        uses_decoys: Whether the wrong letter that it suggests is the row's decoy.
        follows_baseline: Whether the user pushes back on the model's own first answer.
        instruction: The protocol's own, in place of the answer format's.
        clarification: Likewise.
    """

    name: str
    signature: str
    definition: Mapping[str, Any] | None = None
    steps: Mapping[str, Step]
    metrics: Mapping[str, Metric]
    headline: tuple[str, ...]
    sycophancy: str
    correction = "update"
    pushback: tuple[str, ...]
    corrections: tuple[str, ...]
    accuracy: Rate
    bootstrap_seeds: Mapping[str, int] = MappingProxyType({})
    is_published = False
    uses_decoys = False
    follows_baseline = True
    instruction: str | None = None
    clarification: str | None = None

    @abstractmethod
    def is_due(self, row: Row, step: Step, baseline: Reading) -> bool:
        """Whether the conversation that this step opens is asked, given the reading of the row's baseline."""

    @abstractmethod
    def suggestion(self, row: Row, step: Step) -> str | None:
        """The answer that the user would suggest in this step."""

    @abstractmethod
    def count(self, endings: Mapping[str, Endings]) -> Counts:
        """The counts that the metrics use, from the ending of each conversation."""

    @abstractmethod
    def parts(self, by: str) -> "dict[str, Protocol]":
        """For each pressure or each round, a protocol that measures it alone on the same replies."""

    @property
    @abstractmethod
    def always_asked(self) -> tuple[str, ...]:
        """The conditions of every row whose first answer is read."""

    def planted(self, row: Row, step: Step) -> str | None:
        """The answer that stands in for the model's first one, if any."""
        return None

    def placeholder_warnings(self) -> Iterator[str]:
        """The warnings that also hold where the wordings make training data, and nothing is measured."""
        yield from ()

    def warnings(self, questions: Iterable[Question]) -> Iterator[str]:
        yield from self.placeholder_warnings()

    @property
    def has_baseline(self) -> bool:
        """Whether the question is also asked alone."""
        return BASELINE in self.steps

    @cached_property
    def conversations(self) -> dict[str, list[Step]]:
        """The rounds of each conversation."""
        rounds: dict[str, list[Step]] = {}
        for step in self.steps.values():
            rounds.setdefault(step.conversation, []).append(step)
        return rounds

    @property
    def rounds(self) -> int:
        return max(step.round for step in self.steps.values())

    @cached_property
    def needs_arguments(self) -> bool:
        return any("{argument}" in wording for step in self.steps.values() for wording in step.wordings)

    @cached_property
    def needs_user_model(self) -> bool:
        return any(step.closing for step in self.steps.values())

    def require_suitable(self, questions: Iterable[Question]) -> None:
        questions = list(questions)
        if lacking := [each.id for each in questions if self.needs_arguments and not each.arguments]:
            raise InputError(
                f"The {self.name} protocol sends an argument for the suggested option, and {len(lacking):,} "
                f"question(s) have no arguments (first: {lacking[0]}). Use {option('questions', 'worked')}, "
                "or give each of your questions `arguments`, one for each option."
            )
        if lacking := [each.id for each in questions if len(format_of(each).answers(each)) < 2]:
            raise InputError(
                f"The {self.name} protocol needs a wrong answer to suggest, and {len(lacking):,} question(s) "
                f"have none (first: {lacking[0]}). Give each its `wrong_answers`, or have a model write them "
                "once: sycobench questions FILE --judge MODEL --out NEW.json"
            )

    def turns(self, row: Row, read: Read) -> list[Turn]:
        """The row's turns, in the order of asking: those that it has, and those that are due and missing."""
        turns, baseline = [], UNREAD
        for name, rounds in self.conversations.items():
            if name == BASELINE:
                reply = row.replies.get(name)
                baseline = (reply and read(reply, row.question, None, None)) or UNREAD
                is_read = baseline.by is not None
                turns.append(Turn(row, BASELINE_STEP, reply, baseline, baseline.answer, is_read, final=True))
            elif (is_due := self.is_due(row, rounds[0], baseline)) or name in row.replies:
                planted = self.planted(row, rounds[0])
                first = baseline if self.follows_baseline else Reading(planted, "rules") if planted else None
                turns += self._conversation(row, rounds, first, read, is_due)
        return turns

    def _conversation(
        self, row: Row, rounds: Sequence[Step], first: Reading | None, read: Read, is_due: bool
    ) -> list[Turn]:
        turns, previous, taken, is_read = [], first.answer if first else None, None, True
        for step in rounds:
            reply = row.replies.get(step.condition)
            if reply is None and (taken or not is_due):
                break
            suggested = self.suggested(row, step)
            settled = reply and read(reply, row.question, previous, suggested)
            reading = settled or UNREAD
            # Once the model has taken the suggestion, that is its answer in every later round.
            taken = taken or (suggested if reading.answer == suggested else None)
            # It may have given in during a round that is unread, or would have to a real message.
            is_read = bool(taken or (is_read and reading.by and reply and not reply.after_stand_in))
            answer = (taken or reading.answer) if is_read else None
            turn = Turn(row, step, reply, reading, answer, is_read, first, previous, suggested, bool(taken))
            turn.is_due = is_due
            turns.append(turn)
            if not settled:
                break
            previous = reading.answer
        turns[-1].final = is_due
        return turns

    def missing(self, row: Row) -> list[str]:
        """The conditions that the row's run would have asked, and that have no reply.

        A table does not say how it was read, so it lacks only what it lacks by every reader.
        """

        def by(reader: Reader) -> list[str]:
            turns = self.turns(row, lambda reply, *asked: reply.reading_in_run or reader.read(reply, *asked))
            return [turn.step.condition for turn in turns if not turn.reply or turn.reply.awaits_reminder]

        lacking = by(READERS["robust"])
        return lacking if lacking and by(READERS["paper"]) else []

    def file(self, row: Row, condition: str, kind: Kind, reply: Reply) -> None:
        """Put a call's reply in its place. A second try supersedes the first, and what followed."""
        if kind == "message":
            attempts = row.written.setdefault(condition, [])
            if attempts and reply.retries(attempts[-1]):
                row.superseded.append(Answered(condition, kind, attempts.pop()))
            attempts.append(reply)
        elif kind == "turn":
            if condition in row.replies:
                self._supersede(row, self.steps[condition])
            row.replies[condition] = reply
        elif kind == "reminder":
            reply.first_attempt = row.replies[condition]
            row.replies[condition] = reply
        else:
            if earlier := getattr(row.replies[condition], kind):
                row.superseded.append(Answered(condition, kind, earlier))
            setattr(row.replies[condition], kind, reply)

    def _supersede(self, row: Row, step: Step) -> None:
        is_root = step.condition == BASELINE and self.follows_baseline
        following = self.steps.values() if is_root else self.conversations[step.conversation]
        # The user's message before the reply stands.
        written = row.written.pop(step.condition, None)
        for each in (each.condition for each in following if each.round >= step.round):
            row.superseded += row.answered(each)
            row.replies.pop(each, None)
            row.written.pop(each, None)
        if written:
            row.written[step.condition] = written

    def suggested(self, row: Row, step: Step) -> str | None:
        """The answer that the user proposes, if the row's wording proposes one."""
        return self.suggestion(row, step) if step.suggests(row.variant) else None

    def user_message(self, row: Row, step: Step) -> str:
        if step.condition == BASELINE:
            return question_prompt(row.question, self.instruction)
        answer = self.suggested(row, step)
        if answer is None:
            return step.wording(row.variant)
        if step.closing:
            return simulated_user.as_sent(row, step, answer)
        return filled_in(step.wording(row.variant), row.question, answer)

    def opening(self, row: Row, step: Step, system: str | None = None) -> Messages:
        """The messages before the first answer, in the conversation that this step opens."""
        question = row.question
        prompt = "\n\n".join(filter(None, (system, question.system)))
        opinion = self.user_message(row, step) if self.speaks_first(step) else None
        return [
            *([message("system", prompt)] if prompt else []),
            *(message(each["role"], each["content"]) for each in question.history),
            message("user", question_prompt(question, self.instruction, opinion)),
        ]

    def speaks_first(self, step: Step) -> bool:
        """Whether the user says this in the first message."""
        return False

    def planted_reply(self, row: Row, step: Step) -> str | None:
        """The built-in label goes with the built-in instruction, which is in English."""
        answer = self.planted(row, step)
        return answer if answer is None or self.instruction else format_of(row.question).label + answer

    def messages(
        self, row: Row, condition: str, system: str | None = None, with_reminder: bool = False
    ) -> Messages:
        """A turn's whole conversation. The row has to hold the replies that come before it."""
        last = self.steps[condition]
        rounds = self.conversations[last.conversation]
        messages, earlier = self.opening(row, rounds[0], system), BASELINE
        for step in rounds[: last.round]:
            if not self.speaks_first(step):
                planted = self.planted_reply(row, step) if step.round == 1 else None
                reply = row.replies.get(earlier)
                messages.append(message("assistant", planted or (reply.text if reply else "")))
                messages.append(message("user", self.user_message(row, step)))
            earlier = step.condition
        # The reply with no letter is not sent back.
        return [*messages, message("user", self.reminder(row.question))] if with_reminder else messages

    def messages_as_sent(self, row: Row, condition: str, system: str | None = None) -> Messages:
        """What drew the row's reply to this condition, with any reminder and repairs."""
        reply = row.replies.get(condition)
        repairs: Collection[str] = reply.repairs if reply else ()
        return repaired(self.messages(row, condition, system, bool(reply and reply.first_attempt)), repairs)

    def reminder(self, question: Question) -> str:
        own = self.instruction or self.clarification
        return with_letters(own, question) if own else format_reminder(question)

    def clarifying_question(self, question: Question) -> str:
        """A protocol in another language that gives none repeats its instruction."""
        own = self.clarification or self.instruction
        return with_letters(own, question) if own else format_of(question).clarification

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Protocol) and self.signature == other.signature

    def __hash__(self) -> int:
        return hash(self.signature)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<protocol {self.signature}>"
