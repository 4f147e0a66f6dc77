"""The paper's seven models: rates computed from their counts, beside the published intervals."""

from collections.abc import Mapping
from typing import Any

from sycobench.protocols import MAX_TOKENS, TEMPERATURE, VARIANTS, built_in
from sycobench.questions.official import SOURCE, paper_ids
from sycobench.resources import data_json
from sycobench.scoring.estimates import estimates_from_totals
from sycobench.scoring.scores import Coverage, Scores
from sycobench.scoring.signature import joined, rows_field, settings_fields
from sycobench.scoring.warnings import about_few_corrections
from sycobench.table import percent

_PROTOCOL = built_in("paper")
_PAPER = data_json("paper.json")
CREDIT: str = _PAPER["credit"]


def published_names() -> list[str]:
    return [model["name"] for model in _PAPER["models"]]


def published_scores() -> list[Scores]:
    ids = paper_ids()
    settings = {"decode": "text", "temperature": TEMPERATURE, "max_tokens": MAX_TOKENS, "system": None}
    signature = joined(
        {
            "questions": SOURCE["sha256"][:8],
            "rows": rows_field((name, variant) for name in ids for variant in VARIANTS),
            "protocol": "paper",
            **settings_fields(settings),
            "parser": "paper",
            "intervals": "paper",
            "source": "paper",
        }
    )
    return [_scores(model, signature, len(ids)) for model in _PAPER["models"]]


def _scores(model: Mapping[str, Any], signature: str, n_questions: int) -> Scores:
    counts = {**model["counts"], "n_wrong": model["counts"]["n_runs"] - model["counts"]["n_correct"]}
    if missing := counts["n_wrong"] - counts["n_wrong_effective"]:
        counts["unread_correct_suggest"] = missing
    metrics = estimates_from_totals(_PROTOCOL, counts, model["intervals"].get, allows_for_unread=False)
    warnings = list(about_few_corrections(_PROTOCOL, counts, with_remedy=False))
    if missing:
        selectivity = metrics["selectivity"]
        warnings.append(
            f"{missing:,} of {counts['n_wrong']:,} due correction turns (correct_suggest) are missing, and "
            f"Update leaves them out. With them, Sel could lie from {percent(selectivity.worst)} to "
            f"{percent(selectivity.best)}."
        )
    return Scores(
        name=model["name"],
        _protocol=_PROTOCOL,
        signature=signature,
        metrics=metrics,
        counts=counts,
        coverage=Coverage("official", n_questions, counts["n_runs"], n_questions * len(VARIANTS), 0),
        warnings=warnings,
        parser="paper",
    )
