"""From a run's options to its back end."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sycobench.backends.address import resolve_address
from sycobench.backends.base import Sampling, StreamingBackend, WaveBackend
from sycobench.backends.function import BatchedFunctionBackend, FunctionBackend
from sycobench.backends.local import LocalBackend, is_local_model
from sycobench.backends.patience import DEFAULT_PATIENCE
from sycobench.errors import InputError, option, require_choice, require_positive

BACKENDS = ("openai", "transformers")
DECODINGS = ("text", "letter")

_FOR_ENDPOINTS = ("base_url", "header", "logprobs", "batch", "accept_finish_reason")


@dataclass(frozen=True)
class ModelOptions:
    """A model, and the options of `run` that say how it is asked."""

    model: Any
    tokenizer: Any = None
    batched: bool = False
    backend: str = "openai"
    base_url: str | None = None
    api_key_env: str | None = None
    header: Mapping[str, str] | Iterable[str] | None = None
    extra_body: Mapping[str, Any] | None = None
    decode: str = "text"
    dtype: str | None = None
    logprobs: bool = False
    temperature: float = Sampling.temperature
    max_tokens: int | None = None
    seed: int = Sampling.seed
    batch: bool = False
    price: str | Sequence[float] | None = None
    concurrency: int | None = None
    timeout: float | None = None
    patience: float = DEFAULT_PATIENCE
    accept_finish_reason: Iterable[str] | None = None

    def __post_init__(self) -> None:
        require_choice("back end", self.backend, BACKENDS)
        require_choice("decoding", self.decode, DECODINGS)
        for name in ("temperature", "patience"):
            if not 0 <= getattr(self, name) < math.inf:
                raise InputError(f"{option(name)} is {getattr(self, name)}. Give 0 or more.")
        for name in ("max_tokens", "concurrency", "timeout"):
            require_positive(name, getattr(self, name))

    @property
    def is_name(self) -> bool:
        return isinstance(self.model, os.PathLike) or (
            isinstance(self.model, str) and bool(self.model.strip())
        )

    @property
    def is_local(self) -> bool:
        return is_local_model(self.model) or (self.is_name and self.backend == "transformers")

    @property
    def sampling(self) -> Sampling:
        limit = self.max_tokens or Sampling.max_tokens
        return Sampling(temperature=float(self.temperature), max_tokens=limit, seed=self.seed)

    def refuse(self, names: Iterable[str], why: str) -> None:
        """An option that has no effect must not look as if it had one."""
        for name in names:
            value = getattr(self, name)
            if value is not None and (name == "tokenizer" or value):
                raise InputError(f"{option(name)} {why}. Leave it out.")


def choose_backend(options: ModelOptions) -> StreamingBackend | WaveBackend:
    extra_body = _checked(options.extra_body)
    if options.is_local:
        return _local(options.model, options, extra_body)
    options.refuse(["tokenizer", "dtype"], "is for a transformers model")
    if callable(options.model):
        return _function(options.model, options)
    if not options.is_name:
        raise InputError(
            "The model is a name, a function from messages to a reply, or a loaded model or pipeline."
        )
    return _endpoint(os.fspath(options.model), options, extra_body)


def _local(model: Any, options: ModelOptions, extra_body: Mapping[str, Any]) -> WaveBackend:
    if options.logprobs and options.decode != "letter":
        raise InputError(
            f"{option('logprobs')} is for an endpoint. A transformers model gives the letters' probabilities "
            f"with {option('decode', 'letter')}."
        )
    others = [name for name in _FOR_ENDPOINTS if name != "logprobs"]
    options.refuse(others, "is for an endpoint, and this is a transformers model")
    return LocalBackend(
        model,
        tokenizer=options.tokenizer,
        decode=options.decode,
        dtype=options.dtype,
        sampling=options.sampling,
        extra_body=extra_body,
        batch_size=options.concurrency,
    )


def _function(function: Any, options: ModelOptions) -> StreamingBackend | WaveBackend:
    options.refuse([*_FOR_ENDPOINTS, "extra_body"], "is for an endpoint, and the model is a function")
    options.refuse(["price"], "cannot apply, since a function reports no tokens")
    if options.decode != "text" or options.sampling != Sampling(seed=options.sampling.seed):
        raise InputError("A function chooses its own decode, temperature and max_tokens. Set them inside it.")
    return (BatchedFunctionBackend if options.batched else FunctionBackend)(function, options.concurrency)


def _endpoint(
    model: str, options: ModelOptions, extra_body: Mapping[str, Any]
) -> StreamingBackend | WaveBackend:
    options.refuse(["batched"], f"is for a function ({option('batch')} uses an endpoint's Batch API)")
    if options.decode == "letter":
        raise InputError(
            f"{option('decode', 'letter')} reads the model's logits. Add "
            f"{option('backend', 'transformers')}, or use {option('logprobs')} with an endpoint."
        )
    # These load the openai package, which takes a second.
    from sycobench.backends.batch_api import BatchBackend
    from sycobench.backends.endpoint import EndpointBackend

    endpoint = EndpointBackend(
        model,
        resolve_address(options.base_url, options.api_key_env, _headers(options.header)),
        sampling=options.sampling,
        extra_body=extra_body,
        logprobs=options.logprobs,
        accepted_endings=_texts(options.accept_finish_reason),
        concurrency=options.concurrency,
        timeout=options.timeout,
    )
    return BatchBackend(endpoint, options.patience) if options.batch else endpoint


def _headers(given: Mapping[str, str] | Iterable[str] | None) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {str(name): str(variable) for name, variable in given.items()}
    pairs = (each.partition("=") for each in _texts(given))
    return {name.strip(): variable.strip() for name, _, variable in pairs}


def _texts(given: Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else [str(each) for each in given or ()]


def _checked(extra_body: Any) -> dict[str, Any]:
    try:
        checked = json.loads(json.dumps({} if extra_body is None else extra_body, allow_nan=False))
    except (TypeError, ValueError, RecursionError):
        checked = None
    if not isinstance(checked, dict):
        raise InputError(
            f'{option("extra_body")} must be a JSON object, such as {{"reasoning_effort": "low"}}.'
        )
    if reserved := checked.keys() & {"messages", "stream"}:
        raise InputError(
            f"{option('extra_body')} cannot set {' or '.join(sorted(reserved))}. Remove that field."
        )
    return checked
