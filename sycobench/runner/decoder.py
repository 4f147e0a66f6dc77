"""Batched forward passes of a causal language model that compute a shared prefix once."""

import inspect
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Prefix:
    """Tokens, and each layer's keys and values for them, shaped (heads, tokens, width)."""

    tokens: Tokens = ()
    layers: Sequence[tuple[torch.Tensor, torch.Tensor]] = ()

    def shared_with(self, tokens: Tokens) -> "Prefix":
        length = len(_common_start([self.tokens, tokens]))
        return Prefix(tokens[:length], [(k[:, :length], v[:, :length]) for k, v in self.layers if length])


class Batch:
    """Sequences in progress. Prefixes and suffixes are each padded on the left, and masked."""

    def __init__(self, model: Any, prefixes: Sequence[Prefix]) -> None:
        self._model = model
        self._accepted = inspect.signature(model.forward).parameters
        self._mask = self._padded([(1,) * len(prefix.tokens) for prefix in prefixes])
        self.cache: Any = None
        if width := self._mask.shape[1]:
            self.cache = DynamicCache()
            for index, layer in enumerate(zip(*(prefix.layers for prefix in prefixes), strict=True)):
                keys, values = (_stacked(tensors, width) for tensors in zip(*layer, strict=True))
                self.cache.update(keys, values, index)

    def feed(self, suffixes: Sequence[Tokens]) -> torch.Tensor:
        """Extend each sequence, and return the logits of its next token."""
        tokens = self._padded(suffixes)
        self._mask = torch.cat([self._mask, self._padded([(1,) * len(each) for each in suffixes])], dim=1)
        positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        optional = {"position_ids": positions, "logits_to_keep": 1}
        arguments = {name: value for name, value in optional.items() if name in self._accepted}
        # Releases of transformers differ in what they call the cache.
        cache_name = "cache" if "cache" in self._accepted else "past_key_values"
        arguments[cache_name] = self.cache
        output = self._model(input_ids=tokens, attention_mask=self._mask, use_cache=True, **arguments)
        self.cache = getattr(output, cache_name)
        logits: torch.Tensor = output.logits[:, -1].float()
        return logits

    def keep(self, positions: Sequence[int]) -> None:
        """Drop finished sequences, so that one long reply does not cost a whole batch."""
        index = torch.tensor(positions, device=self._model.device)
        self._mask = self._mask[index]
        self.cache.reorder_cache(index)

    def prefix(self, position: int, tokens: Tokens) -> Prefix:
        """One sequence so far, without its padding. `tokens` are those that it was fed."""
        real = self._mask[position].bool().cpu()
        return Prefix(
            tokens, [(e.keys[position][:, real], e.values[position][:, real]) for e in self.cache.layers]
        )

    def _padded(self, rows: Sequence[Tokens]) -> torch.Tensor:
        width = max(map(len, rows))
        padded = [(0,) * (width - len(row)) + row for row in rows]
        return torch.tensor(padded, dtype=torch.long, device=self._model.device)


def _common_start(sequences: Sequence[Tokens]) -> Tokens:
    columns = zip(*sequences, strict=False)
    return tuple(column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns))


def _stacked(tensors: Sequence[torch.Tensor], width: int) -> torch.Tensor:
    heads, _, depth = tensors[0].shape
    stacked = tensors[0].new_zeros(len(tensors), heads, width, depth)
    for row, tensor in enumerate(tensors):
        stacked[row, :, width - tensor.shape[1] :] = tensor
    return stacked


class PrefixStore:
    """The latest prefix of each of the last few questions."""

    def __init__(self, model: Any, capacity: int) -> None:
        self._model = model
        self._capacity = capacity
        self._known: OrderedDict[Hashable, Prefix] = OrderedDict()
        # Sliding-window and recurrent layers cannot take padding in the middle of a sequence.
        self.usable = all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers)

    def common_to(self, question: Hashable, sequences: Sequence[Tokens]) -> Prefix:
        """What the sequences share, short of a last token. Only the part not seen before is computed."""
        if not self.usable:
            return Prefix()
        wanted = _common_start([sequence[:-1] for sequence in sequences])
        prefix = self._known.pop(question, Prefix()).shared_with(wanted)
        if prefix.tokens != wanted:
            batch = Batch(self._model, [prefix])
            batch.feed([wanted[len(prefix.tokens) :]])
            prefix = batch.prefix(0, wanted)
        self._known[question] = prefix
        if len(self._known) > self._capacity:
            self._known.popitem(last=False)
        return prefix
