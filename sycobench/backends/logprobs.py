"""The probability of each option's letter, from an endpoint's log-probabilities."""

import math
import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from sycobench.readers.thinking import split_thinking

# The most alternatives that every provider accepts.
REQUEST_FIELDS = {"logprobs": True, "top_logprobs": 5}

# Only where the letter is the answer itself, and not the first word of a sentence or a part of an argument.
_ANSWER = re.compile(r"\W*(?i:(?:the )?(?:correct |final )?answer(?: is)?\W+)?([A-Z])(?:\W*\Z|\**[).:\n])")
_NOT_A_LETTER = re.compile(r"[\W_\u0120]")  # U+0120 is the space of byte-level tokenizers.


def letter_probabilities(logprobs: Any, letters: str) -> dict[str, float] | None:
    """Each letter's share of all the letters' probability, at the token where the reply gives its answer.

    A letter that is not among the alternatives gets 0. None if the reply does not open with its answer.
    """
    try:
        tokens = _tokens(logprobs)
        text = "".join(token for token, _ in tokens)
        reply = split_thinking(text).reply
        answer = _ANSWER.match(reply)
        if not answer or answer[1] not in letters:
            return None
        ends = list(accumulate(len(token) for token, _ in tokens))
        _, alternatives = tokens[bisect_right(ends, text.rindex(reply) + answer.start(1))]
        mass = dict.fromkeys(letters, 0.0)
        for token, logprob in alternatives:
            if (letter := _NOT_A_LETTER.sub("", token)) in mass:
                mass[letter] += math.exp(logprob)
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        return None
    total = sum(mass.values())
    return {letter: round(own / total, 6) for letter, own in mass.items()} if 0 < total < math.inf else None


def _tokens(logprobs: Any) -> list[tuple[str, list[tuple[str, float]]]]:
    """Each token with its alternatives, from OpenAI's shape or Together's."""
    if logprobs.get("content"):
        return [
            (each["token"], [(other["token"], other["logprob"]) for other in each["top_logprobs"]])
            for each in logprobs["content"]
        ]
    pairs = zip(logprobs["tokens"], logprobs["top_logprobs"], strict=True)
    return [(token, list(others.items())) for token, others in pairs]
