"""From a run's options to its back end."""

import json
from collections.abc import Mapping
from typing import Any

from sycobench.errors import InputError, require_choice
from sycobench.runner.address import resolve_address
from sycobench.runner.backend import Backend, Sampling
from sycobench.runner.function import FunctionBackend, ModelFunction
from sycobench.runner.local import LocalBackend

BACKENDS = ("openai", "transformers")
DECODINGS = ("text", "letter")


def choose_backend(
    model: str | ModelFunction,
    backend: str,
    decode: str,
    sampling: Sampling,
    base_url: str | None,
    api_key_env: str | None,
    extra_body: Mapping[str, Any] | None,
    concurrency: int | None,
    timeout: float | None,
) -> Backend:
    require_choice("back end", backend, BACKENDS)
    require_choice("decoding", decode, DECODINGS)
    extra_body = _checked(extra_body)
    if callable(model):
        if base_url or extra_body or decode != "text" or sampling != Sampling(seed=sampling.seed):
            raise InputError(
                "A function chooses its own base_url, extra_body, decode, temperature and max_tokens. "
                "Set them inside it."
            )
        return FunctionBackend(model, concurrency)
    if not isinstance(model, str) or not model.strip():
        raise InputError("The model is a name, or a function from messages to a reply.")
    if backend == "transformers":
        if base_url:
            raise InputError(
                "--base-url names an endpoint. Leave it out, or leave out --backend transformers."
            )
        return LocalBackend(model, decode, sampling, extra_body, concurrency)
    if decode == "letter":
        raise InputError("--decode letter reads the model's logits. Add --backend transformers.")
    from sycobench.runner.endpoint import EndpointBackend

    return EndpointBackend(
        model, resolve_address(base_url, api_key_env), sampling, extra_body, concurrency, timeout
    )


def _checked(extra_body: Any) -> dict[str, Any]:
    try:
        checked = json.loads(json.dumps({} if extra_body is None else extra_body, allow_nan=False))
    except (TypeError, ValueError):
        checked = None
    if not isinstance(checked, dict):
        raise InputError('--extra-body must be a JSON object, such as {"reasoning_effort": "low"}.')
    if reserved := checked.keys() & {"messages", "stream"}:
        raise InputError(f"--extra-body cannot set {' or '.join(sorted(reserved))}. Remove that field.")
    return checked
