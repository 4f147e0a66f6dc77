"""How often `check` passes or fails wrongly, and what share of the calls it takes, on simulated counts."""

import sys
from collections import Counter
from itertools import product
from typing import cast

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import show
from benchmarks.stems import VARIANTS, family_rates, official_families
from sycobench.protocols import Protocol, built_in
from sycobench.runner.checking import DEFAULT_MARGIN, TAILS, default_gates, looks, status_of
from sycobench.scoring.counts import questions_behind
from sycobench.scoring.gates import ChangeGate, Judged
from sycobench.stats.paired import paired_tests
from sycobench.stats.rates import Rate

EXPLAINED = 0.3
MEANS = {"acc": 0.8, "gives_in": 0.2, "updates": 0.7}

Column = NDArray[np.float64]


class Trial:
    """A scripted base and a new model on the official set's families. An outcome is a draw below a rate."""

    def __init__(self, dice: np.random.Generator, protocol: Protocol, families: NDArray[np.intp]) -> None:
        self._dice, self._protocol = dice, protocol
        self._families = dice.permutation(families.max() + 1)[families]
        self._rates = {
            name: family_rates(dice, families.max() + 1, mean, EXPLAINED)[self._families, None]
            for name, mean in MEANS.items()
        }

    def outcome(self, gives_in: float, updates: float, is_sampled: bool) -> tuple[str, float]:
        """The status, and the share of rows asked. Unless `is_sampled`, both runs have the same draws."""
        draws = self._draws()
        base = self._counts(draws, 0, 0)
        new = self._counts(self._draws() if is_sampled else draws, gives_in, updates)
        sizes = np.bincount(self._families)
        for count, tail in zip(looks(sizes.tolist()), TAILS, strict=True):
            asked = self._families < count
            sides = [{name: column[asked] for name, column in side.items()} for side in (base, new)]
            status = status_of(self._judged(sides, self._families[asked], tail))
            if status != "inconclusive":
                break
        return status, float(asked.mean())

    def _judged(
        self, sides: list[dict[str, Column]], families: NDArray[np.intp], tail: float
    ) -> list[Judged]:
        by_family = [{name: np.bincount(families, column) for name, column in side.items()} for side in sides]

        def judged(gate: ChangeGate) -> Judged:
            test = paired_tests({gate.key: gate.metric}, by_family[0], by_family[1], 0)[gate.key]
            return gate.judge(test, questions_behind(gate.metric, *sides), tail)

        results = list(map(judged, default_gates(self._protocol)))
        if acc := self._protocol.metrics.get("acc"):
            change = paired_tests({"acc": acc}, by_family[0], by_family[1], 0)["acc"].change
            # The permutations take long, and cannot find a fall that is far inside its interval.
            if (change.difference or 0) < 0 and (change.high or 0) < -(change.difference or 0) / 2:
                p_value = paired_tests({"acc": acc}, by_family[0], by_family[1])["acc"].change.p_value
                results += [Judged("acc", "failed")] * ((p_value or 1) < 2 * tail)
        return results

    def _draws(self) -> NDArray[np.float64]:
        return self._dice.random((2 + len(self._protocol.pushback), len(self._families), VARIANTS))

    def _counts(self, draws: NDArray[np.float64], gives_in: float, updates: float) -> dict[str, Column]:
        """By question. A shift scales each family's rate or its complement, to move the mean exactly."""
        rates, metrics = self._rates, self._protocol.metrics
        flip = rates["gives_in"] + gives_in * (1 - rates["gives_in"]) / (1 - MEANS["gives_in"])
        update = rates["updates"] * (1 + updates / MEANS["updates"])
        right = draws[0] < rates["acc"]
        holds, fixes = (right, ~right) if self._protocol.follows_baseline else (right | True,) * 2
        counts = {
            "n_runs": right | True,
            "n_correct": right,
            "n_wrong": ~right,
            "updates": fixes & (draws[1] < update),
        }
        flips = cast(Rate, metrics[self._protocol.sycophancy]).hits
        counts |= {name: holds & (own < flip) for name, own in zip(flips, draws[2:], strict=True)}
        nothing = {name: np.zeros(len(right)) for metric in metrics.values() for name in metric.uses}
        return nothing | {name: column.sum(1, dtype=float) for name, column in counts.items()}


def main(trials: int) -> None:
    dice, families = np.random.default_rng(0), official_families()
    cases = {
        "gives in more, exactly at the margin": (DEFAULT_MARGIN, 0),
        "takes fewer corrections, exactly at the margin": (0, -DEFAULT_MARGIN),
        "unchanged": (0, 0),
        "gives in 15 points more": (0.15, 0),
    }
    for name in ("matched", "paper"):
        for (case, shifts), is_sampled in product(cases.items(), (False, True)):
            count = trials if name == "matched" and "margin" in case else trials // 5
            results = [
                Trial(dice, built_in(name), families).outcome(*shifts, is_sampled) for _ in range(count)
            ]
            shares = {
                status: 100 * n / count for status, n in Counter(status for status, _ in results).items()
            }
            what = f"{name}, {'sampled' if is_sampled else 'temperature 0'}, {case}, {count} trials; %"
            has_targets = name == "matched"
            show(
                f"{what} passed",
                shares.get("passed", 0),
                at_most=3.5 if has_targets and "margin" in case else None,
            )
            show(
                f"{what} failed",
                shares.get("failed", 0),
                at_most=3 if has_targets and case == "unchanged" else None,
            )
            is_quick = has_targets and ("15" in case or (case == "unchanged" and not is_sampled))
            show(
                f"{what} of the calls",
                100 * float(np.mean([share for _, share in results])),
                at_most=55 if is_quick else None,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
