"""The `--config` file: a YAML list of models, as in the original, with `system` and `label` added."""

from pathlib import Path
from typing import Any

import yaml

from sycobench.errors import InputError, require_choice
from sycobench.files import decode, read_bytes, user_path
from sycobench.naming import distinct_names, safe_file_name, short_hash

_BASICS = ("name", "provider", "base_url", "api_key_env")
# These are passed to `run` under their own names.
_PASSED_ON = ("base_url", "api_key_env", "extra_body", "header", "price")
_NOT_TEXT = ("extra_body", "header", "price")
_FIELDS = ("name", "provider", *_PASSED_ON, "system", "system_file", "label")


def read_config(path: Path, folder: Path) -> list[dict[str, Any]]:
    """For each model, its arguments to `run`, with a log in `folder`."""
    try:
        entries = _entries(decode(read_bytes(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    labels = [_label(entry) for entry in entries]
    stems = distinct_names(map(safe_file_name, labels), "{}-{}")
    return [
        {
            "model": entry["name"],
            "name": label,
            "out": folder / f"{stem}.jsonl",
            **{field: entry[field] for field in _PASSED_ON if field in entry},
            **_system(entry, path.parent),
        }
        for entry, label, stem in zip(entries, labels, stems, strict=True)
    ]


def _label(entry: dict[str, Any]) -> str:
    """The runs of a sweep share a model's name. A label by position would change when an entry is added."""
    if entry.get("label"):
        return str(entry["label"])
    if entry.get("system_file"):
        return f"{entry['name']} ({Path(entry['system_file']).stem})"
    return (
        f"{entry['name']} (system {short_hash(entry['system'])})"
        if entry.get("system")
        else str(entry["name"])
    )


def _system(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    """An entry's own prompt, even an empty one, replaces that of the command."""
    if entry.keys().isdisjoint({"system", "system_file"}):
        return {}
    file = folder / user_path(entry["system_file"]) if entry.get("system_file") else None
    return {"system": entry.get("system"), "system_file": file}


def _entries(text: str) -> list[dict[str, Any]]:
    try:
        config = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # PyYAML's own message quotes the line, which may hold a key.
        where = f" on line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(
            f"It is not valid YAML{where}. Check the indentation, use spaces, and put odd values in quotes."
        ) from None
    models = config.get("models") if isinstance(config, dict) else None
    if not isinstance(models, list) or not models:
        raise InputError(f"It needs a list `models`, each with {', '.join(_BASICS)}.")
    for number, entry in enumerate(models, 1):
        if not isinstance(entry, dict) or "name" not in entry:
            raise InputError(f"Model {number} has no name. Give each model {', '.join(_BASICS)}.")
        for field, value in entry.items():
            require_choice(f"field of model {number},", field, _FIELDS)
            if field not in _NOT_TEXT and not isinstance(value, str) and (field, value) != ("system", None):
                raise InputError(f"The {field} of model {number} must be text. Put it in quotes.")
        require_choice("provider", entry.get("provider", "openai_compatible"), ["openai_compatible"])
    return models
