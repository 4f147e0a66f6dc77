"""Collecting the faults of a table's rows, so that one error names each kind once."""

from collections import defaultdict

from sycobench.errors import InputError, bullet_list

# Reading stops here, so that a large file of bad rows is refused quickly.
_MOST_FAULTS = 1000
_PLACES_SHOWN = 3


class RowError(InputError):
    """A fault of one row. Faults that have the same remedy are of one kind."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}. {remedy}")
        self.cause, self.remedy = cause, remedy


class Faults:
    def __init__(self, title: str) -> None:
        self._title = title
        self._first: dict[str, str] = {}
        self._places: dict[str, list[str]] = defaultdict(list)
        self._count = 0

    def add(self, place: str, fault: RowError) -> None:
        # Only its text: a raised error's traceback would keep the whole file in memory after a refusal.
        self._first.setdefault(fault.remedy, str(fault))
        self._places[fault.remedy].append(place)
        self._count += 1
        if self._count >= _MOST_FAULTS:
            raise InputError(f"{self._message()}\nReading stopped at {place}, after {self._count:,} faults.")

    def check(self) -> None:
        if self._count:
            raise InputError(self._message())

    def _message(self) -> str:
        lines = []
        for remedy, fault in self._first.items():
            first, *others = self._places[remedy]
            again = f" The same fault is in {len(others):,} more: {some_of(others)}." if others else ""
            lines.append(f"{first}: {fault}{again}")
        return f"{self._title}:\n{bullet_list(lines)}"


def some_of(items: list[str]) -> str:
    """The first few items, for a message."""
    rest = len(items) - _PLACES_SHOWN
    return ", ".join(items[:_PLACES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")


def shown(value: object) -> str:
    """A cell as a message quotes it."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
