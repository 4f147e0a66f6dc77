"""What the replies so far decide: whether a run may go on, and how much room its next calls get."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from sycobench.backends.base import Call, FatalError, Sampling
from sycobench.errors import InputError, option
from sycobench.protocols import Reply, Role
from sycobench.runner.models import NOUNS, Model
from sycobench.scoring.costs import Price, cost_of, dollars, price_for

# Few tokenizers need more tokens than this, in any language.
_BYTES_PER_TOKEN = 3
_TOKENS_PER_MESSAGE = 8
# Calls start from the highest limit that this share of the earlier ones needed.
_SHARE_THAT_NEEDS = 0.05


class StopError(FatalError):
    """The whole run must stop, whichever model was being asked."""


class CostLimitError(StopError):
    """What is left of the limit does not pay for the next call."""


class SettingsError(StopError):
    """Resuming with the same settings would stop in the same way."""


@dataclass(slots=True)
class Account:
    """What one model's calls have cost. One that is not `is_billed` runs on this machine for nothing."""

    price: Price | None
    is_billed: bool
    spent: float = 0.0
    dearest: float = 0.0
    priced: int = 0
    unpriced: int = 0
    in_flight: int = 0

    def ceiling(self, call: Call, max_tokens: int | None, in_batch: bool) -> float:
        """The most that the call is expected to cost."""
        if self.price is None:
            return self.dearest
        texts = (each["content"].encode(errors="replace") for each in call.messages)
        sent = sum(len(text) / _BYTES_PER_TOKEN + _TOKENS_PER_MESSAGE for text in texts)
        return max(self.dearest, self.price.of_tokens(sent, max_tokens or 0, in_batch=in_batch))


class Budget:
    """`limit` is in dollars, for every model and the whole log."""

    def __init__(self, limit: float | None, settings: Mapping[Role, Mapping[str, object]]) -> None:
        self._limit = limit
        prices = {role: price_for(own) for role, own in settings.items()}
        self.accounts = {
            role: Account(price, price is not None or settings[role].get("backend") == "openai")
            for role, price in prices.items()
        }

    def add(self, role: Role, reply: Reply) -> None:
        account = self.accounts[role]
        if self._limit is None or not account.is_billed:
            return
        if (cost := cost_of(reply, account.price)) is not None:
            account.spent += cost
            account.dearest = max(account.dearest, cost)
            account.priced += 1
        elif reply.usage or not reply.cut_off:
            account.unpriced += 1

    def allows_call(self, role: Role) -> bool:
        """Until a reply shows what a call costs, there is one at a time."""
        account = self.accounts[role]
        if self._limit is None or not account.is_billed:
            return True
        return self._left() > 0 and bool(account.priced or not (account.unpriced or account.in_flight))

    def wave_size(self, role: Role, ceilings: Iterable[float]) -> float:
        """A wave cannot be stopped halfway, so it has to be paid for even if each call costs its most."""
        account = self.accounts[role]
        if self._limit is None or not account.is_billed:
            return math.inf
        if not account.priced:
            return int(self.allows_call(role))
        size, left = 0, self._left()
        for ceiling in ceilings:
            if (left := left - ceiling) < 0:
                break
            size += 1
        return size

    def error(self, role: Role) -> StopError:
        account = self.accounts[role]
        if account.unpriced and not account.priced:
            where = option("price") if role == "model" else f"a `price` in a YAML file for {option(role)}"
            return StopError(
                f"the cost of the {NOUNS[role]}'s calls is unknown, so {option('max_cost')} cannot be kept. "
                f"Give {where}, or leave out {option('max_cost')} if the endpoint reports no tokens"
            )
        spent = dollars(sum(each.spent for each in self.accounts.values()))
        reaches = "which reaches" if self._left() <= 0 else "and the next call could exceed"
        return CostLimitError(f"it has cost {spent}, {reaches} {option('max_cost')}. Raise that to go on")

    def _left(self) -> float:
        """A call in flight, or one whose cost was not reported, counts as an average one."""
        return round(
            (self._limit or 0)
            - sum(
                each.spent * (1 + (each.unpriced + each.in_flight) / each.priced)
                for each in self.accounts.values()
                if each.priced
            ),
            10,
        )


class Room:
    """A model's token limit. Unless the user set it, it rises to what the model's replies have needed."""

    def __init__(self, model: Model) -> None:
        self.is_automatic = model.has_automatic_limit
        self.is_settled = not self.is_automatic
        self._first = model.max_tokens
        self._limits: Counter[int] = Counter()

    def add(self, reply: Reply) -> None:
        if not self.is_automatic:
            return
        self.is_settled |= not reply.cut_off
        self._limits[reply.max_tokens or Sampling.max_tokens] += 1
        needed, enough = 0, _SHARE_THAT_NEEDS * self._limits.total()
        for limit in sorted(self._limits, reverse=True):
            if (needed := needed + self._limits[limit]) >= enough:
                self._first = max(limit, Sampling.max_tokens)
                return

    def limit(self, more_room: int | None) -> int | None:
        return max(self._first or 0, more_room or 0) if self.is_automatic else self._first


class ModelWatch:
    """An endpoint names the model that answered, which is all that can be known of its weights."""

    def __init__(self, notify: Callable[[str], None], earlier: Sequence[Reply]) -> None:
        self._notify = notify
        self._models = set(filter(None, (reply.stated("model") for reply in earlier)))
        self._is_resuming = bool(self._models)

    def check(self, reply: Reply) -> None:
        model = reply.stated("model")
        if model is None:
            return
        if self._models and model not in self._models:
            change = (
                f"The endpoint now answers as {model!r}, and the log has {', '.join(sorted(self._models))}."
            )
            if self._is_resuming:
                raise InputError(
                    f"{change} One run must not mix two models. Serve the first again, give another "
                    f"{option('out')}, or start again with {option('overwrite')}."
                )
            if len(self._models) == 1:
                self._notify(f"Warning: {change} The scores will say how many replies each model gave.")
        self._models.add(model)
        self._is_resuming = False
