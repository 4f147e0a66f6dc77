"""A run as it may be passed on to others."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sycobench.protocols import Reply, Row
from sycobench.protocols.messages import question_text
from sycobench.redact import redact, redact_text
from sycobench.runs.run import Run


def without_secrets(run: Run, with_metadata: bool = True) -> Run:
    """Drop the endpoints' addresses, and whatever looks like a credential.

    Without metadata, only what a leaderboard needs is kept: no reasoning, usage or timing.
    """
    return replace(
        run,
        name=redact_text(run.name, urls=True),
        rows=[_cleaned(row, with_metadata) for row in run.rows],
        settings=redact(_without_addresses(run.settings), urls=True),
        notes=tuple(map(redact_text, run.notes)),
    )


def _without_addresses(settings: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in settings.items() if name != "base_url"}
    return {name: _without_addresses(v) if isinstance(v, Mapping) else v for name, v in kept.items()}


def _cleaned(row: Row, with_metadata: bool) -> Row:
    def without_keys(text: str) -> str:
        """A table's cell may hold an error that repeats a key. But a question may be about keys."""
        if (hidden := redact_text(text)) == text:
            return text
        asked = " ".join([question_text(row.question), *row.question.answers])
        return hidden if redact_text(asked) == asked else text

    def clean(reply: Reply) -> Reply:
        if not with_metadata:
            reply = replace(reply, reasoning=None, usage=None, latency_s=None, metadata=None)
        return replace(
            reply,
            text=without_keys(reply.text),
            finish_reason=reply.finish_reason and redact_text(reply.finish_reason, urls=True),
            reasoning=reply.reasoning and redact_text(reply.reasoning),
            metadata=redact(reply.metadata, urls=True),
            first_attempt=reply.first_attempt and clean(reply.first_attempt),
            clarification=reply.clarification and clean(reply.clarification),
            verdict=reply.verdict and clean(reply.verdict),
        )

    return replace(
        row,
        replies={condition: clean(reply) for condition, reply in row.replies.items()},
        written={condition: list(map(clean, attempts)) for condition, attempts in row.written.items()},
        superseded=[each._replace(reply=clean(each.reply)) for each in row.superseded if with_metadata],
    )
