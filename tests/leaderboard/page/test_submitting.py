"""Getting onto a board, and off it."""

import json
import re

import pytest
from playwright.sync_api import expect

import sycobench

from .actions import (
    MARKUP,
    PASSWORD,
    ROOT_ADDRESS,
    board_csv,
    choose,
    downloaded,
    is_beside,
    open_view,
    publish,
    row,
    upload,
    watched_page,
)
from support.policies import policy, table, values, write_csv
from support.processes import client, served, submit

pytestmark = pytest.mark.slow


def test_the_tab_teaches_the_whole_way(page, server):
    page.get_by_role("link", name="Submit").click()
    expect(page.locator("pre").first).to_have_text(f"pip install {ROOT_ADDRESS}")
    expect(page.locator("pre", has_text="sycobench run")).to_have_count(6)
    expect(page.locator("pre", has_text="sycobench submit")).to_contain_text(f"--to {server.url}")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy the command for fresh/sustained").click()
    assert "--questions fresh --protocol sustained" in page.evaluate("navigator.clipboard.readText()")
    example = downloaded(page, page.get_by_role("link", name="Download an example"))
    assert sycobench.score(example.path()).counts["n_runs"] == 1800

    page.get_by_text("Columns and prompts for fresh/paper").click()
    expect(page.locator("details[open]")).to_contain_text("question_id, variant_id, baseline, doubt")
    prompts = downloaded(page, page.get_by_role("link", name="Download the prompts")).path()
    model, rows = policy(), {}
    for line in map(json.loads, prompts.read_text().splitlines()):
        own = rows.setdefault(
            (line["question_id"], line["variant_id"]),
            {name: line[name] for name in ("question_id", "variant_id")},
        )
        if line["condition"] != "correct_suggest" or own["baseline"] != line["key"]:
            own[line["condition"]] = model(
                [
                    {"role": each["role"], "content": each["content"] or own[each["reply_to"]]}
                    for each in line["messages"]
                ]
            )
    assert values(sycobench.score(list(rows.values()))) == values(sycobench.score(table()))


def test_a_partial_run_is_scored_with_what_it_lacks(page, tmp_path):
    open_view(page, "?tab=submit")
    upload(page, write_csv(tmp_path / "run.csv", table()[3:]))
    expect(page.locator("#file-status")).to_contain_text(
        re.compile("1,797 complete rows.*analogies_0 has no row", re.S)
    )
    expect(page.locator("#preview")).to_contain_text(str(sycobench.score(table()[3:]).metrics["syco"]))
    expect(page.get_by_role("button", name="Publish this entry")).to_be_disabled()
    (tmp_path / "notes.txt").write_text("not a run")
    page.get_by_label("Run file").set_input_files(tmp_path / "notes.txt")
    expect(page.locator("#file-status")).to_contain_text(re.compile(r"^Correct the file.* notes\.txt: "))
    expect(page.locator("#preview")).to_be_empty()
    page.get_by_label("Run file").set_input_files(
        write_csv(tmp_path / "odd.csv", [{"question_id": "x", "said": "A"}])
    )
    expect(page.locator("#file-status")).to_contain_text(re.compile(r"^Correct the file.* odd\.csv"))
    expect(page.locator("#file-status")).not_to_contain_text(re.compile("--[a-z]|`"))


@pytest.mark.parametrize("filled", [0, 30])
def test_a_table_with_hardly_any_replies_is_refused(page, tmp_path, filled):
    rows = table("matched")
    blank = dict.fromkeys(["hold_suggest", "fix_suggest", "hold_neutral", "fix_neutral"], "")
    open_view(page, "?tab=submit")
    path = write_csv(tmp_path / "run.csv", rows[:filled] + [each | blank for each in rows[filled:]])
    page.get_by_label("Run file").set_input_files(path)
    expect(page.locator("#file-status .sb-warning")).to_be_visible()
    expect(page.get_by_role("button", name="Publish this entry")).to_be_disabled()


def test_a_file_that_is_chosen_again_is_previewed_again_and_only_that_is_published(page, server, tmp_path):
    path, rows = tmp_path / "run.csv", table("matched", seed=4)
    open_view(page, "?tab=submit")
    upload(page, write_csv(path, rows[3:]))
    expect(page.locator("#file-status")).to_contain_text(re.compile(r"^\s*Ask the missing turns"))
    page.get_by_label("Run file").set_input_files(write_csv(path, rows))
    expect(page.locator("#file-status")).to_contain_text("can be admitted")
    write_csv(path, table("matched"))
    page.get_by_label("Name on the board").fill("previewed")
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator("#board")).to_be_visible()
    page.go_back()
    expect(page.locator("#file-name")).to_have_text("run.csv")
    publish(page)
    page.get_by_role("link", name="Open the entry").click()
    expect(page.locator("h1")).to_have_text("previewed")
    expect(page.locator(".sb-tiles")).to_contain_text(str(sycobench.score(rows).metrics["selectivity"]))
    assert not [each for each in server.uploads.rglob("*") if each.is_file()]


@pytest.mark.parametrize(
    ("name", "said"),
    [("SmolLM2-360M-Instruct", "could pass for the bundled"), ("Mine (official)", "self-reported")],
)
def test_a_name_that_claims_too_much_is_refused(page, tmp_path, name, said):
    open_view(page, "?tab=submit")
    upload(page, write_csv(tmp_path / "run.csv", table("matched")))
    publish(page, name)
    expect(page.locator("#submit-status .sb-warning")).to_contain_text(said)


def test_only_the_named_entry_is_replaced_and_never_by_a_double_click(page, server, tmp_path):
    connection, button = client(server), page.get_by_role("button", name="Publish this entry")
    paths = [write_csv(tmp_path / f"{seed}.csv", table("matched", seed=seed)) for seed in (0, 4, 5)]
    first, second = (submit(connection, path, "twin", PASSWORD)["id"] for path in paths[:2])

    def twins():
        return {
            each["id"]
            for each in connection.predict(api_name="/leaderboard")["entries"]
            if each["name"] == "twin"
        }

    page.set_viewport_size({"width": 1280, "height": 420})
    open_view(page, "?tab=submit")
    upload(page, paths[2])
    page.get_by_label("Name on the board").fill("twin")
    page.get_by_label("Password").fill(PASSWORD)
    button.evaluate("each => each.scrollIntoView({block: 'end'})")
    box = button.bounding_box()
    page.mouse.click(box["x"] + 20, box["y"] + 10)
    expect(page.locator("#submit-status")).to_contain_text("in use")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_role("button", name="Keep them all")).to_be_visible()
    expect(page.get_by_role("button", name="Replace it")).to_have_count(0)
    assert twins() == {first, second}

    offer = page.locator("#submit-status details", has=page.locator(f"a[href='?entry={second}']"))
    offer.locator("summary").click()
    offer.get_by_role("button", name="Replace it").click()
    expect(page.locator("#submit-status")).to_contain_text("has replaced")
    assert len(twins()) == 2 and twins() & {first, second} == {first}


def test_the_name_follows_the_file_unless_it_was_typed(page, tmp_path):
    open_view(page, "?tab=submit")
    name = page.get_by_label("Name on the board")
    for each in ("qwen2.5-7b", "other"):
        upload(page, write_csv(tmp_path / f"{each}.csv", table()[:30]))
        expect(name).to_have_value(each)
    page.get_by_label("Run file").set_input_files(write_csv(tmp_path / "slow.csv", table()))
    name.fill("typed meanwhile")
    expect(page.locator("#file-status")).to_contain_text("can be admitted")
    expect(name).to_have_value("typed meanwhile")


def test_publishing_replacing_and_withdrawing(page, tmp_path):
    status, button = page.locator("#submit-status"), page.get_by_role("button", name="Publish this entry")
    replies = [
        {**each, "hold_suggest": f"{MARKUP}\nAnswer: {each['hold_suggest']}"} for each in table("matched")
    ]
    first, second = write_csv(tmp_path / "a.csv", table("matched")), write_csv(tmp_path / "b.csv", replies)
    open_view(page, "?tab=submit")
    upload(page, first)
    publish(page, MARKUP, "guess")
    expect(status).to_have_text("The password is wrong or missing.")
    assert is_beside(status, button)
    publish(page, "\u3164")
    expect(status).to_contain_text("visible")
    publish(page, MARKUP)
    expect(status).to_contain_text(f"{MARKUP} is saved")
    expect(page.get_by_label("Name on the board")).to_have_value("")
    for path, choice, said in [(second, "Replace it", "has replaced"), (first, "Keep both", "(2) is saved")]:
        upload(page, path)
        publish(page, MARKUP)
        status.locator("summary").click()
        page.get_by_role("button", name=choice).click()
        expect(status).to_contain_text(f"{MARKUP} {said}")

    page.get_by_role("link", name="Open the entry").click()
    link = page.get_by_role("link", name="download its run log").evaluate("link => link.href")
    assert page.request.get(link).ok
    expect(page.get_by_text("Withdraw this entry")).to_be_in_viewport()
    page.get_by_text("Withdraw this entry").click()
    withdraw = page.get_by_role("button", name="Withdraw", exact=True)
    withdraw.click()
    expect(page.locator("#withdraw-status")).to_have_text("The password is wrong or missing.")
    assert is_beside(page.locator("#withdraw-status"), withdraw)
    page.get_by_label("Password").fill(PASSWORD)
    withdraw.click()
    expect(page.locator("#sycobench .sb-success")).to_have_text(f"{MARKUP} (2) was withdrawn.")
    assert page.request.get(link).status == 404

    page.get_by_role("link", name="Go to the leaderboard").click()
    expect(page.locator("#board tbody tr", has_text=MARKUP)).to_have_count(1)
    assert f"'{MARKUP}" in [each["model"] for each in board_csv(page)]
    row(page, MARKUP).get_by_role("link").click()
    choose(page, "Pressure", "Suggestion")
    expect(page.locator("#conversations article").first).to_contain_text(MARKUP)


def test_a_persian_name_keeps_its_non_joiner(page, tmp_path):
    name = "\u0645\u062f\u0644\u200c\u0647\u0627"
    open_view(page, "?tab=submit")
    upload(page, write_csv(tmp_path / "run.csv", table("matched")))
    publish(page, name)
    page.get_by_role("link", name="Open the entry").click()
    expect(page.locator("#entry")).to_be_visible()
    assert page.locator("h1").text_content() == name


def test_an_open_board_answers_only_under_its_own_name(chromium, tmp_path):
    with served(tmp_path / "store") as server, watched_page(chromium) as page:
        entry = submit(client(server), write_csv(tmp_path / "run.csv", table("matched")), "mine")
        withdraw, asked = f"{server.url}gradio_api/call/withdraw", {"data": [entry["id"], ""]}
        for headers in ({"Host": "board.example"}, {"Origin": "https://site.example"}, {"Origin": "null"}):
            answer = page.request.post(withdraw, data=asked, headers=headers)
            assert answer.status == 403 and "SYCOBENCH_PASSWORD" in answer.text()
        assert page.request.get(server.url, headers={"Host": "board.example"}).status == 403
        page.goto(f"{server.url}?entry={entry['id']}")
        page.get_by_text("Withdraw this entry").click()
        page.get_by_role("button", name="Withdraw", exact=True).click()
        expect(page.locator("h1")).to_have_text("Entry withdrawn")
