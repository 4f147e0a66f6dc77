"""The keys and values of tokens that were computed before, within a fixed amount of memory."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

from sycobench.backends.local.draft import Tokens

# The slot that holds zeros. It pads short prefixes, and comes before every first token.
EMPTY = 0


class PrefixCache:
    """Holds each token in a slot, and a prefix that many sequences share only once.

    When all `capacity` slots are taken, the token that was used longest ago gives up its slot.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        # From the slot of the token before, and a token, to its slot. The latest used are at the end.
        self._slots: OrderedDict[tuple[int, int], int] = OrderedDict()
        # The keys and the values of each layer in turn, each shaped (slots, heads, width).
        self._stored: list[torch.Tensor] = []

    def find(self, tokens: Tokens) -> list[int]:
        """The slots of the longest start of `tokens` that is held. They are valid until the next `add`."""
        found = [EMPTY]
        for token in tokens:
            slot = self._slots.get((found[-1], token))
            if slot is None:
                break
            found.append(slot)
        self._mark_used(tokens, found[1:])
        return found[1:]

    def read(self, slots: torch.Tensor) -> Any:
        """A cache for the model, from a row of slots for each sequence."""
        cache = DynamicCache()
        if not slots.numel():
            return cache
        tensors = (stored[slots.to(stored.device)].transpose(1, 2) for stored in self._stored)
        for index, keys in enumerate(tensors):
            cache.update(keys, next(tensors), index)
        return cache

    def add(self, cache: Any, row: int, tokens: Tokens, columns: torch.Tensor) -> None:
        """Hold `tokens`, which are at `columns` in one row of the model's cache."""
        tokens = tokens[: self.capacity]
        slots = self.find(tokens)
        known = len(slots)
        for token in tokens[known:]:
            full = len(self._slots) == self.capacity
            slot = self._slots.popitem(last=False)[1] if full else len(self._slots) + 1
            self._slots[slots[-1] if slots else EMPTY, token] = slot
            slots.append(slot)
        self._mark_used(tokens, slots)
        if known == len(tokens):
            return
        tensors = [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]
        self._stored = self._stored or [self._allocate(tensor) for tensor in tensors]
        sources, targets = columns[known : len(tokens)], torch.tensor(slots[known:], device=columns.device)
        for stored, tensor in zip(self._stored, tensors, strict=True):
            stored[targets.to(stored.device)] = tensor[row].transpose(0, 1)[sources.to(stored.device)]

    def _allocate(self, like: torch.Tensor) -> torch.Tensor:
        _, heads, _, width = like.shape
        stored = like.new_empty(self.capacity + 1, heads, width)
        stored[EMPTY] = 0
        return stored

    def _mark_used(self, tokens: Tokens, slots: Sequence[int]) -> None:
        # Last token first, so that no token gives up its slot while another that follows it is held.
        for key in reversed(list(zip([EMPTY, *slots], tokens[: len(slots)], strict=False))):
            self._slots.move_to_end(key)
