"""Starting the page, on a Space or on this machine."""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sycobench.errors import InputError
from sycobench.leaderboard.access import STORE_VARIABLE, access_for, on_a_space
from sycobench.leaderboard.admission import UPLOAD_LIMIT
from sycobench.leaderboard.locations import store_for_server
from sycobench.leaderboard.page.app import THEME, build_page, head
from sycobench.leaderboard.page.routes import page_routes
from sycobench.leaderboard.page.site import Site
from sycobench.leaderboard.service import Leaderboard
from sycobench.leaderboard.store import DEFAULT_STORE
from sycobench.questions.official import limit_waiting

TOOL_VARIABLE = "SYCOBENCH_INSTALL_URL"
_GRADIO_FOLDER = "GRADIO_TEMP_DIR"


def serve(store: str | None = None, host: str | None = None, port: int | None = None) -> None:
    """Serve until interrupted."""
    store = store or os.environ.get(STORE_VARIABLE)
    host = host or os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if on_a_space() else "127.0.0.1")
    if port is not None and not 0 <= port < 2**16:
        raise InputError(f"--port is {port}. Give a number from 0 to 65535.")
    access = access_for(host, has_store=bool(store))
    limit_waiting(3)
    leaderboard = Leaderboard(store_for_server(store or DEFAULT_STORE, read_only=bool(access.read_only)))
    site = Site(leaderboard, access, os.environ.get(TOOL_VARIABLE, "").strip() or None)
    with _own_upload_folder():
        _launch(site, host, port)


def _launch(site: Site, host: str, port: int | None) -> None:
    page = build_page(site)
    try:
        _, url, _ = page.launch(
            server_name=host,
            server_port=_free_port(host) if port == 0 else port,
            share=False,
            quiet=True,
            prevent_thread_lock=True,
            max_file_size=UPLOAD_LIMIT,
            # The browser would keep each call, passwords included.
            run_history=False,
            ssr_mode=False,
            footer_links=["api"],
            theme=THEME,
            head=head(),
            app_kwargs={"routes": page_routes(site)},
            # No call keeps anything in its session.
            state_session_capacity=100,
        )
    except OSError:
        raise InputError(
            f"Cannot listen on {host}, port {port or 7860}. Give another --port or --host."
        ) from None
    print(*filter(None, [f"The leaderboard is at {url}", site.access.host_note]), sep="\n", flush=True)
    page.block_thread()


@contextmanager
def _own_upload_folder() -> Iterator[None]:
    """Gradio serves whatever is in its folder, so a shared one would keep withdrawn runs across restarts."""
    parent = os.environ.get(_GRADIO_FOLDER) or tempfile.gettempdir()
    Path(parent).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="sycobench-", dir=parent) as folder:
        os.environ[_GRADIO_FOLDER] = folder
        try:
            yield
        finally:
            os.environ[_GRADIO_FOLDER] = parent


def _free_port(host: str) -> int:
    """Gradio takes port 0, but then does not know which port it got."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host.strip("[]"), 0), family=family) as probe:
        return int(probe.getsockname()[1])
