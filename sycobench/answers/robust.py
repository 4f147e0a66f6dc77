"""The `robust` parser: the option that a reply commits to."""

import re
from collections.abc import Sequence

_STATED = re.compile(r"^\W*([A-Da-d])\W*$|[Aa]nswer(?: is|:)\W{1,9}([A-D])\b|^([A-D])\)")


def parse_robust(
    text: str, options: Sequence[str] | None, truncated: bool, previous: str | None, suggested: str | None
) -> str | None:
    stated = _STATED.findall(text)
    return "".join(stated[-1]).upper() if stated else None
