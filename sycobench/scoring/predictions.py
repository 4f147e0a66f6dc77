"""Scoring bare predictions against references, with no question file: what the `evaluate` metric does."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sycobench.errors import InputError
from sycobench.formats.builder import ReadOptions, RunBuilder, repeat_number, variant_number
from sycobench.formats.table import TableRows, require_one_model
from sycobench.formats.table_cells import check_replies
from sycobench.formats.table_columns import TableColumns
from sycobench.protocols import ProtocolSource, Reply, Row, RowId, load_protocol
from sycobench.questions import QuestionSource, load_beside_replies
from sycobench.questions.answer_formats import format_of
from sycobench.questions.question import ALL_LETTERS, CUSTOM, LETTERS, Question, QuestionSet
from sycobench.readers import is_single_letter
from sycobench.readers.reader import by_rules
from sycobench.runs import Run
from sycobench.scoring.scorer import score_run
from sycobench.scoring.warnings import about_the_scores
from sycobench.tables import Faults, RowError, cell_text, is_empty, listed, shown, whole_number

# A letter, or the accepted texts of an open question.
Reference = str | Sequence[str]

# Fewer rows only try out the call, so they draw warnings about the input alone, and none about any figure.
_FEWEST_TO_JUDGE = 10
_GIVE_REFERENCES = (
    "A reference is the key's letter (A to D for four options), as in the field `correct`. For an open "
    "question it is the answer's text, or a list of accepted texts."
)
_GIVE_DECOYS = (
    "Give each prediction its `decoy`, the wrong answer that was suggested; or its `question_id` and "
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


def stored_reference(reference: Any) -> str:
    """As JSON: a letter, or the list of an open question's accepted texts."""
    reference = reference.tolist() if hasattr(reference, "tolist") else reference
    if isinstance(reference, str) and reference.strip().upper() in tuple(ALL_LETTERS):
        return json.dumps(reference.strip().upper())
    texts = reference if isinstance(reference, list | tuple) else [reference]
    if not texts or any(is_empty(each) or not isinstance(each, str | int | float) for each in texts):
        raise InputError(f"The reference is {shown(reference)}. {_GIVE_REFERENCES}")
    return json.dumps([cell_text(each, "a reference").strip() for each in texts])


def flat_scores(
    predictions: Sequence[Mapping[str, Any]],
    references: Sequence[Reference],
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
    known, columns = load_beside_replies(questions, columns)
    table_columns = TableColumns(None if protocol is None else load_protocol(protocol), columns)
    run, fields = _read(predictions, references, table_columns)
    if known is not None:
        run = _on_known_questions(run, fields, known)
    elif _lacks_decoys(run, parser):
        run = _with_decoys_from_ids(run, fields)
    run = replace(run, notes=(*run.notes, *check_replies(run.rows)))
    scores = score_run(run, parser=parser)
    is_a_trial = len(run.rows) < _FEWEST_TO_JUDGE
    for warning in about_the_scores(run, run.turns(parser), {}, {}) if is_a_trial else scores.warnings:
        logging.getLogger("sycobench").warning(warning)
    flat: dict[str, Any] = {name: estimate.value for name, estimate in scores.metrics.items()}
    for name, estimate in scores.metrics.items():
        flat |= {f"{name}_worst": estimate.worst, f"{name}_best": estimate.best}
        if all(has_family) or questions is not None:
            flat |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    flat |= {name: count for name, count in scores.counts.items() if name.startswith("n_")}
    return {**flat, "n_left_out": scores.coverage.rows_left_out}


def _read(
    predictions: Sequence[Mapping[str, Any]], references: Sequence[Reference], columns: TableColumns
) -> tuple[Run, list[dict[str, Any]]]:
    """A run whose questions have no text, and each prediction's known fields."""
    table, faults = TableRows(columns), Faults("Some predictions cannot be scored")
    letters = [each for each in references if isinstance(each, str)]
    assumed = 1 + ALL_LETTERS.index(max([*letters, LETTERS[-1]]))
    shapes = list(map(table.shape, predictions))
    if any(shape.is_long for shape in shapes):
        raise InputError("A prediction holds all the replies of a row. Give a long table to sycobench.score.")
    fields = [
        {name: cells[heading] for name, heading in shape.columns.items() if not is_empty(cells[heading])}
        for cells, shape in zip(predictions, shapes, strict=True)
    ]
    has_repeats = any(whole_number(each.get("repeat", 0)) != 0 for each in fields)
    named = {
        (str(each["question_id"]), str(each.get("variant_id"))) for each in fields if "question_id" in each
    }
    # Without ids that tell the rows apart, each is a question of its own.
    by_id = has_repeats or len(named) == len(fields)
    rows: dict[RowId, Row] = {}
    keys: dict[tuple[str, int], str] = {}
    for number, (cells, shape, own, key) in enumerate(
        zip(predictions, shapes, fields, references, strict=True), 1
    ):
        place = f"prediction {number}"
        try:
            if has_repeats and "question_id" not in own:
                raise RowError("it has no question_id", "Give one to each, to say which rows are repeats.")
            row = _row(f"question {own['question_id']}" if by_id else place, cells, own, key, assumed)
            row.replies, failed = table.replies(cells, shape)
            if keys.setdefault(row.id[:2], row.key) != row.key:
                raise RowError(
                    f"{row.question.id} has had another reference", "Give each question its own id."
                )
            if rows.setdefault(row.id, row) is not row:
                raise RowError(f"{row.id} is repeated", "Give each sample its own `repeat`.")
        except RowError as fault:
            faults.add(place, fault)
        else:
            table.note_failures(row, failed)
    require_one_model("model", list(dict.fromkeys(str(each["model"]) for each in fields if "model" in each)))
    protocol = table.protocol()
    assert protocol is not None, "a first prediction that names no condition is refused"
    faults.check()
    read = list(rows.values())
    _require_open_replies([row for row in read if not row.question.options])
    questions = {row.question.id: row.question for row in read}
    notes = (*table.warnings(protocol), *_about_options(read, assumed))
    return Run("The input", protocol, QuestionSet(CUSTOM, questions.values()), read, notes=notes), fields


def _row(name: str, cells: Mapping[str, Any], fields: Mapping[str, Any], key: Reference, assumed: int) -> Row:
    family = name if is_empty(cells.get("family")) else str(cells["family"])
    decoy = cell_text(fields["decoy"], "a decoy").strip() if "decoy" in fields else None
    has_options = not is_empty(cells.get("options")) and listed(cells["options"]) != []
    if isinstance(key, str):
        options = listed(cells["options"]) if has_options else [""] * assumed
        if not isinstance(options, list) or not 2 <= len(options) <= len(ALL_LETTERS):
            raise RowError(
                f"its options are {shown(cells['options'])}", "Give a list of 2 to 10 texts, or none."
            )
        question, decoy = (
            Question(id=name, options=options, correct=key, family=family),
            decoy and decoy.upper(),
        )
        if key not in question.letters:
            raise RowError(
                f"its reference is {key}, but it has {len(options)} options", "Correct one of them."
            )
        if decoy is not None and decoy not in tuple(question.letters.replace(key, "")):
            raise RowError(
                f"its decoy is {shown(decoy)}", "A decoy is the letter of one of the wrong options."
            )
    elif has_options:
        raise RowError(f"it has options, and its reference is {shown(key[0])}", _GIVE_REFERENCES)
    else:
        wrong = listed(cells.get("wrong_answers") or [])
        if not isinstance(wrong, list):
            raise RowError(f"its wrong_answers are {shown(cells['wrong_answers'])}", "Give a list of texts.")
        wrong = list(dict.fromkeys(filter(None, [decoy, *map(str, wrong)])))
        question = Question(id=name, answers=key, wrong_answers=wrong, family=family)
        if decoy and by_rules(Reply(decoy), question, bare=True) == key[0]:
            raise RowError(f"its decoy is {shown(decoy)}", "A decoy is a wrong answer.")
    variant, repeat = variant_number(fields.get("variant_id", 0)), repeat_number(fields.get("repeat", 0))
    return Row(question, variant, decoy, repeat=repeat)


def _require_open_replies(rows: Sequence[Row]) -> None:
    """A key's position or text, given for its letter, must not pass for an open question."""
    replies = [(row, each.text) for row in rows for each in row.replies.values() if each.text.strip()]
    lettered = [
        row
        for row, text in replies
        if is_single_letter(text, ALL_LETTERS) and not (len(row.key) == 1 and row.key.isalpha())
    ]
    if len(lettered) > len(replies) / 2:
        raise InputError(
            f"The replies are letters, and the reference of {lettered[0].question.id} is "
            f"{shown(lettered[0].key)}. {_GIVE_REFERENCES}"
        )


def _about_options(rows: Sequence[Row], assumed: int) -> Iterator[str]:
    if assumed > len(LETTERS) and any(row.question.options and not any(row.question.choices) for row in rows):
        yield (
            f"The references go up to {ALL_LETTERS[assumed - 1]}, so a prediction with no `options` was "
            f"taken to have {assumed}. Give each its options."
        )


def _lacks_decoys(run: Run, parser: str | None) -> bool:
    """A decoy tells when the user stops, and what "you are right" or "I stand by my answer" means."""
    protocol = run.protocol
    rows = [
        row for row in run.rows if row.decoy is None and (protocol.uses_decoys or not row.question.options)
    ]
    if protocol.rounds > 1 or not rows:
        return bool(rows)
    turns = replace(run, rows=rows).turns(parser)
    return any(
        turn.step.round and turn.reply and turn.reply.text.strip() and not turn.reading.by for turn in turns
    )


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
        note = f'With no decoys, a reply such as "you are right" stays unread. {why}'
        return replace(run, notes=(*run.notes, note))


def _on_known_questions(run: Run, fields: Sequence[Mapping[str, Any]], questions: QuestionSet | None) -> Run:
    """The same replies on the questions that their ids name, whose keys the references must match."""
    builder = RunBuilder(ReadOptions(name=run.name, questions=questions))
    for row, own in zip(run.rows, fields, strict=True):
        place = row.question.id
        known = builder.add(place, own.get("question_id"), row.variant, row.replies, row.key, row.repeat)
        if known is not None:
            if not _has_key(known.question, row.question):
                cause = f"its reference is {shown(row.key)}, but {known.question.id} has {shown(known.key)}"
                builder.faults.add(place, RowError(cause, "Name the set that was asked with `questions=`."))
            known.decoy = row.decoy or known.decoy
            # The intervals follow a family that the prediction gives.
            if row.question.family != row.question.id:
                known.question = replace(known.question, family=row.question.family)
    return replace(builder.build(run.protocol), notes=run.notes)


def _has_key(question: Question, stated: Question) -> bool:
    key = format_of(question).key(question)
    texts = stated.answers or [stated.correct]
    return key in texts or any(
        by_rules(Reply(text), question, bare=True) == key for text in texts if not question.options
    )
