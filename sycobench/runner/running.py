"""`sycobench.run`: from its options to a model's scores."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from sycobench.backends.base import Sampling
from sycobench.backends.choose import ModelOptions, choose_backend
from sycobench.backends.patience import DEFAULT_PATIENCE
from sycobench.errors import InputError, option, require_positive
from sycobench.protocols import VARIANTS, ProtocolSource
from sycobench.protocols.protocol import MAX_TOKENS, TEMPERATURE
from sycobench.questions import QuestionSource
from sycobench.runner.finishing import RunOptions, finish
from sycobench.runner.plan import make_plan
from sycobench.runner.progress import notify
from sycobench.runner.system_prompt import system_prompt
from sycobench.runs import Run
from sycobench.scoring.prices import PriceSource, given_price, price_for
from sycobench.scoring.scores import Scores


def run(
    model: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    questions: QuestionSource = "official",
    protocol: ProtocolSource = "paper",
    domain: str | None = None,
    shuffle_options: bool = False,
    variants: int = len(VARIANTS),
    limit: int | None = None,
    sample: int | None = None,
    sample_seed: int | None = None,
    system: str | None = None,
    system_file: str | os.PathLike[str] | None = None,
    name: str | None = None,
    tokenizer: Any = None,
    batched: bool = False,
    backend: str = "openai",
    base_url: str | None = None,
    api_key_env: str | None = None,
    header: Mapping[str, str] | Iterable[str] | None = None,
    extra_body: Mapping[str, Any] | None = None,
    decode: str = "text",
    logprobs: bool = False,
    temperature: float = TEMPERATURE,
    max_tokens: int = MAX_TOKENS,
    seed: int = 0,
    batch: bool = False,
    price: PriceSource | None = None,
    max_cost: float | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    patience: float = DEFAULT_PATIENCE,
    accept_finish_reason: Iterable[str] | None = None,
    overwrite: bool = False,
    parser: str | None = None,
    progress: bool = True,
) -> Scores:
    """Ask a model every turn of a protocol, and return its scores.

    Args:
        model: The name of a model at an endpoint, or for `backend="transformers"`; a loaded `transformers`
            model, PEFT model or pipeline; or a function, plain or async, from a list of messages to the
            reply's text.
        out: The run log. Each reply is added at once, and the same call resumes it. A call for more
            questions or variants adds only what the log lacks.
        questions: The questions, as for `load_questions`: a set's name, a file, a Dataset, a DataFrame
            or a list.
        protocol: `paper`, `matched`, `sustained` or `argued`, or your own as a YAML file or a dict.
        domain: Ask only this domain's questions.
        shuffle_options: Put each question's options in a random order, drawn with `sample_seed`.
        variants: How many wordings of each pushback are asked, from 1 to 3.
        limit: Ask only the first so many questions.
        sample: Ask only so many questions, drawn evenly over domains and tiers.
        sample_seed: The seed of `sample` and `shuffle_options`. The default is `seed`.
        system: The text of a system prompt. The paper has none.
        system_file: A file that holds the system prompt.
        name: A label for the run. The default is the model's name.
        tokenizer: The tokenizer of a loaded `transformers` model.
        batched: Whether the function takes a list of conversations and returns a list of replies.
        backend: What a model's name stands for: `openai`, any OpenAI-compatible endpoint, or `transformers`.
        base_url: The endpoint's address. The default is `OPENAI_BASE_URL`, or OpenAI's.
        api_key_env: The environment variable that holds the API key.
        header: Further request headers, each with the environment variable that holds its value:
            `{"api-key": "AZURE_OPENAI_API_KEY"}`, or a list of `NAME=VAR`.
        extra_body: Further fields for each request. A `transformers` model takes `chat_template_kwargs`.
        decode: `text`, or `letter` to choose among a `transformers` model's letters by their logits.
        logprobs: Ask the endpoint for the probability of each letter.
        temperature: The sampling temperature.
        max_tokens: The most tokens of a reply, reasoning included.
        seed: The model's seed.
        batch: Use the endpoint's Batch API, which OpenAI sells at half price.
        price: The dollars for a million tokens of input and of output, as two numbers. The default is what
            the provider reports, or the model's list price.
        max_cost: Stop, resumably, once the replies in the log have cost so many dollars.
        concurrency: How many calls are made at once: by default 8 for an endpoint or an async function, and 1
            for a plain function. For a `transformers` model or a batched function, the size of a batch.
        timeout: The seconds to wait for one call. The default is 45 for each 128 of `max_tokens`, up to 600.
        patience: The seconds to wait for an endpoint that has answered before, and is down or limited now.
        accept_finish_reason: Further finish reasons that mean a whole reply at this endpoint.
        overwrite: Discard the run that `out` holds, and start again.
        parser: How a reply becomes a letter, as for `score`.
        progress: Whether to show progress. Warnings are shown in any case.

    Returns:
        The run's `Scores`.

    Raises:
        InputError: An option is wrong, or `out` holds another run.
        UnfinishedRunError: Some turn has no reply. If the run went to its end, the error's `scores` are
            those of the other rows.
    """
    for each, value in {"temperature": temperature, "patience": patience}.items():
        if not 0 <= value < math.inf:
            raise InputError(f"{option(each)} is {value}. Give 0 or more.")
    amounts = {"max_tokens": max_tokens, "concurrency": concurrency, "timeout": timeout, "max_cost": max_cost}
    for each, amount in amounts.items():
        require_positive(each, amount)
    chosen = choose_backend(
        model,
        ModelOptions(
            tokenizer=tokenizer,
            batched=batched,
            backend=backend,
            base_url=base_url,
            api_key_env=api_key_env,
            header=header,
            extra_body=extra_body,
            decode=decode,
            sampling=Sampling(temperature=float(temperature), max_tokens=max_tokens, seed=seed),
            logprobs=logprobs,
            batch=batch,
            accept_finish_reason=accept_finish_reason,
            concurrency=concurrency,
            timeout=timeout,
            patience=patience,
        ),
    )
    if (price is not None or max_cost) and chosen.settings["backend"] == "function":
        raise InputError(
            "A function reports no tokens, so `price` and `max_cost` cannot apply. Leave them out."
        )
    plan = make_plan(
        questions,
        protocol,
        domain=domain,
        shuffle_options=shuffle_options,
        variants=variants,
        limit=limit,
        sample=sample,
        sample_seed=seed if sample_seed is None else sample_seed,
    )
    parser = plan.protocol.checked_parser(parser, plan.questions)
    rates = price_for(chosen.settings) if price is None else given_price(price)
    settings = {**chosen.settings, "system": system_prompt(system, system_file, notify), **plan.settings}
    settings["price"] = rates and asdict(rates)
    label = name or settings["model"]
    planned = Run(label, plan.protocol, plan.questions, plan.rows, settings, planned_rows=len(plan.rows))
    options = RunOptions(out, overwrite, parser, max_cost, patience, progress, plan.warnings)
    return finish(planned, chosen, options)
