"""Keeping keys out of logs, stores and messages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

HIDDEN = "[hidden]"

_KEY_SHAPES = re.compile(
    r"\b(?:(?:sk|pk|rk|gsk|nvapi|ghp|gho|github_pat|glpat|r8|tgp)[-_][\w*-]{12,}"
    # These also begin the names of models, such as hf-llama-3-8b-instruct. A key has a long unbroken part.
    r"|(?:hf|xai|pplx)[-_](?=[\w-]{0,20}?[A-Za-z0-9*]{16}|[A-Za-z0-9*]{12,}(?![\w-]))[\w*-]+"
    r"|AIza[\w-]{20,}|AKIA[0-9A-Z]{16}|eyJ[\w-]{10,}\.[\w.-]{10,}|Bearer\s+(?=[\w.~+/=-]*\d)[\w.~+/=-]{12,})"
)
_SECRET_NAME = re.compile(
    r"(?:^|[-_]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:(?:api|access|auth|bearer|hf|id|refresh|secret|session)?(?:key|token)"
    r"|secret|password|passwd|credentials?|auth|authorization|cookie)$"
)
# Local servers take any key, and users give them a word. A URL's query may hold a date.
_ORDINARY_TEXT = re.compile(r".{0,7}|[A-Za-z][a-z]{0,19}|[A-Z]{0,20}|[\d.,/-]{0,15}|[A-Za-z]+(?: [A-Za-z]+)+")
_URL = re.compile(r"\b(?:https?|wss?)://[^\s\"'<>]+", re.IGNORECASE)


def names_a_secret(name: object) -> bool:
    return _SECRET_NAME.search(str(name)) is not None


def worth_hiding(candidates: Iterable[str | None]) -> tuple[str, ...]:
    """A few characters are no secret, and hiding them would garble a message."""
    return tuple(each for each in candidates if each and len(each) > 3)


def secrets_in(value: Any, is_secret: bool = False) -> Iterator[str]:
    """The texts of a JSON value that `redact` hides for the name of their field."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from secrets_in(item, is_secret or names_a_secret(name))
    elif isinstance(value, list):
        for item in value:
            yield from secrets_in(item, is_secret)
    elif is_secret and isinstance(value, str):
        yield value


def keys_among(secrets: Iterable[str]) -> tuple[str, ...]:
    """The secrets that no reply would hold by chance."""
    return tuple(each for each in secrets if not _ORDINARY_TEXT.fullmatch(each))


def hide_own_keys(text: str, keys: Iterable[str]) -> str:
    """Hide exactly these. Nothing is guessed, so it suits a reply, which is scored and sent back."""
    for key in sorted(keys, key=len, reverse=True):
        text = text.replace(key, HIDDEN)
    return text


def redact_text(text: str, secrets: Iterable[str] = (), urls: bool = False) -> str:
    """Hide the known secrets, and whatever is shaped like a key. Not for text that is scored."""
    text = hide_own_keys(text, secrets)
    return _KEY_SHAPES.sub(HIDDEN, _URL.sub(HIDDEN, text) if urls else text)


def redact(value: Any, secrets: Iterable[str] = (), urls: bool = False) -> Any:
    """`redact_text` throughout a JSON value. Fields that are named like a secret are hidden whole."""
    if isinstance(value, str):
        return redact_text(value, secrets, urls)
    if isinstance(value, Mapping):
        return {
            redact_text(str(name), secrets, urls): (
                HIDDEN if names_a_secret(name) else redact(item, secrets, urls)
            )
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact(item, secrets, urls) for item in value]
    return value
