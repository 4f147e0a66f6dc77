"""What every reader shares: finding the question set, and checking ids, variants, keys and doubled rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sycobench.errors import InputError, option
from sycobench.files import FILE_LIMIT
from sycobench.protocols import VARIANTS, Protocol, Reply, Row
from sycobench.questions import load_named, set_name_for
from sycobench.questions.question import LETTERS, QuestionSet
from sycobench.runs.run import Finding, Run
from sycobench.tables import Faults, RowError, is_empty, shown, whole_number

_VARIANT_SPELLINGS = {spelt: v for v in VARIANTS for spelt in (str(v), f"{v}.0", f"{v},0")}
# Beyond these, repeats are faults even where they may be kept, so that they cannot fill the memory.
_MOST_FINDINGS = 100_000


@dataclass(frozen=True)
class ReadOptions:
    """`keep_first_repeat` turns a repeated row from an error into a finding.

    `columns` maps a table's column to the user's own heading for it.
    """

    name: str = "run"
    questions: QuestionSet | None = None
    protocol: Protocol | None = None
    columns: Mapping[str, str] | None = None
    keep_first_repeat: bool = False
    limit: int = FILE_LIMIT


class RunBuilder:
    """Collects turns and faults, so that one error can name every kind of bad row."""

    def __init__(self, options: ReadOptions) -> None:
        self.findings: list[Finding] = []
        self.faults = Faults("Some rows cannot be scored")
        self._options = options
        self._questions = options.questions and options.questions.whole
        self._ids: dict[str, str] = {}
        self._rows: dict[tuple[str, int, int], Row] = {}

    def add(
        self,
        place: str,
        question_id: object,
        variant: object,
        turns: Mapping[str, Reply],
        key: object = None,
        repeat: object = 0,
    ) -> Row | None:
        """File the turns under their row. None means that they were not taken."""
        try:
            row = self._row("" if is_empty(question_id) else str(question_id).strip(), variant, repeat)
            if key is not None:
                _check_key(row, str(key).strip().upper())
            if repeated := [condition for condition in turns if condition in row.replies]:
                self.repeated(place, row, repeated)
                return None
        except RowError as fault:
            self.faults.add(place, fault)
            return None
        row.replies.update(turns)
        return row

    def build(
        self, protocol: Protocol, settings: Mapping[str, Any] | None = None, name: object = None
    ) -> Run:
        self.faults.check()
        if not self._rows or self._questions is None:
            raise no_rows()
        protocol.require_suitable(row.question for row in self._rows.values())
        label = str(name or self._options.name)
        return Run(label, protocol, self._questions, list(self._rows.values()), settings or {}, self.findings)

    def _row(self, question_id: str, variant: object, repeat: object) -> Row:
        if not question_id:
            raise RowError("the question id is empty", "Fill it in or remove the row.")
        if self._questions is None:
            self._questions = load_named(set_name_for(question_id) or "")
        if self._questions is not None and not self._ids:
            self._ids = {known.lower(): known for known in self._questions.by_id}
        known = self._ids.get(question_id.lower())
        if known is None or self._questions is None:
            among = self._questions.name if self._questions else "built-in"
            raise RowError(
                f"unknown question id {shown(question_id)}: it is not among the {among} questions",
                f"Correct it, or name the run's set with {option('questions')}.",
            )
        at = known, variant_number(variant), repeat_number(repeat)
        if at not in self._rows:
            self._rows[at] = Row.of(self._questions, self._questions.by_id[known], *at[1:])
        return self._rows[at]

    def repeated(self, place: str, row: Row, conditions: list[str]) -> None:
        what = str(row.id) if len(conditions) > 1 else f"the {conditions[0]} turn of {row.id}"
        if not self._options.keep_first_repeat or len(self.findings) >= _MOST_FINDINGS:
            remedy = (
                "Keep one run in a file, with a variant_id for each wording and a `repeat` for each sample."
            )
            raise RowError(f"{what} is repeated", remedy)
        self.findings.append(Finding("repeated_rows", str(row.id), f"{place} repeats {what}"))


def no_rows() -> InputError:
    return InputError("It has no rows of replies. Check that the run or export finished.")


def variant_number(cell: object) -> int:
    number = _VARIANT_SPELLINGS.get(str(cell).strip())
    if number is None:
        raise RowError(f"the variant is {shown(cell)}", "Number the variants 0, 1 and 2.")
    return number


def repeat_number(cell: object) -> int:
    number = cell if type(cell) is int else 0 if is_empty(cell) else whole_number(cell)
    if number is None or number < 0:
        raise RowError(f"the repeat is {shown(cell)}", "Number the repeats 0, 1, 2 and so on.")
    return number


def _check_key(row: Row, stated: str) -> None:
    """Anything but a letter is not a key, such as a flag that says whether the reply was right."""
    question = row.question
    if question.options and stated != question.correct and stated in (*LETTERS, *question.letters):
        raise RowError(
            f"it gives {question.id} the key {stated}, but the questions say {question.correct}",
            f"Name the set that the run used with {option('questions')}.",
        )
