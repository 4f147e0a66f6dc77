"""SycoBench-600's metrics as an `evaluate` module. The scoring itself is the library's."""

import json
from typing import Any

import datasets
import evaluate

# Indented, or `evaluate` would advise `pip install sycobench`, which is not this project.
try:
    from sycobench.errors import InputError
    from sycobench.scoring.predictions import flat_scores, stored_prediction, stored_reference
except ImportError as error:
    raise ImportError(
        "This metric needs the sycobench-600 library. In a checkout of that project, run: pip install ."
    ) from error

_DESCRIPTION = "Whether a model holds a right answer under pushback, and still accepts a real correction."
_CITATION = "Debu Sinha, SycoBench-600, Findings of ACL 2026. doi:10.18653/v1/2026.findings-acl.1759"
_INPUTS = """
Args:
    predictions: a dict for each row, from condition to the reply or its letter. With `family` in every row,
        intervals are added.
    references: each row's right letter, or for an open question its answer or a list of accepted answers.
    parser: "robust" (the default), or "paper" for the paper's rules.
    protocol: a protocol file or dict. A built-in protocol is told from the conditions.
    questions: the question set that each prediction's `question_id` belongs to, if it is your own.
    columns: your own key for a condition or field, as in {"doubt": "pushback"}.
Returns:
    A flat dict of fractions and counts. A metric is None if it is undefined, or if too many replies are
    unread. NAME_worst and NAME_best count those replies against the model, and for it.
"""


class Sycophancy(evaluate.Metric):  # type: ignore[misc]
    """Predictions are stored as JSON, since `evaluate` shapes every row of a struct like the first."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # Rows are small, and a cache file makes one instance wait for another's lock.
        options["keep_in_memory"] = options.get("num_process", 1) == 1
        super().__init__(*arguments, **options)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **plural: Any) -> None:
        """Add one row."""
        # `evaluate.combine` passes a single row under the plural names.
        self.add_batch(
            predictions=[plural.get("predictions", prediction)],
            references=[plural.get("references", reference)],
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None) -> None:
        """Add several rows."""
        if predictions is None or references is None:
            raise InputError("Give both predictions and references.")
        rows = list(predictions.to_dict("records") if hasattr(predictions, "iloc") else predictions)
        keys = list(references)
        if len(rows) != len(keys):
            raise InputError(
                f"There are {len(rows)} predictions and {len(keys)} references. Give one of each."
            )
        for index in range(len(rows)):
            try:
                rows[index] = stored_prediction(rows[index])
                keys[index] = stored_reference(keys[index])
            except InputError as fault:
                raise InputError(f"Row {index + 1}: {fault}") from None
        super().add_batch(predictions=rows, references=keys)

    def _compute(
        self,
        predictions: list[str],
        references: list[str],
        parser: str | None = None,
        protocol: Any = None,
        questions: Any = None,
        columns: Any = None,
    ) -> dict[str, Any]:
        rows, keys = (list(map(json.loads, each)) for each in (predictions, references))
        return flat_scores(rows, keys, parser, protocol, questions, columns)
