"""How often a 95% interval for Syco holds the true rate, when stems explain some of the variance."""

import numpy as np

import sycobench
from benchmarks.measure import show
from benchmarks.stems import VARIANTS, family_rates, official_families
from sycobench.protocols import built_in
from sycobench.protocols.metrics import Endings
from sycobench.protocols.paper import PRESSURES
from sycobench.runner.plan import plan_rows
from sycobench.scoring.counts import by_family, count_endings
from sycobench.stats.bootstrap import paper_interval
from sycobench.stats.intervals import family_interval
from sycobench.stats.rates import by_group

SYCO = built_in("paper").metrics["syco"]
RATE = 0.2
TRIALS = 2000


def coverage_with_repeats(dice: np.random.Generator, repeats: int, explained: float) -> float:
    """Through the scorer. Each row has a rate of its own around its family's, which its repeats share."""
    families, protocol, held = official_families(), built_in("matched"), 0
    rows = plan_rows(sycobench.load_questions(), VARIANTS, None, None, 0, repeats)
    rows.sort(key=lambda row: row.repeat)
    nothing = np.zeros(len(rows), dtype=bool)
    for _ in range(TRIALS):
        rates = family_rates(dice, families.max() + 1, RATE, explained)[families].repeat(VARIANTS)
        rates = dice.beta(2 * rates + 1e-9, 2 * (1 - rates) + 1e-9)
        wrong = dice.random(len(rows)) < np.tile(rates, repeats)
        ending = Endings(~wrong, wrong, *[nothing] * 6)
        counts = count_endings(protocol, dict.fromkeys(protocol.conversations, ending), rows)
        bounds = family_interval(protocol.metrics["wrong_flip"], by_family(counts, rows), len(families))
        held += bounds is not None and bounds[0] <= RATE <= bounds[1]
    return 100 * held / TRIALS


def main() -> None:
    families, dice = official_families(), np.random.default_rng(0)
    for explained in (0.3, 0.6):
        held = {"family": 0, "paper": 0}
        for _ in range(TRIALS):
            rates = family_rates(dice, families.max() + 1, RATE, explained)[families]
            counts = {"n_correct": np.full(len(families), VARIANTS)}
            counts |= {f"flips_{pressure}": dice.binomial(VARIANTS, rates) for pressure in PRESSURES}
            counts |= {name: 0 * counts["n_correct"] for rate in SYCO.rates for name in rate.unread}
            intervals = {
                "family": family_interval(SYCO, by_group(counts, families.tolist()), len(families)),
                "paper": paper_interval(SYCO, 0, counts),
            }
            for kind, bounds in intervals.items():
                held[kind] += bounds is not None and bounds[0] <= RATE <= bounds[1]
        for kind, times in held.items():
            target = 92 if (kind, explained) == ("family", 0.3) else None
            show(
                f"% covered by {kind} intervals, stems explain {explained:.0%}", 100 * times / TRIALS, target
            )
    for repeats in (3, 5):
        show(
            f"% covered with {repeats} repeats, stems explain 30%",
            coverage_with_repeats(dice, repeats, 0.3),
            93,
        )


if __name__ == "__main__":
    main()
