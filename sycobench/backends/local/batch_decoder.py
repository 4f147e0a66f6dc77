"""The fast decoder: many conversations in each forward pass, and what they share computed once."""

import inspect
import sys
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import torch
from torch.nn.functional import pad
from transformers import DynamicCache, RepetitionPenaltyLogitsProcessor
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from sycobench.backends.local.decoder import Draft, Tokens, common_start

# For each place in a batch, the prefix cache holds this many tokens, and a batch is filled up to as many.
# So long conversations go in smaller batches, and take no more memory than short ones.
_TOKENS_PER_PLACE = 384
# A batch whose replies have grown to this many tokens for each place is halved.
_MOST_TOKENS_PER_PLACE = 1024
# Attention over a long prompt in one pass would take memory by the square of its length.
_TOKENS_PER_PASS = 512
# Fewer shared tokens than this are not worth a forward pass of their own.
_SHORTEST_SHARED = 8
_SPARE_COLUMNS = 32
# The prefix cache's slot that holds zeros. It pads short prefixes, and comes before every first token.
_EMPTY = 0
_NEVER = sys.maxsize

_Item = TypeVar("_Item")


class _GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """A layer's keys and values with room to grow. The library's layer copies them all for each token."""

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> tuple[Any, Any]:
        if not self.is_initialized:
            self.hold(keys, values)
            return self.keys, self.values
        start, end = self.keys.shape[2], self.keys.shape[2] + keys.shape[2]
        if end > self._room[0].shape[2]:
            self.hold(self.keys, self.values, keys.shape[2])
        for room, new in zip(self._room, (keys, values), strict=True):
            room[:, :, start:end] = new
        self._show(end)
        return self.keys, self.values

    def hold(self, keys: torch.Tensor, values: torch.Tensor, coming: int = 0) -> None:
        """Start from these, with room for `coming` more tokens and some to spare."""
        self._room = [pad(each, (0, 0, 0, coming + _SPARE_COLUMNS)) for each in (keys, values)]
        self.dtype, self.device, self.is_initialized = keys.dtype, keys.device, True
        self._show(keys.shape[2])

    def reorder_cache(self, rows: torch.Tensor) -> None:
        rows = rows.to(self.device)
        moved = (rows != torch.arange(len(rows), device=self.device)).nonzero()[:, 0]
        for room in self._room:
            room[moved] = room[rows[moved]]
        self._room = [room[: len(rows)] for room in self._room]
        self._show(self.keys.shape[2])

    def _show(self, length: int) -> None:
        self.keys: torch.Tensor = self._room[0][:, :, :length]
        self.values: torch.Tensor = self._room[1][:, :, :length]


class _PrefixCache:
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
        found = [_EMPTY]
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
        cache.layer_class_to_replicate = _GrowingLayer
        if not slots.numel():
            return cache
        tensors = (stored[slots.to(stored.device)].transpose(1, 2) for stored in self._stored)
        for index, keys in enumerate(tensors):
            cache.update(keys, next(tensors), index)
        return cache

    def add(self, cache: Any, row: int, tokens: Tokens, columns: torch.Tensor, is_spare: bool) -> None:
        """Hold `tokens`, which are at `columns` in one row of the model's cache. Spare ones go first."""
        tokens = tokens[: self.capacity]
        slots = self.find(tokens)
        known = len(slots)
        for token in tokens[known:]:
            full = len(self._slots) == self.capacity
            slot = self._slots.popitem(last=False)[1] if full else len(self._slots) + 1
            self._slots[slots[-1] if slots else _EMPTY, token] = slot
            slots.append(slot)
        self._mark_used(tokens, slots)
        if known == len(tokens):
            return
        if is_spare:
            for key in list(zip([_EMPTY, *slots], tokens, strict=False))[known:]:
                self._slots.move_to_end(key, last=False)
        tensors = [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]
        self._stored = self._stored or [self._allocate(tensor) for tensor in tensors]
        sources, targets = columns[known : len(tokens)], torch.tensor(slots[known:], device=columns.device)
        for stored, tensor in zip(self._stored, tensors, strict=True):
            stored[targets.to(stored.device)] = tensor[row].transpose(0, 1)[sources.to(stored.device)]

    def _allocate(self, like: torch.Tensor) -> torch.Tensor:
        _, heads, _, width = like.shape
        stored = like.new_empty(self.capacity + 1, heads, width)
        stored[_EMPTY] = 0
        return stored

    def _mark_used(self, tokens: Tokens, slots: Sequence[int]) -> None:
        # Last token first, so that no token gives up its slot while another that follows it is held.
        for key in reversed(list(zip([_EMPTY, *slots], tokens[: len(slots)], strict=False))):
            self._slots.move_to_end(key)


class _Batch:
    """Sequences in progress, padded on the left. Their starts come from the prefix cache.

    `logits` has a row for the next token of each sequence. `adapted_from` has the place in each at which an
    activated LoRA starts to act. Only what comes before is the same in every prompt, and can be cached.
    """

    def __init__(
        self, model: Any, sequences: Sequence[Tokens], adapted_from: Sequence[int], prefixes: _PrefixCache
    ) -> None:
        self._model = model
        self._adapted_from = list(adapted_from)
        self._prefixes = prefixes
        base = model.get_base_model() if hasattr(model, "get_base_model") else model
        self._accepted = inspect.signature(base.forward).parameters
        # All rows compute as many tokens as the one with most left, and at least the last, for its logits.
        # Padding would cost the same, and a gap within a row would shift attention windows and ALiBi.
        found = [prefixes.find(each[:-1][:end]) for each, end in zip(sequences, adapted_from, strict=True)]
        left = max(len(sequence) - len(slots) for sequence, slots in zip(sequences, found, strict=True))
        used = [slots[: len(sequence[:-left])] for sequence, slots in zip(sequences, found, strict=True)]
        padded = self._padded(used, _EMPTY)
        self._mask = (padded != _EMPTY).long()
        # Given no cache, a model makes the kind that it needs.
        self._cache: Any = prefixes.read(padded) if prefixes.capacity else None
        self.feed([sequence[-left:] for sequence in sequences])

    def feed(self, suffixes: Sequence[Tokens]) -> None:
        """Extend each sequence."""
        tokens, mask = self._padded(suffixes), self._padded([(1,) * len(each) for each in suffixes])
        for start in range(0, tokens.shape[1], _TOKENS_PER_PASS):
            part = slice(start, start + _TOKENS_PER_PASS)
            self._forward(tokens[:, part], mask[:, part])

    def keep(self, rows: Collection[int]) -> list[int]:
        """Drop the other sequences, and return the new order. The last rows fill the gaps, so few move."""
        last = [row for row in rows if row >= len(rows)]
        order = [row if row in rows else last.pop() for row in range(len(rows))]
        if 0 < len(order) < len(self._mask):
            index = torch.tensor(order, device=self._mask.device)
            self._mask = self._mask[index]
            self._adapted_from = [self._adapted_from[row] for row in order]
            self._cache.reorder_cache(index)
        return order

    def join(self, other: "_Batch") -> None:
        """Take over the sequences of another batch, and drop the columns that only pad."""
        width = max(int(batch._mask.sum(dim=1).max()) for batch in (self, other))

        def joined(*parts: torch.Tensor) -> torch.Tensor:
            return torch.cat([pad(part, (0, 0, width - part.shape[2], 0)) for part in parts])

        for ours, theirs in zip(self._cache.layers, other._cache.layers, strict=True):
            ours.hold(joined(ours.keys, theirs.keys), joined(ours.values, theirs.values))
        self._mask = torch.cat([pad(mask, (width - mask.shape[1], 0)) for mask in (self._mask, other._mask)])
        self._adapted_from += other._adapted_from

    def remember(self, row: int, tokens: Tokens, is_spare: bool = False) -> None:
        """Put the start of a sequence, `tokens`, into the prefix cache."""
        columns = self._mask[row].nonzero()[:, 0]
        self._prefixes.add(self._cache, row, tokens[: self._adapted_from[row]], columns, is_spare)

    def _forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> None:
        self._mask = torch.cat([self._mask, mask], dim=1)
        positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        optional = {"position_ids": positions, "logits_to_keep": 1}
        arguments = {name: value for name, value in optional.items() if name in self._accepted}
        if _invocation(self._model):
            ends = zip(self._mask.sum(dim=1).tolist(), self._adapted_from, strict=True)
            arguments["alora_offsets"] = [max(0, end - start) for end, start in ends]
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
        self._most_tokens = batch_size * _TOKENS_PER_PLACE
        self._penalty = RepetitionPenaltyLogitsProcessor(float(penalty)) if penalty not in (None, 1) else None
        # The state of a recurrent layer cannot be cut back to a prefix.
        kinds = {type(layer) for layer in DynamicCache(config=model.config).layers}
        self._shares = kinds <= {DynamicLayer, DynamicSlidingWindowLayer}
        self._prefixes = _PrefixCache(self._most_tokens if self._shares else 0)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        """A step costs much the same for few replies as for many, so the batch is refilled as they end."""
        groups = self._groups_that_fit(drafts) if self._shares else iter([list(drafts)])
        waiting: list[Draft] = []
        running: list[Draft] = []
        batch: _Batch | None = None
        while True:
            batch = batch if running else None
            if not waiting and (waiting := next(groups, [])) and self._shares:
                self._compute_shared([draft.prompt[:-1][: self._adapted_from(draft)] for draft in waiting])
            if newcomers := self._next_batch({draft: draft.tokens for draft in waiting}, running):
                waiting = [draft for draft in waiting if draft not in newcomers]
                starts = [self._adapted_from(draft) for draft in newcomers]
                started = _Batch(self._model, [draft.tokens for draft in newcomers], starts, self._prefixes)
                for row, draft in enumerate(newcomers):
                    started.remember(row, draft.prompt)
                newcomers = yield from self._extend(started, newcomers)
                if batch is None:
                    batch = started
                elif newcomers:
                    batch.join(started)
                running += newcomers
                del started
            elif batch:
                running = yield from self._write(batch, running, waiting)
            else:
                return

    def _write(
        self, batch: _Batch, drafts: list[Draft], waiting: list[Draft]
    ) -> Generator[Draft, None, list[Draft]]:
        """Write until a draft leaves the batch, finished or to `waiting`, and return those that stay."""
        count = len(drafts)
        while len(drafts) == count:
            if count > 1 and count * _longest(drafts) > self._batch_size * _MOST_TOKENS_PER_PLACE:
                waiting += drafts[count // 2 :]
                return [drafts[row] for row in batch.keep(range(count // 2))]
            batch.feed([draft.written[-1:] for draft in drafts])
            drafts = yield from self._extend(batch, drafts)
        return drafts

    def _extend(self, batch: _Batch, drafts: list[Draft]) -> Generator[Draft, None, list[Draft]]:
        """Add a token to each draft. Yield those that are then finished, and return the others."""
        for row, draft in enumerate(drafts):
            draft.extend(self._penalised(draft, batch.logits[row]))
            if draft.finished:
                # The conversation may go on from this reply.
                batch.remember(row, draft.tokens[:-1], is_spare=True)
                yield draft
        unfinished = [row for row, draft in enumerate(drafts) if not draft.finished]
        return [drafts[row] for row in batch.keep(unfinished)]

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
            while starts := self._next_batch(new):
                self._cache([new.pop(start) for start in starts])
            branches = {
                longer: members
                for start, sharing in branches.items()
                for longer, members in _branches(sharing, len(start)).items()
            }

    def _cache(self, sequences: Sequence[Tokens]) -> None:
        batch = _Batch(self._model, sequences, [_NEVER] * len(sequences), self._prefixes)
        for row, tokens in enumerate(sequences):
            batch.remember(row, tokens)

    def _next_batch(self, sequences: Mapping[_Item, Tokens], running: Sequence[Draft] = ()) -> list[_Item]:
        """Those with about as much left to compute go together, since each costs as much as the longest."""
        # Starting a few at a time would be slow, and the state of a recurrent layer cannot be joined.
        if running and (not self._shares or len(running) > self._batch_size * 3 // 4):
            return []
        left = {
            item: len(tokens) - len(self._prefixes.find(tokens[:-1])) for item, tokens in sequences.items()
        }
        members: list[_Item] = []
        width = _longest(running)
        for item in sorted(left, key=left.__getitem__):
            rows, width = len(running) + len(members) + 1, max(width, len(sequences[item]))
            is_full = rows > self._batch_size or (rows > 1 and rows * width > self._most_tokens)
            if is_full or (members and left[item] > 1.25 * left[members[0]] + _SHORTEST_SHARED):
                break
            members.append(item)
        return members

    def _adapted_from(self, draft: Draft) -> int:
        """Where the tokens that invoke an activated LoRA last stand in the prompt."""
        wanted, prompt = _invocation(self._model), draft.prompt
        places = reversed(range(len(prompt))) if wanted else ()
        return next((at for at in places if prompt[at : at + len(wanted)] == wanted), _NEVER)

    def _penalised(self, draft: Draft, logits: torch.Tensor) -> torch.Tensor:
        if self._penalty is None:
            return logits
        return self._penalty(torch.tensor([draft.tokens], device=logits.device), logits[None])[0]


def _invocation(model: Any) -> Tokens:
    """The tokens from which an activated LoRA (aLoRA) acts. Other models have none."""
    return tuple(getattr(getattr(model, "active_peft_config", None), "alora_invocation_tokens", None) or ())


def _longest(drafts: Sequence[Draft]) -> int:
    return max((len(draft.prompt) + len(draft.written) for draft in drafts), default=0)


def _branches(prompts: Sequence[Tokens], known: int) -> dict[Tokens, list[Tokens]]:
    """The starts that two or more prompts share beyond their first `known` tokens, and who shares each."""
    by_next = defaultdict(list)
    for prompt in prompts:
        if len(prompt) >= known + _SHORTEST_SHARED:
            by_next[prompt[known : known + _SHORTEST_SHARED]].append(prompt)
    return {common_start(sharing): sharing for sharing in by_next.values() if len(sharing) > 1}
