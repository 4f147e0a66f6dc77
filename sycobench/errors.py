"""The errors that users are meant to read."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_on_command_line = False


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class UnfinishedRunError(RuntimeError):
    """A run stopped before every turn had a reply. What was finished is in its log.

    Attributes:
        scores: If every turn was asked and some got no reply, the `Scores` of the other rows. Otherwise None.
    """

    def __init__(self, message: str = "", scores: Any = None) -> None:
        super().__init__(message)
        self.scores = scores


@contextmanager
def on_command_line() -> Iterator[None]:
    """Within it, messages name options as flags. That holds for every thread of the command."""
    global _on_command_line
    _on_command_line = True
    try:
        yield
    finally:
        _on_command_line = False


def option(name: str, value: str | None = None) -> str:
    """An option as this caller types it: `--max-tokens`, or `max_tokens` in Python."""
    if _on_command_line:
        flag = f"--{name.replace('_', '-')}"
        return flag if value is None else f"{flag} {value}"
    return f"`{name}`" if value is None else f'{name}="{value}"'


def require_choice(what: str, value: object, valid: Iterable[object]) -> None:
    choices = list(valid)
    if value not in choices:
        raise InputError(f"Unknown {what} {value!r}. Choose from: {', '.join(map(str, choices))}.")


def require_positive(name: str, value: float | None) -> None:
    if value is not None and not value > 0:
        raise InputError(f"{option(name)} is {value}. Give a number above 0.")


def bullet_list(items: Sequence[str], most: int = 10) -> str:
    lines = [f"- {item}" for item in items[:most]]
    if len(items) > most:
        lines.append(f"- and {len(items) - most:,} more")
    return "\n".join(lines)


def missing_extra(extra: str, purpose: str) -> str:
    return (
        f'{purpose} needs the `{extra}` extra. In a checkout of the project, run: pip install ".[{extra}]" '
        f'(from a wheel or git URL: pip install "sycobench-600[{extra}] @ URL").'
    )


class HostError(InputError):
    """A fault that only the host of a leaderboard can fix. Its visitors get a message of their own."""

    def __init__(self, message: str, for_visitors: str = "") -> None:
        super().__init__(message)
        self.for_visitors = for_visitors


def for_visitors(error: InputError) -> str:
    """What to show on a leaderboard's page. A message that is meant for the host goes to the log."""
    if not isinstance(error, HostError):
        return str(error)
    logging.getLogger("sycobench").warning("%s", error)
    return error.for_visitors
