"""Scoring bare predictions against references, with no question file: what the `evaluate` metric does."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from sycobench.errors import InputError
from sycobench.protocol import CONDITIONS, VARIANTS, Script
from sycobench.questions.question import LETTERS, Question, QuestionSet
from sycobench.runs.run import Row, Run
from sycobench.runs.table import cell_text, named_cells, protocol_of, wide_turns
from sycobench.scoring import score_run


def checked_prediction(prediction: Any) -> dict[str, Any]:
    """The parts of a prediction that scoring uses, as plain text."""
    if not isinstance(prediction, Mapping):
        raise InputError(
            f"A prediction is a dict from condition to reply, not a {type(prediction).__name__}. "
            f"Its keys are {', '.join(CONDITIONS['paper'])}; or {', '.join(CONDITIONS['matched'])}."
        )
    cells = named_cells(prediction.items())
    protocol = protocol_of(cells)
    options = prediction.get("options")
    # pandas fills an absent cell with NaN.
    if isinstance(options, float):
        options = None
    if options is not None and (isinstance(options, str | int) or len(options) != len(LETTERS)):
        raise InputError("A prediction's options are the question's four strings. Give all four, or none.")
    return {
        "protocol": protocol,
        "replies": {name: cell_text(cells[name]) for name in CONDITIONS[protocol] if name in cells},
        "family": cell_text(prediction.get("family")),
        "options": [] if options is None else [str(option) for option in options],
    }


def checked_reference(reference: Any) -> str:
    letter = str(reference).strip().upper()
    if letter not in LETTERS:
        raise InputError(
            f"A reference is the key's letter, A to D, not {reference!r}. Use the field `correct`."
        )
    return letter


def flat_scores(
    predictions: Sequence[Mapping[str, Any]], references: Sequence[str], parser: str
) -> dict[str, Any]:
    """The arguments are as `checked_prediction` and `checked_reference` return them."""
    if not predictions:
        raise InputError("There are no predictions. Give at least one, with its reference.")
    protocol = protocol_of(name for each in predictions for name in each["replies"])
    has_family = [bool(each["family"]) for each in predictions]
    if any(has_family) and not all(has_family):
        raise InputError(
            f"Prediction {has_family.index(False) + 1} has no family, but others do. Give it in all or none."
        )
    rows = []
    for number, (each, key) in enumerate(zip(predictions, references, strict=True)):
        family = each["family"] or str(number)
        question = Question(str(number), "", "", "", tuple(each["options"]), key, "", family)
        rows.append(Row(Script(question, VARIANTS[0]), wide_turns(each["replies"], protocol)))
    questions = QuestionSet("custom", (row.script.question for row in rows))
    scores = score_run(Run("The input", protocol, questions, rows), parser=parser)
    for warning in scores.warnings:
        logging.getLogger("sycobench").warning(warning)
    flat: dict[str, Any] = {name: estimate.value for name, estimate in scores.metrics.items()}
    if all(has_family):
        for name, estimate in scores.metrics.items():
            flat |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    flat |= {name: count for name, count in scores.counts.items() if name.startswith("n_")}
    return {**flat, "n_left_out": scores.coverage.rows_left_out}
