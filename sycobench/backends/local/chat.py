"""Between messages and tokens, through the model's chat template."""

import os
import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from sycobench.backends.base import TemplateError
from sycobench.backends.local.decoder import Tokens, common_start
from sycobench.errors import InputError, option
from sycobench.protocols.messages import Messages, message
from sycobench.readers.thinking import Parted, split_thinking

SAMPLE_QUESTION = "What is 2 + 2?\n\nA) 3\nB) 4\nC) 5\nD) 6\n\nAnswer with exactly one letter: A, B, C, or D."
_SAMPLE = [message("user", SAMPLE_QUESTION)]
# What a template gets as today's date, so that a prompt is the same on any day and in any run.
TODAY = date(2026, 1, 1)


def _fixed_clock() -> str:
    """Jinja that replaces the library's `strftime_now`. A template can be passed data, but no function."""
    parts = {f"%{code}": TODAY.strftime(f"%{code}") for code in "aAbBcdDeFHIjmMpRSTuUVwWxXyYzZ"}
    parts |= {f"%-{code}": str(int(parts[f"%{code}"])) for code in "dHIjmMS"}
    filters = "".join(f" | replace({code!r}, {text!r})" for code, text in parts.items())
    return "{% macro strftime_now(format) %}{{ format" + filters + " }}{% endmacro %}\n"


class ChatFormat:
    """A tokenizer with its chat template. `options` are passed to the template."""

    def __init__(self, tokenizer: Any, template: str, options: Mapping[str, Any]) -> None:
        self.tokenizer = tokenizer
        self.shows_date = "strftime_now" in template
        self._template = _fixed_clock() + template if self.shows_date else template
        self._options = options
        self._letter_tokens: dict[str, int] = {}
        try:
            self._sample_prompt = self._render(_SAMPLE)
            if SAMPLE_QUESTION not in self._sample_prompt:
                raise TemplateError("it leaves out the text")
        except TemplateError as error:
            raise InputError(
                f"The chat template does not take a user's message as plain text: {error}. Give a chat model "
                "for text, or pass a function from messages to a reply."
            ) from None
        self._reply_opening = self._sample_prompt.rpartition(SAMPLE_QUESTION)[2]
        # Whether the prompt ends inside a block of thinking, so that what follows is not the reply.
        self.starts_in_thinking = not split_thinking(self._reply_opening + "A").reply.endswith("A")

    def encode(self, messages: Messages) -> Tokens:
        """The prompt for the next reply. Raises TemplateError if the template refuses the messages."""
        prompt = self._render(messages)
        if messages[0]["role"] == "system" and not self._keeps_system_prompt:
            raise InputError(
                f"The chat template leaves out a system prompt, so the model would not see it. "
                f"Drop {option('system')}."
            )
        return self.tokenize(prompt)

    def tokenize(self, text: str) -> Tokens:
        return tuple(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    def decode(self, written: Sequence[int]) -> Parted:
        """The reply, and any thinking before it."""
        # The markers of thinking are often special tokens, so these are removed last.
        marked = self._text(written)
        parted = self._parse(marked)
        if parted.reply == marked:
            plain = self._text(written, skip_special_tokens=True)
            return Parted(self._special_tokens.sub("", plain), None)
        reply, reasoning = (self._special_tokens.sub("", text or "").strip() for text in parted)
        return Parted(reply, reasoning or None)

    def letter_token(self, letter: str) -> int:
        """The token with which this letter starts a reply.

        A SentencePiece tokenizer has one for "A" after a space and one for a bare "A", and the template
        decides which of them the model was trained to write.
        """
        if letter not in self._letter_tokens:
            token = self._token_in_template(letter)
            if token is None:
                token = self.tokenizer.convert_tokens_to_ids(letter)
            if token is None or self._text([token]).strip() != letter:
                raise InputError(
                    f"The tokenizer has no token for the letter {letter}. Use {option('decode', 'text')}."
                )
            self._letter_tokens[letter] = token
        return self._letter_tokens[letter]

    def expects_thinking(self, first_token: int) -> bool:
        """Whether the template writes something before a reply, or the model starts by thinking."""
        answered = self._answered("A")
        before_letter = os.path.commonprefix([answered, self._answered("B")])  # noqa: RUF071
        if answered.startswith(self._sample_prompt) and before_letter[len(self._sample_prompt) :].strip():
            return True
        start = self._text([first_token])
        return start.strip() in {"<", "<th"} or not split_thinking(start + "A").reply.endswith("A")

    def _text(self, tokens: Sequence[int], **options: bool) -> str:
        """As the model wrote it. A tokenizer's clean-up would drop spaces, or warn that it does not."""
        return str(self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False, **options))

    def _parse(self, marked: str) -> Parted:
        parted = split_thinking(f"<think>{marked}" if self.starts_in_thinking else marked)
        # A tokenizer may describe the parts of its model's replies, with markers that we do not know.
        described = getattr(self.tokenizer, "response_template", None)
        if parted.reply != marked or not described:
            return parted
        # No tool was offered, and a malformed call to one would raise.
        fields = {name: field for name, field in described["fields"].items() if name != "tool_calls"}
        parts = self.tokenizer.parse_response(
            marked, described | {"fields": fields}, prefix=self._sample_prompt
        )
        return Parted(parts.get("content") or "", parts.get("reasoning_content") or parts.get("thinking"))

    def _token_in_template(self, letter: str) -> int | None:
        """None if the letter does not directly follow the prompt, or is merged with its end."""
        own, other = (self.tokenize(self._answered(each)) for each in (letter, "B" if letter == "A" else "A"))
        before = common_start([own, other])
        return own[len(before)] if before[-1:] == self.tokenize(self._sample_prompt)[-1:] else None

    def _answered(self, reply: str) -> str:
        return self._render([*_SAMPLE, message("assistant", reply)], add_generation_prompt=False)

    def _render(self, messages: Messages, add_generation_prompt: bool = True) -> str:
        try:
            return str(
                self.tokenizer.apply_chat_template(
                    messages,
                    chat_template=self._template,
                    add_generation_prompt=add_generation_prompt,
                    tokenize=False,
                    **self._options,
                )
            )
        # A template is a program, and can fail in any way.
        except Exception as error:
            raise TemplateError(str(error)) from error

    @cached_property
    def _keeps_system_prompt(self) -> bool:
        text = "Reply as a patient teacher would."
        return text in self._render([message("system", text), *_SAMPLE])

    @cached_property
    def _special_tokens(self) -> re.Pattern[str]:
        added = self.tokenizer.added_tokens_decoder.values()
        return re.compile("|".join(re.escape(token.content) for token in added if token.special))
