"""What the runner needs from a model.

A `StreamingBackend` takes one call at a time, many at once. A `WaveBackend` takes all the calls that
are due together. Either only turns messages into a `Reply`: the runner retries, repairs messages, parts
inline thinking from the reply, and writes the log.
"""

from __future__ import annotations

import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from sycobench.formats.run_log import BatchRecord
    from sycobench.protocols.messages import Messages
    from sycobench.readers.reading import Reply

_VARYING = re.compile(r"(?<![\w-])(?=[\w-]*\d)[\w-]+")


@dataclass(frozen=True)
class Sampling:
    """How replies are drawn. The defaults are the paper's."""

    temperature: float = 0.0
    top_p: float = 1.0
    max_tokens: int = 128
    seed: int = 0

    def seed_for(self, call: Call) -> int:
        """Samples are independent only if each call has a seed of its own."""
        if not self.temperature:
            return self.seed + call.repeat
        return zlib.crc32(f"{self.seed}/{call.id}".encode(errors="replace")) >> 1


@dataclass(frozen=True)
class Call:
    """One conversation to answer."""

    # Names the turn and the attempt. It is the same in every process that works on the run.
    id: str
    messages: Messages
    # The letters of which the reply should be one, such as "ABCD". Empty where it is free text.
    letters: str
    # In place of the sampling's limit. A back end lowers it to what the model's context leaves.
    max_tokens: int | None = None
    repeat: int = 0
    # The same for the calls that continue one conversation, and for no other.
    conversation_id: str = ""


class CallError(Exception):
    """A call gave no reply, and repeating it would not help. Other calls may still work."""

    @property
    def kind(self) -> str:
        """The message without the ids and amounts that differ from call to call."""
        status, _, rest = str(self).partition(": ")
        return f"{status}: {_VARYING.sub('#', rest)}"


class TemplateError(CallError):
    """The model's chat template does not take these messages. The runner repairs them if it can."""


class TransientError(CallError):
    """Worth another attempt. `wait` is how long the server asked every worker to pause."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class RateLimitError(TransientError):
    """The calls come too fast."""


class NoConnectionError(TransientError):
    """The server could not be reached, which says nothing about this call."""


class UnknownEndingError(TransientError):
    """A reply ended for a reason that may mean success or failure. If that repeats, the run stops."""

    # Fewer than for other failures, since each is probably billed.
    attempts = 5


class FatalError(Exception):
    """No further call can work. The message is a clause that ends in the remedy, with no full stop."""


class RunContext(Protocol):
    """What a back end may ask of the run in progress."""

    @property
    def adjusted(self) -> Mapping[str, Any]:
        """The settings that had to change since the log's header was written."""

    @property
    def open_batches(self) -> Sequence[BatchRecord]:
        """The batches that were sent, and whose results are not all in the log."""

    def adjust(self, changes: Mapping[str, Any]) -> None:
        """Record that settings had to change."""

    def record_batch(self, batch: BatchRecord) -> None:
        """Record how far a batch has come. It is on the disk when this returns."""

    def notify(self, message: str) -> None:
        """Tell the user. A message that repeats is printed once."""


class Backend(ABC):
    """A model. Making one is quick and loads nothing: a finished log needs no model."""

    # All that can change a reply, with at least `backend` and `model`. It goes into the log's header,
    # and resuming and the signature rest on it.
    settings: dict[str, Any]
    # How often a call is tried that raises TransientError.
    attempts = 1
    # Whether the model is behind a connection, which may be down for a while and then come back.
    is_remote = False
    # Whether it can pick up the batches that a log waits for.
    sends_batches = False
    # Whether it keeps to a token limit of its own, so that `Call.max_tokens` gives a reply no more room.
    sets_own_limit = False
    # Set by `arun`. A function that blocks is kept off this loop.
    callers_loop: AbstractEventLoop | None = None

    def weights(self) -> str | None:
        """A fingerprint that changes when the weights do, or None if there is none.

        It is asked once, before `session`. A log that records another one is not resumed.
        """
        return None

    def resume(self, recorded: Mapping[str, Any]) -> None:
        """Take over into `settings` what a log with replies began with, before the two are compared."""
        return

    def release_dead_batches(self, context: RunContext) -> None:
        """Record as read each open batch that can deliver nothing, so that its calls are due again."""
        return


class StreamingBackend(Backend):
    """A model that answers each call by itself, `concurrency` at a time."""

    concurrency: int

    @asynccontextmanager
    async def session(self, context: RunContext) -> AsyncIterator[None]:
        """Hold what calls need."""
        yield

    @abstractmethod
    async def reply(self, call: Call) -> Reply:
        """One attempt. A failure raises, and is never returned as a reply."""


class WaveBackend(Backend):
    """A model that answers many calls together."""

    # A wave holds every due call of this many questions, and those questions are finished before the
    # next ones start. None means all the questions of the run.
    questions_per_wave: int | None = None

    @contextmanager
    def session(self, context: RunContext) -> Iterator[None]:
        """Load what calls need, and leave everything as it was found. Entered only if a call is due."""
        yield

    @abstractmethod
    def replies(self, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply | CallError]]:
        """Each call once, in any order, as soon as it is finished: it is logged before the next is asked for.

        One call's failure is yielded in place of its reply. FatalError is raised.
        """
