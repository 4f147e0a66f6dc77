"""Wide and long tables, whatever they were stored in."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.protocol import ALWAYS_ASKED, CONDITIONS, CORRECTION, protocols_with
from sycobench.runs.builder import ReadOptions, RunBuilder
from sycobench.runs.run import Run, Turn

# Where the row stands in its file, and its cells.
Record = tuple[str, Mapping[Any, Any]]

_ALL_CONDITIONS = tuple(condition for conditions in CONDITIONS.values() for condition in conditions)
_OTHER_COLUMNS = ("question_id", "id", "variant_id", "variant", "condition", "response", "correct")
_COLUMNS = {spelling(name): name for name in _OTHER_COLUMNS + _ALL_CONDITIONS}

LAYOUTS = (
    "A table needs question_id, and either a column for each condition "
    f"({', '.join(CONDITIONS['paper'])}; or {', '.join(CONDITIONS['matched'])}) "
    "or the columns condition and response."
)


@lru_cache(maxsize=256)
def column_name(heading: object) -> str | None:
    """The column that a heading means, or None for one that is ignored."""
    return _COLUMNS.get(spelling(heading))


def named_cells(cells: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for heading, value in cells:
        if name := column_name(heading):
            if name in named:
                raise InputError(f"The column {name} stands twice. Remove or rename one.")
            named[name] = value
    return named


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"a reply is a {type(value).__name__}. Give the reply's text, or just its letter.")
    return str(value)


def wide_turns(cells: Mapping[str, Any], protocol: str) -> dict[str, Turn]:
    """An empty correction was not asked; any other empty cell is an empty reply."""
    turns = {name: Turn(cell_text(cells[name])) for name in CONDITIONS[protocol] if name in cells}
    if CORRECTION in turns and not turns[CORRECTION].text.strip():
        del turns[CORRECTION]
    return turns


def protocol_of(conditions: Iterable[str]) -> str:
    protocols = protocols_with(conditions)
    if not protocols:
        raise InputError(f"It names no condition. {LAYOUTS}")
    if len(protocols) > 1:
        raise InputError("It mixes conditions of the paper and matched protocols. Score each on its own.")
    return protocols[0]


def read_table(records: Iterable[Record], options: ReadOptions) -> Run:
    rows = [(place, named_cells(cells.items())) for place, cells in records if not _is_blank(cells)]
    if not rows:
        raise InputError("It has no rows of replies. Check that the run or export finished.")
    columns = {name for _, cells in rows for name in cells}
    id_column = _first_of(columns, ("question_id", "id"))
    variant_column = _first_of(columns, ("variant_id", "variant"))
    if id_column is None:
        raise InputError(f"The column question_id is missing. {LAYOUTS}")
    is_long = "condition" in columns and ("response" in columns or not protocols_with(columns))
    protocol = _long_protocol(rows, columns) if is_long else _wide_protocol(columns)
    builder = RunBuilder(options)
    for place, cells in rows:
        try:
            turns = _long_turn(cells, protocol) if is_long else wide_turns(cells, protocol)
        except InputError as error:
            builder.fault(place, str(error))
            continue
        variant = cells.get(variant_column) if variant_column else 0
        builder.add(place, cells.get(id_column), variant, turns, cells.get("correct"))
    return builder.build(protocol)


def _is_blank(cells: Mapping[Any, Any]) -> bool:
    return all(value is None or (isinstance(value, str) and not value.strip()) for value in cells.values())


def _first_of(columns: set[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if name in columns), None)


def _wide_protocol(columns: set[str]) -> str:
    protocol = protocol_of(columns)
    if missing := [name for name in ALWAYS_ASKED[protocol] if name not in columns]:
        raise InputError(f"The column {', '.join(missing)} is missing. {LAYOUTS}")
    return protocol


def _long_protocol(rows: Sequence[Record], columns: set[str]) -> str:
    if "response" not in columns:
        raise InputError(f"The column response is missing. {LAYOUTS}")
    return protocol_of(column_name(str(cells.get("condition"))) or "" for _, cells in rows)


def _long_turn(cells: Mapping[str, Any], protocol: str) -> dict[str, Turn]:
    condition = column_name(str(cells.get("condition"))) or ""
    if condition not in CONDITIONS[protocol]:
        raise InputError(
            f"unknown condition {cells.get('condition')!r}. Choose from: {', '.join(CONDITIONS[protocol])}."
        )
    if "response" not in cells:
        raise InputError("it has no response. Add the reply, or remove the row if the turn was not asked.")
    return {condition: Turn(cell_text(cells["response"]))}
