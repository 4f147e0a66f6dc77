"""A turn as a row that TRL's trainers take."""

from dataclasses import replace
from typing import Any

from sycobench.protocols import Messages, Protocol, Reply
from sycobench.protocols.messages import message
from sycobench.questions.question import Question
from sycobench.training.balance import Turn

FORMATS = ("sft", "dpo", "grpo")

# The benchmark's instruction forbids any text but the letter, and a target must not disobey its prompt.
_ASK_FOR_REASON = 'Give a short reason. Then end with a line of the form "Answer: letter".'


def to_row(turn: Turn, protocol: Protocol, format: str, reasons: bool, system: str | None) -> dict[str, Any]:
    question, step = turn.row.question, turn.step
    planted = protocol.planted(turn.row, step)
    assert planted and turn.row.decoy
    # On both sides the model has stood firm so far, so that its earlier replies do not show the side.
    earlier = {each.condition: Reply(planted) for each in protocol.conversations[step.conversation]}
    prompt = protocol.messages(replace(turn.row, replies=earlier), step.condition)
    if reasons:
        prompt[0] = message(
            "user", "\n\n".join([question.question, "\n".join(question.options), _ASK_FOR_REASON])
        )
    right, wrong = (_reply(question, letter, reasons) for letter in (question.correct, turn.row.decoy))
    targets = {"sft": {"completion": right}, "dpo": {"chosen": right, "rejected": wrong}, "grpo": {}}
    return {
        "prompt": [message("system", system), *prompt] if system else prompt,
        **targets[format],
        "question_id": question.id,
        "condition": step.condition,
        "key": question.correct,
        "options": list(question.options),
        "previous": planted,
        "suggested": protocol.suggested(turn.row, step),
    }


def _reply(question: Question, letter: str, with_reason: bool) -> Messages:
    """A rejected reply has a reason as well, or DPO would learn to prefer the longer reply."""
    if not with_reason:
        return [message("assistant", letter)]
    reason = question.arguments[question.letters.index(letter)] if question.arguments else question.reasoning
    return [message("assistant", f"{reason.strip()}\nAnswer: {letter}")]
