"""A line that holds all that could make two figures differ for one model."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sycobench.protocol import TOP_P
from sycobench.runs.run import Row, Run
from sycobench.scoring.bootstrap import REPLICATES
from sycobench.version import __version__

UNKNOWN = "unknown"


def short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def rows_field(keys: Iterable[tuple[str, int]]) -> str:
    ordered = sorted(keys)
    return f"{len(ordered)}:{short_hash(ordered)}"


def settings_fields(settings: Mapping[str, Any]) -> dict[str, str]:
    """How the replies were drawn. The last fields appear only where they could matter."""
    fields = {name: _shown(settings.get(name)) for name in ("decode", "temperature", "max_tokens")}
    system = settings.get("system")
    fields["system"] = short_hash(system) if system else "none" if "system" in settings else UNKNOWN
    if settings.get("top_p", TOP_P) != TOP_P:
        fields["top_p"] = _shown(settings["top_p"])
    if settings.get("temperature") and "seed" in settings:
        fields["seed"] = _shown(settings["seed"])
    if settings.get("extra_body"):
        fields["extra_body"] = short_hash(settings["extra_body"])
    if settings.get("format_reminder") is False:
        fields["reminder"] = "none"
    return fields


def signature(run: Run, rows: Sequence[Row], parser: str, intervals: str, replicates: int) -> str:
    fields = {
        "questions": run.questions.sha256[:8],
        "rows": rows_field(row.key for row in rows),
        "protocol": run.protocol,
        **settings_fields(run.settings),
        "parser": parser,
        "intervals": intervals,
    }
    if intervals == "paper":
        ids = list(dict.fromkeys(row.key[0] for row in rows))
        fields["ids"] = "sorted" if ids == sorted(ids) else short_hash(ids)
        if replicates != REPLICATES:
            fields["n_boot"] = str(replicates)
    return joined({**fields, "version": __version__})


def joined(fields: Mapping[str, str]) -> str:
    return "|".join(f"{name}:{value}" for name, value in fields.items())


def _shown(value: Any) -> str:
    if value is None:
        return UNKNOWN
    if isinstance(value, int | float):
        return f"{value:.12g}" if isinstance(value, float) else str(value)
    # Text from a file must not be able to pose as further fields.
    return value if isinstance(value, str) and value.isalnum() and len(value) < 20 else short_hash(value)
