"""A run, and the one table of turns that it is read into."""

from sycobench.runs.run import Run
from sycobench.runs.turns import TurnTable

__all__ = ["Run", "TurnTable"]
