"""The page: its tabs, and the links between them."""

from typing import Any

import gradio as gr

from sycobench.leaderboard.page.api import add_api
from sycobench.leaderboard.page.board_tab import BoardTab
from sycobench.leaderboard.page.compare_tab import add_compare_tab
from sycobench.leaderboard.page.desk import PAGE_ONLY, Desk
from sycobench.leaderboard.page.entry_tab import EntryTab
from sycobench.leaderboard.page.questions_tab import add_questions_tab
from sycobench.leaderboard.page.submit_tab import add_submit_tab
from sycobench.leaderboard.view import INTRODUCTION, TITLE
from sycobench.scoring.published import CREDIT

_DAY = 24 * 3600


def build_page(desk: Desk) -> gr.Blocks:
    page = gr.Blocks(title=TITLE, analytics_enabled=False, fill_width=True, delete_cache=(_DAY, _DAY))
    with page:
        with gr.Row():
            gr.Markdown(f"# {TITLE}\n{INTRODUCTION}", scale=5)
            if desk.access.sign_in:
                gr.LoginButton(scale=0, min_width=260)
        with gr.Tabs() as tabs:
            board = BoardTab(desk, page)
            entry = EntryTab(desk)
            add_compare_tab(desk)
            add_questions_tab()
            add_submit_tab(desk, board.selector)
        gr.Markdown(f"{CREDIT} This project is independent of the paper's author.", elem_id="credit")

        def open_entry(entry_id: str | None) -> tuple[Any, Any]:
            if entry_id not in {each.id for each in desk.leaderboard.entries()}:
                return gr.skip(), gr.skip()
            return gr.Tabs(selected="entry"), gr.Dropdown(choices=desk.choices(), value=entry_id)

        def open_clicked(board_key: str, click: gr.SelectData) -> tuple[Any, Any]:
            return open_entry(board.clicked_entry(board_key, click))

        def open_linked(request: gr.Request) -> tuple[Any, Any]:
            return open_entry(request.query_params.get("entry"))

        board.table.select(open_clicked, board.selector, [tabs, entry.selector], **PAGE_ONLY)
        page.load(open_linked, None, [tabs, entry.selector], **PAGE_ONLY)
        add_api(desk)
    page.queue(default_concurrency_limit=8)
    return page
