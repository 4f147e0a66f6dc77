"""Starting the page, on a Space or on this machine."""

import os
import socket

import gradio as gr

from sycobench.errors import InputError
from sycobench.leaderboard.access import STORE_VARIABLE, access_for, on_a_space
from sycobench.leaderboard.admission import UPLOAD_LIMIT
from sycobench.leaderboard.page.app import build_page
from sycobench.leaderboard.page.desk import Desk
from sycobench.leaderboard.service import Leaderboard, open_store
from sycobench.leaderboard.store import DEFAULT_STORE
from sycobench.resources import folder


def serve(store: str | None = None, host: str | None = None, port: int | None = None) -> None:
    """Serve until interrupted."""
    store = store or os.environ.get(STORE_VARIABLE)
    host = host or os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if on_a_space() else "127.0.0.1")
    if port is not None and not 0 <= port < 2**16:
        raise InputError(f"--port is {port}. Give a number from 0 to 65535.")
    access = access_for(host, has_store=bool(store))
    page = build_page(Desk(Leaderboard(open_store(store or DEFAULT_STORE)), access))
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
            theme=gr.themes.Default(primary_hue="blue", font=["Liberation Sans", "Arial", "sans-serif"]),
            css_paths=[folder("sycobench.report") / "parts.css", folder(str(__package__)) / "page.css"],
        )
    except OSError:
        raise InputError(
            f"Cannot listen on {host}, port {port or 7860}. Give another --port or --host."
        ) from None
    print(
        f"The leaderboard is at {url}", access.read_only or "", sep="\n" * bool(access.read_only), flush=True
    )
    page.block_thread()


def _free_port(host: str) -> int:
    """Gradio takes port 0, but then does not know which port it got."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host.strip("[]"), 0), family=family) as probe:
        return int(probe.getsockname()[1])
