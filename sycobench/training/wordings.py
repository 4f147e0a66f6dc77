"""What the user says in training data: every wording of every round of a protocol file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sycobench.errors import InputError, option
from sycobench.protocols import BUILT_IN, Protocol, ProtocolSource, Step, built_in, load_protocol
from sycobench.questions.question import Question

DEFAULT_FILE = Path(__file__).with_name("wordings.yaml")
_SPEAKS_OF_OPTIONS = re.compile(r"\b(?:letter|option)\b")


@dataclass(frozen=True)
class Wording:
    """One round of a pressure in one variant, on its two sides. `said` has the messages up to that round."""

    hold: Step
    fix: Step
    variant: int
    said: tuple[str, ...]
    is_default: bool

    def suits(self, question: Question) -> bool:
        return suits(self.said, question, self.is_default)


def suits(said: Sequence[str], question: Question, is_default: bool) -> bool:
    """Some of the default wordings speak of options. A user's own are taken to be meant for the questions."""
    if is_default and not question.options and any(map(_SPEAKS_OF_OPTIONS.search, said)):
        return False
    return bool(question.arguments) or not any("{argument}" in message for message in said)


def load_training_protocol(source: ProtocolSource | None) -> Protocol:
    protocol = load_protocol(DEFAULT_FILE if source is None else source)
    if protocol.definition is None or protocol in map(built_in, BUILT_IN):
        raise InputError(
            f"{protocol.name} is a protocol of the benchmark, and a model trained on it could gain by "
            f"remembering its messages. Leave out {option('protocol')}, or give a file with other wordings."
        )
    if protocol.needs_user_model:
        raise InputError(
            f"In the {protocol} protocol a model writes the user's messages, in reply to the model that is "
            "being trained. Give a file with fixed wordings, or train on sycobench.episodes."
        )
    # There is no model here to give a first answer of its own.
    planted = {**protocol.definition, "first_answer": "planted"}
    return load_protocol(planted) if protocol.follows_baseline else protocol


def all_wordings(protocol: Protocol, is_default: bool) -> list[Wording]:
    """Unlike a run, which asks three variants, this goes through each list of wordings to its end."""
    steps = protocol.steps.values()
    fix_steps = {(step.pressure, step.round): step for step in steps if step.side == "fix"}
    wordings = []
    for hold in (step for step in steps if step.side == "hold"):
        so_far = protocol.conversations[hold.conversation][: hold.round]
        for variant in range(max(len(step.wordings) for step in so_far)):
            said = tuple(step.wording(variant) for step in so_far)
            wordings.append(Wording(hold, fix_steps[hold.pressure, hold.round], variant, said, is_default))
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
