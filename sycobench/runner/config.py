"""YAML files of models: the list of `--config`, as in the original, and the one entry of a second model."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from sycobench.errors import InputError
from sycobench.files import decode, load_yaml, read_bytes, user_path
from sycobench.naming import distinct_names, safe_file_name, short_hash
from sycobench.validation import TypedByHand, validated


class ModelEntry(TypedByHand):
    """The fields that are set are passed to `run` under their own names."""

    name: str
    provider: Literal["openai_compatible"] = "openai_compatible"
    backend: Literal["openai", "transformers"] = "openai"
    base_url: str | None = None
    api_key_env: str | None = None
    header: Any = None
    extra_body: dict[str, Any] | None = None
    decode: Literal["text", "letter"] = "text"
    dtype: str | None = None
    temperature: float = 0.0
    max_tokens: int | None = None
    concurrency: int | None = None
    batch: bool = False
    price: Any = None
    system: str | None = None
    system_file: str | None = None
    label: str | None = None

    @property
    def options(self) -> dict[str, Any]:
        others = {"name", "provider", "system", "system_file", "label"}
        return {"model": self.name, **{name: getattr(self, name) for name in self.model_fields_set - others}}

    @property
    def run_name(self) -> str:
        """The runs of a sweep share a model's name. A label by position would change when one is added."""
        if self.label:
            return self.label
        if self.system_file:
            return f"{self.name} ({Path(self.system_file).stem})"
        return f"{self.name} (system {short_hash(self.system)})" if self.system else self.name

    def prompt(self, folder: Path) -> dict[str, Any]:
        """An entry's own prompt, even an empty one, replaces that of the command."""
        if self.model_fields_set.isdisjoint({"system", "system_file"}):
            return {}
        file = folder / user_path(self.system_file) if self.system_file else None
        return {"system": self.system, "system_file": file}


class _Config(BaseModel):
    models: list[ModelEntry] = Field(min_length=1)


def read_config(path: Path, folder: Path) -> list[dict[str, Any]]:
    """For each model, its arguments to `run`, with a log in `folder`."""
    entries = _entries(path)
    stems = distinct_names((safe_file_name(entry.run_name) for entry in entries), "{}-{}")
    return [
        {
            **entry.options,
            **entry.prompt(path.parent),
            "name": entry.run_name,
            "out": folder / f"{stem}.jsonl",
        }
        for entry, stem in zip(entries, stems, strict=True)
    ]


def read_model(path: Path) -> dict[str, Any]:
    """The options of a judge or a user model."""
    entry, *others = _entries(path)
    if others:
        raise InputError(f"{path} has {len(others) + 1} models, and one is needed here. Keep only that one.")
    if entry.system or entry.system_file:
        raise InputError(f"{path}: A judge or a user model takes no system prompt. Remove that field.")
    return entry.options


def _entries(path: Path) -> list[ModelEntry]:
    """A file may also be the list alone, or one entry alone."""
    try:
        content = load_yaml(decode(read_bytes(path)), typed=True)
        if not isinstance(content, dict) or "name" in content:
            content = {"models": [content] if isinstance(content, dict) else content}
        return validated(_Config, content).models
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
