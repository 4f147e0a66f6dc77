"""From a table's headings to fields, for questions and replies alike."""

import json
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import median_low
from typing import Any, NamedTuple

from sycobench.errors import InputError, option, require_choice
from sycobench.naming import spelling
from sycobench.tables.cells import is_empty

# A field, and the user's own heading or headings for it.
Renamed = Mapping[str, str | Sequence[str]]

# How many rows of titles and notes may stand above a header.
HEADER_WITHIN = 50
SURE_HEADER = 3


class Header(NamedTuple):
    """A reading of a table's opening rows. Of several readings, the greatest is the likeliest."""

    known: int
    rows_that_fit: int
    first_row: int
    headings: list[Any]


class Columns:
    """The fields of one kind of table.

    Args:
        usual: Each field's headings, the likeliest first. The first field is the one that every row needs.
            A field with a colon in its name is not offered to users.
        renamed: The user's own headings, which count before those.
        needs: A sentence for errors, on the columns that such a table must have.
        required: The fields that a line of text may not end before.
    """

    # Whether unknown columns and a workbook's formatting are read too, which takes more memory.
    reads_everything = False
    # The fields that a JSON object may give once, beside its list of rows.
    shared_fields: Collection[str] = ()

    def __init__(
        self,
        usual: Mapping[str, Sequence[str]],
        renamed: Renamed | None,
        needs: str,
        required: Collection[str],
    ) -> None:
        self.needs, self.required = needs, required
        self._main = next(iter(usual))
        self._usual = {_spelt(heading): name for name, headings in usual.items() for heading in headings}
        self._ranks = {spelt: rank for rank, spelt in enumerate(self._usual)}
        self.renamed: dict[str, list[str]] = {}
        if not isinstance(renamed or {}, Mapping):
            raise InputError(f"Give columns as a dict, as in {column_option({self._main: 'HEADING'})}.")
        for name, given in (renamed or {}).items():
            if (field := name if name in usual else self.usual_field(name)) is None:
                require_choice("column", name, (each for each in usual if ":" not in each))
            several = given if isinstance(given, list | tuple) else [given]
            self.renamed[str(field)] = [str(heading) for heading in several]
        self._own: dict[str, str] = {}
        for field, headings in self.renamed.items():
            for heading in {*headings, *_parts(headings)}:
                if self._own.setdefault(_spelt(heading), field) != field:
                    raise InputError("Two columns are given the same heading. Give each its own.")

    def usual_field(self, heading: Any) -> str | None:
        return self._usual.get(_spelt(heading))

    def field(self, heading: Any) -> str | None:
        """The field that a heading means, if any."""
        return self._own.get(_spelt(heading)) or self.usual_field(heading)

    def find(self, headings: Collection[Any]) -> dict[str, list[Any]]:
        """Each field's headings among these: the user's own if they are there, or else the usual ones."""
        self.check_distinct(headings)
        found: dict[str, list[Any]] = {}
        usual = [each for each in headings if _spelt(each) not in self._own and self.field(each)]
        for heading in sorted(usual, key=lambda each: self._ranks.get(_spelt(each), 0)):
            found.setdefault(str(self.field(heading)), []).append(heading)
        return found | self.find_renamed(headings)

    def find_renamed(self, headings: Collection[Any]) -> dict[str, list[Any]]:
        """The fields whose own headings are all among these."""
        present = {_spelt(heading): heading for heading in headings if self.field(heading)}
        return {
            field: [present[_spelt(heading)] for heading in own]
            for field, given in self.renamed.items()
            for own in (_parts(given), given)
            if all(_spelt(heading) in present for heading in own)
        }

    def count_known(self, headings: Iterable[Any]) -> int:
        return sum(self.field(heading) is not None for heading in headings)

    def may_hold_rows(self, outer: Mapping[Any, Any], heading: Any) -> bool:
        """Whether a list of objects under this heading may be the table, and not a cell of one row."""
        return True

    def check_distinct(self, headings: Iterable[Any]) -> None:
        seen = set()
        for heading in filter(self.field, headings):
            if _spelt(heading) in seen:
                raise InputError(f"The column {heading} stands twice. Remove or rename one.")
            seen.add(_spelt(heading))

    def header(self, opening: Sequence[Sequence[Any]]) -> Header:
        """The row with the most known headings. Failing that, the first full row, for a refusal to list."""
        known = [self._known_in_header(row) for row in opening]
        filled = [sum(not is_empty(cell) for cell in row) for row in opening]
        if not any(filled):
            return Header(0, 0, 0, [])
        usual = median_low(filter(None, filled))
        at = known.index(max(known)) if any(known) else next(n for n, c in enumerate(filled) if c >= usual)
        headings = list(opening[at])
        fitting = sum(len(row) == len(headings) > 1 for row in opening[at + 1 :])
        return Header(known[at], fitting, at + 1, headings)

    def _known_in_header(self, row: Sequence[Any]) -> int:
        fields = {cell: self.field(cell) for cell in row if isinstance(cell, str)}
        # A row of data may hold single letters, which are headings too.
        words = {field for cell, field in fields.items() if field and len(cell.strip()) > 1}
        is_header = self._main in fields.values() or len(words) >= SURE_HEADER
        return self.count_known(fields) if is_header else 0

    def refusal(self, cause: str, headings: Iterable[Any], remedy: str = "") -> InputError:
        found = ", ".join(str(heading) for heading in headings if not is_empty(heading))
        return InputError(f"{cause}. The columns found are {found[:500]}. {remedy or self.needs}")


def column_option(renamed: Renamed) -> str:
    """The option that names these headings, as this caller types it."""
    if not option("column").startswith("--"):
        return f"columns={json.dumps(renamed, ensure_ascii=False, default=str)}"
    joined = {
        name: ",".join(map(str, own)) if isinstance(own, list) else own for name, own in renamed.items()
    }
    return " ".join(f"--column {shlex.quote(f'{name}={own}')}" for name, own in joined.items())


@lru_cache(maxsize=1024)
def _short_spelling(heading: str) -> str:
    return spelling(heading) or heading.strip()


def _spelt(heading: Any) -> str:
    # Every cell of a table's opening is tried as a heading, and long ones must not stay in the cache.
    return _short_spelling(str(heading)[:300])


def _parts(headings: list[str]) -> list[str]:
    """On the command line, several headings are parted by commas."""
    return [part for part in headings[0].split(",") if part.strip()] if len(headings) == 1 else headings
