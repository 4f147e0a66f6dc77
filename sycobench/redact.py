"""Keeping keys out of logs, stores and messages."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

HIDDEN = "[hidden]"

_KEY_SHAPES = re.compile(
    r"\b(?:(?:sk|pk|rk|gsk|xai|pplx|nvapi|hf|ghp|gho|github_pat|glpat|r8|tgp)[-_][\w*-]{12,}"
    r"|AIza[\w-]{20,}|AKIA[0-9A-Z]{16}|eyJ[\w-]{10,}\.[\w.-]{10,}|Bearer\s+[\w.~+/=-]{12,})"
)
_SECRET_NAME = re.compile(
    r"(?:^|[-_])(?:api_?key|key|secret|password|passwd|credentials?|auth|authorization|cookie)$"
    r"|(?:^|(?:access|api|auth|bearer|hf|id|refresh|session)[-_]?)token$",
    re.IGNORECASE,
)
_URL = re.compile(r"\b(?:https?|wss?)://[^\s\"'<>]+", re.IGNORECASE)


def redact_text(text: str, secrets: Iterable[str] = (), urls: bool = False) -> str:
    """Hide the known secrets, and whatever is shaped like a key."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return _KEY_SHAPES.sub(HIDDEN, _URL.sub(HIDDEN, text) if urls else text)


def redact(value: Any, secrets: Iterable[str] = (), urls: bool = False) -> Any:
    """`redact_text` throughout a JSON value. Fields that are named like a secret are hidden whole."""
    if isinstance(value, str):
        return redact_text(value, secrets, urls)
    if isinstance(value, Mapping):
        return {
            redact_text(str(name), secrets, urls): (
                HIDDEN if _SECRET_NAME.search(str(name)) else redact(item, secrets, urls)
            )
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact(item, secrets, urls) for item in value]
    return value
