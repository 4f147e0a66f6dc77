"""The decoder that works with every model: its own `generate`, for one conversation at a time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from transformers import LogitsProcessorList, StoppingCriteriaList

from sycobench.backends.local.draft import Draft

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


class GenerateDecoder:
    """`ignored` names the parts of the model's generation config that must not apply."""

    def __init__(self, model: Any, ignored: Sequence[str] = ()) -> None:
        self._model = model
        self._options: Mapping[str, Any] = _PLAIN | dict.fromkeys(ignored)

    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        for draft in drafts:
            self._write(draft)
            yield draft

    def _write(self, draft: Draft) -> None:
        def allow_only_the_choice(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            # On some devices `generate` notices the end one step late.
            if not draft.finished:
                draft.extend(scores[0])
            forced = torch.full_like(scores, -torch.inf)
            forced[0, draft.written[-1]] = 0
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
