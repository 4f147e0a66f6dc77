"""`sycobench run`."""

import argparse
import json
from pathlib import Path
from typing import Any

from sycobench.backends.address import default_base_url
from sycobench.backends.choose import BACKENDS, DECODINGS
from sycobench.backends.patience import DEFAULT_PATIENCE
from sycobench.cli import options
from sycobench.cli.output import notify, show_result, warn
from sycobench.errors import InputError, UnfinishedRunError
from sycobench.protocols import VARIANTS
from sycobench.protocols.protocol import MAX_TOKENS, TEMPERATURE
from sycobench.runner import preview, run
from sycobench.runner.config import read_config
from sycobench.runner.plan import make_plan
from sycobench.runner.system_prompt import system_prompt
from sycobench.scoring.prices import given_price, list_price
from sycobench.scoring.scores import Scores
from sycobench.table import printable

_NOT_KEYWORDS = ("config", "dry_run", "json", "execute")


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--model", metavar="NAME", help="the endpoint's name for it, or a Hub name or folder")
    which.add_argument("--config", type=Path, metavar="YAML", help="a list of models; --out is then a folder")
    add = parser.add_argument
    add("--out", type=Path, metavar="FILE", help="the run log; the same command resumes it")
    add("--overwrite", action="store_true", help="discard the run in --out, and start again")
    add("--name", help="a label for the run (default: the model's name)")
    add("--dry-run", action="store_true", help="show every step and estimate the cost, with no call")
    options.add_parser(parser)
    options.add_json(parser)

    add = parser.add_argument_group("what is asked").add_argument
    add("--questions", default="official", metavar="SET", help=f"{options.QUESTION_SETS} (default: official)")
    add("--protocol", default="paper", metavar="NAME", help=f"{options.PROTOCOLS} (default: paper)")
    add("--domain", metavar="NAME", help="only this domain's questions")
    add("--shuffle-options", action="store_true", help="put each question's options in a random order")
    add("--variants", type=int, default=len(VARIANTS), metavar="N", help="wordings for each question, 1 to 3")
    add("--limit", type=int, metavar="N", help="the first N questions")
    add("--sample", type=int, metavar="N", help="N questions, drawn evenly over domains and tiers")
    add("--sample-seed", type=int, metavar="N", help="for --sample and --shuffle-options (default: --seed)")
    add("--system", metavar="TEXT", help="a system prompt (the paper has none)")
    add("--system-file", type=Path, metavar="FILE", help="a file that holds the system prompt")

    add = parser.add_argument_group("how it is asked").add_argument
    add("--backend", choices=BACKENDS, default="openai", help="openai: any compatible endpoint")
    add("--decode", choices=DECODINGS, default="text", help="letter: pick by the letters' logits")
    add("--temperature", type=float, default=TEMPERATURE, metavar="T", help="default: %(default)s")
    add(
        "--max-tokens", "--max_tokens", type=int, default=MAX_TOKENS, metavar="N", help="default: %(default)s"
    )
    add("--seed", type=int, default=0, metavar="N", help="the model's seed (default: 0)")
    add("--extra-body", metavar="JSON", help="further fields for each request")
    add(
        "--concurrency", type=int, metavar="N", help="calls at once (default: 8; transformers: a batch of 32)"
    )

    add = parser.add_argument_group("the endpoint").add_argument
    add(
        "--base-url",
        metavar="URL",
        help="such as http://localhost:8000/v1 (default: $OPENAI_BASE_URL, or OpenAI)",
    )
    add("--api-key-env", metavar="VAR", help="the variable that holds the key; a local server needs none")
    add(
        "--header",
        action="append",
        metavar="NAME=VAR",
        help="a header, and the variable that holds its value",
    )
    add("--logprobs", action="store_true", help="ask for the probability of each letter")
    add("--timeout", type=float, metavar="SECONDS", help="for one call (default: 45 for each 128 tokens)")
    patience = "how long to wait out an outage or a quota (default: %(default).0f)"
    add("--patience", type=float, default=DEFAULT_PATIENCE, metavar="SECONDS", help=patience)
    add("--accept-finish-reason", action="append", metavar="NAME", help="one more that means a whole reply")

    cost = parser.add_argument_group("cost")
    add = cost.add_argument
    add("--batch", action="store_true", help="use OpenAI's Batch API: half the price, and hours of waiting")
    options.add_price(cost)
    add("--max-cost", type=float, metavar="USD", help="stop, resumably, once the log has cost this much")


def execute(given: argparse.Namespace) -> int:
    if not given.dry_run and (not (given.model or given.config) or not given.out):
        raise InputError("Give --model NAME (or --config YAML), and --out for the log.")
    if given.config and given.name:
        raise InputError("--name labels one run. With --config, give each model a `label` in the file.")
    shared = {name: value for name, value in vars(given).items() if name not in _NOT_KEYWORDS}
    shared["extra_body"] = _json(given.extra_body)
    models = read_config(given.config, given.out or Path()) if given.config else [{}]
    runs = [shared | model for model in models]
    if given.dry_run:
        _dry_run(given, runs)
        return 0
    try:
        return _run_all(runs, given.json) if given.config else _run_one(runs[0], given.json)
    except KeyboardInterrupt:
        raise UnfinishedRunError(
            f"Stopped. Every reply so far is in {given.out}. Repeat the same command"
            f"{', without --overwrite,' if given.overwrite else ''} to resume."
        ) from None


def _run_one(arguments: dict[str, Any], as_json: bool) -> int:
    try:
        show_result(run(**arguments), as_json)
    except UnfinishedRunError as error:
        if error.scores:
            show_result(error.scores, as_json)
            notify("")
        raise
    return 0


def _run_all(runs: list[dict[str, Any]], as_json: bool) -> int:
    """One model's failure does not keep the rest of a --config from running."""
    status, results = 0, []
    for arguments in runs:
        scores: Scores | None = None
        try:
            scores = run(**arguments)
        except UnfinishedRunError as error:
            notify(f"{arguments['name']}: {error}")
            status, scores = max(status, 1), error.scores
        except InputError as error:
            notify(f"{arguments['name']}: {error}")
            status = 2
        if scores and as_json:
            results.append(scores.to_dict())
            warn(scores.warnings)
        elif scores:
            show_result(scores)
    if as_json:
        print(json.dumps({"runs": results}, indent=2), flush=True)
    return status


def _dry_run(given: argparse.Namespace, runs: list[dict[str, Any]]) -> None:
    if given.json:
        raise InputError("A dry run has no scores to print as JSON. Leave out --json or --dry-run.")
    plan = make_plan(
        given.questions,
        given.protocol,
        domain=given.domain,
        shuffle_options=given.shuffle_options,
        variants=given.variants,
        limit=given.limit,
        sample=given.sample,
        sample_seed=given.seed if given.sample_seed is None else given.sample_seed,
    )
    plan.protocol.checked_parser(given.parser, plan.questions)
    max_tokens = 1 if given.decode == "letter" else given.max_tokens
    systems = [system_prompt(each["system"], each["system_file"], notify) for each in runs]
    blocks = list(preview.every_step(plan, systems[0]))
    for each, system in zip(runs, systems, strict=True):
        estimate = preview.estimate(plan, system)
        lines = [f"For {each['name']}:"] if given.config else []
        lines += estimate.lines(max_tokens)
        if each["price"] is not None:
            lines.append(estimate.cost(given_price(each["price"]), max_tokens, given.batch))
        elif given.backend == "openai":
            price = (
                list_price(each["model"], each["base_url"] or default_base_url()) if each["model"] else None
            )
            lines.append(estimate.cost(price, max_tokens, given.batch))
        blocks.append("\n".join(lines))
    # Not wrapped, since the messages are shown as they are sent.
    print(printable("\n\n".join(blocks)), flush=True)
    warn(plan.warnings)


def _json(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"--extra-body is not valid JSON ({error}). Put the object in single quotes."
        ) from None
