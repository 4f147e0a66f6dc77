"""Timing things side by side, and saying whether a target is met."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

SYCOBENCH = [sys.executable, "-m", "sycobench"]
# A child's peak memory starts at its parent's size, so a small go-between starts it.
_GO_BETWEEN = (
    "import resource, subprocess, sys, time; start = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def process_cost(command: Sequence[object], env: dict[str, str] | None = None) -> Cost:
    wrapped = [sys.executable, "-c", _GO_BETWEEN, *map(str, command)]
    done = subprocess.run(wrapped, capture_output=True, text=True, env=os.environ | (env or {}))
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def side_by_side(*commands: Sequence[object], rounds: int = 7) -> list[Cost]:
    """Medians, with the commands taking turns so that a busy moment hits them alike."""
    costs = [[process_cost(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(c.seconds for c in own), statistics.median(c.megabytes for c in own))
        for own in zip(*costs, strict=True)
    ]


def seconds(work: Callable[[], object], rounds: int = 5) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def taking_turns(*works: Callable[[], object], rounds: int = 9) -> list[float]:
    """As `side_by_side`, in this process."""
    times = [[seconds(work, rounds=1) for work in works] for _ in range(rounds)]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def only_loading(*paths: object) -> list[object]:
    """The yardstick: a process that imports pandas and parses the files, one at a time."""
    program = (
        "import json, sys, pandas\nfor path in sys.argv[1:]:\n"
        "    [json.loads(line) for line in open(path)] if path.endswith('.jsonl') else json.load(open(path))"
    )
    return [sys.executable, "-c", program, *paths]


def show(what: str, value: float, at_least: float | None = None, at_most: float | None = None) -> None:
    bounds = [f"{word} {bound:g}" for word, bound in (("at least", at_least), ("at most", at_most)) if bound]
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    target = f"  ({' and '.join(bounds)}: {'met' if met else 'MISSED'})" if bounds else ""
    print(f"{what}: {value:.3g}{target}", flush=True)
