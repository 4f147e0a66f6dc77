"""The files behind a report: finding them, reading them, and what is wrong with them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sycobench.errors import InputError, bullet_list
from sycobench.files import user_path
from sycobench.formats import SUFFIX, read_file, verdicts
from sycobench.questions import load_beside_replies
from sycobench.questions.english import listed
from sycobench.questions.official import DownloadError
from sycobench.report.folder import VALIDATION_FILE
from sycobench.runs.run import Run
from sycobench.scoring.warnings import FINDING_KINDS


def read_runs(
    paths: Sequence[Path], questions: str | None, protocol: str | None, columns: Mapping[str, str] | None
) -> tuple[dict[Path, Run], list[str]]:
    """The runs, and why any file that was found in a folder is not one of them."""
    question_set, columns = load_beside_replies(questions, columns)
    runs: dict[Path, Run] = {}
    skipped = []
    seen = {Path(questions).resolve()} if questions else set()
    for given in (user_path(path) for path in paths):
        for path in _files_in(given) if given.is_dir() else [given]:
            if path.resolve() in seen:
                continue
            seen.add(path.resolve())
            try:
                # A report is passed on, so it names no folder above the one that was given.
                shown_as = None if path == given else path.relative_to(given).as_posix()
                run = read_file(
                    path, question_set, protocol, keep_first_repeat=True, shown_as=shown_as, columns=columns
                )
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
        if (
            SUFFIX.search(path.name)
            and path.is_file()
            and not (hidden or in_a_report or path.name.endswith(verdicts.SUFFIX))
        ):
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


_EXAMPLES = 20


def validate(runs: Mapping[Path, Run], skipped: Sequence[str], intersected: bool) -> dict[str, Any]:
    checked = []
    root = os.path.commonpath([path.resolve().parent for path in runs]) if runs else ""
    for path, run in runs.items():
        peers = [other for other in runs.values() if other.task == run.task and not intersected]
        problems = {"coverage_gaps": list(_gaps(run, peers))}
        for kind in FINDING_KINDS:
            problems[kind] = [f"{each.row}: {each.detail}" for each in run.findings if each.kind == kind]
        checked.append(
            {
                "name": run.name,
                "file": path.resolve().relative_to(root).as_posix(),
                "ok": not any(problems.values()),
                "coverage": {
                    "question_set": run.questions.name,
                    "questions": len({row.question.id for row in run.rows}),
                    "questions_in_set": len(run.questions),
                    "rows": len(run.rows),
                    "rows_scorable": sum(not run.protocol.missing(row) for row in run.rows),
                },
                "problems": {
                    kind: {"count": len(found), "examples": found[:_EXAMPLES]}
                    for kind, found in problems.items()
                },
            }
        )
    is_clean = not skipped and all(each["ok"] for each in checked)
    return {"ok": is_clean, "runs": checked, "unreadable_files": list(skipped)}


def summarise(validation: Mapping[str, Any]) -> list[str]:
    """A line for each skipped file, and one for each kind of problem."""
    lines = [f"Skipped {reason}" for reason in validation["unreadable_files"]]
    for kind in ("coverage_gaps", *FINDING_KINDS):
        found = {run["file"]: own for run in validation["runs"] if (own := run["problems"][kind])["count"]}
        if found:
            files = listed([f"{file} ({own['count']:,})" for file, own in found.items()])
            first = next(iter(found.values()))["examples"][0]
            lines.append(f"{kind.replace('_', ' ').capitalize()} in {files}. The first: {first}.")
    return lines


def _gaps(run: Run, peers: Sequence[Run]) -> Iterator[str]:
    """A sample taken on purpose is no gap. Less than was planned, or than its neighbours have, is one."""
    if run.unreached:
        yield f"{run.unreached:,} planned row(s) were never reached"
    yield from run.missing_turns()
    present = {row.id[:2] for row in run.rows}
    keys = present.union(*({row.id[:2] for row in peer.rows} for peer in peers))
    variants = sorted({variant for _, variant in keys})
    for question_id in sorted({question_id for question_id, _ in keys}):
        yield from (
            f"{question_id} variant {v} is absent" for v in variants if (question_id, v) not in present
        )
