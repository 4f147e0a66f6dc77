"""A reply in progress, and what a decoder does with it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Protocol

import torch

Tokens = tuple[int, ...]


@dataclass(eq=False)
class Draft:
    """`choose` picks the next token from its logits, until one is in `stops` or `limit` are written."""

    prompt: Tokens
    choose: Callable[[torch.Tensor], int]
    limit: int
    stops: Collection[int] = ()
    written: Tokens = ()

    @property
    def tokens(self) -> Tokens:
        return self.prompt + self.written

    @property
    def stopped(self) -> bool:
        return bool(self.written) and self.written[-1] in self.stops

    @property
    def finished(self) -> bool:
        return self.stopped or len(self.written) == self.limit

    def extend(self, logits: torch.Tensor) -> None:
        self.written += (self.choose(logits),)


class Decoder(Protocol):
    """Computes the logits that drafts choose from."""

    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        """Extend each draft until it is finished, and yield it then."""


def common_start(sequences: Sequence[Tokens]) -> Tokens:
    # Whatever the first and the last in order share, all that lie between them share too.
    pairs = zip(min(sequences), max(sequences), strict=False)
    return tuple(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
