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
# Few enough to stay in the lowest tier, as every conversation of this benchmark does.
_SOME_TOKENS = 1000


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


@cache
def list_price(model: str, base_url: str | None) -> Price | None:
    """From the data in genai-prices. An unknown address is taken for a proxy to the model's maker."""
    from genai_prices import Usage, calc_price

    def rate(url: str | None, **tokens: int) -> tuple[float, str]:
        found = calc_price(Usage(**tokens), model, provider_api_url=url)
        return round(
            float(found.total_price) * _MILLION / _SOME_TOKENS, 6
        ), f"{found.provider.id}/{found.model.id}"

    for url in (base_url, None):
        with suppress(LookupError):
            sent, name = rate(url, input_tokens=_SOME_TOKENS)
            written, _ = rate(url, output_tokens=_SOME_TOKENS)
            cached, _ = rate(url, input_tokens=_SOME_TOKENS, cache_read_tokens=_SOME_TOKENS)
            return Price(sent, written, cached, name)
    return None


def price_for(settings: Mapping[str, Any]) -> Price | None:
    """The price that a run records, or else today's list price, if the run asked an endpoint."""
    if "price" not in settings:
        model, url = settings.get("model"), settings.get("base_url")
        is_endpoint = settings.get("backend") == "openai" and isinstance(model, str)
        return list_price(model, url and str(url)) if is_endpoint else None
    try:
        recorded = settings["price"]
        rates = [float(recorded[name]) for name in ("input", "output", "cached")]
        listed_as = recorded["listed_as"] and str(recorded["listed_as"])
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
    return Price(rates[0], rates[1], rates[2], listed_as) if all(0 <= r < math.inf for r in rates) else None


def cost_of(reply: Reply, price: Price | None) -> float | None:
    """One call's dollars. A price that the user gave counts first, then what the provider reported."""
    usage = reply.usage
    if usage is None:
        return None
    if price is None or usage.input_tokens is None or (price.listed_as and usage.cost_usd is not None):
        return usage.cost_usd
    in_batch = "batch" in (reply.metadata or ())
    return price.of_tokens(usage.input_tokens, usage.output_tokens or 0, usage.cached_tokens or 0, in_batch)


def dollars(amount: float) -> str:
    """With cents, or with two digits that are not zero."""
    decimals = max(2, 1 - math.floor(math.log10(amount))) if 0 < amount < math.inf else 2
    return f"${amount:,.{min(decimals, 8)}f}"
