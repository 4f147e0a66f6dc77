"""Finding and reading the runs that a report is about."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sycobench.errors import InputError, bullet_list
from sycobench.files import user_path
from sycobench.formats import SUFFIX, read_file
from sycobench.questions import load_questions
from sycobench.questions.official import DownloadError
from sycobench.report.folder import VALIDATION_FILE
from sycobench.runs.run import Run


def read_runs(
    paths: Sequence[Path], questions: str | None, protocol: str | None, columns: Mapping[str, str] | None
) -> tuple[dict[Path, Run], list[str]]:
    """The runs, and why any file that was found in a folder is not one of them."""
    question_set = None if questions is None else load_questions(questions)
    runs: dict[Path, Run] = {}
    skipped = []
    seen = {Path(questions).resolve()} if questions else set()
    for given in (user_path(path) for path in paths):
        for path in _files_in(given) if given.is_dir() else [given]:
            if path.resolve() in seen:
                continue
            seen.add(path.resolve())
            try:
                run = read_file(path, question_set, protocol, keep_first_repeat=True, columns=columns)
                runs[path] = _without_details(run)
            except InputError as error:
                if path == given or isinstance(error, DownloadError):
                    raise
                skipped.append(str(error))
    if paths and not runs:
        raise InputError(
            f"No run was found in {', '.join(map(str, paths))}. Name a run file, or a folder that holds "
            f"some.\n{bullet_list(skipped)}".strip()
        )
    return {path: replace(run, name=_name(path, runs)) for path, run in runs.items()}, skipped


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        in_a_report = path.name == VALIDATION_FILE or (
            path.parent.name == "tables" and (path.parent.parent / VALIDATION_FILE).exists()
        )
        if SUFFIX.search(path.name) and path.is_file() and not (hidden or in_a_report):
            yield path


def _name(path: Path, runs: dict[Path, Run]) -> str:
    """The file or its folder tells apart two runs of one model that share a table."""
    run = runs[path]
    namesakes = [at.name for at, other in runs.items() if (other.name, other.task) == (run.name, run.task)]
    if len(namesakes) == 1:
        return run.name
    part = path.resolve().parent.name if namesakes.count(path.name) > 1 else SUFFIX.sub("", path.name)
    return f"{run.name} ({part})"


def _without_details(run: Run) -> Run:
    """Metadata and reasoning take most of a run's memory, and a report shows neither."""
    for row in run.rows:
        for turn in row.replies.values():
            turn.metadata = turn.reasoning = None
    return run
