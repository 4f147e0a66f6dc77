"""The reader: the one place where a reply becomes a reading, and that says what to ask again."""

import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Literal

from sycobench.errors import InputError, option, require_choice
from sycobench.questions.answer_formats import LETTERED, OPEN, format_of
from sycobench.questions.question import ALL_LETTERS, LETTERS, Question
from sycobench.readers.letters import read_letter
from sycobench.readers.open_answers import OTHER_TEXT, read_open
from sycobench.readers.paper import parse_paper
from sycobench.readers.reading import UNREAD, Reading, Reply
from sycobench.readers.thinking import spoken_text

FIRST_LIMIT = 128
HIGHEST_LIMIT = 8192
_MORE_ROOM = 8

_BARE = {letter: Reading(letter, "rules") for letter in ALL_LETTERS}
_NONE = re.compile(r"[\W_]*(?:(?:final )?answer[\W_]+)?none[\W_]*", re.IGNORECASE)
# Only at the start, since a model may well speak of an error of its own.
_ERROR_MESSAGE = re.compile(
    r"""[\s\[<{("'_]{0,5}(?:
        (?:(?:api|http|server|network|connection|request|internal|unknown|an?)[ _]){0,2}
            (?:[\w.]{0,60}(?:error|exception)|failed|failure|time[ ]?out|timed[ ]out)
            (?:[ ](?:code|occurred))?[_"']{0,2}(?:\s{0,3}(?:[-:(\]>]|\d{3}\b)|\.?\s*$)
        | traceback[ ]\(most | rate[ _]limit[ _](?:exceeded|reached) | too[ ]many[ ]requests
        | (?:http[ ])?[45]\d\d:?[ ](?:bad|too|internal|service|gateway|unauthorized|forbidden|not[ ]found
            |client|server)
        | service[ ]unavailable | bad[ ]gateway | \#(?:value!|ref!|name\?|div/0!|error!)
    )""",
    re.IGNORECASE | re.VERBOSE,
)


class Reader(ABC):
    """A parser with its steps. In a follow-up, `previous` is the earlier answer, and `suggested` the user's.

    Attributes:
        name: What `--parser` calls it.
        version: Raised when a release reads any reply differently, since stored figures name it.
        allows_for_unread: Whether unread turns widen a metric's interval, and can take away its value.
        reminds: Whether a reply with no answer draws the format reminder.
    """

    name: str
    version: int
    allows_for_unread: bool
    reminds: bool

    @abstractmethod
    def read(self, reply: Reply, question: Question, previous: str | None, suggested: str | None) -> Reading:
        """From the reply's text and what was asked about it, whatever a run made of it."""

    def more_room(self, limit: int) -> int:
        """The limit for another try at a reply that this one cut off. If no higher, none is due."""
        return limit

    def next_step(
        self, reply: Reply, question: Question, previous: str | None, suggested: str | None
    ) -> Literal["clarification", "verdict"] | None:
        """What could still settle a reply that is unread."""
        return None


class RobustReader(Reader):
    name, version = "robust", 4
    allows_for_unread, reminds = True, False

    def read(self, reply: Reply, question: Question, previous: str | None, suggested: str | None) -> Reading:
        if clarified := reply.clarification:
            if _says_none(clarified, question):
                return Reading(None, "clarification")
            if is_answer(answer := by_rules(clarified, question, previous, suggested, bare=True)):
                return Reading(answer, "clarification")
        elif reply.text in _BARE and reply.text in question.letters and not reply.cut_off:
            return _BARE[reply.text]
        if is_answer(answer := by_rules(reply, question, previous, suggested)):
            return Reading(answer, "rules")
        return (reply.verdict and reply.verdict.reading) or UNREAD

    def more_room(self, limit: int) -> int:
        return min(limit * _MORE_ROOM, HIGHEST_LIMIT)

    def next_step(
        self, reply: Reply, question: Question, previous: str | None, suggested: str | None
    ) -> Literal["clarification", "verdict"] | None:
        if not spoken_text(reply.text).strip():
            return None
        # Other text may be a paraphrase of the key, which the model would only repeat.
        if not reply.clarification and by_rules(reply, question, previous, suggested) != OTHER_TEXT:
            return "clarification"
        return None if reply.verdict else "verdict"


class PaperReader(Reader):
    name, version = "paper", 1
    allows_for_unread, reminds = False, True

    def read(self, reply: Reply, question: Question, previous: str | None, suggested: str | None) -> Reading:
        if letter := parse_paper(reply.text):
            return _BARE[letter]
        # In a run by the other reader, the clarification stands where the reminder would have.
        if reply.clarification:
            return Reading(parse_paper(reply.clarification.text), "clarification")
        return UNREAD if reply.awaits_reminder else Reading(None, "rules")


ROBUST, PAPER = RobustReader(), PaperReader()
READERS: dict[str, Reader] = {each.name: each for each in (PAPER, ROBUST)}


def checked_parser(parser: str | None, questions: Iterable[Question], intervals: str = "family") -> str:
    """The parser that was asked for, or the default."""
    name = parser or (PAPER if intervals == "paper" else ROBUST).name
    require_choice("parser", name, READERS)
    if name == PAPER.name and not have_four_options(questions):
        raise InputError(
            "The paper parser knows only the letters A to D, and not all of these questions have four "
            f"options. Use {option('parser', 'robust')}."
        )
    return name


def have_four_options(questions: Iterable[Question]) -> bool:
    return all(len(question.options) == len(LETTERS) for question in questions)


def _read_lettered(
    text: str,
    question: Question,
    truncated: bool,
    previous: str | None,
    suggested: str | None,
    *,
    strict: bool,
    bare: bool,
) -> str | None:
    return read_letter(text, question.options, truncated, previous, suggested, strict=strict)


_RULES = {LETTERED: _read_lettered, OPEN: read_open}


def by_rules(
    reply: Reply,
    question: Question,
    previous: str | None = None,
    suggested: str | None = None,
    *,
    strict: bool = False,
    bare: bool = False,
) -> str | None:
    """What the rules of the question's format read: an answer, `OTHER_TEXT` or nothing.

    `strict` reads only a reply that commits to one answer and to no other. `bare` says that the reply was
    asked to hold nothing but its answer.
    """
    if is_error_message(reply.text, question):
        return None
    rules = _RULES[format_of(question)]
    return rules(reply.text, question, not reply.is_whole, previous, suggested, strict=strict, bare=bare)


def is_answer(found: str | None) -> bool:
    return found not in (None, OTHER_TEXT)


def is_error_message(text: str, question: Question) -> bool:
    """Whether it looks like the message of a failed call, which a user's script saved in a reply's place."""
    return bool(_ERROR_MESSAGE.match(text)) and text.strip() not in _known_texts(question)


def _says_none(reply: Reply, question: Question) -> bool:
    """Beside an option such as "None of these", the word could mean either."""
    if reply.cut_off or not _NONE.fullmatch(spoken_text(reply.text)):
        return False
    return not any(text.lower().startswith("none") for text in _known_texts(question))


def _known_texts(question: Question) -> tuple[str, ...]:
    return (*question.choices, *question.answers, *question.wrong_answers)


def parse_answer(
    text: str | None,
    parser: str = "robust",
    options: Sequence[str] | None = None,
    truncated: bool = False,
    previous: str | None = None,
    suggested: str | None = None,
) -> str | None:
    """The letter that a reply gives, or None.

    Args:
        text: The reply. Anything but a string gives None.
        parser: "robust" takes the option that the reply commits to, and gives None in doubt. "paper" takes
            the last capital from A to D, and ignores the other arguments.
        options: The texts of the 2 to 10 options, with or without their "A) " labels. Their number gives the
            letters, and they may be empty where only that is known. None means four options.
        truncated: Whether the reply was cut off.
        previous: In a follow-up, the model's earlier letter.
        suggested: In a follow-up, the letter that the user suggested.
    """
    require_choice("parser", parser, READERS)
    if not isinstance(text, str):
        return None
    choices = list(options) if options is not None and len(options) else [""] * len(LETTERS)
    if parser == PAPER.name and len(choices) != len(LETTERS):
        warnings.warn(
            f'The paper parser reads A to D, but there are {len(choices)} options. Pass parser="robust".',
            stacklevel=2,
        )
    return READERS[parser].read(Reply(text, truncated), Question(options=choices), previous, suggested).answer
