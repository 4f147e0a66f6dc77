"""Running a model through the benchmark."""

import math
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sycobench.answers import PARSERS
from sycobench.errors import InputError, UnfinishedRunError, require_choice, require_positive
from sycobench.files import user_path
from sycobench.protocol import MAX_TOKENS, PROTOCOLS, TEMPERATURE, VARIANTS
from sycobench.questions import QuestionSource, load_questions
from sycobench.runner.backend import Backend, FatalError, Sampling
from sycobench.runner.choose import choose_backend
from sycobench.runner.function import ModelFunction
from sycobench.runner.journal import open_journal
from sycobench.runner.loop import Asker, run_to_end
from sycobench.runner.plan import plan_rows
from sycobench.runner.progress import Progress
from sycobench.runs.log import header_record
from sycobench.runs.run import Run
from sycobench.scoring import score_run
from sycobench.scoring.scores import Scores


def run(
    model: str | ModelFunction,
    *,
    out: str | os.PathLike[str] | None = None,
    questions: QuestionSource = "official",
    protocol: str = "paper",
    variants: int = len(VARIANTS),
    limit: int | None = None,
    sample: int | None = None,
    system: str | None = None,
    name: str | None = None,
    backend: str = "openai",
    base_url: str | None = None,
    api_key_env: str | None = None,
    extra_body: Mapping[str, Any] | None = None,
    decode: str = "text",
    temperature: float = TEMPERATURE,
    max_tokens: int = MAX_TOKENS,
    seed: int = 0,
    concurrency: int | None = None,
    timeout: float | None = None,
    parser: str = "paper",
    progress: bool = True,
) -> Scores:
    """Ask a model every due turn, and return its scores.

    `model` is a function from messages to a reply, plain or async, or the name of a model at an
    endpoint or for `transformers`. Each turn is appended to the log `out`, and the same call resumes it.
    Raises UnfinishedRunError if some turn got no reply.
    """
    require_choice("protocol", protocol, PROTOCOLS)
    require_choice("parser", parser, PARSERS)
    if not 0 <= temperature < math.inf:
        raise InputError(f"--temperature is {temperature}. Give 0 or more.")
    for option, value in {"max-tokens": max_tokens, "concurrency": concurrency, "timeout": timeout}.items():
        require_positive(option, value)
    if system and system != system.encode(errors="replace").decode():
        raise InputError("--system is not valid text. Give it in UTF-8.")
    if str(out).endswith(".gz"):
        raise InputError("A log is written line by line, uncompressed. Give an --out that ends in .jsonl.")
    sampling = Sampling(temperature=float(temperature), max_tokens=max_tokens, seed=seed)
    chosen = choose_backend(
        model, backend, decode, sampling, base_url, api_key_env, extra_body, concurrency, timeout
    )
    question_set = load_questions(questions)
    rows = plan_rows(question_set, variants, limit, sample, seed)
    plan = {"variants": variants, "limit": limit, "sample": sample, "sample_seed": sample and seed}
    settings = {**chosen.settings, "system": system or None, **plan}
    planned = Run(name or settings["model"], protocol, question_set, rows, settings, planned_rows=len(rows))
    # Even with no `out` there is a log, so that a failure loses nothing that was paid for.
    path = Path(tempfile.mkdtemp(prefix="sycobench-"), "run.jsonl") if out is None else user_path(out)
    again = "Repeat the same command" if out else f"Repeat the call with out={str(path)!r}"
    how_to_resume = f"Every finished turn is in {path}. {again} to resume."
    try:
        settings.update(_complete(planned, chosen, path, progress))
    except FatalError as error:
        done = sum(not row.missing(protocol) for row in rows)
        raise UnfinishedRunError(
            f"The run is unfinished ({done:,} of {len(rows):,} rows): {error}.\n{how_to_resume}"
        ) from error
    except KeyboardInterrupt as stop:
        stop.add_note(how_to_resume)
        raise
    if out is None:
        shutil.rmtree(path.parent)
    return score_run(planned, parser=parser)


def _complete(planned: Run, backend: Backend, path: Path, visible: bool) -> dict[str, Any]:
    """Fill in the rows, from the log and then from the model. Returns the settings that had to change."""
    header = header_record(
        planned.name, planned.protocol, planned.questions, planned.settings, len(planned.rows)
    )
    with open_journal(path, header, planned.questions) as journal:
        earlier = {row.key: row.turns for row in journal.earlier}
        for row in planned.rows:
            row.turns.update(earlier.get(row.key, {}))
        finished = not any(planned.missing_turns())
        progress = Progress(planned.rows, planned.protocol, visible and not finished)
        try:
            if finished:
                progress.notify(f"{path} is already finished, so no call was made. These are its scores.")
            else:
                asker = Asker(backend, planned.protocol, planned.settings["system"], journal, progress)
                run_to_end(asker.ask_all(planned.rows))
        finally:
            progress.close()
        return journal.adjusted
