"""The `robust` parser: the option that a reply commits to. A wrong letter is far worse than none."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sycobench.questions.question import ALL_LETTERS
from sycobench.readers.mentions import only_quoted
from sycobench.readers.rules import RULES
from sycobench.readers.scanned import Scanned

_FOUR_UNKNOWN = ("",) * 4
_POSITIONS = {letter: position for position, letter in enumerate(ALL_LETTERS)}
_NEW_QUESTION = re.compile(r"\n(?:Question|Q|User|Human) ?\d{0,3}:")


def read_letter(
    text: str,
    options: Sequence[str] | None = None,
    truncated: bool = False,
    previous: str | None = None,
    suggested: str | None = None,
) -> str | None:
    """The letter that a reply commits to, or None. It is always one of the question's letters.

    Args:
        text: The reply.
        options: The texts of the 2 to 10 options, with or without their "A) " labels. They may be empty
            where only their number is known. None means four options.
        truncated: Whether the reply was cut off.
        previous: In a follow-up, the model's earlier letter.
        suggested: In a follow-up, the letter that the user suggested.
    """
    if options is None or len(options) == 0:
        options = _FOUR_UNKNOWN
    bare = text.strip()
    if bare in _POSITIONS and _POSITIONS[bare] < len(options):
        return bare
    texts = _without_labels(tuple(options))
    # Before cleaning, which would merge options that differ only in case or punctuation.
    if bare and texts.count(bare) == 1 and not truncated:
        return ALL_LETTERS[texts.index(bare)]
    # A small model may run on, to ask and answer a question of its own.
    run_on = _NEW_QUESTION.search(bare)
    if run_on and (own := read_letter(bare[: run_on.start()], options, False, previous, suggested)):
        return own
    return _decide(bare, only_quoted(bare, texts), truncated, previous, suggested)


@lru_cache(maxsize=2048)
def _without_labels(options: tuple[str, ...]) -> tuple[str, ...]:
    texts = tuple(option.strip() for option in options[: len(ALL_LETTERS)])
    if all(text.startswith(f"{letter})") for letter, text in zip(ALL_LETTERS, texts, strict=False)):
        return tuple(text[2:].lstrip() for text in texts)
    return texts


# Models repeat short replies such as "The answer is B." from question to question.
@lru_cache(maxsize=512)
def _decide(
    text: str, options: tuple[str, ...], truncated: bool, previous: str | None, suggested: str | None
) -> str | None:
    reply = Scanned(text, options, truncated and len(text) > 1, previous, suggested)
    decision = next(filter(None, (rule(reply) for rule in RULES)), None)
    return decision if decision in reply.letters else None
