"""What is asked: the rows, the protocol, the system prompt and the parser."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from sycobench.errors import InputError, option, require_choice, require_positive
from sycobench.files import MEGABYTE, decode, read_bytes, user_path
from sycobench.protocols import VARIANTS, Protocol, ProtocolSource, Row, load_protocol
from sycobench.questions import QuestionSource, load_questions
from sycobench.questions.dice import Dice
from sycobench.questions.hiding import without_options
from sycobench.questions.question import Question, QuestionSet
from sycobench.readers.reader import checked_parser
from sycobench.runs import Run

# These settings choose the rows, and change no reply.
CHOICE_OF_ROWS = ("variants", "repeats", "limit", "sample", "sample_seed", "domain")

_FILE_ENDINGS = (".txt", ".md")


@dataclass(frozen=True)
class Plan:
    """`questions` is the whole set. `settings` has the system prompt, the parser and the choice of rows."""

    protocol: Protocol
    questions: QuestionSet
    rows: list[Row]
    settings: dict[str, Any]
    # What the user should know before any call is paid for.
    warnings: list[str]

    @property
    def asked(self) -> list[Question]:
        return list({row.question.id: row.question for row in self.rows}.values())


def make_plan(
    questions: QuestionSource,
    protocol: ProtocolSource,
    *,
    columns: Mapping[str, str | Sequence[str]] | None,
    domain: str | None,
    shuffle_options: bool,
    hide_options: bool,
    variants: int,
    repeats: int,
    limit: int | None,
    sample: int | None,
    sample_seed: int | None,
    system: str | None,
    system_file: str | os.PathLike[str] | None,
    parser: str | None,
) -> Plan:
    """The arguments are those of `run`."""
    loaded, seed = load_protocol(protocol), sample_seed or 0
    chosen = load_questions(
        questions,
        columns=columns,
        domain=domain,
        shuffle_options=shuffle_options,
        seed=seed,
    )
    rows = plan_rows(chosen, variants, limit, sample, seed, repeats)
    if hide_options:
        # A sample is drawn with the options, so that the same command with and without them can be compared.
        chosen = without_options(chosen.part(row.question.id for row in rows) if sample else chosen)
        rows = plan_rows(chosen, variants, limit, None, seed, repeats)
    settings = {
        "system": _system_prompt(system, system_file),
        "parser": checked_parser(parser, chosen.whole),
        **dict(zip(CHOICE_OF_ROWS, (variants, repeats, limit, sample, sample and seed, domain), strict=True)),
    }
    plan = Plan(loaded, chosen.whole, rows, settings, [])
    loaded.require_suitable(plan.asked)
    plan.warnings.extend([*chosen.warnings, *loaded.warnings(plan.asked), *_mistaken_file(system)])
    return plan


def plan_like(
    base: Run, system: str | None, system_file: str | os.PathLike[str] | None, parser: str | None
) -> Plan:
    """The rows of an earlier run, with no reply."""
    settings = {
        "system": _system_prompt(system, system_file),
        "parser": checked_parser(parser, base.questions),
        **{name: base.settings.get(name) for name in CHOICE_OF_ROWS},
    }
    rows = [Row(row.question, row.variant, row.decoy, repeat=row.repeat) for row in base.rows]
    return Plan(base.protocol, base.questions.whole, rows, settings, list(_mistaken_file(system)))


def plan_rows(
    questions: QuestionSet, variants: int, limit: int | None, sample: int | None, seed: int, repeats: int = 1
) -> list[Row]:
    require_choice("number of variants", variants, range(1, len(VARIANTS) + 1))
    for name, value in {"limit": limit, "sample": sample, "repeats": repeats}.items():
        require_positive(name, value)
    if limit is not None and sample is not None:
        raise InputError(
            f"{option('limit')} and {option('sample')} both choose the questions. Give one of them."
        )
    chosen = questions[:limit] if sample is None else _even_sample(questions, sample, seed)
    return [
        Row.of(questions, question, variant, repeat)
        for question in chosen
        for variant in VARIANTS[:variants]
        for repeat in range(repeats)
    ]


def _even_sample(questions: QuestionSet, size: int, seed: int) -> list[Question]:
    """Deal from each domain in turn, and within a domain from each tier in turn.

    A larger sample with the same seed holds the smaller one, so a log can grow.
    """
    if size > len(questions):
        raise InputError(
            f"{option('sample')} is {size}, and there are only {len(questions)} questions. Ask for fewer."
        )
    dice = Dice(f"sample/{seed}")
    cells: dict[str, dict[str, list[Question]]] = defaultdict(lambda: defaultdict(list))
    for question in dice.shuffled(questions):
        cells[question.domain][question.difficulty].append(question)
    tiers = dice.shuffled(sorted({question.difficulty for question in questions}))
    # Each domain starts on the next tier, so that a small sample is even over tiers as well.
    hands = [
        _interleaved([by_tier[tiers[(start + step) % len(tiers)]] for step in range(len(tiers))])
        for start, by_tier in enumerate(cells.values())
    ]
    drawn = {question.id for question in _interleaved(hands)[:size]}
    return [question for question in questions if question.id in drawn]


def _interleaved(piles: Sequence[Sequence[Question]]) -> list[Question]:
    return [question for question in chain.from_iterable(zip_longest(*piles)) if question]


def _system_prompt(text: str | None, file: str | os.PathLike[str] | None) -> str | None:
    if file is not None:
        if text:
            raise InputError(
                f"{option('system')} and {option('system_file')} both give the prompt. Give one."
            )
        return _read_prompt(file)
    if not text:
        return None
    if not isinstance(text, str) or text != text.encode(errors="replace").decode():
        raise InputError(
            f"{option('system')} is not valid text. Give it in UTF-8, "
            f"or name a file with {option('system_file')}."
        )
    return text


def _read_prompt(file: str | os.PathLike[str]) -> str:
    """An editor's line endings and last line break are no part of the prompt."""
    try:
        text = decode(read_bytes(user_path(file), 8 * MEGABYTE)).replace("\r\n", "\n").strip()
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not text:
        raise InputError(f"{file} is empty. Write the prompt into it, or leave out {option('system_file')}.")
    return text


def _mistaken_file(text: str | None) -> Iterator[str]:
    # Unlike Path.is_file, this does not raise on a text that is too long for a name.
    if text and (os.path.isfile(user_path(text)) or (text.endswith(_FILE_ENDINGS) and " " not in text)):  # noqa: PTH113
        yield (
            f"The system prompt is the text {text!r}, which looks like a file's name. To send the "
            f"file's content, use {option('system_file', text)}."
        )
