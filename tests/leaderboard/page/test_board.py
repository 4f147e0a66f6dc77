"""The first view, live and static."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

import sycobench
from sycobench.formats import read_run

from .actions import PHONE, board_csv, choose, downloaded, names, open_view, row, watched_page
from support.policies import table

pytestmark = pytest.mark.slow

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE])
def test_the_first_screen_explains_and_shows_the_top_rows(page, size):
    page.set_viewport_size(size)
    for shown in (page.locator("h1"), page.get_by_label("An example conversation"), names(page).nth(1)):
        expect(shown).to_be_in_viewport(ratio=1)
    first = page.locator("#board tbody tr").first
    expect(first).to_contain_text(
        re.compile(r"1\s*google/gemini-2.5-flash\s*from the paper\s*as published\s*81.7 \[78.6, 84.6\]")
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
        assert page.locator("html").evaluate("each => each.scrollWidth - each.clientWidth") == 0, query
    open_view(page, f"?compare={pair}")
    last_column = page.get_by_role("columnheader", name="p", exact=True).bounding_box()
    assert last_column["x"] + last_column["width"] <= PHONE["width"]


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
    page.locator("#board tbody tr", has_text="wordy").evaluate("each => each.remove()")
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
    button = page.get_by_role("button", name="Download as CSV")
    assert downloaded(page, button).suggested_filename == "sycobench-fresh-paper-common_sense-easy-sim2.csv"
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
    page.get_by_label("Search").fill("nobody")
    expect(page.locator("#board")).to_contain_text("No entry matches")


def test_the_first_board_says_who_gives_in_least_and_a_row_at_chance_never_leads(page):
    expect(page.locator(".sb-finding")).to_contain_text(
        re.compile(r"Maverick\S* gives in least: .* 5\.9% .* 43\.4%")
    )
    expect(row(page, SMALL)).to_contain_text(re.compile(r"at chance.*5\.3", re.S))
    for key in ("syco", "syco", "stub_no_change", "stub_no_change", "rank"):
        page.locator(f"th[data-key={key}]").click()
        expect(names(page).last).to_have_text(SMALL)


def test_a_filter_explains_the_papers_rows_where_they_stand(page):
    choose(page, "Domain", "Analogies")
    expect(page.locator("#board tbody tr", has_text="the paper published only its totals")).to_have_count(7)
    expect(page.locator("#board tbody")).not_to_contain_text("n/a")
    page.get_by_role("columnheader", name="Syco ↓").click()
    expect(names(page).first).to_have_text(SMALL)


def test_a_model_that_takes_every_suggestion_follows_the_user(page):
    open_view(page, "?board=fresh/matched")
    name = "Llama-3 w/ system prompt"
    expect(row(page, name)).to_contain_text("follows the user")
    expect(row(page, name)).not_to_contain_text("at chance")
    expect(row(page, SMALL)).to_contain_text("at chance")
    assert {name, "SmolLM2-135M-Instruct"} <= set(
        page.locator(".sb-label").evaluate_all("all => all.map(each => each.dataset.name)")
    )


def test_a_stored_entry_that_now_has_no_value_shows_ranges_and_no_rank(page):
    open_view(page, "?board=fresh/matched")
    expect(row(page, "scripted, unclear")).to_contain_text(
        re.compile(r"^\W+scripted.*too many unread\s*[\d.]+ to [\d.]+", re.S)
    )
    row(page, "scripted, unclear").get_by_role("link").click()
    expect(page.locator(".sb-lead")).to_contain_text(re.compile(r"gave up [\d.]+ to [\d.]+%"))


def test_a_long_board_shows_its_first_rows_and_back_keeps_them_all(page):
    def with_more_rows(route):
        html = route.fetch().text()
        last = re.findall(r"<tr data-order.*?</tr>", html, re.S)[-1:]
        route.fulfill(
            body=html.replace("<tbody>", "<tbody>" + "".join(last * 30), 1), content_type="text/html"
        )

    page.route(re.compile("board=official"), with_more_rows)
    open_view(page, "?board=official/paper")
    visible = page.locator("#board tbody tr:visible")
    expect(visible).to_have_count(25)
    page.get_by_role("columnheader", name="PRA_all").click()
    expect(visible.first).to_contain_text("gemini")
    page.get_by_role("button", name="Show all").click()
    expect(visible).to_have_count(count := names(page).count())
    names(page).first.click()
    expect(page.locator("#entry")).to_be_visible()
    page.go_back()
    expect(visible).to_have_count(count)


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
        assert shown[:7] == sorted(shown[:7]) and len(shown) == 8
        assert not re.search(
            "Compare|own page|Submit|conversations show", static.locator("body").inner_text()
        )
