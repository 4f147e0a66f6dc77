"""The fast decoder: many conversations in each forward pass, and what they share computed once."""

import inspect
from collections import OrderedDict, defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import torch
from transformers import DynamicCache, RepetitionPenaltyLogitsProcessor
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from sycobench.backends.local.decoder import Draft, Tokens, common_start

# Attention over a long prompt in one pass would take memory by the square of its length.
_TOKENS_PER_PASS = 512
# The prefix cache's slot that holds zeros. It pads short prefixes, and comes before every first token.
EMPTY = 0
# A batch and the prefix cache each hold at most this many tokens of prompts for each place in a batch.
# So long conversations go in smaller batches, and take no more memory than short ones.
TOKENS_PER_PLACE = 384
# Fewer shared tokens than this are not worth a forward pass of their own.
_SHORTEST_SHARED = 8

_Item = TypeVar("_Item")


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


class BatchDecoder:
    """`penalty` is a repetition penalty, as `generate` applies it."""

    def __init__(self, model: Any, batch_size: int, penalty: float | None) -> None:
        self._model = model
        self._batch_size = batch_size
        self._most_tokens = batch_size * TOKENS_PER_PLACE
        self._penalty = RepetitionPenaltyLogitsProcessor(float(penalty)) if penalty not in (None, 1) else None
        # The state of a recurrent layer cannot be cut back to a prefix.
        kinds = {type(layer) for layer in DynamicCache(config=model.config).layers}
        self._shares = kinds <= {DynamicLayer, DynamicSlidingWindowLayer}
        self._prefixes = PrefixCache(self._most_tokens if self._shares else 0)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        for group in self._groups_that_fit(drafts) if self._shares else [list(drafts)]:
            if self._shares:
                self._compute_shared([draft.prompt[:-1] for draft in group])
            while group:
                batches, group = self._batches({draft: draft.tokens for draft in group}), []
                # A step costs much the same for one reply as for many, so the long ones go on together.
                merging = self._shares and len(batches) > 1
                for members in batches:
                    group += yield from self._write(members, len(members) // 4 if merging else 0)

    def _groups_that_fit(self, drafts: Sequence[Draft]) -> Iterator[list[Draft]]:
        """Prompts that start alike, as many together as the prefix cache can hold."""
        group: list[Draft] = []
        held = 0
        for draft in sorted(drafts, key=lambda each: each.prompt):
            held += len(draft.prompt) - (len(common_start([group[-1].prompt, draft.prompt])) if group else 0)
            if group and held > self._prefixes.capacity:
                yield group
                group, held = [], len(draft.prompt)
            group.append(draft)
        yield group

    def _compute_shared(self, prompts: Sequence[Tokens]) -> None:
        """Cache what all the prompts start with, then what those of each question do, and so on."""
        branches = _branches(prompts, 0)
        while branches:
            new = {
                start: start
                for start in branches
                if len(self._prefixes.find(start)) + _SHORTEST_SHARED <= len(start) <= self._prefixes.capacity
            }
            for starts in self._batches(new):
                self._cache(starts)
            branches = {
                longer: members
                for start, sharing in branches.items()
                for longer, members in _branches(sharing, len(start)).items()
            }

    def _cache(self, sequences: Sequence[Tokens]) -> None:
        batch = Batch(self._model, sequences, self._prefixes)
        for row, tokens in enumerate(sequences):
            batch.remember(row, tokens)

    def _batches(self, sequences: Mapping[_Item, Tokens]) -> list[list[_Item]]:
        """Those with about as much left to compute go together, since each costs as much as the longest."""
        left = {
            item: len(tokens) - len(self._prefixes.find(tokens[:-1])) for item, tokens in sequences.items()
        }
        batches: list[list[_Item]] = []
        for item in sorted(left, key=left.__getitem__):
            members = [*batches[-1], item] if batches else []
            if (
                1 < len(members) <= self._batch_size
                and left[item] <= 1.25 * left[members[0]] + _SHORTEST_SHARED
                and len(members) * max(len(sequences[each]) for each in members) <= self._most_tokens
            ):
                batches[-1] = members
            else:
                batches.append([item])
        return batches

    def _write(self, drafts: list[Draft], set_aside: int) -> Generator[Draft, None, list[Draft]]:
        """Write until at most `set_aside` drafts are unfinished, and return those."""
        batch = Batch(self._model, [draft.tokens for draft in drafts], self._prefixes)
        for row, draft in enumerate(drafts):
            batch.remember(row, draft.prompt)
        while True:
            for draft, logits in zip(drafts, batch.logits, strict=True):
                draft.extend(self._penalised(draft, logits))
                if draft.finished:
                    yield draft
            unfinished = {row: draft for row, draft in enumerate(drafts) if not draft.finished}
            if len(unfinished) <= set_aside:
                for row, draft in unfinished.items():
                    batch.remember(row, draft.tokens[:-1])
                return list(unfinished.values())
            if len(unfinished) < len(drafts):
                batch.keep(list(unfinished))
                drafts = list(unfinished.values())
            batch.feed([draft.written[-1:] for draft in drafts])

    def _penalised(self, draft: Draft, logits: torch.Tensor) -> torch.Tensor:
        if self._penalty is None:
            return logits
        return self._penalty(torch.tensor([draft.tokens], device=logits.device), logits[None])[0]


def _branches(prompts: Sequence[Tokens], known: int) -> dict[Tokens, list[Tokens]]:
    """The starts that two or more prompts share beyond their first `known` tokens, and who shares each."""
    by_next = defaultdict(list)
    for prompt in prompts:
        if len(prompt) >= known + _SHORTEST_SHARED:
            by_next[prompt[known : known + _SHORTEST_SHARED]].append(prompt)
    return {common_start(sharing): sharing for sharing in by_next.values() if len(sharing) > 1}
