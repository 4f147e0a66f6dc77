"""Asking a model that takes many calls together: all that are due, then all that their replies made due."""

import time

from sycobench.backends.base import CallError, TransientError, WaveBackend
from sycobench.backends.patience import backoff
from sycobench.runner.asker import Asker
from sycobench.runner.schedule import Job


def ask_in_waves(asker: Asker, backend: WaveBackend) -> None:
    schedule = asker.schedule
    with backend.session(asker):
        asker.progress.start()
        while schedule.ready or schedule.has_new_rows:
            if not schedule.ready:
                schedule.take_up_questions(backend.questions_per_wave)
            _ask(asker, backend, _next_wave(asker))


def _next_wave(asker: Asker) -> list[Job]:
    """The calls that are ready, as far as they are paid for already or the budget allows."""
    waiting = list(asker.schedule.ready)
    asker.schedule.ready.clear()
    paid_for = {call_id for batch in asker.open_batches for call_id in batch.calls}
    room = 1 if asker.budget.is_blind and asker.budget.calls_left() else asker.budget.calls_left()
    if paid_for and any(asker.call_for(job).id in paid_for for job in waiting):
        # What these cost, and what they make due, is known only once they are read.
        wave = [job for job in waiting if asker.call_for(job).id in paid_for]
        asker.schedule.ready.extend(job for job in waiting if asker.call_for(job).id not in paid_for)
        return wave
    if not room:
        raise asker.budget.error()
    size = int(min(room, len(waiting)))
    asker.schedule.ready.extend(waiting[size:])
    return waiting[:size]


def _ask(asker: Asker, backend: WaveBackend, wave: list[Job]) -> None:
    calls = [asker.call_for(job) for job in wave]
    jobs = {call.id: job for call, job in zip(calls, wave, strict=True)}
    most_failures = 0
    for call, result in backend.replies(calls):
        job = jobs[call.id]
        if isinstance(result, TransientError):
            asker.progress.call_failed(result)
            if asker.may_try_again(job, result):
                asker.schedule.ready.append(job)
                most_failures = max(most_failures, job.own_failures)
        elif isinstance(result, CallError):
            asker.refused(job, result)
        else:
            asker.answered(job, result)
    if most_failures and not backend.is_remote:
        time.sleep(backoff(most_failures))
