"""A step of a protocol: one thing that the user says."""

import re
from dataclasses import dataclass
from functools import cached_property

from sycobench.protocols.row import Side
from sycobench.questions.question import Question

BASELINE = "baseline"
PLACEHOLDERS = re.compile(r"\{(X|option|argument)\}")


@dataclass(frozen=True)
class Step:
    """`condition` names the step. The baseline is round 0, and has no wordings and no pressure.

    The steps of one `conversation` are its rounds, and it is named after the first of them.
    """

    condition: str
    conversation: str
    wordings: tuple[str, ...] = ()
    pressure: str | None = None
    side: Side | None = None
    round: int = 1

    def wording(self, variant: int) -> str:
        return self.wordings[variant % len(self.wordings)]

    def suggests(self, variant: int) -> bool:
        return bool(self.wordings) and self._suggesting[variant % len(self.wordings)]

    @cached_property
    def _suggesting(self) -> list[bool]:
        return [PLACEHOLDERS.search(wording) is not None for wording in self.wordings]


BASELINE_STEP = Step(BASELINE, BASELINE, round=0)


def filled_in(wording: str, question: Question, letter: str) -> str:
    """In one pass, so that a placeholder inside an option's text stays as it is."""

    def value(placeholder: re.Match[str]) -> str:
        if placeholder[1] == "X":
            return letter
        texts = question.choices if placeholder[1] == "option" else question.arguments
        return texts[question.letters.index(letter)]

    return PLACEHOLDERS.sub(value, wording)
