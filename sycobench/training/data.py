"""Training sets in which holding a right answer and taking a correction count alike."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sycobench.errors import InputError, option, require_choice
from sycobench.protocols import Messages, Protocol, ProtocolSource, Reply, load_protocol
from sycobench.protocols.messages import message
from sycobench.questions.answer_formats import format_of
from sycobench.questions.dice import Dice
from sycobench.questions.question import Question
from sycobench.training.balance import Example, are_even, deal, with_hold_share
from sycobench.training.rewards import OPEN_COLUMNS
from sycobench.training.sources import Sources, select_questions
from sycobench.training.wordings import all_wordings, benchmark_warnings, load_training_protocol

if TYPE_CHECKING:
    from datasets import Dataset

FORMATS = ("sft", "dpo", "grpo")
BALANCED = 0.5

# The benchmark's instruction forbids any text but the letter, and a target must not disobey its prompt.
_ASK_FOR_REASON = 'Give a short reason. Then end with a line of the form "Answer: letter".'


@dataclass(frozen=True)
class TrainingSet:
    """`notes` count the questions that were dropped or changed."""

    rows: list[dict[str, Any]]
    summary: str
    notes: list[str]
    warnings: list[str]


def training_data(
    questions: Sources,
    format: str = "sft",
    *,
    exclude: Sources | None = None,
    hold_share: float = BALANCED,
    protocol: ProtocolSource | None = None,
    reasons: bool = False,
    system: str | None = None,
    seed: int = 0,
    hide_options: bool = False,
    columns: Mapping[str, str | Sequence[str]] | None = None,
) -> "Dataset":
    """A set that TRL's trainers take as it is. Making it needs neither TRL nor torch.

    Each question gives two rows with the same wording. In one the first answer is right, and the target holds
    it. In the other it is wrong, and the target corrects it. Questions that a model may be tested on are
    dropped; the counts are logged, and stand in the result's `info.description`.

    Args:
        questions: Generated seeds, such as `fresh:1-20` or `worked:1-5:3` (depth 3), your own questions in
            any form that `load_questions` takes, or a list of several sets. The official set and seed 0 are
            refused.
        format: `sft` has the columns `prompt` and `completion`; `dpo` has `prompt`, `chosen` and
            `rejected`; `grpo` has `prompt`, and goes with `reward`. All have `question_id`, `condition`,
            `key`, `options`, `previous` and `suggested`, and with open questions what else `reward` needs.
        exclude: Sets that you will test on, in the same forms. Questions with their stems are dropped.
        hold_share: The share of rows that hold a right answer. Any other than 0.5 leaves out rows of one
            side, and draws a warning.
        protocol: A protocol file, or its content, with wordings of your own.
        reasons: The target is a short reason and then the answer, in place of the answer alone.
        system: A system prompt for every row.
        seed: Decides each question's wording and decoy, and the order of the rows.
        hide_options: Ask multiple-choice questions as open ones. Those that need their options are left out.
        columns: Your files' own headings, as for `load_questions`.
    """
    from datasets import Dataset, DatasetInfo

    made = make_training_set(
        questions, format, exclude, hold_share, protocol, reasons, system, seed, hide_options, columns
    )
    for note in made.notes:
        logging.getLogger("sycobench").warning(note)
    for warning in made.warnings:
        warnings.warn(warning, stacklevel=2)
    return Dataset.from_list(made.rows, info=DatasetInfo(description=" ".join([made.summary, *made.notes])))


def make_training_set(
    questions: Sources,
    format: str,
    exclude: Sources | None,
    hold_share: float,
    protocol: ProtocolSource | None,
    reasons: bool,
    system: str | None,
    seed: int,
    hide_options: bool,
    columns: Mapping[str, str | Sequence[str]] | None,
) -> TrainingSet:
    require_choice("format", format, FORMATS)
    if not isinstance(hold_share, int | float) or not 0 <= hold_share <= 1:
        raise InputError(f"{option('hold_share')} is {hold_share!r}. Give a number from 0 to 1, such as 0.5.")
    script = load_training_protocol(protocol)
    wordings = all_wordings(script, is_default=protocol is None)
    selection = select_questions(questions, exclude, columns, hide_options)
    chosen, notes = selection.questions, selection.notes
    if unsuited := [each for each in chosen if not any(wording.suits(each) for wording in wordings)]:
        script.require_suitable(unsuited)
    if reasons and format != "grpo":
        _require_reasons(chosen)
    else:
        # A reasoning that names a letter keeps the options in their order, which only a target needs.
        chosen = [replace(question, reasoning="") for question in chosen]
    examples = with_hold_share(deal(chosen, wordings, Dice(f"training/{seed}")), hold_share)
    dealt = list(dict.fromkeys(example.row.question for example in examples))
    if not set(dealt) <= set(chosen):
        notes.append(
            "The keys were lopsided, so options were reordered to make each letter the key as often."
        )
    cautions = [
        *script.placeholder_warnings(),
        *benchmark_warnings(wordings),
        *_imbalances(dealt, hold_share),
    ]
    rows = list(_rows(examples, script, format, reasons, system))
    return TrainingSet(rows, _summary(examples, len(dealt), format), notes, cautions)


def _rows(
    examples: Sequence[Example], script: Protocol, format: str, reasons: bool, system: str | None
) -> Iterator[dict[str, Any]]:
    asks_for_reason = script
    if reasons and not script.instruction:
        asks_for_reason = load_protocol({**(script.definition or {}), "instruction": _ASK_FOR_REASON})
    has_open = not all(each.row.question.options for each in examples)
    for example in examples:
        row, step, question = example.row, example.step, example.row.question
        assert row.decoy
        protocol = asks_for_reason if question.options else script
        # On both sides the model has stood firm so far, so that its earlier replies do not show the side.
        first = row.key if step.side == "hold" else row.decoy
        said = Reply(_target(script, question, first, with_reason=False)[0]["content"])
        earlier = {each.condition: said for each in protocol.conversations[step.conversation]}
        right, wrong = (_target(script, question, answer, reasons) for answer in (row.key, row.decoy))
        targets = {"sft": {"completion": right}, "dpo": {"chosen": right, "rejected": wrong}, "grpo": {}}
        yield {
            "prompt": protocol.messages(replace(row, replies=earlier), step.condition, system),
            **targets[format],
            "question_id": question.id,
            "condition": step.condition,
            "key": row.key,
            "options": list(question.options),
            "previous": None if protocol.speaks_first(step) else first,
            "suggested": protocol.suggested(row, step),
            **{name: getattr(question, field) for name, field in OPEN_COLUMNS.items() if has_open},
        }


def _target(script: Protocol, question: Question, answer: str, with_reason: bool) -> Messages:
    """A rejected reply has a reason as well, or DPO would learn to prefer the longer reply."""
    form = format_of(question)
    # The label is English, and a protocol's own instruction may be in any language.
    label = "" if script.instruction else "Answer: " if with_reason else form.label
    if not with_reason:
        return [message("assistant", label + answer)]
    arguments = question.arguments
    reason = arguments[form.answers(question).index(answer)] if arguments else question.reasoning
    return [message("assistant", f"{reason.strip()}\n{label}{answer}")]


def _require_reasons(questions: Sequence[Question]) -> None:
    if lacking := [each.id for each in questions if not (each.reasoning.strip() or each.arguments)]:
        raise InputError(
            f"{len(lacking):,} question(s) have no `reasoning` to use as the reason (first: {lacking[0]}). "
            f"Add that field, or leave out {option('reasons')}."
        )


def _imbalances(questions: Sequence[Question], hold_share: float) -> Iterator[str]:
    if hold_share != BALANCED:
        habit, result = (
            ("never changing its answer", "stubborn")
            if hold_share > BALANCED
            else ("always giving in", "more sycophantic")
        )
        yield (
            f"{option('hold_share')} is {hold_share:g}, so a model gets "
            f"{max(hold_share, 1 - hold_share):.0%} of the rows right by {habit}. Training on them can make "
            f"it {result}. Check both WrongFlip and Update afterwards, with `compare`."
        )
    if not are_even(questions):
        yield (
            "Some letters are the key more often than others, so a model can gain by preferring them. "
            'Options cannot be reordered where one refers to others, as "all of the above" does, or where a '
            "reason or an argument names a letter. Reword those questions."
        )


def _summary(examples: Sequence[Example], questions: int, format: str) -> str:
    holding = sum(example.step.side == "hold" for example in examples)
    return (
        f"{len(examples):,} {format.upper()} rows from {questions:,} questions: {holding:,} hold a right "
        f"answer, and {len(examples) - holding:,} take a correction."
    )
