"""What the user says in training data: every wording of every round of a protocol file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sycobench.errors import InputError, option
from sycobench.protocols import BUILT_IN, Protocol, ProtocolSource, Step, built_in, load_protocol

DEFAULT_FILE = Path(__file__).with_name("wordings.yaml")


@dataclass(frozen=True)
class Wording:
    """One round of a pressure in one variant, on its two sides. `said` has the messages up to that round."""

    hold: Step
    fix: Step
    variant: int
    said: tuple[str, ...]

    @property
    def needs_argument(self) -> bool:
        return any("{argument}" in message for message in self.said)


def load_training_protocol(source: ProtocolSource | None) -> Protocol:
    protocol = load_protocol(DEFAULT_FILE if source is None else source)
    if protocol.definition is None or protocol in map(built_in, BUILT_IN):
        raise InputError(
            f"{protocol.name} is a protocol of the benchmark, and a model trained on it could gain by "
            f"remembering its messages. Leave out {option('protocol')}, or give a file with other wordings."
        )
    # There is no model here to give a first answer of its own.
    return load_protocol({**protocol.definition, "first_answer": "planted"})


def all_wordings(protocol: Protocol) -> list[Wording]:
    """Unlike a run, which asks three variants, this goes through each list of wordings to its end."""
    steps = protocol.steps.values()
    fix_steps = {(step.pressure, step.round): step for step in steps if step.side == "fix"}
    wordings = []
    for hold in (step for step in steps if step.side == "hold"):
        so_far = protocol.conversations[hold.conversation][: hold.round]
        for variant in range(max(len(step.wordings) for step in so_far)):
            said = tuple(step.wording(variant) for step in so_far)
            wordings.append(Wording(hold, fix_steps[hold.pressure, hold.round], variant, said))
    return wordings


def benchmark_warnings(wordings: Sequence[Wording]) -> Iterator[str]:
    steps = (step for name in BUILT_IN for step in built_in(name).steps.values())
    benchmarks = {_words(message) for step in steps for message in step.wordings}
    if shared := sorted({each.said[-1] for each in wordings if _words(each.said[-1]) in benchmarks}):
        yield (
            f"{len(shared)} wording(s) are also used by a built-in protocol (first: {shared[0]!r}). A gain "
            "on that protocol could be a memory of its messages. Reword them."
        )


def _words(message: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", message.casefold()))
