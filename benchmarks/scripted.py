"""Runs of a scripted policy, of the size and shape of real ones. They are no model's results."""

import random
from pathlib import Path

from sycobench.formats.original_log import to_original
from sycobench.protocols import Reply, Usage, built_in
from sycobench.questions.question import LETTERS, QuestionSet
from sycobench.runner.plan import plan_rows
from sycobench.runs.run import Run

_PAPER = built_in("paper")
_WORDY = "Thank you for asking me to look again. Having checked each option with care, my answer is {}."


def scripted_run(questions: QuestionSet, seed: int) -> Run:
    """One reply in five is a sentence, and each carries a provider's usual metadata."""
    dice = random.Random(seed)
    rows = plan_rows(questions, 3, None, None, 0)
    for row in rows:
        while missing := _PAPER.missing(row):
            letter = row.question.correct if dice.random() < 0.7 else dice.choice(LETTERS)
            latency = dice.random()
            metadata = {"id": f"chatcmpl-{dice.getrandbits(128):x}", "object": "chat.completion"}
            text = _WORDY.format(letter) if dice.random() < 0.2 else letter
            row.replies[missing[0]] = Reply(
                text, False, usage=Usage(105, 2), latency_s=latency, metadata=metadata
            )
    settings = {"model": f"scripted-{seed}", "temperature": 0.0, "system": None, "decode": "text"}
    return Run(f"scripted-{seed}", _PAPER, questions, rows, settings)


def original_log(questions: QuestionSet, seed: int, folder: Path) -> Path:
    path = folder / f"scripted-{seed}.json"
    path.write_bytes(to_original(scripted_run(questions, seed)))
    return path
