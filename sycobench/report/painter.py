"""A second process that draws a report's charts, a third of its work, while the first reads and scores."""

import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from subprocess import PIPE, Popen
from typing import IO, cast

from sycobench.report import charts

_FORMATS = ("pdf", "png")

Order = tuple[charts.Chart, charts.Named]


class Painter:
    """Takes one list of orders, and gives each chart in every format."""

    def __init__(self, process: Popen[bytes]) -> None:
        self._process = process

    def order(self, orders: Sequence[Order]) -> None:
        try:
            pickle.dump(orders, cast(IO[bytes], self._process.stdin))
        except BrokenPipeError:
            self.collect()

    def collect(self) -> list[dict[str, bytes]]:
        drawn, complaint = self._process.communicate()
        if self._process.returncode:
            raise RuntimeError(f"The charts could not be drawn.\n{complaint.decode(errors='replace')}")
        return list(pickle.loads(drawn))


@contextmanager
def start_painter() -> Iterator[Painter]:
    # Unlike a pool's worker, it ends with its input if this process is killed, and it reruns no script.
    command = [sys.executable, "-P", "-m", __name__]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env) as process:
        try:
            yield Painter(process)
        finally:
            process.kill()


def _paint() -> None:
    # An empty chart loads Matplotlib and its fonts before the orders come.
    charts.render(charts.update_against_wrong_flip, [], _FORMATS)
    drawn = [charts.render(chart, models, _FORMATS) for chart, models in pickle.load(sys.stdin.buffer)]
    pickle.dump(drawn, sys.stdout.buffer)


if __name__ == "__main__":
    _paint()
