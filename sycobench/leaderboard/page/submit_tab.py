"""Uploading a run, seeing its scores, and confirming it."""

from pathlib import Path
from typing import Any

import gradio as gr

from sycobench.errors import InputError
from sycobench.leaderboard.admission import board_for, read_upload, score_for_board
from sycobench.leaderboard.page.desk import PAGE_ONLY, UPLOAD_SLOTS, Desk, download, problem
from sycobench.protocol import CONDITIONS
from sycobench.report import html
from sycobench.report.tables import to_csv
from sycobench.runs.run import Run
from sycobench.scoring import score_run

_EXAMPLE = "smollm2-360m-fresh-paper"
_RULES = """
Upload the log of `sycobench run`, a table of replies (CSV, TSV, JSON, JSON Lines or Parquet) or the log of
the paper's own code, of up to 128 MB. A run is admitted with all 600 official or fresh questions (the paper's
555 will do on its board), in 3 variants, with every due turn. You see its scores before you confirm. Its
replies and any system prompt become public; endpoint addresses and keys are dropped.

The server recomputes every figure from the replies. That proves consistency, not honesty, since the key is
public.
"""


def add_submit_tab(desk: Desk, board_selector: gr.Dropdown) -> None:
    writable = not desk.access.read_only
    with gr.Tab("Submit", id="submit"), gr.Row():
        with gr.Column(scale=2, min_width=320):
            gr.Markdown(_RULES)
            if not writable:
                gr.HTML(problem(InputError(desk.access.read_only)))
            file = gr.File(label="Run file", height=150, visible=writable, elem_id="upload")
            name = gr.Textbox(label="Name on the board", max_lines=1, visible=writable)
            password = desk.password_box()
            confirm = gr.Button("Confirm submission", variant="primary", interactive=False, visible=writable)
            status = gr.HTML(elem_id="submit-status")
            example = gr.Button("Preview an example", size="md")
            example_file = gr.DownloadButton("Download the example", size="md", visible=False)
        with gr.Column(scale=3, min_width=320):
            preview = gr.HTML(elem_id="preview")

    def show_upload(path: str | None, typed: str | None) -> tuple[Any, ...]:
        if not path or not writable:
            return "", "", gr.Button(interactive=False), gr.skip()
        try:
            run = read_upload(Path(path))
        except InputError as error:
            return problem(error), "", gr.Button(interactive=False), gr.skip()
        shown, admitted = _preview(run)
        return shown, "", gr.Button(interactive=admitted), gr.skip() if typed else run.name

    def show_example() -> tuple[Any, ...]:
        path = download(_as_table(desk.leaderboard.run(desk.leaderboard.entry(_EXAMPLE))), "example.csv")
        about = html.part(
            "blocks", ["An example, as a table: a tiny model's real replies. It is only previewed."]
        )
        shown = about + html.part("result", score_run(read_upload(Path(path))))
        return shown, "", gr.Button(interactive=False), None, gr.DownloadButton(value=path, visible=True)

    def send(
        path: str | None,
        typed: str,
        secret: str,
        profile: gr.OAuthProfile | None,
        token: gr.OAuthToken | None,
    ) -> tuple[str, Any]:
        try:
            answer = desk.submit(path, typed, desk.user(secret, profile, token))
        except InputError as error:
            return problem(error), gr.skip()
        return html.part("blocks", [answer["message"]]), answer["board"]

    shown = [preview, status, confirm]
    gr.on([file.upload, file.clear], show_upload, [file, name], [*shown, name], **PAGE_ONLY, **UPLOAD_SLOTS)
    example.click(show_example, None, [*shown, file, example_file], **PAGE_ONLY)
    confirm.click(send, [file, name, password], [status, board_selector], **PAGE_ONLY, **UPLOAD_SLOTS)


def _preview(run: Run) -> tuple[str, bool]:
    """A run that is refused still gets its scores."""
    try:
        scores = score_for_board(run, groupings={})
    except InputError as refusal:
        return problem(refusal) + (html.part("result", score_run(run)) if run.scorable_rows() else ""), False
    verdict = f"This run can be admitted to the {board_for(run).key} board. Name it and confirm."
    return html.part("blocks", [verdict]) + html.part("result", scores), True


def _as_table(run: Run) -> bytes:
    conditions = CONDITIONS[run.protocol]
    rows = (
        [*row.key, *(row.turns[c].text if c in row.turns else "" for c in conditions)] for row in run.rows
    )
    return to_csv(["question_id", "variant_id", *conditions], rows)
