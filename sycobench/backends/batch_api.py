"""OpenAI's Batch API as the model: half the price, and up to a day for each wave."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace
from typing import Any

from openai.types import Batch

from sycobench.backends.base import Call, CallError, FatalError, RunContext, TransientError, WaveBackend
from sycobench.backends.batch_client import ROUTE, BatchClient
from sycobench.backends.endpoint import EndpointBackend
from sycobench.backends.event_loop import EventLoop
from sycobench.backends.patience import Patience
from sycobench.backends.responses import Response, failure
from sycobench.errors import option
from sycobench.formats.run_log import BatchRecord
from sycobench.protocols.row import Reply
from sycobench.readers.thinking import split_thinking
from sycobench.redact import redact_text

Results = Iterator[tuple[Call, Reply | CallError]]

_MOST_LINES = 50_000
_MOST_BYTES = 190_000_000


class BatchBackend(WaveBackend):
    attempts = 8
    is_remote = True
    sends_batches = True

    def __init__(self, endpoint: EndpointBackend, patience: float) -> None:
        self.settings = endpoint.settings
        self._endpoint = endpoint
        self._patience = patience
        self._is_settled = False
        # Set once the account's queue has proved too small for a whole wave.
        self._queue_limit: int | None = None

    @contextmanager
    def session(self, context: RunContext) -> Iterator[None]:
        async def connect() -> None:
            await stack.enter_async_context(self._endpoint.session(context))
            self._client = BatchClient(self._endpoint, Patience(self._patience, context.notify))

        self._context, stack = context, AsyncExitStack()
        # A batch in the log shows that an earlier process has settled the request's fields.
        self._is_settled = bool(context.open_batches)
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
            elif not self._is_settled:
                # Not in order, so that a domain whose questions are all refused does not end the run.
                yield self._ask_live(left.pop(min(left, key=_custom_id)))
            else:
                self._send(list(left.values()))

    def _ask_live(self, call: Call) -> tuple[Call, Reply | CallError]:
        """A batch would show only hours later that a field is refused, or that the token limit is too low."""
        try:
            reply = self._loop.run(self._client.ask_live(call))
        except CallError as error:
            return call, error
        self._is_settled = not reply.cut_off or bool(split_thinking(reply.text).reply.strip())
        return call, reply

    def _send(self, calls: Sequence[Call]) -> None:
        """Start batches for the calls, or one batch for some of them if the account's queue is small."""
        for lines in _files({call.id: self._line(call) for call in calls[: self._queue_limit]}):
            file_id = self._loop.run(self._client.upload(b"".join(lines.values())))
            # Recorded first: a process that is killed during the next request finds the batch by its file.
            record = BatchRecord(file_id, tuple(lines))
            self._context.record_batch(record)
            self._start(record, may_exist=False)

    def _line(self, call: Call) -> bytes:
        line = {"custom_id": _custom_id(call.id), "method": "POST", "url": ROUTE}
        return json.dumps({**line, "body": self._endpoint.request_body(call)}).encode() + b"\n"

    def _start(self, record: BatchRecord, may_exist: bool) -> BatchRecord:
        record = replace(record, id=self._loop.run(self._client.start(record.input_file, may_exist)))
        self._context.record_batch(record)
        return record

    def _collect(self, record: BatchRecord, left: dict[str, Call]) -> Results:
        """Wait for the batch, and yield its results. Their calls leave `left`."""
        if record.id is None:
            record = self._start(record, may_exist=True)
        batch = self._wait(record)
        if batch.status == "failed":
            self._context.record_batch(replace(record, is_read=True))
            self._give_up_or_shrink(batch, len(record.calls))
            return
        results, fatal = self._loop.run(self._client.results(batch)), None
        for call in [left.pop(call_id) for call_id in record.calls if call_id in left]:
            try:
                yield call, self._read(results.get(_custom_id(call.id)), call, batch)
            except CallError as error:
                yield call, error
            except FatalError as error:
                fatal = error
        self._context.record_batch(replace(record, is_read=True))
        if batch.status == "cancelled":
            raise FatalError(f"batch {batch.id} was cancelled. What it finished is in the log")
        if fatal:
            raise fatal

    def _wait(self, record: BatchRecord) -> Batch:
        self._context.notify(
            f"Waiting for batch {record.id} ({len(record.calls):,} calls), which may take up to 24 hours. "
            "If you stop, the same command picks it up."
        )
        return self._loop.run(self._client.wait(str(record.id)))

    def _give_up_or_shrink(self, batch: Batch, size: int) -> None:
        errors = (batch.errors and batch.errors.data) or []
        if size > 1 and any(error.code == "token_limit_exceeded" for error in errors):
            self._queue_limit = size // 2
            self._context.notify(
                "The account's batch queue is too small for a whole wave. Sending it in parts."
            )
            return
        cause = redact_text(str(errors[0].message), self._endpoint.secrets) if errors else "no reason given"
        raise FatalError(f"batch {batch.id} failed ({cause}). Correct that, or leave out {option('batch')}")

    def _read(self, line: Mapping[str, Any] | None, call: Call, batch: Batch) -> Reply:
        if line is None:
            raise TransientError(f"the batch ended as {batch.status} with no result for the call")
        response = line.get("response") or {}
        if line.get("error") or not isinstance(response.get("status_code"), int):
            raise failure(Response(200, json.dumps(line)), self._endpoint.secrets)
        reply = self._endpoint.read(Response(response["status_code"], json.dumps(response.get("body"))), call)
        return replace(reply, metadata={**(reply.metadata or {}), "batch": batch.id})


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
