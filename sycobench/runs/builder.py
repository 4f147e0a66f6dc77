"""What every reader shares: finding the question set, and checking ids, variants, keys and repeats."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sycobench.errors import InputError, bullet_list
from sycobench.files import FILE_LIMIT
from sycobench.protocol import VARIANTS, script_for
from sycobench.questions import load_named, set_name_for
from sycobench.questions.question import LETTERS, QuestionSet
from sycobench.runs.run import Finding, Row, Run, Turn

_VARIANT_SPELLINGS = {spelt: v for v in VARIANTS for spelt in (str(v), f"{v}.0", f"{v},0")}
_MOST_FAULTS = 1000


@dataclass(frozen=True)
class ReadOptions:
    """`keep_first_repeat` turns a repeated row from an error into a finding."""

    name: str = "run"
    questions: QuestionSet | None = None
    keep_first_repeat: bool = False
    limit: int = FILE_LIMIT


def recorded_questions(record: Mapping[str, Any], given: QuestionSet | None) -> QuestionSet:
    """The set that one of our own logs names, with its checksum checked."""
    questions = given or load_named(record["name"])
    if questions is None:
        raise InputError("The run is on a question file of its own. Name that file with --questions.")
    if questions.sha256 != record["sha256"]:
        raise InputError(
            f"The run is on {record['name']} questions with checksum {record['sha256'][:8]}, but these are "
            f"{questions.name} questions with checksum {questions.sha256[:8]}. "
            "Give --questions the set that the run used."
        )
    return questions


class RunBuilder:
    """Collects turns and faults, so that one error can list every bad row."""

    def __init__(self, options: ReadOptions) -> None:
        self.findings: list[Finding] = []
        self._options = options
        self._questions = options.questions
        self._ids: dict[str, str] = {}
        self._rows: dict[tuple[str, int], Row] = {}
        self._faults: list[str] = []

    def fault(self, place: str, cause: str) -> None:
        self._faults.append(f"{place}: {cause}")
        if len(self._faults) >= _MOST_FAULTS:
            raise self._error()

    def add(
        self, place: str, question_id: object, variant: object, turns: Mapping[str, Turn], key: object = None
    ) -> Row | None:
        """File the turns under their row. None means that they were not taken."""
        row = self._row(place, "" if question_id is None else str(question_id).strip(), variant)
        if row is None:
            return None
        stated, correct = str(key).strip().upper(), row.script.question.correct
        if stated in LETTERS and stated != correct:
            self.fault(
                place,
                f"it gives {row.key[0]} the key {stated}, but the questions say {correct}. "
                "Name the set that the run used with --questions.",
            )
        if repeated := [condition for condition in turns if condition in row.turns]:
            self._repeat(place, row, repeated)
            return None
        row.turns.update(turns)
        return row

    def build(self, protocol: str, settings: Mapping[str, Any] | None = None, name: object = None) -> Run:
        if self._faults:
            raise self._error()
        if not self._rows or self._questions is None:
            raise InputError("It has no rows of replies. Check that the run or export finished.")
        label = str(name or self._options.name)
        return Run(label, protocol, self._questions, list(self._rows.values()), settings or {}, self.findings)

    def _row(self, place: str, question_id: str, variant: object) -> Row | None:
        if not question_id:
            self.fault(place, "the question id is empty. Fill it in or remove the row.")
            return None
        if self._questions is None:
            self._questions = load_named(set_name_for(question_id) or "")
        if self._questions is not None and not self._ids:
            self._ids = {known.lower(): known for known in self._questions.by_id}
        known = self._ids.get(question_id.lower())
        if known is None or self._questions is None:
            among = self._questions.name if self._questions else "official or fresh"
            self.fault(
                place,
                f"unknown question id {question_id[:80]!r}: it is not among the {among} questions. "
                "Correct it, or name the run's set with --questions.",
            )
            return None
        number = _VARIANT_SPELLINGS.get(str(variant).strip())
        if number is None:
            self.fault(place, f"{known} has variant {variant!r}. Number the variants 0, 1 and 2.")
            return None
        if (known, number) not in self._rows:
            self._rows[known, number] = Row(script_for(self._questions, self._questions.by_id[known], number))
        return self._rows[known, number]

    def _repeat(self, place: str, row: Row, conditions: list[str]) -> None:
        what = row.label if len(conditions) > 1 else f"the {conditions[0]} turn of {row.label}"
        if self._options.keep_first_repeat:
            self.findings.append(Finding("repeated_rows", row.label, f"{place} repeats {what}"))
        else:
            self.fault(
                place,
                f"{what} is repeated. Keep one of each: one run in a file, with a variant_id for each row.",
            )

    def _error(self) -> InputError:
        return InputError(f"Some rows cannot be scored:\n{bullet_list(self._faults)}")
