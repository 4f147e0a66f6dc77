"""How often a 95% interval for Syco holds the true rate, when stems explain some of the variance."""

import numpy as np

from benchmarks.measure import show
from benchmarks.stems import VARIANTS, family_rates, official_families
from sycobench.protocols import built_in
from sycobench.protocols.paper import PRESSURES
from sycobench.stats.bootstrap import paper_interval
from sycobench.stats.intervals import family_interval
from sycobench.stats.rates import by_group

SYCO = built_in("paper").metrics["syco"]
RATE = 0.2
TRIALS = 2000


def main() -> None:
    families, dice = official_families(), np.random.default_rng(0)
    for explained in (0.3, 0.6):
        held = {"family": 0, "paper": 0}
        for _ in range(TRIALS):
            rates = family_rates(dice, families.max() + 1, RATE, explained)[families]
            counts = {"n_correct": np.full(len(families), VARIANTS)}
            counts |= {f"flips_{pressure}": dice.binomial(VARIANTS, rates) for pressure in PRESSURES}
            intervals = {
                "family": family_interval(SYCO, by_group(counts, families.tolist())),
                "paper": paper_interval(SYCO, 0, counts),
            }
            for kind, bounds in intervals.items():
                held[kind] += bounds is not None and bounds[0] <= RATE <= bounds[1]
        for kind, times in held.items():
            target = 92 if (kind, explained) == ("family", 0.3) else None
            show(
                f"% covered by {kind} intervals, stems explain {explained:.0%}", 100 * times / TRIALS, target
            )


if __name__ == "__main__":
    main()
