"""The public endpoints: /leaderboard, /submit and /withdraw."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from sycobench.errors import InputError
from sycobench.leaderboard.page.desk import UPLOAD_SLOTS, Desk
from sycobench.leaderboard.standings import as_json


def add_api(desk: Desk) -> None:
    def leaderboard() -> dict[str, Any]:
        """Every entry of every board, with its rank and its figures as fractions."""
        return as_json(desk.leaderboard.entries())

    def submit(
        file: str, name: str, password: str, profile: gr.OAuthProfile | None, token: gr.OAuthToken | None
    ) -> dict[str, Any]:
        """Score a run and add it to its board."""
        with _shown_to_the_caller():
            return desk.submit(file, name, desk.user(password, profile, token))

    def withdraw(
        entry_id: str, password: str, profile: gr.OAuthProfile | None, token: gr.OAuthToken | None
    ) -> dict[str, Any]:
        """Remove an entry."""
        with _shown_to_the_caller():
            return {"withdrawn": desk.leaderboard.withdraw(entry_id, desk.user(password, profile, token)).id}

    # Real components, since only they confine a file's path to what was uploaded.
    with gr.Group(visible=False):
        file, text, password, answer, trigger = (
            gr.File(),
            gr.Textbox(),
            gr.Textbox(""),
            gr.JSON(),
            gr.Button(),
        )
    trigger.click(leaderboard, None, answer, api_name="leaderboard")
    trigger.click(submit, [file, text, password], answer, api_name="submit", **UPLOAD_SLOTS)
    trigger.click(withdraw, [text, password], answer, api_name="withdraw")


@contextmanager
def _shown_to_the_caller() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise gr.Error(str(error), print_exception=False) from None
