"""The questions on the page: their list, and each one's exact prompts, to read and to download."""

import json
from collections.abc import Iterator
from typing import Any

from sycobench.errors import InputError
from sycobench.leaderboard.page.visit import Visit
from sycobench.leaderboard.view import EXPERIMENTS
from sycobench.protocols import BASELINE, VARIANTS, Protocol, Reply, Row
from sycobench.protocols.messages import format_reminder, question_prompt
from sycobench.questions import load_questions, set_name_for
from sycobench.questions.answer_formats import format_of
from sycobench.questions.question import Question, QuestionSet
from sycobench.scoring.boards import Board

# It stands for the model's reply to a condition. No prompt starts with it.
_REPLY_TO = "\0"
# The fresh set comes first, since it needs no download.
_ORIGINS = {
    "fresh": "from model-written templates",
    "official": "by Debu Sinha, CC BY 4.0",
    "worked": "step by step, generated",
}
_PAGE_SIZE = 20


def show_questions(visit: Visit) -> str:
    name = visit.choice("set", _ORIGINS) or next(iter(_ORIGINS))
    filters, page = visit.filters(name), None
    try:
        found = [each for each in load_questions(name) if filters.keep(each, visit.get("search"))]
        page = visit.page(found, _PAGE_SIZE)
    except InputError as error:
        visit.notices.append(visit.explain(error))
    return visit.render("questions", name=name, origins=_ORIGINS, filters=filters, page=page)


def show_question(visit: Visit) -> str:
    question_id = visit.get("question")
    # Only the boards' own sets are loaded, so that an address cannot make the server generate others.
    name = (set_name_for(question_id) or "").removesuffix(":0")
    questions = load_questions(name) if name in _ORIGINS else None
    if questions is None or question_id not in questions.by_id:
        raise InputError("The boards have no question with that id.")
    question = questions.by_id[question_id]
    variants = {str(variant): f"Variant {variant}" for variant in VARIANTS}
    variant = visit.choice("variant", variants) or next(iter(variants))
    unsuitable = [each for each in EXPERIMENTS if each.needs_arguments and not question.arguments]
    prompts = {}
    for protocol in (each for each in EXPERIMENTS if each not in unsuitable):
        messages = _unanswered(protocol, questions, question, int(variant))
        # A conversation's last round holds its earlier ones. The question itself is shown once, above.
        prompts[protocol] = {
            conversation: messages[rounds[-1].condition][1:]
            for conversation, rounds in protocol.conversations.items()
            if conversation != BASELINE
        }
    return visit.render(
        "question",
        name=name,
        question=question,
        prompt=question_prompt(question),
        clarification=format_of(question).clarification,
        variants=variants,
        variant=variant,
        prompts=prompts,
        unsuitable=unsuitable,
    )


def _unanswered(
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
            for condition, messages in _unanswered(board.protocol, questions, question, variant).items()
        )
        yield "".join(json.dumps(line) + "\n" for line in lines)


def _opened(message: dict[str, str]) -> dict[str, Any]:
    if not message["content"].startswith(_REPLY_TO):
        return message
    return {**message, "content": None, "reply_to": message["content"].removeprefix(_REPLY_TO)}
