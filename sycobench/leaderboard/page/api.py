"""The public endpoints: /leaderboard, /submit and /withdraw."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gradio as gr

from sycobench.errors import InputError, for_visitors
from sycobench.leaderboard.access import User
from sycobench.leaderboard.page.site import UPLOAD_THREADS, Site
from sycobench.leaderboard.standings import as_json


def add_api(site: Site) -> None:
    def user(password: str, profile: gr.OAuthProfile | None, token: gr.OAuthToken | None) -> User:
        return site.access.user(
            password, profile.username if profile else None, token.token if token else None
        )

    def leaderboard() -> dict[str, Any]:
        """Every entry of every board, with its rank and its figures as fractions."""
        return as_json(site.leaderboard.entries())

    def submit(
        file: str,
        name: str,
        password: str,
        replace: bool,
        profile: gr.OAuthProfile | None,
        token: gr.OAuthToken | None,
    ) -> dict[str, Any]:
        """Score a run and add it to its board."""
        with _shown_to_the_caller():
            caller = user(password, profile, token)
            if not file:
                raise InputError("Upload a run first.")
            return site.uploads.submit(site.submit, Path(file), name, caller, replace).result()

    def withdraw(
        entry_id: str, password: str, profile: gr.OAuthProfile | None, token: gr.OAuthToken | None
    ) -> dict[str, Any]:
        """Remove an entry."""
        with _shown_to_the_caller():
            return {"withdrawn": site.leaderboard.withdraw(entry_id, user(password, profile, token)).id}

    # Real components, since only they confine a file's path to what was uploaded.
    with gr.Group(visible=False):
        file, text, password, answer, trigger = (
            gr.File(),
            gr.Textbox(),
            gr.Textbox(""),
            gr.JSON(),
            gr.Button(),
        )
        replace = gr.Checkbox(False)
    trigger.click(leaderboard, None, answer, api_name="leaderboard", concurrency_limit=8)
    trigger.click(
        submit, [file, text, password, replace], answer, api_name="submit", concurrency_limit=UPLOAD_THREADS
    )
    trigger.click(withdraw, [text, password], answer, api_name="withdraw")


@contextmanager
def _shown_to_the_caller() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise gr.Error(for_visitors(error), print_exception=False) from None
