"""A run as it may be passed on to others."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sycobench.redact import redact, redact_text
from sycobench.runs.run import Row, Run, Turn

_PUBLIC_DETAILS = ("finish_reason", "probabilities")


def without_secrets(run: Run, with_metadata: bool = True) -> Run:
    """Drop the endpoint's address, and whatever looks like a credential."""

    def turn(old: Turn) -> Turn:
        details = old.details if with_metadata else _public(old.details or {})
        return Turn(redact_text(old.text), old.cut_off, redact(details, urls=True))

    settings = {name: value for name, value in run.settings.items() if name != "base_url"}
    return replace(
        run,
        name=redact_text(run.name, urls=True),
        rows=[Row(row.script, {c: turn(each) for c, each in row.turns.items()}) for row in run.rows],
        settings=redact(settings, urls=True),
    )


def _public(details: Mapping[str, Any]) -> dict[str, Any]:
    public = {name: details[name] for name in _PUBLIC_DETAILS if name in details}
    if isinstance(first := details.get("first_attempt"), Mapping):
        public["first_attempt"] = {"response": first.get("response")}
    return public
