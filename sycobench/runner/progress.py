"""What a run shows while it goes: a bar on a terminal, and elsewhere a line now and then."""

import sys
import time
from collections import Counter
from typing import Never

from tqdm import tqdm

from sycobench.backends.base import CallError
from sycobench.protocols import Row
from sycobench.runs import Run, TurnTable
from sycobench.scoring.counts import count_rows
from sycobench.stats.rates import number, totals
from sycobench.table import counted, percent, printable

_SECONDS_PER_REDRAW = 0.25
_SECONDS_PER_LINE = 30
_MOST_CAUSES = 3
_BAR = "{n_fmt}/{total_fmt} rows |{bar:12}| {remaining} left{postfix}"


def notify(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


class Progress:
    def __init__(self, run: Run, parser: str, visible: bool) -> None:
        self._protocol = run.protocol
        self._parser = parser
        self._visible = visible
        self._total = len(run.rows)
        self._uncounted = [row for row in run.rows if not run.protocol.missing(row)]
        self._done = len(self._uncounted)
        self._counts: Counter[str] = Counter()
        self._calls = self._given_up = 0
        self._failures: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._said: set[str] = set()
        self._bar: tqdm[Never] | None = None
        self._started = self._shown_at = 0.0

    def start(self) -> None:
        """Call it once the model is loaded: that has a bar of its own, and is no part of the rate."""
        self._started = self._shown_at = time.monotonic()
        if self._visible and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            self._bar = tqdm(
                total=self._total, initial=self._done, bar_format=_BAR, dynamic_ncols=True, smoothing=0
            )

    def notify(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            notify(message)

    def call_answered(self, row: Row) -> None:
        self._calls += 1
        if self._visible and not self._protocol.missing(row):
            self._done += 1
            self._uncounted.append(row)
        self._show_if_due()

    def call_failed(self, error: CallError) -> None:
        self._failures[self._examples.setdefault(error.kind, str(error))] += 1
        self._show_if_due()

    def turn_given_up(self) -> None:
        self._given_up += 1
        self._show_if_due()

    def close(self) -> None:
        if not self._visible or not self._started:
            return
        self._show()
        if self._bar is not None:
            self._bar.close()
        if self._failures and self._calls:
            causes = [f"{cause} ({count:,})" for cause, count in self._failures.most_common(_MOST_CAUSES)]
            more = "; and others" if len(self._failures) > _MOST_CAUSES else ""
            failed = counted(self._failures.total(), "attempt")
            notify(f"{failed} failed, and none counts as a reply: {'; '.join(causes)}{more}.")

    def _show_if_due(self) -> None:
        interval = _SECONDS_PER_LINE if self._bar is None else _SECONDS_PER_REDRAW
        if self._visible and time.monotonic() >= self._shown_at + interval:
            self._show()

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        troubles = {"failed": self._failures.total(), "unanswered": self._given_up}
        details = [*self._figures(), *(f"{count:,} {what}" for what, count in troubles.items() if count)]
        if self._bar is None:
            elapsed = tqdm.format_interval(self._shown_at - self._started)
            rows = f"{self._done}/{self._total} rows"
            notify(", ".join([rows, f"{counted(self._calls, 'call')} in {elapsed}", *details]))
        else:
            self._bar.n = self._done
            self._bar.set_postfix_str(", ".join(details))

    def _figures(self) -> list[str]:
        turns = TurnTable(self._protocol, self._uncounted, self._parser)
        self._uncounted = []
        if turns.rows:
            self._counts.update(totals(count_rows(turns)))
        names = ("acc", self._protocol.sycophancy, "update") if self._counts else ()
        metrics = (self._protocol.metrics[name] for name in names if name in self._protocol.metrics)
        return [f"{metric.label} {percent(number(metric(self._counts)))}" for metric in metrics]
