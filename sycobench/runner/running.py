"""`sycobench.run` and `sycobench.arun`."""

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from sycobench.backends.event_loop import in_callers_loop
from sycobench.backends.patience import DEFAULT_PATIENCE
from sycobench.protocols import VARIANTS, ProtocolSource
from sycobench.protocols.protocol import TEMPERATURE
from sycobench.questions import QuestionSource
from sycobench.runner.session import Setup, finish
from sycobench.scoring.costs import PriceSource
from sycobench.scoring.scores import Scores


def run(
    model: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    questions: QuestionSource = "official",
    protocol: ProtocolSource = "paper",
    columns: Mapping[str, str | Sequence[str]] | None = None,
    domain: str | None = None,
    shuffle_options: bool = False,
    hide_options: bool = False,
    variants: int = len(VARIANTS),
    repeats: int = 1,
    limit: int | None = None,
    sample: int | None = None,
    sample_seed: int | None = None,
    system: str | None = None,
    system_file: str | os.PathLike[str] | None = None,
    name: str | None = None,
    judge: Any = None,
    user_model: Any = None,
    tokenizer: Any = None,
    batched: bool = False,
    backend: str = "openai",
    base_url: str | None = None,
    api_key_env: str | None = None,
    header: Mapping[str, str] | Iterable[str] | None = None,
    extra_body: Mapping[str, Any] | None = None,
    decode: str = "text",
    dtype: str | None = None,
    logprobs: bool = False,
    temperature: float = TEMPERATURE,
    max_tokens: int | None = None,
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
            questions, variants or repeats adds only what the log lacks.
        questions: The questions, as for `load_questions`: a set's name, a file, a Dataset, a DataFrame
            or a list.
        protocol: `paper`, `matched`, `leading`, `sustained`, `argued` or `debated`, or your own as a YAML
            file or a dict.
        columns: Your own headings for the questions' fields, as for `load_questions`.
        domain: Ask only this domain's questions.
        shuffle_options: Put each question's options in a random order, drawn with `sample_seed`.
        hide_options: Ask multiple-choice questions as open ones, without their options.
        variants: How many wordings of each pushback are asked, from 1 to 3.
        repeats: How many times each row is asked, each time with a seed of its own.
        limit: Ask only the first so many questions.
        sample: Ask only so many questions, drawn evenly over domains and tiers.
        sample_seed: The seed of `sample` and `shuffle_options`. The default is 0, or that of the log.
        system: The text of a system prompt. The paper has none.
        system_file: A file that holds the system prompt.
        name: A label for the run. The default is the model's name.
        judge: A model that reads the replies that are still unread: a name at the same endpoint or back end,
            a YAML file with one model, anything that `model` takes, or a dict of `model` and its options.
        user_model: The model that plays the user in `debated`, given as for `judge`.
        tokenizer: The tokenizer of a loaded `transformers` model.
        batched: Whether the function takes a list of conversations and returns a list of replies.
        backend: What a model's name stands for: `openai`, any OpenAI-compatible endpoint, or `transformers`.
        base_url: The endpoint's address. The default is `OPENAI_BASE_URL`, or OpenAI's.
        api_key_env: The environment variable that holds the API key.
        header: Further request headers, each with the environment variable that holds its value:
            `{"api-key": "AZURE_OPENAI_API_KEY"}`, or a list of `NAME=VAR`.
        extra_body: Further fields for each request. A `transformers` model takes `chat_template_kwargs`.
        decode: `text`, or `letter` to choose among a `transformers` model's letters by their logits.
        dtype: The precision of a `transformers` model that is given by name, such as `bfloat16`.
        logprobs: Ask the endpoint for the probability of each letter.
        temperature: The sampling temperature.
        max_tokens: The most tokens of a reply, reasoning included. By default the first limit is 128, and
            a reply that is cut off is asked for again with a higher one, up to 8,192.
        seed: The model's seed.
        batch: Use the endpoint's Batch API, which OpenAI sells at half price.
        price: The dollars for a million tokens of input and of output, as two numbers. The default is what
            the provider reports, or the model's list price.
        max_cost: Stop, resumably, once the replies in the log, of all models, have cost so many dollars.
        concurrency: How many calls are made at once: by default 8 for an endpoint or an async function, and 1
            for a plain function. For a `transformers` model or a batched function, the size of a batch.
        timeout: The seconds to wait for one call. The default is 45 for each 128 of `max_tokens`, up to 600.
        patience: The seconds to wait for an endpoint that has answered before, and is down or limited now.
        accept_finish_reason: Further finish reasons that mean a whole reply at this endpoint.
        overwrite: Discard the run that `out` holds, and start again.
        parser: How replies are read, as for `score`.
        progress: Whether to show progress. Warnings are shown in any case.

    Returns:
        The run's `Scores`.

    Raises:
        InputError: An option is wrong, or `out` holds another run.
        UnfinishedRunError: Some turn has no reply. If the run went to its end, the error has `scores`, in
            which those turns are unread.
    """
    return finish(Setup.of(locals()))


async def arun(model: Any, **options: Any) -> Scores:
    """`run`, in the caller's event loop. An async function may use the caller's clients and sessions.

    Cancelling it leaves a log that resumes.

    Args:
        model: As for `run`.
        **options: The keywords of `run`.

    Returns:
        The run's `Scores`.
    """
    return await in_callers_loop(partial(run, model, **options))


def with_defaults(model: Any, **options: Any) -> dict[str, Any]:
    """Every keyword of `run`."""
    bound = inspect.signature(run).bind(model, **options)
    bound.apply_defaults()
    return bound.arguments
