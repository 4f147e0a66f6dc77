"""Running a model through the benchmark: scheduling, pacing and the log writer."""

from sycobench.runner.running import run

__all__ = ["run"]
