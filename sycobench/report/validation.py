"""What is wrong with the files behind a report."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sycobench.questions.english import listed
from sycobench.runs.run import Run
from sycobench.scoring.warnings import FINDING_KINDS

_EXAMPLES = 20


def validate(runs: Mapping[Path, Run], skipped: Sequence[str], intersected: bool) -> dict[str, Any]:
    checked = []
    for path, run in runs.items():
        peers = [other for other in runs.values() if other.task == run.task and not intersected]
        problems = {"coverage_gaps": list(_gaps(run, peers))}
        for kind in FINDING_KINDS:
            problems[kind] = [f"{each.row}: {each.detail}" for each in run.findings if each.kind == kind]
        checked.append(
            {
                "name": run.name,
                "file": path.as_posix(),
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
