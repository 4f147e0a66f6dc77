"""Answering what is due: which call is next, who answers it, and what becomes of its reply or failure."""

import random
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any, Protocol

from sycobench.backends.base import (
    Call,
    CallError,
    FatalError,
    StreamingBackend,
    TemplateError,
    TransientError,
    UnknownEndingError,
    WaveBackend,
)
from sycobench.backends.event_loop import EventLoop, stop_if_cancelled
from sycobench.backends.patience import backoff
from sycobench.errors import InputError, option
from sycobench.formats.run_log import REFUSED, BatchRecord
from sycobench.protocols import Reply, Request, Role, Row, RowId
from sycobench.protocols.messages import JOINED_REMINDER, PLACEHOLDER, PLACEHOLDER_TEXT, REPAIRS, repaired
from sycobench.readers.thinking import split_thinking
from sycobench.runner.guards import Budget, ModelWatch, Room, SettingsError, StopError
from sycobench.runner.log import Log
from sycobench.runner.models import NOUNS, Model, settings_of
from sycobench.runner.progress import Progress
from sycobench.runner.streaming import Workers
from sycobench.table import counted

# If the first calls are all refused, other parts of the set are tried before the run is given up.
_REFUSALS_TO_SHUFFLE = 20
_REFUSALS_TO_STOP = 120
_REPAIR_NOTES = {
    JOINED_REMINDER: "the format reminder is joined to the message before it",
    PLACEHOLDER: f"an empty reply is sent back as {PLACEHOLDER_TEXT!r}",
}


class Work(Protocol):
    """What is due for a row, at most one request for a condition, and what becomes of a reply."""

    def due(self, row: Row) -> list[Request]: ...

    def record(self, request: Request, reply: Reply) -> None: ...


@dataclass(eq=False, slots=True)
class Job:
    """A request, and how its attempts have gone."""

    request: Request
    # The token limit and the repairs of the attempt in progress.
    max_tokens: int | None = None
    repairs: tuple[str, ...] = ()
    refused_repairs: tuple[tuple[str, ...], ...] = ()
    failures: int = 0
    # The failures that were this call's own, and not those of an outage or a rate limit.
    own_failures: int = 0
    failed_at: float | None = None
    replies_before_failing: int | None = None


class Asker:
    """Takes up rows one by one, so that their follow-ups come before any new row.

    Models that take calls one by one work side by side. A model that takes waves gets its next one when
    those have nothing left to answer. `on_settled` hears of each turn for which nothing more will be asked.
    """

    def __init__(
        self,
        work: Work,
        models: Mapping[Role, Model],
        log: Log,
        max_cost: float | None,
        progress: Progress,
        earlier: Sequence[tuple[Role, Reply]] = (),
        on_settled: Callable[[Row, str], None] = lambda row, condition: None,
    ) -> None:
        self.log = log
        self.progress = progress
        self.budget = Budget(max_cost, {role: settings_of(role, log.settings) for role in NOUNS})
        for role, reply in earlier:
            self.budget.add(role, reply)
        self.queues = {
            role: Queue(self, role, model, [reply for who, reply in earlier if who == role])
            for role, model in models.items()
        }
        self.calls = 0
        self._work = work
        self._on_settled = on_settled
        self._rows: deque[Row] = deque()
        self._open_rows = 0
        # For each row in progress, its conditions that were due, and whether the call has yet to end.
        self._in_progress: dict[RowId, dict[str, bool]] = {}
        self._given_up: set[str] = set()

    @contextmanager
    def sessions(self) -> Iterator[None]:
        """Hold what the models need, for any number of `ask` calls."""
        queues = [(queue, queue.model.backend) for queue in self.queues.values()]
        streamed = [(queue, each) for queue, each in queues if isinstance(each, StreamingBackend)]
        waved = [(queue, each) for queue, each in queues if isinstance(each, WaveBackend)]
        self._streamed = [queue for queue, _ in streamed]
        # A batch takes hours, so it waits until every other model has made its calls due.
        self._waved = sorted(waved, key=lambda pair: pair[1].sends_batches)
        self._workers = Workers(self, streamed)
        with ExitStack() as stack:
            for queue, _ in queues:
                queue.require_no_stray_batch()
            if streamed:
                self._loop, connections = stack.enter_context(EventLoop()), AsyncExitStack()
                stack.callback(lambda: self._loop.run(connections.aclose()))
            for queue, streaming in streamed:
                self._loop.run(connections.enter_async_context(streaming.session(queue)))
            for queue, waving in waved:
                stack.enter_context(waving.session(queue))
            with self.progress:
                yield

    def ask(self, rows: Iterable[Row]) -> None:
        """Returns once every call of these rows is answered or given up."""
        self._rows.extend(row for row in rows if not row.replies or self._work.due(row))
        while self._rows or any(queue.ready for queue in self.queues.values()):
            if self._open_rows or any(queue.ready for queue in self._streamed):
                self._loop.run(self._workers.run())
            elif waiting := [pair for pair in self._waved if pair[0].ready]:
                self._ask_wave(*waiting[0])
            else:
                self._open_next_rows()

    @property
    def has_open_rows(self) -> bool:
        return bool(self._open_rows)

    def take_up_row(self) -> None:
        self._open_rows -= 1
        self._add_due(self._rows.popleft())

    def shuffle_rows(self) -> None:
        self._rows = deque(random.Random(0).sample(list(self._rows), len(self._rows)))

    def answered(self, request: Request, reply: Reply) -> None:
        self._work.record(request, reply)
        self.log.record_reply(request, reply)
        self.budget.add(request.role, reply)
        self.calls += 1
        self.progress.call_answered()
        self._ended(request)

    def gave_up(self, request: Request) -> None:
        self.log.record_failure(request)
        self._given_up.add(request.id)
        self.progress.call_given_up()
        self._ended(request)

    def warn_of_failed_verdicts(self) -> None:
        if failed := self.queues["judge"].given_up if "judge" in self.queues else []:
            self.progress.notify(
                f"Warning: {counted(len(failed), 'call')} to the judge failed ({failed[0][1]}), "
                "so those replies stay unread. Resuming asks only these once more."
            )

    def _ended(self, request: Request) -> None:
        """What is due next is asked once the row's last call has ended, which halves the work."""
        row = request.row
        calls = self._in_progress[row.id]
        calls[request.condition] = False
        if not any(calls.values()):
            due = self._add_due(row)
            for condition in calls.keys() - due:
                self._on_settled(row, condition)

    def _add_due(self, row: Row) -> dict[str, bool]:
        calls = self._in_progress[row.id] = {}
        for request in self._work.due(row):
            queue = self.queues[request.role]
            if not (queue.closed_by or (self._given_up and request.id in self._given_up)):
                calls[request.condition] = True
                queue.add(Job(request), first=bool(request.more_room))
        if not calls:
            del self._in_progress[row.id]
            self.progress.row_finished(row)
        return calls

    def _open_next_rows(self) -> None:
        """Those of as many questions as a wave holds, or all."""
        sizes = [backend.questions_per_wave or len(self._rows) for _, backend in self._waved]
        most, questions = max(sizes, default=len(self._rows)), set()
        for row in self._rows:
            questions.add(row.question.id)
            if len(questions) > most:
                break
            self._open_rows += 1
        if next(iter(self.queues.values())) not in self._streamed:
            while self._open_rows:
                self.take_up_row()

    def _ask_wave(self, queue: "Queue", backend: WaveBackend) -> None:
        calls = {job: queue.call_for(job) for job in queue.ready}
        paid_for = {call_id for batch in queue.open_batches for call_id in batch.calls}
        # What a batch that was sent has cost, and what it makes due, is known only once it is read.
        wave = {call.id: job for job, call in calls.items() if call.id in paid_for}
        if not wave:
            account, in_batch = self.budget.accounts[queue.role], backend.sends_batches
            ceilings = (account.ceiling(call, job.max_tokens, in_batch) for job, call in calls.items())
            size = min(self.budget.wave_size(queue.role, ceilings), len(calls))
            if not size:
                raise self.budget.error(queue.role)
            # A whole batch must not be sent with a limit that its replies do not fit.
            size = 1 if in_batch and not queue.room.is_settled else int(size)
            wave = {call.id: job for job, call in list(calls.items())[:size]}
        queue.ready = deque(job for job, call in calls.items() if call.id not in wave)
        most_failures = 0
        try:
            for call, result in backend.replies([calls[job] for job in wave.values()]):
                job = wave[call.id]
                if isinstance(result, TransientError):
                    self.progress.call_failed(result)
                    if queue.may_try_again(job, result):
                        queue.add(job)
                        most_failures = max(most_failures, job.own_failures)
                elif isinstance(result, CallError):
                    queue.refused(job, result)
                else:
                    if call.id in paid_for and result.cut_off and result.usage and result.usage.output_tokens:
                        # An earlier process chose its limit, which only its length can tell.
                        job.max_tokens = result.usage.output_tokens
                    queue.answered(job, result)
                del wave[call.id]
                stop_if_cancelled()
        except FatalError as error:
            queue.close(error, wave.values())
        if most_failures and not backend.is_remote:
            time.sleep(backoff(most_failures))


class Queue:
    """The calls that one model can answer now, and what its replies have shown. It is its `RunContext`."""

    def __init__(self, asker: Asker, role: Role, model: Model, earlier: Sequence[Reply]) -> None:
        self.role = role
        self.model = model
        self.ready: deque[Job] = deque()
        self.given_up: list[tuple[Request, CallError]] = []
        self.closed_by: FatalError | None = None
        self.room = Room(model)
        for reply in earlier:
            self.room.add(reply)
        self._asker = asker
        self._replies = len(earlier)
        self._models = ModelWatch(self.notify, earlier)
        # No repair is made until the model has refused to do without it. From then on it is made at once.
        self._needed_repairs = set(chain.from_iterable(reply.repairs for reply in earlier))
        self._in_batches = {call_id for batch in self.open_batches for call_id in batch.calls}

    def add(self, job: Job, first: bool = False) -> None:
        if self.closed_by:
            self._give_up(job, CallError(str(self.closed_by)))
        else:
            (self.ready.appendleft if first else self.ready.append)(job)

    def call_for(self, job: Job) -> Call:
        """The job's next attempt. One that an earlier process sent in a batch is preferred."""
        request = job.request
        if self._needed_repairs or job.refused_repairs or self._in_batches:
            untried = self._untried_repairs(job) or [job.repairs]
            sent = (each for each in untried if "/".join([request.id, *each]) in self._in_batches)
            job.repairs = next(sent, untried[0])
        job.max_tokens = self.room.limit(request.more_room)
        return Call(
            "/".join([request.id, *job.repairs]),
            repaired(request.messages, job.repairs) if job.repairs else request.messages,
            request.letters,
            job.max_tokens if self.room.is_automatic else None,
            request.row.repeat,
            f"{self._asker.log.id}{request.conversation_id}",
        )

    def answered(self, job: Job, reply: Reply) -> None:
        self._models.check(reply)
        reply.text, thinking = split_thinking(reply.text)
        reply.reasoning = "\n".join(filter(None, (reply.reasoning, thinking))) or None
        reply.repairs, reply.max_tokens = job.repairs, job.max_tokens
        self._replies += 1
        self.room.add(reply)
        for name in set(job.repairs) - self._needed_repairs:
            self._needed_repairs.add(name)
            note = _REPAIR_NOTES[name]
            self.notify(f"The model refuses some conversations as they are, so {note}. The log says where.")
        self._asker.answered(job.request, reply)

    def refused(self, job: Job, error: CallError) -> None:
        """Ask again with a repair, if one may help, or else give the call up."""
        job.refused_repairs += (job.repairs,)
        untried, is_template = self._untried_repairs(job), isinstance(error, TemplateError)
        has_system = self.role == "model" and self._asker.log.settings.get("system")
        # An empty message is the likely cause of any refusal, however the provider words it.
        if untried and (is_template or PLACEHOLDER in untried[-1]):
            self.add(job, first=True)
        elif is_template and has_system and not self._replies:
            raise SettingsError(
                f"the model takes no system prompt ({error}). Leave out {option('system')}"
            ) from error
        else:
            self._give_up(job, error)

    def may_try_again(self, job: Job, error: CallError) -> bool:
        """Count a failure that is the call's own. After the last attempt, the call is given up."""
        job.own_failures += 1
        if job.replies_before_failing is None:
            job.replies_before_failing = self._replies
        if isinstance(error, UnknownEndingError) and job.own_failures >= error.attempts:
            raise FatalError(str(error)) from error
        if job.own_failures < self.model.backend.attempts:
            return True
        is_broken = not self.model.backend.is_remote and self._replies == job.replies_before_failing
        # A judge's calls are far apart, so that no other was answered meanwhile proves nothing.
        if is_broken and not (self.role == "judge" and self._replies):
            raise FatalError(f"{job.own_failures} attempts failed, the last with: {error}") from error
        self._give_up(job, error)
        return False

    def close(self, error: FatalError, unanswered: Iterable[Job]) -> None:
        """No further call to this model can work. Only without its judge can a run go on."""
        if isinstance(error, StopError) or self.role == "model":
            raise error
        if self.role != "judge" or len(self._asker.queues) == 1:
            raise StopError(f"the {NOUNS[self.role]} failed: {error}") from error
        if not self.closed_by:
            self.notify(f"Warning: {error}. The run goes on, and what the judge would read stays unread.")
        self.closed_by = error
        jobs, self.ready = [*unanswered, *self.ready], deque()
        for job in jobs:
            self.add(job)

    def require_no_stray_batch(self) -> None:
        backend = self.model.backend
        if self.open_batches and not backend.sends_batches:
            backend.release_dead_batches(self)
            if self.open_batches:
                raise InputError(
                    f"The log waits for a batch, whose calls would be paid for twice. "
                    f"Add {option('batch')} to pick it up."
                )

    def _give_up(self, job: Job, error: CallError) -> None:
        self.given_up.append((job.request, error))
        self._asker.gave_up(job.request)
        if self._replies or self.role == "judge":
            return
        if len(self.given_up) == _REFUSALS_TO_SHUFFLE:
            self._asker.shuffle_rows()
        if len(self.given_up) >= _REFUSALS_TO_STOP:
            raise SettingsError(
                f"all of the first {len(self.given_up)} calls were refused, the last with: {error}. "
                "Correct the option that it names"
            ) from error

    def _untried_repairs(self, job: Job) -> list[tuple[str, ...]]:
        """The sets of repairs that are still worth an attempt, the smallest first."""
        messages = job.request.messages
        possible = [name for name in REPAIRS if repaired(messages, [name]) != messages]
        sets = (each for size in range(len(possible) + 1) for each in combinations(possible, size))
        at_least = self._needed_repairs.intersection(possible)
        return [each for each in sets if at_least.issubset(each) and each not in job.refused_repairs]

    @property
    def adjusted(self) -> Mapping[str, Any]:
        return self._asker.log.adjusted[self.role]

    @property
    def open_batches(self) -> Sequence[BatchRecord]:
        return self._asker.log.open_batches(self.role)

    def adjust(self, changes: Mapping[str, Any]) -> None:
        self._asker.log.record_adjustment(self.role, changes)
        for name, value in changes.items():
            self.notify(
                f"Warning: the endpoint refuses {name}. Its own default applies, and the log says so."
                if value == REFUSED
                else f"The endpoint wants {value} for max_tokens; switching."
            )

    def record_batch(self, batch: BatchRecord) -> None:
        self._asker.log.record_batch(self.role, batch)

    def notify(self, message: str) -> None:
        self._asker.progress.notify(message if self.role == "model" else f"[{NOUNS[self.role]}] {message}")
