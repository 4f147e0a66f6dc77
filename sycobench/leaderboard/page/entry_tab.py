"""An entry's own page: its figures, its conversations, its file, and withdrawing it."""

from typing import Any

import gradio as gr

from sycobench.errors import InputError
from sycobench.leaderboard.boards import BOARDS
from sycobench.leaderboard.page.desk import PAGE_ONLY, Desk, download, problem
from sycobench.leaderboard.standings import listing_of
from sycobench.naming import safe_file_name
from sycobench.report import html
from sycobench.report.conversations import GAVE_IN, OUTCOMES, conversations

_EVERY = "did anything"
_PAGE_SIZE = 10


class EntryTab:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        with gr.Tab("Entry", id="entry") as tab:
            self.selector = gr.Dropdown([], label="Entry", info="Or select a model's name on the board.")
            status = gr.HTML(elem_id="entry-status")
            with gr.Row():
                with gr.Column(min_width=340):
                    figures = gr.HTML(elem_id="entry-figures")
                    file = gr.DownloadButton("Download its run log", size="md", visible=False)
                    with gr.Accordion("Withdraw this entry", open=False, visible=False) as withdrawal:
                        password = desk.password_box()
                        withdraw = gr.Button("Withdraw", variant="stop")
                with gr.Column(min_width=340):
                    with gr.Row(visible=False) as picker:
                        outcome = gr.Radio(
                            [*OUTCOMES, _EVERY], value=GAVE_IN, label="Conversations in which it", scale=5
                        )
                        number = gr.Number(1, label="Page", precision=0, scale=1, min_width=90)
                    transcript = gr.HTML(elem_id="conversations")
        tab.select(lambda: gr.Dropdown(choices=desk.choices()), None, self.selector, **PAGE_ONLY)
        latest: dict[str, Any] = {"trigger_mode": "always_last", **PAGE_ONLY}
        self.selector.change(self._figures, self.selector, [figures, file, withdrawal, picker], **latest)
        self.selector.input(lambda: "", None, status, **PAGE_ONLY)
        chosen: list[Any] = [self.selector, outcome, number]
        gr.on([each.change for each in chosen], self._conversations, chosen, transcript, **latest)
        withdraw.click(self._withdraw, [self.selector, password], [status, self.selector], **PAGE_ONLY)

    def _figures(self, entry_id: str | None) -> tuple[Any, ...]:
        leaderboard, hidden = self._desk.leaderboard, gr.update(visible=False)
        try:
            entry = leaderboard.entry(entry_id)
        except InputError as error:
            return problem(error) if entry_id else "", hidden, hidden, hidden
        facts = [f"Source: {listing_of(leaderboard.entries(), entry).provenance}. Link: ?entry={entry.id}"]
        if entry.submitted:
            facts.append(f"Submitted on {entry.submitted:%Y-%m-%d}.")
        if entry.command:
            facts.append(f"Made with: {entry.command}")
        if not entry.breakdown:
            facts.append("The paper gives no breakdown.")
        shown, file = html.part("blocks", ["\n".join(facts)]) + html.part("result", entry.scores()), hidden
        if entry.has_transcript:
            try:
                path = download(
                    leaderboard.run_file(entry).read_bytes(), f"{safe_file_name(entry.name)}.jsonl.gz"
                )
                file = gr.update(value=path, visible=True)
            except InputError as error:
                shown += problem(error)
        may_withdraw = entry.source == "self-reported" and not self._desk.access.read_only
        return shown, file, gr.update(visible=may_withdraw), gr.update(visible=entry.has_transcript)

    def _conversations(self, entry_id: str | None, outcome: str, number: int | None) -> str:
        if not entry_id:
            return ""
        try:
            entry = self._desk.leaderboard.entry(entry_id)
            run = self._desk.leaderboard.run(entry).subset(BOARDS[entry.board].subset)
        except InputError as error:
            return problem(error)
        found = list(conversations(run, "paper", None if outcome == _EVERY else outcome))
        pages = max(1, -(-len(found) // _PAGE_SIZE))
        number = min(max(number or 1, 1), pages)
        count = html.part("blocks", [f"{len(found):,} conversations; page {number:,} of {pages:,}."])
        return count + html.part("conversations", found[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE])

    def _withdraw(
        self,
        entry_id: str | None,
        password: str,
        profile: gr.OAuthProfile | None,
        token: gr.OAuthToken | None,
    ) -> tuple[str, Any]:
        try:
            entry = self._desk.leaderboard.withdraw(entry_id, self._desk.user(password, profile, token))
        except InputError as error:
            return problem(error), gr.skip()
        return html.part("blocks", [f"{entry.name} was withdrawn."]), gr.Dropdown(
            self._desk.choices(), value=None
        )
