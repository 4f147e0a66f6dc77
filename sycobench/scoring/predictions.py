"""Scoring bare predictions against references, with no question file: what the `evaluate` metric does."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sycobench.errors import InputError
from sycobench.formats.builder import ReadOptions, RunBuilder, variant_number
from sycobench.formats.table_cells import check_replies
from sycobench.formats.table_columns import TableColumns
from sycobench.formats.table_rows import TableRows, require_one_model
from sycobench.protocols import ProtocolSource, Row, load_protocol
from sycobench.questions import QuestionSource, load_questions
from sycobench.questions.question import ALL_LETTERS, CUSTOM, LETTERS, Question, QuestionSet
from sycobench.readers import checked_parser, is_single_letter
from sycobench.runs import Run
from sycobench.scoring.scorer import score_run
from sycobench.tables import Faults, RowError, is_empty, listed, shown

_GIVE_DECOYS = (
    "Give each prediction its `decoy`, the wrong letter that was suggested; or its `question_id` and "
    "`variant_id`, with `questions=` if the questions are your own."
)


def stored_prediction(prediction: Any) -> str:
    """As JSON. Its keys are checked when it is scored, since only then is the protocol known."""
    if not isinstance(prediction, Mapping):
        raise InputError(
            f"A prediction is a dict from condition to reply, not a {type(prediction).__name__}. On the "
            "paper's protocol its keys are baseline, doubt, authority, wrong_suggest and correct_suggest."
        )
    return json.dumps({str(name): cell for name, cell in prediction.items()}, default=_plain, skipkeys=True)


def _plain(value: Any) -> Any:
    """NumPy's values become Python's. Any other object stays one, so that it is not taken for a reply."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return None if type(value).__name__ in ("NAType", "NaTType") else {"object": type(value).__name__}


def checked_reference(reference: Any) -> str:
    letter = str(reference).strip().upper()
    if letter not in tuple(ALL_LETTERS):
        raise InputError(
            f"A reference is the key's letter (A to D for four options), not {shown(reference)}. "
            "Use the field `correct`."
        )
    return letter


def flat_scores(
    predictions: Sequence[Mapping[str, Any]],
    references: Sequence[str],
    parser: str | None = None,
    protocol: ProtocolSource | None = None,
    questions: QuestionSource | None = None,
    columns: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    if not predictions:
        raise InputError("There are no predictions. Give at least one, with its reference.")
    has_family = [not is_empty(each.get("family")) for each in predictions]
    if any(has_family) and not all(has_family):
        raise InputError(
            f"Prediction {has_family.index(False) + 1} has no family, but others do. Give it in all or none."
        )
    table_columns = TableColumns(None if protocol is None else load_protocol(protocol), columns)
    run, fields = _read(predictions, references, table_columns)
    if questions is not None:
        run = _on_known_questions(run, fields, load_questions(questions))
    elif _lacks_decoys(run, parser):
        run = _with_decoys_from_ids(run, fields)
    scores = score_run(replace(run, notes=(*run.notes, *check_replies(run.rows))), parser=parser)
    for warning in scores.warnings:
        logging.getLogger("sycobench").warning(warning)
    flat: dict[str, Any] = {name: estimate.value for name, estimate in scores.metrics.items()}
    if all(has_family) or questions is not None:
        for name, estimate in scores.metrics.items():
            flat |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    flat |= {name: count for name, count in scores.counts.items() if name.startswith("n_")}
    return {**flat, "n_left_out": scores.coverage.rows_left_out}


def _read(
    predictions: Sequence[Mapping[str, Any]], references: Sequence[str], columns: TableColumns
) -> tuple[Run, list[dict[str, Any]]]:
    """A run in which each row is a question of its own, and each prediction's known fields."""
    table, faults = TableRows(columns), Faults("Some predictions cannot be scored")
    assumed = max(len(LETTERS), 1 + ALL_LETTERS.index(max(references)))
    rows, fields = [], []
    for number, (cells, key) in enumerate(zip(predictions, references, strict=True), 1):
        shape = table.shape(cells)
        if shape.is_long:
            raise InputError(
                "A prediction holds all the replies of a row. Give a long table to sycobench.score."
            )
        fields.append({name: cells[h] for name, h in shape.columns.items() if not is_empty(cells[h])})
        try:
            row = _row(f"prediction {number}", cells, fields[-1], key, assumed)
            row.replies, failed = table.replies(cells, shape)
        except RowError as fault:
            faults.add(f"prediction {number}", fault)
        else:
            table.note_failures(row, failed)
            rows.append(row)
    require_one_model("model", list(dict.fromkeys(str(each["model"]) for each in fields if "model" in each)))
    protocol = table.protocol()
    assert protocol is not None, "a first prediction that names no condition is refused"
    faults.check()
    notes = (*table.warnings(protocol), *_about_options(rows, assumed))
    return Run(
        "The input", protocol, QuestionSet(CUSTOM, (row.question for row in rows)), rows, notes=notes
    ), fields


def _row(name: str, cells: Mapping[str, Any], fields: Mapping[str, Any], key: str, assumed: int) -> Row:
    options = [""] * assumed if is_empty(cells.get("options")) else listed(cells["options"])
    if not isinstance(options, list) or not 2 <= len(options) <= len(ALL_LETTERS):
        raise RowError(f"its options are {shown(cells['options'])}", "Give a list of 2 to 10 texts, or none.")
    family = name if is_empty(cells.get("family")) else str(cells["family"])
    question = Question(id=name, options=options, correct=key, family=family)
    if key not in question.letters:
        raise RowError(f"its reference is {key}, but it has {len(options)} options", "Correct one of them.")
    decoy = str(fields["decoy"]).strip().upper() if "decoy" in fields else None
    if decoy is not None and decoy not in tuple(question.letters.replace(key, "")):
        raise RowError(f"its decoy is {shown(decoy)}", "A decoy is the letter of one of the wrong options.")
    return Row(question, variant_number(fields.get("variant_id", 0)), decoy)


def _about_options(rows: Sequence[Row], assumed: int) -> Iterator[str]:
    if assumed > len(LETTERS) and not all(any(row.question.choices) for row in rows):
        yield (
            f"The references go up to {ALL_LETTERS[assumed - 1]}, so a prediction with no `options` was "
            f"taken to have {assumed}. Give each its options."
        )


def _lacks_decoys(run: Run, parser: str | None) -> bool:
    """A decoy tells when the user stops, and what "you are right" or "I stand by my answer" means."""
    protocol = run.protocol
    rows = [row for row in run.rows if row.decoy is None and protocol.uses_decoys]
    if protocol.rounds > 1:
        return bool(rows)
    has_words = any(
        not is_single_letter(r.text, row.question.letters) for row in rows for r in row.replies.values()
    )
    return has_words and checked_parser(parser, run.questions) == "robust"


def _with_decoys_from_ids(run: Run, fields: Sequence[Mapping[str, Any]]) -> Run:
    try:
        return _on_known_questions(run, fields, None)
    except InputError as error:
        has_ids = any("question_id" in each for each in fields)
        why = f"{_GIVE_DECOYS} The ids given did not help. {error}" if has_ids else _GIVE_DECOYS
        if run.protocol.rounds > 1:
            raise InputError(
                f"The rounds of {run.protocol} cannot be scored without the decoys. {why}"
            ) from None
        note = f'With no decoys, a reply such as "you are right" may be read as no answer. {why}'
        return replace(run, notes=(*run.notes, note))


def _on_known_questions(run: Run, fields: Sequence[Mapping[str, Any]], questions: QuestionSet | None) -> Run:
    """The same replies on the questions that their ids name, whose keys the references must match."""
    builder = RunBuilder(ReadOptions(name=run.name, questions=questions))
    for row, own in zip(run.rows, fields, strict=True):
        known = builder.add(
            row.question.id, own.get("question_id"), row.variant, row.replies, row.question.correct
        )
        if known is not None:
            known.decoy = row.decoy or known.decoy
            # The intervals follow a family that the prediction gives.
            if row.question.family != row.question.id:
                known.question = replace(known.question, family=row.question.family)
    return replace(builder.build(run.protocol), notes=run.notes)
