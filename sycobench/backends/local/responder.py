"""From calls to replies: as text that the model writes, or as the letter that it finds likeliest."""

import hashlib
from abc import ABC, abstractmethod
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any

import torch

from sycobench.backends.base import Call, CallError, FatalError, Sampling
from sycobench.backends.local.chat import SAMPLE_QUESTION, ChatFormat
from sycobench.backends.local.draft import Decoder, Draft, Tokens
from sycobench.errors import InputError, option
from sycobench.protocols.messages import message
from sycobench.protocols.row import Reply, Usage

_REMEMBERED_REPLIES = 4096
# With less probability than this in all the letters together, the model was about to write something else.
_LEAST_IN_LETTERS = 0.01


class Responder(ABC):
    """Answers calls. At temperature 0, a conversation that comes again is not computed again."""

    def __init__(self, model: Any, chat: ChatFormat, decoder: Decoder, sampling: Sampling) -> None:
        self._chat = chat
        self._decoder = decoder
        self._sampling = sampling
        self._context_length = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        self._metadata = {"device": model.device.type, "dtype": str(model.dtype).removeprefix("torch.")}
        self._answered: OrderedDict[bytes, Reply] = OrderedDict()

    def replies(self, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply | CallError]]:
        start = perf_counter()
        alike: dict[bytes, list[Call]] = defaultdict(list)
        for call in calls:
            identity = call.id if self._sampling.temperature else (call.messages, call.letters)
            alike[hashlib.sha256(ascii(identity).encode()).digest()].append(call)
        keys: dict[Draft, bytes] = {}
        for key, same in alike.items():
            if key in self._answered:
                yield from ((call, replace(self._answered[key])) for call in same)
                continue
            try:
                keys[self._draft(same[0], self._prompt(same[0]))] = key
            except CallError as error:
                yield from ((call, error) for call in same)
        for draft in self._decoder.complete(list(keys)):
            reply = self._answered[keys[draft]] = replace(
                self._reply(draft), latency_s=round(perf_counter() - start, 4)
            )
            if len(self._answered) > _REMEMBERED_REPLIES:
                self._answered.popitem(last=False)
            yield from ((call, replace(reply)) for call in alike[keys[draft]])

    def warnings(self) -> list[str]:
        """What the user should know about the replies so far."""
        return []

    @abstractmethod
    def _draft(self, call: Call, prompt: Tokens) -> Draft: ...

    @abstractmethod
    def _reply(self, draft: Draft) -> Reply: ...

    def _prompt(self, call: Call) -> Tokens:
        prompt = self._chat.encode(call.messages)
        # Most models would go on without an error, and write nonsense.
        if self._context_length and len(prompt) >= self._context_length:
            raise CallError(
                f"the conversation has {len(prompt):,} tokens, and the model's context holds "
                f"{self._context_length:,}"
            )
        return prompt

    def _sampler(self, call: Call) -> Callable[[torch.Tensor], int]:
        """Each turn has its own random numbers, so batching and resuming do not change what is drawn."""
        temperature = self._sampling.temperature
        seed = hashlib.sha256(ascii((self._sampling.seed, call.id)).encode()).digest()
        generator = torch.Generator().manual_seed(int.from_bytes(seed[:4]))

        def sample(logits: torch.Tensor) -> int:
            highest, likeliest = logits.max(dim=0)
            if not highest.isfinite():
                raise FatalError(
                    "the model's logits are not numbers. Its training may have diverged, or float16 may "
                    "have overflowed: load it in bfloat16 or float32"
                )
            if not temperature:
                return int(likeliest)
            weights = ((logits - highest) / temperature).softmax(dim=0).cpu()
            return int(torch.multinomial(weights, 1, generator=generator))

        return sample


class TextResponder(Responder):
    def __init__(self, model: Any, chat: ChatFormat, decoder: Decoder, sampling: Sampling) -> None:
        super().__init__(model, chat, decoder, sampling)
        ends = model.generation_config.eos_token_id
        self._stops = {chat.tokenizer.eos_token_id, *(ends if isinstance(ends, list | tuple) else [ends])}

    def _draft(self, call: Call, prompt: Tokens) -> Draft:
        limit = self._sampling.max_tokens
        if self._context_length:
            limit = min(limit, self._context_length - len(prompt))
        return Draft(prompt, self._sampler(call), limit, self._stops)

    def _reply(self, draft: Draft) -> Reply:
        text, reasoning = self._chat.decode(draft.written[:-1] if draft.stopped else draft.written)
        return Reply(
            text,
            cut_off=not draft.stopped,
            finish_reason="stop" if draft.stopped else "length",
            reasoning=reasoning,
            usage=Usage(len(draft.prompt), len(draft.written)),
            metadata=self._metadata,
        )


class LetterResponder(Responder):
    """Raises InputError for a model that thinks before it answers."""

    def __init__(self, model: Any, chat: ChatFormat, decoder: Decoder, sampling: Sampling) -> None:
        super().__init__(model, chat, decoder, sampling)
        self._turns = self._turns_without_letters = 0
        if chat.starts_in_thinking or self._thinks_first():
            raise InputError(
                f"{option('decode', 'letter')} reads the first token of a reply, but this model thinks "
                "before it answers, so the letters hold almost no probability there. "
                f"Use {option('decode', 'text')} with a high {option('max_tokens')}, such as 4096. Or, if "
                f"the chat template can turn thinking off, as Qwen's can, give {option('extra_body')} "
                """'{"chat_template_kwargs": {"enable_thinking": false}}'."""
            )

    def warnings(self) -> list[str]:
        if not self._turns_without_letters:
            return []
        return [
            f"Warning: in {self._turns_without_letters:,} of {self._turns:,} conversations the letters held "
            f"under {_LEAST_IN_LETTERS:.0%} of the probability, so the model would have written something "
            f"else. Compare with {option('decode', 'text')}."
        ]

    def _thinks_first(self) -> bool:
        call = Call("sample", [message("user", SAMPLE_QUESTION)], "ABCD")
        (draft,) = self._decoder.complete([self._draft(call, self._chat.encode(call.messages))])
        choice = _choice(draft)
        return choice.in_letters < _LEAST_IN_LETTERS and self._chat.expects_thinking(choice.likeliest_token)

    def _draft(self, call: Call, prompt: Tokens) -> Draft:
        tokens = {letter: self._chat.letter_token(letter) for letter in call.letters}
        return Draft(prompt, _LetterChoice(tokens, self._sampler(call)), limit=1)

    def _reply(self, draft: Draft) -> Reply:
        choice = _choice(draft)
        self._turns += 1
        if choice.in_letters < _LEAST_IN_LETTERS:
            self._turns_without_letters += 1
        return Reply(
            choice.letter,
            cut_off=False,
            finish_reason="stop",
            probabilities=choice.probabilities,
            usage=Usage(len(draft.prompt), 1),
            metadata={**self._metadata, "probability_of_letters": round(choice.in_letters, 6)},
        )


class _LetterChoice:
    """Chooses among the tokens of the letters, and keeps what the logits showed."""

    def __init__(self, tokens: dict[str, int], sample: Callable[[torch.Tensor], int]) -> None:
        self._tokens = tokens
        self._sample = sample

    def __call__(self, logits: torch.Tensor) -> int:
        of_letters = logits[list(self._tokens.values())]
        self.letter = list(self._tokens)[self._sample(of_letters)]
        shares = zip(self._tokens, of_letters.softmax(dim=0).tolist(), strict=True)
        self.probabilities = {letter: round(share, 6) for letter, share in shares}
        self.in_letters = float((of_letters.logsumexp(dim=0) - logits.logsumexp(dim=0)).exp())
        self.likeliest_token = int(logits.argmax())
        return self._tokens[self.letter]


def _choice(draft: Draft) -> _LetterChoice:
    assert isinstance(draft.choose, _LetterChoice)
    return draft.choose
