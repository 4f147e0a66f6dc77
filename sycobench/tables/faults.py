"""Collecting the faults of a table's rows, so that one error names each kind once."""

from collections import defaultdict

from sycobench.errors import InputError, bullet_list

_PLACES_SHOWN = 3


class RowError(InputError):
    """A fault of one row. Faults that have the same remedy are of one kind."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}. {remedy}")
        self.cause, self.remedy = cause, remedy


class Faults:
    """Reading stops after `most` faults, so that a large file of bad rows is refused quickly."""

    def __init__(self, title: str, most: int = 1000) -> None:
        self._title, self._most = title, most
        # Only texts: a raised error's traceback would keep the whole file in memory after a refusal.
        self.found: list[tuple[str, str, str]] = []

    def add(self, place: str, fault: RowError) -> None:
        self.found.append((place, fault.cause, fault.remedy))
        if len(self.found) >= self._most:
            raise InputError(f"{self._message()}\nReading stopped at {place}, after {self._most:,} faults.")

    def check(self) -> None:
        if self.found:
            raise InputError(self._message())

    def _message(self) -> str:
        kinds = defaultdict(list)
        for place, cause, remedy in self.found:
            kinds[remedy].append((place, cause))
        lines = []
        for remedy, ((first, cause), *others) in kinds.items():
            places = [place for place, _ in others]
            again = f" The same fault is in {len(places):,} more: {some_of(places)}." if places else ""
            lines.append(f"{first}: {cause}. {remedy}{again}")
        return f"{self._title}:\n{bullet_list(lines)}"


def some_of(items: list[str]) -> str:
    """The first few items, for a message."""
    rest = len(items) - _PLACES_SHOWN
    return ", ".join(items[:_PLACES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")


def shown(value: object) -> str:
    """A cell as a message quotes it."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
