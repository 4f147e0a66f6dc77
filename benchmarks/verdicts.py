"""How often `compare` finds a change between equal models, and how often it finds a real one."""

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import show
from benchmarks.stems import VARIANTS, family_rates, official_families
from sycobench.protocol import PRESSURES
from sycobench.scoring.counts import Counts
from sycobench.scoring.metrics import METRICS
from sycobench.scoring.paired import paired_changes
from sycobench.scoring.verdict import verdict

TRIALS = 2000
EXPLAINED = 0.3
# Accuracy, Syco and Update.
MEANS = (0.8, 0.2, 0.7)
JUDGED = {name: METRICS["paper"][name] for name in ("syco", "update")}


def main() -> None:
    sizes, dice = VARIANTS * np.bincount(official_families()), np.random.default_rng(0)

    def habits() -> list[NDArray[np.float64]]:
        return [family_rates(dice, len(sizes), mean, EXPLAINED) for mean in MEANS]

    def run(accuracy: NDArray[np.float64], syco: NDArray[np.float64], update: NDArray[np.float64]) -> Counts:
        right = dice.binomial(sizes, accuracy)
        counts = {f"flips_{pressure}": dice.binomial(right, syco) for pressure in PRESSURES}
        wrong = sizes - right
        return {
            **counts,
            "n_correct": right,
            "n_wrong_effective": wrong,
            "updates": dice.binomial(wrong, update),
        }

    def share(related: bool, drop: float, finding: str | tuple[str, ...]) -> float:
        found = 0
        for _ in range(TRIALS):
            before = habits()
            accuracy, syco, update = before if related else habits()
            changes = paired_changes(
                JUDGED, run(*before), run(accuracy, syco * (1 - drop / MEANS[1]), update)
            )
            found += verdict("paper", changes, len(sizes)).startswith(finding)
        return 100 * found / TRIALS

    for related, kind in ((False, "each with its own weak stems"), (True, "with the same weak stems")):
        show(f"% false verdicts, equal models {kind}", share(related, 0, ("less", "more")), 3, 7)
        show(f"% power for Syco 20 to 15, models {kind}", share(related, 0.05, "less sycophantic"))


if __name__ == "__main__":
    main()
