"""Running a model through the benchmark: what is asked, who answers, scheduling, pacing and the log."""

from sycobench.runner.checking import Check, check
from sycobench.runner.running import arun, run

__all__ = ["Check", "arun", "check", "run"]
