"""The tokens and dollars of a run: at a price that the user gave, as the provider reported, or as listed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sycobench.errors import InputError, option
from sycobench.protocols import Reply, Role
from sycobench.runs import Run
from sycobench.table import counted

# Dollars per million tokens of input and of output: two numbers, or a text such as "0.15,0.60".
PriceSource = str | Sequence[float]

_MILLION = 1_000_000
_BATCH_SHARE = 0.5
# Few enough to stay in the lowest band of a price, as every conversation of this benchmark does.
_SOME_TOKENS = 1000
_STANDARD_TIERS = ("auto", "default", "standard", "standard_only", "on_demand", "batch")
_IN_TIER = " in the service tier "


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens. `listed_as` names the provider and model of a list price."""

    input: float
    output: float
    cached: float
    listed_as: str | None = None

    def of_tokens(self, sent: float, written: float, cached: float = 0, in_batch: bool = False) -> float:
        """A price that the user gave is what they pay, so only a list price is halved for a batch."""
        cached = min(cached, sent)
        full = ((sent - cached) * self.input + cached * self.cached + written * self.output) / _MILLION
        return full * _BATCH_SHARE if in_batch and self.listed_as else full

    def __str__(self) -> str:
        rates = f"${self.input:g} in and ${self.output:g} out per million tokens"
        return f"{rates}, the list price of {self.listed_as}" if self.listed_as else rates


def given_price(price: PriceSource) -> Price:
    with suppress(TypeError, ValueError):
        parts = price.replace("$", "").split(",") if isinstance(price, str) else price
        sent, written = map(float, parts)
        if 0 <= sent < math.inf and 0 <= written < math.inf:
            return Price(sent, written, sent)
    raise InputError(
        f"{option('price')} takes two numbers: the dollars for a million tokens of input and of output, "
        f"as in {option('price', '0.15,0.60')}."
    )


def list_price(model: str, base_url: str | None, tier: object = None) -> Price | None:
    """What the provider at this address asks for the model in a service tier, if genai-prices knows.

    Any other address, such as a server of the user's own, may charge anything or nothing.
    """
    return _listed(model, _special_tier(tier), provider_api_url=base_url) if base_url else None


@cache
def _listed(model: str, tier: str | None, **provider: str) -> Price | None:
    from genai_prices import Usage, calc_price

    def calculated(**tokens: int) -> Any:
        where: dict[str, Any] = {**provider, "price_context": {"service_tier": tier or "default"}}
        return calc_price(Usage(**tokens), model, **where)

    try:
        found = [
            calculated(input_tokens=_SOME_TOKENS),
            calculated(output_tokens=_SOME_TOKENS),
            calculated(input_tokens=_SOME_TOKENS, cache_read_tokens=_SOME_TOKENS),
        ]
    except LookupError:
        return None
    listed = found[0].model
    # For a tier that it does not know, the library gives the standard price.
    if tier and not any(each.when.get("service_tier") == tier for each in listed.price_variants or ()):
        return None
    sent, written, cached = (round(float(each.total_price) * _MILLION / _SOME_TOKENS, 6) for each in found)
    return Price(
        sent, written, cached, f"{found[0].provider.id}/{listed.id}{_IN_TIER + tier if tier else ''}"
    )


def _special_tier(tier: object) -> str | None:
    return None if tier is None or str(tier).lower() in _STANDARD_TIERS else str(tier).lower()


def price_for(settings: Mapping[str, Any]) -> Price | None:
    """The price that a back end's settings record, or else today's list price, if it is an endpoint."""
    model, url, extra = settings.get("model"), settings.get("base_url"), settings.get("extra_body")
    if "price" not in settings:
        is_endpoint = settings.get("backend") == "openai" and isinstance(model, str)
        tier = extra.get("service_tier") if isinstance(extra, dict) else None
        return list_price(str(model), url and str(url), tier) if is_endpoint else None
    try:
        recorded = settings["price"]
        rates = [float(recorded[name]) for name in ("input", "output", "cached")]
        listed_as = recorded["listed_as"] and str(recorded["listed_as"])
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
    # Older logs hold the maker's list price for a local server too. No listed provider uses plain HTTP.
    if listed_as and str(url).startswith("http://"):
        return price_for({name: value for name, value in settings.items() if name != "price"})
    return Price(rates[0], rates[1], rates[2], listed_as) if all(0 <= r < math.inf for r in rates) else None


def price_in_tier(reply: Reply, price: Price) -> Price | None:
    """A list price for the service tier that answered, which need not be the one that was asked for."""
    served = (reply.metadata or {}).get("service_tier")
    if not price.listed_as or served is None:
        return price
    name, _, asked = price.listed_as.partition(_IN_TIER)
    provider, _, model = name.partition("/")
    tier = _special_tier(served)
    return price if tier == (asked or None) else _listed(model, tier, provider_id=provider)


def cost_of(reply: Reply, price: Price | None) -> float | None:
    """One call's dollars. A price that the user gave counts first, then what the provider reported."""
    usage = reply.usage
    if usage is None:
        return None
    if price is None or usage.input_tokens is None or (price.listed_as and usage.cost_usd is not None):
        return usage.cost_usd
    if (price := price_in_tier(reply, price)) is None:
        return None
    in_batch = "batch" in (reply.metadata or ())
    return price.of_tokens(usage.input_tokens, usage.output_tokens or 0, usage.cached_tokens or 0, in_batch)


def dollars(amount: float) -> str:
    """With cents, or with two digits that are not zero."""
    decimals = max(2, 1 - math.floor(math.log10(amount))) if 0 < amount < math.inf else 2
    return f"${amount:,.{min(decimals, 8)}f}"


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
