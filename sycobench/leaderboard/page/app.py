"""The Gradio app: the page's frame and script, the sign-in button and the API."""

import gradio as gr

from sycobench.leaderboard.page.api import add_api
from sycobench.leaderboard.page.site import Site
from sycobench.leaderboard.view import TITLE
from sycobench.report.web.render import render
from sycobench.scoring.published import CREDIT

_TEMPLATES = "leaderboard/page/templates"
# Gradio keeps the API's uploads, under a name made from their content. Another call may be waiting to read
# the same file, so they go by age: every minute, those that are older than ten.
_DELETE_UPLOADS = (60, 600)
# The same colours as `--ground` in base.css.
THEME = gr.themes.Default(
    primary_hue="blue",
    # Both come with Gradio, so the page asks no other host for them.
    font=[gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700)), "sans-serif"],
    font_mono=[gr.themes.LocalFont("IBM Plex Mono", weights=(400,)), "monospace"],
).set(body_background_fill="#fff", body_background_fill_dark="#0f1319")


def build_page(site: Site) -> gr.Blocks:
    page = gr.Blocks(title=TITLE, analytics_enabled=False, fill_width=True, delete_cache=_DELETE_UPLOADS)
    with page:
        if site.access.sign_in:
            gr.LoginButton(size="sm", elem_id="sign-in")
        gr.HTML(
            render(f"{_TEMPLATES}/shell.html", credit=CREDIT),
            js_on_load=render(f"{_TEMPLATES}/script.js"),
            apply_default_css=False,
        )
        add_api(site)
    return page


def head() -> str:
    """The styles go here as they are, since Gradio rewrites those that it is given as `css`."""
    return render(f"{_TEMPLATES}/head.html")
