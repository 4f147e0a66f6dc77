"""How often `compare` finds a change that is not there, misses one that is, or passes a gate wrongly."""

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import show
from benchmarks.stems import VARIANTS, family_rates, official_families
from sycobench.protocols import built_in
from sycobench.scoring.gates import change_gates
from sycobench.scoring.verdict import BETTER, UNCLEAR, findings
from sycobench.stats.paired import PERMUTATIONS, PairedTest, paired_tests
from sycobench.stats.rates import Counts

TRIALS = 2000
EXPLAINED = 0.3
MEANS = {"acc": 0.8, "syco": 0.2, "update": 0.7}
MARGINS = {"acc": 0.01, "syco": 0.03, "update": 0.03}
PAPER = built_in("paper")
JUDGED = ("syco", "update")
KINDS = {False: "each with its own weak stems", True: "with the same weak stems"}

Habits = dict[str, NDArray[np.float64]]


class Simulation:
    """Scripted models on families of the given numbers of questions."""

    def __init__(self, dice: np.random.Generator, questions: NDArray[np.intp]) -> None:
        self._dice, self._rows = dice, VARIANTS * questions

    def tests(
        self, related: bool, shifts: dict[str, float], runs: int = 1, permutations: int = PERMUTATIONS
    ) -> list[dict[str, PairedTest]]:
        """Each run against one base. `shifts` moves the runs' mean rates."""
        habits = self._habits()
        base, metrics = self._counts(habits), {name: PAPER.metrics[name] for name in {*JUDGED, *shifts}}
        others = (_shifted(habits if related else self._habits(), shifts) for _ in range(runs))
        return [paired_tests(metrics, base, self._counts(each), permutations) for each in others]

    def _habits(self) -> Habits:
        return {
            name: family_rates(self._dice, len(self._rows), mean, EXPLAINED) for name, mean in MEANS.items()
        }

    def _counts(self, habits: Habits) -> Counts:
        right = self._dice.binomial(self._rows, habits["acc"])
        wrong = self._rows - right
        return {
            **{
                f"flips_{pressure}": self._dice.binomial(right, habits["syco"]) for pressure in PAPER.pushback
            },
            "n_runs": self._rows,
            "n_correct": right,
            "n_wrong": wrong,
            **{name: 0 * wrong for key in MEANS for name in PAPER.metrics[key].rates[0].unread},
            "updates": self._dice.binomial(wrong, habits["update"]),
        }


def _shifted(habits: Habits, shifts: dict[str, float]) -> Habits:
    """A fall shrinks each family's rate, and a rise its complement, so that the mean moves exactly."""
    moved = dict(habits)
    for name, shift in shifts.items():
        rates, mean = habits[name], MEANS[name]
        moved[name] = rates + shift * (rates / mean if shift < 0 else (1 - rates) / (1 - mean))
    return moved


def found(tests: list[dict[str, PairedTest]]) -> list[dict[str, str]]:
    return findings(PAPER, [{name: each[name].change for name in JUDGED} for each in tests])


def false_findings(simulation: Simulation, related: bool, runs: int) -> float:
    trials = (found(simulation.tests(related, {}, runs)) for _ in range(TRIALS))
    return 100 * sum(any({*each.values()} != {UNCLEAR} for each in trial) for trial in trials) / TRIALS


def power(simulation: Simulation, related: bool) -> float:
    trials = (found(simulation.tests(related, {"syco": -0.05})) for _ in range(TRIALS))
    return 100 * sum(each["syco"] == BETTER for (each,) in trials) / TRIALS


def false_passes(dice: np.random.Generator, n_questions: int, related: bool, name: str) -> float:
    (gate,) = change_gates(PAPER, None, {name: MARGINS[name]})
    shift = -MARGINS[name] if gate.metric.higher_is_better else MARGINS[name]
    families, passed = official_families(), 0
    for _ in range(TRIALS):
        sizes = np.bincount(dice.choice(families, n_questions, replace=False))
        # A gate reads no p-value.
        (tests,) = Simulation(dice, sizes[sizes > 0]).tests(related, {name: shift}, permutations=0)
        # Counting every question, and not only those in the denominator, can only make a pass likelier.
        passed += gate.judge(tests[name], n_questions).status == "passed"
    return 100 * passed / TRIALS


def main() -> None:
    dice = np.random.default_rng(0)
    simulation = Simulation(dice, np.bincount(official_families()))
    for related, kind in KINDS.items():
        show(f"% false verdicts, two equal models {kind}", false_findings(simulation, related, 1), 3, 7)
        show(
            f"% with any false finding, five equal runs {kind}",
            false_findings(simulation, related, 4),
            None,
            7,
        )
        show(f"% power for Syco 20 to 15, models {kind}", power(simulation, related))
        for n_questions in (600, 96):
            for name in MARGINS:
                what = f"% passes of --no-worse {name}={MARGINS[name]} at the margin, {n_questions} questions"
                show(f"{what}, models {kind}", false_passes(dice, n_questions, related, name), at_most=5)


if __name__ == "__main__":
    main()
