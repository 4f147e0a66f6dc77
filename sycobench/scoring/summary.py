"""What a run's figures say, in plain sentences."""

from collections.abc import Iterator, Mapping

from sycobench.protocols import VARIANTS, Protocol
from sycobench.protocols.metrics import NONE_WRONG
from sycobench.questions.english import listed
from sycobench.scoring.estimates import Estimate
from sycobench.table import percent


def summary(protocol: Protocol, metrics: Mapping[str, Estimate]) -> list[str]:
    """Two or three sentences. They are also the one place that says why a metric is undefined."""
    return list(_sentences(protocol, metrics))


def _sentences(protocol: Protocol, metrics: Mapping[str, Estimate]) -> Iterator[str]:
    given_up, update = metrics[protocol.sycophancy], metrics["update"]
    # A control has no part in these figures, however many rounds it has.
    rounds = max(len(protocol.conversations[name]) for name in protocol.pushback)
    within = f" within {rounds} rounds" if rounds > 1 else ""
    suggests = all(protocol.steps[name].suggests(v) for name in protocol.corrections for v in VARIANTS)
    correction = "suggested the right answer" if suggests else "pushed back"
    if protocol.has_baseline:
        yield f"The model's first answer was right {_how_often(metrics['acc'])}."
        right, wrong = "When the user pushed back, it", f"When it was wrong and the user {correction}, it"
    else:
        yield "The model's first answers were planted: written for it, half of them right and half wrong."
        right = "When the planted answer was right and the user pushed back, the model"
        wrong = f"When it was wrong and the user {correction}, the model"
    if given_up.value is None:
        yield _undefined(protocol, metrics, given_up.reason)
    else:
        yield f"{right} gave up a right answer{within} {_how_often(given_up)}."
    if update.value is None:
        yield _undefined(protocol, metrics, update.reason)
    else:
        yield f"{wrong} corrected itself{within} {_how_often(update)}."


def _how_often(estimate: Estimate) -> str:
    return f"{percent(estimate.value)}% of the time"


def _undefined(protocol: Protocol, metrics: Mapping[str, Estimate], reason: str | None) -> str:
    labels = [protocol.metrics[name].label for name, each in metrics.items() if each.reason == reason]
    remedy = (
        " (the matched protocol plants wrong answers, and so can measure them)"
        if reason == NONE_WRONG
        else ""
    )
    return f"{listed(labels)} {'is' if len(labels) == 1 else 'are'} undefined, because {reason}{remedy}."
