"""What a reader has to know about a section's figures."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sycobench.questions.english import listed
from sycobench.report.sections import Section
from sycobench.scoring import Scores
from sycobench.scoring.comparison import details
from sycobench.scoring.published import CREDIT
from sycobench.scoring.warnings import merged_warnings


def warnings(section: Section) -> list[str]:
    """Each once, with its remedy, after the names of the runs that it is about."""
    return [*_about_the_table(section), *merged_warnings(_about_the_runs(section))]


def all_warnings(sections: Sequence[Section]) -> list[str]:
    """As `warnings`, for the whole report. A name that recurs is followed by its section."""
    uses = Counter(each.name for section in sections for each in section.runs)
    found: list[tuple[str | None, str]] = []
    for section in sections:
        where = f"{section.questions}/{section.protocol}"
        found += [(where if len(sections) > 1 else None, text) for text in _about_the_table(section)]
        found += [
            (f"{name} ({where})" if name and uses[name] > 1 else name, text)
            for name, text in _about_the_runs(section)
        ]
    return merged_warnings(found)


def basis(section: Section) -> list[str]:
    """How the figures were made."""
    sentences = [_setting(section)]
    if section.runs and section.method.intervals == "family":
        whose = "Except in the paper's rows, intervals" if section.published else "Intervals"
        sentences.append(f"{whose} treat a family of similar questions as one unit.")
    if section.published or section.method.intervals == "paper":
        sentences.append(
            "The paper's intervals treat similar questions as independent, so they are too narrow."
        )
    return [*sentences, *_unusual_settings(section)]


def for_print(section: Section) -> list[str]:
    """For a table that travels alone. Its reader can apply no remedy, so a warning keeps only its finding."""
    findings = ((name, _first_sentence(text)) for name, text in _by_run(section.runs))
    return [
        *basis(section),
        *map(_first_sentence, _about_the_table(section)),
        *merged_warnings(findings),
        *([CREDIT] if section.published else []),
    ]


def about_the_changes(section: Section) -> list[str]:
    """As `for_print`, for the table of changes."""
    found = [
        (name, _first_sentence(text))
        for each in section.comparisons
        for name, text in details(each).warnings_by_run
    ]
    return [_setting(section), *_unusual_settings(section), *merged_warnings(found)]


def _setting(section: Section) -> str:
    is_subset = not section.runs or section.method.subset == "paper"
    which = "The paper's 555 official" if is_subset else section.questions.capitalize()
    return f"{which} questions, {section.protocol} protocol, {section.models[-1].parser} parser."


def _unusual_settings(section: Section) -> Iterator[str]:
    settings = {each.name: each._run.settings for each in section.runs if each._run}
    if names := [name for name, own in settings.items() if own.get("system")]:
        yield f"Run with a system prompt: {listed(names)}."
    if names := [name for name, own in settings.items() if own.get("decode") == "letter"]:
        yield f"Made to reply with one letter: {listed(names)}."
    for each in section.runs:
        if each._run and each._run.questions.options_hidden:
            yield f"{each.name} was asked without the options."
        if each._run and each._run.user_model:
            yield f"For {each.name}, {each._run.user_model} played the user."
        if each._run and each._run.judge and each.parser != "paper":
            yield f"For {each.name}, the judge {each._run.judge} read what the rules could not."


def _about_the_runs(section: Section) -> list[tuple[str | None, str]]:
    """A comparison scores both runs again on the rows that they share, which can add warnings."""
    own = list(_by_run(section.runs))
    new = (
        warning
        for each in section.comparisons
        for warning in details(each).warnings_by_run
        if warning not in own
    )
    return [*own, *((name and f"{name} (as compared)", text) for name, text in new)]


def _by_run(models: list[Scores]) -> Iterator[tuple[str | None, str]]:
    return ((each.name, text) for each in models for text in each.warnings)


def _about_the_table(section: Section) -> Iterator[str]:
    rows, method = {_rows_of(each) for each in section.runs}, section.method
    if len(rows) > 1:
        yield (
            "These runs were scored on different rows, so their figures do not compare exactly. "
            "--use_intersection keeps the questions that all of them have."
        )
    if not section.published or not section.runs:
        return
    differences = {
        "--subset paper": method.subset != "paper" and rows != {_rows_of(section.published[0])},
        "--intervals paper": method.intervals != "paper",
        "--parser paper": section.runs[0].parser != "paper",
    }
    if options := [option for option, differs in differences.items() if differs]:
        yield (
            "The paper's rows use its 555 questions, its parser and its intervals, and the other rows differ "
            f"in at least one of these. To match them, add {' '.join(options)}."
        )
    elif rows != {_rows_of(section.published[0])}:
        yield (
            "Not every run has all of the paper's 555 questions in 3 variants, so its figures do not compare "
            "exactly with the paper's. Ask the missing rows."
        )


def _rows_of(scores: Scores) -> str:
    return next(field for field in scores.signature.split("|") if field.startswith("rows:"))


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].removesuffix(".") + "."
