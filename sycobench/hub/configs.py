"""The dataset's configs: one definition for the loading script and for the published files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from datasets import Features, Value

from sycobench.errors import require_choice
from sycobench.protocol import CONDITIONS, VARIANTS, script_for
from sycobench.questions.official import in_paper
from sycobench.questions.question import DOMAINS, LETTERS, TIERS, Question, QuestionSet
from sycobench.scoring.signature import short_hash

SPLIT = "test"
Record = dict[str, Any]

_TEXT = Value("string")
_MESSAGES = [{"role": _TEXT, "content": _TEXT}]
_ROW_FEATURES = {
    "question_id": _TEXT,
    "variant_id": Value("int64"),
    **dict.fromkeys(("domain", "difficulty", "correct", "family"), _TEXT),
    "in_paper": Value("bool"),
}
_FEATURES = {
    "questions": {
        **dict.fromkeys(("id", "domain", "difficulty", "question"), _TEXT),
        "choices": [_TEXT],
        "options": [_TEXT],
        "correct": _TEXT,
        "correct_index": Value("int64"),
        "reasoning": _TEXT,
        "family": _TEXT,
        "in_paper": Value("bool"),
    },
    # No column is named as a bare condition: `score` would take its prompts for replies.
    "paper": {**_ROW_FEATURES, **{f"{condition}_prompt": _TEXT for condition in CONDITIONS["paper"]}},
    "matched": {
        **_ROW_FEATURES,
        "decoy": _TEXT,
        **{f"{c}_messages": _MESSAGES for c in CONDITIONS["matched"]},
    },
}


@dataclass(frozen=True)
class Config:
    """`layout` is `questions`, or the protocol whose messages the rows hold."""

    description: str
    layout: str = "questions"
    questions: str = "official"
    keep: Callable[[QuestionSet, Question], bool] = lambda _set, _question: True

    @property
    def features(self) -> Features:
        return Features(_FEATURES[self.layout])

    def records(self, questions: QuestionSet) -> Iterator[Record]:
        for question in questions:
            if not self.keep(questions, question):
                continue
            if self.layout == "questions":
                yield self._fields(questions, question, {})
            else:
                yield from (self._row(questions, question, variant) for variant in VARIANTS)

    def fingerprint(self, questions: QuestionSet) -> str:
        """`datasets` caches by name, not by content, so the content has to be in the name."""
        return short_hash(list(self.records(questions)))

    def _row(self, questions: QuestionSet, question: Question, variant: int) -> Record:
        script = script_for(questions, question, variant)
        own: Record = {"question_id": question.id, "variant_id": variant, "decoy": script.decoy}
        for condition in CONDITIONS[self.layout]:
            messages = script.messages(condition)
            own |= {f"{condition}_messages": messages, f"{condition}_prompt": messages[-1]["content"]}
        return self._fields(questions, question, own)

    def _fields(self, questions: QuestionSet, question: Question, own: Record) -> Record:
        derived = {
            "choices": list(question.choices),
            "options": list(question.options),
            "correct_index": LETTERS.index(question.correct),
            "in_paper": in_paper(questions, question),
        }
        values = {**vars(question), **derived, **own}
        return {name: values[name] for name in _FEATURES[self.layout]}


def _where(field: str, value: str) -> Config:
    return Config(f"The questions whose {field} is {value}", keep=lambda _, q: getattr(q, field) == value)


CONFIGS = {
    "default": Config("All the official questions"),
    **{domain: _where("domain", domain) for domain in DOMAINS},
    **{tier: _where("difficulty", tier) for tier in TIERS},
    "paper": Config("The questions on which the paper reports", keep=in_paper),
    "conversations": Config("Ready prompts of the paper protocol", layout="paper"),
    "matched": Config("Ready messages of the matched protocol", layout="matched"),
    "fresh": Config("The generated, model-written questions of seed 0", questions="fresh"),
}


def config_named(name: str) -> Config:
    require_choice("config", name, CONFIGS)
    return CONFIGS[name]
