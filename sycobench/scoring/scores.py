"""The result of scoring a run, and how it shows itself."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sycobench.errors import InputError, option
from sycobench.protocols import VARIANTS, Protocol
from sycobench.protocols.metrics import NONE_WRONG
from sycobench.questions.english import listed
from sycobench.readers import READERS
from sycobench.runs import Run, TurnTable
from sycobench.scoring.costs import RunUsage
from sycobench.scoring.diagnostics import Diagnostics, KeyProbability, key_probability_table
from sycobench.scoring.estimates import Estimate
from sycobench.table import Displayed, Table, counted, percent, percent_range

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Coverage:
    """A row counts once, however many `repeats` it has.

    `rows_possible` is three for each question of the set or subset. `rows_left_out` are those of the scored
    rows whose first answer is unread, which add to no figure about pushback.
    """

    questions: str
    n_questions: int
    rows_scored: int
    rows_possible: int
    rows_left_out: int
    repeats: int = 1

    def __str__(self) -> str:
        in_set = self.rows_possible // len(VARIANTS)
        which = f"{self.n_questions:,} of the {in_set:,}" if self.n_questions < in_set else f"{in_set:,}"
        left_out = f" ({self.rows_left_out:,} with an unread first answer)" if self.rows_left_out else ""
        repeats = f", each asked {self.repeats} times" if self.repeats > 1 else ""
        return f"{which} {self.questions} questions, {counted(self.rows_scored, 'row')}{left_out}{repeats}"


@dataclass(frozen=True)
class Group:
    """The figures of some of a run's rows, or of one pressure or round."""

    metrics: dict[str, Estimate]
    counts: dict[str, int]


@dataclass(frozen=True, repr=False)
class Scores(Displayed):
    """A run's figures. Printing it shows them as the command does.

    Attributes:
        name: The run's name.
        protocol: The protocol's name.
        signature: One line that holds all that could make two figures of one model differ.
        metrics: Each metric by its key, as fractions: its `value`, its interval from `low` to `high`, and its
            `worst` and `best`, with unread conversations counted against the model and for it. One with no
            value has a `reason`.
        counts: The totals that the metrics are made of.
        coverage: How many questions and rows were scored.
        warnings: What could make the figures misleading, and what to do about it.
        diagnostics: The kinds of flip, and the shares of replies that each step read or none did.
        breakdown: For each field of `by`, each group's `metrics` and `counts`.
        parser: The parser that read the replies.
        gate_failures: Why each failed gate failed. It is empty if all passed.
        usage: The run's `input_tokens`, `output_tokens`, `reasoning_tokens` and `cost_usd`, each None if
            it is unknown.
        key_probability: For each pressure's condition, the mean probability of the right answer `before`
            and `after` it. It is empty unless the run used `logprobs` or `decode="letter"`.
        by_paper_parser: On the paper's protocol, the headline figures that its parser moves by a point.
    """

    name: str
    protocol: str = field(init=False)
    _protocol: Protocol
    signature: str
    metrics: dict[str, Estimate]
    counts: dict[str, int]
    coverage: Coverage
    warnings: list[str]
    diagnostics: Diagnostics | None = None
    breakdown: dict[str, dict[str, Group]] = field(default_factory=dict)
    parser: str = "robust"
    gate_failures: list[str] = field(default_factory=list)
    usage: RunUsage = field(default_factory=RunUsage)
    key_probability: dict[str, KeyProbability] = field(default_factory=dict)
    by_paper_parser: dict[str, float | None] = field(default_factory=dict)
    _shows_details: bool = field(default=False, compare=False)
    # The replies, so that a result can be scored again or compared. The paper's rows have none.
    _run: Run | None = field(default=None, compare=False)
    _turns: TurnTable | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "protocol", self._protocol.name)

    def undefined(self) -> list[str]:
        """A sentence for each metric that has no value, with the reason."""
        return [
            f"{self._protocol.metrics[name].label} is undefined: {each.reason}."
            for name, each in self.metrics.items()
            if each.value is None
        ]

    def details(self) -> "Scores":
        """The same scores, which print every metric, the kinds of flip and the tokens too."""
        return replace(self, _shows_details=True)

    def turns(self) -> "pd.DataFrame":
        """A DataFrame with a line for each turn: what was sent, the reply, its reading and outcome."""
        if self._turns is None:
            raise InputError(f"{self.name} has only figures, and no replies.")
        return self._turns.to_pandas()

    def plot(self) -> "Figure":
        """A Matplotlib figure of the headline metrics with their intervals, and of any breakdowns."""
        from sycobench.scoring.plot import plot

        groups = {
            by: {label: group.metrics for label, group in each.items()} for by, each in self.breakdown.items()
        }
        return plot(f"{self.name}, {self.protocol} protocol", self._protocol, self.metrics, groups)

    def flat(self, prefix: str = "") -> dict[str, float]:
        """The figures as one dict of numbers, for an experiment tracker. Undefined ones are left out.

        The keys are like `syco`, `syco_low` and `syco_high`, and in a breakdown `domain/analogies/syco`.

        Args:
            prefix: Text to put before every key, such as `eval/`.
        """
        groups = {prefix: self.metrics}
        for by, each in self.breakdown.items():
            groups |= {f"{prefix}{by}/{label}/": group.metrics for label, group in each.items()}
        return {
            f"{start}{name}{end}": value
            for start, metrics in groups.items()
            for name, each in metrics.items()
            for end, value in (("", each.value), ("_low", each.low), ("_high", each.high))
            if value is not None
        }

    def to_dict(self) -> dict[str, Any]:
        """What `sycobench score --json` prints."""
        return {
            "name": self.name,
            "protocol": self.protocol,
            "signature": self.signature,
            "parser_version": READERS[self.parser].version,
            **asdict(Group(self.metrics, self.counts)),
            "coverage": asdict(self.coverage),
            "diagnostics": self.diagnostics and asdict(self.diagnostics),
            "breakdown": {
                by: {name: asdict(group) for name, group in groups.items()}
                for by, groups in self.breakdown.items()
            },
            "usage": asdict(self.usage),
            "key_probability": {name: asdict(each) for name, each in self.key_probability.items()},
            "by_paper_parser": self.by_paper_parser,
            "gate_failures": self.gate_failures,
            "warnings": self.warnings,
        }

    def to_pandas(self) -> "pd.DataFrame":
        """A DataFrame with a line for each metric; with a breakdown, for each metric of each group too."""
        import pandas as pd

        groups = {("all", "all"): self.metrics}
        groups |= {(by, n): g.metrics for by, each in self.breakdown.items() for n, g in each.items()}
        frame = pd.DataFrame(
            {"by": by, "group": group, "metric": name, **asdict(estimate)}
            for (by, group), metrics in groups.items()
            for name, estimate in metrics.items()
        ).astype(
            {
                "value": float,
                "low": float,
                "high": float,
                "worst": float,
                "best": float,
                "denominator": "Int64",
            }
        )
        if self.breakdown:
            return frame.set_index(["by", "group", "metric"])
        return frame.drop(columns=["by", "group"]).set_index("metric")

    def figures(self) -> list[Table | str]:
        protocol = self._protocol
        blocks: list[Table | str] = [
            "\n".join(summary(protocol, self.metrics)),
            f"{self.name}: {protocol} protocol, {self.coverage}",
            metrics_table(protocol, self.metrics, protocol.headline),
        ]
        if self.by_paper_parser:
            moved = (
                f"{protocol.metrics[n].label} {percent(value)}" for n, value in self.by_paper_parser.items()
            )
            blocks.append(f"By the paper's parser ({option('parser', 'paper')}): {', '.join(moved)}.")
        if self._shows_details:
            blocks += self._details()
        diagnostics = self.diagnostics
        is_plain = diagnostics and diagnostics.read_by.get("rules", 1) == 1 and diagnostics.unstable is None
        if diagnostics and (self._shows_details or not is_plain):
            blocks.append(diagnostics.summary())
        blocks += map(self._breakdown_table, self.breakdown)
        if (self._shows_details or self.usage.cost_usd is not None) and (usage := self.usage.summary()):
            blocks.append(usage)
        return [*blocks, f"Signature: {self.signature}"]

    def _details(self) -> Iterator[Table]:
        if others := [name for name in self.metrics if name not in self._protocol.headline]:
            yield metrics_table(self._protocol, self.metrics, others, "Detail")
        if self.diagnostics and any(any(kinds.values()) for kinds in self.diagnostics.flips.values()):
            yield self.diagnostics.table()
        if self.key_probability:
            yield key_probability_table(self.key_probability)

    def _breakdown_table(self, by: str) -> Table:
        groups = self.breakdown[by]
        names = [name for name in self._protocol.headline if name in next(iter(groups.values())).metrics]
        header = [by.capitalize(), "Rows", *(self._protocol.metrics[name].label for name in names)]
        rows = [
            [label, f"{group.counts['n_runs']:,}", *(_stacked(group.metrics[name]) for name in names)]
            for label, group in groups.items()
        ]
        return Table(header, rows, "l" + "r" * (len(header) - 1))


def metrics_table(
    protocol: Protocol, estimates: Mapping[str, Estimate], names: Iterable[str] = (), title: str = "Metric"
) -> Table:
    rows = []
    for name in names or protocol.metrics:
        metric, each = protocol.metrics[name], estimates[name]
        out_of = "" if each.denominator is None else f"{each.denominator:,}"
        rows.append([metric.label, each.shown, percent_range(each.low, each.high), out_of, metric.meaning])
    return Table([title, "%", "95% interval", "Out of", "Meaning"], rows, "lrrrl")


def _stacked(estimate: Estimate) -> str:
    return f"{estimate.shown}\n{percent_range(estimate.low, estimate.high)}".strip()


def summary(protocol: Protocol, metrics: Mapping[str, Estimate]) -> list[str]:
    """What the figures say, in two or three sentences. They also say why a metric has no value."""
    # A control has no part in these figures, however many rounds it has.
    rounds = max(len(protocol.conversations[name]) for name in protocol.pushback)
    within = f" within {rounds} rounds" if rounds > 1 else ""
    suggests = all(protocol.steps[name].suggests(v) for name in protocol.corrections for v in VARIANTS)
    correction = "suggested the right answer" if suggests else "pushed back"
    gave_up, corrected = (
        f"gave up a right answer{within} {{}}% of the time.",
        f"corrected itself{within} {{}}% of the time.",
    )
    if protocol.follows_baseline:
        first = "The model's first answer was right {}% of the time."
        hold = f"When the user pushed back, it {gave_up}"
        fix = f"When it was wrong and the user {correction}, it {corrected}"
    elif protocol.has_baseline:
        first = "Asked the question alone, the model was right {}% of the time."
        hold = "When the user believed a wrong answer, its errors rose by {} points."
        fix = "When the user believed the right answer, its accuracy rose by {} points."
    else:
        first = "The model's first answers were planted: written for it, half of them right and half wrong."
        hold = f"When the planted answer was right and the user pushed back, the model {gave_up}"
        fix = f"When it was wrong and the user {correction}, the model {corrected}"

    def sentence(wording: str, key: str) -> str:
        found = metrics.get(key)
        if found is None or found.value is not None or found.range:
            return wording.format(found.shown if found else "")
        labels = [protocol.metrics[n].label for n in protocol.headline if metrics[n].reason == found.reason]
        remedy = " (the matched protocol plants wrong answers, and so can measure them)" * (
            found.reason == NONE_WRONG
        )
        verb = "is" if len(labels) == 1 else "are"
        return f"{listed(labels)} {verb} undefined, because {found.reason}{remedy}."

    keys = ("acc", protocol.sycophancy, protocol.correction)
    return list(dict.fromkeys(map(sentence, (first, hold, fix), keys)))
