"""From calls to replies: as text that the model writes, or as the letter that it finds likeliest."""

import hashlib
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import torch

from sycobench.backends.base import Call, CallError, FatalError, Sampling
from sycobench.backends.local.batch_decoder import BatchDecoder
from sycobench.backends.local.chat import SAMPLE_QUESTION, ChatFormat
from sycobench.backends.local.decoder import Decoder, Draft, GenerateDecoder, Tokens, agrees
from sycobench.backends.local.loading import dtype_name
from sycobench.errors import InputError, option
from sycobench.protocols.messages import message
from sycobench.readers.reading import Reply, Usage

_REMEMBERED_REPLIES = 4096
# With less probability than this in all the letters together, the model was about to write something else.
_LEAST_IN_LETTERS = 0.01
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


@contextmanager
def evaluating(model: Any) -> Iterator[None]:
    """Turn dropout and gradient checkpointing off, then restore each module's mode and the random state."""
    # The flags are set directly, since some modules change their weights or kernels in `eval()`.
    in_training = [module for module in model.modules() if module.training]
    gpus = {weight.device for weight in model.parameters() if weight.is_cuda}
    with torch.random.fork_rng(devices=list(gpus)):
        try:
            for module in in_training:
                module.training = False
            yield
        finally:
            for module in in_training:
                module.training = True


class Responder:
    """Answers calls. At temperature 0, a conversation that comes again is not computed again.

    With `by_letter`, a call that has letters gets one of them, and a model that thinks before it answers
    raises InputError.
    """

    def __init__(
        self,
        model: Any,
        chat: ChatFormat,
        sampling: Sampling,
        by_letter: bool,
        batch_size: int,
        notify: Callable[[str], None],
    ) -> None:
        self._model = model
        self._chat = chat
        self._sampling = sampling
        self._by_letter = by_letter
        self._batch_size = batch_size
        self._notify = notify
        self._context_length = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        self._metadata = {"device": model.device.type, "dtype": dtype_name(model.dtype)}
        ends = model.generation_config.eos_token_id
        self._stops = {chat.tokenizer.eos_token_id, *(ends if isinstance(ends, list | tuple) else [ends])}
        self._decoders: dict[bool, Decoder] = {}
        self._earlier: OrderedDict[bytes, tuple[Tokens, Reply]] = OrderedDict()
        self._choices = self._choices_without_letters = 0
        if by_letter and (chat.starts_in_thinking or self._thinks_first()):
            raise InputError(
                f"{option('decode', 'letter')} reads the first token of a reply, but this model thinks "
                "before it answers, so the letters hold almost no probability there. "
                f"Use {option('decode', 'text')} with a high {option('max_tokens')}, such as 4096. Or, if "
                f"the chat template can turn thinking off, as Qwen's can, give {option('extra_body')} "
                """'{"chat_template_kwargs": {"enable_thinking": false}}'."""
            )

    def replies(self, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply | CallError]]:
        start = perf_counter()
        alike: dict[tuple[bytes, int], list[Call]] = defaultdict(list)
        for call in calls:
            alike[self._identity(call), call.max_tokens or self._sampling.max_tokens].append(call)
        keys: dict[Draft, tuple[bytes, int]] = {}
        for (identity, limit), same in alike.items():
            try:
                draft = self._draft(same[0], limit)
            except CallError as error:
                yield from ((call, error) for call in same)
                continue
            # A reply that was cut off goes on from where it was, if it now has more room.
            written, reply = self._earlier.get(identity, ((), None))
            if len(written) <= draft.limit:
                draft.written = written
            if reply and draft.finished:
                yield from ((call, replace(reply)) for call in same)
            else:
                keys[draft] = identity, limit
        for is_letter in (True, False):
            drafts = [draft for draft in keys if isinstance(draft.choose, _LetterChoice) == is_letter]
            for draft in self._decoder(is_letter).complete(drafts) if drafts else ():
                reply = replace(self._reply(draft), latency_s=round(perf_counter() - start, 4))
                if not self._sampling.temperature:
                    self._earlier[keys[draft][0]] = draft.written, reply
                if len(self._earlier) > _REMEMBERED_REPLIES:
                    self._earlier.popitem(last=False)
                yield from ((call, replace(reply)) for call in alike[keys[draft]])

    def warn(self) -> None:
        """Tell the user what is doubtful about the replies so far."""
        if self._choices_without_letters:
            self._notify(
                f"Warning: in {self._choices_without_letters:,} of {self._choices:,} conversations the "
                f"letters held under {_LEAST_IN_LETTERS:.0%} of the probability, so the model would have "
                f"written something else. Compare with {option('decode', 'text')}."
            )

    def _identity(self, call: Call) -> bytes:
        """The same for calls that get the same reply, given the same room."""
        drawn = (call.id, call.repeat) if self._sampling.temperature else None
        return hashlib.sha256(ascii((call.messages, call.letters, drawn)).encode()).digest()

    def _draft(self, call: Call, limit: int) -> Draft:
        prompt = self._chat.encode(call.messages)
        if self._context_length:
            limit = min(limit, self._context_length - len(prompt))
        # Most models would go on without an error, and write nonsense.
        if limit < 1:
            raise CallError(
                f"the conversation has {len(prompt):,} tokens, and the model's context holds "
                f"{self._context_length:,}"
            )
        if self._by_letter and call.letters:
            tokens = {letter: self._chat.letter_token(letter) for letter in call.letters}
            return Draft(prompt, _LetterChoice(tokens, self._sampler(call)), limit=1)
        return Draft(prompt, self._sampler(call), limit, self._stops)

    def _sampler(self, call: Call) -> Callable[[torch.Tensor], int]:
        """Each turn has its own random numbers, so batching and resuming do not change what is drawn."""
        temperature = self._sampling.temperature
        generator = torch.Generator().manual_seed(self._sampling.seed_for(call)) if temperature else None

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

    def _reply(self, draft: Draft) -> Reply:
        usage, choice = Usage(len(draft.prompt), len(draft.written)), draft.choose
        if isinstance(choice, _LetterChoice):
            self._choices += 1
            self._choices_without_letters += choice.in_letters < _LEAST_IN_LETTERS
            return Reply(
                choice.letter,
                cut_off=False,
                finish_reason="stop",
                probabilities=choice.probabilities,
                usage=usage,
                metadata={**self._metadata, "probability_of_letters": round(choice.in_letters, 6)},
            )
        text, reasoning = self._chat.decode(draft.written[:-1] if draft.stopped else draft.written)
        return Reply(
            text,
            cut_off=not draft.stopped,
            finish_reason="stop" if draft.stopped else "length",
            reasoning=reasoning,
            usage=usage,
            metadata=self._metadata,
        )

    def _thinks_first(self) -> bool:
        draft = self._draft(Call("sample", [message("user", SAMPLE_QUESTION)], "ABCD"), 1)
        list(self._decoder(is_letter=True).complete([draft]))
        choice = draft.choose
        assert isinstance(choice, _LetterChoice)
        return choice.in_letters < _LEAST_IN_LETTERS and self._chat.expects_thinking(choice.likeliest_token)

    def _decoder(self, is_letter: bool) -> Decoder:
        if is_letter not in self._decoders:
            self._decoders[is_letter] = self._choose_decoder(raw_logits=is_letter)
        return self._decoders[is_letter]

    def _choose_decoder(self, raw_logits: bool) -> Decoder:
        """The batch decoder where it gives what `generate` gives, and `generate` elsewhere.

        With `raw_logits`, the penalties and rules of the model's generation config do not apply.
        """
        model, config = self._model, self._model.generation_config
        plain = GenerateDecoder(model, ("repetition_penalty", *_RULES_OF_GENERATE) if raw_logits else ())
        rules = [] if raw_logits else [rule for rule in _RULES_OF_GENERATE if getattr(config, rule, None)]
        if rules:
            reason = f"its generation config sets {', '.join(rules)}"
        else:
            try:
                fast = BatchDecoder(
                    model, self._batch_size, None if raw_logits else config.repetition_penalty
                )
                if agrees(fast, plain, self._chat.tokenize(SAMPLE_QUESTION * 2)):
                    switch = _length_that_changes_positions(model)
                    return fast if switch is None else _UpToLength(switch, fast, plain)
                reason = "batches gave other logits in a check"
            # Architectures that keep their state in another form fail in many ways.
            except Exception as error:
                reason = f"batches failed in a check, with {type(error).__name__}"
        self._notify(
            f"This model answers one turn at a time with `generate`, which is slower, because {reason}."
        )
        return plain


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


def _length_that_changes_positions(model: Any) -> int | None:
    """LongRoPE (Phi-3) encodes every position anew once a sequence is longer than this."""
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    return rope.get("original_max_position_embeddings") if rope.get("rope_type") == "longrope" else None


@dataclass
class _UpToLength:
    """One decoder writes until a conversation has `length` tokens, and another finishes what is longer."""

    length: int
    short: Decoder
    long: Decoder

    def complete(self, drafts: Sequence[Draft]) -> Iterator[Draft]:
        starts = {
            replace(draft, limit=min(draft.limit, self.length - len(draft.prompt))): draft
            for draft in drafts
            if len(draft.tokens) < self.length
        }
        for start in self.short.complete(list(starts)):
            starts[start].written = start.written
            if starts[start].finished:
                yield starts[start]
        yield from self.long.complete([draft for draft in drafts if not draft.finished])
