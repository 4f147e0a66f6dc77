"""What a run shows while it goes: a bar on a terminal or in a notebook, and elsewhere a line now and then."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sycobench.backends.base import CallError
from sycobench.protocols import Row
from sycobench.runs import Run
from sycobench.scoring.counts import count_rows
from sycobench.stats.rates import number, totals
from sycobench.table import counted, percent, printable

if TYPE_CHECKING:
    import rich.progress

_SECONDS_PER_REDRAW = 0.25
_SECONDS_PER_LINE = 30
_MOST_CAUSES = 3

# From the rows that were finished since it was last called, to the figures so far.
Figures = Callable[[Sequence[Row]], list[str]]


def notify(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Progress:
    """Enter it once the models are loaded: that has a bar of its own, and is no part of the rate."""

    def __init__(
        self, visible: bool, total: int, done: Sequence[Row] = (), figures: Figures = lambda rows: []
    ) -> None:
        self.total = total
        self.done = len(done)
        self._visible = visible
        self._figures = figures
        self._uncounted = list(done)
        self._calls = self._given_up = 0
        self._failures: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._said: set[str] = set()
        self._bar: rich.progress.Progress | None = None
        self._started = self._shown_at = 0.0

    def __enter__(self) -> None:
        self._started = self._shown_at = time.monotonic()
        if self._visible and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            self._bar = _new_bar()
            self._task = self._bar.add_task("", total=self.total, completed=self.done)
            self._bar.start()

    def __exit__(self, *_: object) -> None:
        if not self._visible:
            return
        self._show()
        if self._bar:
            self._bar.stop()
            self._bar = None
        if self._failures and self._calls:
            causes = [f"{cause} ({count:,})" for cause, count in self._failures.most_common(_MOST_CAUSES)]
            more = "; and others" if len(self._failures) > _MOST_CAUSES else ""
            failed = counted(self._failures.total(), "attempt")
            notify(f"{failed} failed, and none counts as a reply: {'; '.join(causes)}{more}.")

    def notify(self, message: str) -> None:
        if message in self._said:
            return
        self._said.add(message)
        if self._bar:
            self._bar.console.print(printable(message), markup=False, highlight=False, emoji=False)
        else:
            notify(message)

    def row_finished(self, row: Row) -> None:
        self.done += 1
        self._uncounted.append(row)

    def call_answered(self) -> None:
        self._calls += 1
        self._show_if_due()

    def call_failed(self, error: CallError) -> None:
        self._failures[self._examples.setdefault(error.kind, str(error))] += 1
        self._show_if_due()

    def call_given_up(self) -> None:
        self._given_up += 1
        self._show_if_due()

    def _show_if_due(self) -> None:
        interval = _SECONDS_PER_REDRAW if self._bar else _SECONDS_PER_LINE
        if self._visible and time.monotonic() >= self._shown_at + interval:
            self._show()

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        troubles = {"failed": self._failures.total(), "unanswered": self._given_up}
        details = self._figures(self._uncounted)
        details += [f"{count:,} {what}" for what, count in troubles.items() if count]
        self._uncounted = []
        if self._bar:
            self._bar.update(self._task, completed=self.done, description=", ".join(details), refresh=True)
        else:
            minutes, seconds = divmod(round(self._shown_at - self._started), 60)
            calls = f"{counted(self._calls, 'call')} in {minutes:02}:{seconds:02}"
            notify(", ".join([f"{self.done}/{self.total} rows", calls, *details]))


def running_figures(run: Run) -> Figures:
    protocol, counts = run.protocol, Counter[str]()

    def figures(rows: Sequence[Row]) -> list[str]:
        turns = replace(run, rows=list(rows)).turns(run.settings["parser"])
        if turns.rows:
            counts.update(totals(count_rows(turns)))
        names = ("acc", protocol.sycophancy, "update") if counts else ()
        metrics = (protocol.metrics[name] for name in names if name in protocol.metrics)
        return [f"{metric.label} {percent(number(metric(counts)))}" for metric in metrics]

    return figures


def _new_bar() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    return Progress(
        MofNCompleteColumn(),
        "rows",
        BarColumn(16),
        TimeRemainingColumn(),
        "left  {task.description}",
        # In a notebook, rich's own display needs ipywidgets. A line that is drawn again does not.
        console=Console(stderr=True, force_terminal=True, force_jupyter=False),
        auto_refresh=False,
        # Two runs may go at once, and a model's function may print.
        redirect_stdout=False,
        redirect_stderr=False,
        speed_estimate_period=600,
    )
