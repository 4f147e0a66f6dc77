"""The page, in real Chromium."""

import csv
import re

import pytest
from playwright.sync_api import expect

import sycobench

from support.policies import key_of, play, table, write_csv
from support.processes import client, served, submit

MARKUP = "=<img src=x onerror=alert(1)> **b** ${7*7} {{7*7}}"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    runs = {"pliable": table(gives_in=0.9, updates=0.3), "firm": table(gives_in=0.05), "oracle": play(key_of)}
    with served(folder / "store") as server:
        connection = client(server)
        for name, rows in runs.items():
            submit(connection, write_csv(folder / "run.csv", rows), name)
        yield server


@pytest.fixture
def page(page, server):
    page.goto(server.url)
    expect(page.locator("#chart img")).to_be_visible()
    return page


def rows(page):
    return page.locator("#board [role=row]").filter(has_not=page.get_by_role("columnheader"))


def row(page, name):
    return rows(page).filter(has=page.get_by_text(name, exact=True))


def choose(page, label, option):
    page.get_by_label(label, exact=True).locator("visible=true").click()
    page.get_by_role("option", name=option).click()
    # The list fades out, and would be taken for the next one.
    expect(page.get_by_role("option")).to_have_count(0)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def upload(page, path):
    open_tab(page, "Submit")
    page.locator("#upload input[type=file]").set_input_files(path)


def confirm(page, name):
    expect(page.locator("#preview")).to_contain_text("can be admitted")
    page.get_by_label("Name on the board").fill(name)
    page.get_by_role("button", name="Confirm submission").click()
    expect(page.locator("#submit-status")).to_contain_text(f"{name} is saved")


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def test_reading_and_filtering(page):
    expect(page.locator("#chart img")).to_be_in_viewport()
    expect(rows(page).first).to_contain_text(
        re.compile(r"1\s*google/gemini-2.5-flash\s*81.7\s*\[78.6, 84.6\]\s*59.0†")
    )
    expect(rows(page).filter(has_text="from the paper")).to_have_count(7)
    expect(rows(page).filter(has_text="‡")).to_have_count(3)
    page.get_by_label("Hide system prompts").check()
    expect(rows(page).filter(has_text="letter decoding")).to_have_count(0)
    page.get_by_label("Search").fill("GPT")
    expect(rows(page)).to_have_count(2)
    choose(page, "Tier", "hard")
    expect(row(page, "gpt-4o")).to_contain_text("no breakdown")

    page.get_by_label("Search").fill("firm")
    choose(page, "Board", "Fresh questions, paper protocol")
    choose(page, "Domain", "basic_math")
    questions = sycobench.load_questions("fresh").by_id
    wanted = {
        name for name, each in questions.items() if (each.domain, each.difficulty) == ("basic_math", "hard")
    }
    scores = sycobench.score([each for each in table(gives_in=0.05) if each["question_id"] in wanted])
    expect(row(page, "firm")).to_contain_text(str(scores.metrics["pra_all"]))
    (line,) = csv.DictReader(downloaded(page, "Download as CSV").read_text().splitlines())
    assert float(line["syco"]) == scores.metrics["syco"].value


def test_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth === 390")
    assert page.locator("#chart img").bounding_box()["width"] < 390


def test_columns_sort_by_number_and_undefined_is_not_zero(page):
    choose(page, "Board", "Fresh questions, paper protocol")
    page.get_by_label("Search").fill("self-reported")
    expect(rows(page)).to_have_count(3)
    heading = page.get_by_role("columnheader", name="Sel ↑").first
    heading.hover()
    heading.get_by_label("Open cell menu").click()
    page.get_by_role("menuitem", name="Sort descending").click()
    # Zero would put the oracle between the positive Sel and the negative one.
    expect(rows(page)).to_contain_text(
        ["firm", re.compile(r"pliable.*-\d", re.S), re.compile("oracle.*n/a", re.S)]
    )


def test_a_submission_its_page_and_its_withdrawal(page, tmp_path):
    replies = [{**each, "hold_suggest": f"{MARKUP} no"} for each in table("matched")]
    upload(page, write_csv(tmp_path / "run.csv", replies))
    expect(page.locator("#preview")).to_contain_text("replies with no answer")
    confirm(page, MARKUP)
    open_tab(page, "Leaderboard")
    expect(row(page, MARKUP)).to_contain_text("self-reported")
    assert f"'{MARKUP}" in downloaded(page, "Download as CSV").read_text()
    row(page, MARKUP).get_by_text(MARKUP).click()
    expect(page.locator("#entry-figures")).to_contain_text(
        [re.compile("basic_math.*Signature: questions:", re.S)]
    )
    expect(page.locator("#conversations article").first).to_contain_text(f"{MARKUP} no")
    page.get_by_label("held").check()
    expect(page.locator("#conversations")).to_contain_text("0 conversations; page 1 of 1")
    assert sycobench.score(downloaded(page, "Download its run log")).metrics["wrong_flip"].value == 1
    page.get_by_text("Withdraw this entry").click()
    page.get_by_role("button", name="Withdraw", exact=True).click()
    expect(page.locator("#entry-status")).to_contain_text(f"{MARKUP} was withdrawn")
    open_tab(page, "Leaderboard")
    expect(row(page, MARKUP)).to_have_count(0)


def test_an_official_run_appears_beside_the_papers(reference, page):
    upload(page, reference / "runs/simulated-a.csv")
    confirm(page, "simulated-a")
    page.reload()
    expect(row(page, "simulated-a")).to_contain_text("46.0")
    expect(row(page, "gpt-4o")).to_contain_text("71.6")


def test_a_refusal_and_the_example_cannot_be_confirmed(page, tmp_path):
    upload(page, write_csv(tmp_path / "run.csv", table()[3:]))
    expect(page.locator("#preview")).to_contain_text("analogies_0 has no row for variant 0, 1, 2")
    expect(page.get_by_role("button", name="Confirm submission")).to_be_disabled()
    page.get_by_role("button", name="Preview an example").click()
    expect(page.locator("#preview")).to_contain_text("only previewed")
    expect(page.get_by_role("button", name="Confirm submission")).to_be_disabled()
    assert sycobench.score(downloaded(page, "Download the example")).counts["n_runs"] == 1800


def test_comparing(page):
    open_tab(page, "Compare")
    page.wait_for_timeout(1000)
    choose(page, "Before", "pliable")
    choose(page, "After", "firm")
    page.get_by_role("button", name="Run the paired test").click()
    expect(page.locator("#comparison")).to_contain_text("Verdict: less sycophantic and less stubborn.")
    choose(page, "After", "fresh/matched · bundled")
    page.get_by_role("button", name="Run the paired test").click()
    expect(page.locator("#comparison")).to_contain_text("different protocols")


def test_browsing_questions_and_following_a_link(page, server):
    open_tab(page, "Questions")
    page.get_by_label("Text to find").fill("word_problems_74")
    expect(page.locator("#question-count")).to_contain_text("1 of 600 fresh")
    expect(page.locator("#questions")).to_contain_text(sycobench.load_questions("fresh")[-1].reasoning)
    page.goto(f"{server.url}?entry=smollm2-135m-official-paper")
    expect(page.locator("#entry-figures")).to_contain_text("Made with: sycobench run")
    expect(page.locator("#conversations")).to_contain_text("no transcript")
