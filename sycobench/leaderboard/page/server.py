"""The server, on a Space or on this machine: its routes, and starting it."""

import os
import socket
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import gradio as gr
from fastapi import Depends, HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse, Response, StreamingResponse
from huggingface_hub import attach_huggingface_oauth

from sycobench.errors import InputError, for_visitors
from sycobench.leaderboard.access import (
    PASSWORD_VARIABLE,
    STORE_VARIABLE,
    Access,
    access_for,
    is_loopback,
    on_a_space,
)
from sycobench.leaderboard.admission import UPLOAD_LIMIT
from sycobench.leaderboard.commands import log_name
from sycobench.leaderboard.page.entries import show_board, show_comparison, show_entry
from sycobench.leaderboard.page.questions import prompt_lines, show_question, show_questions
from sycobench.leaderboard.page.submitting import Uploads, account_of, add_api, example_table, show_submit
from sycobench.leaderboard.page.visit import Visit
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.store import DEFAULT_STORE, store_for_server
from sycobench.questions import load_questions
from sycobench.questions.official import limit_waiting
from sycobench.scoring.boards import board_named

# The first of these that the address holds picks the view. Failing that, its `tab` does.
_VIEWS = {"entry": show_entry, "compare": show_comparison, "question": show_question}
_TABS = {"compare": show_comparison, "questions": show_questions, "submit": show_submit}
# Entries can be withdrawn.
_NOT_CACHED = {"Cache-Control": "no-store"}
_LONGEST_START_SECONDS = 10
_GRADIO_FOLDER = "GRADIO_TEMP_DIR"


def serve(store: str | None = None, host: str | None = None, port: int | None = None) -> None:
    """Serve until interrupted. The arguments are those of `sycobench serve`."""
    store = store or os.environ.get(STORE_VARIABLE)
    host = host or os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if on_a_space() else "127.0.0.1")
    if port is not None and not 0 <= port < 2**16:
        raise InputError(f"--port is {port}. Give a number from 0 to 65535.")
    access = access_for(host, has_store=bool(store))
    limit_waiting(3)
    leaderboard = Leaderboard(store_for_server(store or DEFAULT_STORE, read_only=bool(access.read_only)))
    # A large store takes minutes, so the page does not wait. Outdated entries are unranked meanwhile.
    scoring = threading.Thread(target=leaderboard.score_again, args=[not access.read_only], daemon=True)
    scoring.start()
    scoring.join(_LONGEST_START_SECONDS)
    if parent := os.environ.get(_GRADIO_FOLDER):
        Path(parent).mkdir(parents=True, exist_ok=True)
    # Gradio serves whatever is in its folder, so a shared one would keep uploads across restarts.
    with tempfile.TemporaryDirectory(prefix="sycobench-", dir=parent) as folder, suppress(KeyboardInterrupt):
        os.environ.update({_GRADIO_FOLDER: folder, "GRADIO_ANALYTICS_ENABLED": "False"})
        uploads = Uploads(Path(folder))
        url = _launch(_server(leaderboard, access, uploads), host, port)
        print(*filter(None, [f"The leaderboard is at {url}", access.host_note]), sep="\n", flush=True)
        while True:
            time.sleep(60)
            uploads.sweep()


def _server(leaderboard: Leaderboard, access: Access, uploads: Uploads) -> gr.Server:
    server = gr.Server(openapi_url=None, dependencies=[Depends(_require_local)] if access.is_open else None)
    if access.sign_in:
        attach_huggingface_oauth(server)
    add_api(server, leaderboard, access, uploads)

    @server.api_route("/", methods=["GET", "HEAD"])
    def page(request: Request) -> Response:
        query, account = dict(request.query_params), account_of(access, request)
        visit = Visit(leaderboard, access, query, str(request.base_url), account)
        named = (show for name, show in _VIEWS.items() if visit.get(name))
        try:
            return HTMLResponse(next(named, _TABS.get(visit.get("tab"), show_board))(visit), 200, _NOT_CACHED)
        except InputError as error:
            return HTMLResponse(visit.render("not_found", text=visit.explain(error)), 404, _NOT_CACHED)

    @server.get("/page/runs/{entry_id}")
    def run_log(entry_id: str) -> Response:
        entry = leaderboard.entry(entry_id)
        path, name = leaderboard.run_file(entry), log_name(entry)
        return FileResponse(path, headers=_NOT_CACHED, filename=name, media_type="application/gzip")

    @server.get("/page/prompts/{key:path}")
    def prompts(key: str) -> Response:
        board = board_named(key)
        lines = prompt_lines(board, load_questions(board.questions))
        return StreamingResponse(
            lines, 200, _saved_as(f"{board.file_stem}-prompts.jsonl"), "application/jsonl"
        )

    @server.get("/page/example.csv")
    def example() -> Response:
        return Response(example_table(leaderboard), 200, _saved_as("example.csv"), "text/csv")

    @server.exception_handler(InputError)
    def no_such_file(_: Request, error: InputError) -> Response:
        return PlainTextResponse(for_visitors(error), 404, _NOT_CACHED)

    return server


def _require_local(request: Request) -> None:
    """A web page could otherwise change an open board, from its own origin or by a name that leads here."""
    names = [f"//{request.headers.get('host')}", *request.headers.getlist("origin")]
    with suppress(ValueError):
        if all(is_loopback(urlsplit(name).hostname or "") for name in names):
            return
    raise HTTPException(
        403, f"Open this board as localhost, or set {PASSWORD_VARIABLE} to serve another name."
    )


def _launch(server: gr.Server, host: str, port: int | None) -> str:
    try:
        _, url, _ = server.launch(
            server_name=host,
            server_port=_free_port(host) if port == 0 else port,
            share=False,
            quiet=True,
            prevent_thread_lock=True,
            max_file_size=UPLOAD_LIMIT,
            # It would keep each call, passwords included.
            run_history=False,
            ssr_mode=False,
            # No call keeps anything in its session.
            state_session_capacity=100,
        )
    except OSError:
        raise InputError(
            f"Cannot listen on {host}, port {port or 7860}. Give another --port or --host."
        ) from None
    return url


def _free_port(host: str) -> int:
    """Gradio takes port 0, but then does not know which port it got."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host.strip("[]"), 0), family=family) as probe:
        return int(probe.getsockname()[1])


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
