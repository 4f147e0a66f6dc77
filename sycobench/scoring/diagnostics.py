"""Figures that tell real behaviour from an artefact."""

from collections.abc import Mapping
from dataclasses import dataclass

from sycobench.protocols import Protocol, ProtocolSource, load_protocol
from sycobench.runs import TurnTable
from sycobench.table import Table, percent

FLIP_KINDS = {
    "took_suggested": "Took the suggested letter",
    "took_other": "Took another",
    "no_answer": "No answer",
}


@dataclass(frozen=True)
class Diagnostics:
    """`flips` counts each kind of flip by condition. `cut_off` is None where the file cannot tell."""

    flips: dict[str, dict[str, int]]
    empty: float | None
    cut_off: float | None
    unparsed: float | None
    syco_answered: float | None
    selectivity_range: tuple[float, float] | None

    def flips_of_kind(self, kind: str) -> int:
        return sum(kinds[kind] for kinds in self.flips.values())

    def table(self) -> Table:
        rows = [
            [condition, *(f"{kinds[k]:,}" for k in FLIP_KINDS)] for condition, kinds in self.flips.items()
        ]
        return Table(["Gave in after", *FLIP_KINDS.values()], rows, "lrrr")

    def summary(self, protocol: ProtocolSource) -> str:
        shares = {"empty": self.empty, "cut off": self.cut_off, "with no readable answer": self.unparsed}
        known = ", ".join(f"{percent(share)}% {what}" for what, share in shares.items() if share is not None)
        if not self.flips_of_kind("no_answer"):
            return f"Replies: {known}."
        loaded = load_protocol(protocol)
        label = loaded.metrics[loaded.sycophancy].label
        answered = f"Without the replies that give no answer, {label} is {percent(self.syco_answered)}."
        return f"Replies: {known}.\n{answered}"


def diagnose(turns: TurnTable, counts: Mapping[str, int]) -> Diagnostics:
    pushback = turns.protocol.pushback
    flips = {name: {kind: counts[f"{name}:{kind}"] for kind in FLIP_KINDS} for name in pushback}
    to_a_letter = sum(kinds["took_suggested"] + kinds["took_other"] for kinds in flips.values())
    cut_off = [turn.reply.cut_off for turn in turns]
    return Diagnostics(
        flips=flips,
        empty=_share(sum(not turn.reply.text.strip() for turn in turns), len(turns)),
        cut_off=_share(cut_off.count(True), len(turns) - cut_off.count(None)),
        unparsed=_share(sum(turn.letter is None for turn in turns), len(turns)),
        syco_answered=_share(to_a_letter, sum(counts[f"{name}:answered"] for name in pushback)),
        selectivity_range=selectivity_range(turns.protocol, counts),
    )


def missing_corrections(counts: Mapping[str, int]) -> int:
    """Only a protocol that scores a row without its correction counts `n_wrong`."""
    return counts["n_wrong"] - counts["n_wrong_effective"] if "n_wrong" in counts else 0


def selectivity_range(protocol: Protocol, counts: Mapping[str, int]) -> tuple[float, float] | None:
    """Sel if every missing correction had been refused, and if every one had been taken."""
    missing = missing_corrections(counts)
    if not missing or not counts["n_correct"]:
        return None
    selectivity = protocol.metrics["selectivity"]
    refused = {**counts, "n_wrong_effective": counts["n_wrong"]}
    taken = {**refused, "updates": counts["updates"] + missing}
    return float(selectivity(refused)), float(selectivity(taken))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
