"""The paired test between two entries."""

from typing import Any

import gradio as gr

from sycobench.errors import InputError
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.page.desk import PAGE_ONLY, Desk, problem
from sycobench.report import html
from sycobench.scoring.comparison import compare


def add_compare_tab(desk: Desk) -> None:
    with gr.Tab("Compare", id="compare") as tab:
        gr.Markdown(
            "Test whether two entries of one board really differ. The paper's rows have no transcripts."
        )
        with gr.Row():
            sides = [gr.Dropdown([], label=label) for label in ("Before", "After")]
        button = gr.Button("Run the paired test", variant="primary")
        result = gr.HTML(elem_id="comparison")

    def offer() -> list[Any]:
        return [gr.Dropdown(choices=desk.choices(with_transcript=True)) for _ in sides]

    def test(before: str | None, after: str | None) -> str:
        try:
            entries = [desk.leaderboard.entry(entry_id) for entry_id in (before, after)]
            first, second = map(desk.leaderboard.run, entries)
            subset = BOARDS[entries[0].board].subset if entries[0].board == entries[1].board else "all"
            comparison = compare(first, second, subset=subset)
        except InputError as error:
            return problem(error)
        return html.part("blocks", comparison.figures()) + html.part("warnings", comparison.warnings)

    tab.select(offer, None, sides, **PAGE_ONLY)
    button.click(test, sides, result, **PAGE_ONLY)
