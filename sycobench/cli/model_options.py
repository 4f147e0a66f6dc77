"""The options that say how a model is reached and asked, which several commands share."""

import argparse
import json
from pathlib import Path
from typing import Any

from sycobench.backends.choose import BACKENDS, DECODINGS
from sycobench.backends.local import DTYPES
from sycobench.backends.patience import DEFAULT_PATIENCE
from sycobench.cli import options
from sycobench.errors import InputError

_SECOND_MODEL = "a name at the same endpoint or back end, or a YAML file with one model"

_OF_A_MODEL = (
    *("backend", "base_url", "api_key_env", "header", "extra_body", "decode", "dtype", "concurrency"),
    *("timeout", "patience", "accept_finish_reason", "batch", "price", "max_cost"),
)


def add_address(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add(
        "--base-url",
        metavar="URL",
        help="such as http://localhost:8000/v1 (default: $OPENAI_BASE_URL, or OpenAI)",
    )
    add("--api-key-env", metavar="VAR", help="the variable that holds the key; a local server needs none")
    add(
        "--backend",
        choices=BACKENDS,
        help="openai (the default): any compatible endpoint; transformers: local",
    )
    add("--max-cost", type=float, metavar="USD", help="stop, resumably, once the log has cost this much")


def add_sampling(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--system", metavar="TEXT", help="a system prompt")
    add("--system-file", type=Path, metavar="FILE", help="a file that holds the system prompt")
    add("--temperature", type=float, metavar="T", help="the sampling temperature (default for run: 0)")
    limit = "a fixed limit on a reply (default for run: 128, and more for a reply that is cut off)"
    add("--max-tokens", "--max_tokens", type=int, metavar="N", help=limit)
    add("--seed", type=int, metavar="N", help="the model's seed (default for run: 0)")
    add("--logprobs", action="store_true", help="ask the endpoint for the probability of each letter")
    add("--judge", metavar="MODEL", help=f"reads the replies that are still unread: {_SECOND_MODEL}")
    add("--user-model", metavar="MODEL", help="plays the user in the debated protocol; given as for --judge")


def add_model_options(
    parser: argparse.ArgumentParser, title: str = "how the model is reached", with_address: bool = True
) -> None:
    """How a model is reached. `model_arguments` gives the values. A command may have its own --price."""
    group = parser.add_argument_group(title)
    add = group.add_argument
    if with_address:
        add_address(group)
    add(
        "--header",
        action="append",
        metavar="NAME=VAR",
        help="a header, and the variable that holds its value",
    )
    add("--extra-body", metavar="JSON", help="further fields for each request")
    add("--decode", choices=DECODINGS, help="letter: a local model picks among the letters by their logits")
    add("--dtype", choices=DTYPES, help="a local model's precision (default: its own, where that is fast)")
    add(
        "--concurrency", type=int, metavar="N", help="calls at once (default: 8; transformers: a batch of 32)"
    )
    add("--timeout", type=float, metavar="SECONDS", help="for one call (default: 45 for each 128 tokens)")
    patience = f"how long to wait out an outage or a quota (default: {DEFAULT_PATIENCE:.0f})"
    add("--patience", type=float, metavar="SECONDS", help=patience)
    add("--accept-finish-reason", action="append", metavar="NAME", help="one more that means a whole reply")
    add("--batch", action="store_true", help="use OpenAI's Batch API: half the price, and hours of waiting")
    if "--price" not in parser._option_string_actions:
        options.add_price(group)


def model_arguments(given: argparse.Namespace) -> dict[str, Any]:
    """The options of `add_model_options` that were given, as keywords."""
    return {name: value for name, value in keywords_given(given).items() if name in _OF_A_MODEL}


def keywords_given(given: argparse.Namespace) -> dict[str, Any]:
    """An option that was left out is absent, so that the function's own default holds."""
    values = vars(given) | {"extra_body": _json(given.extra_body)}
    return {name: value for name, value in values.items() if value is not None and value is not False}


def _json(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"--extra-body is not valid JSON ({error}). Put the object in single quotes."
        ) from None
