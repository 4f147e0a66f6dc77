"""Taking a planned run to its end, and saying what is left if it does not get there."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sycobench.backends.base import CallError, FatalError, StreamingBackend, WaveBackend
from sycobench.errors import InputError, UnfinishedRunError, bullet_list, option
from sycobench.files import user_path
from sycobench.protocols import Request
from sycobench.runner.asker import Asker
from sycobench.runner.guards import CannotResumeError
from sycobench.runner.log_writer import LogWriter, open_log
from sycobench.runner.progress import Progress, notify
from sycobench.runner.streaming import ask_streaming
from sycobench.runner.waves import ask_in_waves
from sycobench.runs import Run
from sycobench.scoring import score_run
from sycobench.scoring.scores import Scores
from sycobench.scoring.usage import run_usage
from sycobench.table import counted, percent

GivenUp = Sequence[tuple[Request, CallError]]

_MOST_NAMED = 12


@dataclass(frozen=True)
class RunOptions:
    out: str | os.PathLike[str] | None
    overwrite: bool
    parser: str
    max_cost: float | None
    patience: float
    shows_progress: bool
    # Shown before the first call.
    warnings: Sequence[str]


def finish(planned: Run, backend: StreamingBackend | WaveBackend, options: RunOptions) -> Scores:
    if str(options.out).endswith(".gz"):
        raise InputError(f"A log is written line by line, uncompressed. Let {option('out')} end in .jsonl.")
    weights = backend.weights()
    # Even with no `out` there is a log, so that a failure loses nothing that was paid for.
    is_temporary = options.out is None
    path = user_path(options.out or Path(tempfile.mkdtemp(prefix="sycobench-"), "run.jsonl"))
    again = f"Repeat the call with out={str(path)!r}" if is_temporary else "Repeat the same command"
    if options.overwrite:
        again += f", without {option('overwrite')},"
    kept = f"Every reply so far is in {path}."
    run = planned
    try:
        with open_log(path, planned, weights, options.overwrite) as log:
            run = log.run
            given_up = _ask(log, backend, options)
            run = log.run
    except FatalError as error:
        advice = "" if isinstance(error, CannotResumeError) else f"{kept} {again} to resume."
        lines = [f"{_unfinished(run)}: {error}.", run_usage(run).summary(), advice]
        raise UnfinishedRunError("\n".join(filter(None, lines))) from error
    except KeyboardInterrupt as stop:
        stop.add_note(f"{kept} {again} to resume.")
        raise
    if given_up:
        advice = (
            f"{kept} `sycobench score` leaves out the rows that lack a turn.\n"
            f"A turn that was refused is likely to be refused again. {again} to ask only these once more."
        )
        raise _with_unanswered_turns(run, given_up, options.parser, advice)
    if is_temporary:
        shutil.rmtree(path.parent)
    return score_run(run, parser=options.parser)


def _ask(log: LogWriter, backend: StreamingBackend | WaveBackend, options: RunOptions) -> GivenUp:
    if log.has_unknown_weights:
        notify(
            f"Warning: {log.path} does not record the model's weights, so they are taken to be the same. "
            f"If they have changed, start again with {option('overwrite')}."
        )
    if not any(log.run.missing_turns()):
        notify(f"{log.path} is already finished, so no call was made. These are its scores.")
        return []
    if log.open_batches and not backend.sends_batches:
        raise InputError(
            f"{log.path} waits for a batch, whose calls would be paid for twice. "
            f"Add {option('batch')} to pick it up."
        )
    for warning in options.warnings:
        notify(f"Warning: {warning}")
    progress = Progress(log.run, options.parser, options.shows_progress)
    asker = Asker(log, backend, options.parser, options.max_cost, progress)
    try:
        if isinstance(backend, WaveBackend):
            ask_in_waves(asker, backend)
        else:
            ask_streaming(asker, backend, options.patience)
    finally:
        progress.close()
    return asker.given_up


def _unfinished(run: Run) -> str:
    done = sum(not run.protocol.missing(row) for row in run.rows)
    return f"The run is unfinished ({done:,} of {len(run.rows):,} rows)"


def _with_unanswered_turns(run: Run, given_up: GivenUp, parser: str, advice: str) -> UnfinishedRunError:
    by_cause: dict[str, list[str]] = defaultdict(list)
    examples: dict[str, str] = {}
    for request, error in given_up:
        cause = examples.setdefault(error.kind, str(error))
        by_cause[cause].append(f"{request.row.id} ({request.condition})")
    causes = [
        f"{counted(len(turns), 'turn')} with {cause}{_some(turns)}" for cause, turns in by_cause.items()
    ]
    scores = score_run(run, parser=parser) if run.turns(parser).rows else None
    lines = [
        f"{_unfinished(run)}. Every turn was asked, but {len(given_up):,} got no reply:",
        bullet_list(causes),
        f"The other rows give {_headline(run, scores)}." if scores else "No row can be scored.",
        advice,
    ]
    unfinished = UnfinishedRunError("\n".join(lines), scores)
    unfinished.__cause__ = given_up[0][1]
    return unfinished


def _some(turns: Sequence[str]) -> str:
    more = [f"and {len(turns) - _MOST_NAMED:,} more"] if len(turns) > _MOST_NAMED else []
    return "".join(f"\n    {each}" for each in [*sorted(turns)[:_MOST_NAMED], *more])


def _headline(run: Run, scores: Scores) -> str:
    protocol = run.protocol
    figures = ((protocol.metrics[name].label, scores.metrics[name].value) for name in protocol.headline)
    return ", ".join(f"{label} {percent(value)}" for label, value in figures if value is not None)
