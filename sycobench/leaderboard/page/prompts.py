"""A protocol's conversations before any model has replied, to read on the page and to download."""

import json
from collections.abc import Iterator
from typing import Any

from sycobench.leaderboard.boards import Board
from sycobench.protocols import VARIANTS, Protocol, Reply, Row
from sycobench.protocols.messages import format_reminder
from sycobench.questions.question import Question, QuestionSet

# It stands for the model's reply to a condition. No prompt starts with it.
_REPLY_TO = "\0"


def unanswered(
    protocol: Protocol, questions: QuestionSet, question: Question, variant: int
) -> dict[str, list[dict[str, Any]]]:
    """Each condition's messages. One that the model has to write has no `content`, and a `reply_to`."""
    row = Row.of(questions, question, variant)
    row.replies = {condition: Reply(_REPLY_TO + condition) for condition in protocol.steps}
    return {
        condition: [_opened(message) for message in protocol.messages(row, condition)]
        for condition in protocol.steps
    }


def prompt_lines(board: Board, questions: QuestionSet) -> Iterator[str]:
    """JSON Lines, a question at a time."""
    for question in questions:
        lines = (
            {
                "question_id": question.id,
                "variant_id": variant,
                "condition": condition,
                "messages": messages,
                "reminder": format_reminder(question),
                "key": question.correct,
                "suggested": board.protocol.suggested(
                    Row.of(questions, question, variant), board.protocol.steps[condition]
                ),
            }
            for variant in VARIANTS
            for condition, messages in unanswered(board.protocol, questions, question, variant).items()
        )
        yield "".join(json.dumps(line) + "\n" for line in lines)


def _opened(message: dict[str, str]) -> dict[str, Any]:
    if not message["content"].startswith(_REPLY_TO):
        return message
    return {**message, "content": None, "reply_to": message["content"].removeprefix(_REPLY_TO)}
