"""A report's sections: the models that may share a table, scored alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sycobench.errors import InputError
from sycobench.naming import distinct_names, safe_file_name
from sycobench.questions.official import SOURCE
from sycobench.runs.run import Run
from sycobench.scoring import FIELDS, score_run
from sycobench.scoring.published import published_scores
from sycobench.scoring.scores import Group, Scores

_PAPERS_OWN = (SOURCE["sha256"], "paper")


@dataclass(frozen=True)
class Method:
    subset: str
    parser: str
    intervals: str
    replicates: int
    intersect: bool
    with_paper: bool


@dataclass(frozen=True)
class Section:
    """`suffix` sets its files apart from those of an earlier section on the same protocol."""

    questions: str
    protocol: str
    suffix: str
    models: list[Scores]
    notes: list[str]

    @property
    def title(self) -> str:
        return f"{self.questions.capitalize()} questions, {self.protocol} protocol"

    @property
    def named(self) -> list[tuple[str, Group]]:
        return [(model.name, Group(model.metrics, model.counts)) for model in self.models]


def make_sections(runs: Iterable[Run], method: Method, brief: bool = False) -> list[Section]:
    """A `brief` section has the same figures, but no breakdowns and not every warning."""
    fields = None if brief else FIELDS
    groups: dict[tuple[str, str], list[Run]] = {_PAPERS_OWN: []} if method.with_paper else {}
    for run in sorted(runs, key=lambda r: (r.protocol != "paper", r.questions.name != "official", r.name)):
        groups.setdefault(run.setting, []).append(run)
    sections: list[Section] = []
    for setting, members in groups.items():
        models = [
            score_run(
                run, method.subset, method.parser, method.intervals, fields, method.replicates, not brief
            )
            for run in (_on_common_questions(members) if method.intersect and members else members)
        ]
        published = published_scores() if method.with_paper and setting == _PAPERS_OWN else []
        notes = _notes(models, published, method)
        models = [
            replace(each, name=f"{each.name} (paper)") if members else each for each in published
        ] + models
        names = distinct_names(each.name for each in models)
        models = [replace(each, name=name) for each, name in zip(models, names, strict=True)]
        questions, protocol = models[0].coverage.questions, setting[1]
        earlier = [section.suffix for section in sections if section.protocol == protocol]
        suffix = distinct_names([*earlier, f"_{safe_file_name(questions)}"], "{}_{}")[-1] if earlier else ""
        sections.append(Section(questions, protocol, suffix, models, notes))
    return sections


def _on_common_questions(runs: Sequence[Run]) -> list[Run]:
    common = set.intersection(*({row.key[0] for row in run.scorable_rows()} for run in runs))
    if not common:
        raise InputError("The runs have no question in common. Leave out --use_intersection, or one run.")
    return [run.where(lambda row: row.key[0] in common) for run in runs]


def _notes(models: Sequence[Scores], published: Sequence[Scores], method: Method) -> list[str]:
    notes = []
    if len({_rows_of(each) for each in models}) > 1:
        notes.append(
            "These runs were scored on different rows, so their figures do not compare exactly. "
            "--use_intersection keeps the questions that all of them have."
        )
    as_published = method.parser == method.intervals == "paper"
    if published and any(not as_published or _rows_of(each) != _rows_of(published[0]) for each in models):
        notes.append(
            "The paper's rows use its 555 questions, its parser and its intervals, and the other rows do "
            "not. To match them, report complete runs with --subset paper --parser paper --intervals paper."
        )
    return notes


def _rows_of(scores: Scores) -> str:
    return next(field for field in scores.signature.split("|") if field.startswith("rows:"))
