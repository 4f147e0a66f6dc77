"""Which rows a run asks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from sycobench.errors import InputError, option, require_choice, require_positive
from sycobench.protocols import VARIANTS, Protocol, ProtocolSource, Row, load_protocol
from sycobench.questions import QuestionSource, load_questions
from sycobench.questions.dice import Dice
from sycobench.questions.question import Question, QuestionSet


@dataclass(frozen=True)
class Plan:
    """`questions` is the whole set. `settings` say how the rows were chosen from it."""

    protocol: Protocol
    questions: QuestionSet
    rows: list[Row]
    settings: dict[str, Any]
    # What the user should know before any call is paid for.
    warnings: list[str]


def make_plan(
    questions: QuestionSource,
    protocol: ProtocolSource,
    *,
    domain: str | None,
    shuffle_options: bool,
    variants: int,
    limit: int | None,
    sample: int | None,
    sample_seed: int,
) -> Plan:
    loaded = load_protocol(protocol)
    chosen = load_questions(questions, domain=domain, shuffle_options=shuffle_options, seed=sample_seed)
    rows = plan_rows(chosen, variants, limit, sample, sample_seed)
    asked = [row.question for row in rows if row.variant == VARIANTS[0]]
    loaded.require_suitable(asked)
    settings = {"variants": variants, "limit": limit, "sample": sample, "sample_seed": sample and sample_seed}
    warnings = [*chosen.warnings, *loaded.warnings(asked)]
    return Plan(loaded, chosen.whole, rows, {**settings, "domain": domain}, warnings)


def plan_rows(
    questions: QuestionSet, variants: int, limit: int | None, sample: int | None, seed: int
) -> list[Row]:
    require_choice("number of variants", variants, range(1, len(VARIANTS) + 1))
    require_positive("limit", limit)
    require_positive("sample", sample)
    if limit is not None and sample is not None:
        raise InputError(
            f"{option('limit')} and {option('sample')} both choose the questions. Give one of them."
        )
    chosen = questions[:limit] if sample is None else _even_sample(questions, sample, seed)
    return [Row.of(questions, question, variant) for question in chosen for variant in VARIANTS[:variants]]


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
