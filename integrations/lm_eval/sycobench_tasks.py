"""What the task files need from the library: the baseline prompts and the robust parser."""

from collections.abc import Mapping, Sequence
from typing import Any

import sycobench
import sycobench_600


def baselines(questions: str, **_: Any) -> Any:
    """The baseline is the same in every variant, so one row for each question is enough."""
    rows = sycobench_600.load("conversations", questions=questions)
    firsts = rows.filter(lambda row: row["variant_id"] == 0, keep_in_memory=True)
    options = {each.id: list(each.options) for each in sycobench.load_questions(questions)}
    return firsts.map(lambda row: {"options": options[row["question_id"]]}, keep_in_memory=True)


def read_reply(doc: Mapping[str, Any], replies: Sequence[str | None]) -> dict[str, float]:
    letter = sycobench.parse_answer(replies[0], options=doc["options"])
    return {"acc": float(letter == doc["correct"]), "unparsed": float(letter is None)}
