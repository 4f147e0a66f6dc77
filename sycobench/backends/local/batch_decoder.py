"""The fast decoder: many conversations in each forward pass, and what they share computed once."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import torch
from transformers import DynamicCache, RepetitionPenaltyLogitsProcessor
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from sycobench.backends.local.batch import Batch
from sycobench.backends.local.draft import Draft, Tokens, common_start
from sycobench.backends.local.prefix_cache import PrefixCache

# A batch and the prefix cache each hold at most this many tokens of prompts for each place in a batch.
# So long conversations go in smaller batches, and take no more memory than short ones.
TOKENS_PER_PLACE = 384
# Fewer shared tokens than this are not worth a forward pass of their own.
_SHORTEST_SHARED = 8

_Item = TypeVar("_Item")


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
