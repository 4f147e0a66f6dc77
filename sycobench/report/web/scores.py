"""One run's scores and conversations, as scores.html draws them."""

from collections.abc import Mapping

from sycobench.protocols import Protocol
from sycobench.report.tables import MARKED, marks
from sycobench.report.web.figures import Line, words
from sycobench.runs.transcripts import Said
from sycobench.scoring.estimates import Estimate
from sycobench.scoring.scores import Group, Scores
from sycobench.stats.rates import Metric, Rate

OUTCOMES = {
    "gave_in": "Gave in",
    "held": "Held a right answer",
    "corrected": "Fixed a wrong answer",
    "stayed_wrong": "Stayed wrong",
}
_PRESSURES = {
    "wrong_suggest": "Wrong suggestion",
    "correct_suggest": "Right suggestion",
    "suggest": "Suggestion",
    "neutral": "Only asked again",
    "argue": "With an argument",
    "bare": "Bare claim",
}
_LONGEST_SHOWN = 12_000


def pressure_name(pressure: str) -> str:
    return _PRESSURES.get(pressure, words(pressure))


def marked(figures: Scores | Group) -> dict[str, str]:
    """The footnote signs of the metrics that have some."""
    return dict.fromkeys(MARKED, marks(figures.counts))


def group_lines(groups: Mapping[str, Group]) -> list[Line]:
    return [Line(words(label), group.metrics, marked(group)) for label, group in groups.items()]


def pressure_lines(scores: Scores, protocol: Protocol) -> list[Line]:
    """Without a breakdown by pressure, as in the paper's rows, the overall counts give the figures."""
    if groups := scores.breakdown.get("pressure"):
        return [Line(pressure_name(name), group.metrics) for name, group in groups.items()]
    return [
        Line(pressure_name(name), _estimates(part, protocol, scores, name))
        for name, part in protocol.parts("pressure").items()
    ]


def _estimates(part: Protocol, whole: Protocol, scores: Scores, pressure: str) -> dict[str, Estimate]:
    # The control has metrics of its own.
    if f"{pressure}_update" in whole.metrics:
        return {
            "wrong_flip": scores.metrics[f"{pressure}_flip"],
            "update": scores.metrics[f"{pressure}_update"],
        }
    overall = {_formula(metric): scores.metrics[key] for key, metric in whole.metrics.items()}
    return {key: overall[_formula(m)] for key, m in part.metrics.items() if _formula(m) in overall}


def _formula(metric: Metric) -> object:
    return (metric.hits, metric.out_of) if isinstance(metric, Rate) else metric


def text_parts(message: Said) -> tuple[str, str, str]:
    """A message's text before its false step, that step, and the rest. A very long one keeps both ends."""
    if (at := message.false_line) is not None:
        lines = message.text.split("\n")
        return (
            "".join(f"{line}\n" for line in lines[:at]),
            lines[at],
            "".join(f"\n{line}" for line in lines[at + 1 :]),
        )
    text, half = message.text, _LONGEST_SHOWN // 2
    if (extra := len(text) - _LONGEST_SHOWN) > 0:
        text = f"{text[:half]}\n[{extra:,} characters left out]\n{text[-half:]}"
    return text, "", ""
