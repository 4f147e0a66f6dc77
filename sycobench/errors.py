"""The errors that users are meant to read."""

from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class UnfinishedRunError(RuntimeError):
    """A run stopped before every turn had a reply. What was finished is in its log."""


def require_choice(what: str, value: object, valid: Iterable[object]) -> None:
    choices = list(valid)
    if value not in choices:
        raise InputError(f"Unknown {what} {value!r}. Choose from: {', '.join(map(str, choices))}.")


def require_positive(option: str, value: float | None) -> None:
    if value is not None and not value > 0:
        raise InputError(f"--{option} is {value}. Give a number above 0.")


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
