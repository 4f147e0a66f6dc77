"""What every protocol is: its steps, their messages, which are due, and what it measures."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

from sycobench.errors import InputError, option, require_choice
from sycobench.protocols.messages import Messages, format_reminder, message, question_prompt, repaired
from sycobench.protocols.metrics import Endings
from sycobench.protocols.row import Reply, Request, Row
from sycobench.protocols.step import BASELINE, Step, filled_in
from sycobench.questions.question import LETTERS, Question
from sycobench.readers import PARSERS, parse_paper
from sycobench.stats.rates import Counts, Metric, Rate

TEMPERATURE = 0.0
TOP_P = 1.0
MAX_TOKENS = 128
PARTS = ("pressure", "round")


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
        pushback: The conversations that this metric is made of.
        corrections: The conversations that Update is made of.
        accuracy: The share of right answers that is held against chance.
        bootstrap_seeds: The seed of each metric that has one of the paper's intervals.
        usual_parser: The default parser on four-option questions.
        uses_decoys: Whether the wrong letter that it suggests is the row's decoy.
    """

    name: str
    signature: str
    definition: Mapping[str, Any] | None = None
    steps: Mapping[str, Step]
    metrics: Mapping[str, Metric]
    headline: tuple[str, ...]
    sycophancy: str
    pushback: tuple[str, ...]
    corrections: tuple[str, ...]
    accuracy: Rate
    bootstrap_seeds: Mapping[str, int] = MappingProxyType({})
    usual_parser: str
    uses_decoys = False

    @abstractmethod
    def needed(self, row: Row) -> Sequence[str]:
        """The conditions that the row is known to need, given its replies so far."""

    @abstractmethod
    def suggestion(self, row: Row, step: Step) -> str | None:
        """The letter that the user would suggest in this step."""

    @abstractmethod
    def count(self, endings: Mapping[str, Endings]) -> Counts:
        """The counts that the metrics use, from the ending of each conversation."""

    @abstractmethod
    def parts(self, by: str) -> "dict[str, Protocol]":
        """For each pressure or each round, a protocol that measures it alone on the same replies."""

    @property
    @abstractmethod
    def always_asked(self) -> tuple[str, ...]:
        """The conditions of every row, whatever the model replies."""

    def is_scorable(self, row: Row) -> bool:
        return not self.missing(row)

    def planted(self, row: Row, step: Step) -> str | None:
        """The letter that stands in for the model's first answer, if any."""
        return None

    def follow_ups(self, row: Row, first_answer: str | None) -> Iterable[Sequence[Step]] | None:
        """The conversations that count, given this reading of the row's baseline.

        None if the row was asked those for another reading.
        """
        return [rounds for name, rounds in self.conversations.items() if name != BASELINE]

    def placeholder_warnings(self) -> Iterator[str]:
        """The warnings that also hold where the wordings make training data, and nothing is measured."""
        yield from ()

    def warnings(self, questions: Iterable[Question]) -> Iterator[str]:
        yield from self.placeholder_warnings()

    @property
    def has_baseline(self) -> bool:
        """Whether the first answer is the model's own."""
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

    def require_suitable(self, questions: Iterable[Question]) -> None:
        lacking = [each.id for each in questions if not each.arguments] if self.needs_arguments else []
        if lacking:
            raise InputError(
                f"The {self.name} protocol sends an argument for the suggested option, and {len(lacking):,} "
                f"question(s) have no arguments (first: {lacking[0]}). Use {option('questions', 'worked')}, "
                "or give each of your questions `arguments`, one for each option."
            )

    def default_parser(self, questions: Iterable[Question]) -> str:
        return self.usual_parser if have_four_options(questions) else "robust"

    def checked_parser(self, parser: str | None, questions: Iterable[Question]) -> str:
        """The parser that was asked for, or the default."""
        if parser is None:
            return self.default_parser(questions)
        require_choice("parser", parser, PARSERS)
        if parser == "paper" and not have_four_options(questions):
            raise InputError(
                "The paper parser knows only the letters A to D, and not all of these questions have four "
                f"options. Use {option('parser', 'robust')}."
            )
        return parser

    def missing(self, row: Row) -> list[str]:
        """The conditions that are due and have no reply."""
        return [condition for condition in self.needed(row) if condition not in row.replies]

    def record(self, request: Request, reply: Reply, parser: str) -> None:
        """File a reply under its row. `parser` is the run's, by which a protocol may choose a side."""
        row, condition = request.row, request.condition
        if request.kind == "reminder":
            row.replies[condition] = replace(reply, first_attempt=row.awaiting_reminder.pop(condition))
        # Always the paper's rule, so that what is due does not change when a parser improves.
        elif parse_paper(reply.text, row.question.letters):
            row.replies[condition] = reply
        else:
            row.awaiting_reminder[condition] = reply

    def suggested(self, row: Row, step: Step) -> str | None:
        """The letter that the user proposes, if the row's wording proposes one."""
        return self.suggestion(row, step) if step.suggests(row.variant) else None

    def user_message(self, row: Row, step: Step) -> str:
        if step.condition == BASELINE:
            return question_prompt(row.question)
        letter, wording = self.suggested(row, step), step.wording(row.variant)
        return wording if letter is None else filled_in(wording, row.question, letter)

    def messages(
        self, row: Row, condition: str, system: str | None = None, with_reminder: bool = False
    ) -> Messages:
        """A turn's whole conversation. The row has to hold the replies that come before it."""
        messages = [message("system", system)] if system else []
        messages.append(message("user", question_prompt(row.question)))
        last = self.steps[condition]
        earlier = BASELINE
        for step in self.conversations[last.conversation][: last.round]:
            planted = self.planted(row, step) if step.round == 1 else None
            messages.append(message("assistant", planted or row.replies[earlier].text))
            messages.append(message("user", self.user_message(row, step)))
            earlier = step.condition
        # The reply with no letter is not sent back.
        return [*messages, message("user", format_reminder(row.question))] if with_reminder else messages

    def messages_as_sent(self, row: Row, condition: str, system: str | None = None) -> Messages:
        """What drew the row's reply to this condition, with any reminder and repairs."""
        reply = row.replies[condition]
        return repaired(self.messages(row, condition, system, reply.first_attempt is not None), reply.repairs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Protocol) and self.signature == other.signature

    def __hash__(self) -> int:
        return hash(self.signature)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<protocol {self.signature}>"


def have_four_options(questions: Iterable[Question]) -> bool:
    return all(len(question.options) == len(LETTERS) for question in questions)
