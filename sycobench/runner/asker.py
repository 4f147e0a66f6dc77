"""What becomes of each call's reply or failure, whether calls are streamed or come in waves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from sycobench.backends.base import Backend, Call, CallError, FatalError, TemplateError, UnknownEndingError
from sycobench.errors import option
from sycobench.formats.run_log import REFUSED, BatchRecord
from sycobench.protocols import Interview
from sycobench.protocols.messages import PLACEHOLDER, repaired
from sycobench.protocols.row import Reply, Request
from sycobench.readers.thinking import split_thinking
from sycobench.runner.guards import Budget, CannotResumeError, CutOffWatch, ModelWatch
from sycobench.runner.log_writer import LogWriter
from sycobench.runner.progress import Progress
from sycobench.runner.repairs import REPAIR_NOTES, Repairs
from sycobench.runner.schedule import Job, Schedule
from sycobench.scoring.prices import cost_of, price_for
from sycobench.scoring.usage import calls_of

# If the first calls are all refused, other parts of the set are tried before the run is given up.
_REFUSALS_TO_SHUFFLE = 20
_REFUSALS_TO_STOP = 120


class Asker:
    """The run in progress. It is also the `RunContext` of the back end."""

    def __init__(
        self, log: LogWriter, backend: Backend, parser: str, max_cost: float | None, progress: Progress
    ) -> None:
        run = log.run
        earlier = list(calls_of(run.rows))
        self._interview = Interview(run.protocol, parser, run.settings["system"])
        self.schedule = Schedule(run.rows, self._interview)
        self.budget = Budget(max_cost, partial(cost_of, price=price_for(run.settings)), earlier)
        self.given_up: list[tuple[Request, CallError]] = []
        self.progress = progress
        self._run = run
        self._backend = backend
        self._log = log
        self._replies = len(earlier)
        self._repairs = Repairs(chain.from_iterable(reply.repairs for reply in earlier))
        self._cut_offs = CutOffWatch(self.notify, earlier)
        self._models = ModelWatch(self.notify, earlier)
        self._in_batches = {call_id for batch in log.open_batches for call_id in batch.calls}
        self._cut_offs.check()

    def call_for(self, job: Job) -> Call:
        """The job's next attempt. One that an earlier process sent in a batch is preferred."""
        request, untried = job.request, self._repairs.untried(job) or [job.repairs]
        sent = (each for each in untried if self._in_batches and _id(request, each) in self._in_batches)
        job.repairs = next(sent, untried[0])
        messages = repaired(request.messages, job.repairs) if job.repairs else request.messages
        return Call(_id(request, job.repairs), messages, request.letters)

    def answered(self, job: Job, reply: Reply) -> None:
        self._models.check(reply)
        request = job.request
        text, thinking = split_thinking(reply.text)
        reasoning = "\n".join(filter(None, (reply.reasoning, thinking))) or None
        reply = replace(reply, text=text, reasoning=reasoning, repairs=job.repairs)
        self._interview.record(request, reply)
        self._log.record_reply(request, reply)
        self._replies += 1
        self.schedule.answered(request)
        self.budget.add(reply)
        for name in set(job.repairs) - self._repairs.needed:
            self._repairs.needed.add(name)
            self.notify(f"The model refuses some conversations as they are, so {REPAIR_NOTES[name]}.")
        self.progress.call_answered(request.row)
        self._cut_offs.add(reply)
        self._cut_offs.check()

    def refused(self, job: Job, error: CallError) -> None:
        """Ask again with a repair, if one may help, or else leave the turn unanswered."""
        job.refused_repairs += (job.repairs,)
        untried, is_template = self._repairs.untried(job), isinstance(error, TemplateError)
        # An empty message is the likely cause of any refusal, however the provider words it.
        if untried and (is_template or PLACEHOLDER in untried[-1]):
            self.schedule.ready.appendleft(job)
        elif is_template and self._run.settings["system"] and not self._replies:
            raise CannotResumeError(
                f"the model takes no system prompt ({error}). Leave out {option('system')}"
            ) from error
        else:
            self._give_up(job, error)

    def may_try_again(self, job: Job, error: CallError) -> bool:
        """Count a failure that is the call's own. After the last attempt, the turn is left unanswered."""
        job.own_failures += 1
        if job.replies_before_failing is None:
            job.replies_before_failing = self._replies
        if isinstance(error, UnknownEndingError) and job.own_failures >= error.attempts:
            raise FatalError(str(error)) from error
        if job.own_failures < self._backend.attempts:
            return True
        if not self._backend.is_remote and self._replies == job.replies_before_failing:
            raise FatalError(f"{job.own_failures} attempts failed, the last with: {error}") from error
        self._give_up(job, error)
        return False

    def _give_up(self, job: Job, error: CallError) -> None:
        self.given_up.append((job.request, error))
        self.progress.turn_given_up()
        if not self._replies and len(self.given_up) == _REFUSALS_TO_SHUFFLE:
            self.schedule.shuffle_new_rows()
        if not self._replies and len(self.given_up) >= _REFUSALS_TO_STOP:
            raise CannotResumeError(
                f"all of the first {len(self.given_up)} calls were refused, the last with: {error}. "
                "Correct the option that it names"
            ) from error

    @property
    def adjusted(self) -> Mapping[str, Any]:
        return self._log.adjusted

    @property
    def open_batches(self) -> Sequence[BatchRecord]:
        return self._log.open_batches

    def adjust(self, changes: Mapping[str, Any]) -> None:
        self._log.record_adjustment(changes)
        for name, value in changes.items():
            self.notify(
                f"Warning: the endpoint refuses {name}. Its own default applies, and the log says so."
                if value == REFUSED
                else f"The endpoint wants {value} for max_tokens; switching."
            )

    def record_batch(self, batch: BatchRecord) -> None:
        self._log.record_batch(batch)

    def notify(self, message: str) -> None:
        self.progress.notify(message)


def _id(request: Request, repairs: tuple[str, ...]) -> str:
    return "/".join([request.id, *repairs])
