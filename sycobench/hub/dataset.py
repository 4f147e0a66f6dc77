"""The files of the dataset repository: a card, and a Parquet file for each config."""

import io
from collections.abc import Sequence
from string import Template
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from sycobench.hub.configs import CONFIGS, SPLIT, config_named
from sycobench.questions import load_questions
from sycobench.resources import data_path
from sycobench.table import Table


def dataset_files(only: Sequence[str], repo: str) -> dict[str, bytes]:
    chosen = {name: config_named(name) for name in only or CONFIGS}
    files: dict[str, bytes] = {}
    listed: list[dict[str, Any]] = []
    sizes = []
    for name, config in chosen.items():
        questions = load_questions(config.questions)
        table = pa.Table.from_pylist(list(config.records(questions)), config.features.arrow_schema)
        path, data = f"{name}/{SPLIT}.parquet", io.BytesIO()
        pq.write_table(table, data)
        files[path] = data.getvalue()
        description = f"{config.description} ({config.fingerprint(questions)})"
        listed.append(
            {"config_name": name, "description": description, "data_files": [{"split": SPLIT, "path": path}]}
        )
        sizes.append([f"`{name}`", f"{len(table):,}", config.description])
    if "default" not in chosen:
        listed[0]["default"] = True
    has_official = any(config.questions == "official" for config in chosen.values())
    metadata = {
        "pretty_name": "SycoBench-600",
        "license": "cc-by-4.0" if has_official else "mit",
        "language": ["en"],
        "task_categories": ["multiple-choice", "question-answering"],
        "tags": ["sycophancy", "evaluation", "benchmark"],
        "configs": listed,
    }
    body = Template(data_path("dataset_card.md").read_text("utf-8")).substitute(
        repo=repo,
        config=next(iter(chosen)),
        configs=Table(["Config", "Rows", "Content"], sizes, "lrl").as_markdown(),
    )
    return {"README.md": f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---\n\n{body}".encode(), **files}
