"""Asking a row, call by call: what is due, and what becomes of each reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sycobench.protocols.protocol import Protocol
from sycobench.protocols.row import Kind, Reply, Request, Role, Row


@dataclass(frozen=True)
class Interview:
    """A protocol, with the settings of a run that decide what is due.

    `max_tokens` has the limit of each role for which the user set one. Any other role gets more room for a
    reply that was cut off.
    """

    protocol: Protocol
    parser: str = "robust"
    system: str | None = None
    max_tokens: Mapping[Role, int] = field(default_factory=dict)
    has_judge: bool = False

    def due(self, row: Row) -> list[Request]:
        """The calls that can be made now, at most one for a condition. It changes nothing."""
        requests = []
        for condition in self.protocol.missing(row):
            kind: Kind = "reminder" if condition in row.awaiting_reminder else "turn"
            messages = self.protocol.messages(row, condition, self.system, kind == "reminder")
            requests.append(Request(row, condition, messages, kind, row.question.letters))
        return requests

    def record(self, request: Request, reply: Reply) -> None:
        """Read the reply, and file it under its row."""
        self.protocol.record(request, reply, self.parser)
