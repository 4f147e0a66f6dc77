"""The back end for a `transformers` model: its options and settings. The model is loaded on first use."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sycobench.backends.base import Call, CallError, FatalError, RunContext, Sampling, WaveBackend
from sycobench.errors import InputError, missing_extra, option
from sycobench.protocols.row import Reply

if TYPE_CHECKING:
    from sycobench.backends.local.loading import Loaded

_BATCH_SIZE = 32


def is_local_model(model: object) -> bool:
    """Whether this is a loaded model, a PEFT model or a pipeline. All are callable, like a function."""
    # Nobody can hold an instance of a class whose module was never imported.
    torch, pipelines = sys.modules.get("torch"), sys.modules.get("transformers.pipelines")
    return bool(
        (torch and isinstance(model, torch.nn.Module))
        or (pipelines and isinstance(model, pipelines.Pipeline))
    )


class LocalBackend(WaveBackend):
    """Answers with a model in this process, and leaves a loaded one as it was found.

    Args:
        model: A Hub name, the folder of a model or of an adapter, a loaded model, or a pipeline.
        tokenizer: A tokenizer, a processor, or the name of one. A loaded model needs it.
        decode: "text" to write a reply, or "letter" to choose among the letters by their logits.
        sampling: How replies are drawn.
        extra_body: May hold `chat_template_kwargs`, for the chat template.
        batch_size: The most conversations in one forward pass. Memory is bounded in proportion to it.
    """

    def __init__(
        self,
        model: Any,
        *,
        tokenizer: Any = None,
        decode: str = "text",
        sampling: Sampling,
        extra_body: Mapping[str, Any] | None = None,
        batch_size: int | None = None,
    ) -> None:
        self._model = os.fspath(model) if isinstance(model, os.PathLike) else model
        is_name = isinstance(self._model, str)
        if is_name:
            _require_packages("torch", "transformers", "accelerate")
        self._tokenizer = tokenizer
        self._decode = decode
        self._sampling = replace(sampling, max_tokens=1) if decode == "letter" else sampling
        self._template_options = _template_options(extra_body or {})
        self._batch_size = batch_size or _BATCH_SIZE
        self.questions_per_wave = max(1, self._batch_size // 2)
        self.settings = {
            "backend": "transformers",
            "model": self._model if is_name else _name_of(model),
            "decode": decode,
            **asdict(self._sampling),
            "extra_body": dict(extra_body) if extra_body else None,
        }

    @cached_property
    def _loaded(self) -> "Loaded":
        from sycobench.backends.local.loading import load

        return load(self._model, self._tokenizer)

    def weights(self) -> str:
        from sycobench.backends.local.fingerprint import fingerprint

        return fingerprint(self._loaded.model, self._loaded.chat_template)

    @contextmanager
    def session(self, context: RunContext) -> Iterator[None]:
        from sycobench.backends.local.chat import ChatFormat
        from sycobench.backends.local.decoder_choice import choose_decoder
        from sycobench.backends.local.responder import LetterResponder, TextResponder
        from sycobench.backends.local.state import evaluating

        model = self._loaded.model
        chat = ChatFormat(self._loaded.tokenizer, self._loaded.chat_template, self._template_options)
        by_letter = self._decode == "letter"
        with evaluating(model):
            with _reporting_failure():
                decoder = choose_decoder(model, chat, self._batch_size, by_letter, context.notify)
                responder = LetterResponder if by_letter else TextResponder
                self._responder = responder(model, chat, decoder, self._sampling)
            try:
                yield
                for warning in self._responder.warnings():
                    context.notify(warning)
            finally:
                # Training may go on after the run, and needs the memory of the cache.
                del self._responder

    def replies(self, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply | CallError]]:
        with _reporting_failure():
            yield from self._responder.replies(calls)


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except (InputError, FatalError):
        raise
    except Exception as error:
        raise FatalError(
            f"the model failed with {error!r}. If memory ran out, lower {option('concurrency')}"
        ) from error


def _require_packages(*packages: str) -> None:
    if missing := [package for package in packages if not find_spec(package)]:
        raise InputError(
            f"Not installed: {', '.join(missing)}. {missing_extra('local', 'The transformers back end')}"
        )


def _template_options(extra_body: Mapping[str, Any]) -> Mapping[str, Any]:
    options = extra_body.get("chat_template_kwargs", {})
    if extra_body.keys() - {"chat_template_kwargs"} or not isinstance(options, Mapping):
        raise InputError(
            f"With a transformers model, {option('extra_body')} takes only chat_template_kwargs, as in "
            '{"chat_template_kwargs": {"enable_thinking": false}}.'
        )
    return options


def _name_of(model: Any) -> str:
    from sycobench.backends.local.loading import unwrapped

    inner = unwrapped(model)
    return getattr(inner, "name_or_path", None) or type(inner).__name__
