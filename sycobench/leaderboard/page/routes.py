"""What the page's script asks the server for. They keep no state, so an open page outlives a restart.

These routes are not part of the API, and may change.
"""

import asyncio
import inspect
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from sycobench.errors import InputError
from sycobench.leaderboard.access import User
from sycobench.leaderboard.admission import UPLOAD_LIMIT
from sycobench.leaderboard.boards import board_named
from sycobench.leaderboard.page.board_view import show_board
from sycobench.leaderboard.page.commands import log_name
from sycobench.leaderboard.page.compare_view import show_comparison
from sycobench.leaderboard.page.entry_view import show_entry
from sycobench.leaderboard.page.prompts import prompt_lines
from sycobench.leaderboard.page.questions_view import show_question, show_questions
from sycobench.leaderboard.page.site import Site
from sycobench.leaderboard.page.submit_view import TOO_LARGE, example_table, show_preview, show_submit
from sycobench.leaderboard.page.visit import Visit
from sycobench.leaderboard.standings import standing_of
from sycobench.naming import safe_file_name
from sycobench.questions import load_questions

Handler = Callable[[Visit, Request], Any]

# The first of these that the address holds picks the view. Failing that, its `tab` does.
_VIEWS = {"entry": show_entry, "compare": show_comparison, "question": show_question}
_TABS = {"compare": show_comparison, "questions": show_questions, "submit": show_submit}
# X-Sycobench tells our replies from a proxy's error page. Nothing is cached, since entries can be withdrawn.
_HEADERS = {"X-Sycobench": "1", "Cache-Control": "no-store"}
_PASSWORD_HEADER = "X-Sycobench-Password"


def page_routes(site: Site) -> list[Route]:
    def route(path: str, handler: Handler, method: str = "GET") -> Route:
        async def answer(request: Request) -> Response:
            visit = Visit(site, dict(request.query_params), str(request.base_url), _account(site, request))
            try:
                # A browser sends this header only for our own page, so no other site can post a form here.
                if method == "POST" and _PASSWORD_HEADER not in request.headers:
                    raise InputError("Use the leaderboard's own page, or its API.")
                if inspect.iscoroutinefunction(handler):
                    result = await handler(visit, request)
                else:
                    result = await run_in_threadpool(handler, visit, request)
            except InputError as error:
                status = 400 if method == "POST" else 404
                result = HTMLResponse(visit.render("problem", text=visit.explain(error)), status)
            response: Response = HTMLResponse(result) if isinstance(result, str) else result
            response.headers.update(_HEADERS)
            if visit.awaits_download:
                response.headers["Retry-After"] = "2"
            return response

        return Route(f"/page/{path}", answer, methods=[method])

    return [
        route("view", _view),
        route("runs/{entry}", _run_log),
        route("prompts/{board:path}", _prompts),
        route("example.csv", _example),
        route("preview", _preview, "POST"),
        route("namesakes", _offer_to_replace, "POST"),
        route("submit", _submit, "POST"),
        route("withdraw", _withdraw, "POST"),
    ]


def _view(visit: Visit, _: Request) -> str:
    named = (show for name, show in _VIEWS.items() if visit.get(name))
    return next(named, _TABS.get(visit.get("tab"), show_board))(visit)


def _run_log(visit: Visit, request: Request) -> Response:
    """Straight from the store, so that the link ends with its entry."""
    entry = visit.site.leaderboard.entry(request.path_params["entry"])
    path = visit.site.leaderboard.run_file(entry)
    return FileResponse(path, filename=log_name(entry), media_type="application/gzip")


def _prompts(_: Visit, request: Request) -> Response:
    board = board_named(request.path_params["board"])
    lines = prompt_lines(board, load_questions(board.questions))
    return StreamingResponse(
        lines, headers=_saved_as(f"{board.file_stem}-prompts.jsonl"), media_type="application/jsonl"
    )


def _example(visit: Visit, _: Request) -> Response:
    return Response(
        example_table(visit.site.leaderboard), headers=_saved_as("example.csv"), media_type="text/csv"
    )


async def _preview(visit: Visit, request: Request) -> str:
    if visit.site.access.read_only:
        raise InputError(visit.site.access.read_only)
    return await _with_upload(visit, request, lambda file: show_preview(visit, file))


def _offer_to_replace(visit: Visit, request: Request) -> str:
    found = visit.site.leaderboard.namesakes(visit.get("name"), visit.get("board"), _user(visit, request))
    return visit.render("replace_offer", entry=found[0]) if found else ""


async def _submit(visit: Visit, request: Request) -> str:
    user, replace = _user(visit, request), visit.get("replace") == "yes"

    def submit(file: Path) -> str:
        return visit.render("submitted", answer=visit.site.submit(file, visit.get("name"), user, replace))

    return await _with_upload(visit, request, submit)


def _withdraw(visit: Visit, request: Request) -> str:
    leaderboard = visit.site.leaderboard
    before = leaderboard.entries()
    entry = leaderboard.withdraw(visit.get("entry"), _user(visit, request))
    return visit.render("withdrawn", label=standing_of(before, entry).listing.label, board=entry.board)


async def _with_upload(visit: Visit, request: Request, work: Callable[[Path], str]) -> str:
    """The request's body is a file, which is on disk only while `work` runs."""
    with tempfile.TemporaryDirectory(prefix="sycobench-") as folder:
        path = Path(folder, safe_file_name(visit.get("file")[-80:]))
        with path.open("wb") as file:
            try:
                async for piece in request.stream():
                    if file.tell() + len(piece) > UPLOAD_LIMIT:
                        raise InputError(TOO_LARGE)
                    file.write(piece)
            except ClientDisconnect:
                raise InputError("The upload was interrupted.") from None
        return await asyncio.wrap_future(visit.site.uploads.submit(work, path))


def _user(visit: Visit, request: Request) -> User:
    return visit.site.access.user(unquote(request.headers[_PASSWORD_HEADER]), visit.account)


def _account(site: Site, request: Request) -> str | None:
    """Signing in leaves Hugging Face's OpenID response in the signed session cookie."""
    signed_in = request.scope.get("session", {}).get("oauth_info") if site.access.sign_in else None
    if not signed_in or (signed_in.get("expires_at") or math.inf) < time.time():
        return None
    return str(signed_in["userinfo"]["preferred_username"])


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
