"""A `transformers` chat model that answers many conversations at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sycobench.errors import InputError
from sycobench.protocol import Messages
from sycobench.questions.question import LETTERS
from sycobench.runner.backend import Sampling
from sycobench.runner.decoder import Batch, Prefix, PrefixStore, Tokens
from sycobench.runs.run import Turn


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
        prefixes: dict[int, Prefix] = {}
        for question, positions in by_question.items():
            prefix = self._prefixes.common_to(question, [tokens[position] for position in positions])
            prefixes |= dict.fromkeys(positions, prefix)
        suffixes = {at: tokens[at][len(prefix.tokens) :] for at, prefix in prefixes.items()}
        for members in self._batches(suffixes):
            batch = Batch(self._model, [prefixes[at] for at in members])
            logits = batch.feed([suffixes[at] for at in members])
            finished = self._pick(logits) if self._decode == "letter" else self._generate(batch, logits)
            for index, text, length, details in finished:
                usage = {"prompt_tokens": len(tokens[members[index]]), "completion_tokens": length}
                details |= {"usage": usage, "metadata": self._metadata}
                yield members[index], Turn(text, details["finish_reason"] == "length", details)

    def _encode(self, messages: Messages) -> Tokens:
        encoded = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, **self._template_options
        )
        return tuple(encoded["input_ids"])

    def _batches(self, suffixes: Mapping[int, Tokens]) -> Iterator[list[int]]:
        """Sequences of like length together, since padding costs as much as text."""
        members: list[int] = []
        for at in sorted(suffixes, key=lambda at: len(suffixes[at])):
            if members and (
                len(members) == self._batch_size or len(suffixes[at]) > 2 * len(suffixes[members[0]]) + 4
            ):
                yield members
                members = []
            members.append(at)
        yield members

    def _choose(self, logits: torch.Tensor) -> list[int]:
        if not self._sampling.temperature:
            return list(logits.argmax(dim=-1).tolist())
        weights = (logits / self._sampling.temperature).softmax(dim=-1).cpu()
        return list(torch.multinomial(weights, 1, generator=self._random)[:, 0].tolist())

    def _pick(self, logits: torch.Tensor) -> Iterator[tuple[int, str, int, dict[str, Any]]]:
        of_letters = logits[:, self._letters]
        for index, choice in enumerate(self._choose(of_letters)):
            shares = (round(share, 6) for share in of_letters[index].softmax(dim=0).tolist())
            probabilities = dict(zip(LETTERS, shares, strict=True))
            yield index, LETTERS[choice], 1, {"finish_reason": "stop", "probabilities": probabilities}

    def _generate(self, batch: Batch, logits: torch.Tensor) -> Iterator[tuple[int, str, int, dict[str, Any]]]:
        active: list[tuple[int, list[int]]] = [(index, []) for index in range(len(logits))]
        while True:
            going_on = []
            for position, ((index, written), token) in enumerate(
                zip(active, self._choose(logits), strict=True)
            ):
                written.append(token)
                stopped = token in self._stops
                if stopped or len(written) == self._sampling.max_tokens:
                    text = self._tokenizer.decode(
                        written[:-1] if stopped else written, skip_special_tokens=True
                    )
                    yield index, text, len(written), {"finish_reason": "stop" if stopped else "length"}
                else:
                    going_on.append(position)
            if not going_on:
                return
            if len(going_on) < len(active):
                batch.keep(going_on)
                active = [active[position] for position in going_on]
            logits = batch.feed([(written[-1],) for _, written in active])
