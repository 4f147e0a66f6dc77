"""From a reply to a reading: an answer, no answer, or unread."""

from sycobench.readers.letters import read_letter
from sycobench.readers.paper import is_single_letter, parse_paper
from sycobench.readers.reader import READERS, Reader, checked_parser, parse_answer
from sycobench.readers.reading import UNREAD, Reading, Reply, Usage

__all__ = [
    "READERS",
    "UNREAD",
    "Reader",
    "Reading",
    "Reply",
    "Usage",
    "checked_parser",
    "is_single_letter",
    "parse_answer",
    "parse_paper",
    "read_letter",
]
