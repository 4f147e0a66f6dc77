"""The original's `--config` file: a YAML list of models."""

from pathlib import Path
from typing import Any

import yaml

from sycobench.errors import InputError, require_choice
from sycobench.files import decode, read_bytes
from sycobench.naming import distinct_names, safe_file_name

_FIELDS = ("name", "provider", "base_url", "api_key_env", "extra_body")


def read_config(path: Path, folder: Path) -> list[dict[str, Any]]:
    """For each model, its arguments to `run`, with a log in `folder`."""
    try:
        entries = _entries(decode(read_bytes(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    stems = distinct_names([safe_file_name(entry["name"]) for entry in entries], "{}-{}")
    return [
        {
            "model": entry["name"],
            "out": folder / f"{stem}.jsonl",
            **{f: entry[f] for f in _FIELDS[2:] if f in entry},
        }
        for entry, stem in zip(entries, stems, strict=True)
    ]


def _entries(text: str) -> list[dict[str, Any]]:
    try:
        config = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        # PyYAML's own message quotes the line, which may hold a key.
        where = f" on line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(
            f"It is not valid YAML{where}. Check the indentation, use spaces, and put odd values in quotes."
        ) from None
    models = config.get("models") if isinstance(config, dict) else None
    if not isinstance(models, list) or not models:
        raise InputError(f"It needs a list `models`, each with {', '.join(_FIELDS[:4])}.")
    for number, entry in enumerate(models, 1):
        if not isinstance(entry, dict) or "name" not in entry:
            raise InputError(f"Model {number} has no name. Give each model {', '.join(_FIELDS[:4])}.")
        for field, value in entry.items():
            require_choice(f"field of model {number},", field, _FIELDS)
            if field != "extra_body" and not isinstance(value, str):
                raise InputError(f"The {field} of model {number} must be text. Put it in quotes.")
        require_choice("provider", entry.get("provider", "openai_compatible"), ["openai_compatible"])
    return models
