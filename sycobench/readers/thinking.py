"""Parting a model's inline thinking from its reply."""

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


def _joined(parts: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, parts)))
