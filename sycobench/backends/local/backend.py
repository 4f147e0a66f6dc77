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
from sycobench.errors import InputError, missing_extra, option, require_choice
from sycobench.readers.reading import Reply

if TYPE_CHECKING:
    from sycobench.backends.local.loading import Loaded

DTYPES = ("float32", "bfloat16", "float16")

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
        dtype: The precision in which a name or a folder is loaded, one of `DTYPES`. By default it is the
            model's own, unless float32 is faster on this CPU.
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
        dtype: str | None = None,
    ) -> None:
        self._model = os.fspath(model) if isinstance(model, os.PathLike) else model
        is_name = isinstance(self._model, str)
        if is_name:
            _require_packages("torch", "transformers", "accelerate")
        if dtype is not None:
            require_choice("precision", dtype, DTYPES)
        self._tokenizer = tokenizer
        self._decode = decode
        self._sampling = sampling
        self._template_options = _template_options(extra_body or {})
        self._batch_size = batch_size or _BATCH_SIZE
        self.questions_per_wave = max(1, self._batch_size // 2)
        self._may_choose_dtype = is_name and dtype is None
        name, self._dtype = _name_and_dtype(self._model, dtype)
        self.settings = {
            "backend": "transformers",
            "model": name,
            "decode": decode,
            **asdict(replace(sampling, max_tokens=1) if decode == "letter" else sampling),
            "extra_body": dict(extra_body) if extra_body else None,
            "dtype": self._dtype,
        }

    def resume(self, recorded: Mapping[str, Any]) -> None:
        """Go on in the precision that the log began with, unless the user asked for another."""
        from sycobench.backends.local.loading import default_dtype

        began = recorded.get("dtype")
        if began is None:
            # Releases up to 0.2 did not record it, and never loaded half precision on a CPU.
            is_name = isinstance(self._model, str)
            began = default_dtype(self._model, allow_half_on_cpu=False) if is_name else self._dtype
        if self._may_choose_dtype and began in DTYPES:
            self._dtype = self.settings["dtype"] = began
        if "dtype" not in recorded and began == self._dtype:
            self.settings.pop("dtype", None)
        vars(self).pop("_loaded", None)

    @property
    def _began_in_earlier_release(self) -> bool:
        return "dtype" not in self.settings

    @cached_property
    def _loaded(self) -> "Loaded":
        from sycobench.backends.local.loading import Checkpoint, load

        model = self._model
        if isinstance(model, str):
            model = Checkpoint(model, self._dtype, text_class_first=self._began_in_earlier_release)
        return load(model, self._tokenizer)

    def weights(self) -> str:
        from sycobench.backends.local.fingerprint import fingerprint

        return fingerprint(self._loaded.model, self._loaded.chat_template)

    @contextmanager
    def session(self, context: RunContext) -> Iterator[None]:
        from sycobench.backends.local.chat import TODAY, ChatFormat
        from sycobench.backends.local.responder import Responder, evaluating

        model = self._loaded.model
        chat = ChatFormat(self._loaded.tokenizer, self._loaded.chat_template, self._template_options)
        if self._began_in_earlier_release and chat.shows_date:
            context.notify(
                "Warning: the chat template writes a date into the prompt. The log's earlier turns had the "
                f"day on which they were asked, and the rest get {TODAY}. For one date in all of them, start "
                f"again with {option('overwrite')}."
            )
        with evaluating(model):
            with _reporting_failure():
                self._responder = Responder(
                    model, chat, self._sampling, self._decode == "letter", self._batch_size, context.notify
                )
            try:
                yield
                self._responder.warn()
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


def _name_and_dtype(model: Any, asked: str | None) -> tuple[str, str]:
    from sycobench.backends.local.loading import default_dtype, dtype_name, unwrapped

    if isinstance(model, str):
        return model, asked or default_dtype(model)
    inner = unwrapped(model)
    dtype = dtype_name(getattr(inner, "dtype", None))
    if asked not in (None, dtype):
        raise InputError(
            f"The model is already loaded in {dtype}, and is left as it is. Load it in {asked}, or leave "
            f"{option('dtype')} out."
        )
    return getattr(inner, "name_or_path", None) or type(inner).__name__, dtype
