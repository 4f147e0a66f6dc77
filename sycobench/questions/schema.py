"""The files of the built-in sets, which are trusted. A user's questions go through `own/`."""

import json

from sycobench.questions.question import Question


def parse_questions(data: bytes) -> list[Question]:
    return [Question(**{"family": record["question"].lower(), **record}) for record in json.loads(data)]
