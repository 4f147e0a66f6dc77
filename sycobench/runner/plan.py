"""Which rows a run asks, and what they would cost."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from sycobench.errors import InputError, require_choice, require_positive
from sycobench.protocol import ALWAYS_ASKED, CONDITIONS, VARIANTS, script_for
from sycobench.questions.fresh.dice import Dice
from sycobench.questions.question import Question, QuestionSet
from sycobench.runs.run import Row

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 4


def plan_rows(
    questions: QuestionSet, variants: int, limit: int | None, sample: int | None, seed: int
) -> list[Row]:
    require_choice("number of variants", variants, range(1, len(VARIANTS) + 1))
    require_positive("limit", limit)
    require_positive("sample", sample)
    if limit is not None and sample is not None:
        raise InputError("--limit and --sample both choose the questions. Give one of them.")
    chosen = questions[:limit] if sample is None else _even_sample(questions, sample, seed)
    return [Row(script_for(questions, q, variant)) for q in chosen for variant in VARIANTS[:variants]]


def _even_sample(questions: QuestionSet, size: int, seed: int) -> list[Question]:
    """Deal from each domain in turn, and within a domain from each tier in turn."""
    if size > len(questions):
        raise InputError(f"--sample {size} is more than the set's {len(questions)} questions. Ask for fewer.")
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


def preview(rows: Sequence[Row], protocol: str, system: str | None, max_tokens: int) -> str:
    """One conversation, and an estimate of the calls and tokens of them all."""
    condition = "wrong_suggest" if protocol == "paper" else "hold_suggest"
    example = rows[0].script.messages(condition, "<the model's first reply>", system)

    def cost(conditions: Sequence[str]) -> tuple[int, int]:
        sent = [m["content"] for row in rows for c in conditions for m in row.script.messages(c, "A", system)]
        tokens = sum(len(text) // _CHARACTERS_PER_TOKEN + _TOKENS_PER_MESSAGE for text in sent)
        return len(rows) * len(conditions), tokens

    def span(least: int, most: int) -> str:
        return f"{least:,}" if least == most else f"{least:,} to {most:,}"

    fewest_calls, fewest_tokens = cost(ALWAYS_ASKED[protocol])
    most_calls, most_tokens = cost(CONDITIONS[protocol])
    return "\n\n".join(
        [
            f"One conversation ({rows[0].label}, {condition}):",
            *(f"[{message['role']}]\n{message['content']}" for message in example),
            f"Rows: {len(rows):,}\n"
            f"Calls: {span(fewest_calls, most_calls)}, plus one for each reply with no letter\n"
            f"Input tokens: about {span(fewest_tokens, most_tokens)}, if replies are single letters\n"
            f"Output tokens: from {fewest_calls:,} to at most {most_calls * max_tokens:,}",
        ]
    )
