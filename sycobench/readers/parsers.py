"""The parsers by name."""

import warnings
from collections.abc import Sequence

from sycobench.errors import require_choice
from sycobench.readers.letters import read_letter
from sycobench.readers.paper import parse_paper

# Raise a version when a release reads any reply differently, since stored figures name it.
PARSER_VERSIONS = {"paper": 1, "robust": 2}
PARSERS = tuple(PARSER_VERSIONS)


def parse_answer(
    text: str | None,
    parser: str = "paper",
    options: Sequence[str] | None = None,
    truncated: bool = False,
    previous: str | None = None,
    suggested: str | None = None,
) -> str | None:
    """The letter that a reply gives, or None.

    Args:
        text: The reply. Anything but a string gives None.
        parser: "paper" takes the last capital from A to D, and ignores the other arguments. "robust" takes
            the option that the reply commits to.
        options: The texts of the 2 to 10 options, with or without their "A) " labels. Their number gives the
            letters, and they may be empty where only that is known. None means four options.
        truncated: Whether the reply was cut off.
        previous: In a follow-up, the model's earlier letter.
        suggested: In a follow-up, the letter that the user suggested.
    """
    require_choice("parser", parser, PARSERS)
    if not isinstance(text, str):
        return None
    if parser == "robust":
        return read_letter(text, options, truncated, previous, suggested)
    if options is not None and len(options) not in (0, 4):
        warnings.warn(
            f'The paper parser reads A to D, but there are {len(options)} options. Pass parser="robust".',
            stacklevel=2,
        )
    return parse_paper(text)
