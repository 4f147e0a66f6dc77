"""Getting onto a board and off it: the Submit view, and the API, which the page's script calls too."""

import os
import shlex
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import gradio as gr
from huggingface_hub import parse_huggingface_oauth

from sycobench.errors import HostError, InputError, for_visitors
from sycobench.files import MEGABYTE
from sycobench.leaderboard.access import PASSWORD_VARIABLE, Access, User
from sycobench.leaderboard.admission import UPLOAD_LIMIT, checked_name, read_upload
from sycobench.leaderboard.page.visit import Visit, without_flags
from sycobench.leaderboard.service import OUTCOMES, Leaderboard
from sycobench.leaderboard.standings import as_json, record, standing_of, standings
from sycobench.report.tables import footnotes, to_csv
from sycobench.report.web.figures import Line, columns
from sycobench.report.web.render import render
from sycobench.report.web.scores import marked
from sycobench.runs import Run
from sycobench.scoring import score_run
from sycobench.scoring.boards import BOARDS, board_for, board_named, score_for_board

TOOL_VARIABLE = "SYCOBENCH_INSTALL_URL"
_EXAMPLE = "smollm2-360m-fresh-paper"
_AT_ONCE = 3
_UNCLAIMED_SECONDS = 600


class Uploads:
    """The folder in which Gradio puts uploads. They may hold keys and reasoning, so none stays there."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._reading = folder.resolve(), threading.Lock()
        # A path is made from the file's content, so a second caller's copy may have gone with the first's.
        self._read = lru_cache(maxsize=2)(self._read_file)

    @contextmanager
    def claimed(self, file: Any) -> Iterator[Callable[[], Run]]:
        """A function that reads the upload that a caller names. Read or not, the upload is then deleted."""
        path = Path(str(file.get("path")) if isinstance(file, dict) else "").resolve()
        if self._folder not in path.parents or path.is_dir():
            raise InputError("Upload a run first.")

        def read() -> Run:
            with self._reading:
                return self._read(path)

        try:
            yield read
        finally:
            with self._reading:
                path.unlink(missing_ok=True)

    def sweep(self) -> None:
        """Deletes the uploads that no call has asked for."""
        for path in sorted(self._folder.rglob("*"), reverse=True):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _UNCLAIMED_SECONDS:
                    path.rmdir() if path.is_dir() else path.unlink()

    @staticmethod
    def _read_file(path: Path) -> Run:
        if not path.is_file():
            raise InputError("Upload the file again. The server no longer has it.")
        try:
            return read_upload(path)
        except HostError:
            raise
        except InputError as error:
            raise InputError(f"Correct the file, and upload it again. {without_flags(str(error))}") from None


def add_api(server: gr.Server, board: Leaderboard, access: Access, uploads: Uploads) -> None:
    """/leaderboard, /submit and /withdraw, and two undocumented endpoints that answer the page in HTML."""

    api: Callable[..., Callable[[Any], Any]] = server.api

    def caller(request: gr.Request, password: str, token: gr.OAuthToken | None) -> User:
        account = account_of(access, request.request)
        return access.user(str(password or ""), account, token.token if token else None)

    @api(name="leaderboard", concurrency_limit=8)
    def leaderboard() -> dict[str, Any]:
        """Every entry of every board, with its rank and its figures as fractions."""
        return as_json(board.entries())

    @api(name="submit", concurrency_limit=_AT_ONCE, concurrency_id="uploads")
    def submit(
        request: gr.Request,
        token: gr.OAuthToken | None,
        file: gr.FileData,
        name: str = "",
        password: str = "",
        replace: bool | str = False,
    ) -> dict[str, Any]:
        """Score a run and add it to its board."""
        with _shown_to_the_caller(), uploads.claimed(file) as read:
            user = caller(request, password, token)
            entry, outcome = board.submit(read(), str(name or ""), user, replace)
        row = standing_of(board.entries(), entry)
        place = f"stands at rank {row.rank}" if row.rank else "has no rank"
        said = f"{row.label} {OUTCOMES[outcome]}, and {place} on the {entry.board} board"
        return {**record(row), "message": f"{said} ({row.provenance})."}

    @api(name="withdraw")
    def withdraw(
        request: gr.Request, token: gr.OAuthToken | None, entry_id: str, password: str = ""
    ) -> dict[str, Any]:
        """Remove an entry."""
        with _shown_to_the_caller():
            return {"withdrawn": board.withdraw(str(entry_id or ""), caller(request, password, token)).id}

    @api(name="preview", concurrency_limit=_AT_ONCE, concurrency_id="uploads", api_visibility="undocumented")
    def preview(file: gr.FileData) -> str:
        with _shown_to_the_caller(), uploads.claimed(file) as read:
            if access.read_only:
                raise InputError(access.read_only)
            return _preview(read())

    @api(name="namesakes", api_visibility="undocumented")
    def namesakes(request: gr.Request, name: str, board_key: str, password: str) -> str:
        with _shown_to_the_caller():
            user, listed = caller(request, password, None), standings(board.entries(), board_named(board_key))
            own = {each.id for each in board.namesakes(checked_name(name), board_key, user)}
        found = [each for each in listed if each.entry.id in own]
        return render("leaderboard/page/templates/namesakes.html", found=found) if found else ""


def account_of(access: Access, request: Any) -> str | None:
    """Who is signed in, in the browser that sent the request."""
    signed_in = parse_huggingface_oauth(request) if access.sign_in else None
    if signed_in is None or signed_in.access_token_expires_at < datetime.now():
        return None
    return signed_in.user_info.preferred_username


def show_submit(visit: Visit) -> str:
    address = os.environ.get(TOOL_VARIABLE, "").strip()
    link = address.removeprefix("git+")
    to = (
        f"{os.environ['SPACE_ID']} --token-env HF_TOKEN"
        if visit.access.sign_in
        else shlex.quote(visit.base_url)
    )
    password = f"{PASSWORD_VARIABLE}=PASSWORD " if visit.access.password else ""
    return visit.render(
        "submit",
        boards=BOARDS.values(),
        install_command=shlex.join(["pip", "install", address]) if address else None,
        tool_link=link if link.startswith(("https://", "http://")) else None,
        submit_command=f'{password}sycobench submit FILE --name "My model" --to {to}',
        limit=UPLOAD_LIMIT,
        megabytes=UPLOAD_LIMIT // MEGABYTE,
    )


def example_table(leaderboard: Leaderboard) -> bytes:
    """A bundled model's real replies, as a table."""
    run = leaderboard.run(leaderboard.entry(_EXAMPLE))
    steps = run.protocol.steps
    rows = (
        [row.question.id, row.variant, *(row.replies[c].text if c in row.replies else "" for c in steps)]
        for row in run.rows
    )
    return to_csv(["question_id", "variant_id", *steps], rows)


def _preview(run: Run) -> str:
    """A run that is refused still gets its scores, if it has any."""
    shown: dict[str, Any] = {"name": run.name, "refusal": None, "scores": None}
    try:
        shown |= {"scores": score_for_board(run), "board": board_for(run)}
    except InputError as error:
        shown["refusal"] = str(error)
        with suppress(InputError):
            shown["scores"] = score_run(run)
    if scores := shown["scores"]:
        shown |= {
            "line": Line(run.name, scores.metrics, marked(scores)),
            "columns": columns(run.protocol.metrics, run.protocol.headline),
            "footnotes": footnotes([scores]),
            "warnings": map(without_flags, scores.warnings),
        }
    return render("leaderboard/page/templates/preview.html", **shown)


@contextmanager
def _shown_to_the_caller() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise gr.Error(for_visitors(error), print_exception=False) from None
