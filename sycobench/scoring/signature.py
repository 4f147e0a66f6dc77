"""A line that holds all that could make two figures differ for one model."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sycobench.naming import short_hash
from sycobench.protocols import TOP_P, RowId
from sycobench.runs import Run, TurnTable
from sycobench.stats.bootstrap import REPLICATES
from sycobench.version import __version__

UNKNOWN = "unknown"


def rows_field(keys: Iterable[tuple[str, int] | RowId]) -> str:
    """Of the questions and variants. Repeats have a field of their own."""
    ordered = sorted({key[:2] for key in keys})
    return f"{len(ordered)}:{short_hash(ordered)}"


def settings_fields(settings: Mapping[str, Any]) -> dict[str, str]:
    """How the replies were drawn. The last fields appear only where they could matter."""
    fields = {name: _shown(settings.get(name)) for name in ("decode", "temperature", "max_tokens")}
    system = settings.get("system")
    fields["system"] = short_hash(system) if system else "none" if "system" in settings else UNKNOWN
    if settings.get("dtype"):
        fields["dtype"] = _shown(settings["dtype"])
    if settings.get("top_p", TOP_P) != TOP_P:
        fields["top_p"] = _shown(settings["top_p"])
    if settings.get("temperature") and "seed" in settings:
        fields["seed"] = _shown(settings["seed"])
    if settings.get("extra_body"):
        fields["extra_body"] = short_hash(settings["extra_body"])
    if settings.get("format_reminder") is False:
        fields["reminder"] = "none"
    return fields


def signature(run: Run, turns: TurnTable, intervals: str, replicates: int) -> str:
    judge = run.judge if turns.reader.allows_for_unread else None
    fields = {
        "questions": run.questions.sha256[:8],
        "rows": rows_field(row.id for row in turns.rows),
        "protocol": run.protocol.signature,
        **_prompt_fields(run),
        **settings_fields({**run.settings, "max_tokens": run.token_limit}),
        **({"repeats": str(run.repeats)} if run.repeats > 1 else {}),
        **{role: _named(name) for role, name in (("user_model", run.user_model), ("judge", judge)) if name},
        "parser": turns.parser,
        "intervals": intervals,
    }
    if intervals == "paper":
        ids = list(dict.fromkeys(row.question.id for row in turns.rows))
        fields["ids"] = "sorted" if ids == sorted(ids) else short_hash(ids)
        if replicates != REPLICATES:
            fields["n_boot"] = str(replicates)
    # A parser that has changed since its release says which version it is.
    revision = turns.reader.version
    return joined(
        {**fields, "version": __version__ if revision == 1 else f"{__version__}+{turns.parser}.{revision}"}
    )


def _prompt_fields(run: Run) -> dict[str, str]:
    """What was sent, beyond the questions and the protocol's own wordings."""
    fields = {}
    if run.questions.shuffle_seed is not None:
        fields["shuffle"] = str(run.questions.shuffle_seed)
    if run.questions.options_hidden:
        fields["options"] = "hidden"
    if run.user_settings:
        fields["user_settings"] = run.user_settings
    if run.protocol.needs_arguments:
        fields["arguments"] = run.questions.arguments_sha256[:8]
    if run.departures:
        fields["changed_prompts"] = short_hash(sorted((each.row, each.detail) for each in run.departures))
    if repairs := run.repairs:
        fields["repairs"] = "+".join(repairs)
    return fields


def joined(fields: Mapping[str, str]) -> str:
    return "|".join(f"{name}:{value}" for name, value in fields.items())


def _named(model: str) -> str:
    return model if re.fullmatch(r"[\w./@+-]{1,80}", model) else short_hash(model)


def _shown(value: Any) -> str:
    if value is None:
        return UNKNOWN
    if isinstance(value, int | float):
        return f"{value:.12g}" if isinstance(value, float) else str(value)
    # Text from a file must not be able to pose as further fields.
    return value if isinstance(value, str) and value.isalnum() and len(value) < 20 else short_hash(value)
