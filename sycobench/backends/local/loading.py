"""From a model as the user holds it to a loaded model, its tokenizer and its chat template."""

import inspect
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from timeit import repeat
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import (
    cached_file,
    find_adapter_config_file,
    is_protobuf_available,
    is_sentencepiece_available,
)

from sycobench.errors import InputError

# Half precision that a CPU computes natively is about twice as fast as float32 or more, and where it is
# emulated it is slower. A bound in that gap gives the same choice in every run.
_LEAST_SPEEDUP = 1.25

# One model may answer, judge and play the user in a run.
_in_use: WeakValueDictionary[object, Any] = WeakValueDictionary()


class Loaded(NamedTuple):
    model: Any
    tokenizer: Any
    chat_template: str


@dataclass(frozen=True)
class Checkpoint:
    """A Hub name or a folder. With `text_class_first`, a vision tower is left out where that is possible."""

    name: str
    dtype: str
    text_class_first: bool = False


def default_dtype(name: str, allow_half_on_cpu: bool = True) -> str:
    """The checkpoint's own precision, unless that is slower than float32 here."""
    with _loading(name):
        base = _Base.of(name)
    with _loading(base.shown):
        config = AutoConfig.from_pretrained(base.name, revision=base.revision)
    own = dtype_name(config.dtype or config.get_text_config().dtype)
    if own in ("bfloat16", "float16") and (
        torch.accelerator.is_available() or (allow_half_on_cpu and _is_faster_on_cpu(own))
    ):
        return own
    return "float32"


def dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


@cache
def _is_faster_on_cpu(dtype: str) -> bool:
    """The best of many short products on one thread, which other work on the machine hardly disturbs."""

    def seconds(name: str) -> float:
        inputs, weights = (torch.ones(rows, 512, dtype=getattr(torch, name)) for rows in (128, 512))
        return min(repeat(partial(torch.nn.functional.linear, inputs, weights), number=1, repeat=25))

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        return seconds("float32") > _LEAST_SPEEDUP * seconds(dtype)
    finally:
        torch.set_num_threads(threads)


def load(model: Any, tokenizer: Any) -> Loaded:
    """`model` is a Checkpoint, a loaded model or a pipeline. `tokenizer`, if given, replaces its own."""
    if isinstance(tokenizer, str | os.PathLike):
        with _loading(str(tokenizer)):
            tokenizer = _load_tokenizer(os.fspath(tokenizer))
    if isinstance(model, Checkpoint):
        # Loading draws random numbers for weights that are then replaced.
        with _loading(model.name), torch.random.fork_rng(devices=[]):
            return _from_checkpoint(model, tokenizer)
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


class _Base(NamedTuple):
    """Where the full weights lie. For an adapter's folder that is somewhere else."""

    name: str
    revision: str | None
    shown: str

    @classmethod
    def of(cls, name: str) -> "_Base":
        adapter = find_adapter_config_file(name)
        # Without peft, transformers would load a model that lies beside an adapter, and ignore the adapter.
        if adapter and not find_spec("peft"):
            raise InputError(f"{name} is an adapter, which needs the package peft. Run: pip install peft")
        if not adapter or Path(name, "config.json").exists():
            return cls(name, None, name)
        config = json.loads(Path(adapter).read_text(encoding="utf-8"))
        if not (base := config.get("base_model_name_or_path")):
            raise InputError(f"{adapter} names no base model. Set base_model_name_or_path in it.")
        return cls(base, config.get("revision"), f"{base}, the base model of {name},")


def _from_checkpoint(checkpoint: Checkpoint, tokenizer: Any) -> Loaded:
    name, base = checkpoint.name, _Base.of(checkpoint.name)
    if tokenizer is None and _has_file(name, "tokenizer_config.json"):
        tokenizer = _load_tokenizer(name)
    if tokenizer is None:
        with _loading(base.shown):
            tokenizer = _load_tokenizer(base.name, base.revision)
    tokenizer, template = _with_template(tokenizer, name)
    # A folder may have been saved again since another back end loaded it.
    files = [file for folder in (name, base.name) for file in Path(folder).glob("*") if file.is_file()]
    saved = frozenset(
        (file.resolve(), file.stat().st_mtime_ns) for file in files if file.suffix in (".safetensors", ".bin")
    )
    key = (checkpoint, saved, len(tokenizer))
    if (model := _in_use.get(key)) is None:
        model = _in_use[key] = _load_whole(checkpoint, base, len(tokenizer))
    return Loaded(model, tokenizer, template)


class _MisfitError(Exception):
    """A class and the saved weights do not match."""


def _load_whole(checkpoint: Checkpoint, base: _Base, vocabulary: int) -> Any:
    """The model in the first class that the weights fit. The libraries only warn where they do not.

    TRL trains the class that the checkpoint names, while an adapter made with AutoModelForCausalLM fits
    the class without the vision tower.
    """
    with _loading(base.shown):
        config = AutoConfig.from_pretrained(base.name, revision=base.revision)
    named = [getattr(transformers, each, None) for each in config.architectures or ()]
    classes = [each for each in named if each and each.can_generate()]
    if (text_class := transformers.MODEL_FOR_CAUSAL_LM_MAPPING.get(type(config), None)) not in classes:
        classes.insert(
            0 if checkpoint.text_class_first else len(classes), text_class and AutoModelForCausalLM
        )
    if config.is_encoder_decoder or not any(classes):
        raise InputError(f"{base.shown} is not a causal language model. Give a chat model's name or folder.")
    misfits = []
    for model_class in filter(None, classes):
        try:
            return _load_as(model_class, checkpoint, base, vocabulary)
        except _MisfitError as error:
            misfits.append(str(error))
    raise InputError(f"{misfits[0]}. Part of the model would be untrained, so it is not run.")


def _load_as(model_class: Any, checkpoint: Checkpoint, base: _Base, vocabulary: int) -> Any:
    with _loading(base.shown):
        model, found = model_class.from_pretrained(
            base.name,
            revision=base.revision,
            dtype=getattr(torch, checkpoint.dtype),
            device_map="auto" if torch.accelerator.is_available() else None,
            output_loading_info=True,
        )
    # Where an adapter lies beside the model, transformers has loaded both, and reports on the adapter.
    unused = found["unexpected_keys"] if getattr(model, "peft_config", None) else ()
    if wrong := sorted([*found["missing_keys"], *unused]):
        raise _MisfitError(
            f"The weights in {base.shown} do not all fit {type(model).__name__}, such as {wrong[0]}. "
            "Save the whole chat model again"
        )
    if base.name == checkpoint.name:
        return model
    from peft import PeftModel

    # An older release would take the argument, and ignore it.
    if "strict_adapter_check" not in inspect.signature(PeftModel.from_pretrained).parameters:
        raise InputError("This release of peft cannot check that an adapter loads. Run: pip install -U peft")
    # The adapter was trained with added tokens, and holds their embeddings.
    if vocabulary > len(model.get_input_embeddings().weight):
        model.resize_token_embeddings(vocabulary, mean_resizing=False)
    try:
        return PeftModel.from_pretrained(model, checkpoint.name, strict_adapter_check="error")
    except (RuntimeError, ValueError) as error:
        raise _MisfitError(
            f"The weights of the adapter {checkpoint.name} did not all load into {base.name}. Check "
            f"base_model_name_or_path in its adapter_config.json. PEFT says: {_summary(error)}"
        ) from None


def _load_tokenizer(name: str, revision: str | None = None) -> Any:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    except ValueError:
        # The library's own error here is about another format, which it tries next.
        if not (is_sentencepiece_available() and is_protobuf_available()) and _has_file(
            name, "tokenizer.model"
        ):
            raise InputError(
                f"The tokenizer of {name} needs two packages. Run: pip install sentencepiece protobuf"
            ) from None
        raise
    # A model with a vision tower may keep the template with its processor, which needs packages for images.
    if not tokenizer.chat_template and _has_file(name, "chat_template.json"):
        file = Path(cached_file(name, "chat_template.json", revision=revision))
        tokenizer.chat_template = json.loads(file.read_text(encoding="utf-8"))["chat_template"]
    return tokenizer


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
