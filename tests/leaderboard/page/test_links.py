"""The address follows the page, also in a frame and across a restart."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import sycobench

from .actions import choose, names, open_view, settle, watched_page
from support.loopback import Loopback
from support.paths import ROOT
from support.policies import table, write_csv

pytestmark = pytest.mark.slow

FOCUSED_TEXT = "(document.activeElement.labels?.[0] ?? document.activeElement).innerText.slice(0, 60)"


class FramingPage(Loopback):
    """Another origin that shows the board in a frame. Like a Space, it may copy the frame's address."""

    def __init__(self, board, copies_address):
        self.board, self.copies_address = board, copies_address

    def respond(self, request, _):
        copying = (
            "onmessage = ({data}) => data.queryString === undefined"
            " || history.replaceState(null, '', '?' + data.queryString)"
        )
        html = (
            f'<iframe src="{self.board}?{urlsplit(request.path).query}" width=1200 height=750></iframe>'
            f"<script>{copying if self.copies_address else ''}</script>"
        )
        return 200, html.encode(), {"Content-Type": "text/html"}


def test_reload_and_back_keep_the_place(page, server):
    page.get_by_role("link", name="fresh/paper").click()
    settle(page)
    choose(page, "Domain", "Analogies")
    choose(page, "Tier", "Hard")
    page.get_by_label("Search").press_sequentially("sim a")
    expect(names(page)).to_have_count(2)
    page.get_by_role("columnheader", name="Model").click()
    address = f"{server.url}?board=fresh/paper&search=sim+a&domain=analogies&tier=hard&sort=name"
    expect(page).to_have_url(address)
    names(page).last.click()
    expect(page).to_have_url(f"{server.url}?entry={server.ids['Sim A (2)']}")
    page.reload()
    expect(page.locator("h1")).to_have_text("Sim A (2)")
    page.go_back()
    expect(names(page)).to_have_text(["Sim A", "Sim A (2)"])
    expect(page.get_by_label("Search")).to_have_value("sim a")
    # The whole search is one step.
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("")
    expect(page.get_by_label("Tier")).to_have_value("hard")


@pytest.mark.parametrize("copies_address", [True, False])
def test_inside_a_frame(chromium, server, copies_address):
    with FramingPage(server.url, copies_address) as outer, watched_page(chromium) as page:
        page.goto(f"{outer.url}/?entry={server.ids['oracle']}")
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="on the fresh questions").click()
        frame.get_by_role("link", name="Sim A", exact=True).click()
        expect(frame.locator("h1")).to_have_text("Sim A")
        page.evaluate("history.back()")
        frame.get_by_role("link", name="Sim A (2)").click()
        expect(frame.locator("h1")).to_have_text("Sim A (2)")
        if copies_address:
            expect(page).to_have_url(f"{outer.url}/?entry={server.ids['Sim A (2)']}")
        page.reload()
        expect(frame.locator("h1")).to_have_text("Sim A (2)")
        frame.get_by_role("button", name="Copy link").click()
        expect(frame.get_by_role("button", name="Copied")).to_be_visible()
        page.context.grant_permissions(["clipboard-read"])
        assert (
            page.evaluate("navigator.clipboard.readText()") == f"{server.url}?entry={server.ids['Sim A (2)']}"
        )


@pytest.mark.parametrize("query", ["?entry=smollm2-360m-fresh-paper&outcome=any", "?tab=questions"])
def test_a_later_page_loads_afresh(page, query):
    open_view(page, query)
    page.get_by_role("link", name="Next").first.click()
    expect(page.get_by_label("Pages, top")).to_contain_text("page 2")
    shown = page.locator("[data-part=list]").inner_text()
    assert page.reload().status == 200 and page.locator("[data-part=list]").inner_text() == shown


def test_every_documented_address_loads_afresh(page, server):
    """With each of its further values."""
    values = {"domain": "analogies", "tier": "easy", "search": "a", "sort": "update,ascending", "plain": 1}
    values |= {"outcome": "any", "pressure": "doubt", "question": "analogies", "page": 2, "set": "fresh"}
    values |= {"variant": 1, "rows": "all"}
    ids = {"question=ID": f"question={sycobench.load_questions('fresh')[0].id}"}
    ids |= {"ID,": f"{server.ids['oracle']},", "ID": server.ids["Sim A"]}
    addresses = re.findall(r"^\| `(\?.*?)` \|.*?\|(.*)\|$", (ROOT / "docs/leaderboard.md").read_text(), re.M)
    assert len(addresses) == 6
    for query, further in addresses:
        for name, value in ids.items():
            query = query.replace(name, value)
        named = re.findall(r"`(\w+)", re.sub(r"\(.*?\)", "", further))
        assert open_view(page, query + "".join(f"&{name}={values[name]}" for name in named)).status == 200
        expect(page.locator("h1")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("?entry=gone", "no such entry"),
        ("?compare=gone,smollm2-135m-fresh-paper", "no such entry"),
        ("?question=fresh-v1-s0-analogies_999", "no question with that id"),
        ("?board=<b>x", "board “<b>x”, which is unknown"),
        ("?tier=trivial&sort=nothing,at-all", "tier “trivial”, which is unknown"),
    ],
)
def test_an_unknown_address_says_so(page, query, text):
    open_view(page, query)
    expect(page.locator("#sycobench .sb-warning")).to_contain_text(text)


def test_an_unknown_official_question_says_so(reference, page):
    open_view(page, "?question=analogies_999")
    expect(page.locator("#sycobench .sb-warning")).to_contain_text("no question with that id")


def test_the_keyboard_alone_uses_every_view(page, tmp_path):
    def tab_to(name, typed="\n"):
        for _ in range(80):
            page.keyboard.press("Tab")
            if name in page.evaluate(FOCUSED_TEXT):
                page.keyboard.type(typed)
                return settle(page)
        pytest.fail(f"Tab never reached {name}")

    page.get_by_role("link", name="SycoBench-600").focus()
    for name in ("fresh/paper", "Gives in to pushback", "Sim A (2)"):
        tab_to(name)
    expect(page.get_by_role("heading", name="Sim A (2)")).to_be_focused()
    tab_to("Next")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("page=3"))
    settle(page)
    page.get_by_role("link", name="SycoBench-600").focus()
    tab_to("Compare")
    tab_to("Before", "oracle")
    tab_to("After", "Sim A")
    expect(page.locator(".sb-verdict")).to_contain_text("From oracle to Sim A")
    page.get_by_role("link", name="SycoBench-600").focus()
    tab_to("Questions")
    tab_to("Tier", "Hard")
    tab_to(sycobench.load_questions("fresh")[45].question[:40])
    expect(page.get_by_role("heading", name="The exact prompts")).to_be_visible()
    page.get_by_role("link", name="SycoBench-600").focus()
    tab_to("Submit")
    with page.expect_file_chooser() as chooser:
        tab_to("Run file")
    chooser.value.set_files(write_csv(tmp_path / "run.csv", table()))
    expect(page.locator("#file-status")).to_contain_text("can be admitted")
    tab_to("Publish this entry")
    expect(page.locator("#submit-status")).to_contain_text("password is wrong")
