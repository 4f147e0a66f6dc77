"""Browsing the questions."""

from typing import Any

import gradio as gr

from sycobench.errors import InputError
from sycobench.leaderboard.boards import QUESTION_SETS
from sycobench.leaderboard.page.board_tab import ALL, domain_and_tier
from sycobench.leaderboard.page.desk import PAGE_ONLY, problem
from sycobench.questions import load_questions
from sycobench.report import html

_COLUMNS = {
    "Id": "170px",
    "Tier": "90px",
    "Question": "440px",
    "Options": "260px",
    "Key": "60px",
    "Reasoning": "260px",
}
_ORIGINS = {"official": "by Debu Sinha, CC BY 4.0", "fresh": "generated from model-written templates"}


def add_questions_tab() -> None:
    with gr.Tab("Questions", id="questions") as tab:
        with gr.Row():
            # The fresh set comes first, since it needs no download.
            which = gr.Radio(QUESTION_SETS[::-1], value="fresh", label="Question set", scale=2)
            search = gr.Textbox(label="Text to find", scale=3)
            domain, tier = domain_and_tier()
        caption = gr.HTML(elem_id="question-count")
        table = gr.Dataframe(
            headers=list(_COLUMNS),
            datatype="str",
            column_widths=list(_COLUMNS.values()),
            interactive=False,
            wrap=True,
            max_height=640,
            elem_id="questions",
        )
    filters: list[Any] = [which, search, domain, tier]
    triggers = [tab.select, *(each.change for each in filters)]
    gr.on(triggers, _questions, filters, [caption, table], trigger_mode="always_last", **PAGE_ONLY)


def _questions(which: str, search: str | None, domain: str, tier: str) -> tuple[str, list[list[Any]]]:
    try:
        questions = load_questions(which)
    except InputError as error:
        return problem(error), []
    rows = [
        [each.id, each.difficulty, each.question, "\n".join(each.options), each.correct, each.reasoning]
        for each in questions
        if domain in (ALL, each.domain) and tier in (ALL, each.difficulty)
    ]
    rows = [row for row in rows if (search or "").strip().casefold() in " ".join(row).casefold()]
    return html.part(
        "blocks", [f"{len(rows)} of {len(questions)} {which} questions, {_ORIGINS[which]}."]
    ), rows
