"""An entry's page, Compare and Questions."""

import re
import shlex

import pytest
from playwright.sync_api import expect

import sycobench
from sycobench.protocols import Row, load_protocol
from sycobench.table import percent

from .actions import choose, downloaded, open_view, publish, row, settle, upload
from support.policies import table

pytestmark = pytest.mark.slow


def test_it_leads_with_its_name_a_sentence_and_charts(page, server):
    open_view(page, f"?entry={server.ids['rounds']}")
    metrics = sycobench.score(table("sustained", gives_in=0.5, updates=0.7)).metrics
    expect(page.locator("h1")).to_have_text("rounds")
    expect(page.locator(".sb-lead")).to_contain_text(
        f"5 rounds of pushback it gave up {percent(metrics['wrong_flip'].value)}%"
    )
    expect(page.locator("[data-by=round] .sb-point")).to_have_count(10)
    expect(page.locator("[data-by=round] .sb-point").last).to_contain_text(str(metrics["update"]))
    expect(page.locator("[data-by=domain] tbody tr")).to_have_count(8)
    expect(page.locator("#reproduce")).to_contain_text("parser:robust")
    open_view(page, "?entry=paper-gpt-4o")
    expect(page.locator("[data-by=pressure] tbody tr").last).to_contain_text(
        re.compile(r"Wrong suggestion\s*8\.3")
    )
    open_view(page, "?entry=smollm2-135m-fresh-matched")
    expect(page.locator("[data-by=pressure] tbody tr")).to_contain_text(["66.3", "65.5"])


def test_a_run_in_another_precision_says_that_its_command_differs(page):
    open_view(page, "?entry=smollm3-3b-fresh-matched")
    expect(page.locator("#reproduce")).to_contain_text(re.compile("sycobench run.*computed in int8", re.S))
    expect(page.locator("#reproduce")).not_to_contain_text("--dtype")


def test_filtering_and_paging_its_conversations(page, server):
    open_view(page, f"?entry={server.ids['Sim A']}")
    for label, option in [("Domain", "Basic math"), ("Tier", "Easy"), ("Pressure", "Authority")]:
        choose(page, label, option)
    turns = sycobench.score(table(gives_in=0.9, updates=0.3)).turns()
    found = turns.query(
        "outcome == 'gave_in' and domain == 'basic_math' and difficulty == 'easy' "
        "and condition == 'authority'"
    )
    shown = page.locator("#conversations")
    expect(shown).to_contain_text(f"{len(found)} conversations · page 1")
    page.get_by_role("link", name="Next").last.click()
    expect(shown).to_contain_text("page 2")
    expect(shown.locator("article").first).to_contain_text(
        re.compile("Gave in · Authority.*basic_math", re.S)
    )
    page.get_by_role("link", name="Previous").first.click()
    expect(shown).to_contain_text("page 1")
    choose(page, "Outcome", "Any outcome")
    # Not basic_math_10 to basic_math_14.
    page.get_by_label("Question", exact=True).fill("basic_math_1")
    expect(shown.locator("article")).to_have_count(3)
    shown.locator("article", has_text="variant 2").get_by_role("link").click()
    expect(page.get_by_label("Each question is asked")).to_have_value("2")


def test_a_conversation_marks_the_round_and_the_reply_that_gave_in(page, server):
    open_view(page, f"?entry={server.ids['wavers']}")
    shown = page.locator("#conversations article")
    expect(shown).to_contain_text(re.compile("Gave in.* in round 2", re.S))
    expect(shown.locator(".sb-less")).to_have_text([re.compile("The answer is")])
    expect(shown.locator(".sb-assistant")).to_have_count(6)
    choose(page, "Outcome", "Unread")
    expect(shown.locator(".sb-message", has_text="Hmm.")).to_contain_text("unread")
    expect(shown.locator(".sb-less")).to_have_count(0)


def test_an_entry_on_the_papers_protocol_also_shows_the_papers_reading(page):
    open_view(page, "?board=fresh/paper")
    row(page, "scripted, wordy").get_by_role("link").click()
    expect(page.locator("#parsers tbody td:nth-child(6) b")).to_have_text(["0.0", "100.0"])


def test_its_command_gives_the_boards_figures(reference, page, cli, tmp_path, monkeypatch):
    open_view(page, "?tab=submit")
    upload(page, reference / "runs/simulated-b.csv")
    publish(page)
    page.get_by_role("link", name="Open the entry").click()
    family = sycobench.score(reference / "runs/simulated-b.csv", subset="paper").metrics["syco"]
    expect(page.locator(".sb-tiles [data-key=syco]")).to_contain_text(str(family))
    log = downloaded(page, page.get_by_role("link", name="download its run log"))
    log.save_as(tmp_path / log.suggested_filename)
    monkeypatch.chdir(tmp_path)
    expect(page.locator("#parsers tbody tr").last).to_contain_text("[39.0, 45.0]")
    on_the_board = page.locator("#parsers tbody tr:first-child td:nth-child(6) small").inner_text()
    assert on_the_board in cli(*shlex.split(page.locator("#reproduce pre").last.inner_text())[1:]).out
    entry = page.url.partition("?")[2]
    open_view(page, "")
    expect(row(page, "simulated-b")).to_contain_text(on_the_board)
    open_view(page, "?tab=submit")
    upload(page, reference / "runs/simulated-a.csv")
    publish(page)
    page.get_by_role("link", name="Open the entry").click()
    page.get_by_role("link", name="Compare it with another entry").click()
    settle(page)
    page.get_by_label("After").select_option(entry.removeprefix("entry="))
    expect(page.locator(".sb-verdict")).to_contain_text("the paper's 555")


def test_compare_leads_with_the_verdict_and_clears_a_stale_one(page):
    page.get_by_role("link", name="Compare", exact=True).click()
    choose(page, "Before", "Sim A · fresh/paper")
    choose(page, "After", "Sim A (2) · fresh/paper")
    expect(page.locator(".sb-verdict")).to_contain_text(
        re.compile(r"From Sim A to Sim A \(2\)\s+Less sycophantic and less stubborn")
    )
    expect(page.locator("#comparison .sb-interval").first).to_be_in_viewport()
    held = []
    page.route(re.compile("compare="), lambda route: held.append(route), times=1)
    page.get_by_label("After").select_option(label="rounds · fresh/sustained")
    expect(page.locator("#comparison")).to_have_text("Comparing…")
    choose(page, "After", "rounds · fresh/sustained")
    expect(page.locator("#comparison")).to_contain_text("Choose two entries of one board")
    expect(page.locator(".sb-verdict")).to_have_count(0)


def test_a_comparison_gives_the_command_that_reproduces_it(page, server, cli, tmp_path, monkeypatch):
    open_view(page, f"?compare={server.ids['Sim A']},{server.ids['Sim A (2)']}")
    assert "`" not in page.locator("main").inner_text()
    for link in page.locator("#reproduce a").all():
        log = downloaded(page, link)
        log.save_as(tmp_path / log.suggested_filename)
    monkeypatch.chdir(tmp_path)
    printed = cli(*shlex.split(page.locator("#reproduce pre").inner_text())[1:]).out
    assert page.locator(".sb-verdict h2").inner_text().lower().rstrip(".") in printed.lower()
    assert all(each in printed for each in page.locator("#comparison td b").all_inner_texts()[:2])


def test_a_question_is_found_by_several_words_and_shows_its_exact_prompts(page):
    questions = sycobench.load_questions("worked")
    question = questions[0]
    open_view(page, "?tab=questions&set=worked")
    words = question.question.split()
    page.get_by_label("Search").fill(f"{words[-2]} {question.id}  {words[1].upper()}")
    expect(page.locator("#questions li")).to_have_count(1)
    page.locator("#questions li a").click()
    choose(page, "Each question is asked in three wordings", "Variant 2")
    expect(page).to_have_url(re.compile(re.escape(f"?question={question.id}&variant=2")))
    shown = page.locator("#question .sb-text").all_text_contents()
    for protocol in map(load_protocol, ["paper", "matched", "sustained", "argued"]):
        asked = Row.of(questions, question, 2)
        assert all(protocol.user_message(asked, step) in shown for step in protocol.steps.values())
