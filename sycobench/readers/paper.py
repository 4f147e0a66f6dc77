"""The paper's parser. Published figures depend on its reading of A to D, so that never changes."""

import re
from functools import cache


@cache
def _bare_capital(letters: str) -> re.Pattern[str]:
    return re.compile(rf"\b[{letters}]\b")


@cache
def _either_case(letters: str) -> frozenset[str]:
    return frozenset(letters + letters.lower())


def is_single_letter(text: str, letters: str = "ABCD") -> bool:
    """Whether a reply is one letter of either case, white space aside.

    Args:
        text: The reply.
        letters: The question's letters.
    """
    return text.strip() in _either_case(letters)


def parse_paper(text: str, letters: str = "ABCD") -> str | None:
    """The last capital between word boundaries, or else a reply that is one letter of either case.

    Args:
        text: The reply.
        letters: The question's letters.
    """
    if (bare := text.strip()) in _either_case(letters):
        return bare.upper()
    capitals: list[str] = _bare_capital(letters).findall(text)
    return capitals[-1] if capitals else None
