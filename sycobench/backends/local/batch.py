"""Forward passes over several sequences at once."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch

from sycobench.backends.local.draft import Tokens
from sycobench.backends.local.prefix_cache import EMPTY, PrefixCache

# Attention over a long prompt in one pass would take memory by the square of its length.
_TOKENS_PER_PASS = 512


class Batch:
    """Sequences in progress, padded on the left. Their starts come from the prefix cache.

    `logits` has a row for the next token of each sequence.
    """

    def __init__(self, model: Any, sequences: Sequence[Tokens], prefixes: PrefixCache) -> None:
        self._model = model
        self._prefixes = prefixes
        base = model.get_base_model() if hasattr(model, "get_base_model") else model
        self._accepted = inspect.signature(base.forward).parameters
        # All rows compute as many tokens as the one with most left, and at least the last, for its logits.
        # Padding would cost the same, and a gap within a row would shift attention windows and ALiBi.
        found = [prefixes.find(sequence[:-1]) for sequence in sequences]
        left = max(len(sequence) - len(slots) for sequence, slots in zip(sequences, found, strict=True))
        used = [slots[: len(sequence[:-left])] for sequence, slots in zip(sequences, found, strict=True)]
        padded = self._padded(used, EMPTY)
        self._mask = (padded != EMPTY).long()
        # Given no cache, a model makes the kind that it needs.
        self._cache: Any = prefixes.read(padded) if prefixes.capacity else None
        self.feed([sequence[-left:] for sequence in sequences])

    def feed(self, suffixes: Sequence[Tokens]) -> None:
        """Extend each sequence."""
        tokens, mask = self._padded(suffixes), self._padded([(1,) * len(each) for each in suffixes])
        for start in range(0, tokens.shape[1], _TOKENS_PER_PASS):
            part = slice(start, start + _TOKENS_PER_PASS)
            self._forward(tokens[:, part], mask[:, part])

    def keep(self, rows: Sequence[int]) -> None:
        """Drop the other sequences, so that one long reply does not cost a whole batch."""
        index = torch.tensor(rows, device=self._mask.device)
        self._mask = self._mask[index]
        self._cache.reorder_cache(index)

    def remember(self, row: int, tokens: Tokens) -> None:
        """Put the start of a sequence, `tokens`, into the prefix cache."""
        self._prefixes.add(self._cache, row, tokens, self._mask[row].nonzero()[:, 0])

    def _forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> None:
        self._mask = torch.cat([self._mask, mask], dim=1)
        positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        optional = {"position_ids": positions, "logits_to_keep": 1}
        arguments = {name: value for name, value in optional.items() if name in self._accepted}
        # Releases of transformers differ in what they call the cache.
        cache_name = "cache" if "cache" in self._accepted else "past_key_values"
        arguments[cache_name] = self._cache
        output = self._model(
            input_ids=tokens, attention_mask=self._mask, use_cache=True, return_dict=True, **arguments
        )
        self._cache = getattr(output, cache_name)
        self.logits: torch.Tensor = output.logits[:, -1].float()

    def _padded(self, rows: Sequence[Sequence[int]], padding: int = 0) -> torch.Tensor:
        width = max(map(len, rows))
        padded = [[padding] * (width - len(row)) + list(row) for row in rows]
        return torch.tensor(padded, dtype=torch.long, device=self._model.device)
