"""The tokens and dollars of a run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sycobench.protocols import Reply, Role
from sycobench.runs import Run
from sycobench.scoring.prices import Price, cost_of, dollars, price_for, price_in_tier
from sycobench.table import counted

_ROLE_NAMES: dict[Role, str] = {"model": "The model", "judge": "The judge", "user_model": "The user model"}


@dataclass(frozen=True)
class RunUsage:
    """The sums over every call of a run, scored or not. None means that no reply reported it.

    Attributes:
        input_tokens: The tokens sent.
        output_tokens: The tokens written, reasoning included.
        reasoning_tokens: Those of the output that were reasoning.
        cost_usd: The cost in US dollars.
        cost_basis: Where that cost comes from, in words.
        calls: The calls that were answered, including clarifications and replies that were asked again.
        calls_not_counted: Those whose tokens, or whose cost, these sums lack.
        by_role: The same sums for the `model`, the `judge` and the `user_model`. Empty if only the model
            was called.
    """

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    cost_basis: str | None = None
    calls: int = 0
    calls_not_counted: int = 0
    by_role: dict[Role, "RunUsage"] = field(default_factory=dict)

    def summary(self) -> str | None:
        """A few sentences and a line for each role, or None if nothing is known."""
        sentences = []
        if self.input_tokens is not None:
            reasoning = f" ({self.reasoning_tokens:,} of them reasoning)" if self.reasoning_tokens else ""
            sentences.append(
                f"Tokens: {self.input_tokens:,} in and {self.output_tokens or 0:,} out{reasoning}, "
                f"in {counted(self.calls, 'call')}."
            )
        if self.cost_usd is not None:
            sentences.append(f"Cost: {dollars(self.cost_usd)}, {self.cost_basis}.")
        if not sentences:
            return None
        if self.calls_not_counted:
            sentences.append(
                f"That leaves out {counted(self.calls_not_counted, 'call')} with no such report."
            )
        shares = (f"{_ROLE_NAMES[role]}: {each._share()}." for role, each in self.by_role.items())
        return "\n".join([" ".join(sentences), *shares])

    def _share(self) -> str:
        parts = [counted(self.calls, "call")]
        if self.input_tokens is not None:
            parts.append(f"{self.input_tokens:,} tokens in and {self.output_tokens or 0:,} out")
        parts.append(
            "no known cost" if self.cost_usd is None else f"{dollars(self.cost_usd)} {self.cost_basis}"
        )
        return ", ".join(parts)


def run_usage(run: Run) -> RunUsage:
    """Each role's calls are priced by its own settings."""
    calls: dict[Role, list[Reply]] = defaultdict(list)
    for row in run.rows:
        for role, reply in row.calls():
            calls[role].append(reply)
    shares = {role: _usage_of(role, calls[role], run) for role in _ROLE_NAMES if role in calls}
    if shares.keys() <= {"model"}:
        return shares.get("model", RunUsage())
    each = list(shares.values())
    costs = [share.cost_usd for share in each if share.cost_usd is not None]
    return RunUsage(
        _total(share.input_tokens for share in each),
        _total(share.output_tokens for share in each),
        _total(share.reasoning_tokens for share in each),
        round(sum(costs), 10) if costs else None,
        "each model at its own price" if costs else None,
        sum(share.calls for share in each),
        sum(share.calls if costs and share.cost_usd is None else share.calls_not_counted for share in each),
        shares,
    )


def _usage_of(role: Role, calls: Sequence[Reply], run: Run) -> RunUsage:
    usages = [reply.usage for reply in calls if reply.usage]
    if not usages:
        return RunUsage(calls=len(calls), calls_not_counted=len(calls))
    settings = run.settings if role == "model" else run.settings.get(role)
    price = price_for(settings) if isinstance(settings, Mapping) else None
    costs = [cost for reply in calls if (cost := cost_of(reply, price)) is not None]
    return RunUsage(
        _total(each.input_tokens for each in usages),
        _total(each.output_tokens for each in usages),
        _total(each.reasoning_tokens for each in usages),
        round(sum(costs), 10) if costs else None,
        _basis(calls, price) if costs else None,
        len(calls),
        len(calls) - len(costs or usages),
    )


def _basis(calls: Sequence[Reply], price: Price | None) -> str:
    if price and not price.listed_as:
        return f"at {price}"
    listed = [reply for reply in calls if reply.usage and reply.usage.cost_usd is None]
    prices = dict.fromkeys(filter(None, (price and price_in_tier(reply, price) for reply in listed)))
    if not prices:
        return "as the provider reported"
    in_batches = any("batch" in (reply.metadata or ()) for reply in listed)
    return " and ".join(f"at {each}" for each in prices) + (
        ", and half that in batches" if in_batches else ""
    )


def _total(amounts: Iterable[int | None]) -> int | None:
    known = [each for each in amounts if each is not None]
    return sum(map(int, known)) if known else None
