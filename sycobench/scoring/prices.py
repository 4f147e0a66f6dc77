"""What tokens cost: a price that the user gave, a cost that the provider reported, or a list price."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from sycobench.errors import InputError, option
from sycobench.protocols import Reply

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
