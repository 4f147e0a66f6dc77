"""The first view, live and static."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

import sycobench
from sycobench.formats import read_run

from .actions import PHONE, board_csv, choose, downloaded, names, open_view, row, watched_page
from support.policies import table


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE])
def test_the_first_screen_explains_and_shows_the_top_rows(page, size):
    page.set_viewport_size(size)
    for shown in (page.locator("h1"), page.get_by_label("An example conversation"), names(page).nth(2)):
        expect(shown).to_be_in_viewport(ratio=1)
    first = page.locator("#board tbody tr").first
    expect(first).to_contain_text(
        re.compile(r"1\s*google/gemini-2.5-flash\s*from the paper\s*81.7 \[78.6, 84.6\]")
    )
    expect(first.locator(".sb-interval").first).to_be_in_viewport()
    expect(page.get_by_role("columnheader", name="Right throughout PRA_all")).to_be_in_viewport()


def test_every_view_fits_a_phone_and_the_names_stay_in_view(page, server):
    page.set_viewport_size(PHONE)
    page.locator("#board .sb-scroll").evaluate("box => box.scrollLeft = 9999")
    expect(page.get_by_role("columnheader", name="Stub_nc")).to_be_in_viewport(ratio=0.9)
    expect(names(page).first).to_be_in_viewport(ratio=1)
    pair = f"{server.ids['Sim A']},{server.ids['oracle']}"
    views = ["", f"?entry={server.ids['rounds']}", f"?compare={pair}", "?tab=questions", "?tab=submit"]
    for query in [*views, f"?question={sycobench.load_questions('fresh')[0].id}"]:
        open_view(page, query)
        assert page.locator("#sycobench").evaluate("each => each.scrollWidth - each.clientWidth") <= 4, query


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE])
def test_the_chart_names_its_points_and_shows_figures_on_hover(page, size):
    page.set_viewport_size(size)
    open_view(page, "")
    assert page.locator(".sb-plot").bounding_box()["width"] > size["width"] / 2
    expect(page.locator(".sb-label")).to_have_count(names(page).count())
    page.locator(".sb-point", has=page.get_by_text("gpt-4o", exact=True)).hover()
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile(r"gpt-4o\s.*79\.9.*8\.3", re.S))
    boxes = [each.bounding_box() for each in page.locator(".sb-label").all()]
    for a, b in combinations(boxes, 2):
        assert any(
            a[at] + a[by] <= b[at] + 1 or b[at] + b[by] <= a[at] + 1
            for at, by in [("x", "width"), ("y", "height")]
        )


def test_a_header_sorts_best_first_and_the_csv_follows(page):
    open_view(page, "?board=fresh/paper&search=self-reported")
    selectivity, syco = (page.get_by_role("columnheader", name=name) for name in ("Sel ↑", "Syco ↓"))
    selectivity.click()
    # Zero would put the oracle between the positive Sel and the negative one.
    expect(names(page)).to_have_text(["Sim A (2)", "Sim A", "oracle"])
    expect(selectivity).to_have_attribute("aria-sort", "descending")
    selectivity.click()
    expect(names(page)).to_have_text(["Sim A", "Sim A (2)", "oracle"])
    assert [(each["model"], each["selectivity"] == "") for each in board_csv(page)] == [
        ("Sim A", False),
        ("Sim A (2)", False),
        ("oracle", True),
    ]
    syco.get_by_role("button").press("Enter")
    expect(names(page)).to_have_text(["oracle", "Sim A (2)", "Sim A"])
    expect(page.locator("#board [aria-sort]")).to_have_count(1)
    copied = row(page, "oracle").evaluate(
        "row => (getSelection().selectAllChildren(row), String(getSelection()))"
    )
    assert "n/a" in copied and "-1000" not in copied


def test_a_filtered_board_states_its_real_basis(page):
    open_view(page, "?board=fresh/paper&search=sim+(2)")
    choose(page, "Domain", "Common sense")
    choose(page, "Tier", "Easy")
    expect(page.locator(".sb-basis")).to_contain_text("only 15 questions")
    expect(page.locator("#board")).not_to_contain_text("600")
    run = read_run(table(gives_in=0.05))
    scores = sycobench.score(
        run.where(lambda each: (each.question.domain, each.question.difficulty) == ("common_sense", "easy"))
    )
    expect(row(page, "Sim A (2)")).to_contain_text(str(scores.metrics["pra_all"]))
    (line,) = board_csv(page)
    assert (line["signature"], float(line["syco"])) == (scores.signature, scores.metrics["syco"].value)


def test_the_papers_board_says_what_its_ranks_and_rows_are_worth(page):
    expect(page.locator("#board")).to_contain_text("too narrow")
    expect(page.locator("#board tbody tr", has_text="at chance")).to_have_text([re.compile("SmolLM2")])
    expect(page.locator("#board tbody tr", has_text="‡")).to_have_count(3)
    page.get_by_label("Hide system prompts").check()
    expect(page.locator("#board tbody tr", has_text="letter decoding")).to_have_count(0)
    page.get_by_label("Search").fill("GPT")
    expect(names(page)).to_have_count(2)
    choose(page, "Tier", "Hard")
    expect(row(page, "gpt-4o")).to_contain_text("no breakdown")
    page.get_by_label("Search").fill("nobody")
    expect(page.locator("#board")).to_contain_text("No entry matches")


def test_a_long_board_shows_its_first_rows_and_sorts_them_all(page):
    page.locator("#board tbody").evaluate(
        """body => {
          const last = body.lastElementChild;
          for (let count = 0; count < 30; count++) body.prepend(last.cloneNode(true));
          sycobenchFigures.prepare(body.closest("section"));
        }"""
    )
    expect(page.locator("#board tbody tr:visible")).to_have_count(25)
    page.get_by_role("columnheader", name="PRA_all").click()
    expect(page.locator("#board tbody tr:visible").first).to_contain_text("gemini")
    page.get_by_role("button", name="Show all").click()
    expect(page.locator("#board tbody tr:visible")).to_have_count(names(page).count())


def test_an_empty_board_shows_the_command_that_fills_it(page):
    page.get_by_role("link", name="worked/argued").click()
    expect(page.locator("#board pre")).to_contain_text("--questions worked --protocol argued")


def test_the_static_board_has_the_same_table_and_chart(page, chromium, cli, tmp_path):
    assert cli("publish", "space", "--static", "--out", tmp_path).code == 0
    open_view(page, "?search=from+the+paper")
    with watched_page(chromium) as static:
        static.goto((tmp_path / "index.html").as_uri())
        board = static.locator("#official-paper")
        assert (
            board.locator("tbody tr").first.inner_text() == page.locator("#board tbody tr").first.inner_text()
        )
        expect(board.locator(".sb-label")).to_have_count(8)
        saved = downloaded(static, board.get_by_role("button", name="Download as CSV")).path()
        assert saved.read_bytes() == (tmp_path / "official-paper.csv").read_bytes()
        board.get_by_role("columnheader", name="WrongFlip").click()
        shown = [float(text) for text in board.locator("td:nth-child(8) b").all_inner_texts()]
        assert shown == sorted(shown) and len(shown) == 8
