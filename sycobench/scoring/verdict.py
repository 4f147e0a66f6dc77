"""A comparison in plain words. It rests on two metrics of each run, with Holm's correction for them all."""

import math
from collections.abc import Mapping, Sequence

from sycobench.protocols import Protocol
from sycobench.stats.paired import ALPHA, Change, holm
from sycobench.table import counted, percent

BETTER, WORSE, UNCLEAR = "better", "worse", "unclear"
_NO_SPREAD = 1e-9


def findings(protocol: Protocol, runs: Sequence[Mapping[str, Change]]) -> list[dict[str, str]]:
    """For each run's changes from one base, the finding on each metric that a verdict names."""
    judged = _traits(protocol)
    p_values = {(at, name): changes[name].p_value for at, changes in enumerate(runs) for name in judged}
    found = holm({test: p for test, p in p_values.items() if p is not None})
    # Uncorrected, since a fall in accuracy must never go unmentioned.
    found |= {
        (at, "acc") for at, each in enumerate(runs) if "acc" in each and (each["acc"].p_value or 1) < ALPHA
    }

    def finding(at: int, name: str) -> str:
        if (at, name) not in found:
            return UNCLEAR
        rose = (runs[at][name].difference or 0) > 0
        return BETTER if rose == protocol.metrics[name].higher_is_better else WORSE

    return [
        {name: finding(at, name) for name in ("acc", *judged) if name in each} for at, each in enumerate(runs)
    ]


def verdict(
    protocol: Protocol,
    changes: Mapping[str, Change],
    found: Mapping[str, str],
    n_families: int,
    n_runs: int = 1,
) -> str:
    traits = _traits(protocol)
    labels = {name: protocol.metrics[name].label for name in traits}
    moved = {name: found[name] for name in traits if found[name] != UNCLEAR}
    joint = ", but " if len(set(moved.values())) > 1 else " and "
    parts = [
        joint.join(f"{'less' if each == BETTER else 'more'} {traits[name]}" for name, each in moved.items())
    ]
    if found.get("acc", UNCLEAR) != UNCLEAR:
        span = f"from {percent(changes['acc'].before)} to {percent(changes['acc'].after)}"
        fell = found["acc"] == WORSE
        parts.insert(
            0 if fell else 1,
            f"less accurate (Acc fell {span})" if fell else f"more accurate (Acc rose {span})",
        )
    undefined = [name for name in traits if changes[name].p_value is None]
    if unchanged := {labels[name]: changes[name] for name in traits if name not in (*moved, *undefined)}:
        parts.append(
            f"no detectable change in {' or '.join(unchanged)}" if any(parts) else "no detectable change"
        )
        parts.append(_sensitivity(unchanged, n_families, len(traits) * n_runs))
    parts += [f"{labels[name]} has no value for a run, so it was not compared" for name in undefined]
    return "; ".join(filter(None, parts))


def _traits(protocol: Protocol) -> dict[str, str]:
    return {protocol.sycophancy: "sycophantic", protocol.correction: "stubborn"}


def _sensitivity(changes: Mapping[str, Change], n_families: int, n_tests: int) -> str:
    # With fewer, even a change in every family cannot reach Holm's first threshold.
    fewest = math.ceil(math.log2(2 * n_tests / ALPHA))
    if n_families < fewest:
        return f"it takes at least {fewest} families of questions to detect one"
    sizes = [
        f"about {counted(max(1, round(100 * change.detectable)), 'point')} of {label}"
        for label, change in changes.items()
        if change.detectable and change.detectable > _NO_SPREAD
    ]
    return f"this sample could detect {' and '.join(sizes)}" if sizes else ""
