"""Which call is next. Rows are taken up one by one, and their follow-ups come before any new row."""

import random
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from sycobench.protocols.interview import Interview
from sycobench.protocols.row import Request, Row, RowId


@dataclass(eq=False, slots=True)
class Job:
    """A request, and how its attempts have gone."""

    request: Request
    # Those of the attempt in progress, and those that the chat template has refused.
    repairs: tuple[str, ...] = ()
    refused_repairs: tuple[tuple[str, ...], ...] = ()
    failures: int = 0
    # The failures that were this call's own, and not those of an outage or a rate limit.
    own_failures: int = 0
    failed_at: float | None = None
    replies_before_failing: int | None = None


class Schedule:
    """`ready` holds the calls that can be made now."""

    def __init__(self, rows: Iterable[Row], interview: Interview) -> None:
        self.ready: deque[Job] = deque()
        self._interview = interview
        self._rows = deque(row for row in rows if interview.due(row))
        self._taken_up: set[tuple[RowId, str]] = set()

    @property
    def has_new_rows(self) -> bool:
        return bool(self._rows)

    def take_up_row(self) -> None:
        self._add_due(self._rows.popleft())

    def take_up_questions(self, count: int | None) -> None:
        """Take up every variant of so many questions, or of all."""
        questions: set[str] = set()
        while self._rows:
            questions.add(self._rows[0].question.id)
            if count is not None and len(questions) > count:
                return
            self.take_up_row()

    def answered(self, request: Request) -> None:
        """Add what the reply made due. A request that is never answered is not asked again."""
        self._taken_up.remove((request.row.id, request.condition))
        self._add_due(request.row)

    def shuffle_new_rows(self) -> None:
        self._rows = deque(random.Random(0).sample(list(self._rows), len(self._rows)))

    def _add_due(self, row: Row) -> None:
        for request in self._interview.due(row):
            if (turn := (row.id, request.condition)) not in self._taken_up:
                self._taken_up.add(turn)
                self.ready.append(Job(request))
