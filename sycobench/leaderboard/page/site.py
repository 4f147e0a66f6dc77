"""What the page and the API share: the leaderboard, who may change it, and the threads that read uploads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sycobench.leaderboard.access import Access, User
from sycobench.leaderboard.admission import read_upload
from sycobench.leaderboard.service import OUTCOMES, Leaderboard
from sycobench.leaderboard.standings import record, standing_of

UPLOAD_THREADS = 3


@dataclass(frozen=True)
class Site:
    """`tool_address` is what `pip install` takes for this package, if the host has given it."""

    leaderboard: Leaderboard
    access: Access
    tool_address: str | None = None
    # Reading an upload can take a lot of memory, so every call that does so waits for one of these threads.
    uploads: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(UPLOAD_THREADS))

    def submit(self, file: Path, name: str | None, user: User, replace: bool) -> dict[str, Any]:
        """The entry as /leaderboard lists it, with a message."""
        entry, outcome = self.leaderboard.submit(read_upload(file), name, user, replace)
        row = standing_of(self.leaderboard.entries(), entry)
        message = (
            f"{row.listing.label} {OUTCOMES[outcome]}, and stands at rank {row.rank} on the {entry.board} "
            f"board ({row.provenance})."
        )
        return {**record(row), "message": message}
