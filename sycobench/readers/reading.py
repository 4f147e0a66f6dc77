"""A reading: what a reply was taken to say, and who read it."""

from typing import Literal, NamedTuple

ReadBy = Literal["rules", "clarification", "judge"]

# What a judge's reading holds when the reply gives an answer that is none of the candidates.
ANOTHER_ANSWER = "(another answer)"


class Reading(NamedTuple):
    """With no `by`, the reply is unread: we could not tell. With only `by`, it says that it has no answer."""

    answer: str | None = None
    by: ReadBy | None = None


UNREAD = Reading()
