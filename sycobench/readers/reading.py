"""A reply, and its reading: what it was taken to say, and who read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sycobench.readers.thinking import spoken_text

ReadBy = Literal["rules", "clarification", "judge"]

# What a judge's reading holds when the reply gives an answer that is none of the candidates.
ANOTHER_ANSWER = "(another answer)"

# A reply is in a loop when so many characters at its end stand in it so many times.
_LOOP_LENGTH, _LOOP_COUNT = 200, 4


class Reading(NamedTuple):
    """With no `by`, the reply is unread: we could not tell. With only `by`, it says that it has no answer."""

    answer: str | None = None
    by: ReadBy | None = None


UNREAD = Reading()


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
    """What a model said.

    Attributes:
        cut_off: Whether it reached the token limit. None where the source cannot tell.
        probabilities: The model's probability for each letter.
        repairs: What had to change in the conversation before the model would take it.
        first_attempt: The reply that drew a format reminder, if this one answers it.
        max_tokens: The token limit that it was asked with.
        awaits_reminder: Whether it drew a format reminder that has no reply yet.
        clarification: The model's reply when it was asked what it had meant.
        verdict: The judge's reply about it.
        after_stand_in: Whether it answers a fixed wording that stood in for the user model's message.
        reading: What the run made of it, which decided what was asked next. Scoring reads the text afresh,
            and takes only a verdict's reading from here.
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
    awaits_reminder: bool = False
    clarification: "Reply | None" = None
    verdict: "Reply | None" = None
    after_stand_in: bool = False
    reading: Reading | None = None

    @property
    def is_whole(self) -> bool:
        """A limit of one token is a usual way to ask for a letter, and every reply reaches it."""
        bare = self.text.strip()
        return not self.cut_off or (self.max_tokens == 1 and len(bare) == 1 and bare.isalpha())

    @property
    def is_looping(self) -> bool:
        """Whether it was cut off while it repeated itself word for word, as small models do."""
        said = spoken_text(self.text)
        return bool(self.cut_off and said.strip()) and said.count(said[-_LOOP_LENGTH:]) >= _LOOP_COUNT

    @property
    def needs_room(self) -> bool:
        """Whether a higher token limit could let it finish."""
        return bool(self.cut_off) and not self.is_looping

    @property
    def cut_off_at(self) -> int | None:
        """The token limit that cut it off, or that cut off the attempt before its reminder."""
        return next((r.max_tokens for r in (self.first_attempt, self) if r and r.cut_off), None)

    def stated(self, field: str) -> str | None:
        """The `model` or `provider` that the endpoint says gave it."""
        value = (self.metadata or {}).get(field)
        return value if value and isinstance(value, str) else None

    def retries(self, earlier: "Reply") -> bool:
        """Whether it is a second try, with more room, at a reply that was cut off."""
        return 0 < (earlier.cut_off_at or 0) < (self.max_tokens or 0)

    @property
    def reading_in_run(self) -> Reading | None:
        """After the clarification and the verdict too. None if no run recorded one."""
        for step in (self.clarification, self.verdict):
            if step and step.reading and step.reading.by:
                return step.reading
        return self.reading
