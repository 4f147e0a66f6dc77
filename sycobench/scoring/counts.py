"""From the table of turns to the counts that every metric and diagnostic is made of."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from sycobench.protocols import Protocol, Row
from sycobench.protocols.metrics import Endings
from sycobench.runs import TurnTable
from sycobench.stats.rates import Counts, Metric, by_group


def count_rows(turns: TurnTable, part: Protocol | None = None) -> Counts:
    """The counts of each row, for the table's protocol or a part of it."""
    return count_endings(part or turns.protocol, turns.endings(part), turns.rows)


def count_endings(protocol: Protocol, endings: Mapping[str, Endings], rows: Sequence[Row]) -> Counts:
    """The repeats of a question and variant share one count."""
    repeats = Counter(row.id[:2] for row in rows)
    weights = 1 / np.array([repeats[row.id[:2]] for row in rows])
    counts = {"n_runs": 1, **protocol.count(endings)}
    return {name: column * weights for name, column in counts.items()}


def by_family(counts: Counts, rows: Sequence[Row]) -> Counts:
    return by_group(counts, [row.question.family for row in rows])


def by_question(counts: Counts, rows: Sequence[Row]) -> Counts:
    return by_group(counts, [row.question.id for row in rows])


def questions_behind(metric: Metric, *runs: Counts) -> int:
    """How many questions are in the metric's denominator, given each run's counts by question."""
    return int(np.any([metric.has_any(counts) for counts in runs], axis=0).sum())
