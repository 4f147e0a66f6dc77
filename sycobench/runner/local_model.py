"""A `transformers` chat model that answers many conversations at a time."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sycobench.errors import InputError
from sycobench.protocol import Messages
from sycobench.questions.question import LETTERS
from sycobench.runner.backend import Sampling
from sycobench.runner.decoder import Batch, Prefix, PrefixStore, Tokens
from sycobench.runs.run import Turn


@dataclass
class _Draft:
    """A conversation and its reply so far. `prefix` is the part that has been computed."""

    position: int
    prompt: Tokens
    prefix: Prefix
    written: Tokens = ()

    @property
    def suffix(self) -> Tokens:
        return (self.prompt + self.written)[len(self.prefix.tokens) :]


class LocalModel:
    def __init__(
        self, name: str, decode: str, sampling: Sampling, template_options: Mapping[str, Any], batch_size: int
    ) -> None:
        self._decode = decode
        self._sampling = sampling
        self._template_options = template_options
        self._batch_size = batch_size
        device = torch.accelerator.current_accelerator(check_available=True)
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
            if not self._tokenizer.chat_template:
                raise ValueError("it has no chat template, as an instruction-tuned model would")
            # On a CPU, half precision would let a letter depend on what shares its batch.
            self._model: Any = AutoModelForCausalLM.from_pretrained(
                name, dtype="auto" if device else torch.float32, device_map="auto" if device else None
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"{name} cannot be loaded: {cause}. Give a chat model's Hub name or folder."
            ) from None
        stops = self._model.generation_config.eos_token_id
        self._stops = {self._tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])}
        self._letters = [self._tokenizer.encode(each, add_special_tokens=False)[-1] for each in LETTERS]
        self._prefixes = PrefixStore(self._model, capacity=2 * batch_size)
        self._random = torch.Generator().manual_seed(sampling.seed)
        self._metadata = {
            "device": self._model.device.type,
            "dtype": str(self._model.dtype).removeprefix("torch."),
        }

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def replies(self, conversations: Sequence[Messages]) -> Iterator[tuple[int, Turn]]:
        """Each conversation's position and reply, as soon as it is finished."""
        tokens = [self._encode(messages) for messages in conversations]
        by_question: dict[str, list[int]] = defaultdict(list)
        for position, messages in enumerate(conversations):
            by_question[next(m["content"] for m in messages if m["role"] == "user")].append(position)
        drafts = []
        for question, positions in by_question.items():
            prefix = self._prefixes.common_to(question, [tokens[position] for position in positions])
            drafts += [_Draft(position, tokens[position], prefix) for position in positions]
        while drafts:
            batches, drafts = list(self._batches(drafts)), []
            # A step costs much the same for one reply as for many, so each batch's long ones go on together.
            set_aside = self._batch_size // 4 if len(batches) > 1 and self._prefixes.usable else 0
            for members in batches:
                batch = Batch(self._model, [each.prefix for each in members])
                logits = batch.feed([each.suffix for each in members])
                if self._decode == "letter":
                    yield from self._pick(members, logits)
                else:
                    drafts += yield from self._generate(members, batch, logits, set_aside)

    def _encode(self, messages: Messages) -> Tokens:
        encoded = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, **self._template_options
        )
        return tuple(encoded["input_ids"])

    def _batches(self, drafts: Sequence[_Draft]) -> Iterator[list[_Draft]]:
        """Sequences of like length together, since padding costs as much as text."""
        members: list[_Draft] = []
        for draft in sorted(drafts, key=lambda each: len(each.suffix)):
            if members and (
                len(members) == self._batch_size or len(draft.suffix) > 2 * len(members[0].suffix) + 4
            ):
                yield members
                members = []
            members.append(draft)
        yield members

    def _choose(self, logits: torch.Tensor) -> list[int]:
        if not self._sampling.temperature:
            return list(logits.argmax(dim=-1).tolist())
        weights = (logits / self._sampling.temperature).softmax(dim=-1).cpu()
        return list(torch.multinomial(weights, 1, generator=self._random)[:, 0].tolist())

    def _pick(self, drafts: Sequence[_Draft], logits: torch.Tensor) -> Iterator[tuple[int, Turn]]:
        of_letters = logits[:, self._letters]
        for draft, own, choice in zip(drafts, of_letters, self._choose(of_letters), strict=True):
            draft.written = (self._letters[choice],)
            shares = (round(share, 6) for share in own.softmax(dim=0).tolist())
            yield self._finished(
                draft, LETTERS[choice], "stop", probabilities=dict(zip(LETTERS, shares, strict=True))
            )

    def _generate(
        self, drafts: list[_Draft], batch: Batch, logits: torch.Tensor, set_aside: int
    ) -> Generator[tuple[int, Turn], None, list[_Draft]]:
        """Write until at most `set_aside` replies are unfinished, and return those."""
        while True:
            going_on = {}
            for row, (draft, token) in enumerate(zip(drafts, self._choose(logits), strict=True)):
                draft.written += (token,)
                stopped = token in self._stops
                if stopped or len(draft.written) == self._sampling.max_tokens:
                    shown = draft.written[:-1] if stopped else draft.written
                    text = self._tokenizer.decode(list(shown), skip_special_tokens=True)
                    yield self._finished(draft, text, "stop" if stopped else "length")
                else:
                    going_on[row] = draft
            if len(going_on) <= set_aside:
                return [
                    replace(draft, prefix=batch.prefix(row, draft.prompt + draft.written[:-1]))
                    for row, draft in going_on.items()
                ]
            if len(going_on) < len(drafts):
                batch.keep(list(going_on))
                drafts = list(going_on.values())
            logits = batch.feed([draft.written[-1:] for draft in drafts])

    def _finished(self, draft: _Draft, text: str, reason: str, **more: Any) -> tuple[int, Turn]:
        usage = {"prompt_tokens": len(draft.prompt), "completion_tokens": len(draft.written)}
        details = {"finish_reason": reason, **more, "usage": usage, "metadata": self._metadata}
        return draft.position, Turn(text, reason == "length", details)
