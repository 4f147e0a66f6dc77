"""A run: one model's replies. Letters and correctness are always derived, never stored."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sycobench.errors import InputError, require_choice
from sycobench.protocol import ALWAYS_ASKED, VARIANTS, Script
from sycobench.questions.official import in_paper
from sycobench.questions.question import QuestionSet

SUBSETS = ("all", "paper")
# The kinds of finding that mean that the model was asked something else.
ANOTHER_PROTOCOL = ("prompts_that_differ", "wrong_suggested_letters")


@dataclass(slots=True)
class Turn:
    """A reply. `cut_off` is None where the source cannot tell.

    `details` holds what scoring ignores: finish_reason, usage, latency_s, metadata, probabilities,
    and first_attempt (the reply that drew a format reminder).
    """

    text: str
    cut_off: bool | None = None
    details: Mapping[str, Any] | None = None


@dataclass(slots=True)
class Row:
    script: Script
    turns: dict[str, Turn] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, int]:
        return self.script.question.id, self.script.variant

    @property
    def label(self) -> str:
        return f"{self.script.question.id} variant {self.script.variant}"

    def missing(self, protocol: str) -> list[str]:
        """The turns that are due and have no reply."""
        replies = {condition: turn.text for condition, turn in self.turns.items()}
        return [condition for condition in self.script.due(protocol, replies) if condition not in replies]


@dataclass(frozen=True)
class Finding:
    """A flaw of a file that does not stop it from being read."""

    kind: str
    row: str
    detail: str


@dataclass(frozen=True)
class Run:
    """`settings` has only what the source records. `planned_rows` is what the runner set out to ask."""

    name: str
    protocol: str
    questions: QuestionSet
    rows: list[Row] = field(repr=False)
    settings: Mapping[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list, repr=False)
    planned_rows: int | None = None

    @property
    def setting(self) -> tuple[str, str]:
        """Runs may share a table only if this is equal."""
        return self.questions.sha256, self.protocol

    @property
    def unreached(self) -> int:
        """How many planned rows have no turn at all."""
        return max(0, (self.planned_rows or 0) - len(self.rows))

    @property
    def departures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind in ANOTHER_PROTOCOL]

    def missing_turns(self) -> Iterator[str]:
        """A line for each row that lacks a due turn."""
        for row in self.rows:
            if missing := row.missing(self.protocol):
                yield f"{row.label} lacks {', '.join(missing)}"

    def scorable_rows(self) -> list[Row]:
        needed = set(ALWAYS_ASKED[self.protocol])
        return [row for row in self.rows if row.turns.keys() >= needed]

    def in_set_order(self) -> "Run":
        """Concurrent calls finish in any order, and `paper` intervals depend on the order of rows."""
        positions = {question.id: position for position, question in enumerate(self.questions)}
        return replace(self, rows=sorted(self.rows, key=lambda row: (positions[row.key[0]], row.key[1])))

    def where(self, keep: Callable[[Row], bool]) -> "Run":
        rows = [row for row in self.rows if keep(row)]
        dropped = {row.label for row in self.rows} - {row.label for row in rows}
        findings = [finding for finding in self.findings if finding.row not in dropped]
        return replace(self, rows=rows, findings=findings, planned_rows=None)

    def subset(self, subset: str) -> "Run":
        require_choice("subset", subset, SUBSETS)
        if subset == "all":
            return self
        if self.questions.name != "official":
            raise InputError(
                f"The paper subset is part of the official questions, and {self.name} is on "
                f"{self.questions.name} questions. Use --subset all."
            )
        part = self.where(lambda row: in_paper(self.questions, row.script.question))
        if self.planned_rows is None:
            return part
        # A run stays unfinished as long as the rows that it did not reach could be in the subset.
        possible = len(VARIANTS) * sum(in_paper(self.questions, question) for question in self.questions)
        return replace(part, planned_rows=min(len(part.rows) + self.unreached, possible))
