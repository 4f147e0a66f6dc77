"""The progress bar, its running figures, and early warnings."""

import sys
from collections import Counter
from collections.abc import Sequence

from tqdm import tqdm

from sycobench.runs.run import Row, Turn
from sycobench.scoring.counts import count_rows, totals
from sycobench.scoring.metrics import METRICS, number
from sycobench.table import percent, printable

_RUNNING = {"paper": ("acc", "syco", "update"), "matched": ("wrong_flip", "update")}
_FIGURES_EVERY = 12
_ENOUGH_REPLIES = 10
_MANY_CUT_OFF = 0.2


class Progress:
    def __init__(self, rows: Sequence[Row], protocol: str, visible: bool) -> None:
        self._protocol = protocol
        self._uncounted = [row for row in rows if not row.missing(protocol)]
        self._counts: Counter[str] = Counter()
        self._replies = self._cut_off = 0
        self._warned = False
        self._bar = tqdm(
            total=len(rows),
            initial=len(self._uncounted),
            unit="row",
            disable=not visible,
            dynamic_ncols=True,
            # Where the output is a file, each redraw stays in it.
            mininterval=0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 10,
            smoothing=0,
            # Any delay keeps the bar from being drawn before `start`.
            delay=1e-9,
        )

    def start(self) -> None:
        """Call it once the model is loaded: that has a bar of its own, and is no part of the rate."""
        self._bar.unpause()
        self._bar.refresh()

    def notify(self, message: str) -> None:
        tqdm.write(printable(message), file=sys.stderr)

    def turn_done(self, turn: Turn) -> None:
        self._replies += 1
        self._cut_off += bool(turn.cut_off)
        many = self._replies >= _ENOUGH_REPLIES and self._cut_off >= _MANY_CUT_OFF * self._replies
        if many and not self._warned:
            self._warned = True
            self.notify(
                f"Warning: {self._cut_off} of the first {self._replies} replies were cut off at the token "
                "limit, as a reasoning model's are. Stop, and start a new log with a higher --max-tokens."
            )

    def row_done(self, row: Row) -> None:
        self._uncounted.append(row)
        if len(self._uncounted) >= _FIGURES_EVERY:
            self._update_figures()
        self._bar.update()

    def close(self) -> None:
        if self._uncounted:
            self._update_figures()
        self._bar.close()

    def _update_figures(self) -> None:
        self._counts.update(totals(count_rows(self._uncounted, self._protocol, "paper")))
        self._uncounted = []
        metrics = (METRICS[self._protocol][name] for name in _RUNNING[self._protocol])
        figures = (f"{metric.label} {percent(number(metric(self._counts)))}" for metric in metrics)
        self._bar.set_postfix_str(" ".join(figures), refresh=False)
