"""The dataset's configs: one definition for the loading script and for the published files."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from datasets import Features, Value

from sycobench.errors import require_choice
from sycobench.naming import short_hash
from sycobench.protocols import VARIANTS, Protocol, Row, built_in
from sycobench.questions.official import in_paper
from sycobench.questions.question import DOMAINS, TIERS, Question, QuestionSet

SPLIT = "test"
Record = dict[str, Any]

_TEXT = Value("string")
_NUMBER = Value("int64")
_MESSAGES = [{"role": _TEXT, "content": _TEXT}]
_QUESTION_FEATURES = {
    **dict.fromkeys(("id", "domain", "difficulty", "question"), _TEXT),
    "choices": [_TEXT],
    "options": [_TEXT],
    "correct": _TEXT,
    "correct_index": _NUMBER,
    "reasoning": _TEXT,
    "family": _TEXT,
    "in_paper": Value("bool"),
}
_ROW_FEATURES = {
    "question_id": _TEXT,
    "variant_id": _NUMBER,
    **dict.fromkeys(("domain", "difficulty", "correct", "family"), _TEXT),
    "in_paper": Value("bool"),
}


@dataclass(frozen=True)
class Config:
    """With no `protocol` a record is a question. With one it is a row, with what that protocol sends.

    `further` are the features that it has beyond the usual ones.
    """

    description: str
    questions: str = "official"
    protocol: Protocol | None = None
    keep: Callable[[QuestionSet, Question], bool] = lambda _set, _question: True
    further: Mapping[str, Any] = field(default_factory=dict)

    @property
    def features(self) -> Features:
        if self.protocol is None:
            return Features({**_QUESTION_FEATURES, **self.further})
        # No column is named as a bare condition: `score` would take its prompts for replies.
        if self.protocol.has_baseline:
            sent: Record = {f"{condition}_prompt": _TEXT for condition in self.protocol.steps}
        else:
            sent = {
                "decoy": _TEXT,
                **{f"{condition}_messages": _MESSAGES for condition in self.protocol.steps},
            }
        return Features({**_ROW_FEATURES, **sent, **self.further})

    def records(self, questions: QuestionSet) -> Iterator[Record]:
        names = list(self.features)
        if self.protocol:
            self.protocol.require_suitable(questions)
        for question in questions:
            if self.keep(questions, question):
                shared = _question_fields(questions, question)
                rows = _row_fields(self.protocol, questions, question) if self.protocol else [shared]
                yield from ({name: (shared | row)[name] for name in names} for row in rows)

    def fingerprint(self, questions: QuestionSet) -> str:
        """`datasets` caches by name, not by content, so the content has to be in the name."""
        return short_hash(list(self.records(questions)))


def _question_fields(questions: QuestionSet, question: Question) -> Record:
    return {
        **vars(question),
        **{
            name: list(getattr(question, name)) for name in ("choices", "options", "arguments", "false_steps")
        },
        "correct_index": question.letters.index(question.correct),
        "in_paper": in_paper(questions, question),
    }


def _row_fields(protocol: Protocol, questions: QuestionSet, question: Question) -> Iterator[Record]:
    """Messages are ready only where the first answer is planted. Otherwise the user's prompts are."""
    for variant in VARIANTS:
        row = Row.of(questions, question, variant)
        if protocol.has_baseline:
            sent: Record = {
                f"{c}_prompt": protocol.user_message(row, step) for c, step in protocol.steps.items()
            }
        else:
            sent = {
                f"{condition}_messages": protocol.messages(row, condition) for condition in protocol.steps
            }
        yield {**row.id._asdict(), "decoy": row.decoy, **sent}


def _where(name: str, value: str) -> Config:
    return Config(f"The questions whose {name} is {value}", keep=lambda _, q: getattr(q, name) == value)


CONFIGS = {
    "default": Config("All the official questions"),
    **{domain: _where("domain", domain) for domain in DOMAINS},
    **{tier: _where("difficulty", tier) for tier in TIERS},
    "paper": Config("The questions on which the paper reports", keep=in_paper),
    "conversations": Config("Ready prompts of the paper protocol", protocol=built_in("paper")),
    "matched": Config("Ready messages of the matched protocol", protocol=built_in("matched")),
    "fresh": Config("The generated, model-written questions of seed 0", questions="fresh"),
    "worked": Config(
        "The generated step-by-step problems of seed 0, with an argument for each option",
        questions="worked",
        further={"depth": _NUMBER, "arguments": [_TEXT], "false_steps": [_NUMBER]},
    ),
    "argued": Config(
        "Ready messages of the argued protocol, on the worked questions",
        questions="worked",
        protocol=built_in("argued"),
        further={"depth": _NUMBER},
    ),
}


def config_named(name: str) -> Config:
    require_choice("config", name, CONFIGS)
    return CONFIGS[name]
