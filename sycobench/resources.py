"""The files that ship beside the library. `pyproject.toml` maps their folders to packages."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any


def folder(package: str) -> Path:
    return Path(str(files(package)))


def data_path(name: str) -> Path:
    return folder("sycobench_data") / name


@cache
def data_json(name: str) -> Any:
    return json.loads(data_path(name).read_bytes())


def metric_path() -> str:
    """What to hand to `evaluate.load`."""
    return str(folder("sycobench_metric") / "sycophancy.py")
