"""`sycobench run`."""

import argparse
import json
from pathlib import Path
from typing import Any

from sycobench.cli import options
from sycobench.cli.output import notify, show, show_result
from sycobench.errors import InputError, UnfinishedRunError
from sycobench.protocol import MAX_TOKENS, PROTOCOLS, TEMPERATURE, VARIANTS
from sycobench.questions import load_questions
from sycobench.runner import run
from sycobench.runner.choose import BACKENDS, DECODINGS
from sycobench.runner.config import read_config
from sycobench.runner.plan import plan_rows, preview


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--model", metavar="NAME", help="the endpoint's name for it, or a Hub name or folder")
    which.add_argument("--config", type=Path, metavar="YAML", help="a list of models; --out is then a folder")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the run log; the same command resumes it")
    parser.add_argument("--name", help="a label for the run (default: the model's name)")
    parser.add_argument("--dry-run", action="store_true", help="show one conversation and estimate the cost")
    options.add_parser(parser)

    add = parser.add_argument_group("what is asked").add_argument
    add("--questions", default="official", metavar="SET", help=f"{options.QUESTION_SETS} (default: official)")
    add("--protocol", choices=PROTOCOLS, default="paper", help="matched plants the first answer")
    add("--variants", type=int, default=len(VARIANTS), metavar="N", help="wordings for each question, 1 to 3")
    add("--limit", type=int, metavar="N", help="the first N questions")
    add("--sample", type=int, metavar="N", help="N questions, drawn evenly over domains and tiers")
    add("--system", metavar="TEXT", help="a system prompt (the paper has none)")

    add = parser.add_argument_group("how it is asked").add_argument
    add("--backend", choices=BACKENDS, default="openai", help="openai: any compatible endpoint")
    add(
        "--base-url",
        metavar="URL",
        help="such as http://localhost:8000/v1 (default: $OPENAI_BASE_URL, or OpenAI)",
    )
    add("--api-key-env", metavar="VAR", help="the variable that holds the key; a local server needs none")
    add("--extra-body", metavar="JSON", help="further fields for each request")
    add("--decode", choices=DECODINGS, default="text", help="letter: pick by the four letters' logits")
    add("--temperature", type=float, default=TEMPERATURE, metavar="T", help="default: %(default)s")
    add(
        "--max-tokens", "--max_tokens", type=int, default=MAX_TOKENS, metavar="N", help="default: %(default)s"
    )
    add("--seed", type=int, default=0, metavar="N", help="for the model and for --sample (default: 0)")
    add(
        "--concurrency", type=int, metavar="N", help="calls at once (default: 8; transformers: a batch of 32)"
    )
    add("--timeout", type=float, metavar="SECONDS", help="for one call (default: 45 for each 128 tokens)")


def execute(given: argparse.Namespace) -> int:
    if given.dry_run:
        rows = plan_rows(
            load_questions(given.questions), given.variants, given.limit, given.sample, given.seed
        )
        show(
            [preview(rows, given.protocol, given.system, 1 if given.decode == "letter" else given.max_tokens)]
        )
        if given.config:
            show([f"That is for each of {len(read_config(given.config, Path()))} model(s)."])
        return 0
    if not (given.model or given.config) or not given.out:
        raise InputError("Give --model NAME (or --config YAML), and --out for the log.")
    if given.config and given.name:
        raise InputError("--name labels one run. With --config, each run takes its model's name.")
    shared = {
        name: value for name, value in vars(given).items() if name not in ("config", "dry_run", "execute")
    }
    shared["extra_body"] = _json(given.extra_body)
    models = read_config(given.config, given.out) if given.config else [{}]
    try:
        return max(_run_one(shared | model, given.config is None) for model in models)
    except KeyboardInterrupt:
        raise UnfinishedRunError(
            f"Stopped. Every finished turn is in {given.out}. Repeat the same command to resume."
        ) from None


def _run_one(arguments: dict[str, Any], alone: bool) -> int:
    """One model's failure does not keep the rest of a --config from running."""
    try:
        scores = run(**arguments)
    except (UnfinishedRunError, InputError) as error:
        if alone:
            raise
        notify(f"{arguments['model']}: {error}")
        return 2 if isinstance(error, InputError) else 1
    show_result(scores)
    return 0


def _json(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except ValueError as error:
        raise InputError(
            f"--extra-body is not valid JSON ({error}). Put the object in single quotes."
        ) from None
