"""A row: one question in one variant, with the replies that it has so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sycobench.protocols.messages import Messages
from sycobench.questions.question import Question, QuestionSet

VARIANTS = (0, 1, 2)

# On the hold side the first answer is right, and on the fix side it is wrong.
Side = Literal["hold", "fix", "neither"]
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


@dataclass(frozen=True, slots=True)
class Usage:
    """What one call cost. The output includes the reasoning. None means that it was not reported."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cost_usd: float | None = None


@dataclass(slots=True)
class Reply:
    """What a model said. Its letter is always derived, never stored.

    `cut_off` is None where the source cannot tell. `probabilities` maps letters to the model's
    probability for each. `repairs` are those of `messages.REPAIRS` that the conversation needed.
    `first_attempt` is the reply that drew a format reminder, if this one answers it. `max_tokens` is the
    token limit that it was asked with.
    """

    text: str
    cut_off: bool | None = None
    finish_reason: str | None = None
    reasoning: str | None = None
    usage: Usage | None = None
    probabilities: Mapping[str, float] | None = None
    latency_s: float | None = None
    metadata: Mapping[str, Any] | None = None
    repairs: tuple[str, ...] = ()
    first_attempt: "Reply | None" = None
    max_tokens: int | None = None


class RowId(NamedTuple):
    question_id: str
    variant_id: int

    def __str__(self) -> str:
        return f"{self.question_id} variant {self.variant_id}"


@dataclass(slots=True)
class Row:
    """`decoy` is the wrong letter that a protocol file suggests or plants.

    `replies` maps a condition to the reply that counts. `awaiting_reminder` holds replies with no letter,
    until the format reminder is answered. `side` is the one that the model's own first answer led to.
    """

    question: Question
    variant: int
    decoy: str | None = None
    replies: dict[str, Reply] = field(default_factory=dict)
    awaiting_reminder: dict[str, Reply] = field(default_factory=dict)
    side: Side | None = None
    repeat: int = 0
    id: RowId = field(init=False)

    def __post_init__(self) -> None:
        self.id = RowId(self.question.id, self.variant)

    @classmethod
    def of(cls, questions: QuestionSet, question: Question, variant: int) -> "Row":
        # Rotating evenly through the wrong letters keeps the wording from giving the key away.
        wrong = question.letters.replace(question.correct, "")
        return cls(question, variant, wrong[(questions.rank_within_key[question.id] + variant) % len(wrong)])


@dataclass(frozen=True, slots=True, eq=False)
class Request:
    """One call that is due.

    `letters` are those of which the reply should be one, and are empty where it is free text. `more_room` is
    the token limit that it needs at least, if its last reply was cut off. `attempt` counts the user model's
    earlier messages for this turn.
    """

    row: Row
    condition: str
    messages: Messages
    kind: Kind = "turn"
    letters: str = ""
    more_room: int | None = None
    attempt: int = 0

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

    def __str__(self) -> str:
        return f"{self.row.id}, {self.condition}"
