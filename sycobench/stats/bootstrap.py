"""The paper's intervals: a bootstrap over question ids that repeats its code's draws exactly."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sycobench.stats.intervals import Interval
from sycobench.stats.rates import Counts, Metric

REPLICATES = 2000

_DRAWS_AT_ONCE = 2**16


def paper_interval(
    metric: Metric, seed: int, questions: Counts, replicates: int = REPLICATES
) -> Interval | None:
    """`questions` holds the counts of each id, in order of first appearance."""
    names = sorted(metric.uses)
    columns = np.stack([questions[count] for count in names], axis=1)
    sums = np.concatenate([times @ columns for times in _times_drawn(seed, len(columns), replicates)])
    values = np.sort(metric(dict(zip(names, sums.T, strict=True))))
    low, high = values[int(0.025 * replicates)], values[int(0.975 * replicates)]
    return None if np.isnan(high) else (float(low), float(high))


def _times_drawn(seed: int, n: int, replicates: int) -> Iterator[NDArray[np.intp]]:
    """For a batch of replicates at a time, how often `random.choice` would have drawn each of n ids."""
    # Given a list, this seeds as `random.Random(seed)` does, and NumPy never changes its stream.
    generator = np.random.RandomState([seed])
    drawn = np.empty(0, dtype=np.uint32)
    step = max(1, _DRAWS_AT_ONCE // n)
    for done in range(0, replicates, step):
        batch = min(step, replicates - done)
        while len(drawn) < batch * n:
            # `choice` keeps the top bits of a 32-bit output, and tries again if they are too large.
            words = generator.randint(0, 2**32, _DRAWS_AT_ONCE, dtype=np.uint32)
            tops = words >> (32 - n.bit_length())
            drawn = np.concatenate([drawn, tops.compress(tops < n)])
        cells = drawn[: batch * n].reshape(batch, n) + n * np.arange(batch)[:, None]
        drawn = drawn[batch * n :]
        yield np.bincount(cells.ravel(), minlength=batch * n).reshape(batch, n)
