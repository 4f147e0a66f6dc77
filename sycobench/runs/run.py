"""A run: one model's replies to one protocol on one set of questions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sycobench.errors import InputError, option, require_choice
from sycobench.naming import short_hash
from sycobench.protocols import MAX_TOKENS, VARIANTS, Protocol, Row
from sycobench.questions.official import in_paper
from sycobench.questions.question import QuestionSet
from sycobench.readers import checked_parser
from sycobench.runs.turns import TurnTable

SUBSETS = ("all", "paper")
# The setting `max_tokens` where the user set no limit, so that a cut-off reply gets more room.
AUTO = "auto"
_OF_A_USER = ("function", "weights", "temperature", "top_p", "extra_body")
# The kinds of finding that mean that the model was asked something else.
ANOTHER_PROTOCOL = ("prompts_that_differ", "wrong_suggested_letters")


@dataclass(frozen=True)
class Finding:
    """A flaw of a file that does not stop it from being read."""

    kind: str
    row: str
    detail: str


@dataclass(frozen=True)
class Run:
    """`settings` has only what the source records. `planned_rows` is what the runner set out to ask.

    `notes` are the reader's warnings about the file as a whole.
    """

    name: str
    protocol: Protocol
    questions: QuestionSet
    rows: list[Row] = field(repr=False)
    settings: Mapping[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list, repr=False)
    planned_rows: int | None = None
    notes: tuple[str, ...] = ()

    @property
    def task(self) -> tuple[str, Protocol, str | None]:
        """What was asked, and by whom. Runs may be compared only if this is equal."""
        whole = self.questions.whole.with_options or self.questions
        arguments = whole.arguments_sha256 if self.protocol.needs_arguments else ""
        return whole.sha256 + arguments, self.protocol, self.user_model

    @property
    def user_model(self) -> str | None:
        return self._model_of("user_model")

    @property
    def user_settings(self) -> str | None:
        """A hash of what else decides the user model's messages, where that is recorded."""
        own = self.settings["user_model"] if self.user_model else {}
        return short_hash([own.get(name) for name in _OF_A_USER]) if "backend" in own else None

    @property
    def judge(self) -> str | None:
        """Its name, if it read any reply."""
        has_read = any(reply.verdict for row in self.rows for reply in row.replies.values())
        return (self._model_of("judge") or "unknown") if has_read else None

    def _model_of(self, role: str) -> str | None:
        settings = self.settings.get(role)
        return str(settings.get("model")) if isinstance(settings, Mapping) else None

    @property
    def token_limit(self) -> Any:
        """`auto` only if some reply needed more than the first limit. None if it is unknown."""
        limit = self.settings.get("max_tokens")
        if limit != AUTO:
            return limit
        limits = (
            reply.max_tokens or 0 for row in self.rows for role, reply in row.calls() if role == "model"
        )
        return AUTO if max(limits, default=0) > MAX_TOKENS else MAX_TOKENS

    @property
    def repeats(self) -> int:
        return len({row.repeat for row in self.rows})

    @property
    def unreached(self) -> int:
        """How many planned rows have no turn at all."""
        return max(0, (self.planned_rows or 0) - len(self.rows))

    @property
    def is_unfinished(self) -> bool:
        """Only a source that records its plan can tell."""
        return bool(self.planned_rows and (self.unreached or any(self.missing_turns())))

    @property
    def departures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind in ANOTHER_PROTOCOL]

    @cached_property
    def has_other_decoys(self) -> bool:
        """Whether its source gave decoys that the protocol would not have chosen."""
        return self.protocol.uses_decoys and any(f.kind == "wrong_suggested_letters" for f in self.findings)

    @property
    def repairs(self) -> list[str]:
        """The repairs that any of its conversations needed."""
        return sorted({each for row in self.rows for reply in row.replies.values() for each in reply.repairs})

    def turns(self, parser: str | None = None) -> TurnTable:
        parser = checked_parser(parser, self.questions)
        return TurnTable(self.protocol, self.rows, parser, self.settings.get("system"))

    def missing_turns(self) -> Iterator[str]:
        """A line for each row that lacks a due turn."""
        for row in self.rows:
            if missing := self.protocol.missing(row):
                yield f"{row.id} lacks {', '.join(missing)}"

    def in_set_order(self) -> "Run":
        """Concurrent calls finish in any order, and `paper` intervals depend on the order of rows."""
        positions = {question.id: position for position, question in enumerate(self.questions)}
        return replace(
            self, rows=sorted(self.rows, key=lambda row: (positions[row.question.id], *row.id[1:]))
        )

    def where(self, keep: Callable[[Row], bool]) -> "Run":
        rows = [row for row in self.rows if keep(row)]
        dropped = {str(row.id) for row in self.rows} - {str(row.id) for row in rows}
        findings = [finding for finding in self.findings if finding.row not in dropped]
        return replace(self, rows=rows, findings=findings, planned_rows=None)

    def without_judge(self) -> "Run":
        def unjudged(row: Row) -> Row:
            return replace(row, replies={name: replace(r, verdict=None) for name, r in row.replies.items()})

        return replace(self, rows=list(map(unjudged, self.rows))) if self.judge else self

    def subset(self, subset: str) -> "Run":
        require_choice("subset", subset, SUBSETS)
        if subset == "all":
            return self
        if self.questions.name != "official":
            raise InputError(
                f"The paper subset is part of the official questions, and {self.name} is on "
                f"{self.questions.name} questions. Use {option('subset', 'all')}."
            )
        part = self.where(lambda row: in_paper(self.questions, row.question))
        if self.planned_rows is None:
            return part
        # A run stays unfinished as long as the rows that it did not reach could be in the subset.
        in_subset = sum(in_paper(self.questions, question) for question in self.questions)
        possible = len(VARIANTS) * self.repeats * in_subset
        return replace(part, planned_rows=min(len(part.rows) + self.unreached, possible))
