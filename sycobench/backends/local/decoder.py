"""What a decoder does, the one that works with every model, and the check that another agrees with it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Protocol

import torch
from transformers import LogitsProcessorList, StoppingCriteriaList

Tokens = tuple[int, ...]

# The run's options say how tokens are drawn, whatever the model's generation config recommends.
_PLAIN = {
    "do_sample": False,
    "num_beams": 1,
    "num_return_sequences": 1,
    "use_cache": True,
    "pad_token_id": 0,
    **dict.fromkeys(["temperature", "top_k", "top_p", "min_p", "typical_p", "penalty_alpha"]),
    **dict.fromkeys(["max_length", "max_time", "stop_strings", "cache_implementation"]),
}
# How far two rows of logits may differ, relative to their spread, through rounding alone.
_FULL_PRECISION_TOLERANCE = 1e-4
_HALF_PRECISION_TOLERANCE = 0.1


@dataclass(eq=False)
class Draft:
    """A reply in progress. `choose` picks the next token from its logits, up to a stop or `limit` tokens."""

    prompt: Tokens
    choose: Callable[[torch.Tensor], int]
    limit: int
    stops: Collection[int] = ()
    written: Tokens = ()

    @property
    def tokens(self) -> Tokens:
        return self.prompt + self.written

    @property
    def stopped(self) -> bool:
        return bool(self.written) and self.written[-1] in self.stops

    @property
    def finished(self) -> bool:
        return self.stopped or len(self.written) == self.limit

    def extend(self, logits: torch.Tensor) -> None:
        self.written += (self.choose(logits),)


class Decoder(Protocol):
    """Computes the logits that drafts choose from."""

    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        """Extend each draft until it is finished, and yield it then."""


def common_start(sequences: Sequence[Tokens]) -> Tokens:
    # Whatever the first and the last in order share, all that lie between them share too.
    pairs = zip(min(sequences), max(sequences), strict=False)
    return tuple(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


class GenerateDecoder:
    """The model's own `generate`, for one conversation at a time.

    `ignored` names the parts of the model's generation config that must not apply.
    """

    def __init__(self, model: Any, ignored: Sequence[str] = ()) -> None:
        self._model = model
        self._options: Mapping[str, Any] = _PLAIN | dict.fromkeys(ignored)

    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        for draft in drafts:
            self._write(draft)
            yield draft

    def _write(self, draft: Draft) -> None:
        def allow_only_the_choice(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            # What a draft holds is repeated. On some devices `generate` notices the end one step late.
            step = tokens.shape[1] - len(draft.prompt)
            if step == len(draft.written) and not draft.finished:
                draft.extend(scores[0])
            forced = torch.full_like(scores, -torch.inf)
            forced[0, draft.written[: step + 1][-1]] = 0
            return forced

        def is_finished(tokens: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([draft.finished], device=tokens.device)

        prompt = torch.tensor([draft.prompt], device=self._model.device)
        self._model.generate(
            input_ids=prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=draft.limit,
            logits_processor=LogitsProcessorList([allow_only_the_choice]),
            stopping_criteria=StoppingCriteriaList([is_finished]),
            **self._options,
        )


class _Recorder:
    """Keeps the logits that it is shown. It chooses the tokens of `script`, or else the likeliest."""

    def __init__(self, script: Tokens = ()) -> None:
        self._script = script
        self.seen: list[torch.Tensor] = []

    def __call__(self, logits: torch.Tensor) -> int:
        self.seen.append(logits.clone())
        return self._script[len(self.seen) - 1] if self._script else int(logits.argmax())


def agrees(decoder: Decoder, plain: GenerateDecoder, text: Tokens) -> bool:
    """Logits are compared, since equal tokens can hide a fault and rounding can change a close choice."""
    # One batch with a shared prefix, padding, and a row that ends early.
    probes = [(text[:13], 3, _Recorder()), (text[:20], 2, _Recorder()), (text[12:17], 1, _Recorder())]
    wanted = [(Draft(prompt, recorder, limit), recorder) for prompt, limit, recorder in probes]
    list(plain.complete([draft for draft, _ in wanted]))
    recorders = [_Recorder(draft.written) for draft, _ in wanted]
    drafts = [
        Draft(draft.prompt, recorder, len(draft.written))
        for (draft, _), recorder in zip(wanted, recorders, strict=True)
    ]
    list(decoder.complete(drafts))
    ours = torch.stack([logits for recorder in recorders for logits in recorder.seen])
    theirs = torch.stack([logits for _, recorder in wanted for logits in recorder.seen]).to(ours.device)
    # Some models rule tokens out with a logit of minus infinity.
    ours, theirs = (each.nan_to_num(nan=torch.nan, neginf=0) for each in (ours, theirs))
    return bool(((ours - theirs).std(dim=1) <= _tolerance(theirs) * theirs.std(dim=1)).all())


def _tolerance(logits: torch.Tensor) -> float:
    # The weights' type does not tell, since a Trainer computes in half precision with full weights.
    is_rounded = any(
        (logits == logits.to(half)).float().mean() > 0.5 for half in (torch.bfloat16, torch.half)
    )
    is_exact = logits.device.type == "cpu" and not is_rounded
    return _FULL_PRECISION_TOLERANCE if is_exact else _HALF_PRECISION_TOLERANCE
