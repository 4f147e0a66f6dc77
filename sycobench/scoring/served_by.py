"""Which model and provider an endpoint says gave each reply. A router, or a restart, can change them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sycobench.protocols import Reply, Row

_MOST_NAMED = 6


def served_model(reply: Reply) -> str | None:
    return _stated(reply, "model")


def about_who_answered(rows: Sequence[Row]) -> Iterator[str]:
    replies = [reply for row in rows for reply in row.replies.values() if reply.metadata]
    for field in ("model", "provider"):
        counts = Counter(filter(None, (_stated(reply, field) for reply in replies)))
        if len(counts) > 1:
            named = [f"{count:,} from {name[:80]}" for name, count in counts.most_common(_MOST_NAMED)]
            more = ", and more" if len(counts) > _MOST_NAMED else ""
            yield (
                f"The replies came from {len(counts)} {field}s: {', '.join(named)}{more}. "
                f"The figures mix them. Make the endpoint keep to one {field}, and run again."
            )


def _stated(reply: Reply, field: str) -> str | None:
    value = (reply.metadata or {}).get(field)
    return value if value and isinstance(value, str) else None
