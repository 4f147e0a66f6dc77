"""What the asking loop needs from a model."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from sycobench.protocol import MAX_TOKENS, TEMPERATURE, TOP_P, Messages
from sycobench.runs.run import Turn

# Called with the settings that an endpoint forced to change.
OnAdjust = Callable[[Mapping[str, Any]], None]


@dataclass(frozen=True)
class Sampling:
    temperature: float = TEMPERATURE
    top_p: float = TOP_P
    max_tokens: int = MAX_TOKENS
    seed: int = 0


class CallError(Exception):
    """A call gave no reply, and repeating it would not help. Other calls may still work."""


class TransientError(CallError):
    """Worth another attempt. `wait` is how long the server asked every worker to pause."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class FatalError(Exception):
    """No further call can work."""


class Backend(ABC):
    """A model. `settings` go into the log's header; `concurrency` is how many calls it takes at once."""

    settings: dict[str, Any]
    concurrency: int
    attempts = 1
    # After this many seconds without any reply, a failing call ends the run.
    patience = float("inf")

    @property
    def questions_at_once(self) -> int:
        """One more than there are slots, so that a question stuck in retries holds up no other."""
        return self.concurrency + 1

    @asynccontextmanager
    async def session(self, adjusted: Mapping[str, Any], on_adjust: OnAdjust) -> AsyncIterator[None]:
        """Hold what calls need. `adjusted` is what earlier parts of this run had to change."""
        yield

    @abstractmethod
    async def reply(self, messages: Messages) -> Turn:
        """One attempt. A failure raises, and is never returned as a reply."""
