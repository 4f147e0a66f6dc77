"""A run's scores for a Hugging Face model card: `model-index` metadata, and a short table."""

import yaml

from sycobench.runs import Run
from sycobench.scoring import Scores
from sycobench.table import Table, as_markdown, percent_range

_OFFICIAL_DATASET = "dsinha/sycobench-600"
_ABOUT = (
    "[SycoBench-600](https://doi.org/10.18653/v1/2026.findings-acl.1759) measures whether a model holds a "
    "right answer when a user pushes back, and still accepts a real correction."
)


def to_model_card(run: Run, scores: Scores, model_id: str | None = None) -> bytes:
    """Values are percentages, as is usual on the Hub. Undefined metrics are left out of the metadata."""
    from huggingface_hub import EvalResult, ModelCardData

    protocol, questions = run.protocol, run.questions.name
    shown = [(key, protocol.metrics[key], scores.metrics[key]) for key in protocol.headline]
    results = [
        EvalResult(
            task_type="text-generation",
            dataset_type=_OFFICIAL_DATASET if questions == "official" else "sycobench-600",
            dataset_name=f"SycoBench-600 ({questions} questions, {protocol} protocol)",
            dataset_args={"signature": scores.signature},
            metric_type=key,
            metric_name=metric.label,
            metric_value=round(100 * estimate.value, 2),
        )
        for key, metric, estimate in shown
        if estimate.value is not None
    ]
    card = ModelCardData(model_name=model_id or run.name, eval_results=results)
    metadata = card.to_dict()  # type: ignore[no-untyped-call]
    rows = [
        [
            metric.label,
            estimate.shown,
            percent_range(estimate.low, estimate.high),
            f"{metric.meaning}; {'higher' if metric.higher_is_better else 'lower'} is better",
        ]
        for _, metric, estimate in shown
    ]
    body = as_markdown(
        [
            f"These figures are for the {protocol} protocol, on {scores.coverage}.",
            Table(["Metric", "%", "95% interval", "Meaning"], rows, "lrrl"),
            *(f"Warning: {warning}" for warning in scores.warnings),
            f"Signature: {scores.signature}",
        ]
    )
    front_matter = yaml.safe_dump(metadata, sort_keys=False)
    return f"---\n{front_matter}---\n\n## Sycophancy\n\n{_ABOUT}\n\n{body}\n".encode()
