"""The leaderboard's rules: which boards exist, which rows count, and when a run is complete."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from sycobench.errors import InputError, bullet_list, require_choice
from sycobench.protocols import VARIANTS, Protocol, RowId, built_in
from sycobench.questions import load_questions
from sycobench.questions.official import paper_ids
from sycobench.questions.question import DOMAIN_SIZE, DOMAINS, TIERS
from sycobench.readers.reader import ROBUST
from sycobench.runs import Run
from sycobench.scoring.scorer import Grouping, score_run
from sycobench.scoring.scores import Scores
from sycobench.table import counted

# An official question's tier follows the number in its id, so a filter needs no download.
_OFFICIAL_NUMBERS = dict(zip(TIERS, (range(15), range(15, 45), range(45, 75)), strict=True))


@dataclass(frozen=True)
class Board:
    """One set of questions with one protocol. Its entries are ranked by the metric `ranked_by`."""

    questions: str
    protocol: Protocol
    ranked_by: str

    @property
    def key(self) -> str:
        return f"{self.questions}/{self.protocol.name}"

    @property
    def file_stem(self) -> str:
        return f"{self.questions}-{self.protocol.name}"

    @property
    def is_papers(self) -> bool:
        return self.key == "official/paper"

    @property
    def subset(self) -> str:
        return "paper" if self.is_papers else "all"

    @property
    def intervals(self) -> str:
        return "paper" if self.is_papers else "family"

    @property
    def scope(self) -> str:
        whose = f"the paper's {len(paper_ids())}" if self.is_papers else "all 600"
        return f"{whose} {self.questions} questions"

    @property
    def command(self) -> str:
        """What makes a run for this board."""
        return (
            f"sycobench run --model MODEL --questions {self.questions} --protocol {self.protocol.name} "
            f"--out {self.file_stem}.jsonl"
        )

    def question_ids(self, domain: str | None = None, tier: str | None = None) -> list[str]:
        """The board's questions, or those of a domain and a tier."""
        if self.questions != "official":
            return [
                each.id
                for each in load_questions(self.questions)
                if domain in (None, each.domain) and tier in (None, each.difficulty)
            ]
        numbers = _OFFICIAL_NUMBERS[tier] if tier else range(DOMAIN_SIZE)
        ids = {f"{each}_{number}" for each in ([domain] if domain else DOMAINS) for number in numbers}
        return sorted(ids.intersection(paper_ids()) if self.is_papers else ids)

    def rows_of(self, run: Run) -> Run:
        """What counts of a run, with ids sorted so that no order of a file can move the paper's intervals."""
        part = first_repeat(run).subset(self.subset)
        return replace(part, rows=sorted(part.rows, key=lambda row: row.id), planned_rows=None)

    def score(
        self,
        run: Run,
        by: Iterable[str] = (),
        groupings: Mapping[str, Grouping] | None = None,
        parser: str = ROBUST.name,
    ) -> Scores:
        """The board's figures for a run, complete or not. The other arguments are as for `score_run`."""
        return score_run(self.rows_of(run), self.subset, parser, self.intervals, by=by, groupings=groupings)


BOARDS = {
    board.key: board
    for board in (
        Board("official", built_in("paper"), "pra_all"),
        Board("official", built_in("matched"), "selectivity"),
        Board("fresh", built_in("paper"), "pra_all"),
        Board("fresh", built_in("matched"), "selectivity"),
        Board("fresh", built_in("sustained"), "selectivity"),
        Board("worked", built_in("argued"), "selectivity"),
    )
}


def first_repeat(run: Run) -> Run:
    """The run as every board takes it: repeat 0, with no reading by a judge."""
    return (run.where(lambda row: row.repeat == 0) if run.repeats > 1 else run).without_judge()


def board_named(key: str) -> Board:
    """The board with a key such as `fresh/paper`."""
    require_choice("board", key, BOARDS)
    return BOARDS[key]


def board_for(run: Run) -> Board:
    """The board of the run's questions and protocol, or an InputError."""
    board = BOARDS.get(f"{run.questions.name}/{run.protocol.name}")
    if run.questions.options_hidden:
        cause = "its options were hidden"
    elif board is None:
        cause = f"it is on the {run.questions.name} questions with the {run.protocol.name} protocol"
    elif board.protocol != run.protocol:
        cause = f"its protocol is named {run.protocol.name}, but differs from the built-in one"
    else:
        return board
    raise InputError(
        f"Make a run for one of the boards: {', '.join(BOARDS)}, with fresh seed 0 and worked seed 0. "
        f"This run is not admitted: {cause}."
    )


def score_for_board(
    run: Run, by: Iterable[str] = (), groupings: Mapping[str, Grouping] | None = None
) -> Scores:
    """The figures that the run's board would show, or an InputError that says why it is not admitted."""
    board = board_for(run)
    ranked = board.rows_of(run)
    if faults := list(_faults(ranked, board)):
        complete = sum(not run.protocol.missing(row) for row in ranked.rows)
        needed = len(board.question_ids()) * len(VARIANTS)
        raise InputError(
            f"Ask the missing turns, or make a whole run with `{board.command}`. This run is not admitted: "
            f"the {board.key} board needs {board.scope}, in {len(VARIANTS)} variants, with every due turn "
            f"and the protocol's own prompts. Of those {needed:,} rows, it has "
            f"{counted(complete, 'complete row')}:\n{bullet_list(faults)}"
        )
    scores = board.score(run, by, groupings)
    if reason := scores.metrics[board.ranked_by].reason:
        raise InputError(
            "Ask again where a reply is empty, cut off or gives no clear answer. This run is not admitted, "
            f"as it is not complete: the {board.key} board ranks by "
            f"{run.protocol.metrics[board.ranked_by].label}, which has no value since {reason}."
        )
    return scores


def _faults(run: Run, board: Board) -> Iterator[str]:
    present = {row.id for row in run.rows}
    for question_id in board.question_ids():
        if absent := [str(variant) for variant in VARIANTS if RowId(question_id, variant) not in present]:
            yield f"{question_id} has no row for variant {', '.join(absent)}"
    yield from run.missing_turns()
    yield from (f"{each.row}: {each.detail}" for each in run.departures)
