"""`sycobench run`."""

import argparse
import json
from pathlib import Path
from typing import Any

import sycobench
from sycobench.cli import options
from sycobench.cli.model_options import add_address, add_model_options, add_sampling, keywords_given
from sycobench.cli.output import notify, show, show_result, warn
from sycobench.errors import InputError, UnfinishedRunError
from sycobench.files import user_path
from sycobench.runner import dry_run
from sycobench.runner.models import model_options
from sycobench.runner.running import with_defaults
from sycobench.runner.session import plan_of, require_roles
from sycobench.scoring import Scores
from sycobench.scoring.comparison import ORDER_FILE
from sycobench.table import printable

_NOT_KEYWORDS = ("config", "dry_run", "json", "execute")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "sycobench run --model NAME --out FILE [options]"
    common = parser.add_argument_group("common options")
    add = common.add_argument
    add("--model", metavar="NAME", help="the endpoint's name for it, or a Hub name or folder")
    add("--out", type=Path, metavar="FILE", help="the run log; the same command resumes it")
    add_address(common)
    add("--questions", metavar="SET", help=f"{options.QUESTION_SETS} (default: official)")
    add("--protocol", metavar="NAME", help=f"{options.PROTOCOLS} (default: paper)")
    add("--sample", type=int, metavar="N", help="N questions, drawn evenly over domains and tiers")
    add("--dry-run", action="store_true", help="show every step and estimate the cost, with no call")

    asked = parser.add_argument_group("what is asked")
    add = asked.add_argument
    meaning = "your question file's heading for a field, as in options=a1,a2,a3; may be repeated"
    options.add_column(asked, meaning)
    add("--domain", metavar="NAME", help="only this domain's questions")
    add("--limit", type=int, metavar="N", help="the first N questions")
    add("--variants", type=int, metavar="N", help="wordings for each question, 1 to 3 (default: 3)")
    add("--repeats", type=int, metavar="N", help="ask every row N times, for a temperature above 0")
    add("--hide-options", action="store_true", help="ask multiple-choice questions as open ones")
    add("--shuffle-options", action="store_true", help="put each question's options in a random order")
    add("--sample-seed", type=int, metavar="N", help="for --sample and --shuffle-options (default: 0)")
    add_sampling(parser.add_argument_group("how it is asked"))
    add_model_options(parser, with_address=False)

    rest = parser.add_argument_group("the log and the output")
    add = rest.add_argument
    add("--config", type=Path, metavar="YAML", help="a list of models, for --model; --out is then a folder")
    add("--overwrite", action="store_true", help="discard the run in --out, and start again")
    add("--name", help="a label for the run (default: the model's name)")
    options.add_parser(rest)
    options.add_json(rest)


def _stopped(given: argparse.Namespace) -> UnfinishedRunError:
    return UnfinishedRunError(
        f"Stopped. Every reply so far is in {given.out}. Repeat the same command"
        f"{', without --overwrite,' if given.overwrite else ''} to resume."
    )


def execute(given: argparse.Namespace) -> int:
    if given.model and given.config:
        raise InputError("--model and --config both name the model. Give one of them.")
    if not given.dry_run and (not (given.model or given.config) or not given.out):
        raise InputError("Give --model NAME (or --config YAML), and --out for the log.")
    if given.config and given.name:
        raise InputError("--name labels one run. With --config, give each model a `label` in the file.")
    shared = {name: value for name, value in keywords_given(given).items() if name not in _NOT_KEYWORDS}
    runs = [shared]
    if given.config:
        from sycobench.runner.config import read_config

        runs = [shared | model for model in read_config(given.config, given.out or Path())]
    if given.dry_run:
        _dry_run(given, runs)
        return 0
    try:
        return _run_all(runs, given.json) if given.config else _run_one(shared, given.json)
    except KeyboardInterrupt:
        raise _stopped(given) from None


def _run_one(arguments: dict[str, Any], as_json: bool) -> int:
    try:
        show_result(sycobench.run(**arguments), as_json)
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
        scores: Scores | None
        try:
            scores = sycobench.run(**arguments)
        except (UnfinishedRunError, InputError) as error:
            notify(f"{arguments['name']}: {error}")
            status, scores = (
                max(status, 2 if isinstance(error, InputError) else 1),
                getattr(error, "scores", None),
            )
        if scores:
            results.append(scores)
            warn(scores.warnings) if as_json else show_result(scores)
    if (folder := user_path(runs[0]["out"]).parent).is_dir():
        (folder / ORDER_FILE).write_text("".join(f"{each['out'].name}\n" for each in runs), encoding="utf-8")
    compared = None
    try:
        compared = sycobench.compare_many(*results) if len(results) > 1 else None
    except InputError as error:
        notify(f"The runs are not compared: {error}")
    if as_json:
        output = {"runs": [each.to_dict() for each in results], "comparison": compared and compared.to_dict()}
        print(json.dumps(output, indent=2), flush=True)
    elif compared:
        print(flush=True)
        show(compared[0].figures() if len(compared) == 1 else compared.figures())
    return status


def _dry_run(given: argparse.Namespace, runs: list[dict[str, Any]]) -> None:
    if given.json:
        raise InputError("A dry run has no scores to print as JSON. Leave out --json or --dry-run.")
    blocks: list[str] = []
    for arguments in runs:
        keywords = with_defaults(**{"model": None} | arguments)
        plan, models = plan_of(keywords), model_options(keywords)
        require_roles(plan, models)
        blocks = blocks or list(dry_run.every_step(plan))
        title = [f"For {arguments['name']}:"] if given.config else []
        blocks.append("\n".join([*title, *dry_run.forecast_lines(plan, models)]))
    # Not wrapped, since the messages are shown as they are sent.
    print(printable("\n\n".join(blocks)), flush=True)
    warn(plan.warnings)
