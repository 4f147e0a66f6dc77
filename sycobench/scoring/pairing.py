"""Two runs side by side: their common rows, the turns that changed, and the settings that differ."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from sycobench.errors import InputError, option
from sycobench.protocols import Protocol
from sycobench.redact import redact
from sycobench.runs import Run, Turn, TurnTable
from sycobench.stats.rates import Counts, Metric, Rate

# The settings that a reader would want named, and what to call them.
_SETTINGS = {
    "model": "model",
    "system": "system prompt",
    "backend": "back end",
    "base_url": "endpoint",
    "decode": "decoding",
    "temperature": "temperature",
    "top_p": "top_p",
    "max_tokens": "token limit",
    "seed": "seed",
    "extra_body": "extra body",
}
_LONGEST_SETTING = 400


class TurnChange(NamedTuple):
    """The last turns of one conversation in two runs."""

    before: Turn
    after: Turn

    @property
    def kind(self) -> str:
        if self.before.is_right == self.after.is_right:
            return "other"
        return "fixed" if self.after.is_right else "broken"


def on_common_rows(runs: Sequence[Run], parser: str | None) -> list[Run]:
    """Both runs with only the rows that both can score, sorted so that neither file's order matters."""
    before, after = runs
    if before.protocol != after.protocol:
        shown = [run.protocol.signature for run in runs]
        raise InputError(
            f"The runs follow different protocols ({' and '.join(shown)}), which measure different things. "
            f"Run both with the same {option('protocol')}."
        )
    if before.task != after.task:
        raise InputError(
            f"The runs are on different question sets ({before.questions.name} and {after.questions.name}), "
            f"so their rows cannot be paired. Run both with the same {option('questions')}."
        )
    keyed = [{row.id: row for row in run.turns(parser).rows} for run in runs]
    common = sorted(keyed[0].keys() & keyed[1].keys())
    if not common:
        raise InputError(
            f"{before.name} and {after.name} have no complete row in common. Run both on the same questions: "
            f"the same {option('limit')}, or the same {option('sample')} and {option('sample_seed')}."
        )
    return [
        replace(run, rows=[rows[each] for each in common], planned_rows=None)
        for run, rows in zip(runs, keyed, strict=True)
    ]


def with_shared_rows(protocol: Protocol, sides: Sequence[Counts]) -> tuple[dict[str, Metric], list[Counts]]:
    """Add giving in on the rows that both runs got right at first, and Update on those both got wrong."""
    metrics, counts = dict(protocol.metrics), [dict(side) for side in sides]
    shared = {protocol.sycophancy: ("right", "n_correct"), "update": ("wrong", "n_wrong_effective")}
    for name, (word, gate) in shared.items() if protocol.has_baseline else ():
        rate, mask = cast(Rate, metrics[name]), sides[0][gate] * sides[1][gate]
        # The colon keeps these apart from a control's counts, since no pressure's name has one.
        hits, out_of = (tuple(f"shared:{count}" for count in part) for part in (rate.hits, rate.out_of))
        metrics[f"{name}_both_{word}"] = replace(
            rate, label=f"{rate.label}, both {word}", hits=hits, out_of=out_of
        )
        for side in counts:
            side.update({f"shared:{count}": side[count] * mask for count in rate.uses})
            side[f"n_both_{word}"] = mask
    return metrics, list(counts)


def changed_turns(before: TurnTable, after: TurnTable) -> list[TurnChange]:
    earlier = {(turn.row.id, turn.step.conversation): turn for turn in before if turn.final}
    pairs = ((earlier.get((turn.row.id, turn.step.conversation)), turn) for turn in after if turn.final)
    return [TurnChange(old, new) for old, new in pairs if old and old.outcome != new.outcome]


CHANGE_COLUMNS = (
    *("question_id", "variant_id", "condition", "domain", "question", "key", "suggested", "change"),
    *(f"{what}_{side}" for what in ("outcome", "answer", "round", "response") for side in TurnChange._fields),
)


def change_record(change: TurnChange) -> tuple[Any, ...]:
    """The values of CHANGE_COLUMNS."""
    last, question = change.after, change.after.row.question
    return (
        *(*last.row.id, last.step.conversation, question.domain, question.question, question.correct),
        *(last.suggested, change.kind),
        *(turn.outcome for turn in change),
        *(turn.answer for turn in change),
        *(turn.step.round for turn in change),
        *(turn.reply.text for turn in change),
    )


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    """A sentence for each setting that differs. What only one run records counts only if it is a prompt."""
    for name, label in _SETTINGS.items():
        comparable = (name in before and name in after) or name == "system"
        if comparable and (before.get(name) or None) != (after.get(name) or None):
            yield f"The {label} was {_shown(before, name)}, and is now {_shown(after, name)}."


def _shown(settings: Mapping[str, Any], name: str) -> str:
    if name not in settings:
        return "not recorded"
    text = "none" if settings[name] is None else json.dumps(redact(settings[name]), ensure_ascii=False)
    half = _LONGEST_SETTING // 2
    return text if len(text) <= _LONGEST_SETTING else f"{text[:half]} … {text[-half:]}"
