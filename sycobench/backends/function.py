"""A Python function as the model: of one conversation, or of many at once."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from sycobench.backends.base import (
    Backend,
    Call,
    CallError,
    FatalError,
    RunContext,
    StreamingBackend,
    TemplateError,
    TransientError,
    WaveBackend,
)
from sycobench.backends.event_loop import EventLoop
from sycobench.backends.failures import is_template_complaint
from sycobench.backends.function_fingerprint import CODE, fingerprint
from sycobench.errors import InputError, option
from sycobench.protocols.messages import Messages
from sycobench.readers.reading import Reply
from sycobench.redact import redact_text

# Enough to keep an offline engine busy, and few enough that a crash loses minutes and not hours.
_QUESTIONS_PER_WAVE = 128
# The functions, or their objects, whose latest call raised. The user mends one and repeats the run.
_broken: WeakValueDictionary[int, object] = WeakValueDictionary()


class _Function(Backend):
    """What both kinds of function have in common."""

    attempts = 3
    sets_own_limit = True

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._owner = getattr(function, "__self__", function)
        self._wants_id = _names_conversation_id(function)
        named = function.func if isinstance(function, partial) else function
        name = getattr(named, "__name__", type(named).__name__)
        self.settings = {"backend": "function", "model": name, "function": fingerprint(function)}

    def resume(self, recorded: Mapping[str, Any]) -> None:
        then, now = recorded.get("function"), self.settings.pop("function")
        if not isinstance(then, dict):
            return
        self.settings["function"] = then
        changed = [name for name in {**then, **now} if then.get(name) != now.get(name)]
        is_mended = id(self._owner) in _broken and CODE not in changed
        if changed and not is_mended and not getattr(self._function, "replies_unchanged", False):
            raise InputError(
                f"The log was begun with another function. What differs: {', '.join(changed)}. Give another "
                f"{option('out')}, or discard the log with {option('overwrite')}. If the change cannot alter "
                "a reply, set the function's attribute `replies_unchanged = True`."
            )

    def _bound(self, messages: object, conversation_id: object) -> Callable[[], Any]:
        keywords = {"conversation_id": conversation_id} if self._wants_id else {}
        return partial(self._function, messages, **keywords)

    def _failure(self, error: Exception) -> CallError:
        with suppress(TypeError):
            _broken[id(self._owner)] = self._owner
        message = redact_text(f"the function raised {error!r}")
        failure = TemplateError(message) if is_template_complaint(repr(error)) else TransientError(message)
        failure.__cause__ = error
        return failure

    def _reply(self, text: object) -> Reply:
        if not isinstance(text, str):
            raise FatalError(
                f"the function returned a {type(text).__name__}; it must return the reply's text"
            )
        _broken.pop(id(self._owner), None)
        return Reply(str(text))


class FunctionBackend(_Function, StreamingBackend):
    """A function from one conversation's messages to the reply's text."""

    def __init__(self, function: Callable[..., Any], concurrency: int | None) -> None:
        super().__init__(function)
        self._is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        # A plain function may not be thread-safe, so it gets threads only on request.
        self.concurrency = concurrency or (8 if self._is_async else 1)

    @asynccontextmanager
    async def session(self, context: RunContext) -> AsyncIterator[None]:
        would_block = self.concurrency > 1 or self.callers_loop is asyncio.get_running_loop()
        self._threads = ThreadPoolExecutor(self.concurrency) if would_block and not self._is_async else None
        try:
            yield
        finally:
            if self._threads:
                self._threads.shutdown(wait=False, cancel_futures=True)

    async def reply(self, call: Call) -> Reply:
        ask = self._bound(_own_messages(call), call.conversation_id)
        try:
            if self._threads:
                result = await asyncio.get_running_loop().run_in_executor(self._threads, ask)
            else:
                # Lets Ctrl-C through between calls that never wait.
                await asyncio.sleep(0)
                result = ask()
            text = await result if inspect.isawaitable(result) else result
        except Exception as error:
            raise self._failure(error) from error
        return self._reply(text)


class BatchedFunctionBackend(_Function, WaveBackend):
    """A function from a list of conversations to a list of replies."""

    def __init__(self, function: Callable[..., Any], batch_size: int | None) -> None:
        super().__init__(function)
        self._batch_size = batch_size
        self.questions_per_wave = max(_QUESTIONS_PER_WAVE, batch_size or 0)

    @contextmanager
    def session(self, context: RunContext) -> Iterator[None]:
        with EventLoop() as self._loop:
            yield

    def replies(self, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply | CallError]]:
        size = self._batch_size or len(calls)
        for start in range(0, len(calls), size):
            yield from self._answer(calls[start : start + size])

    def _answer(self, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply | CallError]]:
        try:
            result = self._bound(list(map(_own_messages, calls)), [call.conversation_id for call in calls])()
            texts = self._loop.run(result) if inspect.isawaitable(result) else result
            if isinstance(texts, Iterator):
                texts = list(texts)
        except Exception as error:
            failure = self._failure(error)
            if isinstance(failure, TemplateError) and len(calls) > 1:
                # The function does not say which conversation its template refused.
                yield from self._answer(calls[: len(calls) // 2])
                yield from self._answer(calls[len(calls) // 2 :])
            else:
                yield from ((call, failure) for call in calls)
            return
        if isinstance(texts, str | dict) or not hasattr(texts, "__len__") or len(texts) != len(calls):
            returned = f"a list of {len(texts)}" if isinstance(texts, list) else f"a {type(texts).__name__}"
            raise FatalError(
                f"the function was given {len(calls)} conversations and returned {returned}; it must return "
                "a list with the text of a reply for each, in the same order"
            )
        yield from ((call, self._reply(text)) for call, text in zip(calls, texts, strict=True))


def _names_conversation_id(function: Callable[..., Any]) -> bool:
    try:
        return "conversation_id" in inspect.signature(function).parameters
    except (TypeError, ValueError):
        return False


def _own_messages(call: Call) -> Messages:
    """A copy, since a function may well append to what it is given."""
    return [dict(message) for message in call.messages]
