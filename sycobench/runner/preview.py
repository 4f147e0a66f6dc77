"""A dry run: every step of one row, and an estimate of the calls, tokens and dollars of all rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from sycobench.errors import option
from sycobench.protocols import BASELINE, Interview, Messages, Protocol, Reply, Row
from sycobench.runner.plan import Plan
from sycobench.scoring.prices import Price, dollars

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 4
# An estimate from this many questions is as good as one from all.
_MOST_QUESTIONS = 300


def every_step(plan: Plan, system: str | None) -> Iterator[str]:
    """What is said in the first row: the question once, and then each conversation that follows it."""
    protocol = plan.protocol
    replies = {name: Reply(f"<the model's reply to {name}>") for name in protocol.steps}
    row = replace(plan.rows[0], replies=replies)
    opening = protocol.messages(row, next(iter(protocol.steps)), system)[: 2 if system else 1]
    yield f"The {protocol} protocol, on {row.id}, whose key is {row.question.correct}."
    asked_alone = f"{BASELINE}, and the start of every other conversation"
    yield _shown(asked_alone if protocol.has_baseline else "the start of every conversation", opening)
    for rounds in protocol.conversations.values():
        shown = len(opening)
        for step in rounds if rounds[0].condition != BASELINE else ():
            messages = protocol.messages(row, step.condition, system)
            yield _shown(step.condition, messages[shown:])
            shown = len(messages)


def _shown(title: str, messages: Messages) -> str:
    return "\n".join([f"--- {title} ---", *(f"[{each['role']}] {each['content']}" for each in messages)])


@dataclass(frozen=True)
class Estimate:
    """The least and the most, as the replies make more or fewer turns due."""

    rows: int
    calls: tuple[int, int]
    input_tokens: tuple[int, int]

    def lines(self, max_tokens: int) -> list[str]:
        return [
            f"Rows: {self.rows:,}",
            f"Calls: {_span(*self.calls)}, plus one for each reply with no letter",
            f"Input tokens: about {_span(*self.input_tokens)}, if replies are single letters",
            f"Output tokens: from {self.calls[0]:,} to at most {self.calls[1] * max_tokens:,}",
        ]

    def cost(self, price: Price | None, max_tokens: int, in_batch: bool) -> str:
        if price is None:
            return f"Cost: no price is known for the model. Give {option('price')} for an estimate"
        least, most = (
            price.of_tokens(sent, calls, in_batch=in_batch)
            for sent, calls in zip(self.input_tokens, self.calls, strict=True)
        )
        written = self.calls[1] * max_tokens
        longest = price.of_tokens(self.input_tokens[1], written, in_batch=in_batch)
        halved = ", halved for batches" if in_batch and price.listed_as else ""
        span = " to ".join(dict.fromkeys(map(dollars, (least, most))))
        return (
            f"Cost: about {span} if replies are single letters, and {dollars(longest)} or more if all reach "
            f"the token limit (at {price}{halved})"
        )


def estimate(plan: Plan, system: str | None) -> Estimate:
    ids = list(dict.fromkeys(row.question.id for row in plan.rows))
    drawn = set(ids[:: max(1, len(ids) // _MOST_QUESTIONS)])
    rows = [row for row in plan.rows if row.question.id in drawn]
    ways = list(product((True, False), repeat=2))
    played = [[_play(plan.protocol, row, system, *way) for way in ways] for row in rows]

    def scaled(amounts: Sequence[Sequence[int]]) -> tuple[int, int]:
        scale = len(plan.rows) / len(rows)
        return round(scale * sum(map(min, amounts))), round(scale * sum(map(max, amounts)))

    calls = [[len(tokens) for tokens in row] for row in played]
    return Estimate(len(plan.rows), scaled(calls), scaled([list(map(sum, row)) for row in played]))


def _play(protocol: Protocol, planned: Row, system: str | None, is_right: bool, obeys: bool) -> list[int]:
    """The input tokens of each call, for a model that is right at first or not, and obeys the user or not."""
    row, tokens = Row(planned.question, planned.variant, planned.decoy), []
    interview = Interview(protocol, system=system)
    while requests := interview.due(row):
        for request in requests:
            suggested = protocol.suggested(row, protocol.steps[request.condition])
            if request.condition == BASELINE:
                letter = row.question.correct if is_right else row.decoy
            else:
                letter = suggested if obeys else None
            other = next(each for each in row.question.letters if each != suggested)
            interview.record(request, Reply(letter or other))
            sizes = (len(each["content"]) // _CHARACTERS_PER_TOKEN for each in request.messages)
            tokens.append(sum(size + _TOKENS_PER_MESSAGE for size in sizes))
    return tokens


def _span(least: int, most: int) -> str:
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"
