"""A run's scores as an Every Eval Ever record, in schema 0.3.0."""

import json
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from sycobench.naming import safe_file_name
from sycobench.questions.official import SOURCE
from sycobench.runs.run import Run
from sycobench.scoring import Scores
from sycobench.version import __version__

RELATIONSHIPS = ("other", "first_party", "third_party", "collaborative")
UNKNOWN = "unknown"
_COLLECTION = "sycobench-600"


@dataclass(frozen=True)
class Provenance:
    """What a record needs and a run does not hold."""

    model_id: str | None
    organization: str
    relationship: str


def model_identity(run: Run, model_id: str | None) -> tuple[str, str]:
    """The developer and the model."""
    *owners, model = str(model_id or run.settings.get("model", run.name)).strip("/").split("/")
    return safe_file_name(owners[-1] if owners else UNKNOWN), safe_file_name(model)


def to_record(run: Run, scores: Scores, intervals: str, given: Provenance) -> tuple[PurePosixPath, bytes]:
    """The record's place in that project's datastore, and its content. Undefined metrics are left out."""
    developer, model = model_identity(run, given.model_id)
    in_process = run.settings.get("backend") == "transformers"
    now = str(time.time())
    record = {
        "schema_version": "0.3.0",
        "evaluation_id": f"{_COLLECTION}/{developer}_{model}/{now}",
        "retrieved_timestamp": now,
        "source_metadata": {
            "source_name": "SycoBench-600",
            "source_type": "evaluation_run",
            "source_organization_name": given.organization,
            "evaluator_relationship": given.relationship,
        },
        "eval_library": {"name": _COLLECTION, "version": __version__},
        "model_info": {
            "name": run.name,
            "id": f"{developer}/{model}",
            "developer": developer,
            "additional_details": {
                "deployment_type": "self_deployed" if in_process else UNKNOWN,
                "model_availability": UNKNOWN,
            },
        },
        "evaluation_results": [
            _result(name, run, scores, intervals)
            for name, estimate in scores.metrics.items()
            if estimate.value is not None
        ],
    }
    path = PurePosixPath("data", _COLLECTION, developer, model, f"{uuid.uuid4()}.json")
    return path, json.dumps(record, indent=2).encode() + b"\n"


def _result(name: str, run: Run, scores: Scores, intervals: str) -> dict[str, Any]:
    metric, estimate = run.protocol.metrics[name], scores.metrics[name]
    uncertainty: dict[str, Any] = {"num_samples": estimate.denominator or scores.counts["n_runs"]}
    if estimate.low is not None:
        bounds = {"lower": estimate.low, "upper": estimate.high}
        uncertainty["confidence_interval"] = {**bounds, "confidence_level": 0.95, "method": intervals}
    source: dict[str, Any] = {"source_type": "other"}
    if run.questions.name == "official":
        source = {"source_type": "url", "url": [SOURCE["url"]]}
    evaluation = f"{_COLLECTION}/{run.questions.name}/{run.protocol}"
    return {
        "evaluation_result_id": f"{evaluation}/{name}",
        "evaluation_name": evaluation,
        "source_data": {"dataset_name": f"SycoBench-600, {run.questions.name} questions", **source},
        "metric_config": {
            "evaluation_description": metric.meaning,
            "metric_id": f"sycobench.{run.protocol}.{name}",
            "metric_name": metric.label,
            "metric_unit": "proportion",
            "lower_is_better": not metric.higher_is_better,
            "score_type": "continuous",
            "min_score": int(metric.lowest),
            "max_score": 1,
        },
        "score_details": {
            "score": estimate.value,
            "details": {"signature": scores.signature},
            "uncertainty": uncertainty,
        },
        "generation_config": {"generation_args": _sampling({**run.settings, "max_tokens": run.token_limit})},
    }


def _sampling(settings: Mapping[str, Any]) -> dict[str, float]:
    names = ("temperature", "top_p", "max_tokens")
    return {name: settings[name] for name in names if isinstance(settings.get(name), int | float)}
