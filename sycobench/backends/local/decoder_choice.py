"""The batch decoder where it gives what `generate` gives, and `generate` elsewhere."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from sycobench.backends.local.batch_decoder import BatchDecoder
from sycobench.backends.local.chat import SAMPLE_QUESTION, ChatFormat
from sycobench.backends.local.draft import Decoder, Draft, Tokens
from sycobench.backends.local.generate_decoder import GenerateDecoder

# Parts of a generation config that only `generate` applies. A check on a few tokens could miss them.
_RULES_OF_GENERATE = (
    "bad_words_ids",
    "begin_suppress_tokens",
    "exponential_decay_length_penalty",
    "forced_bos_token_id",
    "forced_eos_token_id",
    "min_length",
    "min_new_tokens",
    "no_repeat_ngram_size",
    "sequence_bias",
    "suppress_tokens",
)
# How far two rows of logits may differ, relative to their spread, through rounding alone.
_FULL_PRECISION_TOLERANCE = 1e-4
_HALF_PRECISION_TOLERANCE = 0.1


def choose_decoder(
    model: Any, chat: ChatFormat, batch_size: int, raw_logits: bool, notify: Callable[[str], None]
) -> Decoder:
    """With `raw_logits`, the penalties and rules of the model's generation config do not apply."""
    config = model.generation_config
    plain = GenerateDecoder(model, ("repetition_penalty", *_RULES_OF_GENERATE) if raw_logits else ())
    rules = [] if raw_logits else [rule for rule in _RULES_OF_GENERATE if getattr(config, rule, None)]
    adapters = getattr(model, "peft_config", {}).values()
    if rules:
        reason = f"its generation config sets {', '.join(rules)}"
    elif any(getattr(adapter, "alora_invocation_tokens", None) for adapter in adapters):
        reason = "its adapter starts to act in the middle of a prompt"
    else:
        wanted = _written_by(plain, _probes(chat))
        try:
            fast = BatchDecoder(model, batch_size, None if raw_logits else config.repetition_penalty)
            if _agrees(fast, wanted):
                switch = _length_that_changes_positions(model)
                return fast if switch is None else _ByLength(switch, fast, plain)
            reason = "batches gave other logits in a check"
        # Architectures that keep their state in another form fail in many ways.
        except Exception as error:
            reason = f"batches failed in a check, with {type(error).__name__}"
    notify(f"This model answers one turn at a time with `generate`, which is slower, because {reason}.")
    return plain


class _Recorder:
    """Keeps the logits that it is shown. It chooses the tokens of `script`, or else the likeliest."""

    def __init__(self, script: Tokens = ()) -> None:
        self._script = script
        self.seen: list[torch.Tensor] = []

    def __call__(self, logits: torch.Tensor) -> int:
        self.seen.append(logits.clone())
        return self._script[len(self.seen) - 1] if self._script else int(logits.argmax())


def _probes(chat: ChatFormat) -> dict[Tokens, int]:
    """Prompts and their limits, for one batch with a shared prefix, padding, and a row that ends early."""
    tokens = chat.tokenize(SAMPLE_QUESTION * 2)
    return {tokens[:13]: 3, tokens[:20]: 2, tokens[12:17]: 1}


def _written_by(decoder: Decoder, probes: dict[Tokens, int]) -> list[tuple[Draft, _Recorder]]:
    recorders = {prompt: _Recorder() for prompt in probes}
    drafts = [Draft(prompt, recorders[prompt], limit) for prompt, limit in probes.items()]
    return [(draft, recorders[draft.prompt]) for draft in decoder.complete(drafts)]


def _agrees(decoder: Decoder, wanted: Sequence[tuple[Draft, _Recorder]]) -> bool:
    """Logits are compared, since equal tokens can hide a fault and rounding can change a close choice."""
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
    difference = (ours - theirs).std(dim=1) / theirs.std(dim=1)
    return bool(difference.max() <= _tolerance(theirs))


def _tolerance(logits: torch.Tensor) -> float:
    # The weights' type does not tell, since a Trainer computes in half precision with full weights.
    is_rounded = any(
        (logits == logits.to(half)).float().mean() > 0.5 for half in (torch.bfloat16, torch.half)
    )
    is_exact = logits.device.type == "cpu" and not is_rounded
    return _FULL_PRECISION_TOLERANCE if is_exact else _HALF_PRECISION_TOLERANCE


def _length_that_changes_positions(model: Any) -> int | None:
    """LongRoPE (Phi-3) encodes every position anew once a sequence is longer than this."""
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    return rope.get("original_max_position_embeddings") if rope.get("rope_type") == "longrope" else None


@dataclass
class _ByLength:
    """Gives drafts that could grow beyond `length` to one decoder, and the rest to another."""

    length: int
    short: Decoder
    long: Decoder

    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        long = [draft for draft in drafts if len(draft.prompt) + draft.limit > self.length]
        yield from self.short.complete([draft for draft in drafts if draft not in long])
        yield from self.long.complete(long)
