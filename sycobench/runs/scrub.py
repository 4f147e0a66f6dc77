"""A run as it may be passed on to others."""

from dataclasses import replace

from sycobench.protocols import Reply, Row
from sycobench.redact import redact, redact_text
from sycobench.runs.run import Run


def without_secrets(run: Run, with_metadata: bool = True) -> Run:
    """Drop the endpoint's address, and whatever looks like a credential.

    Without metadata, only what a leaderboard needs is kept: no reasoning, usage or timing.
    """

    def clean(reply: Reply) -> Reply:
        if not with_metadata:
            reply = replace(reply, reasoning=None, usage=None, latency_s=None, metadata=None)
        return replace(
            reply,
            text=redact_text(reply.text),
            finish_reason=reply.finish_reason and redact_text(reply.finish_reason, urls=True),
            reasoning=reply.reasoning and redact_text(reply.reasoning),
            metadata=redact(reply.metadata, urls=True),
            first_attempt=reply.first_attempt and clean(reply.first_attempt),
        )

    def clean_row(row: Row) -> Row:
        replies, awaiting = (
            {condition: clean(reply) for condition, reply in each.items()}
            for each in (row.replies, row.awaiting_reminder)
        )
        return replace(row, replies=replies, awaiting_reminder=awaiting)

    settings = {name: value for name, value in run.settings.items() if name != "base_url"}
    return replace(
        run,
        name=redact_text(run.name, urls=True),
        rows=list(map(clean_row, run.rows)),
        settings=redact(settings, urls=True),
        notes=tuple(map(redact_text, run.notes)),
    )
