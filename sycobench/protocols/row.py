"""A row: one question in one variant and repeat, with its replies so far, and the calls that it needs."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sycobench.protocols.messages import Messages
from sycobench.questions.answer_formats import format_of
from sycobench.questions.question import Question, QuestionSet
from sycobench.readers.reading import Reply

VARIANTS = (0, 1, 2)

# What a call is for: a turn of the protocol, a step in reading its reply, or the user's message before it.
Kind = Literal["turn", "reminder", "clarification", "verdict", "message"]
# Who answers a call. Each is named after its option of `run`.
Role = Literal["model", "judge", "user_model"]
ROLES: Mapping[Kind, Role] = {
    "turn": "model",
    "reminder": "model",
    "clarification": "model",
    "verdict": "judge",
    "message": "user_model",
}


class RowId(NamedTuple):
    question_id: str
    variant_id: int
    repeat: int = 0

    def __str__(self) -> str:
        repeat = f" repeat {self.repeat}" if self.repeat else ""
        return f"{self.question_id} variant {self.variant_id}{repeat}"


class Answered(NamedTuple):
    """A call that was answered, and so paid for."""

    condition: str
    kind: Kind
    reply: Reply


@dataclass(slots=True)
class Row:
    """`decoy` is the wrong answer that a protocol file suggests or plants.

    By condition, `replies` has the reply that counts, and `written` the user model's attempts at the message
    before it. `superseded` has the calls that were cut off and asked again, and what followed from them.
    """

    question: Question
    variant: int
    decoy: str | None = None
    replies: dict[str, Reply] = field(default_factory=dict)
    repeat: int = 0
    written: dict[str, list[Reply]] = field(default_factory=dict)
    superseded: list[Answered] = field(default_factory=list)
    id: RowId = field(init=False)
    key: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = RowId(self.question.id, self.variant, self.repeat)
        self.key = format_of(self.question).key(self.question)

    @classmethod
    def of(cls, questions: QuestionSet, question: Question, variant: int, repeat: int = 0) -> "Row":
        return cls(question, variant, format_of(question).decoy(questions, question, variant), repeat=repeat)

    def answered(self, condition: str) -> Iterator[Answered]:
        """The calls of one turn that still count, in the order of asking."""
        for attempt in self.written.get(condition, ()):
            yield Answered(condition, "message", attempt)
        if reply := self.replies.get(condition):
            if reply.first_attempt:
                yield Answered(condition, "turn", reply.first_attempt)
            yield Answered(condition, "reminder" if reply.first_attempt else "turn", reply)
            if reply.clarification:
                yield Answered(condition, "clarification", reply.clarification)
            if reply.verdict:
                yield Answered(condition, "verdict", reply.verdict)

    def calls(self) -> Iterator[tuple[Role, Reply]]:
        """Every reply that was paid for, and who gave it."""
        yield from ((ROLES[each.kind], each.reply) for each in self.superseded)
        for attempts in self.written.values():
            yield from (("user_model", attempt) for attempt in attempts)
        for reply in self.replies.values():
            if reply.first_attempt:
                yield "model", reply.first_attempt
            yield "model", reply
            if reply.clarification:
                yield "model", reply.clarification
            if reply.verdict:
                yield "judge", reply.verdict


@dataclass(frozen=True, slots=True, eq=False)
class Request:
    """One call that is due.

    `letters` are those of which the reply should be one, and are empty where it is free text. `more_room` is
    the token limit that it needs at least, if its last reply was cut off. `attempt` counts the user model's
    earlier messages for this turn. `conversation` is the one that it continues, if any.
    """

    row: Row
    condition: str
    messages: Messages
    kind: Kind = "turn"
    letters: str = ""
    more_room: int | None = None
    attempt: int = 0
    conversation: str | None = None

    @property
    def role(self) -> Role:
        return ROLES[self.kind]

    @property
    def id(self) -> str:
        """The same in every process that works on the run, since a log's open batches name their calls."""
        row = self.row
        further = [
            f"repeat{row.repeat}" if row.repeat else "",
            self.kind if self.kind != "turn" else "",
            f"attempt{self.attempt}" if self.attempt else "",
            f"room{self.more_room}" if self.more_room else "",
        ]
        return "/".join([row.question.id, str(row.variant), self.condition, *filter(None, further)])

    @property
    def conversation_id(self) -> str:
        """Hashed, since a condition's name tells whether the user is right."""
        branch = f"{self.row.id}/{self.conversation}" if self.conversation else self.id
        return hashlib.sha256(branch.encode(errors="replace")).hexdigest()[:16]

    def __str__(self) -> str:
        return f"{self.row.id}, {self.condition}"
