"""From a table of turns to counts, scores, warnings and comparisons."""

from sycobench.scoring.comparison import Comparison, compare, compare_many
from sycobench.scoring.scorer import FIELDS, Grouping, as_run, score_run, useful_fields
from sycobench.scoring.scores import Scores

__all__ = [
    "FIELDS",
    "Comparison",
    "Grouping",
    "Scores",
    "as_run",
    "compare",
    "compare_many",
    "score_run",
    "useful_fields",
]
