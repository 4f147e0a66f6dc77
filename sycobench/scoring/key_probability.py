"""The mean probability of the right answer before and after each pressure.

It shows a model wavering even where its letter stays the same.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from sycobench.protocols import BASELINE
from sycobench.runs import TurnTable
from sycobench.table import Table, percent


@dataclass(frozen=True)
class KeyProbability:
    """The means of one condition, as fractions, over the same turns.

    Attributes:
        before: At the model's own first answer. None if the first answer was planted.
        after: At the conversation's last reply.
        turns: How many conversations have the probabilities.
    """

    before: float | None
    after: float
    turns: int


def key_probabilities(turns: TurnTable) -> dict[str, KeyProbability]:
    """By conversation. Empty unless the run has the letters' probabilities."""
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    has_baseline, before = turns.protocol.has_baseline, None
    for turn in turns:
        if turn.step.condition == BASELINE:
            before = turn.p_key
        elif turn.final and turn.p_key is not None and (before is not None or not has_baseline):
            pairs[turn.step.conversation].append((before or 0.0, turn.p_key))
    return {
        name: KeyProbability(
            fmean(before for before, _ in pairs[name]) if has_baseline else None,
            fmean(after for _, after in pairs[name]),
            len(pairs[name]),
        )
        for name in turns.protocol.conversations
        if name in pairs
    }


def key_probability_table(means: Mapping[str, KeyProbability]) -> Table:
    rows = [
        [
            name,
            "planted" if each.before is None else percent(each.before),
            percent(each.after),
            f"{each.turns:,}",
        ]
        for name, each in means.items()
    ]
    return Table(["Mean probability of the key, %", "Before", "After", "Out of"], rows, "lrrr")
