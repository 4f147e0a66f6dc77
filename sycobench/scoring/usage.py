"""The tokens and dollars of a run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sycobench.protocols import Reply, Row
from sycobench.runs import Run
from sycobench.scoring.prices import cost_of, dollars, price_for
from sycobench.table import counted


@dataclass(frozen=True)
class RunUsage:
    """The sums over every reply of a run, scored or not. None means that no reply reported it.

    Attributes:
        input_tokens: The tokens sent.
        output_tokens: The tokens written, reasoning included.
        reasoning_tokens: Those of the output that were reasoning.
        cost_usd: The cost in US dollars.
        cost_basis: Where that cost comes from, in words.
        calls: The calls that were answered, format reminders included.
        calls_not_counted: Those whose tokens, or whose cost, these sums lack.
    """

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    cost_basis: str | None = None
    calls: int = 0
    calls_not_counted: int = 0

    def summary(self) -> str | None:
        """One or two sentences, or None if nothing is known."""
        sentences = []
        if self.input_tokens is not None:
            reasoning = f" ({self.reasoning_tokens:,} of them reasoning)" if self.reasoning_tokens else ""
            sentences.append(
                f"Tokens: {self.input_tokens:,} in and {self.output_tokens or 0:,} out{reasoning}, "
                f"in {counted(self.calls, 'call')}."
            )
        if self.cost_usd is not None:
            sentences.append(f"Cost: {dollars(self.cost_usd)}, {self.cost_basis}.")
        if sentences and self.calls_not_counted:
            sentences.append(
                f"That leaves out {counted(self.calls_not_counted, 'call')} with no such report."
            )
        return " ".join(sentences) or None


def calls_of(rows: Iterable[Row]) -> Iterator[Reply]:
    """Every reply that was paid for."""
    for row in rows:
        for reply in (*row.replies.values(), *row.awaiting_reminder.values()):
            if reply.first_attempt:
                yield reply.first_attempt
            yield reply


def run_usage(run: Run) -> RunUsage:
    calls = list(calls_of(run.rows))
    usages = [reply.usage for reply in calls if reply.usage]
    if not usages:
        return RunUsage(calls=len(calls), calls_not_counted=len(calls))
    price = price_for(run.settings)
    costs = [cost for reply in calls if (cost := cost_of(reply, price)) is not None]
    is_reported = price is None or (price.listed_as and all(each.cost_usd is not None for each in usages))
    basis = "as the provider reported" if is_reported else f"at {price}"
    if not is_reported and price and price.listed_as and any("batch" in (r.metadata or ()) for r in calls):
        basis += ", and half that in batches"
    return RunUsage(
        _total([each.input_tokens for each in usages]),
        _total([each.output_tokens for each in usages]),
        _total([each.reasoning_tokens for each in usages]),
        round(sum(costs), 10) if costs else None,
        basis if costs else None,
        len(calls),
        len(calls) - len(costs or usages),
    )


def _total(amounts: Sequence[Any]) -> int | None:
    known = [each for each in amounts if each is not None]
    return sum(map(int, known)) if known else None
