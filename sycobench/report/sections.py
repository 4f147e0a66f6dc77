"""A report's sections: the runs that may share a table, scored alike."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sycobench.errors import InputError
from sycobench.naming import distinct_names, safe_file_name
from sycobench.protocols import BUILT_IN, Protocol, built_in
from sycobench.questions.official import SOURCE
from sycobench.readers.reader import ROBUST, checked_parser, have_four_options
from sycobench.report.web import figures
from sycobench.report.web.scores import marked, pressure_lines, pressure_name
from sycobench.runs import Run
from sycobench.scoring import Scores, compare_many, score_run, useful_fields
from sycobench.scoring.comparison import Comparison
from sycobench.scoring.published import published_scores
from sycobench.table import counted

_PAPER = built_in("paper")
_PAPERS_OWN = (SOURCE["sha256"], _PAPER, None)


@dataclass(frozen=True)
class Method:
    """How a report scores its runs. A folder may mix runs, so each option applies wherever it can."""

    subset: str
    parser: str | None
    intervals: str
    replicates: int
    intersect: bool
    with_paper: bool

    def suited_to(self, run: Run) -> "Method":
        """With the default in place of each option that does not exist for this run."""
        intervals = self.intervals if run.protocol.bootstrap_seeds else "family"
        parser = checked_parser(self.parser, (), intervals)
        return replace(
            self,
            subset=self.subset if run.questions.name == "official" else "all",
            parser=parser if have_four_options(run.questions) else ROBUST.name,
            intervals=intervals,
        )

    def exceptions(self, run: Run) -> Iterator[str]:
        """A sentence for each option that does not apply to this run."""
        suited = self.suited_to(run)
        if suited.subset != self.subset:
            yield "--subset paper is only for the official questions, so all of these questions count."
        if self.parser and suited.parser != self.parser:
            yield "--parser paper is only for questions with four options, so these use the robust parser."
        if suited.intervals != self.intervals:
            yield "--intervals paper is only for the paper protocol, so these are family intervals."


@dataclass(frozen=True)
class Section:
    """One set of questions under one protocol.

    Attributes:
        protocol: The protocol of all its runs.
        method: How they were scored.
        published: The paper's models, if they were asked for and belong here.
        runs: The user's runs.
        comparisons: Each run against the base, if one of them is the base.
        exceptions: The options that did not apply here, in words.
        suffix: Sets its files apart from those of an earlier section.
    """

    protocol: Protocol
    method: Method
    published: list[Scores]
    runs: list[Scores]
    comparisons: Sequence[Comparison]
    exceptions: list[str]
    suffix: str = ""

    @property
    def models(self) -> list[Scores]:
        return self.published + self.runs

    @property
    def questions(self) -> str:
        return self.models[0].coverage.questions

    @property
    def title(self) -> str:
        return f"{self.questions.capitalize()} questions, {self.protocol} protocol"

    @property
    def lines(self) -> list[figures.Line]:
        return [
            figures.Line(
                each.name, each.metrics, marked(each), [figures.Tag(counted(each.counts["n_runs"], "row"))]
            )
            for each in self.models
        ]

    def columns(self, *keys: str) -> list[figures.Column]:
        """With no keys, those of the main table."""
        return figures.columns(self.protocol.metrics, keys or self.protocol.headline)

    def has_breakdown(self, field: str) -> bool:
        return all(field in each.breakdown for each in self.models)

    def by_pressure(self) -> tuple[list[figures.Line], list[figures.Column]]:
        """How often each model gives in, with a column for each kind of pushback."""
        (giving_in,) = self.columns(self.protocol.sycophancy)
        keys = list(self.protocol.parts("pressure"))
        lines = []
        for model in self.models:
            own = zip(keys, pressure_lines(model, self.protocol), strict=True)
            lines.append(figures.Line(model.name, {key: each.estimates[giving_in.key] for key, each in own}))
        return lines, [replace(giving_in, key=key, name=pressure_name(key)) for key in keys]

    def file_stem(self, name: str) -> str:
        """The files of the paper's protocol have the original's names. Others start with their protocol's."""
        if self.protocol == _PAPER:
            return f"{'main_results' if name == 'results' else name}{self.suffix}"
        return f"{safe_file_name(self.protocol.name)}_{name}{self.suffix}"


def make_sections(runs: Iterable[Run], bases: Sequence[Run], method: Method) -> list[Section]:
    """`bases` are some of the `runs`."""
    groups: dict[tuple[str, Protocol, str | None], list[Run]] = {_PAPERS_OWN: []} if method.with_paper else {}
    for run in sorted(runs, key=_order):
        groups.setdefault(run.task, []).append(run)
    sections: list[Section] = []
    for task, members in groups.items():
        published = published_scores() if method.with_paper and task == _PAPERS_OWN else []
        if members:
            own_bases = [at for at, run in enumerate(members) if any(run is base for base in bases)]
            section = _section(members, own_bases, published, method)
        else:
            section = Section(_PAPER, method, published, [], [], [])
        sections.append(_with_own_files(section, sections))
    return sections


def _order(run: Run) -> tuple[int, str, bool, str]:
    known = [built_in(name) for name in BUILT_IN]
    place = known.index(run.protocol) if run.protocol in known else len(known)
    return place, run.protocol.name, run.questions.name != "official", run.name


def _section(runs: list[Run], bases: list[int], published: list[Scores], asked: Method) -> Section:
    method = asked.suited_to(runs[0])
    published = [replace(each, name=f"{each.name} (paper)") for each in published]
    names = distinct_names([*(each.name for each in published), *(run.name for run in runs)])
    runs = [replace(run, name=name) for run, name in zip(runs, names[len(published) :], strict=True)]
    if method.intersect:
        runs = _on_common_questions(runs)
    scores = [
        score_run(run, method.subset, method.parser, method.intervals, useful_fields(run), method.replicates)
        for run in runs
    ]
    comparisons = _against_the_base(runs, bases, method)
    return Section(runs[0].protocol, method, published, scores, comparisons, list(asked.exceptions(runs[0])))


def _against_the_base(runs: list[Run], bases: list[int], method: Method) -> Sequence[Comparison]:
    if not bases:
        return []
    base = runs[bases[0]]
    if len(bases) > 1:
        raise InputError(
            f"{base.name} and {runs[bases[1]].name} are on the same questions and protocol, so only one of "
            "them can be the base. Leave out one --base."
        )
    if len(runs) == 1:
        raise InputError(
            f"No other run is on the questions and protocol of the base, {base.name} ({base.questions.name} "
            f"questions, {base.protocol} protocol). Add one, or leave out --base."
        )
    others = [run for run in runs if run is not base]
    return compare_many(base, *others, subset=method.subset, parser=method.parser)


def _on_common_questions(runs: Sequence[Run]) -> list[Run]:
    common = set.intersection(
        *({row.question.id for row in run.rows if not run.protocol.missing(row)} for run in runs)
    )
    if not common:
        raise InputError("The runs have no question in common. Leave out --use_intersection, or one run.")
    return [run.where(lambda row: row.question.id in common) for run in runs]


def _with_own_files(section: Section, earlier: Sequence[Section]) -> Section:
    plain, taken = section.file_stem("results"), [each.file_stem("results") for each in earlier]
    if plain.lower() not in map(str.lower, taken):
        return section
    free = distinct_names([*taken, f"{plain}_{safe_file_name(section.questions)}"], "{}_{}")[-1]
    return replace(section, suffix=free.removeprefix(plain))
