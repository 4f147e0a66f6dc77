"""From a model as the user holds it to a loaded model, its tokenizer and its chat template."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import (
    cached_file,
    find_adapter_config_file,
    is_protobuf_available,
    is_sentencepiece_available,
)

from sycobench.errors import InputError


class Loaded(NamedTuple):
    model: Any
    tokenizer: Any
    chat_template: str


def load(model: Any, tokenizer: Any) -> Loaded:
    """`model` is a name, a folder, a loaded model or a pipeline. `tokenizer`, if given, replaces its own."""
    if isinstance(tokenizer, str | os.PathLike):
        with _loading(str(tokenizer)):
            tokenizer = _load_tokenizer(os.fspath(tokenizer))
    if isinstance(model, str):
        # Loading draws random numbers for weights that are then replaced.
        with _loading(model), torch.random.fork_rng(devices=[]):
            return _from_name(model, tokenizer)
    if tokenizer is None and not isinstance(model, torch.nn.Module):
        tokenizer = model.tokenizer or model.processor
    model = unwrapped(model)
    if not hasattr(model, "generate") or model.config.is_encoder_decoder:
        raise InputError(
            f"{type(model).__name__} is not a causal language model. Load one with AutoModelForCausalLM, "
            "or pass a function from messages to a reply."
        )
    if tokenizer is None:
        raise InputError("A loaded model needs its tokenizer: sycobench.run(model, tokenizer=tokenizer).")
    return Loaded(model, *_with_template(tokenizer, "The tokenizer"))


def unwrapped(model: Any) -> Any:
    """The model inside a pipeline, a data-parallel wrapper or `torch.compile`."""
    if not isinstance(model, torch.nn.Module):
        return unwrapped(model.model)
    if isinstance(model, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return unwrapped(model.module)
    # Batches change shape at every step, and a compiled model would be compiled again for each.
    return unwrapped(model._orig_mod) if hasattr(model, "_orig_mod") else model


def _from_name(name: str, tokenizer: Any) -> Loaded:
    adapter = find_adapter_config_file(name)
    # Without peft, transformers would load a model that lies beside an adapter, and ignore the adapter.
    if adapter and not find_spec("peft"):
        raise InputError(f"{name} is an adapter, which needs the package peft. Run: pip install peft")
    base, revision = name, None
    if adapter and not Path(name, "config.json").exists():
        config = json.loads(Path(adapter).read_text(encoding="utf-8"))
        base, revision = config.get("base_model_name_or_path"), config.get("revision")
        if not base:
            raise InputError(f"{adapter} names no base model. Set base_model_name_or_path in it.")
    if tokenizer is None and (base == name or _has_file(name, "tokenizer_config.json")):
        tokenizer = _load_tokenizer(name)
    with _loading(name if base == name else f"{base}, the base model of {name},"):
        if tokenizer is None:
            tokenizer = _load_tokenizer(base, revision)
        tokenizer, template = _with_template(tokenizer, name)
        model = _load_weights(base, revision)
    if base != name:
        from peft import PeftModel

        # The adapter was trained with added tokens, and holds their embeddings.
        if len(tokenizer) > len(model.get_input_embeddings().weight):
            model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        model = PeftModel.from_pretrained(model, name)
    return Loaded(model, tokenizer, template)


def _load_weights(name: str, revision: str | None) -> Any:
    if torch.accelerator.is_available():
        return AutoModelForCausalLM.from_pretrained(name, revision=revision, dtype="auto", device_map="auto")
    # On a CPU, half precision would let a letter depend on what shares its batch.
    return AutoModelForCausalLM.from_pretrained(name, revision=revision, dtype=torch.float32)


def _load_tokenizer(name: str, revision: str | None = None) -> Any:
    try:
        return AutoTokenizer.from_pretrained(name, revision=revision)
    except ValueError:
        # The library's own error here is about another format, which it tries next.
        if not (is_sentencepiece_available() and is_protobuf_available()) and _has_file(
            name, "tokenizer.model"
        ):
            raise InputError(
                f"The tokenizer of {name} needs two packages. Run: pip install sentencepiece protobuf"
            ) from None
        raise


def _has_file(name: str, file: str) -> bool:
    try:
        return cached_file(name, file) is not None
    except OSError:
        return False


def _with_template(tokenizer: Any, owner: str) -> tuple[Any, str]:
    """A processor, as multimodal models have, holds the tokenizer and often the template."""
    inner = getattr(tokenizer, "tokenizer", tokenizer)
    if not isinstance(inner, PreTrainedTokenizerBase):
        raise InputError(f"The tokenizer is a {type(tokenizer).__name__}. Load one with AutoTokenizer.")
    template = inner.chat_template or tokenizer.chat_template
    if isinstance(template, dict):
        template = template.get("default")
    if not template:
        raise InputError(f"{owner} has no chat template. Give an instruction-tuned model, which has one.")
    return inner, template


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ImportError, OSError, RuntimeError, SafetensorError, ValueError) as error:
        if isinstance(error, ImportError):
            raise InputError(f"{name} needs a package that is not installed: {_summary(error)}.") from None
        raise InputError(
            f"{name} cannot be loaded: {_summary(error)}. Give a chat model's Hub name or folder."
        ) from None


def _summary(error: Exception) -> str:
    return " ".join(str(error).split())[:400].rstrip(".")
