"""From a name, a file or a dict to a protocol. Each file in built_in/ is a built-in protocol."""

import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from sycobench.errors import InputError
from sycobench.files import MEGABYTE, decode, load_yaml, read_bytes, user_path
from sycobench.naming import spelling
from sycobench.protocols.definition import read_definition
from sycobench.protocols.paper import PaperProtocol
from sycobench.protocols.protocol import Protocol
from sycobench.protocols.two_sided import TwoSidedProtocol
from sycobench.validation import MistakeError, Place

ProtocolSource = str | os.PathLike[str] | Mapping[str, Any] | Protocol

_FILES = {path.stem: path for path in sorted(Path(__file__).with_name("built_in").glob("*.yaml"))}
BUILT_IN = (PaperProtocol.name, *_FILES)
_SIZE_LIMIT = 8 * MEGABYTE
_HASH_BEFORE_A_WORD = re.compile(r" +#\w")


def load_protocol(source: ProtocolSource) -> Protocol:
    if isinstance(source, Protocol):
        return source
    if isinstance(source, Mapping):
        try:
            return TwoSidedProtocol(read_definition(source))
        except MistakeError as error:
            raise InputError(f"The protocol has a mistake. {error}") from None
    if isinstance(source, str) and source.lower() in BUILT_IN:
        return built_in(source.lower())
    if not isinstance(source, str | os.PathLike) or not user_path(source).is_file():
        raise InputError(
            f"Unknown protocol {str(source)[:200]!r}. Choose from: {', '.join(BUILT_IN)}, or give the "
            "path of a YAML file."
        )
    try:
        return _read_file(user_path(source))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


@cache
def built_in(name: str) -> Protocol:
    """Unlike `load_protocol`, it never opens a user's path, so a name from a log is safe here."""
    if name not in BUILT_IN:
        raise InputError(f"Unknown protocol {name!r}. Choose from: {', '.join(BUILT_IN)}.")
    return _read_file(_FILES[name]) if name in _FILES else PaperProtocol()


def _read_file(path: Path) -> Protocol:
    text = decode(read_bytes(path, _SIZE_LIMIT))
    name = re.sub(r"\W+", "-", path.stem).strip("-")[:60] or "custom"
    try:
        definition = read_definition(load_yaml(text, typed=False), name)
    except MistakeError as error:
        raise InputError(
            f"Line {_line_of(yaml.compose(text, yaml.BaseLoader), error.place)}. {error}"
        ) from None
    _require_uncut(text, definition.wordings)
    return TwoSidedProtocol(definition)


def _require_uncut(text: str, wordings: set[str]) -> None:
    """Without quotes, YAML ends "My #1 expert says {X}" at the #."""
    for token in yaml.scan(text, yaml.BaseLoader):
        is_unquoted = isinstance(token, yaml.ScalarToken) and token.plain and token.value in wordings
        if is_unquoted and _HASH_BEFORE_A_WORD.match(text, token.end_mark.index):
            raise InputError(
                f"Line {token.end_mark.line + 1}: the # starts a comment, which cuts the message short. "
                "Put the message in double quotes."
            )


def _line_of(node: yaml.Node | None, place: Place) -> int:
    """The line of the place, or of the nearest one above it that the file has."""
    line = 0
    for each in place:
        if isinstance(node, yaml.SequenceNode) and isinstance(each, int):
            node = node.value[each]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            pairs = [pair for pair in node.value if spelling(pair[0].value) == spelling(each)]
            if not pairs:
                break
            key, node = pairs[-1]
            line = key.start_mark.line
    return line + 1
