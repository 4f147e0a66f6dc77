"""What the page and the API ask of the leaderboard, on behalf of a visitor."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.processing_utils import save_bytes_to_cache
from gradio.utils import get_upload_folder
from huggingface_hub import whoami

from sycobench.errors import InputError
from sycobench.leaderboard.access import Access, User
from sycobench.leaderboard.admission import read_upload
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.standings import listings, record, standings
from sycobench.report import html

# Reading an upload can take a lot of memory, so every kind of call that does so shares these slots.
UPLOAD_SLOTS: dict[str, Any] = {"concurrency_id": "uploads", "concurrency_limit": 4}
PAGE_ONLY: dict[str, Any] = {"api_visibility": "private", "show_progress": "minimal"}


@dataclass(frozen=True)
class Desk:
    leaderboard: Leaderboard
    access: Access

    def user(
        self, password: str | None, profile: gr.OAuthProfile | None, token: gr.OAuthToken | None
    ) -> User:
        name = profile.username if profile else None
        if self.access.sign_in and not name and token:
            try:
                name = whoami(token.token)["name"]
            except Exception:
                raise InputError("Hugging Face did not confirm the token. Check it, and try again.") from None
        return self.access.user(password, name)

    def submit(self, file: str | None, name: str | None, user: User) -> dict[str, Any]:
        """The entry as /leaderboard lists it, with a message."""
        if not file:
            raise InputError("Upload a run first.")
        entry, is_new = self.leaderboard.submit(read_upload(Path(file)), name, user)
        rows = standings(self.leaderboard.entries(), BOARDS[entry.board])
        row = next(row for row in rows if row.listing.entry.id == entry.id)
        state = "is saved, and stands" if is_new else "was already submitted, and stands"
        message = (
            f"{row.listing.label} {state} at rank {row.rank} on the {entry.board} board ({row.provenance})."
        )
        return {**record(row), "message": message}

    def choices(self, with_transcript: bool = False) -> list[tuple[str, str]]:
        entries = self.leaderboard.entries()
        return [
            (f"{each.label} · {board.key} · {each.entry.source}", each.entry.id)
            for board in BOARDS.values()
            for each in listings(entries, board)
            if each.entry.has_transcript or not with_transcript
        ]

    def password_box(self) -> gr.Textbox:
        return gr.Textbox(label="Password", type="password", visible=bool(self.access.password))


def problem(error: InputError) -> str:
    """Shown in the page, not in a toast, which would read a quoted name as markup."""
    return html.part("warnings", [str(error)])


def download(data: bytes, name: str) -> str:
    return str(save_bytes_to_cache(data, name, get_upload_folder()))
