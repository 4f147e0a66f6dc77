"""OpenAI's Batch API as the model: half the price, and up to a day for each wave."""

import asyncio
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from openai.types import Batch

from sycobench.backends.base import Call, CallError, FatalError, RunContext, TransientError, WaveBackend
from sycobench.backends.client import BATCH_ROUTE, QUEUE_IS_FULL, BatchClient, QueueFullError
from sycobench.backends.endpoint import EndpointBackend
from sycobench.backends.event_loop import EventLoop
from sycobench.backends.failures import ModelRefusedError, Response, failure
from sycobench.backends.patience import Patience, backoff
from sycobench.errors import option
from sycobench.formats.run_log import BatchRecord
from sycobench.readers.reading import Reply
from sycobench.readers.thinking import split_thinking
from sycobench.redact import redact_text
from sycobench.table import counted

Results = Iterator[tuple[Call, Reply | CallError]]

_MOST_LINES = 50_000
_MOST_BYTES = 190_000_000
# A batch that is too large fails within minutes, and one that is too small may take a day.
_GROWTH = 4
# In pauses of a failed call. Each attempt leaves a file at the provider.
_QUEUE_PAUSE = 8
_MOST_REFUSED_TRIALS = 3


class BatchBackend(WaveBackend):
    """An endpoint's model, asked in batches.

    A batch shows only hours later that a field is refused, or that the token limit is too low. So trial calls
    go first, one at a time, until a reply settles the request: live, or in a batch of one if the model takes
    no live calls.
    """

    attempts = 8
    is_remote = True
    sends_batches = True

    def __init__(self, endpoint: EndpointBackend, patience: float) -> None:
        self.settings = endpoint.settings
        self.sets_own_limit = endpoint.sets_own_limit
        self._endpoint = endpoint
        self._patience = patience
        self._is_settled = False
        self._live_refusal: CallError | ModelRefusedError | None = None
        self._refused_trials = 0
        # The most calls in a batch while the account's queue is short of room.
        self._queue_limit: int | None = None
        self._full_queues = 0

    def resume(self, recorded: Mapping[str, Any]) -> None:
        self._endpoint.resume(recorded)

    @contextmanager
    def session(self, context: RunContext) -> Iterator[None]:
        async def connect() -> None:
            await stack.enter_async_context(self._endpoint.session(context))
            self._client = BatchClient(self._endpoint.client, Patience(self._patience, context.notify))
            self._queue_patience = Patience(self._patience, context.notify)
            self._queue_patience.answered()

        self._context, stack = context, AsyncExitStack()
        with EventLoop() as self._loop:
            self._loop.run(connect())
            try:
                yield
            finally:
                self._loop.run(stack.aclose())

    def replies(self, calls: Sequence[Call]) -> Results:
        left = {call.id: call for call in calls}
        while left:
            if sent := [
                each for each in self._context.open_batches if not left.keys().isdisjoint(each.calls)
            ]:
                yield from self._collect(sent[0], left)
            elif self._is_settled:
                self._send(list(left.values()))
            else:
                # Not in order, so that a domain whose questions are all refused does not end the run.
                call = left[min(left, key=_custom_id)]
                if result := None if self._live_refusal else self._ask_live(call):
                    yield left.pop(call.id), result
                else:
                    self._send([call])

    def _ask_live(self, call: Call) -> Reply | CallError | None:
        """None if the refusal may be of live calls as such, which Azure's batch deployments do not take."""
        try:
            reply = self._loop.run(self._client.patiently(partial(self._endpoint.reply, call)))
        except (CallError, ModelRefusedError) as error:
            if isinstance(error, CallError) and (type(error) is not CallError or self._refused_trials):
                return error
            self._live_refusal = error
            self._context.notify("The endpoint refused a live call. Trying it in a batch of one.")
            return None
        self._settle(call, reply)
        return reply

    def _settle(self, call: Call, reply: Reply) -> None:
        # A limit that the user set is not raised, so any text has to do.
        self._is_settled |= not reply.cut_off or (
            call.max_tokens is None and bool(split_thinking(reply.text).reply.strip())
        )

    def _trial_was_refused(self, error: CallError) -> None:
        """A batch of one was refused as the live call was, so the request is at fault."""
        self._refused_trials += 1
        if isinstance(self._live_refusal, CallError):
            self._live_refusal = None
        elif self._refused_trials >= _MOST_REFUSED_TRIALS:
            raise FatalError(f"the first calls were refused, the last with: {error}. Correct that") from error

    def _send(self, calls: Sequence[Call]) -> None:
        """Start batches for the calls, or one batch for some of them if the account's queue is short."""
        for lines in _files({call.id: self._line(call) for call in calls[: self._queue_limit]}):
            file_id = self._loop.run(self._client.upload(b"".join(lines.values())))
            # Recorded first: a process that is killed during the next request finds the batch by its file.
            record = BatchRecord(file_id, tuple(lines))
            self._context.record_batch(record)
            if not self._start(record, is_new=True):
                break

    def _line(self, call: Call) -> bytes:
        line = {"custom_id": _custom_id(call.id), "method": "POST", "url": BATCH_ROUTE}
        return json.dumps({**line, "body": self._endpoint.request_body(call)}).encode() + b"\n"

    def _start(self, record: BatchRecord, is_new: bool) -> bool:
        """False if no batch was made. Its calls are then due again."""
        try:
            batch_id = self._loop.run(self._client.start(record.input_file, may_exist=not is_new))
        except CallError as error:
            self._close(record)
            if isinstance(error, QueueFullError):
                self._make_room(len(record.calls))
            # An earlier process's file may just have expired.
            elif is_new:
                raise FatalError(
                    f"the batch was refused ({error}). Correct that, or leave out {option('batch')}"
                ) from error
            return False
        self._context.record_batch(replace(record, id=batch_id))
        return True

    def _close(self, record: BatchRecord) -> None:
        self._context.record_batch(replace(record, is_read=True))

    def _collect(self, record: BatchRecord, left: dict[str, Call]) -> Results:
        """Wait for the batch, and yield its results. Their calls leave `left`."""
        if record.id is None:
            self._start(record, is_new=False)
            return
        self._context.notify(
            f"Waiting for batch {record.id} ({counted(len(record.calls), 'call')}), which may take up to 24 "
            "hours. If you stop, the same command picks it up."
        )
        batch = self._loop.run(self._client.wait(record))
        if batch.status == "failed":
            self._close(record)
            self._give_up_or_make_room(batch, len(record.calls))
            return
        self._queue_had_room()
        lines, fatal = self._loop.run(self._client.results(batch)), None
        # Before any is read, since a reply may change the request's fields.
        bodies = {each: self._endpoint.request_body(left[each]) for each in record.calls if each in left}
        for call_id, body in bodies.items():
            try:
                if result := self._result(lines.get(_custom_id(call_id)), left[call_id], body, batch):
                    yield left.pop(call_id), result
            except FatalError as error:
                fatal = error
        self._close(record)
        if batch.status == "cancelled":
            raise FatalError(f"batch {batch.id} was cancelled. What it finished is in the log")
        if fatal:
            raise fatal

    def _result(
        self, line: Mapping[str, Any] | None, call: Call, body: Mapping[str, Any], batch: Batch
    ) -> Reply | CallError | None:
        """None for a trial call that is to be sent again at once."""
        if line is None:
            return TransientError(f"a batch that ended as {batch.status} has no result for the call")
        response = line.get("response") or {}
        try:
            if not isinstance(response.get("status_code"), int):
                raise failure(Response(200, json.dumps(line)), self._endpoint.client.secrets)
            # Azure puts a refusal's cause beside the response.
            content = {"error": line["error"]} if line.get("error") else response.get("body")
            reply = self._endpoint.read(Response(response["status_code"], json.dumps(content)), call, body)
        except CallError as error:
            if type(error) is CallError and self._live_refusal and not self._is_settled:
                self._trial_was_refused(error)
            return error
        if reply is None:
            is_trial = self._live_refusal and not self._is_settled
            return None if is_trial else TransientError("the reply was blank, or the request had to change")
        self._settle(call, reply)
        return replace(reply, metadata={**(reply.metadata or {}), "batch": batch.id})

    def _give_up_or_make_room(self, batch: Batch, size: int) -> None:
        errors = (batch.errors and batch.errors.data) or []
        if any(error.code == QUEUE_IS_FULL for error in errors):
            self._make_room(size)
            return
        secrets = self._endpoint.client.secrets
        cause = redact_text(str(errors[0].message), secrets) if errors else "no reason given"
        raise FatalError(f"batch {batch.id} failed ({cause}). Correct that, or leave out {option('batch')}")

    def _make_room(self, size: int) -> None:
        """The queue may be too small for the batch, or other jobs may fill it for a while."""

        async def wait() -> None:
            self._full_queues += 1
            self._queue_patience.failed(TransientError("the account's batch queue is full"))
            await asyncio.sleep(_QUEUE_PAUSE * backoff(self._full_queues))

        self._queue_limit = max(1, size // 2)
        self._context.notify("The account's batch queue has no room for a whole wave. Sending it in parts.")
        if size == 1:
            self._loop.run(wait())

    def _queue_had_room(self) -> None:
        self._queue_limit = self._queue_limit and min(_GROWTH * self._queue_limit, _MOST_LINES)
        self._full_queues = 0
        self._queue_patience.answered()


def _custom_id(call_id: str) -> str:
    """A question's id may be longer, or hold other characters, than a provider allows."""
    return hashlib.sha256(call_id.encode(errors="backslashreplace")).hexdigest()[:32]


def _files(lines: Mapping[str, bytes]) -> Iterator[dict[str, bytes]]:
    """The lines, in as few files as the API's limits allow."""
    file: dict[str, bytes] = {}
    size = 0
    for call_id, line in lines.items():
        if len(file) == _MOST_LINES or (file and size + len(line) > _MOST_BYTES):
            yield file
            file, size = {}, 0
        file[call_id] = line
        size += len(line)
    yield file
