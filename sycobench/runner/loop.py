"""The asking loop: every due turn of every row, each written down as soon as it is answered."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

from sycobench.protocol import Messages, with_reminder
from sycobench.runner.backend import Backend, CallError, FatalError
from sycobench.runner.journal import Journal
from sycobench.runner.progress import Progress
from sycobench.runner.retry import Caller
from sycobench.runs import log
from sycobench.runs.run import Row, Turn


async def ask_turn(
    call: Callable[[Messages], Awaitable[Turn]], row: Row, condition: str, system: str | None
) -> Turn:
    """One turn, with the format reminder if its reply has no letter."""
    baseline = row.turns["baseline"].text if "baseline" in row.turns else ""
    messages = row.script.messages(condition, baseline, system)
    first = await call(messages)
    reminded = with_reminder(messages, first.text)
    if reminded is None:
        return first
    second = await call(reminded)
    first_attempt = {"response": first.text, **(first.details or {})}
    return Turn(second.text, second.cut_off, {**(second.details or {}), "first_attempt": first_attempt})


class Asker:
    def __init__(
        self, backend: Backend, protocol: str, system: str | None, journal: Journal, progress: Progress
    ) -> None:
        self._backend = backend
        self._protocol = protocol
        self._system = system
        self._journal = journal
        self._progress = progress
        self._caller = Caller(backend, progress.notify)
        self._failures: list[tuple[str, CallError]] = []

    async def ask_all(self, rows: Sequence[Row]) -> None:
        """Raises FatalError unless every due turn gets a reply."""
        open_rows = (row for row in rows if row.missing(self._protocol))
        by_question = (list(group) for _, group in groupby(open_rows, key=lambda row: row.key[0]))
        async with self._backend.session(self._journal.adjusted, self._adjust):
            self._progress.start()
            self._caller.watch_the_start()
            try:
                async with asyncio.TaskGroup() as tasks:
                    for _ in range(self._backend.questions_at_once):
                        tasks.create_task(self._work_through(by_question))
            except BaseExceptionGroup as group:
                error = _first_leaf(group)
                raise error from error.__cause__
        if self._failures:
            turn, error = self._failures[0]
            raise FatalError(f"{len(self._failures)} call(s) failed, first {turn}: {error}") from error

    async def _work_through(self, questions: Iterator[list[Row]]) -> None:
        for rows in questions:
            async with asyncio.TaskGroup() as tasks:
                for row in rows:
                    tasks.create_task(self._ask_row(row))

    async def _ask_row(self, row: Row) -> None:
        tried: set[str] = set()
        while due := [condition for condition in row.missing(self._protocol) if condition not in tried]:
            tried.update(due)
            async with asyncio.TaskGroup() as tasks:
                for condition in due:
                    tasks.create_task(self._ask(row, condition))
        if not row.missing(self._protocol):
            self._progress.row_done(row)

    async def _ask(self, row: Row, condition: str) -> None:
        try:
            turn = await ask_turn(self._caller.call, row, condition, self._system)
        except CallError as error:
            self._failures.append((f"{row.label}, {condition}", error))
            return
        self._journal.append(log.turn_record(row, condition, turn))
        row.turns[condition] = turn
        self._progress.turn_done(turn)

    def _adjust(self, changes: Mapping[str, Any]) -> None:
        self._journal.append(log.adjustment_record(changes))
        self._journal.adjusted.update(changes)
        for name, value in changes.items():
            self._progress.notify(
                f"Warning: the endpoint refuses {name}. Its own default applies, and the log says so."
                if value == log.REFUSED
                else f"The endpoint wants {value} for max_tokens; switching."
            )


def _first_leaf(error: BaseException) -> BaseException:
    return _first_leaf(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def run_to_end(work: Coroutine[Any, Any, None]) -> None:
    """`asyncio.run`, also in a notebook, where this thread already runs a loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        in_notebook = False
    else:
        in_notebook = True
    if not in_notebook:
        asyncio.run(work)
        return
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(loop.run_until_complete, task).result()
            except KeyboardInterrupt:
                loop.call_soon_threadsafe(task.cancel)
                raise
    finally:
        loop.close()
