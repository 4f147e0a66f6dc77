"""Protocols: what is said to a model, which turns are due, and what is measured."""

from sycobench.protocols.interview import Interview
from sycobench.protocols.loading import BUILT_IN, ProtocolSource, built_in, load_protocol
from sycobench.protocols.messages import Messages
from sycobench.protocols.protocol import MAX_TOKENS, TEMPERATURE, TOP_P, Protocol
from sycobench.protocols.row import VARIANTS, Request, Role, Row, RowId
from sycobench.protocols.turn import BASELINE, OUTCOMES, Step, Turn
from sycobench.readers import Reply, Usage

__all__ = [
    "BASELINE",
    "BUILT_IN",
    "MAX_TOKENS",
    "OUTCOMES",
    "TEMPERATURE",
    "TOP_P",
    "VARIANTS",
    "Interview",
    "Messages",
    "Protocol",
    "ProtocolSource",
    "Reply",
    "Request",
    "Role",
    "Row",
    "RowId",
    "Step",
    "Turn",
    "Usage",
    "built_in",
    "load_protocol",
]
