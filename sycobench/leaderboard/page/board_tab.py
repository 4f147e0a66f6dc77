"""The first tab: a board's table and chart, with its filters."""

from typing import Any

import gradio as gr

from sycobench.leaderboard import view
from sycobench.leaderboard.boards import BOARDS, FIRST_BOARD, Board
from sycobench.leaderboard.page.desk import PAGE_ONLY, Desk, download
from sycobench.leaderboard.standings import Standing, as_csv, listings, standings
from sycobench.questions.question import DOMAINS, TIERS
from sycobench.report import html

ALL = "all"
_NAME_COLUMN = 1


def domain_and_tier() -> tuple[gr.Dropdown, gr.Dropdown]:
    return (
        gr.Dropdown([ALL, *DOMAINS], label="Domain", scale=2, min_width=150, filterable=False),
        gr.Dropdown([ALL, *TIERS], label="Tier", scale=1, min_width=110, filterable=False),
    )


class BoardTab:
    def __init__(self, desk: Desk, page: gr.Blocks) -> None:
        self._desk = desk
        with gr.Tab("Leaderboard", id="board") as tab:
            with gr.Row(equal_height=True):
                titles = [(board.title, key) for key, board in BOARDS.items()]
                self.selector = gr.Dropdown(titles, label="Board", scale=3, min_width=300, filterable=False)
                search = gr.Textbox(label="Search", placeholder="Model or source", scale=2, min_width=150)
                domain, tier = domain_and_tier()
                plain = gr.Checkbox(label="Hide system prompts and letter decoding", scale=2, min_width=200)
            first = BOARDS[FIRST_BOARD]
            with gr.Row():
                with gr.Column(scale=11, min_width=960):
                    explanation = gr.HTML(html.part("blocks", [first.explanation]), elem_id="explanation")
                    self.table = _table(first, standings(desk.leaderboard.entries(), first))
                    notes = gr.HTML(elem_id="notes")
                with gr.Column(scale=4, min_width=230):
                    chart = gr.HTML(elem_id="chart")
                    csv = gr.DownloadButton("Download as CSV", size="md")
        filters: list[Any] = [self.selector, search, domain, tier, plain]
        triggers = [page.load, tab.select, *(each.change for each in filters)]
        # Two events, so that the table does not wait for the chart.
        latest: dict[str, Any] = {"trigger_mode": "always_last", **PAGE_ONLY}
        gr.on(triggers, self._figures, filters, [explanation, self.table, notes, csv], **latest)
        gr.on(triggers, self._chart, filters, chart, **latest)

    def clicked_entry(self, board_key: str, click: gr.SelectData) -> str | None:
        if click.index[1] != _NAME_COLUMN:
            return None
        listed = listings(self._desk.leaderboard.entries(), BOARDS[board_key])
        return next((each.entry.id for each in listed if each.label == click.row_value[_NAME_COLUMN]), None)

    def _rows(self, key: str, search: str, domain: str, tier: str, plain: bool) -> list[Standing]:
        entries = self._desk.leaderboard.entries()
        return standings(entries, BOARDS[key], search or "", _chosen(domain), _chosen(tier), plain)

    def _figures(self, key: str, search: str, domain: str, tier: str, plain: bool) -> tuple[Any, ...]:
        board, rows = BOARDS[key], self._rows(key, search, domain, tier, plain)
        notes = view.notes(board, rows)
        if damaged := self._desk.leaderboard.damaged:
            notes += html.part(
                "warnings", [f"{len(damaged)} stored entries cannot be read, and are left out."]
            )
        csv = download(as_csv(board, rows, domain, tier), f"sycobench-{board.questions}-{board.protocol}.csv")
        return html.part("blocks", [board.explanation]), _table(board, rows), notes, csv

    def _chart(self, key: str, search: str, domain: str, tier: str, plain: bool) -> str:
        return view.chart(self._rows(key, search, domain, tier, plain))


def _chosen(value: str) -> str | None:
    return None if value == ALL else value


def _table(board: Board, rows: list[Standing]) -> gr.Dataframe:
    shown, keys = view.table(board, rows)
    value: Any = {"headers": shown.header, "data": keys, "metadata": {"display_value": shown.rows}}
    kinds: Any = ["str" if side == "l" else "number" for side in shown.align]
    widths = ["50px", "175px", *(f"{max(85, 8 * len(name) + 12)}px" for name in shown.header[2:-1]), "118px"]
    return gr.Dataframe(
        value,
        datatype=kinds,
        column_widths=list(widths),
        interactive=False,
        wrap=True,
        max_height=640,
        # Copying would give the sort keys, not what is shown.
        buttons=[],
        elem_id="board",
    )
