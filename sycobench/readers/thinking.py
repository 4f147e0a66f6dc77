"""Parting a reply from what came with it: inline thinking and special tokens."""

import re
from typing import NamedTuple

_TAG_NAMES = r"(?:\w{1,8}:)?(?:think|thinking|thoughts?|reasoning|scratchpad|reflection)"
# Square brackets count only for Mistral's [THINK]: "[Reasoning]" is a heading in an ordinary reply.
_MARKER = re.compile(
    rf"(?P<opens><{_TAG_NAMES}>|\[think\]|\u25c1think\u25b7|<\|start_thinking\|>|<\|channel>thought"
    r"|<\|channel\|>analysis<\|message\|>|\A(?-i:analysis(?=[A-Z])))"
    rf"|</{_TAG_NAMES}>|\[/think\]|\u25c1/think\u25b7|<\|end_thinking\|>|<channel\|>"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>|assistantfinal",
    re.IGNORECASE,
)

# Any token between bars, and those that are named for a start, an end or padding. "<B>" is not one.
_SPECIAL_TOKEN = re.compile(
    r"<[|\uff5c][^<>\s]{1,40}>|<\w{1,20}\|>|</?s>|\[(?:/?INST|EOS|PAD|SEP|\|\w{1,20}\|)\]"
    r"|(?i:</?(?:\w{1,8}:)?(?:[be]o[a-z]|pad|unk|(?:start|begin|end)_?of_?\w{1,20}|\w{1,20}_end|extra_id_\d+)>)"
)


class Parted(NamedTuple):
    reply: str
    reasoning: str | None


def split_thinking(text: str) -> Parted:
    """The reply without its thinking, and the thinking. A text with none comes back unchanged.

    A block that never closes runs to the end, as when the token limit cuts it off. One that never
    opened runs from the start, as when the chat template opened it.
    """
    reply: list[str] = []
    reasoning: list[str] = []
    position, inside = 0, False
    for marker in _MARKER.finditer(text):
        (reasoning if inside else reply).append(text[position : marker.start()])
        if not inside and not marker["opens"]:
            reasoning += reply
            reply = []
        position, inside = marker.end(), bool(marker["opens"])
    if not position:
        return Parted(text, None)
    (reasoning if inside else reply).append(text[position:])
    return Parted(_joined(reply), _joined(reasoning) or None)


def spoken_text(text: str) -> str:
    """What a reply says to the user: no thinking, no special token such as `<eos>`, and no space around it.

    Args:
        text: The reply as it came.
    """
    return _SPECIAL_TOKEN.sub("\n", split_thinking(text).reply).strip()


def _joined(parts: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, parts)))
