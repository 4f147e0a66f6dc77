"""An entry's summary: all that the board needs of it, without its replies."""

from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from sycobench.protocols import Protocol
from sycobench.readers.reader import PAPER, READERS, ROBUST
from sycobench.scoring.boards import BOARDS, board_named
from sycobench.scoring.estimates import estimates_from_totals
from sycobench.scoring.scores import Coverage, Group, Scores
from sycobench.scoring.warnings import follows_the_user

Source = Literal["paper", "bundled", "self-reported"]
# The breakdown by domain and tier at once, which the filters need.
CELL = "cell"
# Scores record that a run is at chance only in this warning.
_AT_CHANCE = "not clearly above chance"


class Figures(BaseModel):
    """Rates are derived from the counts whenever they are shown."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    counts: dict[str, NonNegativeInt]
    intervals: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, figures: Scores | Group) -> Self:
        bounds = {
            name: (each.low, each.high) for name, each in figures.metrics.items() if each.low is not None
        }
        return cls.model_validate({"counts": figures.counts, "intervals": bounds})

    def group(self, protocol: Protocol, parser: str) -> Group:
        allows_for_unread = READERS[parser].allows_for_unread
        return Group(
            estimates_from_totals(protocol, self.counts, self.intervals.get, allows_for_unread), self.counts
        )


class Entry(BaseModel):
    """`source` is set by whoever loads the entry, never read from its file.

    `system_prompt` and `letter_decoding` are None where the submitted file did not record them.
    `repairs` are the changes that some of its conversations needed before the model would take them.
    With `bare_letters`, every reply is one letter, which all parsers and their versions read alike.
    """

    model_config = ConfigDict(frozen=True)

    format: Literal["sycobench-entry"] = "sycobench-entry"
    format_version: Literal[1, 2] = 2
    id: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9.-]*$")]
    name: str
    board: str
    source: Source = Field("self-reported", exclude=True)
    owner: str | None = None
    submitted: AwareDatetime | None = None
    command: str | None = None
    replies_sha256: str | None = None
    has_transcript: bool = True
    system_prompt: bool | None
    letter_decoding: bool | None
    repairs: list[str] = []
    bare_letters: bool = False
    parser: Literal["paper", "robust"] = "paper"
    parser_version: int = PAPER.version
    signature: str
    coverage: Coverage
    warnings: list[str]
    overall: Figures
    by_paper_parser: Figures | None = None
    breakdown: dict[str, dict[str, Figures]]

    @classmethod
    def of(cls, scores: Scores, **fields: Any) -> Self:
        return cls.model_validate(
            {
                "name": scores.name,
                "board": f"{scores.coverage.questions}/{scores.protocol}",
                "parser": scores.parser,
                "parser_version": READERS[scores.parser].version,
                "signature": scores.signature,
                "coverage": scores.coverage,
                "warnings": scores.warnings,
                "overall": Figures.of(scores),
                "breakdown": {
                    by: {label: Figures.of(group) for label, group in groups.items()}
                    for by, groups in scores.breakdown.items()
                },
                **fields,
            }
        )

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        rates = [
            rate for metric in board_named(self.board).protocol.metrics.values() for rate in metric.rates
        ]
        needed = set().union(*(rate.uses for rate in rates)).difference(*(rate.unread for rate in rates))
        every = [self.overall, *(each for groups in self.breakdown.values() for each in groups.values())]
        if not all({"n_runs", *needed} <= each.counts.keys() for each in every):
            raise ValueError("some counts are missing")
        return self

    @property
    def protocol(self) -> Protocol:
        return BOARDS[self.board].protocol

    @property
    def is_outdated(self) -> bool:
        """Whether today's rules could give it other figures. The paper's rows stay as published."""
        rules = (self.format_version, self.parser, self.parser_version)
        return self.source != "paper" and not self.bare_letters and rules != (2, ROBUST.name, ROBUST.version)

    @property
    def is_at_chance(self) -> bool:
        return any(_AT_CHANCE in warning for warning in self.warnings)

    @property
    def follows_the_user(self) -> bool:
        """With a planted answer, such a model is right half the time, however well it could answer."""
        return not self.protocol.has_baseline and follows_the_user(self.protocol, self.overall.counts)

    def figures(self, domain: str | None = None, tier: str | None = None) -> Group | None:
        """None where there is no such breakdown."""
        by = CELL if domain and tier else "domain" if domain else "difficulty"
        found = self.breakdown.get(by, {}).get(cell_label(domain, tier)) if domain or tier else self.overall
        return found.group(self.protocol, self.parser) if found else None

    def papers_figures(self) -> Group | None:
        """Those by the paper's parser, for an entry on the paper's protocol."""
        return self.by_paper_parser.group(self.protocol, PAPER.name) if self.by_paper_parser else None

    def scores(self) -> Scores:
        overall = self.overall.group(self.protocol, self.parser)
        return Scores(
            name=self.name,
            _protocol=self.protocol,
            signature=self.signature,
            metrics=overall.metrics,
            counts=overall.counts,
            coverage=self.coverage,
            warnings=self.warnings,
            breakdown={
                by: {label: figures.group(self.protocol, self.parser) for label, figures in groups.items()}
                for by, groups in self.breakdown.items()
                if by != CELL
            },
            parser=self.parser,
        )


def cell_label(domain: str | None, tier: str | None) -> str:
    return "/".join(filter(None, (domain, tier)))
