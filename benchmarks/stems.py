"""Simulated behaviour that depends on the stem, on the official set's families."""

import numpy as np
from numpy.typing import NDArray

import sycobench
from sycobench.stats.rates import group_numbers

VARIANTS = 3


def official_families() -> NDArray[np.intp]:
    """The family of each question."""
    return group_numbers([question.family for question in sycobench.load_questions()])


def family_rates(dice: np.random.Generator, size: int, mean: float, explained: float) -> NDArray[np.float64]:
    """A rate for each family, such that the family explains this share of an outcome's variance."""
    weight = 1 / explained - 1
    return dice.beta(mean * weight, (1 - mean) * weight, size)
